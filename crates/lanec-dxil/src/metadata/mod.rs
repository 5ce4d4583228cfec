//! The named metadata in which a module says what kind of shader it is and what it binds.

mod entry_points;
pub(crate) mod resource_types;

use lanec_ir::{Access, RegisterClass, Stage};
use rustc_hash::FxHashMap;

use self::resource_types::ResourceTypes;
use crate::Program;
use crate::bindings::{Resource, ResourceKind};
use crate::llvm::{Constant, Md, Module, Ty, Val};

const TEXEL_TYPE_TAG: u32 = 0;
const STRIDE_TAG: u32 = 1;
const USED_BY_64_BIT_ATOMICS_TAG: u32 = 3;

/// As profiles spell it.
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

pub(crate) fn describe(program: &mut Program, types: ResourceTypes) {
    let profile = profile(program);
    let Program { ir, options, code, bindings, shaders, features, payload_structs, .. } = program;
    let producer = code.md_string(concat!("lanec ", env!("CARGO_PKG_VERSION")));
    let model = [code.md_string(profile), code.md_i32(6), code.md_i32(options.model)];
    let header = [
        ("llvm.ident", code.md_node([producer])),
        ("dx.version", code.md_i32s([1, options.model])),
        ("dx.valver", code.md_i32s([1, options.validator])),
        ("dx.shaderModel", code.md_node(model)),
    ];
    header.into_iter().for_each(|(name, node)| code.name_metadata(name, vec![node]));

    let mut classes: [Vec<Md>; 4] = Default::default();
    for (resource, &symbol) in bindings.resources.iter().zip(&types.symbols) {
        // A library's resources are bound by name.
        let is_named = !options.strip_reflection || options.is_library;
        let name = if is_named { ir.globals[resource.global].name.as_str() } else { "" };
        classes[resource.shape.class as usize].push(resource_record(code, resource, symbol, name));
    }
    let classes = classes.map(|records| code.md_list(records));
    let resources = code.md_list(classes.into());
    if resources != Md::NULL {
        code.name_metadata("dx.resources", vec![resources]);
    }

    let mut annotations = Vec::new();
    annotations
        .extend((!options.strip_reflection).then(|| types.annotate(ir, bindings, options, code)));
    annotations.extend(options.is_library.then(|| entry_points::annotate_functions(code, shaders)));
    annotations.retain(|&node| node != Md::NULL);
    if !annotations.is_empty() {
        code.name_metadata("dx.typeAnnotations", annotations);
    }
    if options.is_library
        && options.payload_qualifiers.unwrap_or(options.model >= 7)
        && options.model >= 6
    {
        describe_payloads(ir, payload_structs, code);
    }
    entry_points::describe(code, shaders, *features, resources, options);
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
        _ => shape.texel.map(|(component, _)| [TEXEL_TYPE_TAG, component]),
    };
    let atomics = resource.has_64_bit_atomics.then_some([USED_BY_64_BIT_ATOMICS_TAG, 1]);
    fields.push(code.md_i32s(contents.into_iter().chain(atomics).flatten()));
    code.md_node(fields)
}
