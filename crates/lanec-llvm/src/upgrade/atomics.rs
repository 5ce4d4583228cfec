//! Replaces AMD's retired atomic intrinsics by `atomicrmw`.
//!
//! ```text
//! %old = call i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1) %p, i32 9, i32 ORDERING, i32 SCOPE, i1 VOLATILE)
//! %old = atomicrmw uinc_wrap ptr addrspace(1) %p, i32 9 syncscope("agent") seq_cst, align 4, !amdgpu.no.fine...
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Warning, rewrite_functions};
use crate::tree::*;

const LOCAL_DATA_SHARE: u32 = 3;

pub(super) fn upgrade(module: &mut Module) -> Vec<Warning> {
    let retired: FxHashMap<Global, AtomicOperator> = module
        .order
        .iter()
        .filter_map(|&global| Some((global, replacement(module, global)?)))
        .collect();
    if retired.is_empty() {
        return Vec::new();
    }
    let mut upgrader = Upgrader { retired, empty_node: None, warnings: Vec::new() };
    rewrite_functions(module, |module, function| upgrader.function(module, function));
    module.order.retain(|global| !upgrader.retired.contains_key(global));
    upgrader.warnings
}

fn replacement(module: &Module, global: Global) -> Option<AtomicOperator> {
    const RETIRED: [(&str, AtomicOperator); 5] = [
        ("atomic.inc", AtomicOperator::IncrementWrap),
        ("atomic.dec", AtomicOperator::DecrementWrap),
        ("ds.fadd", AtomicOperator::FAdd),
        ("ds.fmin", AtomicOperator::FMin),
        ("ds.fmax", AtomicOperator::FMax),
    ];
    let name = module.name_of(global).strip_prefix("llvm.amdgcn.")?;
    let is_named = |stem| {
        name.strip_prefix(stem)
            .is_some_and(|suffix: &str| suffix.is_empty() || suffix.starts_with('.'))
    };
    RETIRED.into_iter().find(|&(stem, _)| is_named(stem)).map(|(_, operator)| operator)
}

/// Decodes an ordering by LLVM's own numbering. One that is invalid or not constant counts as the
/// strongest.
fn ordering(operand: Option<i128>) -> Ordering {
    match operand {
        Some(2) => Ordering::Monotonic,
        Some(4) => Ordering::Acquire,
        Some(5) => Ordering::Release,
        Some(6) => Ordering::AcquireRelease,
        _ => Ordering::SequentiallyConsistent,
    }
}

struct Upgrader {
    retired: FxHashMap<Global, AtomicOperator>,
    empty_node: Option<Node>,
    warnings: Vec<Warning>,
}

impl Upgrader {
    fn function(&mut self, module: &mut Module, function: &mut Function) {
        let mut dropped = FxHashSet::default();
        for &block in &function.layout {
            let instructions = &mut function.blocks[block].instructions;
            for instruction in std::mem::take(instructions) {
                let Some((callee, operator)) = self.retired_callee(module, &instruction.operation)
                else {
                    instructions.push(instruction);
                    continue;
                };
                if self
                    .replace(module, &instruction, operator, &mut function.locals, instructions)
                    .is_none()
                {
                    let name = module.name_of(callee);
                    let message = format!(
                        "dropped a malformed call of `{name}`: it takes a pointer and a value of its result's type"
                    );
                    self.warnings.push(Warning { span: instruction.span, message });
                    dropped.extend(instruction.result);
                }
            }
        }
        let instructions = function.blocks.values_mut().flat_map(|block| &mut block.instructions);
        for operand in instructions.flat_map(|instruction| &mut instruction.operation.operands) {
            if let Value::Local(local) = *operand
                && dropped.contains(&local)
            {
                *operand = Value::Constant(
                    module.constant(function.locals[local].ty, ConstantKind::Poison),
                );
            }
        }
    }

    fn retired_callee(
        &self,
        module: &Module,
        operation: &Operation,
    ) -> Option<(Global, AtomicOperator)> {
        let Opcode::Call(_) = operation.opcode else { return None };
        let callee = module.global(operation.operands[0])?;
        Some((callee, *self.retired.get(&callee)?))
    }

    /// Appends the instructions that replace `call`, or gives `None` if the call is malformed.
    fn replace(
        &mut self,
        module: &mut Module,
        call: &Instruction,
        operator: AtomicOperator,
        locals: &mut Locals,
        out: &mut Vec<Instruction>,
    ) -> Option<()> {
        let [_, pointer, value, ref options @ ..] = call.operation.operands[..] else {
            return None;
        };
        let TypeKind::Pointer { address_space, .. } = module.types[module.type_of(pointer, locals)]
        else {
            return None;
        };
        let ty = module.type_of(value, locals);
        let result = call.result.filter(|&result| locals[result].ty == ty)?;
        let stored =
            match (operator.is_float(), module.types.scalar(ty), module.types.vector_length(ty)) {
                (true, TypeKind::Float(_), _) | (false, TypeKind::Integer(_), None) => ty,
                // Pairs of bfloat were passed as integers.
                (true, TypeKind::Integer(16), length @ Some(_)) => {
                    let bfloat = module.types.intern(TypeKind::Float(FloatType::BFloat));
                    module.types.vector_or_scalar(length, bfloat)
                }
                _ => return None,
            };
        let align = Some(Align::new(module.types.bits(ty).filter(|bits| bits % 8 == 0)? / 8)?);
        let ordering = ordering(options.first().and_then(|&operand| module.integer(operand)));
        // The scope operand never had an effect; the instructions always acted on the whole agent.
        let atomicity = Some(Atomicity { scope: Some(module.symbols.intern("agent")), ordering });
        let is_volatile = options.get(2).is_some_and(|&operand| module.integer(operand) != Some(0));

        let bitcast = |from, to| {
            Instruction::new(
                Some(to),
                Operation::new(Opcode::Cast(Cast::Bitcast), &[from]),
                call.span,
            )
        };
        let (mut operand, mut old) = (value, result);
        if stored != ty {
            let converted = locals.push(LocalData { name: None, ty: stored });
            out.push(bitcast(value, converted));
            (operand, old) =
                (Value::Local(converted), locals.push(LocalData { name: None, ty: stored }));
        }
        let mut operation = Operation::new(
            Opcode::AtomicUpdate(operator, Access { align, atomicity }),
            &[pointer, operand],
        );
        operation.flags.set(Flags::VOLATILE, is_volatile);
        let mut update = Instruction::new(Some(old), operation, call.span);
        if address_space != LOCAL_DATA_SHARE {
            let node =
                *self.empty_node.get_or_insert_with(|| module.nodes.push(NodeData::default()));
            update.attachments.push(Attachment {
                kind: module.symbols.intern("amdgpu.no.fine.grained.memory"),
                node,
            });
        }
        out.push(update);
        if stored != ty {
            // Both casts are numbered, as LLVM numbers them.
            locals[result].name = None;
            out.push(bitcast(Value::Local(old), result));
        }
        Some(())
    }
}
