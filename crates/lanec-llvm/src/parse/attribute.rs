//! Attributes. They are an open set: any word that cannot be something else is carried as one.

use smallvec::SmallVec;

use super::operation::is_opcode;
use super::types::simple_type;
use super::{Kind, Parsed, Parser, fail};
use crate::tree::{Align, Attribute, Attributes, Interface};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// Before a result's type, or after a parameter's.
    Value,
    /// After the parameters of a function or call, where a new line starts something else.
    Function,
    Group,
}

fn ends_attributes(word: &str) -> bool {
    matches!(
        word,
        "true" | "false" | "null" | "none" | "undef" | "poison" | "zeroinitializer" | "splat" | "c"
    ) || matches!(
        word,
        "target" | "addrspace" | "section" | "comdat" | "declare" | "define" | "attributes"
    ) || matches!(word, "gc" | "prefix" | "prologue" | "personality" | "partition" | "blockaddress")
        || matches!(word, "fp128" | "x86_fp80" | "ppc_fp128" | "label")
        || simple_type(word).is_some()
        || is_opcode(word)
}

impl Parser<'_> {
    #[inline]
    pub(super) fn attributes(&mut self, place: Place) -> Parsed<Option<Attributes>> {
        let may_start = matches!(self.token.kind, Kind::String | Kind::Hash | Kind::Word);
        if may_start { self.attribute_list(place) } else { Ok(None) }
    }

    fn attribute_list(&mut self, place: Place) -> Parsed<Option<Attributes>> {
        let mut list = SmallVec::<[Attribute; 8]>::new();
        loop {
            list.push(match self.token.kind {
                Kind::String => Attribute::String {
                    key: self.string()?,
                    value: self.eat(b'=').then(|| self.string()).transpose()?,
                },
                Kind::Hash if place == Place::Function && !self.token.text.starts_with("dbg_") => {
                    Attribute::Group(self.number_in(Kind::Hash)?)
                }
                Kind::Word
                    if place == Place::Function
                        && (self.token.starts_line || self.word() == "align") =>
                {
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
        } else if word.ends_with("cc")
            || ["spir_", "amdgpu_", "ptx_"].iter().any(|prefix| word.starts_with(prefix))
        {
            Some(self.symbol(Kind::Word, "a calling convention")?)
        } else {
            None
        };
        Ok(Interface {
            calling_convention,
            result_attributes: self.attributes(Place::Value)?,
            ..Interface::default()
        })
    }

    pub(super) fn attribute_group(&mut self) -> Parsed<()> {
        let span = self.span();
        let number = self.number_in(Kind::Hash)?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        if let Some(list) = self.attributes(Place::Group)?
            && self.module.attribute_groups.insert(number, list).is_some()
        {
            return fail(span, "this attribute group is already defined");
        }
        self.expect(b'}')
    }
}
