//! Kernels made with `lanec::build`: what AMDGPU makes of their facts, and misuse.

use lanec::build::{Atomic, Binary, Facts, Kernel, Module, Ordering, Scope, Type, Unary};
use lanec::{Compiler, Emit, Error, FloatMode, Options, Source};

use crate::amdgpu::assert_only_first;
use crate::{Project, assert_contains};

/// The LLVM IR and the machine code for gfx1100, of a kernel that also makes valid SPIR-V.
fn compiled(define: impl FnOnce(&mut Kernel) -> Result<(), Error>) -> (String, String) {
    let (mut module, project) = (Module::new(), Project::with(&[]));
    module.kernel("k", define).unwrap();
    let compile = |target: &str, emit| {
        let options = Options::new(target.parse().unwrap()).emit(emit);
        Compiler::new().compile(&Source::module(&module), &options).unwrap().into_bytes()
    };
    project.write("built.spv", compile("opencl", Emit::Binary));
    project.validated("built.spv", "spv1.4");
    [Emit::Llvm, Emit::Assembly]
        .map(|emit| String::from_utf8(compile("gfx1100", emit)).unwrap())
        .into()
}

/// Divides an element at an index that differs between lanes by 7.
fn reading(facts: Facts) -> (String, String) {
    compiled(|kernel| {
        let (input, output) = (
            kernel.buffer("input", Type::U32, facts)?,
            kernel.buffer("output", Type::U32, Facts::new())?,
        );
        let (id, seven) = (kernel.local_id(0)?, kernel.integer(Type::U32, 7)?);
        let value = kernel.load(input, id)?;
        kernel
            .binary(Binary::Divide, value, seven)
            .and_then(|quotient| kernel.store(output, id, quotient))
    })
}

#[test]
fn each_fact_is_told_only_if_it_was_promised() {
    let (none, plain) = (Facts::new(), reading(Facts::new()));
    for (facts, told) in [
        (none.aligned(64), "align 64"),
        (none.dereferenceable(256), "dereferenceable(256)"),
        (none.unaliased(), "noalias"),
        (none.strictly_typed(), "!tbaa"),
        (none.read_only(), "align 4, !invariant.load"),
        (none.uniform(), "!amdgpu.uniform"),
        (none.range(3..=99), "!{i32 3, i32 100}"),
    ] {
        assert_only_first(told, &reading(facts).0, &plain.0);
    }
    assert_only_first("global_load_b32", &plain.1, &reading(none.read_only().uniform()).1);
    assert_only_first("v_mul_hi_u32", &plain.1, &reading(none.range(0..=6)).1);
    assert_eq!(reading(none.range(0..=u32::MAX.into())).0, plain.0);
}

#[test]
fn a_number_may_have_a_range() {
    let text = |facts| compiled(|kernel| kernel.parameter("n", Type::U8, facts).map(drop)).0;
    assert_only_first(
        "range(i8 1, 0)",
        &text(Facts::new().range(1..=255)),
        &text(Facts::new().uniform()),
    );
}

#[test]
fn the_float_mode_changes_between_instructions() {
    let (text, code) = compiled(|kernel| {
        let (values, id) =
            (kernel.buffer("values", Type::F32, Facts::new())?, kernel.global_id(0)?);
        let (divisor, mut value) =
            (kernel.parameter("divisor", Type::F32, Facts::new())?, kernel.load(values, id)?);
        for (mode, ulps) in
            [(FloatMode::Relaxed, 0.5), (FloatMode::Default, 2.5), (FloatMode::Default, 0.5)]
        {
            kernel.set_float_mode(mode)?;
            kernel.set_accuracy(ulps)?;
            value = kernel.binary(Binary::Divide, divisor, value)?;
        }
        kernel.store(values, id, value)
    });
    let divisions = text.lines().filter(|line| line.contains("fdiv"));
    let freedoms: Vec<_> =
        divisions.map(|line| (line.contains("nsz arcp"), line.contains("!fpmath"))).collect();
    assert_eq!(freedoms, [(true, false), (false, true), (false, false)]);
    assert_eq!(code.matches("v_div_fixup_f32").count(), 2);
}

#[test]
fn each_atomic_has_its_ordering_and_scope() {
    use Atomic::*;
    let changes = [
        (Exchange, Type::F32, "xchg"),
        (Add, Type::I64, "add"),
        (Subtract, Type::U32, "sub"),
        (And, Type::U32, "and"),
        (Nand, Type::U32, "nand"),
        (Or, Type::U64, "or"),
        (Xor, Type::I32, "xor"),
        (Min, Type::I32, "min"),
        (Max, Type::I64, "max"),
        (Min, Type::U32, "umin"),
        (Max, Type::U32, "umax"),
        (Add, Type::F64, "fadd"),
        (Min, Type::F32, "fmin"),
        (Max, Type::F32, "fmax"),
        (IncrementWrap, Type::U32, "uinc_wrap"),
        (DecrementWrap, Type::U32, "udec_wrap"),
    ];
    let manners = [
        (Ordering::Relaxed, Scope::Invocation, "syncscope(\"singlethread\") monotonic"),
        (Ordering::Acquire, Scope::Wave, "syncscope(\"wavefront\") acquire"),
        (Ordering::Release, Scope::Group, "syncscope(\"workgroup\") release"),
        (Ordering::AcquireRelease, Scope::Device, "syncscope(\"agent\") acq_rel"),
        (Ordering::SequentiallyConsistent, Scope::System, " seq_cst"),
    ];
    let cases = || changes.into_iter().zip(manners.into_iter().cycle());
    let (text, code) = compiled(|kernel| {
        for (index, ((change, ty, _), (ordering, scope, _))) in cases().enumerate() {
            let (memory, id) =
                (kernel.buffer(&format!("b{index}"), ty, Facts::new())?, kernel.global_id(0)?);
            let operand = kernel.convert(id, ty)?;
            kernel.atomic(change, memory, id, operand, ordering, scope)?;
        }
        Ok(())
    });
    let updates: Vec<&str> = text.lines().filter(|line| line.contains("atomicrmw")).collect();
    assert_eq!(updates.len(), changes.len());
    for (line, ((.., change), (.., manner))) in updates.into_iter().zip(cases()) {
        [&format!("atomicrmw {change} "), manner]
            .iter()
            .for_each(|part| assert_contains(line, part));
    }
    // The machine has no `nand`.
    assert_contains(&code, "global_atomic_cmpswap_b32");
}

#[test]
fn misuse_is_an_error() {
    let refuses = |message: &str, define: fn(&mut Kernel) -> Result<(), Error>| {
        assert_contains(&Module::new().kernel("k", define).unwrap_err().to_string(), message);
    };
    refuses("no axis 3", |kernel| kernel.global_id(3).map(drop));
    refuses("-1 is no integer", |kernel| kernel.integer(Type::U32, -1).map(drop));
    refuses("5 components", |_| Type::F32.vector(5).map(drop));
    refuses("0 components", |kernel| kernel.vector(&[]).map(drop));
    refuses("no component 1", |kernel| {
        kernel.global_id(0).and_then(|id| kernel.lane(id, 1)).map(drop)
    });
    refuses("differ in size", |kernel| {
        kernel.global_id(0).and_then(|id| kernel.bitcast(id, Type::F32)).map(drop)
    });
    refuses("`Floor` does not take", |kernel| {
        kernel.global_id(0).and_then(|id| kernel.unary(Unary::Floor, id)).map(drop)
    });
    refuses("accurate to NaN", |kernel| kernel.set_accuracy(f32::NAN));
    refuses("only a buffer", |kernel| {
        kernel.parameter("n", Type::U32, Facts::new().aligned(4)).map(drop)
    });
    refuses("256 is no integer", |kernel| {
        kernel.buffer("b", Type::U8, Facts::new().range(0..=256)).map(drop)
    });
    refuses("no form in memory", |kernel| kernel.shared(Type::BOOL, 1).map(drop));
    refuses("already a parameter", |kernel| {
        (0..2).try_for_each(|_| kernel.buffer("b", Type::U8, Facts::new()).map(drop))
    });
    refuses("expected a value of type `ulong`", |kernel| {
        let (id, half) = (kernel.global_id(0)?, kernel.float(Type::F32, 0.5)?);
        kernel.binary(Binary::Add, id, half).map(drop)
    });
    refuses("32 or 64 bits", |kernel| {
        let (id, bytes) = (kernel.global_id(0)?, kernel.shared(Type::U8, 4)?);
        kernel.atomic_load(bytes, id, Ordering::Relaxed, Scope::Group).map(drop)
    });
    refuses("read-only", |kernel| {
        let (id, input) =
            (kernel.global_id(0)?, kernel.buffer("input", Type::U64, Facts::new().read_only())?);
        kernel.store(input, id, id)
    });
    refuses("outside the branch", |kernel| {
        let (id, size, mut inner) = (kernel.global_id(0)?, kernel.global_size(0)?, None);
        let is_inside = kernel.binary(Binary::Less, id, size)?;
        kernel.if_then(is_inside, |kernel| {
            kernel.binary(Binary::Add, id, size).map(|sum| inner = Some(sum))
        })?;
        kernel.variable(inner.unwrap()).map(drop)
    });
}
