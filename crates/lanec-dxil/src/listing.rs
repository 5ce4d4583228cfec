//! The comments that head a listing.

use crate::Program;
use crate::bindings::UNBOUNDED;
use crate::metadata::profile;

/// Columns that line up, each line a comment.
fn table(title: &str, rows: Vec<Vec<String>>) -> String {
    if rows.len() < 2 {
        return String::new();
    }
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells: String =
            row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        format!("; {}\n", cells.trim_end())
    };
    format!(";\n; {title}:\n{}", rows.iter().map(line).collect::<String>())
}

fn headings(names: &str) -> Vec<Vec<String>> {
    vec![names.split(' ').map(String::from).collect()]
}

fn columns(mask: u32) -> String {
    "xyzw"
        .chars()
        .enumerate()
        .map(|(at, letter)| if mask >> at & 1 == 1 { letter } else { '.' })
        .collect()
}

pub(crate) fn header(program: &Program) -> String {
    let mut text = format!("; {}_6_{}\n", profile(program), program.options.model);
    for (name, _) in program.features.iter_names() {
        text += &format!("; flag: {}\n", name.to_lowercase().replace('_', " "));
    }
    for shader in &program.shaders {
        for (title, elements) in
            ["Inputs", "Outputs", "Patch or primitive values"].iter().zip(&shader.signatures.0)
        {
            let mut rows = headings("semantic row rows columns used type interpolation");
            rows.extend(elements.iter().map(|element| {
                let (taken, used) = element.column_masks();
                vec![
                    format!("{}{}", element.name, element.first_index),
                    element.start.map_or("none".into(), |(row, _)| row.to_string()),
                    element.rows.to_string(),
                    columns(taken),
                    columns(used),
                    format!("{:?}{}", element.kind, element.stored.bits()),
                    format!("{:?}", element.interpolation),
                ]
            }));
            text += &table(&format!("{title} of {}", shader.entry.name), rows);
        }
    }
    let number = |prefix: &str, number, otherwise: &str| match number {
        UNBOUNDED => otherwise.to_owned(),
        _ => format!("{prefix}{number}"),
    };
    let mut rows = headings("name kind register space count");
    rows.extend(program.bindings.resources.iter().map(|resource| {
        vec![
            program.ir.globals[resource.global].name.clone(),
            format!("{:?}", resource.shape.kind),
            number(&resource.shape.class.letter().to_string(), resource.register, "none"),
            number("", resource.space, "none"),
            number("", resource.count, "unbounded"),
        ]
    }));
    text + &table("Resources", rows) + "\n"
}
