//! Lvalues: where objects are, and how they are read and written.

use lanec_ir::{
    AddressSpace, ComponentList, Facts, Flags, Op, Operation, Type, Value, Variable, VariableRole,
};

use super::Lowerer;
use crate::program::{Initializer, Kind, Node, NodeId, Storage, VariableId};
use crate::types::{BOOL, Ty, TypeKind, scalar};

#[derive(Clone, Copy)]
pub(super) struct Memory {
    pub(super) address: Value,
    pub(super) alignment: u32,
    /// Whether it was reached through a union or a `may_alias` struct, so that any type may have
    /// been stored there.
    is_punned: bool,
    /// Whether it holds the value of a `volatile` aggregate, which the type of that value no longer
    /// says.
    pub(super) is_volatile: bool,
}

impl Memory {
    pub(super) fn new(address: Value, alignment: u32) -> Memory {
        Memory { address, alignment, is_punned: false, is_volatile: false }
    }

    /// A part whose offset is a multiple of `step`.
    fn part(self, address: Value, step: u32) -> Memory {
        Memory { address, alignment: 1 << (self.alignment | step).trailing_zeros(), ..self }
    }
}

#[derive(Clone)]
pub(super) enum Lvalue {
    Variable(Variable),
    /// A value that cannot be assigned.
    Value(Value),
    Memory(Memory),
    /// A swizzle of a vector of the given type.
    Components(Box<Lvalue>, Ty, ComponentList),
    /// The component at a run-time index.
    Component(Box<Lvalue>, Ty, Value),
}

impl Lowerer<'_, '_, '_> {
    pub(super) fn lvalue(&mut self, node: NodeId) -> Lvalue {
        let (Node { kind, ty, .. }, types) = (self.program[node], &self.program.types);
        match kind {
            Kind::Variable(variable, _) => self.variable_lvalue(variable),
            Kind::Temporary(variable) => {
                if self.program[variable].storage == Storage::Automatic {
                    self.declare(variable, true);
                }
                self.variable_lvalue(variable)
            }
            Kind::Dereference(pointer) => {
                Lvalue::Memory(Memory::new(self.value(pointer), types.alignment(ty)))
            }
            Kind::Member(base, index) => {
                let whole = self.memory(base);
                Lvalue::Memory(self.field(whole, self.program[base].ty, index))
            }
            Kind::Element(base, index) if types.is_aggregate(self.program[base].ty) => {
                let whole = self.memory(base);
                let index = self.value(index);
                Lvalue::Memory(self.element(whole, self.program[base].ty, index))
            }
            Kind::Element(base, index) => Lvalue::Component(
                self.lvalue(base).into(),
                self.program[base].ty,
                self.value(index),
            ),
            Kind::Components(base, components) => match self.lvalue(base) {
                // The upper half of three components names a fourth, which `outer` does not pick.
                Lvalue::Components(vector, whole, outer)
                    if (0..16).all(|at| {
                        components.get(at) < self.component_count(self.program[base].ty)
                    }) =>
                {
                    let picks: [u8; 16] = std::array::from_fn(|position| {
                        outer.get(components.get(position as u32).into())
                    });
                    Lvalue::Components(vector, whole, ComponentList::new(&picks))
                }
                vector => Lvalue::Components(vector.into(), self.program[base].ty, components),
            },
            _ if types.is_aggregate(ty) => Lvalue::Memory(self.aggregate(node)),
            _ => Lvalue::Value(self.value(node)),
        }
    }

    /// Finds the memory of an aggregate, or of an object whose address is taken.
    pub(super) fn memory(&mut self, node: NodeId) -> Memory {
        match self.lvalue(node) {
            Lvalue::Memory(memory) => memory,
            _ => unreachable!("the object lives in memory"),
        }
    }

    pub(super) fn variable_lvalue(&mut self, id: VariableId) -> Lvalue {
        let variable = &self.program[id];
        match (variable.storage, self.frame.variables.get(&id), self.frame.captures) {
            (_, Some(lvalue), _) => lvalue.clone(),
            (Storage::Captured(index), _, Some((memory, captures))) => {
                Lvalue::Memory(self.field(memory, self.program[captures].ty, index))
            }
            (Storage::Static | Storage::External, ..) => {
                let global = self.unit.global(self.builder.module, id);
                Lvalue::Memory(Memory::new(
                    self.builder.address(global),
                    self.unit.variable_alignment(id),
                ))
            }
            // A jump has bypassed the variable's declaration.
            _ => self.allocate(id),
        }
    }

    pub(super) fn local(&mut self, ty: Ty, alignment: u32) -> Memory {
        let held = self.memory_type(ty);
        let pointer = self.builder.module.types.pointer(AddressSpace::Function);
        Memory::new(
            self.builder.instruction(
                Operation::new(Op::Local, pointer)
                    .with_accessed_type(held)
                    .with_local_alignment(alignment),
                &[],
            ),
            alignment,
        )
    }

    pub(super) fn allocate(&mut self, id: VariableId) -> Lvalue {
        let lvalue =
            Lvalue::Memory(self.local(self.program[id].ty, self.unit.variable_alignment(id)));
        self.settle(id, VariableRole::Local, lvalue)
    }

    pub(super) fn needs_memory(&self, id: VariableId) -> bool {
        let variable = &self.program[id];
        variable.is_address_taken
            || variable.ty.is_volatile
            || self.program.types.is_aggregate(variable.ty)
    }

    /// Makes an automatic variable, and runs its initialiser.
    pub(super) fn declare(&mut self, id: VariableId, is_temporary: bool) {
        let variable = &self.program[id];
        let lvalue = match self.frame.variables.get(&id) {
            Some(lvalue) if self.frame.is_flat => lvalue.clone(),
            _ if is_temporary || self.needs_memory(id) => self.allocate(id),
            _ => {
                let ty = self.value_type(variable.ty);
                let undefined = self.builder.undefined(ty);
                let lvalue = Lvalue::Variable(self.builder.declare(undefined));
                self.settle(id, VariableRole::Local, lvalue)
            }
        };
        match (&variable.initializer, lvalue) {
            (None, _) => {}
            (Some(initializer), Lvalue::Memory(memory)) => {
                self.initialize(memory, variable.ty, initializer)
            }
            (&Some(Initializer::Value(value)), lvalue) => {
                let value = self.value(value);
                self.write(&lvalue, variable.ty, value);
            }
            (Some(Initializer::Parts(_)), _) => unreachable!("an aggregate lives in memory"),
        }
    }

    fn step(&mut self, op: Op, through: Type, index: u32, operands: &[Value]) -> Value {
        let operation =
            Operation::new(op, self.builder.type_of(operands[0])).with_accessed_type(through);
        let operation = if op == Op::Member { operation.with_member(index) } else { operation };
        self.builder.instruction(operation.with_flags(Flags::IN_BOUNDS), operands)
    }

    pub(super) fn offset(&mut self, pointer: Value, pointee: Ty, count: Value) -> Value {
        let is_empty = self.program.types.layout(pointee).is_some_and(|layout| layout.size == 0);
        let through = self.memory_type(pointee);
        if is_empty { pointer } else { self.step(Op::Offset, through, 0, &[pointer, count]) }
    }

    pub(super) fn field(&mut self, whole: Memory, ty: Ty, index: u32) -> Memory {
        let types = &self.program.types;
        let TypeKind::Record(record) = types.kind(ty) else {
            unreachable!("only a record has fields")
        };
        let record = &types.records[record];
        let field = &record.fields[index as usize];
        let address = match field.member {
            Some(member) => {
                let through = self.memory_type(ty);
                self.step(Op::Member, through, member, &[whole.address])
            }
            None => {
                let bytes = self.size_constant(field.offset);
                self.step(Op::Offset, Type::I8, 0, &[whole.address, bytes])
            }
        };
        Memory {
            is_punned: whole.is_punned || record.is_union || record.may_alias,
            ..whole.part(address, field.offset)
        }
    }

    /// Finds the memory of one element of an array, or of one component of a vector.
    pub(super) fn element(&mut self, whole: Memory, ty: Ty, index: Value) -> Memory {
        let types = &self.program.types;
        let element = match types.kind(ty) {
            TypeKind::Array(element, _) => element,
            TypeKind::Number(number, _) => scalar(number),
            _ => unreachable!("it has no elements"),
        };
        let address = match types.size(ty) {
            0 => self.offset(whole.address, element, index),
            _ => {
                let through = self.memory_type(ty);
                self.step(Op::Element, through, 0, &[whole.address, index])
            }
        };
        let count = self.builder.function.scalar(index).map_or(1, |index| index.bits as u32);
        Memory {
            is_punned: whole.is_punned || !types.is_aggregate(ty),
            ..whole.part(address, types.size(element).wrapping_mul(count))
        }
    }

    /// Makes a load or a store, with what C promises of it. Private memory gets no alias type: the
    /// optimiser sees all its uses, and programs often read it as another type.
    fn access(&mut self, op: Op, memory: Memory, ty: Ty) -> Operation {
        let accessed = self.memory_type(ty);
        let mut operation = Operation::new(op, if op == Op::Load { accessed } else { Type::VOID })
            .with_alignment(memory.alignment);
        operation.flags.set(Flags::VOLATILE, ty.is_volatile);
        operation.flags.set(
            Flags::INVARIANT,
            op == Op::Load && ty.space == Some(AddressSpace::Constant) && !ty.is_volatile,
        );
        let is_shared =
            !matches!(ty.space, None | Some(AddressSpace::Function | AddressSpace::Generic));
        let aliases_anything = memory.is_punned || ty.may_alias || accessed == Type::I8;
        if is_shared && accessed.is_scalar() && !aliases_anything {
            operation.facts = self
                .builder
                .module
                .intern_facts(Facts { alias_type: Some(accessed), ..Facts::default() });
        }
        operation
    }

    pub(super) fn read(&mut self, lvalue: &Lvalue, ty: Ty) -> Value {
        match *lvalue {
            Lvalue::Variable(variable) => self.builder.read(variable),
            Lvalue::Value(value) => value,
            Lvalue::Memory(memory) => {
                let load = self.access(Op::Load, memory, ty);
                let value = self.builder.instruction(load, &[memory.address]);
                if ty.id == BOOL.id { self.is_nonzero(value) } else { value }
            }
            Lvalue::Components(ref vector, whole, components) => {
                let vector = self.read(vector, whole);
                let last = self.component_count(whole) - 1;
                let picks: [u8; 16] =
                    std::array::from_fn(|position| components.get(position as u32).min(last));
                self.builder.swizzle(vector, &picks[..self.component_count(ty).into()])
            }
            Lvalue::Component(ref vector, whole, index) => {
                let vector = self.read(vector, whole);
                let component = self.value_type(ty);
                self.builder.emit(Op::ExtractComponent, component, &[vector, index])
            }
        }
    }

    fn component_count(&self, ty: Ty) -> u8 {
        self.program.types.numbers(ty).map_or(1, |(_, components)| components)
    }

    /// Components in memory are stored one by one, since other work-items may own the rest.
    pub(super) fn write(&mut self, lvalue: &Lvalue, ty: Ty, value: Value) {
        match *lvalue {
            Lvalue::Variable(variable) => self.builder.write(variable, value),
            Lvalue::Value(_) => unreachable!("only objects are assigned"),
            Lvalue::Memory(memory) => {
                let value = if ty.id == BOOL.id { self.truth_as(value, Type::I8) } else { value };
                let store = self.access(Op::Store, memory, ty);
                self.builder.instruction(store, &[memory.address, value]);
            }
            Lvalue::Components(ref vector, whole, components) => {
                let component_type = Ty {
                    id: scalar(self.program.types.numbers(ty).expect("components are numbers").0)
                        .id,
                    ..ty
                };
                for (part, position) in self.builder.parts(value).into_iter().zip(0..) {
                    if components.get(position) < self.component_count(whole) {
                        let index = self.builder.i32(components.get(position).into());
                        self.write_component(vector, whole, index, component_type, part);
                    }
                }
            }
            Lvalue::Component(ref vector, whole, index) => {
                self.write_component(vector, whole, index, ty, value)
            }
        }
    }

    fn write_component(&mut self, vector: &Lvalue, whole: Ty, index: Value, ty: Ty, value: Value) {
        if let Lvalue::Memory(memory) = *vector {
            let component = self.element(memory, whole, index);
            return self.write(&Lvalue::Memory(component), ty, value);
        }
        let old = self.read(vector, whole);
        let new =
            self.builder.emit(Op::InsertComponent, self.builder.type_of(old), &[old, value, index]);
        self.write(vector, whole, new);
    }

    /// Stores an aggregate that is a value of the IR.
    pub(super) fn store_whole(&mut self, memory: Memory, value: Value) {
        self.builder.instruction(
            Operation::new(Op::Store, Type::VOID).with_alignment(memory.alignment),
            &[memory.address, value],
        );
    }

    pub(super) fn copy(&mut self, target: Memory, source: Memory, ty: Ty) {
        let size = self.program.types.size(ty);
        let mut copy = Operation::new(Op::CopyBytes, Type::VOID);
        copy.flags
            .set(Flags::VOLATILE, source.is_volatile || self.program.types.holds_volatile(ty));
        if size > 0 {
            let size = self.size_constant(size);
            self.builder.instruction(
                copy.with_alignment(target.alignment).with_source_alignment(source.alignment),
                &[target.address, source.address, size],
            );
        }
    }
}
