//! What PoCL cannot run, or cannot show: modules must be valid, and have the right instructions and
//! declarations.

use lanec::{Compiler, Emit, Options, Source, Target};

use crate::{compile, judge, valid_module};

fn assembly(text: &str, flags: &str) -> String {
    judge("spirv-dis", &valid_module(&Source::new("test.cl", text), flags))
}

fn declared(assembly: &str, what: &str) -> Vec<String> {
    let mut names: Vec<_> = assembly
        .lines()
        .filter_map(|line| line.trim().strip_prefix(what))
        .map(|name| name.trim_matches([' ', '"']).to_owned())
        .collect();
    names.sort();
    names
}

/// Each case has a kernel's further parameters, its body, and words that its module must hold.
fn check(cases: &[(&str, &str, &str)]) {
    for (parameters, body, words) in cases {
        let text = format!(
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global int *o {parameters}) {{ {body} }}"
        );
        for flags in ["-cl-std=CL2.0", "-cl-std=CL3.0 -cl-opt-disable --address-bits=32"] {
            let found = assembly(&text, flags);
            words
                .split(", ")
                .for_each(|word| assert!(found.contains(word), "{body}: no {word} in\n{found}"));
        }
    }
}

#[test]
fn a_module_declares_only_what_it_uses() {
    for (body, capabilities, extensions, version) in [
        ("*o = 1;", "Addresses Kernel", "", "1.0"),
        ("*o = vload_half(0, (global half *)o);", "Addresses Float16Buffer Kernel", "", "1.0"),
        ("*o *= 0.1;", "Addresses Float64 Kernel", "", "1.0"),
        ("*o = sub_group_reduce_add(*o);", "Addresses Groups Kernel", "", "1.0"),
        ("*o = sub_group_shuffle(*o, 1);", "Addresses GroupNonUniformShuffle Kernel", "", "1.3"),
        (
            "*o = bit_reverse(*o);",
            "Addresses BitInstructions Kernel",
            "SPV_KHR_bit_instructions",
            "1.0",
        ),
    ] {
        let found =
            assembly(&format!("kernel void k(global int *o) {{ {body} }}"), "--address-bits 32");
        assert_eq!(declared(&found, "OpCapability").join(" "), capabilities);
        assert_eq!(declared(&found, "OpExtension").join(" "), extensions);
        assert_eq!(declared(&found, "; Version:"), [version]);
    }
    let late = Source::new("k.cl", "kernel void k(global int *o) { *o = sub_group_elect(); }");
    assert!(
        compile(&late, "--spirv-version 1.2").unwrap_err().to_string().contains("needs SPIR-V 1.3")
    );
}

#[test]
fn contraction_is_off_where_the_source_forbids_it() {
    for (body, flags, is_off) in [
        ("*o = *o * x + 1;", "", false),
        ("_Pragma(\"OPENCL FP_CONTRACT OFF\") *o = *o * x + 1;", "", true),
        ("{ _Pragma(\"OPENCL FP_CONTRACT OFF\") ; } *o = *o * x + 1;", "", false),
        ("float product = *o * x; *o = product + 1;", "", true),
        ("float product = *o * x; *o = product + 1;", "-cl-mad-enable", false),
    ] {
        let found =
            assembly(&format!("kernel void k(global float *o, float x) {{ {body} }}"), flags);
        assert_eq!(found.contains("ContractionOff"), is_off, "{body}");
    }
}

#[test]
fn attributes_options_and_linkage_reach_the_module() {
    let attributes =
        "reqd_work_group_size(4, 2, 1), vec_type_hint(float4), intel_reqd_sub_group_size(16)";
    let text = format!(
        "int far(int); kernel __attribute__(({attributes})) void k(global float *o) {{ *o /= far(1) * 0.1; }}"
    );
    let found = assembly(&text, "-cl-fast-relaxed-math -cl-single-precision-constant");
    for words in [
        "LocalSize 4 2 1",
        "VecTypeHint 262149",
        "SubgroupSize 16",
        "\"far\" Import",
        "AllowRecip|Fast",
    ] {
        assert!(found.contains(words) && !found.contains("Float64"), "no {words} in\n{found}");
    }
    let library = assembly(
        "constant int N = 1; static int hidden(void) { return 2; } int shown(void) { return hidden(); }",
        "",
    );
    assert_eq!(library.matches(" Export").count(), 2);
}

#[test]
fn arguments_keep_their_names_and_types() {
    let found = assembly(
        "typedef float real; kernel void k(global const real *restrict in, local uint4 *scratch, short n) {}",
        "",
    );
    for words in [
        "kernel_arg_type.k.real*,uint4*,short,",
        "qual.k.restrict const,,,",
        "%in FuncParamAttr NoAlias",
        "%n FuncParamAttr Sext",
    ] {
        assert!(found.contains(words), "no {words} in\n{found}");
    }
}

#[test]
fn memory_orders_and_scopes() {
    check(&[
        ("", "atomic_inc(o);", "OpAtomicIAdd %uint %o %uint_1 %uint_0 %uint_1"),
        (", local int *l", "atom_xor(l, 5);", "OpAtomicXor %uint %l %uint_2 %uint_0 %uint_5"),
        (
            ", global atomic_uint *a",
            "atomic_fetch_max(a, 7u);",
            "OpAtomicUMax %uint %a %uint_1 %uint_16 %uint_7",
        ),
        (
            ", global atomic_int *a",
            "atomic_store_explicit(a, 9, memory_order_release, memory_scope_sub_group);",
            "%a %uint_3 %uint_4 %uint_9",
        ),
        (
            ", global atomic_float *a",
            "atomic_fetch_sub(a, 1.0f); atomic_fetch_min(a, 2.0f);",
            "OpAtomicFAddEXT, %float_n1, OpAtomicFMinEXT",
        ),
        (", global atomic_half *a", "atomic_fetch_add(a, 1.0h);", "AtomicFloat16AddEXT"),
        ("", "barrier(CLK_GLOBAL_MEM_FENCE);", "OpControlBarrier %uint_2 %uint_2 %uint_528"),
        (
            "",
            "atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acquire, memory_scope_all_devices);",
            "OpMemoryBarrier %uint_0 %uint_2050",
        ),
        (
            "",
            "intel_work_group_barrier_arrive(1); intel_work_group_barrier_wait(*o, o[1]);",
            "SPV_INTEL_split_barrier, %uint_2 %uint_2 %uint_260",
        ),
        (
            ", int n",
            "int own, *p = n ? &own : (int *)o; *to_global(p) = get_fence(p);",
            "OpGenericCastToPtrExplicit, OpGenericPtrMemSemantics",
        ),
    ]);
}

#[test]
fn images_and_samplers() {
    check(&[
        (
            ", image2d_t i",
            "const sampler_t s = CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR | 1; *o = read_imagef(i, s, (float2)0).x;",
            "Repeat 1 Linear",
        ),
        (
            ", image2d_array_depth_t i, sampler_t s",
            "*o = read_imagef(i, s, (float4)0, 1.0f) + get_image_array_size(i);",
            "ImageMipmap, 2D 1 1 0",
        ),
        (
            ", image2d_msaa_t i",
            "*o = read_imageui(i, (int2)0, 1).x + get_image_num_samples(i) + get_image_dim(i).y;",
            "Sample, OpImageQuerySize ",
        ),
        (
            ", read_write image1d_buffer_t i",
            "write_imageh(i, 0, read_imageh(i, get_image_channel_order(i)));",
            "ImageReadWrite, OpImageQueryOrder",
        ),
        (
            ", image3d_t i, sampler_t s",
            "*o = read_imagei(i, s, (float4)0, (float4)1, (float4)2).x + get_image_depth(i);",
            "Grad",
        ),
    ]);
}

#[test]
fn sub_groups() {
    check(&[
        (
            "",
            "*o = sub_group_ballot_exclusive_scan(sub_group_ballot(*o) & get_sub_group_lt_mask());",
            "ExclusiveScan, SubgroupLtMask",
        ),
        (
            "",
            "*o = sub_group_non_uniform_scan_inclusive_min((uint)*o) + sub_group_non_uniform_reduce_max(*o);",
            "OpGroupNonUniformUMin, OpGroupNonUniformSMax",
        ),
        (
            "",
            "*o = sub_group_clustered_reduce_logical_xor(*o, 4) + sub_group_non_uniform_all_equal(1.0f * *o);",
            "ClusteredReduce, AllEqual",
        ),
        (
            "",
            "*o = sub_group_clustered_rotate(*o, 1, 4) + sub_group_shuffle_up(*o, 1);",
            "SPV_KHR_subgroup_rotate, ShuffleRelative",
        ),
        (
            "",
            "*o = work_group_scan_inclusive_mul(*o) + work_group_reduce_logical_and(*o);",
            "OpGroupIMulKHR, OpGroupLogicalAndKHR",
        ),
        (
            "",
            "*o = sub_group_non_uniform_broadcast(*o, 1) + work_group_broadcast(*o, 1, 2);",
            "OpGroupNonUniformBroadcast, OpGroupBroadcast",
        ),
        (
            "",
            "*o = bitfield_extract_unsigned(bitfield_insert(*o, 3, 1, 2), 1, 4);",
            "OpBitFieldInsert, OpBitFieldUExtract",
        ),
        (
            ", image2d_t i",
            "intel_sub_group_block_write2((global uint *)o, intel_sub_group_block_read2(i, (int2)0));",
            "SPV_INTEL_subgroups",
        ),
        (
            ", image2d_t i",
            "*o = intel_sub_group_media_block_read_us((int2)0, 4, 4, i);",
            "OpSubgroupImageMediaBlockReadINTEL",
        ),
    ]);
}

/// `spirv-val` takes these types for instructions, so the module is only disassembled.
#[test]
fn motion_estimation() {
    let body = "intel_sub_group_avc_ime_payload_t p = intel_sub_group_avc_ime_initialize((ushort2)0, 0, 0);
        p = intel_sub_group_avc_ime_set_ac_only_haar(p);
        *o = intel_sub_group_avc_ime_get_motion_vectors(
            intel_sub_group_avc_ime_evaluate_with_single_reference(i, i, s, p));";
    let text = format!("kernel void k(global int *o, image2d_t i, sampler_t s) {{ {body} }}");
    let found = judge("spirv-dis", &compile(&Source::new("k.cl", &text), "").unwrap());
    for word in [
        "OpVmeImageINTEL",
        "OpSubgroupAvcMceSetAcOnlyHaarINTEL",
        "OpSubgroupAvcMceConvertToImePayloadINTEL",
    ] {
        assert!(found.contains(word), "no {word} in\n{found}");
    }
}

#[test]
fn pipes_and_device_enqueue() {
    check(&[
        (
            ", read_only pipe int in, write_only pipe float4 out",
            "float4 v = read_pipe(in, o); write_pipe(out, &v);",
            "OpReadPipe, %uint_16 %uint_16",
        ),
        (
            ", read_only pipe int in",
            "reserve_id_t r = *o ? work_group_reserve_read_pipe(in, get_pipe_num_packets(in)) : CLK_NULL_RESERVE_ID;
             if (is_valid_reserve_id(r)) read_pipe(in, r, 0, o);
             sub_group_commit_read_pipe(in, r);",
            "OpGroupReserveReadPipePackets, OpReservedReadPipe, OpGroupCommitReadPipe %uint_3",
        ),
        (
            ", int n",
            "size_t size[2] = {n, 2}; clk_event_t first = create_user_event(), second;
             void (^work)(local void *) = ^(local void *scratch) { o[get_global_id(0)] = n; };
             enqueue_kernel(get_default_queue(), 0, ndrange_2D(size), 1, &first, &second, work, 64u);
             enqueue_kernel(get_default_queue(), 1, ndrange_1D(get_kernel_work_group_size(work)), ^{ *o = 1; });
             release_event(second);",
            "OpEnqueueKernel, OpBuildNDRange, OpGetKernelWorkGroupSize, OpEntryPoint Kernel %__k_block_2",
        ),
        ("", "printf(\"%s %v2hlf %d\\n\", \"text\", (float2)1, (char)*o);", "printf"),
    ]);
}

#[test]
fn what_c_promises_is_in_the_ir() {
    let ir = |body: &str, flags: &str| {
        let text =
            format!("kernel void k(global float *restrict o, constant int *c, int n) {{ {body} }}");
        let options = Options::new(Target::OpenCl)
            .emit(Emit::Ir)
            .opencl_flags(flags.split_whitespace())
            .unwrap();
        String::from_utf8(
            Compiler::new().compile(&Source::new("k.cl", &text), &options).unwrap().into_bytes(),
        )
        .unwrap()
    };
    let plain = ir("o[n + 1] /= *c;", "");
    for fact in [
        "NO_ALIAS",
        "NO_SIGNED_WRAP",
        "IN_BOUNDS",
        "INVARIANT",
        "alias_type=f32",
        "accuracy=25",
        "alignment=4",
    ] {
        assert!(plain.contains(fact), "no {fact} in\n{plain}");
    }
    let bare = ir(
        "((global union { float f; int i; } *)o)[n + 1u].f /= 3;",
        "-cl-fp32-correctly-rounded-divide-sqrt",
    );
    assert!(
        ["NO_SIGNED_WRAP", "alias_type", "accuracy"].iter().all(|fact| !bare.contains(fact)),
        "{bare}"
    );
    for declaration in [
        "int __attribute__((may_alias)) Any[1]",
        "struct __attribute__((may_alias)) { int i; } Any",
    ] {
        let part = if declaration.starts_with("int") { "[0]" } else { ".i" };
        let punned = ir(&format!("typedef {declaration}; (*(global Any *)o){part} = n;"), "");
        assert!(punned.contains("store") && !punned.contains("alias_type"), "{punned}");
    }
    for (whole, field) in [("volatile", ""), ("", "volatile")] {
        let wait = format!(
            "struct S {{ {field} int a, b; }} s; do s = *({whole} global struct S *)o; while (!s.a);"
        );
        assert!(ir(&wait, "").contains("VOLATILE"), "{wait}");
    }
    let assembly = ir(r#"__asm volatile("op %0, %[x], %%a" : "+v"(*o) : [x] "s"(n) : "vcc");"#, "");
    assert!(
        assembly.contains("op ${0}, ${1}, %a") && assembly.contains("=v,s,0,~{vcc}"),
        "{assembly}"
    );
}
