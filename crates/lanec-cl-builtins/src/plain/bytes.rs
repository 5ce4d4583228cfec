//! C's `memcpy`, `memmove` and `memset`, which both OpenCL C and LLVM IR have.

use lanec_ir::{AddressSpace, Builder, Flags, Hint, Op, Operation, Type, Value};

use super::Call;

/// Up to this many accesses are made one by one, so that the optimiser can see through them.
const MOST_UNROLLED: u64 = 16;

/// The memory that is written.
#[derive(Clone, Copy)]
pub struct ByteRange {
    pub start: Value,
    /// An integer as wide as an address.
    pub size: Value,
    pub alignment: u32,
    pub flags: Flags,
}

/// A range of memory as whole units.
struct Units {
    ty: Type,
    count: Value,
    flags: Flags,
}

impl ByteRange {
    /// `None` if the types are wrong. The source is the same range, or lies apart from it.
    pub fn copy_from(self, builder: &mut Builder, source: Value, alignment: u32) -> Option<()> {
        let copy = Operation::new(Op::CopyBytes, Type::VOID)
            .with_alignment(self.alignment)
            .with_source_alignment(alignment)
            .with_flags(self.flags);
        builder.try_instruction(copy, &[self.start, source, self.size]).map(drop)
    }

    /// Like [`ByteRange::copy_from`], where the two may overlap.
    pub fn move_from(self, builder: &mut Builder, source: Value, alignment: u32) -> Option<()> {
        let units = ByteRange { alignment: self.alignment.min(alignment), ..self }.units(builder);
        if let Some(indices) = units.few(builder) {
            let loaded: Vec<Value> =
                indices.iter().map(|&index| units.load(builder, source, index)).collect();
            for (index, value) in indices.into_iter().zip(loaded) {
                units.store(builder, self.start, index, value);
            }
            return Some(());
        }
        let is_forwards = precedes(builder, self.start, source)?;
        let last = builder.binary_with(Op::Subtract, units.count, 1);
        units.count_up(builder, |builder, step| {
            let backwards = builder.binary(Op::Subtract, last, step);
            let index = builder.select(is_forwards, step, backwards);
            let value = units.load(builder, source, index);
            units.store(builder, self.start, index, value);
        });
        Some(())
    }

    pub fn fill(self, builder: &mut Builder, byte: Value) {
        let place = builder.function[self.start];
        let is = |value, number: u32| {
            builder.function.scalar(value).is_some_and(|known| known.bits == number.into())
        };
        let is_whole_local =
            place.op == Op::Local && is(self.size, builder.module.size_of(place.accessed_type()));
        if is_whole_local && is(byte, 0) {
            let zero = builder.zero(place.accessed_type());
            let store = Operation::new(Op::Store, Type::VOID).with_alignment(self.alignment);
            builder.instruction(store.with_flags(self.flags), &[self.start, zero]);
            return;
        }
        let units = self.units(builder);
        let wide = builder.resize(byte, units.ty, false);
        let value = builder.binary_with(Op::Multiply, wide, u64::MAX / 0xff);
        let store = |builder: &mut Builder, index| units.store(builder, self.start, index, value);
        match units.few(builder) {
            Some(indices) => indices.into_iter().for_each(|index| store(builder, index)),
            None => units.count_up(builder, store),
        }
    }

    fn units(self, builder: &mut Builder) -> Units {
        let known = builder.function.scalar(self.size).map_or(1, |size| size.bits);
        let shift = (known | u64::from(self.alignment) | 8).trailing_zeros();
        let count = builder.binary_with(Op::UnsignedShiftRight, self.size, shift.into());
        Units { ty: Type::int(8 << shift).unwrap_or_default(), count, flags: self.flags }
    }
}

/// Whether one address is below another. Where their spaces cannot overlap, any answer serves.
fn precedes(builder: &mut Builder, first: Value, second: Value) -> Option<Value> {
    let generic = builder.module.types.pointer(AddressSpace::Generic);
    let [first, second] = [(first, second), (second, first)].map(|(own, other)| {
        let space = builder.module.types.space(builder.type_of(own));
        let is_comparable =
            builder.type_of(other) != generic || space == Some(AddressSpace::Constant);
        if is_comparable { Some(own) } else { builder.try_cast_pointer(own, generic) }
    });
    builder.try_compare(Op::UnsignedLess, first?, second?)
}

impl Units {
    fn address(&self, builder: &mut Builder, base: Value, index: Value) -> Value {
        let step = Operation::new(Op::Offset, builder.type_of(base)).with_accessed_type(self.ty);
        builder.instruction(step, &[base, index])
    }

    fn load(&self, builder: &mut Builder, base: Value, index: Value) -> Value {
        let address = self.address(builder, base, index);
        builder.load(address, self.ty, self.flags)
    }

    fn store(&self, builder: &mut Builder, base: Value, index: Value, value: Value) {
        let address = self.address(builder, base, index);
        let store = Operation::new(Op::Store, Type::VOID).with_flags(self.flags);
        builder.instruction(store, &[address, value]);
    }

    /// The index of each unit, if they are known to be few.
    fn few(&self, builder: &mut Builder) -> Option<Vec<Value>> {
        let count = builder.function.scalar(self.count).filter(|it| it.bits <= MOST_UNROLLED)?;
        Some((0..count.bits).map(|index| builder.int(count.ty, index)).collect())
    }

    /// Makes a loop over the indices.
    fn count_up(&self, builder: &mut Builder, body: impl FnOnce(&mut Builder, Value)) {
        let zero = builder.zero(builder.type_of(self.count));
        let (construct, parameters) = builder.begin_loop(&[zero], &[], Hint::None);
        let index = parameters[0];
        let is_done = builder.compare(Op::Equal, index, self.count);
        builder.begin_if(is_done, Hint::None);
        builder.exit(construct, &[]);
        builder.end();
        body(builder, index);
        builder.begin_continuing();
        let next = builder.binary_with(Op::Add, index, 1);
        builder.repeat(&[next]);
        builder.end();
    }
}

/// The range that a call writes, and the alignment of its source, if it has one.
fn described(call: &Call) -> (ByteRange, u32) {
    let alignment = |index: usize| {
        let given = call.arguments.get(index).and_then(|&it| call.builder.function.scalar(it));
        given.map_or(1, |bytes| bytes.bits as u32)
    };
    let (start, size) = (call.arguments[0], call.arguments[2]);
    (ByteRange { start, size, alignment: alignment(3), flags: Flags::empty() }, alignment(4))
}

pub(crate) fn copy_call(call: &mut Call) -> Option<Value> {
    let (range, alignment) = described(call);
    range.copy_from(call.builder, call.arguments[1], alignment).map(|()| range.start)
}

pub(crate) fn move_call(call: &mut Call) -> Option<Value> {
    let (range, alignment) = described(call);
    range.move_from(call.builder, call.arguments[1], alignment).map(|()| range.start)
}

pub(crate) fn fill_call(call: &mut Call) -> Option<Value> {
    let (range, _) = described(call);
    range.fill(call.builder, call.arguments[1]);
    Some(range.start)
}
