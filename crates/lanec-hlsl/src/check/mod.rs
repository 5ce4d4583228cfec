//! Checks the syntax tree and makes the typed tree of it.
//!
//! Every function is checked, reached or not. A template is checked anew for each set of arguments,
//! from its syntax, in a scope where its parameters name those arguments. After an error the
//! checker goes on with `Ty::Error`, which fits everywhere, so that each mistake is told once.

mod attribute;
mod builtin_names;
mod call;
mod constant;
mod conversion;
mod declaration;
mod declaration_rules;
mod decoration;
mod deduce;
mod expression;
mod flow;
mod function;
mod initializer;
mod inline_spirv;
mod instance;
mod intrinsic;
mod lint;
mod literal;
mod lookup;
mod member;
mod nested_labels;
mod nodes;
mod operator;
mod outside;
mod overload;
mod path;
mod payload;
mod placement;
mod record;
mod refusal;
mod scope;
mod shadowing;
mod statement;
mod stored_order;
mod switch;
mod template;
mod type_name;
mod variable;
mod write;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use lanec_source::{Checkpoints, Context, Diagnostic, DiagnosticKind, Severity, Span, Symbol};
use lanec_syntax::{Arena, resumable};
use rustc_hash::FxHashMap;

use self::function::Signature;
use self::overload::Candidates;
use self::record::Record;
use self::scope::{Locals, OverloadsId, ScopeId, Scopes};
use self::statement::Body;
use self::template::{Template, TemplateId};
use crate::Options;
use crate::ast::{DeclId, TranslationUnit};
use crate::intrinsics::Intrinsic;
use crate::parse::Pause;
use crate::tree::{BlockId, Expr, ExprId, ExprKind, ExprList, FunctionId, Program, VariableId};
use crate::types::{EnumId, StructId, Ty};

/// The deepest nesting of expressions, function bodies and template instances that are being
/// checked.
const MAX_DEPTH: u32 = 20_000;

/// Checks the unit's items, and saves the checker's state wherever the parser has saved its own.
pub(crate) fn check(
    context: &mut Context,
    (unit, pauses): &(TranslationUnit, Vec<Pause>),
    options: &Options,
    checkpoints: &mut Checkpoints,
) -> Program {
    let saved = checkpoints.begin_stage(context).unwrap_or_default();
    let this_name = context.names.intern("this");
    let locals = Locals::new(&context.names);
    let mut checker = Checker::resume(saved, unit, context, options, this_name, locals);
    checker.reserve();
    let items = &unit[unit.items];
    let mut checked = 0;
    for pause in pauses {
        checker.each_declaration(&items[checked..pause.items], &mut Vec::new());
        checked = pause.items;
        if checkpoints.is_wanted(checker.context, pause.position) {
            let bytes = checker.freeze();
            let saved = checker.snapshot();
            checkpoints.save(checker.context, pause.position, saved, bytes);
        }
    }
    checker.each_declaration(&items[checked..], &mut Vec::new());
    checker.check_awaited_definitions();
    checker.lint_payload_accesses();
    checker.program
}

resumable! {
    struct Checker<'a> {
        unit: &'a TranslationUnit,
        context: &'a mut Context,
        options: &'a Options,
        this_name: Symbol,
        locals: Locals,
    }

    /// What a [`Checker`] knows between two items.
    #[derive(Default)]
    struct SavedChecker {
        program: Program,
        scopes: Scopes,
        /// Where names other than local variables are declared and first sought.
        scope: ScopeId,
        body: Body,

        overloads: Arena<OverloadsId, Candidates>,
        signatures: Arena<FunctionId, Signature>,
        records: Arena<StructId, Record>,
        enum_scopes: PrimaryMap<EnumId, ScopeId>,
        enumerators: SecondaryMap<EnumId, Vec<(Symbol, u64)>>,
        templates: Arena<TemplateId, Template>,
        /// What each definition of a struct or enum gave when it was last checked.
        defined_types: FxHashMap<DeclId, Ty>,
        /// The rows of the table of methods that have each name.
        method_rows: FxHashMap<Symbol, Vec<&'static Intrinsic>>,
        /// The variables whose types depend on a template's parameters.
        dependent_variables: EntitySet<VariableId>,
        /// The constants that are written as one float, with or without a sign.
        float_literals: EntitySet<ExprId>,
        /// The structs that have the attribute `raypayload`, or fields with access qualifiers.
        payloads: EntitySet<StructId>,
        /// Those of them that lack the attribute.
        unmarked_payloads: EntitySet<StructId>,

        /// The `cbuffer` whose members are being declared.
        block: Option<BlockId>,
        globals_block: Option<BlockId>,
        /// Methods are checked when the outermost struct around them is complete.
        open_records: u32,
        pending_methods: Vec<FunctionId>,
        /// Where each template instance being checked was asked for.
        instantiations: Vec<Span>,
        instance_count: u32,
        /// How many default arguments have been used by other default arguments.
        nested_defaults: u32,
        /// Instances that were called before their template was known to have a body.
        awaited_definitions: Vec<FunctionId>,
        /// While something is only being tried: whether it has failed.
        trial: Option<bool>,
        depth: u32,
    }
}

impl Checker<'_> {
    /// Makes room for typical shares of the syntax that is not checked yet, so that the largest
    /// arenas seldom move.
    fn reserve(&mut self) {
        let [expressions, declarations] = self.unit.new_counts;
        self.program.expressions.reserve(expressions * 5 / 4);
        self.program.variables.reserve(declarations * 3 / 4);
        self.program.functions.reserve(declarations / 4);
        self.signatures.reserve(declarations / 4);
        self.scopes.names.reserve(declarations / 3);
    }

    /// Freezes each arena, and estimates the memory that a snapshot will not share with earlier
    /// ones.
    fn freeze(&mut self) -> usize {
        self.program.freeze()
            + self.scopes.freeze_tables()
            + self.overloads.freeze()
            + self.signatures.freeze()
            + self.records.freeze()
            + self.templates.freeze() * 2
            + self.defined_types.capacity() * size_of::<(DeclId, Ty)>()
    }

    #[cold]
    fn report(&mut self, mut diagnostic: Diagnostic) {
        if let Some(has_failed) =
            self.trial.as_mut().filter(|_| diagnostic.kind != DiagnosticKind::Limit)
        {
            *has_failed |= diagnostic.severity == Severity::Error;
            return;
        }
        for &span in self.instantiations.iter().rev().take(3) {
            diagnostic = diagnostic.with_label(span, "in the template instance asked for here");
        }
        self.context.diagnostics.push(diagnostic);
    }

    #[cold]
    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    /// Reports an error, and gives an expression to go on with.
    #[cold]
    fn invalid(&mut self, span: Span, message: impl Into<String>) -> ExprId {
        self.error(span, message);
        self.poison(span)
    }

    /// An expression for which an error has been reported.
    #[cold]
    fn poison(&mut self, span: Span) -> ExprId {
        self.add(ExprKind::Error, Ty::Error, span)
    }

    /// Runs `attempt` silently, and gives its result if it found no error.
    fn try_out<T>(&mut self, attempt: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let outer = self.trial.replace(false);
        let result = attempt(self);
        (std::mem::replace(&mut self.trial, outer) == Some(false)).then_some(result)
    }

    /// Runs `inner` one level deeper, unless that is too deep.
    #[inline]
    fn nested<T>(&mut self, span: Span, inner: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            self.report_depth(span);
            return None;
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        Some(result)
    }

    #[cold]
    fn report_depth(&mut self, span: Span) {
        let message =
            format!("with the code that it uses, this is nested more than {MAX_DEPTH} deep");
        self.report(Diagnostic::limit(span, message));
    }

    #[inline]
    fn add(&mut self, kind: ExprKind, ty: Ty, span: Span) -> ExprId {
        self.program.expressions.push(Expr { kind, ty, span })
    }

    fn list(&mut self, expressions: &[ExprId]) -> ExprList {
        ExprList::from_slice(expressions, &mut self.program.lists)
    }

    #[inline]
    fn type_of(&self, expression: ExprId) -> Ty {
        self.program.type_of(expression)
    }

    #[inline]
    fn span_of(&self, expression: ExprId) -> Span {
        self.program.expressions[expression].span
    }

    /// The namespace or struct in which names are now declared.
    fn home(&self) -> crate::types::Home {
        self.scopes.tree[self.scope].home
    }

    fn text(&self, symbol: Symbol) -> &str {
        self.context.names.resolve(symbol)
    }

    /// A type as a diagnostic quotes it.
    #[cold]
    fn quote(&self, ty: Ty) -> String {
        format!("`{}`", self.program.types.name(ty, &self.context.names))
    }

    fn any_poisoned(&self, expressions: &[ExprId]) -> bool {
        expressions.iter().any(|&expression| self.type_of(expression) == Ty::Error)
    }
}
