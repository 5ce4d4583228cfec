//! DWARF in code objects, and the metadata from which LLVM makes it.

use std::collections::BTreeSet;

use super::project;
use crate::{Project, assert_contains};

/// Compiles to `out`, and gives the DWARF once LLVM has verified it.
fn dwarf(project: &Project, arguments: &str) -> String {
    project.lanec(&format!("compile -t gfx1100 -g -o out {arguments}")).succeeds();
    project.tool("llvm-dwarfdump-22", "--verify out");
    project.tool("llvm-dwarfdump-22", "out")
}

/// The first entry that has this name, or that is an inlined copy of one that has.
fn has_entry(dwarf: &str, name: &str, attribute: &str) -> bool {
    let name = format!("\"{name}\")");
    dwarf.split("\n\n").any(|entry| entry.contains(&name) && entry.contains(attribute))
}

#[test]
fn unoptimised_code_has_every_statement_and_every_variable() {
    let project = project();
    let dwarf = dwarf(&project, "variables.cl -O0");
    let names = "TABLE nodes keys out room lane total counts unused i is_odd node scale product at";
    for name in names.split(' ') {
        assert!(has_entry(&dwarf, name, "DW_AT_location"), "{name} in\n{dwarf}");
    }
    assert!(has_entry(&dwarf, "place", "DW_AT_data_member_location\t(0x0c)"), "{dwarf}");
    assert_contains(&dwarf, "DW_TAG_union_type");

    let table = project.tool("llvm-dwarfdump-22", "--debug-line out");
    let rows = table.lines().filter(|row| row.starts_with("0x"));
    let lines: BTreeSet<usize> =
        rows.map(|row| row.split_whitespace().nth(1).unwrap().parse().unwrap()).collect();
    for (line, text) in (1..).zip(project.text("variables.cl").lines()).skip(8) {
        let is_statement = text.ends_with(';') && !text.contains("shared[64]");
        assert!(!is_statement || lines.contains(&line), "line {line} is not among {lines:?}");
    }
}

#[test]
fn optimised_code_is_unchanged_and_keeps_its_calls() {
    let project = project();
    let dwarf = dwarf(&project, "variables.cl");
    assert!(has_entry(&dwarf, "weigh", "DW_AT_call_line\t(34)"), "{dwarf}");
    assert!(has_entry(&dwarf, "search", "DW_AT_call_line\t(39)"), "{dwarf}");
    assert!(has_entry(&dwarf, "total", "DW_AT_location"), "{dwarf}");
    project.lanec("compile variables.cl -t gfx1100 -o plain").succeeds();
    let code = |file| {
        project.tool("llvm-objcopy-22", &format!("--dump-section .text=code {file} /dev/null"));
        project.bytes("code")
    };
    assert!(code("out") == code("plain"));
}

#[test]
fn a_shader_gets_dwarf_too() {
    let project = project();
    for level in ["-O0", "-O3"] {
        let dwarf = dwarf(&project, &format!("tour.hlsl {level}"));
        assert!(has_entry(&dwarf, "area", "shapes.hlsli"), "{dwarf}");
        assert!(has_entry(&dwarf, "area", "DW_AT_location"), "{dwarf}");
    }
}

#[test]
fn portable_llvm_ir_is_valid_and_can_be_read_again() {
    let project = project();
    for level in ["-O0", "-O3"] {
        project.lanec(&format!("compile variables.cl -t llvm -g {level} -o out.ll")).succeeds();
        // LLVM drops invalid debug information with no more than a warning.
        let verified = project.tool("opt-22", "-passes=verify -S out.ll");
        assert_contains(&verified, "DILocalVariable(name: \"total\"");
        project.lanec("compile out.ll -t opencl -o out").succeeds();
    }
    project.lanec("compile out.ll -t gfx1100 -o out -g -Werror=unused-option").fails("`-g`");
}

#[test]
fn linked_sources_keep_their_files() {
    let project = project();
    project.write("a.cl", "int f(int);\nkernel void k(global int *p) { *p = f(*p); }");
    project.write("b.cl", "int f(int x) {\n int y = x * x;\n return y + 1;\n}");
    let dwarf = dwarf(&project, "a.cl b.cl -O0");
    assert!(has_entry(&dwarf, "k", "a.cl") && has_entry(&dwarf, "y", "b.cl"), "{dwarf}");
    assert!(has_entry(&dwarf, "y", "DW_AT_location"), "{dwarf}");
}

#[test]
fn linked_sources_each_keep_their_files_types_and_variables() {
    let caller = "float scale(float);\nkernel void k(global float *out) {\n    float sum = scale(*out);\n    *out = sum;\n}";
    let callee = "struct Gain { float factor; };\nconstant struct Gain GAIN = {3};\n\
        float scale(float x) {\n    struct Gain gain = GAIN;\n    return x * gain.factor;\n}";
    let project = Project::with(&[("caller.cl", caller), ("callee.cl", callee)]);
    for inputs in ["caller.cl callee.cl", "callee.cl caller.cl"] {
        let dwarf = dwarf(&project, &format!("{inputs} -O0"));
        let entries = [
            ("sum", "caller.cl"),
            ("sum", "DW_AT_decl_line\t(3)"),
            ("gain", "callee.cl"),
            ("gain", "DW_AT_decl_line\t(4)"),
            ("gain", "\"Gain\""),
            ("GAIN", "callee.cl"),
        ];
        for (name, attribute) in entries {
            assert!(has_entry(&dwarf, name, attribute), "{name}: {attribute} in\n{dwarf}");
        }
    }
}
