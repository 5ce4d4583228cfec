//! The nodes of work graphs, as AMD's provisional extension has them:
//! <https://github.khronos.org/SPIRV-Registry/extensions/AMD/SPV_AMDX_shader_enqueue.html>.

use lanec_ir::{self as ir, Launch, Node, NodeKind, Port, Type, TypeData, Value};
use spirv::{Decoration, ExecutionMode, Op, Scope, StorageClass};

use super::block_types::Form;
use super::descriptors::{Chain, View};
use super::memory::TypedChain;
use super::{Shader, Variable};
use crate::writer::{Id, Words};

const CLASS: StorageClass = StorageClass::NodePayloadAMDX;

impl<'m> Shader<'m> {
    fn node(&self) -> Option<&'m Node> {
        self.flavour.entry.point.modes.node.as_deref()
    }

    pub(super) fn node_modes(&mut self, entry: Id, node: &Node) {
        let mut with_ids = |mode: ExecutionMode, name: Option<&str>, numbers: &[u32]| {
            let mut words = Words::from_slice(&[entry, mode as u32]);
            words.extend(name.map(|name| self.node_name(name)));
            words.extend(numbers.iter().map(|&number| self.word(number)));
            self.sections.execution_modes.push(Op::ExecutionModeId, &words);
        };
        with_ids(ExecutionMode::ShaderIndexAMDX, None, &[node.id.1]);
        if node.most_recursion > 0 {
            with_ids(ExecutionMode::MaxNodeRecursionAMDX, None, &[node.most_recursion]);
        }
        if let Some((name, index)) = &node.shares_input_of {
            with_ids(ExecutionMode::SharesInputWithAMDX, Some(name), &[*index]);
        }
        match (node.grid, node.most_grid) {
            (Some(grid), _) => with_ids(ExecutionMode::StaticNumWorkgroupsAMDX, None, &grid),
            (_, Some(grid)) => with_ids(ExecutionMode::MaxNumWorkgroupsAMDX, None, &grid),
            _ if node.launch == Launch::Thread => {
                with_ids(ExecutionMode::StaticNumWorkgroupsAMDX, None, &[1; 3])
            }
            _ => self.mode(entry, ExecutionMode::CoalescingAMDX, &[]),
        }
    }

    /// The ports are the node's interface, so they are declared whether or not the code uses them.
    pub(super) fn declare_ports(&mut self, node: &Node) {
        self.node_input();
        (0..node.outputs.len()).for_each(|output| _ = self.output_type(output));
    }

    fn node_name(&mut self, name: &str) -> Id {
        let key = self.string(name);
        self.once(Op::ConstantStringAMDX, &[key], |writer| {
            let id = writer.new_id();
            writer.sections.declarations.push_text(Op::ConstantStringAMDX, &[id], name, &[]);
            id
        })
    }

    fn record_type(&mut self, port: &Port) -> Id {
        let TypeData::Node(node) = self.module.types[port.ty] else { return 0 };
        if node.record == Type::VOID {
            return self.declare(Op::TypeStruct, &[]);
        }
        let form = Form::of_block(View::Declared);
        let record = self.stored_type(node.record, form).id;
        self.once(Op::TypeNodePayloadArrayAMDX, &[record], |writer| {
            if node.tracks_sharing {
                writer.decorate(record, Decoration::TrackFinishWritingAMDX, &[]);
            }
            if let Some((&member, outer)) = port.grid_path.split_last() {
                let types = &writer.module.types;
                let holder =
                    outer.iter().fold(node.record, |ty, &at| types.part(ty, at).unwrap_or(ty));
                let holder = writer.stored_type(holder, form).id;
                writer.decorate_member(
                    holder,
                    member,
                    Decoration::PayloadDispatchIndirectAMDX,
                    &[],
                );
            }
            record
        })
    }

    /// Declares an array of a port's records. Each of the decorations takes an id.
    fn payload_type(&mut self, port: &Port, mut decorations: Vec<(Decoration, Id)>) -> Id {
        decorations.push((Decoration::NodeMaxPayloadsAMDX, self.word(port.most_records.max(1))));
        let record = self.record_type(port);
        let array = self.declare_distinct(Op::TypeNodePayloadArrayAMDX, &[record]);
        for (decoration, operand) in decorations {
            self.sections.decorations.push(Op::DecorateId, &[array, decoration as u32, operand]);
        }
        array
    }

    fn output_type(&mut self, output: usize) -> Id {
        if let Some(&known) = self.flavour.entry.node_outputs.get(&output) {
            return known;
        }
        let Some(Node { outputs, .. }) = self.node() else {
            return self.error("only a node has outputs");
        };
        let port = &outputs[output];
        let mut decorations = vec![
            (Decoration::PayloadNodeNameAMDX, self.node_name(&port.id.0)),
            (Decoration::PayloadNodeBaseIndexAMDX, self.word(port.id.1)),
        ];
        match port.shares_limit_with.map(|other| other as usize) {
            Some(other) if outputs[other].shares_limit_with.is_some() => {
                self.error(
                    "`MaxRecordsSharedWith` must name an output that has a limit of its own",
                );
            }
            Some(other) => decorations
                .push((Decoration::NodeSharesPayloadLimitsWithAMDX, self.output_type(other))),
            None => {}
        }
        if !matches!(port.array_length, 0 | u32::MAX) {
            decorations.push((Decoration::PayloadNodeArraySizeAMDX, self.word(port.array_length)));
        }
        let most_records = port
            .shares_limit_with
            .map_or(port.most_records, |other| outputs[other as usize].most_records);
        let array = self.payload_type(&Port { most_records, ..port.clone() }, decorations);
        if port.is_sparse {
            self.decorate(array, Decoration::PayloadNodeSparseArrayAMDX, &[]);
        }
        self.flavour.entry.node_outputs.insert(output, array);
        array
    }

    fn node_input(&mut self) -> Id {
        let Some(port) = self.node().and_then(|node| node.input.as_ref()) else { return 0 };
        self.variable(Variable::NodeInput(self.flavour.entry.point.function), CLASS, |writer| {
            let array = writer.payload_type(port, Vec::new());
            writer.new_variable(CLASS, array, None, "in.var.records")
        })
    }

    /// Gives the type of an output's records, and the index of its node within an array.
    fn recipient(&mut self, output: Value) -> (Id, Id) {
        match (self.function[output].op, self.function.operands(output)) {
            (ir::Op::NodeOutput, _) => {
                (self.output_type(self.function[output].index() as usize), self.word(0))
            }
            (ir::Op::NodeElement, &[array, index]) => (self.recipient(array).0, self.id(index)),
            _ => (
                self.error("Vulkan must know which output this is, but it is chosen at run time"),
                0,
            ),
        }
    }

    fn allocate_records(&mut self, instruction: Value, is_per_thread: bool) -> Id {
        let (array, index) = self.recipient(self.function.operands(instruction)[0]);
        let scope =
            self.word(if is_per_thread { Scope::Invocation } else { Scope::Workgroup } as u32);
        value!(
            self,
            AllocateNodePayloadsAMDX,
            self.pointer_type(CLASS, array),
            scope,
            self.operand(instruction, 1),
            index
        )
    }

    pub(super) fn node_operation(&mut self, instruction: Value) -> Id {
        let operation = &self.function[instruction];
        match operation.op {
            ir::Op::NodeInput => self.node_input(),
            ir::Op::NodeExists => {
                let (array, index) = self.recipient(self.function.operands(instruction)[0]);
                // The validator takes no type here, so this is a variable of it, as in DXC's code.
                value!(self, IsNodePayloadValidAMDX, self.ty(Type::BOOL), self.local(array), index)
            }
            ir::Op::AllocateRecords => {
                let is_per_thread = matches!(self.module.types[operation.ty], TypeData::Node(it) if it.kind == NodeKind::ThreadRecords);
                self.allocate_records(instruction, is_per_thread)
            }
            ir::Op::CountRecords => {
                effect!(
                    self,
                    EnqueueNodePayloadsAMDX,
                    self.allocate_records(instruction, operation.is_per_thread())
                )
            }
            ir::Op::SendRecords => self.as_is(Op::EnqueueNodePayloadsAMDX, instruction),
            ir::Op::RecordCount => self.as_is(Op::NodePayloadArrayLengthAMDX, instruction),
            ir::Op::FinishSharing => self.as_is(Op::FinishWritingNodePayloadAMDX, instruction),
            // An output or an address has no result of its own.
            _ => 0,
        }
    }

    pub(super) fn record_place(&mut self, address: Value) -> Option<TypedChain> {
        let records = self.function.operands(address)[0];
        let TypeData::Node(node) = self.module.types[self.function[records].ty] else {
            return None;
        };
        let chain = Chain::new(self.id(records), CLASS);
        Some(TypedChain {
            chain: chain.then(self.operand(address, 1)),
            ty: node.record,
            form: Form::of_block(View::Declared),
        })
    }
}
