//! Where a kernel's arguments lie: each at its natural alignment, and then the hidden ones.

use lanec_ir::{AddressSpace, EntryPoint, Global, Module, Stage};

use crate::abi::buffers::{self, Part};
use crate::abi::struct_alignment;

const HIDDEN_BYTES: u32 = 256;
const HIDDEN_ALIGNMENT: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passed {
    Parameter(usize),
    Buffer(Global, Part, AddressSpace),
}

pub(super) struct Argument {
    pub(super) passed: Passed,
    /// Empty if the source gives none.
    pub(super) name: String,
    pub(super) offset: u32,
    pub(super) size: u32,
}

pub(super) struct Arguments {
    pub(super) list: Vec<Argument>,
    end: u32,
    alignment: u32,
}

impl Arguments {
    pub(super) fn new(module: &Module, entry: &EntryPoint) -> Arguments {
        let mut arguments = Arguments { list: Vec::new(), end: 0, alignment: 4 };
        let function = &module.functions[entry.function];
        if entry.stage != Stage::Kernel {
            for (global, part, space) in buffers::arguments(module, function) {
                let size = if part == Part::Bytes { 4 } else { 8 };
                arguments.add(
                    Passed::Buffer(global, part, space),
                    part.name(module, global),
                    size,
                    size,
                );
            }
        }
        for (index, &parameter) in function.parameters().iter().enumerate() {
            let ty = function[parameter].ty;
            let described = entry.modes.arguments.get(index);
            let size = match module.types.space(ty) {
                Some(AddressSpace::Workgroup | AddressSpace::Function) => 4,
                _ => module.types.padded_size(ty) as u32,
            };
            let alignment =
                if module.types.is_aggregate(ty) { struct_alignment(described) } else { size };
            let name = described.map(|argument| argument.name.clone()).unwrap_or_default();
            arguments.add(Passed::Parameter(index), name, size, alignment);
        }
        arguments
    }

    fn add(&mut self, passed: Passed, name: String, size: u32, alignment: u32) {
        let offset = self.end.next_multiple_of(alignment);
        self.list.push(Argument { passed, name, offset, size });
        self.end = offset + size;
        self.alignment = self.alignment.max(alignment);
    }

    pub(super) fn hidden_offset(&self) -> u32 {
        self.end.next_multiple_of(HIDDEN_ALIGNMENT)
    }

    /// The size and the alignment of all that the runtime passes.
    pub(super) fn segment(&self, has_hidden: bool) -> [u32; 2] {
        match has_hidden {
            true => [self.hidden_offset() + HIDDEN_BYTES, self.alignment.max(HIDDEN_ALIGNMENT)],
            false => [self.end.next_multiple_of(4), self.alignment],
        }
    }
}
