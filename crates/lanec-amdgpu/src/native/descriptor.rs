//! The 64 bytes from which the command processor starts a kernel:
//! <https://llvm.org/docs/AMDGPUUsage.html#kernel-descriptor>.

use lanec_rdna::{Input, Settings};

use super::Entry;

/// The byte at which the distance to the kernel's code stands.
pub(super) const CODE_DISTANCE: u64 = 16;

pub(super) fn words(entry: &Entry, code_bytes: u64, settings: &Settings) -> [u32; 16] {
    let usage = &entry.routine.usage;
    let has = |input| u32::from(usage.inputs.contains(&input));
    let single_denormals = if settings.flushes_denormals { 0 } else { 3 };
    let [clamps_nan_to_zero, ieee_mode, orders_memory, makes_progress] =
        [21, 23, 30, 31].map(|bit| 1 << bit);
    let first_resources = (usage.vector_registers.div_ceil(8) - 1)
        | single_denormals << 16
        | 3 << 18
        | clamps_nan_to_zero
        | ieee_mode
        | u32::from(!settings.is_in_cu_mode) << 29
        | orders_memory
        | makes_progress;
    let second_resources = u32::from(usage.scratch_bytes > 0)
        | usage.user_registers << 1
        | (0..3).map(|axis| has(Input::GroupId(axis)) << (7 + axis)).sum::<u32>()
        | (usage.local_axes - 1) << 11;
    // It says how many blocks of 128 bytes to fetch before the first wave starts.
    let third_resources = (code_bytes.div_ceil(128).min(63) as u32) << 4;
    let has_waves_of_32 = 1 << 10;
    let properties = has(Input::Packet) << 1 | has(Input::Arguments) << 3 | has_waves_of_32;
    let [argument_bytes, _] = entry.arguments.segment(usage.reads_hidden_arguments);

    let mut words = [0; 16];
    words[..3].copy_from_slice(&[usage.lds_bytes, usage.scratch_bytes, argument_bytes]);
    words[11..15].copy_from_slice(&[
        third_resources,
        first_resources,
        second_resources,
        properties,
    ]);
    words
}
