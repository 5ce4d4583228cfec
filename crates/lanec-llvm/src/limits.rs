//! A kernel's limits as function attributes, in both directions:
//! <https://llvm.org/docs/AMDGPUUsage.html#llvm-ir-attributes>.

use lanec_ir::{EntryPoint, KernelLimits};

use crate::tree::{Attachment, Attribute};
use crate::write::Emitter;

const INVOCATIONS: &str = "amdgpu-flat-work-group-size";
const WAVES: &str = "amdgpu-waves-per-eu";
const SCALAR_REGISTERS: &str = "amdgpu-num-sgpr";
const VECTOR_REGISTERS: &str = "amdgpu-num-vgpr";
const GROUPS: &str = "amdgpu-max-num-workgroups";

pub fn limit_attributes(out: &mut Emitter, limits: &KernelLimits) -> Vec<Attribute> {
    let range = |(least, greatest)| if greatest == 0 { vec![least] } else { vec![least, greatest] };
    let rows = [
        (INVOCATIONS, limits.invocations.map(range)),
        (WAVES, limits.waves.map(range)),
        (SCALAR_REGISTERS, limits.scalar_registers.map(|count| vec![count])),
        (VECTOR_REGISTERS, limits.vector_registers.map(|count| vec![count])),
        (GROUPS, limits.groups.map(Vec::from)),
    ];
    let attribute = |(key, numbers): (_, Option<Vec<u32>>)| {
        let numbers: Vec<String> = numbers?.iter().map(u32::to_string).collect();
        Some(out.string_attribute(key, &numbers.join(",")))
    };
    rows.into_iter().filter_map(attribute).collect()
}

/// Makes the metadata for a kernel's required and hinted work-group sizes.
pub fn size_attachments(out: &mut Emitter, entry: &EntryPoint) -> Vec<Attachment> {
    let rows = [
        ("reqd_work_group_size", entry.modes.group_size),
        ("work_group_size_hint", entry.modes.group_size_hint),
    ];
    let attachment = |(kind, sizes): (_, Option<[u32; 3]>)| {
        let operands = sizes?.map(|size| out.number_metadata(32, size.into()));
        Some(out.attachment(kind, operands.into()))
    };
    rows.into_iter().filter_map(attachment).collect()
}

/// Takes a string attribute if it is a limit. Gives `None` if it is one and its value is malformed.
pub(crate) fn apply_limit(limits: &mut KernelLimits, key: &str, value: &str) -> Option<()> {
    if ![INVOCATIONS, WAVES, SCALAR_REGISTERS, VECTOR_REGISTERS, GROUPS].contains(&key) {
        return Some(());
    }
    let numbers = value.split(',').map(|number| number.trim().parse().ok());
    match (key, &numbers.collect::<Option<Vec<u32>>>()?[..]) {
        (_, [0] | [0, 0]) => {}
        (INVOCATIONS, &[least @ 1..=u32::MAX, greatest]) if least <= greatest => {
            limits.invocations = Some((least, greatest))
        }
        (WAVES, &[least]) => limits.waves = Some((least, 0)),
        (WAVES, &[least, greatest]) => limits.waves = Some((least, greatest)),
        (SCALAR_REGISTERS, &[count]) => limits.scalar_registers = Some(count),
        (VECTOR_REGISTERS, &[count]) => limits.vector_registers = Some(count),
        (GROUPS, &[x, y, z]) => limits.groups = Some([x, y, z]),
        _ => return None,
    }
    Some(())
}
