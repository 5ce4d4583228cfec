//! Entry points: their parameters, and the attributes and metadata from which LLVM describes them to the loader.

use std::fmt::Write;

use lanec_cl_builtins::ImageKind;
use lanec_ir::{Access, AddressSpace, EntryPoint, KernelArgument, Module, Stage, TypeData};
use lanec_llvm::write::{Header, Operand, Writer, list, quoted};
use lanec_source::Diagnostic;

use super::buffers;
use crate::{Options, Target, WaveSize};

/// What ROCm's OpenCL allows a kernel that names no size.
const DEFAULT_GROUP_LIMIT: u64 = 256;
const GROUP_LIMIT: u64 = 1024;

fn allows(entry: &EntryPoint, lanes: u32) -> bool {
    entry
        .modes
        .wave_size
        .is_none_or(|[least, greatest, _]| (least..=greatest.max(least)).contains(&lanes))
}

/// Of the sizes that the processor has and the source allows, the one that the source prefers, or else the first.
pub fn preferred_wave_size(module: &Module, target: &Target) -> WaveSize {
    let (entries, sizes) = (&module.entry_points, target.processor().wave_sizes().iter().copied());
    let is_preferred = |lanes| {
        entries.iter().any(|entry| entry.modes.wave_size.is_some_and(|sizes| sizes[2] == lanes))
    };
    let allowed = sizes.filter(|&size| entries.iter().all(|entry| allows(entry, size as u32)));
    allowed.min_by_key(|&size| !is_preferred(size as u32)).unwrap_or(target.wave_size())
}

/// The most invocations in a group.
pub(super) fn group_limit(entry: Option<&EntryPoint>) -> u64 {
    let product = |size: [u32; 3]| size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
    let Some(EntryPoint { modes, .. }) = entry else { return GROUP_LIMIT };
    let named = modes.limits.invocations.map(|(_, greatest)| greatest.into());
    modes.group_size.map(product).or(named).unwrap_or(DEFAULT_GROUP_LIMIT)
}

pub(super) fn has_uniform_groups(entry: &EntryPoint) -> bool {
    entry.modes.has_uniform_groups || entry.stage != Stage::Kernel
}

pub(super) fn header(writer: &mut Writer, entry: &EntryPoint, options: &Options) -> Header {
    let (most, lanes) = (group_limit(Some(entry)), options.target.wave_size() as u32);
    let mut limits = entry.modes.limits;
    let (least, greatest) = limits.invocations.unwrap_or((1, u32::MAX));
    let problem = match entry.stage {
        _ if !allows(entry, lanes) => {
            Some(format!("`{}` does not allow waves of {lanes} lanes", entry.name))
        }
        _ if most == 0 || most > GROUP_LIMIT => {
            Some(format!("a group has from 1 to {GROUP_LIMIT} invocations on AMDGPU"))
        }
        _ if !(least..=greatest).contains(&(most as u32)) => Some(format!(
            "`{}` requires groups of {most} work-items, but allows only {least} to {greatest}",
            entry.name
        )),
        // Functions and the device libraries are shared, so the mode is the whole module's.
        _ if entry.modes.flushes_denormals && !options.math.flush_denormals => Some(format!(
            "`{}` flushes denormals, so on AMDGPU all kernels of its module must",
            entry.name
        )),
        Stage::Kernel | Stage::Compute => None,
        _ => Some("only compute shaders and kernels can be compiled for AMDGPU".into()),
    };
    problem.into_iter().for_each(|problem| writer.report(Diagnostic::error(entry.span, problem)));
    let least = if entry.modes.group_size.is_some() { most as u32 } else { least };
    limits.invocations = Some((least, most as u32));
    let mut trailer = lanec_llvm::limit_attributes(&limits);
    _ = write!(trailer, " \"uniform-work-group-size\"=\"{}\"", has_uniform_groups(entry));
    let sizes = [
        ("reqd_work_group_size", entry.modes.group_size),
        ("work_group_size_hint", entry.modes.group_size_hint),
    ];
    let mut metadata: Vec<(&str, Vec<String>)> = Vec::new();
    metadata.extend(
        sizes.into_iter().filter_map(|(kind, size)| {
            Some((kind, size?.map(|axis| format!("i32 {axis}")).into()))
        }),
    );
    let parameters = if entry.stage == Stage::Kernel {
        metadata.extend(argument_metadata(writer, &entry.modes.arguments));
        kernel_parameters(writer, &entry.modes.arguments)
    } else {
        let (parameters, names): (_, Vec<String>) = buffers::parameters(writer).into_iter().unzip();
        metadata.push((
            "kernel_arg_name",
            names.iter().map(|name| format!("!{}", quoted(name))).collect(),
        ));
        parameters
    };
    for (kind, operands) in metadata.into_iter().filter(|(_, operands)| !operands.is_empty()) {
        _ = write!(trailer, " !{kind} {}", writer.node(list(operands)));
    }
    Header { kind: "protected amdgpu_kernel", parameters, trailer }
}

/// A struct lies among the arguments, and the kernel is given its address.
fn kernel_parameters(writer: &mut Writer, arguments: &[KernelArgument]) -> Vec<String> {
    let function = writer.function;
    let parameters = function.parameters().iter().enumerate().map(|(index, &parameter)| {
        if !writer.module.types.is_aggregate(function[parameter].ty) {
            return writer.parameter(parameter);
        }
        let (ty, alignment) = (
            writer.ty(function[parameter].ty),
            arguments.get(index).and_then(|it| it.alignment).unwrap_or(8),
        );
        let address = Operand::new("ptr addrspace(4)", format!("%argument{index}"));
        writer.define_in_memory(parameter, address.clone(), alignment);
        format!("{} byref({ty}) align {alignment} {}", address.ty, address.text)
    });
    parameters.collect()
}

/// LLVM tells an image or a sampler from a buffer by the name of its base type.
fn argument_metadata(
    writer: &Writer,
    arguments: &[KernelArgument],
) -> Vec<(&'static str, Vec<String>)> {
    let kinds = [
        "kernel_arg_name",
        "kernel_arg_type",
        "kernel_arg_base_type",
        "kernel_arg_access_qual",
        "kernel_arg_type_qual",
    ];
    let mut columns = kinds.map(|kind| (kind, Vec::new()));
    for (argument, &parameter) in arguments.iter().zip(writer.function.parameters()) {
        let ty = &writer.module.types[writer.function[parameter].ty];
        let (base, access) = match ty {
            TypeData::Image(image) => (
                format!("{}_t", ImageKind::of(image).map_or("image", ImageKind::name)),
                match image.access {
                    Access::Read => "read_only",
                    Access::Write => "write_only",
                    _ => "read_write",
                },
            ),
            TypeData::Sampler { .. } => ("sampler_t".into(), "none"),
            _ => (argument.type_name.clone(), "none"),
        };
        let is_const = argument.is_const || *ty == TypeData::Pointer(AddressSpace::Constant);
        let qualifiers = [
            (is_const, "const"),
            (argument.is_restrict, "restrict"),
            (argument.is_volatile, "volatile"),
        ];
        let qualifiers: Vec<&str> =
            qualifiers.into_iter().filter_map(|(has, word)| has.then_some(word)).collect();
        let row = [&argument.name, &argument.type_name, &base, access, &qualifiers.join(" ")];
        columns
            .iter_mut()
            .zip(row)
            .for_each(|(column, text)| column.1.push(format!("!{}", quoted(text))));
    }
    columns.into()
}
