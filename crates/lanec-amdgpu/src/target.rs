//! The processors, and target IDs such as `gfx90a:xnack-`.

use std::str::FromStr;

use lanec_device_library::ImageUnit;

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
    ($($generation:ident $features:tt: $($name:ident)*;)*) => {
        pub const PROCESSORS: &[Processor] =
            &[$($(Processor { name: stringify!($name), generation: Generation::$generation, features: &$features },)*)*];
    };
}

processors! {
    Gcn5 ["xnack"]: gfx900 gfx902 gfx904 gfx909 gfx90c;
    Gcn5 ["sramecc", "xnack"]: gfx906;
    Cdna1 ["sramecc", "xnack"]: gfx908;
    Cdna2 ["sramecc", "xnack"]: gfx90a;
    Cdna3 ["sramecc", "xnack"]: gfx942;
    Cdna4 ["sramecc", "xnack"]: gfx950;
    Rdna1 ["xnack"]: gfx1010 gfx1011 gfx1012 gfx1013;
    Rdna2 []: gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036;
    Rdna3 []: gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153;
    Rdna4 []: gfx1200 gfx1201;
}

impl Processor {
    /// The default comes first.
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
        if matches!(self.name, "gfx950" | "gfx1153") { 20 } else { 19 }
    }

    /// The number by which the device libraries know the processor: 9010 for gfx90a.
    pub(crate) fn isa_version(&self) -> u64 {
        let (major, rest) = self.name["gfx".len()..].split_at(self.name.len() - "gfx".len() - 2);
        let number =
            |digits, radix| u64::from_str_radix(digits, radix).expect("a name ends in its version");
        number(major, 10) * 1000 + number(&rest[..1], 16) * 100 + number(&rest[1..], 16)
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
        Ok(Target { processor, wave_size: processor.wave_sizes()[0], settings })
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

    /// The value of LLVM's `target-features`.
    pub(crate) fn llvm_features(&self) -> String {
        let settings = self
            .settings
            .iter()
            .map(|&(feature, on)| format!(",{}{feature}", if on { '+' } else { '-' }));
        // With registers of 16 bits, LLVM 22 loses a half that all lanes share where two paths
        // meet.
        let whole_registers =
            if self.processor.generation >= Generation::Rdna3 { ",-real-true16" } else { "" };
        format!(
            "+wavefrontsize{}{whole_registers}{}",
            self.wave_size as u32,
            settings.collect::<String>()
        )
    }
}
