//! What the caller decides about HLSL.

use lanec_ir::{Debugging, Flags, Major, ShadingRules, Stage};

/// What HLSL allows an operation that is not `precise`, before any flag.
pub const FLOAT_FREEDOMS: Flags = Flags::FLOAT_FREEDOMS.difference(crate::FloatPolicy::FINITE);

/// The version of the language, as `-HV` names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Version {
    V2016,
    V2017,
    V2018,
    #[default]
    V2021,
    V202x,
}

#[derive(Clone, Debug, Hash)]
pub struct Options {
    pub version: Version,
    /// `-flegacy-macro-expansion`
    pub legacy_macro_expansion: bool,
    /// `-ignore-line-directives`
    pub ignores_line_directives: bool,
    pub entry: Entry,
    pub exports: Exports,
    /// `-Gec`: a shader may write to its uniforms, and use the semantics of Direct3D 9.
    pub is_backwards_compatible: bool,
    /// Major and minor.
    pub shader_model: (u32, u32),
    /// Whether `half` and the minimum-precision types have 16 bits.
    pub native_16_bit_types: bool,
    /// The order of matrices that neither a keyword nor a pragma decides.
    pub matrix_order: Major,
    pub layout: Layout,
    /// The order of matrices in Vulkan's byte-address buffers.
    pub raw_matrix_order: Major,
    /// Whether a matrix between stages takes one slot for each row, whatever its order.
    pub varying_matrices_by_row: bool,
    pub target: ShadingRules,
    /// Whether the access qualifiers of ray payloads count.
    pub payload_qualifiers: bool,
    /// What may be done to float arithmetic that is not `precise`.
    pub float_freedoms: Flags,
    pub debugging: Option<Debugging>,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            version: Version::default(),
            legacy_macro_expansion: false,
            ignores_line_directives: false,
            entry: Entry::Shader { name: None, stage: None },
            exports: Exports::default(),
            is_backwards_compatible: false,
            shader_model: (6, 8),
            native_16_bit_types: false,
            matrix_order: Major::Column,
            layout: Layout::Relaxed,
            raw_matrix_order: Major::Column,
            varying_matrices_by_row: true,
            target: ShadingRules::VULKAN,
            payload_qualifiers: true,
            float_freedoms: FLOAT_FREEDOMS,
            debugging: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    /// What is left out is inferred, if the source leaves no doubt.
    Shader { name: Option<String>, stage: Option<Stage> },
    /// Every function with a `shader` attribute, and those that are exported.
    Library,
}

/// Which functions a library shows to others.
#[derive(Clone, Debug, Default, Hash)]
pub struct Exports {
    /// `-default-linkage`: whether a function is exported without the keyword.
    pub are_default: Option<bool>,
    /// Whether the profile is `lib_6_x`, where that is so unless a flag says otherwise.
    pub is_for_linking: bool,
    /// `-export-shaders-only`
    pub only_shaders: bool,
    /// `-exports`: each name that the library is to have, and the function that gets it. If there
    /// are any, nothing else is exported.
    pub names: Vec<(String, String)>,
}

/// Where the members of buffers lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// As `Standard`, but a vector is aligned as its scalars unless it would straddle 16 bytes.
    Relaxed,
    /// GLSL's std140 in constant buffers and std430 elsewhere.
    Standard,
    Direct3D,
    /// Everything is aligned as its scalars.
    Scalar,
}
