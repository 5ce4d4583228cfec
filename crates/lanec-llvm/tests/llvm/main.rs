//! The parser, printer and upgrade, judged by LLVM's own assembler.

use std::process::Command;

use lanec_llvm::{parse, print, upgrade};

const EVERYTHING: &str = include_str!("everything.ll");
const OTHER_MACHINES: &str = include_str!("other_machines.ll");

/// The module as LLVM prints it, after verifying it.
fn canonical(text: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let output = Command::new("opt-22")
        .arg("-S")
        .stdin(file.reopen().unwrap())
        .output()
        .expect("opt-22 is on PATH");
    assert!(output.status.success(), "{}\n{text}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn upgraded(text: &str) -> (String, usize) {
    let mut module = parse(text, 1).unwrap();
    let warnings = upgrade(&mut module);
    let printed = print(&module);
    canonical(&printed);
    (printed, warnings.len())
}

#[test]
fn printing_changes_nothing_that_llvm_sees() {
    for text in [EVERYTHING, OTHER_MACHINES] {
        assert_eq!(canonical(&upgraded(text).0), canonical(text));
    }
}

#[test]
fn pointees_and_debug_information_are_not_printed() {
    let (text, _) = upgraded(
        "%image = type opaque\ndefine void @f(%image addrspace(1)* captures(none) %p) !dbg !0 {
           #dbg_value(i32 0, !0, !DIExpression(), !0)
           call void @llvm.dbg.value(metadata %image addrspace(1)* %p, metadata !0), !dbg !0
           ret void, !dbg !0
         }\ndeclare void @llvm.dbg.value(metadata, metadata)\n!0 = distinct !DISubprogram(name: \")\")",
    );
    assert_eq!(
        text.trim(),
        "%image = type opaque\n\ndefine void @f(ptr addrspace(1) nocapture %p) {\n  ret void\n}"
    );
}

#[test]
fn retired_atomics_are_upgraded() {
    let global = "syncscope(\"agent\") release, align 8, !amdgpu.no.fine.grained.memory !0\n";
    for (name, ty, space, options, expected) in [
        ("atomic.inc.i64", "i64", 1, ", i32 5, i32 0, i1 false", global),
        ("atomic.dec", "i32", 3, ", i32 2, i32 0, i1 %b", "atomicrmw volatile udec_wrap"),
        ("ds.fmin", "float", 3, ", i32 %n, i32 0, i1 false", "seq_cst, align 4\n"),
        (
            "ds.fadd.v2bf16",
            "<2 x i16>",
            3,
            "",
            "%3 = bitcast <2 x bfloat> %2 to <2 x i16>\n  ret <2 x i16> %3",
        ),
        ("ds.fmax", "i32", 3, "", "{\n  ret i32 poison"),
    ] {
        let (text, warnings) = upgraded(&format!(
            "declare {ty} @llvm.amdgcn.{name}()\ndefine {ty} @f(ptr addrspace({space}) %p, {ty} %v, i32 %n, i1 %b) {{
             %r = call {ty} @llvm.amdgcn.{name}(ptr addrspace({space}) %p, {ty} %v{options})\nret {ty} %r }}"
        ));
        assert!(text.contains(expected) && !text.contains("llvm.amdgcn"), "{text}");
        assert_eq!(warnings, usize::from(expected.contains("poison")));
    }
}

#[test]
fn errors_point_at_their_cause() {
    let deep = format!("@g = global {}", "{".repeat(100_000));
    for (text, culprit, message) in [
        ("define i32 @f() { ret i32 %x }", "%x", "never defined"),
        ("define i32 @f(i8 %x) { ret i32 %x }", "%x", "is a `i8`"),
        ("%t = type { [1 x %t] }", "%t", "contains itself"),
        ("@g = global float 0.1", "0.1", "not a constant"),
        (&deep, "{", "nested"),
    ] {
        let error = parse(text, 10).unwrap_err();
        assert_eq!(&text[error.span.start as usize - 10..error.span.end as usize - 10], culprit);
        assert!(error.message.contains(message), "{error:?}");
    }
}

#[test]
fn damaged_text_gives_a_position_or_a_printable_tree() {
    let cuts =
        |text: &'static str| (0..text.len()).map(move |cut| (&text[..cut], &text[cut + 1..]));
    for (head, tail) in cuts(EVERYTHING).chain(cuts(OTHER_MACHINES)) {
        for text in [head.to_owned(), format!("{head}{tail}"), format!("{head}é{tail}")] {
            match parse(&text, 0) {
                Ok(module) => _ = parse(&print(&module), 0).unwrap(),
                Err(error) => {
                    assert!(text.get(error.span.start as usize..error.span.end as usize).is_some())
                }
            }
        }
    }
}

#[test]
fn retired_constant_expressions_become_instructions() {
    let (text, _) = upgraded(
        "@g = global i8 0
         define i32 @f() { ret i32 add (i32 zext (i1 icmp eq (i8* @g, i8* null) to i32), i32 5) }",
    );
    let expected =
        "%1 = icmp eq ptr @g, null\n  %2 = zext i1 %1 to i32\n  %3 = add i32 %2, 5\n  ret i32 %3";
    assert!(text.contains(expected), "{text}");
}
