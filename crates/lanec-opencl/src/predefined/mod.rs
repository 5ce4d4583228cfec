//! The macros that OpenCL C defines. The preprocessor asks for a name only when the source uses it.

mod constants;

use lanec_ir::Flags;
use lanec_source::Predefined;

use crate::Options;

/// Each is a macro, and a name that `#pragma OPENCL EXTENSION` takes.
pub(crate) const EXTENSIONS: &str = "cl_khr_fp16 cl_khr_fp64 cl_khr_byte_addressable_store cl_khr_3d_image_writes \
    cl_khr_depth_images cl_khr_gl_msaa_sharing cl_khr_mipmap_image cl_khr_mipmap_image_writes cl_khr_srgb_image_writes \
    cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics \
    cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_ext_float_atomics \
    cl_khr_extended_bit_ops cl_khr_subgroups cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_vote \
    cl_khr_subgroup_ballot cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_shuffle cl_khr_subgroup_rotate \
    cl_khr_subgroup_shuffle_relative cl_khr_subgroup_clustered_reduce cl_khr_work_group_uniform_arithmetic \
    cl_intel_subgroups cl_intel_subgroups_char cl_intel_subgroups_short cl_intel_subgroups_long \
    cl_intel_subgroup_local_block_io cl_intel_required_subgroup_size cl_intel_media_block_io \
    cl_intel_split_work_group_barrier cl_intel_device_side_avc_motion_estimation cl_clang_storage_class_specifiers";

/// After `__opencl_c_`, from OpenCL C 2.0.
const FEATURES: &str = "3d_image_writes atomic_order_acq_rel atomic_order_seq_cst atomic_scope_all_devices \
    atomic_scope_device device_enqueue fp64 generic_address_space images int64 pipes program_scope_global_variables \
    read_write_images subgroups work_group_collective_functions";

const ATTRIBUTES: &str = "aligned packed overloadable always_inline noinline reqd_work_group_size work_group_size_hint \
    vec_type_hint intel_reqd_sub_group_size opencl_unroll_hint ext_vector_type may_alias \
    amdgpu_flat_work_group_size amdgpu_waves_per_eu amdgpu_num_sgpr amdgpu_num_vgpr \
    amdgpu_max_num_work_groups";

const FUNCTIONS: [(&str, &str, &str); 13] = [
    ("ATOMIC_VAR_INIT", "value", "(value)"),
    ("kernel_exec", "size, type", KERNEL_EXEC),
    ("__kernel_exec", "size, type", KERNEL_EXEC),
    ("__builtin_offsetof", "type, member", "((size_t)&((type *)0)->member)"),
    ("__builtin_expect", "value, expected", "(value)"),
    ("__builtin_assume", "condition", "((void)0)"),
    ("__builtin_unreachable", "", "((void)0)"),
    ("__builtin_inff", "", "INFINITY"),
    ("__builtin_inf", "", "HUGE_VAL"),
    ("__builtin_huge_valf", "", "INFINITY"),
    ("__builtin_huge_val", "", "HUGE_VAL"),
    ("__builtin_nanf", "tag", "as_float(0x7fc00000)"),
    ("__builtin_nan", "tag", "as_double(0x7ff8000000000000)"),
];
const KERNEL_EXEC: &str =
    "__kernel __attribute__((work_group_size_hint(size, 1, 1), vec_type_hint(type)))";

pub(crate) fn is_among(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}

pub fn predefined_macro(options: &Options, name: &str) -> Option<Predefined> {
    if !name.starts_with(|first: char| first == '_' || first.is_ascii_uppercase())
        && !name.starts_with("cl_")
        && name != "kernel_exec"
    {
        return None;
    }
    let text = |text: &'static str| Some(Predefined::Object(text.into()));
    let number = |number: u32| Some(Predefined::Object(number.to_string().into()));
    let feature = name.strip_prefix("__opencl_c_").filter(|_| options.version >= 200);
    match name {
        "__OPENCL_VERSION__" | "__OPENCL_C_VERSION__" => number(options.version),
        "__SIZEOF_POINTER__" | "__SIZEOF_SIZE_T__" => number(options.address_bits / 8),
        "__FAST_RELAXED_MATH__" if options.float_freedoms.contains(Flags::FLOAT_FREEDOMS) => {
            text("1")
        }
        _ if name.starts_with("cl_") => text("1").filter(|_| is_among(EXTENSIONS, name)),
        _ if feature.is_some_and(|feature| {
            is_among(FEATURES, feature) || is_float_atomic_feature(feature)
        }) =>
        {
            text("1")
        }
        _ => match FUNCTIONS.iter().find(|function| function.0 == name) {
            Some(&(_, parameters, body)) => Some(Predefined::Function { parameters, body }),
            None => constants::value(name).map(Predefined::Object),
        },
    }
}

fn is_float_atomic_feature(feature: &str) -> bool {
    let parts: Vec<&str> = feature.splitn(5, '_').collect();
    matches!(
        parts[..],
        ["ext", "fp16" | "fp32" | "fp64", "global" | "local", "atomic", "add" | "min_max"]
    ) || matches!(parts[..], ["ext", "fp16", "global" | "local", "atomic", "load_store"])
}

/// Answers `__has_attribute` and its kin.
pub fn has_feature(test: &str, name: &str) -> bool {
    match test {
        "__has_attribute" => is_among(ATTRIBUTES, name.trim_matches('_')),
        "__has_builtin" => FUNCTIONS.iter().any(|function| function.0 == name),
        _ => false,
    }
}
