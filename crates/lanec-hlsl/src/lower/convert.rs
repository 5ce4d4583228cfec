//! Conversions and casts, and flattening.

use lanec_ir::{Op, Operation, Type, Value, Values, Variable};

use super::place::is_leaf;
use super::{Lowerer, Operand, Place, View};
use crate::types::{Kind, Numeric, NumericShape, ObjectKind, Ty};

/// The operation that converts numbers other than booleans, unless their bits stay as they are.
pub(crate) fn conversion(from: Kind, to: Kind) -> Option<Op> {
    Some(match (from.is_float(), to.is_float()) {
        _ if from.ir() == to.ir() => return None,
        (true, true) => Op::FloatConvert,
        (true, false) if to.is_signed() => Op::FloatToSigned,
        (true, false) => Op::FloatToUnsigned,
        (false, true) if from.is_signed() => Op::SignedToFloat,
        (false, true) => Op::UnsignedToFloat,
        (false, false) if to.ir().bits() < from.ir().bits() => Op::Truncate,
        (false, false) if from.is_signed() => Op::SignExtend,
        (false, false) => Op::ZeroExtend,
    })
}

impl Place {
    pub(crate) fn of_rows(rows: &[Value], shape: NumericShape) -> Place {
        if shape.is_matrix() {
            rows.iter().copied().map(Place::Value).collect()
        } else {
            Place::Value(rows[0])
        }
    }
}

impl Lowerer<'_, '_> {
    /// Converts each component of a scalar or vector.
    pub(crate) fn convert_components(&mut self, value: Value, from: Kind, to: Kind) -> Value {
        let shape = self.ir.type_of(value);
        let component = self.types().component(to);
        match (from, to) {
            _ if from == to => value,
            (Kind::Bool, _) => {
                let ty = self.ir.module.types.with_component_type(shape, component);
                let one = if to.is_float() { self.ir.float(ty, 1.0) } else { self.ir.int(ty, 1) };
                let zero = self.ir.zero(ty);
                self.ir.select(value, one, zero)
            }
            (_, Kind::Bool) => {
                let zero = self.ir.zero(shape);
                self.ir.compare(
                    if from.is_float() { Op::FloatNotEqual } else { Op::NotEqual },
                    value,
                    zero,
                )
            }
            _ if from.is_float() && to.is_float() => self.resize_float(value, component),
            _ => {
                let converted =
                    conversion(from, to).map_or(value, |op| self.ir.convert(op, value, component));
                self.limit_precision(converted, to)
            }
        }
    }

    pub(super) fn resize_float(&mut self, value: Value, component: Type) -> Value {
        let has_it = self.ir.module.types.component_type(self.ir.type_of(value)) == component;
        if has_it { value } else { self.ir.convert(Op::FloatConvert, value, component) }
    }

    /// Brings a number of minimum precision to the type of its values. An integer has 32 bits
    /// there, and for DXIL it passes through 16, which says that it may be narrow.
    pub(crate) fn limit_precision(&mut self, value: Value, kind: Kind) -> Value {
        match self.types().narrow(kind) {
            None => value,
            Some(narrow) if kind.is_float() => self.resize_float(value, narrow),
            Some(narrow) => {
                let value = self.ir.resize(value, narrow, false);
                self.ir.resize(value, kind.ir(), kind.is_signed())
            }
        }
    }

    pub(crate) fn convert(&mut self, place: &Place, from: Ty, to: Ty) -> Place {
        let types = &self.program.types;
        match (types.arithmetic(from), types.arithmetic(to), types.object(from), types.object(to)) {
            _ if types.are_alike(from, to)
                || to == Ty::Void
                || types.array(to).is_some_and(|array| array.length.is_none()) =>
            {
                place.clone()
            }
            (Some(from), Some(to), ..) => self.convert_number(place, from, to),
            // Only an array of resources that has no end becomes a shorter one.
            _ if types.array(from).is_some_and(|array| array.length.is_none()) => place.clone(),
            (source, ..)
                if types.opacity(from).or(types.opacity(to)).is_some()
                    && is_leaf(from)
                    && is_leaf(to)
                    && types
                        .object(from)
                        .is_none_or(|it| !matches!(it.kind, ObjectKind::Descriptor { .. })) =>
            {
                let is_zero = matches!(*place, Place::Value(it) if self.ir.function.scalar(it).is_some_and(|it| it.bits == 0));
                if source.is_none() || !is_zero {
                    self.error(
                        self.ir.span,
                        "only 0 converts to a type of inline SPIR-V, and such a type to nothing",
                    );
                }
                let plain = self.plain(to);
                Place::Value(self.ir.zero(plain))
            }
            (Some(from), _, _, Some(_)) => {
                self.convert_number(place, from, from.with_kind(Kind::Uint64))
            }
            (_, Some(to), Some(_), _) => self.convert_number(
                place,
                Numeric { kind: Kind::Uint64, shape: NumericShape::Scalar },
                to,
            ),
            (Some(scalar), ..) if scalar.shape.count() == 1 => {
                let value = self.rows(place, scalar)[0];
                self.fill(value, scalar.kind, to)
            }
            (_, _, Some(descriptor), Some(_))
                if matches!(descriptor.kind, ObjectKind::Descriptor { .. }) =>
            {
                let index = self.load(place, from);
                Place::Value(self.heap_resource(index, to, false))
            }
            (_, _, Some(_), Some(_)) => place.clone(),
            // A cast to a scalar takes the first number, or the whole word of the first bit-fields.
            (None, Some(scalar), ..)
                if scalar.shape.count() == 1
                    && let Some(first) = (0..types.part_count(from))
                        .find(|&index| types.contents(types.part(from, index)).total() > 0) =>
            {
                let part = self.part(place, from, first);
                self.convert(&part, types.part(from, first), to)
            }
            _ => self.flatten(&[Operand { place: place.clone(), ty: from }], to),
        }
    }

    /// A handle carries its buffer's layout, so handles of both orders cannot meet where paths do.
    pub(super) fn require_same_order(&mut self, variable: Variable, value: Value, ty: Ty) {
        let types = &self.program.types;
        if types.object(ty).is_some_and(|object| types.is_matrices(object.element))
            && self.ir.type_of(value) != self.ir.type_of(self.ir.read(variable))
            && !self.ir.is_declared_here(variable)
        {
            self.error(self.ir.span, "buffers of both matrix orders cannot be chosen at run time");
        }
    }

    pub(super) fn heap_resource(&mut self, index: Value, ty: Ty, is_coherent: bool) -> Value {
        let operation =
            Operation::new(Op::HeapResource, self.plain(ty)).with_coherence(is_coherent);
        self.ir.instruction(operation, &[index])
    }

    fn convert_number(&mut self, place: &Place, from: Numeric, to: Numeric) -> Place {
        let mut rows = self.rows(place, from);
        let row_count = to.shape.rows() as usize;
        let columns = to.shape.columns();
        if from.shape.count() == 1 {
            let scalar = self.convert_components(rows[0], from.kind, to.kind);
            return Place::of_rows(
                &Values::from_elem(self.ir.splat(scalar, columns), row_count),
                to.shape,
            );
        }
        if from.shape.rows() < to.shape.rows() || from.shape.columns() < columns {
            let scalars: Vec<Value> = rows.iter().flat_map(|&row| self.ir.parts(row)).collect();
            rows = scalars
                .chunks_exact(columns as usize)
                .map(|components| self.ir.vector(components))
                .collect();
        }
        rows.truncate(row_count);
        for row in &mut rows {
            let kept = self.ir.shorten(*row, columns);
            *row = self.convert_components(kept, from.kind, to.kind);
        }
        Place::of_rows(&rows, to.shape)
    }

    /// The leading rows and columns of a number, as a place that can be written.
    pub(super) fn truncated_place(&mut self, place: &Place, from: Numeric, to: Numeric) -> Place {
        let mut scalar = |index| self.scalar_at(place, from, index);
        let mut row = |row: u32| {
            (0..to.shape.columns())
                .map(|column| scalar(row * from.shape.columns() + column))
                .collect()
        };
        if to.shape.is_matrix() { (0..to.shape.rows()).map(row).collect() } else { row(0) }
    }

    /// The first scalars of a struct or array as another, in a place that can be written.
    pub(super) fn prefix_place(&mut self, place: &Place, from: Ty, to: Ty) -> Place {
        let mut scalars = Vec::new();
        self.list_scalars(place, from, &mut scalars);
        self.regrouped(to, &mut scalars.into_iter())
    }

    fn list_scalars(&mut self, place: &Place, ty: Ty, scalars: &mut Vec<Place>) {
        let types = &self.program.types;
        if types.has_bit_fields(ty) {
            self.error(self.ir.span, "a cast of a struct with bit-fields cannot be written to");
        }
        if types.arithmetic(ty).is_some_and(|number| number.shape == NumericShape::Scalar)
            || matches!(ty, Ty::Object(_))
        {
            return scalars.push(place.clone());
        }
        for (part, index) in self.parts(place, ty).iter().zip(0..) {
            self.list_scalars(part, types.part(ty, index), scalars);
        }
    }

    fn regrouped(&mut self, ty: Ty, scalars: &mut dyn Iterator<Item = Place>) -> Place {
        let types = &self.program.types;
        if types.has_bit_fields(ty) {
            self.error(self.ir.span, "a cast to a struct with bit-fields cannot be written to");
        }
        match is_leaf(ty) && types.part_count(ty) == 1 {
            true => scalars.next().unwrap_or_else(|| self.undefined(ty)),
            false => (0..types.part_count(ty))
                .map(|index| self.regrouped(types.part(ty, index), scalars))
                .collect(),
        }
    }

    /// One scalar of a number, counted along its rows.
    pub(super) fn scalar_at(&mut self, place: &Place, numeric: Numeric, index: u32) -> Place {
        let NumericShape::Matrix(_, columns) = numeric.shape else {
            return self.part(place, numeric.into(), index);
        };
        let row = self.part(place, numeric.into(), index / u32::from(columns));
        self.part(&row, Ty::vector(numeric.kind, columns), index % u32::from(columns))
    }

    /// What a static variable holds before it is initialised.
    pub(super) fn zeroed(&mut self, ty: Ty) -> Place {
        if self.program.types.object(ty).is_some_and(|object| object.kind == ObjectKind::Hit) {
            let fresh = self.allocate(ty, false);
            return self.snapshot(&fresh, ty);
        } else if matches!(ty, Ty::Object(_)) {
            return self.undefined(ty);
        }
        let zero = Place::Value(self.ir.i32(0));
        self.convert(&zero, Ty::INT, ty)
    }

    /// `(S)x`: every number of a type is the scalar. So is the word that holds some bit-fields.
    fn fill(&mut self, scalar: Value, kind: Kind, ty: Ty) -> Place {
        let types = &self.program.types;
        let is_zero = self.ir.function.scalar(scalar).is_some_and(|constant| constant.bits == 0);
        match ty {
            Ty::Array(_) if is_zero && types.contents(ty).objects == 0 => {
                let plain = self.plain(ty);
                Place::Value(self.ir.zero(plain))
            }
            Ty::Array(_) | Ty::Struct(_) if self.afford(types.part_count(ty)) => {
                let place = Place::Value(scalar);
                let from = Ty::scalar(kind);
                let parts = (0..types.part_count(ty)).map(|index| match types.part(ty, index) {
                    // The objects of a struct are left unset.
                    part @ Ty::Object(_) if types.contents(part).objects > 0 => {
                        self.undefined(part)
                    }
                    part => self.convert(&place, from, part),
                });
                parts.collect()
            }
            _ => self.undefined(ty),
        }
    }

    /// Pours the scalars and objects of some operands into a type. Any that are left over are
    /// dropped.
    pub(crate) fn flatten(&mut self, operands: &[Operand], ty: Ty) -> Place {
        let types = &self.program.types;
        let is_part_for_part = operands.len() == types.part_count(ty) as usize
            && !is_leaf(ty)
            && !types.has_bit_fields(ty)
            && operands.iter().zip(0..).all(|(operand, index)| operand.ty == types.part(ty, index));
        if is_part_for_part {
            return operands.iter().map(|operand| operand.place.clone()).collect();
        }
        if !self.afford(
            operands
                .iter()
                .fold(0, |sum, operand| types.contents(operand.ty).total().saturating_add(sum)),
        ) {
            return self.undefined(ty);
        }
        let mut leaves = Vec::new();
        operands.iter().for_each(|operand| self.scatter(&operand.place, operand.ty, &mut leaves));
        self.assemble(ty, &mut leaves.into_iter())
    }

    fn scatter(&mut self, place: &Place, ty: Ty, leaves: &mut Vec<Operand>) {
        let types = &self.program.types;
        match ty {
            Ty::Numeric(numeric) => {
                for row in self.rows(place, numeric) {
                    let components = self.ir.parts(row).into_iter();
                    leaves.extend(components.map(|component| Operand {
                        place: Place::Value(component),
                        ty: Ty::scalar(numeric.kind),
                    }));
                }
            }
            Ty::Struct(id) => {
                for field in &types.structs[id].fields {
                    let slot = self.part(place, ty, field.slot);
                    let field_place = self.bit_field(slot, types.part(ty, field.slot), field.bits);
                    self.scatter(&field_place, field.ty, leaves);
                }
            }
            Ty::Array(id) => {
                self.parts(place, ty)
                    .iter()
                    .for_each(|part| self.scatter(part, types.arrays[id].element, leaves));
            }
            _ => leaves.push(Operand { place: place.clone(), ty }),
        }
    }

    pub(super) fn bit_field(
        &mut self,
        place: Place,
        ty: Ty,
        bits: Option<crate::types::Bits>,
    ) -> Place {
        match bits {
            Some(bits) => View::Bits { word: Operand { place, ty }, bits }.into(),
            None => place,
        }
    }

    fn assemble(&mut self, ty: Ty, leaves: &mut dyn Iterator<Item = Operand>) -> Place {
        let types = &self.program.types;
        match ty {
            Ty::Struct(id) if types.has_bit_fields(ty) => {
                let whole = self.allocate(ty, false);
                for field in &types.structs[id].fields {
                    let slot = self.part(&whole, ty, field.slot);
                    let slot_type = types.part(ty, field.slot);
                    if field.bits.is_some_and(|bits| bits.offset == 0) {
                        let plain = self.plain(slot_type);
                        let zero = self.ir.zero(plain);
                        self.store_value(&slot, slot_type, zero);
                    }
                    let target = self.bit_field(slot, slot_type, field.bits);
                    let value = self.assemble(field.ty, leaves);
                    self.store(&target, field.ty, &value);
                }
                self.snapshot(&whole, ty)
            }
            Ty::Numeric(Numeric { kind, shape: NumericShape::Vector(count) }) => {
                let components = (0..count).map(|_| {
                    let component = self.assemble(Ty::scalar(kind), leaves);
                    self.load(&component, Ty::scalar(kind))
                });
                let components: Values = components.collect();
                Place::Value(self.ir.vector(&components))
            }
            _ if is_leaf(ty) => match leaves.next() {
                Some(leaf) if types.contents(leaf.ty).objects == types.contents(ty).objects => {
                    self.convert(&leaf.place, leaf.ty, ty)
                }
                _ => self.undefined(ty),
            },
            _ if !self.afford(types.part_count(ty)) => self.undefined(ty),
            _ => (0..types.part_count(ty))
                .map(|index| self.assemble(types.part(ty, index), leaves))
                .collect(),
        }
    }
}
