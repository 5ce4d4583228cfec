//! What both back ends must agree on: which entry points the machine can run, and how their
//! arguments are passed and described. <https://llvm.org/docs/AMDGPUUsage.html#kernel-dispatch> has
//! the rest, which LLVM follows by itself and `native` follows for our own code.

pub(crate) mod buffers;
mod objects;

use lanec_ir::{Access, AddressSpace, EntryPoint, KernelArgument, Module, Stage, TypeData};
use lanec_source::{Diagnostic, Span};

use crate::lower::{Dispatch, GROUP_LIMIT};
use crate::{Options, Target, WaveSize};

/// Refuses a module that no back end can compile.
pub(crate) fn check(module: &Module, target: &Target) -> Result<(), Vec<Diagnostic>> {
    if module.address_bits() != 64 {
        return Err(vec![Diagnostic::error(Span::NONE, "addresses have 64 bits on AMDGPU")]);
    }
    let refusals = objects::refusals(module, target.processor());
    if refusals.is_empty() { Ok(()) } else { Err(refusals) }
}

fn allows(entry: &EntryPoint, lanes: u32) -> bool {
    entry
        .modes
        .wave_size
        .is_none_or(|[least, greatest, _]| (least..=greatest.max(least)).contains(&lanes))
}

/// Chooses among the wave sizes that the processor has and the source allows. It takes the one that
/// the source prefers, or else the first.
pub fn preferred_wave_size(module: &Module, target: &Target) -> WaveSize {
    let entries = &module.entry_points;
    let sizes = target.processor().wave_sizes().iter().copied();
    let is_preferred = |lanes| {
        entries.iter().any(|entry| entry.modes.wave_size.is_some_and(|sizes| sizes[2] == lanes))
    };
    let allowed = sizes.filter(|&size| entries.iter().all(|entry| allows(entry, size as u32)));
    allowed.min_by_key(|&size| !is_preferred(size as u32)).unwrap_or(target.wave_size())
}

/// Why the machine cannot run an entry point, if it cannot.
pub(crate) fn problem(entry: &EntryPoint, dispatch: Dispatch, options: &Options) -> Option<String> {
    let Dispatch { group_limit: most, lanes, .. } = dispatch;
    let (least, greatest) = entry.modes.limits.invocations.unwrap_or((1, u32::MAX));
    let name = &entry.name;
    Some(match entry.stage {
        _ if !allows(entry, lanes) => format!("`{name}` does not allow waves of {lanes} lanes"),
        _ if most == 0 || most > GROUP_LIMIT => {
            format!("a group has from 1 to {GROUP_LIMIT} invocations on AMDGPU")
        }
        _ if !(least..=greatest).contains(&(most as u32)) => {
            format!(
                "`{name}` requires groups of {most} work-items, but allows only {least} to {greatest}"
            )
        }
        // Kernels share functions, so the mode is the whole module's.
        _ if entry.modes.flushes_denormals && !options.math.flush_denormals => {
            format!("`{name}` flushes denormals, so on AMDGPU all kernels of its module must")
        }
        Stage::Kernel | Stage::Compute => return None,
        _ => "only compute shaders and kernels can be compiled for AMDGPU".into(),
    })
}

/// The alignment of a struct that lies among a kernel's arguments.
pub(crate) fn struct_alignment(argument: Option<&KernelArgument>) -> u32 {
    argument.and_then(|argument| argument.alignment).unwrap_or(8)
}

/// What a kernel may do with an argument that is an image, as the metadata says it.
pub(crate) fn image_access(ty: &TypeData) -> Option<&'static str> {
    let TypeData::Image(image) = ty else { return None };
    Some(match image.access {
        Access::Read => "read_only",
        Access::Write => "write_only",
        _ => "read_write",
    })
}

/// The qualifiers of an argument, as OpenCL C spells them.
pub(crate) fn qualifiers(
    argument: &KernelArgument,
    ty: &TypeData,
) -> impl Iterator<Item = &'static str> + use<> {
    let is_const = argument.is_const || *ty == TypeData::Pointer(AddressSpace::Constant);
    let all = [
        (is_const, "const"),
        (argument.is_restrict, "restrict"),
        (argument.is_volatile, "volatile"),
    ];
    all.into_iter().filter_map(|(has, word)| has.then_some(word))
}
