//! Moves each load up within its block, with the few instructions that make its address, so that
//! other work hides its latency. Loads end up in runs, and keep their order.
//!
//! A load's result is alive for longer that way. It stops where that would need more registers than
//! the function needs elsewhere anyway, or than a wave gets for nothing.

use smallvec::SmallVec;

use crate::allocate::Liveness;
use crate::isa::{Format, Traits};
use crate::mir::{Bank, Function, Instruction, Modifiers, Temp, temps};

/// A load passes at most this many instructions, which keeps the time linear.
const WINDOW: usize = 64;
const MOST_COMPANIONS: usize = 12;
/// Hoisting may always use this many vector registers, which are within any processor's first
/// block.
const FREE_VECTOR_REGISTERS: u32 = 12;
const FREE_SCALAR_REGISTERS: u32 = 72;

pub(crate) fn run(function: &mut Function) {
    let liveness = Liveness::new(function);
    let mut demands = [Bank::Scalar, Bank::Vector].map(|bank| liveness.demand(function, bank));
    let most = demands.each_ref().map(|demand| demand.iter().copied().max().unwrap_or(0));
    let budgets = [FREE_SCALAR_REGISTERS, most[1].max(FREE_VECTOR_REGISTERS)];
    for id in function.blocks.keys() {
        let mut instructions = std::mem::take(&mut function.blocks[id].instructions);
        for index in 0..instructions.len() {
            let load = &instructions[index];
            if load.opcode.has(Traits::LOADS) && !load.has_effect() {
                let file = usize::from(load.format() != Format::Smem);
                let demand = &mut demands[file][liveness.start(id) as usize..];
                hoist(function, &mut instructions[..=index], demand, budgets[file]);
            }
        }
        function.blocks[id].instructions = instructions;
    }
}

/// Moves the last instruction up. `demand` has the registers in use before each instruction.
fn hoist(function: &Function, instructions: &mut [Instruction], demand: &mut [u32], budget: u32) {
    let last = instructions.len() - 1;
    let load = &instructions[last];
    let size = load.results().len() as u32;
    let mut needed: SmallVec<[Temp; 16]> = temps(load.sources()).collect();
    // The instructions that go with it, and the place before which they all go.
    let mut companions = SmallVec::<[usize; MOST_COMPANIONS]>::new();
    let mut place = last;
    let mut scc_is_live = false;
    for index in (last.saturating_sub(WINDOW)..last).rev() {
        let other = &instructions[index];
        if temps(other.results()).any(|result| needed.contains(&result)) {
            if companions.len() == MOST_COMPANIONS
                || other.format().is_memory()
                || !function.is_pure(other)
            {
                break;
            }
            needed.extend(temps(other.sources()));
            companions.push(index);
            continue;
        } else if must_follow(load, other) || demand[index].max(demand[index + 1]) + size > budget {
            break;
        }
        scc_is_live &= !other.opcode.has(Traits::WRITES_SCC);
        scc_is_live |= other.opcode.has(Traits::READS_SCC);
        if !scc_is_live {
            place = index;
        }
    }
    // Each goes up to the front of those that stay, the earliest first.
    let mut front = place;
    for index in companions.into_iter().rev().filter(|&index| index > place).chain([last]) {
        instructions[front..=index].rotate_right(1);
        demand[front + 1..=index + 1].rotate_right(1);
        front += 1;
    }
    demand[front] = demand[place];
    demand[front..=last + 1].iter_mut().skip(1).for_each(|registers| *registers += size);
    demand[front] += size;
}

fn must_follow(load: &Instruction, earlier: &Instruction) -> bool {
    // Only LDS is told apart from other memory, which flat addresses may reach.
    let is_lds = |access: &Instruction| access.format() == Format::Ds;
    let is_flat = |access: &Instruction| {
        access.format() == Format::Flat && !access.is(Modifiers::GLOBAL | Modifiers::SCRATCH)
    };
    let may_alias = is_lds(load) == is_lds(earlier) || is_flat(load) || is_flat(earlier);
    earlier.is_fence()
        || earlier.opcode.has(Traits::STORES) && may_alias && !load.is(Modifiers::INVARIANT)
        || earlier.opcode.has(Traits::LOADS) && earlier.format() == load.format()
        || earlier.opcode == crate::isa::Opcode::p_copy
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::passes::check;

    #[test]
    fn a_load_rises_with_its_address_up_to_the_load_before() {
        let text = "
            b0:
                %v0, %v1 = p_start
                %v2 = ds_load_b32 %v0
                %v3 = v_mul_f32 %v2, %v2
                %v4 = v_add_nc_u32 %v1, 4
                %v5 = v_add_f32 %v3, %v2
                %v6 = ds_load_b32 %v4
                ds_store_b32 %v6, %v5
                %v7 = v_add_f32 %v5, %v5
                %v8 = ds_load_b32 %v0";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                %v0, %v1 = p_start
                %v2 = ds_load_b32 %v0
                %v4 = v_add_nc_u32 %v1, 4
                %v6 = ds_load_b32 %v4
                %v3 = v_mul_f32 %v2, %v2
                %v5 = v_add_f32 %v3, %v2
                ds_store_b32 %v6, %v5
                %v8 = ds_load_b32 %v0
                %v7 = v_add_f32 %v5, %v5
        "#]],
        );
    }

    #[test]
    fn nothing_comes_between_a_comparison_and_its_reader() {
        let text = "
            b0:
                %s0, %s1 = p_start
                s_cmp_eq_u32 %s0, 0
                %s2 = s_cselect_b32 1, 2
                %s3 = s_cselect_b32 3, 4
                %s4 = s_mul_i32 %s0, %s0
                %s5 = s_add_i32 %s2, 4
                %s6 = s_load_b32 [%s5 %s1], null";
        check(
            super::run,
            text,
            expect![[r#"
            b0:
                %s0, %s1 = p_start
                s_cmp_eq_u32 %s0, 0
                %s2 = s_cselect_b32 1, 2
                %s3 = s_cselect_b32 3, 4
                %s5 = s_add_i32 %s2, 4
                %s6 = s_load_b32 [%s5 %s1], null
                %s4 = s_mul_i32 %s0, %s0
        "#]],
        );
    }
}
