//! A container as text: comments that describe its interface, and then LLVM assembly.

use std::ffi::CStr;

use super::module::{self, Module};
use super::reflection::{Parameter, Reflection};
use super::{Malformed, Result, assembly};
use crate::Container;
use crate::bindings::UNBOUNDED;
use crate::container::format::bitcode_of;
use crate::llvm::bitstream::MAGIC;

/// The profiles' names for the kinds of shader, in the order of DXIL's numbers.
const PROFILES: &str = "ps vs gs hs ds cs lib lib lib lib lib lib lib ms as";
/// The names of DXIL's scalars and modes of interpolation, in the order of their numbers.
const SCALARS: &str = "? bool int16 uint16 int uint int64 uint64 half float double";
const INTERPOLATIONS: &str = "none flat linear centroid noperspective noperspective-centroid sample \
                              noperspective-sample";

/// Gives the listing of a container, of one of its parts that holds a module, or of bare bitcode.
pub fn disassemble(bytes: &[u8]) -> Result<String> {
    let print = |bitcode: &[u8]| {
        assembly::print(&Module::read(&module::parse(bitcode, true)?)?, bitcode.len())
    };
    if bytes.starts_with(&MAGIC) {
        return print(bytes);
    }
    let container = Container::parse_reflection(bytes)?;
    let part = container.part(Container::CODE).or(container.part(Container::REFLECTION));
    let bitcode = part.and_then(bitcode_of).ok_or(Malformed("it holds no code"))?;
    Ok(header(&container, &Reflection::read(&container)?) + "\n" + &print(bitcode)?)
}

fn nth_word(words: &'static str, index: u32) -> &'static str {
    words.split(' ').nth(index as usize).unwrap_or("?")
}

/// No name may end its comment's line.
fn shown(name: &CStr) -> String {
    name.to_string_lossy().replace(char::is_control, "?")
}

/// Lines up rows in columns under their headings, with each line a comment.
fn table(title: &str, headings: &str, rows: impl Iterator<Item = Vec<String>>) -> String {
    const MOST_PADDING: usize = 80;
    let headings = headings.split(' ').map(String::from).collect();
    let rows: Vec<Vec<String>> = std::iter::once(headings).chain(rows).collect();
    if rows.len() == 1 {
        return String::new();
    }
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> =
        (0..rows[0].len()).map(|column| width(column).min(MOST_PADDING)).collect();
    let line = |row: &Vec<String>| {
        let cells: String =
            row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        format!("; {}\n", cells.trim_end())
    };
    format!(";\n; {title}:\n{}", rows.iter().map(line).collect::<String>())
}

fn columns(mask: u8) -> String {
    let letters = "xyzw".chars().enumerate();
    letters.map(|(column, letter)| if mask >> column & 1 == 1 { letter } else { '.' }).collect()
}

fn number_or(prefix: impl std::fmt::Display, number: u32, otherwise: &str) -> String {
    if number == UNBOUNDED { otherwise.into() } else { format!("{prefix}{number}") }
}

fn parameter_row(parameter: &Parameter) -> Vec<String> {
    let used = if parameter.is_input { parameter.usage_mask } else { !parameter.usage_mask };
    vec![
        format!("{}{}", shown(&parameter.semantic), parameter.index),
        number_or("", parameter.register, "none"),
        columns(parameter.mask),
        columns(used),
        nth_word(SCALARS, parameter.scalar).into(),
        nth_word(INTERPOLATIONS, parameter.interpolation).into(),
    ]
}

fn header(container: &Container, reflection: &Reflection) -> String {
    let profile = nth_word(PROFILES, reflection.kind());
    let version = reflection.version;
    let mut text = format!("; {profile}_{}_{}\n", version >> 4 & 0xf, version & 0xf);
    if let Some([_, _, _, _, digest @ ..]) = container.part(Container::HASH) {
        let digits: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        text += &format!("; shader hash: {digits}\n");
    }
    for (name, _) in reflection.features.iter_names() {
        text += &format!("; flag: {}\n", name.to_lowercase().replace('_', " "));
    }
    let titles = ["Inputs", "Outputs", "Patch or primitive values"];
    for (title, parameters) in titles.into_iter().zip(&reflection.signatures) {
        let headings = "semantic row columns used type interpolation";
        text += &table(title, headings, parameters.iter().map(parameter_row));
    }
    let bindings = reflection.bindings.iter().map(|binding| {
        vec![
            shown(&binding.name),
            format!("{:?}", binding.kind),
            number_or(binding.class.letter(), binding.register, "none"),
            number_or("", binding.space, "none"),
            number_or("", if binding.count == 0 { UNBOUNDED } else { binding.count }, "unbounded"),
        ]
    });
    text += &table("Resources", "name kind register space count", bindings);
    for buffer in &reflection.buffers {
        let variables = reflection.variables[buffer.variables.clone()].iter().map(|variable| {
            let ty = &reflection.types[variable.ty];
            let length =
                if ty.elements == 0 { String::new() } else { format!("[{}]", ty.elements) };
            vec![
                shown(&variable.name),
                ty.name.as_deref().map(shown).unwrap_or_default() + &length,
                variable.offset.to_string(),
                variable.size.to_string(),
                if variable.is_used { "yes" } else { "no" }.into(),
            ]
        });
        let title = format!("Buffer {}, of {} bytes", shown(&buffer.name), buffer.size);
        text += &table(&title, "name type offset size used", variables);
    }
    text
}
