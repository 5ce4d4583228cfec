//! Atomics, fences and barriers. A shader's scopes and orderings are constants.

use lanec_ir::{FencedMemory, Op, Ordering, Scope, Type, Value};
use spirv::{MemorySemantics, StorageClass};

use super::Shader;
use super::descriptors::View;
use super::stages::GROUP_STAGES;
use crate::vulkan::usage::Path;
use crate::writer::{Id, Words};

impl Shader<'_> {
    fn known_word(&mut self, value: Value) -> u32 {
        let known = self.function.scalar(value).map(|scalar| scalar.bits as u32);
        known.unwrap_or_else(|| {
            self.unsupported("a memory scope or order that is known only at run time")
        })
    }

    /// In a stage that has no groups, the scope of one is widened to the device.
    pub(super) fn scope(&mut self, scope: Value) -> Id {
        let scope = match Scope::from_index(self.known_word(scope)) {
            Some(Scope::Invocation) => spirv::Scope::Invocation,
            Some(Scope::Wave) => spirv::Scope::Subgroup,
            Some(Scope::Workgroup) if GROUP_STAGES.contains(&self.stage()) => {
                spirv::Scope::Workgroup
            }
            _ => return self.device_scope(),
        };
        self.word(scope as u32)
    }

    /// A clock is the wave's or the device's under any memory model.
    pub(super) fn clock_scope(&mut self, scope: Value) -> Id {
        let is_of_wave = Scope::from_index(self.known_word(scope)) == Some(Scope::Wave);
        self.word(if is_of_wave { spirv::Scope::Subgroup } else { spirv::Scope::Device } as u32)
    }

    fn semantics(&mut self, ordering: Value, memory: MemorySemantics) -> MemorySemantics {
        let ordering = match Ordering::from_index(self.known_word(ordering)).unwrap_or_default() {
            _ if memory.is_empty() => return memory,
            Ordering::Relaxed => return MemorySemantics::empty(),
            Ordering::Acquire => MemorySemantics::ACQUIRE,
            Ordering::Release => MemorySemantics::RELEASE,
            Ordering::AcquireRelease | Ordering::SequentiallyConsistent => {
                MemorySemantics::ACQUIRE_RELEASE
            }
        };
        ordering | memory
    }

    /// Writes a `Fence` or a `Barrier`.
    pub(super) fn synchronize(&mut self, instruction: Value) -> Id {
        let &[ref waiting @ .., scope, ordering, fenced] = self.function.operands(instruction)
        else {
            return 0;
        };
        let fenced = FencedMemory::from_bits_truncate(self.known_word(fenced));
        let mut memory = MemorySemantics::empty();
        memory.set(MemorySemantics::WORKGROUP_MEMORY, fenced.contains(FencedMemory::WORKGROUP));
        memory.set(MemorySemantics::UNIFORM_MEMORY, fenced.contains(FencedMemory::DEVICE));
        memory.set(MemorySemantics::IMAGE_MEMORY, fenced.contains(FencedMemory::IMAGE));
        let mut semantics = self.semantics(ordering, memory);
        if self.flavour.has_memory_model && semantics.contains(MemorySemantics::ACQUIRE_RELEASE) {
            semantics |= MemorySemantics::MAKE_AVAILABLE | MemorySemantics::MAKE_VISIBLE;
        }
        let semantics = semantics.bits();
        match *waiting {
            [waiting] => effect!(
                self,
                ControlBarrier,
                self.scope(waiting),
                self.scope(scope),
                self.word(semantics)
            ),
            _ if semantics == 0 => 0,
            _ => effect!(self, MemoryBarrier, self.scope(scope), self.word(semantics)),
        }
    }

    pub(super) fn atomic_access(&mut self, instruction: Value) -> Id {
        let operation = &self.function[instruction];
        let operands = self.function.operands(instruction);
        let value = self.numbers_of(if operation.op == Op::AtomicStore {
            operands[1]
        } else {
            instruction
        });
        let needs_integers = operation.op == Op::CompareExchange;
        let wanted = if needs_integers { value.as_bits() } else { value };
        if wanted.scalar.is_int() && wanted.scalar.bits() < 32 {
            return self.error("Vulkan has no atomics on integers of fewer than 32 bits");
        }
        let path = Path::of(self.function, operands[0]);
        let (pointer, stored, class) = match self.function[path.root].op {
            _ if self.is_device_address(operands[0]) => (
                self.typed_address(operands[0], wanted),
                wanted,
                StorageClass::PhysicalStorageBuffer,
            ),
            Op::TexelAddress => {
                let (pointer, stored) = self.texel_pointer(path.root);
                (pointer, stored, StorageClass::Image)
            }
            root => {
                let is_float = path.pointee(self.module, self.function).is_some_and(Type::is_float);
                let place = match root {
                    Op::ByteAddress => self.scalars_at(operands[0], wanted.scalar, 1).pop(),
                    _ => self.place(
                        &path,
                        if needs_integers && is_float { View::Bits } else { View::Declared },
                    ),
                };
                let Some(place) = place else { return 0 };
                (
                    self.pointer_to(&place).0,
                    place.form.apply(self.numbers(place.ty)),
                    place.chain.class,
                )
            }
        };
        let memory = match class {
            StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT => {
                MemorySemantics::WORKGROUP_MEMORY
            }
            StorageClass::Image => MemorySemantics::IMAGE_MEMORY,
            StorageClass::Uniform
            | StorageClass::StorageBuffer
            | StorageClass::NodePayloadAMDX
            | StorageClass::PhysicalStorageBuffer => MemorySemantics::UNIFORM_MEMORY,
            _ => {
                return self
                    .error("an atomic operation needs a buffer, an image or group-shared memory");
            }
        };
        if needs_integers && stored.scalar.is_float() {
            return self.error("Vulkan cannot compare and exchange the texels of a float image");
        }
        let atomic = self.begin_atomic(instruction);
        let mut operands = Words::from_slice(&[pointer, self.scope(atomic.scope)]);
        for &ordering in atomic.orderings {
            let semantics = self.semantics(ordering, memory);
            operands.push(self.word(semantics.bits()));
        }
        self.finish_atomic(&atomic, operands, stored)
    }
}
