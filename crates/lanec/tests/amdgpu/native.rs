//! What is particular to our own back end: that its objects say what LLVM's do, that its text
//! assembles, and the calls, masks and refusals that the shared programs do not reach.

use std::path::Path;
use std::process::Command;

use lanec::{AmdgpuBackend, Compiler, Emit, Options, Source};
use lanec_emulator::Argument;

use crate::gpu::{Gpu, options};

const INTERFACES: &str = r#"
    typedef struct { int a; char b; double c; } Record;
    constant int table[4] = {1, 2, 3, 4};
    constant int *constant pointers[2] = {table, table + 2};
    global long counters[100];
    __attribute__((noinline)) int twice(int n) { return 2 * n + get_group_id(2); }
    kernel void all(global volatile float *o, const global int *restrict i, local float4 *l, Record r,
                    char c, float3 v, read_only image2d_t im, sampler_t s, constant int *t) {
        int x = get_global_id(0) + get_local_id(1);
        l[x] = read_imagef(im, s, (int2)(x, c));
        barrier(CLK_LOCAL_MEM_FENCE);
        o[x] = l[1].y + v.z + r.c + pointers[x][*i] + *t + counters[x]++ + printf("%d\n", x);
    }
    __attribute__((reqd_work_group_size(8, 8, 1), work_group_size_hint(8, 8, 1)))
    __attribute__((vec_type_hint(float4), amdgpu_max_num_work_groups(4, 2, 1)))
    kernel void sized(global int *o) {
        local int shared[10];
        shared[get_local_id(0)] = *o;
        barrier(CLK_LOCAL_MEM_FENCE);
        *o = shared[get_local_id(2) + 3];
    }
    kernel void empty() {}"#;
const BUFFERS: &str = "
    cbuffer Settings { uint count; }
    StructuredBuffer<float3> points[2];
    AppendStructuredBuffer<float> lengths;
    [numthreads(64, 1, 1)] void main(uint id : SV_DispatchThreadID) {
        if (id < count) lengths.Append(length(points[id & 1][id]));
    }";

fn native(flags: &str) -> Options {
    options(flags).backend(AmdgpuBackend::Native)
}

fn compile(name: &str, text: &str, options: &Options) -> Vec<u8> {
    let outcome = Compiler::new().compile(&Source::new(name, text), options);
    outcome.unwrap_or_else(|error| panic!("{error}")).into_bytes()
}

fn run(command: &str, folder: &Path) -> String {
    let mut words = command.split(' ');
    let output =
        Command::new(words.next().unwrap()).args(words).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// What a tool of LLVM's says of a code object.
fn inspect(command: &str, object: &[u8]) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.co"), object).unwrap();
    run(&format!("{command} a.co"), folder.path())
}

/// The header, the metadata and the descriptors, without what depends on the code's quality.
fn description(object: &[u8]) -> Vec<String> {
    let text = inspect("llvm-readelf-22 --notes --file-header", object)
        + &inspect("llvm-objdump-22 --disassemble-all --section=.rodata", object);
    let varies = [
        "gpr_count: ",
        "next_free",
        "INST_PREF",
        "inst_pref",
        "section",
        "Section",
        "program",
        "AMDGPU  ",
    ];
    let is_kept = |line: &&str| {
        !varies.iter().any(|word| line.contains(word))
            && !line.contains("//")
            && !line.contains(">:")
    };
    let lines = text.lines().filter(is_kept).map(|line| line.trim().to_owned());
    lines.filter(|line| !line.is_empty() && line != "...").collect()
}

#[test]
fn an_object_describes_its_kernels_as_llvms_does() {
    let cases = [
        ("gfx1100", "k.cl", "-cl-std=CL2.0"),
        ("gfx1151", "k.cl", "-cl-std=CL3.0 -mcumode -cl-denorms-are-zero -mcode-object-version=6"),
        ("gfx11-generic", "k.cl", "-cl-std=CL2.0"),
        ("gfx1102", "k.hlsl", ""),
    ];
    for (target, name, flags) in cases {
        let text = if name == "k.cl" { INTERFACES } else { BUFFERS };
        let options = Options::new(target.parse().unwrap()).build_options(flags).unwrap();
        let [theirs, ours] = [AmdgpuBackend::Llvm, AmdgpuBackend::Native]
            .map(|backend| description(&compile(name, text, &options.clone().backend(backend))));
        let same = ours.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
        let near = |lines: &[String]| {
            lines[same.saturating_sub(2)..].iter().take(8).cloned().collect::<Vec<_>>()
        };
        assert!(ours == theirs, "{target}: {:#?}, and LLVM has {:#?}", near(&ours), near(&theirs));
        assert!(ours.iter().any(|line| line == ".amdhsa_ieee_mode 1"));
    }
}

#[test]
fn the_text_assembles_to_the_same_object() {
    let text = INTERFACES.replace("*o = shared", "*o = twice(*o) + shared");
    let folder = tempfile::tempdir().unwrap();
    let options = native("-cl-std=CL2.0");
    std::fs::write(
        folder.path().join("a.s"),
        compile("k.cl", &text, &options.clone().emit(Emit::Assembly)),
    )
    .unwrap();
    run(
        "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj a.s -o a.o",
        folder.path(),
    );
    let assembled = lanec_amdgpu::link(&std::fs::read(folder.path().join("a.o")).unwrap()).unwrap();
    let ours = compile("k.cl", &text, &options);
    assert_eq!(description(&ours), description(&assembled));
    // The sections may lie in another order, which moves the distances to variables.
    let code = |object: &[u8]| {
        let listing = inspect("llvm-objdump-22 --disassemble", object);
        let lines =
            listing.lines().filter(|line| !line.contains("s_add_u32") && !line.contains("s_addc"));
        lines
            .filter_map(|line| Some(line.split_once("// ")?.1.split_once(':')?.1.to_owned()))
            .collect::<Vec<_>>()
    };
    assert!(code(&ours).len() > 100 && code(&ours) == code(&assembled));
}

/// The accesses to memory with their cache controls, the invalidations, and the waits for stores.
fn synchronization(text: &str, backend: AmdgpuBackend) -> Vec<String> {
    let listing =
        compile("k.cl", text, &options("-cl-std=CL2.0").backend(backend).emit(Emit::Assembly));
    let mut steps = Vec::new();
    for line in String::from_utf8(listing).unwrap().lines().map(str::trim) {
        let name = line.split(' ').next().unwrap();
        if ["global_", "buffer_gl", "s_waitcnt_vscnt", "s_barrier"]
            .iter()
            .any(|it| name.starts_with(it))
        {
            let controls = [" glc", " dlc", " slc"].into_iter().filter(|it| line.contains(it));
            // Ours alone waits for stores after an update that gives a result, which is harmless.
            let last = steps.last().map_or("", String::as_str);
            if name == "s_waitcnt_vscnt" && last == "global_atomic_add_u32 glc" {
                continue;
            }
            steps.push(name.to_owned() + &controls.collect::<String>());
        } else if line.starts_with('k') && line.ends_with(':') {
            steps.push(line.into());
        }
    }
    steps
}

#[test]
fn fences_and_atomics_have_llvms_sequences() {
    let operations = [
        ("n = atomic_load_explicit(a, ORDER)", "relaxed acquire seq_cst"),
        ("atomic_store_explicit(a, n, ORDER)", "relaxed release seq_cst"),
        ("n = atomic_fetch_add_explicit(a, n, ORDER)", "relaxed acquire release acq_rel seq_cst"),
        ("atomic_fetch_add_explicit(a, n, ORDER)", "relaxed acquire release acq_rel seq_cst"),
        ("atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, ORDER)", "acquire release acq_rel seq_cst"),
    ];
    let mut statements =
        vec!["barrier(CLK_GLOBAL_MEM_FENCE)".to_owned(), "n = *(volatile global int *)a".into()];
    for (operation, orders) in operations {
        for order in orders.split(' ') {
            statements.extend(["sub_group", "work_group", "device", "all_svm_devices"].map(
                |scope| {
                    operation
                        .replace("ORDER", &format!("memory_order_{order}, memory_scope_{scope}"))
                },
            ));
        }
    }
    let kernels = statements.iter().enumerate().map(|(index, statement)| {
        format!(
            "kernel void k{index}(global atomic_int *a, global int *p) {{
                int n = get_local_id(0); a += n; p[n] = n; {statement}; p[get_local_id(0) + 64] = n; }}\n"
        )
    });
    let text: String = kernels.collect();
    let [theirs, ours] =
        [AmdgpuBackend::Llvm, AmdgpuBackend::Native].map(|it| synchronization(&text, it));
    let [theirs, ours] = [&theirs, &ours].map(|steps| steps[1..].split(|step| step.ends_with(':')));
    let pairs: Vec<_> = statements.iter().zip(ours.zip(theirs)).collect();
    let different: Vec<_> = pairs
        .iter()
        .filter(|(_, (ours, theirs))| ours != theirs)
        .map(|it| format!("{it:?}"))
        .collect();
    assert!(pairs.len() == statements.len() && different.is_empty(), "{}", different.join("\n"));
}

/// Runs a kernel `k` of one buffer on 40 work-items, with ample registers and with few.
fn check(text: &str, expected: impl Fn(u32) -> u32) {
    for limits in ["", "amdgpu_num_vgpr(8), amdgpu_num_sgpr(16)"] {
        let text = text.replace("kernel ", &format!("__attribute__(({limits})) kernel "));
        let mut gpu = Gpu::compile(&Source::new("k.cl", &text), &native("-cl-std=CL2.0"));
        let mut words: Vec<u32> = (0..40).collect();
        gpu.run("k", [&[40], &[40]], &[], &mut words);
        assert_eq!(words, (0..40).map(&expected).collect::<Vec<_>>(), "{limits}");
    }
}

#[test]
fn calls_pass_many_words_and_keep_their_callers_values() {
    let text = "
        __attribute__((noinline)) bool is_odd(uint n) { if (n < 2) return n == 1; return (n & 1) == 1; }
        __attribute__((noinline)) ulong16 spread(ulong16 v, bool flips, local uint *shared) {
            uint own[20];
            for (int i = 0; i < 20; i++) own[i] = i * get_local_id(0) + get_global_size(0);
            for (;; v.sf++) if (is_odd(v.sf)) return flips ? v.sfedcba9876543210 + own[*shared] : v;
        }
        kernel void k(global uint *p) {
            local uint shared;
            shared = 19;
            uint n = p[get_local_id(0)], kept[20];
            for (int i = 0; i < 20; i++) kept[i] = n + i;
            if (n % 3) n += spread((ulong16)(n), is_odd(n), &shared).s0 + kept[n % 20];
            p[get_local_id(0)] = n;
        }";
    check(text, |n| match (n % 3, n % 2) {
        (0, _) => n,
        (_, odd) => 3 * n + odd * (19 * n + 40) + n % 20,
    });
}

#[test]
fn lanes_leave_nested_loops_by_every_way() {
    let text = "kernel void k(global uint *p) {
        uint n = p[get_local_id(0)], total = 0;
        bool was_large = false;
        for (uint i = 0; i < 6; i++) {
            for (uint j = n;; j += i + 1) {
                if (j % 7 == 3) break;
                if (j == 30) goto done;
                if (j == 45) { p[n] = 999; return; }
                was_large ^= j > 20;
                if (j & 4) continue;
                switch (j % 5) { case 0: total += 3; break; case 1: case 2: total *= 2; default: total++; }
            }
            if (total > 200) break;
        }
        done: p[n] = 2 * total + was_large;
    }";
    check(text, |n| {
        let mut total = 0;
        let mut was_large = false;
        'all: for i in 0..6 {
            for j in (n..).step_by(i + 1).take_while(|j| j % 7 != 3) {
                match j {
                    30 => break 'all,
                    45 => return 999,
                    _ => was_large ^= j > 20,
                }
                total = match j % 5 {
                    _ if j & 4 != 0 => total,
                    0 => total + 3,
                    1 | 2 => 2 * total + 1,
                    _ => total + 1,
                };
            }
            if total > 200 {
                break;
            }
        }
        2 * total + u32::from(was_large)
    });
}

#[test]
fn inline_assembly_may_be_arithmetic() {
    let text = r#"kernel void k(global uint *p) {
        uint n = p[get_local_id(0)], bytes, eight;
        ulong wide;
        __asm volatile("V_PERM_B32 %0, 0, %1, %2;" : "=v"(bytes) : "v"(n), "v"(0x00010203));
        __asm("s_mov_b32 %0, 0x1001 // a comment\ns_add_i32 %0, %0, -4089" : "=s"(eight) :: "v0", "s0");
        __asm("v_lshlrev_b64 %0, %2, 1\n\tv_add3_u32 %1, %1, %3, 010" : "=&v"(wide), "+v"(n) : "v"(n), "s"(eight));
        __asm volatile("" : "+v"(n) :: "memory");
        p[get_local_id(0)] = bytes + n + (wide >> 30);
    }"#;
    check(text, |n| (n << 24) + n + 16 + ((1u64 << n) >> 30) as u32);
}

#[test]
fn lanes_may_sample_different_images() {
    let text = "
        __attribute__((noinline)) float read(read_only image2d_t image) { return read_imagef(image, (int2)(1, 0)).x; }
        kernel void k(read_only image2d_t a, read_only image2d_t b, global float *p) {
            p[get_local_id(0)] = get_local_id(0) & 1 ? read(a) : -read(b);
        }";
    let mut gpu = Gpu::compile(&Source::new("k.cl", text), &native(""));
    let images: [Argument; 2] = [[2, 2, 1], [3, 1, 1]]
        .map(|size| crate::images::ramp(&mut gpu, lanec_emulator::ImageShape::Plane, size).1);
    let mut words = [0; 3];
    gpu.run("k", [&[3], &[3]], &images, &mut words);
    assert_eq!(words.map(f32::from_bits), [-4.0, 4.0, -4.0]);
}

#[test]
fn spirv_and_llvm_ir_are_sources_too() {
    let roots = "kernel void k(global float *p) { p[get_local_id(0)] = sqrt(p[get_local_id(0)]); }";
    let module = |intrinsic: &str| {
        format!(
            r#"target triple = "amdgcn-amd-amdhsa"
            define amdgpu_kernel void @k(ptr addrspace(1) %p) {{
              %id = call i32 @llvm.amdgcn.{intrinsic}()
              %at = getelementptr float, ptr addrspace(1) %p, i32 %id
              %square = load float, ptr addrspace(1) %at
              %root = call float @llvm.sqrt.float(float %square)
              store float %root, ptr addrspace(1) %at
              ret void
            }}"#
        )
    };
    let spirv = compile("k.cl", roots, &Options::new(lanec::Target::OpenCl));
    let text = module("workitem.id.x");
    for source in [Source::new("k.spv", &spirv), Source::new("k.ll", &text)] {
        let mut words = [4.0, 16.0, 64.0].map(f32::to_bits);
        Gpu::compile(&source, &native("")).run("k", [&[3], &[3]], &[], &mut words);
        assert_eq!(words.map(f32::from_bits), [2.0, 4.0, 8.0]);
    }
    let refused = Compiler::new()
        .compile(&Source::new("k.ll", &module("s.get.waveid.in.workgroup")), &native(""));
    assert!(refused.unwrap_err().to_string().contains("`--backend llvm`"));
}

#[test]
fn each_instruction_has_its_line() {
    let text = "kernel void k(global float *p) {\n  float x = p[get_local_id(0)];\n\n  *p = native_sin(x);\n}";
    let object = compile("sine.cl", text, &native("-g"));
    assert!(inspect("llvm-dwarfdump-22 --verify", &object).contains("No errors"));
    let listing = inspect("llvm-objdump-22 --disassemble --line-numbers", &object);
    let line_of = |name| {
        listing[..listing.find(name).unwrap()].rsplit("sine.cl:").next().unwrap()[..1].to_owned()
    };
    assert_eq!([line_of("global_load"), line_of("v_sin")], ["2", "4"]);
}

#[test]
fn what_it_lacks_is_an_error_that_names_the_other_back_end() {
    let plain = "kernel void k(global int *p) { *p = 1; }";
    let cases = [
        (Options::new("gfx1030".parse().unwrap()), plain, "for gfx1030"),
        (options("").wave_size(64), plain, "waves of 64 lanes"),
        (options("").emit(Emit::Llvm), plain, "LLVM IR"),
        (
            options(""),
            "kernel void k(global int *p) { __asm volatile(\"s_mov_b32 m0, 0\"); }",
            "inline assembly",
        ),
        (
            options(""),
            "kernel void k(global long *p) { *p = __builtin_amdgcn_s_getreg(6); }",
            "s.getreg",
        ),
    ];
    for (options, text, what) in cases {
        let outcome = Compiler::new()
            .compile(&Source::new("k.cl", text), &options.backend(AmdgpuBackend::Native));
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(what) && message.contains("`--backend llvm`"), "{message}");
    }
}

#[test]
fn a_source_with_no_kernel_makes_a_sound_object() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("empty.hsaco");
    for backend in [AmdgpuBackend::Llvm, AmdgpuBackend::Native] {
        let source = Source::new("k.cl", "static int unused(int n) { return n; }");
        let object = Compiler::new().compile(&source, &options("").backend(backend)).unwrap();
        std::fs::write(&path, object.bytes()).unwrap();
        let read = Command::new("llvm-readelf-22").arg("--all").arg(&path).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&read.stderr), "");
        assert!(String::from_utf8_lossy(&read.stdout).contains("amdhsa.kernels:  []"));
    }
}
