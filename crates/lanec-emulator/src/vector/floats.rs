//! What the vector instructions on floats compute (chapter 16 of the guide).
//!
//! A double holds each narrower sum or product well enough that a second rounding changes nothing.

use std::f64::consts::TAU;

use super::Format::{Float, Signed, Unsigned};
use super::{Format, Meaning, Numbers, comparison, split_formats};

/// The first bits of the fraction of 2/pi, of which `v_trig_preop_f64` holds 1,201.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x5603304600000000,
];

type Rule = fn(f64, f64, f64) -> f64;

fn doubles([a, b, c, _]: Numbers) -> [f64; 3] {
    [a, b, c].map(f64::from_bits)
}

/// The minimum of two numbers. It ignores a NaN, and takes -0 to be less than +0.
fn least(a: f64, b: f64) -> f64 {
    if a == b { f64::from_bits(a.to_bits() | b.to_bits()) } else { a.min(b) }
}

fn greatest(a: f64, b: f64) -> f64 {
    -least(-a, -b)
}

fn rule(stem: &str, format: Format) -> Option<Rule> {
    Some(match stem {
        "cvt" => |a, _, _| a,
        "add" => |a, b, _| a + b,
        "sub" => |a, b, _| a - b,
        "subrev" => |a, b, _| b - a,
        "mul" => |a, b, _| a * b,
        "mul_dx9_zero" => |a, b, _| if a == 0.0 || b == 0.0 { 0.0 } else { a * b },
        "fma" | "fmac" | "fmaak" | "fmamk" => match format.bits() {
            32 => |a, b, c| (a as f32).mul_add(b as f32, c as f32).into(),
            _ => f64::mul_add,
        },
        "min" => |a, b, _| least(a, b),
        "max" => |a, b, _| greatest(a, b),
        "min3" => |a, b, c| least(least(a, b), c),
        "max3" => |a, b, c| greatest(greatest(a, b), c),
        "minmax" => |a, b, c| greatest(least(a, b), c),
        "maxmin" => |a, b, c| least(greatest(a, b), c),
        "med3" => |a, b, c| match a.is_nan() || b.is_nan() || c.is_nan() {
            true => least(least(a, b), c),
            false => greatest(least(a, b), least(greatest(a, b), c)),
        },
        "floor" => |a, _, _| a.floor(),
        "ceil" => |a, _, _| a.ceil(),
        "trunc" => |a, _, _| a.trunc(),
        "rndne" => |a, _, _| a.round_ties_even(),
        "frexp_mant" => |a, _, _| libm::frexp(a).0,
        "div_fixup" => fix_quotient,
        _ => return None,
    })
}

fn transcendental(stem: &str) -> Option<fn(f64) -> f64> {
    Some(match stem {
        "rcp" | "rcp_iflag" => f64::recip,
        "rsq" => |a| a.sqrt().recip(),
        "sqrt" => f64::sqrt,
        "exp" => libm::exp2,
        "log" => libm::log2,
        // The angles of these instructions are in revolutions, and not radians.
        "sin" => |a| libm::sin(TAU * (a % 1.0)),
        "cos" => |a| libm::cos(TAU * (a % 1.0)),
        _ => return None,
    })
}

/// A result as far above or below the exact one as the ISA allows.
pub(super) fn at_worst(format: Format, exact: f64, is_above: bool) -> f64 {
    let nearest = exact as f32;
    match format.bits() {
        // The guide gives 0.51 units for halves.
        16 => exact * (1.0 + if is_above { 4e-6 } else { -4e-6 }),
        32 if is_above && f64::from(nearest) < exact && nearest.next_up().is_finite() => {
            nearest.next_up().into()
        }
        32 if !is_above && f64::from(nearest) > exact && nearest.is_finite() => {
            nearest.next_down().into()
        }
        32 => exact,
        _ => exact * (1.0 + libm::ldexp(if is_above { 1.0 } else { -1.0 }, -24)),
    }
}

pub(super) fn meaning(name: &str) -> Option<Meaning> {
    if let Some(index) = name.strip_prefix("cvt_f32_ubyte") {
        let shift = 8 * index.parse::<u32>().ok()?;
        let value = move |[word, ..]: Numbers| f64::from((word >> shift) as u8).to_bits();
        return Some(Meaning::new(Float(32), [Unsigned(32); 3], value));
    }
    let (stem, result, format) = split_formats(name)?;
    let floats = [format; 3];
    Some(match (stem, result, format) {
        ("cvt", Float(_), Signed(_) | Unsigned(_)) => {
            Meaning::new(result, floats, |[number, ..]| (number as i64 as f64).to_bits())
        }
        (_, _, Signed(_) | Unsigned(_)) => return None,
        ("cvt" | "cvt_floor" | "cvt_nearest", Signed(_) | Unsigned(_), _) => {
            let whole: fn(f64) -> f64 = match stem {
                "cvt" => f64::trunc,
                "cvt_floor" => f64::floor,
                _ => |a| (a + 0.5).floor(),
            };
            Meaning::new(result, floats, move |it| {
                result.saturate(whole(doubles(it)[0]) as i128) as u64
            })
        }
        ("pack", ..) => Meaning::new(result, floats, move |it| {
            format.round(doubles(it)[1]) << 16 | format.round(doubles(it)[0])
        }),
        ("cvt_pk_rtz", ..) => Meaning::new(Unsigned(32), floats, move |it| {
            let [low, high, _] = doubles(it).map(|exact| {
                let nearest = result.round(exact);
                nearest - u64::from(result.float(nearest).abs() > exact.abs())
            });
            high << 16 | low
        }),
        ("cvt_pk", Unsigned(8), _) => Meaning::new(
            Unsigned(32),
            [format, Unsigned(2), Unsigned(32)],
            |[number, index, word, _]| {
                let byte = u64::from(f64::from_bits(number).round_ties_even() as u8);
                word & !(0xff << (8 * index)) | byte << (8 * index)
            },
        ),
        ("dot2" | "dot2acc", Float(32), _) => {
            Meaning::new(result, [Unsigned(32), Unsigned(32), result], move |[a, b, c, _]| {
                let [low, high] =
                    [0, 16].map(|shift| format.float(a >> shift) * format.float(b >> shift));
                (low + high + f64::from_bits(c)).to_bits()
            })
        }
        ("fract", ..) => {
            let below_one = format.float(format.round(1.0) - 1);
            Meaning::new(result, floats, move |it| {
                let fraction = doubles(it)[0] - doubles(it)[0].floor();
                if fraction > below_one { below_one } else { fraction }.to_bits()
            })
        }
        ("frexp_exp", ..) => {
            Meaning::new(result, floats, |it| libm::frexp(doubles(it)[0]).1 as u64)
        }
        ("ldexp", ..) => {
            Meaning::new(result, [format, Signed(format.bits().min(32)), format], |it| {
                libm::ldexp(doubles(it)[0], it[1] as i32).to_bits()
            })
        }
        ("trig_preop", ..) => Meaning::new(result, [format, Unsigned(5), format], |it| {
            segment_of_two_over_pi(doubles(it)[0], it[1] as i32).to_bits()
        }),
        ("div_scale", ..) => Meaning::new(result, floats, move |it| {
            scale_for_division(format, doubles(it)).0.to_bits()
        })
        .with_flag(move |it| scale_for_division(format, doubles(it)).1),
        ("div_fmas", ..) => Meaning::new(result, floats, move |it| {
            let [a, b, c] = doubles(it);
            let exponent =
                if c.abs() >= 1.0 { division_scale(format) } else { -division_scale(format) };
            scaled_multiply_add([a, b, c], exponent * it[3] as i32).to_bits()
        }),
        // It takes the operand's bits, so it sees a denormal in any mode.
        ("cmp_class", ..) => Meaning::test(
            [Unsigned(format.bits()), Unsigned(10), format],
            move |[bits, classes, ..]| classes >> class(format, bits) & 1 == 1,
        ),
        _ if let Some(predicate) = stem.strip_prefix("cmp_") => {
            let holds = comparison(predicate)?;
            Meaning::test(floats, move |it| holds(doubles(it)[0].partial_cmp(&doubles(it)[1])))
        }
        _ if let Some(exact) = transcendental(stem) => Meaning {
            is_transcendental: true,
            ..Meaning::new(result, floats, move |it| exact(doubles(it)[0]).to_bits())
        },
        _ => {
            let rule = rule(stem, format)?;
            Meaning::new(result, floats, move |it| {
                let [a, b, c] = doubles(it);
                rule(a, b, c).to_bits()
            })
        }
    })
}

/// The number of a float's class, from the NaNs through the negative to the positive ones.
fn class(format: Format, bits: u64) -> u64 {
    let number = format.float(bits);
    let magnitude = match number {
        _ if number.is_nan() => {
            return (bits & format.round(f64::NAN) == format.round(f64::NAN)).into();
        }
        0.0 => 0,
        _ if format.is_denormal(number) => 1,
        _ if number.is_finite() => 2,
        _ => 3,
    };
    if number.is_sign_negative() { 5 - magnitude } else { 6 + magnitude }
}

/// 53 bits of 2/pi, from where their product with `number` first has a part below 4.
fn segment_of_two_over_pi(number: f64, segment: i32) -> f64 {
    let exponent = (number.to_bits() >> 52 & 0x7ff) as i32;
    let skipped = 53 * segment + (exponent - 1077).max(0);
    let word = |index: i32| u128::from(TWO_OVER_PI.get(index as usize).copied().unwrap_or(0));
    let window = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64);
    libm::ldexp(
        (window >> (128 - 53)) as f64,
        -53 - skipped + if exponent >= 1968 { 128 } else { 0 },
    )
}

fn division_scale(format: Format) -> i32 {
    if format.bits() == 32 { 64 } else { 128 }
}

/// Scales the numerator or the denominator so that no step of a division meets a denormal. Also
/// gives whether the quotient must be scaled back.
fn scale_for_division(format: Format, [value, denominator, numerator]: [f64; 3]) -> (f64, bool) {
    let exponent = |number: f64| libm::frexp(number.abs().max(format.least_normal() / 2.0)).1;
    let (widest_gap, precision) = if format.bits() == 32 { (96, 23) } else { (768, 53) };
    let scaled = |applies: bool, sign: i32| {
        libm::ldexp(value, i32::from(applies) * sign * division_scale(format))
    };
    let has_tiny_reciprocal = denominator.abs().recip() < format.least_normal();
    let has_tiny_quotient = (numerator / denominator).abs() < format.least_normal();
    match () {
        _ if numerator == 0.0 || denominator == 0.0 => (f64::NAN, false),
        _ if exponent(numerator) - exponent(denominator) >= widest_gap => {
            (scaled(value == denominator, 1), true)
        }
        _ if format.is_denormal(denominator) => (scaled(true, 1), false),
        _ if has_tiny_reciprocal && has_tiny_quotient => (scaled(value == denominator, -1), true),
        _ if has_tiny_reciprocal => (scaled(true, -1), false),
        _ if has_tiny_quotient => (scaled(value == numerator, 1), true),
        _ => (scaled(exponent(numerator) < exponent(format.least_normal()) + precision, 1), false),
    }
}

/// `(a * b + c) * 2^exponent`, rounded once even where it is a denormal.
fn scaled_multiply_add([a, b, c]: [f64; 3], exponent: i32) -> f64 {
    let sum = a.mul_add(b, c);
    let lost = a.mul_add(b, c - sum);
    // Only where the second rounding meets a tie does it matter what the first has lost.
    let rest = sum - libm::ldexp(libm::ldexp(sum, exponent), -exponent);
    let is_tie = exponent < 0 && rest.abs() == libm::ldexp(1.0, -1075 - exponent);
    libm::ldexp(if is_tie && lost != 0.0 { sum + rest.copysign(lost) } else { sum }, exponent)
}

/// Gives a quotient its sign, and handles the operands for which the steps before it fail.
fn fix_quotient(quotient: f64, denominator: f64, numerator: f64) -> f64 {
    let exact = numerator / denominator;
    let is_special = |number: f64| number == 0.0 || !number.is_finite();
    match [numerator, denominator, quotient].into_iter().any(is_special) {
        true => exact,
        false => quotient.copysign(exact),
    }
}
