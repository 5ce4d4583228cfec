//! Register allocation on SSA form.
//!
//! `liveness` finds the life of each temporary, and `bundles` gathers those that belong together.
//! `assign` finds registers for them. While that takes more than the budget, `spill` lowers the
//! demand and it tries again. `rewrite` then leaves the machine's instructions, with `moves` for
//! the copies that remain.

mod assign;
mod bundles;
mod liveness;
mod moves;
mod rewrite;
mod spill;

pub(crate) use self::liveness::Liveness;
pub(crate) use self::rewrite::relative_address;
use crate::isa::Register;
use crate::mir::{Bank, Clobbers, Function};

/// Each round aims lower by twice as much as the one before, so this many reach any target.
const MOST_ROUNDS: u32 = 10;

pub(crate) struct Settings {
    /// The registers to stay within, if spilling can bring that about.
    pub(crate) scalar_budget: u32,
    pub(crate) vector_budget: u32,
    /// No call in the module passes a value in this vector register, or in a later one.
    pub(crate) first_unpassed_register: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Allocation {
    pub(crate) used: Clobbers,
    pub(crate) spilled_scalars: u32,
    pub(crate) spilled_vectors: u32,
}

/// Gives nothing if the machine has too few registers, however much is spilled.
pub(crate) fn run(function: &mut Function, settings: &Settings) -> Option<Allocation> {
    let budgets = [settings.scalar_budget.min(Register::SPARE[0].index()), settings.vector_budget];
    // Tuples leave holes, and spilling takes registers of its own, so the demand may have to be
    // less.
    let mut margins = [0u32; 2];
    let mut liveness = Liveness::new(function);
    for round in 1.. {
        for (file, bank) in [Bank::Scalar, Bank::Vector].into_iter().enumerate() {
            let target = budgets[file].saturating_sub(margins[file]);
            let is_over =
                margins[file] > 0 || liveness.demand(function, bank).iter().any(|&it| it > target);
            if is_over && spill::spill(function, &liveness, bank, target) {
                liveness = Liveness::new(function);
            }
        }
        let outcome = assign::assign(function, &liveness, settings);
        let is_over = match &outcome {
            Ok(assignment) => {
                [assignment.used.scalars > budgets[0], assignment.used.vectors > budgets[1]]
            }
            Err(bank) => [Bank::Scalar, Bank::Vector].map(|file| file == *bank),
        };
        if is_over == [false; 2] || round == MOST_ROUNDS {
            let assignment = outcome.ok()?;
            rewrite::rewrite(function, &liveness, &assignment);
            let [spilled_scalars, spilled_vectors] =
                [assignment.lane_slots, assignment.scratch_slots];
            return Some(Allocation { used: assignment.used, spilled_scalars, spilled_vectors });
        }
        for (margin, is_over) in margins.iter_mut().zip(is_over) {
            *margin = if is_over { (2 * *margin).max(2) } else { *margin };
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::passes::check;

    fn within(scalar_budget: u32, vector_budget: u32) -> impl FnOnce(&mut super::Function) {
        let settings = super::Settings { scalar_budget, vector_budget, first_unpassed_register: 1 };
        move |function| _ = super::run(function, &settings).unwrap()
    }

    #[test]
    fn arguments_and_tuples_need_no_moves() {
        let text = "
            b0:
                %v0@v0 = p_start
                %v1 = p_copy %v0@v0
                %v2 = v_mov_b32 7
                jump b1(%v2)
            b1(%v3):
                %v4 = v_add_f32 %v3, %v1
                %v5 = v_mul_f32 %v4, %v4
                ds_store_b64 %v1, [%v5 %v4]
                jump b1(%v4)";
        check(
            within(9, 9),
            text,
            expect![[r#"
            b0:
                v2 = v_mov_b32 7
                jump b1
            b1:
                v2 = v_add_f32 v2, v0
                v1 = v_mul_f32 v2, v2
                ds_store_b64 v0, [v1 v2]
                jump b1
        "#]],
        );
    }

    #[test]
    fn lanes_that_have_parted_share_a_register() {
        let text = "
            b0:
                %v0 = v_mov_b32 1
                %s1 = s_and_saveexec_b32 5
                if_no_lane b2 b1 lanes b1 b3
            b1:
                %v2 = v_mov_b32 2
                %s3 = s_mov_b32 3
                ds_store_b32 %v2, %v2
                jump b2 lanes
            b2:
                exec_lo = s_and_not1_b32 %s1, 5
                jump b3 lanes
            b3:
                ds_store_b32 %v0, %v0";
        check(
            within(9, 9),
            text,
            expect![[r#"
            b0:
                v0 = v_mov_b32 1
                s0 = s_and_saveexec_b32 5
                if_no_lane b2 b1 lanes b1 b3
            b1:
                v0 = v_mov_b32 2
                s1 = s_mov_b32 3
                ds_store_b32 v0, v0
                jump b2 lanes
            b2:
                exec_lo = s_and_not1_b32 s0!, 5
                jump b3 lanes
            b3:
                ds_store_b32 v0, v0
        "#]],
        );
    }

    #[test]
    fn a_loop_that_exchanges_its_parameters_swaps_them() {
        let text = "
            b0:
                jump b1(1, 2, 3, 4)
            b1(%v0, %v1, %s2, %s3):
                %v4 = v_fma_f32 %v0, %s2, %s3
                ds_store_b32 %v4, %v1
                jump b1(%v1, %v0, %s3, %s2)";
        check(
            within(9, 9),
            text,
            expect![[r#"
            b0:
                v0 = v_mov_b32 1
                v1 = v_mov_b32 2
                s0 = s_mov_b32 3
                s2 = s_mov_b32 4
                jump b1
            b1:
                v2 = v_fma_f32 v0, s0, s2
                ds_store_b32 v2, v1
                v0 = v_swap_b32 v1
                s105 = s_mov_b32 s0
                s0 = s_mov_b32 s2
                s2 = s_mov_b32 s105
                jump b1
        "#]],
        );
    }

    #[test]
    fn a_wide_product_keeps_clear_of_its_factors() {
        let text = "
            b0:
                %v0 = v_mov_b32 1
                [%v1 %v2], null = v_mad_u64_u32 %v0, %v0, [0 0]
                ds_store_b32 %v1, %v2";
        check(
            within(9, 9),
            text,
            expect![[r#"
            b0:
                v2 = v_mov_b32 1
                [v0 v1], null = v_mad_u64_u32 v2, v2, [0 0]
                ds_store_b32 v0, v1
        "#]],
        );
    }

    #[test]
    fn the_longest_lives_are_spilled() {
        let text = "
            b0:
                %s0 = s_mov_b32 1
                %s1 = s_mov_b32 2
                %s2 = s_mov_b32 3
                %s3 = s_mov_b32 4
                %s4 = s_mul_i32 %s2, %s3
                %s5 = s_mul_i32 %s4, %s1
                %s6 = s_mul_i32 %s5, %s0";
        check(
            within(3, 9),
            text,
            expect![[r#"
            b0:
                s0 = s_mov_b32 1
                v1 = v_writelane_b32 s0, 0
                s0 = s_mov_b32 2
                v1 = v_writelane_b32 s0, 1
                s0 = s_mov_b32 3
                v1 = v_writelane_b32 s0, 2
                s0 = s_mov_b32 4
                s1 = v_readlane_b32 v1, 2
                s0 = s_mul_i32 s1, s0
                s1 = v_readlane_b32 v1, 1
                s0 = s_mul_i32 s0, s1
                s1 = v_readlane_b32 v1, 0
                s0 = s_mul_i32 s0, s1
        "#]],
        );
    }
}
