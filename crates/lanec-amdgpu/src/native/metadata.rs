//! What the runtime is told of each kernel:
//! <https://llvm.org/docs/AMDGPUUsage.html#code-object-v5-metadata>.

use lanec_ir::{AddressSpace, Module, TypeData};
use rmpv::Value;

use super::Entry;
use super::arguments::{Argument, Passed};
use crate::abi::buffers::Part;
use crate::lower::Dispatch;
use crate::{Target, abi};

/// The hidden arguments of every kernel that reads any, each with its offset and size.
const HIDDEN: [(&str, u32, u32); 13] = [
    ("hidden_block_count_x", 0, 4),
    ("hidden_block_count_y", 4, 4),
    ("hidden_block_count_z", 8, 4),
    ("hidden_group_size_x", 12, 2),
    ("hidden_group_size_y", 14, 2),
    ("hidden_group_size_z", 16, 2),
    ("hidden_remainder_x", 18, 2),
    ("hidden_remainder_y", 20, 2),
    ("hidden_remainder_z", 22, 2),
    ("hidden_global_offset_x", 40, 8),
    ("hidden_global_offset_y", 48, 8),
    ("hidden_global_offset_z", 56, 8),
    ("hidden_grid_dims", 64, 2),
];
const PRINT_BUFFER: (&str, u32, u32) = ("hidden_printf_buffer", 72, 8);
const DYNAMIC_LDS_SIZE: (&str, u32, u32) = ("hidden_dynamic_lds_size", 120, 4);

#[derive(Default)]
struct Map(Vec<(Value, Value)>);

impl Map {
    fn with(self, key: &str, value: impl Into<Value>) -> Map {
        self.with_some(key, Some(value))
    }

    fn with_some(mut self, key: &str, value: Option<impl Into<Value>>) -> Map {
        self.0.extend(value.map(|value| (key.into(), value.into())));
        self
    }
}

impl From<Map> for Value {
    fn from(map: Map) -> Value {
        Value::Map(map.0)
    }
}

fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    Value::Array(items.into_iter().map(Into::into).collect())
}

pub(super) fn describe(
    module: &Module,
    entries: &[Entry],
    print_formats: &[String],
    target: &Target,
) -> Value {
    let prints = !print_formats.is_empty();
    Map::default()
        .with(
            "amdhsa.kernels",
            list(entries.iter().map(|entry| kernel(module, entry, prints, target))),
        )
        .with_some("amdhsa.printf", prints.then(|| list(print_formats.iter().map(String::as_str))))
        .with("amdhsa.target", format!("{}--{}", Target::HSA_TRIPLE, target.processor().name))
        .with("amdhsa.version", list([1, 2]))
        .into()
}

fn kernel(module: &Module, entry: &Entry, prints: bool, target: &Target) -> Map {
    let usage = &entry.routine.usage;
    let modes = &entry.point.modes;
    let function = &module.functions[entry.point.function];
    let mut arguments: Vec<Map> =
        entry.arguments.list.iter().map(|it| argument(module, entry, it)).collect();
    if usage.reads_hidden_arguments {
        let is_local = |&parameter: &lanec_ir::Value| {
            module.types.space(function[parameter].ty) == Some(AddressSpace::Workgroup)
        };
        let dynamic_lds = function.parameters().iter().any(is_local).then_some(DYNAMIC_LDS_SIZE);
        arguments.extend(
            HIDDEN.into_iter().chain(prints.then_some(PRINT_BUFFER)).chain(dynamic_lds).map(
                |(kind, offset, size)| {
                    Map::default()
                        .with(".offset", entry.kernel.hidden_offset + offset)
                        .with(".size", size)
                        .with(".value_kind", kind)
                },
            ),
        );
    }
    let [segment_size, segment_alignment] = entry.arguments.segment(usage.reads_hidden_arguments);
    let most_groups =
        |axis: usize| modes.limits.groups.map(|groups| groups[axis]).filter(|&it| it > 0);
    Map::default()
        .with(".args", list(arguments))
        .with(".group_segment_fixed_size", usage.lds_bytes)
        .with(".kernarg_segment_align", segment_alignment)
        .with(".kernarg_segment_size", segment_size)
        .with_some(".language", module.opencl_version.map(|_| "OpenCL C"))
        .with_some(
            ".language_version",
            module.opencl_version.map(|it| list([it / 100, it / 10 % 10])),
        )
        .with(".max_flat_workgroup_size", entry.kernel.group_limit)
        .with_some(".max_num_workgroups_x", most_groups(0))
        .with_some(".max_num_workgroups_y", most_groups(1))
        .with_some(".max_num_workgroups_z", most_groups(2))
        .with(".name", entry.point.name.as_str())
        .with(".private_segment_fixed_size", usage.scratch_bytes)
        .with_some(".reqd_workgroup_size", modes.group_size.map(list))
        .with(".sgpr_count", usage.scalar_registers)
        .with(".sgpr_spill_count", usage.spilled_scalars)
        .with(".symbol", format!("{}.kd", entry.point.name))
        .with_some(
            ".uniform_work_group_size",
            Dispatch::new(Some(entry.point), target).has_uniform_groups.then_some(1),
        )
        .with(".uses_dynamic_stack", false)
        .with(".vgpr_count", usage.vector_registers)
        .with(".vgpr_spill_count", usage.spilled_vectors)
        .with(".wavefront_size", 32)
        .with(".workgroup_processor_mode", u32::from(!target.is_in_cu_mode()))
        .with_some(".workgroup_size_hint", modes.group_size_hint.map(list))
}

fn argument(module: &Module, entry: &Entry, argument: &Argument) -> Map {
    let (ty, described) = match argument.passed {
        Passed::Buffer(_, Part::Bytes, _) => (TypeData::Int(32), None),
        Passed::Buffer(_, _, space) => (TypeData::Pointer(space), None),
        Passed::Parameter(index) => {
            let function = &module.functions[entry.point.function];
            (
                module.types[function[function.parameters()[index]].ty].clone(),
                entry.point.modes.arguments.get(index),
            )
        }
    };
    use AddressSpace::*;
    let (kind, space) = match ty {
        TypeData::Image(_) => ("image", None),
        TypeData::Sampler { .. } => ("sampler", None),
        TypeData::Pointer(Workgroup) => ("dynamic_shared_pointer", Some("local")),
        TypeData::Pointer(Constant | Uniform | PushConstant) => ("global_buffer", Some("constant")),
        TypeData::Pointer(Generic) => ("global_buffer", Some("generic")),
        TypeData::Pointer(_) => ("global_buffer", Some("global")),
        _ => ("by_value", None),
    };
    let has = |word| {
        described.is_some_and(|it| abi::qualifiers(it, &ty).any(|own| own == word)).then_some(true)
    };
    let pointee_alignment = described.and_then(|it| it.alignment).unwrap_or(16);
    Map::default()
        .with_some(".access", abi::image_access(&ty))
        .with_some(".address_space", space)
        .with_some(".is_const", has("const"))
        .with_some(".is_restrict", has("restrict"))
        .with_some(".is_volatile", has("volatile"))
        .with_some(".name", Some(argument.name.as_str()).filter(|name| !name.is_empty()))
        .with(".offset", argument.offset)
        .with_some(".pointee_align", (space == Some("local")).then_some(pointee_alignment))
        .with(".size", argument.size)
        .with_some(
            ".type_name",
            described.map(|it| it.type_name.as_str()).filter(|name| !name.is_empty()),
        )
        .with(".value_kind", kind)
}
