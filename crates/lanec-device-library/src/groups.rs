//! The functions that a whole work-group calls together. Each wave does its part with wave
//! operations, and the waves exchange their results through LDS.

use lanec_cl_builtins::spirv::Op as Core;
use lanec_cl_builtins::{Identity, Scan, ScanKind};
use lanec_ir::{
    AddressSpace, Builder, Builtin, FencedMemory, Flags, Global, GlobalData, GlobalKind, Hint,
    Module, Op, Operation, Ordering, Reduction, Scope, Type, Value,
};
use lanec_source::Span;

use crate::term::{Term, with_term};

/// A group of 1,024 work-items has this many waves of 32 lanes.
const MOST_WAVES: u32 = 32;

pub(crate) fn build(
    builder: &mut Builder,
    exchange: &mut Option<Global>,
    identity: Identity,
    operands: &[Value],
) -> Option<Value> {
    let vote = |reduction| Scan { kind: ScanKind::Reduce, reduction, is_logical: true };
    let scan = match identity {
        Identity::Scan(scan) => Some(scan),
        Identity::Core(Core::GroupAll) => Some(vote(Reduction::And)),
        Identity::Core(Core::GroupAny) => Some(vote(Reduction::Or)),
        Identity::Core(Core::GroupBroadcast) => None,
        // A copy is done when it returns, but each work-item has done only its share.
        Identity::Core(Core::GroupWaitEvents) => {
            return Some(barrier(builder, FencedMemory::WORKGROUP | FencedMemory::DEVICE));
        }
        _ => return None,
    };
    let exchange = *exchange.get_or_insert_with(|| new_exchange(builder.module));
    let exchange = Exchange(builder.address(exchange));
    with_term(builder, operands, |terms| {
        Some(scan.map_or_else(
            || exchange.broadcast(terms[0], &terms[1..]),
            |scan| exchange.scan(scan, terms[0]),
        ))
    })
}

fn new_exchange(module: &mut Module) -> Global {
    module.globals.push(GlobalData {
        name: "exchange".into(),
        ty: module.types.array(Type::I64, MOST_WAVES),
        kind: GlobalKind::variable(AddressSpace::Workgroup),
        span: Span::NONE,
    })
}

fn barrier(builder: &mut Builder, memory: FencedMemory) -> Value {
    let group = Scope::Workgroup as u32;
    let operands = [group, group, Ordering::AcquireRelease as u32, memory.bits()];
    let operands = operands.map(|number| builder.i32(number));
    builder.emit(Op::Barrier, Type::VOID, &operands)
}

/// The address of an array in LDS that has a slot for each wave.
#[derive(Clone, Copy)]
struct Exchange(Value);

impl Exchange {
    fn slot(self, builder: &mut Builder, index: Term) -> Value {
        let step =
            Operation::new(Op::Offset, builder.type_of(self.0)).with_accessed_type(Type::I64);
        builder.instruction(step, &[self.0, index.value])
    }

    /// The lanes that meet the condition store a value, and all wait until that is visible.
    fn publish(self, condition: Term, index: Term, value: Term) {
        value.with_builder(|builder| {
            builder.begin_if(condition.value, Hint::None);
            let slot = self.slot(builder, index);
            builder.store(slot, value.value);
            builder.end();
            barrier(builder, FencedMemory::WORKGROUP);
        });
    }

    fn read<'c>(self, index: Term<'c>, ty: Type) -> Term<'c> {
        index.make(|builder| {
            let slot = self.slot(builder, index);
            builder.load(slot, ty, Flags::empty())
        })
    }

    /// Waits at a barrier, so that no wave publishes again before all have read.
    fn finish(result: Term) -> Term {
        result.with_builder(|builder| barrier(builder, FencedMemory::WORKGROUP));
        result
    }

    fn broadcast<'c>(self, value: Term<'c>, source: &[Term<'c>]) -> Term<'c> {
        let own = value.make(|builder| {
            let ty = builder.module.types.vector(source[0].ty, 3);
            builder.builtin(Builtin::LocalId, ty)
        });
        let agree =
            own.components().into_iter().zip(source).map(|(own, &wanted)| own.equals(wanted));
        let first = value.integer(Type::I32, 0);
        self.publish(
            agree.reduce(|all, next| all & next).expect("an ID has an axis"),
            first,
            value,
        );
        Exchange::finish(self.read(first, value.ty))
    }

    fn scan(self, Scan { kind, reduction, is_logical }: Scan, mut value: Term) -> Term {
        if is_logical {
            value = value.like(1).unless(value.equals(0), 0);
        }
        let in_wave = |op| {
            let operation = Operation::new(op, value.ty).with_reduction(reduction);
            value.make(|builder| builder.instruction(operation, &[value.value]))
        };
        let system = |builtin| value.make(|builder| builder.builtin(builtin, Type::I32));
        let wave = system(Builtin::WaveIndex);
        self.publish(system(Builtin::LaneIndex).equals(0), wave, in_wave(Op::WaveReduce));

        let combination = reduction.combination();
        let identity = value.make(|builder| builder.scalar(reduction.identity(value.ty)));
        let end = if kind == ScanKind::Reduce { system(Builtin::WaveCount) } else { wave };
        let [_, mut result] = Term::repeat(
            [wave.like(0), identity],
            |[index, _]| index.below(end),
            |[index, total]| [index + 1, total.binary(combination, self.read(index, value.ty))],
        );
        result = Exchange::finish(result);
        if kind != ScanKind::Reduce {
            result = result.binary(combination, in_wave(Op::WavePrefix));
        }
        if kind == ScanKind::Inclusive {
            result = result.binary(combination, value);
        }
        // The identity of `and` has all bits set.
        if is_logical { result & 1 } else { result }
    }
}
