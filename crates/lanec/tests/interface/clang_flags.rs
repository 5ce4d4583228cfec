//! The flags that builds of kernels give to clang and to drivers.

use crate::amdgpu::assert_only_first;
use crate::{Answer, Project, assert_contains};

/// The last line that the preprocessor leaves of a source.
fn expanded(project: &Project, flags: &str) -> String {
    let text = project.lanec(&format!("compile k.cl --emit preprocessed {flags}")).succeeds();
    text.trim().lines().last().unwrap().into()
}

/// The disassembly of a source's valid SPIR-V.
fn module(project: &Project, flags: &str) -> String {
    project.lanec(&format!("compile k.cl -t opencl -o k.spv {flags}")).succeeds();
    project.validated("k.spv", "spv1.4")
}

#[test]
fn the_caller_says_which_extensions_the_device_has() {
    let project =
        Project::with(&[("k.cl", "cl_khr_fp16 cl_khr_fp64 __opencl_c_fp64 cl_amd_media_ops")]);
    for (flags, expected) in [
        ("-t opencl", "1 1 1 cl_amd_media_ops"),
        ("-t opencl -U cl_khr_fp16 -cl-ext=+cl_amd_media_ops", "cl_khr_fp16 1 1 cl_amd_media_ops"),
        (
            "-t gfx900 -Xclang -cl-ext=-all,+cl_khr_fp64,+cl_of_nobody",
            "cl_khr_fp16 1 1 cl_amd_media_ops",
        ),
        ("-t gfx900 -cl-ext=-cl_khr_fp64", "1 cl_khr_fp64 __opencl_c_fp64 1"),
    ] {
        assert_eq!(expanded(&project, &format!("-std=cl3.0 {flags}")), expected);
    }
}

#[test]
fn a_module_needs_nothing_that_the_device_lacks() {
    let project = Project::with(&[(
        "k.cl",
        "__attribute__((noinline)) static void halve(float *x) { *x *= 0.1; }
        kernel void k(global float *p) { float x = *p; halve(&x); printf(\"%f\", x); }",
    )]);
    let full = module(&project, "-cl-std=CL3.0");
    let bare = module(&project, "-cl-std=CL3.0 -cl-ext=-all");
    assert_only_first("Float64", &full, &bare);
    assert_only_first("GenericPointer", &full, &bare);
    for (ty, extension) in [("double2", "cl_khr_fp64"), ("half", "cl_khr_fp16")] {
        project.write(
            "k.cl",
            format!("#pragma OPENCL EXTENSION {extension} : enable\nvoid f() {{ {ty} x; }}"),
        );
        let answer =
            project.lanec(&format!("compile k.cl -t opencl -o k.spv -cl-ext=-{extension}"));
        assert_contains(&answer.err, "is not the device's");
        answer.fails(&format!("it lacks `{extension}`"));
    }
}

#[test]
fn files_are_included_first_in_their_order() {
    let project = Project::with(&[
        ("k.cl", "A B"),
        ("first one.h", "#define A 1"),
        ("folder/second.h", "#if A\n#define B 2\n#endif"),
    ]);
    let flags = "-t opencl -include 'first one.h' -I folder -includesecond.h";
    assert_eq!(expanded(&project, flags), "1 2");
    project
        .lanec(&format!("compile k.cl --emit preprocessed -o k.i --depfile k.d {flags}"))
        .succeeds();
    assert_eq!(
        project.text("k.d").split_whitespace().collect::<Vec<_>>().join(" ").replace(" \\ ", " "),
        "k.i: k.cl first\\ one.h folder/second.h"
    );
    project
        .lanec("compile k.cl -t opencl -o k.spv -include none.h")
        .fails("cannot find the included file `none.h`");
}

#[test]
fn a_drivers_options_may_be_one_argument() {
    let project = Project::with(&[("k.cl", "A TEXT(b) __OPENCL_C_VERSION__")]);
    let text = r#"-D "A=1 + 2" -D TEXT(x)=#x -cl-std=CL2.0 -O2 -Wno-unused-option "#;
    for flags in [
        format!("--build-options '{text}'"),
        format!("'{text}'"),
        format!("'-cl-mad-enable {text}'"),
    ] {
        assert_eq!(expanded(&project, &format!("-t opencl {flags}")), "1 + 2 \"b\" 200");
    }
    assert_eq!(expanded(&project, "-t opencl '-DA=1 -2'"), "1 -2 TEXT(b) 120");
    project.lanec("compile k.cl -t opencl --build-options '-D \"A'").fails("not closed");
    project.lanec("compile k.cl -t opencl '-cl-std=CL2.0 -fnonesuch'").fails("`-fnonesuch`");
}

#[test]
fn contraction_follows_its_flag() {
    let project = Project::with(&[(
        "k.cl",
        "kernel void k(global float *p) { p += get_global_id(0); float t = p[3] * p[4]; p[0] = p[0] * p[1] + p[2]; p[5] = t + p[6]; }",
    )]);
    for (mode, fused) in [("off -cl-mad-enable", 0), ("on", 1), ("fast", 2)] {
        let code = project
            .lanec(&format!("compile k.cl -t gfx1030 --emit asm -ffp-contract={mode}"))
            .succeeds();
        assert_eq!(code.matches("v_fma").count(), fused, "{mode}");
    }
}

#[test]
fn the_machines_flags_reach_the_descriptor() {
    let project = Project::with(&[(
        "k.cl",
        "kernel void k(global int *p) { *p = __AMDGCN_WAVEFRONT_SIZE; }",
    )]);
    let code =
        |flags| project.lanec(&format!("compile k.cl --emit asm -t gfx1100 {flags}")).succeeds();
    let (plain, flagged) = (code(""), code("-mcumode -mwavefrontsize64"));
    for part in [".amdhsa_workgroup_processor_mode 0", ".amdhsa_wavefront_size32 0", "v1, 64"] {
        assert_only_first(part, &flagged, &plain);
    }
    for family in ["9", "9-4", "10-1", "10-3", "11", "12"] {
        let code =
            project.lanec(&format!("compile k.cl --emit asm -t gfx{family}-generic")).succeeds();
        assert_contains(&code, &format!("--gfx{family}-generic"));
    }
    project
        .lanec("compile k.cl -o k -t gfx11-generic -mcode-object-version=5")
        .fails("needs code object version 6");
    project.lanec("compile k.cl -o k -t gfx1100 -mcode-object-version=3").fails("4, 5 or 6");
    project.lanec("compile k.cl -o k.ll -t gfx1100 --emit llvm").succeeds();
    project
        .lanec("compile k.ll -o k -t gfx1100 -mcode-object-version=4")
        .fails("made for code object version 5");
}

#[test]
fn sources_are_linked_here_or_compiled_for_a_linker() {
    let project = Project::with(&[
        ("k.cl", "int f(int); kernel void k(global int *p) { *p = f(*p); }"),
        ("f.cl", "int f(int x) { return x + 1; } kernel void other() {}"),
        ("a.hlsl", ""),
        ("a.hip", ""),
    ]);
    assert_only_first("Import", &module(&project, ""), &module(&project, "f.cl"));
    assert_only_first("Export", &module(&project, "f.cl -c"), &module(&project, "f.cl"));
    assert_only_first("\"other\"", &module(&project, "f.cl"), &module(&project, "f.cl -e k"));
    project.lanec("compile k.cl -t gfx1100 -o k.hsaco").fails("`f` is used but never defined");
    project.lanec("compile k.cl -t gfx1100 -c -o k.o").succeeds();
    project.lanec("compile f.cl -t gfx1100 -c -o f.o").succeeds();
    Answer::of(&mut project.command("ld.lld-22", "-shared --no-undefined k.o f.o")).succeeds();
    project.lanec("compile k.o f.o -t gfx1100 -o k.hsaco").fails("ld.lld");
    project.lanec("compile k.cl a.hlsl -t gfx1100 -o k.hsaco").fails("`a.hlsl` is HLSL");
    project.lanec("compile a.hip -t gfx1100 -o k.hsaco").fails("-emit-llvm");
}

#[test]
fn a_built_in_that_is_missing_or_misused_is_explained() {
    for (target, call, message) in [
        ("opencl", "amd_bitalign(1u, 2u, 3u)", "needs an AMDGPU target"),
        ("gfx900", "__builtin_amdgcn_permlane64(1)", "for another processor"),
        ("gfx1100 -mwavefrontsize64", "__builtin_amdgcn_ballot_w32(1)", "size of wave"),
        ("gfx900", "__builtin_amdgcn_ds_swizzle(1, *p)", "must be a constant"),
        ("gfx900", "__builtin_amdgcn_fence(2, \"nobody\")", "the name of a scope"),
        ("opencl", "__builtin_shufflevector((int2)1, (int2)2, 0, 4)", "from -1 to 3"),
        ("opencl", "__builtin_shufflevector(1)", "two vectors"),
        ("opencl", "__builtin_add_overflow(1.5f, 2, p)", "must be an integer"),
        ("opencl", "__builtin_convertvector((int2)1, float4)", "of one length"),
        ("opencl", "__builtin_astype(1, struct { int a; })", "only as a number"),
        ("opencl", "__builtin_memcpy(p, 1, 4)", "no overload"),
    ] {
        let project =
            Project::with(&[("k.cl", &format!("kernel void k(global int *p) {{\n{call}; }}"))]);
        let answer = project.lanec(&format!("compile k.cl -o k -t {target}"));
        assert_contains(&answer.err, "k.cl:2:");
        answer.fails(message);
    }
}
