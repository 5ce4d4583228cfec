//! Input that would take unbounded time, memory or stack. Tests run on threads with a 2 MiB stack.

use lanec_source::DiagnosticKind;

use crate::Run;

#[track_caller]
fn check_limit(source: &str, limit: &str) {
    let run = Run::with(source, &Default::default(), &[("self.h", "#include \"self.h\"")]);
    let found: Vec<_> = run.context.diagnostics.iter().collect();
    assert!(
        matches!(found[..], [only] if only.kind == DiagnosticKind::Limit && only.message.contains(limit)),
        "{found:?}"
    );
    assert_eq!(run.text(), "");
}

fn nest(open: &str, depth: usize) -> String {
    format!("{}x{}", open.repeat(depth), ")".repeat(depth))
}

#[test]
fn macro_bombs_are_refused() {
    let doubling: String =
        (1..=40).map(|level| format!("#define m{level} m{0} m{0}\n", level - 1)).collect();
    check_limit(&format!("#define m0\n{doubling}m40"), "macro expansion");
    check_limit(&format!("#define d(x) x x\n{}", nest("d(", 40)), "macro expansion");
    check_limit(
        &format!("#define p(x) x ## x\n#define d(x) p(x)\n{}", nest("d(", 40)),
        "macro expansion",
    );
    check_limit(
        &format!("#define s(x) #x\n#define d(x) s(x)\n{}", nest("d(", 40)),
        "macro expansion",
    );
}

#[test]
fn deep_nesting_is_refused() {
    check_limit(&format!("#define i(x) x\n{}", nest("i(", 1100)), "nesting");
    for open in ["(", "-(", "1 ? (", "1 || 1 && 1 + ("] {
        check_limit(&format!("#if {}\n#endif", nest(open, 10_000)), "nesting");
    }
    check_limit("#include \"self.h\"", "include depth");
}

#[test]
fn a_huge_source_is_refused() {
    check_limit(&" ".repeat(lanec_source::limits::SOURCE_BYTES + 1), "size of the source");
}
