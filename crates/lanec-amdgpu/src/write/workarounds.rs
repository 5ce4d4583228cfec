//! Keeps a module away from code that LLVM 22 miscompiles or crashes on.

use lanec_ir::{
    Action, Builder, Copier, Function, Module, Op, Operation, Operations, TargetDescription, Type,
    TypeData, Value, Values,
};
use lanec_opt::Lowering;

/// LLVM may turn a local array of up to so many bytes into a vector in registers.
const MOST_PROMOTED_BYTES: i64 = 128;

/// The machine has no vectors of booleans, and LLVM's scalariser would leave them whole.
const WITHOUT_BOOLEAN_VECTORS: TargetDescription = {
    use Op::*;
    let tests = [
        Equal,
        NotEqual,
        SignedLess,
        SignedLessEqual,
        UnsignedLess,
        UnsignedLessEqual,
        FloatEqual,
        FloatNotEqual,
        FloatLess,
        FloatLessEqual,
    ];
    let operations = Operations::NATIVE.with(Action::Scalarize, &tests).with_types(
        Action::Scalarize,
        &[Select, And, Or, Xor, Not],
        &[Type::BOOL],
    );
    TargetDescription { operations, ..TargetDescription::BASIC }
};

pub(super) fn apply(module: &mut Module) {
    for id in module.functions.keys() {
        lanec_opt::legalize(module, id, &WITHOUT_BOOLEAN_VECTORS, &mut ZeroedLocals);
        lanec_opt::legalize(module, id, &TargetDescription::BASIC, &mut RejoinedHalves);
    }
}

/// Fills small local arrays with zeros. Where such a vector has a component that is never set, as
/// padding is not, LLVM's register coalescer leaves invalid code and later passes crash.
struct ZeroedLocals;

impl Lowering for ZeroedLocals {
    fn applies(&self, module: &Module, function: &Function, instruction: Value) -> bool {
        let local = &function[instruction];
        local.op == Op::Local
            && matches!(module.types[local.accessed_type()], TypeData::Array(_))
            && (1..=MOST_PROMOTED_BYTES).contains(&module.types.size(local.accessed_type()))
    }

    fn lower(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        if !self.applies(builder.module, copier.source, instruction) {
            return None;
        }
        let local = copier.source[instruction];
        let bytes = builder.module.types.size(local.accessed_type()) as u32;
        let unit = if bytes.is_multiple_of(4) { Type::I32 } else { Type::I8 };
        let units = builder.module.types.array(unit, bytes * 8 / unit.bits());
        let zeros = builder.zero(units);
        let address = builder.instruction(local, &[]);
        builder.instruction(
            Operation::new(Op::Store, Type::VOID).with_alignment(1),
            &[address, zeros],
        );
        Some(address)
    }
}

/// Takes each 64-bit `x | y` apart and joins it again. After selection LLVM folds `x | -1` to `x`
/// where the -1 is half of `y`. This way it finds such a half earlier, or else undoes the detour.
struct RejoinedHalves;

impl Lowering for RejoinedHalves {
    fn applies(&self, module: &Module, function: &Function, instruction: Value) -> bool {
        let is_constant = |&operand: &Value| function.splat_scalar(operand).is_some();
        function[instruction].op == Op::Or
            && module.types.component_type(function[instruction].ty) == Type::I64
            && !function.operands(instruction).iter().any(is_constant)
    }

    fn lower(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        if !self.applies(builder.module, copier.source, instruction) {
            return None;
        }
        let operands = copier.operands(builder, instruction);
        let count = builder.module.types.components(copier.source[instruction].ty);
        let components = (0..count).map(|index| {
            let [x, y] = [0, 1].map(|at| builder.extract(operands[at], index));
            let low = builder.binary(Op::Or, x, y);
            let high = builder.binary_with(Op::UnsignedShiftRight, low, 32);
            let halves = [low, high].map(|half| builder.resize(half, Type::I32, false));
            let halves = builder.vector(&halves);
            builder.bitcast(halves, Type::I64)
        });
        let components: Values = components.collect();
        Some(builder.vector(&components))
    }
}
