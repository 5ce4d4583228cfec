//! Writes the operations that need a loop: long copies, and the atomics that the machine lacks.

use lanec_ir::{
    AtomicOp, Builder, Flags, Function, Hint, Module, Op, Operation, Ordering, Type, Value,
};

use crate::select::atomic_instructions;

/// A copy of more bytes than this is a loop.
const MOST_UNROLLED_BYTES: u64 = 128;
const WIDEST_ACCESS: u64 = 16;

pub(super) fn needs_loop(module: &Module, function: &Function, instruction: Value) -> bool {
    match (function[instruction].op, function.operands(instruction)) {
        (Op::CopyBytes, _) => true,
        (Op::Atomic, _) if !function[instruction].ty.is_scalar() => false,
        (Op::Atomic, _) => atomic_instructions(function[instruction].atomic_op()).is_none(),
        (Op::Store, &[_, stored]) => {
            function[stored].op == Op::Zero
                && module.types.size(function[stored].ty) as u64 > MOST_UNROLLED_BYTES
        }
        _ => false,
    }
}

pub(super) fn write(builder: &mut Builder, operation: Operation, operands: &[Value]) -> Value {
    let flags = operation.flags & Flags::VOLATILE;
    match (operation.op, operands) {
        (Op::CopyBytes, &[target, source, count]) => {
            let alignment = operation.alignment().min(operation.source_alignment()).max(1);
            Transfer { target, source: Some(source), alignment, flags }.run(builder, count);
        }
        (Op::Store, &[target, zeros]) => {
            let types = &builder.module.types;
            let ty = builder.type_of(zeros);
            let alignment =
                Some(operation.alignment()).filter(|&it| it > 0).unwrap_or(types.alignment(ty));
            let count = builder.int(Type::I64, types.size(ty) as u64);
            Transfer { target, source: None, alignment, flags }.run(builder, count);
        }
        _ => return by_exchanging(builder, operation, operands),
    }
    operands[0]
}

/// Copies bytes, or writes zeros if there is no source.
struct Transfer {
    target: Value,
    source: Option<Value>,
    alignment: u32,
    flags: Flags,
}

impl Transfer {
    fn run(&self, builder: &mut Builder, count: Value) {
        let ty = builder.type_of(count);
        let zero = builder.zero(ty);
        let whole = builder.binary_with(Op::And, count, !(WIDEST_ACCESS - 1));
        let Some(bytes) = builder.function.scalar(count).map(|count| count.bits) else {
            self.in_loop(builder, zero, whole, WIDEST_ACCESS);
            return self.in_loop(builder, whole, count, 1);
        };
        let mut done = 0;
        if bytes > MOST_UNROLLED_BYTES {
            self.in_loop(builder, zero, whole, WIDEST_ACCESS);
            done = bytes - bytes % WIDEST_ACCESS;
        }
        while done < bytes {
            let size = WIDEST_ACCESS.min(1 << (bytes - done).ilog2());
            let offset = builder.int(ty, done);
            self.piece(builder, offset, size);
            done += size;
        }
    }

    fn in_loop(&self, builder: &mut Builder, start: Value, end: Value, size: u64) {
        let (construct, carried) = builder.begin_loop(&[start], &[], Hint::None);
        let goes_on = builder.compare(Op::NotEqual, carried[0], end);
        builder.begin_if(goes_on, Hint::None);
        builder.begin_else();
        builder.exit(construct, &[]);
        builder.end();
        self.piece(builder, carried[0], size);
        let next = builder.binary_with(Op::Add, carried[0], size);
        builder.continue_loop(construct, &[next]);
        let next = builder.begin_continuing();
        builder.repeat(&next);
        builder.end();
    }

    /// Moves `size` bytes, at an offset that is a multiple of that.
    fn piece(&self, builder: &mut Builder, offset: Value, size: u64) {
        let ty = match size {
            ..4 => Type::int(8 * size as u32).expect("it is one or two bytes"),
            _ => builder.module.types.vector(Type::I32, size as u32 / 4),
        };
        let access = |builder: &mut Builder, op, ty, pointer, data: &[Value]| {
            let step =
                Operation::new(Op::Offset, builder.type_of(pointer)).with_accessed_type(Type::I8);
            let address = builder.instruction(step, &[pointer, offset]);
            let operation = Operation::new(op, ty).with_alignment(self.alignment.min(size as u32));
            builder.instruction(operation.with_flags(self.flags), &[&[address], data].concat())
        };
        let data = match self.source {
            Some(source) => access(builder, Op::Load, ty, source, &[]),
            None => builder.zero(ty),
        };
        access(builder, Op::Store, Type::VOID, self.target, &[data]);
    }
}

/// An atomic operation that the machine lacks, as a loop that tries until nobody has come between.
fn by_exchanging(builder: &mut Builder, operation: Operation, operands: &[Value]) -> Value {
    let &[pointer, given, scope, ordering] = operands else {
        unreachable!("an atomic has these operands")
    };
    let bits = Type::int(operation.ty.bits()).expect("a number is as wide as some integer");
    let relaxed = builder.i32(Ordering::Relaxed as u32);
    let first = builder.emit(Op::AtomicLoad, bits, &[pointer, scope, relaxed]);
    let (construct, carried) = builder.begin_loop(&[first], &[], Hint::None);
    let old = builder.bitcast(carried[0], operation.ty);
    let op = match operation.atomic_op() {
        AtomicOp::FloatAdd => Op::FloatAdd,
        AtomicOp::FloatMin => Op::FloatMin,
        AtomicOp::FloatMax => Op::FloatMax,
        _ => Op::And,
    };
    let mut new = builder.binary(op, old, given);
    if op == Op::And {
        new = builder.unary(Op::Not, new);
    }
    let new = builder.bitcast(new, bits);
    let seen = builder.emit(
        Op::CompareExchange,
        bits,
        &[pointer, carried[0], new, scope, ordering, relaxed],
    );
    let has_lost = builder.compare(Op::NotEqual, seen, carried[0]);
    builder.begin_if(has_lost, Hint::None);
    builder.begin_else();
    builder.exit(construct, &[old]);
    builder.end();
    builder.continue_loop(construct, &[seen]);
    let next = builder.begin_continuing();
    builder.repeat(&next);
    builder.end()[0]
}
