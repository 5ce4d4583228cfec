//! AMDGPU targets, judged by LLVM's own tools.

use crate::{Answer, Project, STORE, assert_contains};

/// The LLVM IR, which LLVM's assembler has accepted, and the machine code for gfx1100.
fn compiled(name: &str, source: &str, flags: &str) -> (String, String) {
    let project = Project::with(&[(name, source)]);
    project.lanec(&format!("compile {name} -t gfx1100 --emit llvm -o out.ll {flags}")).succeeds();
    Answer::of(&mut project.command("llvm-as-22", "out.ll")).succeeds();
    (project.text("out.ll"), project.lanec(&format!("compile {name} -t gfx1100 --emit asm {flags}")).succeeds())
}

fn kernel(parameters: &str, body: &str, flags: &str) -> (String, String) {
    compiled("k.cl", &format!("kernel void k({parameters}) {{ size_t id = get_global_id(0); {body} }}"), flags)
}

#[track_caller]
fn assert_only_first(part: &str, with: &str, without: &str) {
    assert_contains(with, part);
    assert!(!without.contains(part), "`{part}` is in:\n{without}");
}

#[test]
fn read_only_memory_is_invariant() {
    let load = |space| kernel(&format!("global int *out, {space} int *in"), "out[id] = in[id];", "").0;
    let is_marked = |text: &str| text.lines().any(|line| line.contains("!invariant.load") && line.contains("!tbaa"));
    assert!(is_marked(&load("constant")));
    assert!(!is_marked(&load("global")));
}

#[test]
fn an_address_that_all_lanes_share_is_uniform() {
    let load = |index| kernel("global int *out, constant int *in, int n", &format!("out[id] = in[{index}];"), "");
    let (shared, own) = (load("n + get_group_id(0)"), load("n + id"));
    assert_only_first("!amdgpu.uniform", &shared.0, &own.0);
    assert_only_first("global_load_b32", &own.1, &shared.1);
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
}

#[test]
fn parameters_and_accesses_carry_their_aliasing() {
    let typed = kernel("global float4 *restrict x, global float *y", "x[id] = y[id];", "").0;
    let bytes = kernel("global char *x, global char *y", "x[id] = y[id];", "").0;
    ["noalias align 16", "!tbaa", "!\"float\""].iter().for_each(|fact| assert_only_first(fact, &typed, &bytes));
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
    let body =
        r#"int a, b; __asm__("v_mov_b32 %0, 41\n v_not_b32 %1, %2" : "=&v"(a), "=v"(b) : "v"(x[id])); x[id] = a * b;"#;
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
    let source = "cbuffer Settings { uint scale; } AppendStructuredBuffer<uint> list; ByteAddressBuffer raw;
        [numthreads(1, 1, 1)] void main() { list.Append(raw.Load(4) * scale); }";
    let code = compiled("list.hlsl", source, "").1;
    let fields = |key| code.lines().filter_map(move |line| Some(line.split_once(key)?.1.trim()));
    let layout: Vec<_> =
        fields(".name:").zip(fields(".offset:")).take(6).map(|(name, at)| format!("{name}@{at}")).collect();
    assert_eq!(layout.join(" "), "Settings@0 list@8 list.bytes@16 raw@24 raw.bytes@32 list.counter@40");
}

#[test]
fn precise_math_alone_needs_the_device_libraries() {
    let source = "kernel void k(global float *x, global int *n) { *x = MATH(*x); *n = mad24(clz(*n), *n, convert_char_sat(*x)); }";
    let project = Project::with(&[("k.cl", source)]);
    project.lanec("compile k.cl -t gfx942 -DMATH=sqrt --device-libs none -o k.hsaco").succeeds();
    project.lanec("compile k.cl -t gfx942 -DMATH=tan --device-libs none -o k.hsaco").fails("opencl.bc");
    project.lanec("compile k.cl -t gfx942 -DMATH=tan -o k.hsaco").succeeds();
    assert_contains(&Answer::of(&mut project.command("llvm-readelf-22", "-h k.hsaco")).succeeds(), "DYN");
}

#[test]
fn the_wave_size_is_the_flags_or_the_sources() {
    let project =
        Project::with(&[("a.hlsl", STORE), ("b.hlsl", &STORE.replace("[numthreads", "[WaveSize(64)] [numthreads"))]);
    assert_contains(&project.lanec("compile a.hlsl -t gfx1030 --stats").err, "main: wave32");
    assert_contains(&project.lanec("compile a.hlsl -t gfx1030 --stats --wave-size 64").err, "main: wave64");
    assert_contains(&project.lanec("compile b.hlsl -t gfx1030 --stats").err, "main: wave64");
    project.lanec("compile b.hlsl -t gfx1030 --stats --wave-size 32").fails("does not allow waves of 32");
    project.lanec("compile a.hlsl -t gfx90a:xnack- --stats --wave-size 32").fails("no waves of 32");
}

#[test]
fn what_cannot_be_done_is_refused() {
    let texture = "RWTexture2D<float> t;\n[numthreads(1, 1, 1)] void main() { t[uint2(0, 0)] = 1; }";
    let project = Project::with(&[("a.hlsl", STORE), ("texture.hlsl", texture)]);
    assert_contains(&project.lanec("targets").succeeds(), "gfx1201");
    project.lanec("compile a.hlsl -t gfx1110 -o out").fails("the nearest are");
    project.lanec("compile texture.hlsl -t gfx1100 -o out").fails("texture.hlsl:2:");
    project.lanec("compile a.hlsl -t gfx1100 --llvm none.so -o out").fails("none.so");
    project.lanec("compile a.hlsl -t gfx1100 --llvm none.so --emit llvm").succeeds();
}

#[test]
fn float_modes_reach_the_code() {
    let divide = |mode| kernel("global float *x", "x[id] /= x[id + 1];", &format!("--float-mode {mode}"));
    let (plain, relaxed, flushing) = (divide("default"), divide("relaxed"), divide("flush-denormals"));
    assert_only_first("fdiv nsz arcp", &relaxed.0, &plain.0);
    assert_only_first(".amdhsa_float_denorm_mode_32 0", &flushing.1, &plain.1);
}

#[test]
fn an_offset_from_the_null_pointer_counts_from_zero() {
    // The index is first known to LLVM, for which a private null is -1.
    let body = "typedef struct { int a, b[30]; } S; *out = (size_t)&((S *)0)->b[clz((uint)id | 0x80000000) + 11];";
    assert_contains(&kernel("global int *out", body, "").1, ", 48");
}
