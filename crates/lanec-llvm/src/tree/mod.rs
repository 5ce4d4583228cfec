//! A syntax tree of LLVM IR that keeps names, order and the pointees of typed pointers.
//!
//! In a parsed tree every handle is defined, every block ends in its one terminator, operands have
//! the number and types that their opcode needs, and types and constants nest to a bounded depth.
//! Dominance is not checked.

mod constant;
mod function;
mod interner;
mod keywords;
mod operation;
mod specialized;
mod types;

use std::collections::BTreeMap;

use cranelift_entity::{PrimaryMap, entity_impl};
use lanec_source::Span;
use smallvec::SmallVec;

pub use constant::*;
pub use function::*;
pub use interner::Interner;
pub use keywords::*;
pub use operation::*;
pub use specialized::*;
pub use types::*;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        entity_impl!($name);
    )*};
}

handles! {
    /// A name or string, without its sigil, quotes or escapes.
    Symbol,
    Type,
    Constant,
    /// A list of attributes.
    Attributes,
    Global,
    /// A metadata node.
    Node,
    /// A parameter or an instruction's result.
    Local,
    Block,
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub source_filename: Option<Symbol>,
    pub data_layout: Option<Symbol>,
    pub triple: Option<Symbol>,
    pub assembly: Vec<Symbol>,
    /// Each comdat's name and selection kind.
    pub comdats: Vec<(Symbol, Symbol)>,
    pub symbols: Interner<Symbol, str>,
    pub types: Types,
    pub constants: Interner<Constant, ConstantData>,
    pub attributes: Interner<Attributes, [Attribute]>,
    pub attribute_groups: BTreeMap<u32, Attributes>,
    pub globals: PrimaryMap<Global, GlobalData>,
    /// The globals that belong to the module, in the order of the text.
    pub order: Vec<Global>,
    /// The intrinsics that are called with several types under one name, and so have no
    /// declaration.
    pub overloaded: Vec<Global>,
    pub nodes: PrimaryMap<Node, NodeData>,
    pub named_metadata: Vec<(Symbol, Vec<Node>)>,
}

impl Module {
    pub fn add_global(&mut self, data: GlobalData) -> Global {
        let global = self.globals.push(data);
        self.order.push(global);
        global
    }

    pub fn constant(&mut self, ty: Type, kind: ConstantKind) -> Constant {
        self.constants.intern(&ConstantData { ty, kind })
    }

    /// The global's name; empty if it has only a number.
    pub fn name_of(&self, global: Global) -> &str {
        self.globals[global].name.map_or("", |name| &self.symbols[name])
    }

    pub fn type_of(&self, value: Value, locals: &Locals) -> Type {
        match value {
            Value::Local(local) => locals[local].ty,
            Value::Constant(constant) => self.constants[constant].ty,
        }
    }

    /// The value of a scalar integer constant, sign-extended.
    pub fn integer(&self, value: Value) -> Option<i128> {
        let Value::Constant(constant) = value else { return None };
        match self.constants[constant].kind {
            ConstantKind::Integer(integer) => Some(integer),
            _ => None,
        }
    }

    /// The field that an index of `getelementptr` selects. A vector has the same in each component.
    pub fn field_index(&self, value: Value) -> Option<u32> {
        let Value::Constant(constant) = value else { return None };
        match &self.constants[constant].kind {
            ConstantKind::Zero => Some(0),
            ConstantKind::Splat(each) => self.field_index(Value::Constant(*each)),
            ConstantKind::Aggregate(all) if all.iter().all(|&each| each == all[0]) => {
                self.field_index(Value::Constant(*all.first()?))
            }
            _ => self.integer(value)?.try_into().ok(),
        }
    }

    /// The global that a value names directly, such as the callee of a direct call.
    pub fn global(&self, value: Value) -> Option<Global> {
        let Value::Constant(constant) = value else { return None };
        match self.constants[constant].kind {
            ConstantKind::Global(global) => Some(global),
            _ => None,
        }
    }

    /// The attributes of a list, with each group replaced by its members.
    pub fn expand(&self, list: Attributes) -> impl Iterator<Item = &Attribute> {
        self.attributes[list].iter().flat_map(|attribute| match attribute {
            Attribute::Group(number) => {
                self.attribute_groups.get(number).map_or(&[][..], |&it| &self.attributes[it])
            }
            _ => std::slice::from_ref(attribute),
        })
    }

    pub fn attachment(&self, attachments: &[Attachment], kind: &str) -> Option<Node> {
        attachments
            .iter()
            .find(|attachment| &self.symbols[attachment.kind] == kind)
            .map(|attachment| attachment.node)
    }
}

#[derive(Clone, Debug)]
pub struct GlobalData {
    /// The printer numbers a global that has no name.
    pub name: Option<Symbol>,
    pub span: Span,
    /// The type of what the global points to: for a function, its function type.
    pub ty: Type,
    pub address_space: u32,
    pub linkage: Linkage,
    pub dso_local: bool,
    pub visibility: Visibility,
    /// `dllimport`, `dllexport` and `thread_local`, as they were written.
    pub storage: Option<Symbol>,
    pub unnamed_address: Option<UnnamedAddress>,
    pub section: Option<Symbol>,
    pub partition: Option<Symbol>,
    pub comdat: Option<Symbol>,
    pub align: Option<Align>,
    /// What follows the alignment, all of which is for other machines than GPUs.
    pub trailer: Vec<Piece>,
    pub attachments: Attachments,
    pub kind: GlobalKind,
}

impl GlobalData {
    /// An external global in address space 0.
    pub fn new(name: Option<Symbol>, ty: Type, kind: GlobalKind) -> Self {
        GlobalData {
            name,
            span: Span::NONE,
            ty,
            address_space: 0,
            linkage: Linkage::External,
            dso_local: false,
            visibility: Visibility::Default,
            unnamed_address: None,
            storage: None,
            section: None,
            partition: None,
            trailer: Vec::new(),
            comdat: None,
            align: None,
            attachments: Attachments::new(),
            kind,
        }
    }
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable(Variable),
    Function(Function),
    Alias(Constant),
    /// An `ifunc`, with the function that the loader calls to find it.
    Resolved(Constant),
}

#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub is_constant: bool,
    pub externally_initialized: bool,
    pub initializer: Option<Constant>,
    pub attributes: Option<Attributes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// `nounwind` or `memory(read)`, known or not. The argument is the text between the
    /// parentheses.
    Keyword {
        name: Symbol,
        argument: Option<Symbol>,
    },
    /// `byval(%struct.S)` and its like.
    Typed {
        name: Symbol,
        ty: Type,
    },
    Align(Align),
    /// `"key"="value"`
    String {
        key: Symbol,
        value: Option<Symbol>,
    },
    /// `#0`
    Group(u32),
}

/// `!kind !node`
#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    pub kind: Symbol,
    pub node: Node,
}

pub type Attachments = SmallVec<[Attachment; 2]>;

/// A metadata tuple. Nodes may form cycles.
#[derive(Clone, Debug, Default)]
pub struct NodeData {
    pub distinct: bool,
    pub operands: Vec<Metadata>,
    /// A node that has this is no tuple, and has no operands. The parser makes none.
    pub specialized: Option<Specialized>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    Null,
    String(Symbol),
    Constant(Constant),
    Node(Node),
    /// Only the argument of a call can be one, and the parser makes none.
    Local(Local),
}
