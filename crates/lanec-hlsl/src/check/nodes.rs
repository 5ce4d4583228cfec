//! The attributes and types of a work graph's nodes.
//!
//! See <https://microsoft.github.io/DirectX-Specs/d3d/WorkGraphs.html#hlsl>.

use lanec_ir::{Launch, NodeKind};
use lanec_source::Span;

use super::Checker;
use super::type_name::Qualified;
use crate::ast::{self, Attribute};
use crate::tree::{Decorations, EntryAttributes, ExprId, ExprKind};
use crate::types::{Object, ObjectKind, Ty};

const LAUNCHES: [(&str, Launch); 3] = [
    ("broadcasting", Launch::Broadcasting),
    ("coalescing", Launch::Coalescing),
    ("thread", Launch::Thread),
];
const MOST_GROUPS_ON_AXIS: u32 = (1 << 16) - 1;
const MOST_GROUPS: u64 = (1 << 24) - 1;

impl Checker<'_> {
    /// Says whether the attribute is one of a node's function.
    pub(super) fn node_attribute(
        &mut self,
        attribute: &Attribute,
        entry: &mut EntryAttributes,
    ) -> bool {
        let mut node = entry.modes.node.clone().unwrap_or_default();
        match self.text(attribute.name.symbol).to_ascii_lowercase().as_str() {
            "nodelaunch" => node.launch = self.choice(attribute, &LAUNCHES).unwrap_or_default(),
            "nodeisprogramentry" => node.is_program_entry = true,
            "nodeid" => node.id = self.node_id(attribute).unwrap_or_default(),
            "nodelocalrootargumentstableindex" => node.local_root_index = self.number(attribute),
            "nodeshareinputof" => node.shares_input_of = self.node_id(attribute),
            "nodedispatchgrid" => node.grid = self.grid(attribute),
            "nodemaxdispatchgrid" => node.most_grid = self.grid(attribute),
            "nodemaxrecursiondepth" => node.most_recursion = self.number(attribute).unwrap_or(0),
            _ => return false,
        }
        entry.modes.node = Some(node);
        entry.node_attribute.get_or_insert(attribute.span);
        true
    }

    /// Reads a name and an index, which may be left out.
    fn node_id(&mut self, attribute: &Attribute) -> Option<(String, u32)> {
        match self.unit[attribute.arguments] {
            [name, index] => {
                Some((self.only_string(attribute, &[name])?, self.integer_constant(index)? as u32))
            }
            _ => Some((self.string(attribute)?, 0)),
        }
    }

    fn grid(&mut self, attribute: &Attribute) -> Option<[u32; 3]> {
        let grid: [u32; 3] = self.numbers(attribute, 3..=3)?.try_into().ok()?;
        if grid.iter().any(|groups| !(1..=MOST_GROUPS_ON_AXIS).contains(groups)) {
            self.error(
                attribute.span,
                format!("a grid has from 1 to {MOST_GROUPS_ON_AXIS} groups along each axis"),
            );
        } else if grid.map(u64::from).iter().product::<u64>() > MOST_GROUPS {
            self.error(attribute.span, format!("a grid has at most {MOST_GROUPS} groups"));
        }
        Some(grid)
    }

    /// Says whether the attribute is one of a node's input or output.
    pub(super) fn port_attribute(
        &mut self,
        attribute: &Attribute,
        decorations: &mut Decorations,
    ) -> bool {
        let mut port = decorations.port.clone().unwrap_or_default();
        match self.text(attribute.name.symbol).to_ascii_lowercase().as_str() {
            "nodeid" => port.id = self.node_id(attribute),
            "maxrecords" => {
                let most = self.number(attribute);
                if port.most_records.is_some_and(|earlier| Some(earlier) != most) {
                    self.error(attribute.span, "an earlier attribute gives another limit");
                }
                port.most_records = most;
            }
            "maxrecordssharedwith" => match self.unit[attribute.arguments] {
                [only] if let ast::ExprKind::Name(output) = self.unit[only].kind => {
                    port.shares_limit_with = Some(output)
                }
                _ => self.error(attribute.span, "this attribute takes the name of another output"),
            },
            "nodearraysize" => port.array_length = self.number(attribute),
            "allowsparsenodes" => port.is_sparse = true,
            "unboundedsparsenodes" => port.is_unbounded = true,
            _ => return false,
        }
        decorations.edit().port = Some(port);
        true
    }

    /// Checks that the attributes of a parameter suit its type.
    pub(super) fn check_port(
        &mut self,
        decorations: &Decorations,
        qualified: Qualified,
        span: Span,
    ) {
        let object = self.program.types.object(qualified.ty);
        let kind = object.and_then(Object::node_kind);
        let shared_input = ObjectKind::Node { kind: NodeKind::DispatchInput, is_writable: true };
        if kind.is_some()
            && qualified.is_coherent
            && object.is_some_and(|it| it.kind != shared_input)
        {
            self.error(
                span,
                "of a node's objects, only a `RWDispatchNodeInputRecord` can be `globallycoherent`",
            );
        }
        let Some(port) = decorations.port.as_ref().filter(|_| qualified.ty != Ty::Error) else {
            return;
        };
        let is_output = kind.is_some_and(NodeKind::is_output);
        let complaint = match kind {
            _ if !is_output
                && (port.id.is_some() || port.is_sparse || port.shares_limit_with.is_some()) =>
            {
                "this attribute belongs on a node's output"
            }
            _ if !is_output
                && kind != Some(NodeKind::GroupInput)
                && port.most_records.is_some() =>
            {
                "`MaxRecords` belongs on a node's output, or on the input of a coalescing node"
            }
            _ if kind != Some(NodeKind::OutputArray)
                && (port.is_unbounded || port.array_length.is_some()) =>
            {
                "this attribute belongs on an array of outputs"
            }
            _ if port.is_unbounded
                && port.array_length.is_some_and(|length| length != u32::MAX) =>
            {
                "an array with `UnboundedSparseNodes` has no `NodeArraySize`"
            }
            _ if port.most_records.is_some() && port.shares_limit_with.is_some() => {
                "an output has `MaxRecords` or `MaxRecordsSharedWith`, but not both"
            }
            _ => return,
        };
        self.error(span, complaint);
    }

    pub(super) fn node_record(&self, ty: Ty) -> Result<Ty, &'static str> {
        let types = &self.program.types;
        let contents = types.contents(ty);
        match ty {
            Ty::Struct(_) if !self.is_complete(ty) => {
                Err("a record's struct must be defined first")
            }
            Ty::Struct(_) if contents.objects > 0 => Err("a record holds only numbers"),
            Ty::Struct(_) if contents.numbers == 0 => {
                Err("a record needs a member; for none, use `EmptyNodeInput` or `EmptyNodeOutput`")
            }
            Ty::Struct(_) if types.holds_long_vector(ty) => {
                Err("a record cannot hold a vector of more than four components")
            }
            Ty::Struct(_) => Ok(ty),
            _ => Err("a record is a struct"),
        }
    }

    /// What `[]` gives of several records or outputs.
    pub(super) fn node_element(&mut self, object: Object) -> Option<Ty> {
        let ObjectKind::Node { kind, is_writable } = object.kind else { return None };
        match kind {
            NodeKind::OutputArray => {
                let kind = ObjectKind::Node { kind: NodeKind::Output, is_writable };
                Some(self.program.types.object_type(Object { kind, ..object }))
            }
            NodeKind::GroupInput | NodeKind::GroupRecords | NodeKind::ThreadRecords => {
                Some(object.element).filter(|&record| record != Ty::Void)
            }
            _ => None,
        }
    }

    /// `Get()` or `Get(index)`, if the first of the arguments is some records.
    pub(super) fn node_record_of(&mut self, arguments: &[ExprId], span: Span) -> Option<ExprId> {
        let records = self.program.types.object(self.type_of(arguments[0]))?;
        let kind =
            records.node_kind().filter(|it| !it.is_output() && records.element != Ty::Void)?;
        let is_single = matches!(kind, NodeKind::DispatchInput | NodeKind::ThreadInput);
        let index = match arguments[1..] {
            [] => self.constant(Ty::UINT, 0, span),
            [index] if !is_single => self.implicit(index, Ty::UINT),
            _ => return Some(self.invalid(span, "`Get` has too many arguments")),
        };
        let element = ExprKind::Element { object: arguments[0], index, detail: None.into() };
        Some(self.add(element, records.element, span))
    }
}
