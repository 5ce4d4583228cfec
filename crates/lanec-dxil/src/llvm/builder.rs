//! Makes a function's instructions, in the order of the code.

use lanec_ir::Scalar;

use super::{
    Attachment, Binary, Body, Cast, Constant, Instruction, Kind, Md, Module, Predicate, Ty, Type,
    Val,
};

pub(crate) struct Builder<'m> {
    pub(crate) module: &'m mut Module,
    body: Body,
    /// The instructions that go at the start of the first block.
    prologue: Vec<Val>,
}

impl<'m> Builder<'m> {
    pub(crate) fn new(module: &'m mut Module, expected_size: usize, block_count: usize) -> Self {
        let body = Body {
            instructions: Vec::with_capacity(expected_size),
            operand_pool: Vec::with_capacity(expected_size * 3),
            order: Vec::with_capacity(expected_size),
            block_count: block_count as u32,
            ..Body::default()
        };
        let mut builder = Builder { module, body, prologue: Vec::new() };
        builder.emit_first(Kind::Label, Ty::VOID, &[Val::block(0)]);
        builder
    }

    pub(crate) fn finish(mut self) -> Body {
        self.body.prologue_length = self.prologue.len();
        self.body.order.splice(0..0, std::mem::take(&mut self.prologue));

        self.body.hints.sort_by_key(|hint| hint.0);
        let is_precise = |&value: &Val| {
            matches!(self.body.instruction(value).kind, Kind::Call { is_precise: true, .. })
        };
        self.body.precise_mark =
            self.body.order.iter().any(is_precise).then(|| self.module.md_i32s([1]));
        self.body
    }

    /// Makes the instructions that follow go before all the code, until it is called again.
    pub(crate) fn toggle_prologue(&mut self) {
        std::mem::swap(&mut self.body.order, &mut self.prologue);
    }

    fn create(&mut self, kind: Kind, ty: Ty, operands: &[Val]) -> Val {
        let first_operand = self.body.operand_pool.len() as u32;
        let operand_count = operands.len() as u32;
        self.body.operand_pool.extend_from_slice(operands);
        self.body.instructions.push(Instruction { kind, ty, first_operand, operand_count });
        Val(self.body.instructions.len() as u32 - 1)
    }

    pub(crate) fn emit(&mut self, kind: Kind, ty: Ty, operands: &[Val]) -> Val {
        let value = self.create(kind, ty, operands);
        self.body.order.push(value);
        value
    }

    /// Puts an instruction before all the code.
    fn emit_first(&mut self, kind: Kind, ty: Ty, operands: &[Val]) -> Val {
        let value = self.create(kind, ty, operands);
        self.prologue.push(value);
        value
    }

    pub(crate) fn instruction_count(&self) -> usize {
        self.body.instruction_count()
    }

    pub(crate) fn emit_argument(&mut self, ty: Ty) -> Val {
        self.emit_first(Kind::Argument, ty, &[])
    }

    pub(crate) fn type_of(&self, value: Val) -> Ty {
        self.module.type_of(&self.body, value)
    }

    pub(crate) fn as_number(&self, value: Val) -> Option<Scalar> {
        match *self.module.constant_data(value)? {
            (ty, Constant::Number(bits)) if ty.bits() > 0 => Some(Scalar::new(ty.scalar(), bits)),
            (ty, Constant::Unspecified) if ty.bits() > 0 => Some(Scalar::new(ty.scalar(), 0)),
            _ => None,
        }
    }

    pub(crate) fn is_unspecified(&self, value: Val) -> bool {
        matches!(self.module.constant_data(value), Some((_, Constant::Unspecified)))
    }

    pub(crate) fn i32(&mut self, number: u32) -> Val {
        self.module.number(Ty::I32, number.into())
    }

    pub(crate) fn i8(&mut self, number: u32) -> Val {
        self.module.number(Ty::I8, number.into())
    }

    pub(crate) fn bool(&mut self, truth: bool) -> Val {
        self.module.number(Ty::I1, truth.into())
    }

    pub(crate) fn float(&mut self, ty: Ty, number: f64) -> Val {
        self.module.number(ty, Scalar::from_float(self.module.component(ty).scalar(), number).bits)
    }

    pub(crate) fn undefined(&mut self, ty: Ty) -> Val {
        self.module.constant(ty, Constant::Undefined)
    }

    pub(crate) fn unspecified(&mut self, ty: Ty) -> Val {
        self.module.constant(ty, Constant::Unspecified)
    }

    pub(crate) fn binary(&mut self, op: Binary, a: Val, b: Val) -> Val {
        self.emit(Kind::Binary { op, is_fast: false }, self.type_of(a), &[a, b])
    }

    pub(crate) fn binary_with(&mut self, op: Binary, a: Val, number: u64) -> Val {
        let b = self.module.number(self.type_of(a), number);
        self.binary(op, a, b)
    }

    /// Adds a number to an `i32`.
    pub(crate) fn plus(&mut self, value: Val, number: u32) -> Val {
        match self.as_number(value) {
            Some(known) => self.i32((known.bits as u32).wrapping_add(number)),
            None if number == 0 => value,
            None => self.binary_with(Binary::Add, value, number.into()),
        }
    }

    /// Does nothing to a value that has the type already.
    pub(crate) fn cast(&mut self, cast: Cast, value: Val, ty: Ty) -> Val {
        match (cast, self.as_number(value)) {
            _ if self.type_of(value) == ty => value,
            (Cast::Trunc | Cast::ZExt | Cast::Bitcast, Some(number)) => {
                self.module.number(ty, number.bits)
            }
            (Cast::SExt, Some(number)) => self.module.number(ty, number.signed() as u64),
            (Cast::FpTrunc | Cast::FpExt, Some(number)) => self.float(ty, number.float()),
            _ => self.emit(Kind::Cast(cast), ty, &[value]),
        }
    }

    /// Converts a number to another width of the same kind. `extension` widens an integer.
    pub(crate) fn resize(&mut self, value: Val, ty: Ty, extension: Cast) -> Val {
        let [from, to] = [self.type_of(value), ty].map(|ty| self.module.component(ty));
        let cast = match (to.is_float(), to.bits() < from.bits()) {
            (true, true) => Cast::FpTrunc,
            (true, false) => Cast::FpExt,
            (false, true) => Cast::Trunc,
            (false, false) => extension,
        };
        self.cast(cast, value, ty)
    }

    pub(crate) fn compare(&mut self, predicate: Predicate, a: Val, b: Val) -> Val {
        let ty = self.module.with_component(self.type_of(a), Ty::I1);
        self.emit(Kind::Compare(predicate), ty, &[a, b])
    }

    pub(crate) fn equals(&mut self, value: Val, number: u64) -> Val {
        let number = self.module.number(self.type_of(value), number);
        self.compare(Predicate::Equal, value, number)
    }

    pub(crate) fn is_nonzero(&mut self, value: Val) -> Val {
        let zero = self.module.number(self.type_of(value), 0);
        self.compare(Predicate::NotEqual, value, zero)
    }

    /// Widens a boolean to an `i32`, and leaves any other value as it is.
    pub(crate) fn widen_boolean(&mut self, value: Val) -> Val {
        let ty = self.type_of(value);
        let stored = self.module.with_component(ty, self.module.component(ty).stored());
        self.cast(Cast::ZExt, value, stored)
    }

    /// Undoes `widen_boolean` for a value of type `ty`.
    pub(crate) fn restore_boolean(&mut self, value: Val, ty: Ty) -> Val {
        if self.module.component(ty) == Ty::I1 { self.is_nonzero(value) } else { value }
    }

    pub(crate) fn select(&mut self, condition: Val, if_true: Val, if_false: Val) -> Val {
        let bits = |value| {
            self.as_number(value).filter(|number| number.ty.is_int()).map(|number| number.bits)
        };
        if (bits(if_true), bits(if_false)) == (Some(1), Some(0)) {
            return self.cast(Cast::ZExt, condition, self.type_of(if_true));
        }
        self.emit(Kind::Select, self.type_of(if_true), &[condition, if_true, if_false])
    }

    pub(crate) fn extract(&mut self, aggregate: Val, index: usize) -> Val {
        let ty = self.module.part(self.type_of(aggregate), index);
        self.emit(Kind::Extract(index as u8), ty, &[aggregate])
    }

    pub(crate) fn component(&mut self, vector: Val, index: u32) -> Val {
        let (ty, index) = (self.module.component(self.type_of(vector)), self.i32(index));
        self.emit(Kind::ExtractComponent, ty, &[vector, index])
    }

    pub(crate) fn with_component(&mut self, vector: Val, index: u32, scalar: Val) -> Val {
        let index = self.i32(index);
        self.emit(Kind::InsertComponent, self.type_of(vector), &[vector, scalar, index])
    }

    pub(crate) fn vector(&mut self, scalars: &[Val]) -> Val {
        let scalar = self.type_of(scalars[0]);
        let ty = self.module.ty(Type::Vector(scalar, scalars.len() as u32));
        if scalars.len() > 4
            && scalars[0].is_instruction()
            && scalars.iter().all(|&it| it == scalars[0])
        {
            let (nothing, picks) = (self.undefined(ty), self.module.with_component(ty, Ty::I32));
            let operands =
                [self.with_component(nothing, 0, scalars[0]), nothing, self.unspecified(picks)];
            return self.emit(Kind::Shuffle, ty, &operands);
        }
        let zero = self.module.number(scalar, 0);
        let constants =
            scalars.iter().map(|&it| if it.is_constant() { it } else { zero }).collect();
        let constants = self.module.constant(ty, Constant::Aggregate(constants));
        let others = (0..).zip(scalars).filter(|(_, scalar)| scalar.is_instruction());
        others
            .fold(constants, |vector, (index, &scalar)| self.with_component(vector, index, scalar))
    }

    pub(crate) fn alloca(&mut self, ty: Ty) -> Val {
        let pointer = self.module.ty(Type::Pointer(ty, 0));
        let one = self.i32(1);
        self.emit_first(Kind::Alloca, pointer, &[one])
    }

    /// A pointer to `part`, in the space of another pointer.
    pub(crate) fn pointer_beside(&mut self, pointer: Val, part: Ty) -> Ty {
        let space = if let Type::Pointer(_, space) = self.module.type_data(self.type_of(pointer)) {
            *space
        } else {
            0
        };
        self.module.ty(Type::Pointer(part, space))
    }

    /// The address of a part, of type `part`, of what `base` points to.
    pub(crate) fn element_pointer(&mut self, base: Val, path: &[Val], part: Ty) -> Val {
        let mut operands = smallvec::SmallVec::<[Val; 8]>::from_slice(&[base, self.i32(0)]);
        operands.extend_from_slice(path);
        let ty = self.pointer_beside(base, part);
        self.emit(Kind::ElementPointer, ty, &operands)
    }

    pub(crate) fn load(&mut self, pointer: Val) -> Val {
        self.emit(Kind::Load, self.module.part(self.type_of(pointer), 0), &[pointer])
    }

    pub(crate) fn store(&mut self, pointer: Val, value: Val) {
        self.emit(Kind::Store, Ty::VOID, &[pointer, value]);
    }

    pub(crate) fn start_block(&mut self, block: Val) {
        self.emit(Kind::Label, Ty::VOID, &[block]);
    }

    pub(crate) fn branch(&mut self, operands: &[Val]) -> Val {
        self.emit(Kind::Branch, Ty::VOID, operands)
    }

    pub(crate) fn hint(&mut self, branch: Val, kind: Attachment, operands: &[Md]) {
        let node = self.module.md_distinct(operands);
        self.body.hints.push((branch, kind, node));
    }

    pub(crate) fn mark_non_uniform(&mut self, element_pointer: Val) {
        self.body.hints.push((element_pointer, Attachment::NonUniform, self.module.md_i32s([1])));
    }

    /// Gives a phi one more predecessor.
    pub(crate) fn add_incoming(&mut self, phi: Val, value: Val, block: Val) {
        let pool = &mut self.body.operand_pool;
        let instruction = &mut self.body.instructions[phi.index()];
        let start = std::mem::replace(&mut instruction.first_operand, pool.len() as u32) as usize;
        pool.extend_from_within(start..start + instruction.operand_count as usize);
        pool.extend([value, block]);
        instruction.operand_count += 2;
    }
}
