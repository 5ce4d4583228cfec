//! The CPU time of lanec and of DXC as libraries. Each reads its flags and its files, and keeps the
//! output in memory.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use cpu_time::ProcessTime;
use lanec::{Compiler, Options, Source, Target, VulkanVersion};

use crate::Result;
use crate::routes::DXC;
use crate::shaders::Shader;

/// Lets the two take turns, and gives each shader's quickest round: lanec's, then DXC's.
pub(crate) fn in_turn(
    shaders: &[&Shader],
    rounds: u32,
    scratch: &Path,
) -> Result<Vec<[Duration; 2]>> {
    let mut best = vec![[Duration::MAX; 2]; shaders.len()];
    for _ in 0..rounds {
        let round =
            lanec_batch(shaders)?.into_iter().zip(dxc_batch(shaders, &scratch.join("jobs"))?);
        best.iter_mut()
            .zip(round)
            .for_each(|(best, (ours, theirs))| *best = [best[0].min(ours), best[1].min(theirs)]);
    }
    Ok(best)
}

fn dxc_batch(shaders: &[&Shader], jobs: &Path) -> Result<Vec<Duration>> {
    let job =
        |shader: &&Shader| format!("{}\t{}\n", shader.flags.join("\t"), shader.path.display());
    fs::write(jobs, shaders.iter().map(job).collect::<String>())?;
    let answers = String::from_utf8(Command::new(DXC).arg("--batch").arg(jobs).output()?.stdout)?;
    let milliseconds =
        |line: &str| line.strip_prefix("ok\t")?.split('\t').next()?.parse::<f64>().ok();
    let times: Vec<_> = answers
        .lines()
        .map_while(milliseconds)
        .map(|time| Duration::from_secs_f64(time / 1e3))
        .collect();
    match shaders.get(times.len()) {
        Some(shader) => Err(format!("DXC failed in process on {}", shader.path.display()).into()),
        None => Ok(times),
    }
}

fn lanec_batch(shaders: &[&Shader]) -> Result<Vec<Duration>> {
    let compiler = Compiler::new();
    let time = |shader: &&Shader| {
        let start = ProcessTime::now();
        let (spirv, flags): (Vec<_>, Vec<_>) =
            shader.flags.iter().partition(|flag| *flag == "-spirv");
        let target =
            if spirv.is_empty() { Target::Dxil } else { Target::Vulkan(VulkanVersion::V1_0) };
        compiler.compile(&Source::file(&shader.path), &Options::new(target).dxc_flags(flags)?)?;
        Ok(start.elapsed())
    };
    shaders.iter().map(time).collect()
}
