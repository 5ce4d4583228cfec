//! The built-ins and the options that only AMD's processors have, beside clang's.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use lanec::{Compiler, Emit, Options, Source};
use lanec_cl_builtins::{ClType, Element, Overload};
use lanec_emulator::{Argument, Launch};

/// What clang prints for a source.
fn clang(text: &str, flags: &str) -> String {
    let file = tempfile::NamedTempFile::with_suffix(".cl").unwrap();
    std::fs::write(&file, text).unwrap();
    let mut clang = Command::new("clang-22");
    clang.args(["--target=amdgcn-amd-amdhsa", "-nogpulib", "-cl-std=CL2.0", "-w", "-o-"]);
    let output = clang.args(flags.split_whitespace()).arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{flags}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn lanec(text: &str, target: &str, flags: &str, emit: Emit) -> String {
    let options = Options::new(target.parse().unwrap()).emit(emit).build_options(flags).unwrap();
    let output = Compiler::new().compile(&Source::new("k.cl", text), &options);
    String::from_utf8(output.unwrap_or_else(|error| panic!("{target}: {error}")).into_bytes())
        .unwrap()
}

fn spelt(ty: ClType) -> String {
    let count = if ty.components > 1 { ty.components.to_string() } else { String::new() };
    let value = if let Element::Number(number) = ty.element { number.name() } else { "void" };
    match ty.pointer.map(|pointer| format!("{:?}", pointer.space).to_lowercase()).as_deref() {
        None => format!("{value}{count}"),
        Some("workgroup") => format!("local {value} *"),
        Some(space) => format!("{space} {value} *"),
    }
}

/// A function that calls each of the machine's built-ins, if lanec has it for the target.
fn callers() -> String {
    let overloads = Overload::all_of_clang().filter(|it| it.name().starts_with("__builtin_amdgcn"));
    // These take strings.
    let is_plain =
        |name: &str| !["fence", "atomic_inc", "atomic_dec"].iter().any(|it| name.contains(it));
    let callers = overloads.filter(|it| is_plain(&it.name())).enumerate().map(|(index, overload)| {
let name = overload.name();
let signature = overload.signature(64);
        let types = signature.parameters.iter().map(|&ty| spelt(ty));
        let parameters: Vec<_> = types.zip(0..).map(|(ty, at)| format!("{ty} p{at}")).collect();
        let constant = if name.contains("cmp") && !name.contains("fcmp") { "32" } else { "1" };
        // LLVM cannot set a register from a value that differs between lanes.
let is_constant = |at: usize| signature.constants >> at & 1 == 1 || name.ends_with("setreg");
let argument = |at| if is_constant(at) { constant.into() } else { format!("p{at}") };
        let arguments: Vec<String> = (0..parameters.len()).map(argument).collect();
let result = spelt(signature.result);
let parameters = parameters.join(", ");
let arguments = arguments.join(", ");
        format!("#if __has_builtin({name})\n{result} f{index}_{name}({parameters}) {{ return {name}({arguments}); }}\n#endif\n")
    });
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n".to_owned() + &callers.collect::<String>()
}

/// The intrinsics that each function of a module calls.
fn intrinsics<'a>(text: &'a str) -> BTreeMap<&'a str, BTreeSet<&'a str>> {
    let functions = text.split("\ndefine ").skip(1).map(|function| {
        let body = function.split("\n}").next().unwrap();
        let mut names = body.split('@').skip(1).map(|rest| rest.split('(').next().unwrap());
        let function = names.next().unwrap();
        // clang moves floats across lanes as integers, and narrows the exponent of a half.
        let without_types = |name: &'a str| {
            ["dpp", "dpp8", "ldexp.f16"]
                .iter()
                .rev()
                .find_map(|end| Some(&name[..name.find(end)? + end.len()]))
                .unwrap_or(name)
        };
        (function, names.filter(|name| name.starts_with("llvm.")).map(without_types).collect())
    });
    functions.collect()
}

#[test]
fn each_built_in_calls_the_intrinsic_that_clang_calls_and_becomes_code() {
    let callers = callers();
    let mut seen = BTreeSet::new();
    for target in [
        "gfx900",
        "gfx908",
        "gfx90a",
        "gfx942",
        "gfx950",
        "gfx1010",
        "gfx1030",
        "gfx1100",
        "gfx1100 -mwavefrontsize64",
        "gfx1200",
        "gfx1200 -mwavefrontsize64",
    ] {
        let (processor, flags) = target.split_once(' ').unwrap_or((target, ""));
        let flags = format!("-cl-std=CL2.0 {flags}");
        // These are plain operations here, which every processor can do.
        let is_plain =
            |line: &&str| ["_atomic_", "_size_", "_id_"].iter().any(|it| line.contains(it));
        let text = lanec(&callers, processor, &flags, Emit::Preprocessed);
        let compared: Vec<&str> = text.lines().filter(|line| !is_plain(line)).collect();
        let compared = compared.join("\n");
        let ours = lanec(&compared, processor, &flags, Emit::Llvm);
        let theirs = clang(&compared, &format!("-S -emit-llvm -O0 -mcpu={target}"));
        let (ours, theirs) = (intrinsics(&ours), intrinsics(&theirs));
        let differing = ours.iter().filter(|(name, called)| theirs[*name] != **called);
        // The high word of the mask is zero in a wave of 32 lanes, which clang knows at once.
        let differing: Vec<_> = differing
            .filter(|(name, _)| !name.contains("read_exec"))
            .map(|it| (it, &theirs[it.0]))
            .collect();
        assert!(differing.is_empty(), "{target}: {differing:?}");

        let is_new = |line: &&str| line.starts_with('#') || seen.insert(line.to_string());
        let new: Vec<&str> = text.lines().filter(is_new).collect();
        lanec(&new.join("\n"), processor, &flags, Emit::Assembly);
    }
    assert!(seen.len() >= callers.matches("#if").count(), "{} were compiled", seen.len());
}

#[test]
fn the_macros_are_clangs() {
    let names = "__AMD__ __AMDGPU__ __AMDGCN__ __GFX9__ __GFX10__ __GFX11__ __gfx90a__ __gfx1100__ \
        __gfx10_3_generic__ __amdgcn_processor__ __AMDGCN_CUMODE__ __amdgcn_feature_xnack__ \
        __amdgcn_feature_sramecc__ __HAS_FP64__ FP_FAST_FMAF cl_amd_media_ops cl_amd_media_ops2 \
        cl_intel_subgroups __SPIR__";
    for (target, flags, more) in [
        ("gfx1100", "", "__amdgcn_target_id__"),
        ("gfx1100", "-mcumode", ""),
        ("gfx90a:xnack-:sramecc+", "", "__amdgcn_target_id__"),
        ("gfx10-3-generic", "", ""),
    ] {
        let text = format!("{names} {more}");
        let ours = lanec(&text, target, flags, Emit::Preprocessed);
        let theirs = clang(&text, &format!("-E -P -mcpu={target} {flags}"));
        let [ours, theirs] = [ours, theirs].map(|it| it.trim().lines().last().unwrap().to_owned());
        assert_eq!(ours, theirs);
    }
}

#[test]
fn each_version_of_code_object_finds_its_sizes() {
    let text = r#"kernel void k(global uint *all) {
        global uint *out = all + 7 * (get_global_id(0) - 100);
        out[0] = get_global_size(0), out[1] = get_local_size(0), out[2] = get_num_groups(0);
        out[3] = get_global_offset(1), out[4] = get_work_dim(), out[5] = get_enqueued_local_size(0);
        out[6] = printf("%d", 1);
    }"#;
    for (target, flag, version) in [
        ("gfx1100", "-mcode-object-version=4", 4),
        ("gfx1100", "-mcumode", 5),
        ("gfx1100", "-mcode-object-version=6", 6),
        ("gfx11-generic", "", 6),
    ] {
        let options =
            Options::new(target.parse().unwrap()).build_options(&format!("-std=cl2.0 {flag}"));
        let output =
            Compiler::new().compile(&Source::new("k.cl", text), &options.unwrap()).unwrap();
        // ELF's header has the version of the ABI, which is 2 for version 4.
        assert_eq!(output.bytes()[8] + 2, version);
        let mut gpu = crate::Gpu::load(output.bytes());
        let print_buffer = gpu.device.allocate(
            &[0u32, 4000]
                .map(u32::to_le_bytes)
                .concat()
                .into_iter()
                .chain([0; 3992])
                .collect::<Vec<_>>(),
        );
        let all = gpu.device.allocate(&[9; 4 * 7 * 10]);
        let arguments = [Argument::address(all)];
        let launch = Launch {
            offset: &[100, 6],
            print_buffer,
            ..Launch::new("k", &[10, 1], &[4, 1], &arguments)
        };
        gpu.device.run(&gpu.program, &launch).unwrap();
        let rows: Vec<&[u8]> = gpu.device.contents(all).chunks(4 * 7).collect();
        for (row, size) in [(0, 4u32), (9, 2)] {
            assert_eq!(
                rows[row],
                [10, size, 3, 6, 2, 4, 0].map(u32::to_le_bytes).concat(),
                "{flag}"
            );
        }
    }
}
