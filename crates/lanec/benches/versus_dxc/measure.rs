//! What one compilation costs. Time is CPU time, the kernel's included, which other work on the machine changes little.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, io};

use cpu_time::ProcessTime;
use lanec::{Compiler, Options, Source, Target, VulkanVersion};
use wait4::Wait4;

use crate::Result;
use crate::shaders::Shader;

/// The driver over DXC's library that `scripts/install-tools` builds.
const DXC: &str = "dxcdrv";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Peer {
    Dxc,
    Lanec,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    pub(crate) time: Duration,
    /// Known only of a process, as is `output_bytes`.
    pub(crate) peak_bytes: u64,
    pub(crate) output_bytes: u64,
}

pub(crate) fn process(peer: Peer, shader: &Shader, scratch: &Path) -> Result<Cost> {
    let (program, subcommand) = match peer {
        Peer::Dxc => (DXC, None),
        Peer::Lanec => (env!("CARGO_BIN_EXE_lanec"), Some("dxc")),
    };
    let output = scratch.join("output");
    let mut command = Command::new(program);
    command.args(subcommand).args(&shader.flags).arg(&shader.path).arg("-Fo").arg(&output).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|cause| format!("cannot start {program}: {cause}"))?;
    let messages = io::read_to_string(child.stderr.take().ok_or("no pipe")?).unwrap_or_default();
    let ended = child.wait4()?;
    if !ended.status.success() {
        let first = messages.lines().find(|line| line.contains("error"));
        return Err(format!("{peer:?}: {}", first.map_or_else(|| ended.status.to_string(), String::from)).into());
    }
    let output_bytes = fs::metadata(&output)?.len();
    fs::remove_file(output)?;
    Ok(Cost { time: ended.rusage.utime + ended.rusage.stime, peak_bytes: ended.rusage.maxrss, output_bytes })
}

/// Each compiler reads its flags and its files, and keeps the output in memory.
pub(crate) fn in_process(peer: Peer, shaders: &[&Shader], scratch: &Path) -> Result<Vec<Cost>> {
    let times = match peer {
        Peer::Dxc => dxc_batch(shaders, &scratch.join("jobs"))?,
        Peer::Lanec => lanec_batch(shaders)?,
    };
    Ok(times.into_iter().map(|time| Cost { time, ..Cost::default() }).collect())
}

fn dxc_batch(shaders: &[&Shader], jobs: &Path) -> Result<Vec<Duration>> {
    let job = |shader: &&Shader| format!("{}\t{}\n", shader.flags.join("\t"), shader.path.display());
    fs::write(jobs, shaders.iter().map(job).collect::<String>())?;
    let answers = String::from_utf8(Command::new(DXC).arg("--batch").arg(jobs).output()?.stdout)?;
    let milliseconds = |line: &str| line.strip_prefix("ok\t")?.split('\t').next()?.parse::<f64>().ok();
    let times: Vec<_> =
        answers.lines().map_while(milliseconds).map(|time| Duration::from_secs_f64(time / 1e3)).collect();
    match shaders.get(times.len()) {
        Some(shader) => Err(format!("DXC failed in process on {}", shader.path.display()).into()),
        None => Ok(times),
    }
}

fn lanec_batch(shaders: &[&Shader]) -> Result<Vec<Duration>> {
    let compiler = Compiler::new();
    let time = |shader: &&Shader| {
        let start = ProcessTime::now();
        let (spirv, flags): (Vec<_>, Vec<_>) = shader.flags.iter().partition(|flag| *flag == "-spirv");
        let target = if spirv.is_empty() { Target::Dxil } else { Target::Vulkan(VulkanVersion::V1_0) };
        compiler.compile(&Source::file(&shader.path), &Options::new(target).dxc_flags(flags)?)?;
        Ok(start.elapsed())
    };
    shaders.iter().map(time).collect()
}
