//! Math, integer, common, geometric and relational functions, conversions and shuffles. See
//! <https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_C.html#math-functions>.

use lanec_ir::Op;
use spirv::Capability::BitInstructions;
use spirv::{Op as Core, OpenclStd100Op as Std};

use crate::plain::{arithmetic as plain, bits};
use crate::row::sets::*;
use crate::row::{Row, row};
use crate::variant::Axis;
use crate::{Adaptation, Number, Opcode};

const UNARY: &str = "T.n (T.n)";
const BINARY: &str = "T.n (T.n, T.n)";
const TERNARY: &str = "T.n (T.n, T.n, T.n)";

const fn generic(name: &'static str, signature: &'static str, types: u16) -> Row {
    row(name, signature).types(types).components(ANY_LENGTH)
}

const fn with_scalars(name: &'static str, signature: &'static str, types: u16) -> Row {
    row(name, signature).types(types).components(VECTORS).splats()
}

const fn integer(name: &'static str, signature: &'static str, signed: Std, unsigned: Std) -> Row {
    generic(name, signature, INTEGERS).extended_by_sign(signed, unsigned)
}

const fn test(name: &'static str, signature: &'static str, op: Core) -> Row {
    generic(name, signature, FLOATS).core(op).adapts(Adaptation::Truth)
}

const fn comparison(name: &'static str, op: Core) -> Row {
    test(name, "truth.n (T.n, T.n)", op)
}

const fn bit_field(name: &'static str, signature: &'static str, op: Core) -> Row {
    generic(name, signature, INTEGERS).core(op).needs(&[BitInstructions])
}

const fn conversion(to: u16) -> Row {
    let row = generic("convert_{U}{n}{sat}{round}", "U.n (T.n)", NUMBERS).vary(Axis::U, to);
    row.vary(Axis::ROUNDING, 0b1_1111).opcode(Opcode::Conversion).lowers(plain::convert)
}

/// The two numbers say whether the bytes of each factor have signs.
const fn integer_dot(
    name: &'static str,
    signature: &'static str,
    [first, second]: [Number; 2],
) -> Row {
    row(name, signature).types(only(first)).vary(Axis::U, only(second)).lowers(bits::integer_dot)
}

const UU: [Number; 2] = [Number::UChar, Number::UChar];
const SS: [Number; 2] = [Number::Char, Number::Char];
const US: [Number; 2] = [Number::UChar, Number::Char];
const SU: [Number; 2] = [Number::Char, Number::UChar];

/// A function of floats whose instruction has its name.
macro_rules! math {
    ($name:ident, $signature:expr) => {
        generic(stringify!($name), $signature, FLOATS).extended(Std::$name)
    };
}

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    math!(acos, UNARY), math!(acosh, UNARY), math!(acospi, UNARY), math!(asin, UNARY), math!(asinh, UNARY),
    math!(asinpi, UNARY), math!(atan, UNARY), math!(atanh, UNARY), math!(atanpi, UNARY), math!(cbrt, UNARY),
    math!(cos, UNARY), math!(cosh, UNARY), math!(cospi, UNARY), math!(erfc, UNARY), math!(erf, UNARY),
    math!(exp, UNARY), math!(exp2, UNARY), math!(exp10, UNARY), math!(expm1, UNARY), math!(lgamma, UNARY),
    math!(log, UNARY), math!(log2, UNARY), math!(log10, UNARY), math!(log1p, UNARY), math!(logb, UNARY),
    math!(round, UNARY), math!(rsqrt, UNARY), math!(sin, UNARY), math!(sinh, UNARY), math!(sinpi, UNARY),
    math!(tan, UNARY), math!(tanh, UNARY), math!(tanpi, UNARY), math!(tgamma, UNARY), math!(degrees, UNARY),
    math!(radians, UNARY), math!(sign, UNARY),
    math!(atan2, BINARY), math!(atan2pi, BINARY), math!(copysign, BINARY), math!(fdim, BINARY), math!(fmod, BINARY),
    math!(hypot, BINARY), math!(maxmag, BINARY), math!(minmag, BINARY), math!(nextafter, BINARY), math!(pow, BINARY),
    math!(powr, BINARY), math!(remainder, BINARY),
    math!(half_cos, UNARY).types(FLOAT), math!(half_divide, BINARY).types(FLOAT), math!(half_exp, UNARY).types(FLOAT),
    math!(half_exp2, UNARY).types(FLOAT), math!(half_exp10, UNARY).types(FLOAT), math!(half_log, UNARY).types(FLOAT),
    math!(half_log2, UNARY).types(FLOAT), math!(half_log10, UNARY).types(FLOAT), math!(half_powr, BINARY).types(FLOAT),
    math!(half_recip, UNARY).types(FLOAT), math!(half_rsqrt, UNARY).types(FLOAT), math!(half_sin, UNARY).types(FLOAT),
    math!(half_sqrt, UNARY).types(FLOAT), math!(half_tan, UNARY).types(FLOAT), math!(native_cos, UNARY).types(FLOAT),
    math!(native_divide, BINARY).types(FLOAT), math!(native_exp, UNARY).types(FLOAT),
    math!(native_exp2, UNARY).types(FLOAT), math!(native_exp10, UNARY).types(FLOAT),
    math!(native_log, UNARY).types(FLOAT), math!(native_log2, UNARY).types(FLOAT),
    math!(native_log10, UNARY).types(FLOAT), math!(native_powr, BINARY).types(FLOAT),
    math!(native_recip, UNARY).types(FLOAT), math!(native_rsqrt, UNARY).types(FLOAT),
    math!(native_sin, UNARY).types(FLOAT), math!(native_sqrt, UNARY).types(FLOAT),
    math!(native_tan, UNARY).types(FLOAT),
    math!(ceil, UNARY).is(Op::Ceiling),
    math!(floor, UNARY).is(Op::Floor),
    math!(trunc, UNARY).is(Op::RoundToZero),
    math!(rint, UNARY).is(Op::RoundToEven),
    math!(fabs, UNARY).is(Op::FloatAbs),
    math!(sqrt, UNARY).is(Op::SquareRoot),
    math!(fma, TERNARY).is(Op::FusedMultiplyAdd),
    math!(mad, TERNARY).is(Op::MultiplyAdd),
    math!(fmax, BINARY).is(Op::FloatMax),
    with_scalars("fmax", "T.n (T.n, T)", FLOATS),
    math!(fmin, BINARY).is(Op::FloatMin),
    with_scalars("fmin", "T.n (T.n, T)", FLOATS),
    math!(ldexp, "T.n (T.n, int.n)"),
    with_scalars("ldexp", "T.n (T.n, int)", FLOATS),
    math!(pown, "T.n (T.n, int.n)"),
    math!(rootn, "T.n (T.n, int.n)"),
    math!(ilogb, "int.n (T.n)"),
    math!(nan, "T.n (uT.n)"),
    math!(fract, "T.n (T.n, any T.n *)").spaces(WRITABLE).effect(),
    math!(modf, "T.n (T.n, any T.n *)").spaces(WRITABLE).effect(),
    math!(sincos, "T.n (T.n, any T.n *)").spaces(WRITABLE).effect(),
    math!(frexp, "T.n (T.n, any int.n *)").spaces(WRITABLE).effect(),
    math!(lgamma_r, "T.n (T.n, any int.n *)").spaces(WRITABLE).effect(),
    math!(remquo, "T.n (T.n, T.n, any int.n *)").spaces(WRITABLE).effect(),

    generic("clamp", TERNARY, FLOATS).extended(Std::fclamp).lowers(plain::clamp),
    with_scalars("clamp", "T.n (T.n, T, T)", FLOATS),
    generic("max", BINARY, FLOATS).extended(Std::fmax_common).is(Op::FloatMax),
    with_scalars("max", "T.n (T.n, T)", FLOATS),
    generic("min", BINARY, FLOATS).extended(Std::fmin_common).is(Op::FloatMin),
    with_scalars("min", "T.n (T.n, T)", FLOATS),
    math!(mix, TERNARY),
    with_scalars("mix", "T.n (T.n, T.n, T)", FLOATS),
    math!(step, BINARY),
    with_scalars("step", "T.n (T, T.n)", FLOATS),
    math!(smoothstep, TERNARY),
    with_scalars("smoothstep", "T.n (T, T, T.n)", FLOATS),

    math!(cross, BINARY).components(0b1100),
    generic("dot", "T (T.n, T.n)", FLOATS).components(UP_TO_FOUR).lowers(plain::dot),
    math!(distance, "T (T.n, T.n)").components(UP_TO_FOUR),
    math!(length, "T (T.n)").components(UP_TO_FOUR),
    math!(normalize, UNARY).components(UP_TO_FOUR),
    math!(fast_distance, "T (T.n, T.n)").components(UP_TO_FOUR).types(FLOAT),
    math!(fast_length, "T (T.n)").components(UP_TO_FOUR).types(FLOAT),
    math!(fast_normalize, UNARY).components(UP_TO_FOUR).types(FLOAT),

    integer("abs", "uT.n (T.n)", Std::s_abs, Std::u_abs).lowers(plain::abs),
    integer("abs_diff", "uT.n (T.n, T.n)", Std::s_abs_diff, Std::u_abs_diff),
    integer("add_sat", BINARY, Std::s_add_sat, Std::u_add_sat),
    integer("sub_sat", BINARY, Std::s_sub_sat, Std::u_sub_sat),
    integer("hadd", BINARY, Std::s_hadd, Std::u_hadd),
    integer("rhadd", BINARY, Std::s_rhadd, Std::u_rhadd),
    integer("clamp", TERNARY, Std::s_clamp, Std::u_clamp).lowers(plain::clamp),
    with_scalars("clamp", "T.n (T.n, T, T)", INTEGERS),
    integer("max", BINARY, Std::s_max, Std::u_max).is_one_of(plain::MAXIMA),
    with_scalars("max", "T.n (T.n, T)", INTEGERS),
    integer("min", BINARY, Std::s_min, Std::u_min).is_one_of(plain::MINIMA),
    with_scalars("min", "T.n (T.n, T)", INTEGERS),
    integer("mul_hi", BINARY, Std::s_mul_hi, Std::u_mul_hi),
    integer("mad_hi", TERNARY, Std::s_mad_hi, Std::u_mad_hi),
    integer("mad_sat", TERNARY, Std::s_mad_sat, Std::u_mad_sat),
    integer("mul24", BINARY, Std::s_mul24, Std::u_mul24).types(INT32),
    integer("mad24", TERNARY, Std::s_mad24, Std::u_mad24).types(INT32),
    integer("upsample", "2T.n (T.n, uT.n)", Std::s_upsample, Std::u_upsample).types(INTEGERS & !INT64),
    math!(clz, UNARY).types(INTEGERS),
    math!(ctz, UNARY).types(INTEGERS).since(200),
    math!(rotate, BINARY).types(INTEGERS),
    math!(popcount, UNARY).types(INTEGERS).lowers(plain::count_bits),
    bit_field("bitfield_insert", "T.n (T.n, T.n, uint, uint)", Core::BitFieldInsert),
    bit_field("bitfield_extract_signed", "sT.n (T.n, uint, uint)", Core::BitFieldSExtract),
    bit_field("bitfield_extract_unsigned", "uT.n (T.n, uint, uint)", Core::BitFieldUExtract),
    bit_field("bit_reverse", UNARY, Core::BitReverse).is(Op::ReverseBits),
    integer_dot("dot", "uint (T.4, U.4)", UU),
    integer_dot("dot", "int (T.4, U.4)", SS),
    integer_dot("dot", "int (T.4, U.4)", US),
    integer_dot("dot", "int (T.4, U.4)", SU),
    integer_dot("dot_acc_sat", "uint (T.4, U.4, uint)", UU),
    integer_dot("dot_acc_sat", "int (T.4, U.4, int)", SS),
    integer_dot("dot_acc_sat", "int (T.4, U.4, int)", US),
    integer_dot("dot_acc_sat", "int (T.4, U.4, int)", SU),
    integer_dot("dot_4x8packed_uu_uint", "uint (uint, uint)", UU),
    integer_dot("dot_4x8packed_ss_int", "int (uint, uint)", SS),
    integer_dot("dot_4x8packed_us_int", "int (uint, uint)", US),
    integer_dot("dot_4x8packed_su_int", "int (uint, uint)", SU),
    integer_dot("dot_acc_sat_4x8packed_uu_uint", "uint (uint, uint, uint)", UU),
    integer_dot("dot_acc_sat_4x8packed_ss_int", "int (uint, uint, int)", SS),
    integer_dot("dot_acc_sat_4x8packed_us_int", "int (uint, uint, int)", US),
    integer_dot("dot_acc_sat_4x8packed_su_int", "int (uint, uint, int)", SU),

    comparison("isequal", Core::FOrdEqual).lowers(|call| plain::compare(call, Op::FloatEqual, 0)),
    comparison("isnotequal", Core::FUnordNotEqual).lowers(|call| plain::compare(call, Op::FloatNotEqual, 0)),
    comparison("isless", Core::FOrdLessThan).lowers(|call| plain::compare(call, Op::FloatLess, 0)),
    comparison("islessequal", Core::FOrdLessThanEqual).lowers(|call| plain::compare(call, Op::FloatLessEqual, 0)),
    comparison("isgreater", Core::FOrdGreaterThan).lowers(|call| plain::compare(call, Op::FloatLess, 1)),
    comparison("isgreaterequal", Core::FOrdGreaterThanEqual).lowers(|call| plain::compare(call, Op::FloatLessEqual, 1)),
    comparison("islessgreater", Core::FOrdNotEqual).lowers(plain::is_less_or_greater),
    comparison("isordered", Core::Ordered).lowers(|call| plain::is_unordered(call, false)),
    comparison("isunordered", Core::Unordered).lowers(|call| plain::is_unordered(call, true)),
    test("isnan", "truth.n (T.n)", Core::IsNan).lowers(|call| plain::compare(call, Op::IsNan, 0)),
    test("isinf", "truth.n (T.n)", Core::IsInf).lowers(|call| plain::compare(call, Op::IsInfinite, 0)),
    test("isfinite", "truth.n (T.n)", Core::IsFinite).lowers(|call| plain::is_finite(call, false)),
    test("isnormal", "truth.n (T.n)", Core::IsNormal).lowers(|call| plain::is_finite(call, true)),
    test("signbit", "truth.n (T.n)", Core::SignBitSet).lowers(plain::sign_bit),
    generic("any", "int (T.n)", SIGNED).lowers(|call| plain::combine_signs(call, Op::Or)),
    generic("all", "int (T.n)", SIGNED).lowers(|call| plain::combine_signs(call, Op::And)),
    math!(bitselect, TERNARY).types(NUMBERS).lowers(plain::select_bits),
    math!(select, "T.n (T.n, T.n, sT.n)").types(NUMBERS).lowers(plain::select),
    math!(select, "T.n (T.n, T.n, uT.n)").types(NUMBERS).lowers(plain::select),

    math!(shuffle, "T.n (T.m, uT.n)").types(NUMBERS).components(EVEN).vary(Axis::M, EVEN).lowers(plain::shuffle),
    math!(shuffle2, "T.n (T.m, T.m, uT.n)").types(NUMBERS).components(EVEN).vary(Axis::M, EVEN).lowers(plain::shuffle),
    conversion(INTEGERS).vary(Axis::SATURATION, BOTH),
    conversion(FLOATS),
];
