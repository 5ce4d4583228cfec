//! Writes the instructions and declarations that only shaders have.
//!
//! A handle or a pointer has no result of its own. Each use follows it back to its variable and
//! makes one access chain there, and a variable is declared at its first use, so what is unused
//! leaves no trace.

mod block_types;
mod built_ins;
mod control_flow;
mod debug_declarations;
mod debug_info;
mod descriptors;
mod entry_points;
mod half_words;
mod image_types;
mod images;
mod inline_spirv;
mod math;
mod matrices;
mod memory;
mod memory_model;
mod nodes;
mod nvidia_meshes;
mod raw_memory;
mod rays;
mod reshaped;
mod routines;
mod rules;
mod stages;
mod synchronization;
mod varyings;
mod waves;

use lanec_ir::{
    AddressSpace, EntryPoint, Flags, FunctionId, Global, Module, Op, Region, Stage, Type, TypeData,
    Value, Values,
};
use lanec_source::{DebugSources, Diagnostic};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{AddressingModel, BuiltIn, Capability, Decoration, MemoryModel, StorageClass};

use self::block_types::{Form, Stored};
use self::control_flow::Flow;
use self::descriptors::{Source, View};
use super::products::Products;
use super::usage::Usage;
use super::{Bindings, Options, Slot};
use crate::writer::{Flavour, Id, Version, Writer, pieces_of_text};

type Shader<'m> = Writer<'m, Vulkan<'m>>;

pub(super) struct Vulkan<'m> {
    options: &'m Options,
    usage: &'m Usage,
    bindings: &'m Bindings,
    has_memory_model: bool,
    stored_types: FxHashMap<(Type, Form), Stored>,
    block_types: FxHashMap<(Type, View), Stored>,
    variables: FxHashMap<Variable, Id>,
    /// The first variable of each buffer, and whether it has been marked as one of several.
    first_views: FxHashMap<Source, (Id, bool)>,
    /// The functions of other modules that are called.
    imports: FxHashMap<FunctionId, Id>,
    entry: Entry<'m>,
    /// The functions to which scopes and variables will be added, and the marks of the next one.
    written: Vec<debug_info::Written<'m>>,
    marks: Option<Vec<debug_info::Mark>>,
    /// Of the function being written, as are the two after it.
    flow: Flow,
    products: Products,
    /// Those that its regions have made from columns.
    matrices: FxHashMap<(Region, Values), Id>,
}

/// What a global variable stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Global(Global),
    Descriptor(Source, View),
    /// A built-in with its pointer type, and the stage on which its decorations depend.
    BuiltIn(BuiltIn, Stage, Id),
    /// The input of the node that has this function.
    NodeInput(FunctionId),
    PayloadMember(Global, u32, StorageClass),
}

/// The entry point being written.
struct Entry<'m> {
    point: &'m EntryPoint,
    slots: FxHashMap<Global, Slot>,
    /// The global variables that it uses, in order and as a set.
    variables: Vec<(Id, StorageClass)>,
    is_listed: FxHashSet<Id>,
    /// The type of each built-in among them.
    built_ins: FxHashMap<(BuiltIn, StorageClass), Id>,
    /// Its copies of the functions that it calls.
    routines: FxHashMap<FunctionId, Id>,
    /// The type of the records of each of a node's outputs.
    node_outputs: FxHashMap<usize, Id>,
    is_placeholder: bool,
    takes_derivatives: bool,
    reads_quads: bool,
    orders_pixels: bool,
}

impl<'m> Entry<'m> {
    fn new(point: &'m EntryPoint) -> Self {
        let (slots, variables, is_listed, built_ins) = Default::default();
        Entry {
            point,
            slots,
            variables,
            is_listed,
            built_ins,
            routines: FxHashMap::default(),
            node_outputs: FxHashMap::default(),
            is_placeholder: false,
            takes_derivatives: false,
            reads_quads: false,
            orders_pixels: false,
        }
    }
}

pub(super) fn emit<'m>(
    module: &'m Module,
    placeholder: &'m EntryPoint,
    options: &'m Options,
    sources: Option<&'m DebugSources<'m>>,
    usage: &'m Usage,
    bindings: &'m Bindings,
) -> Result<Vec<u32>, Vec<Diagnostic>> {
    let (stored_types, block_types, variables, first_views, flow, products, matrices) =
        Default::default();
    let entry = Entry::new(placeholder);
    let no_function = lanec_ir::Function::default();
    let described = module.debug.as_deref().zip(sources).filter(|_| options.debug.has_variables);
    let has_memory_model = options.has_memory_model || memory_model::is_required(module);
    let flavour = Vulkan {
        has_memory_model,
        options,
        usage,
        bindings,
        stored_types,
        block_types,
        variables,
        first_views,
        imports: FxHashMap::default(),
        entry,
        written: Vec::new(),
        marks: described.map(|_| Vec::new()),
        flow,
        products,
        matrices,
    };
    let mut writer =
        Writer::new(module, &no_function, Version(options.environment.spirv_version()), flavour);
    writer.allowed_extensions = Some(&options.extensions[..]).filter(|allowed| !allowed.is_empty());
    writer.lines = sources.filter(|_| described.is_none());
    writer.require(Capability::Shader);
    if has_memory_model {
        writer.require(Capability::VulkanMemoryModel);
    }
    writer.check_formats();
    writer.name_sources();
    module.entry_points.iter().for_each(|entry| writer.entry_point(entry));
    if let Some((info, sources)) = described {
        writer.add_debug_info(info, sources);
    }

    writer.exports(placeholder);
    if module.entry_points.is_empty() {
        writer.require(Capability::Linkage);
    }
    let has_addresses = writer.has(Capability::PhysicalStorageBufferAddresses);
    let addressing = if has_addresses {
        AddressingModel::PhysicalStorageBuffer64
    } else {
        AddressingModel::Logical
    };
    let model = if has_memory_model { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
    writer.sections.memory_model.push(spirv::Op::MemoryModel, &[addressing as u32, model as u32]);
    writer.finish()
}

impl<'m> Flavour<'m> for Vulkan<'m> {
    fn own_type(writer: &mut Writer<'m, Self>, ty: Type) -> Option<Id> {
        match &writer.module.types[ty] {
            TypeData::Spirv(inline) => Some(writer.inline_type(inline)),
            TypeData::Struct(fields)
                if fields.members.iter().any(|it| !it.inline_decorations.is_empty()) =>
            {
                Some(writer.stored_struct(&fields.members, Form::default()).id)
            }
            _ => None,
        }
    }

    /// Of pointers only device addresses are values, and they are held as integers.
    fn reference_type(writer: &mut Writer<'m, Self>, ty: Type) -> Id {
        match writer.module.types[ty] {
            TypeData::Pointer(AddressSpace::Global) => writer.ty(Type::I64),
            _ => writer.error(
                "Vulkan must know which resource or variable this is, but it is chosen at run time",
            ),
        }
    }
}

impl<'m> Shader<'m> {
    /// Names the language and, where lines are all the debug information, each file with its text.
    fn name_sources(&mut self) {
        let language = [spirv::SourceLanguage::HLSL as u32, 600];
        let Some(sources) = self.lines else {
            return self.sections.sources.push(spirv::Op::Source, &language);
        };
        for file in &sources.files {
            let start = [language[0], language[1], self.string(&file.path)];
            let text = file.text.filter(|_| self.flavour.options.debug.has_text);
            let mut pieces = text.into_iter().flat_map(pieces_of_text);
            let section = &mut self.sections.sources;
            match pieces.next() {
                Some(first) => section.push_text(spirv::Op::Source, &start, &first, &[]),
                None => section.push(spirv::Op::Source, &start),
            }
            pieces.for_each(|next| section.push_text(spirv::Op::SourceContinued, &[], &next, &[]));
        }
    }

    /// Writes any instruction but control flow, and gives its result if it has one.
    fn instruction(&mut self, instruction: Value) -> Id {
        if self.flavour.products.absorbs(self.function, instruction) {
            return 0;
        }
        let id = self.product(instruction).or_else(|| self.arithmetic(instruction));
        let id = id.or_else(|| self.math(instruction));
        id.inspect(|&id| self.decorate_precision(instruction, id))
            .unwrap_or_else(|| self.operation(instruction))
    }

    fn operation(&mut self, instruction: Value) -> Id {
        use Op::*;
        let operation = &self.function[instruction];
        self.check_stage(operation.op);
        match operation.op {
            Resource | HeapResource
                if matches!(self.module.types[operation.ty], TypeData::Spirv(_)) =>
            {
                let descriptor = self.descriptor(instruction);
                self.load_handle(&descriptor)
            }
            Spirv => self.inline_instruction(instruction),
            op if op.category() == lanec_ir::Category::Graph => self.node_operation(instruction),
            SetMeshCounts if self.has(Capability::MeshShadingNV) => {
                self.set_primitive_count(instruction)
            }
            DispatchMesh if self.has(Capability::MeshShadingNV) => self.dispatch_tasks(instruction),
            Resource | HeapResource | Contents | ByteAddress | TexelAddress => 0,
            Member | Element | Offset if self.is_device_address(instruction) => {
                self.address_step(instruction)
            }
            Member | Element => 0,
            PointerToInt | IntToPointer => self.address_cast(instruction),
            Local => {
                let pointee = self.ty(operation.accessed_type());
                self.local(pointee)
            }
            Call => self.call(instruction),
            Load => self.load(instruction),
            Store => self.store(instruction),
            AtomicLoad | AtomicStore | Atomic | CompareExchange => self.atomic_access(instruction),
            Fence | Barrier => self.synchronize(instruction),
            BufferLength => self.buffer_length(instruction),
            IncrementCounter | DecrementCounter => self.step_counter(instruction),
            ImageSample | ImageSampleLevel | ImageGather | ImageLoad => {
                self.read_image(instruction)
            }
            ImageStore => self.write_image(instruction),
            ImageSize | ImageLevelCount | ImageSampleCount | ImageLevelOfDetail => {
                self.query_image(instruction)
            }
            IsResident => self.is_resident(instruction),
            SamplePosition => {
                self.error("Vulkan cannot tell where the render target's samples lie")
            }
            Builtin => self.system_value(instruction),
            WaveIsFirst | WaveAll | WaveAny | WaveAllEqual | WaveBallot | WaveCount
            | WavePrefixCount | WaveReadFirst | WaveRead | WaveReduce | WavePrefix | QuadRead
            | QuadSwap => self.wave_operation(instruction),
            Derivative => self.derivative(instruction),
            Discard => self.discard(),
            IsHelperLane => self.is_helper_lane(),
            InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => {
                self.interpolate(instruction)
            }
            EmitVertex | EndPrimitive => self.emit_geometry(instruction),
            SetMeshCounts => self.as_is(spirv::Op::SetMeshOutputsEXT, instruction),
            DispatchMesh => self.dispatch_mesh(instruction),
            TraceRay | ReportHit | CallShader | IgnoreHit | AcceptHitAndEndSearch => {
                self.ray_operation(instruction)
            }
            RayQueryNew
            | RayQueryStart
            | RayQueryProceed
            | RayQueryAbort
            | RayQueryCommitTriangle
            | RayQueryCommitProcedural
            | RayQueryGet => self.ray_query(instruction),
            // RenderDoc does not stop at an `OpNop`.
            Stop => value!(self, CopyObject, self.ty(Type::I32), self.word(0)),
            DebugPrint => self.debug_print(instruction),
            ReadClock => {
                self.require(Capability::ShaderClockKHR);
                let scope = self.clock_scope(self.function.operands(instruction)[0]);
                value!(self, ReadClockKHR, self.ty(operation.ty), scope)
            }
            op => self
                .unsupported(format_args!("the operation `{}` in a Vulkan shader", op.info().name)),
        }
    }

    fn decorate_precision(&mut self, instruction: Value, id: Id) {
        use Op::*;
        let operation = &self.function[instruction];
        let may_fuse = matches!(
            operation.op,
            FloatAdd
                | FloatSubtract
                | FloatMultiply
                | FloatDivide
                | FloatRemainder
                | FloatNegate
                | Dot
                | MultiplyAdd
        );
        if may_fuse && !operation.flags.contains(Flags::ALLOW_CONTRACTION)
            || operation.op == FusedMultiplyAdd
        {
            self.decorate(id, Decoration::NoContraction, &[]);
        }
        if operation.flags.contains(Flags::RELAXED_PRECISION)
            && self.numbers(operation.ty).scalar.bits() == 32
        {
            self.decorate(id, Decoration::RelaxedPrecision, &[]);
        }
    }

    fn debug_print(&mut self, instruction: Value) -> Id {
        self.require_extension_before(Version(6), "SPV_KHR_non_semantic_info");
        let mut operands = self.ids(self.function.operands(instruction));
        operands.insert(
            0,
            self.string(&self.module.strings[self.function[instruction].text() as usize]),
        );
        let void = self.ty(Type::VOID);
        self.extended("NonSemantic.DebugPrintf", 1, void, &operands)
    }

    fn stage(&self) -> Stage {
        self.flavour.entry.point.stage
    }

    /// Lists a variable as used by the entry point, and has `declare` make it if this is the
    /// module's first use.
    fn variable(
        &mut self,
        key: Variable,
        class: StorageClass,
        declare: impl FnOnce(&mut Self) -> Id,
    ) -> Id {
        let id = self.flavour.variables.get(&key).copied().unwrap_or_else(|| {
            let global = match key {
                Variable::Global(global)
                | Variable::Descriptor(
                    Source::Global(global, _),
                    View::Declared | View::Bits | View::Scalars(_),
                ) => Some(global),
                _ => None,
            };
            let decorations = global.map_or(&[][..], |global| self.prepare_decorations(global));
            let id = declare(self);
            self.decorate_inline(&[id], decorations);
            self.flavour.variables.insert(key, id);
            id
        });
        if self.flavour.entry.is_listed.insert(id) {
            self.check_class(class);
            self.flavour.entry.variables.push((id, class));
        }
        id
    }

    /// A decoration for the tools that reflect a module.
    fn annotate(&mut self, id: Id, decoration: Decoration, text: &str) {
        if self.version < Version(4) {
            self.declare_extension("SPV_GOOGLE_hlsl_functionality1");
        }
        self.sections.decorations.push_text(
            spirv::Op::DecorateString,
            &[id, decoration as u32],
            text,
            &[],
        );
    }
}
