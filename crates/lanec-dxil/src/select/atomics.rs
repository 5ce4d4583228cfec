//! Atomics.

use lanec_ir::{AtomicOp, ImageOperands, Op, Operation, Value};
use smallvec::SmallVec;

use super::pointers::{Chain, Memory};
use super::{Scalars, Selector};
use crate::features::Features;
use crate::llvm::{Cast, Kind, Ty, Update, Val};
use crate::operations::DxOp;

/// The atomic updates, in the order of their numbers in `atomicBinOp`.
const UPDATES: [(AtomicOp, Update); 9] = [
    (AtomicOp::Add, Update::Add),
    (AtomicOp::And, Update::And),
    (AtomicOp::Or, Update::Or),
    (AtomicOp::Xor, Update::Xor),
    (AtomicOp::SignedMin, Update::SignedMin),
    (AtomicOp::SignedMax, Update::SignedMax),
    (AtomicOp::UnsignedMin, Update::UnsignedMin),
    (AtomicOp::UnsignedMax, Update::UnsignedMax),
    (AtomicOp::Exchange, Update::Exchange),
];

impl Selector<'_, '_> {
    pub(super) fn atomic(&mut self, operation: Operation, operands: &[Value]) -> Option<Val> {
        let ty = self.scalar_type(operation.ty);
        let compares = operation.op == Op::CompareExchange;
        let update = UPDATES.iter().position(|known| !compares && known.0 == operation.atomic_op());
        if update.is_none() && !compares || ty.bits() < 32 {
            self.unsupported("this atomic operation");
            return None;
        }
        if ty.bits() == 64 {
            self.require(6, "a 64-bit atomic");
        }
        let values = self.all_scalars(&operands[1..2 + usize::from(compares)]);
        let values: Scalars = values
            .into_iter()
            .map(|value| self.code.cast(Cast::Bitcast, value, ty.as_integer()))
            .collect();
        let old = match self.chain(operands[0])? {
            (memory @ (Memory::Buffer | Memory::Texel), chain) => {
                self.resource_atomic(&memory, &chain, update, &values)
            }
            (_, chain) => {
                let address = self.address(&chain, operation.ty, 0);
                self.addressed_atomic(address, update, &values)
            }
        };
        Some(self.code.cast(Cast::Bitcast, old, ty))
    }

    fn addressed_atomic(&mut self, address: Val, update: Option<usize>, values: &[Val]) -> Val {
        let ty = self.code.type_of(values[0]);
        let pointer = self.code.pointer_beside(address, ty);
        let operands = [&[self.code.cast(Cast::Bitcast, address, pointer)], values].concat();
        if let Some(update) = update {
            return self.code.emit(Kind::Update(UPDATES[update].1), ty, &operands);
        }
        let outcome = self.code.module.structure("", vec![ty, Ty::I1]);
        let outcome = self.code.emit(Kind::CompareExchange, outcome, &operands);
        self.code.extract(outcome, 0)
    }

    fn resource_atomic(
        &mut self,
        memory: &Memory,
        chain: &Chain,
        update: Option<usize>,
        values: &[Val],
    ) -> Val {
        let resource = self.function.operands(chain.root)[0];
        let is_typed = matches!(memory, Memory::Texel);
        let mut arguments = if is_typed {
            let coordinate = ImageOperands::unpack(self.function, chain.root).1.coordinate;
            SmallVec::from_slice(&self.all_scalars(&[&[resource], coordinate.as_slice()].concat()))
        } else {
            self.raw_arguments(chain.root)
        };
        arguments.resize(4, self.code.undefined(Ty::I32));
        arguments.extend_from_slice(values);
        arguments.insert_many(1, update.map(|update| self.code.i32(update as u32)));
        let ty = self.code.type_of(values[0]);
        let old = self.call(
            if update.is_some() { DxOp::AtomicBinOp } else { DxOp::AtomicCompareExchange },
            ty,
            &arguments,
        );
        if ty == Ty::I64 {
            match self.position_of(resource).filter(|_| !self.is_in_library_array(resource)) {
                Some(position) => {
                    self.shared.bindings.resources[position].has_64_bit_atomics = true
                }
                None => self.needs.features |= Features::INT64_ATOMICS_ON_HEAP,
            }
            if is_typed {
                self.needs.features |= Features::INT64_ATOMICS_ON_TYPED;
            }
        }
        old
    }
}
