//! The record in which `RDAT` describes a shader of each stage.

use lanec_ir::{Node, Stage, SystemValue};

use super::tables::{NOTHING, Part, Tables};
use crate::features::Features;
use crate::nodes::PlacedPort;
use crate::shader::Shader;
use crate::signature::{Element, INPUTS, OUTPUTS, PATCH_OR_PRIMITIVE};

/// The offset and the size of a mask that DXC never fills.
const NO_MASK: [u32; 2] = [0, 0];

/// Gives the shader's flags, and the position of its record. Validators before 1.9 know only nodes.
pub(super) fn describe<'a>(
    tables: &mut Tables<'a>,
    shader: &'a Shader,
    validator: u32,
) -> (u32, u32) {
    match &shader.entry.modes.node {
        Some(node) => (node.is_program_entry.into(), describe_node(tables, shader, node)),
        None if validator < 9 => (0, NOTHING),
        None => (flags(shader), describe_stage(tables, shader)),
    }
}

fn flags(shader: &Shader) -> u32 {
    use SystemValue::{Depth, DepthGreaterEqual, DepthLessEqual, Position};
    let (stage, signatures) = (shader.entry.stage, &shader.signatures);
    let traits = [
        stage != Stage::Hull && signatures.has(OUTPUTS, &[Position]),
        signatures.has(OUTPUTS, &[Depth, DepthGreaterEqual, DepthLessEqual]),
        stage == Stage::Pixel && signatures.runs_per_sample(),
        shader.needs.features.contains(Features::VIEW_ID),
    ];
    (1..).zip(traits).fold(0, |flags, (bit, holds)| flags | u32::from(holds) << bit)
}

fn bytes(numbers: [u32; 4]) -> u32 {
    u32::from_le_bytes(numbers.map(|number| number as u8))
}

fn describe_stage<'a>(tables: &mut Tables<'a>, shader: &'a Shader) -> u32 {
    let (table, lists, mask_count): (_, &[usize], _) = match shader.entry.stage {
        Stage::Vertex => (Part::Vertex, &[INPUTS, OUTPUTS], 1),
        Stage::Pixel => (Part::Pixel, &[INPUTS, OUTPUTS], 0),
        Stage::Hull => (Part::Hull, &[INPUTS, OUTPUTS, PATCH_OR_PRIMITIVE], 4),
        Stage::Domain => (Part::Domain, &[INPUTS, OUTPUTS, PATCH_OR_PRIMITIVE], 3),
        Stage::Geometry => (Part::Geometry, &[INPUTS, OUTPUTS], 2),
        Stage::Mesh => (Part::Mesh, &[OUTPUTS, PATCH_OR_PRIMITIVE], 2),
        Stage::Compute => (Part::Compute, &[], 0),
        Stage::Amplification => (Part::Amplification, &[], 0),
        _ => return NOTHING,
    };
    let signature = |&list: &usize| {
        let elements: Vec<u32> =
            shader.signatures.0[list].iter().map(|it| element(tables, it)).collect();
        tables.list(elements)
    };
    let mut record: Vec<u32> = lists.iter().map(signature).collect();
    record.extend(NO_MASK.repeat(mask_count));
    if let Some(size) = shader.entry.modes.group_size {
        record.extend([tables.list(size), shader.group_shared_bytes as u32]);
    }
    let [inputs, vertices, primitives] = shader.counts();
    let (topology, payload) = (shader.output_primitive(), shader.needs.payload_bytes);
    match table {
        Part::Hull => record.push(bytes([inputs, vertices, shader.domain(), topology])),
        Part::Domain => record.push(bytes([inputs, shader.domain(), 0, 0])),
        Part::Geometry => {
            let streams =
                shader.signatures.0[OUTPUTS].iter().fold(0, |mask, it| mask | 1 << it.stream);
            record.push(bytes([shader.input_primitive(), topology, vertices, streams]));
        }
        Part::Mesh => record.extend([0, payload, vertices | primitives << 16, topology]),
        Part::Amplification => record.push(payload),
        _ => {}
    }
    tables.record(table, record)
}

fn element<'a>(tables: &mut Tables<'a>, element: &'a Element) -> u32 {
    let (row, column) = element.start.unwrap_or((0xff, 3));
    let kind = element.semantic.map_or(0, |semantic| semantic.kind);
    let columns = (element.columns - 1) | column << 2 | element.stream << 4;
    let record = [
        tables.string(&element.name),
        tables.list(element.indices().collect::<Vec<_>>()),
        bytes([kind, element.component_type(), element.interpolation as u32, row]),
        bytes([columns, element.used_columns | element.indexed_columns << 4, 0, 0]),
    ];
    tables.record(Part::SignatureElements, record)
}

fn node_id<'a>(tables: &mut Tables<'a>, (name, index): &'a (String, u32)) -> u32 {
    let name = tables.string(name);
    tables.record(Part::NodeIds, [name, *index])
}

/// Lists the attributes that have a value, each after the number of its kind.
fn attributes(tables: &mut Tables, table: Part, all: &[(u32, Option<u32>)]) -> u32 {
    let given = all.iter().filter_map(|&(kind, value)| Some(tables.record(table, [kind, value?])));
    let given: Vec<u32> = given.collect();
    tables.list(given)
}

fn describe_node<'a>(tables: &mut Tables<'a>, shader: &'a Shader, node: &'a Node) -> u32 {
    const ID: u32 = 1;
    const GROUP_SIZE: u32 = 2;
    const SHARES_INPUT_OF: u32 = 3;
    const GRID: u32 = 4;
    const MOST_RECURSION: u32 = 5;
    const LOCAL_ROOT_INDEX: u32 = 6;
    const MOST_GRID: u32 = 7;
    let all = [
        (ID, Some(node_id(tables, &node.id))),
        (GROUP_SIZE, shader.entry.modes.group_size.map(|size| tables.list(size))),
        (LOCAL_ROOT_INDEX, node.local_root_index),
        (SHARES_INPUT_OF, node.shares_input_of.as_ref().map(|id| node_id(tables, id))),
        (GRID, node.grid.map(|grid| tables.list(grid))),
        (MOST_RECURSION, Some(node.most_recursion).filter(|&depth| depth > 0)),
        (MOST_GRID, node.most_grid.map(|grid| tables.list(grid))),
    ];
    let own = attributes(tables, Part::NodeAttributes, &all);
    let [inputs, outputs] = [(shader.node_input.as_slice(), false), (&shader.node_outputs, true)]
        .map(|(ports, are_outputs)| {
            let ports: Vec<u32> = ports.iter().map(|it| port(tables, it, are_outputs)).collect();
            tables.list(ports)
        });
    tables.record(
        Part::Nodes,
        [node.launch as u32 + 1, shader.group_shared_bytes as u32, own, outputs, inputs],
    )
}

fn port<'a>(tables: &mut Tables<'a>, placed: &PlacedPort<'a>, is_output: bool) -> u32 {
    const ID: u32 = 1;
    const MOST_RECORDS: u32 = 2;
    const SHARES_LIMIT_WITH: u32 = 3;
    const SIZE: u32 = 4;
    const GRID: u32 = 5;
    const ARRAY_LENGTH: u32 = 6;
    const IS_SPARSE: u32 = 7;
    const ALIGNMENT: u32 = 8;
    let port = placed.port;
    let unless_zero = |number: u32| (number > 0).then_some(number);
    let all = [
        (ID, is_output.then(|| node_id(tables, &port.id))),
        (ARRAY_LENGTH, is_output.then_some(port.array_length)),
        (MOST_RECORDS, unless_zero(port.most_records)),
        (SHARES_LIMIT_WITH, port.shares_limit_with),
        (IS_SPARSE, unless_zero(port.is_sparse.into())),
        (SIZE, unless_zero(placed.size)),
        (
            GRID,
            placed.grid.map(|[offset, component, count]| offset | (count | component << 2) << 16),
        ),
        (ALIGNMENT, unless_zero(placed.alignment)),
    ];
    let own = attributes(tables, Part::PortAttributes, &all);
    tables.record(Part::Ports, [placed.flags, own])
}
