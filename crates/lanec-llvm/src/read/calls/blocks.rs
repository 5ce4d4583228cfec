//! The functions to which clang lowers `enqueue_kernel` and the queries about a block.
//!
//! They take a block as its kernel and the address of its literal. The table's take the kernel's
//! index, that address, and the literal's size and alignment.

use lanec_cl_builtins::Overload;
use lanec_ir::{self as ir, AddressSpace, Op, Operation, Values};

use crate::read::{Code, Fault, Read, invalid};
use crate::tree::Value;

const MOST_LOCAL_ARGUMENTS: i128 = 1024;

/// One of the runtime functions to which clang passes a block.
#[derive(Clone, Copy)]
pub(in crate::read) enum BlockFunction<'t> {
    /// Its last two arguments may be the number and the address of the sizes of local arguments.
    Enqueue { has_sizes: bool },
    /// The table has it under the same name.
    Query(&'t str),
}

impl<'t> BlockFunction<'t> {
    pub(super) fn named(symbol: &'t str) -> Option<Self> {
        Some(match symbol {
            "__enqueue_kernel_basic" | "__enqueue_kernel_basic_events" => {
                Self::Enqueue { has_sizes: false }
            }
            "__enqueue_kernel_varargs" | "__enqueue_kernel_events_varargs" => {
                Self::Enqueue { has_sizes: true }
            }
            "__get_kernel_work_group_size_impl"
            | "__get_kernel_preferred_work_group_size_multiple_impl"
            | "__get_kernel_sub_group_count_for_ndrange_impl"
            | "__get_kernel_max_sub_group_size_for_ndrange_impl" => Self::Query(symbol),
            _ => return None,
        })
    }
}

impl Code<'_, '_, '_> {
    pub(super) fn block_call(
        &mut self,
        function: BlockFunction,
        arguments: &[Value],
        ty: ir::Type,
    ) -> Read<ir::Value> {
        let (arguments, sizes) = match (function, arguments) {
            (BlockFunction::Enqueue { has_sizes: true }, [rest @ .., count, sizes]) => {
                (rest, Some((*count, *sizes)))
            }
            _ => (arguments, None),
        };
        let [before @ .., kernel, literal] = arguments else { return Err(Fault::Types) };
        let (name, is_enqueue) = match function {
            BlockFunction::Enqueue { .. } => ("__enqueue_kernel", true),
            BlockFunction::Query(name) => (name, false),
        };
        let mut values = self.values(before)?;
        if is_enqueue && values.len() == 3 {
            let generic = self.builder.module.types.pointer(AddressSpace::Generic);
            values.extend([ir::Type::I32, generic, generic].map(|ty| self.builder.zero(ty)));
        }
        let literal = self.value(*literal)?;
        values.extend([self.kernel_index(*kernel)?, literal]);
        values.extend(self.size_and_alignment(literal)?);
        let address_bits = self.reader.address_bits;
        let found = Overload::named(name, address_bits).pop();
        let (overload, signature) = found
            .filter(|found| found.1.parameters.len() == values.len() && ty == ir::Type::I32)
            .ok_or(Fault::Types)?;
        let fitted = values.iter().zip(&signature.parameters).map(|(&value, parameter)| {
            let wanted = parameter.ir(&mut self.builder.module.types, address_bits);
            self.builder
                .try_cast_pointer(value, wanted)
                .map_or_else(|| self.coerce(value, wanted), Ok)
        });
        let mut values: Values = fitted.collect::<Read<_>>()?;
        if let Some((count, sizes)) = sizes {
            let count = self
                .tree
                .integer(count)
                .filter(|count| (0..MOST_LOCAL_ARGUMENTS).contains(count))
                .ok_or(Fault::Types)?;
            let sizes = self.value(sizes)?;
            let size = self.size_type();
            for index in 0..count as u32 {
                let step = Operation::new(Op::Offset, self.builder.type_of(sizes))
                    .with_accessed_type(size);
                let index = self.builder.i32(index);
                values
                    .push(self.builder.try_instruction(step, &[sizes, index]).ok_or(Fault::Types)?);
            }
        }
        Ok(overload.build(self.builder, ty, &values))
    }

    pub(super) fn kernel_index(&mut self, kernel: Value) -> Read<ir::Value> {
        let function = self
            .reader
            .callee_of(kernel)
            .map(|global| self.reader.function(self.builder.module, global))
            .transpose()?;
        match self
            .builder
            .module
            .entry_points
            .iter()
            .position(|entry| Some(entry.function) == function)
        {
            Some(index) => Ok(self.builder.i32(index as u32)),
            None => invalid("a block must be given as a kernel of this module"),
        }
    }

    /// Finds the size and the alignment of a block literal. They are those of its variable, or else
    /// are read from its first two words.
    fn size_and_alignment(&mut self, literal: ir::Value) -> Read<[ir::Value; 2]> {
        let function = &self.builder.function;
        let module = &*self.builder.module;
        let mut origin = literal;
        while function[origin].op == Op::SpaceCast {
            origin = function.operands(origin)[0];
        }
        let operation = function[origin];
        let known = match operation.op {
            _ if module.types.space(operation.ty).is_none() => return Err(Fault::Types),
            Op::Zero => [0, 1],
            Op::Local => [module.size_of(operation.accessed_type()), operation.local_alignment()],
            Op::Address
                if let ir::GlobalKind::Variable { alignment, .. } =
                    module.globals[operation.global()].kind =>
            {
                [module.size_of(module.globals[operation.global()].ty), alignment]
            }
            _ => {
                let addresses = [0, 4].map(|offset| self.offset_by_bytes(literal, offset));
                return Ok(addresses
                    .map(|address| self.builder.load(address, ir::Type::I32, ir::Flags::empty())));
            }
        };
        Ok(known.map(|number| self.builder.i32(number)))
    }
}
