//! The syntax tree of expressions and statements. Nodes are `Copy` and refer to each other by
//! 32-bit handles.

use std::fmt::Debug;

use cranelift_entity::{EntitySet, entity_impl};
use lanec_source::{Span, Symbol};

use crate::literal::{FloatLiteral, IntegerLiteral, NumberLiteral};
use crate::{Arena, BinaryOp, List, LogicalOp, Pool, StepOp, UnaryOp, index_by_handle};

/// The nodes that one language adds to the shared tree. Each is a handle or a few of them.
pub trait Language: Copy + Debug {
    /// A type as written in a cast or `sizeof`.
    type Type: Copy + Debug;
    /// A declaration where a statement may stand.
    type Declaration: Copy + Debug;
    /// What comes before a statement: attributes or loop pragmas.
    type Attributes: Copy + Debug + Default;
    type Expr: Copy + Debug;
    type Stmt: Copy + Debug;
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExprId(u32);
entity_impl!(ExprId, "expr");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StmtId(u32);
entity_impl!(StmtId, "stmt");

/// An identifier and where it stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr<L: Language> {
    pub kind: ExprKind<L>,
    /// The span includes any parentheses around the expression, which have no node of their own.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<L: Language> {
    Integer(IntegerLiteral),
    Float(FloatLiteral),
    Char(i32),
    /// The bytes of adjacent string literals, with no zero at the end.
    String(List<u8>),
    Name(Symbol),
    Unary {
        op: UnaryOp,
        operand: ExprId,
    },
    Step {
        op: StepOp,
        is_postfix: bool,
        operand: ExprId,
    },
    AddressOf(ExprId),
    /// `*pointer`; also the base of the member in `pointer->member`.
    Dereference(ExprId),
    Binary {
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    },
    Logical {
        op: LogicalOp,
        left: ExprId,
        right: ExprId,
    },
    /// `=`, or with `op` a compound assignment.
    Assign {
        op: Option<BinaryOp>,
        target: ExprId,
        value: ExprId,
    },
    Conditional {
        condition: ExprId,
        if_true: ExprId,
        if_false: ExprId,
    },
    Comma {
        left: ExprId,
        right: ExprId,
    },
    Call {
        callee: ExprId,
        arguments: List<ExprId>,
    },
    Index {
        base: ExprId,
        index: ExprId,
    },
    Member {
        base: ExprId,
        name: Name,
    },
    Cast {
        ty: L::Type,
        operand: ExprId,
    },
    SizeOfType(L::Type),
    SizeOfExpr(ExprId),
    /// `{ a, b }`, where an initialiser stands.
    InitializerList(List<ExprId>),
    Extension(L::Expr),
}

impl<L: Language> From<NumberLiteral> for ExprKind<L> {
    fn from(literal: NumberLiteral) -> Self {
        match literal {
            NumberLiteral::Integer(integer) => ExprKind::Integer(integer),
            NumberLiteral::Float(float) => ExprKind::Float(float),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt<L: Language> {
    pub kind: StmtKind<L>,
    pub attributes: L::Attributes,
    pub span: Span,
}

/// A label of any kind is a statement of its own that marks a place, and always lies directly in a
/// `Block`.
#[derive(Clone, Copy, Debug)]
pub enum StmtKind<L: Language> {
    Empty,
    Expr(ExprId),
    Declaration(L::Declaration),
    Block(List<StmtId>),
    If { condition: ExprId, then: StmtId, otherwise: Option<StmtId> },
    Switch { selector: ExprId, body: StmtId },
    While { condition: ExprId, body: StmtId },
    DoWhile { body: StmtId, condition: ExprId },
    For { init: Option<StmtId>, condition: Option<ExprId>, step: Option<ExprId>, body: StmtId },
    Case(ExprId),
    Default,
    Label(Name),
    Goto(Name),
    Break,
    Continue,
    Return(Option<ExprId>),
    Extension(L::Stmt),
}

/// All expressions and statements of a translation unit. Index it with any of their handles or
/// lists.
///
/// What has a syntax error is left out, so a tree is only worth analysing if the parser reported
/// none.
#[derive(Clone)]
pub struct Tree<L: Language> {
    pub exprs: Arena<ExprId, Expr<L>>,
    pub stmts: Arena<StmtId, Stmt<L>>,
    pub expr_lists: Pool<ExprId>,
    pub stmt_lists: Pool<StmtId>,
    pub strings: Pool<u8>,
    /// The expressions that stand in parentheses of their own.
    pub parenthesized: EntitySet<ExprId>,
}

impl<L: Language> Default for Tree<L> {
    fn default() -> Self {
        Tree {
            exprs: Arena::default(),
            stmts: Arena::default(),
            expr_lists: Pool::default(),
            stmt_lists: Pool::default(),
            strings: Pool::default(),
            parenthesized: EntitySet::new(),
        }
    }
}

impl<L: Language> Tree<L> {
    /// Forgets all nodes, and keeps their memory for the next.
    pub fn clear(&mut self) {
        self.exprs.clear();
        self.stmts.clear();
        self.expr_lists.clear();
        self.stmt_lists.clear();
        self.parenthesized.clear();
    }

    /// Freezes each arena and pool, and gives the total of [`Arena::freeze`].
    pub fn freeze(&mut self) -> usize {
        self.exprs.freeze()
            + self.stmts.freeze()
            + self.expr_lists.freeze()
            + self.stmt_lists.freeze()
            + self.strings.freeze()
            + self.exprs.len() / 8
    }
}

index_by_handle!([L: Language] Tree<L> {
    ExprId => exprs: Expr<L>,
    StmtId => stmts: Stmt<L>,
    List<ExprId> => expr_lists: [ExprId],
    List<StmtId> => stmt_lists: [StmtId],
    List<u8> => strings: [u8],
});
