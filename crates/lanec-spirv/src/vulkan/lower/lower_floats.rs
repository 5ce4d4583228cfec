//! Float operations that Vulkan lacks at some widths.

use lanec_ir::{Builder, Op, Operation, Type, Value, Values};

/// Direct3D has these only in single precision too, so shaders expect no more.
pub(super) fn in_single_precision(
    builder: &mut Builder,
    operation: Operation,
    operands: &[Value],
) -> Value {
    let singles: Values =
        operands.iter().map(|&each| builder.convert(Op::FloatConvert, each, Type::F32)).collect();
    let result =
        builder.instruction(Operation { ty: builder.type_of(singles[0]), ..operation }, &singles);
    builder.emit(Op::FloatConvert, operation.ty, &[result])
}
