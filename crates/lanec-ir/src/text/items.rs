//! The top level of the text form: one item a line, except for functions.

use lanec_source::Span;

use super::parser::{Parsed, unquote};
use super::{ParseError, Parser, Printer, Text, code};
use crate::{EntryPoint, Function, GlobalData, GlobalKind, Linkage, Module, Type, TypeData};

pub fn print(module: &Module) -> String {
    let mut printer = Printer::new(module);
    if let crate::MemoryModel::Physical { address_bits: bits } = module.types.memory_model() {
        printer.write("address_bits ").write(bits).write("\n");
    }
    if let Some(version) = module.opencl_version {
        printer.write("opencl_version ").write(version).write("\n");
    }
    for (ty, data) in module.types.iter() {
        if let TypeData::Struct(fields) = data {
            printer.write("type ").print(&ty).write(" = struct ").print(&**fields).write("\n");
        }
    }
    for string in &module.strings {
        printer.write("string ").print(string).write("\n");
    }
    for (global, data) in &module.globals {
        printer
            .write("global ")
            .print(&global)
            .write(": ")
            .print(&data.ty)
            .write(" = ")
            .print(&data.kind);
        let linkage = module.global_linkage[global];
        (linkage != Linkage::Internal).then(|| printer.write(" linkage ").print(&linkage));
        printer.write("\n");
    }
    for EntryPoint { name, function, stage, interface, modes, span: _ } in &module.entry_points {
        printer.write("entry ").print(name).write(" ").print(stage).write(" ").print(function);
        printer.write(" ").print(interface).write(" ").print(modes).write("\n");
    }
    for (id, function) in &module.functions {
        let gap = if printer.text.is_empty() { "" } else { "\n" };
        printer.write(gap).write("function ").print(&id);
        code::print(&mut printer, function);
    }
    printer.text
}

/// Reads the code as it is written, with nothing folded or checked.
pub fn parse(text: &str) -> Result<Module, ParseError> {
    let mut parser = Parser::new(text);
    // Every type's size depends on this.
    if parser.eat("address_bits") {
        let bits = parser.peek().parse().ok().filter(|bits| matches!(bits, 32 | 64));
        parser.module = Module::with_addresses(parser.take("32 or 64", bits)?);
    }
    declare_names(&mut parser)?;
    while !parser.rest().is_empty() {
        item(&mut parser)?;
    }
    Ok(parser.module)
}

/// Globals and functions may be named before they are defined.
fn declare_names(parser: &mut Parser) -> Parsed<()> {
    let start = parser.position;
    while !parser.rest().is_empty() {
        let keyword @ ("global" | "function") = parser.next() else { continue };
        let spelling = parser.peek();
        if parser.globals.contains_key(spelling) || parser.functions.contains_key(spelling) {
            return parser.fail(format!("`{spelling}` is defined twice"));
        }
        let name = parser.word_as("a name", plain_name)?;
        if keyword == "global" {
            let kind = GlobalKind::Resource(Box::default());
            let global = parser.module.globals.push(GlobalData {
                name,
                ty: Type::VOID,
                kind,
                span: Span::NONE,
            });
            parser.globals.insert(spelling, global);
        } else {
            parser
                .functions
                .insert(spelling, parser.module.functions.push(Function::new(name, Type::VOID)));
        }
    }
    parser.position = start;
    Ok(())
}

/// A name without its sigil, its quotes and the number that makes it unique.
fn plain_name(spelling: &str) -> Option<String> {
    let numbered = spelling.rsplit_once('#').filter(|(_, number)| number.parse::<u32>().is_ok());
    let name = numbered.map_or(spelling, |(name, _)| name).strip_prefix('@')?;
    if name.starts_with('"') { unquote(name) } else { Some(name.to_owned()) }
}

fn item(parser: &mut Parser) -> Parsed<()> {
    if parser.eat("opencl_version") {
        let version = parser.peek().parse().ok().filter(|&version| version < 10_000);
        parser.module.opencl_version = Some(parser.take("a version such as 120", version)?);
    } else if parser.eat("type") {
        let name = parser.next();
        let fields = parser.expect("=")?.expect("struct")?.parse()?;
        parser.structs.insert(name, parser.module.types.intern(TypeData::Struct(Box::new(fields))));
    } else if parser.eat("string") {
        let string = parser.parse()?;
        parser.module.strings.push(string);
    } else if parser.eat("global") {
        let global = parser.parse()?;
        parser.module.globals[global].ty = parser.expect(":")?.parse()?;
        parser.module.globals[global].kind = parser.expect("=")?.parse()?;
        parser.module.global_linkage[global] = parser.parse_after("linkage")?.unwrap_or_default();
    } else if parser.eat("entry") {
        let (name, stage, function) = (parser.parse()?, parser.parse()?, parser.parse()?);
        let (interface, modes) = (parser.parse()?, parser.parse()?);
        parser.module.entry_points.push(EntryPoint {
            name,
            function,
            stage,
            interface,
            modes,
            span: Span::NONE,
        });
    } else if parser.eat("function") {
        let id = parser.parse()?;
        let declared = std::mem::take(&mut parser.module.functions[id]);
        parser.module.functions[id] = code::parse(parser, declared)?;
    } else {
        return parser.fail("expected `type`, `string`, `global`, `entry` or `function`");
    }
    Ok(())
}

impl Text for GlobalKind {
    fn print(&self, printer: &mut Printer) {
        match self {
            GlobalKind::Variable { space, initializer, is_constant, alignment } => {
                printer.write(if *is_constant { "constant " } else { "variable " }).print(space);
                (*alignment != 0).then(|| printer.write(" align ").write(alignment));
                initializer.as_ref().map(|initializer| printer.write(" = ").print(initializer));
            }
            GlobalKind::Varying(varying) => _ = printer.write("varying ").print(&**varying),
            GlobalKind::Resource(resource) => _ = printer.write("resource ").print(&**resource),
            GlobalKind::Specialization { id, default_bits, kind } => {
                printer.write(format_args!("specialization {id} {} = {default_bits}", kind.name()));
            }
        }
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        if parser.eat("varying") {
            parser.parse().map(Box::new).map(GlobalKind::Varying)
        } else if parser.eat("resource") {
            parser.parse().map(Box::new).map(GlobalKind::Resource)
        } else if parser.eat("specialization") {
            let (id, kind) = (parser.parse()?, parser.parse()?);
            Ok(GlobalKind::Specialization { id, kind, default_bits: parser.expect("=")?.parse()? })
        } else {
            let is_constant = parser.eat("constant");
            let space =
                if is_constant { parser.parse()? } else { parser.expect("variable")?.parse()? };
            let alignment = parser.parse_after("align")?.unwrap_or(0);
            Ok(GlobalKind::Variable {
                space,
                is_constant,
                alignment,
                initializer: parser.parse_after("=")?,
            })
        }
    }
}
