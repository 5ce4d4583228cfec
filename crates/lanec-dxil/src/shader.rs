//! One entry point: its code, its signatures, and the numbers by which DXIL says how it runs.

use lanec_ir::{Domain, EntryPoint, FunctionId, Module, Partitioning, Primitive, Stage};
use lanec_source::Diagnostic;

use crate::Options;
use crate::bindings::Bindings;
use crate::features::Features;
use crate::llvm::{self, Attributes, Function, Ty, Val};
use crate::lower::{Needs, Shared, lower};
use crate::root_signature::RootSignature;
use crate::signature::dependencies::{Dependencies, THIRD_SIGNATURE};
use crate::signature::{OUTPUTS, PATCH_OR_PRIMITIVE, Signatures, scalars_used};

pub(crate) struct Shader<'a> {
    pub(crate) entry: &'a EntryPoint,
    pub(crate) signatures: Signatures,
    pub(crate) dependencies: Dependencies,
    pub(crate) needs: Needs,
    /// A library describes a hull shader's patch function apart from the shader.
    pub(crate) patch_needs: Option<Needs>,
    /// The entry point's own, then a hull shader's patch function.
    pub(crate) functions: Vec<Val>,
    pub(crate) group_shared_bytes: u64,
    /// As the container holds it.
    pub(crate) root_signature: Option<Vec<u8>>,
}

impl<'a> Shader<'a> {
    pub(crate) fn lower(
        entry: &'a EntryPoint,
        shared: &mut Shared,
        code: &mut llvm::Module,
    ) -> Result<Self, Box<Diagnostic>> {
        let mut shader = Shader {
            entry,
            signatures: Signatures::new(shared.ir, entry, shared.options)?,
            dependencies: Dependencies::default(),
            needs: Needs::default(),
            patch_needs: None,
            functions: Vec::new(),
            group_shared_bytes: 0,
            root_signature: None,
        };
        shader.check_modes(shared.options)?;
        shader.add_function(entry.function, entry.name.clone(), shared, code);
        if let Some(function) = entry.modes.patch_function {
            shader.patch_needs = shared.options.is_library.then(Needs::default);
            shader.add_function(function, format!("{}.patch", entry.name), shared, code);
        }
        let needs = &mut shader.needs;
        needs.features.set(Features::EARLY_DEPTH_STENCIL, entry.modes.early_depth_stencil);
        needs.features |= shader.signatures.features(entry.stage);
        for needs in [&mut *needs].into_iter().chain(&mut shader.patch_needs) {
            needs.features = needs.features.adjusted(entry.stage, shared.options);
            needs.resources.sort_unstable();
            needs.resources.dedup();
        }
        needs.shared_variables.sort_unstable();
        needs.shared_variables.dedup();
        shader.group_shared_bytes =
            needs.shared_variables.iter().map(|&it| code.group_shared_bytes(it)).sum();
        Ok(shader)
    }

    pub(crate) fn all_needs(&self) -> impl Iterator<Item = &Needs> {
        [&self.needs].into_iter().chain(&self.patch_needs)
    }

    fn add_function(
        &mut self,
        function: FunctionId,
        name: String,
        shared: &mut Shared,
        code: &mut llvm::Module,
    ) {
        let needs = self.patch_needs.as_mut().unwrap_or(&mut self.needs);
        let body = lower(shared, code, (self.entry, function), &self.signatures, needs);
        self.dependencies.add(code, &body, &mut self.signatures);
        let ty = code.ty(llvm::Type::Function([&[Ty::VOID], &self.needs.parameters[..]].concat()));
        let attributes =
            match (self.entry.modes.waves_include_helpers, self.entry.modes.flushes_denormals) {
                (true, true) => Some(Attributes::HelpersInWavesAndFlushesDenormals),
                (true, false) => Some(Attributes::HelpersInWaves),
                (false, true) => Some(Attributes::FlushesDenormals),
                (false, false) => shared.options.is_library.then_some(Attributes::NoUnwind),
            };
        self.functions.push(code.add_function(Function { name, ty, attributes, body: Some(body) }));
    }

    fn fail(&self, message: impl Into<String>) -> Result<(), Box<Diagnostic>> {
        Err(Diagnostic::error(self.entry.span, message).into())
    }

    fn check_modes(&mut self, options: &Options) -> Result<(), Box<Diagnostic>> {
        let EntryPoint { stage, ref modes, span, .. } = *self.entry;
        let wave_size_model =
            if self.wave_sizes().is_some_and(|[least, most]| least != most) { 8 } else { 6 };
        let demands = [
            (matches!(stage, Stage::Mesh | Stage::Amplification), 5, "this stage"),
            (modes.wave_size.is_some(), wave_size_model, "this `WaveSize`"),
        ];
        options.require(
            if modes.waves_include_helpers { 7 } else { 0 },
            "`WaveOpsIncludeHelperLanes`",
            span,
        )?;
        for (_, model, what) in demands.into_iter().filter(|demand| demand.0) {
            self.needs.model = self.needs.model.max(model);
            options.require(model, what, span)?;
        }
        let is_mesh_stage = matches!(stage, Stage::Mesh | Stage::Amplification);
        let (most_threads, deepest) = if is_mesh_stage { (128, 128) } else { (1024, 64) };
        let [x, y, z] = modes.group_size.unwrap_or([1; 3]).map(u128::from);
        let most_vertices = [(Stage::Mesh, 256), (Stage::Hull, 32)]
            .iter()
            .find(|it| it.0 == stage)
            .map_or(1024, |it| it.1);
        match stage {
            Stage::Kernel => self.fail("DXIL cannot hold a kernel"),
            _ if stage >= Stage::RayGeneration && !options.is_library => {
                self.fail("a ray-tracing shader must be compiled as a library")
            }
            _ if x * y * z > most_threads || z > deepest => {
                self.fail(format!("a group has at most {most_threads} threads, and at most {deepest} along z"))
            }
            _ if modes.output_vertices > Some(most_vertices) || modes.output_primitives > Some(256) => self
                .fail(format!("this stage makes at most {most_vertices} vertices, and a mesh at most 256 primitives")),
            Stage::Mesh if modes.output_primitive == Some(Primitive::Point) => {
                self.fail("a mesh shader for Direct3D makes lines or triangles")
            }
            _ => Ok(()),
        }
    }

    /// What can be checked only once the code and the bindings are final.
    pub(crate) fn finish(
        &mut self,
        ir: &Module,
        bindings: &Bindings,
        options: &Options,
    ) -> Result<(), Box<Diagnostic>> {
        let most = if self.entry.stage == Stage::Mesh { 28 << 10 } else { 32 << 10 };
        if self.group_shared_bytes > most {
            return self.fail(format!(
                "this shader has {} groupshared bytes, of at most {most}",
                self.group_shared_bytes
            ));
        }
        if self.entry.stage == Stage::Amplification && !self.needs.has_set_mesh_size {
            return self.fail("an amplification shader must call `DispatchMesh`");
        }
        let of_vertex: u32 =
            self.signatures.0[OUTPUTS].iter().map(|element| element.rows * element.columns).sum();
        let scalars = of_vertex * self.entry.modes.output_vertices.unwrap_or(0);
        if self.entry.stage == Stage::Geometry && scalars > 1024 {
            return self.fail(format!(
                "a geometry shader's vertices have at most 1024 scalars in all, not {scalars}"
            ));
        }
        if self.entry.stage != Stage::Hull {
            self.signatures.check_outputs()?;
        }
        let from_flag = options.root_signature.as_ref().filter(|_| !options.is_library);
        if let Some((text, span)) = from_flag.or(self.entry.modes.root_signature.as_ref()) {
            let root_signature = RootSignature::parse(text, *span, options.root_signature_version)?;
            if !options.is_library {
                root_signature.check_binds(ir, bindings, self.entry.stage, *span)?;
            }
            self.root_signature = (!options.strip_root_signature).then(|| root_signature.bytes());
        }
        Ok(())
    }

    /// The vertices that it takes, and the most vertices and primitives that it makes.
    pub(crate) fn counts(&self) -> [u32; 3] {
        let modes = &self.entry.modes;
        [modes.input_vertices, modes.output_vertices, modes.output_primitives]
            .map(|count| count.unwrap_or(0))
    }

    /// The least and the greatest.
    pub(crate) fn wave_sizes(&self) -> Option<[u32; 2]> {
        self.entry.modes.wave_size.map(|[least, most, _]| [least, most.max(least)])
    }

    pub(crate) fn domain(&self) -> u32 {
        self.entry.modes.domain.map_or(0, |domain: Domain| domain as u32 + 1)
    }

    pub(crate) fn partitioning(&self) -> u32 {
        match self.entry.modes.partitioning {
            None | Some(Partitioning::Integer) => 1,
            Some(Partitioning::PowerOfTwo) => 2,
            Some(Partitioning::FractionalOdd) => 3,
            Some(Partitioning::FractionalEven) => 4,
        }
    }

    /// Of a geometry shader, which may also take a patch.
    pub(crate) fn input_primitive(&self) -> u32 {
        let modes = &self.entry.modes;
        modes
            .input_primitive
            .map_or(7 + modes.input_vertices.unwrap_or(1), |it| [1, 2, 3, 6, 7][it as usize])
    }

    /// Each stage has its own numbers for points, lines and triangles.
    pub(crate) fn output_primitive(&self) -> u32 {
        let numbers = match self.entry.stage {
            Stage::Geometry => [1, 3, 5],
            Stage::Hull => [1, 2, if self.entry.modes.clockwise { 3 } else { 4 }],
            _ => [0, 1, 2],
        };
        numbers
            [self.entry.modes.output_primitive.map_or(2, |primitive| (primitive as usize).min(2))]
    }

    pub(crate) fn stream_mask(&self) -> u32 {
        self.signatures.0[OUTPUTS].iter().fold(0, |mask, element| mask | 1 << element.stream).max(1)
    }

    /// Each stream or third signature that it writes, as `dependencies` numbers them, with the scalars used in it.
    pub(crate) fn written_scalars(&self) -> impl Iterator<Item = (usize, u32)> + Clone {
        let (stage, lists) = (self.entry.stage, &self.signatures.0);
        let streams = 0..if stage == Stage::Geometry { 4 } else { 1 };
        let third = matches!(stage, Stage::Hull | Stage::Mesh)
            .then(|| (THIRD_SIGNATURE, scalars_used(&lists[PATCH_OR_PRIMITIVE], 0)));
        streams.map(|stream| (stream as usize, scalars_used(&lists[OUTPUTS], stream))).chain(third)
    }
}
