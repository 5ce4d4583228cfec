//! The sections and symbols of a code object, before they become an object or an assembler's text.

use std::collections::HashMap;

use lanec_ir::{Linkage, Module};
use lanec_rdna::{Routine, Settings, Symbol};
use lanec_source::{Diagnostic, Span};

use super::{Entry, descriptor, variables};

/// `s_code_end`. The instruction cache reads ahead, so this many bytes of it follow the code.
pub(super) const PADDING: u32 = 0xbf9f_0000;
pub(super) const PADDING_BYTES: usize = 384;
pub(super) const CACHE_LINE: u64 = 128;
const KERNEL_ALIGNMENT: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Section {
    Text,
    ReadOnly,
    Data,
    /// It takes no room in the file.
    Zeros,
}

/// A function, a descriptor or a variable.
pub(super) struct Item {
    pub(super) name: String,
    pub(super) is_exported: bool,
    pub(super) section: Section,
    pub(super) alignment: u64,
    pub(super) size: u64,
    pub(super) bytes: Vec<u8>,
    pub(super) references: Vec<Reference>,
    /// For code, the offsets from which it comes from another place in the source.
    pub(super) lines: Vec<(u32, Span)>,
}

/// The relocations of <https://llvm.org/docs/AMDGPUUsage.html#relocation-records> that are needed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ReferenceKind {
    Absolute = 3,
    Relative = 5,
    RelativeLow = 10,
    RelativeHigh = 11,
}

pub(super) struct Reference {
    pub(super) offset: u64,
    pub(super) kind: ReferenceKind,
    /// The index of an item.
    pub(super) target: usize,
    pub(super) addend: i64,
}

pub(super) struct Contents {
    /// The routines come first, in their order.
    pub(super) items: Vec<Item>,
    pub(super) indices: HashMap<Symbol, usize>,
    /// The variables that have an index but no item yet.
    pub(super) pending: std::collections::VecDeque<lanec_ir::Global>,
    next_index: usize,
    first_kernel: usize,
}

impl Item {
    pub(super) fn new(name: String, section: Section, alignment: u64, bytes: Vec<u8>) -> Item {
        let size = bytes.len() as u64;
        Item {
            name,
            is_exported: false,
            section,
            alignment,
            size,
            bytes,
            references: Vec::new(),
            lines: Vec::new(),
        }
    }
}

fn little_endian(words: &[u32]) -> Vec<u8> {
    words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}

impl Contents {
    pub(super) fn new(
        module: &Module,
        routines: &[Routine],
        entries: &[Entry],
        settings: &Settings,
    ) -> Result<Contents, Vec<Diagnostic>> {
        let mut contents = Contents {
            items: Vec::new(),
            indices: HashMap::new(),
            pending: Default::default(),
            next_index: routines.len() + entries.len(),
            first_kernel: routines.len() - entries.len(),
        };
        routines.iter().for_each(|routine| contents.add_routine(module, routine));
        for (entry, code) in entries.iter().zip(contents.first_kernel..) {
            let bytes =
                little_endian(&descriptor::words(entry, contents.items[code].size, settings));
            let offset = descriptor::CODE_DISTANCE;
            let references = vec![Reference {
                offset,
                kind: ReferenceKind::Relative,
                target: code,
                addend: offset as i64,
            }];
            let item = Item::new(format!("{}.kd", entry.point.name), Section::ReadOnly, 64, bytes);
            contents.items.push(Item { is_exported: true, references, ..item });
        }
        // The host may look for an exported variable that no kernel uses.
        for (global, data) in &module.globals {
            if module.global_linkage[global] == Linkage::Exported
                && variables::is_in_device_memory(data)
            {
                contents.index_of(Symbol::Global(global));
            }
        }
        while let Some(global) = contents.pending.pop_front() {
            let item = variables::item(module, global, &mut contents)?;
            contents.items.push(item);
        }
        Ok(contents)
    }

    fn add_routine(&mut self, module: &Module, routine: &Routine) {
        let code = routine.code();
        let references = code.relocations.iter().map(|relocation| {
            let (kind, addend) = if relocation.is_high {
                (ReferenceKind::RelativeHigh, 12)
            } else {
                (ReferenceKind::RelativeLow, 4)
            };
            Reference {
                offset: relocation.offset.into(),
                kind,
                target: self.index_of(relocation.symbol),
                addend,
            }
        });
        let references = references.collect();
        let (name, alignment) = match routine.kernel {
            Some(index) => (module.entry_points[index].name.clone(), KERNEL_ALIGNMENT),
            None => {
                self.indices.insert(Symbol::Function(routine.function), self.items.len());
                (format!("{}.f{}", module.functions[routine.function].name, self.items.len()), 4)
            }
        };
        let item = Item::new(name, Section::Text, alignment, little_endian(&code.words));
        self.items.push(Item {
            is_exported: routine.kernel.is_some(),
            references,
            lines: code.lines,
            ..item
        });
    }

    /// The index of a symbol's item. A variable gets one when it is first asked for.
    pub(super) fn index_of(&mut self, symbol: Symbol) -> usize {
        *self.indices.entry(symbol).or_insert_with(|| {
            let Symbol::Global(global) = symbol else {
                unreachable!("callees come before their callers")
            };
            self.pending.push_back(global);
            self.next_index += 1;
            self.next_index - 1
        })
    }

    pub(super) fn code_bytes(&self, kernel: &Routine) -> u64 {
        kernel.kernel.map_or(0, |index| self.items[self.first_kernel + index].size)
    }
}
