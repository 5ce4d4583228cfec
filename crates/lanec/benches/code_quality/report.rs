//! Prints the comparison as Markdown tables.

use crate::Figures;

pub(crate) struct Row {
    pub(crate) name: String,
    /// The figures of DXC's module, and then those of lanec's.
    pub(crate) figures: [Figures; 2],
}

impl Row {
    fn pair(&self, measure: usize) -> [f64; 2] {
        [0, 1].map(|side| self.figures[side][measure].1)
    }

    fn ratio(&self, measure: usize) -> f64 {
        ratio(self.pair(measure))
    }
}

fn ratio([theirs, ours]: [f64; 2]) -> f64 {
    if ours == theirs { 1.0 } else { ours / theirs }
}

pub(crate) fn print(rows: &[Row], found: usize, each: bool) {
    let measures: Vec<&str> = rows[0].figures[0].iter().map(|figure| figure.0.as_str()).collect();
    if each {
        println!("| DXC, then lanec | {} |", measures.join(" | "));
        println!("| --- |{}", " ---: |".repeat(measures.len()));
        for row in rows {
            let pairs = (0..measures.len()).map(|measure| row.pair(measure));
            let cells: Vec<String> =
                pairs.map(|[theirs, ours]| format!("{theirs:.0} {ours:.0}")).collect();
            println!("| {} | {} |", row.name, cells.join(" | "));
        }
        println!();
    }
    println!(
        "| {} of {found} shaders | DXC | lanec | lanec / DXC | shaders above 1.15 | worst |",
        rows.len()
    );
    println!("| --- | ---: | ---: | ---: | ---: | --- |");
    for (measure, name) in measures.into_iter().enumerate() {
        let totals @ [theirs, ours] =
            [0, 1].map(|side| rows.iter().map(|row| row.pair(measure)[side]).sum::<f64>());
        let above = rows.iter().filter(|row| row.ratio(measure) > 1.15).count();
        let worst = rows
            .iter()
            .max_by(|a, b| a.ratio(measure).total_cmp(&b.ratio(measure)))
            .expect("there is a row");
        let worst = format!("{:.2} {}", worst.ratio(measure), worst.name);
        println!("| {name} | {theirs:.0} | {ours:.0} | {:.3} | {above} | {worst} |", ratio(totals));
    }
}
