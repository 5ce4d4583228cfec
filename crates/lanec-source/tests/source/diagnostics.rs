//! Which diagnostics are kept, and how they look.

use expect_test::expect;
use lanec_source::{
    Diagnostic, Diagnostics, Severity, Span, Style, WarningPolicy, limits, suggest,
};

use crate::Run;

#[test]
fn both_styles_show_the_trails() {
    let header = "#define INNER(x) x + oops\n#define OUTER INNER(1)\n\té = OUTER;";
    let mut run = Run::with("\n#include \"h.h\"", &Default::default(), &[("h.h", header)]);
    let error = Diagnostic::error(run.tokens[4].span, "unknown name")
        .with_label(run.tokens[0].span, "for this");
    run.context.diagnostics.push(error.with_suggestion("oops", ["ops", "loop"]));
    expect![[r#"
        In file included from main.c:2:
        h.h:3:6: error: unknown name
        	é = OUTER;
        	    ^~~~~
        h.h:2:15: note: expanded from macro `OUTER`
        #define OUTER INNER(1)
                      ^~~~~~~~
        h.h:1:22: note: expanded from macro `INNER`
        #define INNER(x) x + oops
                             ^~~~
        h.h:3:2: note: for this
        	é = OUTER;
        	^
        note: did you mean `ops`?
    "#]]
    .assert_eq(&run.context.render_diagnostics(Style::Dxc));
    expect![[r#"
        error: unknown name
         --> h.h:3:6
          |
        3 |     é = OUTER;
          |     -   ^^^^^
          |     |
          |     for this
          |
         ::: h.h:2:15
          |
        2 | #define OUTER INNER(1)
          |               -------- expanded from macro `OUTER`
          |
         ::: h.h:1:22
          |
        1 | #define INNER(x) x + oops
          |                      ---- expanded from macro `INNER`
          |
          = note: included from main.c:2
          = help: did you mean `ops`?

    "#]]
    .assert_eq(&run.context.render_diagnostics(Style::Rich { colour: false }));
}

#[test]
fn any_span_can_be_shown() {
    let run = Run::with(
        "#define M(x) é x\r\nM(1)\n#include \"h\"\n\n",
        &Default::default(),
        &[("h", "M(\n2)")],
    );
    for (start, end) in (0..70).flat_map(|start| [0, start, start + 3, 69].map(|end| (start, end)))
    {
        for style in [Style::Dxc, Style::Rich { colour: false }] {
            let text = Diagnostic::error(Span { start, end }, "here").render(
                &run.context.sources,
                &run.context.names,
                style,
            );
            assert!(text.contains("error: here"), "{text}");
        }
    }
}

#[test]
fn pragmas_govern_warnings_that_are_made_later() {
    let source = "#define M m\na M\n#pragma dxc diagnostic push\n#pragma dxc diagnostic ignored \"-Wconversion\"\nb M\n\
                  #include \"h\"\nd\n#pragma dxc diagnostic pop\ne M\n#pragma warning(disable: 1 3206)\nf";
    let header = "c\n#pragma clang diagnostic error \"-Wconversion\"";
    let mut run = Run::with(source, &Default::default(), &[("h", header)]);
    for token in &run.tokens {
        let name = token.spelling(&run.context.names);
        run.context.diagnostics.push(Diagnostic::warning("conversion", token.span, name));
    }
    assert_eq!(run.messages(), ["2:1: a", "2:3: m", "7:1: d", "9:1: e", "9:3: m"]);
    assert_eq!(run.context.diagnostics.error_count(), 1);
}

#[test]
fn options_ignore_or_raise_warnings() {
    let severity = |policy| {
        let mut diagnostics = Diagnostics::default();
        diagnostics.policy = policy;
        diagnostics.push(Diagnostic::warning("name", Span::NONE, ""));
        diagnostics.iter().next().map(|diagnostic| diagnostic.severity)
    };
    let strict = WarningPolicy { as_errors: true, ..Default::default() };
    assert_eq!(severity(WarningPolicy::default()), Some(Severity::Warning));
    assert_eq!(severity(strict.clone()), Some(Severity::Error));
    assert_eq!(
        severity(WarningPolicy { errors: vec!["name".into()], ..Default::default() }),
        Some(Severity::Error)
    );
    assert_eq!(severity(WarningPolicy { ignored: vec!["name".into()], ..strict.clone() }), None);
    assert_eq!(severity(WarningPolicy { ignore_all: true, ..strict }), None);
}

#[test]
fn a_flood_of_warnings_hides_no_error() {
    let messages = Run::of("#warning w\n".repeat(500) + &"#error e\n".repeat(500)).messages();
    assert_eq!(messages.len(), 2 * limits::DIAGNOSTICS + 1);
    assert_eq!(messages[limits::DIAGNOSTICS], "501:1: e");
    assert!(messages[2 * limits::DIAGNOSTICS].starts_with("too many errors"));
}

#[test]
fn suggestions_are_near() {
    let names = ["normalize", "length", "WaveActiveSum", "x"];
    assert_eq!(suggest("lenght", names), Some("length"));
    assert_eq!(suggest("waveactivesum", names), Some("WaveActiveSum"));
    assert_eq!(suggest("y", names), None);
    assert_eq!(suggest("width", names), None);
}
