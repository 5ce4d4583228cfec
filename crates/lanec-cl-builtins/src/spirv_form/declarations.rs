//! SPIR-V's image types, execution modes and built-in variables, which LLVM IR spells with the same
//! numbers.

use lanec_ir::{Access, Builder, Dimension, ImageType, Modes, NumberKind, Op, Type, Types, Value};
use spirv::{BuiltIn, ExecutionMode};

use super::{Opcode, builtin_of_variable};
use crate::table::rows;
use crate::{ImageKind, Overload};

/// The image dimensions, by SPIR-V's numbers:
/// <https://registry.khronos.org/SPIR-V/specs/unified1/SPIRV.html#Dim>.
const DIMENSIONS: [(u32, Dimension); 4] =
    [(0, Dimension::D1), (1, Dimension::D2), (2, Dimension::D3), (5, Dimension::Buffer)];

/// Reads the literals of `OpTypeImage`. Gives `None` unless OpenCL has such an image.
pub fn image_of_operands(literals: &[u32]) -> Option<ImageType> {
    let &[dimension, depth, arrayed, multisampled, _, _, ref access @ ..] = literals else {
        return None;
    };
    let image = ImageType {
        dimension: DIMENSIONS.iter().find(|row| row.0 == dimension)?.1,
        depth: depth == 1,
        arrayed: arrayed == 1,
        multisampled: multisampled == 1,
        access: Access::from_index(access.first().copied().unwrap_or(0))
            .filter(|&access| access <= Access::ReadWrite)?,
        ..ImageType::default()
    };
    ImageKind::of(&image).map(|_| image)
}

pub fn image_operands(image: &ImageType) -> [u32; 7] {
    let dimension = DIMENSIONS.iter().find(|row| row.1 == image.dimension).map_or(1, |row| row.0);
    [
        dimension,
        image.depth.into(),
        image.arrayed.into(),
        image.multisampled.into(),
        0,
        0,
        image.access as u32,
    ]
}

/// Records an execution mode, and drops hints. Gives `None` for a mode that is malformed, or that
/// changes what a kernel does and cannot be carried.
pub fn apply_execution_mode(
    types: &mut Types,
    modes: &mut Modes,
    mode: u32,
    literals: &[u32],
) -> Option<()> {
    use ExecutionMode::*;
    match ExecutionMode::from_u32(mode)? {
        LocalSize | LocalSizeId => modes.group_size = Some(literals.try_into().ok()?),
        LocalSizeHint | LocalSizeHintId => modes.group_size_hint = Some(literals.try_into().ok()?),
        SubgroupSize => modes.wave_size = Some([*literals.first()?; 3]),
        VecTypeHint => {
            let scalars =
                [Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64];
            let scalar = *scalars.get(*literals.first()? as usize & 0xffff)?;
            let components = literals[0] >> 16;
            let kind = if scalar.is_float() { NumberKind::Float } else { NumberKind::Signed };
            modes.vector_type_hint =
                Some(((components <= 16).then(|| types.vector(scalar, components.max(1)))?, kind));
        }
        Initializer
        | Finalizer
        | DenormFlushToZero
        | RoundingModeRTZ
        | RoundingModeRTPINTEL
        | RoundingModeRTNINTEL
        | FloatingPointModeALTINTEL => return None,
        _ => {}
    }
    Some(())
}

/// Whether a mode asks for something that [`apply_execution_mode`] does not record. The readers
/// take float freedoms from each instruction alone, so the modes about those hold anyway.
pub fn drops_execution_mode(mode: u32) -> bool {
    use ExecutionMode::*;
    let recorded =
        [LocalSize, LocalSizeId, LocalSizeHint, LocalSizeHintId, SubgroupSize, VecTypeHint];
    !recorded.iter().chain(&[ContractionOff, FPFastMathDefault]).any(|&kept| kept as u32 == mode)
}

/// The value of a built-in variable, or of one of its components, as integers of the type `ty`.
pub fn read_variable(
    builder: &mut Builder,
    variable: BuiltIn,
    ty: Type,
    component: Option<Value>,
) -> Option<Value> {
    let (row, _) = rows()
        .find(|(_, row)| row.opcodes.is_some_and(|each| each[0] == Opcode::Variable(variable)))?;
    let overload = Overload { row, variant: Default::default() };
    let address_bits = builder.module.address_bits();
    let signature = overload.signature(address_bits);
    let types = &mut builder.module.types;
    let declared = signature.result.ir(types, address_bits);
    let whole = if signature.parameters.is_empty() { declared } else { types.vector(declared, 3) };
    let scalar = types.component_type(whole);
    let wanted = Some(types.component_type(ty)).filter(|component| component.is_int())?;
    let mut value = match builtin_of_variable(variable) {
        Some(builtin) => builder.builtin(builtin, whole),
        None => overload.call(builder, whole, &[]),
    };
    if let Some(component) = component {
        value = builder.try_emit(Op::ExtractComponent, scalar, &[value, component])?;
    }
    Some(builder.resize(value, wanted, false)).filter(|&value| builder.type_of(value) == ty)
}
