//! Splits a module into instructions, and indexes what they define, name and decorate.

use rspirv::grammar::{self, INSTRUCTION_TABLE, OperandKind};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, Op};

use super::{Fault, Read, invalid, unsupported};

pub(super) type Id = u32;

const HEADER_WORDS: usize = 5;

#[derive(Clone, Copy)]
pub(super) struct Instruction<'w> {
    pub(super) op: Op,
    pub(super) grammar: &'static grammar::Instruction<'static>,
    /// The result type. Both this and `id` are 0 for an instruction that has none.
    pub(super) ty: Id,
    pub(super) id: Id,
    pub(super) operands: &'w [u32],
    /// The instruction's offset in the module, in words.
    pub(super) position: usize,
}

impl Instruction<'_> {
    pub(super) fn operand(&self, index: usize) -> Read<u32> {
        self.operands.get(index).copied().ok_or(Fault::Operands)
    }

    pub(super) fn after(&self, count: usize) -> &[u32] {
        self.operands.get(count..).unwrap_or_default()
    }
}

/// Reads a string literal, and gives the words after it too.
pub(super) fn string(words: &[u32]) -> Read<(String, &[u32])> {
    let bytes: Vec<u8> =
        words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    let rest =
        words.get(bytes.len() / 4 + 1..).map_or_else(|| invalid("a string has no end"), Ok)?;
    String::from_utf8(bytes)
        .map_or_else(|_| invalid("a string is not UTF-8"), |text| Ok((text, rest)))
}

/// Checks the header of a module of either byte order, and gives its words.
pub(super) fn words(bytes: &[u8]) -> Read<Vec<u32>> {
    let (chunks, rest) = bytes.as_chunks::<4>();
    let decode = match chunks.first().map(|&first| u32::from_le_bytes(first)) {
        Some(spirv::MAGIC_NUMBER) => u32::from_le_bytes,
        Some(other) if other.swap_bytes() == spirv::MAGIC_NUMBER => u32::from_be_bytes,
        _ => return invalid("it does not begin with the magic number"),
    };
    let words: Vec<u32> = chunks.iter().copied().map(decode).collect();
    match words.get(1).map(|version| version.to_be_bytes()) {
        _ if !rest.is_empty() || words.len() < HEADER_WORDS => invalid("it is cut short"),
        Some([0, 1, 0..=6, 0]) => Ok(words),
        version => unsupported(format_args!(
            "SPIR-V {}.{}",
            version.unwrap_or_default()[1],
            version.unwrap_or_default()[2]
        )),
    }
}

#[derive(Default)]
pub(super) struct Binary<'w> {
    /// The instructions, without those that only give line numbers.
    pub(super) instructions: Vec<Instruction<'w>>,
    definitions: FxHashMap<Id, usize>,
    names: FxHashMap<Id, &'w [u32]>,
    /// The decorations of each ID. Each is its number and then its operands.
    decorations: FxHashMap<Id, Vec<&'w [u32]>>,
    /// The decoration groups that apply to each ID.
    groups: FxHashMap<Id, Vec<Id>>,
    /// The pointers into objects that are decorated `Volatile` or `Coherent`.
    pub(super) volatile: FxHashSet<Id>,
}

impl<'w> Binary<'w> {
    /// Indexes a module. After a fault, `position` is the offset of the instruction that has it.
    pub(super) fn new(words: &'w [u32], position: &mut usize) -> Read<Binary<'w>> {
        let mut binary = Binary::default();
        let mut grammars = FxHashMap::default();
        *position = HEADER_WORDS;
        while let Some(&first) = words.get(*position) {
            let opcode = first & 0xffff;
            let count = first as usize >> 16;
            let Some([_, operands @ ..]) = words.get(*position..*position + count) else {
                return invalid(if count == 0 {
                    "an instruction has no words"
                } else {
                    "it is cut short"
                });
            };
            let Some(grammar) =
                *grammars.entry(opcode).or_insert_with(|| INSTRUCTION_TABLE.lookup_opcode(opcode))
            else {
                return invalid(format_args!("no instruction has the opcode {opcode}"));
            };
            // The grammar gives the blocking pipe instructions a result, which they lack.
            let op = grammar.opcode;
            let is_blocking =
                matches!(op, Op::ReadPipeBlockingALTERA | Op::WritePipeBlockingALTERA);
            let grammar =
                if is_blocking { INSTRUCTION_TABLE.get(Op::CommitReadPipe) } else { grammar };
            let mut instruction =
                Instruction { op, grammar, ty: 0, id: 0, operands, position: *position };
            for kind in grammar.operands.iter().take(2).map(|operand| operand.kind) {
                let field = match kind {
                    OperandKind::IdResultType => &mut instruction.ty,
                    OperandKind::IdResult => &mut instruction.id,
                    _ => break,
                };
                match *instruction.operands {
                    [id, ref rest @ ..] if (1..words[3]).contains(&id) => {
                        (*field, instruction.operands) = (id, rest)
                    }
                    _ => return invalid("an ID is missing, or is outside the module's bound"),
                }
            }
            binary.add(instruction)?;
            *position += count;
        }
        // A module that is truncated between two instructions still refers to IDs that it has lost.
        for instruction in
            binary.instructions.iter().filter(|each| matches!(each.op, Op::Name | Op::Decorate))
        {
            *position = instruction.position;
            binary.definition(instruction.operand(0)?)?;
        }
        Ok(binary)
    }

    fn add(&mut self, instruction: Instruction<'w>) -> Read<()> {
        match (instruction.op, instruction.operands) {
            (Op::Line | Op::NoLine | Op::Nop, _) => return Ok(()),
            (Op::Name, [target, name @ ..]) => _ = self.names.insert(*target, name),
            (Op::Decorate | Op::DecorateId, [target, rest @ ..]) => {
                self.decorations.entry(*target).or_default().push(rest)
            }
            (Op::GroupDecorate, [group, targets @ ..]) => targets
                .iter()
                .for_each(|&target| self.groups.entry(target).or_default().push(*group)),
            _ => {}
        }
        if instruction.id != 0
            && self.definitions.insert(instruction.id, self.instructions.len()).is_some()
        {
            return invalid(format_args!("%{} is defined twice", instruction.id));
        }
        if self.points_to_volatile(&instruction) {
            self.volatile.insert(instruction.id);
        }
        self.instructions.push(instruction);
        Ok(())
    }

    /// Decorations come before what they decorate, and a pointer before those derived from it.
    fn points_to_volatile(&self, instruction: &Instruction) -> bool {
        use Op::*;
        let is_derived = matches!(
            instruction.op,
            AccessChain
                | InBoundsAccessChain
                | PtrAccessChain
                | InBoundsPtrAccessChain
                | Bitcast
                | CopyObject
                | PtrCastToGeneric
                | GenericCastToPtr
                | GenericCastToPtrExplicit
                | Select
                | Phi
        );
        let mut decorations = self.decorations(instruction.id);
        is_derived && instruction.operands.iter().any(|operand| self.volatile.contains(operand))
            || decorations
                .any(|found| matches!(found.0, Decoration::Volatile | Decoration::Coherent))
    }

    /// The instruction that defines an ID, and all after it.
    pub(super) fn starting_at(&self, id: Id) -> Read<&[Instruction<'w>]> {
        match self.definitions.get(&id) {
            Some(&index) => Ok(&self.instructions[index..]),
            None => invalid(format_args!("%{id} is not defined")),
        }
    }

    pub(super) fn definition(&self, id: Id) -> Read<&Instruction<'w>> {
        Ok(&self.starting_at(id)?[0])
    }

    pub(super) fn all(&self, op: Op) -> impl Iterator<Item = &Instruction<'w>> {
        self.instructions.iter().filter(move |each| each.op == op)
    }

    /// Lists the instructions of one kind that come before the first function.
    pub(super) fn declared(&self, op: Op) -> impl Iterator<Item = &Instruction<'w>> {
        self.instructions
            .iter()
            .take_while(|each| each.op != Op::Function)
            .filter(move |each| each.op == op)
    }

    pub(super) fn name(&self, id: Id) -> String {
        self.names
            .get(&id)
            .and_then(|words| string(words).ok())
            .map(|found| found.0)
            .unwrap_or_default()
    }

    /// Each decoration of an ID, with its operands.
    pub(super) fn decorations(&self, id: Id) -> impl Iterator<Item = (Decoration, &'w [u32])> {
        let owners = std::iter::once(id).chain(self.groups.get(&id).into_iter().flatten().copied());
        let all = owners.filter_map(|owner| self.decorations.get(&owner)).flatten();
        all.filter_map(|words| Some((Decoration::from_u32(*words.first()?)?, &words[1..])))
    }

    pub(super) fn decoration(&self, id: Id, wanted: Decoration) -> Option<&'w [u32]> {
        self.decorations(id).find(|found| found.0 == wanted).map(|found| found.1)
    }

    pub(super) fn alignment(&self, id: Id) -> Option<u32> {
        self.decoration(id, Decoration::Alignment)?
            .first()
            .copied()
            .filter(|bytes| bytes.is_power_of_two())
    }
}
