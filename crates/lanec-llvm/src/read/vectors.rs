//! Vectors that SPIR-V lacks: those of other lengths than 2, 3, 4, 8 and 16, and those of pointers
//! or wide integers. Such a vector is split: it is an array, padded as LLVM pads it in memory, and
//! an instruction on it is read once for each component.

use lanec_ir::{self as ir, Op, Values};

use super::calls::Callee;
use super::integers::is_regular;
use super::{Code, Fault, Read, Reader};
use crate::tree::{Cast, Instruction, Opcode, Operation, Type, TypeKind, Types, Value};

/// The longest vector that LLVM's own code generators have.
pub(super) const MOST_COMPONENTS: u32 = 1 << 16;

pub(super) fn is_split(types: &Types, ty: Type) -> bool {
    match types[ty] {
        TypeKind::Vector { length: 2..=4 | 8 | 16, element } => {
            !matches!(types[element], TypeKind::Integer(..=64) | TypeKind::Float(_))
        }
        TypeKind::Vector { length, .. } => length > 1,
        _ => false,
    }
}

impl Reader<'_> {
    /// The type of a vector's components. Any other type stands for itself.
    pub(super) fn component_type(&self, ty: Type) -> Type {
        if let TypeKind::Vector { element, .. } = self.tree.types[ty] { element } else { ty }
    }
}

impl Code<'_, '_, '_> {
    /// A scalar is its own only component.
    pub(super) fn components(&mut self, value: ir::Value, ty: Type) -> Values {
        match self.tree.types.vector_length(ty) {
            None | Some(1) => Values::from_elem(value, 1),
            Some(length) => (0..length).map(|index| self.builder.extract(value, index)).collect(),
        }
    }

    pub(super) fn vector_of(&mut self, components: &[ir::Value], ty: Type) -> Read<ir::Value> {
        let ty = self.ty(ty)?;
        self.gather(components, ty)
    }

    fn gather(&mut self, components: &[ir::Value], ty: ir::Type) -> Read<ir::Value> {
        if let &[only] = components {
            return Ok(only);
        }
        let types = &self.builder.module.types;
        let (part, count) = types.part(ty, 0).zip(types.part_count(ty)).ok_or(Fault::Types)?;
        let parts = components.iter().map(|&component| self.coerce(component, part));
        let mut parts: Values = parts.collect::<Read<_>>()?;
        parts.resize(count as usize, self.builder.zero(part));
        Ok(self.builder.construct(ty, &parts))
    }

    /// How many times an instruction must be read, if it cannot work on its whole vectors.
    pub(super) fn split_count(&self, instruction: &Instruction) -> Option<u32> {
        let types = &self.tree.types;
        let Operation { opcode, operands, .. } = &instruction.operation;
        let mut result = self.type_of(Value::Local(instruction.result?));
        let is_call = matches!(opcode, Opcode::Call(_));
        // Such intrinsics as `sadd.with.overflow` give a pair of vectors.
        if is_call && let Some(body) = types.as_struct(result) {
            result = *body.fields.first()?;
        }
        let length = types.vector_length(result)?;
        let mut operand_types = operands.iter().map(|&operand| self.type_of(operand));
        let is_componentwise = match opcode {
            Opcode::Call(_) => {
                let callee = self.reader.callee_of(operands[0])?;
                matches!(self.reader.callees[callee], Callee::Intrinsic(name) if is_componentwise(name))
            }
            Opcode::Cast(Cast::Bitcast) => types.bits(result).is_none(),
            Opcode::Binary(_) | Opcode::FloatNegate | Opcode::Freeze | Opcode::Cast(_) => true,
            Opcode::IntegerCompare(_) | Opcode::FloatCompare(_) | Opcode::Select => true,
            Opcode::GetElementPointer(_) => true,
            _ => false,
        };
        // Intrinsics on integers of odd widths may need wide ones.
        let is_odd = is_call && self.integer_bits(result).is_some_and(|bits| !is_regular(bits));
        let has_split = is_split(types, result) || operand_types.any(|ty| is_split(types, ty));
        (is_componentwise && (has_split || is_odd)).then_some(length)
    }

    pub(super) fn by_components(
        &mut self,
        instruction: &Instruction,
        count: u32,
    ) -> Read<ir::Value> {
        let ty = self.result_type(instruction)?;
        let results = (0..count).map(|index| {
            self.frame.component = Some(index);
            self.instruction(instruction)
        });
        let results: Read<Values> = results.collect();
        self.frame.component = None;
        let results = results?;
        let ir::TypeData::Struct(_) = self.builder.module.types[ty] else {
            return self.gather(&results, ty);
        };
        let members = [0, 1].map(|member| {
            let parts: Values =
                results.iter().map(|&pair| self.builder.extract(pair, member)).collect();
            self.gather(&parts, self.builder.module.types.part(ty, member).ok_or(Fault::Types)?)
        });
        let members: Values = members.into_iter().collect::<Read<_>>()?;
        self.composite(ty, &members)
    }

    /// The type that one reading of a split instruction gives.
    pub(super) fn component_result(&mut self, ty: Type) -> Read<ir::Type> {
        let Some(body) = self.tree.types.as_struct(ty) else {
            return self.ty(self.reader.component_type(ty));
        };
        let members = body.fields.iter().map(|&field| self.ty(self.reader.component_type(field)));
        let members: Vec<ir::Type> = members.collect::<Read<_>>()?;
        Ok(self.builder.module.types.tuple(&members))
    }

    /// `extractelement`, `insertelement` or `shufflevector`, where a vector is split or has one
    /// component.
    pub(super) fn move_components(
        &mut self,
        operation: &Operation,
        result: Type,
    ) -> Read<ir::Value> {
        let operands = &operation.operands;
        let first = self.value(operands[0])?;
        let last = operands[operands.len() - 1];
        let known = self.tree.integer(last).and_then(|index| u32::try_from(index).ok());
        let source = self.type_of(operands[0]);
        let length = self.tree.types.vector_length(source).ok_or(Fault::Types)?;
        if let (Opcode::ExtractElement, Some(index)) = (&operation.opcode, known)
            && length > 1
        {
            return Ok(self.builder.extract(first, index % length));
        }
        let second = self.value(operands[1])?;
        if let (Opcode::InsertElement, Some(index)) = (&operation.opcode, known)
            && length > 1
        {
            let ty = self.ty(self.reader.component_type(source))?;
            let component = self.coerce(second, ty)?;
            return Ok(self.builder.insert(first, index % length, component));
        }
        let mut components = self.components(first, source);
        if operation.opcode == Opcode::ShuffleVector {
            components.extend(self.components(second, source));
            let mask = self.value(last)?;
            let picks = self.components(mask, self.type_of(last)).into_iter().map(|pick| {
                let index = self.builder.function.scalar(pick).map_or(0, |it| it.bits as usize);
                components.get(index).copied().ok_or(Fault::Types)
            });
            let picked: Values = picks.collect::<Read<_>>()?;
            return self.vector_of(&picked, result);
        }
        let index = self.index(last, false)?;
        let index = self.builder.resize(index, ir::Type::I32, false);
        let mut found = components[0];
        for (component, position) in components.iter_mut().zip(0..) {
            let position = self.builder.i32(position);
            let is_here = self.builder.compare(Op::Equal, index, position);
            let (chosen, there) = match operation.opcode {
                Opcode::ExtractElement => (&mut found, *component),
                _ => (component, second),
            };
            *chosen = self.builder.try_select(is_here, there, *chosen).ok_or(Fault::Types)?;
        }
        match operation.opcode {
            Opcode::ExtractElement => Ok(found),
            _ => self.vector_of(&components, result),
        }
    }
}

/// Whether each component of an intrinsic's result depends only on the same one of its arguments.
fn is_componentwise(intrinsic: &str) -> bool {
    let others = ["vector.", "experimental.vector.", "masked.", "matrix.", "vp.", "amdgcn."];
    !others.iter().any(|family| intrinsic.starts_with(family))
}
