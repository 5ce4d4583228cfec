//! The nodes of debug information, such as `!DILocation(line: 3, scope: !7)`.

use super::{Node, Symbol};

#[derive(Clone, Debug)]
pub struct Specialized {
    pub kind: &'static str,
    /// The steps of an expression have empty names.
    pub fields: Vec<(&'static str, Field)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Number(u64),
    /// A keyword, such as `DW_TAG_member`.
    Word(&'static str),
    Text(Symbol),
    Node(Node),
}

macro_rules! conversions {
    ($($value:ident: $source:ty => $field:expr,)*) => {$(
        impl From<$source> for Field {
            fn from($value: $source) -> Field {
                $field
            }
        }
    )*};
}

conversions! {
    number: u64 => Field::Number(number),
    number: u32 => Field::Number(number.into()),
    truth: bool => Field::Word(if truth { "true" } else { "false" }),
    word: &'static str => Field::Word(word),
    text: Symbol => Field::Text(text),
    node: Node => Field::Node(node),
}
