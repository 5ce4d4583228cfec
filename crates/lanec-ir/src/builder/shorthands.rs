//! Methods that work out an instruction's type and immediates from its operands.

use super::Builder;
use crate::{
    AddressSpace, Builtin, ComponentList, Constant, Flags, Global, ImageOperands, Op, Operation,
    Scalar,
};
use crate::{Type, TypeData, Value, Values};

impl Builder<'_> {
    pub fn scalar(&mut self, scalar: Scalar) -> Value {
        self.instruction(Operation::new(Op::Scalar, scalar.ty).with_bits(scalar.bits), &[])
    }

    /// The low bits of `bits` in each component of a scalar or vector type.
    pub fn int(&mut self, ty: Type, bits: u64) -> Value {
        let component = self.scalar(Scalar::new(self.module.types.component_type(ty), bits));
        self.splat(component, self.module.types.components(ty))
    }

    /// The nearest float to `value` in each component of a scalar or vector type.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.int(ty, Scalar::from_float(self.module.types.component_type(ty), value).bits)
    }

    pub fn i32(&mut self, bits: u32) -> Value {
        self.int(Type::I32, bits.into())
    }

    pub fn bool(&mut self, truth: bool) -> Value {
        self.int(Type::BOOL, truth.into())
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        if self.module.types.component_type(ty).is_scalar() {
            self.int(ty, 0)
        } else {
            self.emit(Op::Zero, ty, &[])
        }
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.emit(Op::Undefined, ty, &[])
    }

    /// A value for an initialiser, or a part of one, that holds no address.
    pub fn constant(&mut self, ty: Type, constant: &Constant) -> Option<Value> {
        Some(match constant {
            Constant::Scalar(bits) => self.int(ty, *bits),
            Constant::Zero => self.zero(ty),
            Constant::Undefined => self.undefined(ty),
            Constant::Address { .. } => return None,
            Constant::Composite(parts) => {
                let parts = parts
                    .iter()
                    .zip(0..)
                    .map(|(part, at)| self.constant(self.module.types.part(ty, at)?, part));
                let parts: Values = parts.collect::<Option<_>>()?;
                self.emit(Op::Composite, ty, &parts)
            }
        })
    }

    /// The initialiser equal to a value, if that is a constant.
    pub fn as_constant(&self, value: Value) -> Option<Constant> {
        Some(match self.function[value].op {
            Op::Scalar => Constant::Scalar(self.function[value].bits()),
            Op::Zero => Constant::Zero,
            Op::Undefined => Constant::Undefined,
            Op::Composite => Constant::Composite(
                self.function
                    .operands(value)
                    .iter()
                    .map(|&part| self.as_constant(part))
                    .collect::<Option<_>>()?,
            ),
            _ => return None,
        })
    }

    /// An operation whose result has its operand's type.
    pub fn unary(&mut self, op: Op, value: Value) -> Value {
        self.emit(op, self.type_of(value), &[value])
    }

    /// An operation whose result has its first operand's type.
    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.emit(op, self.type_of(left), &[left, right])
    }

    /// A binary operation with an integer constant on its right.
    pub fn binary_with(&mut self, op: Op, left: Value, bits: u64) -> Value {
        let right = self.int(self.type_of(left), bits);
        self.binary(op, left, right)
    }

    pub fn compare(&mut self, op: Op, left: Value, right: Value) -> Value {
        let ty = self.module.types.with_component_type(self.function[left].ty, Type::BOOL);
        self.emit(op, ty, &[left, right])
    }

    /// An operation that gives a `component_type` for each component of its operand.
    pub fn convert(&mut self, op: Op, value: Value, component_type: Type) -> Value {
        let ty = self.module.types.with_component_type(self.function[value].ty, component_type);
        self.emit(op, ty, &[value])
    }

    /// Truncates or extends integers, or leaves them as they are.
    pub fn resize(&mut self, value: Value, component_type: Type, signed: bool) -> Value {
        match component_type
            .bits()
            .cmp(&self.module.types.component_type(self.type_of(value)).bits())
        {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Less => self.convert(Op::Truncate, value, component_type),
            std::cmp::Ordering::Greater if signed => {
                self.convert(Op::SignExtend, value, component_type)
            }
            std::cmp::Ordering::Greater => self.convert(Op::ZeroExtend, value, component_type),
        }
    }

    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        self.emit(Op::Bitcast, ty, &[value])
    }

    /// A scalar condition serves all components.
    pub fn select(&mut self, mut condition: Value, yes: Value, no: Value) -> Value {
        let ty = self.type_of(yes);
        if self.type_of(condition) == Type::BOOL {
            condition = self.splat(condition, self.module.types.components(ty));
        }
        self.emit(Op::Select, ty, &[condition, yes, no])
    }

    pub fn construct(&mut self, ty: Type, parts: &[Value]) -> Value {
        let is_constant = parts.iter().all(|&part| self.function[part].op.is_constant());
        self.emit(if is_constant { Op::Composite } else { Op::Construct }, ty, parts)
    }

    /// One component gives the scalar itself.
    pub fn vector(&mut self, components: &[Value]) -> Value {
        if let &[scalar] = components {
            return scalar;
        }
        let ty = self.module.types.vector(self.function[components[0]].ty, components.len() as u32);
        self.construct(ty, components)
    }

    pub fn splat(&mut self, scalar: Value, components: u32) -> Value {
        self.vector(&Values::from_elem(scalar, components as usize))
    }

    /// A scalar is its own component 0.
    pub fn extract(&mut self, whole: Value, index: u32) -> Value {
        match self.module.types.part(self.type_of(whole), index) {
            Some(ty) => {
                self.instruction(Operation::new(Op::Extract, ty).with_index(index), &[whole])
            }
            None => whole,
        }
    }

    /// A scalar is its own component 0.
    pub fn insert(&mut self, whole: Value, index: u32, part: Value) -> Value {
        match self.type_of(whole) {
            ty if ty.is_scalar() => part,
            ty => {
                self.instruction(Operation::new(Op::Insert, ty).with_index(index), &[whole, part])
            }
        }
    }

    /// Every component, element or member; or the value itself if it has none.
    pub fn parts(&mut self, whole: Value) -> Values {
        let count = self.module.types.part_count(self.type_of(whole)).unwrap_or(1);
        (0..count).map(|index| self.extract(whole, index)).collect()
    }

    /// Takes and gives scalars as well as vectors.
    pub fn swizzle(&mut self, value: Value, components: &[u8]) -> Value {
        match (&self.module.types[self.type_of(value)], components) {
            (_, &[component]) => self.extract(value, component.into()),
            _ if self.module.types.is_long_vector(self.type_of(value)) => {
                let parts: Values =
                    components.iter().map(|&at| self.extract(value, at.into())).collect();
                self.vector(&parts)
            }
            (&TypeData::Vector(scalar, _), _) => {
                let ty = self.module.types.vector(scalar, components.len() as u32);
                self.instruction(
                    Operation::new(Op::Swizzle, ty).with_bits(ComponentList::new(components).0),
                    &[value],
                )
            }
            _ => self.splat(value, components.len() as u32),
        }
    }

    /// The first `count` components.
    pub fn shorten(&mut self, value: Value, count: u32) -> Value {
        if self.module.types.is_long_vector(self.type_of(value)) {
            let parts: Values = (0..count).map(|at| self.extract(value, at)).collect();
            return self.vector(&parts);
        }
        self.swizzle(
            value,
            &std::array::from_fn::<u8, 16, _>(|component| component as u8)[..count as usize],
        )
    }

    pub fn local(&mut self, ty: Type) -> Value {
        let pointer = self.module.types.pointer(AddressSpace::Function);
        self.instruction(Operation::new(Op::Local, pointer).with_accessed_type(ty), &[])
    }

    pub fn address(&mut self, global: Global) -> Value {
        let space =
            self.module.globals[global].kind.space().expect("only variables have addresses");
        let pointer = self.module.types.pointer(space);
        self.instruction(Operation::new(Op::Address, pointer).with_global(global), &[])
    }

    pub fn member(&mut self, pointer: Value, struct_type: Type, index: u32) -> Value {
        let operation = Operation::new(Op::Member, self.type_of(pointer))
            .with_accessed_type(struct_type)
            .with_member(index);
        self.instruction(operation, &[pointer])
    }

    pub fn element(&mut self, pointer: Value, array_type: Type, index: Value) -> Value {
        let operation =
            Operation::new(Op::Element, self.type_of(pointer)).with_accessed_type(array_type);
        self.instruction(operation, &[pointer, index])
    }

    /// The address of a member, or of an element or component at a constant index.
    pub fn part_address(&mut self, pointer: Value, whole: Type, index: u32) -> Value {
        if let TypeData::Struct(_) = self.module.types[whole] {
            return self.member(pointer, whole, index);
        }
        let index = self.i32(index);
        self.element(pointer, whole, index)
    }

    pub fn load(&mut self, pointer: Value, ty: Type, flags: Flags) -> Value {
        self.instruction(Operation::new(Op::Load, ty).with_flags(flags), &[pointer])
    }

    pub fn store(&mut self, pointer: Value, value: Value) {
        self.emit(Op::Store, Type::VOID, &[pointer, value]);
    }

    /// Calls one of the machine's intrinsics. `op` is the one of the three that says what it does.
    pub fn intrinsic(&mut self, op: Op, name: &str, ty: Type, operands: &[Value]) -> Value {
        let text = self.module.intern_string(name);
        self.instruction(Operation::new(op, ty).with_text(text), operands)
    }

    pub fn builtin(&mut self, builtin: Builtin, ty: Type) -> Value {
        // A reported hit shortens the ray.
        let may_change = builtin == Builtin::RayCurrent;
        let flags = if may_change { Flags::empty() } else { Flags::INVARIANT };
        self.instruction(
            Operation::new(Op::Builtin, ty).with_builtin(builtin).with_flags(flags),
            &[],
        )
    }

    /// An operation whose first immediate is an `ImageMask`.
    pub fn image(&mut self, operation: Operation, image: Value, operands: &ImageOperands) -> Value {
        let (mask, operands) = operands.pack(image);
        self.instruction(operation.with_image_mask(mask), &operands)
    }
}
