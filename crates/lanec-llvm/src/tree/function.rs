//! Functions, their blocks and their instructions.

use cranelift_entity::PrimaryMap;
use lanec_source::Span;
use smallvec::SmallVec;

use super::{Attachments, Attributes, Block, Local, Operation, Symbol, Type};

pub type Locals = PrimaryMap<Local, LocalData>;

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub interface: Interface,
    pub parameters: Vec<Local>,
    pub locals: Locals,
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The blocks in the order of the text, the entry first. A declaration has none.
    pub layout: Vec<Block>,
}

/// What a function and a call of it say beyond the function type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Interface {
    /// It is kept as written, such as `spir_kernel` or `cc 75`.
    pub calling_convention: Option<Symbol>,
    pub function_attributes: Option<Attributes>,
    pub result_attributes: Option<Attributes>,
    /// This list may be shorter than that of the parameters.
    pub parameter_attributes: SmallVec<[Option<Attributes>; 4]>,
}

#[derive(Clone, Copy, Debug)]
pub struct LocalData {
    /// The name is unique among the function's locals and blocks. The printer numbers those that
    /// have none.
    pub name: Option<Symbol>,
    pub ty: Type,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub name: Option<Symbol>,
    pub instructions: Vec<Instruction>,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    /// This is absent exactly when the operation gives no value.
    pub result: Option<Local>,
    pub operation: Operation,
    pub attachments: Attachments,
    pub span: Span,
}

impl Instruction {
    pub fn new(result: Option<Local>, operation: Operation, span: Span) -> Self {
        Instruction { result, operation, attachments: Attachments::new(), span }
    }
}
