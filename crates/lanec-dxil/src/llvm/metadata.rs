//! A module's metadata. Equal pieces are one, unless they are distinct.

use super::{Module, Ty, Val};

/// A piece of metadata. `NULL` is an absent operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Md(pub(super) u32);

impl Md {
    pub(crate) const NULL: Md = Md(0);
}

/// As a field of a record.
impl From<Md> for u64 {
    fn from(node: Md) -> u64 {
        node.0.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Metadata {
    String(String),
    Value(Val),
    Node(Vec<Md>),
    /// A node that is never merged with an equal one. Its first operand is the node itself.
    Distinct(Vec<Md>),
    /// A node of debug information, as the code and the fields of its record. A distinct one has a
    /// number of its own, and any other has 0.
    Debug {
        code: u32,
        fields: Vec<u64>,
        identity: usize,
    },
}

impl Module {
    fn add_metadata(&mut self, metadata: Metadata) -> Md {
        Md(self.metadata.insert_full(metadata).0 as u32 + 1)
    }

    pub(crate) fn md_string(&mut self, text: &str) -> Md {
        self.add_metadata(Metadata::String(text.to_owned()))
    }

    pub(crate) fn md_value(&mut self, constant: Val) -> Md {
        self.add_metadata(Metadata::Value(constant))
    }

    pub(crate) fn md_number(&mut self, ty: Ty, bits: impl Into<u64>) -> Md {
        let number = self.number(ty, bits.into());
        self.md_value(number)
    }

    pub(crate) fn md_i32(&mut self, number: u32) -> Md {
        self.md_number(Ty::I32, number)
    }

    pub(crate) fn md_node(&mut self, operands: impl Into<Vec<Md>>) -> Md {
        self.add_metadata(Metadata::Node(operands.into()))
    }

    /// DXIL leaves out a list that is empty.
    pub(crate) fn md_list(&mut self, operands: Vec<Md>) -> Md {
        if operands.iter().all(|&operand| operand == Md::NULL) {
            Md::NULL
        } else {
            self.md_node(operands)
        }
    }

    pub(crate) fn md_i32s(&mut self, numbers: impl IntoIterator<Item = u32>) -> Md {
        let operands = numbers.into_iter().map(|number| self.md_i32(number)).collect();
        self.md_list(operands)
    }

    /// Makes a list in which each tag is followed by its value.
    pub(crate) fn md_tagged(&mut self, pairs: impl IntoIterator<Item = (u32, Md)>) -> Md {
        let operands =
            pairs.into_iter().flat_map(|(tag, value)| [self.md_i32(tag), value]).collect();
        self.md_list(operands)
    }

    pub(crate) fn md_distinct(&mut self, operands: &[Md]) -> Md {
        let itself = Md(self.metadata.len() as u32 + 1);
        self.add_metadata(Metadata::Distinct([&[itself], operands].concat()))
    }

    /// The first field says whether the node is distinct.
    pub(crate) fn md_debug(&mut self, code: u32, fields: Vec<u64>) -> Md {
        let identity = if fields[0] == 0 { 0 } else { self.metadata.len() };
        self.add_metadata(Metadata::Debug { code, fields, identity })
    }

    /// A node that others can name before [`Module::md_define`] says what it is.
    pub(crate) fn md_placeholder(&mut self) -> Md {
        self.md_distinct(&[])
    }

    pub(crate) fn md_define(&mut self, placeholder: Md, code: u32, fields: Vec<u64>) {
        let identity = placeholder.0 as usize;
        let replaced =
            self.metadata.replace_index(identity - 1, Metadata::Debug { code, fields, identity });
        debug_assert!(replaced.is_ok());
    }

    /// Takes back the latest names. Their nodes stay.
    pub(crate) fn forget_names(&mut self, count: usize) {
        self.named_metadata.truncate(self.named_metadata.len() - count);
    }

    pub(crate) fn name_metadata(&mut self, name: &'static str, nodes: Vec<Md>) {
        self.named_metadata.push((name, nodes));
    }
}
