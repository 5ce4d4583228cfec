//! The CPU time of lanec and of DXC as libraries. Each reads its flags and its files, and keeps the
//! output in memory. Every round starts from nothing, and compiles each shader once.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use cpu_time::ProcessTime;
use lanec::dxc::Invocation;
use lanec::{Compiler, Emit, Source};

use crate::Result;
use crate::routes::{DXC, LANEC};
use crate::shaders::Shader;

/// The times of one shader.
#[derive(Clone, Copy)]
pub(crate) struct Times {
    pub(crate) rust_library: Duration,
    pub(crate) dxcompiler: Duration,
    pub(crate) dxc: Duration,
}

/// Lets the libraries take turns, and gives each shader's quickest round.
pub(crate) fn in_turn(shaders: &[&Shader], rounds: u32, scratch: &Path) -> Result<Vec<Times>> {
    let jobs = scratch.join("jobs");
    let job =
        |shader: &&Shader| format!("{}\t{}\n", shader.flags.join("\t"), shader.path.display());
    fs::write(&jobs, shaders.iter().map(job).collect::<String>())?;
    let our_library =
        Path::new(LANEC).with_file_name(format!("{DLL_PREFIX}dxcompiler{DLL_SUFFIX}"));
    let batch = || {
        let mut command = Command::new(DXC);
        command.arg("--batch").arg(&jobs);
        command
    };

    let never = Duration::MAX;
    let mut best =
        vec![Times { rust_library: never, dxcompiler: never, dxc: never }; shaders.len()];
    for _ in 0..rounds {
        let rust_library = through_rust(shaders)?;
        let dxcompiler = through_driver(shaders, batch().env("DXC_LIB", &our_library))?;
        let dxc = through_driver(shaders, &mut batch())?;
        for (index, best) in best.iter_mut().enumerate() {
            best.rust_library = best.rust_library.min(rust_library[index]);
            best.dxcompiler = best.dxcompiler.min(dxcompiler[index]);
            best.dxc = best.dxc.min(dxc[index]);
        }
    }
    Ok(best)
}

fn through_driver(shaders: &[&Shader], driver: &mut Command) -> Result<Vec<Duration>> {
    let answers = String::from_utf8(driver.output()?.stdout)?;
    let time = |line: &str| {
        let milliseconds: f64 = line.strip_prefix("ok\t")?.split('\t').next()?.parse().ok()?;
        Some(Duration::from_secs_f64(milliseconds / 1e3))
    };
    let times: Vec<_> = answers.lines().map_while(time).collect();
    match shaders.get(times.len()) {
        Some(shader) => Err(format!("{driver:?} fails on {}", shader.path.display()).into()),
        None => Ok(times),
    }
}

fn through_rust(shaders: &[&Shader]) -> Result<Vec<Duration>> {
    let compiler = Compiler::new();
    let time = |shader: &&Shader| {
        let start = ProcessTime::now();
        let source = Source::file(&shader.path);
        Invocation::parse(&shader.flags)?.compile(&compiler, &source, Emit::Binary)?;
        Ok(start.elapsed())
    };
    shaders.iter().map(time).collect()
}
