//! Prints the comparison as Markdown tables.

use crate::measure::Cost;
use crate::shaders::Shader;

/// Each pair holds DXC's cost, then lanec's.
pub(crate) struct Row<'a> {
    pub(crate) shader: &'a Shader,
    pub(crate) process: [Cost; 2],
    pub(crate) in_process: [Cost; 2],
}

struct Measure {
    name: &'static str,
    of: fn(&Row) -> [f64; 2],
    combine: fn(f64, f64) -> f64,
}

const MEASURES: [Measure; 4] = [
    Measure { name: "CPU time in process, ms", of: |row| row.in_process.map(milliseconds), combine: sum },
    Measure { name: "CPU time as processes, ms", of: |row| row.process.map(milliseconds), combine: sum },
    Measure {
        name: "peak memory, MiB",
        of: |row| row.process.map(|cost| cost.peak_bytes as f64 / 1048576.0),
        combine: f64::max,
    },
    Measure { name: "output, KiB", of: |row| row.process.map(|cost| cost.output_bytes as f64 / 1024.0), combine: sum },
];

fn milliseconds(cost: Cost) -> f64 {
    cost.time.as_secs_f64() * 1e3
}

fn sum(a: f64, b: f64) -> f64 {
    a + b
}

pub(crate) fn print(rows: &[Row], found: usize, each: bool) {
    if each {
        println!("| DXC, then lanec | {} |", MEASURES.map(|measure| measure.name).join(" | "));
        println!("| --- |{}", " ---: |".repeat(MEASURES.len()));
        for row in rows {
            let cells =
                MEASURES.map(|measure| (measure.of)(row)).map(|[theirs, ours]| format!("{theirs:.2} {ours:.2}"));
            println!("| {} | {} |", row.shader.path.display(), cells.join(" | "));
        }
        println!();
    }
    println!("| {} of {found} shaders | DXC | lanec | DXC / lanec | median | worst |", rows.len());
    println!("| --- | ---: | ---: | ---: | ---: | ---: |");
    for Measure { name, of, combine } in MEASURES {
        let [theirs, ours] = [0, 1].map(|side| rows.iter().map(|row| of(row)[side]).fold(0.0, combine));
        let mut ratios: Vec<f64> = rows.iter().map(of).map(|[theirs, ours]| theirs / ours).collect();
        ratios.sort_by(f64::total_cmp);
        let (median, worst) = (ratios[ratios.len() / 2], ratios[0]);
        println!("| {name} | {theirs:.1} | {ours:.1} | {:.2} | {median:.2} | {worst:.2} |", theirs / ours);
    }
}
