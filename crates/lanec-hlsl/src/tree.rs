//! The checked program: names resolved, templates instantiated, overloads chosen and every
//! conversion spelt out.

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityList, ListPool, entity_impl};
pub(crate) use lanec_ir::Direction;
use lanec_ir::{
    BufferKind, Hint, Interpolation, Major, Modes, Op, Primitive, Register, Sampling, Stage,
};
use lanec_source::{Span, Symbol};
use lanec_syntax::Arena;
use smallvec::SmallVec;

use crate::intrinsics::Intrinsic;
use crate::types::{Bits, Home, Numeric, StructId, TemplateArgument, Ty, Types, handles};

handles!(ExprId, VariableId, FunctionId, BlockId);

#[derive(Clone, Default)]
pub(crate) struct Program {
    pub(crate) types: Types,
    pub(crate) expressions: Arena<ExprId, Expr>,
    pub(crate) lists: ListPool<ExprId>,
    /// All variables: globals, parameters and locals. Nothing recurses, so each has one place at a
    /// time.
    pub(crate) variables: Arena<VariableId, Variable>,
    /// The variables that outlive a call, in the order of their declarations.
    pub(crate) globals: Vec<VariableId>,
    pub(crate) functions: Arena<FunctionId, Function>,
    pub(crate) blocks: Arena<BlockId, Block>,
    pub(crate) strings: Vec<String>,
    /// Whether any function has the attribute `noinline`.
    pub(crate) has_noinline: bool,
}

pub(crate) type ExprList = EntityList<ExprId>;

impl Program {
    /// Freezes each arena, and estimates the memory that a clone will not share with earlier ones.
    pub(crate) fn freeze(&mut self) -> usize {
        // Statements and effects lie outside the arenas, and take half the room of expressions.
        self.expressions.freeze() * 3 / 2
            + self.variables.freeze()
            + self.functions.freeze()
            + self.blocks.freeze()
            + self.types.freeze()
            + self.lists.capacity() * size_of::<ExprId>()
            + size_of_val(&*self.globals)
            + self.strings.iter().map(|text| size_of::<String>() + text.len()).sum::<usize>()
    }

    pub(crate) fn list(&self, list: ExprList) -> &[ExprId] {
        list.as_slice(&self.lists)
    }

    #[inline]
    pub(crate) fn type_of(&self, expression: ExprId) -> Ty {
        self.expressions[expression].ty
    }

    /// The decorations of the field or variable that an expression is, or is an element of.
    pub(crate) fn decorations_of(&self, expression: ExprId) -> Option<&Decorations> {
        match self.expressions[expression].kind {
            ExprKind::Variable(variable) => Some(&self.variables[variable].decorations),
            ExprKind::Slot(base, slot) if let Ty::Struct(id) = self.type_of(base) => {
                Some(&self.types.structs[id].slots[slot as usize].decorations)
            }
            ExprKind::Index(base, _) => self.decorations_of(base),
            _ => None,
        }
    }

    /// The variable whose own storage an expression names a part of. A buffer's contents belong to
    /// no variable.
    pub(crate) fn root_variable(&self, expression: ExprId) -> Option<VariableId> {
        match self.expressions[expression].kind {
            ExprKind::Variable(variable) => Some(variable),
            ExprKind::Slot(base, _)
            | ExprKind::BitField(base, _)
            | ExprKind::Index(base, _)
            | ExprKind::Swizzle(base, _)
            | ExprKind::Convert(base)
            | ExprKind::Assign(base, _)
            | ExprKind::Update { target: base, .. } => self.root_variable(base),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) ty: Ty,
    pub(crate) span: Span,
}

const _: () = assert!(size_of::<Expr>() <= 32);

#[derive(Clone, Copy)]
pub(crate) enum ExprKind {
    Error,
    /// The bits of a scalar or an enum.
    Constant(u64),
    /// A string literal, by its index among the program's strings.
    String(u32),
    Variable(VariableId),
    Slot(ExprId, u32),
    /// Some bits of a slot.
    BitField(ExprId, Bits),
    /// An element of an array or patch, a row of a matrix or a component of a vector.
    Index(ExprId, ExprId),
    /// Scalars of a number, counted along its rows.
    Swizzle(ExprId, Picks),
    /// What a constant buffer holds, or a buffer pointer points to.
    Contents(ExprId),
    /// An element of a structured buffer or heap, or a texel, with its level or sample if one is
    /// given.
    Element {
        object: ExprId,
        index: ExprId,
        detail: PackedOption<ExprId>,
    },
    /// To the expression's type, by any of the rules for conversions and casts.
    Convert(ExprId),
    /// A new object, as a variable with no initialiser holds.
    Fresh,
    /// A copy that a callee may change.
    Temporary(ExprId),
    /// The operands' scalars and objects, in order, make the expression's type.
    Flatten(ExprList),
    /// An operation on each scalar of operands that have one type.
    Unary(Op, ExprId),
    Binary(Operator, ExprId, ExprId),
    /// Evaluates one arm. `&&` and `||` are written with it where they short-circuit.
    Conditional(ExprId, ExprId, ExprId),
    /// Evaluates both arms, and chooses each scalar by itself.
    Select(ExprId, ExprId, ExprId),
    Assign(ExprId, ExprId),
    /// `+=`, `++` and their kin. The operation is done in the type of `value`.
    Update {
        target: ExprId,
        operator: Operator,
        value: ExprId,
        gives_old_value: bool,
    },
    Comma(ExprId, ExprId),
    /// An argument for each parameter, the object first. Those that are written back are not
    /// converted here.
    Call(FunctionId, ExprList),
    /// A call of an intrinsic, with its arguments in the same order. An argument that is written
    /// back is wrapped in a `Convert` to the type that the intrinsic gives.
    Intrinsic(&'static Intrinsic, ExprList),
}

/// A binary operation of the IR, with what HLSL adds to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operator {
    pub(crate) op: Op,
    /// Whether the operands are swapped, as they are for `>` and `>=`.
    pub(crate) is_reversed: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Picks {
    pub(crate) indices: [u8; 4],
    pub(crate) count: u8,
}

impl Picks {
    pub(crate) fn as_slice(&self) -> &[u8] {
        &self.indices[..self.count.into()]
    }
}

#[derive(Clone)]
pub(crate) enum Statement {
    Expression(ExprId),
    Declare(VariableId),
    If { condition: ExprId, yes: Vec<Statement>, no: Vec<Statement>, hint: Hint },
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    Break(Span),
    Continue(Span),
    Return(Option<ExprId>, Span),
    Discard(Span),
}

#[derive(Clone)]
pub(crate) struct Loop {
    pub(crate) condition: Option<ExprId>,
    pub(crate) tests_first: bool,
    pub(crate) step: Option<ExprId>,
    pub(crate) body: Vec<Statement>,
    pub(crate) hint: Hint,
    /// The part of the function's effects that the loop has.
    pub(crate) effects: Range<usize>,
    /// Variables from this one on are declared inside the loop.
    pub(crate) first_variable: VariableId,
    pub(crate) span: Span,
}

#[derive(Clone)]
pub(crate) struct Switch {
    pub(crate) selector: ExprId,
    pub(crate) arms: Vec<Arm>,
    /// The variables that are in scope at a label after their declaration. Sorted.
    pub(crate) shared: Vec<VariableId>,
    /// Whether it chooses by an enum, and has a label for each enumerator.
    pub(crate) covers_enum: bool,
    pub(crate) body: Vec<Statement>,
    pub(crate) hint: Hint,
}

/// Adjacent labels of a switch.
#[derive(Clone)]
pub(crate) struct Arm {
    pub(crate) cases: Vec<u64>,
    pub(crate) is_default: bool,
    /// The index of the statement that they label.
    pub(crate) start: usize,
    /// Whether control may run on into the next arm, or out of the last one.
    pub(crate) falls_through: bool,
}

impl Switch {
    /// The statements from an arm's labels to the next ones.
    pub(crate) fn statements(&self, arm: usize) -> &[Statement] {
        let end = self.arms.get(arm + 1).map_or(self.body.len(), |next| next.start);
        &self.body[self.arms[arm].start..end]
    }
}

/// What lowering must know about code before it reaches it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Reads or writes a static variable, which then has to be initialised.
    Uses(VariableId),
    Writes(VariableId),
    Calls(FunctionId),
    /// Calls an intrinsic that is not a plain function of its arguments.
    Acts,
    /// Calls an intrinsic that works only within the entry point's own function.
    NeedsEntry,
}

#[derive(Clone)]
pub(crate) struct Variable {
    pub(crate) name: Symbol,
    pub(crate) ty: Ty,
    pub(crate) storage: Storage,
    pub(crate) home: Home,
    pub(crate) order: Major,
    pub(crate) is_const: bool,
    /// Whether it is declared within a `cbuffer` or a `tbuffer`.
    pub(crate) is_in_block: bool,
    /// The latest expression through which it is written after its initialisation.
    pub(crate) last_write: Option<ExprId>,
    /// A parameter that must be its argument itself and not a copy, as when atomics work on it, or
    /// a local that must lie in memory.
    pub(crate) needs_address: bool,
    pub(crate) initializer: Option<ExprId>,
    /// A constant whose initialiser depends on nothing but literals and other such constants.
    pub(crate) is_known: bool,
    /// The effects of a static variable's initialiser.
    pub(crate) effects: Vec<Effect>,
    pub(crate) decorations: Decorations,
    pub(crate) span: Span,
}

impl Variable {
    pub(crate) fn is_written(&self) -> bool {
        self.last_write.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Local,
    Parameter(Direction),
    Static,
    GroupShared,
    /// Given by the application: its numbers lie in a slot of a block, and its objects are
    /// resources.
    Uniform(Option<(BlockId, u32)>),
    /// A struct that is a whole push-constant or shader-record block.
    Block(BufferKind),
    Specialization(u32),
    /// A built-in input or output, by SPIR-V's number for it.
    Numbered {
        builtin: u32,
        is_output: bool,
    },
    /// A variable in a storage class, by SPIR-V's number for that.
    Inline(u32),
    /// One of the two descriptor heaps.
    Heap,
}

/// A `cbuffer`, a `tbuffer`, or the block of loose globals.
#[derive(Clone)]
pub(crate) struct Block {
    pub(crate) name: Symbol,
    pub(crate) kind: BufferKind,
    pub(crate) members: StructId,
    pub(crate) is_globals: bool,
    pub(crate) decorations: Decorations,
    /// How many of the program's globals were declared before it.
    pub(crate) position: usize,
    pub(crate) span: Span,
}

#[derive(Clone)]
pub(crate) struct Function {
    pub(crate) name: Symbol,
    pub(crate) parameters: SmallVec<[VariableId; 4]>,
    /// Whether it is declared outside all namespaces, structs and templates.
    pub(crate) is_global: bool,
    pub(crate) home: Home,
    /// Those that made it, if it is an instance of a template.
    pub(crate) template_arguments: Vec<TemplateArgument>,
    pub(crate) visibility: Visibility,
    /// Whether it has the attribute `noinline`.
    pub(crate) stays_a_call: bool,
    /// Whether the first parameter is `this`.
    pub(crate) is_method: bool,
    pub(crate) result: Ty,
    pub(crate) result_order: Major,
    /// This shows only in a mangled name.
    pub(crate) result_is_const: bool,
    pub(crate) result_decorations: Decorations,
    pub(crate) body: Option<Vec<Statement>>,
    pub(crate) effects: Vec<Effect>,
    /// With debug information, the body and then each statement within it that is a scope,
    /// in the order of their starts.
    pub(crate) blocks: Vec<Span>,
    /// Whether it returns from anywhere but its last statement.
    pub(crate) returns_early: bool,
    pub(crate) attributes: Option<Box<EntryAttributes>>,
    pub(crate) span: Span,
}

/// Whether a library shows a function to others. Of several declarations, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Visibility {
    /// The options decide.
    Default,
    /// It is `static` or `inline`, a template's, or defined within its struct.
    Hidden,
    Exported,
}

/// The attributes that matter when a function is an entry point.
#[derive(Clone, Default)]
pub(crate) struct EntryAttributes {
    pub(crate) stage: Option<Stage>,
    pub(crate) modes: Modes,
    pub(crate) patch_function: Option<(String, Span)>,
    /// Each is a `float4` among the uniforms.
    pub(crate) clip_planes: Vec<ExprId>,
    /// The first attribute that only a node can have.
    pub(crate) node_attribute: Option<Span>,
}

/// The attributes and annotations of a declaration. They are boxed, since few declarations have
/// any.
#[derive(Clone, Default)]
pub(crate) struct Decorations(pub(crate) Option<Box<DecorationData>>);

impl std::ops::Deref for Decorations {
    type Target = DecorationData;

    fn deref(&self) -> &DecorationData {
        static NONE: std::sync::LazyLock<DecorationData> =
            std::sync::LazyLock::new(DecorationData::default);
        self.0.as_deref().unwrap_or(&NONE)
    }
}

impl Decorations {
    pub(crate) fn edit(&mut self) -> &mut DecorationData {
        self.0.get_or_insert_default()
    }
}

#[derive(Clone, Default)]
pub(crate) struct DecorationData {
    pub(crate) semantic: Option<Symbol>,
    pub(crate) is_precise: bool,
    pub(crate) may_be_unused: bool,
    pub(crate) is_coherent: bool,
    pub(crate) normalization: Option<lanec_ir::Normalization>,
    pub(crate) sample_count: u32,
    pub(crate) interpolation: Option<Interpolation>,
    pub(crate) sampling: Option<Sampling>,
    pub(crate) role: Option<Role>,
    pub(crate) payload_access: Option<lanec_ir::PayloadAccess>,
    /// The offset in bytes that `packoffset`, `register(c0)` or `vk::offset` gives.
    pub(crate) offset: Option<u32>,
    pub(crate) registers: Vec<Register>,
    pub(crate) space: Option<u32>,
    pub(crate) binding: Option<(u32, Option<u32>)>,
    pub(crate) counter_binding: Option<u32>,
    pub(crate) input_attachment: Option<u32>,
    pub(crate) image_format: Option<String>,
    pub(crate) is_combined: bool,
    pub(crate) location: Option<u32>,
    pub(crate) blend_index: Option<u32>,
    pub(crate) builtin: Option<lanec_ir::SystemValue>,
    pub(crate) port: Option<PortAttributes>,
    /// Whether a parameter is `groupshared`.
    pub(crate) is_group_shared: bool,
    /// These are for the attributes of inline SPIR-V.
    pub(crate) requirements: lanec_ir::SpirvRequirements,
    pub(crate) inline_decorations: Vec<lanec_ir::SpirvItem>,
    pub(crate) is_reference: bool,
    pub(crate) is_literal: bool,
    /// The opcode and the instruction set that a function stands for.
    pub(crate) instruction: Option<(u32, String)>,
    /// The number of the `vk::ext_type` that a function defines, and its opcode.
    pub(crate) type_definition: Option<(u32, u32)>,
}

/// The attributes of a node's input or output.
#[derive(Clone, Default)]
pub(crate) struct PortAttributes {
    pub(crate) id: Option<(String, u32)>,
    pub(crate) most_records: Option<u32>,
    pub(crate) shares_limit_with: Option<Symbol>,
    pub(crate) array_length: Option<u32>,
    pub(crate) is_sparse: bool,
    pub(crate) is_unbounded: bool,
}

/// What a keyword says that a parameter of a geometry or mesh shader is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Primitive(Primitive),
    Vertices,
    Primitives,
    Indices,
    Payload,
}

impl Expr {
    /// The expression's type, which checking has found to be a number.
    pub(crate) fn numeric(&self, types: &Types) -> Numeric {
        types.arithmetic(self.ty).expect("only numbers reach arithmetic")
    }
}
