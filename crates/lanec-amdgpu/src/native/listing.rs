//! Writes the contents as text, of which LLVM's assembler makes the same object.

use std::fmt::{self, Write};

use lanec_rdna::Routine;
use rmpv::Value;

use super::contents::{CACHE_LINE, Contents, Item, PADDING, PADDING_BYTES, ReferenceKind, Section};
use crate::Target;

pub(super) fn write(
    contents: &Contents,
    routines: &[Routine],
    metadata: &Value,
    target: &Target,
) -> String {
    let mut out = String::new();
    write_to(&mut out, contents, routines, metadata, target).expect("a string takes any text");
    out
}

/// A name as the assembler reads it, in quotes unless it is plain.
fn quoted(item: &Item) -> String {
    let is_plain = item.name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
        && item.name.chars().all(|it| it.is_ascii_alphanumeric() || "_.".contains(it));
    if is_plain { item.name.clone() } else { format!("{:?}", item.name) }
}

fn write_to(
    out: &mut String,
    contents: &Contents,
    routines: &[Routine],
    metadata: &Value,
    target: &Target,
) -> fmt::Result {
    writeln!(out, "\t.amdgcn_target \"{}--{}\"", Target::HSA_TRIPLE, target.processor().name)?;
    writeln!(out, "\t.amdhsa_code_object_version {}", target.code_object_version())?;
    for (index, item) in contents.items.iter().enumerate() {
        let name = quoted(item);
        let section = [".text", ".rodata", ".data", ".bss"][item.section as usize];
        let (kind, filler) =
            if item.section == Section::Text { ("function", PADDING) } else { ("object", 0) };
        writeln!(
            out,
            "\n\t.section {section}\n\t.p2alignl {}, {filler:#x}",
            item.alignment.ilog2()
        )?;
        if item.is_exported {
            writeln!(out, "\t.globl {name}\n\t.protected {name}")?;
        }
        writeln!(out, "\t.type {name}, @{kind}\n\t.size {name}, {}\n{name}:", item.size)?;
        match routines.get(index) {
            Some(routine) => {
                routine.write_listing(out, &format!(".L{index}"), &|it| {
                    quoted(&contents.items[contents.indices[&it]])
                });
            }
            None => write_data(out, contents, item)?,
        }
    }
    writeln!(out, "\n\t.text\n\t.p2alignl {}, {PADDING:#x}", CACHE_LINE.ilog2())?;
    writeln!(out, "\t.fill {}, 4, {PADDING:#x}", PADDING_BYTES / 4)?;
    // The metadata is YAML, of which this is the form that JSON shares.
    writeln!(
        out,
        "\n\t.amdgpu_metadata\n{}\n\t.end_amdgpu_metadata",
        metadata.to_string().replace("}, {", "},\n {")
    )
}

fn write_data(out: &mut String, contents: &Contents, item: &Item) -> fmt::Result {
    if item.section == Section::Zeros {
        return writeln!(out, "\t.zero {}", item.size.next_multiple_of(4));
    }
    let bytes = |out: &mut String, bytes: &[u8]| {
        bytes.chunks(16).try_for_each(|row| {
            writeln!(
                out,
                "\t.byte {}",
                row.iter().map(|byte| format!("{byte:#04x}")).collect::<Vec<_>>().join(", ")
            )
        })
    };
    let mut done = 0;
    for reference in &item.references {
        bytes(out, &item.bytes[done..reference.offset as usize])?;
        let target = quoted(&contents.items[reference.target]);
        match reference.kind {
            ReferenceKind::Absolute => writeln!(out, "\t.quad {target}{:+}", reference.addend)?,
            _ => writeln!(out, "\t.quad {target}-{}", quoted(item))?,
        }
        done = reference.offset as usize + 8;
    }
    bytes(out, &item.bytes[done..])?;
    writeln!(out, "\t.p2align 2")
}
