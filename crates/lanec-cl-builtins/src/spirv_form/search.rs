//! Finds the overload whose form a SPIR-V instruction has, and calls it.

use lanec_ir::{Builder, Op, Type, Value, Values};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::ImageOperands;

use super::SpirvInstruction;

use crate::table::rows;
use crate::types::size_array;
use crate::{Adaptation, Element, Encoding, Form, Opcode, Operand, Overload, Signature};

/// An operand's type, and its value if it may be a literal.
type Given = (Type, Option<u64>);
type Key = (Opcode, Type, Option<Type>, SmallVec<[Given; 4]>);

/// Caches the overloads that have been found, for one module.
#[derive(Default)]
pub(super) struct Table {
    found: FxHashMap<Key, Option<(Overload, Signature)>>,
}

impl Table {
    /// Calls the overload for an instruction, or gives `None` if the table has none.
    pub(super) fn build(
        &mut self,
        builder: &mut Builder,
        instruction: &SpirvInstruction,
    ) -> Option<Value> {
        let address_bits = builder.module.address_bits();
        let function = &builder.function;
        let literal = |value: Value| match function[value].op {
            Op::Zero => Some(0),
            _ => function
                .scalar(value)
                .filter(|scalar| !scalar.ty.is_float() || scalar.bits == 0)
                .map(|scalar| scalar.bits),
        };
        let given = instruction.operands.iter().map(|&each| (function[each].ty, literal(each)));
        let key = (instruction.opcode, instruction.result, instruction.pointee, given.collect());
        let found =
            self.found.entry(key).or_insert_with_key(|key| search(builder, key, address_bits));
        let (overload, signature) = found.as_ref()?;
        let form = overload.form()?;
        let arguments = arguments(builder, &form, signature, instruction.operands);
        let result = signature.result.ir(&mut builder.module.types, address_bits);
        let value = overload.build(builder, result, &arguments);
        Some(match form.adaptation {
            Adaptation::None => value,
            Adaptation::Truth => {
                let zero = builder.zero(result);
                builder.compare(Op::NotEqual, value, zero)
            }
            Adaptation::FirstComponent => builder.splat(value, 4),
            Adaptation::Add(number) => builder.binary_with(Op::Subtract, value, number.into()),
            Adaptation::FenceFlags => Encoding::SPIRV_FENCE.encode(builder, value),
        })
    }
}

fn search(builder: &mut Builder, key: &Key, address_bits: u32) -> Option<(Overload, Signature)> {
    let rows =
        rows().filter(|(_, row)| row.opcodes.is_some_and(|opcodes| opcodes.contains(&key.0)));
    let mut candidates =
        rows.flat_map(|(row, data)| Overload::of_row(row, data, data.choices, address_bits));
    candidates.find(|(overload, signature)| {
        fits(builder, *overload, signature, key, address_bits) == Some(true)
    })
}

fn fits(
    builder: &mut Builder,
    overload: Overload,
    signature: &Signature,
    key: &Key,
    address_bits: u32,
) -> Option<bool> {
    let form = overload.form().filter(|form| form.opcode == key.0)?;
    let types = &mut builder.module.types;
    let declared = signature.result.ir(types, address_bits);
    let result = match form.adaptation {
        Adaptation::Truth => types.with_component_type(declared, Type::BOOL),
        Adaptation::FirstComponent => types.vector(declared, 4),
        _ => declared,
    };
    let pointer = signature.parameters.iter().find(|ty| ty.pointer.is_some());
    let pointer =
        pointer.filter(|ty| matches!(ty.element, Element::Number(_)) && !signature.is_variadic);
    let mut holds = result == key.1
        && pointer.zip(key.2).is_none_or(|(ty, given)| ty.pointee(types, address_bits) == given);

    let parameters: SmallVec<[Type; 8]> =
        signature.parameters.iter().map(|ty| ty.ir(types, address_bits)).collect();
    let parameter = |index: u8| parameters[usize::from(index)];
    let mut given = key.3.iter().copied();
    for &operand in form.operands {
        let is = |given: Given, number: u32| given.1 == Some(number.into());
        holds &= match operand {
            Operand::Argument(index) => given.next()?.0 == parameter(index),
            Operand::Rest(first) => {
                let rest = &parameters[usize::from(first)..];
                given.by_ref().take(rest.len()).map(|each| each.0).eq(rest.iter().copied())
            }
            Operand::Gradient(index) => {
                let ty = given.next()?.0;
                types.component_type(ty) == Type::F32
                    && types.components(ty).next_power_of_two()
                        == types.components(parameter(index))
            }
            Operand::Truth(_) => given.next()?.0 == Type::BOOL,
            Operand::Vector(first) => {
                let ty = given.next()?.0;
                types.component_type(ty).is_int()
                    && types.components(ty) as usize == parameters.len() - usize::from(first)
            }
            Operand::Constant(number) | Operand::Literal(number) => is(given.next()?, number),
            Operand::SizeOne => is(given.next()?, 1),
            Operand::FloatZero | Operand::NoSizes => is(given.next()?, 0),
            Operand::SampledImage(image, sampler) | Operand::VmeImage(image, sampler) => {
                given.next()?.0 == parameter(image) && given.next()?.0 == parameter(sampler)
            }
            Operand::ImageMask(mask) => {
                let actual =
                    ImageOperands::from_bits(given.next().map_or(Some(0), |each| each.1)? as u32)?;
                let is_unsigned = overload.number() == crate::Number::UInt;
                (actual - ImageOperands::SIGN_EXTEND - ImageOperands::ZERO_EXTEND).bits() == mask
                    && actual.contains(ImageOperands::ZERO_EXTEND) == is_unsigned
            }
            Operand::MemoryScope(_) | Operand::Semantics(..) | Operand::Kernel(_) => {
                given.next()?.0 == Type::I32
            }
            Operand::Sizes(_) => types.part_count(given.next()?.0) == Some(form.components()),
            Operand::GroupScope => is(given.next()?, form.scope()),
            Operand::GroupOperation => is(given.next()?, form.group_operation()),
            Operand::Components => is(given.next()?, form.components()),
            Operand::RoundingMode => is(given.next()?, form.rounding_mode()),
        };
    }
    Some(holds && (given.next().is_none() || signature.is_variadic))
}

fn arguments(
    builder: &mut Builder,
    form: &Form,
    signature: &Signature,
    operands: &[Value],
) -> Values {
    let address_bits = builder.module.address_bits();
    let mut placed: SmallVec<[(u8, Value); 8]> = SmallVec::new();
    let mut operands = operands.iter().copied();
    for &operand in form.operands {
        let Some(value) = operands.next() else { break };
        match operand {
            Operand::Argument(index) | Operand::Kernel(index) => placed.push((index, value)),
            Operand::Rest(first) => {
                let count = if signature.is_variadic {
                    usize::MAX
                } else {
                    signature.parameters.len() - usize::from(first)
                };
                placed.extend(
                    std::iter::once(value)
                        .chain(operands.by_ref())
                        .take(count)
                        .map(|each| (first, each)),
                );
            }
            Operand::Gradient(index) => {
                let is_short = builder.module.types.components(builder.type_of(value)) == 3;
                placed.push((
                    index,
                    if is_short { builder.swizzle(value, &[0, 1, 2, 2]) } else { value },
                ));
            }
            Operand::Truth(index) => {
                let (one, zero) = (builder.i32(1), builder.i32(0));
                placed.push((index, builder.select(value, one, zero)));
            }
            Operand::Vector(first) => {
                let wanted = signature.parameters[usize::from(first)]
                    .ir(&mut builder.module.types, address_bits);
                let resized = builder.resize(value, wanted, false);
                placed
                    .extend(builder.parts(resized).into_iter().map(|component| (first, component)));
            }
            Operand::SampledImage(image, sampler) | Operand::VmeImage(image, sampler) => {
                placed.push((image, value));
                placed.extend(
                    operands
                        .next()
                        .filter(|_| placed.iter().all(|each| each.0 != sampler))
                        .map(|each| (sampler, each)),
                );
            }
            Operand::MemoryScope(index) => {
                let scope = Encoding::SPIRV_SCOPE.decode(builder, value);
                placed.push((index, Encoding::OPENCL_SCOPE.encode(builder, scope)));
            }
            Operand::Semantics(index, _) => {
                placed.push((index, Encoding::SPIRV_FENCE.decode(builder, value)))
            }
            Operand::Sizes(index) => {
                let array = size_array(&mut builder.module.types, address_bits, form.components());
                let local = builder.local(array);
                let sizes = builder.parts(value);
                let sizes = builder.construct(array, &sizes);
                builder.store(local, sizes);
                placed.push((index, local));
            }
            _ => {}
        }
    }
    placed.sort_by_key(|each| each.0);
    placed.into_iter().map(|each| each.1).collect()
}
