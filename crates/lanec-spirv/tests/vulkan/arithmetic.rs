//! Each operation gives on the device what the IR's own folding gives.

use lanec_ir::{Op, Scalar, Type};
use lanec_spirv::vulkan::{Environment, Options};

use crate::{compile, compute, computed, current, on};

const INTEGERS: [u64; 8] =
    [0, 1, 7, 0x8010, 0x1_0000_0000, 0x8000_0100_0200_0003, u64::MAX - 8, u64::MAX];
const FLOATS: [f64; 8] = [0.25, 0.5, 0.75, 1.5, 2.5, -2.5, -7.25, 3.0];

fn spelt(ty: Type) -> String {
    match ty {
        Type::BOOL => "bool".into(),
        _ => format!("{}{}", if ty.is_float() { 'f' } else { 'i' }, ty.bits()),
    }
}

/// Runs an operation on vectors, or scalars if it takes no others, for every pair of `inputs`.
fn check(name: &str, inputs: &[Scalar], result: Type, options: &Options) {
    let op = Op::from_name(name).unwrap();
    let arity = op.info().operands.len();
    let from = spelt(inputs[0].ty);
    let to = spelt(result);
    let cases: Vec<[Scalar; 3]> =
        inputs.iter().flat_map(|&a| inputs.iter().map(move |&b| [a, b, a])).collect();
    let data: Vec<u32> = cases
        .iter()
        .flat_map(|[a, b, _]| [a.bits, a.bits >> 32, b.bits, b.bits >> 32].map(|word| word as u32))
        .collect();

    let mut body = String::from(
        "%next: i32 = add %share, 8:i32\n%second: *Storage = byte_address %data, %next\n",
    );
    body += &format!("%a: {from} = load %own\n%b: {from} = load %second\n");
    if op.has(lanec_ir::Traits::COMPONENTWISE) {
        body += &format!("%x: {from}x2 = construct %b, %a\n%y: {from}x2 = construct %b, %b\n");
        body += &format!(
            "%both: {to}x2 = {name} {}\n%r: {to} = extract<1> %both\n",
            ["%x", "%y", "%x"][..arity].join(", ")
        );
    } else {
        body += &format!("%r: {to} = {name} {}\n", ["%a", "%b", "%a"][..arity].join(", "));
    }
    body += if result == Type::BOOL {
        "%s: i32 = select %r, 1:i32, 0:i32\nstore %own, %s"
    } else {
        "store %own, %r"
    };

    for (case, words) in cases.iter().zip(computed(options, 4, &data, &body).chunks(4)) {
        let Some(expected) = op.info().fold.unwrap()(&case[..arity], result) else { continue };
        let actual = Scalar::new(result, u64::from(words[0]) | u64::from(words[1]) << 32);
        let is_close = result.is_float() && {
            let actual = actual.float();
            let expected = expected.float();
            expected.is_nan()
                && !inputs.iter().any(|input| input.ty.is_float() && input.float().is_nan())
                || expected.is_nan() && actual.is_nan()
                || (actual - expected).abs() <= 5e-3 * expected.abs().max(0.2)
        };
        assert!(
            is_close || actual == expected,
            "{name} of {case:x?} gave {actual:x?}, not {expected:x?}"
        );
    }
}

fn integers(ty: Type) -> Vec<Scalar> {
    INTEGERS.map(|bits| Scalar::new(ty, bits)).into()
}

fn reals(ty: Type, values: &[f64]) -> Vec<Scalar> {
    values.iter().map(|&value| Scalar::from_float(ty, value)).collect()
}

#[test]
fn bit_operations_work_at_every_width() {
    for ty in [Type::I16, Type::I32, Type::I64] {
        for name in ["count_bits", "lowest_bit", "uhighest_bit", "shighest_bit"] {
            check(name, &integers(ty), Type::I32, &current());
        }
        for name in ["reverse_bits", "srem"] {
            check(name, &integers(ty), ty, &current());
        }
    }
}

#[test]
fn integer_operations_keep_their_signs() {
    let inputs = integers(Type::I32);
    for name in "add sub mul sdiv udiv urem and or xor not abs smin smax umin umax".split(' ') {
        check(name, &inputs, Type::I32, &current());
    }
    for name in "eq ne slt sle ult ule".split(' ') {
        check(name, &inputs, Type::BOOL, &current());
    }
    for (name, result) in
        [("truncate", Type::I16), ("zero_extend", Type::I64), ("sign_extend", Type::I64)]
    {
        check(name, &inputs, result, &current());
    }
    for name in ["signed_to_float", "unsigned_to_float"] {
        check(name, &inputs, Type::F32, &current());
    }
}

#[test]
fn dot_products_of_bytes_need_no_extension() {
    for environment in [Environment::Vulkan1_0, Environment::Vulkan1_3] {
        for name in ["sdot4_add", "udot4_add"] {
            check(name, &integers(Type::I32), Type::I32, &on(environment));
        }
    }
}

#[test]
fn float_operations_agree_with_folding() {
    let names = "fadd fsub fmul fdiv frem fneg fabs fma fmad floor ceil round_to_zero round_to_even fraction sqrt rsqrt \
        exp2 log2 exp log pow sin cos tan asin acos atan atan2 sinh cosh tanh";
    for name in names.split(' ') {
        check(name, &reals(Type::F32, &FLOATS), Type::F32, &current());
    }
    for (name, ty) in
        [("sin", Type::F64), ("pow", Type::F64), ("sqrt", Type::F64), ("exp2", Type::F16)]
    {
        check(name, &reals(ty, &FLOATS), ty, &current());
    }
    check("pack_half", &reals(Type::F32, &FLOATS), Type::I32, &current());
    check(
        "unpack_half",
        &[0x3c00, 0x1234_c100].map(|bits| Scalar::new(Type::I32, bits)),
        Type::F32,
        &current(),
    );
}

#[test]
fn nans_are_treated_as_the_ir_says() {
    let inputs = reals(Type::F32, &[f64::NAN, -1.0, 0.5, f64::INFINITY]);
    let options = Options { strict_floats: true, ..current() };
    for name in ["fmin", "fmax", "saturate"] {
        check(name, &inputs, Type::F32, &options);
    }
    for name in ["feq", "fne", "flt", "fle", "is_nan", "is_infinite"] {
        check(name, &inputs, Type::BOOL, &options);
    }
}

#[test]
fn only_precise_arithmetic_forbids_contraction() {
    let with = |flags: &str| {
        compute(
            "",
            1,
            4,
            &format!("%a: f32 = load %own\n%b: f32 = fmul %a, %a {flags}\nstore %own, %b"),
        )
    };
    compile(&with(""), &current()).has(&["NoContraction"]);
    compile(&with("[ALLOW_CONTRACTION, RELAXED_PRECISION]"), &current())
        .has(&["RelaxedPrecision"])
        .lacks(&["NoContraction"]);
    compile(&with(""), &Options { strict_floats: true, ..Options::default() })
        .has(&["SignedZeroInfNanPreserve 32"]);
}

#[test]
fn specialization_constants_show_their_types() {
    let items = "global @on: i32 = specialization 1 Bool = 1\nglobal @step: i16 = specialization 2 Signed = 65534";
    let body = "%wide: i32 = sign_extend @step\n%sum: i32 = add %wide, @on\nstore %own, %sum";
    let shader = compile(&compute(items, 1, 4, body), &current());
    shader.has(&["OpSpecConstantTrue", "OpTypeInt 16 1", "SpecId 2"]);
    assert_eq!(crate::words(&crate::dispatch(&shader, &[0], &[]), "data"), [u32::MAX]);
}
