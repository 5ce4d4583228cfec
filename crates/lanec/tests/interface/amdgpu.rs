//! AMDGPU targets, judged by LLVM's own tools.

use crate::{Answer, Project, STORE, assert_contains};

/// The LLVM IR, which LLVM's assembler has accepted, and the machine code for gfx1100.
fn compiled(name: &str, source: &str, flags: &str) -> (String, String) {
    let project = Project::with(&[(name, source)]);
    project.lanec(&format!("compile {name} -t gfx1100 --emit llvm -o out.ll {flags}")).succeeds();
    Answer::of(&mut project.command("llvm-as-22", "out.ll")).succeeds();
    (
        project.text("out.ll"),
        project.lanec(&format!("compile {name} -t gfx1100 --emit asm {flags}")).succeeds(),
    )
}

fn kernel(parameters: &str, body: &str, flags: &str) -> (String, String) {
    compiled(
        "k.cl",
        &format!("kernel void k({parameters}) {{ size_t id = get_global_id(0); {body} }}"),
        flags,
    )
}

#[track_caller]
pub(crate) fn assert_only_first(part: &str, with: &str, without: &str) {
    assert_contains(with, part);
    assert!(!without.contains(part), "`{part}` is in:\n{without}");
}

#[test]
fn read_only_memory_is_invariant() {
    let load =
        |space| kernel(&format!("global int *out, {space} int *in"), "out[id] = in[id];", "").0;
    let is_marked = |text: &str| {
        text.lines().any(|line| line.contains("!invariant.load") && line.contains("!tbaa"))
    };
    assert!(is_marked(&load("constant")));
    assert!(!is_marked(&load("global")));
    assert!(!is_marked(&load("const global")), "`out` may be the same buffer");
}

#[test]
fn an_address_that_all_lanes_share_is_uniform() {
    let load = |index| {
        kernel("global int *out, constant int *in, int n", &format!("out[id] = in[{index}];"), "")
    };
    let (shared, own) = (load("n + get_group_id(0)"), load("n + id"));
    assert_only_first("!amdgpu.uniform", &shared.0, &own.0);
    assert_only_first("global_load_b32", &own.1, &shared.1);
    // Lanes leave this loop with different counts.
    let body = "int i = 0; while (in[i] != id) i++; out[id] = in[i + 1];";
    assert!(!kernel("global int *out, constant int *in", body, "").0.contains("!amdgpu.uniform"));
}

#[test]
fn ids_have_the_range_of_their_group() {
    let source = "kernel SIZE void k(global int *out) { out[get_local_id(0)] = 1; }";
    let fixed = compiled("k.cl", source, "-DSIZE=__attribute__((reqd_work_group_size(48,1,1)))").0;
    let free = compiled("k.cl", source, "-DSIZE=").0;
    assert_only_first("!{i32 0, i32 48}", &fixed, &free);
    assert_only_first("!{i32 0, i32 256}", &free, &fixed);
}

#[test]
fn division_is_short_where_the_language_allows() {
    let divide = |flags| kernel("global float *x", "x[id] /= x[id + 1];", flags);
    let (loose, exact) = (divide(""), divide("-cl-fp32-correctly-rounded-divide-sqrt"));
    assert_only_first("!fpmath", &loose.0, &exact.0);
    assert_only_first("v_div_fixup_f32", &exact.1, &loose.1);
    assert_only_first(
        "!fpmath",
        &loose.0,
        &kernel("global double *x", "x[id] /= x[id + 1];", "").0,
    );
}

#[test]
fn parameters_and_accesses_carry_their_aliasing() {
    let typed = kernel("global float4 *restrict x, global float *y", "x[id] = y[id];", "").0;
    let bytes = kernel("global char *x, global char *y", "x[id] = y[id];", "").0;
    ["noalias align 16", "!tbaa", "!\"float\""]
        .iter()
        .for_each(|fact| assert_only_first(fact, &typed, &bytes));
}

#[test]
fn atomics_keep_their_ordering_and_scope() {
    let body = "atomic_inc(old); atomic_fetch_max_explicit(new, 3u, memory_order_release, memory_scope_work_group);";
    let text = kernel("global int *old, global atomic_uint *new", body, "-cl-std=CL2.0").0;
    assert_contains(&text, "i32 1 syncscope(\"agent\") monotonic");
    assert_contains(&text, "i32 3 syncscope(\"workgroup\") release");
    assert_contains(&text, "atomicrmw umax");
}

#[test]
fn inline_assembly_may_have_several_outputs() {
    let body = r#"int a, b; __asm__("v_mov_b32 %0, 41\n v_not_b32 %1, %2" : "=&v"(a), "=v"(b) : "v"(x[id])); x[id] = a * b;"#;
    assert_contains(&kernel("global int *x", body, "").1, "v_not_b32");
}

#[test]
fn a_wave_operation_before_a_break_stays_in_its_loop() {
    let source = "RWStructuredBuffer<uint> x;
        [numthreads(32, 1, 1)] void main(uint id : SV_GroupIndex) {
            uint key = x[id];
            while (true) if (WaveReadLaneFirst(key) == key) { x[id] = WaveActiveCountBits(true); break; }
        }";
    let code = compiled("waterfall.hlsl", source, "").1;
    // Lanes leave one loop, which holds a branch. A count that is moved out leaves no branch, or makes two loops.
    assert_eq!(code.matches("s_and_not1_b32 exec_lo, exec_lo").count(), 1, "{code}");
    assert_contains(&code, "s_and_saveexec_b32");
}

#[test]
fn a_shaders_buffers_are_arguments_in_their_order() {
    let source =
        "cbuffer Settings { uint scale; } AppendStructuredBuffer<uint> list; ByteAddressBuffer raw;
        RWStructuredBuffer<uint> many[]; Buffer<uint2> typed;
        [numthreads(1, 1, 1)] void main() { list.Append(raw.Load(4) * many[scale][typed[1].y]); }";
    let code = compiled("list.hlsl", source, "").1;
    let fields = |key| code.lines().filter_map(move |line| Some(line.split_once(key)?.1.trim()));
    let layout: Vec<_> = fields(".name:")
        .zip(fields(".offset:"))
        .take(9)
        .map(|(name, at)| format!("{name}@{at}"))
        .collect();
    assert_eq!(
        layout.join(" "),
        "Settings@0 list@8 list.bytes@16 raw@24 raw.bytes@32 many@40 typed@48 typed.bytes@56 list.counter@64"
    );
}

#[test]
fn only_llvm_ir_that_names_them_needs_the_device_libraries() {
    let source = "kernel void k(global float *x) { *x = tan(*x); }";
    let project = Project::with(&[("k.cl", source), ("k.ll", crate::CALLS_OCML)]);
    project.lanec("compile k.cl -t gfx942 --device-libs none -o k.hsaco").succeeds();
    project.lanec("compile k.ll -t gfx942 --device-libs none -o k.hsaco").fails("ocml.bc");
    project.lanec("compile k.ll -t gfx942 -o k.hsaco").succeeds();
    assert_contains(
        &Answer::of(&mut project.command("llvm-readelf-22", "-h k.hsaco")).succeeds(),
        "DYN",
    );
}

#[test]
fn the_wave_size_is_the_flags_or_the_sources() {
    let project = Project::with(&[
        ("a.hlsl", STORE),
        ("b.hlsl", &STORE.replace("[numthreads", "[WaveSize(64)] [numthreads")),
    ]);
    assert_contains(&project.lanec("compile a.hlsl -t gfx1030 --stats").err, "main: wave32");
    assert_contains(
        &project.lanec("compile a.hlsl -t gfx1030 --stats --wave-size 64").err,
        "main: wave64",
    );
    assert_contains(&project.lanec("compile b.hlsl -t gfx1030 --stats").err, "main: wave64");
    project
        .lanec("compile b.hlsl -t gfx1030 --stats --wave-size 32")
        .fails("does not allow waves of 32");
    project.lanec("compile a.hlsl -t gfx90a:xnack- --stats --wave-size 32").fails("no waves of 32");
}

#[test]
fn what_cannot_be_done_is_refused() {
    let texture =
        "RWTexture2D<float> t;\n[numthreads(1, 1, 1)] void main() { t[uint2(0, 0)] = 1; }";
    let project = Project::with(&[("a.hlsl", STORE), ("texture.hlsl", texture)]);
    assert_contains(&project.lanec("targets").succeeds(), "gfx1201");
    project.lanec("compile a.hlsl -t gfx1110 -o out").fails("the nearest are");
    project.lanec("compile texture.hlsl -t gfx1100 -o out").fails("texture.hlsl:2:");
    project.write("select.ll", "declare void @llvm.x86.sse2.pause()\ndefine amdgpu_kernel void @k() { call void @llvm.x86.sse2.pause()\nret void }");
    project
        .lanec("compile select.ll -t gfx1100 -o out")
        .fails("LLVM cannot compile `select.ll`: Cannot select");
    project.lanec("compile a.hlsl -t gfx1100 --llvm none.so -o out").fails("none.so");
    project.lanec("compile a.hlsl -t gfx1100 --llvm none.so --emit llvm").succeeds();
}

#[test]
fn float_modes_reach_the_code() {
    let divide =
        |mode| kernel("global float *x", "x[id] /= x[id + 1];", &format!("--float-mode {mode}"));
    let (plain, relaxed, flushing) =
        (divide("default"), divide("relaxed"), divide("flush-denormals"));
    assert_only_first("fdiv nsz arcp", &relaxed.0, &plain.0);
    assert_only_first(".amdhsa_float_denorm_mode_32 0", &flushing.1, &plain.1);
}

#[test]
fn an_offset_from_the_null_pointer_counts_from_zero() {
    // The index is first known to LLVM, for which a private null is -1.
    let body = "typedef struct { int a, b[30]; } S; *out = (size_t)&((S *)0)->b[clz((uint)id | 0x80000000) + 11];";
    assert_contains(&kernel("global int *out", body, "").1, ", 48");
}

#[test]
fn statistics_name_the_parameters_in_scalar_registers() {
    let shader = "target triple = \"amdgcn-mesa-mesa3d\"
        define amdgpu_ps float @shade(float inreg %scale, float %x) { %y = fmul float %x, %scale\nret float %y }";
    let project = Project::with(&[
        ("k.cl", "kernel void k(global int *out, int n) { *out = n; }"),
        ("s.ll", shader),
    ]);
    assert_contains(
        &project.lanec("compile k.cl -t gfx906 --stats").err,
        "parameters in SGPRs: out, n\n",
    );
    assert_contains(
        &project.lanec("compile s.ll -t gfx906 --stats").err,
        "parameters in SGPRs: scale\n",
    );
}

/// LLVM works each check out, and one that it cannot prove leaves assembly that is refused.
#[test]
fn integer_and_conversion_functions_are_right_without_a_library() {
    let source = include_str!("../opencl/programs/rounding.cl").trim_end().trim_end_matches('}').to_owned()
        + "CHECK(bitfield_extract_signed(H(0x1a0), 4, 4) == -6 && bitfield_extract_unsigned(H((char)-1), 0, 8) == 255);
           CHECK(bitfield_insert(H(0x1234ul), 0xfful, 4, 4) == 0x12f4 && bitfield_insert(H(7), 0, 32, 0) == 7); }";
    // Only LLVM knows the range of a local ID, so only it sees through `H`.
    let checks = "#define CHECK(...) if (!(__VA_ARGS__)) __asm__(\"wrong_\" NUMBER(__LINE__))
        #define NUMBER(n) TEXT(n)\n#define TEXT(n) #n\n#define SAME(a, b) all((a) == (b))
        #define H(...) ((__typeof__(__VA_ARGS__))(get_local_id(0) > 9999 ? (__typeof__(__VA_ARGS__))0 : (__VA_ARGS__)))";
    let project = Project::with(&[("k.cl", &source), ("check.h", checks)]);
    project.lanec("compile k.cl -t gfx1100 --device-libs none -o k.hsaco").succeeds();
    project.write("k.cl", source.replace("== 255)", "== 254)"));
    project.lanec("compile k.cl -t gfx1100 --device-libs none -o k.hsaco").fails("wrong_");
}

#[test]
fn a_scan_of_words_takes_a_few_steps_on_every_generation() {
    let source = "RWStructuredBuffer<float> x;
        [numthreads(64, 1, 1)] void main(uint id : SV_GroupIndex) { x[id] = WavePrefixSum(x[id]); }";
    let project = Project::with(&[("a.hlsl", source)]);
    for (target, rows) in
        [("gfx906", 4), ("gfx942", 4), ("gfx1030", 2), ("gfx1201 --wave-size 64", 4)]
    {
        let code = project.lanec(&format!("compile a.hlsl -t {target} --emit asm")).succeeds();
        let count = |part| code.matches(part).count();
        assert_eq!(
            (count("row_shr:"), count("v_readlane_b32"), count("s_cbranch")),
            (5, rows - 1, 0),
            "{code}"
        );
    }
}

#[test]
fn an_access_outside_its_buffer_goes_to_a_spare() {
    let accessing = |declaration: &str, statement: &str| {
        let source = format!(
            "{declaration} x; groupshared uint y;\n[numthreads(1, 1, 1)] void main() {{ {statement}; }}"
        );
        let text = compiled("a.hlsl", &source, "").0;
        ["@zeros", "@sink"]
            .map(|spare| text.lines().any(|line| line.contains("select") && line.contains(spare)))
    };
    assert_eq!(accessing("StructuredBuffer<uint2>", "InterlockedAdd(y, x[y].y)"), [true, false]);
    assert_eq!(accessing("RWByteAddressBuffer", "x.Store(y, 1)"), [false, true]);
    assert_eq!(accessing("RWBuffer<uint>", "InterlockedAdd(x[y], x[1])"), [true, true]);
    assert_eq!(accessing("uint", "InterlockedAdd(y, x)"), [false, false]);
}

#[test]
fn a_half_that_all_lanes_share_survives_a_branch() {
    assert_contains(&kernel("global half *x", "*x = asin(*x);", "").1, "v_sqrt_f32");
}

#[test]
fn images_and_printf_link() {
    let source = r#"kernel void k(read_only image2d_t image, sampler_t sampler) {
        printf("red is %f\n", read_imagef(image, sampler, (float2)0.5f).x);
    }"#;
    let project = Project::with(&[("k.cl", source)]);
    project.lanec("compile k.cl -t gfx1030 -o k.hsaco").succeeds();
    let notes = Answer::of(&mut project.command("llvm-readelf-22", "--notes k.hsaco")).succeeds();
    ["image", "sampler", "hidden_printf_buffer"]
        .iter()
        .for_each(|kind| assert_contains(&notes, &format!(".value_kind:     {kind}")));
    assert_contains(&notes, "1:1:4:red is %f");
}

#[test]
fn a_refusal_names_the_object() {
    let shader = |items: &str, body: &str| {
        format!("RWBuffer<float> x; {items}\n[numthreads(1, 1, 1)] void main() {{ {body}; }}")
    };
    for (name, source, what) in [
        ("a.hlsl", shader("Texture1D<float> t;", "x[0] = t[0]"), "a texture"),
        ("a.hlsl", shader("Buffer<unorm float> t;", "x[0] = t[0]"), "a `unorm` or `snorm` buffer"),
        (
            "a.hlsl",
            shader("", "Buffer<float> t = ResourceDescriptorHeap[0]; x[0] = t[0]"),
            "the descriptor heap",
        ),
        ("a.hlsl", shader("", "RayQuery<0> query; x[0] = query.CommittedStatus()"), "ray tracing"),
        ("a.cl", "\nkernel void k(read_only pipe int p) {}".into(), "a pipe"),
        ("a.cl", "\nkernel void k(queue_t queue) {}".into(), "`queue_t`"),
        (
            "a.cl",
            "\nkernel void k() { release_event(create_user_event()); }".into(),
            "`clk_event_t`",
        ),
    ] {
        let flags = if name == "a.cl" { "-cl-std=CL2.0" } else { "" };
        let answer = Project::with(&[(name, &source)])
            .lanec(&format!("compile {name} -t gfx1100 -o out {flags}"));
        assert_contains(&answer.err, &format!("{name}:2:"));
        answer.fails(&format!("{what} on AMDGPU is not supported"));
    }
}

#[test]
fn a_spin_on_coherent_memory_reloads_past_the_caches() {
    let reloads = |assembly: &str| {
        let in_loop = assembly.split_once("\n.LBB").map_or("", |(_, rest)| rest);
        in_loop.lines().any(|line| line.contains("_load_b32") && line.contains(" glc"))
    };
    for (declaration, read) in [
        ("RWStructuredBuffer<uint> flags", "flags[group]"),
        ("RWStructuredBuffer<uint4> flags[4]", "flags[group][1].y"),
        ("RWByteAddressBuffer flags", "flags.Load(4 * group)"),
        ("RWBuffer<uint> flags", "flags[group]"),
    ] {
        let source = format!(
            "KIND {declaration};
            [numthreads(64, 1, 1)] void main(uint group : SV_GroupID) {{ while ({read} == 0) {{}} }}"
        );
        assert!(reloads(&compiled("a.hlsl", &source, "-DKIND=globallycoherent").1), "{read}");
        assert!(!reloads(&compiled("a.hlsl", &source, "-DKIND=").1), "{read}");
    }
    assert!(reloads(&kernel("volatile global int *flag", "while (!*flag) {}", "").1));
}

#[test]
fn the_code_of_a_copy_does_not_grow_with_its_array() {
    for body in [
        "records[i] = records[i + 1];",
        "records[i] = (Record)0;",
        "Record own = records[i]; own.pairs[i].x = 1; records[i + 1] = own;",
        "Record own = bytes.Load<Record>(i); own.pairs[i].x = 1; bytes.Store(i + 8, own);",
        "Pair own[N] = fixed; own[i].x = 1; common = own;",
        "Pair a[N] = common, b[N] = a; a[i].x = 1; b[i].y = 2; if (i > 3) b = a; common = b;",
    ] {
        let source = format!(
            "struct Pair {{ float x; uint y; }}; struct Record {{ uint key; Pair pairs[N]; }};
            RWStructuredBuffer<Record> records; RWByteAddressBuffer bytes;
            cbuffer Constants {{ Pair fixed[N]; }} groupshared Pair common[N];
            [numthreads(1, 1, 1)] void main(uint i : SV_GroupID) {{ {body} }}"
        );
        let lines = |flags| compiled("a.hlsl", &source, flags).1.lines().count();
        let (short, long) = (lines("-DN=300"), lines("-DN=1200"));
        assert!(long < short * 3 / 2, "{body}: {short} lines, then {long}");
    }
}

#[test]
fn locals_share_scratch_unless_their_lives_overlap() {
    let scratch = |body: &str| {
        let source = format!(
            "#define FILL(t) int t[128]; for (int i = 0; i < n; i++) t[i] = p[i];
            kernel void k(global int *p, int n) {{ p += get_global_id(0); {body} }}"
        );
        let assembly = compiled("k.cl", &source, "").1;
        let (_, rest) = assembly.split_once(".amdhsa_private_segment_fixed_size").unwrap();
        rest.split_whitespace().next().unwrap().parse::<u32>().unwrap() / 512
    };
    assert_eq!(scratch("FILL(a) p[1] = a[*p]; FILL(b) p[2] = b[*p];"), 1);
    assert_eq!(scratch("FILL(a) FILL(b) p[1] = a[*p]; p[2] = b[*p];"), 2);
    assert_eq!(scratch("FILL(a) while (p[3]) { p[1] = a[*p]; FILL(b) p[2] = b[*p]; }"), 2);
    assert_eq!(scratch("FILL(a) int *q = n > 2 ? a : 0; FILL(b) p[2] = b[*p]; *p = q[n];"), 2);
}

#[test]
fn only_the_extensions_of_the_target_have_macros() {
    let project =
        Project::with(&[("k.cl", "cl_intel_subgroups __opencl_c_pipes cl_khr_subgroups")]);
    let expanded = |target| {
        project
            .lanec(&format!("compile k.cl -cl-std=CL3.0 -t {target} --emit preprocessed"))
            .succeeds()
    };
    assert_contains(&expanded("gfx1100"), "cl_intel_subgroups __opencl_c_pipes 1");
    assert_contains(&expanded("opencl"), "1 1 1");
}

#[test]
fn llvm_ir_may_have_generic_allocas_and_undeclared_intrinsics() {
    let source = "define amdgpu_kernel void @k(ptr addrspace(1) %p) {
        %1 = alloca i32
        %2 = call i32 @llvm.amdgcn.workitem.id.x()
        store i32 %2, ptr %1
        %3 = load i32, ptr %1
        store i32 %3, ptr addrspace(1) %p
        ret void }";
    let (text, assembly) = compiled("k.ll", source, "");
    assert_contains(&text, "declare i32 @llvm.amdgcn.workitem.id.x()");
    assert_contains(&assembly, "global_store_b32 v1, v0");
}
