//! Every flag of DXC, and what lanec does with it.

use lanec_ir::{Major, RegisterClass};
use lanec_options::{FloatPolicy, hlsl::Layout};
use lanec_source::MacroOption;

use super::Action::{Harmless, Refuse, Request, Set};
use super::ValueSyntax::{Alone, Joined, Separate, Value};
use super::values::{self, binding, choice, number, register_binding, shift};
use super::{Flag, Role};
use crate::unused::Reach;
use crate::{Part, Target};

/// Makes an action of one statement, in which `?` rejects a wrong value.
macro_rules! set {
    (|$options:ident $(, $values:ident)?| $statement:expr) => {
        Set(|$options, _values| {
            $(let $values = _values;)?
            $statement;
            Ok(())
        })
    };
}

/// Where a flag is obeyed, if ignoring it elsewhere could change what the code does or how it is
/// bound. The flags about a DXIL container cannot matter to another target.
pub(super) fn reach(name: &str) -> Option<Reach> {
    match name {
        "T" | "HV" | "enable-16bit-types" | "flegacy-macro-expansion" | "Zpr" | "Zpc" | "Gis" => {
            Some(Reach::Hlsl)
        }
        "fspv-use-legacy-buffer-matrix-order" => Some(Reach::Hlsl),
        "fdiagnostics-format=" => Some(Reach::Nothing),
        _ => ["fspv-", "fvk-", "vkbr"]
            .iter()
            .any(|start| name.starts_with(start))
            .then_some(Reach::Vulkan),
    }
}

#[rustfmt::skip]
pub(super) static FLAGS: &[Flag] = &[
    // These flags say what to compile.
    Flag("T", Value, Set(values::profile)),
    Flag("E", Value, set!(|o, v| o.entry = Some(v[0].into()))),
    Flag("D", Value, set!(|o, v| o.macros.push(MacroOption::Define(v[0].into())))),
    Flag("U", Value, set!(|o, v| o.macros.push(MacroOption::Undefine(v[0].into())))),
    Flag("I", Value, set!(|o, v| o.include_folders.push(v[0].into()))),
    Flag("HV", Value, set!(|o, v| o.hlsl.version = values::language_version(v[0])?)),
    Flag("enable-16bit-types", Alone, set!(|o| o.hlsl.native_16_bit_types = true)),
    Flag("flegacy-macro-expansion", Alone, set!(|o| o.hlsl.legacy_macro_expansion = true)),
    Flag("ignore-line-directives", Alone, set!(|o| o.hlsl.ignores_line_directives = true)),
    Flag("Gec", Alone, set!(|o| o.hlsl.is_backwards_compatible = true)),
    Flag("default-linkage", Separate(1), set!(|o, v| o.hlsl.exports.are_default = Some(choice(v[0], &[("external", true), ("internal", false)], "`external` or `internal`")?))),
    Flag("export-shaders-only", Alone, set!(|o| o.hlsl.exports.only_shaders = true)),
    Flag("exports", Separate(1), set!(|o, v| o.hlsl.exports.names.extend(values::exports(v[0])?))),
    Flag("Zpr", Alone, set!(|o| o.hlsl.matrix_order = Major::Row)),
    Flag("Zpc", Alone, set!(|o| o.hlsl.matrix_order = Major::Column)),

    // These choose the optimisations and the float semantics.
    Flag("Od", Alone, set!(|o| o.optimization = Some(0))),
    Flag("O0", Alone, set!(|o| o.optimization = Some(0))),
    Flag("O1", Alone, set!(|o| o.optimization = Some(1))),
    Flag("O2", Alone, set!(|o| o.optimization = Some(2))),
    Flag("O3", Alone, set!(|o| o.optimization = Some(3))),
    Flag("Gis", Alone, set!(|o| o.floats.is_strict = true)),
    Flag("denorm", Value, set!(|o, v| (o.floats.flushes_denormals, o.floats.keeps_denormals) = choice(v[0], &[("ftz", (true, false)), ("preserve", (false, true)), ("any", (false, false))], "`ftz`, `preserve` or `any`")?)),
    Flag("ffinite-math-only", Alone, set!(|o| o.floats.granted |= FloatPolicy::FINITE)),
    Flag("fno-finite-math-only", Alone, set!(|o| o.floats.granted -= FloatPolicy::FINITE)),
    Flag("Zi", Alone, set!(|o| (o.debug.is_on, o.debug.has_text) = (true, true))),
    Flag("Zs", Alone, set!(|o| o.debug.is_slim = true)),
    Flag("fdebug-prefix-map=", Joined, Set(values::path_prefix)),
    Flag("ftime-report", Alone, set!(|o| o.time_passes = true)),

    // These control warnings.
    Flag("W", Joined, Set(values::warning)),
    Flag("WX", Alone, set!(|o| o.warnings.as_errors = true)),
    Flag("WX-", Alone, set!(|o| o.warnings.as_errors = false)),
    Flag("no-warnings", Alone, set!(|o| o.warnings.ignore_all = true)),

    // These name files, or ask for other outputs than the binary.
    Flag("Fo", Value, Request(Role::Object)),
    Flag("Fc", Value, Request(Role::Assembly)),
    Flag("Fh", Value, Request(Role::Header)),
    Flag("Vn", Value, Request(Role::HeaderVariable)),
    Flag("Fe", Value, Request(Role::Errors)),
    Flag("Fd", Value, Request(Role::Part(Part::Pdb))),
    Flag("Fre", Value, Request(Role::Part(Part::Reflection))),
    Flag("Frs", Value, Request(Role::Part(Part::RootSignature))),
    Flag("Fsh", Value, Request(Role::Part(Part::Hash))),
    Flag("dumpbin", Alone, Request(Role::DumpBinary)),
    Flag("P", Alone, Request(Role::Preprocess)),
    Flag("Fi", Value, Request(Role::PreprocessedFile)),
    Flag("M", Alone, Request(Role::ListDependencies)),
    Flag("MD", Alone, Request(Role::WriteDependencies)),
    Flag("MF", Value, Request(Role::DependencyFile)),
    Flag("H", Alone, Request(Role::ListIncludes)),
    Flag("Vi", Alone, Request(Role::ListIncludes)),
    Flag("reflect", Separate(1), Request(Role::Reflection)),
    Flag("encoding", Separate(1), Request(Role::Encoding)),
    Flag("help", Alone, Request(Role::Help)),
    Flag("?", Alone, Request(Role::Help)),
    Flag("version", Alone, Request(Role::Version)),

    // These concern only SPIR-V.
    Flag("spirv", Alone, Request(Role::Spirv)),
    Flag("fspv-target-env=", Joined, set!(|o, v| if let (Target::Vulkan(_), named) = (&o.target, values::environment(v[0])?) { (o.target, o.vulkan.is_for_linking) = (named, v[0] == "universal1.5") })),
    Flag("fspv-extension=", Joined, set!(|o, v| o.vulkan.extensions.push(v[0].into()))),
    Flag("fspv-entrypoint-name=", Joined, set!(|o, v| o.vulkan.entry_point_name = Some(v[0].into()))),
    Flag("fspv-debug=", Joined, Set(values::spirv_debug)),
    Flag("fspv-enable-maximal-reconvergence", Alone, set!(|o| o.vulkan.maximal_reconvergence = true)),
    Flag("fspv-flatten-resource-arrays", Alone, set!(|o| o.vulkan.flatten_resource_arrays = true)),
    Flag("fspv-preserve-bindings", Alone, set!(|o| o.vulkan.preserve_bindings = true)),
    Flag("fspv-preserve-interface", Alone, set!(|o| o.vulkan.preserve_interface = true)),
    Flag("fspv-reflect", Alone, set!(|o| o.vulkan.reflect = true)),
    Flag("fspv-use-legacy-buffer-matrix-order", Alone, set!(|o| o.hlsl.raw_matrix_order = Major::Row)),
    Flag("fspv-use-vulkan-memory-model", Alone, set!(|o| o.vulkan.has_memory_model = true)),
    Flag("fspv-use-unknown-image-format", Alone, set!(|o| o.vulkan.unknown_image_format = true)),
    Flag("fvk-use-dx-layout", Alone, set!(|o| o.hlsl.layout = Layout::Direct3D)),
    Flag("fvk-use-gl-layout", Alone, set!(|o| o.hlsl.layout = Layout::Standard)),
    Flag("fvk-use-scalar-layout", Alone, set!(|o| o.hlsl.layout = Layout::Scalar)),
    Flag("fvk-b-shift", Separate(2), set!(|o, v| o.vulkan.shifts.push(shift(RegisterClass::ConstantBuffer, v)?))),
    Flag("fvk-s-shift", Separate(2), set!(|o, v| o.vulkan.shifts.push(shift(RegisterClass::Sampler, v)?))),
    Flag("fvk-t-shift", Separate(2), set!(|o, v| o.vulkan.shifts.push(shift(RegisterClass::ShaderResource, v)?))),
    Flag("fvk-u-shift", Separate(2), set!(|o, v| o.vulkan.shifts.push(shift(RegisterClass::UnorderedAccess, v)?))),
    Flag("fvk-auto-shift-bindings", Alone, set!(|o| o.vulkan.shift_automatic_bindings = true)),
    Flag("fvk-bind-register", Separate(4), set!(|o, v| o.vulkan.register_bindings.push(register_binding(v)?))),
    Flag("vkbr", Separate(4), set!(|o, v| o.vulkan.register_bindings.push(register_binding(v)?))),
    Flag("fvk-bind-globals", Separate(2), set!(|o, v| o.vulkan.globals_binding = Some(binding(v)?))),
    Flag("fvk-bind-resource-heap", Separate(2), set!(|o, v| o.vulkan.resource_heap = Some(binding(v)?))),
    Flag("fvk-bind-sampler-heap", Separate(2), set!(|o, v| o.vulkan.sampler_heap = Some(binding(v)?))),
    Flag("fvk-bind-counter-heap", Separate(2), set!(|o, v| o.vulkan.counter_heap = Some(binding(v)?))),
    Flag("auto-binding-space", Separate(1), set!(|o, v| (o.vulkan.default_set, o.dxil.automatic_space) = (number(v[0])?, number(v[0]).ok()))),
    Flag("fvk-stage-io-order=", Joined, set!(|o, v| o.vulkan.alphabetical_locations = choice(v[0], &[("alpha", true), ("decl", false)], "`alpha` or `decl`")?)),
    Flag("fvk-invert-y", Alone, set!(|o| o.vulkan.invert_y = true)),
    Flag("fvk-use-dx-position-w", Alone, set!(|o| o.vulkan.direct3d_position_w = true)),
    Flag("fvk-support-nonzero-base-instance", Alone, set!(|o| o.vulkan.nonzero_base_instance = true)),
    Flag("fvk-support-nonzero-base-vertex", Alone, set!(|o| o.vulkan.nonzero_base_vertex = true)),

    // These ask for what lanec does anyway, allow what it need not use, or shape only text for a
    // person.
    Flag("nologo", Alone, Harmless),
    Flag("Vd", Alone, Harmless),
    Flag("Ges", Alone, Harmless),
    Flag("Gfa", Alone, Harmless),
    Flag("Gfp", Alone, Harmless),
    Flag("Cc", Alone, Harmless),
    Flag("Lx", Alone, Harmless),
    Flag("Ni", Alone, Harmless),
    Flag("No", Alone, Harmless),
    Flag("enable-lifetime-markers", Alone, Harmless),
    Flag("disable-lifetime-markers", Alone, Harmless),
    Flag("disable-exception-handling", Alone, Harmless),
    Flag("fdiagnostics-show-option", Alone, Harmless),
    Flag("fno-diagnostics-show-option", Alone, Harmless),
    Flag("fdiagnostics-format=", Joined, Harmless),
    Flag("fdisable-loc-tracking", Alone, Harmless),
    Flag("fnew-inlining-behavior", Alone, Harmless),
    Flag("fspv-fix-func-call-arguments", Alone, Harmless),
    Flag("fspv-reduce-load-size", Alone, Harmless),
    Flag("fspv-max-id", Separate(1), Harmless),
    Flag("fvk-allow-rwstructuredbuffer-arrays", Alone, Harmless),
    Flag("force-zero-store-lifetimes", Alone, Harmless),
    Flag("Qunused-arguments", Alone, Harmless),
    Flag("Qkeep_reflect_in_dxil", Alone, Harmless),
    Flag("Qstrip_reflect_from_dxil", Alone, Harmless),
    Flag("Gpp", Alone, Harmless),
    Flag("no-legacy-cbuf-layout", Alone, Harmless),
    Flag("not_use_legacy_cbuf_load", Alone, Harmless),
    Flag("enable_unbounded_descriptor_tables", Alone, Harmless),
    Flag("verbose", Alone, Harmless),

    // These concern only a DXIL container.
    Flag("Qembed_debug", Alone, set!(|o| o.dxil.embed_debug = true)),
    Flag("Qsource_in_debug_module", Alone, set!(|o| o.dxil.sources_in_debug_module = true)),
    Flag("Qstrip_debug", Alone, set!(|o| o.dxil.strip_debug = true)),
    Flag("Qstrip_priv", Alone, set!(|o| o.dxil.strip_private = true)),
    Flag("Qstrip_reflect", Alone, set!(|o| o.dxil.strip_reflection = true)),
    Flag("Qstrip_rootsignature", Alone, set!(|o| o.dxil.strip_root_signature = true)),
    Flag("Zsb", Alone, set!(|o| o.debug.hashes_source = false)),
    Flag("Zss", Alone, set!(|o| o.debug.hashes_source = true)),
    Flag("enable-payload-qualifiers", Alone, set!(|o| o.dxil.payload_qualifiers = Some(true))),
    Flag("disable-payload-qualifiers", Alone, set!(|o| o.dxil.payload_qualifiers = Some(false))),
    Flag("flegacy-resource-reservation", Alone, set!(|o| o.dxil.reserve_unused_registers = true)),
    Flag("all-resources-bound", Alone, set!(|o| o.dxil.all_resources_bound = true)),
    Flag("all_resources_bound", Alone, set!(|o| o.dxil.all_resources_bound = true)),
    Flag("force-rootsig-ver", Value, Set(values::root_signature_version)),
    Flag("force_rootsig_ver", Value, Set(values::root_signature_version)),
    Flag("pack-optimized", Alone, set!(|o| o.dxil.pack_tightly = true)),
    Flag("pack_optimized", Alone, set!(|o| o.dxil.pack_tightly = true)),
    Flag("pack-prefix-stable", Alone, set!(|o| o.dxil.pack_tightly = false)),
    Flag("pack_prefix_stable", Alone, set!(|o| o.dxil.pack_tightly = false)),
    Flag("res-may-alias", Alone, set!(|o| o.dxil.resources_may_alias = true)),
    Flag("res_may_alias", Alone, set!(|o| o.dxil.resources_may_alias = true)),
    Flag("rootsig-define", Separate(1), set!(|o, v| o.root_signature_macro = Some(v[0].into()))),
    Flag("binding-table-define", Separate(1), set!(|o, v| o.binding_table_macro = Some(v[0].into()))),
    Flag("import-binding-table", Separate(1), set!(|o, v| o.binding_table_file = Some(v[0].into()))),
    Flag("Qpdb_in_private", Alone, set!(|o| o.dxil.has_private_pdb = true)),
    Flag("setrootsignature", Value, Request(Role::SetRootSignature)),
    Flag("verifyrootsignature", Value, Request(Role::VerifyRootSignature)),
    Flag("extractrootsignature", Alone, Request(Role::ExtractRootSignature)),
    Flag("setprivate", Value, Request(Role::SetPrivate)),
    Flag("getprivate", Value, Request(Role::GetPrivate)),
    Flag("recompile", Alone, Request(Role::Recompile)),
    Flag("validator-version", Separate(1), set!(|o, v| (o.dxil.validator, o.dxil.is_validator_given) = (values::validator_version(v[0])?, true))),

    // These would change the result, or ask for an output that lanec does not make.
    Flag("Oconfig=", Joined, Refuse),
    Flag("Odump", Alone, Refuse),
    Flag("ast-dump", Joined, Refuse),
    Flag("fcgl", Alone, Refuse),
    Flag("fspv-print-all", Alone, Refuse),
    Flag("fspv-use-descriptor-heap", Alone, Refuse),
    Flag("ftime-trace", Joined, Refuse),
    Flag("link", Alone, Refuse),
    Flag("metal", Alone, Refuse),
    Flag("opt-", Joined, Refuse),
    Flag("verify", Joined, Refuse),
];
