//! The rules of Vulkan and the limits of SPIR-V that a source can break. Each is checked as the IR
//! is written, since only what an entry point uses counts.
//!
//! See
//! <https://docs.vulkan.org/spec/latest/appendices/spirvenv.html#spirvenv-module-validation-standalone>
//! and <https://registry.khronos.org/SPIR-V/specs/unified1/SPIRV.html#_universal_limits>.

use lanec_ir::{self as ir, Global, Stage, Type, TypeData, Varying};
use lanec_source::Diagnostic;
use spirv::{BuiltIn, Capability, StorageClass};

use super::Shader;
use super::built_ins::RAY_STAGES;
use super::stages::GROUP_STAGES;
use crate::vulkan::Slot;
use crate::writer::Id;

/// What is counted, the most that SPIR-V allows, and what to do about more.
pub(super) struct Limit(&'static str, usize, &'static str);

pub(super) const CASES: Limit =
    Limit("cases in a `switch`", 16_383, "split it into several by ranges of the selector");
pub(super) const MEMBERS: Limit =
    Limit("members in a struct", 16_383, "gather some into an array or an inner struct");
pub(super) const NESTING: Limit = Limit(
    "branches and loops within each other",
    1023,
    "turn a chain of `else if` into a `switch`",
);

/// `None` for an operation that any stage may have.
fn stages_with(op: ir::Op) -> Option<(&'static str, &'static [Stage])> {
    use {Stage::*, ir::Op::*};
    Some(match op {
        Barrier => ("wait at a barrier", GROUP_STAGES),
        Discard => ("discard", &[Pixel]),
        InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => {
            ("interpolate", &[Pixel])
        }
        EmitVertex | EndPrimitive => ("write to a stream", &[Geometry]),
        SetMeshCounts => ("set the size of a mesh", &[Mesh]),
        DispatchMesh => ("dispatch a mesh", &[Amplification]),
        TraceRay => ("trace a ray", &[RayGeneration, ClosestHit, Miss]),
        CallShader => ("call a shader", &[RayGeneration, ClosestHit, Miss, Callable]),
        ReportHit => ("report a hit", &[Intersection]),
        IgnoreHit | AcceptHitAndEndSearch => ("ignore or accept a hit", &[AnyHit]),
        _ => return None,
    })
}

/// The type that a built-in must have.
#[derive(Clone, Copy)]
enum Form {
    Vector(Type, u32),
    Array(Type),
}

/// The type of a built-in that a source may name by its number, and the stages that read and that
/// write it. `None` for those of vendors, whose rules are the source's to keep. See
/// <https://docs.vulkan.org/spec/latest/chapters/interfaces.html#interfaces-builtin-variables>.
fn contract(built_in: BuiltIn) -> Option<(Form, &'static [Stage], &'static [Stage])> {
    use {BuiltIn::*, Form::*, Stage::*};
    let word = Vector(Type::I32, 1);
    let float = Vector(Type::F32, 1);
    let boolean = Vector(Type::BOOL, 1);
    Some(match built_in {
        Position => (Vector(Type::F32, 4), &[], &[Vertex, Domain, Geometry]),
        PointSize => (float, &[], &[Vertex, Domain, Geometry]),
        ClipDistance | CullDistance => (Array(Type::F32), &[Pixel], &[Vertex, Domain, Geometry]),
        VertexIndex | InstanceIndex | BaseVertex | BaseInstance => (word, &[Vertex], &[]),
        VertexId => (word, &[], &[]),
        InstanceId => (word, &[Intersection, AnyHit, ClosestHit], &[]),
        DrawIndex => (word, &[Vertex, Amplification, Mesh], &[]),
        PrimitiveId => {
            (word, &[Hull, Domain, Geometry, Pixel, Intersection, AnyHit, ClosestHit], &[Geometry])
        }
        InvocationId => (word, &[Hull, Geometry], &[]),
        PatchVertices => (word, &[Hull, Domain], &[]),
        Layer | ViewportIndex => (word, &[Pixel], &[Vertex, Domain, Geometry]),
        TessCoord => (Vector(Type::F32, 3), &[Domain], &[]),
        FragCoord => (Vector(Type::F32, 4), &[Pixel], &[]),
        PointCoord | SamplePosition => (Vector(Type::F32, 2), &[Pixel], &[]),
        BaryCoordKHR | BaryCoordNoPerspKHR => (Vector(Type::F32, 3), &[Pixel], &[]),
        FrontFacing | HelperInvocation | FullyCoveredEXT => (boolean, &[Pixel], &[]),
        SampleId | ShadingRateKHR => (word, &[Pixel], &[]),
        SampleMask => (Array(Type::I32), &[Pixel], &[Pixel]),
        FragDepth => (float, &[], &[Pixel]),
        FragStencilRefEXT => (word, &[], &[Pixel]),
        NumWorkgroups | WorkgroupId | LocalInvocationId | GlobalInvocationId => {
            (Vector(Type::I32, 3), GROUP_STAGES, &[])
        }
        WorkgroupSize => (Vector(Type::I32, 3), &[], &[]),
        LocalInvocationIndex | SubgroupId | NumSubgroups => (word, GROUP_STAGES, &[]),
        SubgroupSize | SubgroupLocalInvocationId | DeviceIndex => (word, Stage::ALL, &[]),
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
            (Vector(Type::I32, 4), Stage::ALL, &[])
        }
        _ => return None,
    })
}

impl Shader<'_> {
    pub(super) fn require_stage(&mut self, action: &str, stages: &[Stage]) {
        if !stages.contains(&self.stage()) && !self.flavour.entry.is_placeholder {
            self.error(format!("a shader of the {} stage cannot {action}", self.stage().name()));
        }
    }

    pub(super) fn check_stage(&mut self, op: ir::Op) {
        if let Some((action, stages)) = stages_with(op) {
            self.require_stage(action, stages);
        }
    }

    /// Checks that the entry point may have one more variable of a class.
    pub(super) fn check_class(&mut self, class: StorageClass) {
        let what = match class {
            StorageClass::Workgroup => {
                return self.require_stage("use group-shared memory", GROUP_STAGES);
            }
            StorageClass::PushConstant => "block of push constants",
            StorageClass::ShaderRecordBufferKHR => {
                self.require_stage("read a shader record", RAY_STAGES);
                "shader record"
            }
            StorageClass::HitAttributeKHR => "type of hit attributes",
            StorageClass::TaskPayloadWorkgroupEXT => "mesh payload",
            _ => return,
        };
        if self.has_variable_of(class) {
            self.error(format!("Vulkan allows an entry point only one {what}"));
        }
    }

    pub(super) fn has_variable_of(&self, class: StorageClass) -> bool {
        self.flavour.entry.variables.iter().any(|&(_, other)| other == class)
    }

    pub(super) fn check_limit(&mut self, Limit(what, most, help): Limit, count: usize) {
        if count > most {
            let message = format!("SPIR-V allows at most {most} {what}");
            self.report(Diagnostic::limit(self.span, message).with_help(help));
        }
    }

    /// Whether an input is a built-in that Vulkan does not give to this stage. It may be declared,
    /// so that two stages can share a struct, but not read (VUID-PointSize-PointSize-04314).
    pub(super) fn is_withheld(&self, global: Global) -> bool {
        self.stage() == Stage::Pixel
            && matches!(self.varying(global), Some((_, Slot::BuiltIn(BuiltIn::PointSize))))
    }

    /// An entry point may list a built-in only once (VUID-StandaloneSpirv-OpEntryPoint-09658).
    pub(super) fn check_single_type(&mut self, built_in: BuiltIn, class: StorageClass, ty: Id) {
        if *self.flavour.entry.built_ins.entry((built_in, class)).or_insert(ty) != ty {
            let message = format!("this shader has the built-in `{built_in:?}` in two types");
            let help = "use either its semantic or the variable that names it by number";
            self.report(Diagnostic::error(self.span, message).with_help(help));
        }
    }

    /// A source may ask for any capability, but these belong to OpenCL, or to modules that are yet to
    /// be linked.
    pub(super) fn check_capability(&mut self, number: u32) {
        use Capability::*;
        let Some(capability) = Capability::from_u32(number) else { return };
        if matches!(
            capability,
            Addresses
                | Linkage
                | Kernel
                | Vector16
                | Float16Buffer
                | ImageBasic
                | ImageReadWrite
                | ImageMipmap
                | Pipes
                | DeviceEnqueue
                | LiteralSampler
                | AtomicStorage
                | GenericPointer
                | SubgroupDispatch
                | NamedBarrier
                | PipeStorage
        ) {
            let message = format!("this module cannot have the capability `{capability:?}`");
            let help = "remove the `vk::ext_capability` that asks for it";
            self.report(Diagnostic::error(self.span, message).with_help(help));
        }
    }

    pub(super) fn check_varying(&mut self, global: Global) {
        if let Some((Varying { is_output: true, blend_index: Some(index), .. }, _)) =
            self.varying(global)
            && (self.stage() != Stage::Pixel || *index > 1)
        {
            let message = "`vk::index` is 0 or 1, and only for the outputs of a pixel shader";
            let error = Diagnostic::error(self.module.globals[global].span, message);
            self.report(error.with_help("use it to choose a source of dual-source blending"));
        }
        if self.is_withheld(global) {
            let error = Diagnostic::error(self.span, "Vulkan gives a pixel shader no `PointSize`");
            self.report(error.with_help("pass the size in a second, ordinary element"));
        } else if let Some((varying, Slot::BuiltIn(built_in))) = self.varying(global)
            && varying.numbered_builtin.is_some()
        {
            self.check_numbered_built_in(global, built_in, varying.is_output);
        }
    }

    fn check_numbered_built_in(&mut self, global: Global, built_in: BuiltIn, is_output: bool) {
        let data = &self.module.globals[global];
        let types = &self.module.types;
        // These stages hold a copy of such a built-in for each vertex or primitive, in an array.
        let has_copies = match self.stage() {
            Stage::Hull | Stage::Mesh if is_output => true,
            Stage::Hull | Stage::Domain | Stage::Geometry => !is_output,
            _ => false,
        };
        let Some((form, readers, writers)) = contract(built_in) else { return };
        if has_copies && types.is_aggregate(data.ty) {
            return;
        }
        let (action, stages) = if is_output { ("write", writers) } else { ("read", readers) };
        let (scalar, suffix, fits) = match form {
            Form::Vector(scalar, count) => {
                let fits =
                    (types.component_type(data.ty), types.components(data.ty)) == (scalar, count);
                (scalar, if count == 1 { String::new() } else { count.to_string() }, fits)
            }
            Form::Array(scalar) => {
                let fits = matches!(types[data.ty], TypeData::Array(it) if it.element == scalar);
                (scalar, "[N]".into(), fits)
            }
        };
        if !stages.contains(&self.stage()) {
            let stage = self.stage().name();
            let message = format!("in Vulkan the {stage} stage cannot {action} `{built_in:?}`");
            let help = "use this variable only in a stage that has the built-in";
            self.report(Diagnostic::error(data.span, message).with_help(help));
        } else if !fits {
            let scalar = match scalar {
                Type::BOOL => "bool",
                Type::F32 => "float",
                _ => "uint",
            };
            let message = format!("this is not the type that Vulkan gives `{built_in:?}`");
            let help = format!("declare it as `{scalar}{suffix}`");
            self.report(Diagnostic::error(data.span, message).with_help(help));
        }
    }
}
