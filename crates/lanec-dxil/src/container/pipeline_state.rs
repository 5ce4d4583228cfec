//! The part PSV0, from which the runtime checks a pipeline without reading its bitcode.

use lanec_ir::{RegisterClass, Stage, SystemValue};

use super::signatures::component_type;
use super::{pad, push_string, words};
use crate::bindings::{Resource, ResourceKind};
use crate::features::Features;
use crate::operations::shader_kind;
use crate::shader::Shader;
use crate::signature::{Element, INPUTS, OUTPUTS, PATCH_OR_PRIMITIVE, scalars_used};
use crate::{Options, Program};

const ELEMENT_BYTES: u32 = 16;

pub(super) fn write(program: &Program, shader: &Shader) -> Vec<u8> {
    let options = &program.options;
    let mut strings = vec![0];
    let mut indices = Vec::new();
    let elements = shader.signatures.0.iter().flatten();
    let elements: Vec<u8> =
        elements.flat_map(|it| element_record(it, &mut strings, &mut indices, options)).collect();

    let mut information = information(shader);
    if options.validator >= 6 {
        information.extend(words(shader.entry.modes.group_size.unwrap_or_default()));
    }
    if options.validator >= 8 {
        information.extend(words([push_string(&mut strings, &shader.entry.name)]));
    }
    let resources = &program.bindings.resources;
    let mut bytes: Vec<u8> = words([information.len() as u32]).chain(information).collect();
    let resource_words = if options.validator >= 6 { 6 } else { 4 };
    bytes.extend(words(
        [resources.len() as u32].into_iter().chain(resources.first().map(|_| resource_words * 4)),
    ));
    bytes.extend(words(
        resources
            .iter()
            .flat_map(|it| resource_record(it).into_iter().take(resource_words as usize)),
    ));

    pad(&mut strings);
    bytes.extend(words([strings.len() as u32]).chain(strings));
    bytes.extend(words([indices.len() as u32].into_iter().chain(indices)));
    bytes.extend(words(elements.first().map(|_| ELEMENT_BYTES)).chain(elements));
    bytes.extend(words(dependencies(shader)));
    bytes
}

fn rows_used(shader: &Shader, list: usize, stream: u32) -> u32 {
    scalars_used(&shader.signatures.0[list], stream).div_ceil(4)
}

fn information(shader: &Shader) -> Vec<u8> {
    use SystemValue::{Depth, DepthGreaterEqual, DepthLessEqual, Position};
    let (stage, signatures, [inputs, vertices, primitives]) =
        (shader.entry.stage, &shader.signatures, shader.counts());
    let has_position = signatures.has(OUTPUTS, &[Position]).into();
    let topology = shader.output_primitive();
    let of_stage = match stage {
        Stage::Vertex => [has_position, 0, 0, 0],
        Stage::Hull => [inputs, vertices, shader.domain(), topology],
        Stage::Domain => [inputs, has_position, shader.domain(), 0],
        Stage::Geometry => [shader.input_primitive(), topology, shader.stream_mask(), has_position],
        Stage::Pixel => {
            let has_depth = signatures.has(OUTPUTS, &[Depth, DepthGreaterEqual, DepthLessEqual]);
            [u32::from(has_depth) | u32::from(signatures.runs_per_sample()) << 8, 0, 0, 0]
        }
        Stage::Mesh => [
            shader.group_shared_bytes as u32,
            0,
            shader.needs.payload_bytes,
            vertices | primitives << 16,
        ],
        Stage::Amplification => [shader.needs.payload_bytes, 0, 0, 0],
        _ => [0; 4],
    };
    let third_rows = rows_used(shader, PATCH_OR_PRIMITIVE, 0);
    let pair = match stage {
        Stage::Geometry => [vertices & 0xff, vertices >> 8],
        Stage::Mesh => [third_rows, topology],
        _ => [third_rows, 0],
    };
    let small = [
        shader_kind(stage),
        shader.needs.features.contains(Features::VIEW_ID).into(),
        pair[0],
        pair[1],
    ]
    .into_iter()
    .chain(signatures.0.iter().map(|elements| elements.len() as u32))
    .chain([rows_used(shader, INPUTS, 0)])
    .chain((0..4).map(|stream| rows_used(shader, OUTPUTS, stream)));
    let wave_sizes = shader.wave_sizes().unwrap_or([0, u32::MAX]);
    words(of_stage).chain(words(wave_sizes)).chain(small.map(|number| number as u8)).collect()
}

fn resource_record(resource: &Resource) -> [u32; 6] {
    let of_view = match resource.shape.kind {
        ResourceKind::RawBuffer | ResourceKind::AccelerationStructure => 1,
        ResourceKind::StructuredBuffer => 2 + u32::from(resource.has_counter),
        _ => 0,
    };
    let sort = match resource.shape.class {
        RegisterClass::Sampler => 1,
        RegisterClass::ConstantBuffer => 2,
        RegisterClass::ShaderResource => 3 + of_view,
        RegisterClass::UnorderedAccess => 6 + of_view,
    };
    let kind = resource.shape.kind as u32;
    let flags = resource.has_64_bit_atomics.into();
    [sort, resource.space, resource.register, resource.last_register(), kind, flags]
}

fn element_record(
    element: &Element,
    strings: &mut Vec<u8>,
    indices: &mut Vec<u32>,
    options: &Options,
) -> Vec<u8> {
    const IS_PLACED: u32 = 0x40;
    let name = if element.semantic.is_none() { push_string(strings, &element.name) } else { 0 };
    let own: Vec<u32> = element.indices().collect();
    let first_index =
        indices.windows(own.len()).position(|known| known == own).unwrap_or_else(|| {
            indices.extend(&own);
            indices.len() - own.len()
        });
    let (row, place) = element.start.map_or((0, 0), |(row, column)| (row, IS_PLACED | column << 4));
    let small = [
        element.rows,
        row,
        element.columns | place,
        element.semantic.map_or(0, |semantic| semantic.kind),
        component_type(element, options),
        element.interpolation as u32,
        element.indexed_columns | element.stream << 4,
        0,
    ];
    words([name, first_index as u32]).chain(small.map(|number| number as u8)).collect()
}

/// Gives the masks that say which inputs each output depends on. The metadata has the same masks,
/// but these are in another order and cover whole rows.
fn dependencies(shader: &Shader) -> Vec<u32> {
    let scalars = |list, stream| 4 * rows_used(shader, list, stream);
    let inputs = scalars(INPUTS, 0);
    let third = scalars(PATCH_OR_PRIMITIVE, 0);
    let dependencies = &shader.dependencies;
    let outputs =
        shader.written_scalars().map(|(stream, count)| (stream, count.next_multiple_of(4)));
    let mut masks = Vec::new();
    if shader.needs.features.contains(Features::VIEW_ID) {
        masks.extend(
            outputs.clone().flat_map(|(stream, count)| dependencies.on_view(stream, count)),
        );
    }
    masks.extend(
        outputs.flat_map(|(stream, count)| dependencies.on_inputs(INPUTS, inputs, stream, count)),
    );
    if shader.entry.stage == Stage::Domain {
        masks.extend(dependencies.on_inputs(PATCH_OR_PRIMITIVE, third, 0, scalars(OUTPUTS, 0)));
    }
    masks
}
