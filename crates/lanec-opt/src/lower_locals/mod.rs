//! Splits locals into pieces and promotes the pieces to SSA values.
//!
//! ```text
//! %s = local<{f32, [8 x i32]}>                %array = local<[8 x i32]>
//! if %c { store %s.0, %x } { }          =>    %0 = if %c { exit %x } { exit undefined }
//! %bits: i32 = load %s.0                      %bits: i32 = bitcast %0
//! store %s.1[%i], %bits                       store %array[%i], %bits
//! ```
//!
//! Pieces follow the bytes that are accessed, not the declared type, so unions and casts of
//! pointers are no obstacle.

mod plan;

use lanec_ir::{
    Builder, Construct, Copier, Flags, FunctionId, Held, Module, Op, Record, Rewrite, Type, Value,
    Values, Variable, VariablePart,
};

use self::plan::{LocalAddress, Plan};

/// Gives whether anything changed. If so, more may be possible: a promoted local may have held
/// another's address.
pub(crate) fn lower_locals(module: &mut Module, id: FunctionId) -> bool {
    let Some(plan) = Plan::new(module, &module.functions[id]) else { return false };
    let mut promotion = Promotion {
        cells: vec![None; plan.cell_count],
        homes: vec![None; plan.pieces.len()],
        plan,
    };
    lanec_ir::rewrite_function(module, id, &mut promotion);
    true
}

struct Promotion {
    plan: Plan,
    /// Each is declared when the copy reaches its local.
    cells: Vec<Option<Variable>>,
    /// The new local of each piece that stays in memory.
    homes: Vec<Option<Value>>,
}

impl Rewrite for Promotion {
    fn instruction(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        let operation = copier.source[instruction];
        let operands = copier.source.operands(instruction);
        if let Some(place) = self.plan.place(instruction) {
            if operation.op == Op::Local {
                self.declare(builder, place, operation.flags & Flags::SPECULATIVE);
            }
            return Some(instruction);
        }
        let place = self.plan.place(*operands.first()?)?;
        if operation.op == Op::Load {
            return Some(self.load(builder, place, operation.ty));
        }
        let second = copier.get(builder, operands[1]);
        if operation.op == Op::Store {
            self.store(builder, place, second);
            return Some(instruction);
        }
        let array = self
            .address(builder, place, operation.accessed_type())
            .expect("an indexed array is in memory");
        Some(builder.instruction(operation, &[array, second]))
    }

    /// A variable that lived in a local now follows its pieces.
    fn record(&mut self, copier: &mut Copier, builder: &mut Builder, record: Record) {
        let start = match record.held {
            Held::Memory(pointer) => self.plan.place(pointer).map(|start| (pointer, start)),
            _ => None,
        };
        let Some((pointer, start)) = start else {
            return copier.copy_record(builder, record, &|_, _| true);
        };
        let whole = record.part;
        builder.record(Record { part: whole, held: Held::Unknown });
        if !copier.source.debug.as_ref().is_some_and(|debug| debug.trusts(pointer)) {
            return;
        }
        let end = start.plus(builder.module.types.size(whole.ty));
        for index in self.plan.pieces_in(start..end) {
            let piece = &self.plan.pieces[index];
            if piece.start < start || piece.end > end {
                continue;
            }
            let offset = whole.offset + (piece.start.offset - start.offset) as u32;
            let mut part = VariablePart { offset, ty: piece.ty, ..whole };
            if let Some(home) = self.homes[index] {
                builder.record(Record { part, held: Held::Memory(home) });
            }
            for &cell in self.cells[piece.cells.clone()].iter().flatten() {
                builder.bind(cell, part);
                part.offset += builder.module.types.size(piece.ty) as u32;
            }
        }
    }

    fn written_in(&mut self, source_loop: Construct) -> Vec<Variable> {
        let plan = &self.plan;
        let stores = &plan.stores[plan.stores_in_loop[source_loop].clone()];
        let mut pieces: Vec<usize> =
            stores.iter().flat_map(|bytes| plan.pieces_in(bytes.clone())).collect();
        pieces.sort_unstable();
        pieces.dedup();
        pieces
            .into_iter()
            .flat_map(|piece| &self.cells[plan.pieces[piece].cells.clone()])
            .flatten()
            .copied()
            .collect()
    }
}

impl Promotion {
    fn declare(&mut self, builder: &mut Builder, start: LocalAddress, flags: Flags) {
        for index in self.plan.pieces_in(start..start.plus(i32::MAX.into())) {
            let piece = &self.plan.pieces[index];
            if piece.cells.is_empty() {
                let home = builder.local(piece.ty);
                builder.function[home].flags |= flags;
                self.homes[index] = Some(home);
            } else {
                // What an iteration that never runs would read must not look uninitialised.
                let first = if flags.is_empty() {
                    builder.undefined(piece.ty)
                } else {
                    builder.zero(piece.ty)
                };
                self.cells[piece.cells.clone()].fill_with(|| Some(builder.declare(first)));
            }
        }
    }

    fn piece_at(&self, place: LocalAddress) -> Option<usize> {
        self.plan.pieces_in(place..place.plus(1)).next()
    }

    /// The address of a value that lies wholly in a piece that stays in memory.
    fn address(&self, builder: &mut Builder, place: LocalAddress, ty: Type) -> Option<Value> {
        let index = self.piece_at(place)?;
        let home = self.homes[index]?;
        let piece = &self.plan.pieces[index];
        let path = builder.module.types.path_to(
            piece.ty,
            (place.offset - piece.start.offset).into(),
            ty,
        )?;
        Some(
            path.into_iter()
                .fold(home, |pointer, (whole, index)| builder.part_address(pointer, whole, index)),
        )
    }

    /// The cells that hold a value that is not an aggregate, with their type and size.
    fn cells_of(
        &self,
        builder: &Builder,
        place: LocalAddress,
        ty: Type,
    ) -> (&[Option<Variable>], Type, usize) {
        let piece = &self.plan.pieces[self.piece_at(place).expect("each access has its piece")];
        let size = |ty| builder.module.types.size(ty) as usize;
        let first =
            piece.cells.start + (place.offset - piece.start.offset) as usize / size(piece.ty);
        (&self.cells[first..first + size(ty) / size(piece.ty)], piece.ty, size(piece.ty))
    }

    /// How many parts a value is accessed in, unless it is accessed whole.
    fn split_count(&self, builder: &Builder, place: LocalAddress, ty: Type) -> Option<u32> {
        let types = &builder.module.types;
        types
            .part_count(ty)
            .filter(|_| types.is_aggregate(ty) || self.cells_of(builder, place, ty).0.len() > 1)
    }

    fn load(&self, builder: &mut Builder, place: LocalAddress, ty: Type) -> Value {
        if let Some(address) = self.address(builder, place, ty) {
            return builder.load(address, ty, Flags::empty());
        }
        if let Some(count) = self.split_count(builder, place, ty) {
            let parts = (0..count).map(|index| {
                let (offset, part) = builder.module.types.placed_part(ty, index);
                self.load(builder, place.plus(offset), part)
            });
            let parts: Values = parts.collect();
            return builder.construct(ty, &parts);
        }
        let (cells, _, cell_size) = self.cells_of(builder, place, ty);
        let mut values: Values = cells.iter().flatten().map(|&cell| builder.read(cell)).collect();
        if values.len() > 1 {
            values
                .iter_mut()
                .for_each(|value| *value = reinterpret(builder, *value, integer(cell_size)));
        }
        let whole = builder.vector(&values);
        reinterpret(builder, whole, ty)
    }

    fn store(&self, builder: &mut Builder, place: LocalAddress, value: Value) {
        let ty = builder.type_of(value);
        if let Some(address) = self.address(builder, place, ty) {
            return builder.store(address, value);
        }
        if let Some(count) = self.split_count(builder, place, ty) {
            for index in 0..count {
                let (offset, _) = builder.module.types.placed_part(ty, index);
                let part = builder.extract(value, index);
                self.store(builder, place.plus(offset), part);
            }
            return;
        }
        let (cells, cell_type, cell_size) = self.cells_of(builder, place, ty);
        let mut shares = Values::from_slice(&[value]);
        if cells.len() > 1 {
            let vector_type = builder.module.types.vector(integer(cell_size), cells.len() as u32);
            let vector = reinterpret(builder, value, vector_type);
            shares = builder.parts(vector);
        }
        for (&cell, share) in cells.iter().flatten().zip(shares) {
            let share = reinterpret(builder, share, cell_type);
            builder.write(cell, share);
        }
    }
}

fn integer(bytes: usize) -> Type {
    Type::int(8 * bytes as u32).expect("a scalar has this size")
}

/// The same bits as another type of the same size. Either may be a pointer.
fn reinterpret(builder: &mut Builder, mut value: Value, ty: Type) -> Value {
    if builder.type_of(value) == ty {
        return value;
    }
    if builder.function[value].op == Op::Undefined {
        return builder.undefined(ty);
    }
    let address = integer(builder.module.address_bits() as usize / 8);
    if builder.module.types.space(builder.type_of(value)).is_some() {
        value = builder.emit(Op::PointerToInt, address, &[value]);
    }
    if builder.module.types.space(ty).is_none() {
        return builder.bitcast(value, ty);
    }
    let bits = builder.bitcast(value, address);
    builder.emit(Op::IntToPointer, ty, &[bits])
}
