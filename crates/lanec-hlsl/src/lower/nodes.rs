//! The input and outputs of a work graph's node, and the records that they hold.

use lanec_ir::{AddressSpace, Launch, NodeKind, Op, Operation, Port, TypeData, Value};
use lanec_source::Span;

use super::{Address, Lowerer, Memory, Place};
use crate::tree::{Direction, Function, Storage, Variable};
use crate::types::{Kind, Object, Ty};

impl Lowerer<'_, '_> {
    /// The place of a parameter that is the node's input or one of its outputs.
    pub(super) fn node_parameter(
        &mut self,
        function: &Function,
        parameter: &Variable,
    ) -> Option<Place> {
        let object = self.program.types.object(parameter.ty)?;
        let kind = object.node_kind()?;
        let port = self.port(function, parameter, object);
        let ty = port.ty;
        let has_grid = !port.grid_path.is_empty();
        let Some(node) = &mut self.interface.modes.node else {
            self.error(parameter.span, "only a node of a work graph can take this");
            return Some(self.undefined(parameter.ty));
        };
        if kind.is_output() {
            let output = Operation::new(Op::NodeOutput, ty).with_index(node.outputs.len() as u32);
            node.outputs.push(port);
            return Some(Place::Value(self.ir.instruction(output, &[])));
        }
        let (wanted, names) = match node.launch {
            Launch::Broadcasting => {
                (NodeKind::DispatchInput, "a broadcasting node takes a `DispatchNodeInputRecord`")
            }
            Launch::Coalescing => (
                NodeKind::GroupInput,
                "a coalescing node takes `GroupNodeInputRecords` or an `EmptyNodeInput`",
            ),
            Launch::Thread => {
                (NodeKind::ThreadInput, "a node of single threads takes a `ThreadNodeInputRecord`")
            }
        };
        let lacks_grid = node.most_grid.is_some() && !has_grid;
        let is_second = node.input.replace(port).is_some();
        let tracks_sharing =
            matches!(self.ir.module.types[ty], TypeData::Node(it) if it.tracks_sharing);
        let complaint = match () {
            () if kind != wanted => Some(names),
            () if is_second => Some("a node has only one input"),
            () if lacks_grid => Some(
                "with `NodeMaxDispatchGrid`, the record needs a member that is its `SV_DispatchGrid`",
            ),
            () if tracks_sharing
                && !(kind == NodeKind::DispatchInput && object.kind.is_writable()) =>
            {
                Some(
                    "a record with `NodeTrackRWInputSharing` must be taken as a `RWDispatchNodeInputRecord`",
                )
            }
            () => None,
        };
        complaint.into_iter().for_each(|complaint| self.error(parameter.span, complaint));
        Some(Place::Value(self.ir.emit(Op::NodeInput, ty, &[])))
    }

    fn port(&mut self, function: &Function, parameter: &Variable, object: Object) -> Port {
        let program = self.program;
        let given = parameter.decorations.port.clone().unwrap_or_default();
        if parameter.storage != Storage::Parameter(Direction::In) {
            self.error(parameter.span, "a node's input or output cannot be an `out` parameter");
        }
        let is_output = |it: &&Variable| {
            program.types.object(it.ty).and_then(Object::node_kind).is_some_and(NodeKind::is_output)
        };
        let shares_limit_with = given.shares_limit_with.and_then(|name| {
            let mut outputs =
                function.parameters.iter().map(|&id| &program.variables[id]).filter(is_output);
            let position =
                outputs.position(|it| it.name == name).filter(|_| name != parameter.name);
            if position.is_none() {
                self.error(
                    parameter.span,
                    "`MaxRecordsSharedWith` must name another output of this node",
                );
            }
            position.map(|position| position as u32)
        });
        let is_batch = object.node_kind() == Some(NodeKind::GroupInput);
        let is_array = object.node_kind() == Some(NodeKind::OutputArray);
        if is_array && given.array_length.is_none() && !given.is_unbounded {
            self.error(
                parameter.span,
                "an array of outputs needs `NodeArraySize` or `UnboundedSparseNodes`",
            );
        }
        let mut grids = Vec::new();
        self.find_grids(object.element, &mut Vec::new(), &mut grids);
        if let Some((_, span)) = grids.get(1) {
            self.error(*span, "a record has only one `SV_DispatchGrid`");
        }
        Port {
            ty: self.plain(parameter.ty),
            id: given.id.unwrap_or_else(|| (self.names.resolve(parameter.name).into(), 0)),
            most_records: given.most_records.unwrap_or(is_batch.into()),
            shares_limit_with,
            array_length: if given.is_unbounded {
                u32::MAX
            } else {
                given.array_length.unwrap_or(0)
            },
            is_sparse: given.is_sparse || given.is_unbounded,
            is_coherent: parameter.decorations.is_coherent,
            grid_path: grids.into_iter().next().map(|(path, _)| path).unwrap_or_default(),
        }
    }

    /// Lists the way to each member of a record that has the semantic `SV_DispatchGrid`.
    fn find_grids(&mut self, ty: Ty, path: &mut Vec<u32>, found: &mut Vec<(Vec<u32>, Span)>) {
        let types = &self.program.types;
        let Ty::Struct(id) = ty else { return };
        for (slot, index) in types.structs[id].slots.iter().zip(0..) {
            // For Vulkan a record stores only the members that hold numbers.
            path.push(
                slot.stored_index.filter(|_| self.options.target.follows_vulkan()).unwrap_or(index),
            );
            let semantic = slot.decorations.semantic.map(|name| self.names.resolve(name));
            if semantic.is_some_and(|name| name.eq_ignore_ascii_case("SV_DispatchGrid")) {
                let kind = types.innermost(slot.ty).0.numeric().map(|number| number.kind);
                if !matches!(kind, Some(Kind::Uint | Kind::Uint16))
                    || types.contents(slot.ty).numbers > 3
                {
                    self.error(
                        slot.span,
                        "an `SV_DispatchGrid` is up to three of `uint` or `uint16_t`",
                    );
                }
                found.push((path.clone(), slot.span));
            } else {
                self.find_grids(slot.ty, path, found);
            }
            path.pop();
        }
    }

    /// One of several records, or one of an array of outputs, whose type is `element`.
    pub(super) fn node_element(&mut self, handle: Value, index: Value, element: Ty) -> Place {
        let TypeData::Node(node) = self.ir.module.types[self.ir.type_of(handle)] else {
            return self.undefined(element);
        };
        if node.kind == NodeKind::OutputArray {
            let output = self.plain(element);
            return Place::Value(self.ir.emit(Op::NodeElement, output, &[handle, index]));
        }
        let pointer = self.ir.module.types.pointer(AddressSpace::NodeRecord);
        let pointer = self.ir.emit(Op::RecordAddress, pointer, &[handle, index]);
        Place::Memory(Memory::external(Address::Pointer(pointer), node.record, !node.is_writable))
    }
}
