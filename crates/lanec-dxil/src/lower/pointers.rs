//! Follows a pointer back to where it starts, and hands each access to the code for that kind of memory.

use lanec_ir::{AddressSpace, Op, Type, TypeData, Types, Value};
use smallvec::SmallVec;

use super::{Lanes, Lowerer};
use crate::llvm::{Cast, Ty, Val};

/// One step into a struct, an array or a vector.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) through: Type,
    pub(super) index: Val,
}

pub(super) struct Chain {
    pub(super) root: Value,
    pub(super) steps: SmallVec<[Step; 4]>,
}

/// A sum whose constant term is kept apart, so that neighbouring accesses share the rest.
#[derive(Clone, Copy, Default)]
pub(super) struct Offset {
    pub(super) varying: Option<Val>,
    pub(super) fixed: u32,
}

impl Offset {
    pub(super) fn plus(self, number: u32) -> Offset {
        Offset { fixed: self.fixed.wrapping_add(number), ..self }
    }
}

pub(super) enum Memory {
    Variable,
    Payload,
    Varying,
    Buffer,
    Texel,
}

impl Lowerer<'_, '_> {
    pub(super) fn chain(&mut self, pointer: Value) -> Option<(Memory, Chain)> {
        let mut chain = Chain { root: pointer, steps: SmallVec::new() };
        loop {
            let (operation, operands) =
                (&self.function[chain.root], self.function.operands(chain.root));
            let index = match operation.op {
                Op::Member => self.code.i32(operation.immediates[1]),
                Op::Element => {
                    let index = self.scalar(operands[1]);
                    self.code.resize(index, Ty::I32, Cast::SExt)
                }
                _ => break,
            };
            chain.steps.push(Step { through: operation.accessed_type(), index });
            chain.root = operands[0];
        }
        chain.steps.reverse();
        let memory =
            match (self.function[chain.root].op, self.types.space(self.function[chain.root].ty)) {
                (Op::Local, _)
                | (Op::Address, Some(AddressSpace::Private | AddressSpace::Workgroup)) => {
                    Memory::Variable
                }
                (Op::Address, Some(AddressSpace::Input | AddressSpace::Output)) => Memory::Varying,
                (Op::Address, Some(space)) if space >= AddressSpace::RayPayload => Memory::Payload,
                (Op::Contents | Op::ByteAddress, _) => Memory::Buffer,
                (Op::TexelAddress, _) => Memory::Texel,
                _ => {
                    self.unsupported("memory that is reached by an address chosen at run time");
                    return None;
                }
            };
        Some((memory, chain))
    }

    /// The number of the member that a step into a struct takes.
    pub(super) fn member_of(&self, step: Step) -> usize {
        self.code.as_number(step.index).map_or(0, |number| number.bits as usize)
    }

    /// `offset + index * stride`
    pub(super) fn advance(&mut self, offset: Offset, index: Val, stride: u32) -> Offset {
        if let Some(number) = self.code.as_number(index) {
            return offset.plus((number.bits as u32).wrapping_mul(stride));
        }
        let stride = self.code.i32(stride);
        let distance = self.compute(Op::Multiply, Ty::I32, &[index, stride]);
        let sum = offset
            .varying
            .map_or(distance, |earlier| self.compute(Op::Add, Ty::I32, &[earlier, distance]));
        Offset { varying: Some(sum), ..offset }
    }

    pub(super) fn scale(&mut self, offset: Offset, factor: u32) -> Offset {
        let fixed = Offset { varying: None, fixed: offset.fixed.wrapping_mul(factor) };
        offset.varying.map_or(fixed, |varying| self.advance(fixed, varying, factor))
    }

    pub(super) fn total(&mut self, offset: Offset) -> Val {
        let fixed = self.code.i32(offset.fixed);
        offset.varying.map_or(fixed, |varying| self.compute(Op::Add, Ty::I32, &[varying, fixed]))
    }

    /// The address of each scalar of a variable or payload, with the scalar's type as a value.
    pub(super) fn addresses(
        &mut self,
        memory: &Memory,
        chain: &Chain,
        ty: Type,
    ) -> SmallVec<[(Val, Ty); 4]> {
        let mut addresses = SmallVec::new();
        match memory {
            Memory::Payload => {
                self.payload_addresses(chain, ty, &mut |address, ty| addresses.push((address, ty)))
            }
            _ => {
                self.variable_addresses(chain, ty, &mut |address, ty| addresses.push((address, ty)))
            }
        }
        addresses
    }

    pub(super) fn load(&mut self, pointer: Value, ty: Type) -> Lanes {
        match self.chain(pointer) {
            Some((Memory::Buffer, chain)) => self.load_buffer(&chain, ty),
            Some((Memory::Varying, chain)) => self.load_varying(&chain, ty, None),
            Some((memory, chain)) => (self.addresses(&memory, &chain, ty).into_iter())
                .map(|(address, ty)| {
                    let stored = self.code.load(address);
                    self.code.restore_boolean(stored, ty)
                })
                .collect(),
            None => Lanes::new(),
        }
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value) -> Lanes {
        let lanes = self.lanes(value);
        match self.chain(pointer) {
            Some((Memory::Buffer, chain)) => self.store_buffer(&chain, &lanes),
            Some((Memory::Varying, chain)) => self.store_varying(&chain, &lanes),
            Some((memory, chain)) => {
                let ty = self.function[value].ty;
                let mut stores: SmallVec<[_; 4]> =
                    self.addresses(&memory, &chain, ty).into_iter().zip(lanes).collect();
                // Under Proton, dxil-spirv reads the constant buffer in place of a local copy that is filled from its
                // start, and misses the gaps between vectors of three.
                if self.function[chain.root].op == Op::Local && holds_triples(self.types, ty) {
                    stores.reverse();
                }
                for ((address, _), lane) in stores {
                    if !self.code.is_unspecified(lane) {
                        let stored = self.code.widen_boolean(lane);
                        self.code.store(address, stored);
                    }
                }
            }
            None => {}
        }
        Lanes::new()
    }
}

fn holds_triples(types: &Types, ty: Type) -> bool {
    match &types[ty] {
        TypeData::Array(array) => holds_triples(types, array.element),
        TypeData::Struct(fields) => {
            fields.members.iter().any(|member| holds_triples(types, member.ty))
        }
        _ => types.lanes(ty) == 3,
    }
}
