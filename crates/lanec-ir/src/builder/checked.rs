//! Methods for readers of other compilers' code, whose types cannot be trusted. Each gives `None`
//! if they do not fit.

use super::Builder;
use crate::verify::typing;
use crate::{AddressSpace, Constant, Hint, Op, Operation, Type, Value, Values};

impl Builder<'_> {
    pub fn try_instruction(&mut self, operation: Operation, operands: &[Value]) -> Option<Value> {
        typing::check(self.module, &self.function, &operation, operands).ok()?;
        Some(self.instruction(operation, operands))
    }

    pub fn try_emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        self.try_instruction(self.with_freedoms(op, ty), operands)
    }

    /// Takes pointers wherever it takes integers.
    pub fn try_compare(&mut self, op: Op, left: Value, right: Value) -> Option<Value> {
        let size = self.module.address_type();
        let operands =
            [left, right].map(|value| match self.module.types.space(self.type_of(value)) {
                Some(_) if self.function[value].op == Op::Zero => self.zero(size),
                Some(_) => self.emit(Op::PointerToInt, size, &[value]),
                None => value,
            });
        let ty = self.module.types.with_component_type(self.function[left].ty, Type::BOOL);
        self.try_emit(op, ty, &operands)
    }

    /// Whether two floats stand in one of these relations: 1 equal, 2 greater, 4 less, 8 unordered.
    pub fn try_compare_floats(
        &mut self,
        relations: u8,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        let ty = self.type_of(left);
        if ty != self.type_of(right) || !self.module.types.component_type(ty).is_float() {
            return None;
        }
        Some(match relations {
            0 => {
                let truths = self.module.types.with_component_type(ty, Type::BOOL);
                self.zero(truths)
            }
            1 => self.compare(Op::FloatEqual, left, right),
            2 => self.compare(Op::FloatLess, right, left),
            3 => self.compare(Op::FloatLessEqual, right, left),
            4 => self.compare(Op::FloatLess, left, right),
            5 => self.compare(Op::FloatLessEqual, left, right),
            6 => {
                let less = self.compare(Op::FloatLess, left, right);
                let greater = self.compare(Op::FloatLess, right, left);
                self.binary(Op::Or, less, greater)
            }
            8 => {
                let [left, right] =
                    [left, right].map(|value| self.convert(Op::IsNan, value, Type::BOOL));
                self.binary(Op::Or, left, right)
            }
            14 => self.compare(Op::FloatNotEqual, left, right),
            _ => {
                let opposite = self.try_compare_floats(!relations & 15, left, right)?;
                self.unary(Op::Not, opposite)
            }
        })
    }

    /// Takes aggregates too.
    pub fn try_select(&mut self, mut condition: Value, yes: Value, no: Value) -> Option<Value> {
        let ty = Some(self.type_of(yes)).filter(|&ty| ty == self.type_of(no))?;
        if self.type_of(condition) == Type::BOOL {
            if self.module.types.is_aggregate(ty) {
                let construct = self.begin_if(condition, Hint::None);
                self.exit(construct, &[yes]);
                self.begin_else();
                self.exit(construct, &[no]);
                return Some(self.end().first().copied().unwrap_or(yes));
            }
            condition = self.splat(condition, self.module.types.components(ty));
        }
        self.try_emit(Op::Select, ty, &[condition, yes, no])
    }

    /// The part at the end of a path of indices.
    pub fn try_extract(&mut self, whole: Value, path: &[u32]) -> Option<Value> {
        path.iter().try_fold(whole, |whole, &index| {
            (index < self.module.types.part_count(self.type_of(whole))?)
                .then(|| self.extract(whole, index))
        })
    }

    pub fn try_insert(&mut self, whole: Value, path: &[u32], part: Value) -> Option<Value> {
        let Some((&index, rest)) = path.split_first() else { return Some(part) };
        let inner = if rest.is_empty() { whole } else { self.try_extract(whole, &[index])? };
        let inner = self.try_insert(inner, rest, part)?;
        self.try_instruction(
            Operation::new(Op::Insert, self.type_of(whole)).with_index(index),
            &[whole, inner],
        )
    }

    /// Picks among the components of two vectors, numbered through both. A component that is `None`
    /// does not matter.
    pub fn try_shuffle(&mut self, sources: [Value; 2], picks: &[Option<u32>]) -> Option<Value> {
        let [first, second] =
            sources.map(|source| self.module.types.components(self.type_of(source)));
        let [component, other] =
            sources.map(|source| self.module.types.component_type(self.type_of(source)));
        let is_in_range = picks.iter().flatten().all(|&pick| pick < first + second);
        if component != other
            || !component.is_scalar()
            || !is_in_range
            || !(1..=16).contains(&picks.len())
        {
            return None;
        }
        let is_second_undefined = self.function[sources[1]].op == Op::Undefined;
        if picks.iter().flatten().all(|&pick| pick < first || is_second_undefined) {
            let components: Vec<u8> = picks
                .iter()
                .map(|pick| pick.filter(|&pick| pick < first).unwrap_or(0) as u8)
                .collect();
            return Some(self.swizzle(sources[0], &components));
        }
        let components = picks.iter().map(|&pick| match pick {
            Some(pick) if pick < first => self.extract(sources[0], pick),
            Some(pick) => self.extract(sources[1], pick - first),
            None => self.undefined(component),
        });
        let components: Values = components.collect();
        Some(self.vector(&components))
    }

    /// A pointer as one of the type `ty`. Null stays null.
    pub fn try_cast_pointer(&mut self, pointer: Value, ty: Type) -> Option<Value> {
        self.module.types.space(self.type_of(pointer)).and(self.module.types.space(ty))?;
        Some(match self.function[pointer].op {
            _ if self.type_of(pointer) == ty => pointer,
            op @ (Op::Zero | Op::Undefined) => self.emit(op, ty, &[]),
            _ => self.emit(Op::SpaceCast, ty, &[pointer]),
        })
    }

    /// Like [`Builder::as_constant`], but it also takes the addresses in globals.
    pub fn as_initializer(&self, value: Value) -> Option<Constant> {
        let operation = &self.function[value];
        let operands = self.function.operands(value);
        let module = &*self.module;
        let steps = |stride: u32| {
            Some(self.function.scalar(operands[1])?.signed().wrapping_mul(stride.into()))
        };
        let distance = match operation.op {
            Op::Address => {
                return Some(Constant::Address { global: operation.global(), byte_offset: 0 });
            }
            Op::Construct => {
                return operands
                    .iter()
                    .map(|&part| self.as_initializer(part))
                    .collect::<Option<_>>()
                    .map(Constant::Composite);
            }
            Op::SpaceCast | Op::PointerToInt | Op::IntToPointer => 0,
            Op::Offset | Op::Element => {
                steps(u32::try_from(module.types.step_unit(operation)?).ok()?)?
            }
            Op::Member => module.types.step_unit(operation)?,
            _ => return self.as_constant(value),
        };
        match self.as_initializer(operands[0])? {
            Constant::Address { global, byte_offset } => {
                // An address that passes through an integer is not converted, so it must come back
                // in its own space.
                let keeps_space =
                    module.globals[global].kind.space() == module.types.space(operation.ty);
                let is_generic = module.types.space(operation.ty) == Some(AddressSpace::Generic);
                (operation.op != Op::IntToPointer || keeps_space || is_generic).then_some(
                    Constant::Address { global, byte_offset: byte_offset.wrapping_add(distance) },
                )
            }
            Constant::Zero | Constant::Scalar(0) if distance == 0 => Some(Constant::Zero),
            _ => None,
        }
    }
}
