//! A stage's inputs and outputs.

use lanec_ir::{GlobalKind, NumberKind, Rate, Stage, Value, Varying};
use smallvec::{SmallVec, smallvec};

use super::pointers::Chain;
use super::{Scalars, Selector};
use crate::llvm::{Binary, Cast, Ty, Val};
use crate::operations::DxOp;
use crate::signature::{Role, is_arrayed, row_count};

/// A place within a signature element.
struct ElementPart<'a> {
    varying: &'a Varying,
    role: Role,
    vertex: Option<Val>,
    row: Val,
    /// The first component that is accessed.
    column: u32,
}

/// The element that holds a part, and the row within it.
#[derive(Clone, Copy)]
struct Row {
    id: Val,
    row: Val,
    stored: Ty,
}

impl<'a> Selector<'a, '_> {
    fn element_part(&mut self, chain: &Chain) -> Option<ElementPart<'a>> {
        let GlobalKind::Varying(varying) =
            &self.shared.ir.globals[self.function[chain.root].global()].kind
        else {
            return None;
        };
        let mut steps = chain.steps.iter();

        let vertex = if is_arrayed(varying) { steps.next().map(|step| step.index) } else { None };
        let mut part = ElementPart {
            varying,
            role: Role::of(self.stage.unwrap_or_default(), varying),
            vertex,
            row: self.code.i32(0),
            column: 0,
        };
        for step in steps {
            match self.types.part(step.through, 0).filter(|_| self.types.is_aggregate(step.through))
            {
                Some(element) => {
                    part.row = self.add_rows(part.row, step.index, row_count(self.types, element).0)
                }
                None => {
                    part.column = self.code.as_number(step.index).map_or(0, |it| it.bits as u32)
                }
            }
        }
        Some(part)
    }

    /// Gives `row + index * stride`.
    fn add_rows(&mut self, row: Val, index: Val, stride: u32) -> Val {
        if let Some(index) = self.code.as_number(index) {
            return self.code.plus(row, (index.bits as u32).wrapping_mul(stride));
        }
        let distance = if stride == 1 {
            index
        } else {
            self.code.binary_with(Binary::Mul, index, stride.into())
        };
        match self.code.as_number(row) {
            Some(row) => self.code.plus(distance, row.bits as u32),
            None => self.code.binary(Binary::Add, row, distance),
        }
    }

    fn row(&mut self, chain: &Chain, part: &ElementPart) -> Option<Row> {
        let (id, element) = self.signatures.find(self.function[chain.root].global())?;
        let (id, row) = match self.code.as_number(part.row).map(|row| row.bits as u32) {
            // Each render target is an element.
            Some(target) if part.role == Role::Target => (id + target, self.code.i32(0)),
            Some(row) if row >= element.rows => {
                self.error(format!("this index is past the end of `{}`", element.name));
                return None;
            }
            _ => (id, part.row),
        };
        Some(Row { id: self.code.i32(id), row, stored: element.stored })
    }

    /// `interpolation` is the operation that reads a pixel shader's input anew, with its own
    /// arguments.
    pub(super) fn load_varying(
        &mut self,
        load: Value,
        chain: &Chain,
        interpolation: Option<(DxOp, &[Val])>,
    ) -> Scalars {
        let Some(part) = self.element_part(chain) else { return Scalars::new() };
        let scalar = self.scalar_type(self.function[load].ty);
        match part.role {
            Role::Operation(op) | Role::Shadow(op) => self.each_used(load, |selector, at| {
                let value = selector.system_value(op, part.column + at);
                selector.code.resize(value, scalar, Cast::ZExt)
            }),
            Role::False => {
                self.each_used(load, |selector, _| selector.code.module.number(scalar, 0))
            }
            _ if part.varying.is_output && self.stage != Some(Stage::Hull) => {
                self.error("Direct3D cannot read a stage's outputs");
                Scalars::new()
            }
            _ => {
                let Some(row) = self.row(chain, &part) else { return Scalars::new() };
                let extension =
                    if part.varying.kind == NumberKind::Signed { Cast::SExt } else { Cast::ZExt };
                self.each_used(load, |selector, at| {
                    let stored = selector.load_column(&part, row, part.column + at, interpolation);
                    selector.code.resize(stored, scalar, extension)
                })
            }
        }
    }

    fn system_value(&mut self, op: DxOp, component: u32) -> Val {
        if op != DxOp::DomainLocation {
            return self.call(op, Ty::I32, &[]);
        }
        // The validator refuses a coordinate that the domain lacks, which is 0.
        if component >= if self.domain == Some(lanec_ir::Domain::Quad) { 2 } else { 3 } {
            return self.code.float(Ty::F32, 0.0);
        }
        let component = self.code.i8(component);
        self.call(op, Ty::F32, &[component])
    }

    fn load_column(
        &mut self,
        part: &ElementPart,
        row: Row,
        column: u32,
        interpolation: Option<(DxOp, &[Val])>,
    ) -> Val {
        let mut arguments: SmallVec<[Val; 5]> = smallvec![row.id, row.row, self.code.i8(column)];
        let op = match (interpolation, part.vertex) {
            (Some((op, position)), _) => {
                arguments.extend_from_slice(position);
                op
            }
            (_, Some(vertex)) if self.stage == Some(Stage::Pixel) => {
                let at_vertex = |selector: &mut Self, vertex: u32| {
                    let arguments = [&arguments[..], &[selector.code.i8(vertex)]].concat();
                    selector.call(DxOp::AttributeAtVertex, row.stored, &arguments)
                };
                if let Some(vertex) = self.code.as_number(vertex) {
                    return at_vertex(self, vertex.bits.min(2) as u32);
                }
                return (1..3).fold(at_vertex(self, 0), |so_far, number| {
                    let is_chosen = self.code.equals(vertex, number.into());
                    let value = at_vertex(self, number);
                    self.code.select(is_chosen, value, so_far)
                });
            }
            _ if part.varying.rate == Rate::PerPatch => DxOp::LoadPatchConstant,
            (_, vertex) => {
                arguments.push(vertex.unwrap_or_else(|| self.code.undefined(Ty::I32)));
                if part.varying.is_output { DxOp::LoadOutputControlPoint } else { DxOp::LoadInput }
            }
        };
        self.call(op, row.stored, &arguments)
    }

    pub(super) fn store_varying(&mut self, chain: &Chain, scalars: &[Val]) {
        let Some(part) = self.element_part(chain) else { return };
        if part.role == Role::Indices {
            if scalars.len() == 1 {
                return self.error("Direct3D takes a primitive's indices only all at once");
            }
            let mut arguments: Scalars = part.vertex.iter().chain(scalars).copied().collect();
            arguments.resize(4, self.code.i32(0));
            self.call(DxOp::EmitIndices, Ty::VOID, &arguments);
            return;
        }
        let Some(row) = self.row(chain, &part) else { return };
        let (op, vertex) = match (self.stage.unwrap_or_default(), part.varying.rate) {
            (Stage::Mesh, Rate::PerVertex) => (DxOp::StoreVertexOutput, part.vertex),
            (Stage::Mesh, _) => (DxOp::StorePrimitiveOutput, part.vertex),
            (_, Rate::PerPatch) => (DxOp::StorePatchConstant, None),
            _ => (DxOp::StoreOutput, None),
        };
        // A system value must be written whole, even where the source leaves it undefined.
        let may_skip = matches!(part.role, Role::Arbitrary | Role::Target);
        for (column, &scalar) in (part.column..).zip(scalars) {
            if !(may_skip && self.code.is_unspecified(scalar)) {
                let column = self.code.i8(column);
                let stored = self.code.resize(scalar, row.stored, Cast::ZExt);
                let arguments: SmallVec<[Val; 5]> =
                    [row.id, row.row, column, stored].into_iter().chain(vertex).collect();
                self.call(op, row.stored, &arguments);
            }
        }
    }
}
