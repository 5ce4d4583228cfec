//! What a SPIR-V instruction computes, whether it comes from a module or as a call of
//! `__spirv_NAME`.

use lanec_ir::{Builder, Flags, Type, Value, Values};

use super::search::Table;
use super::{Opcode, arithmetic, memory, objects, read_variable};
use crate::Rounding;

#[derive(Clone, Copy)]
pub struct SpirvInstruction<'a> {
    pub opcode: Opcode,
    /// The result's type. A sampled image is a tuple of the image and the sampler.
    pub result: Type,
    /// The operands. A literal is an `i32` constant, and a kernel is the index of its entry point.
    pub operands: &'a [Value],
    /// What the first pointer among the operands points to, if that is known.
    pub pointee: Option<Type>,
    pub decorations: Decorations,
}

/// What changes an instruction's meaning, apart from the float freedoms, which are the builder's.
#[derive(Clone, Copy, Default)]
pub struct Decorations {
    pub wrapping: Flags,
    pub saturates: bool,
    pub rounding: Rounding,
}

impl<'a> SpirvInstruction<'a> {
    pub fn new(opcode: Opcode, result: Type, operands: &'a [Value]) -> Self {
        SpirvInstruction {
            opcode,
            result,
            operands,
            pointee: None,
            decorations: Decorations::default(),
        }
    }
}

/// Reads the instructions of one module, and caches the overloads that it finds.
#[derive(Default)]
pub struct SpirvReader {
    table: Table,
}

impl SpirvReader {
    /// Builds an instruction, or gives `None` if it is unknown or its types are wrong. The caller
    /// handles control flow, loads and stores, access chains and composites.
    pub fn build(
        &mut self,
        builder: &mut Builder,
        instruction: &SpirvInstruction,
    ) -> Option<Value> {
        let value = match instruction.opcode {
            Opcode::Core(op) => arithmetic::build(builder, op, instruction)
                .or_else(|| memory::build(builder, op, instruction))
                .or_else(|| objects::build(&mut self.table, builder, op, instruction)),
            Opcode::Variable(variable) => read_variable(
                builder,
                variable,
                instruction.result,
                instruction.operands.first().copied(),
            ),
            _ => None,
        };
        let value = value.or_else(|| self.table.build(builder, instruction));
        let value = value.or_else(|| self.component_by_component(builder, instruction))?;
        (builder.type_of(value) == instruction.result).then_some(value)
    }

    /// SPIR-V has group operations on vectors where OpenCL has them only on scalars, and its
    /// producers do not all widen a scalar that meets a vector, or say truly what a pointer points
    /// to.
    fn component_by_component(
        &mut self,
        builder: &mut Builder,
        instruction: &SpirvInstruction,
    ) -> Option<Value> {
        let whole = instruction.result;
        let types = &builder.module.types;
        let components = types.components(whole);
        let result = types.component_type(whole);
        if let Opcode::Extended(op) = instruction.opcode {
            if instruction.pointee.is_some() && op != spirv::OpenclStd100Op::prefetch {
                return self
                    .table
                    .build(builder, &SpirvInstruction { pointee: None, ..*instruction });
            }
            let widen = |&each: &Value| {
                if builder.type_of(each).is_scalar() {
                    builder.splat(each, components)
                } else {
                    each
                }
            };
            let operands: Values = instruction.operands.iter().map(widen).collect();
            return self
                .table
                .build(builder, &SpirvInstruction { operands: &operands, ..*instruction });
        }
        let parts = (0..Some(components).filter(|&components| components > 1)?).map(|component| {
            let part = |&each: &Value| {
                if builder.type_of(each) == whole { builder.extract(each, component) } else { each }
            };
            let operands: Values = instruction.operands.iter().map(part).collect();
            self.table
                .build(builder, &SpirvInstruction { result, operands: &operands, ..*instruction })
        });
        let parts: Values = parts.collect::<Option<_>>()?;
        Some(builder.vector(&parts))
    }
}
