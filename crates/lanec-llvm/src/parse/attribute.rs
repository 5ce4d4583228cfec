//! Attributes. They are an open set: any word that cannot be something else is carried as one.

use smallvec::SmallVec;

use super::foreign::{is_foreign_constant, is_foreign_instruction};

use super::operation::is_opcode;
use super::types::simple_type;
use super::{Kind, Parsed, Parser, fail};
use crate::tree::{Align, Attribute, Attributes, Interface};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum AttributePosition {
    /// They stand before a result's type, or after a parameter's.
    Value,
    /// After the parameters of a function or call.
    Function,
    Group,
}

/// The words that may follow a list of attributes, apart from types, instructions and constants
/// that are known elsewhere.
#[rustfmt::skip]
const FOLLOWERS: &[&str] = &[
    "true", "false", "null", "none", "undef", "poison", "zeroinitializer", "splat", "c", "target",
    "addrspace", "section", "partition", "comdat", "gc", "prefix", "prologue", "personality",
    "declare", "define", "attributes", "module", "source_filename", "uselistorder",
    "uselistorder_bb", "to", "tail", "musttail", "notail", "call", "invoke", "callbr", "load",
    "store", "alloca", "br", "switch", "ret", "unreachable", "phi", "extractvalue", "insertvalue",
    "fence", "atomicrmw", "cmpxchg", "freeze",
];

fn ends_attributes(word: &str) -> bool {
    FOLLOWERS.contains(&word)
        || simple_type(word).is_some()
        || is_opcode(word)
        || is_foreign_constant(word)
        || is_foreign_instruction(word)
        || matches!(word.get(..3), Some("u0x" | "s0x"))
}

fn is_calling_convention(word: &str) -> bool {
    let machines = ["spir_", "amdgpu_", "ptx_", "aarch64_", "riscv_", "x86_", "cc"];
    let is_named = word.ends_with("cc") || machines.iter().any(|it| word.starts_with(it));
    is_named && simple_type(word).is_none()
}

impl Parser<'_> {
    #[inline]
    pub(super) fn attributes(&mut self, position: AttributePosition) -> Parsed<Option<Attributes>> {
        let may_start = matches!(self.token.kind, Kind::String | Kind::Hash | Kind::Word);
        if may_start { self.attribute_list(position) } else { Ok(None) }
    }

    fn attribute_list(&mut self, position: AttributePosition) -> Parsed<Option<Attributes>> {
        let mut list = SmallVec::<[Attribute; 8]>::new();
        loop {
            list.push(match self.token.kind {
                Kind::String => Attribute::String {
                    key: self.string()?,
                    value: self.eat(b'=').then(|| self.string()).transpose()?,
                },
                Kind::Hash
                    if position == AttributePosition::Function
                        && !self.token.text.starts_with("dbg_") =>
                {
                    Attribute::Group(self.number_in(Kind::Hash)?)
                }
                Kind::Word if position == AttributePosition::Function && self.word() == "align" => {
                    break;
                }
                Kind::Word if self.word() == "noundef" || !ends_attributes(self.word()) => {
                    self.keyword_attribute()?
                }
                _ => break,
            });
        }
        Ok((!list.is_empty()).then(|| self.module.attributes.intern(&list)))
    }

    fn keyword_attribute(&mut self) -> Parsed<Attribute> {
        let word = self.advance().text;
        if word == "align" {
            self.eat(b'=');
            let align = if self.at(b'(') { self.parenthesised(Self::align) } else { self.align() };
            return align.map(Attribute::Align);
        }
        let name = self.module.symbols.intern(word);
        let argument = if self.eat(b'=') {
            self.symbol(Kind::Number, "a number")?
        } else if !self.at(b'(') {
            return Ok(Attribute::Keyword { name, argument: None });
        } else if matches!(
            word,
            "byval" | "byref" | "sret" | "elementtype" | "inalloca" | "preallocated"
        ) {
            return Ok(Attribute::Typed { name, ty: self.parenthesised(Self::ty)? });
        } else {
            let text = self.parenthesised_text()?;
            self.module.symbols.intern(text)
        };
        Ok(Attribute::Keyword { name, argument: Some(argument) })
    }

    pub(super) fn align(&mut self) -> Parsed<Align> {
        let span = self.span();
        Align::new(self.number()?)
            .map_or_else(|| fail(span, "an alignment is a power of two, at most 2^32"), Ok)
    }

    pub(super) fn align_clause(&mut self) -> Parsed<Option<Align>> {
        self.eat_clause("align").then(|| self.align()).transpose()
    }

    /// The calling convention and the result's attributes, which open both functions and calls.
    pub(super) fn interface_prefix(&mut self) -> Parsed<Interface> {
        let word = self.word();
        let calling_convention = if self.eat_word("cc") {
            let number: u32 = self.number()?;
            Some(self.module.symbols.intern(&format!("cc {number}")))
        } else if is_calling_convention(word) {
            self.words_among(&[word])?
        } else {
            None
        };
        Ok(Interface {
            calling_convention,
            result_attributes: self.attributes(AttributePosition::Value)?,
            ..Interface::default()
        })
    }

    pub(super) fn attribute_group(&mut self) -> Parsed<()> {
        let number = self.number_in(Kind::Hash)?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        // As in LLVM, the last definition of a group holds.
        let list = self.attributes(AttributePosition::Group)?;
        self.module.attribute_groups.extend(list.map(|list| (number, list)));
        self.expect(b'}')
    }

    pub(super) fn joined(
        &mut self,
        first: Option<Attributes>,
        second: Option<Attributes>,
    ) -> Option<Attributes> {
        let Some((first, second)) = first.zip(second) else { return first.or(second) };
        let lists = &mut self.module.attributes;
        Some(lists.intern(&[&lists[first], &lists[second]].concat()))
    }
}
