//! The processors, and target IDs such as `gfx90a:xnack-`.

use std::str::FromStr;

use lanec_device_library::ImageUnit;
use lanec_ir::MachineFeatures;

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Generation {
    Gcn5,
    Cdna1,
    Cdna2,
    Cdna3,
    Cdna4,
    Rdna1,
    Rdna2,
    Rdna3,
    Rdna4,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WaveSize {
    Wave32 = 32,
    Wave64 = 64,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Processor {
    pub name: &'static str,
    pub generation: Generation,
    /// What a target ID may turn on or off.
    pub features: &'static [&'static str],
}

macro_rules! processors {
    ($($generation:ident $features:tt: $($name:literal)*;)*) => {
        pub const PROCESSORS: &[Processor] =
            &[$($(Processor { name: $name, generation: Generation::$generation, features: &$features },)*)*];
    };
}

processors! {
    Gcn5 ["xnack"]: "gfx900" "gfx902" "gfx904" "gfx909" "gfx90c" "gfx9-generic";
    Gcn5 ["sramecc", "xnack"]: "gfx906";
    Cdna1 ["sramecc", "xnack"]: "gfx908";
    Cdna2 ["sramecc", "xnack"]: "gfx90a";
    Cdna3 ["sramecc", "xnack"]: "gfx942" "gfx9-4-generic";
    Cdna4 ["sramecc", "xnack"]: "gfx950";
    Rdna1 ["xnack"]: "gfx1010" "gfx1011" "gfx1012" "gfx1013" "gfx10-1-generic";
    Rdna2 []: "gfx1030" "gfx1031" "gfx1032" "gfx1033" "gfx1034" "gfx1035" "gfx1036"
        "gfx10-3-generic";
    Rdna3 []: "gfx1100" "gfx1101" "gfx1102" "gfx1103" "gfx1150" "gfx1151" "gfx1152" "gfx1153"
        "gfx11-generic";
    Rdna4 []: "gfx1200" "gfx1201" "gfx12-generic";
}

impl Processor {
    /// The wave sizes that the processor has, with the default first.
    pub fn wave_sizes(&self) -> &'static [WaveSize] {
        if self.generation >= Generation::Rdna1 {
            &[WaveSize::Wave32, WaveSize::Wave64]
        } else {
            &[WaveSize::Wave64]
        }
    }

    pub fn image_unit(&self) -> ImageUnit {
        match self.generation {
            Generation::Gcn5 | Generation::Cdna1 => ImageUnit::Gcn,
            Generation::Cdna2 => ImageUnit::Reduced,
            Generation::Cdna3 | Generation::Cdna4 => ImageUnit::Absent,
            _ => ImageUnit::Rdna,
        }
    }

    pub(crate) fn oldest_llvm(&self) -> u32 {
        if matches!(self.name, "gfx950" | "gfx1153" | "gfx9-4-generic") { 20 } else { 19 }
    }

    /// Whether it stands for a family, on all of whose members its code runs.
    pub fn is_generic(&self) -> bool {
        self.name.ends_with("-generic")
    }

    /// The number by which the device libraries know the processor: 9010 for gfx90a, and 10300 for
    /// gfx10-3-generic.
    pub(crate) fn isa_version(&self) -> u64 {
        let digits = &self.name["gfx".len()..];
        let [major, minor, stepping] = match digits.strip_suffix("-generic") {
            Some(family) => {
                let (major, minor) = family.split_once('-').unwrap_or((family, "0"));
                [major, minor, "0"]
            }
            None => {
                let (major, rest) = digits.split_at(digits.len() - 2);
                [major, &rest[..1], &rest[1..]]
            }
        };
        let number =
            |digits, radix| u64::from_str_radix(digits, radix).expect("a name holds its version");
        number(major, 10) * 1000 + number(minor, 16) * 100 + number(stepping, 16)
    }

    fn named(name: &str) -> Result<&'static Processor, Error> {
        PROCESSORS.iter().find(|processor| processor.name == name).ok_or_else(|| {
            let mut names: Vec<&str> = PROCESSORS.iter().map(|processor| processor.name).collect();
            names.sort_by_key(|known| strsim::damerau_levenshtein(name, known));
            Error::Target(format!(
                "unknown processor `{name}`; the nearest are {}",
                names[..3].join(", ")
            ))
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    processor: &'static Processor,
    wave_size: WaveSize,
    /// The features that the ID names. The code works with either setting of the others.
    settings: Vec<(&'static str, bool)>,
    is_in_cu_mode: bool,
    /// The version that the caller has asked for.
    code_object_version: Option<u8>,
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self, Error> {
        let mut parts = id.split(':');
        let processor = Processor::named(parts.next().unwrap_or_default())?;
        let mut settings = Vec::new();
        for part in parts {
            let name = part.strip_suffix(['+', '-']);
            let Some(&feature) = processor.features.iter().find(|&&feature| Some(feature) == name)
            else {
                let choices = match processor.features {
                    [] => "it has none".to_owned(),
                    features => format!("write {}, then + or -", features.join(" or ")),
                };
                return Err(Error::Target(format!(
                    "`{part}` is not a feature setting of {}: {choices}",
                    processor.name
                )));
            };
            if settings.iter().any(|&(earlier, _)| earlier == feature) {
                return Err(Error::Target(format!("`{id}` sets {feature} twice")));
            }
            settings.push((feature, part.ends_with('+')));
        }
        Ok(Target {
            processor,
            wave_size: processor.wave_sizes()[0],
            settings,
            is_in_cu_mode: false,
            code_object_version: None,
        })
    }
}

impl Target {
    pub(crate) const HSA_TRIPLE: &str = "amdgcn-amd-amdhsa";

    pub fn processor(&self) -> &'static Processor {
        self.processor
    }

    pub fn wave_size(&self) -> WaveSize {
        self.wave_size
    }

    pub fn with_wave_size(self, wave_size: WaveSize) -> Result<Self, Error> {
        if !self.processor.wave_sizes().contains(&wave_size) {
            return Err(Error::Target(format!(
                "{} has no waves of {} lanes",
                self.processor.name, wave_size as u32
            )));
        }
        Ok(Target { wave_size, ..self })
    }

    /// Whether the waves of a group share one compute unit, and so its cache. Otherwise they spread
    /// over the two of a work-group processor, which only RDNA has.
    pub fn is_in_cu_mode(&self) -> bool {
        self.is_in_cu_mode || self.processor.generation < Generation::Rdna1
    }

    pub fn with_cu_mode(self, is_in_cu_mode: bool) -> Self {
        Target { is_in_cu_mode, ..self }
    }

    /// 4, 5 or 6. The default is 5, but only 6 can name a generic processor.
    pub fn code_object_version(&self) -> u8 {
        self.code_object_version.unwrap_or(if self.processor.is_generic() { 6 } else { 5 })
    }

    pub(crate) fn names_code_object_version(&self) -> bool {
        self.code_object_version.is_some()
    }

    pub fn with_code_object_version(self, version: u8) -> Result<Self, Error> {
        if self.processor.is_generic() && version < 6 {
            let name = self.processor.name;
            return Err(Error::Target(format!("{name} needs code object version 6")));
        }
        Ok(Target { code_object_version: Some(version), ..self })
    }

    pub fn features(&self) -> MachineFeatures {
        use Generation::*;
        let Processor { name, generation, .. } = *self.processor;
        let has_dot =
            matches!(name, "gfx906" | "gfx1011" | "gfx1012") || !matches!(generation, Gcn5 | Rdna1);
        let is_within = |first, last| (first..=last).contains(&generation);
        let rows = [
            (MachineFeatures::AMDGCN, true),
            (MachineFeatures::DOT, has_dot),
            (MachineFeatures::SIGNED_DOT, has_dot && generation < Rdna3),
            (MachineFeatures::MEMORY_CLOCK, generation < Rdna3),
            (MachineFeatures::GFX10, generation >= Rdna1),
            (MachineFeatures::GFX11, generation >= Rdna3),
            (MachineFeatures::REPLICATED_WMMA, generation == Rdna3),
            (MachineFeatures::GFX12, generation >= Rdna4),
            (MachineFeatures::MFMA, is_within(Cdna1, Cdna4)),
            (MachineFeatures::EARLY_MFMA, is_within(Cdna1, Cdna2)),
            (MachineFeatures::GFX90A, is_within(Cdna2, Cdna4)),
            (MachineFeatures::GFX940, is_within(Cdna3, Cdna4)),
            (MachineFeatures::GFX950, generation == Cdna4),
            (MachineFeatures::FP8, matches!(name, "gfx942" | "gfx950") || generation == Rdna4),
            (MachineFeatures::WAVE32, self.wave_size == WaveSize::Wave32),
            (MachineFeatures::WAVE64, self.wave_size == WaveSize::Wave64),
        ];
        rows.into_iter().filter_map(|(feature, has)| has.then_some(feature)).collect()
    }

    /// The body of one of the macros that clang defines for the target:
    /// <https://clang.llvm.org/docs/AMDGPUSupport.html#predefined-macros>.
    pub fn predefined_macro(&self, name: &str) -> Option<String> {
        let processor = self.processor.name;
        let word = name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
        let number = match (word, name) {
            (Some("AMD" | "AMDGPU" | "AMDGCN" | "HAS_FMAF" | "HAS_LDEXPF" | "HAS_FP64"), _)
            | (_, "FP_FAST_FMA" | "FP_FAST_FMAF") => 1,
            (Some("AMDGCN_WAVEFRONT_SIZE"), _) | (_, "__AMDGCN_WAVEFRONT_SIZE") => {
                self.wave_size as u32
            }
            (Some("AMDGCN_CUMODE"), _) => self.is_in_cu_mode().into(),
            (Some("amdgcn_processor"), _) => {
                return Some(format!("{:?}", processor.replace('-', "_")));
            }
            (Some("amdgcn_target_id"), _) => {
                let mut settings = self.settings.clone();
                settings.sort_unstable();
                let settings =
                    settings.iter().map(|&(feature, on)| format!(":{feature}{}", sign(on)));
                return Some(format!("\"{processor}{}\"", settings.collect::<String>()));
            }
            (Some(word), _) if let Some(feature) = word.strip_prefix("amdgcn_feature_") => {
                self.settings.iter().find(|setting| setting.0 == feature)?.1.into()
            }
            (Some(word), _) if word.starts_with("gfx") && word == processor.replace('-', "_") => 1,
            (Some(word), _)
                if word.strip_prefix("GFX")?.parse() == Ok(self.processor.isa_version() / 1000) =>
            {
                1
            }
            _ => return None,
        };
        Some(number.to_string())
    }

    /// The value of LLVM's `target-features`.
    pub(crate) fn llvm_features(&self) -> String {
        let settings = self.settings.iter().map(|&(feature, on)| format!(",{}{feature}", sign(on)));
        // With registers of 16 bits, LLVM 22 loses a half that all lanes share where two paths
        // meet.
        let whole_registers =
            if self.processor.generation >= Generation::Rdna3 { ",-real-true16" } else { "" };
        let mode = if self.is_in_cu_mode { ",+cumode" } else { "" };
        format!(
            "+wavefrontsize{}{whole_registers}{mode}{}",
            self.wave_size as u32,
            settings.collect::<String>()
        )
    }
}

fn sign(is_on: bool) -> char {
    if is_on { '+' } else { '-' }
}
