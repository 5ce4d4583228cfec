//! A checked program: names are resolved, every node has its type, and every conversion is a node.

use std::ops::Range;

use cranelift_entity::entity_impl;
use lanec_cl_builtins::Overload;
use lanec_ir::{ComponentList, Hint};
use lanec_source::{Span, Symbol};
use lanec_syntax::{Arena, BinaryOp, List, LogicalOp, Name, Pool, UnaryOp, index_by_handle};

use crate::types::{SignatureId, Ty, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(u32);
entity_impl!(NodeId, "node");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct VariableId(u32);
entity_impl!(VariableId, "variable");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FunctionId(u32);
entity_impl!(FunctionId, "function");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct OverloadId(u32);
entity_impl!(OverloadId, "overload");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BodyId(u32);
entity_impl!(BodyId, "body");

#[derive(Clone)]
pub(crate) struct Program {
    pub(crate) types: Types,
    pub(crate) nodes: Arena<NodeId, Node>,
    pub(crate) node_lists: Pool<NodeId>,
    /// The overload that each call of a built-in function names. They are kept apart so that nodes
    /// stay small.
    pub(crate) overloads: Arena<OverloadId, Overload>,
    pub(crate) variables: Arena<VariableId, Variable>,
    pub(crate) functions: Arena<FunctionId, Function>,
    /// The statements of `({ ... })`, but for the last if that gives the value.
    pub(crate) inner_bodies: Arena<BodyId, Vec<Statement>>,
    /// Each assignment to a variable, with its position among the statements. The list is sorted
    /// once parsing is over.
    pub(crate) writes: Vec<(u32, VariableId)>,
}

index_by_handle!([] Program {
    NodeId => nodes: Node,
    List<NodeId> => node_lists: [NodeId],
    OverloadId => overloads: Overload,
    VariableId => variables: Variable,
    FunctionId => functions: Function,
});

impl Program {
    pub(crate) fn new(types: Types) -> Program {
        let (nodes, node_lists, overloads, variables, functions, inner_bodies, writes) =
            Default::default();
        Program { types, nodes, node_lists, overloads, variables, functions, inner_bodies, writes }
    }

    /// Freezes each arena, and estimates the memory that a clone will not share with earlier ones.
    pub(crate) fn freeze(&mut self) -> usize {
        // Statements and initialisers lie outside the arenas, and take an eighth of the nodes'
        // room.
        self.nodes.freeze() * 9 / 8
            + self.node_lists.freeze()
            + self.overloads.freeze()
            + self.variables.freeze()
            + self.functions.freeze()
            + self.inner_bodies.freeze()
            + self.types.bytes()
            + size_of_val(&*self.writes)
    }

    /// Whether `test` holds for a node or any of its operands, at any depth. It does not look into
    /// statements.
    pub(crate) fn any_within(&self, node: NodeId, test: &dyn Fn(Kind) -> bool) -> bool {
        let any = |nodes: &[NodeId]| nodes.iter().any(|&each| self.any_within(each, test));
        match self[node].kind {
            kind if test(kind) => true,
            Kind::Number(_) | Kind::Zero | Kind::Variable(..) | Kind::Current => false,
            Kind::Block(_) | Kind::BlockKernel(_) | Kind::Statements(..) => false,
            Kind::Temporary(variable) => self[variable]
                .initializer
                .as_ref()
                .is_some_and(|given| given.find_value(&|value| any(&[value])).is_some()),
            Kind::Dereference(inner) | Kind::Member(inner, _) | Kind::Components(inner, _) => {
                any(&[inner])
            }
            Kind::Read(inner) | Kind::Address(inner) | Kind::Unary(_, inner) => any(&[inner]),
            Kind::Convert(inner) | Kind::Splat(inner) | Kind::Reinterpret(inner) => any(&[inner]),
            Kind::Binary { left, right, .. } | Kind::Logical(_, left, right) => any(&[left, right]),
            Kind::Element(left, right) | Kind::Offset(left, right) | Kind::Comma(left, right) => {
                any(&[left, right])
            }
            Kind::Assign { target, value, .. } => any(&[target, value]),
            Kind::Conditional(condition, if_true, if_false) => any(&[condition, if_true, if_false]),
            Kind::Vector(list) | Kind::Call(_, list) | Kind::Builtin(_, list) => any(&self[list]),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub(crate) kind: Kind,
    /// The node's type. Only an object's type has qualifiers, and that always has an address space.
    pub(crate) ty: Ty,
    pub(crate) span: Span,
}

const _: () = assert!(size_of::<Node>() <= 40);

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// The bits of a scalar.
    Number(u64),
    /// A null pointer or object.
    Zero,

    // Objects. The last four are values if their base is one.
    /// A variable, with the number of statements that had been parsed when it was named.
    Variable(VariableId, u32),
    /// A compound literal, which is initialised where it stands.
    Temporary(VariableId),
    Dereference(NodeId),
    Member(NodeId, u32),
    /// An element of an array, or a component of a vector.
    Element(NodeId, NodeId),
    Components(NodeId, ComponentList),

    Read(NodeId),
    Address(NodeId),
    Convert(NodeId),
    Splat(NodeId),
    Reinterpret(NodeId),
    /// A vector that is made of scalars and shorter vectors, end to end.
    Vector(List<NodeId>),
    Unary(UnaryOp, NodeId),
    /// Both operands have one type. A comparison gives booleans.
    Binary {
        op: BinaryOp,
        left: NodeId,
        right: NodeId,
        may_contract: bool,
    },
    /// A pointer, and a count of the type `ptrdiff_t`.
    Offset(NodeId, NodeId),
    /// A `&&` or `||` of booleans, which short-circuits.
    Logical(LogicalOp, NodeId, NodeId),
    /// A `?:`, which evaluates both choices only if its condition is a vector.
    Conditional(NodeId, NodeId, NodeId),
    Comma(NodeId, NodeId),
    Assign {
        target: NodeId,
        value: NodeId,
        gives_old: bool,
    },
    /// The value that the target of the innermost `Assign` holds before the assignment.
    Current,
    Call(FunctionId, List<NodeId>),
    Builtin(OverloadId, List<NodeId>),
    /// A block literal. Its value is the generic address of a copy of its captures.
    Block(FunctionId),
    /// The index of the entry point that runs a block.
    BlockKernel(FunctionId),
    Statements(BodyId, Option<NodeId>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Automatic,
    /// There is one instance for the program, or one for each work-group.
    Static,
    /// It is defined in another program, unless a definition follows.
    External,
    /// It is this field among the captures of the block that names it.
    Captured(u32),
}

#[derive(Clone)]
pub(crate) struct Variable {
    pub(crate) name: Name,
    pub(crate) ty: Ty,
    pub(crate) storage: Storage,
    pub(crate) alignment: u32,
    pub(crate) initializer: Option<Initializer>,
    /// How many functions and blocks are around it.
    pub(crate) nesting: u32,
    pub(crate) is_visible_outside: bool,
    pub(crate) is_address_taken: bool,
    pub(crate) is_assigned: bool,
}

#[derive(Clone)]
pub(crate) enum Initializer {
    Value(NodeId),
    /// Elements or fields by their indices, in order. The others are zero.
    Parts(Vec<(u32, Initializer)>),
}

impl Initializer {
    pub(crate) fn part(&self, index: u32) -> Option<&Initializer> {
        let Initializer::Parts(parts) = self else { return None };
        parts.binary_search_by_key(&index, |part| part.0).ok().map(|at| &parts[at].1)
    }

    /// The first value, at any depth, for which `test` holds.
    pub(crate) fn find_value(&self, test: &dyn Fn(NodeId) -> bool) -> Option<NodeId> {
        match self {
            &Initializer::Value(node) => test(node).then_some(node),
            Initializer::Parts(parts) => parts.iter().find_map(|part| part.1.find_value(test)),
        }
    }
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct KernelAttributes {
    pub(crate) group_size: Option<[u32; 3]>,
    pub(crate) group_size_hint: Option<[u32; 3]>,
    pub(crate) vector_type_hint: Option<Ty>,
    pub(crate) sub_group_size: Option<u32>,
    pub(crate) limits: lanec_ir::KernelLimits,
}

#[derive(Clone)]
pub(crate) struct Function {
    pub(crate) name: Name,
    pub(crate) signature: SignatureId,
    pub(crate) is_kernel: bool,
    pub(crate) is_overloadable: bool,
    pub(crate) is_visible_outside: bool,
    pub(crate) inline: Option<bool>,
    pub(crate) attributes: KernelAttributes,
    /// The function of the same name that was declared before it.
    pub(crate) earlier_overload: Option<FunctionId>,
    /// A block has a variable for the copy of its captures, whose initialiser copies them.
    pub(crate) captures: Option<VariableId>,
    pub(crate) definition: Option<Definition>,
}

#[derive(Clone)]
pub(crate) struct Definition {
    /// The parameters, each with the typedef name that its type is spelt with, if any.
    pub(crate) parameters: Vec<(VariableId, Symbol)>,
    pub(crate) body: Statement,
    /// All the variables that it declares, including those of its blocks.
    pub(crate) variables: Range<u32>,
    /// Whether it has a `goto`, or a `switch` whose cases are not plain alternatives.
    pub(crate) is_flat: bool,
    /// Its body and then each scope inside, in the order of their starts.
    pub(crate) blocks: Vec<Span>,
}

#[derive(Clone)]
pub(crate) enum Statement {
    Evaluate(NodeId),
    Declare(VariableId),
    Sequence(Vec<Statement>),
    If(NodeId, Box<[Statement; 2]>),
    Loop(Box<Loop>),
    Switch(NodeId, Vec<Statement>),
    /// A case label with its value, or `None` for `default`.
    Case(Option<u64>),
    Label(Symbol),
    Goto(Name),
    Break(Span),
    Continue(Span),
    Return(Option<NodeId>, Span),
    Assembly(Box<Assembly>),
}

#[derive(Clone)]
pub(crate) struct Loop {
    pub(crate) condition: Option<NodeId>,
    pub(crate) tests_first: bool,
    pub(crate) step: Option<NodeId>,
    pub(crate) body: Statement,
    pub(crate) hint: Hint,
    /// The positions of the statements that it covers, counted as in [`Program::writes`].
    pub(crate) places: Range<u32>,
}

/// An inline assembly statement. Its text and constraints are as LLVM spells them.
#[derive(Clone)]
pub(crate) struct Assembly {
    pub(crate) text: String,
    pub(crate) constraints: String,
    pub(crate) outputs: Vec<NodeId>,
    pub(crate) inputs: Vec<NodeId>,
    pub(crate) is_volatile: bool,
    pub(crate) span: Span,
}
