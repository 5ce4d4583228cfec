//! clang's own functions, on every target:
//! <https://clang.llvm.org/docs/LanguageExtensions.html#builtin-functions>.

use lanec_ir::{Op, Reduction};

use crate::plain::{bits, bytes};
use crate::row::sets::*;
use crate::row::{Row, row};
use crate::variant::Axis;
use crate::{Number, Overload, Signature};

/// The functions of C's `math.h` that OpenCL has under the same names.
const MATH: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc \
    exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma log \
    log10 log1p log2 logb modf nextafter pow remainder remquo rint round sin sinh sqrt tan tanh \
    tgamma trunc";
/// These take floats of any width.
const TESTS: &str = "isfinite isgreater isgreaterequal isinf isless islessequal islessgreater \
    isnan isnormal isunordered signbit";
const ELEMENTWISE: &str = "add_sat max min popcount sub_sat";
const RENAMED: [(&str, &str); 6] = [
    ("maxnum", "fmax"),
    ("minnum", "fmin"),
    ("nearbyint", "rint"),
    ("powi", "pown"),
    ("roundeven", "rint"),
    ("scalbn", "ldexp"),
];

/// OpenCL's name for a function, if that is renamed or is among some lists.
fn counterpart<'n>(name: &'n str, lists: &[&str]) -> Option<&'n str> {
    let is_listed = || lists.iter().any(|list| list.split(' ').any(|known| known == name));
    RENAMED.iter().find(|row| row.0 == name).map(|row| row.1).or(is_listed().then_some(name))
}

/// The overloads of OpenCL's that a name stands for. `sinf`, after `__builtin_`, is `sin(float)`.
pub(crate) fn aliased(name: &str, address_bits: u32) -> Option<Vec<(Overload, Signature)>> {
    if let Some(name) = name.strip_prefix("elementwise_") {
        return Some(Overload::named(counterpart(name, &[MATH, ELEMENTWISE])?, address_bits));
    }
    let suffixes = [("", Number::Double), ("f", Number::Float), ("f16", Number::Half)];
    let typed = suffixes.into_iter().find_map(|(suffix, number)| {
        Some((counterpart(name.strip_suffix(suffix)?, &[MATH])?, Some(number)))
    });
    let (name, number) = typed.or_else(|| Some((counterpart(name, &[TESTS])?, None)))?;
    let mut overloads = Overload::named(name, address_bits);
    overloads.retain(|(overload, signature)| {
        signature.result.components == 1 && number.is_none_or(|it| it == overload.number())
    });
    Some(overloads)
}

const WORDS: u16 = UNSIGNED & (INT32 | INT64);
const SIGNED_WORDS: u16 = SIGNED & (INT32 | INT64);

const fn counting(name: &'static str, types: u16) -> Row {
    row(name, "int (T)").types(types)
}

const fn elementwise(name: &'static str, types: u16) -> Row {
    row(name, "T.n (T.n)").types(types).components(ANY_LENGTH)
}

const fn reducing(name: &'static str, types: u16) -> Row {
    row(name, "T (T.n)").types(types).components(VECTORS)
}

/// The front end widens each operand to `long` or `ulong`, which loses nothing.
const fn checked(name: &'static str, signature: &'static str) -> Row {
    row(name, signature).types(INTEGERS).vary(Axis::U, INT64).spaces(WRITABLE)
}

const fn typed_checked(name: &'static str) -> Row {
    row(name, "bool (T, T, any T *)").types(INT32 | INT64).spaces(WRITABLE)
}

const fn carrying(name: &'static str) -> Row {
    row(name, "T (T, T, T, any T *)").types(WORDS).spaces(WRITABLE)
}

/// The front end adds the alignments of the two pointers.
const fn copying(name: &'static str) -> Row {
    let signature = "any void * (any void *, other const void *, size, uint, uint)";
    row(name, signature).spaces(WRITABLE).vary(Axis::SECOND_SPACE, READABLE)
}

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    counting("__builtin_clz{long}", UNSIGNED & !only(Number::UChar)).lowers(|call| bits::count(call, "clz")),
    counting("__builtin_ctz{long}", UNSIGNED & !only(Number::UChar)).lowers(|call| bits::count(call, "ctz")),
    counting("__builtin_popcount{long}", WORDS).lowers(|call| bits::count(call, "popcount")),
    counting("__builtin_popcountg", UNSIGNED).lowers(|call| bits::count(call, "popcount")),
    row("__builtin_clzg", "int (T, int?)").types(UNSIGNED).vary(Axis::OPTIONAL, BOTH).lowers(|call| bits::count(call, "clz")),
    row("__builtin_ctzg", "int (T, int?)").types(UNSIGNED).vary(Axis::OPTIONAL, BOTH).lowers(|call| bits::count(call, "ctz")),
    counting("__builtin_parity{long}", WORDS).lowers(bits::parity),
    counting("__builtin_ffs{long}", SIGNED_WORDS).lowers(bits::first_set),
    counting("__builtin_clrsb{long}", SIGNED_WORDS).lowers(bits::spare_sign_bits),
    row("__builtin_{long}abs", "T (T)").types(SIGNED_WORDS).is(Op::Abs),
    row("__builtin_llabs", "long (long)").is(Op::Abs),
    row("__builtin_bswap{bits}", "T (T)").types(UNSIGNED & !only(Number::UChar)).lowers(|call| bits::reverse(call, 8)),
    row("__builtin_bitreverse{bits}", "T (T)").types(UNSIGNED).lowers(|call| bits::reverse(call, 1)),
    row("__builtin_rotateleft{bits}", "T (T, T)").types(UNSIGNED).lowers(|call| bits::rotate(call, Op::Add)),
    row("__builtin_rotateright{bits}", "T (T, T)").types(UNSIGNED).lowers(|call| bits::rotate(call, Op::Subtract)),

    checked("__builtin_add_overflow", "bool (U, long, any T *)").lowers(|call| bits::checked(call, Op::Add)),
    checked("__builtin_add_overflow", "bool (U, ulong, any T *)").lowers(|call| bits::checked(call, Op::Add)),
    checked("__builtin_sub_overflow", "bool (U, long, any T *)").lowers(|call| bits::checked(call, Op::Subtract)),
    checked("__builtin_sub_overflow", "bool (U, ulong, any T *)").lowers(|call| bits::checked(call, Op::Subtract)),
    checked("__builtin_mul_overflow", "bool (U, long, any T *)").lowers(|call| bits::checked(call, Op::Multiply)),
    checked("__builtin_mul_overflow", "bool (U, ulong, any T *)").lowers(|call| bits::checked(call, Op::Multiply)),
    typed_checked("__builtin_{sign}add{long}_overflow").lowers(|call| bits::checked(call, Op::Add)),
    typed_checked("__builtin_{sign}sub{long}_overflow").lowers(|call| bits::checked(call, Op::Subtract)),
    typed_checked("__builtin_{sign}mul{long}_overflow").lowers(|call| bits::checked(call, Op::Multiply)),
    carrying("__builtin_addc{long}").lowers(|call| bits::with_carry(call, Op::Add)),
    carrying("__builtin_subc{long}").lowers(|call| bits::with_carry(call, Op::Subtract)),

    elementwise("__builtin_elementwise_abs", SIGNED | FLOATS).is_one_of([Op::Abs, Op::Abs, Op::FloatAbs]),
    elementwise("__builtin_elementwise_bitreverse", INTEGERS).lowers(|call| bits::reverse(call, 1)),
    reducing("__builtin_reduce_add", INTEGERS).lowers(|call| bits::reduce(call, [Reduction::Add; 3])),
    reducing("__builtin_reduce_mul", INTEGERS).lowers(|call| bits::reduce(call, [Reduction::Multiply; 3])),
    reducing("__builtin_reduce_and", INTEGERS).lowers(|call| bits::reduce(call, [Reduction::And; 3])),
    reducing("__builtin_reduce_or", INTEGERS).lowers(|call| bits::reduce(call, [Reduction::Or; 3])),
    reducing("__builtin_reduce_xor", INTEGERS).lowers(|call| bits::reduce(call, [Reduction::Xor; 3])),
    reducing("__builtin_reduce_min", NUMBERS)
        .lowers(|call| bits::reduce(call, [Reduction::SignedMin, Reduction::UnsignedMin, Reduction::FloatMin])),
    reducing("__builtin_reduce_max", NUMBERS)
        .lowers(|call| bits::reduce(call, [Reduction::SignedMax, Reduction::UnsignedMax, Reduction::FloatMax])),
    // The front end works out the result's type from the constant indices that follow.
    row("__builtin_shufflevector", "T.n (T.n, T.n, ...)").types(NUMBERS).components(VECTORS).lowers(bits::shuffle),

    copying("__builtin_memcpy").lowers(bytes::copy_call),
    copying("__builtin_memcpy_inline").lowers(bytes::copy_call),
    copying("__builtin_memmove").lowers(bytes::move_call),
    row("__builtin_memset", "any void * (any void *, char, size, uint)").spaces(WRITABLE).lowers(bytes::fill_call),
    row("__builtin_memset_inline", "any void * (any void *, char, size, uint)").spaces(WRITABLE).lowers(bytes::fill_call),
];
