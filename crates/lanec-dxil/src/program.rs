//! A whole module on its way to a container.

use crate::routines::{self, Routine};
use indexmap::IndexMap;
use lanec_ir::{FunctionId, Global, Module};
use lanec_source::{Diagnostic, Span};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::bindings::{Bindings, UNBOUNDED, mentioned_resources};
use crate::features::Features;
use crate::legalize::legalize;
use crate::metadata::resource_types::ResourceTypes;
use crate::model::Demands;
use crate::select::Shared;
use crate::shader::Shader;
use crate::subobjects::{Subobject, subobjects};
use crate::{Container, Options, container, llvm, metadata, rules};

/// A module in DXIL, which can be written as a container or as text.
pub struct Program<'a> {
    pub(crate) ir: &'a Module,
    pub(crate) options: Options,
    pub(crate) code: llvm::Module,
    pub(crate) bindings: Bindings,
    /// One, unless this is a library.
    pub(crate) shaders: Vec<Shader<'a>>,
    pub(crate) routines: IndexMap<FunctionId, Routine, FxBuildHasher>,
    pub(crate) features: Features,
    pub(crate) subobjects: Vec<Subobject<'a>>,
    pub(crate) payload_structs: FxHashMap<lanec_ir::Type, llvm::Ty>,
}

/// Where a stage's input or output lies.
pub enum Placed {
    Row(u32),
    /// It means something to the system, under this name.
    System(String),
}

impl<'a> Program<'a> {
    /// `module` has been through the optimiser.
    pub fn new(
        module: &'a mut Module,
        mut options: Options,
    ) -> Result<Program<'a>, Vec<Diagnostic>> {
        let span = module.entry_points.first().map_or(Span::NONE, |entry| entry.span);
        options.check(span).map_err(|error| vec![*error])?;
        if !options.is_library && module.entry_points.len() != 1 {
            return Err(vec![Diagnostic::error(
                span,
                "only a library can have several entry points, or none",
            )]);
        }
        let mut names = FxHashSet::default();
        if let Some(twin) = module.entry_points.iter().find(|entry| !names.insert(&entry.name)) {
            return Err(vec![Diagnostic::error(
                twin.span,
                format!("two shaders are named `{}`", twin.name),
            )]);
        }
        let highest_model = if options.is_validator_given {
            options.model.min(options.validator)
        } else {
            options.model
        };
        if options.takes_lowest_model {
            let wants_qualifiers = options.is_library && !module.payload_accesses.is_empty();
            options.model = if wants_qualifiers { highest_model.min(7) } else { 0 };
        }
        legalize(module, &options).map_err(|error| vec![*error])?;
        let module = &*module;
        let used = mentioned_resources(module);
        loop {
            options.validator = options.validator.max(options.model);
            let bindings =
                Bindings::assign(module, &used, &options).map_err(|error| vec![*error])?;
            let mut demands = Demands::new(options.model);
            demands.require(if options.is_library { 3 } else { 0 }, "a library", span);
            demands.require(
                if options.native_16_bit_types { 2 } else { 0 },
                "`-enable-16bit-types`",
                span,
            );
            let lowered = Program::lower(module, &options, bindings, &mut demands);
            if demands.needed > options.model {
                if !options.takes_lowest_model || options.model == highest_model {
                    return Err(demands.errors);
                }
                options.model = demands.needed.min(highest_model);
                continue;
            }
            let (mut program, types) = lowered?;
            program.finish().map_err(|error| vec![*error])?;
            metadata::describe(&mut program, types);
            return Ok(program);
        }
    }

    /// The module as it has been legalised.
    pub fn module(&self) -> &'a Module {
        self.ir
    }

    /// Checks what depends on the final code and bindings.
    fn finish(&mut self) -> rules::Verdict {
        let shared = self.shaders.iter().flat_map(|shader| &shader.needs.shared_variables);
        let shared: FxHashSet<_> = shared.collect();
        let bytes = shared.into_iter().map(|&variable| self.code.group_shared_bytes(variable));
        let library_bytes = self.options.is_library.then(|| bytes.sum());
        for shader in &mut self.shaders {
            rules::check_memory(shader, library_bytes)?;
            let uses_view_id = shader.needs.features.contains(Features::VIEW_ID);
            rules::check_written_outputs(shader.entry, &shader.signatures, uses_view_id)?;
            shader.add_root_signature(self.ir, &self.bindings, &self.options)?;
        }
        Ok(())
    }

    fn lower(
        ir: &'a Module,
        options: &Options,
        bindings: Bindings,
        demands: &mut Demands,
    ) -> Result<(Self, ResourceTypes<'a>), Vec<Diagnostic>> {
        let mut code = llvm::Module::new(options.native_16_bit_types);
        let types = ResourceTypes::new(
            ir,
            &bindings,
            options.is_library.then_some(options.model),
            &mut code,
        );
        let mut shared = Shared::new(ir, options, bindings, types.variables.clone(), demands);
        routines::lower(&mut shared, &mut code);
        let shaders =
            ir.entry_points.iter().map(|entry| Shader::lower(entry, &mut shared, &mut code));
        let mut shaders: Vec<Shader> =
            shaders.collect::<Result<_, _>>().map_err(|error| vec![*error])?;
        if !shared.errors.is_empty() {
            return Err(shared.errors);
        }
        let of_module = Features::of_every_function(ir, &shared.bindings, options);
        let of_shaders = shaders
            .iter_mut()
            .flat_map(|it| [&mut it.needs].into_iter().chain(&mut it.patch_needs));
        let of_routines = shared.routines.values_mut().filter_map(|routine| routine.needs.as_mut());
        let mut features = Features::empty();
        for needs in of_shaders.chain(of_routines) {
            needs.features |= of_module;
            features |= needs.features;
        }
        let stage =
            shaders.first().filter(|_| !options.is_library).map(|shader| shader.entry.stage);
        let of_resources = Features::of_resources(&shared.bindings, stage, options);
        let features = (features | of_resources) - Features::OF_FUNCTIONS;
        let subobjects = subobjects(ir, options).map_err(|error| vec![*error])?;
        let Shared { bindings, routines, payload_structs, .. } = shared;
        Ok((
            Program {
                ir,
                options: options.clone(),
                code,
                bindings,
                shaders,
                routines,
                features,
                subobjects,
                payload_structs,
            },
            types,
        ))
    }

    pub fn container(&self) -> Container<'static> {
        container::write(self)
    }

    /// The space and the register of each resource that is bound.
    pub fn registers(&self) -> impl Iterator<Item = (Global, u32, u32)> {
        let bound =
            self.bindings.resources.iter().filter(|resource| resource.register != UNBOUNDED);
        bound.map(|resource| (resource.global, resource.space, resource.register))
    }

    pub fn varyings(&self) -> impl Iterator<Item = (Global, Placed)> {
        self.shaders.iter().flat_map(|shader| {
            shader.entry.interface.iter().filter_map(|&global| {
                let lanec_ir::GlobalKind::Varying(varying) = &self.ir.globals[global].kind else {
                    return None;
                };
                let element = shader.signatures.find(global).map(|(_, element)| element);
                let is_plain = |element: &&crate::signature::Element| {
                    element.semantic.is_none() || element.is(lanec_ir::SystemValue::Target)
                };
                match element.filter(is_plain).and_then(|element| element.start) {
                    Some((row, _)) => Some((global, Placed::Row(row))),
                    None => Some((global, Placed::System(format!("{:?}", varying.system_value?)))),
                }
            })
        })
    }
}
