//! Makes a function's instructions, and reuses an equal one from an enclosing scope where it can.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use lanec_ir::Scalar;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{
    Attachment, Binary, Body, Cast, Constant, Instruction, Kind, Md, Module, Predicate, Ty, Type,
    Val,
};
use crate::operations::DxOp;

pub(crate) struct Builder<'m> {
    pub(crate) module: &'m mut Module,
    body: Body,
    /// What goes at the start of the first block.
    prologue: Vec<Val>,
    /// Each with its hash and its scope.
    reusable: HashTable<(Val, u64, u32)>,
    /// What ends each block, once that is a branch.
    branches: Vec<Val>,
    is_scope_open: Vec<bool>,
    scope: u32,
    pub(crate) current_block: Val,
}

impl<'m> Builder<'m> {
    pub(crate) fn new(module: &'m mut Module, expected_size: usize) -> Self {
        let body = Body {
            instructions: Vec::with_capacity(expected_size),
            operand_pool: Vec::with_capacity(expected_size * 3),
            order: Vec::with_capacity(expected_size),
            ..Body::default()
        };
        let mut builder = Builder {
            module,
            body,
            prologue: Vec::new(),
            reusable: HashTable::with_capacity(expected_size / 2),
            branches: Vec::new(),
            is_scope_open: vec![true],
            scope: 0,
            current_block: Val(Val::BLOCK),
        };
        let entry = builder.new_block();
        builder.emit_first(Kind::Label, Ty::VOID, &[entry]);
        builder
    }

    pub(crate) fn finish(mut self) -> Body {
        self.body.order.splice(0..0, std::mem::take(&mut self.prologue));
        self.body.clean_up();
        self.narrow_buffer_loads();
        self.body.hints.sort_by_key(|hint| hint.0);
        let is_precise = |&value: &Val| {
            matches!(self.body.instruction(value).kind, Kind::Call { is_precise: true, .. })
        };
        self.body.precise_mark =
            self.body.order.iter().any(is_precise).then(|| self.module.md_i32s([1]));
        self.body
    }

    /// Makes each load from a buffer stop at the last lane that is read.
    fn narrow_buffer_loads(&mut self) {
        const MASK: usize = 5;
        let (body, mut lane_counts) = (&mut self.body, FxHashMap::<Val, u8>::default());
        for &value in body.order.iter().rev() {
            let instruction = body.instruction(value);
            let is_load = |value| {
                matches!(body.instruction(value).kind, Kind::Call { op: DxOp::RawBufferLoad, .. })
            };
            match instruction.kind {
                Kind::Extract(lane @ ..4) if is_load(body.operands(value)[0]) => {
                    let count = lane_counts.entry(body.operands(value)[0]).or_default();
                    *count = (lane + 1).max(*count);
                }
                Kind::Call { op: DxOp::RawBufferLoad, .. }
                    if let Some(count) = lane_counts.remove(&value) =>
                {
                    body.operand_pool[instruction.operand_range()][MASK] =
                        self.module.number(Ty::I8, (1 << count) - 1);
                }
                _ => {}
            }
        }
    }

    /// Goes on in the outermost scope, before all the code, until [`Builder::leave_prologue`].
    pub(crate) fn enter_prologue(&mut self) -> u32 {
        std::mem::swap(&mut self.body.order, &mut self.prologue);
        std::mem::take(&mut self.scope)
    }

    pub(crate) fn leave_prologue(&mut self, scope: u32) {
        std::mem::swap(&mut self.body.order, &mut self.prologue);
        self.scope = scope;
    }

    /// Gives the scope to go back to.
    pub(crate) fn open_scope(&mut self) -> u32 {
        self.is_scope_open.push(true);
        std::mem::replace(&mut self.scope, self.is_scope_open.len() as u32 - 1)
    }

    pub(crate) fn close_scope(&mut self, outer: u32) {
        self.is_scope_open[self.scope as usize] = false;
        self.scope = outer;
    }

    fn create(&mut self, kind: Kind, ty: Ty, operands: &[Val]) -> Val {
        let (first_operand, operand_count) =
            (self.body.operand_pool.len() as u32, operands.len() as u32);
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

    pub(crate) fn emit_argument(&mut self, ty: Ty) -> Val {
        self.emit_first(Kind::Argument, ty, &[])
    }

    /// For an instruction whose value depends on its operands alone.
    pub(crate) fn emit_pure(&mut self, kind: Kind, ty: Ty, operands: &[Val]) -> Val {
        let (hash, body) = (FxBuildHasher.hash_one((kind, ty, operands)), &self.body);
        let is_same = |&(known, known_hash, _): &(Val, u64, u32)| {
            known_hash == hash && {
                let instruction = body.instruction(known);
                instruction.kind == kind && instruction.ty == ty && body.operands(known) == operands
            }
        };
        match self.reusable.entry(hash, is_same, |known| known.1) {
            Entry::Occupied(known) if self.is_scope_open[known.get().2 as usize] => {
                return known.get().0;
            }
            entry => entry.insert((Val(body.instructions.len() as u32), hash, self.scope)),
        };
        self.emit(kind, ty, operands)
    }

    pub(crate) fn instruction_count(&self) -> usize {
        self.body.instructions.len()
    }

    pub(crate) fn type_of(&self, value: Val) -> Ty {
        self.module.type_of(&self.body, value)
    }

    pub(crate) fn as_number(&self, value: Val) -> Option<Scalar> {
        match *self.module.constant_data(value)? {
            (ty, Constant::Number(bits)) => Some(Scalar::new(ty.scalar(), bits)),
            (ty, Constant::Unspecified) if ty.bits() > 0 => Some(Scalar::new(ty.scalar(), 0)),
            _ => None,
        }
    }

    pub(crate) fn is_unspecified(&self, value: Val) -> bool {
        matches!(self.module.constant_data(value), Some((_, Constant::Unspecified)))
    }

    /// What a value is made from, if that is by this cast.
    pub(crate) fn source_of(&self, value: Val, cast: Cast) -> Option<Val> {
        let is_cast =
            value.is_instruction() && self.body.instruction(value).kind == Kind::Cast(cast);
        is_cast.then(|| self.body.operands(value)[0])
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
        self.module.number(ty, Scalar::from_float(ty.scalar(), number).bits)
    }

    pub(crate) fn undefined(&mut self, ty: Ty) -> Val {
        self.module.constant(ty, Constant::Undefined)
    }

    pub(crate) fn unspecified(&mut self, ty: Ty) -> Val {
        self.module.constant(ty, Constant::Unspecified)
    }

    pub(crate) fn binary(&mut self, op: Binary, a: Val, b: Val) -> Val {
        self.emit_pure(Kind::Binary { op, is_fast: false }, self.type_of(a), &[a, b])
    }

    pub(crate) fn binary_with(&mut self, op: Binary, a: Val, number: u64) -> Val {
        let b = self.module.number(self.type_of(a), number);
        self.binary(op, a, b)
    }

    /// Does nothing to a value that has the type already.
    pub(crate) fn cast(&mut self, cast: Cast, value: Val, ty: Ty) -> Val {
        let source = match cast {
            Cast::Bitcast => self.source_of(value, Cast::Bitcast),
            Cast::FpTrunc => self.source_of(value, Cast::FpExt),
            Cast::Trunc => {
                self.source_of(value, Cast::ZExt).or_else(|| self.source_of(value, Cast::SExt))
            }
            _ => None,
        };
        let value = source.filter(|&source| self.type_of(source) == ty).unwrap_or(value);
        match (cast, self.as_number(value)) {
            _ if self.type_of(value) == ty => value,
            (Cast::Trunc | Cast::ZExt | Cast::Bitcast, Some(number)) => {
                self.module.number(ty, number.bits)
            }
            (Cast::SExt, Some(number)) => self.module.number(ty, number.signed() as u64),
            (Cast::FpTrunc | Cast::FpExt, Some(number)) => self.float(ty, number.float()),
            _ => self.emit_pure(Kind::Cast(cast), ty, &[value]),
        }
    }

    /// To another width of the same kind of number. `extension` widens an integer.
    pub(crate) fn resize(&mut self, value: Val, ty: Ty, extension: Cast) -> Val {
        let cast = match (ty.is_float(), ty.bits() < self.type_of(value).bits()) {
            (true, true) => Cast::FpTrunc,
            (true, false) => Cast::FpExt,
            (false, true) => Cast::Trunc,
            (false, false) => extension,
        };
        self.cast(cast, value, ty)
    }

    pub(crate) fn compare(&mut self, predicate: Predicate, a: Val, b: Val) -> Val {
        self.emit_pure(Kind::Compare(predicate), Ty::I1, &[a, b])
    }

    pub(crate) fn equals(&mut self, value: Val, number: u64) -> Val {
        let number = self.module.number(self.type_of(value), number);
        self.compare(Predicate::Equal, value, number)
    }

    pub(crate) fn is_nonzero(&mut self, value: Val) -> Val {
        self.source_of(value, Cast::ZExt)
            .filter(|&source| self.type_of(source) == Ty::I1)
            .unwrap_or_else(|| {
                let zero = self.module.number(self.type_of(value), 0);
                self.compare(Predicate::NotEqual, value, zero)
            })
    }

    /// A boolean as an `i32`, and any other value as it is.
    pub(crate) fn widen_boolean(&mut self, value: Val) -> Val {
        self.cast(Cast::ZExt, value, self.type_of(value).stored())
    }

    /// Undoes `widen_boolean` for a value of type `ty`.
    pub(crate) fn restore_boolean(&mut self, value: Val, ty: Ty) -> Val {
        if ty == Ty::I1 { self.is_nonzero(value) } else { value }
    }

    pub(crate) fn select(&mut self, condition: Val, if_true: Val, if_false: Val) -> Val {
        let bits = |value| {
            self.as_number(value).filter(|number| number.ty.is_int()).map(|number| number.bits)
        };
        match self.as_number(condition) {
            Some(truth) => [if_false, if_true][truth.bits as usize],
            None if if_true == if_false => if_true,
            None if (bits(if_true), bits(if_false)) == (Some(1), Some(0)) => {
                self.cast(Cast::ZExt, condition, self.type_of(if_true))
            }
            None => {
                self.emit_pure(Kind::Select, self.type_of(if_true), &[condition, if_true, if_false])
            }
        }
    }

    /// One of several values, by a run-time index.
    pub(crate) fn choose(&mut self, index: Val, choices: &[Val]) -> Val {
        if let Some(number) = self.as_number(index) {
            return *choices.get(number.bits as usize).unwrap_or(&choices[0]);
        }
        (1..).zip(&choices[1..]).fold(choices[0], |so_far, (position, &choice)| {
            let is_chosen = self.equals(index, position);
            self.select(is_chosen, choice, so_far)
        })
    }

    pub(crate) fn extract(&mut self, aggregate: Val, index: usize) -> Val {
        let ty = self.module.part(self.type_of(aggregate), index);
        self.emit_pure(Kind::Extract(index as u8), ty, &[aggregate])
    }

    pub(crate) fn alloca(&mut self, ty: Ty) -> Val {
        let (pointer, one) = (self.module.ty(Type::Pointer(ty, 0)), self.i32(1));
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
        self.emit_pure(Kind::ElementPointer, ty, &operands)
    }

    pub(crate) fn load(&mut self, pointer: Val) -> Val {
        self.emit(Kind::Load, self.module.part(self.type_of(pointer), 0), &[pointer])
    }

    pub(crate) fn store(&mut self, pointer: Val, value: Val) {
        self.emit(Kind::Store, Ty::VOID, &[pointer, value]);
    }

    pub(crate) fn new_block(&mut self) -> Val {
        self.body.block_count += 1;
        self.branches.push(Val(0));
        Val((self.body.block_count - 1) | Val::BLOCK)
    }

    pub(crate) fn start_block(&mut self, block: Val) {
        self.emit(Kind::Label, Ty::VOID, &[block]);
        self.current_block = block;
    }

    /// How much code there is, to come back to with [`Builder::take_back`].
    pub(crate) fn position(&self) -> usize {
        self.body.order.len()
    }

    pub(crate) fn take_back(&mut self, position: usize) {
        self.body.order.truncate(position);
    }

    /// Changes where the branch that ends a block goes.
    pub(crate) fn retarget(&mut self, block: Val, from: Val, to: Val) {
        let branch = self.branches[block.index()];
        let operands =
            &mut self.body.operand_pool[self.body.instructions[branch.index()].operand_range()];
        operands.iter_mut().filter(|operand| **operand == from).for_each(|operand| *operand = to);
    }

    pub(crate) fn branch(&mut self, operands: &[Val]) -> Val {
        let branch = self.emit(Kind::Branch, Ty::VOID, operands);
        self.branches[self.current_block.index()] = branch;
        branch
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
        let (pool, instruction) =
            (&mut self.body.operand_pool, &mut self.body.instructions[phi.index()]);
        let start = std::mem::replace(&mut instruction.first_operand, pool.len() as u32) as usize;
        pool.extend_from_within(start..start + instruction.operand_count as usize);
        pool.extend([value, block]);
        instruction.operand_count += 2;
    }
}
