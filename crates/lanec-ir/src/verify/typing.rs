//! The types of one instruction: first the table's patterns, then what patterns cannot say.

use smallvec::SmallVec;

use super::{Checked, require};
use crate::*;

pub(crate) fn check(
    module: &Module,
    function: &Function,
    operation: &Operation,
    operands: &[Value],
) -> Checked {
    let info = operation.op.info();
    let types = &module.types;
    let operands: SmallVec<[Type; 8]> = operands.iter().map(|&each| function[each].ty).collect();
    let (fixed, is_variadic) = match info.operands {
        [fixed @ .., Pattern::Rest] => (fixed, true),
        fixed => (fixed, false),
    };
    require(
        operands.len() == fixed.len() || is_variadic && operands.len() > fixed.len(),
        "wrong number of operands",
    )?;
    require(!operands.contains(&Type::VOID), "an operand has no value")?;

    let fits = |pattern: Pattern, ty: Type| {
        let component = types.component_type(ty);
        match pattern {
            Pattern::Any | Pattern::Rest => true,
            Pattern::Void => ty == Type::VOID,
            Pattern::Bool => ty == Type::BOOL,
            Pattern::I32 => ty == Type::I32,
            Pattern::F32 => ty == Type::F32,
            Pattern::Int => ty.is_int(),
            Pattern::Float => ty.is_float(),
            Pattern::Bools => component == Type::BOOL,
            Pattern::Ints => component.is_int(),
            Pattern::Floats => component.is_float(),
            Pattern::Bits => component.is_int() || component == Type::BOOL,
            Pattern::Numbers => component.is_scalar(),
            Pattern::Pointer => types.space(ty).is_some(),
            Pattern::Handle => {
                types.is_handle(ty) || matches!(types[ty], crate::TypeData::Spirv(_))
            }
            Pattern::Same => ty == operation.ty,
            Pattern::First => ty == operands[0],
        }
    };
    if !fits(info.result, operation.ty) {
        return Err(format!("the result is not {:?}", info.result));
    }
    if let Some(index) = fixed.iter().zip(&operands).position(|(&pattern, &ty)| !fits(pattern, ty))
    {
        return Err(format!("operand {index} is not {:?}", fixed[index]));
    }
    let components_agree =
        operands.iter().all(|&ty| types.components(ty) == types.components(operation.ty));
    require(
        components_agree || !info.traits.contains(Traits::COMPONENTWISE),
        "its operands and result differ in components",
    )?;
    for (kind, word) in info.fields.iter().map(|field| field.kind()).zip(operation.immediates.0) {
        match kind {
            Immediate::Named(names) => {
                require((word as usize) < names.len(), "an immediate is out of range")?
            }
            Immediate::ImageMask => {
                require(word.count_ones() as usize + 1 == operands.len(), "the mask is wrong")?
            }
            _ => {}
        }
    }
    require(
        particular_rule(module, function, operation, &operands),
        "its types do not fit together",
    )
}

fn particular_rule(
    module: &Module,
    function: &Function,
    operation: &Operation,
    operands: &[Type],
) -> bool {
    let (types, ty, [first, second]) = (&module.types, operation.ty, operation.immediates.0);
    let part = |whole: Type, index: u32| {
        types.part(whole, index).filter(|_| Some(index) < types.part_count(whole))
    };
    let component_bits = |ty: Type| types.component_type(ty).bits();
    let buffer =
        || if let TypeData::Buffer(buffer) = types[operands[0]] { Some(buffer.kind) } else { None };
    match operation.op {
        Op::Scalar => ty.is_scalar() && Scalar::new(ty, operation.bits()).bits == operation.bits(),
        Op::Zero => !types.component_type(ty).is_scalar(),
        Op::Address => module.globals[operation.global()].kind.space() == types.space(ty),
        Op::Specialized => {
            matches!(module.globals[operation.global()].kind, GlobalKind::Specialization { .. })
        }
        Op::Construct | Op::Composite => {
            types.part_count(ty) == Some(operands.len() as u32)
                && operands
                    .iter()
                    .zip(0..)
                    .all(|(&operand, index)| part(ty, index) == Some(operand))
        }
        Op::Extract => part(operands[0], first) == Some(ty),
        Op::Insert => part(ty, first) == Some(operands[1]),
        Op::Swizzle => {
            let picks = |position| {
                part(operands[0], operation.components().get(position).into()) == part(ty, 0)
            };
            types.components(ty) > 1 && (0..types.components(ty)).all(picks)
        }
        Op::ExtractComponent | Op::Dot => part(operands[0], 0) == Some(ty),
        Op::InsertComponent => part(ty, 0) == Some(operands[1]),
        Op::Select => !types.is_aggregate(ty),
        Op::Truncate => component_bits(ty) < component_bits(operands[0]),
        Op::ZeroExtend | Op::SignExtend => component_bits(ty) > component_bits(operands[0]),
        Op::FloatConvert => ty != operands[0],
        Op::Bitcast => {
            let size = |ty| component_bits(ty) * types.components(ty);
            size(ty) == size(operands[0])
                && component_bits(ty) > 1
                && component_bits(operands[0]) > 1
        }
        Op::CountBits | Op::LowestBit | Op::UnsignedHighestBit | Op::SignedHighestBit => {
            component_bits(ty) == 32
        }
        Op::PackHalf | Op::UnpackHalf => {
            component_bits(ty) == 32 && component_bits(operands[0]) == 32
        }
        Op::Member => {
            matches!(&types[operation.accessed_type()], TypeData::Struct(s) if (second as usize) < s.members.len())
        }
        Op::Element => {
            matches!(types[operation.accessed_type()], TypeData::Array(_) | TypeData::Vector(..))
        }
        Op::Contents => buffer()
            .is_some_and(|kind| kind != BufferKind::Bytes && Some(kind.space()) == types.space(ty)),
        Op::ByteAddress => {
            buffer() == Some(BufferKind::Bytes) && types.space(ty) == Some(AddressSpace::Storage)
        }
        Op::Resource => {
            let global = &module.globals[operation.global()];
            let GlobalKind::Resource(resource) = &global.kind else { return false };
            global.ty == ty
                && operands
                    == if resource.count == ResourceCount::One { &[][..] } else { &[Type::I32] }
        }
        Op::Spirv => (operation.index() as usize) < module.spirv_instructions.len(),
        Op::Return => {
            operands == (function.result != Type::VOID).then_some(function.result).as_slice()
        }
        Op::Call => {
            let callee = &module.functions[operation.callee()];
            callee.result == ty
                && callee
                    .parameters()
                    .iter()
                    .map(|&each| callee[each].ty)
                    .eq(operands.iter().copied())
        }
        _ => true,
    }
}
