//! Remembers what the latest accesses found or left in memory.
//!
//! ```text
//! store %p, %a                                store %p, %b
//! store %p, %b                          =>    use %b, 7
//! use (load %p), (load @table[2])
//! ```

use lanec_ir::{
    AddressSpace, Builder, Constant, Flags, GlobalKind, Op, Operation, Traits, Type, Value,
};

use crate::analysis::memory::{Location, Memory, Sharing};
use crate::analysis::pointers::root;

/// Every access looks at all that is remembered, so there may not be much.
const MOST_REMEMBERED: usize = 32;

struct Content {
    location: Location,
    ty: Type,
    value: Value,
    /// The load or store. The content is known only where that is visible.
    access: Value,
    /// False after a store that the device drops if it is out of bounds.
    is_readable: bool,
    /// The access is a store, and all code since has run straight on without reading it.
    is_unread: bool,
}

#[derive(Default)]
pub(super) struct KnownMemory {
    /// The oldest comes first.
    contents: Vec<Content>,
}

impl KnownMemory {
    /// The stores so far may be read, whatever comes next.
    pub(super) fn keep_stores(&mut self) {
        self.contents.iter_mut().for_each(|content| content.is_unread = false);
    }

    pub(super) fn forget(&mut self, changed: Memory) {
        self.contents.retain(|content| !content.location.memory.intersects(changed));
    }

    /// Makes an instruction that reads or writes, unless it is needless.
    pub(super) fn access(
        &mut self,
        builder: &mut Builder,
        operation: Operation,
        operands: &[Value],
    ) -> Value {
        let module = &*builder.module;
        let function = &builder.function;
        let sharing = match operation.op {
            _ if operation.flags.contains(Flags::VOLATILE) => Sharing::Coherent,
            _ if operation.flags.contains(Flags::INVARIANT) => Sharing::ReadOnly,
            Op::Load | Op::Store => Sharing::of_pointer(module, function, operands[0]),
            Op::ImageLoad | Op::ImageSample | Op::ImageSampleLevel | Op::ImageGather => {
                Sharing::of_handle(module, function, operands[0])
            }
            _ => Sharing::Coherent,
        };
        match (operation.op, sharing) {
            (op, Sharing::ReadOnly) if !op.has(Traits::WRITES) => {
                let constant = (op == Op::Load)
                    .then(|| self.constant_at(builder, operands[0], operation.ty))
                    .flatten();
                constant.unwrap_or_else(|| {
                    builder.instruction(operation.with_flags(Flags::INVARIANT), operands)
                })
            }
            (Op::Load, Sharing::Ordinary) => self.load(builder, operation, operands[0]),
            (Op::Store, Sharing::Ordinary) => {
                self.store(builder, operation, operands[0], operands[1])
            }
            _ => {
                self.keep_stores();
                self.forget(Memory::changed_by(&module.types, function, &operation, operands));
                builder.instruction(operation, operands)
            }
        }
    }

    fn locate(&self, builder: &Builder, pointer: Value, ty: Type) -> Location {
        Location::new(&builder.module.types, &builder.function, pointer, ty)
    }

    fn find(&self, builder: &Builder, location: &Location, ty: Type) -> Option<&Content> {
        let is_it = |it: &&Content| {
            it.location.starts_with(location) && it.ty == ty && builder.is_visible(it.access)
        };
        self.contents.iter().rfind(is_it)
    }

    fn remember(&mut self, content: Content) {
        if self.contents.len() == MOST_REMEMBERED {
            self.contents.remove(0);
        }
        self.contents.push(content);
    }

    fn load(&mut self, builder: &mut Builder, operation: Operation, pointer: Value) -> Value {
        let ty = operation.ty;
        let location = self.locate(builder, pointer, operation.ty);
        if let Some(known) = self.find(builder, &location, ty).filter(|known| known.is_readable) {
            if known.access == known.value {
                let earlier = &mut builder.function[known.access];
                earlier.flags = earlier.flags.merge(operation.flags);
                earlier.facts = builder.module.merge_facts(earlier.facts, operation.facts);
            }
            return known.value;
        }
        self.contents
            .iter_mut()
            .for_each(|it| it.is_unread = it.is_unread && !it.location.may_overlap(&location));
        let value = builder.instruction(operation, &[pointer]);
        self.remember(Content {
            location,
            ty,
            value,
            access: value,
            is_readable: true,
            is_unread: false,
        });
        value
    }

    fn store(
        &mut self,
        builder: &mut Builder,
        operation: Operation,
        pointer: Value,
        value: Value,
    ) -> Value {
        let ty = builder.type_of(value);
        let location = self.locate(builder, pointer, ty);
        match self.find(builder, &location, ty) {
            Some(known) if known.value == value => return value,
            Some(known) if known.is_unread => {
                let variable = root(&builder.function, pointer);
                builder.function.debug.iter_mut().for_each(|debug| debug.distrust(variable));
                let region = builder.function.instructions[known.access].region;
                let instructions = &mut builder.function[region].instructions;
                instructions.remove(
                    instructions
                        .iter()
                        .rposition(|&each| each == known.access)
                        .expect("the store is there"),
                );
            }
            _ => {}
        }
        self.contents.retain(|content| !content.location.may_overlap(&location));
        let access = builder.instruction(operation, &[pointer, value]);
        let is_readable =
            builder.module.types.space(builder.type_of(pointer)) != Some(AddressSpace::Storage);
        self.remember(Content { location, ty, value, access, is_readable, is_unread: true });
        access
    }

    /// The part of a constant global's initialiser that a load reads.
    fn constant_at(&self, builder: &mut Builder, pointer: Value, ty: Type) -> Option<Value> {
        let root = root(&builder.function, pointer);
        let global = (builder.function[root].op == Op::Address)
            .then(|| &builder.module.globals[builder.function[root].global()])?;
        let GlobalKind::Variable { initializer: Some(whole), is_constant: true, .. } = &global.kind
        else {
            return None;
        };
        let types = &builder.module.types;
        let location = self.locate(builder, pointer, ty);
        if location.base.0 != root || types.leaf_count(ty) > 64 {
            return None;
        }
        let path = types.path_to(global.ty, location.offset, ty)?;
        let part = path.into_iter().try_fold(whole, |constant, (_, index)| match constant {
            Constant::Composite(parts) => parts.get(index as usize),
            Constant::Zero | Constant::Undefined => Some(constant),
            _ => None,
        });
        builder.constant(ty, &part?.clone())
    }
}
