//! Finds the shaders in a folder, and the flags that compile each.

use std::path::{Path, PathBuf};

use regex_lite::Regex;

use crate::{Arguments, Result};

pub(crate) struct Shader {
    pub(crate) path: PathBuf,
    pub(crate) flags: Vec<String>,
}

pub(crate) fn find(arguments: &Arguments) -> Result<Vec<Shader>> {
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
    Ok(shaders.into_iter().step_by(arguments.every.get()).collect())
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
