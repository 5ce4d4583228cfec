//! The nodes of work graphs: how each is launched, and the records that it takes and sends.
//!
//! See <https://microsoft.github.io/DirectX-Specs/d3d/WorkGraphs.html>.

use crate::Type;

named_enum! {
    Launch {
        /// A grid of groups runs for each record.
        Broadcasting,
        /// One group runs for a batch of records.
        Coalescing,
        /// One thread runs for each record.
        Thread,
    }
}

named_enum! {
    NodeKind {
        DispatchInput,
        GroupInput,
        ThreadInput,
        /// Another node, to which records are sent.
        Output,
        OutputArray,
        /// Records that a group has allocated for an output.
        GroupRecords,
        ThreadRecords,
    }
}

impl NodeKind {
    pub fn is_input(self) -> bool {
        matches!(self, NodeKind::DispatchInput | NodeKind::GroupInput | NodeKind::ThreadInput)
    }

    pub fn is_output(self) -> bool {
        matches!(self, NodeKind::Output | NodeKind::OutputArray)
    }
}

/// The type of a value that names some records, or a node that takes them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodeType {
    pub kind: NodeKind,
    /// A struct, or `VOID` where records are only counted.
    pub record: Type,
    pub is_writable: bool,
    /// Whether the groups that share a record can tell which of them is the last to finish.
    pub tracks_sharing: bool,
}

/// What the attributes and parameters of a node's function say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub launch: Launch,
    /// A name, and an index among the nodes of that name.
    pub id: (String, u32),
    pub is_program_entry: bool,
    pub local_root_index: Option<u32>,
    pub shares_input_of: Option<(String, u32)>,
    pub grid: Option<[u32; 3]>,
    /// The largest grid that a record may ask for.
    pub most_grid: Option<[u32; 3]>,
    pub most_recursion: u32,
    pub input: Option<Port>,
    pub outputs: Vec<Port>,
}

/// A node's input, or one of its outputs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Port {
    pub ty: Type,
    /// The node to which an output leads.
    pub id: (String, u32),
    pub most_records: u32,
    /// The output whose limit on records this one shares.
    pub shares_limit_with: Option<u32>,
    /// `u32::MAX` for an array without an end.
    pub array_length: u32,
    /// Whether some nodes of an array may be missing from the graph.
    pub is_sparse: bool,
    pub is_coherent: bool,
    /// The members that lead to the record's `SV_DispatchGrid`, if it has one.
    pub grid_path: Vec<u32>,
}
