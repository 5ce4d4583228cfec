//! Moves the `alloca`s of address space 0 to AMDGPU's private space, as LLVM now demands.
//!
//! ```text
//! %a = alloca i32    =>    %0 = alloca i32, addrspace(5)
//!                          %a = addrspacecast ptr addrspace(5) %0 to ptr
//! ```

use super::rewrite_functions;
use crate::tree::{Cast, Instruction, LocalData, Module, Opcode, Operation, TypeKind, Value};

const PRIVATE_SPACE: u32 = 5;

pub fn upgrade_allocas(module: &mut Module) {
    rewrite_functions(module, |module, function| {
        let had_locals = function.locals.len();
        for block in function.blocks.values_mut() {
            for mut instruction in std::mem::take(&mut block.instructions) {
                let is_generic = |local| {
                    let ty = &module.types[function.locals[local].ty];
                    matches!(ty, TypeKind::Pointer { address_space: 0, .. })
                };
                if let (Opcode::Alloca { .. }, Some(generic)) =
                    (&instruction.operation.opcode, instruction.result)
                    && is_generic(generic)
                {
                    let ty = module.types.pointer(PRIVATE_SPACE);
                    let private = function.locals.push(LocalData { name: None, ty });
                    let cast =
                        Operation::new(Opcode::Cast(Cast::AddrSpaceCast), &[Value::Local(private)]);
                    let cast = Instruction::new(Some(generic), cast, instruction.span);
                    instruction.result = Some(private);
                    block.instructions.push(std::mem::replace(&mut instruction, cast));
                }
                block.instructions.push(instruction);
            }
        }
        // A lifetime marker must name the `alloca` itself, and the code is right without it.
        if function.locals.len() > had_locals {
            let is_marker = |operation: &Operation| {
                matches!(operation.opcode, Opcode::Call(_))
                    && module
                        .global(operation.operands[0])
                        .is_some_and(|callee| module.name_of(callee).starts_with("llvm.lifetime."))
            };
            for block in function.blocks.values_mut() {
                block.instructions.retain(|instruction| !is_marker(&instruction.operation));
            }
        }
    });
}
