//! The typing rules of operations.

use lanec_source::Span;
use smallvec::SmallVec;

use super::{Parsed, Parser, fail};
use crate::tree::TypeKind::{Float, Function, Integer, Pointer, Vector, Void};
use crate::tree::{AtomicOperator, Cast, Opcode, Operation, Struct, Type, TypeKind, Types, Value};

impl Parser<'_> {
    pub(super) fn type_name(&self, ty: Type) -> String {
        crate::print::type_name(&self.module, ty)
    }

    #[inline]
    pub(super) fn check_type(&self, actual: Type, expected: Type, span: Span) -> Parsed<()> {
        if actual == expected || self.module.types.matches(actual, expected) {
            return Ok(());
        }
        self.mismatch(actual, expected, span)
    }

    #[cold]
    fn mismatch(&self, actual: Type, expected: Type, span: Span) -> Parsed<()> {
        fail(
            span,
            format!(
                "this value is a `{}` but is used as a `{}`",
                self.type_name(actual),
                self.type_name(expected)
            ),
        )
    }

    /// Gives the type of an operation's result, or `None` if its operands have the wrong types.
    pub(super) fn result_type(
        &mut self,
        operation: &Operation,
        stated: Option<Type>,
    ) -> Option<Type> {
        let values = &operation.operands[..];
        let operands: SmallVec<[Type; 8]> = values
            .iter()
            .map(|&value| self.module.type_of(value, &self.body.function.locals))
            .collect();
        if let Opcode::GetElementPointer(ty) = operation.opcode {
            return self.element_pointer_type(ty, values, &operands);
        }
        let constant_cases = || values[1..].iter().all(|&case| self.module.integer(case).is_some());
        if matches!(operation.opcode, Opcode::Switch { .. }) && !constant_cases() {
            return None;
        }
        let types = &mut self.module.types;
        let is_integer = |ty| matches!(types.scalar(ty), Integer(_));
        let is_float = |ty| matches!(types.scalar(ty), Float(_));
        let is_pointer = |ty| matches!(types[ty], Pointer { .. });
        let is_index = |ty| matches!(types[ty], Integer(_));
        let element = |ty| types.vector_length(ty).and(types.member(ty, 0));
        let void = |valid: bool, types: &mut Types| valid.then(|| types.intern(Void));
        match (&operation.opcode, &operands[..]) {
            (Opcode::Branch(_) | Opcode::Unreachable | Opcode::Fence(_), _) => void(true, types),
            (Opcode::Return, []) => void(types[self.body.result?] == Void, types),
            (Opcode::Return, &[ty]) => void(types.matches(ty, self.body.result?), types),
            (Opcode::BranchIf(_), &[condition]) => void(types[condition] == Integer(1), types),
            (Opcode::Switch { .. }, [selector, cases @ ..]) => {
                void(is_index(*selector) && cases.iter().all(|case| case == selector), types)
            }
            (Opcode::Store(_), &[_, pointer]) => void(is_pointer(pointer), types),
            (Opcode::FloatNegate, &[ty]) => is_float(ty).then_some(ty),
            (Opcode::Freeze, &[ty]) => Some(ty),
            (Opcode::Binary(operator), &[a, b]) => (a == b
                && if operator.is_float() { is_float(a) } else { is_integer(a) })
            .then_some(a),
            (Opcode::Cast(cast), &[from]) => stated.filter(|&to| can_cast(types, *cast, from, to)),
            (opcode @ (Opcode::IntegerCompare(_) | Opcode::FloatCompare(_)), &[a, b]) => {
                let valid = match opcode {
                    Opcode::FloatCompare(_) => is_float(a),
                    _ => matches!(types.scalar(a), Integer(_) | Pointer { .. }),
                };
                let length = types.vector_length(a);
                let boolean = types.intern(Integer(1));
                (valid && types.matches(a, b)).then(|| types.vector_or_scalar(length, boolean))
            }
            (Opcode::Select, &[condition, a, b]) => {
                let components_agree = types
                    .vector_length(condition)
                    .is_none_or(|it| types.vector_length(a) == Some(it));
                (*types.scalar(condition) == Integer(1) && components_agree && types.matches(a, b))
                    .then_some(a)
            }
            (Opcode::Phi(_) | Opcode::Foreign { .. }, _) => stated,
            (Opcode::Alloca { .. }, count) => {
                stated.filter(|_| count.iter().all(|&ty| is_index(ty)))
            }
            (Opcode::Load(_), &[pointer]) => stated.filter(|_| is_pointer(pointer)),
            (Opcode::ExtractElement, &[vector, index]) => {
                element(vector).filter(|_| is_index(index))
            }
            (Opcode::InsertElement, &[vector, new, index]) => {
                (types.matches(element(vector)?, new) && is_index(index)).then_some(vector)
            }
            (Opcode::ShuffleVector, &[a, b, mask]) => {
                let valid = types.matches(a, b) && *types.scalar(mask) == Integer(32);
                let kind = Vector { length: types.vector_length(mask)?, element: element(a)? };
                (valid && matches!(values[2], Value::Constant(_))).then(|| types.intern(kind))
            }
            (Opcode::ExtractValue(path), &[aggregate]) => member_at(types, aggregate, path),
            (Opcode::InsertValue(path), &[aggregate, new]) => {
                types.matches(member_at(types, aggregate, path)?, new).then_some(aggregate)
            }
            (Opcode::AtomicUpdate(operator, _), &[pointer, ty]) => {
                let suits = if operator.is_float() { is_float(ty) } else { is_index(ty) };
                (is_pointer(pointer) && (suits || *operator == AtomicOperator::Exchange))
                    .then_some(ty)
            }
            (Opcode::CompareExchange { .. }, &[pointer, old, new])
                if is_pointer(pointer) && types.matches(old, new) =>
            {
                let fields = [old, types.intern(Integer(1))].into();
                Some(types.intern(TypeKind::Struct(Struct { fields, packed: false })))
            }
            (Opcode::Call(call), [_, rest @ ..]) => {
                let Function { result, parameters, variadic } = &types[call.function_type] else {
                    return None;
                };
                let count = call.interface.parameter_attributes.len();
                let count_fits = count == parameters.len() || *variadic && count > parameters.len();
                (count_fits
                    && parameters
                        .iter()
                        .zip(rest)
                        .all(|(&a, &b)| types.matches(a, b) || types[a] == TypeKind::Metadata))
                .then_some(*result)
            }
            _ => None,
        }
    }

    fn element_pointer_type(
        &mut self,
        mut ty: Type,
        values: &[Value],
        operands: &[Type],
    ) -> Option<Type> {
        let types = &self.module.types;
        let (&base, indices) = operands.split_first()?;
        let Pointer { address_space, pointee } = *types.scalar(base) else { return None };
        if !indices.iter().all(|&index| matches!(types.scalar(index), Integer(_))) {
            return None;
        }
        for &index in values.iter().skip(2) {
            let field = if types.as_struct(ty).is_some() {
                self.module.field_index(index)?.into()
            } else {
                0
            };
            ty = types.member(ty, field)?;
        }
        let length = operands.iter().find_map(|&operand| types.vector_length(operand));
        let pointer =
            self.module.types.intern(Pointer { address_space, pointee: pointee.map(|_| ty) });
        Some(self.module.types.vector_or_scalar(length, pointer))
    }
}

fn member_at(types: &Types, aggregate: Type, path: &[u32]) -> Option<Type> {
    path.first()?;
    path.iter().try_fold(aggregate, |ty, &index| {
        let in_range =
            types.vector_length(ty).is_none() && u64::from(index) < types.member_count(ty)?;
        types.member(ty, index.into()).filter(|_| in_range)
    })
}

fn can_cast(types: &Types, cast: Cast, from: Type, to: Type) -> bool {
    if cast == Cast::Bitcast {
        let alone =
            |ty| types.member(ty, 0).filter(|_| types.vector_length(ty) == Some(1)).unwrap_or(ty);
        return types.matches(alone(from), alone(to))
            || types.bits(from).is_some_and(|bits| types.bits(to) == Some(bits));
    }
    types.vector_length(from) == types.vector_length(to)
        && match (cast, types.scalar(from), types.scalar(to)) {
            (Cast::Trunc, Integer(from), Integer(to)) => from > to,
            (Cast::ZExt | Cast::SExt, Integer(from), Integer(to)) => from < to,
            (Cast::FpTrunc, Float(from), Float(to)) => from.bits() > to.bits(),
            (Cast::FpExt, Float(from), Float(to)) => from.bits() < to.bits(),
            (
                Cast::AddrSpaceCast,
                Pointer { address_space: from, .. },
                Pointer { address_space: to, .. },
            ) => from != to,
            (Cast::FpToUi | Cast::FpToSi, Float(_), Integer(_))
            | (Cast::UiToFp | Cast::SiToFp, Integer(_), Float(_))
            | (Cast::PtrToInt | Cast::PtrToAddr, Pointer { .. }, Integer(_))
            | (Cast::IntToPtr, Integer(_), Pointer { .. }) => true,
            _ => false,
        }
}
