//! Turns the operations that OpenCL has as functions into calls of those.
//!
//! ```text
//! %id = builtin<LocalId>                  =>    %x = library<get_local_id> 0; ...
//! %old = atomic<Add> %p, %v, device, 0    =>    %old = library<atomic_add> %p, %v
//! ```

use lanec_cl_builtins::{Overload, raise};
use lanec_ir::{
    AddressSpace, AtomicOp, Builder, Constant, Copier, Function, GlobalData, GlobalKind, Module,
    Op, OpaqueType, Operation, Ordering, Scope, Type, TypeData, Value,
};
use lanec_opt::Lowering;

struct AsCalls;

impl Lowering for AsCalls {
    /// Nearly every kernel asks for an ID, so nothing is gained by looking first.
    fn applies(&self, _: &Module, _: &Function, _: Value) -> bool {
        true
    }

    fn lower(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        let operation = copier.source[instruction];
        let operands = copier.operands(builder, instruction);
        arithmetic(builder, &operation, &operands)
            .or_else(|| old_atomic(builder, &operation, &operands))
            .or_else(|| raise(builder, &operation, &operands))
    }
}

pub(super) fn lower(module: &mut Module) {
    for id in module.functions.keys() {
        lanec_opt::legalize(module, id, &super::SPIR, &mut AsCalls);
        lanec_opt::remove_dead_code(module, id);
    }
    for global in module.globals.keys() {
        let ty = module.globals[global].ty;
        if let GlobalKind::Variable {
            initializer: Some(mut first),
            space,
            is_constant,
            alignment,
        } = module.globals[global].kind.clone()
        {
            name_pipe_storage(module, ty, &mut first);
            module.globals[global].kind =
                GlobalKind::Variable { initializer: Some(first), space, is_constant, alignment };
        }
    }
}

fn call(
    builder: &mut Builder,
    name: &str,
    is_signed: bool,
    result: Type,
    arguments: &[Value],
) -> Option<Value> {
    Some(
        Overload::matching(builder, name, is_signed, result, arguments)?
            .call(builder, result, arguments),
    )
}

fn arithmetic(builder: &mut Builder, operation: &Operation, operands: &[Value]) -> Option<Value> {
    let (op, ty) = (operation.op, operation.ty);
    let name = match op {
        Op::SignedMin | Op::UnsignedMin => "min",
        Op::SignedMax | Op::UnsignedMax => "max",
        Op::MultiplyAdd => "mad",
        Op::RoundToZero => "trunc",
        Op::RoundToEven => "rint",
        Op::Power => "powr",
        Op::ReverseBits => "bit_reverse",
        Op::Abs
        | Op::FloatAbs
        | Op::FloatMin
        | Op::FloatMax
        | Op::FusedMultiplyAdd
        | Op::Floor
        | Op::Ceiling => op.info().name,
        _ if op == Op::SquareRoot || op.category() == lanec_ir::Category::Transcendental => {
            op.info().name
        }
        Op::Dot if builder.module.types.components(builder.type_of(operands[0])) <= 4 => "dot",

        Op::CountBits => {
            let count = call(builder, "popcount", true, builder.type_of(operands[0]), operands)?;
            return Some(builder.resize(count, Type::I32, false));
        }
        _ => return None,
    };
    call(builder, name, !matches!(op, Op::UnsignedMin | Op::UnsignedMax), ty, operands)
}

/// Uses an atomic function of OpenCL 1.x in a program older than 2.0, if its scope and ordering are
/// strong enough.
fn old_atomic(builder: &mut Builder, operation: &Operation, operands: &[Value]) -> Option<Value> {
    use AtomicOp::*;
    let (op, count) = match operation.op {
        Op::Atomic => (Some(operation.atomic_op()), 2),
        Op::CompareExchange => (None, 3),
        _ => return None,
    };
    let name = match op {
        None => "cmpxchg",
        Some(Exchange) => "xchg",
        Some(Add) => "add",
        Some(Subtract) => "sub",
        Some(And) => "and",
        Some(Or) => "or",
        Some(Xor) => "xor",
        Some(SignedMin | UnsignedMin) => "min",
        Some(SignedMax | UnsignedMax) => "max",
        _ => return None,
    };
    let (arguments, rest) = operands.split_at(count);
    let is_at_most =
        |value, most: u64| builder.function.scalar(value).is_some_and(|known| known.bits <= most);
    let is_weak = is_at_most(rest[0], Scope::Device as u64)
        && rest[1..].iter().all(|&ordering| is_at_most(ordering, Ordering::Relaxed as u64));
    let has_space = matches!(
        builder.module.types.space(builder.type_of(arguments[0])),
        Some(AddressSpace::Global | AddressSpace::Workgroup)
    );
    let prefix = if operation.ty == Type::I64 { "atom" } else { "atomic" };
    let is_old = builder.module.opencl_version.is_none_or(|version| version < 200);
    (is_old && is_weak && has_space).then(|| {
        call(
            builder,
            &format!("{prefix}_{name}"),
            !matches!(op, Some(UnsignedMin | UnsignedMax)),
            operation.ty,
            arguments,
        )
    })?
}

/// Pipe storage is the address of a variable that holds its packets' size and alignment, and its
/// capacity.
fn name_pipe_storage(module: &mut Module, ty: Type, constant: &mut Constant) {
    let Constant::Composite(parts) = constant else { return };
    if module.types[ty] != TypeData::Opaque(OpaqueType::PipeStorage) {
        return parts.iter_mut().zip(0..).for_each(|(part, index)| {
            name_pipe_storage(module, module.types.part(ty, index).unwrap_or_default(), part)
        });
    }
    let numbers = [module.simple_layout(Type::I32); 3];
    let ty = module
        .struct_layout(crate::read::PIPE_STORAGE, &numbers, false)
        .map_or(Type::VOID, |layout| layout.ty);
    let kind = GlobalKind::Variable {
        space: AddressSpace::Global,
        initializer: Some(constant.clone()),
        is_constant: false,
        alignment: 4,
    };
    let global = module.globals.push(GlobalData {
        name: "pipe_storage".into(),
        ty,
        kind,
        span: lanec_source::Span::NONE,
    });
    *constant = Constant::Address { global, byte_offset: 0 };
}
