//! The named metadata in which a module says what kind of shader it is and what it binds.

pub(crate) mod annotations;
mod counters;
pub(crate) mod entry_points;
mod nodes;
pub(crate) mod resource_types;

use lanec_ir::{Access, RegisterClass, Stage};
use rustc_hash::FxHashMap;

use self::resource_types::ResourceTypes;
use crate::bindings::{Bindings, Resource, ResourceKind};
use crate::llvm::{self, Constant, Function, Md, Module, Ty, Val};
use crate::{Options, Program};

pub(crate) const TEXEL_TYPE_TAG: u32 = 0;
const STRIDE_TAG: u32 = 1;
const FEEDBACK_TAG: u32 = 2;
const USED_BY_64_BIT_ATOMICS_TAG: u32 = 3;

/// Gives the kind of shader as profiles spell it, such as `ps` or `lib`.
pub(crate) fn profile(program: &Program) -> &'static str {
    match program
        .shaders
        .first()
        .filter(|_| !program.options.is_library)
        .map(|shader| shader.entry.stage)
    {
        None => "lib",
        Some(Stage::Vertex) => "vs",
        Some(Stage::Hull) => "hs",
        Some(Stage::Domain) => "ds",
        Some(Stage::Geometry) => "gs",
        Some(Stage::Pixel) => "ps",
        Some(Stage::Amplification) => "as",
        Some(Stage::Mesh) => "ms",
        Some(_) => "cs",
    }
}

/// Adds what a driver and the validator read to the module that has the code.
pub(crate) fn describe(program: &mut Program, types: ResourceTypes) {
    let profile = profile(program);
    let Program {
        ir, options, code, bindings, shaders, routines, features, payload_structs, ..
    } = program;
    describe_versions(code, profile, options.model, [1, options.validator]);
    // Only a library's resources are bound by name.
    let resources = describe_resources(code, options.is_library.then_some(ir), bindings, &types);
    if options.is_library && shaders.len() + routines.len() > 0 {
        let functions = entry_points::annotate_functions(code, ir, shaders, routines.values());
        code.name_metadata("dx.typeAnnotations", vec![functions]);
    }
    if options.is_library
        && options.payload_qualifiers.unwrap_or(options.model >= 7)
        && options.model >= 6
    {
        describe_payloads(ir, payload_structs, code);
    }
    if !options.is_library {
        entry_points::describe_dependencies(code, &shaders[0]);
    }
    let functions: Vec<_> = shaders.iter().map(|shader| shader.functions.clone()).collect();
    entry_points::describe(code, shaders, &functions, *features, resources, options);
}

/// Makes the module of the part `STAT`. It has no code, and its metadata has the names and members
/// that only reflection needs, so that an engine can strip them and keep the code's hash.
pub(crate) fn reflection_module(program: &Program) -> Module {
    let Program { ir, bindings, shaders, .. } = program;
    // No validator sees this module, so it says what is used whichever validator was chosen.
    let options = Options {
        validator: program.options.validator.max(Options::default().validator),
        ..program.options.clone()
    };
    let mut module = Module::new(options.native_16_bit_types);
    describe_versions(&mut module, profile(program), options.model, [0, 0]);
    let types = ResourceTypes::new(ir, bindings, None, &mut module);
    let resources = describe_resources(&mut module, Some(ir), bindings, &types);
    annotations::describe(&mut module, &ir.types, bindings, &types);

    let ty = module.ty(llvm::Type::Function(vec![Ty::VOID]));
    let mut declare = |&defined: &Val| {
        let name = program.code.function(defined).name.clone();
        let declared = module.add_function(Function {
            name,
            ty,
            attributes: None,
            is_internal: false,
            body: None,
        });
        // The mention keeps a function that no entry point's record names.
        module.md_value(declared);
        declared
    };
    for routine in program.routines.values().filter(|routine| routine.needs.is_some()) {
        declare(&routine.address);
    }
    let functions: Vec<Vec<Val>> =
        shaders.iter().map(|shader| shader.functions.iter().map(&mut declare).collect()).collect();
    entry_points::describe(&mut module, shaders, &functions, program.features, resources, &options);
    counters::describe(&mut module, program);
    module
}

fn describe_versions(code: &mut Module, profile: &str, model: u32, validator: [u32; 2]) {
    let producer = code.md_string(concat!("lanec ", env!("CARGO_PKG_VERSION")));
    let shader_model = [code.md_string(profile), code.md_i32(6), code.md_i32(model)];
    let header = [
        ("llvm.ident", code.md_node([producer])),
        ("dx.version", code.md_i32s([1, model])),
        ("dx.valver", code.md_i32s(validator)),
        ("dx.shaderModel", code.md_node(shader_model)),
    ];
    header.into_iter().for_each(|(name, node)| code.name_metadata(name, vec![node]));
}

/// Lists the resources by class. They are nameless unless `names` is given.
fn describe_resources(
    code: &mut Module,
    names: Option<&lanec_ir::Module>,
    bindings: &Bindings,
    types: &ResourceTypes,
) -> Md {
    let mut classes: [Vec<Md>; 4] = Default::default();
    for (resource, &symbol) in bindings.resources.iter().zip(&types.symbols) {
        let name = names.map_or("", |ir| &ir.globals[resource.global].name);
        classes[resource.shape.class as usize].push(resource_record(code, resource, symbol, name));
    }
    let classes = classes.map(|records| code.md_list(records));
    let resources = code.md_list(classes.into());
    if resources != Md::NULL {
        code.name_metadata("dx.resources", vec![resources]);
    }
    resources
}

/// Tells the driver which stages use each member, so that it can keep less of a payload alive.
fn describe_payloads(
    ir: &lanec_ir::Module,
    structs: &FxHashMap<lanec_ir::Type, Ty>,
    code: &mut Module,
) {
    const STRUCTS_TAG: u32 = 0;
    const ACCESS_TAG: u32 = 0;
    let mut operands = Vec::new();
    for (ty, accesses) in
        ir.payload_accesses.iter().filter_map(|(ty, accesses)| Some((*structs.get(ty)?, accesses)))
    {
        let members = accesses.iter().map(|access| {
            let of_stage = |stage: usize| {
                u32::from(access.reads[stage]) | u32::from(access.writes[stage]) << 1
            };
            code.md_i32s([
                ACCESS_TAG,
                (0..4).fold(0, |mask, stage| mask | of_stage(stage) << (4 * stage)),
            ])
        });
        let (members, specimen): (Vec<Md>, _) =
            (members.collect(), code.constant(ty, Constant::Undefined));
        operands.extend([code.md_value(specimen), code.md_node(members)]);
    }
    if !operands.is_empty() {
        operands.insert(0, code.md_i32(STRUCTS_TAG));
        let node = code.md_node(operands);
        code.name_metadata("dx.dxrPayloadAnnotations", vec![node]);
    }
}

fn resource_record(code: &mut Module, resource: &Resource, symbol: Val, name: &str) -> Md {
    const WORDS: u32 = 5;
    const SIGNED_WORDS: u32 = 4;
    let shape = resource.shape;
    let mut fields = vec![code.md_i32(resource.id), code.md_value(symbol), code.md_string(name)];
    fields.extend(
        [resource.space, resource.register, resource.count].map(|number| code.md_i32(number)),
    );
    match shape.class {
        RegisterClass::ConstantBuffer => fields.push(code.md_i32(shape.bytes)),
        RegisterClass::Sampler => fields.push(code.md_i32(shape.compares.into())),
        RegisterClass::ShaderResource => {
            fields.extend([shape.kind as u32, shape.samples].map(|it| code.md_i32(it)))
        }
        RegisterClass::UnorderedAccess => {
            let traits = [
                resource.is_coherent,
                resource.has_counter,
                shape.access == Access::RasterizerOrdered,
            ];
            fields.push(code.md_i32(shape.kind as u32));
            fields.extend(traits.map(|holds| code.md_number(Ty::I1, holds)));
        }
    }
    let contents = match shape.kind {
        ResourceKind::StructuredBuffer => Some([STRIDE_TAG, shape.bytes]),
        ResourceKind::TextureBuffer => Some([TEXEL_TYPE_TAG, WORDS]),
        ResourceKind::AccelerationStructure => Some([TEXEL_TYPE_TAG, SIGNED_WORDS]),
        _ if let Some(feedback) = shape.feedback => Some([FEEDBACK_TAG, feedback]),
        _ => shape.texel.map(|(component, _)| [TEXEL_TYPE_TAG, component]),
    };
    let atomics = resource.has_64_bit_atomics.then_some([USED_BY_64_BIT_ATOMICS_TAG, 1]);
    fields.push(code.md_i32s(contents.into_iter().chain(atomics).flatten()));
    code.md_node(fields)
}
