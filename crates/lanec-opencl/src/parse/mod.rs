//! Parses declarations, and resolves names and types. Statements and expressions come from the
//! shared grammar.

mod assembly;
mod attributes;
mod block;
mod clang_forms;
mod declaration;
mod declarator;
mod expression;
mod function;
mod pragmas;
mod record;
pub(crate) mod scopes;
mod specifiers;
mod words;

use lanec_ir::Hint;
use lanec_options::opencl::Contraction;
use lanec_source::{Checkpoints, Context, Diagnostic, Span, Symbol, Token, TokenKind};
use lanec_syntax::{
    Cursor, ExprId, Grammar, Language, List, Name, Parse, Pool, Progress, Reported, StmtId, Tree,
    WordTable, resumable,
};

use self::scopes::Scopes;
use self::words::Word;
use crate::Options;
use crate::check::{Builtins, Jumps};
use crate::program::{Assembly, FunctionId, NodeId, Program, VariableId};
use crate::types::{Ty, Types};

#[derive(Clone, Copy, Debug)]
pub(crate) struct OpenCl;

impl Language for OpenCl {
    type Type = Ty;
    /// A declaration is kept as the automatic variables that it declares.
    type Declaration = List<VariableId>;
    type Attributes = StatementAttributes;
    type Expr = OwnExpr;
    /// An index into [`Parser::assemblies`].
    type Stmt = u32;
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StatementAttributes {
    pub(crate) hint: Hint,
    /// Whether products and sums may be fused, or `None` if the enclosing statement decides.
    pub(crate) may_contract: Option<bool>,
    /// How many statements had been parsed before it began.
    pub(crate) first_place: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum OwnExpr {
    /// An expression that has been checked already.
    Checked(NodeId),
    /// The name of a built-in function, or of the program's own with the last of its overloads.
    Function(Symbol, Option<FunctionId>),
    /// `.field` or `[index]` in an initialiser, before the rest of the element.
    Designated(Designator, ExprId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Designator {
    Field(Name),
    Indices(u32, u32),
}

/// A function or block whose body is being read.
#[derive(Default)]
pub(crate) struct OpenFunction {
    pub(crate) name: Symbol,
    pub(crate) is_kernel: bool,
    /// This is `None` for a block until its first `return` gives the type.
    pub(crate) result: Option<Ty>,
    /// The depth of its outermost scope.
    scope_depth: usize,
    /// Each variable from outside a block, with the one that stands for it inside.
    captures: Vec<(VariableId, VariableId)>,
    pub(crate) jumps: Jumps,
    pub(crate) blocks: Vec<Span>,
}

resumable! {
    pub(crate) struct Parser<'a> {
        pub(crate) cursor: Cursor<'a>,
        pub(crate) options: &'a Options,
        pub(crate) open_functions: Vec<OpenFunction>,
        words: WordTable<Word>,
    }

    /// What a [`Parser`] knows between two external declarations.
    struct SavedParser {
        /// The syntax since the end of the last function.
        pub(crate) tree: Tree<OpenCl>,
        /// How many statements came before those of `tree`.
        earlier_statements: u32,
        pub(crate) declared: Pool<VariableId>,
        pub(crate) assemblies: Vec<Option<Assembly>>,
        pub(crate) program: Program,
        pub(crate) scopes: Scopes,
        pub(crate) builtins: Builtins,
        pub(crate) may_contract: bool,
        pub(crate) has_half: bool,
        /// What a pragma has asked for the next statement.
        pending_hint: Hint,
        /// The value of `#pragma pack`, after those that were pushed before it.
        packing: Vec<Option<u32>>,
    }
}

impl SavedParser {
    fn new(options: &Options) -> SavedParser {
        SavedParser {
            tree: Tree::default(),
            earlier_statements: 0,
            declared: Pool::default(),
            assemblies: Vec::new(),
            program: Program::new(Types::new(options.address_bits)),
            scopes: Scopes::default(),
            builtins: Builtins::default(),
            may_contract: options.contraction != Contraction::Off,
            has_half: false,
            pending_hint: Hint::None,
            packing: vec![None],
        }
    }
}

/// Parses and checks the tokens after the checkpoint.
pub(crate) fn parse(
    context: &mut Context,
    tokens: &[Token],
    options: &Options,
    checkpoints: &mut Checkpoints,
) -> Program {
    let (saved, progress) = (checkpoints.begin_stage(context))
        .unwrap_or_else(|| (SavedParser::new(options), Progress::default()));
    let words = WordTable::new(&context.names, words::words(options.version));
    let cursor = Cursor::new(context, tokens, progress);
    let mut parser = Parser::resume(saved, cursor, options, Vec::new(), words);
    // The estimate is generous, so that the largest arena is seldom reallocated.
    parser.program.nodes.reserve(tokens.len() * 3 / 2);
    parser.translation_unit(Parser::external_declaration, |parser, progress| {
        if checkpoints.is_wanted(parser.cursor.context, progress.position) {
            let bytes = parser.freeze();
            let saved = parser.snapshot();
            checkpoints.save(parser.cursor.context, progress.position, (saved, progress), bytes);
        }
    });
    parser.program.writes.sort_unstable();
    parser.program
}

impl Parser<'_> {
    /// Freezes each arena, and estimates the memory that a snapshot will not share with earlier
    /// ones.
    fn freeze(&mut self) -> usize {
        self.tree.freeze() + self.declared.freeze() + self.program.freeze() + self.scopes.bytes()
    }

    /// How many statements have been parsed.
    fn statement_count(&self) -> u32 {
        self.earlier_statements + self.tree.stmts.len() as u32
    }

    /// The place of a statement among all statements, in the order in which they were finished.
    pub(crate) fn place_of(&self, statement: StmtId) -> u32 {
        self.earlier_statements + statement.as_u32()
    }

    fn word(&self) -> Option<Word> {
        self.words.get(self.cursor.token().text)
    }

    fn eat_word(&mut self, word: Word) -> bool {
        self.word() == Some(word) && self.cursor.eat(TokenKind::Identifier)
    }

    fn at_name(&self) -> bool {
        self.cursor.at(TokenKind::Identifier)
            && self.cursor.keyword().is_none()
            && self.word().is_none()
    }

    fn name(&mut self) -> Parse<Name> {
        if self.at_name() { self.cursor.expect_name() } else { Err(self.cursor.expected("a name")) }
    }

    /// Parses a name if there is one, and otherwise gives an empty name at the cursor.
    fn optional_name(&mut self) -> Parse<Name> {
        if self.at_name() {
            self.name()
        } else {
            Ok(Name { span: self.cursor.span(), ..Name::default() })
        }
    }

    pub(crate) fn text(&self, symbol: Symbol) -> &str {
        self.cursor.context.names.resolve(symbol)
    }

    pub(crate) fn spell(&self, ty: Ty) -> String {
        self.program.types.spell(ty, &self.cursor.context.names)
    }

    pub(crate) fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.cursor.error(span, message)
    }

    pub(crate) fn warn(&mut self, name: &'static str, span: Span, message: impl Into<String>) {
        self.cursor.report(Diagnostic::warning(name, span, message));
    }

    /// Reports `what`, a plural, unless the language is OpenCL C 2.0 or later.
    pub(crate) fn require_version_2(&mut self, span: Span, what: &str) -> Parse<()> {
        if self.options.version >= 200 {
            return Ok(());
        }
        let error = Diagnostic::error(span, format!("{what} need OpenCL C 2.0"));
        Err(self.cursor.report(error.with_help("pass `-cl-std=CL2.0` or `-cl-std=CL3.0`")))
    }
}
