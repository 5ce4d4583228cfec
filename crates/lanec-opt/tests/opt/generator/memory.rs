//! Accesses to locals, globals, buffers and aggregates, many of which alias.

use lanec_ir::{AddressSpace, AtomicOp, Builtin, Flags, Op, Operation, Type, Value};

use super::{Generator, global};

impl Generator<'_> {
    fn array_type(&mut self) -> Type {
        self.builder.module.types.array(Type::I32, 8)
    }

    fn aggregate_type(&self) -> Type {
        self.builder.type_of(self.builder.read(self.aggregate))
    }

    fn global_address(&mut self, name: &str) -> Value {
        self.builder.address(global(self.builder.module, name))
    }

    pub(super) fn declare_array(&mut self) {
        let ty = self.array_type();
        let is_constant = self.random.bool();
        let words = [0; 8].map(|_| {
            if is_constant { self.builder.i32(self.random.u32(..9)) } else { self.word(0) }
        });
        let local = self.builder.local(ty);
        let initial = self.builder.construct(ty, &words);
        self.builder.store(local, initial);
        self.arrays.push(local);
    }

    fn offset(&mut self, pointer: Value, unit: Type, count: Value) -> Value {
        let step =
            Operation::new(Op::Offset, self.builder.type_of(pointer)).with_accessed_type(unit);
        self.builder.instruction(step, &[pointer, count])
    }

    /// An index into this lane's eight words of shared memory.
    fn own(&mut self, index: Value) -> Value {
        let lane = self.builder.builtin(Builtin::LocalIndex, Type::I32);
        let first = self.builder.binary_with(Op::Multiply, lane, 8);
        self.builder.binary(Op::Add, first, index)
    }

    pub(super) fn fresh_reference(&mut self) -> Value {
        if self.is_kernel {
            let shared = self.global_address("shared");
            let zero = self.builder.i32(0);
            let first = self.own(zero);
            let choices = [
                self.offset(shared, Type::I32, first),
                self.arrays[0],
                self.global_address("private"),
            ];
            let pointer = self.pick(&choices);
            let generic = self.builder.module.types.pointer(AddressSpace::Generic);
            return self.builder.emit(Op::SpaceCast, generic, &[pointer]);
        }
        // The first choice cannot depend on a load through the reference.
        let is_first = self.builder.type_of(self.builder.read(self.reference)) == Type::I32;
        let name = if is_first { "a" } else { self.pick(&["a", "alias", "many"]) };
        let buffer = global(self.builder.module, name);
        let index = (name == "many").then(|| self.index(2));
        let resource = Operation::new(Op::Resource, self.builder.module.globals[buffer].ty)
            .with_global(buffer);
        self.builder.instruction(resource, index.as_slice())
    }

    /// A pointer, and the type to access there.
    fn place(&mut self) -> (Value, Type) {
        let array_type = self.array_type();
        let index = self.index(8);
        let array = match self.random.u8(..9) {
            0 => self.global_address("private"),
            1 => {
                let shared = self.global_address("shared");
                let index = self.own(index);
                let ty = self.builder.module.types.array(Type::I32, 32);
                return (self.builder.element(shared, ty, index), Type::I32);
            }
            2 | 3 if self.is_kernel => self.builder.read(self.reference),
            2 | 3 => {
                let buffer = if self.random.bool() {
                    self.builder.read(self.reference)
                } else {
                    self.fresh_reference()
                };
                let index = self.own(index);
                let pointer = self.builder.module.types.pointer(AddressSpace::Storage);
                let address = self.builder.binary_with(Op::Multiply, index, 4);
                return (
                    self.builder.emit(Op::ByteAddress, pointer, &[buffer, address]),
                    Type::I32,
                );
            }
            4 | 5 if !self.structs.is_empty() => {
                let whole = self.pick(&self.structs.clone());
                let ty = self.aggregate_type();
                let member = self.random.u32(..3);
                let pointer = self.builder.member(whole, ty, member);
                let ty = self.builder.module.types.part(ty, member).unwrap();
                let index = self.index(4);
                return (
                    if member == 0 { pointer } else { self.builder.element(pointer, ty, index) },
                    Type::I32,
                );
            }
            6 if self.is_kernel => {
                let array = self.pick(&self.arrays.clone());
                let ty = self.pick(&[Type::I8, Type::I16, Type::I64]);
                let bytes = self.builder.i32(self.random.u32(..=24));
                return (self.offset(array, Type::I8, bytes), ty);
            }
            _ => self.pick(&self.arrays.clone()),
        };
        (self.builder.element(array, array_type, index), Type::I32)
    }

    pub(super) fn loaded_word(&mut self) -> Value {
        let (pointer, ty) = match self.random.u8(..8) {
            0 => {
                let table = self.global_address("table");
                let ty = self.array_type();
                let index = self.index(8);
                (self.builder.element(table, ty, index), Type::I32)
            }
            1 => {
                let member =
                    self.builder.extract(self.builder.read(self.aggregate), self.random.u32(..3));
                return self.builder.extract(member, self.random.u32(..4));
            }
            _ => self.place(),
        };
        let value = self.builder.load(pointer, ty, Flags::empty());
        self.builder.resize(value, Type::I32, false)
    }

    pub(super) fn memory_statement(&mut self) {
        let aggregate = self.builder.read(self.aggregate);
        let aggregate_type = self.aggregate_type();
        match self.random.u8(..16) {
            0 => self.declare_array(),
            1 => {
                let local = self.builder.local(aggregate_type);
                self.builder.store(local, aggregate);
                self.structs.push(local);
            }
            2 if !self.structs.is_empty() => {
                let local = self.pick(&self.structs.clone());
                let loaded = self.builder.load(local, aggregate_type, Flags::empty());
                self.builder.write(self.aggregate, loaded);
            }
            2..5 => {
                let (member, value) =
                    if self.random.bool() { (0, self.word(1)) } else { (2, self.vector(1)) };
                let changed = self.builder.insert(aggregate, member, value);
                self.builder.write(self.aggregate, changed);
            }
            5 | 6 => {
                let condition = self.condition(0);
                let fresh = self.fresh_reference();
                let old =
                    if self.random.bool() { fresh } else { self.builder.read(self.reference) };
                let chosen = self.builder.select(condition, fresh, old);
                self.builder.write(self.reference, chosen);
            }
            7 if self.is_kernel => {
                let [target, source] = [0, 16].map(|half| {
                    let array = self.pick(&self.arrays.clone());
                    let bytes = self.builder.i32(half + self.random.u32(..4));
                    self.offset(array, Type::I8, bytes)
                });
                let count = self.builder.i32(self.random.u32(..13));
                self.builder.emit(Op::CopyBytes, Type::VOID, &[target, source, count]);
            }
            8 => {
                let ((pointer, ty), zero) = (self.place(), self.builder.i32(0));
                let operands = [pointer, self.builder.int(ty, 3), zero, zero];
                self.builder.instruction(
                    Operation::new(Op::Atomic, ty).with_atomic_op(AtomicOp::Add),
                    &operands,
                );
            }
            9..13 => {
                let place = self.place();
                self.store_to(place);
            }
            // Accesses to one place, around a store that may or may not reach it.
            _ => {
                let (pointer, ty) = self.place();
                let space = self.builder.type_of(pointer);
                for _ in 0..3 {
                    let places = [(); 4].map(|_| self.place());
                    let other = places
                        .into_iter()
                        .find(|it| self.builder.type_of(it.0) == space)
                        .unwrap_or(places[0]);
                    let place = if self.random.u8(..4) == 0 { (pointer, ty) } else { other };
                    self.store_to(place);
                    let loaded = self.builder.load(pointer, ty, Flags::empty());
                    let loaded = self.builder.resize(loaded, Type::I32, false);
                    self.observe(loaded);
                }
            }
        }
    }

    fn store_to(&mut self, (pointer, ty): (Value, Type)) {
        let word = self.word(1);
        let value = self.builder.resize(word, ty, true);
        self.builder.store(pointer, value);
    }
}
