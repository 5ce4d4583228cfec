//! Copies values to and from the form in which real calls pass them.
//!
//! For Vulkan that is the plain type. For Direct3D it is what [`crate::layout::TypeMaker::passed`]
//! gives: a matrix has its scalars by rows as a value, and in its declared order in memory.

use lanec_ir::{Flags, Major, Type, TypeData, Value, Values};

use super::{Lowerer, Place};
use crate::types::{Numeric, NumericShape, Ty};

/// The address and the type of something that is passed in memory.
type Cell = (Value, Type);

impl Lowerer<'_, '_> {
    pub(super) fn passed(&mut self, ty: Ty, is_in_memory: bool) -> Type {
        match self.options.target.follows_vulkan() {
            true => self.plain(ty),
            false => self.types().passed(ty, is_in_memory),
        }
    }

    /// Makes the value in which a number is passed.
    pub(super) fn pack_passed(&mut self, place: &Place, ty: Ty) -> Value {
        let passed = self.passed(ty, false);
        let number = self.program.types.arithmetic(ty);
        let Some(number) = number.filter(|_| !self.options.target.follows_vulkan()) else {
            return self.load(place, ty);
        };
        let types = &self.ir.module.types;
        let rows = types.part(passed, 0).filter(|_| number.shape.is_matrix());
        let row = rows.and_then(|rows| types.part(rows, 0)).unwrap_or(passed);
        let values = self.rows(place, number).into_iter().map(|value| self.pack_row(value, row));
        let values: Values = values.collect();
        let Some(rows) = rows else { return values[0] };
        let rows = self.ir.construct(rows, &values);
        self.ir.construct(passed, &[rows])
    }

    fn pack_row(&mut self, value: Value, ty: Type) -> Value {
        match self.ir.module.types[ty] {
            TypeData::Vector(scalar, 1) => {
                let scalar = self.prepare_to_store(value, scalar);
                self.ir.construct(ty, &[scalar])
            }
            _ => self.prepare_to_store(value, ty),
        }
    }

    /// Undoes [`Self::pack_passed`].
    pub(super) fn unpack_passed(&mut self, value: Value, ty: Ty) -> Place {
        let number = self.program.types.arithmetic(ty);
        let Some(number) = number.filter(|_| !self.options.target.follows_vulkan()) else {
            return Place::Value(value);
        };
        if !number.shape.is_matrix() {
            return Place::Value(self.unpack_row(value, ty));
        }
        let (rows, row) = (self.ir.extract(value, 0), self.program.types.part(ty, 0));
        self.ir
            .parts(rows)
            .into_iter()
            .map(|each| Place::Value(self.unpack_row(each, row)))
            .collect()
    }

    fn unpack_row(&mut self, value: Value, ty: Ty) -> Value {
        let is_single = self.ir.module.types.components(self.ir.type_of(value)) == 1;
        let stored = if is_single { self.ir.extract(value, 0) } else { value };
        self.restore(stored, ty)
    }

    pub(super) fn write_passed(&mut self, pointer: Value, ty: Ty, order: Major, source: &Place) {
        if self.options.target.follows_vulkan() {
            let value = self.load(source, ty);
            return self.ir.store(pointer, value);
        }
        for ((address, stored), leaf, place) in self.passed_leaves(pointer, ty, order, source) {
            let value = self.load(&place, leaf);
            let value = self.prepare_to_store(value, stored);
            self.ir.store(address, value);
        }
    }

    pub(super) fn read_passed(&mut self, pointer: Value, ty: Ty, order: Major) -> Place {
        if self.options.target.follows_vulkan() {
            let plain = self.plain(ty);
            return Place::Value(self.ir.load(pointer, plain, Flags::empty()));
        }
        let copy = self.allocate(ty, false);
        for ((address, stored), leaf, place) in self.passed_leaves(pointer, ty, order, &copy) {
            let value = self.ir.load(address, stored, Flags::empty());
            let value = self.restore(value, leaf);
            self.store_value(&place, leaf, value);
        }
        self.snapshot(&copy, ty)
    }

    /// Pairs each part of the memory that is moved at once with its type and its part of a place.
    fn passed_leaves(
        &mut self,
        pointer: Value,
        ty: Ty,
        order: Major,
        place: &Place,
    ) -> Vec<(Cell, Ty, Place)> {
        let whole = (pointer, self.passed(ty, true));
        let mut leaves = Vec::new();
        let mut elements = vec![place.clone()];
        let mut element = ty;
        // The outermost arrays are one.
        while matches!(element, Ty::Array(_))
            && self.afford(self.program.types.contents(ty).total())
        {
            elements = elements.iter().flat_map(|each| self.parts(each, element)).collect();
            element = self.program.types.part(element, 0);
        }
        for (place, index) in elements.iter().zip(0..) {
            let cell = if element == ty { whole } else { self.enter(whole, index) };
            self.list_leaves(cell, element, order, place, &mut leaves);
        }
        leaves
    }

    fn enter(&mut self, (pointer, ty): Cell, index: u32) -> Cell {
        let part = self.ir.module.types.part(ty, index).unwrap_or(ty);
        (self.ir.part_address(pointer, ty, index), part)
    }

    fn list_leaves(
        &mut self,
        cell: Cell,
        ty: Ty,
        order: Major,
        place: &Place,
        leaves: &mut Vec<(Cell, Ty, Place)>,
    ) {
        let types = &self.program.types;
        match ty {
            Ty::Numeric(matrix @ Numeric { shape: NumericShape::Matrix(rows, columns), kind }) => {
                let (rows, columns) = (u32::from(rows), u32::from(columns));
                for index in 0..rows * columns {
                    let (row, column) = (index / columns, index % columns);
                    let stored = if order == Major::Row { index } else { column * rows + row };
                    let path = [0, stored / columns, stored % columns];
                    let scalar = path.into_iter().fold(cell, |cell, index| self.enter(cell, index));
                    leaves.push((scalar, Ty::scalar(kind), self.scalar_at(place, matrix, index)));
                }
            }
            Ty::Numeric(Numeric { shape: NumericShape::Vector(1), .. }) => {
                leaves.push((self.enter(cell, 0), ty, place.clone()))
            }
            Ty::Struct(_) | Ty::Array(_) if self.afford(types.part_count(ty)) => {
                for index in 0..types.part_count(ty) {
                    let order = if let Ty::Struct(id) = ty {
                        types.structs[id].slots[index as usize].order
                    } else {
                        order
                    };
                    let (inner, part) = (self.enter(cell, index), self.part(place, ty, index));
                    self.list_leaves(inner, types.part(ty, index), order, &part, leaves);
                }
            }
            Ty::Struct(_) | Ty::Array(_) => {}
            _ => leaves.push((cell, ty, place.clone())),
        }
    }
}
