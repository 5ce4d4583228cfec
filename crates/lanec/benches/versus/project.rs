//! Times `lanec build` by the clock and by its CPU time, on a manifest of all the shaders.

use std::path::{Path, absolute};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io, iter};

use serde_json::json;
use wait4::Wait4;

use crate::Result;
use crate::routes::LANEC;
use crate::shaders::Shader;

pub(crate) fn time(shaders: &[Shader], rounds: u32, scratch: &Path) -> Result<()> {
    let (manifest, outputs) = (scratch.join("lanec.toml"), scratch.join("build"));
    fs::write(&manifest, shaders.iter().enumerate().map(table).collect::<Result<String>>()?)?;
    let mut best = [Duration::MAX; 3].map(|time| (time, time, String::new()));
    for _ in 0..rounds {
        for (best, (threads, is_clean)) in
            iter::zip(&mut best, [("1", true), ("2", true), ("2", false)])
        {
            if is_clean && outputs.exists() {
                fs::remove_dir_all(&outputs)?;
            }
            let start = Instant::now();
            let mut command = Command::new(LANEC);
            command.arg("build").arg(&manifest).args(["-j", threads]).stderr(Stdio::piped());
            let mut child = command.spawn()?;
            let messages = io::read_to_string(child.stderr.take().ok_or("no pipe")?)?;
            let usage = child.wait4()?.rusage;
            let summary = messages.lines().last().unwrap_or_default().to_owned();
            *best = (best.0.min(start.elapsed()), best.1.min(usage.utime + usage.stime), summary);
        }
    }
    println!("| `lanec build` | ms | CPU ms | speed-up | outcome |");
    println!("| --- | ---: | ---: | ---: | --- |");
    for (name, (time, cpu, summary)) in iter::zip(["one thread", "two threads", "again"], &best) {
        let speed_up = best[0].0.div_duration_f64(*time);
        let [time, cpu] = [time, cpu].map(Duration::as_millis);
        println!("| {name} | {time} | {cpu} | {speed_up:.2} | {summary} |");
    }
    Ok(())
}

/// JSON's strings and lists are TOML's too.
fn table((number, shader): (usize, &Shader)) -> Result<String> {
    let (folders, flags): (Vec<_>, Vec<_>) =
        shader.flags.iter().partition(|flag| flag.starts_with("-I"));
    let (spirv, flags): (Vec<_>, Vec<_>) = flags.into_iter().partition(|flag| *flag == "-spirv");
    let folders =
        folders.iter().map(|flag| absolute(&flag[2..])).collect::<std::io::Result<Vec<_>>>()?;
    let target = if spirv.is_empty() { "dxil" } else { "vulkan1.0" };
    let [source, folders, flags] = [json!([absolute(&shader.path)?]), json!(folders), json!(flags)];
    Ok(format!(
        "[[shader]]\nsources = {source}\ntargets = ['{target}']\n\
         include = {folders}\ndxc-flags = {flags}\n\
         output = '{number}'\n"
    ))
}
