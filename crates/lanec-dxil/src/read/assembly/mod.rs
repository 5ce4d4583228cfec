//! Prints a module in the assembly language of LLVM 3.7, as DXC's assembler takes it.

mod attributes;
mod constants;
mod instructions;

use rustc_hash::FxHashMap;

use self::attributes::AttributeLists;
use super::bitstream::Block;
use super::metadata::Metadata;
use super::module::{Definition, Module, Type, TypeId};
use super::{Malformed, Result, item};
use crate::llvm::codes::{block, item as module_item};

/// Types and constants are spelt out at each use, so a few bytes could stand for endless text. No
/// real module comes near this ratio.
const MOST_TEXT_PER_BYTE: usize = 2048;

const WRONG_TYPE: Malformed = Malformed("a value has the wrong type for its use");

/// What a value's number stands for.
#[derive(Clone, Copy)]
enum Value<'m> {
    Global,
    Constant(Definition<'m>),
    /// An argument or an instruction.
    Local,
}

struct Printer<'m> {
    module: &'m Module<'m>,
    attributes: AttributeLists,
    /// These are the module's types, and then those that only instructions imply.
    types: Vec<Type>,
    type_ids: FxHashMap<Type, TypeId>,
    type_texts: Vec<String>,
    /// These are the module's values, and then those of the function at hand.
    values: Vec<(TypeId, Value<'m>)>,
    /// The names that the function at hand gives to its values and to its blocks.
    local_names: [FxHashMap<u64, Vec<u8>>; 2],
    text_left: std::cell::Cell<usize>,
}

pub(super) fn print(module: &Module, bitcode_bytes: usize) -> Result<String> {
    let mut printer = Printer {
        module,
        attributes: AttributeLists::read(module.block)?,
        types: Vec::new(),
        type_ids: FxHashMap::default(),
        type_texts: Vec::new(),
        values: Vec::new(),
        local_names: Default::default(),
        text_left: bitcode_bytes.saturating_mul(MOST_TEXT_PER_BYTE).into(),
    };
    let mut text = format!(
        "target datalayout = {}\ntarget triple = {}\n",
        quoted(&module.text(module_item::DATA_LAYOUT)),
        quoted(&module.text(module_item::TRIPLE)),
    );
    let types = printer.type_definitions()?;
    printer.number_values()?;
    for section in [types, printer.variables()?, printer.functions()?, printer.metadata()?] {
        text.extend((!section.is_empty()).then(|| format!("\n{section}")));
    }
    Ok(text)
}

fn quoted(text: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", text.iter().map(escape).collect::<String>())
}

/// Spells a name, or makes one up of a prefix and a number if it is empty.
fn identifier(name: &[u8], prefix: &str, number: u64) -> String {
    let is_plain = name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"._".contains(byte));
    match name.first() {
        None => format!("{prefix}{number}"),
        Some(first) if is_plain && !first.is_ascii_digit() => String::from_utf8_lossy(name).into(),
        Some(_) => quoted(name),
    }
}

fn list(parts: impl IntoIterator<Item = Result<String>>) -> Result<String> {
    Ok(parts.into_iter().collect::<Result<Vec<_>>>()?.join(", "))
}

/// Picks a word by a number from the input. A `-` holds the place of a number without a word.
fn keyword(words: &'static str, number: u64) -> Result<&'static str> {
    let word = words.split(' ').zip(0..).find(|&(word, index)| index == number && word != "-");
    word.map(|(word, _)| word).ok_or(Malformed("it has an operation that DXIL does not have"))
}

/// Bitcode gives an alignment as its logarithm plus one, and 0 for none.
fn alignment(encoded: u64) -> String {
    match encoded & 0x1f {
        0 => String::new(),
        exponent => format!(", align {}", 1_u32 << (exponent - 1)),
    }
}

fn address_space(space: u64) -> String {
    if space == 0 { String::new() } else { format!(" addrspace({space})") }
}

fn linkage(code: u64) -> Result<String> {
    let words = "- - appending internal - - - extern_weak common private - - available_externally - - - \
                 weak weak_odr linkonce linkonce_odr";
    Ok(if code == 0 { String::new() } else { format!(" {}", keyword(words, code)?) })
}

impl<'m> Printer<'m> {
    /// Counts text against the limit.
    fn spend(&self, text: String) -> Result<String> {
        let left = self.text_left.get().checked_sub(text.len());
        self.text_left.set(left.ok_or(Malformed("its text would be too long"))?);
        Ok(text)
    }

    fn ty(&self, id: TypeId) -> Result<String> {
        self.spend(item(&self.type_texts, id)?.clone())
    }

    fn type_data(&self, id: TypeId) -> Result<&Type> {
        item(&self.types, id)
    }

    fn type_list(&self, ids: &[TypeId]) -> Result<String> {
        list(ids.iter().map(|&id| self.ty(id)))
    }

    fn struct_body(&self, members: &[TypeId], is_packed: bool) -> Result<String> {
        let members = self.type_list(members)?;
        Ok(if is_packed { format!("<{{ {members} }}>") } else { format!("{{ {members} }}") })
    }

    fn add_type(&mut self, ty: Type) -> Result<TypeId> {
        let id = self.types.len() as TypeId;
        let text = match ty {
            Type::Keyword(word) => word.into(),
            Type::Integer { bits } => format!("i{bits}"),
            Type::Float { bits } => keyword("half float double", bits / 32)?.into(),
            Type::Pointer { pointee, space } => {
                format!("{}{}*", self.ty(pointee)?, address_space(space))
            }
            Type::Array { element, length } => format!("[{length} x {}]", self.ty(element)?),
            Type::Vector { element, length } => format!("<{length} x {}>", self.ty(element)?),
            Type::Struct { name: Some(ref name), .. } | Type::Opaque { ref name } => {
                format!("%{}", identifier(name, "type.", id))
            }
            Type::Struct { ref members, is_packed, .. } => self.struct_body(members, is_packed)?,
            Type::Function(ref parts) => {
                format!("{} ({})", self.ty(parts[0])?, self.type_list(&parts[1..])?)
            }
        };
        self.type_texts.push(text);
        self.type_ids.insert(ty.clone(), id);
        self.types.push(ty);
        Ok(id)
    }

    fn intern(&mut self, ty: Type) -> Result<TypeId> {
        self.type_ids.get(&ty).copied().map_or_else(|| self.add_type(ty), Ok)
    }

    /// The type of a member, of an element, or of what a pointer points to.
    fn part(&self, ty: TypeId, index: u64) -> Result<TypeId> {
        let data = self.type_data(ty)?;
        let index = if matches!(data, Type::Struct { .. }) { index } else { 0 };
        item(data.parts(), index).copied().map_err(|_| WRONG_TYPE)
    }

    fn type_definitions(&mut self) -> Result<String> {
        let mut text = String::new();
        for ty in &self.module.types {
            let id = self.add_type(ty.clone())?;
            let body = match ty {
                Type::Struct { name: Some(_), members, is_packed } => {
                    self.struct_body(members, *is_packed)?
                }
                Type::Opaque { .. } => "opaque".into(),
                _ => continue,
            };
            text += &format!("{} = type {body}\n", self.ty(id)?);
        }
        Ok(text)
    }

    fn number_values(&mut self) -> Result<()> {
        for &Definition { ty, record } in &self.module.globals {
            let is_variable = record.code == module_item::VARIABLE;
            let space = if is_variable { record.get(1)? >> 2 } else { 0 };
            let pointer = self.intern(Type::Pointer { pointee: ty, space })?;
            self.values.push((pointer, Value::Global));
        }
        self.values.extend(self.module.constants.iter().map(|&it| (it.ty, Value::Constant(it))));
        Ok(())
    }

    /// Each global of one kind, with its number.
    fn globals(&self, code: u32) -> impl Iterator<Item = (u64, Definition<'m>)> + use<'m> {
        (0..).zip(self.module.globals.iter().copied()).filter(move |(_, it)| it.record.code == code)
    }

    fn variables(&self) -> Result<String> {
        let line = |(number, Definition { ty, record })| {
            let (traits, initializer) = (record.get(1)?, record.get(2)?.checked_sub(1));
            Ok(format!(
                "{} ={}{}{}{} {} {}{}\n",
                self.value(number)?,
                if initializer.is_none() && record.get(3)? == 0 { " external" } else { "" },
                linkage(record.get(3)?)?,
                if record.get(8).unwrap_or(0) == 0 { "" } else { " unnamed_addr" },
                address_space(traits >> 2),
                if traits & 1 == 0 { "global" } else { "constant" },
                initializer.map_or_else(|| self.ty(ty), |value| self.typed(value))?,
                alignment(record.get(4)?),
            ))
        };
        self.globals(module_item::VARIABLE).map(line).collect()
    }

    /// The bodies lie in the order of the functions that have them.
    fn functions(&mut self) -> Result<String> {
        let (mut definitions, mut declarations) = (String::new(), String::new());
        let mut bodies = self.module.block.blocks(block::FUNCTION);
        for (number, function) in self.globals(module_item::FUNCTION) {
            if function.record.get(2)? == 0 {
                let body = bodies.next().ok_or(Malformed("a function lacks its body"))?;
                definitions += &self.function(number, function, Some(body))?;
            } else {
                declarations += &self.function(number, function, None)?;
            }
        }
        Ok(definitions + &declarations)
    }

    fn function(
        &mut self,
        number: u64,
        function: Definition,
        body: Option<&'m Block>,
    ) -> Result<String> {
        let Type::Function(parts) = self.type_data(function.ty)?.clone() else {
            return Err(WRONG_TYPE);
        };
        let first_local = self.values.len();
        let attributes = function.record.get(4)?;
        if let Some(body) = body {
            self.enter_function(&parts[1..], body)?;
        }
        let parameters = (0..).zip(&parts[1..]).map(|(index, &ty)| {
            let name = body.map(|_| self.value(first_local as u64 + index)).transpose()?;
            let name = name.map(|name| format!(" {name}")).unwrap_or_default();
            self.spend(format!(
                "{}{}{name}",
                self.ty(ty)?,
                self.attributes.of_parameter(attributes, index)
            ))
        });
        let head = self.spend(format!(
            "{}{} {} {}({}){}",
            linkage(function.record.get(3)?)?,
            self.attributes.of_result(attributes),
            self.ty(parts[0])?,
            self.value(number)?,
            list(parameters)?,
            self.attributes.of_function(attributes),
        ))?;
        let Some(body) = body else { return Ok(format!("declare{head}\n")) };
        let code = self.body(body)?;
        self.values.truncate(first_local);
        Ok(format!("define{head} {{\n{code}}}\n\n"))
    }

    fn metadata_operand(&self, index: u64) -> Result<String> {
        match item(&self.module.metadata.all, index)? {
            Metadata::String(text) => self.spend(format!("!{}", quoted(text))),
            Metadata::Value { value, .. } => self.typed(*value),
            Metadata::Node { .. } => Ok(format!("!{index}")),
            Metadata::Debug => Err(Malformed("lanec does not print debug information")),
        }
    }

    fn metadata(&self) -> Result<String> {
        let mut text = String::new();
        for (number, (name, nodes)) in (0..).zip(&self.module.metadata.named) {
            let nodes = list(nodes.iter().map(|&node| self.metadata_operand(node)))?;
            text += &format!("!{} = !{{{nodes}}}\n", identifier(name, "metadata.", number));
        }
        for (index, metadata) in self.module.metadata.all.iter().enumerate() {
            if let Metadata::Node { operands, is_distinct } = *metadata {
                let operands = list(operands.iter().map(|operand| match operand.checked_sub(1) {
                    Some(index) => self.metadata_operand(index),
                    None => Ok("null".into()),
                }))?;
                let distinct = if is_distinct { "distinct " } else { "" };
                text += &format!("!{index} = {distinct}!{{{operands}}}\n");
            }
        }
        Ok(text)
    }
}
