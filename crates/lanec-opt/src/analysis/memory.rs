//! Which accesses may touch the same bytes.
//!
//! Distinct variables never overlap, and neither do distinct spaces. Any two writable buffers or
//! images may be the same memory, as may any two addresses that the program is given, unless both
//! are `NO_ALIAS`.

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    Access, AddressSpace, Construct, Flags, Function, GlobalKind, Module, Op, Operation, Region,
    Traits,
};
use lanec_ir::{Type, TypeData, Types, Value};

use super::pointers::{LONGEST_CHAIN, is_step, root};

bitflags::bitflags! {
    /// Kinds of memory that cannot overlap each other.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Memory: u8 {
        const FUNCTION = 1;
        const PRIVATE = 2;
        const WORKGROUP = 4;
        const DEVICE = 8;
        const INTERFACE = 16;
    }
}

impl Memory {
    pub(crate) fn behind(types: &Types, pointer: Type) -> Memory {
        use AddressSpace::*;
        match types.space(pointer) {
            Some(Function) => Memory::FUNCTION,
            Some(Private) => Memory::PRIVATE,
            Some(Workgroup) => Memory::WORKGROUP,
            Some(Global | GlobalDevice | GlobalHost | Constant | Uniform | Storage | Texel) => {
                Memory::DEVICE
            }
            Some(Generic) | None => Memory::all(),
            Some(_) => Memory::INTERFACE,
        }
    }

    /// What an instruction may change, or let other invocations' changes to be seen in.
    pub(crate) fn changed_by(
        types: &Types,
        function: &Function,
        operation: &Operation,
        operands: &[Value],
    ) -> Memory {
        let shared = Memory::WORKGROUP | Memory::DEVICE | Memory::INTERFACE;
        let target = || Memory::behind(types, function[operands[0]].ty);
        match operation.op {
            op if !op.has(Traits::WRITES) => Memory::empty(),
            Op::Store | Op::CopyBytes => target(),
            Op::AtomicLoad | Op::AtomicStore | Op::Atomic | Op::CompareExchange => {
                target() | shared
            }
            Op::Fence | Op::Barrier | Op::ScopedBarrier => shared,
            Op::ImageStore | Op::IncrementCounter | Op::DecrementCounter => Memory::DEVICE,
            Op::Discard => Memory::empty(),
            _ => Memory::all(),
        }
    }
}

/// What the regions of each construct may change.
pub(crate) fn changed_in_constructs(
    types: &Types,
    function: &Function,
) -> SecondaryMap<Construct, Memory> {
    fn visit(
        types: &Types,
        function: &Function,
        region: Region,
        table: &mut SecondaryMap<Construct, Memory>,
    ) -> Memory {
        let mut changed = Memory::empty();
        for &instruction in &function[region].instructions {
            let operation = &function[instruction];
            if operation.op.has(Traits::CONSTRUCT) {
                let regions = function[operation.construct()].regions.iter();
                let within = regions.map(|&inner| visit(types, function, inner, table)).collect();
                table[operation.construct()] = within;
                changed |= within;
            } else if operation.op.has(Traits::WRITES) {
                changed |=
                    Memory::changed_by(types, function, operation, function.operands(instruction));
            }
        }
        changed
    }
    let mut table = SecondaryMap::new();
    visit(types, function, Region::BODY, &mut table);
    table
}

/// Who else may write some memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sharing {
    ReadOnly,
    /// Other invocations' writes need be seen only after a barrier, a fence or an atomic.
    Ordinary,
    /// Each access must happen.
    Coherent,
}

impl Sharing {
    pub(crate) fn of_pointer(module: &Module, function: &Function, pointer: Value) -> Sharing {
        use AddressSpace::*;
        let root = root(function, pointer);
        match (module.types.space(function[root].ty), function[root].op) {
            (Some(Uniform | PushConstant | ShaderRecord | Constant), _) => Sharing::ReadOnly,
            (_, Op::Contents | Op::ByteAddress) => {
                Sharing::of_handle(module, function, function.operands(root)[0])
            }
            // An input may be whether this is a helper lane, which changes.
            (Some(Storage | Texel | Input | Inline), _) => Sharing::Coherent,
            (_, Op::Address) => match module.globals[function[root].global()].kind {
                GlobalKind::Variable { is_constant: true, .. } => Sharing::ReadOnly,
                _ => Sharing::Ordinary,
            },
            _ => Sharing::Ordinary,
        }
    }

    pub(crate) fn of_handle(module: &Module, function: &Function, handle: Value) -> Sharing {
        let operation = &function[handle];
        let access = match module.types[operation.ty] {
            TypeData::Buffer(buffer) => buffer.access,
            TypeData::Image(image) | TypeData::SampledImage(image) => image.access,
            _ => Access::ReadWrite,
        };
        let is_coherent = match operation.op {
            _ if access == Access::Read => return Sharing::ReadOnly,
            Op::Resource => {
                matches!(&module.globals[operation.global()].kind, GlobalKind::Resource(it) if it.is_coherent)
            }
            Op::HeapResource => operation.is_coherent(),
            _ => true,
        };
        if is_coherent { Sharing::Coherent } else { Sharing::Ordinary }
    }
}

/// The bytes that one access touches.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub(crate) memory: Memory,
    /// A variable or pointer that shares no byte with any other such.
    object: Option<Value>,
    /// A pointer; or a byte-address buffer with the part of the address that is not constant.
    pub(crate) base: (Value, Option<Value>),
    pub(crate) offset: i64,
    size: i64,
}

impl Location {
    pub(crate) fn new(types: &Types, function: &Function, pointer: Value, ty: Type) -> Location {
        let (pointer, mut offset) = without_constant_steps(types, function, pointer);
        let mut base = (pointer, None);
        if let (Op::ByteAddress, &[buffer, address]) =
            (function[pointer].op, function.operands(pointer))
        {
            let small = |value| {
                function
                    .scalar(value)
                    .map(|bytes| bytes.signed())
                    .filter(|bytes| bytes.abs() < 1 << 30)
            };
            let (varying, constant) = match (function[address].op, function.operands(address)) {
                (Op::Add, &[left, right]) if small(right).is_some() => (Some(left), small(right)),
                _ => (small(address).is_none().then_some(address), small(address)),
            };
            (base, offset) = ((buffer, varying), offset + constant.unwrap_or(0));
        }
        let root = root(function, pointer);
        let is_object = matches!(function[root].op, Op::Local | Op::Address)
            || function[root].flags.contains(Flags::NO_ALIAS);
        let memory = Memory::behind(types, function[root].ty);
        Location { memory, object: is_object.then_some(root), base, offset, size: types.size(ty) }
    }

    pub(crate) fn starts_with(&self, other: &Location) -> bool {
        (self.base, self.offset) == (other.base, other.offset)
    }

    pub(crate) fn may_overlap(&self, other: &Location) -> bool {
        if self.base == other.base {
            return self.offset < other.offset + other.size
                && other.offset < self.offset + self.size;
        }
        self.memory.intersects(other.memory)
            && self.object.zip(other.object).is_none_or(|(a, b)| a == b)
    }
}

/// An earlier pointer, and how many bytes past it this one points.
pub(crate) fn without_constant_steps(
    types: &Types,
    function: &Function,
    mut pointer: Value,
) -> (Value, i64) {
    let mut offset = 0;
    for _ in 0..LONGEST_CHAIN {
        let Some(bytes) =
            is_step(function[pointer].op).then(|| types.constant_step(function, pointer)).flatten()
        else {
            break;
        };
        (pointer, offset) = (function.operands(pointer)[0], offset + bytes);
    }
    (pointer, offset)
}
