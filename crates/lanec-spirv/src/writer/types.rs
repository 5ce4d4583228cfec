//! Types with no layout. The integers of values are unsigned; signed ones appear only where an
//! interface shows them.

use lanec_ir::{Type, TypeData, Value};
use spirv::{Capability, Op, StorageClass};

use super::{Flavour, Id, Words, Writer};

/// A scalar or vector type as SPIR-V sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Numbers {
    pub(crate) scalar: Type,
    pub(crate) components: u32,
    pub(crate) is_signed: bool,
}

impl Numbers {
    pub(crate) const fn new(scalar: Type, components: u32) -> Numbers {
        Numbers { scalar, components, is_signed: false }
    }

    /// Changes only integers.
    pub(crate) fn signed(self, is_signed: bool) -> Numbers {
        Numbers { is_signed: is_signed && self.scalar.is_int(), ..self }
    }

    pub(crate) fn with_components(self, components: u32) -> Numbers {
        Numbers { components, ..self }
    }

    /// Integers in the place of floats.
    pub(crate) fn as_bits(self) -> Numbers {
        Numbers { scalar: Type::int(self.scalar.bits()).unwrap_or(self.scalar), ..self }
    }
}

impl<'m, F: Flavour<'m>> Writer<'m, F> {
    pub(crate) fn numbers(&self, ty: Type) -> Numbers {
        Numbers::new(self.module.types.component_type(ty), self.module.types.components(ty))
    }

    pub(crate) fn numbers_of(&self, value: Value) -> Numbers {
        self.numbers(self.function[value].ty)
    }

    /// Declares a type, once.
    pub(crate) fn declare(&mut self, op: Op, operands: &[u32]) -> Id {
        self.once(op, operands, |writer| writer.declare_distinct(op, operands))
    }

    /// Declares an aggregate type that will have decorations of its own.
    pub(crate) fn declare_distinct(&mut self, op: Op, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.sections.declarations.push_parts(op, &[id], operands);
        id
    }

    pub(crate) fn once(
        &mut self,
        op: Op,
        operands: &[u32],
        make: impl FnOnce(&mut Self) -> Id,
    ) -> Id {
        let mut key = Words::from_slice(operands);
        key.push(op as u32);
        self.declared.get(&key).copied().unwrap_or_else(|| {
            let id = make(self);
            self.declared.insert(key, id);
            id
        })
    }

    /// Declares a type, and names it if it is new.
    pub(crate) fn declare_named(&mut self, op: Op, operands: &[u32], name: &str) -> Id {
        self.once(op, operands, |writer| {
            let id = writer.declare_distinct(op, operands);
            writer.name(id, name);
            id
        })
    }

    pub(crate) fn ty(&mut self, ty: Type) -> Id {
        if self.types[ty] == 0 {
            self.types[ty] = F::own_type(self, ty).unwrap_or_else(|| self.new_type(ty));
        }
        self.types[ty]
    }

    fn new_type(&mut self, ty: Type) -> Id {
        match ty {
            Type::I8 => self.require(Capability::Int8),
            Type::I16 => self.require(Capability::Int16),
            Type::I64 => self.require(Capability::Int64),
            Type::F16 => self.require(Capability::Float16),
            Type::F64 => self.require(Capability::Float64),
            _ => {}
        }
        match &self.module.types[ty] {
            TypeData::Void => self.declare_distinct(Op::TypeVoid, &[]),
            TypeData::Bool => self.declare_distinct(Op::TypeBool, &[]),
            TypeData::Int(bits) => self.declare_distinct(Op::TypeInt, &[(*bits).into(), 0]),
            TypeData::Float(bits) => self.declare_distinct(Op::TypeFloat, &[(*bits).into()]),
            TypeData::Vector(..) => self.number_type(self.numbers(ty)),
            TypeData::Array(array) => {
                let element = self.ty(array.element);
                self.array_type(element, array.length)
            }
            TypeData::Struct(fields) => {
                let members: Words =
                    fields.members.iter().map(|member| self.ty(member.ty)).collect();
                self.declare(Op::TypeStruct, &members)
            }
            _ => F::reference_type(self, ty),
        }
    }

    pub(crate) fn number_type(&mut self, numbers: Numbers) -> Id {
        let mut scalar = self.ty(numbers.scalar);
        if numbers.is_signed {
            scalar = self.declare(Op::TypeInt, &[numbers.scalar.bits(), 1]);
        }
        if numbers.components > 4 {
            self.require(Capability::Vector16);
        }
        if numbers.components == 1 {
            scalar
        } else {
            self.declare(Op::TypeVector, &[scalar, numbers.components])
        }
    }

    pub(crate) fn array_type(&mut self, element: Id, length: Option<u32>) -> Id {
        let (op, operands) = self.array_declaration(element, length);
        self.declare(op, &operands)
    }

    pub(crate) fn array_declaration(&mut self, element: Id, length: Option<u32>) -> (Op, Words) {
        match length {
            // SPIR-V has no empty arrays.
            Some(length) => {
                (Op::TypeArray, Words::from_slice(&[element, self.word(length.max(1))]))
            }
            None => (Op::TypeRuntimeArray, Words::from_slice(&[element])),
        }
    }

    pub(crate) fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.declare(Op::TypePointer, &[class as u32, pointee])
    }

    /// The same bits as another type.
    pub(crate) fn reinterpret(&mut self, id: Id, from: Numbers, to: Numbers) -> Id {
        if from == to { id } else { value!(self, Bitcast, self.number_type(to), id) }
    }

    /// Between the type of a value and the one in which an interface holds it, which may differ in
    /// width or sign, or be a boolean for an integer. Components of one width keep their bits.
    pub(crate) fn convert(&mut self, id: Id, from: Numbers, to: Numbers) -> Id {
        if from.scalar.bits() == to.scalar.bits() {
            return self.reinterpret(id, from, to);
        }
        let ty = self.number_type(to);
        match (from.scalar, to.scalar) {
            (Type::BOOL, _) => value!(self, Select, ty, id, self.splat(to, 1), self.splat(to, 0)),
            (_, Type::BOOL) => value!(self, INotEqual, ty, id, self.splat(from, 0)),
            _ if from.scalar.is_float() => value!(self, FConvert, ty, id),
            _ if from.is_signed || to.is_signed => value!(self, SConvert, ty, id),
            _ => value!(self, UConvert, ty, id),
        }
    }

    /// A scalar is its own component 0.
    pub(crate) fn component(&mut self, id: Id, numbers: Numbers, component: u32) -> Id {
        if numbers.components == 1 {
            return id;
        }
        value!(self, CompositeExtract, self.number_type(numbers.with_components(1)), id, component)
    }

    /// Makes a vector, or a scalar, component by component.
    pub(crate) fn gather(
        &mut self,
        numbers: Numbers,
        mut component: impl FnMut(&mut Self, u32) -> Id,
    ) -> Id {
        let components: Words =
            (0..numbers.components).map(|index| component(self, index)).collect();
        let ty = self.number_type(numbers);
        if let [scalar] = components[..] {
            scalar
        } else {
            self.value(Op::CompositeConstruct, ty, &components)
        }
    }

    /// Drops the last components, or repeats the last one.
    pub(crate) fn resize(&mut self, id: Id, from: Numbers, components: u32) -> Id {
        match (from.components, components) {
            (had, wanted) if had == wanted => id,
            (1, _) => self.gather(from.with_components(components), |_, _| id),
            (_, 1) => self.component(id, from, 0),
            (had, _) => {
                let operands: Words = [id, id]
                    .into_iter()
                    .chain((0..components).map(|component| component.min(had - 1)))
                    .collect();
                let ty = self.number_type(from.with_components(components));
                self.value(Op::VectorShuffle, ty, &operands)
            }
        }
    }
}
