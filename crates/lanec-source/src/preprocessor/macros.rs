//! The table of macros, indexed by symbol.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::builtin::Builtin;
use super::{Predefined, PreprocessOptions, Preprocessor, Result};
use crate::{Span, Symbol, Token};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct MacroId(u32);
entity_impl!(MacroId);

/// What an identifier means to the preprocessor.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Binding {
    /// Not met yet, so it may still turn out to be predefined.
    #[default]
    Unseen,
    Undefined,
    Builtin(Builtin),
    Macro(MacroId),
}

pub(super) struct Macro {
    pub(super) name: Token,
    /// A range of [`Macros::parameters`], for a function-like macro.
    pub(super) parameters: Option<Range<usize>>,
    /// Whether the last parameter takes all remaining arguments.
    pub(super) is_variadic: bool,
    /// A range of [`Macros::pieces`].
    pub(super) body: Range<usize>,
    pub(super) body_span: Span,
    /// A hash of the definition as it is written, from its name on, if passages are recorded.
    pub(super) digest: u64,
    /// Whether its replacement is being read, during which its name is not expanded.
    pub(super) is_active: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Parameter {
    pub(super) name: Symbol,
    /// Whether the body needs the argument with its macros expanded.
    pub(super) is_expanded: bool,
}

/// One element of a macro's body.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) token: Token,
    pub(super) role: Role,
    /// Whether `#` comes before it.
    pub(super) is_stringified: bool,
    /// Whether `##` joins it to the piece before.
    pub(super) is_pasted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Token,
    ExpandedArgument(u32),
    /// An argument as written, for `#` or `##`.
    WrittenArgument(u32),
    /// `__VA_OPT__`, whose contents are the next so many pieces.
    Optional(u32),
}

#[derive(Default)]
pub(super) struct Macros {
    pub(super) bindings: SecondaryMap<Symbol, Binding>,
    pub(super) definitions: PrimaryMap<MacroId, Macro>,
    pub(super) parameters: Vec<Parameter>,
    pub(super) pieces: Vec<Piece>,
    /// While a macro is being defined, the position of each of its parameters.
    pub(super) parameter_positions: SecondaryMap<Symbol, Option<u32>>,
    /// What `#pragma push_macro` saved.
    pub(super) saved: Vec<(Symbol, Binding)>,
}

impl Macros {
    /// Whether two definitions are spelt alike, which makes a redefinition harmless.
    pub(super) fn are_alike(&self, first: MacroId, second: MacroId) -> bool {
        let spelling = |id: MacroId| {
            let definition = &self.definitions[id];
            self.pieces[definition.body.clone()].iter().map(
                |&Piece { token, role, is_stringified, is_pasted }| {
                    (token.kind, token.text, token.follows_space(), role, is_stringified, is_pasted)
                },
            )
        };
        let signature = |id: MacroId| {
            let definition = &self.definitions[id];
            (definition.parameters.as_ref().map(Range::len), definition.is_variadic)
        };
        signature(first) == signature(second) && spelling(first).eq(spelling(second))
    }
}

impl PreprocessOptions<'_> {
    /// Whether a name is a macro before any directive has been obeyed.
    #[inline(never)]
    pub(super) fn gives_meaning_to(&self, name: &str) -> bool {
        Builtin::named(name).is_some() || self.predefined.is_some_and(|find| find(name).is_some())
    }
}

impl Preprocessor<'_> {
    /// What `name` means now; never `Unseen`.
    #[inline(always)]
    pub(super) fn binding(&mut self, name: Symbol) -> Result<Binding> {
        self.recorder.note_read(name);
        match self.macros.bindings[name] {
            Binding::Unseen => self.bind_on_first_use(name),
            binding => Ok(binding),
        }
    }

    pub(super) fn is_defined(&mut self, name: Symbol) -> Result<bool> {
        Ok(self.binding(name)? != Binding::Undefined)
    }

    #[inline(never)]
    fn bind_on_first_use(&mut self, name: Symbol) -> Result<Binding> {
        let text = self.context.names.resolve(name);
        self.macros.bindings[name] =
            Builtin::named(text).map_or(Binding::Undefined, Binding::Builtin);
        if let Some(predefined) = self.options.predefined.and_then(|lookup| lookup(text)) {
            let line = match predefined {
                Predefined::Object(body) => format!("#define {text} {body}"),
                Predefined::Function { parameters, body } => {
                    format!("#define {text}({parameters}) {body}")
                }
            };
            // When a name is first used depends on what is replayed, so this counts towards no
            // limit.
            let source_bytes = std::mem::take(&mut self.source_bytes);
            self.obey_generated_directive("<built-in>", &line)?;
            self.source_bytes = source_bytes;
        }
        Ok(self.macros.bindings[name])
    }
}
