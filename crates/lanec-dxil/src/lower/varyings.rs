//! A stage's inputs and outputs.

use lanec_ir::{GlobalKind, NumberKind, Rate, Stage, Type, Varying};
use smallvec::{SmallVec, smallvec};

use super::pointers::{Chain, Offset};
use super::{Lanes, Lowerer};
use crate::llvm::{Cast, Ty, Val};
use crate::operations::DxOp;
use crate::signature::{Role, is_arrayed, row_count};

/// A place within a signature element.
struct Place<'a> {
    varying: &'a Varying,
    role: Role,
    vertex: Option<Val>,
    row: Offset,
    /// With the number of lanes that it chooses from.
    lane: Option<(Val, u32)>,
}

/// The element that holds a place, and the row within it.
#[derive(Clone, Copy)]
struct Row {
    id: Val,
    row: Val,
    stored: Ty,
}

impl<'a> Lowerer<'a, '_> {
    fn place(&mut self, chain: &Chain) -> Option<Place<'a>> {
        let GlobalKind::Varying(varying) =
            &self.shared.ir.globals[self.function[chain.root].global()].kind
        else {
            return None;
        };
        let mut steps = chain.steps.iter();

        let vertex = if is_arrayed(varying) { steps.next().map(|step| step.index) } else { None };
        let mut place = Place {
            varying,
            role: Role::of(self.stage, varying),
            vertex,
            row: Offset::default(),
            lane: None,
        };
        for step in steps {
            match self.types.part(step.through, 0).filter(|_| self.types.is_aggregate(step.through))
            {
                Some(element) => {
                    place.row =
                        self.advance(place.row, step.index, row_count(self.types, element).0)
                }
                None => place.lane = Some((step.index, self.types.lanes(step.through))),
            }
        }
        Some(place)
    }

    fn row(&mut self, chain: &Chain, place: &Place) -> Option<Row> {
        let (mut id, element) = self.signatures.find(self.function[chain.root].global())?;
        let mut row = place.row;
        if place.role == Role::Target {
            id += std::mem::take(&mut row.fixed);
        }
        if row.varying.is_none() && row.fixed >= element.rows {
            self.error(format!("this index is past the end of `{}`", element.name));
        }
        Some(Row { id: self.code.i32(id), row: self.total(row), stored: element.stored })
    }

    /// `interpolation` is the operation that reads a pixel shader's input anew, with its own arguments.
    pub(super) fn load_varying(
        &mut self,
        chain: &Chain,
        ty: Type,
        interpolation: Option<(DxOp, &[Val])>,
    ) -> Lanes {
        let Some(place) = self.place(chain) else { return Lanes::new() };
        let (scalar, count) =
            (self.scalar_type(ty), place.lane.map_or(self.types.lanes(ty), |lane| lane.1));
        let lanes: Lanes = match place.role {
            Role::Operation(op) | Role::Shadow(op) => (0..count)
                .map(|lane| {
                    // The validator refuses a coordinate that the domain lacks, which is 0.
                    if lane >= if self.domain == Some(lanec_ir::Domain::Quad) { 2 } else { 3 } {
                        return self.code.module.number(scalar, 0);
                    }
                    let lane = (op == DxOp::DomainLocation).then(|| self.code.i8(lane));
                    let value = self.call(
                        op,
                        if lane.is_some() { Ty::F32 } else { Ty::I32 },
                        lane.as_slice(),
                    );
                    self.code.resize(value, scalar, Cast::ZExt)
                })
                .collect(),
            Role::False => smallvec![self.code.module.number(scalar, 0); count as usize],
            _ if place.varying.is_output && self.stage != Stage::Hull => {
                self.error("Direct3D cannot read a stage's outputs");
                return Lanes::new();
            }
            _ => {
                let Some(row) = self.row(chain, &place) else { return Lanes::new() };
                let extension =
                    if place.varying.kind == NumberKind::Signed { Cast::SExt } else { Cast::ZExt };
                let lanes = (0..count).map(|column| {
                    let stored = self.load_column(&place, row, column, interpolation);
                    self.code.resize(stored, scalar, extension)
                });
                lanes.collect()
            }
        };
        place
            .lane
            .map_or_else(|| lanes.clone(), |(index, _)| smallvec![self.code.choose(index, &lanes)])
    }

    fn load_column(
        &mut self,
        place: &Place,
        row: Row,
        column: u32,
        interpolation: Option<(DxOp, &[Val])>,
    ) -> Val {
        let mut arguments: SmallVec<[Val; 5]> = smallvec![row.id, row.row, self.code.i8(column)];
        let op = match (interpolation, place.vertex) {
            (Some((op, position)), _) => {
                arguments.extend_from_slice(position);
                op
            }
            (_, Some(vertex)) if self.stage == Stage::Pixel => {
                let choices = [0, 1, 2].map(|vertex| {
                    let arguments = [&arguments[..], &[self.code.i8(vertex)]].concat();
                    self.call(DxOp::AttributeAtVertex, row.stored, &arguments)
                });
                return self.code.choose(vertex, &choices);
            }
            _ if place.varying.rate == Rate::PerPatch => DxOp::LoadPatchConstant,
            (_, vertex) => {
                arguments.push(vertex.unwrap_or_else(|| self.code.undefined(Ty::I32)));
                if place.varying.is_output { DxOp::LoadOutputControlPoint } else { DxOp::LoadInput }
            }
        };
        self.call(op, row.stored, &arguments)
    }

    pub(super) fn store_varying(&mut self, chain: &Chain, lanes: &[Val]) {
        let Some(place) = self.place(chain) else { return };
        if place.role == Role::Indices {
            if place.lane.is_some() {
                return self.error("Direct3D takes a primitive's indices only all at once");
            }
            let mut arguments: Lanes = place.vertex.iter().chain(lanes).copied().collect();
            arguments.resize(4, self.code.i32(0));
            self.call(DxOp::EmitIndices, Ty::VOID, &arguments);
            return;
        }
        let Some(row) = self.row(chain, &place) else { return };
        let (op, vertex) = match (self.stage, place.varying.rate) {
            (Stage::Mesh, Rate::PerVertex) => (DxOp::StoreVertexOutput, place.vertex),
            (Stage::Mesh, _) => (DxOp::StorePrimitiveOutput, place.vertex),
            (_, Rate::PerPatch) => (DxOp::StorePatchConstant, None),
            _ => (DxOp::StoreOutput, None),
        };
        let store = |lowerer: &mut Self, column: u32, lane: Val| {
            let (column, stored) =
                (lowerer.code.i8(column), lowerer.code.resize(lane, row.stored, Cast::ZExt));
            let arguments: SmallVec<[Val; 5]> =
                [row.id, row.row, column, stored].into_iter().chain(vertex).collect();
            lowerer.call(op, row.stored, &arguments);
        };
        let Some((index, count)) = place.lane else {
            // A system value must be written whole, even where the source leaves it undefined.
            let may_skip = matches!(place.role, Role::Arbitrary | Role::Target);
            for (column, &lane) in (0..).zip(lanes) {
                if !(may_skip && self.code.is_unspecified(lane)) {
                    store(self, column, lane);
                }
            }
            return;
        };
        for column in 0..count {
            match self.code.as_number(index) {
                Some(index) if index.bits == column.into() => store(self, column, lanes[0]),
                Some(_) => {}
                None => {
                    let is_chosen = self.code.equals(index, column.into());
                    self.when(is_chosen, |lowerer| store(lowerer, column, lanes[0]));
                }
            }
        }
    }
}
