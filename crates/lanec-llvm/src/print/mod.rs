//! Writes a tree as text in the dialect of LLVM 19, which later versions also read.

mod attribute;
mod global;
mod operation;
mod value;

use std::fmt::{Display, Write};

use cranelift_entity::SecondaryMap;

use crate::parse::{is_name_byte, raw_byte};
use crate::tree::{
    Attachment, Block, Field, Function, Global, GlobalKind, Local, Metadata, Module, Node,
    Specialized, Symbol, Type, Value,
};

/// Typed pointers become opaque, and whatever has no name is numbered.
pub fn print(module: &Module) -> String {
    let blank = Function::default();
    let mut printer = Printer::new(module, &blank);
    printer.module();
    printer.out
}

pub(crate) fn type_name(module: &Module, ty: Type) -> String {
    let blank = Function::default();
    let mut printer = Printer::new(module, &blank);
    printer.ty(ty);
    printer.out
}

struct Printer<'a> {
    module: &'a Module,
    function: &'a Function,
    out: String,
    global_numbers: SecondaryMap<Global, u32>,
    local_numbers: SecondaryMap<Local, u32>,
    block_numbers: SecondaryMap<Block, u32>,
    node_numbers: SecondaryMap<Node, Option<usize>>,
    /// The metadata nodes that have been referred to, by number. The others are not printed.
    nodes: Vec<Node>,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, function: &'a Function) -> Self {
        Printer {
            module,
            function,
            out: String::new(),
            global_numbers: SecondaryMap::new(),
            local_numbers: SecondaryMap::new(),
            block_numbers: SecondaryMap::new(),
            node_numbers: SecondaryMap::new(),
            nodes: Vec::new(),
        }
    }

    fn module(&mut self) {
        let module = self.module;
        let unnamed = module.order.iter().filter(|&&global| module.globals[global].name.is_none());
        for (number, &global) in (0..).zip(unnamed) {
            self.global_numbers[global] = number;
        }
        let header = [
            ("source_filename = ", module.source_filename),
            ("target datalayout = ", module.data_layout),
            ("target triple = ", module.triple),
        ];
        for (key, value) in header
            .into_iter()
            .chain(module.assembly.iter().map(|&line| ("module asm ", Some(line))))
        {
            if let Some(value) = value {
                self.text(key).string(value).text("\n");
            }
        }
        self.paragraph();
        for (&name, body) in &module.types.definitions {
            self.type_reference(name).text(" = type ");
            match body {
                Some(body) => self.struct_type(body).text("\n"),
                None => self.text("opaque\n"),
            };
        }
        for &(name, selection) in &module.comdats {
            self.text("$").name(name).text(" = comdat ").symbol(selection).text("\n");
        }
        self.paragraph();
        for &global in module.order.iter().filter(|it| !module.overloaded.contains(it)) {
            match &module.globals[global].kind {
                GlobalKind::Variable(variable) => self.variable(global, variable),
                GlobalKind::Alias(target) => self.alias(global, " alias ", *target),
                GlobalKind::Resolved(resolver) => self.alias(global, " ifunc ", *resolver),
                GlobalKind::Function(function) => self.function(global, function),
            }
        }
        self.paragraph();
        for (&number, &list) in &module.attribute_groups {
            self.attribute_group(number, list);
        }
        self.paragraph();
        self.metadata_definitions();
    }

    fn metadata_definitions(&mut self) {
        let module = self.module;
        for (name, nodes) in &module.named_metadata {
            self.text("!")
                .symbol(*name)
                .text(" = !{")
                .list(nodes, |printer, &node| printer.node(node))
                .text("}\n");
        }
        let mut number = 0;
        while let Some(&node) = self.nodes.get(number) {
            let data = &module.nodes[node];
            self.node(node).text(" = ").text_if(data.distinct, "distinct ");
            match &data.specialized {
                Some(Specialized { kind, fields }) => {
                    self.text("!").text(kind).text("(").list(fields, Self::field).text(")\n")
                }
                None => self
                    .text("!{")
                    .list(&data.operands, |it, &operand| it.metadata(operand))
                    .text("}\n"),
            };
            number += 1;
        }
    }

    fn field(&mut self, &(name, field): &(&str, Field)) -> &mut Self {
        self.text(name).text_if(!name.is_empty(), ": ");
        match field {
            Field::Number(number) => self.display(number),
            Field::Word(word) => self.text(word),
            Field::Text(text) => self.string(text),
            Field::Node(node) => self.node(node),
        }
    }

    fn node(&mut self, node: Node) -> &mut Self {
        let number = *self.node_numbers[node].get_or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        });
        self.text("!").display(number)
    }

    fn metadata(&mut self, metadata: Metadata) -> &mut Self {
        match metadata {
            Metadata::Null => self.text("null"),
            Metadata::String(text) => self.text("!").string(text),
            Metadata::Constant(constant) => self.typed_constant(constant),
            Metadata::Node(node) => self.node(node),
            Metadata::Local(local) => self.typed_values(&[Value::Local(local)]),
        }
    }

    fn attachments(&mut self, separator: &str, attachments: &[Attachment]) -> &mut Self {
        for attachment in attachments {
            self.text(separator).text("!").symbol(attachment.kind).text(" ").node(attachment.node);
        }
        self
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    fn text_if(&mut self, condition: bool, text: &str) -> &mut Self {
        self.text(if condition { text } else { "" })
    }

    fn display(&mut self, value: impl Display) -> &mut Self {
        write!(self.out, "{value}").expect("writing to a string cannot fail");
        self
    }

    /// Leaves one blank line after whatever came before.
    fn paragraph(&mut self) {
        self.text_if(!self.out.is_empty() && !self.out.ends_with("\n\n"), "\n");
    }

    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut item: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, each) in items.into_iter().enumerate() {
            item(self.text_if(index > 0, ", "), each);
        }
        self
    }

    fn symbol(&mut self, symbol: Symbol) -> &mut Self {
        self.text(&self.module.symbols[symbol])
    }

    /// Prints a name, in quotes if it needs them.
    fn name(&mut self, name: Symbol) -> &mut Self {
        let bytes = self.module.symbols[name].as_bytes();
        let starts_well =
            bytes.first().is_some_and(|&first| !first.is_ascii_digit() && first != b'$');
        if starts_well && bytes.iter().all(|&byte| is_name_byte(byte)) {
            self.symbol(name)
        } else {
            self.string(name)
        }
    }

    fn string(&mut self, text: Symbol) -> &mut Self {
        let text = &self.module.symbols[text];
        match text.contains(|each| raw_byte(each).is_some()) {
            true => self.bytes(
                &text.chars().map(|each| raw_byte(each).unwrap_or(each as u8)).collect::<Vec<_>>(),
            ),
            false => self.bytes(text.as_bytes()),
        }
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.text("\"");
        for &byte in bytes {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => self.out.push(char::from(byte)),
                _ => _ = self.display(format_args!("\\{byte:02X}")),
            }
        }
        self.text("\"")
    }
}
