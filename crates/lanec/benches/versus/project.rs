//! Times `lanec build` by the clock, on a manifest of all the shaders.

use std::path::{Path, absolute};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, iter};

use serde_json::json;

use crate::Result;
use crate::routes::LANEC;
use crate::shaders::Shader;

pub(crate) fn time(shaders: &[Shader], rounds: u32, scratch: &Path) -> Result<()> {
    let (manifest, outputs) = (scratch.join("lanec.toml"), scratch.join("build"));
    fs::write(&manifest, shaders.iter().map(table).collect::<Result<String>>()?)?;
    let mut best = [Duration::MAX; 3].map(|time| (time, String::new()));
    for _ in 0..rounds {
        for (best, (threads, is_clean)) in
            iter::zip(&mut best, [("1", true), ("2", true), ("2", false)])
        {
            if is_clean && outputs.exists() {
                fs::remove_dir_all(&outputs)?;
            }
            let start = Instant::now();
            let answer =
                Command::new(LANEC).arg("build").arg(&manifest).args(["-j", threads]).output()?;
            let summary =
                String::from_utf8(answer.stderr)?.lines().last().unwrap_or_default().to_owned();
            *best = (best.0.min(start.elapsed()), summary);
        }
    }
    println!("| `lanec build` | ms | speed-up | outcome |\n| --- | ---: | ---: | --- |");
    for (name, (time, summary)) in iter::zip(["one thread", "two threads", "again"], &best) {
        println!(
            "| {name} | {} | {:.2} | {summary} |",
            time.as_millis(),
            best[0].0.div_duration_f64(*time)
        );
    }
    Ok(())
}

/// JSON's strings and lists are TOML's too.
fn table(shader: &Shader) -> Result<String> {
    let (folders, flags): (Vec<_>, Vec<_>) =
        shader.flags.iter().partition(|flag| flag.starts_with("-I"));
    let (spirv, flags): (Vec<_>, Vec<_>) = flags.into_iter().partition(|flag| *flag == "-spirv");
    let folders =
        folders.iter().map(|flag| absolute(&flag[2..])).collect::<std::io::Result<Vec<_>>>()?;
    let target = if spirv.is_empty() { "dxil" } else { "vulkan1.0" };
    let [source, folders, flags] = [json!([absolute(&shader.path)?]), json!(folders), json!(flags)];
    Ok(format!(
        "[[shader]]\nsources = {source}\ntargets = ['{target}']\ninclude = {folders}\ndxc-flags = {flags}\n"
    ))
}
