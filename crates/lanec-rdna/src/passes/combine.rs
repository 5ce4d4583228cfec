//! Fuses an instruction with the one that makes its source, where nothing else uses that.
//!
//! ```text
//! %v2 = v_lshlrev_b32 2, %v0
//! %v3 = v_add_nc_u32 %v2, %v1     =>     %v3 = v_lshl_add_u32 %v0, 2, %v1
//! ```

use cranelift_entity::SecondaryMap;

use super::constrain;
use crate::isa::Opcode::{self, *};
use crate::isa::{Kind, Traits};
use crate::mir::{Function, Instruction, Marks, Modifiers, Operand, Operands, Temp, temps};

/// Fusing keeps two sources alive in the place of one result, so it reaches back only this far.
const MOST_DISTANCE: usize = 24;
const ONE: u32 = 1.0f32.to_bits();

/// The instruction that does `outer(inner(a, b), c)`, where `outer` is commutative.
fn three_operand_form(outer: Opcode, inner: Opcode) -> Option<Opcode> {
    Some(match (outer, inner) {
        (v_add_nc_u32, v_add_nc_u32) => v_add3_u32,
        (v_add_nc_u32, v_lshlrev_b32) => v_lshl_add_u32,
        (v_add_nc_u32, v_mul_u32_u24) => v_mad_u32_u24,
        (v_add_nc_u32, v_mul_i32_i24) => v_mad_i32_i24,
        (v_add_nc_u32, v_xor_b32) => v_xad_u32,
        (v_or_b32, v_or_b32) => v_or3_b32,
        (v_or_b32, v_and_b32) => v_and_or_b32,
        (v_or_b32, v_lshlrev_b32) => v_lshl_or_b32,
        (v_xor_b32, v_xor_b32) => v_xor3_b32,
        (v_min_i32, v_min_i32) => v_min3_i32,
        (v_min_u32, v_min_u32) => v_min3_u32,
        (v_min_f32, v_min_f32) => v_min3_f32,
        (v_max_i32, v_max_i32) => v_max3_i32,
        (v_max_u32, v_max_u32) => v_max3_u32,
        (v_max_f32, v_max_f32) => v_max3_f32,
        (v_min_i32, v_max_i32) => v_maxmin_i32,
        (v_min_u32, v_max_u32) => v_maxmin_u32,
        (v_min_f32, v_max_f32) => v_maxmin_f32,
        (v_max_i32, v_min_i32) => v_minmax_i32,
        (v_max_u32, v_min_u32) => v_minmax_u32,
        (v_max_f32, v_min_f32) => v_minmax_f32,
        _ => return None,
    })
}

/// What replaces an instruction, and the earlier ones that it makes needless.
struct Fusion {
    opcode: Opcode,
    sources: Operands,
    modifiers: Modifiers,
    absorbed: [Option<usize>; 2],
}

impl Fusion {
    fn new(opcode: Opcode, sources: &[Operand], absorbed: usize) -> Fusion {
        let modifiers = Modifiers::empty();
        Fusion { opcode, sources: sources.into(), modifiers, absorbed: [Some(absorbed), None] }
    }

    fn and(self, absorbed: usize) -> Fusion {
        Fusion { absorbed: [self.absorbed[0], Some(absorbed)], ..self }
    }
}

/// The instructions of a block before the one at hand.
struct Earlier<'a> {
    function: &'a Function,
    instructions: &'a [Instruction],
    uses: &'a SecondaryMap<Temp, u32>,
    /// For each temporary, its instruction's index in its own block.
    indices: &'a SecondaryMap<Temp, usize>,
}

pub(crate) fn run(function: &mut Function) {
    let mut uses = SecondaryMap::with_capacity(function.temps.len());
    let mut indices = SecondaryMap::with_capacity(function.temps.len());
    for block in function.blocks.values() {
        temps(&block.arguments).for_each(|temp| uses[temp] += 1);
        for (index, instruction) in block.instructions.iter().enumerate() {
            temps(instruction.sources()).for_each(|temp| uses[temp] += 1);
            temps(instruction.results()).for_each(|temp| indices[temp] = index);
        }
    }
    for id in function.blocks.keys() {
        for index in 0..function.blocks[id].instructions.len() {
            let (instructions, rest) = function.blocks[id].instructions.split_at(index);
            let earlier = Earlier { function, instructions, uses: &uses, indices: &indices };
            let Some(fusion) = earlier.fuse(&rest[0]) else { continue };
            let mut fused = rest[0].clone();
            fused.recompute(fusion.opcode, &fusion.sources);
            fused.modifiers = fusion.modifiers;
            // A move for one of its sources would take back all the gain.
            if constrain::is_legal(function, &fused) || fusion.opcode == v_fma_f64 {
                // Counts may now be too high, which only keeps an instruction.
                let repeated =
                    temps(&fusion.sources).filter(|_| fusion.modifiers.contains(Modifiers::CLAMP));
                repeated.for_each(|temp| uses[temp] += 1);
                let instructions = &mut function.blocks[id].instructions;
                instructions[index] = fused;
                fusion
                    .absorbed
                    .into_iter()
                    .flatten()
                    .for_each(|at| instructions[at].opcode = p_removed);
            }
        }
    }
    function.sweep();
}

impl Earlier<'_> {
    /// The nearby instruction that makes an operand for this use alone.
    fn maker(&self, operand: Operand) -> Option<(usize, &Instruction)> {
        let temp = operand.temp().filter(|&temp| self.uses[temp] == 1)?;
        let index = self.indices[temp];
        let maker = self.instructions.get(index)?;
        let is_free = maker.results().first()?.word == operand.word
            && self.instructions.len() - index <= MOST_DISTANCE
            && !maker.is(Modifiers::CLAMP)
            && self.function.is_pure(maker);
        is_free.then_some((index, maker))
    }

    /// The two sources of the instruction that makes an operand, if it is `opcode`.
    fn made_by(&self, operand: Operand, opcode: Opcode) -> Option<(usize, [Operand; 2])> {
        let (index, maker) = self.maker(operand).filter(|(_, maker)| maker.opcode == opcode)?;
        Some((index, maker.sources().try_into().ok().filter(|_| !operand.has_modifiers())?))
    }

    fn fuse(&self, outer: &Instruction) -> Option<Fusion> {
        let is_binary = outer.opcode.info().sources.len() == 2;
        if !is_binary || outer.is(Modifiers::CLAMP) || !self.function.is_pure(outer) {
            return None;
        } else if outer.is(Modifiers::CONTRACT)
            && let Some(fusion) = self.multiply_add(outer)
        {
            return Some(fusion);
        }
        let &[left, right] = outer.sources() else { return None };
        if let Some((at, [a, b])) =
            self.made_by(right, v_add_nc_u32).filter(|_| outer.opcode == v_lshlrev_b32)
        {
            return Some(Fusion::new(v_add_lshl_u32, &[a, b, left], at));
        }
        let orders = [[left, right], [right, left]];
        let orders = orders.iter().filter(|_| outer.opcode.has(Traits::COMMUTATIVE));
        (orders.clone().find_map(|&[made, other]| self.idiom(outer.opcode, made, other))).or_else(
            || {
                orders
                    .clone()
                    .find_map(|&[made, other]| self.three_operands(outer.opcode, made, other))
            },
        )
    }

    fn three_operands(&self, outer: Opcode, made: Operand, other: Operand) -> Option<Fusion> {
        let inner = self.maker(made)?.1.opcode;
        let fused = three_operand_form(outer, inner)?;
        let (at, [a, b]) = self.made_by(made, inner)?;
        Some(Fusion::new(
            fused,
            &if inner == v_lshlrev_b32 { [b, a, other] } else { [a, b, other] },
            at,
        ))
    }

    /// The patterns that need more than two opcodes to match.
    fn idiom(&self, outer: Opcode, made: Operand, other: Operand) -> Option<Fusion> {
        let inner = self.maker(made)?.1.opcode;
        let (at, [a, b]) = self.made_by(made, inner)?;
        Some(match (outer, inner) {
            (s_and_b32, s_xor_b32) if b == Operand::ONES => {
                Fusion::new(s_and_not1_b32, &[other, a], at)
            }
            (s_or_b32, s_xor_b32) if b == Operand::ONES => {
                Fusion::new(s_or_not1_b32, &[other, a], at)
            }
            (v_and_b32, v_xor_b32) if b == Operand::ONES => {
                Fusion::new(v_bfi_b32, &[a, Operand::ZERO, other], at)
            }
            (v_and_b32, v_lshrrev_b32) => {
                let width = other.bits()?.checked_add(1).filter(|it| it.is_power_of_two())?.ilog2();
                Fusion::new(v_bfe_u32, &[b, a, Operand::constant(width)], at)
            }
            // Two shifts that make up a word are a rotation, or a funnel shift.
            (v_or_b32 | v_xor_b32 | v_add_nc_u32, v_lshlrev_b32) => {
                let (second, [count, low]) = self.made_by(other, v_lshrrev_b32)?;
                let counts = [a.bits()?, count.bits()?];
                (counts.iter().all(|&it| it < 32) && counts[0] + counts[1] == 32)
                    .then(|| Fusion::new(v_alignbit_b32, &[b, low, count], at).and(second))?
            }
            // `((x ^ y) & mask) ^ y` takes the bits of `x` under the mask, and else those of `y`.
            (v_xor_b32, v_and_b32) => {
                [[a, b], [b, a]].into_iter().find_map(|[difference, mask]| {
                    let (second, [x, y]) = self.made_by(difference, v_xor_b32)?;
                    let chosen = if y == other { x } else { Some(y).filter(|_| x == other)? };
                    Some(Fusion::new(v_bfi_b32, &[mask, chosen, other], at).and(second))
                })?
            }
            (v_min_f32, v_max_f32) if b == Operand::ZERO && other == Operand::constant(ONE) => {
                self.clamped(a, at)
            }
            _ => return None,
        })
    }

    /// The range from 0 to 1 is a modifier of the instruction that makes the number.
    fn clamped(&self, number: Operand, maximum: usize) -> Fusion {
        let makes_single = |(_, maker): &(usize, &Instruction)| {
            !number.has_modifiers()
                && maker.opcode.info().results == [Kind::F32]
                && !maker.opcode.has(Traits::HIDES_LAST_SOURCE)
        };
        let fusion = match self.maker(number).filter(makes_single) {
            Some((at, maker)) => Fusion::new(maker.opcode, maker.sources(), maximum).and(at),
            None => Fusion::new(v_max_f32, &[number; 2], maximum),
        };
        Fusion { modifiers: Modifiers::CLAMP, ..fusion }
    }

    fn multiply_add(&self, sum: &Instruction) -> Option<Fusion> {
        let (multiply, fused) = match sum.opcode {
            v_add_f16 => (v_mul_f16, v_fma_f16),
            v_add_f32 | v_sub_f32 => (v_mul_f32, v_fma_f32),
            v_add_f64 => (v_mul_f64, v_fma_f64),
            _ => return None,
        };
        let mut terms = Operands::from_slice(sum.sources());
        let width = terms.len() / 2;
        if sum.opcode == v_sub_f32 {
            terms[1] = terms[1].negated();
        }
        let (left, right) = terms.split_at(width);
        [[left, right], [right, left]].into_iter().find_map(|[product, addend]| {
            let (at, maker) = self.maker(product[0])?;
            let is_whole = temps(product).eq(temps(maker.results()))
                && temps(product).all(|it| self.uses[it] == 1);
            if maker.opcode != multiply
                || !maker.is(Modifiers::CONTRACT)
                || !is_whole
                || product[0].marks.contains(Marks::ABSOLUTE)
            {
                return None;
            }
            let mut sources = [maker.sources(), addend].concat();
            sources[0].marks ^= product[0].marks & Marks::NEGATED;
            Some(Fusion::new(fused, &sources, at))
        })
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::passes::check;

    #[test]
    fn integer_instructions_fuse_where_a_result_has_one_use() {
        let text = "
            b0:
                %v0, %v1, %s20, %s21, %s22 = p_start
                %v2 = v_lshlrev_b32 2, %v0
                %v3 = v_add_nc_u32 %v1, %v2
                %v4 = v_lshlrev_b32 7, %v3
                %v5 = v_lshrrev_b32 25, %v3
                %v6 = v_or_b32 %v4, %v5
                %v7 = v_xor_b32 %v0, %v1
                %v8 = v_and_b32 %v7, %v6
                %v9 = v_xor_b32 %v8, %v1
                %v10 = v_add_nc_u32 %v9, 1
                %v11 = v_add_nc_u32 %v10, %v10
                %v12 = v_max_i32 %s20, %s21
                %v13 = v_max_i32 %v12, %s22";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                %v0, %v1, %s20, %s21, %s22 = p_start
                %v3 = v_lshl_add_u32 %v0, 2, %v1
                %v6 = v_alignbit_b32 %v3, %v3, 25
                %v9 = v_bfi_b32 %v6, %v0, %v1
                %v10 = v_add_nc_u32 %v9, 1
                %v11 = v_add_nc_u32 %v10, %v10
                %v12 = v_max_i32 %s20, %s21
                %v13 = v_max_i32 %v12, %s22
        "#]],
        );
    }

    #[test]
    fn floats_fuse_only_where_both_may_contract() {
        let text = "
            b0:
                %v0, %v1 = p_start
                %v2 = v_mul_f32 %v0, %v1 contract
                %v3 = v_sub_f32 %v0, %v2 contract
                %v4 = v_mul_f32 %v3, %v3
                %v5 = v_add_f32 %v4, %v1 contract
                %v6 = v_max_f32 %v5, 0
                %v7 = v_min_f32 %v6, 0x3f800000";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                %v0, %v1 = p_start
                %v3 = v_fma_f32 -%v0, %v1, %v0
                %v4 = v_mul_f32 %v3, %v3
                %v7 = v_add_f32 %v4, %v1 clamp
        "#]],
        );
    }
}
