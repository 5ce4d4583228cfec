//! Entry points: a function that reads the stage's inputs, runs the source's function and writes
//! the outputs.

use lanec_ir::{
    AddressSpace, Builtin, EntryPoint, Global, Modes, Module, Primitive, Rate, Stage, SystemValue,
    Type,
};
use lanec_source::Span;

use super::varying::Signature;
use super::{Lowerer, Operand, Place, Shared, Source, View};
use crate::select_entry::Selected;
use crate::tree::{DecorationData, Direction, FunctionId, Role, Storage, Variable, VariableId};
use crate::types::{ObjectKind, Ty};

/// With room for this many instructions, the arenas of a small shader never have to grow.
const TYPICAL_INSTRUCTIONS: usize = 768;

const MOST_STREAMS: u32 = 4;
const MOST_CONTROL_POINTS: u32 = 32;

/// What the entry point's functions find out about it.
#[derive(Clone, Default)]
pub(crate) struct Interface {
    pub(super) globals: Vec<Global>,
    pub(crate) modes: Modes,
    streams: u32,
    /// How many of the globals a hull shader's own function declared, once its patch function runs.
    pub(super) inherited_count: usize,
    has_payload: bool,
    /// The function of a hull shader that is not being made.
    pub(super) other_function: Option<FunctionId>,
    /// How many vertices each primitive of a mesh shader's `indices` names.
    index_components: Option<u32>,
}

impl Interface {
    pub(super) fn add(&mut self, global: Global) {
        if !self.globals.contains(&global) {
            self.globals.push(global);
        }
    }

    /// Adds what a function that is called has found.
    pub(super) fn include(&mut self, callee: &Interface) {
        callee.globals.iter().for_each(|&global| self.add(global));
        self.modes.requirements.add(&callee.modes.requirements);
        self.modes.inline_modes.extend_from_slice(&callee.modes.inline_modes);
    }

    /// Notes the capabilities and extensions that a declaration in use asks for.
    pub(super) fn require(&mut self, decorations: &DecorationData) {
        self.modes.requirements.add(&decorations.requirements);
    }
}

pub(super) fn lower(source: Source, module: &mut Module, shared: &mut Shared, selected: &Selected) {
    let function = &source.program.functions[selected.function];
    let mut interface = Interface { modes: selected.modes.clone(), ..Interface::default() };
    let mut wrap = |id: FunctionId| {
        shared.globals.table_of_value.clear();
        // Direct3D mangles the names of ray-tracing shaders, and of no others.
        let name = match selected.stage.traces_rays() {
            true => super::symbol(source, id, &selected.name),
            false if id == selected.function => selected.name.clone(),
            false => source.names.resolve(source.program.functions[id].name).to_owned(),
        };
        let mut lowerer = Lowerer::new(source, module, shared, name);
        lowerer.ir.reserve(TYPICAL_INSTRUCTIONS);
        (lowerer.stage, lowerer.is_per_patch) = (selected.stage, id != selected.function);
        lowerer.interface = std::mem::take(&mut interface);
        lowerer.interface.other_function =
            if lowerer.is_per_patch { Some(selected.function) } else { selected.patch_function };
        lowerer.interface.inherited_count = lowerer.interface.globals.len();
        lowerer.run_stage(id);
        interface = lowerer.interface;
        let wrapper = lowerer.ir.finish();
        module.functions.push(wrapper)
    };
    let wrapper = wrap(selected.function);
    let patch_function = selected.patch_function.map(&mut wrap);
    module.entry_points.push(EntryPoint {
        name: selected.name.clone(),
        function: wrapper,
        stage: selected.stage,
        interface: interface.globals,
        modes: Modes { patch_function, ..interface.modes },
        span: function.span,
    });
}

impl Lowerer<'_, '_> {
    fn run_stage(&mut self, id: FunctionId) {
        let function = &self.program.functions[id];
        (self.ir.span, self.ir.function.span) = (function.span, function.span);
        self.describe_stage(id);
        let parameters = function.parameters.iter().map(|&id| &self.program.variables[id]);
        for (ty, span) in
            parameters.map(|it| (it.ty, it.span)).chain([(function.result, function.span)])
        {
            if self.program.types.holds_long_vector(ty) {
                self.error(
                    span,
                    "a vector of more than four components cannot pass between stages",
                );
            }
        }
        self.initialize_statics(id);

        let result = (function.result != Ty::Void).then(|| {
            let signature = self.output_signature(&function.result_decorations);
            self.own_outputs(signature, function.result, function.result_order, function.name)
        });
        let mut outputs = Vec::new();
        let parameters = function.parameters.iter().enumerate();
        let places: Vec<Place> = parameters
            .map(|(at, &id)| {
                let of_node = self.node_parameter(function, &self.program.variables[id]);
                of_node.unwrap_or_else(|| self.stage_parameter(id, at, &mut outputs))
            })
            .collect();
        self.check_modes(function.span);

        let returned = self.inline(id, places, result.is_none() && outputs.is_empty());
        outputs.extend(
            result.map(|output| (output, Operand { place: returned, ty: function.result })),
        );
        for (output, value) in outputs {
            self.store(&output, value.ty, &value.place);
        }
        if let Some(attributes) =
            function.attributes.as_ref().filter(|it| !it.clip_planes.is_empty())
        {
            self.clip_by_planes(&attributes.clip_planes);
        }
    }

    fn output_signature<'d>(&self, decorations: &'d DecorationData) -> Signature<'d> {
        let signature = Signature::new(decorations, true, self.ir.span);
        match self.stage {
            Stage::Hull if self.is_per_patch => signature.at_rate(Rate::PerPatch, None),
            Stage::Hull => signature.at_rate(Rate::PerVertex, self.interface.modes.output_vertices),
            _ => signature,
        }
    }

    /// The outputs that this invocation writes, which in a hull shader are one control point's.
    fn own_outputs(
        &mut self,
        signature: Signature,
        ty: Ty,
        order: lanec_ir::Major,
        name: lanec_source::Symbol,
    ) -> Place {
        if matches!(self.stage, Stage::Compute | Stage::Geometry)
            || self.stage >= Stage::Amplification
        {
            self.error(
                self.ir.span,
                "a shader of this stage cannot return a value or have plain `out` parameters",
            );
            return self.allocate(ty, false);
        }
        let is_per_vertex = signature.rate == Rate::PerVertex;
        let outputs = self.varyings(signature, ty, order, name);
        if !is_per_vertex {
            return outputs;
        }
        let point = self.ir.builtin(Builtin::ControlPoint, Type::I32);
        self.vertex(&outputs, point)
    }

    fn stage_parameter(
        &mut self,
        id: VariableId,
        position: usize,
        outputs: &mut Vec<(Place, Operand)>,
    ) -> Place {
        let parameter = &self.program.variables[id];
        let Variable { ty, order, name, span, .. } = *parameter;
        self.ir.span = span;
        if self.stage.traces_rays() {
            return self.ray_parameter(id, position);
        }
        if let Some(place) = self.structured_parameter(parameter) {
            return if parameter.needs_address { place } else { self.bind_input(id, &place) };
        }
        let input = (parameter.storage != Storage::Parameter(Direction::Out)).then(|| {
            let rate = if self.stage == Stage::Domain { Rate::PerPatch } else { Rate::Single };
            let signature = Signature::new(&parameter.decorations, false, span).at_rate(rate, None);
            self.varyings(signature, ty, order, name)
        });
        let place = match input {
            Some(input) if parameter.storage == Storage::Parameter(Direction::In) => {
                return self.bind_input(id, &input);
            }
            Some(input) => self.duplicate(&input, ty, false),
            None => self.allocate(ty, false),
        };
        let signature = self.output_signature(&parameter.decorations);
        let output = self.own_outputs(signature, ty, order, name);
        outputs.push((output, Operand { place: place.clone(), ty }));
        place
    }

    /// A patch, a stream, a primitive's vertices, or a mesh shader's payload or outputs.
    fn structured_parameter(&mut self, parameter: &Variable) -> Option<Place> {
        let types = &self.program.types;
        let Variable { ty, order, name, span, .. } = *parameter;
        let object = types.object(ty);
        let role = parameter.decorations.role;
        let count =
            object.map(|patch| patch.number).or(types.array(ty).and_then(|array| array.length));
        let modes = &mut self.interface.modes;
        let (is_allowed, is_output, rate) = match (object.map(|object| object.kind), role) {
            (Some(ObjectKind::Stream(primitive)), _) if self.stage == Stage::Geometry => {
                let earlier = modes.output_primitive.replace(primitive);
                let index = self.interface.streams;
                self.interface.streams += 1;
                let are_points = earlier == Some(Primitive::Point) && primitive == Primitive::Point;
                if index >= MOST_STREAMS || index > 0 && !are_points {
                    self.error(span, format!("a geometry shader has one stream, or up to {MOST_STREAMS} that are all `PointStream`s"));
                }
                let signature = Signature {
                    stream: index,
                    ..Signature::new(&parameter.decorations, true, span)
                };
                let outputs = self.varyings(signature, types.part(ty, 0), order, name);
                return Some(View::Stream { index, outputs }.into());
            }
            (_, Some(Role::Payload)) if self.stage == Stage::Mesh => {
                if std::mem::replace(&mut self.interface.has_payload, true) {
                    self.error(span, "a mesh shader has only one payload");
                }
                self.check_payload(ty, span);
                let (global, memory) = self.exchange_variable(AddressSpace::TaskPayload, ty);
                self.interface.globals.push(global);
                return Some(Place::Memory(super::Memory { is_read_only: true, ..memory }));
            }
            (Some(ObjectKind::InputPatch), _) => {
                modes.input_vertices = count;
                (matches!(self.stage, Stage::Hull | Stage::Geometry), false, Rate::PerVertex)
            }
            (Some(ObjectKind::OutputPatch), _) if self.stage == Stage::Domain => {
                modes.input_vertices = count;
                (true, false, Rate::PerVertex)
            }
            (Some(ObjectKind::OutputPatch), _) => (self.is_per_patch, true, Rate::PerVertex),
            (_, Some(Role::Primitive(primitive))) => {
                let agrees =
                    modes.input_primitive.replace(primitive).is_none_or(|it| it == primitive);
                let vertices = [1, 2, 3, 4, 6][primitive as usize];
                (
                    self.stage == Stage::Geometry && agrees && count == Some(vertices),
                    false,
                    Rate::PerVertex,
                )
            }
            (_, Some(Role::Vertices)) => {
                modes.output_vertices = count;
                (self.stage == Stage::Mesh, true, Rate::PerVertex)
            }
            (_, Some(Role::Primitives | Role::Indices)) => {
                let agrees = std::mem::replace(&mut modes.output_primitives, count)
                    .is_none_or(|other| Some(other) == count);
                if role == Some(Role::Indices) {
                    self.interface.index_components =
                        Some(types.contents(types.part(ty, 0)).numbers);
                }
                (self.stage == Stage::Mesh && agrees, true, Rate::PerPrimitive)
            }
            (None, None) => return None,
            _ => (false, false, Rate::Single),
        };
        if object.is_some_and(|patch| patch.number > MOST_CONTROL_POINTS) {
            self.error(span, format!("a patch has at most {MOST_CONTROL_POINTS} control points"));
        }
        if !is_allowed || count.is_none() {
            self.error(span, "this parameter does not suit the shader's stage or its primitive");
            self.is_abandoned = true;
            return Some(self.undefined(ty));
        }
        let mut signature =
            Signature::new(&parameter.decorations, is_output, span).at_rate(rate, count);
        signature.system_value =
            (role == Some(Role::Indices)).then_some(SystemValue::PrimitiveIndices);
        Some(View::Vertices(self.varyings(signature, types.part(ty, 0), order, name)).into())
    }

    fn ray_parameter(&mut self, id: VariableId, position: usize) -> Place {
        let parameter = &self.program.variables[id];
        let space = match (self.stage, position, parameter.ty) {
            (Stage::AnyHit | Stage::ClosestHit | Stage::Miss, 0, Ty::Struct(_)) => {
                AddressSpace::IncomingRayPayload
            }
            (Stage::AnyHit | Stage::ClosestHit, 1, Ty::Struct(_)) => AddressSpace::HitAttribute,
            (Stage::Callable, 0, Ty::Struct(_)) => AddressSpace::IncomingCallableData,
            _ => {
                self.error(
                    parameter.span,
                    "a ray-tracing shader takes only its payload and attributes, as structs",
                );
                self.is_abandoned = true;
                return self.undefined(parameter.ty);
            }
        };
        self.check_payload(parameter.ty, parameter.span);
        let is_read_only = parameter.storage == Storage::Parameter(Direction::In);
        match space {
            // DXC takes any direction for Vulkan.
            _ if self.options.target.follows_vulkan() => {}
            AddressSpace::HitAttribute if is_read_only => {}
            AddressSpace::HitAttribute => {
                self.error(parameter.span, "the attributes must be an `in` parameter")
            }
            _ if parameter.storage == Storage::Parameter(Direction::InOut) => {}
            _ => self.error(parameter.span, "the payload must be an `inout` parameter"),
        }
        let (global, memory) = self.exchange_variable(space, parameter.ty);
        self.interface.globals.push(global);
        if is_read_only {
            let value = self.snapshot(&Place::Memory(memory), parameter.ty);
            return self.bind_input(id, &value);
        }
        Place::Memory(memory)
    }

    pub(crate) fn check_payload(&mut self, ty: Ty, span: Span) {
        if self.program.types.contents(ty).objects > 0 {
            self.error(
                span,
                "what passes between shaders holds only numbers, so pass a resource's index",
            );
        }
    }

    /// What only the parameters can say.
    fn check_modes(&mut self, span: Span) {
        let modes = &self.interface.modes;
        let complaint = match self.stage {
            Stage::Mesh
                if self.interface.index_components.is_some_and(|components| {
                    Some(components) != modes.output_primitive.map(|primitive| primitive as u32 + 1)
                }) =>
            {
                "the `indices` must have one component for each vertex of the `outputtopology`"
            }
            Stage::Geometry
                if modes.input_primitive.is_none() && modes.input_vertices.is_none() =>
            {
                "a geometry shader needs an input marked `point`, `line`, `triangle`, `lineadj` or `triangleadj`"
            }
            Stage::Geometry if modes.output_primitive.is_none() => {
                "a geometry shader needs an output stream"
            }
            Stage::Mesh
                if modes.output_vertices.is_some() != modes.output_primitives.is_some()
                    && self.options.target.follows_vulkan() =>
            {
                "a mesh shader needs both its `vertices` and its `indices`"
            }
            Stage::Node
                if modes
                    .node
                    .as_ref()
                    .is_some_and(|node| node.most_grid.is_some() && node.input.is_none()) =>
            {
                "with `NodeMaxDispatchGrid`, a node needs an input whose record gives the grid"
            }
            Stage::Mesh
                if !matches!(
                    modes.output_primitive,
                    Some(Primitive::Point | Primitive::Line | Primitive::Triangle)
                ) =>
            {
                "a mesh shader needs an `outputtopology` attribute"
            }
            _ => return,
        };
        self.error(span, complaint);
    }
}
