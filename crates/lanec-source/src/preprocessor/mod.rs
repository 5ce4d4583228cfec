//! The C preprocessor.
//!
//! Tokens come from the `pending` stack, where macros put their replacements, and when that is
//! empty from the lexer of the open file. All working storage is a few stacks that are reused, so
//! an expansion allocates nothing.

mod builtin;
mod condition;
mod conditional;
mod define;
mod directive;
mod expand;
mod include;
mod macros;
mod options;
mod passage;
mod pragma;
mod print;
mod search;
mod substitute;

use std::path::Path;

pub use options::{MacroOption, Predefined, PredefinedLookup, PreprocessOptions};
pub(crate) use passage::Passages;
pub use print::print_tokens;

use self::conditional::Conditional;
use self::expand::{ActiveMacro, Argument};
use self::include::OpenFile;
use self::macros::{Binding, Macros};
use self::passage::Recorder;
use self::search::Headers;
use crate::lexer::Lexer;
use crate::{
    Context, Diagnostic, FileSystem, Interner, SourceText, Span, Symbol, Token, TokenKind,
    TokenList, limits,
};

/// What the preprocessor makes of a source.
pub struct Preprocessed {
    /// The code, which ends with `End`.
    pub tokens: TokenList,
    /// The expansion of each of [`PreprocessOptions::epilogue`].
    pub epilogue: Vec<Vec<Token>>,
    /// For each included file, how many of the tokens come before its end.
    pub(crate) header_ends: Vec<usize>,
}

/// Preprocesses the file `name`, whose contents are `bytes`.
///
/// After a missing include or a limit, nothing that follows could be trusted: the result is then
/// `End` alone.
pub fn preprocess(
    context: &mut Context,
    name: &Path,
    bytes: &[u8],
    options: &PreprocessOptions,
    files: &dyn FileSystem,
) -> Preprocessed {
    let mut preprocessor = Preprocessor {
        context,
        options,
        files,
        lexer: Lexer::new(&SourceText::default(), 0),
        open_files: Vec::new(),
        headers: Headers::default(),
        conditionals: Vec::new(),
        macros: Macros::default(),
        pending: Vec::new(),
        active: Vec::new(),
        scratch: Vec::new(),
        arguments: Vec::new(),
        pasted_text: String::new(),
        nesting: 0,
        counter: 0,
        source_bytes: 0,
        expansion_tokens: 0,
        output: TokenList::default(),
        header_ends: Vec::new(),
        recorder: Recorder::default(),
    };
    let epilogue = preprocessor.run(name, bytes);
    if let Some(cache) = options.cache {
        preprocessor.publish_passages(cache);
    }
    let Preprocessor { output: tokens, header_ends, .. } = preprocessor;
    match epilogue {
        Ok(epilogue) => Preprocessed { tokens, epilogue, header_ends },
        Err(Fatal) => {
            let mut tokens = TokenList::default();
            tokens.fresh.push(Token::new(TokenKind::End, Symbol::EMPTY, Span::NONE));
            Preprocessed { tokens, epilogue: Vec::new(), header_ends: Vec::new() }
        }
    }
}

/// An error, already reported, that ends preprocessing.
struct Fatal;

type Result<T> = std::result::Result<T, Fatal>;

struct Preprocessor<'a> {
    context: &'a mut Context,
    options: &'a PreprocessOptions<'a>,
    files: &'a dyn FileSystem,
    /// Reads the last of `open_files`.
    lexer: Lexer,
    open_files: Vec<OpenFile>,
    headers: Headers,
    conditionals: Vec<Conditional>,
    macros: Macros,
    /// Tokens to read before the lexer's, the next one last.
    pending: Vec<Token>,
    /// The macros whose replacements are being read, innermost last.
    active: Vec<ActiveMacro>,
    /// A stack of the token lists being worked on: arguments and directive lines.
    scratch: Vec<Token>,
    /// The arguments of the macro calls being substituted.
    arguments: Vec<Argument>,
    pasted_text: String,
    nesting: usize,
    /// The next value of `__COUNTER__`.
    counter: u32,
    source_bytes: usize,
    expansion_tokens: usize,
    output: TokenList,
    header_ends: Vec<usize>,
    recorder: Recorder,
}

impl Preprocessor<'_> {
    /// Fills `output`, and gives the epilogue.
    fn run(&mut self, name: &Path, bytes: &[u8]) -> Result<Vec<Vec<Token>>> {
        self.define_command_line_macros()?;
        self.open_main_file(name, bytes)?;
        self.open_first_includes()?;
        loop {
            match self.options.cache {
                _ if !self.pending.is_empty() => {}
                Some(_) => self.copy_or_replay()?,
                None => self.copy_plain_tokens(),
            }
            let token = self.next_expanded()?;
            self.output.fresh.push(token);
            if token.kind == TokenKind::End {
                let names = self.options.epilogue.iter();
                return names.map(|&name| self.expand_name(name, token.span)).collect();
            } else if self.output.len() > limits::TOKENS {
                return Err(self.past_limit(token.span, "the number of tokens", limits::TOKENS));
            }
        }
    }

    fn expand_name(&mut self, name: Option<&str>, end: Span) -> Result<Vec<Token>> {
        let Some(name) = name else { return Ok(Vec::new()) };
        self.scratch =
            vec![Token::new(TokenKind::Identifier, self.context.names.intern(name), end)];
        let expansion = self.expand_in_isolation(0..1, end)?;
        Ok(self.scratch[expansion].to_vec())
    }

    /// Takes tokens from the lexer straight to the output, up to one that may open a directive or
    /// call a macro.
    #[inline(never)]
    fn copy_plain_tokens(&mut self) {
        let bindings = &mut self.macros.bindings;
        let options = self.options;
        let is_plain = |name, names: &Interner| match bindings[name] {
            Binding::Undefined => true,
            Binding::Unseen if !options.gives_meaning_to(names.resolve(name)) => {
                bindings[name] = Binding::Undefined;
                true
            }
            _ => false,
        };
        let most = limits::TOKENS - self.output.replayed_count();
        self.lexer.copy_plain(&mut self.context.names, &mut self.output.fresh, most, is_plain);
    }

    /// The next token, with directives obeyed and macros left alone.
    #[inline(always)]
    fn next_unexpanded(&mut self) -> Result<Token> {
        loop {
            self.leave_finished_macros();
            if let Some(token) = self.pending.pop() {
                return Ok(token);
            }
            let token = self.lexer.next(&mut self.context.names);
            match token.kind {
                TokenKind::Hash if token.starts_line() => self.directive(token)?,
                TokenKind::End if self.close_file() => {}
                _ => return Ok(token),
            }
        }
    }

    /// Runs `work` one level deeper in the recursion that [`limits::PREPROCESSOR_NESTING`] bounds.
    fn nested<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == limits::PREPROCESSOR_NESTING {
            return Err(self.past_limit(
                span,
                "nesting in the preprocessor",
                limits::PREPROCESSOR_NESTING,
            ));
        }
        self.nesting += 1;
        let result = work(self);
        self.nesting -= 1;
        result
    }

    fn spelling(&self, token: Token) -> &str {
        token.spelling(&self.context.names)
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.end_passage();
        self.context.diagnostics.push(diagnostic);
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    #[cold]
    fn past_limit(&mut self, span: Span, what: &str, limit: usize) -> Fatal {
        self.report(Diagnostic::limit(span, format!("{what} exceeds the limit of {limit}")));
        Fatal
    }
}
