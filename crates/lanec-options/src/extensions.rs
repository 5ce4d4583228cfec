//! Which of OpenCL's extensions and optional features a device has.

/// Each is a macro. The front end asks most often for the first three.
const NAMES: &[&str] = &[
    "cl_khr_fp16",
    "cl_khr_fp64",
    "__opencl_c_generic_address_space",
    "cl_khr_byte_addressable_store",
    "cl_khr_3d_image_writes",
    "cl_khr_depth_images",
    "cl_khr_gl_msaa_sharing",
    "cl_khr_mipmap_image",
    "cl_khr_mipmap_image_writes",
    "cl_khr_srgb_image_writes",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_extended_bit_ops",
    "cl_khr_integer_dot_product",
    "cl_khr_subgroups",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_work_group_uniform_arithmetic",
    "cl_ext_float_atomics",
    "cl_amd_media_ops",
    "cl_amd_media_ops2",
    "cl_intel_subgroups",
    "cl_intel_subgroups_char",
    "cl_intel_subgroups_short",
    "cl_intel_subgroups_long",
    "cl_intel_subgroup_local_block_io",
    "cl_intel_required_subgroup_size",
    "cl_intel_media_block_io",
    "cl_intel_split_work_group_barrier",
    "cl_intel_device_side_avc_motion_estimation",
    "cl_clang_storage_class_specifiers",
    "__opencl_c_3d_image_writes",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_device_enqueue",
    "__opencl_c_fp64",
    "__opencl_c_images",
    "__opencl_c_int64",
    "__opencl_c_integer_dot_product_input_4x8bit",
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__opencl_c_pipes",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_read_write_images",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
    "__opencl_c_ext_fp16_global_atomic_add",
    "__opencl_c_ext_fp16_global_atomic_min_max",
    "__opencl_c_ext_fp16_local_atomic_add",
    "__opencl_c_ext_fp16_local_atomic_min_max",
    "__opencl_c_ext_fp32_global_atomic_add",
    "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_add",
    "__opencl_c_ext_fp32_local_atomic_min_max",
    "__opencl_c_ext_fp64_global_atomic_add",
    "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_add",
    "__opencl_c_ext_fp64_local_atomic_min_max",
    "__opencl_c_ext_fp16_global_atomic_load_store",
    "__opencl_c_ext_fp16_local_atomic_load_store",
];

/// An extension and a feature that mean the same, so that a device has both or neither.
const TWINS: [[&str; 2]; 2] =
    [["cl_khr_fp64", "__opencl_c_fp64"], ["cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"]];

/// A set of the extensions and features for which lanec has the built-ins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extensions(u128);

impl Extensions {
    pub const ALL: Extensions = Extensions(u128::MAX);

    /// A name that lanec does not know has no bit.
    fn bit(name: &str) -> u128 {
        NAMES.iter().position(|&known| known == name).map_or(0, |index| 1 << index)
    }

    pub fn has(self, name: &str) -> bool {
        self.0 & Extensions::bit(name) != 0
    }

    /// Those of the set that pass a test.
    pub fn filter(self, test: impl Fn(&str) -> bool) -> Extensions {
        let passing = (0..).zip(NAMES).filter(|(_, name)| test(name));
        Extensions(self.0 & passing.map(|(index, _)| 1 << index).sum::<u128>())
    }

    /// Takes the value of `-cl-ext=`, such as `-all,+cl_khr_fp64`. Unknown names are passed over,
    /// so that a device's whole list can be given.
    pub fn change(&mut self, list: &str) {
        for item in list.split(',') {
            let name = item.strip_prefix(['+', '-']).unwrap_or(item);
            let bits = match TWINS.iter().find(|twins| twins.contains(&name)) {
                _ if name == "all" => Extensions::ALL.0,
                Some(twins) => twins.map(Extensions::bit).iter().sum(),
                None => Extensions::bit(name),
            };
            self.0 = if item.starts_with('-') { self.0 & !bits } else { self.0 | bits };
        }
    }
}
