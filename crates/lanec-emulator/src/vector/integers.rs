//! What the vector instructions on integers and bits compute (chapter 16 of the guide).

use super::Format::{Mask, Signed, Unsigned};
use super::{Format, Meaning, comparison, leading_zeros, split_formats, trailing_zeros};

/// A rule takes three operands and the width of the result.
type Rule = fn(i64, i64, i64, u32) -> i64;

fn rule(stem: &str) -> Option<Rule> {
    Some(match stem {
        "mov" | "cvt" => |a, _, _, _| a,
        "not" => |a, _, _, _| !a,
        "and" => |a, b, _, _| a & b,
        "or" => |a, b, _, _| a | b,
        "xor" => |a, b, _, _| a ^ b,
        "xnor" => |a, b, _, _| !(a ^ b),
        "and_or" => |a, b, c, _| a & b | c,
        "or3" => |a, b, c, _| a | b | c,
        "xor3" => |a, b, c, _| a ^ b ^ c,
        "xad" => |a, b, c, _| (a ^ b) + c,
        "bfi" => |mask, set, clear, _| mask & set | !mask & clear,
        "bfm" => |count, offset, _, _| ((1 << (count & 31)) - 1) << (offset & 31),
        "bfrev" => |a, _, _, _| (a as u32).reverse_bits().into(),
        "bcnt" => |a, b, _, _| i64::from(a.count_ones()) + b,
        "ctz" => |a, _, _, _| trailing_zeros(a as u64),
        "clz" => |a, _, _, _| leading_zeros(a as u64, 32),
        "cls" => |a, _, _, _| leading_zeros((a ^ a >> 63) as u64, 32),
        "add" | "add_nc" => |a, b, _, _| a + b,
        "sub" | "sub_nc" => |a, b, _, _| a - b,
        "subrev_nc" => |a, b, _, _| b - a,
        "add3" => |a, b, c, _| a + b + c,
        "mul" | "mul_lo" => |a, b, _, _| a.wrapping_mul(b),
        "mul_hi" => |a, b, _, _| ((i128::from(a) * i128::from(b)) >> 32) as i64,
        "mad" => |a, b, c, _| a.wrapping_mul(b).wrapping_add(c),
        "min" => |a, b, _, _| a.min(b),
        "max" => |a, b, _, _| a.max(b),
        "min3" => |a, b, c, _| a.min(b).min(c),
        "max3" => |a, b, c, _| a.max(b).max(c),
        "med3" => |a, b, c, _| c.clamp(a.min(b), a.max(b)),
        "minmax" => |a, b, c, _| a.min(b).max(c),
        "maxmin" => |a, b, c, _| a.max(b).min(c),
        "lshlrev" => |count, a, _, width| a << (count as u32 % width),
        "lshrrev" => |count, a, _, width| (a as u64 >> (count as u32 % width)) as i64,
        "ashrrev" => |count, a, _, width| a >> (count as u32 % width),
        "lshl_add" => |a, count, c, _| (a << (count & 31)).wrapping_add(c),
        "lshl_or" => |a, count, c, _| a << (count & 31) | c,
        "add_lshl" => |a, b, count, _| (a + b) << (count & 31),
        "alignbit" => |high, low, count, _| (high << 32 | low) >> (count & 31),
        "alignbyte" => |high, low, count, _| (high << 32 | low) >> (8 * (count & 3)),
        "perm" => |high, low, picks, _| bytes(|at| picked_byte(high << 32 | low, byte(picks, at))),

        _ => return None,
    })
}

fn byte(word: i64, index: i64) -> i64 {
    word >> (8 * index) & 0xff
}

fn bytes(each: impl Fn(i64) -> i64) -> i64 {
    (0..4).map(|index| each(index) << (8 * index)).sum()
}

fn picked_byte(source: i64, pick: i64) -> i64 {
    match pick {
        0..8 => byte(source, pick),
        8..12 => (source >> (16 * (pick - 8) + 15) & 1) * 0xff,
        12 => 0,
        _ => 0xff,
    }
}

/// An instruction on whole words.
fn on_words(value: impl Fn(i64, i64, i64) -> i64 + 'static) -> Meaning {
    Meaning::new(Unsigned(32), [Unsigned(32); 3], move |[a, b, c, _]| {
        value(a as i64, b as i64, c as i64) as u64
    })
}

/// The sum of what a function gives for the parts of two words, added to a third.
fn part_sum(part: Format, sum: Format, each: fn(i128, i128) -> i128) -> Meaning {
    Meaning::new(sum, [Unsigned(32), Unsigned(32), sum], move |[a, b, c, _]| {
        let shifts = (0..32).step_by(part.bits() as usize);
        let total: i128 =
            shifts.map(|shift| each(part.integer(a >> shift), part.integer(b >> shift))).sum();
        c.wrapping_add(total as u64)
    })
}

/// The sums of absolute differences between a word and the four that start at the first bytes of
/// a pair, each added to 16 bits of a third operand.
fn quad_sums(skips_zeros: bool) -> Meaning {
    let operands = [Unsigned(64), Unsigned(32), Unsigned(64)];
    Meaning::new(Unsigned(64), operands, move |[pair, reference, sums, _]| {
        let sum = |window: i64| {
            let pairs =
                (0..4).map(|at| [byte(pair as i64, window + at), byte(reference as i64, at)]);
            let counted = pairs.filter(|&[_, wanted]| wanted != 0 || !skips_zeros);
            let sum =
                counted.map(|[a, b]| a.abs_diff(b)).sum::<u64>() + (sums >> (16 * window) & 0xffff);
            (sum & 0xffff) << (16 * window)
        };
        (0..4).map(sum).sum()
    })
}

fn with_carry(has_carry_in: bool, exact: fn(i64, i64, i64) -> i64) -> Meaning {
    let operands = [Unsigned(32), Unsigned(32), if has_carry_in { Mask } else { Unsigned(32) }];
    Meaning { operands, ..on_words(exact) }
        .with_flag(move |[a, b, c, _]| exact(a as i64, b as i64, c as i64) >> 32 != 0)
}

pub(super) fn meaning(name: &str) -> Option<Meaning> {
    let (stem, result, format) =
        split_formats(name).filter(|it| !matches!(it.2, Format::Float(_)))?;
    Some(match stem {
        "cndmask" => Meaning::new(result, [format, format, Mask], |[no, yes, bit, _]| {
            [no, yes][bit as usize]
        }),
        "add_co" | "add_co_ci" => with_carry(stem.ends_with("ci"), |a, b, carry| a + b + carry),
        "sub_co" | "sub_co_ci" => with_carry(stem.ends_with("ci"), |a, b, borrow| a - b - borrow),
        "subrev_co" | "subrev_co_ci" => {
            with_carry(stem.ends_with("ci"), |a, b, borrow| b - a - borrow)
        }
        "bfe" => Meaning::new(result, [format; 3], move |[bits, offset, count, _]| {
            match count as u32 % 32 {
                0 => 0,
                count => {
                    format.with_bits(count).integer((bits as i64 >> (offset % 32)) as u64) as u64
                }
            }
        }),
        "cvt_pk" => Meaning::new(Unsigned(32), [format; 3], move |[low, high, ..]| {
            let [low, high] =
                [low, high].map(|it| result.saturate(format.integer(it)) as u64 & 0xffff);
            high << 16 | low
        }),
        "lerp" => on_words(|a, b, c| bytes(|at| (byte(a, at) + byte(b, at) + byte(c, at) % 2) / 2)),
        "sad" => part_sum(format, Unsigned(32), |a, b| (a - b).abs()),
        "msad" => part_sum(format, Unsigned(32), |a, b| if b == 0 { 0 } else { (a - b).abs() }),
        "sad_hi" => part_sum(format, Unsigned(32), |a, b| (a - b).abs() << 16),
        "qsad_pk" | "mqsad_pk" => quad_sums(stem == "mqsad_pk"),
        "dot4" | "dot8" => part_sum(format, result, |a, b| a * b),
        _ if let Some(predicate) = stem.strip_prefix("cmp_") => {
            let holds = comparison(predicate)?;
            Meaning::test([format; 3], move |[a, b, ..]| {
                holds(format.integer(a).partial_cmp(&format.integer(b)))
            })
        }
        _ => {
            let rule = rule(stem)?;
            let addend = if stem == "mad" { result } else { format };
            let meaning = Meaning::new(result, [format, format, addend], move |[a, b, c, _]| {
                rule(a as i64, b as i64, c as i64, result.bits()) as u64
            });
            match (stem, result) {
                ("mad", Unsigned(64) | Signed(64)) => meaning.with_flag(move |[a, b, c, _]| {
                    (format.integer(a) * format.integer(b) + result.integer(c)) >> 64 & 1 == 1
                }),
                _ => meaning,
            }
        }
    })
}
