//! The shader flags: what a shader needs of the device. The validator derives them again, and they
//! must be equal.

use lanec_ir::{Access, Stage, SubobjectKind};

use crate::Options;
use crate::bindings::{Bindings, ResourceKind};
use crate::llvm::{Binary, Body, Cast, Kind, Module, Ty};
use crate::operations::{DxOp, Effect};

macro_rules! features {
    ($($name:ident = $bit:literal $(=> $device_bit:literal)?,)*) => {
        bitflags::bitflags! {
            /// Numbered as in the entry point's metadata.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            pub(crate) struct Features: u64 { $(const $name = 1 << $bit;)* }
        }

        const DEVICE_BITS: &[(Features, u32)] = &[$($((Features::$name, $device_bit),)?)*];
    };
}

features! {
    DOUBLES = 2 => 0,
    EARLY_DEPTH_STENCIL = 3,
    RAW_AND_STRUCTURED_BUFFERS = 4,
    LOW_PRECISION = 5,
    DOUBLE_EXTENSIONS = 6 => 5,
    SUMS_OF_DIFFERENCES = 7 => 6,
    ALL_RESOURCES_BOUND = 8,
    ARRAY_INDEX_BEFORE_RASTERIZER = 9 => 13,
    INNER_COVERAGE = 10 => 10,
    STENCIL_REFERENCE = 11 => 9,
    TILED_RESOURCES = 12 => 8,
    TYPED_UAV_LOADS = 13 => 11,
    LEVEL_9_COMPARISON_FILTERING = 14 => 7,
    MANY_UAVS = 15 => 3,
    UAVS_AT_EVERY_STAGE = 16 => 2,
    RASTERIZER_ORDERED_VIEWS = 18 => 12,
    WAVES = 19 => 14,
    INT64 = 20 => 15,
    VIEW_ID = 21 => 16,
    BARYCENTRICS = 22 => 17,
    NATIVE_LOW_PRECISION = 23,
    SHADING_RATE = 24 => 19,
    RAYTRACING_1_1 = 25 => 20,
    INT64_ATOMICS_ON_TYPED = 27 => 22,
    INT64_ATOMICS_ON_GROUP_SHARED = 28 => 23,
    DERIVATIVES_IN_MESH_STAGES = 29 => 24,
    RESOURCE_HEAP = 30 => 25,
    SAMPLER_HEAP = 31 => 26,
    INT64_ATOMICS_ON_HEAP = 32 => 28,
    RESOURCES_DO_NOT_ALIAS = 33,
    ADVANCED_TEXTURE_OPERATIONS = 34 => 29,
    WRITABLE_MULTISAMPLED_TEXTURES = 35 => 30,
    COMPARISON_WITH_GRADIENT_OR_BIAS = 37 => 31,
    EXTENDED_COMMAND_INFORMATION = 38 => 32,
    DERIVATIVES = 39 => 40,
    NEEDS_GROUP = 40 => 41,
}

impl Features {
    /// The features that only a library records, which it does for each of its functions.
    pub(crate) const OF_FUNCTIONS: Features = Features::DERIVATIVES.union(Features::NEEDS_GROUP);

    /// Numbered as in the container, where the runtime reads them.
    pub(crate) fn device_bits(self) -> u64 {
        let low_precision = if self.contains(Features::NATIVE_LOW_PRECISION) { 18 } else { 4 };
        let bits = DEVICE_BITS.iter().copied().chain([(Features::LOW_PRECISION, low_precision)]);
        bits.filter(|&(feature, _)| self.contains(feature))
            .fold(0, |bits, (_, bit)| bits | 1 << bit)
    }

    /// What follows from the types and operations of a function's code.
    pub(crate) fn of_code(module: &Module, body: &Body) -> Features {
        let of_type = |ty| match ty {
            Ty::F64 => Features::DOUBLES,
            Ty::I64 => Features::INT64,
            Ty::F16 | Ty::I16 => Features::LOW_PRECISION,
            _ => Features::empty(),
        };
        body.order.iter().fold(Features::empty(), |mut all, &value| {
            let instruction = body.instruction(value);
            // The validator does not look at what enters and leaves vectors or functions.
            if matches!(
                instruction.kind,
                Kind::ExtractComponent | Kind::InsertComponent | Kind::Argument | Kind::CallRoutine
            ) {
                return all;
            }
            let types =
                body.operands(value).iter().fold(of_type(instruction.ty), |types, &operand| {
                    let ty = operand.is_instruction().then(|| body.instruction(operand).ty);
                    types
                        | ty.or_else(|| Some(module.constant_data(operand)?.0))
                            .map_or(Features::empty(), of_type)
                });
            let own = match instruction.kind {
                Kind::Binary { op: Binary::FDiv, .. }
                | Kind::Cast(Cast::FpToSi | Cast::FpToUi | Cast::SiToFp | Cast::UiToFp)
                | Kind::Call { op: DxOp::Fma, .. }
                    if types.contains(Features::DOUBLES) =>
                {
                    Features::DOUBLE_EXTENSIONS
                }
                Kind::Update(_) | Kind::CompareExchange if types.contains(Features::INT64) => {
                    Features::INT64_ATOMICS_ON_GROUP_SHARED
                }
                Kind::Call { op, .. } => {
                    // The validator lets only the last of these samples decide the flag.
                    use DxOp::{Sample, SampleBias, SampleCmp, SampleGrad};
                    if matches!(op, Sample | SampleBias | SampleCmp | SampleGrad) {
                        all -= Features::COMPARISON_WITH_GRADIENT_OR_BIAS;
                    }
                    Features::of_operation(op)
                }
                _ => Features::empty(),
            };
            all | types | own
        })
    }

    fn of_operation(op: DxOp) -> Features {
        let own = match op {
            DxOp::WaveGetLaneIndex | DxOp::WaveGetLaneCount => Features::WAVES,
            DxOp::CheckAccessFullyMapped => Features::TILED_RESOURCES,
            DxOp::InnerCoverage => Features::INNER_COVERAGE,
            DxOp::ViewId => Features::VIEW_ID,
            DxOp::AllocateRayQuery | DxOp::AllocateRayQuery2 | DxOp::GeometryIndex => {
                Features::RAYTRACING_1_1
            }
            DxOp::AttributeAtVertex => Features::BARYCENTRICS,
            DxOp::SampleCmpLevel | DxOp::TextureGatherRaw => Features::ADVANCED_TEXTURE_OPERATIONS,
            DxOp::TextureStoreSample => {
                Features::ADVANCED_TEXTURE_OPERATIONS | Features::WRITABLE_MULTISAMPLED_TEXTURES
            }
            DxOp::SampleCmpGrad | DxOp::SampleCmpBias => Features::COMPARISON_WITH_GRADIENT_OR_BIAS,
            DxOp::StartVertexLocation | DxOp::StartInstanceLocation => {
                Features::EXTENDED_COMMAND_INFORMATION
            }
            _ => Features::empty(),
        };
        match op.info().effect {
            Effect::Wave => own | Features::WAVES,
            Effect::Derivative | Effect::Samples => own | Features::DERIVATIVES,
            _ => own,
        }
    }

    /// What follows from the module's resources. A library has no stage.
    pub(crate) fn of_resources(
        bindings: &Bindings,
        stage: Option<Stage>,
        options: &Options,
    ) -> Features {
        let mut features = Features::empty();
        let mut views = 0_u32;
        for resource in &bindings.resources {
            if matches!(
                resource.shape.kind,
                ResourceKind::RawBuffer | ResourceKind::StructuredBuffer
            ) {
                features |= Features::RAW_AND_STRUCTURED_BUFFERS;
            }
            if resource.shape.access == Access::RasterizerOrdered {
                features |= Features::RASTERIZER_ORDERED_VIEWS;
            }
            if resource.shape.is_writable() {
                views =
                    views.saturating_add(if options.validator < 6 { 1 } else { resource.count });
            }
        }
        let is_early_stage = match options.validator {
            8.. => {
                matches!(stage, Some(Stage::Vertex | Stage::Hull | Stage::Domain | Stage::Geometry))
            }
            _ => !matches!(stage, Some(Stage::Compute | Stage::Pixel)),
        };
        features.set(Features::MANY_UAVS, views > 8);
        features.set(Features::UAVS_AT_EVERY_STAGE, views > 0 && is_early_stage);
        features
    }

    /// What validators before 1.8 give to each function because of something elsewhere in the
    /// module.
    pub(crate) fn of_every_function(
        module: &lanec_ir::Module,
        bindings: &Bindings,
        options: &Options,
    ) -> Features {
        const ALLOW_STATE_OBJECT_ADDITIONS: u32 = 4;
        let mut features = Features::empty();
        if options.validator >= 8 {
            return features;
        }
        for view in bindings.resources.iter().filter(|resource| resource.shape.is_writable()) {
            if options.model >= 7 && !options.resources_may_alias {
                features |= Features::RESOURCES_DO_NOT_ALIAS;
            }
            if view.shape.is_multisampled() {
                features |= Features::WRITABLE_MULTISAMPLED_TEXTURES;
            }
        }
        let needs_tier_1_1 = module.subobjects.iter().any(|subobject| match subobject.kind {
            SubobjectKind::PipelineConfig { flags, .. } => flags.is_some(),
            SubobjectKind::StateConfig { flags } => flags & ALLOW_STATE_OBJECT_ADDITIONS != 0,
            _ => false,
        });
        features.set(
            Features::RAYTRACING_1_1,
            needs_tier_1_1 && options.is_library && options.validator >= 5,
        );
        features
    }

    /// The minor number of the oldest Shader Model that has these features, as the validator sees
    /// it.
    pub(crate) fn oldest_model(self, options: &Options) -> u32 {
        let is_native = self.contains(Features::LOW_PRECISION | Features::NATIVE_LOW_PRECISION);
        let since_validator_8 = [
            (Features::SHADING_RATE, 4),
            (Features::RAYTRACING_1_1, 5),
            (
                Features::INT64_ATOMICS_ON_TYPED
                    | Features::INT64_ATOMICS_ON_GROUP_SHARED
                    | Features::INT64_ATOMICS_ON_HEAP,
                6,
            ),
            (Features::ADVANCED_TEXTURE_OPERATIONS | Features::WRITABLE_MULTISAMPLED_TEXTURES, 7),
        ];
        let models = since_validator_8
            .into_iter()
            .filter(|_| options.validator >= 8)
            .chain([(Features::VIEW_ID | Features::BARYCENTRICS, 1)])
            .filter(|&(any, _)| self.intersects(any));
        models.map(|(_, model)| model).fold(if is_native { 2 } else { 0 }, u32::max)
    }

    /// Leaves out what the chosen validator did not know, and adds what the options say.
    pub(crate) fn adjusted(mut self, stage: Option<Stage>, options: &Options) -> Features {
        if self.contains(Features::DERIVATIVES)
            && matches!(stage, Some(Stage::Mesh | Stage::Amplification))
            && (options.validator >= 8 || !options.is_library)
        {
            self |= Features::DERIVATIVES_IN_MESH_STAGES;
        }
        if options.validator < 8 {
            self -= Features::OF_FUNCTIONS;
        }
        if options.validator < 6 {
            self -= Features::BARYCENTRICS;
        }
        if options.model < 7 || options.resources_may_alias {
            self -= Features::RESOURCES_DO_NOT_ALIAS;
        }
        self.set(Features::NATIVE_LOW_PRECISION, options.native_16_bit_types);
        self.set(Features::ALL_RESOURCES_BOUND, options.all_resources_bound);
        self
    }
}
