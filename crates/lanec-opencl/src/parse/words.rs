//! OpenCL C's keywords beyond those of the shared grammar, and the names of its built-in types and
//! constants.

use lanec_cl_builtins::{AVC_TYPES, ImageKind, Number};
use lanec_ir::{Access, AddressSpace};

use crate::types::{OPAQUE_NAMES, TypeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Void,
    /// `char`, `float` and the others that are a whole type, or make one with a sign.
    Base(Number),
    Short,
    Long,
    Signed,
    Unsigned,
    Struct,
    Union,
    Enum,
    TypeOf,
    Atomic,
    Pipe,
    Const,
    Volatile,
    Restrict,
    Space(AddressSpace),
    Access(Access),
    Typedef,
    Static,
    Extern,
    /// `auto` and `register`.
    ForbiddenStorage,
    Inline,
    Kernel,
    Attribute,
    AlignAs,
    // The words from here on start no declaration.
    AlignOf,
    VecStep,
    Generic,
    StaticAssert,
    Assembly,
    Truth(bool),
}

impl Word {
    pub(super) fn is_specifier(self) -> bool {
        !matches!(
            self,
            Word::AlignOf
                | Word::VecStep
                | Word::Generic
                | Word::StaticAssert
                | Word::Assembly
                | Word::Truth(_)
        )
    }
}

const ALWAYS: &[(&str, Word)] = &[
    ("void", Word::Void),
    ("bool _Bool", Word::Base(Number::Bool)),
    ("char", Word::Base(Number::Char)),
    ("int", Word::Base(Number::Int)),
    ("half __fp16 _Float16", Word::Base(Number::Half)),
    ("float", Word::Base(Number::Float)),
    ("double", Word::Base(Number::Double)),
    ("short", Word::Short),
    ("long", Word::Long),
    ("signed __signed __signed__", Word::Signed),
    ("unsigned", Word::Unsigned),
    ("struct", Word::Struct),
    ("union", Word::Union),
    ("enum", Word::Enum),
    ("__typeof __typeof__", Word::TypeOf),
    ("_Atomic", Word::Atomic),
    ("const __const __const__", Word::Const),
    ("volatile __volatile __volatile__", Word::Volatile),
    ("restrict __restrict __restrict__", Word::Restrict),
    ("global __global", Word::Space(AddressSpace::Global)),
    ("local __local", Word::Space(AddressSpace::Workgroup)),
    ("constant __constant", Word::Space(AddressSpace::Constant)),
    ("private __private", Word::Space(AddressSpace::Function)),
    ("read_only __read_only", Word::Access(Access::Read)),
    ("write_only __write_only", Word::Access(Access::Write)),
    ("read_write __read_write", Word::Access(Access::ReadWrite)),
    ("typedef", Word::Typedef),
    ("static", Word::Static),
    ("extern", Word::Extern),
    ("auto register", Word::ForbiddenStorage),
    ("inline __inline __inline__ _Noreturn", Word::Inline),
    ("kernel __kernel", Word::Kernel),
    ("__attribute __attribute__", Word::Attribute),
    ("_Alignas", Word::AlignAs),
    ("_Alignof __alignof __alignof__", Word::AlignOf),
    ("vec_step", Word::VecStep),
    ("_Generic", Word::Generic),
    ("_Static_assert", Word::StaticAssert),
    ("__asm __asm__", Word::Assembly),
    ("true", Word::Truth(true)),
    ("false", Word::Truth(false)),
];

const SINCE_VERSION_2: [(&str, Word); 2] =
    [("generic __generic", Word::Space(AddressSpace::Generic)), ("pipe", Word::Pipe)];

pub(super) fn words(version: u32) -> impl Iterator<Item = (&'static str, Word)> {
    let rows =
        ALWAYS.iter().copied().chain(SINCE_VERSION_2.into_iter().filter(move |_| version >= 200));
    rows.flat_map(|(spellings, word)| spellings.split(' ').map(move |spelling| (spelling, word)))
}

/// An image is read-only until a qualifier says otherwise.
pub(super) fn builtin_type(name: &str, version: u32, address_bits: u32) -> Option<TypeKind> {
    let scalar = |name: &str| match name {
        "size_t" | "uintptr_t" => Some(Number::integer(address_bits, false)),
        "ptrdiff_t" | "intptr_t" => Some(Number::integer(address_bits, true)),
        _ => Number::from_name(name),
    };
    let type_kind = match name {
        "sampler_t" => TypeKind::Sampler,
        "cl_mem_fence_flags" => TypeKind::Number(Number::UInt, 1),
        "memory_order" | "memory_scope" if version >= 200 => TypeKind::Number(Number::UInt, 1),
        "kernel_enqueue_flags_t" | "clk_profiling_info" if version >= 200 => {
            TypeKind::Number(Number::Int, 1)
        }
        "ndrange_t" if version >= 200 => TypeKind::NdRange,
        "atomic_flag" if version >= 200 => TypeKind::Atomic(Number::Int),
        _ => {
            let bare = name.strip_suffix("_t").unwrap_or_default();
            let avc = bare
                .strip_prefix("intel_sub_group_avc_")
                .and_then(|name| AVC_TYPES.iter().find(|row| row.0 == name));
            let opaque =
                OPAQUE_NAMES[..if version >= 200 { 4 } else { 1 }].iter().find(|row| row.0 == name);
            let atomic = name.strip_prefix("atomic_").filter(|_| version >= 200).and_then(scalar);
            let numbers =
                Number::with_components_from_name(name).or_else(|| Some((scalar(name)?, 1)));
            return (numbers.map(|(number, components)| TypeKind::Number(number, components)))
                .or(ImageKind::from_name(bare).map(|kind| TypeKind::Image(kind, Access::Read)))
                .or(atomic
                    .filter(|&number| number >= Number::Int && number != Number::Bool)
                    .map(TypeKind::Atomic))
                .or(opaque.map(|row| row.1).or(avc.map(|row| row.1)).map(TypeKind::Opaque));
        }
    };
    Some(type_kind)
}

pub(super) fn builtin_enumerator(name: &str) -> Option<i32> {
    Some(match name.strip_prefix("memory_")? {
        "order_relaxed" | "scope_work_item" => 0,
        "scope_work_group" => 1,
        "order_acquire" | "scope_device" => 2,
        "order_release" | "scope_all_svm_devices" | "scope_all_devices" => 3,
        "order_acq_rel" | "scope_sub_group" => 4,
        "order_seq_cst" => 5,
        _ => return None,
    })
}
