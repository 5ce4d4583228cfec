//! Kernels made with `lanec::build`.

use lanec::build::{Atomic, Binary, Facts, Kernel, Module, Ordering, Scope, Type};
use lanec::{Compiler, Emit, Error, FloatMode, Options, Source};

use crate::{Project, assert_contains};

/// Uses each kind of statement, and divides once in each float mode.
fn everything(kernel: &mut Kernel) -> Result<(), Error> {
    let input = kernel.buffer("input", Type::F32, Facts::new().read_only().aligned(64).dereferenceable(256))?;
    let output = kernel.buffer("output", Type::F32, Facts::new().unaliased())?;
    let (counts, limit) = (kernel.buffer("counts", Type::U32, Facts::new())?, kernel.parameter("limit", Type::U32)?);
    let (id, local, shared) = (kernel.global_id(0)?, kernel.local_id(0)?, kernel.shared(Type::F32, 256)?);
    let (zero, one) = (kernel.integer(Type::U32, 0)?, kernel.integer(Type::U32, 1)?);
    let (round, value, divisor) = (kernel.variable(zero)?, kernel.load(input, id)?, kernel.convert(limit, Type::F32)?);
    let exact = kernel.binary(Binary::Divide, value, divisor)?;
    kernel.store(shared, local, exact)?;
    kernel.barrier();
    kernel.set_float_mode(FloatMode::Relaxed)?;
    let first = kernel.load(shared, zero)?;
    let relaxed = kernel.binary(Binary::Divide, first, value)?;
    kernel.store(output, id, relaxed)?;
    kernel.while_loop(
        |kernel| kernel.load(round, zero).and_then(|done| kernel.binary(Binary::Less, done, limit)),
        |kernel| {
            let done = kernel.load(round, zero)?;
            kernel.atomic(Atomic::IncrementWrap, counts, done, limit, Ordering::Release, Scope::Group)?;
            kernel.binary(Binary::Add, done, one).and_then(|next| kernel.store(round, zero, next))
        },
    )
}

#[test]
fn a_built_kernel_compiles_for_both_targets() {
    let (mut module, project) = (Module::new(), Project::with(&[]));
    module.kernel("everything", everything).unwrap();
    let compile = |target: &str, emit| {
        let options = Options::new(target.parse().unwrap()).emit(emit);
        Compiler::new().compile(&Source::module(&module), &options).unwrap().into_bytes()
    };
    let text = String::from_utf8(compile("gfx1100", Emit::Llvm)).unwrap();
    let parts =
        ["align 64 dereferenceable(256)", "noalias", "fdiv float", "fdiv nsz arcp float", "atomicrmw uinc_wrap"];
    parts.iter().for_each(|part| assert_contains(&text, part));
    assert_eq!(text.matches("dereferenceable").count(), 1);
    assert!(compile("gfx1100", Emit::Binary).starts_with(b"\x7fELF"));
    project.write("built.spv", compile("opencl", Emit::Binary));
    project.validated("built.spv", "spv1.4");
}

#[test]
fn misuse_is_an_error() {
    let refuses = |message: &str, define: fn(&mut Kernel) -> Result<(), Error>| {
        assert_contains(&Module::new().kernel("k", define).unwrap_err().to_string(), message);
    };
    refuses("no axis 3", |kernel| kernel.global_id(3).map(drop));
    refuses("-1 is no integer", |kernel| kernel.integer(Type::U32, -1).map(drop));
    refuses("expected a value of type `U64`", |kernel| {
        let (id, half) = (kernel.global_id(0)?, kernel.float(Type::F32, 0.5)?);
        kernel.binary(Binary::Add, id, half).map(drop)
    });
    refuses("read-only", |kernel| {
        let (id, input) = (kernel.global_id(0)?, kernel.buffer("input", Type::U64, Facts::new().read_only())?);
        kernel.store(input, id, id)
    });
    refuses("outside the branch", |kernel| {
        let (id, size, mut inner) = (kernel.global_id(0)?, kernel.parameter("size", Type::U64)?, None);
        let is_inside = kernel.binary(Binary::Less, id, size)?;
        kernel.if_else(
            is_inside,
            |kernel| kernel.binary(Binary::Add, id, size).map(|sum| inner = Some(sum)),
            |_| Ok(()),
        )?;
        kernel.variable(inner.unwrap()).map(drop)
    });
}
