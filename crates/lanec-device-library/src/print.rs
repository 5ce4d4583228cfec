//! `printf`. Each call appends a record to a buffer, and the runtime prints it by a format that the
//! code object's metadata holds. See `amdhsa.printf` in
//! <https://llvm.org/docs/AMDGPUUsage.html#code-object-v3-metadata>.
//!
//! A record is the format's ID and then each argument, padded to whole words.

use std::fmt::Write;

use lanec_ir::{
    AddressSpace, Builder, Constant, Flags, GlobalKind, Op, Operation, Ordering, Scope, Type, Value,
};

use crate::term::{Term, with_term};

/// The buffer starts with how many bytes are taken after these eight, and with its whole size.
const HEADER_BYTES: i64 = 8;
const CONVERSIONS: &[u8] = b"diouxXfFeEgGaAcsp";
/// How deeply choices between string literals may nest.
const MOST_CHOICES: u32 = 8;

/// Builds a call, and adds its entry to `formats`. Gives `None` if the format or an argument for
/// `%s` is not a string literal.
pub(crate) fn build(
    builder: &mut Builder,
    formats: &mut Vec<String>,
    buffer_argument: i64,
    operands: &[Value],
) -> Option<Value> {
    let format = literal(builder, operands[0])?;
    let id = formats.len() as u32 + 1;
    let mut fields = vec![(0, builder.i32(id))];
    let mut sizes = Vec::new();
    let mut record_bytes = 4;
    for (conversion, &argument) in conversions(&format).zip(&operands[1..]) {
        let values = match conversion {
            b's' => string_words(builder, argument, MOST_CHOICES)?,
            b'f' if let Some(single) = promoted_float(builder, argument) => vec![single],
            _ => vec![in_whole_words(builder, argument, matches!(conversion, b'd' | b'i'))],
        };
        let start = record_bytes;
        for value in values {
            fields.push((record_bytes, value));
            record_bytes += builder.module.types.padded_size(builder.type_of(value));
        }
        sizes.push(record_bytes - start);
    }
    formats.push(metadata_entry(id, &sizes, &format));

    let [global, constant] = [AddressSpace::Global, AddressSpace::Constant]
        .map(|space| builder.module.types.pointer(space));
    let hidden = builder.intrinsic(Op::Intrinsic, "amdgcn.implicitarg.ptr", constant, &[]);
    with_term(builder, &[hidden], |terms| {
        let buffer = terms[0].load(buffer_argument, global, Flags::INVARIANT);
        let [taken, has_room] = reserve(buffer, record_bytes);
        let [status] = has_room.branch([taken.like(-1)], || {
            let record = buffer.offset(Type::I8, taken + HEADER_BYTES);
            for &(offset, value) in &fields {
                let address = record.offset(Type::I8, record.integer(Type::I32, offset)).value;
                let store = Operation::new(Op::Store, Type::VOID).with_alignment(4);
                record.with_builder(|builder| builder.instruction(store, &[address, value]));
            }
            [taken.like(0)]
        });
        Some(status)
    })
}

/// Takes bytes of the buffer. Gives how many were taken before, and whether there was room.
fn reserve(buffer: Term, bytes: i64) -> [Term; 2] {
    let [scope, relaxed] = [Scope::Device as i64, Ordering::Relaxed as i64]
        .map(|number| buffer.integer(Type::I32, number).value);
    let size = buffer.load(4, Type::I32, Flags::empty());
    let first = buffer
        .make(|builder| builder.emit(Op::AtomicLoad, Type::I32, &[buffer.value, scope, relaxed]));
    Term::repeat(
        [first, buffer.integer(Type::BOOL, 0)],
        |[taken, has_won]| {
            !has_won & (taken + (bytes + HEADER_BYTES)).compare(Op::UnsignedLessEqual, size)
        },
        |[taken, _]| {
            let operands =
                [buffer.value, taken.value, (taken + bytes).value, scope, relaxed, relaxed];
            let seen =
                buffer.make(|builder| builder.emit(Op::CompareExchange, Type::I32, &operands));
            [seen, seen.equals(taken)]
        },
    )
}

/// The letter that ends each conversion specification which takes an argument.
fn conversions(format: &[u8]) -> impl Iterator<Item = u8> {
    let mut bytes = format.iter().copied();
    let ends = std::iter::from_fn(move || {
        bytes.find(|&byte| byte == b'%')?;
        bytes.find(|byte| *byte == b'%' || CONVERSIONS.contains(byte))
    });
    ends.filter(|&end| end != b'%')
}

/// `ID:COUNT:SIZE:...:TEXT`, with the escapes that the runtime undoes.
fn metadata_entry(id: u32, sizes: &[i64], format: &[u8]) -> String {
    let mut entry = format!("{id}:{}:", sizes.len());
    sizes.iter().for_each(|size| _ = write!(entry, "{size}:"));
    for character in String::from_utf8_lossy(format).chars() {
        match character {
            '\x07' => entry += r"\a",
            '\x08' => entry += r"\b",
            '\x0c' => entry += r"\f",
            '\n' => entry += r"\n",
            '\r' => entry += r"\r",
            '\x0b' => entry += r"\v",
            ':' => entry += r"\72",
            _ => entry.push(character),
        }
    }
    entry
}

/// The `float` from which a `double` was made. The runtime takes either.
fn promoted_float(builder: &Builder, value: Value) -> Option<Value> {
    let source = *builder.function.operands(value).first()?;
    let is_promotion =
        builder.function[value].op == Op::FloatConvert && builder.type_of(value) == Type::F64;
    (is_promotion && builder.type_of(source) == Type::F32).then_some(source)
}

/// Makes an address an integer, and widens a number that is smaller than a word.
fn in_whole_words(builder: &mut Builder, value: Value, is_signed: bool) -> Value {
    let types = &builder.module.types;
    let ty = builder.type_of(value);
    if types.space(ty).is_some() {
        builder.emit(Op::PointerToInt, Type::I64, &[value])
    } else if types.padded_size(ty) >= 4 {
        value
    } else if ty == Type::F16 {
        builder.convert(Op::FloatConvert, value, Type::F32)
    } else {
        builder.resize(value, Type::I32, is_signed)
    }
}

/// The words of a string with its terminating zero. A choice between two gets the longer's length.
fn string_words(builder: &mut Builder, pointer: Value, choices: u32) -> Option<Vec<Value>> {
    if let (Op::Select, &[condition, yes, no]) =
        (builder.function[pointer].op, builder.function.operands(pointer))
    {
        let yes = string_words(builder, yes, choices.checked_sub(1)?)?;
        let no = string_words(builder, no, choices - 1)?;
        let zero = builder.i32(0);
        let choose = |index| {
            let [yes, no] = [&yes, &no].map(|words| words.get(index).copied().unwrap_or(zero));
            builder.select(condition, yes, no)
        };
        return Some((0..yes.len().max(no.len())).map(choose).collect());
    }
    let mut bytes = literal(builder, pointer)?;
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    Some(bytes.as_chunks().0.iter().map(|&word| builder.i32(u32::from_le_bytes(word))).collect())
}

/// The bytes before the first zero, if a pointer leads into a constant array of them.
fn literal(builder: &Builder, mut pointer: Value) -> Option<Vec<u8>> {
    let function = &builder.function;
    let types = &builder.module.types;
    let mut offset = 0;
    while matches!(function[pointer].op, Op::Element | Op::Offset | Op::SpaceCast) {
        offset += types.constant_step(function, pointer)?;
        pointer = function.operands(pointer)[0];
    }
    let global = (function[pointer].op == Op::Address).then(|| function[pointer].global())?;
    let data = &builder.module.globals[global];
    let GlobalKind::Variable { initializer, is_constant: true, .. } = &data.kind else {
        return None;
    };
    match initializer.as_ref().filter(|_| types.part(data.ty, 0) == Some(Type::I8))? {
        Constant::Zero => Some(Vec::new()),
        Constant::Composite(characters) => {
            let rest = characters.get(usize::try_from(offset).ok()?..)?;
            let byte = |character: &Constant| match *character {
                Constant::Scalar(bits @ 1..) => Some(bits as u8),
                _ => None,
            };
            Some(rest.iter().map_while(byte).collect())
        }
        _ => None,
    }
}
