//! Reading, writing and making places.

use lanec_ir::{
    self as ir, Access, Flags, Hint, ImageOperands, Op, Operation, Type, TypeData, Value, Values,
};

use super::place::is_indexed_in_memory;
use super::place::is_leaf;
use super::{Address, Lowerer, Memory, Operand, Place, View};
use crate::types::{Bits, Kind, Numeric, NumericShape, Ty};

impl Lowerer<'_, '_> {
    /// The whole of a place as one value of its plain type.
    pub(crate) fn load(&mut self, place: &Place, ty: Ty) -> Value {
        match place {
            &Place::Value(value) => value,
            &Place::Variable { variable, .. } => self.ir.read(variable),
            &Place::Memory(memory) if !memory.is_external || is_leaf(ty) => {
                self.load_memory(memory, ty)
            }
            Place::View(view) if is_leaf(ty) => self.load_view(view, ty),
            _ => {
                let plain = self.plain(ty);
                if !self.afford(self.program.types.part_count(ty)) {
                    return self.ir.undefined(plain);
                }
                let parts: Values = match ty {
                    Ty::Numeric(numeric) if numeric.shape.is_matrix() => self.rows(place, numeric),
                    _ => (0..self.program.types.part_count(ty))
                        .map(|at| self.load_part(place, ty, at))
                        .collect(),
                };
                if is_leaf(ty) { self.ir.vector(&parts) } else { self.ir.construct(plain, &parts) }
            }
        }
    }

    fn load_part(&mut self, place: &Place, ty: Ty, index: u32) -> Value {
        let part = self.part(place, ty, index);
        self.load(&part, self.program.types.part(ty, index))
    }

    /// A matrix's rows, or a scalar or vector as the only one.
    pub(crate) fn rows(&mut self, place: &Place, numeric: Numeric) -> Values {
        match (place, numeric.shape) {
            (&Place::Memory(memory), NumericShape::Matrix(rows, columns))
                if self.is_column_major(memory) =>
            {
                let columns = (0..columns.into()).map(|column| {
                    let column = self.ir.i32(column);
                    let column = self.element_of(memory, column);
                    self.load_memory(column, Ty::vector(numeric.kind, rows))
                });
                let columns: Values = columns.collect();
                self.transpose(&columns)
            }
            (_, NumericShape::Matrix(rows, _)) => {
                (0..rows.into()).map(|at| self.load_part(place, numeric.into(), at)).collect()
            }
            _ => Values::from_elem(self.load(place, numeric.into()), 1),
        }
    }

    pub(crate) fn transpose(&mut self, rows: &[Value]) -> Values {
        let count = self.ir.module.types.components(self.ir.type_of(rows[0]));
        let columns = (0..count).map(|column| {
            let components: Values = rows.iter().map(|&row| self.ir.extract(row, column)).collect();
            self.ir.vector(&components)
        });
        columns.collect()
    }

    fn load_memory(&mut self, memory: Memory, ty: Ty) -> Value {
        let pointer = self.pointer_to(memory);
        let operation = Operation::new(Op::Load, memory.ty)
            .with_alignment(memory.alignment)
            .with_flags(memory.flags());
        let stored = self.ir.instruction(operation, &[pointer]);
        self.restore(stored, ty)
    }

    /// Outside the shader booleans are 32-bit integers, and numbers of minimum precision may be
    /// narrow.
    pub(super) fn restore(&mut self, stored: Value, ty: Ty) -> Value {
        let stored_type = self.ir.type_of(stored);
        let number = self.program.types.arithmetic(ty);
        match number.filter(|_| is_leaf(ty)).map(|number| number.kind) {
            Some(Kind::Bool) if self.ir.module.types.component_type(stored_type) != Type::BOOL => {
                let zero = self.ir.zero(stored_type);
                self.ir.compare(Op::NotEqual, stored, zero)
            }
            Some(kind) => self.limit_precision(stored, kind),
            None => stored,
        }
    }

    /// Undoes [`Self::restore`].
    pub(super) fn prepare_to_store(&mut self, value: Value, stored_type: Type) -> Value {
        let [from, to] =
            [self.ir.type_of(value), stored_type].map(|ty| self.ir.module.types.component_type(ty));
        if from == to {
            return value;
        }
        if from != Type::BOOL {
            return self.ir.convert(
                if to.is_float() { Op::FloatConvert } else { Op::Truncate },
                value,
                to,
            );
        }
        let [one, zero] = [1, 0].map(|bits| self.ir.int(stored_type, bits));
        self.ir.select(value, one, zero)
    }

    fn load_view(&mut self, view: &View, ty: Ty) -> Value {
        let plain = self.plain(ty);
        match *view {
            View::Component { ref vector, index } => {
                let vector = self.load(&vector.place, vector.ty);
                self.ir.emit(Op::ExtractComponent, plain, &[vector, index])
            }
            View::Bits { ref word, bits: Bits { offset, width, has_sign } } => {
                let word = self.load(&word.place, word.ty);
                let size = self.ir.type_of(word).bits() as u8;
                let raised =
                    self.ir.binary_with(Op::ShiftLeft, word, (size - offset - width).into());
                let down = if has_sign { Op::SignedShiftRight } else { Op::UnsignedShiftRight };
                let field = self.ir.binary_with(down, raised, (size - width).into());
                self.restore(field, ty)
            }
            View::Choice { index, ref options } => {
                let mut chosen = self.load(&options[0], ty);
                for (option, position) in options[1..].iter().zip(1..) {
                    let option = self.load(option, ty);
                    let position = self.ir.i32(position);
                    let is_chosen = self.ir.compare(Op::Equal, index, position);
                    chosen = self.ir.select(is_chosen, option, chosen);
                }
                chosen
            }
            View::Texel { image, operands } => self.read_image(
                Operation::new(Op::ImageLoad, Type::VOID),
                image,
                &operands,
                ty,
                None,
            ),
            View::Resources { global, first } => {
                // Its matrices have the order of its own declaration, whatever it was passed as.
                let declared = self.ir.module.globals[global].ty;
                let operation = Operation::new(Op::Resource, declared).with_global(global);

                self.ir.instruction(operation, first.as_slice())
            }
            View::Vertices(_) | View::Stream { .. } => self.ir.undefined(plain),
        }
    }

    /// Runs an operation that gives a texel, as the scalar or vector `ty`, and writes any status.
    pub(crate) fn read_image(
        &mut self,
        mut operation: Operation,
        image: Value,
        operands: &ImageOperands,
        ty: Ty,
        status: Option<&Operand>,
    ) -> Value {
        let Numeric { kind, shape } =
            self.program.types.arithmetic(ty).expect("texels are numbers");
        let component = self.types().texel_component(kind);
        let types = &mut self.ir.module.types;
        let is_scalar = operands.compare.is_some() && operation.op != Op::ImageGather;
        let texel = types.vector(component, if is_scalar { 1 } else { 4 });
        operation.ty = if status.is_some() { types.tuple(&[texel, Type::I32]) } else { texel };
        if let TypeData::Image(data) | TypeData::SampledImage(data) =
            types[self.ir.function[image].ty]
            && data.access == Access::Read
        {
            operation.flags |= Flags::INVARIANT;
        }
        let mut result = self.ir.image(operation, image, operands);
        if let Some(status) = status {
            let code = self.ir.extract(result, 1);
            self.store_value(&status.place, status.ty, code);
            result = self.ir.extract(result, 0);
        }
        let stored = self.ir.shorten(result, shape.count());
        self.restore(stored, ty)
    }

    pub(crate) fn store_value(&mut self, target: &Place, ty: Ty, value: Value) {
        self.store(target, ty, &Place::Value(value));
    }

    /// Copies part by part, so a source that may overlap the target must be a snapshot.
    pub(crate) fn store(&mut self, target: &Place, ty: Ty, source: &Place) {
        match target {
            &Place::Variable { variable, is_precise } => {
                let value = self.load(source, ty);
                self.keep_precise(value, is_precise);
                self.require_same_order(variable, value, ty);
                self.ir.write(variable, value);
            }
            &Place::Memory(memory) if !memory.is_external || is_leaf(ty) => {
                let value = self.load(source, ty);
                self.store_memory(memory, value);
            }
            &Place::Memory(memory)
                if self.is_column_major(memory)
                    && let Ty::Numeric(matrix) = ty =>
            {
                let rows = self.rows(source, matrix);
                for (column, index) in self.transpose(&rows).into_iter().zip(0..) {
                    let index = self.ir.i32(index);
                    let memory = self.element_of(memory, index);
                    self.store_memory(memory, column);
                }
            }
            Place::View(view) if is_leaf(ty) || matches!(**view, View::Choice { .. }) => {
                self.store_view(view, ty, source)
            }
            // Only data that takes no room in its buffer has no place to be written to.
            Place::Value(_) => {}
            _ if self.afford(self.program.types.part_count(ty)) => {
                let source =
                    if is_leaf(ty) { &Place::Value(self.load(source, ty)) } else { source };
                for index in 0..self.program.types.part_count(ty) {
                    let (to, from) = (self.part(target, ty, index), self.part(source, ty, index));
                    self.store(&to, self.program.types.part(ty, index), &from);
                }
            }
            _ => {}
        }
    }

    fn keep_precise(&mut self, value: Value, is_precise: bool) {
        if is_precise && !self.ir.module.types.is_handle(self.ir.type_of(value)) {
            self.ir.unary(Op::Precise, value);
        }
    }

    fn store_memory(&mut self, memory: Memory, value: Value) {
        self.keep_precise(value, memory.is_precise);
        let pointer = self.pointer_to(memory);
        let stored = self.prepare_to_store(value, memory.ty);
        self.ir.instruction(
            Operation::new(Op::Store, Type::VOID).with_alignment(memory.alignment),
            &[pointer, stored],
        );
    }

    fn store_view(&mut self, view: &View, ty: Ty, source: &Place) {
        match *view {
            View::Component { ref vector, index } => {
                let (old, component) = (self.load(&vector.place, vector.ty), self.load(source, ty));
                let new = self.ir.emit(
                    Op::InsertComponent,
                    self.ir.type_of(old),
                    &[old, component, index],
                );
                self.store_value(&vector.place, vector.ty, new);
            }
            View::Bits { ref word, bits: Bits { offset, width, .. } } => {
                let (old, field) = (self.load(&word.place, word.ty), self.load(source, ty));
                let field = self.prepare_to_store(field, self.ir.type_of(old));
                let mask = u64::MAX >> (64 - width) << offset;
                let shifted = self.ir.binary_with(Op::ShiftLeft, field, offset.into());
                let [kept, set] = [(old, !mask), (shifted, mask)]
                    .map(|(of, mask)| self.ir.binary_with(Op::And, of, mask));
                let new = self.ir.binary(Op::Or, kept, set);
                self.store_value(&word.place, word.ty, new);
            }
            View::Choice { index, ref options } => {
                self.ir.begin_switch(index, Hint::None);
                for (option, position) in options.iter().zip(0..) {
                    self.ir.begin_case(&[position]);
                    self.store(option, ty, source);
                }
                self.ir.end();
            }
            View::Texel { image, operands } => {
                let TypeData::Image(data) = self.ir.module.types[self.ir.type_of(image)] else {
                    return;
                };
                let texel = self.load(source, ty);
                let operands = ImageOperands {
                    texel: Some(self.prepare_to_store(texel, data.texel)),
                    ..operands
                };
                self.ir.image(Operation::new(Op::ImageStore, Type::VOID), image, &operands);
            }
            View::Resources { .. } | View::Vertices(_) | View::Stream { .. } => {
                self.error(self.ir.span, "this object cannot be assigned to");
            }
        }
    }

    /// A place that holds what this one does now, whatever is written later.
    pub(crate) fn snapshot(&mut self, place: &Place, ty: Ty) -> Place {
        match place {
            // Loading where the source does lets later branches share the load. An input may yet be
            // interpolated anew.
            Place::Memory(memory) if is_leaf(ty) && !self.is_input(memory) => {
                Place::Value(self.load(place, ty))
            }
            _ if is_fixed(place) => place.clone(),
            Place::Memory(memory) if !memory.is_external => Place::Value(self.load(place, ty)),
            _ if is_leaf(ty) => Place::Value(self.load(place, ty)),
            _ if let Ty::Numeric(matrix) = ty => {
                self.rows(place, matrix).into_iter().map(Place::Value).collect()
            }
            _ => self.map_parts(place, ty, Self::snapshot),
        }
    }

    fn is_input(&self, memory: &Memory) -> bool {
        let space = |pointer| self.ir.module.types.space(self.ir.type_of(pointer));
        matches!(memory.address, Address::Pointer(pointer) if space(pointer) == Some(ir::AddressSpace::Input))
    }

    fn map_parts(
        &mut self,
        place: &Place,
        ty: Ty,
        each: fn(&mut Self, &Place, Ty) -> Place,
    ) -> Place {
        let count = self.program.types.part_count(ty);
        if !self.afford(count) {
            return self.undefined(ty);
        }
        let parts = (0..count).map(|index| {
            let part = self.part(place, ty, index);
            each(self, &part, self.program.types.part(ty, index))
        });
        parts.collect()
    }

    /// Readies a snapshot for many uses: its arrays go to memory once, and not at each run-time
    /// index.
    pub(super) fn settle(&mut self, snapshot: &Place, ty: Ty) -> Place {
        match snapshot {
            Place::Memory(_) | Place::View(_) => snapshot.clone(),
            _ if is_indexed_in_memory(ty) && self.program.types.contents(ty).objects == 0 => {
                let value = self.load(snapshot, ty);
                let is_constant = self.ir.function[value].op.is_constant();
                if is_constant {
                    Place::Value(value)
                } else {
                    Place::Memory(self.spill(&Place::Value(value), ty))
                }
            }
            _ if self.program.types.holds_array(ty) => self.map_parts(snapshot, ty, Self::settle),
            _ => snapshot.clone(),
        }
    }

    /// A copy in memory that is never written again.
    pub(super) fn spill(&mut self, place: &Place, ty: Ty) -> Memory {
        let value = self.load(place, ty);
        let plain = self.ir.type_of(value);
        if let Some(table) = self.constant_table(value) {
            return Memory { is_read_only: true, ..Memory::private(self.ir.address(table), plain) };
        }
        let pointer = self.ir.local(plain);
        self.ir.store(pointer, value);
        Memory::private(pointer, plain)
    }

    /// A new, uninitialised place that can be written.
    pub(crate) fn allocate(&mut self, ty: Ty, is_precise: bool) -> Place {
        let types = &self.program.types;
        match ty {
            // Some such types cannot be loaded or stored, but only passed by reference.
            Ty::Object(_) if types.opacity(ty) == Some(true) => self.allocate_in_memory(ty, false),
            _ if is_leaf(ty) && !ty.is_long_vector() => {
                let plain = self.plain(ty);
                let first = match types.object(ty) {
                    Some(query) if self.ir.module.types[plain] == TypeData::RayQuery => {
                        self.ir.instruction(
                            Operation::new(Op::RayQueryNew, plain)
                                .with_ray_flags(query.number & 0xffff)
                                .with_query_flags(query.number >> 16),
                            &[],
                        )
                    }
                    _ if self.ir.module.types[plain] == TypeData::HitObject => {
                        self.ir.emit(Op::HitNop, plain, &[])
                    }
                    _ => self.ir.undefined(plain),
                };
                Place::Variable { variable: self.ir.declare(first), is_precise }
            }
            _ if is_indexed_in_memory(ty) && types.contents(ty).objects == 0 => {
                self.allocate_in_memory(ty, is_precise)
            }
            _ if !self.afford(types.part_count(ty)) => self.undefined(ty),
            Ty::Struct(id) => {
                let slots = types.structs[id].slots.iter();
                slots
                    .map(|slot| self.allocate(slot.ty, is_precise || slot.decorations.is_precise))
                    .collect()
            }
            _ => (0..types.part_count(ty))
                .map(|index| self.allocate(types.part(ty, index), is_precise))
                .collect(),
        }
    }

    pub(super) fn allocate_in_memory(&mut self, ty: Ty, is_precise: bool) -> Place {
        let plain = self.plain(ty);
        Place::Memory(Memory { is_precise, ..Memory::private(self.ir.local(plain), plain) })
    }

    /// A new place that starts as a copy.
    pub(super) fn duplicate(&mut self, source: &Place, ty: Ty, is_precise: bool) -> Place {
        let copy = self.allocate(ty, is_precise);
        self.store(&copy, ty, source);
        copy
    }
}

/// Whether a place can never change.
pub(super) fn is_fixed(place: &Place) -> bool {
    match place {
        Place::Value(_) => true,
        Place::Variable { .. } => false,
        Place::Memory(memory) => memory.is_read_only,
        Place::Parts(parts) => parts.iter().all(is_fixed),
        Place::View(view) => match &**view {
            View::Resources { .. } | View::Stream { .. } => true,
            View::Vertices(arrays) => is_fixed(arrays),
            _ => false,
        },
    }
}

/// The builder's variables that writing to a place may write.
pub(super) fn variables_of(place: &Place, found: &mut Vec<ir::Variable>) {
    match place {
        Place::Variable { variable, .. } => found.push(*variable),
        Place::Parts(parts) => parts.iter().for_each(|part| variables_of(part, found)),
        Place::View(view) => match &**view {
            View::Component { vector: whole, .. } | View::Bits { word: whole, .. } => {
                variables_of(&whole.place, found)
            }
            View::Choice { options, .. } => {
                options.iter().for_each(|option| variables_of(option, found))
            }
            _ => {}
        },
        Place::Value(_) | Place::Memory(_) => {}
    }
}
