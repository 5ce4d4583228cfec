//! Prints the comparison as Markdown tables.

use std::time::Duration;

use crate::in_process::Times;
use crate::process::Cost;
use crate::shaders::Shader;

pub(crate) struct Row<'a> {
    pub(crate) source: &'a Shader,
    /// lanec's cost, and then the peer's.
    pub(crate) process: Vec<Cost>,
    pub(crate) in_process: Option<Times>,
}

struct Measure {
    name: &'static str,
    /// Gives a row's figure for lanec, which is 0, or for the peer, which is 1.
    of: fn(&Row, usize) -> f64,
    combine: fn(f64, f64) -> f64,
}

/// How many of [`MEASURES`] need [`Row::in_process`].
const IN_PROCESS_MEASURES: usize = 2;

const MEASURES: [Measure; 5] = [
    Measure {
        name: "CPU time as a Rust library, ms",
        of: |row, who| {
            row.in_process.map_or(0.0, |it| milliseconds([it.rust_library, it.dxc][who]))
        },
        combine: sum,
    },
    Measure {
        name: "CPU time as `libdxcompiler`, ms",
        of: |row, who| row.in_process.map_or(0.0, |it| milliseconds([it.dxcompiler, it.dxc][who])),
        combine: sum,
    },
    Measure {
        name: "CPU time as processes, ms",
        of: |row, who| milliseconds(row.process[who].time),
        combine: sum,
    },
    Measure {
        name: "peak memory, MiB",
        of: |row, who| row.process[who].peak_bytes as f64 / 1048576.0,
        combine: f64::max,
    },
    Measure {
        name: "output, KiB",
        of: |row, who| row.process[who].output_bytes as f64 / 1024.0,
        combine: sum,
    },
];

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn sum(a: f64, b: f64) -> f64 {
    a + b
}

pub(crate) fn print(rows: &[Row], peer: &str, found: usize, each: bool) {
    let measures = &MEASURES[if rows[0].in_process.is_some() { 0 } else { IN_PROCESS_MEASURES }..];
    if each {
        print_each(rows, measures, peer);
    }
    println!(
        "| {} of {found} sources | {peer} | lanec | {peer} / lanec | median | worst |",
        rows.len()
    );
    println!("| --- | ---: | ---: | ---: | ---: | ---: |");
    for Measure { name, of, combine } in measures {
        let [ours, theirs] =
            [0, 1].map(|who| rows.iter().map(|row| of(row, who)).fold(0.0, combine));
        let mut ratios: Vec<f64> = rows.iter().map(|row| of(row, 1) / of(row, 0)).collect();
        ratios.sort_by(f64::total_cmp);
        let (median, worst) = (ratios[ratios.len() / 2], ratios[0]);
        println!(
            "| {name} | {theirs:.1} | {ours:.1} | {:.2} | {median:.2} | {worst:.2} |",
            theirs / ours
        );
    }
}

fn print_each(rows: &[Row], measures: &[Measure], peer: &str) {
    let cells = |cell: &dyn Fn(&Measure) -> String| {
        measures.iter().map(cell).collect::<Vec<_>>().join(" | ")
    };
    println!("| {peer}, then lanec | {} |", cells(&|measure| measure.name.into()));
    println!("| --- |{}", " ---: |".repeat(measures.len()));
    for row in rows {
        let figures = cells(&|Measure { of, .. }| format!("{:.2} {:.2}", of(row, 1), of(row, 0)));
        println!("| {} | {figures} |", row.source.path.display());
    }
    println!();
}
