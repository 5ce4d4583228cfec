//! The manifest, as it is written. `docs/build.md` describes each key.

use std::fmt;
use std::path::PathBuf;

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

/// This is the only format so far. A manifest that names no format has this one.
pub(super) const FORMAT: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Manifest {
    #[expect(dead_code, reason = "it is read before the rest, as a `Header`")]
    format: Option<u32>,
    pub(super) output_folder: Option<PathBuf>,
    #[serde(default)]
    pub(super) defaults: Settings,
    #[serde(default)]
    pub(super) target: IndexMap<Spanned<String>, Settings>,
    #[serde(default)]
    pub(super) shader: Vec<Spanned<Settings>>,
}

/// The fields that every format of the manifest has.
#[derive(Deserialize)]
pub(super) struct Header {
    pub(super) format: Option<Spanned<u32>>,
}

/// A table of `[defaults]`, `[target.NAME]` or `[[shader]]`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Settings {
    pub(super) sources: Vec<Spanned<String>>,
    pub(super) exclude: Vec<Spanned<String>>,
    pub(super) targets: Option<Vec<Spanned<String>>>,
    pub(super) entries: Option<Vec<String>>,
    pub(super) stage: Option<String>,
    pub(super) include: Vec<PathBuf>,
    pub(super) defines: IndexMap<String, Body>,
    pub(super) permutations: IndexMap<String, Spanned<Vec<Body>>>,
    pub(super) skip: Vec<Spanned<IndexMap<String, Body>>>,
    pub(super) flags: Vec<String>,
    pub(super) dxc_flags: Vec<String>,
    pub(super) reflect: Option<bool>,
    pub(super) output: Option<Spanned<String>>,
}

impl Settings {
    /// Lays `narrower` settings over these. Lists of options add up, and single choices are
    /// replaced.
    pub(super) fn with(mut self, narrower: &Settings) -> Settings {
        let narrower = narrower.clone();
        self.sources.extend(narrower.sources);
        self.exclude.extend(narrower.exclude);
        self.include.extend(narrower.include);
        self.defines.extend(narrower.defines);
        self.permutations.extend(narrower.permutations);
        self.skip.extend(narrower.skip);
        self.flags.extend(narrower.flags);
        self.dxc_flags.extend(narrower.dxc_flags);
        Settings {
            targets: narrower.targets.or(self.targets),
            entries: narrower.entries.or(self.entries),
            stage: narrower.stage.or(self.stage),
            reflect: narrower.reflect.or(self.reflect),
            output: narrower.output.or(self.output),
            ..self
        }
    }
}

/// The body of a macro.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "expected a string, an integer, `true` or `false`")]
pub(super) enum Body {
    /// `false` leaves the macro undefined, which both `#if` and `#ifdef` take as off.
    Switch(bool),
    Integer(i64),
    Text(String),
}

impl fmt::Display for Body {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Body::Switch(is_on) => u8::from(*is_on).fmt(formatter),
            Body::Integer(number) => number.fmt(formatter),
            Body::Text(text) => text.fmt(formatter),
        }
    }
}
