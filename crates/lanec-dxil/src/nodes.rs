//! How DXIL describes the inputs and outputs of a work graph's nodes, in code, metadata and `RDAT`.

use lanec_ir::{NodeKind, NodeType, NumberKind, Port, Type, TypeData, Types};

use crate::bindings::component_type;
use crate::llvm::{self, Ty};
use crate::select::shaped_type;

/// The kind of some records or of an output, as bits.
pub(crate) fn flags(node: NodeType, is_coherent: bool) -> u32 {
    const INPUT: u32 = 1;
    const OUTPUT: u32 = 2;
    const WRITABLE: u32 = 4;
    const EMPTY: u32 = 8;
    const ARRAY: u32 = 0x10;
    const OF_THREAD: u32 = 0x20;
    const OF_GROUP: u32 = 0x40;
    const OF_DISPATCH: u32 = 0x60;
    const TRACKS_SHARING: u32 = 0x100;
    const COHERENT: u32 = 0x200;
    let is_empty = node.record == Type::VOID;
    let kind = match node.kind {
        NodeKind::GroupInput if is_empty => INPUT,
        NodeKind::DispatchInput => INPUT | OF_DISPATCH,
        NodeKind::GroupInput => INPUT | OF_GROUP,
        NodeKind::ThreadInput => INPUT | OF_THREAD,
        NodeKind::Output => OUTPUT,
        NodeKind::OutputArray => OUTPUT | ARRAY,
        NodeKind::GroupRecords => OUTPUT | OF_GROUP,
        NodeKind::ThreadRecords => OUTPUT | OF_THREAD,
    };
    let traits = [
        (node.is_writable, WRITABLE),
        (is_empty, EMPTY),
        (node.tracks_sharing, TRACKS_SHARING),
        (is_coherent, COHERENT),
    ];
    traits.into_iter().filter(|it| it.0).fold(kind, |flags, it| flags | it.1)
}

/// Gives `None` for empty records.
pub(crate) fn record_type(types: &Types, record: Type, code: &mut llvm::Module) -> Option<Ty> {
    (record != Type::VOID).then(|| shaped_type(types, record, false, code, &mut Default::default()))
}

/// A node's input or output, with what follows from the layout of its records.
pub(crate) struct PlacedPort<'a> {
    pub(crate) port: &'a Port,
    pub(crate) flags: u32,
    /// It is 0 for empty records.
    pub(crate) size: u32,
    pub(crate) alignment: u32,
    /// The offset of the `SV_DispatchGrid`, the type of its components, and how many it has.
    pub(crate) grid: Option<[u32; 3]>,
}

impl<'a> PlacedPort<'a> {
    pub(crate) fn new(types: &Types, port: &'a Port, code: &mut llvm::Module) -> Self {
        let node =
            if let TypeData::Node(node) = types[port.ty] { node } else { NodeType::default() };
        let record = record_type(types, node.record, code);
        let (size, alignment) = record.map_or((0, 0), |record| code.size_and_alignment(record));
        let grid = record.filter(|_| !port.grid_path.is_empty()).map(|mut ty| {
            let mut offset = 0;
            for &member in &port.grid_path {
                offset += code.member_offset(ty, member as usize);
                ty = code.part(ty, member as usize);
            }
            let scalar = code.part(code.part(ty, 0), 0);
            let count = code.size_and_alignment(ty).0 / code.size_and_alignment(scalar).0;
            [
                offset as u32,
                component_type(scalar.scalar(), NumberKind::Unsigned, None),
                count as u32,
            ]
        });
        PlacedPort {
            port,
            flags: flags(node, port.is_coherent),
            size: size as u32,
            alignment: alignment as u32,
            grid,
        }
    }
}
