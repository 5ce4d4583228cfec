//! Initialisers of automatic objects, as the stores or the copy that do their work.

use lanec_ir::{AddressSpace, GlobalData, GlobalKind};

use super::Lowerer;
use super::lvalue::{Lvalue, Memory};
use crate::program::Initializer;
use crate::types::{Ty, TypeKind};

/// A constant private aggregate of more bytes than this is copied from a constant global.
const MOST_STORED_BYTES: u32 = 64;

impl Lowerer<'_, '_, '_> {
    pub(super) fn initialize(&mut self, memory: Memory, ty: Ty, initializer: &Initializer) {
        let Initializer::Parts(_) = initializer else {
            return self.store_parts(memory, ty, initializer);
        };
        let is_large =
            self.program.types.size(ty) > MOST_STORED_BYTES && given_values(initializer) > 4;
        if is_large
            && self.program.first_run_time_value(initializer).is_none()
            && let Some(constant) = self.unit.constant(self.builder.module, ty, initializer)
        {
            let alignment = memory.alignment;
            let kind = GlobalKind::Variable {
                space: AddressSpace::Constant,
                initializer: Some(constant),
                is_constant: true,
                alignment,
            };
            let data = GlobalData {
                name: String::new(),
                ty: self.memory_type(ty),
                kind,
                span: self.builder.span,
            };
            let global = self.builder.module.globals.push(data);
            let source = Memory::new(self.builder.address(global), alignment);
            return self.copy(memory, source, ty);
        }
        if !self.is_complete(ty, initializer) {
            let held = self.memory_type(ty);
            let zero = self.builder.zero(held);
            self.store_whole(memory, zero);
        }
        self.store_parts(memory, ty, initializer);
    }

    /// Whether an initialiser sets every part of its object, so that nothing must be zeroed.
    fn is_complete(&self, ty: Ty, initializer: &Initializer) -> bool {
        let (types, Initializer::Parts(parts)) = (&self.program.types, initializer) else {
            return true;
        };
        let is_part_complete = |(index, part): &(u32, Initializer)| {
            types.part(ty, *index).is_some_and(|ty| self.is_complete(ty, part))
        };
        let names_every_part = types.part(ty, parts.len() as u32).is_none() && !types.is_union(ty);
        types.size(ty) == 0 || names_every_part && parts.iter().all(is_part_complete)
    }

    fn store_parts(&mut self, memory: Memory, ty: Ty, initializer: &Initializer) {
        let types = &self.program.types;
        match *initializer {
            Initializer::Value(node) if types.is_aggregate(ty) => {
                let source = self.aggregate(node);
                self.copy(memory, source, ty);
            }
            Initializer::Value(node) => {
                let value = self.value(node);
                self.write(&Lvalue::Memory(memory), ty, value);
            }
            Initializer::Parts(ref parts) => {
                for (index, part) in parts {
                    let place = match types.kind(ty) {
                        TypeKind::Record(_) => self.field(memory, ty, *index),
                        _ => {
                            let index = self.size_constant(*index);
                            self.element(memory, ty, index)
                        }
                    };
                    self.store_parts(place, types.part(ty, *index).expect("the part exists"), part);
                }
            }
        }
    }
}

fn given_values(initializer: &Initializer) -> usize {
    match initializer {
        Initializer::Value(_) => 1,
        Initializer::Parts(parts) => parts.iter().map(|part| given_values(&part.1)).sum(),
    }
}
