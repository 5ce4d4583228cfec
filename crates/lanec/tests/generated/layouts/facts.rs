//! What a compiled shader says about the layout of each buffer.

use std::collections::{BTreeMap, HashMap};

use regex_lite::Regex;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass};

/// The facts of each buffer, by its name.
pub(crate) type Facts = BTreeMap<String, Vec<String>>;

/// Reads the buffer definitions that head DXC's listing of a container.
pub(crate) fn of_listing(listing: &str) -> Facts {
    let heading = Regex::new(r"^; (?:cbuffer|Resource bind info for) (r\d+)").unwrap();
    let member = Regex::new(r"(min16)?\S* (m\d+)[^;]*; *; Offset: *(\d+)").unwrap();
    let (mut facts, mut buffer) = (Facts::new(), "");
    for line in listing.lines().take_while(|line| line.starts_with(';')) {
        let fact = if line.starts_with("; cbuffer") || line.starts_with("; Resource bind") {
            buffer = heading.captures(line).map_or("", |found| found.get(1).unwrap().as_str());
            continue;
        } else if let Some((_, size)) = line.split_once("Size:") {
            format!("size {}", size.trim())
        } else if let Some(found) = member.captures(line) {
            let precision = if line.contains("min16") { " min16" } else { "" };
            format!("{}{precision} at {}", &found[2], &found[3])
        } else {
            continue;
        };
        facts.entry(buffer.into()).or_default().push(fact);
    }
    facts.remove("");
    facts
}

#[derive(Default)]
struct Module<'m> {
    definitions: HashMap<u32, &'m Instruction>,
    /// The keys are an id, and the index of a member of it.
    names: HashMap<(u32, Option<u32>), &'m str>,
    decorations: HashMap<(u32, Option<u32>, Decoration), u32>,
}

fn target(instruction: &Instruction) -> (u32, Option<u32>, &[Operand]) {
    match &instruction.operands[..] {
        [Operand::IdRef(id), Operand::LiteralBit32(member), rest @ ..] => {
            (*id, Some(*member), rest)
        }
        operands => (operands[0].unwrap_id_ref(), None, &operands[1..]),
    }
}

pub(crate) fn of_spirv(bytes: &[u8]) -> Facts {
    let (parsed, mut module) = (rspirv::dr::load_bytes(bytes).unwrap(), Module::default());
    for (id, member, rest) in parsed.debug_names.iter().map(target) {
        module.names.insert((id, member), rest[0].unwrap_literal_string());
    }
    for (id, member, rest) in parsed.annotations.iter().map(target) {
        let value = if let Some(Operand::LiteralBit32(value)) = rest.get(1) { *value } else { 0 };
        module.decorations.insert((id, member, rest[0].unwrap_decoration()), value);
    }
    let mut facts = Facts::new();
    for instruction in &parsed.types_global_values {
        let Some(id) = instruction.result_id else { continue };
        module.definitions.insert(id, instruction);
        let name = module.names.get(&(id, None)).copied().unwrap_or_default();
        let is_buffer = name.strip_prefix('r').is_some_and(|rest| rest.parse::<u32>().is_ok());
        // DXC copies some buffers to private variables of the same name.
        let is_private = instruction.operands.first() == Some(&StorageClass::Private.into());
        if instruction.class.opcode == Op::Variable && is_buffer && !is_private {
            let pointer = module.definitions[&instruction.result_type.unwrap()];
            let block = pointer.operands[1].unwrap_id_ref();
            module.members(block, 0, facts.entry(name.into()).or_default());
        }
    }
    facts
}

impl Module<'_> {
    fn members(&self, id: u32, start: u32, facts: &mut Vec<String>) {
        for (member, index) in self.definitions[&id].operands.iter().zip(0..) {
            let decoration = |which| self.decorations.get(&(id, Some(index), which)).copied();
            let name = self.names.get(&(id, Some(index))).copied().unwrap_or_default();
            let offset = start + decoration(Decoration::Offset).unwrap();
            let (mut ty, mut steps) = (member.unwrap_id_ref(), String::new());
            loop {
                let Instruction { class, operands, .. } = self.definitions[&ty];
                let stride = || self.decorations[&(ty, None, Decoration::ArrayStride)];
                match class.opcode {
                    Op::TypeRuntimeArray => facts.push(format!("elements of {}", stride())),
                    Op::TypeArray => {
                        let length = &self.definitions[&operands[1].unwrap_id_ref()].operands[0];
                        if length.unwrap_literal_bit32() > 1 {
                            steps += &format!("[{length} of {}]", stride());
                        }
                    }
                    // Where a member lies in its padding, a `ColMajor` matrix is valid only as an array.
                    Op::TypeMatrix => {
                        let order = decoration(Decoration::RowMajor).map_or("", |_| " RowMajor");
                        let stride = decoration(Decoration::MatrixStride).unwrap();
                        steps += &format!("[{} of {stride}{order}]", operands[1]);
                    }
                    Op::TypeVector => steps += &format!(".{}", operands[1]),
                    Op::TypeStruct => break self.members(ty, offset, facts),
                    _ => break,
                }
                ty = operands[0].unwrap_id_ref();
            }
            if name.starts_with('m') {
                facts.push(format!("{name}{steps} at {offset}"));
            }
        }
    }
}
