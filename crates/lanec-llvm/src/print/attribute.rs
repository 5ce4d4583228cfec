//! Attributes, with those that came after LLVM 19 respelled or, being only hints, left out.

use std::borrow::Cow;

use super::Printer;
use crate::tree::{Attribute, Attributes};

/// The name and argument that LLVM 19 reads for a keyword attribute.
fn respell<'a>(
    name: &'a str,
    argument: Option<&'a str>,
) -> Option<(&'a str, Option<Cow<'a, str>>)> {
    match (name, argument) {
        ("captures", Some("none")) => Some(("nocapture", None)),
        ("captures" | "dead_on_return" | "nocreateundeforpoison" | "nodivergencesource", _) => None,
        ("memory", Some(effects))
            if effects.contains("errnomem") || effects.contains("target_mem") =>
        {
            // GPU code touches no other kind of location, so what the attribute says of those is
            // dropped.
            let is_known =
                |part: &&str| !part.starts_with("errnomem") && !part.starts_with("target_mem");
            let known: Vec<&str> = effects.split(',').map(str::trim).filter(is_known).collect();
            (!known.is_empty()).then(|| (name, Some(known.join(", ").into())))
        }
        _ => Some((name, argument.map(Cow::from))),
    }
}

impl Printer<'_> {
    /// Writes a space before each attribute.
    pub(super) fn attributes(&mut self, list: Option<Attributes>) -> &mut Self {
        for &attribute in list.map_or(&[][..], |list| &self.module.attributes[list]) {
            self.attribute(attribute, false);
        }
        self
    }

    pub(super) fn attribute_group(&mut self, number: u32, list: Attributes) {
        let start = self.out.len();
        let empty = self.text("attributes #").display(number).text(" = {").out.len();
        for &attribute in &self.module.attributes[list] {
            self.attribute(attribute, true);
        }
        // LLVM refuses an empty group, and takes an undefined one as empty.
        if self.out.len() == empty {
            self.out.truncate(start);
        } else {
            self.text(" }\n");
        }
    }

    fn attribute(&mut self, attribute: Attribute, in_group: bool) -> &mut Self {
        let symbols = &self.module.symbols;
        match attribute {
            Attribute::Keyword { name, argument } => {
                match respell(&symbols[name], argument.map(|it| &symbols[it])) {
                    None => self,
                    Some((name, None)) => self.text(" ").text(name),
                    Some(("alignstack", Some(bytes))) if in_group => {
                        self.text(" alignstack=").text(&bytes)
                    }
                    Some((name, Some(argument))) => {
                        self.text(" ").text(name).text("(").text(&argument).text(")")
                    }
                }
            }
            Attribute::Typed { name, ty } => self.text(" ").symbol(name).text("(").ty(ty).text(")"),
            Attribute::Align(align) => {
                self.text(if in_group { " align=" } else { " align " }).display(align.bytes())
            }
            Attribute::String { key, value: None } => self.text(" ").string(key),
            Attribute::String { key, value: Some(value) } => {
                self.text(" ").string(key).text("=").string(value)
            }
            Attribute::Group(number) => self.text(" #").display(number),
        }
    }
}
