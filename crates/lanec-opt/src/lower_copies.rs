//! Turns short byte copies to or from a local into loads and stores of the local's own parts,
//! padding included.
//!
//! ```text
//! %pair = local<{f32, i32}>             %a: f32 = load %source; %b: i32 = load %source + 4
//! copy_bytes %pair, %source, 8    =>    store %pair, %a; store %pair + 4, %b
//! ```

use lanec_ir::{
    Builder, Copier, Flags, Function, FunctionId, Module, Op, Operation, Region, Type, Types, Value,
};
use lanec_ir::{Values, rewrite_function};

use crate::analysis::memory::without_constant_steps;

const LONGEST_COPY: u64 = 256;

pub(crate) fn lower_copies(module: &mut Module, id: FunctionId) {
    if module.has_logical_pointers() {
        return;
    }
    let function = &module.functions[id];
    let mut has_work = false;
    function.walk(Region::BODY, &mut |each| {
        has_work |= chunks(&module.types, function, each).is_some()
    });
    if !has_work {
        return;
    }
    rewrite_function(module, id, &mut |copier: &mut Copier, builder: &mut Builder, copy: Value| {
        let chunks = chunks(&builder.module.types, copier.source, copy)?;
        let operands = copier.operands(builder, copy);
        let alignments = [copier.source[copy].alignment(), copier.source[copy].source_alignment()];
        let access =
            |builder: &mut Builder, op, ty, side: usize, offset: i64, stored: Option<Value>| {
                let count = builder.int(Type::I32, offset as u64);
                let step = Operation::new(Op::Offset, builder.type_of(operands[side]))
                    .with_accessed_type(Type::I8);
                let operands: Values = [builder.instruction(step, &[operands[side], count])]
                    .into_iter()
                    .chain(stored)
                    .collect();
                let alignment = 1 << (alignments[side].max(1) | offset as u32).trailing_zeros();
                builder.instruction(Operation::new(op, ty).with_alignment(alignment), &operands)
            };
        for (offset, ty) in chunks {
            let value = access(builder, Op::Load, ty, 1, offset, None);
            access(builder, Op::Store, Type::VOID, 0, offset, Some(value));
        }
        Some(copy)
    });
}

/// The offsets and types of the accesses that do the work of a copy.
fn chunks(types: &Types, function: &Function, copy: Value) -> Option<Vec<(i64, Type)>> {
    let (Op::CopyBytes, &[target, source, count]) = (function[copy].op, function.operands(copy))
    else {
        return None;
    };
    let count = function.scalar(count).filter(|count| count.bits <= LONGEST_COPY)?.bits as i64;
    let (whole, start) =
        [target, source].into_iter().find_map(|side| place_in_local(types, function, side))?;
    if function[copy].flags.contains(Flags::VOLATILE) {
        return None;
    }
    let mut chunks = Vec::new();
    let mut offset = 0;
    while offset < count {
        let fits =
            |&ty: &Type| offset + types.size(ty) <= count && types.component_type(ty) != Type::BOOL;
        let ty = leaf_at(types, whole, start + offset).filter(fits).unwrap_or_else(|| {
            let is_aligned = |ty: &Type| (start + offset) % types.size(*ty) == 0;
            [Type::I32, Type::I16].into_iter().filter(is_aligned).find(fits).unwrap_or(Type::I8)
        });
        chunks.push((offset, ty));
        offset += types.size(ty);
    }
    Some(chunks)
}

/// The type of the local that a pointer points into, and the offset there.
fn place_in_local(types: &Types, function: &Function, pointer: Value) -> Option<(Type, i64)> {
    let (pointer, offset) = without_constant_steps(types, function, pointer);
    (function[pointer].op == Op::Local).then(|| (function[pointer].accessed_type(), offset))
}

/// The scalar, vector or pointer that starts at `offset`.
fn leaf_at(types: &Types, mut ty: Type, mut offset: i64) -> Option<Type> {
    while offset != 0 || types.is_aggregate(ty) {
        let (start, part) = types.placed_part(ty, types.part_at(ty, offset)?);
        (ty, offset) = (part, offset - start);
    }
    Some(ty)
}
