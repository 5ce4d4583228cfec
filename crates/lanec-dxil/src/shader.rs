//! One entry point: its code, its signatures, and the numbers by which DXIL says how it runs.

use lanec_ir::{Domain, EntryPoint, FunctionId, Module, Partitioning, Stage};
use lanec_source::Diagnostic;

use crate::bindings::Bindings;
use crate::features::Features;
use crate::llvm::{self, Attributes, Function, Ty, Val};
use crate::nodes::PlacedPort;
use crate::root_signature::RootSignature;
use crate::select::{Needs, Shared, select};
use crate::signature::dependencies::{Dependencies, THIRD_SIGNATURE};
use crate::signature::{OUTPUTS, PATCH_OR_PRIMITIVE, Signatures, scalars_used};
use crate::{Options, rules};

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
    pub(crate) node_input: Option<PlacedPort<'a>>,
    pub(crate) node_outputs: Vec<PlacedPort<'a>>,
    /// As the container holds it.
    pub(crate) root_signature: Option<Vec<u8>>,
}

impl<'a> Shader<'a> {
    pub(crate) fn lower(
        entry: &'a EntryPoint,
        shared: &mut Shared,
        code: &mut llvm::Module,
    ) -> Result<Self, Box<Diagnostic>> {
        let (node, types) = (entry.modes.node.as_deref(), &shared.ir.types);
        let mut place = |port| PlacedPort::new(types, port, code);
        let mut shader = Shader {
            entry,
            signatures: Signatures::new(shared.ir, entry, shared.options, shared.demands)?,
            dependencies: Dependencies::default(),
            needs: Needs::default(),
            patch_needs: None,
            functions: Vec::new(),
            group_shared_bytes: 0,
            node_input: node.and_then(|node| node.input.as_ref()).map(&mut place),
            node_outputs: node.into_iter().flat_map(|node| &node.outputs).map(place).collect(),
            root_signature: None,
        };
        rules::check(
            shared.ir,
            entry,
            &shader.signatures,
            shared.options.is_library,
            shared.demands,
        )?;
        let name = if entry.stage.traces_rays() {
            &shared.ir.functions[entry.function].name
        } else {
            &entry.name
        };
        shader.add_function(entry.function, name.clone(), shared, code);
        if let Some(function) = entry.modes.patch_function {
            shader.patch_needs = shared.options.is_library.then(Needs::default);
            shader.add_function(function, format!("{}.patch", entry.name), shared, code);
        }
        let needs = &mut shader.needs;
        needs.features.set(Features::EARLY_DEPTH_STENCIL, entry.modes.early_depth_stencil);
        needs.features |= shader.signatures.features(entry.stage);
        for needs in [&mut *needs].into_iter().chain(&mut shader.patch_needs) {
            needs.finish(Some(entry.stage), shared.options);
        }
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
        let body = select(shared, code, (Some(self.entry), function), &self.signatures, needs);
        self.dependencies.add(code, &body, &mut self.signatures);
        let ty = code.ty(llvm::Type::Function([&[Ty::VOID], &self.needs.parameters[..]].concat()));
        let modes = &self.entry.modes;
        let denormals = modes
            .flushes_denormals
            .then_some("ftz")
            .or(modes.keeps_denormals.then_some("preserve"));
        let attributes = match (modes.waves_include_helpers, denormals) {
            (false, None) => shared.options.is_library.then_some(Attributes::NoUnwind),
            (includes_helpers, _) => Some(Attributes::OfEntry { includes_helpers, denormals }),
        };
        self.functions.push(code.add_function(Function {
            name,
            ty,
            attributes,
            is_internal: false,
            body: Some(body),
        }));
    }

    pub(crate) fn add_root_signature(
        &mut self,
        ir: &Module,
        bindings: &Bindings,
        options: &Options,
    ) -> rules::Verdict {
        let from_flag = options.root_signature.as_ref().filter(|_| !options.is_library);
        if let Some((text, span)) = from_flag.or(self.entry.modes.root_signature.as_ref()) {
            let root_signature = RootSignature::parse(text, *span, options.root_signature_version)?;
            if !options.is_library {
                root_signature.check_binds(ir, bindings, self.entry.stage, *span)?;
            }
            self.root_signature = Some(root_signature.bytes());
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
        let declared = self.signatures.0[OUTPUTS].iter().map(|element| 1 << element.stream);
        declared.fold(self.needs.streams, |mask, stream| mask | stream).max(1)
    }

    /// Each stream or third signature that it writes, as `dependencies` numbers them, with the
    /// scalars used in it.
    pub(crate) fn written_scalars(&self) -> impl Iterator<Item = (usize, u32)> + Clone {
        let stage = self.entry.stage;
        let lists = &self.signatures.0;
        let streams = 0..if stage == Stage::Geometry { 4 } else { 1 };
        let third = matches!(stage, Stage::Hull | Stage::Mesh)
            .then(|| (THIRD_SIGNATURE, scalars_used(&lists[PATCH_OR_PRIMITIVE], 0)));
        streams.map(|stream| (stream as usize, scalars_used(&lists[OUTPUTS], stream))).chain(third)
    }
}
