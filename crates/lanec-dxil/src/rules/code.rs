//! The rules on where an operation may stand, and on what it may work on.

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    Access, AddressSpace, Construct, Dimension, EntryPoint, Function, GlobalKind, ImageOperands,
    Interpolation, Module, Op, Region, Stage, SystemValue, Traits, TypeData, Value, Varying,
};

use super::{Verdict, refuse};
use crate::model::Demands;

pub(super) fn check(
    module: &Module,
    entry: &EntryPoint,
    is_library: bool,
    demands: &mut Demands,
) -> Verdict {
    for id in [entry.function].into_iter().chain(entry.modes.patch_function) {
        let mut checker = Checker {
            module,
            entry,
            function: &module.functions[id],
            is_library,
            demands,
            has_mesh_call: false,
            is_sized_at_exits: SecondaryMap::new(),
            open: Vec::new(),
            is_left: SecondaryMap::new(),
            sent_records: Vec::new(),
        };
        checker.region(Region::BODY, false)?;
    }
    Ok(())
}

struct Checker<'a> {
    module: &'a Module,
    entry: &'a EntryPoint,
    function: &'a Function,
    is_library: bool,
    demands: &'a mut Demands,
    /// Whether `SetMeshOutputCounts` or `DispatchMesh` stands anywhere before.
    has_mesh_call: bool,
    /// For each construct, whether every exit so far comes after that call.
    is_sized_at_exits: SecondaryMap<Construct, Option<bool>>,
    /// The loops and other constructs around the instruction at hand.
    open: Vec<Construct>,
    is_left: SecondaryMap<Construct, bool>,
    /// The records that `OutputComplete` has sent on the way to the instruction at hand.
    sent_records: Vec<Value>,
}

impl Checker<'_> {
    /// `is_sized` says whether every path to here has called `SetMeshOutputCounts` or
    /// `DispatchMesh`.
    fn region(&mut self, region: Region, mut is_sized: bool) -> Verdict {
        let function = self.function;
        for (position, &value) in function[region].instructions.iter().enumerate() {
            let operation = &function[value];
            let span = function.span_of(value);
            match operation.op {
                op if op.has(Traits::CONSTRUCT) => is_sized = self.construct(value, is_sized)?,
                op if op.has(Traits::TERMINATOR) => self.terminator(value, is_sized)?,
                // Instr.MultipleSetMeshOutputCounts and Instr.NotOnceDispatchMesh
                Op::SetMeshCounts | Op::DispatchMesh => {
                    if std::mem::replace(&mut self.has_mesh_call, true) {
                        let message = "Direct3D allows only one call of `SetMeshOutputCounts` or \
                                       `DispatchMesh` in a shader";
                        return refuse(
                            span,
                            message,
                            "choose its arguments first, and then call it",
                        );
                    }
                    is_sized = true;
                }
                // Instr.MissingSetMeshOutputCounts and Instr.NonDominatingSetMeshOutputCounts
                Op::Store
                    if self.entry.stage == Stage::Mesh
                        && !is_sized
                        && self.writes_output(value) =>
                {
                    is_sized =
                        self.sets_counts_in_this_block(&function[region].instructions[position..]);
                    if !is_sized {
                        let message = "this output may be written before `SetMeshOutputCounts`";
                        return refuse(span, message, "call that first, on every path to here");
                    }
                }
                _ => self.operation(value)?,
            }
        }
        Ok(())
    }

    fn writes_output(&self, store: Value) -> bool {
        let pointer = self.function[self.function.operands(store)[0]].ty;
        self.module.types.space(pointer) == Some(AddressSpace::Output)
    }

    /// The validator does not mind the order within one basic block.
    fn sets_counts_in_this_block(&self, instructions: &[Value]) -> bool {
        let ops = instructions.iter().map(|&value| self.function[value].op);
        ops.take_while(|op| !op.has(Traits::CONSTRUCT)).any(|op| op == Op::SetMeshCounts)
    }

    fn construct(
        &mut self,
        value: Value,
        is_sized: bool,
    ) -> Result<bool, Box<lanec_source::Diagnostic>> {
        let construct = self.function[value].construct();
        self.open.push(construct);
        for &region in &self.function[construct].regions {
            let sent = self.sent_records.len();
            self.region(region, is_sized)?;
            self.sent_records.truncate(sent);
        }
        self.open.pop();
        // Flow.DeadLoop
        if self.function[value].op == Op::Loop && !self.is_left[construct] {
            let message = "this loop never ends, which Direct3D does not allow";
            refuse(self.function.span_of(value), message, "give it a condition or a `break`")?;
        }
        Ok(self.is_sized_at_exits[construct].unwrap_or(true))
    }

    fn terminator(&mut self, value: Value, is_sized: bool) -> Verdict {
        let operation = &self.function[value];
        let target = operation.op.is_jump().then(|| operation.construct());
        for &construct in self.open.iter().rev() {
            self.is_left[construct] |= Some(construct) != target || operation.op == Op::Exit;
            if Some(construct) == target {
                break;
            }
        }
        match (operation.op, target) {
            (Op::Exit, Some(construct)) => {
                *self.is_sized_at_exits[construct].get_or_insert(true) &= is_sized;
                Ok(())
            }
            // Instr.NonDominatingDispatchMesh
            (Op::Return, _) if self.entry.stage == Stage::Amplification && !is_sized => refuse(
                self.entry.span,
                "an amplification shader must call `DispatchMesh` on every path",
                "to launch nothing, call it with a count of 0",
            ),
            _ => Ok(()),
        }
    }

    fn operation(&mut self, value: Value) -> Verdict {
        let operation = &self.function[value];
        let span = self.function.span_of(value);
        match operation.op {
            // Instr.NodeRecordHandleUseAfterComplete
            _ if !self.sent_records.is_empty() && self.uses_sent_records(value) => refuse(
                span,
                "these records have been sent already",
                "call `OutputComplete` after their last use",
            ),
            Op::SendRecords => {
                self.sent_records.push(self.function.operands(value)[0]);
                Ok(())
            }
            Op::Derivative => self.check_quads(value),
            Op::ImageSample | Op::ImageLevelOfDetail => {
                self.check_quads(value)?;
                self.check_sample(value)
            }
            Op::ImageSampleLevel => self.check_sample(value),
            Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset => {
                self.check_interpolation(value)
            }
            // Sm.ROVOnlyInPS
            Op::Resource if self.entry.stage != Stage::Pixel && !self.is_library => {
                let access = match self.module.types[operation.ty] {
                    TypeData::Buffer(buffer) => buffer.access,
                    TypeData::Image(image) => image.access,
                    _ => Access::Read,
                };
                if access == Access::RasterizerOrdered {
                    let message = "only a pixel shader can use a rasteriser-ordered view";
                    return refuse(span, message, "declare it with the `RW` type");
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn uses_sent_records(&self, value: Value) -> bool {
        let is_step = |op| matches!(op, Op::Member | Op::Element | Op::RecordAddress);
        self.function.operands(value).first().is_some_and(|&first| {
            self.sent_records.contains(&first)
                || is_step(self.function[first].op) && self.uses_sent_records(first)
        })
    }

    /// Sm.IncompatibleThreadGroupDim.
    fn check_quads(&self, derivative: Value) -> Verdict {
        match self.entry.modes.group_size.filter(|_| self.entry.stage.has_groups()) {
            None => Ok(()),
            Some([x, 1, 1]) if x % 4 == 0 => Ok(()),
            Some([x, y, _]) if x % 2 == 0 && y % 2 == 0 => Ok(()),
            Some([x, y, z]) => refuse(
                self.function.span_of(derivative),
                format!("a group of {x} by {y} by {z} threads has no quads for this derivative"),
                "make x and y even, or x a multiple of 4 with y and z 1",
            ),
        }
    }

    /// Instr.SamplerModeForLOD, Instr.ResourceKindForSampleC and Instr.SampleCompType.
    fn check_sample(&mut self, sample: Value) -> Verdict {
        let types = &self.module.types;
        let function = self.function;
        let (handle, given) = ImageOperands::unpack(function, sample);
        let TypeData::Image(image) = types[function[handle].ty] else { return Ok(()) };
        let span = function.span_of(sample);
        let sampler = given.sampler.map(|sampler| &types[function[sampler].ty]);
        if function[sample].op == Op::ImageLevelOfDetail {
            if sampler == Some(&TypeData::Sampler { comparison: true }) {
                self.demands.require(8, "a level of detail from a comparison sampler", span);
            }
            return Ok(());
        }
        let texel = types.component_type(image.texel);
        match given.compare {
            _ if texel.bits() == 64 => {
                refuse(span, "a texture of 64-bit numbers cannot be sampled", "use `Load`")
            }
            Some(_) if image.dimension == Dimension::D3 => {
                refuse(span, "a `Texture3D` cannot be compared with", "use a `Texture2DArray`")
            }
            Some(_) if !texel.is_float() => refuse(
                span,
                "a texture of integers cannot be compared with",
                "give it float texels",
            ),
            _ => Ok(()),
        }
    }

    /// Instr.EvalInterpolationMode and Instr.CannotPullPosition.
    fn check_interpolation(&self, value: Value) -> Verdict {
        let span = self.function.span_of(value);
        match self.varying_at(self.function.operands(value)[0]) {
            Some(input) if input.system_value == Some(SystemValue::Position) => refuse(
                span,
                "the position cannot be interpolated anew",
                "pass it as a plain input too",
            ),
            Some(input) if input.interpolation == Interpolation::Flat => refuse(
                span,
                format!("`{}` is not interpolated", input.semantic),
                "remove its `nointerpolation`",
            ),
            _ => Ok(()),
        }
    }

    fn varying_at(&self, mut pointer: Value) -> Option<&Varying> {
        while self.function[pointer].op != Op::Address {
            pointer = *self.function.operands(pointer).first()?;
        }
        match &self.module.globals[self.function[pointer].global()].kind {
            GlobalKind::Varying(varying) => Some(varying),
            _ => None,
        }
    }
}
