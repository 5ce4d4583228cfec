//! Removes handles from merges and selects, so that every use leads straight back to a resource or
//! a parameter.
//!
//! ```text
//! %h = if %c { exit @a[%i] } { exit @b }       %tag, %index = if %c { exit 0, %i } { exit 1, undefined }
//! %x = load %h[%n]                       =>    %x = switch %tag case 0 { exit load @a[%index][%n] }
//!                                                               default { exit load @b[%n] }
//! ```
//!
//! A handle becomes a pair of a tag and an index, and is made again at each use. One candidate
//! needs no switch. The pairs are aggregates, which the passes that follow take apart.

mod candidates;

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    Builder, Copier, DerivativeKind, Flags, FunctionId, Hint, ImageOperands, Module, Op, Operation,
};
use lanec_ir::{Rewrite, Type, TypeData, Value, Values};
use lanec_source::Diagnostic;

use self::candidates::{Candidates, is_fixed};
use crate::analysis::outline::Join;
use crate::analysis::pointers::is_step;

/// The arms of the switches around one use.
const MOST_COMBINATIONS: usize = 4096;

/// Gives whether anything changed.
pub(crate) fn lower_handles(module: &mut Module, id: FunctionId) -> Result<bool, Box<Diagnostic>> {
    let candidates = match Candidates::new(&module.types, &module.functions[id]) {
        Ok(Some(candidates)) => candidates,
        Err(error) if module.has_logical_pointers() => return Err(error),
        // A kernel may also keep a handle in memory. Its writer refuses any merge that is left.
        _ => return Ok(false),
    };
    let pair = module.types.tuple(&[Type::I32; 2]);
    let (chosen_behind, fixed) = Default::default();
    let mut pass =
        Lowering { candidates, pair, chosen_behind, fixed, has_begun: false, error: None };
    lanec_ir::rewrite_function(module, id, &mut pass);
    pass.error.map_or(Ok(true), |error| Err(error.into()))
}

struct Lowering {
    candidates: Candidates,
    pair: Type,
    /// For a pointer that is made again at each use, the handle that it comes from.
    chosen_behind: SecondaryMap<Value, Option<Value>>,
    /// The copies of the candidates that cannot be made again, made first so that every use sees
    /// them.
    fixed: SecondaryMap<Value, Option<Value>>,
    has_begun: bool,
    error: Option<Diagnostic>,
}

/// One use of handles that have become pairs.
struct Use<'a, 's> {
    copier: &'a mut Copier<'s>,
    instruction: Value,
    /// Each of those handles that has been decided so far, with what stands for it.
    decided: Vec<(Value, Value)>,
    derivatives: Derivatives,
}

/// How a use keeps the derivatives that a branch on the tag would ruin.
#[derive(Clone, Copy)]
enum Derivatives {
    NotAtRisk,
    /// It runs for all candidates, and a select picks the result.
    RunAll,
    /// An index may be wrong for the other candidates, so these are taken before the branch.
    Gradients([Value; 2]),
}

impl Rewrite for Lowering {
    fn instruction(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.begin(copier, builder);
        }
        let operation = copier.source[instruction];
        let operands = copier.source.operands(instruction);
        if operation.op == Op::Select && builder.module.types.is_handle(operation.ty) {
            let operands = copier.operands(builder, instruction);
            return Some(select_parts(builder, operands[0], operands[1], operands[2]));
        }
        if !self.candidates.of[instruction].is_empty() {
            let tag = builder.i32(self.candidates.tags[instruction]);
            let index = copier.operands(builder, instruction).first().copied();
            let index = index.unwrap_or_else(|| builder.undefined(Type::I32));
            return Some(builder.construct(self.pair, &[tag, index]));
        }
        let mut handles: Values =
            operands.iter().filter_map(|&operand| self.handle_behind(operand)).collect();
        handles.dedup();
        if handles.is_empty() || Join::fed_by(&operation).is_some() {
            return None;
        }
        if is_step(operation.op)
            || matches!(operation.op, Op::Contents | Op::ByteAddress | Op::TexelAddress)
        {
            self.chosen_behind[instruction] = Some(handles[0]);
            return Some(instruction);
        }
        let combinations = handles
            .iter()
            .fold(1usize, |count, &each| count.saturating_mul(self.candidates.of[each].len()));
        if combinations > MOST_COMBINATIONS {
            let message = format!(
                "this use chooses between more than the limit of {MOST_COMBINATIONS} resources"
            );
            self.error.get_or_insert(Diagnostic::limit(builder.span, message));
            return Some(builder.undefined(operation.ty));
        }
        let derivatives = self.protect_derivatives(copier, builder, instruction, &handles);
        Some(self.dispatch(
            builder,
            &mut Use { copier, instruction, decided: Vec::new(), derivatives },
            &handles,
        ))
    }
}

impl Lowering {
    fn begin(&mut self, copier: &mut Copier, builder: &mut Builder) {
        let source = copier.source;
        for value in source.instructions.keys() {
            if source[value].op == Op::Undefined && builder.module.types.is_handle(source[value].ty)
            {
                copier.set(value, builder.undefined(self.pair));
            } else if is_fixed(source, value) && !self.candidates.of[value].is_empty() {
                self.fixed[value] = copier.copy_of(value).or_else(|| {
                    let operands = copier.operands(builder, value);
                    Some(builder.instruction(source[value], &operands))
                });
                let parts =
                    [builder.i32(self.candidates.tags[value]), builder.undefined(Type::I32)];
                copier.set(value, builder.construct(self.pair, &parts));
            }
        }
    }

    fn handle_behind(&self, operand: Value) -> Option<Value> {
        if self.candidates.of[operand].is_empty() {
            self.chosen_behind[operand]
        } else {
            Some(operand)
        }
    }

    fn protect_derivatives(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        user: Value,
        handles: &[Value],
    ) -> Derivatives {
        let source = copier.source;
        let mut branching = handles
            .iter()
            .map(|&handle| &self.candidates.of[handle])
            .filter(|all| all.len() > 1)
            .peekable();
        let needs_derivatives = matches!(source[user].op, Op::ImageSample | Op::ImageLevelOfDetail);
        if !needs_derivatives || !self.candidates.may_diverge || branching.peek().is_none() {
            return Derivatives::NotAtRisk;
        }
        if branching.flatten().all(|&candidate| source.operands(candidate).is_empty()) {
            return Derivatives::RunAll;
        }
        let (image, operands) = ImageOperands::unpack(source, user);
        let (
            Op::ImageSample,
            Some(coordinate),
            &(TypeData::Image(image) | TypeData::SampledImage(image)),
        ) = (source[user].op, operands.coordinate, &builder.module.types[source[image].ty])
        else {
            let what = "the level of detail of a texture that lanes choose from different arrays";
            self.error.get_or_insert(Diagnostic::unsupported(builder.span, what));
            return Derivatives::NotAtRisk;
        };
        let coordinate = copier.get(builder, coordinate);
        let coordinate = builder.shorten(coordinate, image.axes());
        Derivatives::Gradients([DerivativeKind::X, DerivativeKind::Y].map(|kind| {
            let derivative = Operation::new(Op::Derivative, builder.type_of(coordinate))
                .with_derivative_kind(kind);
            let gradient = builder.instruction(derivative, &[coordinate]);
            let Some(bias) = operands.bias.map(|bias| copier.get(builder, bias)) else {
                return gradient;
            };
            let scale = builder.unary(Op::Exp2, bias);
            let scale = builder.splat(scale, image.axes());
            builder.binary(Op::FloatMultiply, gradient, scale)
        }))
    }

    /// Makes the use once for each way to decide `handles`.
    fn dispatch(&self, builder: &mut Builder, user: &mut Use, handles: &[Value]) -> Value {
        let [handle, ref others @ ..] = *handles else { return self.decided_use(builder, user) };
        let pair = user.copier.get(builder, handle);
        let (tag, index) = (builder.extract(pair, 0), builder.extract(pair, 1));
        let gives_value = user.copier.source[user.instruction].ty != Type::VOID;
        let runs_all = matches!(user.derivatives, Derivatives::RunAll);
        let mut arm = |builder: &mut Builder, candidate: Value| {
            user.decided
                .push((handle, self.handle(builder, user.copier, handle, candidate, index)));
            let result = self.dispatch(builder, user, others);
            user.decided.pop();
            result
        };
        let (&last, earlier) =
            self.candidates.of[handle].split_last().expect("the handle has a candidate");
        if earlier.is_empty() || runs_all {
            let fallback = arm(builder, last);
            return earlier.iter().fold(fallback, |otherwise, &candidate| {
                let result = arm(builder, candidate);
                let its_tag = builder.i32(self.candidates.tags[candidate]);
                let is_chosen = builder.compare(Op::Equal, tag, its_tag);
                select_parts(builder, is_chosen, result, otherwise)
            });
        }
        let switch = builder.begin_switch(tag, Hint::None);
        for &candidate in &self.candidates.of[handle] {
            builder.begin_case(
                (candidate != last).then_some(self.candidates.tags[candidate].into()).as_slice(),
            );
            let result = arm(builder, candidate);
            builder.exit(switch, gives_value.then_some(result).as_slice());
        }
        builder.end().first().copied().unwrap_or(tag)
    }

    /// What `chosen` is when it names `candidate`.
    fn handle(
        &self,
        builder: &mut Builder,
        copier: &Copier,
        chosen: Value,
        candidate: Value,
        index: Value,
    ) -> Value {
        if let Some(fixed) = self.fixed[candidate] {
            return fixed;
        }
        let source = copier.source;
        let index = (!source.operands(candidate).is_empty()).then_some(index);
        let is_merged = source[chosen].op != source[candidate].op;
        let may_diverge =
            self.candidates.is_non_uniform[chosen] || is_merged && self.candidates.may_diverge;
        let varies = index.is_some_and(|index| !builder.function[index].op.is_constant());
        let flags = if may_diverge && varies { Flags::NON_UNIFORM } else { Flags::empty() };
        builder.instruction(Operation { flags, ..source[candidate] }, index.as_slice())
    }

    fn decided_use(&self, builder: &mut Builder, user: &mut Use) -> Value {
        let source = user.copier.source;
        let instruction = user.instruction;
        let Derivatives::Gradients([x, y]) = user.derivatives else {
            return self.remake(builder, user, instruction);
        };
        let (image, operands) = ImageOperands::unpack(source, instruction);
        let kept = [
            operands.sampler,
            operands.coordinate,
            operands.compare,
            operands.offset,
            operands.min_level,
        ];
        let [sampler, coordinate, compare, offset, min_level] =
            kept.map(|each| Some(self.operand(builder, user, each?)));
        let (gradient_x, gradient_y) = (Some(x), Some(y));
        let operands = ImageOperands {
            sampler,
            coordinate,
            compare,
            offset,
            min_level,
            gradient_x,
            gradient_y,
            ..Default::default()
        };
        let image = self.operand(builder, user, image);
        builder.image(
            Operation { op: Op::ImageSampleLevel, ..source[instruction] },
            image,
            &operands,
        )
    }

    fn remake(&self, builder: &mut Builder, user: &mut Use, instruction: Value) -> Value {
        let source = user.copier.source;
        let operands: Values = source
            .operands(instruction)
            .iter()
            .map(|&each| self.operand(builder, user, each))
            .collect();
        builder.instruction(source[instruction], &operands)
    }

    fn operand(&self, builder: &mut Builder, user: &mut Use, operand: Value) -> Value {
        match user.decided.iter().find(|decided| decided.0 == operand) {
            Some(&(_, handle)) => handle,
            None if self.chosen_behind[operand].is_some() => self.remake(builder, user, operand),
            None => user.copier.get(builder, operand),
        }
    }
}

/// A select that also takes aggregates.
fn select_parts(builder: &mut Builder, condition: Value, yes: Value, no: Value) -> Value {
    let ty = builder.type_of(yes);
    if builder.function[yes].op == Op::Undefined || builder.function[no].op == Op::Undefined {
        return if builder.function[yes].op == Op::Undefined { no } else { yes };
    }
    if !builder.module.types.is_aggregate(ty) {
        return builder.select(condition, yes, no);
    }
    let pairs = builder.parts(yes).into_iter().zip(builder.parts(no));
    let parts: Values = pairs.map(|(yes, no)| select_parts(builder, condition, yes, no)).collect();
    builder.construct(ty, &parts)
}
