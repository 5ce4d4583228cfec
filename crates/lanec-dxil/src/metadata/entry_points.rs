//! The metadata of entry points: signatures, and properties as pairs of a tag and a value.

use crate::routines::Routine;
use lanec_ir::{Direction, Stage};

use crate::Options;
use crate::features::Features;
use crate::llvm::{Md, Module, Ty, Val};
use crate::operations::shader_kind;
use crate::shader::Shader;
use crate::signature::{Element, INPUTS, OUTPUTS, PATCH_OR_PRIMITIVE, scalars_used};

#[derive(Clone, Copy)]
pub(crate) enum Tag {
    Flags = 0,
    Geometry = 1,
    Domain = 2,
    Hull = 3,
    GroupSize = 4,
    PayloadSize = 6,
    AttributeSize = 7,
    Kind = 8,
    Mesh = 9,
    Amplification = 10,
    WaveSize = 11,
    RootSignature = 12,
    Launch = 13,
    IsProgramEntry = 14,
    NodeId = 15,
    LocalRootIndex = 16,
    SharesInputOf = 17,
    Grid = 18,
    MostRecursion = 19,
    NodeInputs = 20,
    NodeOutputs = 21,
    MostGrid = 22,
    WaveSizeRange = 23,
}

pub(crate) const STREAM_TAG: u32 = 0;
const INDEXED_COLUMNS_TAG: u32 = 2;
pub(crate) const USED_COLUMNS_TAG: u32 = 3;
const FUNCTIONS_TAG: u32 = 1;

/// Lists the entry points, given each shader's functions in `code`. A library's first entry has no
/// function, and holds what the others share.
pub(super) fn describe(
    code: &mut Module,
    shaders: &[Shader],
    functions: &[Vec<Val>],
    features: Features,
    resources: Md,
    options: &Options,
) {
    let mut entries = Vec::new();
    if options.is_library {
        let (name, properties) = (
            code.md_string(""),
            tagged(code, features - Features::EARLY_DEPTH_STENCIL, Vec::new()),
        );
        entries.push(code.md_node([Md::NULL, name, Md::NULL, resources, properties]));
    }
    for (shader, functions) in shaders.iter().zip(functions) {
        let (features, resources) = match options.is_library {
            true => (shader.needs.features & Features::EARLY_DEPTH_STENCIL, Md::NULL),
            false => (features, resources),
        };
        let signatures = shader.signatures.0.each_ref().map(|elements| {
            let records = (0..)
                .zip(elements)
                .map(|(id, element)| element_record(code, id, element, options))
                .collect();
            code.md_list(records)
        });
        let name = code.function(functions[0]).name.clone();
        let (function, name) = (code.md_value(functions[0]), code.md_string(&name));
        let (signatures, properties) =
            (code.md_list(signatures.into()), properties(code, shader, functions, options));
        let properties = tagged(code, features, properties);
        entries.push(code.md_node([function, name, signatures, resources, properties]));
    }
    code.name_metadata("dx.entryPoints", entries);
}

/// Says which outputs depend on which inputs, if the shader has any of either.
pub(super) fn describe_dependencies(code: &mut Module, shader: &Shader) {
    if shader.signatures.0.iter().any(|elements| !elements.is_empty()) {
        let words = view_dependencies(shader).into_iter().map(u64::from).collect();
        let words = code.array_of_numbers(Ty::I32, words);
        let words = code.md_value(words);
        let state = code.md_node([words]);
        code.name_metadata("dx.viewIdState", vec![state]);
    }
}

fn tagged(code: &mut Module, features: Features, properties: Vec<(Tag, Md)>) -> Md {
    let flags =
        (!features.is_empty()).then(|| (Tag::Flags, code.md_number(Ty::I64, features.bits())));
    code.md_tagged(flags.into_iter().chain(properties).map(|(tag, value)| (tag as u32, value)))
}

fn properties(
    code: &mut Module,
    shader: &Shader,
    functions: &[Val],
    options: &Options,
) -> Vec<(Tag, Md)> {
    let (stage, modes, needs) = (shader.entry.stage, &shader.entry.modes, &shader.needs);
    let [inputs, vertices, primitives] = shader.counts();
    let (group, topology) =
        (code.md_i32s(modes.group_size.into_iter().flatten()), shader.output_primitive());
    let record = |code: &mut Module, first: Md, numbers: &[u32], last: Option<Md>| {
        let numbers = numbers.iter().map(|&number| code.md_i32(number));
        let operands: Vec<Md> = [first].into_iter().chain(numbers).chain(last).collect();
        code.md_node(operands)
    };
    let mut properties =
        Vec::from_iter(options.is_library.then(|| (Tag::Kind, code.md_i32(shader_kind(stage)))));
    if let Some(node) = &modes.node {
        properties.extend(super::nodes::properties(code, shader, node));
    }
    properties.extend(match stage {
        Stage::Compute | Stage::Node => Some((Tag::GroupSize, group)),
        Stage::Geometry => {
            let state = [
                shader.input_primitive(),
                vertices,
                shader.stream_mask(),
                topology,
                modes.instances.unwrap_or(1),
            ];
            Some((Tag::Geometry, code.md_i32s(state)))
        }
        Stage::Domain => Some((Tag::Domain, code.md_i32s([shader.domain(), inputs]))),
        Stage::Hull => {
            let patch_function =
                functions.get(1).map_or(Md::NULL, |&function| code.md_value(function));
            let factor =
                code.md_number(Ty::F32, modes.max_tessellation_factor.unwrap_or(64.0).to_bits());
            let numbers = [inputs, vertices, shader.domain(), shader.partitioning(), topology];
            Some((Tag::Hull, record(code, patch_function, &numbers, Some(factor))))
        }
        Stage::Mesh => Some((
            Tag::Mesh,
            record(code, group, &[vertices, primitives, topology, needs.payload_bytes], None),
        )),
        Stage::Amplification => {
            Some((Tag::Amplification, record(code, group, &[needs.payload_bytes], None)))
        }
        _ => None,
    });
    let sizes =
        [(Tag::PayloadSize, needs.payload_bytes), (Tag::AttributeSize, needs.attribute_bytes)];
    properties.extend(
        sizes
            .into_iter()
            .take(needs.parameters.len())
            .map(|(tag, bytes)| (tag, code.md_i32(bytes))),
    );
    properties.extend(modes.wave_size.map(|[least, most, preferred]| match options.model {
        8.. if most <= least => (Tag::WaveSizeRange, code.md_i32s([least, 0, 0])),
        8.. => (Tag::WaveSizeRange, code.md_i32s([least, most, preferred])),
        _ => (Tag::WaveSize, code.md_i32s([least])),
    }));
    let has_root_signature = options.is_library && !options.strip_root_signature;
    if let Some(bytes) = shader.root_signature.as_ref().filter(|_| has_root_signature) {
        let bytes = code.array_of_numbers(Ty::I8, bytes.iter().map(|&byte| byte.into()).collect());
        let bytes = code.md_value(bytes);
        properties.push((Tag::RootSignature, code.md_node([bytes])));
    }
    properties
}

fn element_record(code: &mut Module, id: u32, element: &Element, options: &Options) -> Md {
    let (row, column) = element.start.unwrap_or((u32::MAX, u32::MAX));
    let used_columns = if options.validator < 5 { 0 } else { element.used_columns };
    let extras = [
        [STREAM_TAG, element.stream],
        [INDEXED_COLUMNS_TAG, element.indexed_columns],
        [USED_COLUMNS_TAG, used_columns],
    ];
    let fields = [
        code.md_i32(id),
        code.md_string(&element.name),
        code.md_number(Ty::I8, element.component_type()),
        code.md_number(Ty::I8, element.semantic.map_or(0, |semantic| semantic.kind)),
        code.md_i32s(element.indices()),
        code.md_number(Ty::I8, element.interpolation as u8),
        code.md_i32(element.rows),
        code.md_number(Ty::I8, element.columns),
        code.md_i32(row),
        code.md_number(Ty::I8, column),
        code.md_i32s(extras.into_iter().filter(|&[_, value]| value != 0).flatten()),
    ];
    code.md_node(fields)
}

/// Gives the words of `dx.viewIdState`: each signature's count of scalars, followed by the masks
/// that say what those scalars depend on.
fn view_dependencies(shader: &Shader) -> Vec<u32> {
    let (lists, dependencies) = (&shader.signatures.0, &shader.dependencies);
    let (inputs, third) =
        (scalars_used(&lists[INPUTS], 0), scalars_used(&lists[PATCH_OR_PRIMITIVE], 0));
    let mut words = vec![inputs];
    for (stream, outputs) in shader.written_scalars() {
        words.push(outputs);
        if shader.needs.features.contains(Features::VIEW_ID) {
            words.extend(dependencies.on_view(stream, outputs));
        }
        words.extend(dependencies.on_inputs(INPUTS, inputs, stream, outputs));
    }
    if shader.entry.stage == Stage::Domain {
        words.push(third);
        words.extend(dependencies.on_inputs(
            PATCH_OR_PRIMITIVE,
            third,
            0,
            scalars_used(&lists[OUTPUTS], 0),
        ));
    }
    words
}

/// Gives the direction of the result and of each parameter, for every function.
pub(super) fn annotate_functions<'r>(
    code: &mut Module,
    ir: &lanec_ir::Module,
    shaders: &[Shader],
    routines: impl Iterator<Item = &'r Routine>,
) -> Md {
    use Direction::{In, InOut, Out};
    let of_routines = routines.map(|routine| {
        let parameters = ir.functions[routine.id].passing.iter().map(|passing| passing.direction);
        (routine.address, parameters.collect())
    });
    let of_shaders = shaders.iter().flat_map(|shader| {
        shader
            .functions
            .iter()
            .map(|&function| (function, [InOut, In][..shader.needs.parameters.len()].to_vec()))
    });
    let (mut operands, nothing) = (vec![code.md_i32(FUNCTIONS_TAG)], code.md_node([]));
    for (function, directions) in of_routines.chain(of_shaders) {
        let annotations = [Out].into_iter().chain(directions).map(|direction| {
            let direction = code.md_i32(direction as u32);
            code.md_node([direction, nothing, nothing])
        });
        let annotations: Vec<Md> = annotations.collect();
        operands.extend([code.md_value(function), code.md_node(annotations)]);
    }
    code.md_node(operands)
}
