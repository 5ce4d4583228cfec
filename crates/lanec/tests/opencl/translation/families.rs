//! A kernel for each family of built-ins, compiled by clang: the instructions that it becomes, and
//! the names that come back.

use super::{assert_has_all, clang, to_llvm, to_spirv, to_unvalidated_spirv};
use crate::judge;

const FLAGS: &str = "--target=spir64 -cl-std=CL2.0 -cl-no-stdinc -include opencl-c.h";

/// `names` must be in clang's IR too.
fn check(source: &str, instructions: &str, names: &str) {
    let to_spirv = if source.contains("_avc_") { to_unvalidated_spirv } else { to_spirv };
    for level in ["-O0", "-O2"] {
        let text = clang(&format!("{FLAGS} {level}"), source);
        let module = to_spirv(&text);
        assert_has_all(&judge("spirv-dis", &module), instructions.split(',').map(str::trim));
        let back = to_llvm(&module);
        [&text, &back].into_iter().for_each(|text| assert_has_all(text, names.split_whitespace()));
        assert_has_all(
            &judge("spirv-dis", &to_spirv(&back)),
            instructions.split(',').map(str::trim),
        );
    }
}

#[test]
fn work_items_barriers_and_attributes() {
    check(
        "__attribute__((reqd_work_group_size(8, 2, 1), work_group_size_hint(4, 1, 1), vec_type_hint(float4), intel_reqd_sub_group_size(16)))
        kernel void k(global const ulong *restrict in, global ulong *out) {
            out[get_global_id(1)] = in[get_sub_group_local_id()] + get_sub_group_lt_mask().x;
            work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
            atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acquire, memory_scope_work_item);
        }",
        "LocalSize 8 2 1, LocalSizeHint 4 1 1, VecTypeHint 262149, SubgroupSize 16, OpenCL_C 200000, GlobalInvocationId, SubgroupLtMask, OpControlBarrier, OpMemoryBarrier",
        "_Z13get_global_idj _Z21get_sub_group_lt_maskv _Z18work_group_barrierj12memory_scope _Z22atomic_work_item_fencej12memory_order12memory_scope
        !reqd_work_group_size !work_group_size_hint !vec_type_hint !intel_reqd_sub_group_size !opencl.ocl.version \"ulong*\" restrict",
    );
}

#[test]
fn numbers_and_memory() {
    check(
        "kernel void k(global float4 *f, global uint *u, global half *h, local float4 *l, volatile global atomic_uint *a) {
            f[0] = fract(f[1], f + 2) + vload_half4(1, h) + convert_float4_rtz(vload4(1, u));
            u[0] = mul_hi(u[1], u[2]) + bitfield_extract_unsigned(u[3], u[4], u[5]) + convert_uchar_sat((int)u[6]) + get_fence(u);
            event_t copy = async_work_group_strided_copy(l, f, 4, 2, 0);
            wait_group_events(1, &copy);
            u[7] = atomic_fetch_min_explicit(a, 3, memory_order_release, memory_scope_work_group) + !to_local((uint *)u);
            printf(\"%d\", u[8]);
        }",
        "fract, vload_halfn, FPRoundingMode RTZ, u_mul_hi, OpBitFieldUExtract, OpSatConvertSToU, OpGenericPtrMemSemantics, OpGroupAsyncCopy, OpGroupWaitEvents, OpAtomicUMin, OpGenericCastToPtrExplicit, printf",
        "_Z5fractDv4_fPU3AS4S_ _Z11vload_half4mPU3AS4KDh _Z18convert_float4_rtzDv4_j _Z6mul_hijj _Z17convert_uchar_sati __to_local @printf
        _Z29async_work_group_strided_copyPU3AS3Dv4_fPU3AS1KS_mm9ocl_event _Z17wait_group_eventsiPU3AS49ocl_event
        _Z25atomic_fetch_min_explicitPU3AS4VU7_Atomicjj12memory_order12memory_scope",
    );
}

#[test]
fn images() {
    check(
        "kernel void k(read_only image2d_array_t in, write_only image3d_t out, read_write image1d_buffer_t both, sampler_t given) {
            const sampler_t own = CLK_FILTER_LINEAR | CLK_ADDRESS_REPEAT | CLK_NORMALIZED_COORDS_TRUE;
            write_imagef(out, 1, read_imagef(in, own, (float4)0.5f) + read_imagef(in, given, (int4)2));
            write_imagei(both, get_image_array_size(in), read_imagei(both, get_image_channel_order(out)));
        }",
        "Repeat 1 Linear, OpImageSampleExplicitLod, OpImageRead, OpImageWrite, OpImageQuerySizeLod, OpImageQueryOrder, WriteOnly, ReadWrite",
        "_Z11read_imagef20ocl_image2d_array_ro11ocl_samplerDv4_f _Z12write_imagef14ocl_image3d_woDv4_iDv4_f _Z11read_imagei21ocl_image1d_buffer_rwi
        _Z20get_image_array_size20ocl_image2d_array_ro _Z23get_image_channel_order14ocl_image3d_wo __translate_sampler_initializer \"read_write\"",
    );
}

#[test]
fn groups() {
    check(
        "kernel void k(global uint *u) {
            u[0] = work_group_scan_exclusive_max(u[1]) + sub_group_all(u[2]) + sub_group_ballot(u[3]).y + sub_group_shuffle_up((int)u[4], 1);
            u[5] = sub_group_non_uniform_reduce_min(u[6]) + sub_group_clustered_reduce_mul((int)u[7], 4) + sub_group_rotate((int)u[8], 2);
        }",
        "OpGroupUMax, ExclusiveScan, OpGroupAll, OpGroupNonUniformBallot, OpGroupNonUniformShuffleUp, OpGroupNonUniformUMin, ClusteredReduce, OpGroupNonUniformRotateKHR",
        "_Z29work_group_scan_exclusive_maxj _Z13sub_group_alli _Z16sub_group_balloti _Z20sub_group_shuffle_upij
        _Z32sub_group_non_uniform_reduce_minj _Z30sub_group_clustered_reduce_mulij _Z16sub_group_rotateii",
    );
}

#[test]
fn pipes() {
    check(
        "int __read_pipe_2_bl(read_only pipe int, void *, uint, uint);
        kernel void k(read_only pipe int in, write_only pipe int out) {
            int packet;
            reserve_id_t id = work_group_reserve_read_pipe(in, get_pipe_max_packets(out));
            if (is_valid_reserve_id(id)) read_pipe(in, id, 0, &packet);
            work_group_commit_read_pipe(in, id);
            write_pipe(out, &packet);
            __read_pipe_2_bl(in, &packet, 4, 4);
        }",
        "OpGroupReserveReadPipePackets, OpGetMaxPipePackets, OpIsValidReserveId, OpReservedReadPipe, OpGroupCommitReadPipe, OpWritePipe, OpReadPipeBlocking",
        "__work_group_reserve_read_pipe __get_pipe_max_packets_wo _Z19is_valid_reserve_id13ocl_reserveid __read_pipe_4 __write_pipe_2 __read_pipe_2_bl \"pipe\"",
    );
}

#[test]
fn device_enqueue() {
    check(
        "kernel void k(global int *out) {
            clk_event_t first = create_user_event(), second;
            const size_t sizes[] = {8, 4};
            int value = out[1];
            enqueue_kernel(get_default_queue(), 0, ndrange_1D(4), ^{ out[0] = value; });
            enqueue_kernel(get_default_queue(), 0, ndrange_2D(sizes), 1, &first, &second, ^(local void *a, local void *b) { out[2] = 1; }, 4u, 8u);
            out[3] = get_kernel_work_group_size(^{ }) + get_kernel_sub_group_count_for_ndrange(ndrange_1D(2), ^{ out[4] = 1; });
            release_event(second);
        }",
        "OpEnqueueKernel, OpBuildNDRange, OpCreateUserEvent, OpGetDefaultQueue, OpGetKernelWorkGroupSize, OpGetKernelNDrangeSubGroupCount, OpReleaseEvent",
        "__enqueue_kernel_basic __enqueue_kernel_events_varargs _Z10ndrange_1Dm _Z10ndrange_2DPKm __get_kernel_work_group_size_impl
        __get_kernel_sub_group_count_for_ndrange_impl _Z13release_event12ocl_clkevent",
    );
}

#[test]
fn intel_sub_groups_spaces_and_split_barriers() {
    check(
        "void __attribute__((overloadable)) intel_work_group_barrier_arrive(uint), __attribute__((overloadable)) intel_work_group_barrier_wait(uint);
        ushort2 __attribute__((overloadable)) intel_sub_group_media_block_read_us2(int2, int, int, read_only image2d_t);
        kernel void k(__attribute__((opencl_global_device)) uint *device, __attribute__((opencl_global_host)) int *host, read_only image2d_t image) {
            intel_work_group_barrier_arrive(CLK_LOCAL_MEM_FENCE);
            uint2 block = intel_sub_group_block_read2(image, (int2)0) + intel_sub_group_shuffle_down(host[0], host[1], 1);
            intel_sub_group_block_write2((global uint *)device, block + intel_sub_group_media_block_read_us2((int2)0, 2, 2, image).x);
            intel_work_group_barrier_wait(CLK_LOCAL_MEM_FENCE);
        }",
        "DeviceOnly, HostOnly, OpPtrCastToCrossWorkgroup, OpControlBarrierArrive, OpControlBarrierWait, OpSubgroupImageBlockReadINTEL, OpSubgroupShuffleDownINTEL, OpSubgroupBlockWriteINTEL, OpSubgroupImageMediaBlockReadINTEL",
        "addrspace(5) addrspace(6) _Z31intel_work_group_barrier_arrivej _Z27intel_sub_group_block_read214ocl_image2d_roDv2_i
        _Z28intel_sub_group_shuffle_downiij _Z28intel_sub_group_block_write2PU3AS1jDv2_j _Z36intel_sub_group_media_block_read_us2Dv2_iii14ocl_image2d_ro",
    );
}

#[test]
fn motion_estimation() {
    check(
        "#pragma OPENCL EXTENSION cl_intel_device_side_avc_motion_estimation : enable
        kernel void k(read_only image2d_t source, read_only image2d_t reference, sampler_t sampler, global ulong *out) {
            intel_sub_group_avc_ime_payload_t payload = intel_sub_group_avc_ime_initialize((ushort2)0, 1, 2);
            payload = intel_sub_group_avc_ime_set_ac_only_haar(payload);
            intel_sub_group_avc_ime_result_t result = intel_sub_group_avc_ime_evaluate_with_single_reference(source, reference, sampler, payload);
            out[0] = intel_sub_group_avc_mce_get_motion_vectors(intel_sub_group_avc_ime_convert_to_mce_result(result));
        }",
        "OpSubgroupAvcImeInitializeINTEL, OpSubgroupAvcMceSetAcOnlyHaarINTEL, OpVmeImageINTEL, OpSubgroupAvcImeEvaluateWithSingleReferenceINTEL, OpSubgroupAvcMceGetMotionVectorsINTEL",
        "_Z34intel_sub_group_avc_ime_initializeDv2_thh _Z42intel_sub_group_avc_mce_get_motion_vectors36ocl_intel_sub_group_avc_mce_result_t
        _Z54intel_sub_group_avc_ime_evaluate_with_single_reference14ocl_image2d_roS_11ocl_sampler37ocl_intel_sub_group_avc_ime_payload_t",
    );
}
