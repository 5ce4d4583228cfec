use lanec_ir::*;

fn fold(op: Op, result: Type, operands: &[Scalar]) -> Option<u64> {
    let mut module = Module::default();
    let mut builder = Builder::new(&mut module, Function::default());
    let operands: Vec<Value> = operands.iter().map(|&operand| builder.scalar(operand)).collect();
    let value = builder.emit(op, result, &operands);
    builder.function.scalar(value).map(|scalar| scalar.bits)
}

fn int(ty: Type, value: i64) -> Scalar {
    Scalar::new(ty, value as u64)
}

#[test]
fn integers_wrap_at_their_own_width() {
    assert_eq!(fold(Op::Add, Type::I8, &[int(Type::I8, 200), int(Type::I8, 100)]), Some(44));
    assert_eq!(
        fold(Op::SignedShiftRight, Type::I16, &[int(Type::I16, -8), int(Type::I16, 1)]),
        Some(0xfffc)
    );
    assert_eq!(
        fold(Op::SignedRemainder, Type::I32, &[int(Type::I32, -7), int(Type::I32, 2)]),
        Some(0xffff_ffff)
    );
    assert_eq!(fold(Op::ReverseBits, Type::I16, &[int(Type::I16, 1)]), Some(0x8000));
    assert_eq!(fold(Op::SignedHighestBit, Type::I32, &[int(Type::I64, -5)]), Some(2));
    assert_eq!(fold(Op::LowestBit, Type::I32, &[int(Type::I32, 0)]), Some(0xffff_ffff));
}

#[test]
fn undefined_divisions_are_left_alone() {
    assert_eq!(fold(Op::UnsignedDivide, Type::I32, &[int(Type::I32, 1), int(Type::I32, 0)]), None);
    assert_eq!(
        fold(Op::SignedDivide, Type::I64, &[int(Type::I64, i64::MIN), int(Type::I64, -1)]),
        None
    );
}

#[test]
fn conversions_round_once_and_to_even() {
    let just_above_a_tie = Scalar::from_float(Type::F64, 1.0 + 2f64.powi(-11) + 2f64.powi(-40));
    assert_eq!(fold(Op::FloatConvert, Type::F16, &[just_above_a_tie]), Some(0x3c01));
    assert_eq!(
        fold(Op::PackHalf, Type::I32, &[Scalar::from_float(Type::F32, 1.0 + 2f64.powi(-11))]),
        Some(0x3c00)
    );
    let wide = int(Type::I64, (1 << 60) + (1 << 36) + 1);
    assert_eq!(fold(Op::SignedToFloat, Type::F32, &[wide]), Some(0x5d80_0001));
    assert_eq!(
        fold(Op::RoundToEven, Type::F32, &[Scalar::from_float(Type::F32, 2.5)]),
        Some(2f32.to_bits().into())
    );
    assert_eq!(
        fold(Op::FloatToUnsigned, Type::I32, &[Scalar::from_float(Type::F32, -3.0)]),
        Some(0)
    );
}

#[test]
fn components_are_followed_through_swizzles_and_casts() {
    let mut module = Module::default();
    let mut builder = Builder::new(&mut module, Function::default());
    let ty = builder.module.types.vector(Type::I32, 4);
    let vector = builder.parameter(ty);
    let reversed = builder.swizzle(vector, &[3, 2, 1, 0]);
    assert_eq!(builder.swizzle(reversed, &[3, 2, 1, 0]), vector);

    let halves = [1, 2].map(|word| builder.i32(word));
    let pair = builder.vector(&halves);
    let whole = builder.bitcast(pair, Type::I64);
    assert_eq!(builder.function.scalar(whole), Some(int(Type::I64, 0x2_0000_0001)));
}
