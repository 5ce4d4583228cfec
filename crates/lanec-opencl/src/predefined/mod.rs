//! The macros that OpenCL C defines. The preprocessor asks for a name only when the source uses it.

mod constants;

use lanec_cl_builtins::Overload;
use lanec_ir::Flags;
use lanec_source::Predefined;

use crate::Options;
use crate::parse::Parser;

const ATTRIBUTES: &str = "aligned packed overloadable always_inline noinline reqd_work_group_size work_group_size_hint \
    vec_type_hint intel_reqd_sub_group_size opencl_unroll_hint ext_vector_type may_alias \
    amdgpu_flat_work_group_size amdgpu_waves_per_eu amdgpu_num_sgpr amdgpu_num_vgpr \
    amdgpu_max_num_work_groups";

const FUNCTIONS: [(&str, &str, &str); 20] = [
    ("ATOMIC_VAR_INIT", "value", "(value)"),
    ("kernel_exec", "size, type", KERNEL_EXEC),
    ("__kernel_exec", "size, type", KERNEL_EXEC),
    ("__builtin_offsetof", "type, member", "((size_t)&((type *)0)->member)"),
    ("__builtin_expect", "value, expected", "(value)"),
    ("__builtin_expect_with_probability", "value, expected, probability", "(value)"),
    ("__builtin_unpredictable", "value", "(value)"),
    ("__builtin_assume_aligned", "pointer, ...", "(pointer)"),
    ("__builtin_prefetch", "pointer, ...", "((void)(pointer))"),
    ("__builtin_nontemporal_load", "pointer", "(*(pointer))"),
    ("__builtin_nontemporal_store", "value, pointer", "((void)(*(pointer) = (value)))"),
    ("__builtin_printf", "...", "printf(__VA_ARGS__)"),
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
    let looks_like_a_macro =
        name.starts_with(|first: char| first == '_' || first.is_ascii_uppercase());
    let is_lower_case_macro = name.starts_with("cl_") || name == "kernel_exec";
    if !looks_like_a_macro && !is_lower_case_macro {
        return None;
    }
    let text = |text: &'static str| Some(Predefined::Object(text.into()));
    let number = |number: u32| Some(Predefined::Object(number.to_string().into()));

    match name {
        "__OPENCL_VERSION__" | "__OPENCL_C_VERSION__" => number(options.version),
        "__SIZEOF_POINTER__" | "__SIZEOF_SIZE_T__" => number(options.address_bits / 8),
        "__FAST_RELAXED_MATH__" if options.float_freedoms.contains(Flags::FLOAT_FREEDOMS) => {
            text("1")
        }
        _ if name.starts_with("cl_")
            || name.starts_with("__opencl_c_") && options.version >= 200 =>
        {
            text("1").filter(|_| options.extensions.has(name))
        }
        _ => match FUNCTIONS.iter().find(|function| function.0 == name) {
            Some(&(_, parameters, body)) => Some(Predefined::Function { parameters, body }),
            None => constants::value(name).map(Predefined::Object),
        },
    }
}

/// Answers `__has_attribute` and its kin.
pub fn has_feature(options: &Options, test: &str, name: &str) -> bool {
    match test {
        "__has_attribute" => is_among(ATTRIBUTES, name.trim_matches('_')),
        "__has_builtin" if name.starts_with("__builtin_") => {
            let overloads = Overload::named_in_source(name, options.address_bits);
            FUNCTIONS.iter().any(|function| function.0 == name)
                || Parser::clang_form(name).is_some()
                || overloads.iter().any(|each| options.machine.contains(each.0.machine()))
        }
        _ => false,
    }
}
