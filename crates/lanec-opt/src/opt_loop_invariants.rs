//! Moves what does not change in a loop to before it, in place.
//!
//! ```text
//! loop (%i) {                                 %scale = fmul %a, %b
//!   %scale = fmul %a, %b                =>    loop (%i) {
//!   use %scale, %i                              use %scale, %i
//! ```
//!
//! Code under a branch stays there: moving it could cost both time and registers. A load or a
//! division moves only if the first iteration is sure to reach it.

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    Construct, FactSet, Flags, Function, FunctionId, Module, Op, Operation, Region, Scalar, Traits,
    Value,
};

use crate::analysis::iteration::terminator;
use crate::analysis::memory::{Memory, Sharing, changed_in_constructs};

/// For an instruction that may now run where it did not.
pub(crate) fn drop_promises(operation: &mut Operation) {
    let wrapping =
        Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP | Flags::EXACT | Flags::IN_BOUNDS;
    operation.flags -= wrapping | Flags::NO_NANS | Flags::NO_INFINITIES | Flags::UNIFORM;
    operation.facts = FactSet::NONE;
}

pub(crate) fn hoist_loop_invariants(module: &mut Module, id: FunctionId) {
    let mut function = std::mem::take(&mut module.functions[id]);
    let changed = changed_in_constructs(&module.types, &function);
    Hoisting { module, function: &mut function, changed }.region(Region::BODY);
    module.functions[id] = function;
}

struct Hoisting<'m> {
    module: &'m Module,
    function: &'m mut Function,
    changed: SecondaryMap<Construct, Memory>,
}

impl Hoisting<'_> {
    /// Inner loops come first, so that what leaves one can leave the next.
    fn region(&mut self, region: Region) {
        let instructions = std::mem::take(&mut self.function[region].instructions);
        let mut hoisted = Vec::new();
        for &instruction in &instructions {
            let operation = self.function[instruction];
            if operation.op.has(Traits::CONSTRUCT) {
                self.function[operation.construct()]
                    .regions
                    .clone()
                    .into_iter()
                    .for_each(|inner| self.region(inner));
            }
            if operation.op == Op::Loop {
                self.hoist(instruction, region, &mut hoisted);
            }
        }
        self.function[region].instructions = if hoisted.is_empty() {
            instructions
        } else {
            let mut merged = Vec::new();
            let mut hoisted = hoisted.into_iter().peekable();
            for instruction in instructions {
                merged.extend(
                    std::iter::from_fn(|| hoisted.next_if(|each| each.0 == instruction))
                        .map(|each| each.1),
                );
                merged.push(instruction);
            }
            merged
        };
    }

    /// Adds each instruction that leaves the loop to `hoisted`, after the loop itself.
    fn hoist(&mut self, the_loop: Value, parent: Region, hoisted: &mut Vec<(Value, Value)>) {
        let construct = self.function[the_loop].construct();
        let regions = self.function[construct].regions.clone();
        let mut is_sure = true;
        for &region in &regions {
            let mut instructions = std::mem::take(&mut self.function[region].instructions);
            instructions.retain(|&instruction| {
                let is_outside = |&operand: &Value| {
                    !regions.contains(&self.function.instructions[operand].region)
                };
                if !self.function.operands(instruction).iter().all(is_outside)
                    || !self.may_move(instruction, construct, is_sure)
                {
                    is_sure = is_sure && self.falls_through(instruction, the_loop);
                    return true;
                }
                if !is_sure {
                    drop_promises(&mut self.function[instruction]);
                }
                self.function.instructions[instruction].region = parent;
                hoisted.push((the_loop, instruction));
                false
            });
            self.function[region].instructions = instructions;
        }
    }

    fn may_move(&self, instruction: Value, construct: Construct, is_sure: bool) -> bool {
        let function = &*self.function;
        let operation = &self.function[instruction];
        let is_unchanged_load = || {
            let pointer = function.operands(instruction)[0];
            !operation.flags.contains(Flags::VOLATILE)
                && !self.changed[construct]
                    .intersects(Memory::behind(&self.module.types, function[pointer].ty))
                && Sharing::of_pointer(self.module, function, pointer) != Sharing::Coherent
        };
        (is_sure || !operation.op.has(Traits::PARTIAL))
            && (operation.is_pure() || operation.op == Op::Load && is_unchanged_load())
    }

    /// Whether, in the first iteration, the instruction is sure to be followed by the next.
    fn falls_through(&self, instruction: Value, the_loop: Value) -> bool {
        let function = &*self.function;
        let operation = &self.function[instruction];
        if operation.op != Op::If {
            return !operation.op.has(Traits::CONSTRUCT | Traits::TERMINATOR);
        }
        let arms = &function[operation.construct()].regions;
        let is_straight = |&arm: &Region| {
            let last = &function[terminator(function, arm)];
            let has_constructs = function[arm]
                .instructions
                .iter()
                .any(|&each| function[each].op.has(Traits::CONSTRUCT));
            last.op == Op::Exit && last.construct() == operation.construct() && !has_constructs
        };
        match self.first_outcome(function.operands(instruction)[0], the_loop) {
            Some(truth) => is_straight(&arms[usize::from(truth.bits == 0)]),
            None => arms.iter().all(is_straight),
        }
    }

    /// The first value of a comparison between constants and the loop's parameters.
    fn first_outcome(&self, condition: Value, the_loop: Value) -> Option<Scalar> {
        let function = &*self.function;
        let parameters = &function[function[function[the_loop].construct()].regions[0]].parameters;
        let at_first = |value: Value| {
            let slot = parameters.iter().position(|&parameter| parameter == value);
            function.scalar(slot.map_or(value, |slot| function.operands(the_loop)[slot]))
        };
        let &[left, right] = function.operands(condition) else { return None };
        function[condition].op.info().fold?(
            &[at_first(left)?, at_first(right)?],
            function[condition].ty,
        )
    }
}
