//! The properties by which an entry point is a node of a work graph.

use lanec_ir::Node;

use super::entry_points::Tag;
use crate::llvm::{Md, Module, Ty};
use crate::nodes::PlacedPort;
use crate::shader::Shader;

enum PortTag {
    Id,
    Flags,
    Record,
    MostRecords,
    SharesLimitWith,
    ArrayLength,
    IsSparse,
}

enum RecordTag {
    Size,
    Grid,
    Alignment,
}

pub(super) fn properties(code: &mut Module, shader: &Shader, node: &Node) -> Vec<(Tag, Md)> {
    let inputs = shader.node_input.iter().map(|input| port(code, input, false)).collect();
    let outputs = shader.node_outputs.iter().map(|output| port(code, output, true)).collect();
    let properties = [
        (Tag::Launch, code.md_i32(node.launch as u32 + 1)),
        (
            Tag::IsProgramEntry,
            if node.is_program_entry { code.md_number(Ty::I1, true) } else { Md::NULL },
        ),
        (Tag::NodeId, id(code, &node.id)),
        (Tag::LocalRootIndex, code.md_i32(node.local_root_index.unwrap_or(u32::MAX))),
        (Tag::SharesInputOf, node.shares_input_of.as_ref().map_or(Md::NULL, |it| id(code, it))),
        (Tag::Grid, code.md_i32s(node.grid.into_iter().flatten())),
        (Tag::MostGrid, code.md_i32s(node.most_grid.into_iter().flatten())),
        (
            Tag::MostRecursion,
            if node.most_recursion > 0 { code.md_i32(node.most_recursion) } else { Md::NULL },
        ),
        (Tag::NodeInputs, code.md_list(inputs)),
        (Tag::NodeOutputs, code.md_list(outputs)),
    ];
    properties.into_iter().filter(|property| property.1 != Md::NULL).collect()
}

fn id(code: &mut Module, (name, index): &(String, u32)) -> Md {
    let operands = [code.md_string(name), code.md_i32(*index)];
    code.md_node(operands)
}

fn port(code: &mut Module, placed: &PlacedPort, is_output: bool) -> Md {
    let port = placed.port;
    let mut tagged = vec![(PortTag::Flags, code.md_i32(placed.flags))];
    if placed.size > 0 {
        let mut record = vec![(RecordTag::Size as u32, code.md_i32(placed.size))];
        record.extend(placed.grid.map(|grid| (RecordTag::Grid as u32, code.md_i32s(grid))));
        record.push((RecordTag::Alignment as u32, code.md_i32(placed.alignment)));
        tagged.push((PortTag::Record, code.md_tagged(record)));
    }
    if is_output || port.most_records > 0 {
        tagged.push((PortTag::MostRecords, code.md_i32(port.most_records)));
    }
    if port.array_length > 0 {
        tagged.push((PortTag::ArrayLength, code.md_i32(port.array_length)));
    }
    tagged.extend(port.shares_limit_with.map(|it| (PortTag::SharesLimitWith, code.md_i32(it))));
    tagged.extend(port.is_sparse.then(|| (PortTag::IsSparse, code.md_number(Ty::I1, true))));
    tagged.extend(is_output.then(|| (PortTag::Id, id(code, &port.id))));
    code.md_tagged(tagged.into_iter().map(|(tag, value)| (tag as u32, value)))
}
