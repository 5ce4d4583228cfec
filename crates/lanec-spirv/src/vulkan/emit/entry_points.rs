//! Entry points: their functions, interfaces and execution modes.

use lanec_ir::{
    Domain, EntryPoint, GlobalKind, Partitioning, Primitive, Sampling, Stage, SystemValue, Type,
};
use spirv::{
    BuiltIn, Capability, ExecutionMode as Mode, ExecutionModel as Model, Op, Scope, StorageClass,
};

use super::stages::GROUP_STAGES;
use super::{Entry, Shader};
use crate::vulkan::assign_slots;
use crate::vulkan::{Options, has_nvidia_meshes, names_extension};
use crate::writer::{Id, Version, Words};

fn model(stage: Stage, options: &Options) -> Option<(Model, Capability)> {
    let rays = if names_extension(options, "SPV_NV_ray_tracing")
        && !names_extension(options, "SPV_KHR_ray_tracing")
    {
        Capability::RayTracingNV
    } else {
        Capability::RayTracingKHR
    };
    Some(match stage {
        Stage::Amplification if has_nvidia_meshes(options) => {
            (Model::TaskNV, Capability::MeshShadingNV)
        }
        Stage::Mesh if has_nvidia_meshes(options) => (Model::MeshNV, Capability::MeshShadingNV),
        Stage::Node => (Model::GLCompute, Capability::ShaderEnqueueAMDX),
        Stage::Compute => (Model::GLCompute, Capability::Shader),
        Stage::Vertex => (Model::Vertex, Capability::Shader),
        Stage::Hull => (Model::TessellationControl, Capability::Tessellation),
        Stage::Domain => (Model::TessellationEvaluation, Capability::Tessellation),
        Stage::Geometry => (Model::Geometry, Capability::Geometry),
        Stage::Pixel => (Model::Fragment, Capability::Shader),
        Stage::Amplification => (Model::TaskEXT, Capability::MeshShadingEXT),
        Stage::Mesh => (Model::MeshEXT, Capability::MeshShadingEXT),
        Stage::RayGeneration => (Model::RayGenerationKHR, rays),
        Stage::Intersection => (Model::IntersectionKHR, rays),
        Stage::AnyHit => (Model::AnyHitKHR, rays),
        Stage::ClosestHit => (Model::ClosestHitKHR, rays),
        Stage::Miss => (Model::MissKHR, rays),
        Stage::Callable => (Model::CallableKHR, rays),
        Stage::Kernel => return None,
    })
}

impl<'m> Shader<'m> {
    pub(super) fn entry_point(&mut self, entry: &'m EntryPoint) {
        let options = self.flavour.options;
        (self.span, self.flavour.entry) = (entry.span, Entry::new(entry));
        let Some((model, capability)) = model(entry.stage, options) else {
            self.error("a kernel cannot be compiled for Vulkan");
            return;
        };
        self.require(capability);
        self.require_all(&entry.modes.requirements);
        match assign_slots(self.module, entry, options) {
            Ok(slots) => self.flavour.entry.slots.extend(slots),
            Err(errors) => {
                errors.into_iter().for_each(|error| _ = self.report(error));
                return;
            }
        }
        self.declare_interface(entry);
        entry.modes.node.iter().for_each(|node| self.declare_ports(node));
        let id = self.stage_function(entry);
        self.span = entry.span;
        if options.preserve_bindings {
            self.preserve_bindings();
        }
        if options.preserve_interface {
            self.preserve_push_constants();
        }
        self.name(id, &entry.name);

        let is_listed = |class| {
            self.version >= Version(4)
                || matches!(class, StorageClass::Input | StorageClass::Output)
        };
        let interface: Words = self
            .flavour
            .entry
            .variables
            .iter()
            .filter(|each| is_listed(each.1))
            .map(|each| each.0)
            .collect();
        let name =
            options.entry_point_name.as_ref().filter(|_| self.module.entry_points.len() == 1);
        self.sections.entry_points.push_text(
            Op::EntryPoint,
            &[model as u32, id],
            name.unwrap_or(&entry.name),
            &interface,
        );
        self.stage_modes(id, entry);
        self.common_modes(id, entry);
        entry.modes.node.iter().for_each(|node| self.node_modes(id, node));
        self.inline_modes(id, &entry.modes.inline_modes);
    }

    /// Declares what must be there even if the code never touches it.
    fn declare_interface(&mut self, entry: &EntryPoint) {
        for &global in &entry.interface {
            let is_needed = match &self.module.globals[global].kind {
                GlobalKind::Varying(varying) => {
                    // Such an input makes the shader run once for each sample.
                    let is_per_sample = varying.system_value == Some(SystemValue::SampleIndex)
                        || varying.sampling == Sampling::Sample;
                    varying.is_output || is_per_sample && entry.stage == Stage::Pixel
                }
                _ => true,
            };
            if is_needed || self.flavour.options.preserve_interface && !self.is_withheld(global) {
                self.span = self.module.globals[global].span;
                self.global_place(global);
            }
        }
    }

    fn stage_function(&mut self, entry: &EntryPoint) -> Id {
        self.callees_of(entry.functions());
        let functions = &self.module.functions;
        let main = self.procedure(|writer| writer.shader_body(&functions[entry.function], &[]));
        let patch = entry
            .modes
            .patch_function
            .map(|patch| self.procedure(|writer| writer.shader_body(&functions[patch], &[])));
        let orders_pixels = self.flavour.entry.orders_pixels;
        if patch.is_none() && !orders_pixels {
            return main;
        }
        self.span = entry.span;
        self.procedure(|writer| {
            let void = writer.ty(Type::VOID);
            if orders_pixels {
                writer.require_stage("use a rasterizer-ordered resource", &[Stage::Pixel]);
                writer.effect(Op::BeginInvocationInterlockEXT, &[]);
            }
            writer.value(Op::FunctionCall, void, &[main]);
            if orders_pixels {
                writer.effect(Op::EndInvocationInterlockEXT, &[]);
            }
            if let Some(patch) = patch {
                let [all, alone] =
                    [Scope::Workgroup, Scope::Invocation].map(|scope| writer.word(scope as u32));
                effect!(writer, ControlBarrier, all, alone, writer.word(0));
                let word = writer.ty(Type::I32);
                let control_point = writer.load_built_in(BuiltIn::InvocationId, word);
                let is_first =
                    value!(writer, IEqual, writer.ty(Type::BOOL), control_point, writer.word(0));
                writer.when(is_first, |writer| _ = writer.value(Op::FunctionCall, void, &[patch]));
            }
            writer.terminate(Op::Return, &[]);
        })
    }

    /// A mode that the source names by number takes the place of lanec's own.
    pub(super) fn mode(&mut self, id: Id, mode: Mode, operands: &[u32]) {
        let replaces = |number: u32| {
            number == mode as u32 || (number, mode) == (Mode::LocalSizeId as u32, Mode::LocalSize)
        };
        if self.flavour.entry.point.modes.inline_modes.iter().any(|it| replaces(it.number)) {
            return;
        }
        self.sections.execution_modes.push_parts(Op::ExecutionMode, &[id, mode as u32], operands);
    }

    fn stage_modes(&mut self, id: Id, entry: &EntryPoint) {
        let modes = &entry.modes;
        let by_output = |choices: [Mode; 3]| match modes.output_primitive {
            Some(Primitive::Point) | None => choices[0],
            Some(Primitive::Line) => choices[1],
            Some(_) => choices[2],
        };
        if matches!(entry.stage, Stage::Hull | Stage::Geometry | Stage::Mesh) {
            self.mode(id, Mode::OutputVertices, &[modes.output_vertices.unwrap_or(1).max(1)]);
        }
        if GROUP_STAGES.contains(&entry.stage) {
            let size = modes.group_size.unwrap_or([1; 3]);
            self.mode(id, Mode::LocalSize, &size);
            let needs_squares = self.flavour.entry.reads_quads && modes.has_square_quads();
            if self.flavour.entry.takes_derivatives || needs_squares {
                self.derivative_groups(id, size);
            }
        }
        match entry.stage {
            Stage::Pixel => self.pixel_modes(id, entry),
            Stage::Hull | Stage::Domain => self.tessellation_modes(id, entry),
            Stage::Geometry => {
                let vertices =
                    modes.input_primitive.map(|primitive| [1, 2, 3, 4, 6][primitive as usize]);
                let input = match vertices.or(modes.input_vertices) {
                    Some(1) => Mode::InputPoints,
                    Some(2) => Mode::InputLines,
                    Some(3) => Mode::Triangles,
                    Some(4) => Mode::InputLinesAdjacency,
                    Some(6) => Mode::InputTrianglesAdjacency,
                    _ => {
                        self.error("in Vulkan a geometry shader takes 1, 2, 3, 4 or 6 vertices");
                        return;
                    }
                };
                self.mode(id, Mode::Invocations, &[modes.instances.unwrap_or(1)]);
                self.mode(id, input, &[]);
                self.mode(
                    id,
                    by_output([
                        Mode::OutputPoints,
                        Mode::OutputLineStrip,
                        Mode::OutputTriangleStrip,
                    ]),
                    &[],
                );
            }
            Stage::Mesh => {
                self.mode(
                    id,
                    Mode::OutputPrimitivesEXT,
                    &[modes.output_primitives.unwrap_or(1).max(1)],
                );
                self.mode(
                    id,
                    by_output([Mode::OutputPoints, Mode::OutputLinesEXT, Mode::OutputTrianglesEXT]),
                    &[],
                );
            }
            _ => {}
        }
    }

    fn derivative_groups(&mut self, id: Id, [x, y, z]: [u32; 3]) {
        let (mode, capability) = if x % 4 == 0 && (y, z) == (1, 1) {
            (Mode::DerivativeGroupLinearKHR, Capability::ComputeDerivativeGroupLinearKHR)
        } else if x % 2 == 0 && y % 2 == 0 {
            (Mode::DerivativeGroupQuadsKHR, Capability::ComputeDerivativeGroupQuadsKHR)
        } else {
            self.error("derivatives need a group of one row that is a multiple of 4, or of even width and height");
            return;
        };
        let khronos = "SPV_KHR_compute_shader_derivatives";
        let nvidia = "SPV_NV_compute_shader_derivatives";
        self.require_extension(if self.allows(nvidia) && !self.allows(khronos) {
            nvidia
        } else {
            khronos
        });
        self.require(capability);
        self.mode(id, mode, &[]);
    }

    fn pixel_modes(&mut self, id: Id, entry: &EntryPoint) {
        self.mode(id, Mode::OriginUpperLeft, &[]);
        if entry.modes.early_depth_stencil || entry.modes.post_depth_coverage {
            self.mode(id, Mode::EarlyFragmentTests, &[]);
        }
        if entry.modes.post_depth_coverage {
            self.require(Capability::SampleMaskPostDepthCoverage);
            self.mode(id, Mode::PostDepthCoverage, &[]);
        }
        if self.flavour.entry.orders_pixels {
            self.require(Capability::FragmentShaderPixelInterlockEXT);
            self.mode(id, Mode::PixelInterlockOrderedEXT, &[]);
        }
        for &global in &entry.interface {
            let GlobalKind::Varying(varying) = &self.module.globals[global].kind else { continue };
            let numbered = varying.numbered_builtin.and_then(BuiltIn::from_u32);
            let modes: &[Mode] = match varying.system_value {
                _ if numbered == Some(BuiltIn::FragDepth) => &[Mode::DepthReplacing],
                Some(SystemValue::Depth) => &[Mode::DepthReplacing],
                Some(SystemValue::DepthGreaterEqual) => &[Mode::DepthReplacing, Mode::DepthGreater],
                Some(SystemValue::DepthLessEqual) => &[Mode::DepthReplacing, Mode::DepthLess],
                Some(SystemValue::StencilRef) => &[Mode::StencilRefReplacingEXT],
                _ => &[],
            };
            modes.iter().for_each(|&mode| self.mode(id, mode, &[]));
        }
    }

    fn tessellation_modes(&mut self, id: Id, entry: &EntryPoint) {
        let modes = &entry.modes;
        let domain = modes.domain.map(|domain| match domain {
            Domain::Isoline => Mode::Isolines,
            Domain::Triangle => Mode::Triangles,
            Domain::Quad => Mode::Quads,
        });
        let spacing = modes.partitioning.map(|partitioning| match partitioning {
            Partitioning::FractionalEven => Mode::SpacingFractionalEven,
            Partitioning::FractionalOdd => Mode::SpacingFractionalOdd,
            // Direct3D's tessellator treats the two alike, and leaves rounding to a power of two to
            // the shader.
            Partitioning::Integer | Partitioning::PowerOfTwo => Mode::SpacingEqual,
        });
        let output = match modes.output_primitive {
            Some(Primitive::Point) => Some(Mode::PointMode),
            Some(Primitive::Triangle) => {
                Some(if modes.clockwise { Mode::VertexOrderCw } else { Mode::VertexOrderCcw })
            }
            _ => None,
        };
        [domain, spacing, output].into_iter().flatten().for_each(|mode| self.mode(id, mode, &[]));
    }

    fn common_modes(&mut self, id: Id, entry: &EntryPoint) {
        let includes_helpers = entry.modes.waves_include_helpers && entry.stage == Stage::Pixel;
        if includes_helpers {
            self.require(Capability::QuadControlKHR);
            self.mode(id, Mode::RequireFullQuadsKHR, &[]);
        }
        if self.flavour.options.maximal_reconvergence
            || entry.modes.maximal_reconvergence
            || includes_helpers
        {
            self.declare_extension("SPV_KHR_maximal_reconvergence");
            self.mode(id, Mode::MaximallyReconvergesKHR, &[]);
        }
        if entry.modes.flushes_denormals {
            self.require(Capability::DenormFlushToZero);
            self.mode(id, Mode::DenormFlushToZero, &[32]);
        }
        if entry.modes.keeps_denormals {
            self.require(Capability::DenormPreserve);
            self.mode(id, Mode::DenormPreserve, &[32]);
        }
        for (width, capability) in
            [(16, Capability::Float16), (32, Capability::Shader), (64, Capability::Float64)]
        {
            if self.flavour.options.strict_floats && self.has(capability) {
                self.require(Capability::SignedZeroInfNanPreserve);
                self.mode(id, Mode::SignedZeroInfNanPreserve, &[width]);
            }
        }
    }
}
