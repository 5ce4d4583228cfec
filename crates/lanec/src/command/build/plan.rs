//! Turns a manifest into jobs: one for each target, source, entry point and permutation.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Parser;
use itertools::Itertools;
use toml::Spanned;

use super::manifest::{Body, FORMAT, Header, Manifest, Settings};
use super::naming::{self, Variant};
use crate::command::compile::Choices;
use crate::{Options, Target};

/// This is more jobs than any project has, and few enough that planning them is quick.
const MOST_JOBS: usize = 1 << 20;

pub(super) struct Plan {
    pub(super) output_folder: PathBuf,
    pub(super) jobs: Vec<Job>,
}

pub(super) struct Job {
    pub(super) source: PathBuf,
    pub(super) output: PathBuf,
    recipe: Arc<Recipe>,
    entry: Option<String>,
    permutation: Vec<(String, Body)>,
}

/// What the jobs of one `[[shader]]` share for one target.
struct Recipe {
    options: Options,
    /// The settings that `options` were made from, as text.
    spelling: String,
}

/// An error in the manifest, with the range of bytes at fault.
pub(super) struct Fault(pub(super) Range<usize>, pub(super) String);

impl Job {
    pub(super) fn options(&self) -> Options {
        let mut options = self.permutation.iter().fold(self.recipe.options.clone(), define);
        options.entry = self.entry.clone().or(options.entry);
        options
    }

    /// A text that changes whenever [`Job::options`] does.
    pub(super) fn spelling(&self) -> String {
        format!(
            "{:?} {:?} {:?} {}",
            self.source, self.entry, self.permutation, self.recipe.spelling
        )
    }

    pub(super) fn outputs(&self) -> impl Iterator<Item = PathBuf> {
        [self.output.clone()].into_iter().chain(self.reflection())
    }

    /// Where the reflection goes, if it is wanted.
    pub(super) fn reflection(&self) -> Option<PathBuf> {
        self.recipe.options.reflect.then(|| self.output.with_added_extension("json"))
    }
}

pub(super) fn read(text: &str, output_folder: Option<PathBuf>) -> Result<Plan, Fault> {
    let syntax =
        |error: toml::de::Error| Fault(error.span().unwrap_or_default(), error.message().into());
    let Header { format } = toml::from_str(text).map_err(syntax)?;
    if let Some(format) = format.filter(|format| *format.get_ref() != FORMAT) {
        return Err(Fault(
            format.span(),
            format!("this lanec reads manifests of format {FORMAT} only"),
        ));
    }
    let manifest: Manifest = toml::from_str(text).map_err(syntax)?;
    for (name, settings) in &manifest.target {
        parse_target(name)?;
        if settings.targets.is_some() {
            return Err(Fault(
                name.span(),
                "the settings of a target cannot name `targets`".into(),
            ));
        }
    }

    let output_folder = output_folder.or(manifest.output_folder.clone()).unwrap_or("build".into());
    let mut plan = Plan { output_folder, jobs: Vec::new() };
    let mut owners = HashMap::new();
    for shader in &manifest.shader {
        let first_job = plan.jobs.len();
        let targets = shader.get_ref().targets.as_ref().or(manifest.defaults.targets.as_ref());
        for target in
            targets.cloned().unwrap_or_else(|| vec![Spanned::new(shader.span(), "vulkan".into())])
        {
            let for_target =
                manifest.target.iter().filter(|(name, _)| name.get_ref() == target.get_ref());
            let layers = for_target.map(|(_, settings)| settings).chain([shader.get_ref()]);
            plan.add_jobs(
                &layers.fold(manifest.defaults.clone(), Settings::with),
                &target,
                shader.span(),
            )?;
        }
        for job in &plan.jobs[first_job..] {
            for path in job.reflection().into_iter().chain([job.output.clone()]) {
                // Windows and macOS ignore letter case, and a manifest means the same everywhere.
                if let Some(other) =
                    owners.insert(path.to_string_lossy().to_lowercase(), job.source.clone())
                {
                    let path = path.display();
                    let other = other.display();
                    let source = job.source.display();
                    let message = format!(
                        "`{path}` would be made twice, from `{other}` and `{source}`: set `output`"
                    );
                    return Err(Fault(shader.span(), message));
                }
            }
        }
    }
    Ok(plan)
}

impl Plan {
    fn add_jobs(
        &mut self,
        settings: &Settings,
        target: &Spanned<String>,
        shader: Range<usize>,
    ) -> Result<(), Fault> {
        let recipe = Arc::new(recipe(settings, target, &shader)?);
        let sources = sources(settings, &shader)?;
        let entries = settings
            .entries
            .as_ref()
            .map_or(vec![None], |entries| entries.iter().map(Some).collect());
        let axes = settings.permutations.values().map(|bodies| bodies.get_ref().len());
        if axes.fold(sources.len() * entries.len(), usize::saturating_mul)
            > MOST_JOBS - self.jobs.len()
        {
            return Err(Fault(
                shader,
                format!("the number of outputs exceeds the limit of {MOST_JOBS}"),
            ));
        }
        for (source, entry, permutation) in
            itertools::iproduct!(&sources, entries, permutations(settings)?)
        {
            let variant = Variant {
                source,
                entry,
                permutation: &permutation,
                target: target.get_ref(),
                options: &recipe.options,
            };
            let name = match &settings.output {
                Some(template) => naming::fill(template.get_ref(), &variant)
                    .map_err(|message| Fault(template.span(), message))?,
                None => naming::default_name(&variant),
            };
            let source = source.clone();
            let output = self.output_folder.join(name);
            let entry = entry.cloned();
            self.jobs.push(Job { source, output, recipe: recipe.clone(), entry, permutation });
        }
        Ok(())
    }
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true, args_override_self = true)]
struct Flags {
    #[command(flatten)]
    choices: Choices,
}

fn recipe(
    settings: &Settings,
    target: &Spanned<String>,
    shader: &Range<usize>,
) -> Result<Recipe, Fault> {
    let refuse = |message: &str| Fault(shader.clone(), message.into());
    let of_one_command = |flag: &&String| {
        ["--", "--stats", "--llvm"].contains(&flag.split('=').next().unwrap_or(flag))
    };
    if let Some(flag) = settings.flags.iter().find(of_one_command) {
        return Err(refuse(&format!("`{flag}` has no place among a manifest's `flags`")));
    }
    let stage = settings.stage.iter().map(|stage| format!("--stage={stage}"));
    let words = stage
        .chain(settings.flags.iter().cloned())
        .chain(["--".into()])
        .chain(settings.dxc_flags.clone());
    let mut words: Vec<_> = words.map(Into::into).collect();
    crate::command::opencl::normalise(&mut words);
    let Flags { choices } = Flags::try_parse_from(&words).map_err(|error| {
        refuse(error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: "))
    })?;
    let options = choices
        .options(parse_target(target)?)
        .map_err(|error| refuse(error.diagnostics[0].message()))?;

    let defines: Vec<_> = settings.defines.clone().into_iter().collect();
    let options =
        settings.include.iter().fold(defines.iter().fold(options, define), Options::include_folder);
    let spelling = format!(
        "{} {words:?} {defines:?} {:?} {:?}",
        target.get_ref(),
        settings.include,
        settings.reflect
    );
    Ok(Recipe { options: options.reflect(settings.reflect == Some(true)), spelling })
}

fn parse_target(name: &Spanned<String>) -> Result<Target, Fault> {
    crate::command::arguments::parse_target(name.get_ref())
        .map_err(|message| Fault(name.span(), message))
}

/// The last definition of a macro holds, without a warning that it is redefined.
fn define(mut options: Options, (name, body): &(String, Body)) -> Options {
    options
        .macros
        .push(lanec_source::MacroOption::Undefine(name.split('(').next().unwrap_or(name).into()));
    if *body == Body::Switch(false) { options } else { options.define(name, &body.to_string()) }
}

fn sources(settings: &Settings, shader: &Range<usize>) -> Result<Vec<PathBuf>, Fault> {
    let matches = |pattern: &Spanned<String>| -> Result<Vec<PathBuf>, Fault> {
        let refuse = |cause: &dyn std::fmt::Display| Fault(pattern.span(), cause.to_string());
        let paths = glob::glob(pattern.get_ref()).map_err(|cause| refuse(&cause))?;
        paths
            .filter_ok(|path| !path.is_dir())
            .map(|path| path.map_err(|cause| refuse(&cause)))
            .collect()
    };
    if settings.sources.is_empty() {
        return Err(Fault(shader.clone(), "this shader has no `sources`".into()));
    }
    let excluded: std::collections::HashSet<_> =
        settings.exclude.iter().map(matches).flatten_ok().try_collect()?;
    let mut sources = Vec::new();
    for pattern in &settings.sources {
        match matches(pattern)? {
            found if found.is_empty() => {
                return Err(Fault(pattern.span(), "no file has this name".into()));
            }
            found => sources.extend(found),
        }
    }
    Ok(sources.into_iter().unique().filter(|source| !excluded.contains::<Path>(source)).collect())
}

fn permutations(settings: &Settings) -> Result<Vec<Vec<(String, Body)>>, Fault> {
    if let Some(empty) = settings.permutations.values().find(|bodies| bodies.get_ref().is_empty()) {
        return Err(Fault(empty.span(), "a permutation needs at least one value".into()));
    }
    for rule in &settings.skip {
        let varies = |name, body| {
            settings.permutations.get::<String>(name).is_some_and(|of| of.get_ref().contains(body))
        };
        if let Some((name, body)) = rule.get_ref().iter().find(|(name, body)| !varies(name, body)) {
            return Err(Fault(
                rule.span(),
                format!("no permutation gives `{name}` the value {body}"),
            ));
        }
    }
    let axes = settings
        .permutations
        .iter()
        .map(|(name, of)| of.get_ref().iter().map(|body| (name.clone(), body.clone())));
    let is_skipped = |permutation: &[(String, Body)]| {
        let has = |(name, body): (&String, &Body)| {
            permutation.iter().any(|has| has.0 == *name && has.1 == *body)
        };
        settings.skip.iter().any(|rule| rule.get_ref().iter().all(has))
    };
    Ok(axes.multi_cartesian_product().filter(|permutation| !is_skipped(permutation)).collect())
}
