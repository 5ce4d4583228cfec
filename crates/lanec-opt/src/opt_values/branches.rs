//! Removes the branches that cost more than they save, and loops that never repeat.
//!
//! ```text
//! %r = if %c { exit %a + 1 } { exit %b }      =>    %r = select %c, %a + 1, %b
//! if (not %c) { A } { if %c { B } { C } }     =>    if %c { B } { A }
//! loop %x (%i) { use %i; exit } { }           =>    use %x
//! ```

use lanec_ir::{Builder, Construct, Copier, Function, Hint, Op, Operation, Region, Traits};
use lanec_ir::{Type, Types, Value, Values};

use super::shared_loads::{SharedLoads, always_readable_root};
use super::{Improvement, combine, made_by};

/// What the two arms of a branch and its selects may cost together, where a plain instruction costs
/// 4.
const WORTH_A_BRANCH: u32 = 28;

impl Improvement {
    pub(super) fn control(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        let source = copier.source;
        let operation = copier.source[instruction];
        let construct = operation.op.has(Traits::CONSTRUCT).then(|| operation.construct())?;
        let results = match operation.op {
            Op::If => self.branch(copier, builder, instruction)?,
            Op::Switch if source[construct].regions.len() == 1 => {
                self.run_once(copier, builder, construct)
            }
            Op::Loop
                if source[source[source[construct].regions[1]].instructions[0]].op
                    == Op::Unreachable =>
            {
                let mut continues = false;
                source.walk(source[construct].regions[0], &mut |each| {
                    continues |=
                        source[each].op == Op::Continue && source[each].construct() == construct;
                });
                if continues {
                    return None;
                }
                let initial = copier.operands(builder, instruction);
                copier.set_all(&source[source[construct].regions[0]].parameters, &initial);
                self.run_once(copier, builder, construct)
            }
            _ => return None,
        };
        copier.set_all(&source[construct].results, &results);
        Some(instruction)
    }

    fn run_once(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        construct: Construct,
    ) -> Values {
        copier.constructs[construct] = builder.begin_block().into();
        copier.region(builder, copier.source[construct].regions[0], self);
        builder.end()
    }

    fn branch(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Values> {
        let source = copier.source;
        let operation = copier.source[instruction];
        let construct = operation.construct();
        let tested = source.operands(instruction)[0];
        let condition = copier.get(builder, tested);
        if builder.function.scalar(condition).is_some() {
            return None;
        }
        let arm = |truth: bool| source[construct].regions[usize::from(!truth)];
        let mut budget = if operation.hint() == Hint::Flatten { u32::MAX } else { WORTH_A_BRANCH };
        let results =
            if spend_on_flattening(builder, source, &self.shared_loads, &operation, &mut budget)
                .is_some()
            {
                let was_speculating = std::mem::replace(&mut self.is_speculating, true);
                let [yes, no] = [true, false].map(|truth| {
                    copier.set(tested, builder.bool(truth));
                    self.speculate(copier, builder, arm(truth))
                });
                self.is_speculating = was_speculating;
                let select = |(yes, no)| {
                    let ty = builder.type_of(yes);
                    let conditions = builder.splat(condition, builder.module.types.components(ty));
                    combine(builder, Operation::new(Op::Select, ty), &[conditions, yes, no])
                };
                yes.into_iter().zip(no).map(select).collect()
            } else {
                let opposite = made_by(builder, Op::Not, condition).map(|[opposite]| opposite);
                copier.constructs[construct] =
                    builder.begin_if(opposite.unwrap_or(condition), operation.hint()).into();
                copier.set(tested, builder.bool(opposite.is_none()));
                copier.region(builder, arm(opposite.is_none()), self);
                builder.begin_else();
                copier.set(tested, builder.bool(opposite.is_some()));
                copier.region(builder, arm(opposite.is_some()), self);
                builder.end()
            };
        copier.set(tested, condition);
        Some(results)
    }

    /// Copies an arm to where the builder stands, and gives its results.
    fn speculate(&mut self, copier: &mut Copier, builder: &mut Builder, arm: Region) -> Values {
        let (&exit, code) =
            copier.source[arm].instructions.split_last().expect("an arm ends with its exit");
        copier.instructions(builder, code, self);
        copier.operands(builder, exit)
    }
}

/// `None` if both arms of the `If` may not run, or cost more than the budget.
fn spend_on_flattening(
    builder: &Builder,
    source: &Function,
    shared: &SharedLoads,
    branch: &Operation,
    budget: &mut u32,
) -> Option<()> {
    let types = &builder.module.types;
    let construct = &source[branch.construct()];
    let can_select = |ty: Type| {
        types.component_type(ty).is_scalar()
            || types.space(ty).is_some() && !builder.module.has_logical_pointers()
    };
    if branch.hint() == Hint::Branch
        || !construct.results.iter().all(|&result| can_select(source[result].ty))
    {
        return None;
    }
    *budget = budget.checked_sub(2 * construct.results.len() as u32)?;
    for &instruction in construct.regions.iter().flat_map(|&arm| &source[arm].instructions) {
        let operation = &source[instruction];
        match operation.op {
            Op::If => spend_on_flattening(builder, source, shared, operation, budget)?,
            Op::Load if shared.is_shared(instruction) => {}
            Op::Exit if operation.construct() == branch.construct() => {}
            op if operation.is_pure()
                && (!op.has(Traits::PARTIAL) || is_harmless(types, source, instruction)) =>
            {
                *budget = budget.checked_sub(cost(source, instruction))?;
            }
            _ => return None,
        }
    }
    Some(())
}

/// Whether an operation that is undefined for some operands is defined for these.
fn is_harmless(types: &Types, function: &Function, instruction: Value) -> bool {
    use Op::*;
    let operands = function.operands(instruction);
    match function[instruction].op {
        SignedDivide | UnsignedDivide | SignedRemainder | UnsignedRemainder => {
            function.splat_scalar(operands[1]).is_some_and(|divisor| divisor.signed() > 0)
        }
        // The `Resource` is never speculated, so only a buffer that is in use already is read.
        Load => always_readable_root(types, function, operands[0]).is_some(),
        _ => false,
    }
}

fn cost(function: &Function, instruction: Value) -> u32 {
    use Op::*;
    let is_by_power_of_two = || {
        function
            .splat_scalar(function.operands(instruction)[1])
            .is_some_and(|it| it.bits.is_power_of_two())
    };
    match function[instruction].op {
        Member | Element | Contents => 0,
        SignedDivide | UnsignedDivide | SignedRemainder | UnsignedRemainder
            if !is_by_power_of_two() =>
        {
            12
        }
        Construct | Extract | Insert | Swizzle | Bitcast | Not | FloatNegate | FloatAbs
        | Saturate => 1,
        FloatDivide | SquareRoot | InverseSquareRoot | Exp2 | Log2 | Exp | Log | Sin | Cos
        | Dot => 12,
        FloatRemainder | Power | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh
        | Library => 40,
        _ => 4,
    }
}
