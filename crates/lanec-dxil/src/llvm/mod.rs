//! The small part of LLVM 3.7's IR that DXIL uses, in flat arenas, with its bitcode.

pub(crate) mod bitcode;
pub(crate) mod bitstream;
mod body;
mod builder;
pub(crate) mod codes;
mod debug;
mod debug_records;
mod metadata;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

pub(crate) use self::body::{Attachment, Binary, Body, Cast, Instruction, Kind, Predicate, Update};
pub(crate) use self::builder::Builder;
pub(crate) use self::debug::{DebugCall, DebugCode, Holder, Location, Note, Notes};
pub(crate) use self::metadata::Md;
use self::metadata::Metadata;

type Interned<T> = IndexSet<T, FxBuildHasher>;

pub(crate) const TRIPLE: &str = "dxil-ms-dx";
const SMALL_NUMBERS: usize = 256;
pub(crate) const GROUP_SHARED_SPACE: u32 = 3;
pub(crate) const RECORD_SPACE: u32 = 6;

/// A type. Scalars have the numbers that they have in lanec's own IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Ty(u32);

impl Ty {
    pub(crate) const VOID: Ty = Ty(0);
    pub(crate) const I1: Ty = Ty(1);
    pub(crate) const I8: Ty = Ty(2);
    pub(crate) const I16: Ty = Ty(3);
    pub(crate) const I32: Ty = Ty(4);
    pub(crate) const I64: Ty = Ty(5);
    pub(crate) const F16: Ty = Ty(6);
    pub(crate) const F32: Ty = Ty(7);
    pub(crate) const F64: Ty = Ty(8);

    pub(crate) fn of(scalar: lanec_ir::Type) -> Ty {
        debug_assert!(scalar <= lanec_ir::Type::F64);
        Ty(scalar.as_u32())
    }

    /// The same scalar in lanec's IR.
    pub(crate) fn scalar(self) -> lanec_ir::Type {
        lanec_ir::Type::from_u32(self.0)
    }

    pub(crate) fn bits(self) -> u32 {
        self.scalar().bits()
    }

    pub(crate) fn is_float(self) -> bool {
        self.scalar().is_float()
    }

    /// The integer as wide as a scalar.
    pub(crate) fn as_integer(self) -> Ty {
        lanec_ir::Type::int(self.bits()).map_or(self, Ty::of)
    }

    /// Memory holds a boolean in 32 bits.
    pub(crate) fn stored(self) -> Ty {
        if self == Ty::I1 { Ty::I32 } else { self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Void,
    Int(u32),
    Float(u32),
    /// A pointer, with its pointee and its address space.
    Pointer(Ty, u32),
    Array(Ty, u32),
    Vector(Ty, u32),
    /// A literal struct has an empty name.
    Struct(String, Vec<Ty>),
    /// A function type, with its result first and then its parameters.
    Function(Vec<Ty>),
    Metadata,
}

/// A constant, or an instruction or block of the function at hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Val(u32);

impl Val {
    const CONSTANT: u32 = 1 << 31;
    const BLOCK: u32 = 1 << 30;

    pub(crate) fn is_constant(self) -> bool {
        self.0 & Val::CONSTANT != 0
    }

    fn is_block(self) -> bool {
        self.0 & Val::BLOCK != 0
    }

    pub(crate) fn block(position: usize) -> Val {
        Val(position as u32 | Val::BLOCK)
    }

    pub(crate) fn is_instruction(self) -> bool {
        self.0 < Val::BLOCK
    }

    /// The position of the value among the constants, the instructions or the blocks.
    pub(crate) fn index(self) -> usize {
        (self.0 & (Val::BLOCK - 1)) as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Constant {
    Number(u64),
    Undefined,
    /// What the source leaves undefined. The validator refuses `undef` there, so it is written as
    /// zero.
    Unspecified,
    Aggregate(Vec<Val>),
    /// An array of numbers.
    Data(Vec<u64>),
    Bitcast(Val),
    Variable(usize),
    Function(usize),
}

pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) ty: Ty,
    pub(crate) space: u32,
    pub(crate) is_constant: bool,
    pub(crate) is_internal: bool,
    pub(crate) initializer: Option<Val>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attributes {
    NoUnwind,
    ReadNone,
    ReadOnly,
    NoDuplicate,
    NoReturn,
    NoInline,
    /// Those of an entry point, which are spelt as text.
    OfEntry {
        includes_helpers: bool,
        denormals: Option<&'static str>,
    },
}

pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) ty: Ty,
    pub(crate) attributes: Option<Attributes>,
    pub(crate) is_internal: bool,
    pub(crate) body: Option<Body>,
}

pub(crate) struct Module {
    types: Interned<Type>,
    constants: Interned<(Ty, Constant)>,
    /// For each small number and each scalar type, the constant. Most are these, as every
    /// operation's number is.
    small_numbers: Vec<[Option<Val>; Ty::F64.0 as usize + 1]>,
    metadata: Interned<Metadata>,
    variables: Vec<Variable>,
    functions: Vec<Function>,
    named_metadata: Vec<(&'static str, Vec<Md>)>,
    /// The names of structs, and apart from them those of variables. No variable is named as a
    /// function is.
    struct_names: Interned<String>,
    variable_names: Interned<String>,
    has_native_16_bit_types: bool,
}

impl Module {
    pub(crate) fn new(has_native_16_bit_types: bool) -> Module {
        let scalars =
            [1, 8, 16, 32, 64].map(Type::Int).into_iter().chain([16, 32, 64].map(Type::Float));
        Module {
            types: std::iter::once(Type::Void).chain(scalars).collect(),
            constants: Interned::with_capacity_and_hasher(128, FxBuildHasher),
            metadata: Interned::with_capacity_and_hasher(128, FxBuildHasher),
            small_numbers: vec![Default::default(); SMALL_NUMBERS],
            variables: Vec::new(),
            functions: Vec::new(),
            named_metadata: Vec::new(),
            struct_names: Interned::default(),
            variable_names: Interned::default(),
            has_native_16_bit_types,
        }
    }

    fn data_layout(&self) -> &'static str {
        match self.has_native_16_bit_types {
            true => {
                "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
            }
            false => {
                "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
            }
        }
    }

    pub(crate) fn ty(&mut self, ty: Type) -> Ty {
        Ty(self.types.insert_full(ty).0 as u32)
    }

    pub(crate) fn type_data(&self, ty: Ty) -> &Type {
        &self.types[ty.0 as usize]
    }

    /// Structs are one type if their names and members are the same.
    pub(crate) fn structure(&mut self, name: &str, members: Vec<Ty>) -> Ty {
        let wanted = Type::Struct(name.to_owned(), members);
        match (self.types.get_index_of(&wanted), wanted) {
            (Some(known), _) => Ty(known as u32),
            (None, Type::Struct(_, members)) if !name.is_empty() => {
                let name = unique_name(&mut self.struct_names, name);
                self.ty(Type::Struct(name, members))
            }
            (None, literal) => self.ty(literal),
        }
    }

    /// The type of a member, an element, or what a pointer points to.
    pub(crate) fn part(&self, ty: Ty, index: usize) -> Ty {
        match self.type_data(ty) {
            Type::Pointer(part, _) | Type::Array(part, _) | Type::Vector(part, _) => *part,
            Type::Struct(_, parts) | Type::Function(parts) => parts[index],
            _ => ty,
        }
    }

    /// The type of a vector's components. Any other type is its own.
    pub(crate) fn component(&self, ty: Ty) -> Ty {
        if ty <= Ty::F64 {
            return ty;
        }
        if let Type::Vector(scalar, _) = *self.type_data(ty) { scalar } else { ty }
    }

    /// As many of `scalar` as `shape` has components.
    pub(crate) fn with_component(&mut self, shape: Ty, scalar: Ty) -> Ty {
        if shape <= Ty::F64 {
            return scalar;
        }
        if let Type::Vector(_, count) = *self.type_data(shape) {
            self.ty(Type::Vector(scalar, count))
        } else {
            scalar
        }
    }

    pub(crate) fn member_offset(&self, structure: Ty, index: usize) -> u64 {
        let end = (0..index).fold(0_u64, |end, member| {
            let (size, alignment) = self.size_and_alignment(self.part(structure, member));
            end.next_multiple_of(alignment) + size
        });
        end.next_multiple_of(self.size_and_alignment(self.part(structure, index)).1)
    }

    /// Gives a type's size and alignment in bytes. DXIL aligns a vector as its components.
    pub(crate) fn size_and_alignment(&self, ty: Ty) -> (u64, u64) {
        match self.type_data(ty) {
            &Type::Array(part, count) | &Type::Vector(part, count) => {
                let (size, alignment) = self.size_and_alignment(part);
                (size.saturating_mul(count.into()), alignment)
            }
            Type::Struct(_, members) => {
                let (end, alignment) =
                    members.iter().fold((0_u64, 1), |(end, greatest), &member| {
                        let (size, alignment) = self.size_and_alignment(member);
                        (
                            end.next_multiple_of(alignment) + size.min(u32::MAX.into()),
                            alignment.max(greatest),
                        )
                    });
                (end.next_multiple_of(alignment), alignment)
            }
            &Type::Int(bits) | &Type::Float(bits) => {
                let bytes = if bits == 16 && !self.has_native_16_bit_types {
                    4
                } else {
                    bits.div_ceil(8).into()
                };
                (bytes, bytes)
            }
            _ => (4, 4),
        }
    }

    pub(crate) fn constant(&mut self, ty: Ty, constant: Constant) -> Val {
        Val(self.constants.insert_full((ty, constant)).0 as u32 | Val::CONSTANT)
    }

    /// A vector has the number in each component.
    pub(crate) fn number(&mut self, ty: Ty, bits: u64) -> Val {
        if ty > Ty::F64
            && let Type::Vector(scalar, count) = *self.type_data(ty)
        {
            let component = self.number(scalar, bits);
            return self.constant(ty, Constant::Aggregate(vec![component; count as usize]));
        }
        let bits = bits & u64::MAX >> (64 - ty.bits());
        if bits >= SMALL_NUMBERS as u64 {
            return self.constant(ty, Constant::Number(bits));
        }
        let known = self.small_numbers[bits as usize][ty.0 as usize];
        let constant = known.unwrap_or_else(|| self.constant(ty, Constant::Number(bits)));
        *self.small_numbers[bits as usize][ty.0 as usize].insert(constant)
    }

    pub(crate) fn constant_data(&self, value: Val) -> Option<&(Ty, Constant)> {
        value.is_constant().then(|| &self.constants[value.index()])
    }

    /// The value is a constant, or an instruction of `body`.
    fn type_of(&self, body: &Body, value: Val) -> Ty {
        self.constant_data(value).map_or_else(|| body.instruction(value).ty, |constant| constant.0)
    }

    pub(crate) fn array_of_numbers(&mut self, element: Ty, numbers: Vec<u64>) -> Val {
        let ty = self.ty(Type::Array(element, numbers.len() as u32));
        // LLVM 3.7 has no packed arrays of halves.
        let constant = match element {
            Ty::F16 => Constant::Aggregate(
                numbers.into_iter().map(|bits| self.number(element, bits)).collect(),
            ),
            _ => Constant::Data(numbers),
        };
        self.constant(ty, constant)
    }

    /// Adds a global variable, and gives its address.
    pub(crate) fn add_variable(&mut self, variable: Variable) -> Val {
        let pointer = self.ty(Type::Pointer(variable.ty, variable.space));
        let name = unique_name(&mut self.variable_names, &variable.name);
        self.variables.push(Variable { name, ..variable });
        self.constant(pointer, Constant::Variable(self.variables.len() - 1))
    }

    /// Adds a function unless it is already declared, and gives its address.
    pub(crate) fn add_function(&mut self, function: Function) -> Val {
        let pointer = self.ty(Type::Pointer(function.ty, 0));
        let known = self.functions.iter().position(|known| known.name == function.name);
        let index = known.unwrap_or_else(|| {
            self.functions.push(function);
            self.functions.len() - 1
        });
        self.constant(pointer, Constant::Function(index))
    }

    pub(crate) fn function(&self, address: Val) -> &Function {
        let Constant::Function(index) = self.constants[address.index()].1 else {
            unreachable!("not a function")
        };
        &self.functions[index]
    }

    pub(crate) fn body_mut(&mut self, address: Val) -> Option<&mut Body> {
        let Constant::Function(index) = self.constants[address.index()].1 else { return None };
        self.functions[index].body.as_mut()
    }

    /// Which constants the code or the metadata needs. The validator refuses a variable or function
    /// that is unused.
    pub(crate) fn used_constants(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.constants.len()];
        for body in self.functions.iter().filter_map(|function| function.body.as_ref()) {
            for operand in body
                .order
                .iter()
                .flat_map(|&value| body.operands(value))
                .filter(|it| it.is_constant())
            {
                is_used[operand.index()] = true;
            }
            for call in body.debug.iter().flat_map(|debug| &debug.calls) {
                call.offset.iter().chain([&call.callee]).for_each(|it| is_used[it.index()] = true);
            }
        }
        for metadata in &self.metadata {
            if let Metadata::Value(value) = metadata {
                is_used[value.index()] = true;
            }
        }
        // A constant is made after its parts.
        for index in (0..is_used.len()).rev() {
            let parts = match &self.constants[index].1 {
                _ if !is_used[index] => &[],
                Constant::Aggregate(parts) => parts.as_slice(),
                Constant::Bitcast(part) => std::slice::from_ref(part),
                &Constant::Variable(variable) => self.variables[variable].initializer.as_slice(),
                _ => &[],
            };
            parts.iter().for_each(|part| is_used[part.index()] = true);
        }
        is_used
    }

    /// The variable at an address, if the address is one's.
    pub(crate) fn variable(&self, address: Val) -> Option<&Variable> {
        match self.constant_data(address)? {
            &(_, Constant::Variable(index)) => Some(&self.variables[index]),
            _ => None,
        }
    }

    /// The size of the variable at an address, if it is groupshared.
    pub(crate) fn group_shared_bytes(&self, address: Val) -> u64 {
        match self.constant_data(address).map(|constant| self.type_data(constant.0)) {
            Some(&Type::Pointer(ty, GROUP_SHARED_SPACE)) => self.size_and_alignment(ty).0,
            _ => 0,
        }
    }
}

fn unique_name(taken: &mut Interned<String>, wanted: &str) -> String {
    let name = if taken.contains(wanted) {
        format!("{wanted}.{}", taken.len())
    } else {
        wanted.to_owned()
    };
    taken.insert(name.clone());
    name
}
