//! A module's metadata. Equal pieces are one, unless they are distinct.

use super::{Module, Ty, Val};

/// A piece of metadata. `NULL` is an absent operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Md(pub(super) u32);

impl Md {
    pub(crate) const NULL: Md = Md(0);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Metadata {
    String(String),
    Value(Val),
    Node(Vec<Md>),
    /// A node that is never merged with an equal one. Its first operand is the node itself.
    Distinct(Vec<Md>),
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

    pub(crate) fn name_metadata(&mut self, name: &'static str, nodes: Vec<Md>) {
        self.named_metadata.push((name, nodes));
    }
}
