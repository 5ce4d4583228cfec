//! Calls of a library's functions, their parameters and their results.
//!
//! Within a function a short vector or a matrix is a list of scalars. It is one value only where it
//! crosses a call.

use lanec_ir::{Op, Type, TypeData, Types, Value};
use smallvec::smallvec;

use super::nodes::object_type;
use super::{Scalars, Selector};
use crate::llvm::{self, Cast, Kind, Ty, Val};
use crate::operations::Stages;

/// The LLVM type that has the very shape of one of the IR.
pub(crate) fn passed_type(types: &Types, ty: Type, code: &mut llvm::Module) -> Ty {
    let shape = match &types[ty] {
        TypeData::Struct(fields) => {
            let members = fields.members.iter().map(|it| passed_type(types, it.ty, code)).collect();
            return code.structure(&fields.name, members);
        }
        TypeData::Array(array) => {
            llvm::Type::Array(passed_type(types, array.element, code), array.length.unwrap_or(0))
        }
        &TypeData::Vector(scalar, count) => llvm::Type::Vector(Ty::of(scalar), count.into()),
        other => return object_type(other, code).unwrap_or_else(|| Ty::of(ty)),
    };
    code.ty(shape)
}

impl Selector<'_, '_> {
    pub(super) fn receive_parameters(&mut self) {
        let function = self.function;
        let arguments =
            function.parameters().iter().zip(&function.passing).map(|(&parameter, passing)| {
                let ty = passed_type(
                    self.types,
                    passing.pointee.unwrap_or(function[parameter].ty),
                    self.code.module,
                );
                let ty = if passing.pointee.is_some() {
                    self.code.module.ty(llvm::Type::Pointer(ty, 0))
                } else {
                    ty
                };
                self.code.emit_argument(ty)
            });
        let arguments: Scalars = arguments.collect();
        for (&parameter, argument) in function.parameters().iter().zip(arguments) {
            if self.types.space(function[parameter].ty).is_some() {
                self.locals.insert(parameter, argument);
            } else {
                let scalars = self.unpack(argument, function[parameter].ty);
                self.define(parameter, &scalars);
            }
        }
    }

    pub(super) fn call_routine(&mut self, call: Value) -> Scalars {
        let function = self.function;
        let id = function[call].callee();
        let routine = &self.shared.routines[&id];
        let mut operands: Scalars = smallvec![routine.address];
        match &routine.needs {
            None => self.needs.imports.push(id),
            Some(callee) => {
                self.needs.include_callee(callee, self.shared.options);
                // Older validators do not look into the functions that a shader calls.
                let is_unfit = |stage| {
                    self.shared.options.validator >= 8
                        && callee.unfit_stages.contains(Stages::of(stage))
                };
                let lacks_group = !callee.shared_variables.is_empty() && !self.has_group();
                if let Some(stage) = self.stage.filter(|&it| lacks_group || is_unfit(it)) {
                    self.error(format!(
                        "this function does what a shader of the stage `{stage:?}` cannot"
                    ));
                }
            }
        }
        for &argument in function.operands(call) {
            operands.push(if function[argument].op == Op::Local {
                self.local(argument)
            } else {
                self.pack(argument)
            });
        }
        let ty = passed_type(self.types, function[call].ty, self.code.module);
        let result = self.code.emit(Kind::CallRoutine, ty, &operands);
        if ty == Ty::VOID { Scalars::new() } else { self.unpack(result, function[call].ty) }
    }

    pub(super) fn pack(&mut self, value: Value) -> Val {
        let (scalars, ty) = (self.scalars_of(value), self.function[value].ty);
        match self.types[ty] {
            TypeData::Vector(..) if !self.types.is_long_vector(ty) => self.code.vector(&scalars),
            TypeData::Struct(_) => {
                let matrix = passed_type(self.types, ty, self.code.module);
                let (as_vector, as_matrix) = self.matrix_cell(matrix, scalars.len() as u32);
                let vector = self.code.vector(&scalars);
                self.code.store(as_vector, vector);
                self.code.load(as_matrix)
            }
            _ => scalars[0],
        }
    }

    fn unpack(&mut self, mut value: Val, ty: Type) -> Scalars {
        let count = self.scalar_count(ty);
        match self.types[ty] {
            TypeData::Vector(..) if !self.types.is_long_vector(ty) => {}
            TypeData::Struct(_) => {
                let (as_vector, as_matrix) = self.matrix_cell(self.code.type_of(value), count);
                self.code.store(as_matrix, value);
                value = self.code.load(as_vector);
            }
            _ => return smallvec![value],
        }
        (0..count).map(|index| self.code.component(value, index)).collect()
    }

    /// DXIL cannot build a struct or take one apart, so a matrix passes through memory, as DXC's
    /// linker expects. Gives the address of that as a vector, and as the matrix.
    fn matrix_cell(&mut self, matrix: Ty, count: u32) -> (Val, Val) {
        let module = &mut *self.code.module;
        let scalar = (0..3).fold(matrix, |whole, _| module.part(whole, 0));
        let (vector, pointer) = (
            module.ty(llvm::Type::Vector(scalar, count)),
            module.ty(llvm::Type::Pointer(matrix, 0)),
        );
        let cell = self.code.alloca(vector);
        (cell, self.code.cast(Cast::Bitcast, cell, pointer))
    }
}
