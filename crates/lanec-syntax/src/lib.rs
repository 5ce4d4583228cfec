//! Internal to lanec: the expression and statement grammar, and the constant arithmetic, that HLSL
//! and OpenCL C share.
//!
//! A front end names its own kinds of node with [`Language`], implements the hooks of [`Grammar`]
//! on its parser, and calls the rules in [`grammar`].
#![forbid(unsafe_code)]

mod arena;
mod cursor;
pub mod grammar;
mod list;
pub mod literal;
mod number;
mod operator;
mod recovery;
mod resumable;
mod shared_map;
mod tree;
mod words;

pub use arena::Arena;
pub use cursor::{Cursor, Mark, Parse, Progress, Reported};
pub use grammar::Grammar;
pub use list::{List, Pool};
pub use number::{ArithmeticError, Number, NumberKind};
pub use operator::{BinaryOp, LogicalOp, StepOp, UnaryOp};
pub use shared_map::SharedMap;
pub use tree::{Expr, ExprId, ExprKind, Language, Name, Stmt, StmtId, StmtKind, Tree};
pub use words::{Keyword, WordTable};
