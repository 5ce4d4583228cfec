//! The instructions that move data between lanes, or that choose registers at run time.

use super::Format;
use crate::fault;
use crate::program::Step;
use crate::scalar::step;
use crate::syntax::{Operand, Source, Syntax};
use crate::wave::{EXEC, LANES, Lanes, M0, Wave, lanes_of};

const ROW: usize = 16;
const WORD: Format = Format::Unsigned(32);

/// Where each lane takes its first operand from, by a data-parallel primitive (section 7.7).
pub(super) struct Permutation {
    /// The source lane of each lane, or `None` where that would lie outside the row.
    sources: [Option<usize>; LANES],
    /// The lanes that the row and bank masks let write.
    writers: u32,
    fetches_inactive: bool,
    /// Whether a lane with no source takes zero. It is otherwise disabled.
    takes_zero: bool,
}

impl Permutation {
    pub(super) fn of(syntax: &Syntax) -> Option<Permutation> {
        let number = |name| syntax.number(name).map(|number| number as usize);
        let in_groups = |name, column: usize| {
            let picks = syntax.numbers(name)?;
            Some(column / picks.len() * picks.len() + picks[column % picks.len()] as usize)
        };
        let source_column = |column: usize| {
            in_groups("quad_perm", column)
                .or(in_groups("dpp8", column))
                .or(number("row_shl").map(|distance| column + distance))
                .or(number("row_shr").map(|distance| column.wrapping_sub(distance)))
                .or(number("row_ror").map(|distance| (column + ROW - distance) % ROW))
                .or(number("row_xmask").map(|mask| column ^ mask))
                .or(number("row_share"))
                .or(syntax.has("row_mirror").then_some(column ^ 15))
                .or(syntax.has("row_half_mirror").then_some(column ^ 7))
        };
        source_column(0)?;
        let [rows, banks] = ["row_mask", "bank_mask"].map(|name| number(name).unwrap_or(15));
        let may_write =
            |lane: &usize| (rows >> (lane / ROW)) & (banks >> (lane % ROW / 4)) & 1 == 1;
        Some(Permutation {
            sources: std::array::from_fn(|lane| {
                Some(lane / ROW * ROW + source_column(lane % ROW).filter(|&column| column < ROW)?)
            }),
            writers: (0..LANES).filter(may_write).map(|lane| 1 << lane).sum(),
            fetches_inactive: syntax.has("fi"),
            takes_zero: syntax.has("bound_ctrl") || syntax.has("dpp8"),
        })
    }

    /// Gives the moved values, and the lanes that write.
    pub(super) fn apply(&self, values: &Lanes, active: u32) -> (Lanes, u32) {
        let mut moved = [0; LANES];
        let mut writers = active & self.writers;
        for lane in lanes_of(writers) {
            match self.sources[lane]
                .filter(|source| self.fetches_inactive || active >> source & 1 == 1)
            {
                Some(source) => moved[lane] = values[source],
                None if self.takes_zero => {}
                None => writers &= !(1 << lane),
            }
        }
        (moved, writers)
    }
}

fn write_active(wave: &mut Wave, result: Operand, values: &Lanes) {
    wave.active_lanes().for_each(|lane| wave.write(result, lane, values[lane]));
}

pub(super) fn decode(syntax: &Syntax) -> Option<Step> {
    let operands = syntax.operands.clone();
    let named_lane = |wave: &Wave, operand| wave.word(operand, 0) as usize % LANES;
    match syntax.name {
        "v_nop" | "v_permlane64_b32" => step(|_| {}),
        "v_readfirstlane_b32" => step(move |wave| {
            let lane = wave.active_lanes().next().unwrap_or(0);
            wave.write(operands[0], 0, wave.read(operands[1], lane, WORD));
        }),
        "v_readlane_b32" => step(move |wave| {
            wave.write(operands[0], 0, wave.read(operands[1], named_lane(wave, operands[2]), WORD));
        }),
        "v_writelane_b32" => step(move |wave| {
            wave.write(operands[0], named_lane(wave, operands[2]), wave.read(operands[1], 0, WORD));
        }),
        "v_mbcnt_lo_u32_b32" | "v_mbcnt_hi_u32_b32" => {
            let counted = if syntax.name.contains("lo") { u32::MAX } else { 0 };
            step(move |wave| {
                let counts = std::array::from_fn(|lane| {
                    let below = wave.word(operands[1], lane) & counted & ((1 << lane) - 1);
                    u64::from(below.count_ones()) + u64::from(wave.word(operands[2], lane))
                });
                write_active(wave, operands[0], &counts);
            })
        }
        "v_swap_b32" | "v_swap_b16" => step(move |wave| {
            let [first, second] = [0, 1].map(|index| wave.read_lanes(operands[index], WORD));
            write_active(wave, operands[0], &second);
            write_active(wave, operands[1], &first);
        }),
        "v_permlane16_b32" | "v_permlanex16_b32" => permute_rows(syntax),
        "v_movrels_b32" => move_relative(operands, 1),
        "v_movreld_b32" => move_relative(operands, 0),
        "v_dot4_i32_iu8" => signed_dot_product(syntax),
        "v_wmma_f32_16x16x16_f16" => multiply_matrices(operands),
        _ => None,
    }
}

/// Each lane reads the column that its four bits of two scalars name, in its own row or the other.
fn permute_rows(syntax: &Syntax) -> Option<Step> {
    let &[result, data, low, high] = &syntax.operands[..] else { return None };
    let crossing = if syntax.name.contains('x') { ROW } else { 0 };
    let [fetches_inactive, takes_zero] =
        [0, 1].map(|at| syntax.flag("op_sel", at).unwrap_or(false));
    step(move |wave| {
        let picks = u64::from(wave.word(high, 0)) << 32 | u64::from(wave.word(low, 0));
        let source = |lane: usize| {
            ((lane / ROW * ROW) ^ crossing) + (picks >> (4 * (lane % ROW)) & 15) as usize
        };
        let sources = std::array::from_fn(|lane| Some(source(lane)));
        let permutation = Permutation { sources, writers: u32::MAX, fetches_inactive, takes_zero };
        let (moved, writers) = permutation.apply(&wave.read_lanes(data, WORD), wave.scalars[EXEC]);
        lanes_of(writers).for_each(|lane| wave.write(result, lane, moved[lane]));
    })
}

/// M0 is added to the number of one operand's register.
fn move_relative(operands: Vec<Operand>, indexed: usize) -> Option<Step> {
    Some(Box::new(move |wave, _| {
        let mut operands = [operands[0], operands[1]];
        operands[indexed] = operands[indexed].word(wave.scalars[M0] as usize);
        if matches!(operands[indexed].source, Source::Vector(register) if register >= wave.vectors.len())
        {
            return fault("M0 leads past the last register");
        }
        write_active(wave, operands[0], &wave.read_lanes(operands[1], WORD));
        Ok(())
    }))
}

/// A modifier says of each factor whether its bytes have signs.
fn signed_dot_product(syntax: &Syntax) -> Option<Step> {
    let &[result, left, right, addend] = &syntax.operands[..] else { return None };
    let format = |at| {
        if syntax.flag("neg_lo", at) == Some(true) {
            Format::Signed(8)
        } else {
            Format::Unsigned(8)
        }
    };
    let factors = [(left, format(0)), (right, format(1))];
    let clamps = syntax.has("clamp");
    step(move |wave| {
        let sums = std::array::from_fn(|lane| {
            let product = |byte: u32| -> i128 {
                let bytes = factors.map(|(operand, format)| {
                    format.integer(wave.read(operand, lane, WORD) >> (8 * byte))
                });
                bytes[0] * bytes[1]
            };
            let sum =
                (0..4).map(product).sum::<i128>() + i128::from(wave.word(addend, lane) as i32);
            (if clamps { Format::Signed(32).saturate(sum) } else { sum }) as u64
        });
        write_active(wave, result, &sums);
    })
}

/// Lane `i` of each row holds row `i` of the left factor and column `i` of the right. Register `r`
/// of the result holds row `2r` in the first 16 lanes, and row `2r + 1` in the others (section
/// 7.9).
fn multiply_matrices(operands: Vec<Operand>) -> Option<Step> {
    let &[result, left, right, addend] = &operands[..] else { return None };
    let [half, single] = [16, 32].map(Format::Float);
    step(move |wave| {
        let element = |matrix: Operand, lane, index: usize| {
            half.float(wave.read(matrix.word(index / 2), lane, WORD) >> (16 * (index % 2)))
        };
        let registers: [Lanes; 8] = std::array::from_fn(|register| {
            std::array::from_fn(|lane| {
                let row = lane / ROW * ROW + 2 * register + lane / ROW;
                let products =
                    (0..16).map(|index| element(left, row, index) * element(right, lane, index));
                single.round(
                    products.sum::<f64>()
                        + single.float(wave.read(addend.word(register), lane, single)),
                )
            })
        });
        registers
            .iter()
            .enumerate()
            .for_each(|(index, values)| write_active(wave, result.word(index), values));
    })
}
