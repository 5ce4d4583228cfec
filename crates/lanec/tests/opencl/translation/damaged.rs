//! Input that is cut short, corrupt, or beyond what the IR can carry. Each is an error or a module,
//! and never a panic.

use lanec::{Options, Target};

use super::modules::{SPECIALIZED, TYPED_POINTERS};
use super::{assemble, assert_has_all, clang, to_spirv, to_unvalidated_spirv, translate};

const MUTATIONS: usize = 500;

fn sample() -> String {
    let source = "typedef struct { char c; float3 v; int a[3]; } S;
        constant short table[] = {1, 2, 3};
        kernel void k(global S *s, S given, local int *l, read_only image2d_t image, sampler_t sampler) {
            for (int i = get_local_id(0); i < given.a[s->c]; i++) switch (l[i]) {
                case 1: s[i].v = sin(given.v.zyx) * read_imagef(image, sampler, (int2)i).xyz;
                case 2: atomic_max(l, table[i] / rotate(i, 3)); break;
                default: barrier(CLK_LOCAL_MEM_FENCE); s[i] = given; l[0] = convert_char_sat(s->v.x) + any(s->v < 1);
            }
        }";
    clang("--target=spir64 -O1", source)
}

fn error_of(name: &str, input: &[u8]) -> Option<String> {
    let outcomes = [Target::OpenCl, Target::Llvm]
        .map(|target| translate(name, input, &Options::new(target).optimization(0)));
    outcomes.into_iter().find_map(Result::err).map(|error| error.to_string())
}

/// Numbers below a bound, the same in each run.
fn chooser() -> impl FnMut(usize) -> usize {
    let mut state = 1u64;
    move |bound| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    }
}

#[test]
fn spirv_that_is_cut_anywhere_is_an_error() {
    let module = to_spirv(&sample());
    let accepted: Vec<usize> = (0..module.len())
        .step_by(2)
        .filter(|&end| error_of("k.spv", &module[..end]).is_none())
        .collect();
    assert!(
        accepted.len() <= 1,
        "only the empty module that ends with its memory model is whole: {accepted:?}"
    );
    assert_has_all(&error_of("k.spv", &module[..module.len() - 4]).unwrap(), ["has no end"]);
}

#[test]
fn corrupt_spirv_does_not_panic() {
    let mut choose = chooser();
    for module in [to_spirv(&sample()), to_unvalidated_spirv(TYPED_POINTERS), assemble(SPECIALIZED)]
    {
        let (words, _) = module.as_chunks::<4>();
        let refused = (0..MUTATIONS).filter(|_| {
            let mut changed = words.to_vec();
            let place = choose(words.len());
            match choose(3) {
                0 => changed[place] = words[choose(words.len())],
                1 => changed[place][0] = choose(80) as u8,
                _ => changed[place][choose(4)] ^= 1 << choose(8),
            }
            error_of("k.spv", changed.as_flattened()).is_some()
        });
        assert!(refused.count() > MUTATIONS / 2);
    }
}

#[test]
fn cut_or_corrupt_text_does_not_panic() {
    let mut choose = chooser();
    for text in [&sample(), TYPED_POINTERS] {
        let words: Vec<&str> = text.split_inclusive([' ', ',', '\n', '(', ')']).collect();
        let refused = (0..MUTATIONS).filter(|_| {
            let mut changed = words.clone();
            let place = choose(words.len());
            let is_alike = |word: &&&str| {
                word[..1] == words[place][..1]
                    && word[word.len() - 1..] == words[place][words[place].len() - 1..]
            };
            let alike: Vec<&&str> = words.iter().filter(is_alike).collect();
            match choose(8) {
                0 => changed.truncate(place),
                _ => changed[place] = alike[choose(alike.len())],
            }
            error_of("k.ll", changed.concat().as_bytes()).is_some()
        });
        assert!(refused.count() > MUTATIONS / 10);
    }
}

#[test]
fn deep_nesting_is_an_error() {
    let types: String =
        (1..5000).map(|level| format!("%t{level} = OpTypeStruct %t{}\n", level - 1)).collect();
    let sums: String = (1..5000)
        .map(|level| format!("%c{level} = OpSpecConstantOp %t0 IAdd %c{0} %c{0}\n", level - 1))
        .collect();
    for (held, first) in [("%t4999", ""), ("%t0", "%c4999")] {
        let module = assemble(&format!(
            "OpMemoryModel Physical64 OpenCL OpDecorate %v LinkageAttributes \"v\" Export
            %t0 = OpTypeInt 32 0 %c0 = OpConstant %t0 1 {types} {sums}
            %p = OpTypePointer CrossWorkgroup {held} %v = OpVariable %p CrossWorkgroup {first}"
        ));
        assert_has_all(&error_of("k.spv", &module).unwrap(), ["nested too deeply", "at word"]);
    }
    let types: String =
        (1..5000).map(|level| format!("%t{level} = type {{ %t{} }}\n", level - 1)).collect();
    let text =
        format!("%t0 = type {{ i32 }}\n{types}@v = addrspace(1) global %t4999 zeroinitializer");
    assert_has_all(&error_of("k.ll", text.as_bytes()).unwrap(), ["nested"]);
}

#[test]
fn what_cannot_be_carried_is_refused_with_its_place() {
    for (line, message) in [
        ("call void %p()", "a call through a pointer"),
        ("%m = alloca i8, i32 %n", "size is known only at run time"),
        ("%w = load i9000, ptr %p", "the type `i9000`"),
        ("%w = load <70000 x i8>, ptr %p", "the type `<70000 x i8>`"),
        ("%w = va_arg ptr %p, i32", "`va_arg`"),
        ("%w = load fp128, ptr %p", "the type `fp128`"),
        ("%w = load <vscale x 2 x i8>, ptr %p", "the type `<vscale x 2 x i8>`"),
        ("store ptr @f, ptr %p", "the address of the function `f`"),
        ("%w = load i32, ptr addrspace(9) null", "the address space 9"),
        ("%w = add i32 %w, 1", "does not dominate"),
        ("call void @f(ptr %p, i32 %n)", "recursion"),
    ] {
        let text = format!("define void @f(ptr %p, i32 %n) {{\n  {line}\n  ret void\n}}");
        assert_has_all(&error_of("k.ll", text.as_bytes()).unwrap(), [message, "k.ll:2:3"]);
    }
    let shader = assemble("OpCapability Shader OpMemoryModel Logical GLSL450");
    assert_has_all(&error_of("k.spv", &shader).unwrap(), ["not for OpenCL"]);
}

#[test]
fn a_logical_copy_of_a_billion_parts_is_an_error() {
    let module = assemble(
        "OpMemoryModel Physical64 OpenCL OpEntryPoint Kernel %k \"k\" OpName %from \"from\"
        %void = OpTypeVoid %f = OpTypeFunction %void %byte = OpTypeInt 8 0 %int = OpTypeInt 32 0
        %n = OpConstant %int 30000
        %from = OpTypeStruct %byte %from_row = OpTypeArray %from %n %from_all = OpTypeArray %from_row %n
        %to = OpTypeStruct %byte %to_row = OpTypeArray %to %n %to_all = OpTypeArray %to_row %n
        %zeros = OpConstantNull %from_all
        %k = OpFunction %void None %f %1 = OpLabel %copy = OpCopyLogical %to_all %zeros OpReturn OpFunctionEnd",
    );
    assert_has_all(&error_of("k.spv", &module).unwrap(), ["so many parts"]);
}

#[test]
fn a_name_ends_at_its_first_zero() {
    let module = super::to_spirv("@\"cut\\00and dropped\" = addrspace(1) global i32 1");
    assert_has_all(&crate::judge("spirv-dis", &module), ["\"cut\" Export"]);
}
