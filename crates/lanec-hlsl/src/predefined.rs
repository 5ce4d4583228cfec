//! The macros that DXC defines.

use lanec_ir::Stage;
use lanec_source::Predefined;

use crate::{Entry, Options, Version};

const STAGES: [(&str, Option<Stage>, u32); 9] = [
    ("PIXEL", Some(Stage::Pixel), 0),
    ("VERTEX", Some(Stage::Vertex), 1),
    ("GEOMETRY", Some(Stage::Geometry), 2),
    ("HULL", Some(Stage::Hull), 3),
    ("DOMAIN", Some(Stage::Domain), 4),
    ("COMPUTE", Some(Stage::Compute), 5),
    ("LIBRARY", None, 6),
    ("MESH", Some(Stage::Mesh), 13),
    ("AMPLIFICATION", Some(Stage::Amplification), 14),
];

pub fn predefined_macro(name: &str, options: &Options) -> Option<Predefined> {
    let number = match name.strip_prefix("__")? {
        "hlsl_dx_compiler" | "lanec__" | "clang__" | "llvm__" | "LITTLE_ENDIAN__"
        | "DXC_VERSION_MAJOR" => 1,
        "DXC_VERSION_MINOR" => 9,
        "DXC_VERSION_RELEASE" => 2602,
        "DXC_VERSION_COMMITS" => 17,
        "clang_major__" => 3,
        "clang_minor__" => 7,
        "BYTE_ORDER__" | "ORDER_LITTLE_ENDIAN__" => 1234,
        "ORDER_BIG_ENDIAN__" => 4321,
        "HLSL_VERSION" => match options.version {
            Version::V2016 => 2016,
            Version::V2017 => 2017,
            Version::V2018 => 2018,
            Version::V2021 => 2021,
            Version::V202x => 2029,
        },
        "HLSL_ENABLE_16_BIT" if options.native_16_bit_types => 1,
        "SHADER_TARGET_MAJOR" => options.shader_model.0,
        "SHADER_TARGET_MINOR" => options.shader_model.1,
        "SHADER_TARGET_STAGE" => match options.entry {
            // The stage is inferred after preprocessing, so a source that asks for it here must be
            // told.
            Entry::Shader { stage: None, .. } => {
                return Some(Predefined::Object("\"give the stage as an option\"".into()));
            }
            Entry::Shader { stage, .. } => {
                STAGES.iter().find(|known| known.1 == stage).map_or(6, |known| known.2)
            }
            Entry::Library => 6,
        },
        other => {
            let stage = other.strip_prefix("SHADER_STAGE_")?;
            STAGES.iter().find(|known| known.0 == stage)?.2
        }
    };
    Some(Predefined::Object(number.to_string().into()))
}

/// Answers `__has_feature` and its kin.
pub fn has_feature(question: &str, name: &str) -> bool {
    matches!(question, "__has_feature" | "__has_extension")
        && matches!(name, "hlsl_vk_buffer_pointer" | "c_static_assert" | "cxx_static_assert")
}
