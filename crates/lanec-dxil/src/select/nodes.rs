//! The records and outputs of a work graph's nodes.

use lanec_ir::{NodeKind, Op, Type, TypeData, Value};
use smallvec::smallvec;

use super::{Scalars, Selector};
use crate::llvm::{self, Ty, Val};
use crate::nodes::{flags, record_type};
use crate::operations::DxOp;

/// The struct that stands for a hit, an output or some records.
pub(super) fn object_type(ty: &TypeData, code: &mut llvm::Module) -> Option<Ty> {
    let name = match ty {
        TypeData::HitObject => "HitObject",
        TypeData::Node(node) if node.kind.is_output() => "NodeHandle",
        TypeData::Node(_) => "NodeRecordHandle",
        _ => return None,
    };
    Some(super::calls::opaque_type(code, name))
}

impl Selector<'_, '_> {
    pub(super) fn node_operation(&mut self, value: Value) -> Scalars {
        let operation = self.function[value];
        let operands = self.function.operands(value);
        let mut arguments = self.all_scalars(operands);
        if let Some(&object) = operands.first() {
            arguments[0] = self.node_handle(object);
        }
        let (op, last) = match operation.op {
            // Each access makes its own address, since the record's struct is a part of the call.
            Op::RecordAddress => return Scalars::new(),
            Op::NodeInput => (DxOp::CreateNodeInputRecordHandle, Some(self.code.i32(0))),
            Op::NodeOutput => {
                (DxOp::CreateNodeOutputHandle, Some(self.code.i32(operation.index())))
            }
            Op::NodeElement => (DxOp::IndexNodeHandle, None),
            Op::NodeExists => (DxOp::NodeOutputIsValid, None),
            Op::AllocateRecords => {
                let is_per_thread = matches!(self.types[operation.ty], TypeData::Node(it) if it.kind == NodeKind::ThreadRecords);
                (DxOp::AllocateNodeOutputRecords, Some(self.code.bool(is_per_thread)))
            }
            Op::CountRecords => {
                (DxOp::IncrementOutputCount, Some(self.code.bool(operation.is_per_thread())))
            }
            Op::SendRecords => (DxOp::OutputComplete, None),
            Op::RecordCount => (DxOp::GetInputRecordCount, None),
            _ => (DxOp::FinishedCrossGroupSharing, None),
        };
        arguments.extend(last);
        let result = self.call(op, Ty::VOID, &arguments);
        match (operation.op, &self.types[operation.ty]) {
            (_, TypeData::Void) => Scalars::new(),
            // DXC describes an element as it does its array.
            (Op::NodeElement, _) => {
                smallvec![self.annotate_node(result, self.function[operands[0]].ty)]
            }
            (_, TypeData::Node(_)) => smallvec![self.annotate_node(result, operation.ty)],
            _ => smallvec![result],
        }
    }

    /// A handle that has come through memory or a merge must be described again.
    pub(super) fn node_handle(&mut self, object: Value) -> Val {
        let (handle, made_by) = (self.scalar(object), self.function[object]);
        match made_by.op {
            Op::NodeInput | Op::NodeOutput | Op::NodeElement | Op::AllocateRecords => handle,
            _ => self.annotate_node(handle, made_by.ty),
        }
    }

    fn annotate_node(&mut self, handle: Val, ty: Type) -> Val {
        let TypeData::Node(node) = self.types[ty] else { return handle };
        let input = self.node.and_then(|entry| entry.input.as_ref());
        let is_coherent = input.is_some_and(|input| input.ty == ty && input.is_coherent);
        let record = record_type(self.types, node.record, self.code.module);
        let size = record.map_or(0, |record| self.code.module.size_and_alignment(record).0 as u32);
        let members = vec![self.code.i32(flags(node, is_coherent)), self.code.i32(size)];
        let (op, name) = match node.kind.is_output() {
            true => (DxOp::AnnotateNodeHandle, "dx.types.NodeInfo"),
            false => (DxOp::AnnotateNodeRecordHandle, "dx.types.NodeRecordInfo"),
        };
        let description = self.constant_struct(name, members);
        self.call(op, Ty::VOID, &[handle, description])
    }

    pub(super) fn record_pointer(&mut self, address: Value) -> Val {
        let operands = self.function.operands(address);
        let arguments = [self.node_handle(operands[0]), self.scalar(operands[1])];
        let TypeData::Node(node) = self.types[self.function[operands[0]].ty] else {
            return arguments[0];
        };
        let record = record_type(self.types, node.record, self.code.module).unwrap_or(Ty::I32);
        self.call(DxOp::GetNodeRecordPointer, record, &arguments)
    }
}
