//! Finds the shaders in a folder or a list of jobs, and the flags that compile each.

use std::path::{Path, PathBuf};

use regex_lite::Regex;

use crate::{Arguments, Result};

pub(crate) struct Shader {
    pub(crate) path: PathBuf,
    pub(crate) flags: Vec<String>,
}

pub(crate) fn find(arguments: &Arguments) -> Result<Vec<Shader>> {
    let shaders = if arguments.folder.is_file() { listed(arguments)? } else { found(arguments)? };
    Ok(shaders.into_iter().step_by(arguments.every.get()).collect())
}

/// Reads a project's own command lines. Each has tabs between its arguments and its source last,
/// and its paths start from the list's folder.
fn listed(arguments: &Arguments) -> Result<Vec<Shader>> {
    let folder = arguments.folder.parent().unwrap_or(Path::new(""));
    let job = |line: &str| {
        let line = line.replace("-I\t", "-I");
        let mut words = line.split('\t');
        let path = folder.join(words.next_back().unwrap_or_default());
        let own = words.map(|word| match word.strip_prefix("-I") {
            Some(included) => format!("-I{}", folder.join(included).display()),
            None => word.to_owned(),
        });
        Shader { path, flags: own.chain(arguments.flags.clone()).collect() }
    };
    Ok(std::fs::read_to_string(&arguments.folder)?.lines().map(job).collect())
}

fn found(arguments: &Arguments) -> Result<Vec<Shader>> {
    let stage_in_name = Regex::new("(?:([VPCGHDMA]S|LIB)|[_.]([vpcghdma]s))(?:_|$)")?;
    let mut shaders = Vec::new();
    for entry in walkdir::WalkDir::new(&arguments.folder).sort_by_file_name() {
        let path = entry?.into_path();
        let Some(stage) = stage_of(&path, &stage_in_name).filter(|_| path.is_file()) else {
            continue;
        };
        if arguments.stage.as_ref().is_none_or(|wanted| *wanted == stage) {
            let own = [
                format!("-T{stage}_{}", arguments.model),
                "-Emain".into(),
                format!("-I{}", arguments.folder.display()),
            ];
            shaders.push(Shader { path, flags: [&own[..], &arguments.flags].concat() });
        }
    }
    Ok(shaders)
}

fn stage_of(path: &Path, stage_in_name: &Regex) -> Option<String> {
    let name = path.file_name()?.to_str()?;
    let stem = name.strip_suffix(".hlsl");
    let stage = match stem.unwrap_or(name).rsplit_once('.').map_or("", |(_, extension)| extension) {
        "vert" => "vs",
        "tesc" => "hs",
        "tese" => "ds",
        "geom" => "gs",
        "frag" => "ps",
        "comp" => "cs",
        "task" => "as",
        "mesh" => "ms",
        "rgen" | "rint" | "rahit" | "rchit" | "rmiss" | "rcall" => "lib",
        _ => match stage_in_name.captures(stem?) {
            Some(found) => found.get(1).or(found.get(2))?.as_str(),
            None => String::from_utf8_lossy(&std::fs::read(path).ok()?)
                .contains("numthreads")
                .then_some("cs")?,
        },
    };
    Some(stage.to_lowercase())
}
