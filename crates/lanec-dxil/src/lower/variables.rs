//! Local, private and groupshared variables, which DXIL wants as flat arrays of scalars.
//!
//! A variable has one such array, a column, for each scalar or vector among its structs' members:
//! `struct { float3 a; bool b[2]; } v[5]` becomes `[15 x float]` and `[10 x i32]`. Columns are made when first used.

use lanec_ir::{self as ir, AddressSpace, GlobalKind, Op, Type, TypeData, Types, Value};

use super::pointers::{Chain, Offset, Step};
use super::{Lowerer, Note};
use crate::features::Features;
use crate::llvm::{self, Constant, GROUP_SHARED_SPACE, Ty, Val, Variable};
use crate::operations::GROUPS;

/// A place in a variable.
#[derive(Clone, Copy)]
struct Cursor {
    column: u32,
    index: Offset,
    /// How many places like this one the variable has.
    length: u32,
}

fn column_count(types: &Types, ty: Type) -> u32 {
    match &types[ty] {
        TypeData::Array(array) => column_count(types, array.element),
        TypeData::Struct(fields) => first_column(types, &fields.members),
        _ => 1,
    }
}

fn first_column(types: &Types, earlier: &[ir::Member]) -> u32 {
    earlier.iter().map(|member| column_count(types, member.ty)).sum()
}

/// Adds the numbers that a constant has in one column.
fn gather(
    types: &Types,
    ty: Type,
    constant: &ir::Constant,
    mut column: u32,
    numbers: &mut Vec<u64>,
) {
    let part = |index: usize| {
        if let ir::Constant::Composite(parts) = constant { &parts[index] } else { constant }
    };
    match (&types[ty], types.part(ty, 0)) {
        (TypeData::Struct(fields), _) => {
            for (index, member) in fields.members.iter().enumerate() {
                match column.checked_sub(column_count(types, member.ty)) {
                    Some(later) => column = later,
                    None => return gather(types, member.ty, part(index), column, numbers),
                }
            }
        }
        (_, Some(element)) => (0..types.part_count(ty).unwrap_or(0) as usize)
            .for_each(|index| gather(types, element, part(index), column, numbers)),
        _ => numbers.push(if let ir::Constant::Scalar(bits) = constant { *bits } else { 0 }),
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn variable_addresses(
        &mut self,
        chain: &Chain,
        ty: Type,
        found: &mut dyn FnMut(Val, Ty),
    ) {
        let root = &self.function[chain.root];
        let whole = if root.op == Op::Local {
            root.accessed_type()
        } else {
            self.shared.ir.globals[root.global()].ty
        };
        if self.has_room_for(whole) {
            let start = Cursor { column: 0, index: Offset::default(), length: 1 };
            let cursor = chain.steps.iter().fold(start, |cursor, &step| self.enter(cursor, step));
            self.scalars_at(chain.root, cursor, ty, found);
        }
    }

    fn enter(&mut self, cursor: Cursor, step: Step) -> Cursor {
        let Step { through: ty, index } = step;
        if let TypeData::Struct(fields) = &self.types[ty] {
            let member = self.member_of(step);
            return Cursor {
                column: cursor.column + first_column(self.types, &fields.members[..member]),
                ..cursor
            };
        }
        let count = self.types.part_count(ty).unwrap_or(1);
        let first = self.scale(cursor.index, count);
        Cursor {
            index: self.advance(first, index, 1),
            length: cursor.length.saturating_mul(count),
            ..cursor
        }
    }

    fn scalars_at(
        &mut self,
        root: Value,
        mut cursor: Cursor,
        ty: Type,
        found: &mut dyn FnMut(Val, Ty),
    ) {
        if let Some(count) = self.types.part_count(ty) {
            for position in 0..count {
                let step = Step { through: ty, index: self.code.i32(position) };
                let (inner, part) =
                    (self.enter(cursor, step), self.types.part(ty, position).unwrap_or_default());
                self.scalars_at(root, inner, part, found);
            }
        } else if ty.is_scalar() {
            // What lies out of bounds is undefined, and the validator refuses a constant index there.
            if cursor.index.varying.is_none() && cursor.index.fixed >= cursor.length {
                cursor.index.fixed = 0;
            }
            let (column, index) =
                (self.column(root, cursor, Ty::of(ty).stored()), self.total(cursor.index));
            let address = self.code.element_pointer(column, &[index], Ty::of(ty).stored());
            self.note_sharing(address, column);
            found(address, Ty::of(ty));
        } else if ty != Type::VOID {
            self.unsupported("a resource in an array with a run-time index");
        }
    }

    pub(super) fn note_sharing(&mut self, user: Val, variable: Val) {
        if self.code.module.group_shared_bytes(variable) > 0 {
            self.note(user, Note::Shares(variable));
            self.note(user, Note::Needs(Features::NEEDS_GROUP));
            if !GROUPS.contains(&self.stage) {
                self.error("only compute, mesh and amplification shaders have groupshared memory");
            }
        }
    }

    fn column(&mut self, root: Value, cursor: Cursor, element: Ty) -> Val {
        let (operation, code) = (&self.function[root], &mut self.code);
        let array = llvm::Type::Array(element, cursor.length);
        if operation.op == Op::Local {
            return *self.locals.entry((root, cursor.column)).or_insert_with(|| {
                let ty = code.module.ty(array);
                code.alloca(ty)
            });
        }
        let global = &self.shared.ir.globals[operation.global()];
        *self.shared.columns.entry((operation.global(), cursor.column)).or_insert_with(|| {
            let ty = code.module.ty(array);
            let (initializer, is_constant) = match &global.kind {
                GlobalKind::Variable { initializer: Some(initializer), is_constant, .. } => {
                    let mut numbers = Vec::new();
                    gather(self.types, global.ty, initializer, cursor.column, &mut numbers);
                    let is_zero = numbers.iter().all(|&bits| bits == 0);
                    let zero = code.module.constant(ty, Constant::Unspecified);
                    (
                        if is_zero { zero } else { code.module.array_of_numbers(element, numbers) },
                        *is_constant,
                    )
                }
                _ => (code.undefined(ty), false),
            };
            let is_internal = global.kind.space() != Some(AddressSpace::Workgroup);
            let space = if is_internal { 0 } else { GROUP_SHARED_SPACE };
            let (name, initializer) =
                (format!("{}.{}", global.name, cursor.column), Some(initializer));
            code.module.add_variable(Variable {
                name,
                ty,
                space,
                is_constant,
                is_internal,
                initializer,
            })
        })
    }
}
