//! Syntax errors, recovery and limits. Tests run on threads with a 2 MiB stack.

use lanec_source::{Diagnostic, DiagnosticKind};

use super::{parse, parse_valid};
use crate::ast::Version;

fn errors(source: &str, version: Version) -> Vec<String> {
    let (context, _) = parse(source, version);
    let show = |error: &Diagnostic| {
        let place = context.sources.location(error.span).expect("every error has a position");
        format!("{}:{}: {}", place.line, place.column, error.message)
    };
    context.diagnostics.iter().map(show).collect()
}

#[test]
fn each_fault_is_reported_once() {
    let source = "struct S { int a }\n\
                  float b = ;\n\
                  void f() {\n\
                  int c = 1\n\
                  for (int i = *; i < 1; i++) { c++; }\n\
                  if (c +) { c = 1; } else { c = 2; }\n\
                  c = 09 + @; c = @;\n\
                  int d[] = { 1, +, 3 }; float e{1};\n\
                  } }\n\
                  void g(int& h) {}\n\
                  void i() { int j = float;";
    let expected = [
        "1:17: expected `;`",
        "1:19: expected `;`",
        "2:11: expected an expression, found `;`",
        "4:10: expected `;`",
        "5:15: expected an expression, found `;`",
        "6:8: expected an expression, found `)`",
        "7:5: this number has a digit that its base lacks",
        "7:17: stray character `@`",
        "8:17: expected an expression, found `,`",
        "8:31: expected `=` or `;`, found `{`",
        "9:3: this `}` closes nothing",
        "10:11: HLSL has no pointers or references",
        "11:20: expected an expression, found a type",
        "11:10: this bracket has no closing `}`",
    ];
    assert_eq!(errors(source, Version::V2021), expected);
}

#[test]
fn hlsl_2018_lacks_templates_operators_and_bit_fields() {
    let source = "template<int N> struct S {\nint a : 1;\nint operator+(int); };";
    let expected = [
        "1:1: templates need HLSL 2021",
        "2:7: bit-fields need HLSL 2021",
        "3:5: operator functions need HLSL 2021",
    ];
    assert_eq!(errors(source, Version::V2018), expected);
}

#[test]
fn source_with_any_word_missing_is_survived() {
    let source = "namespace n { template < class T , int N = 2 > struct S : B < T > { T a [ N ] : A ; operator T ( ) { \
                  for ( int i = 0 ; i < N ; ) if ( a . f < T > ( ) ) return ( T ) 1.x ; else { } } } ; } \
                  [[ a :: b ( 1 ) ]] cbuffer C : register ( b0 ) { enum E { X } e ; } _Pragma(\"pack_matrix(row_major)\") int z ;";
    parse_valid(source);
    let words: Vec<&str> = source.split(' ').collect();
    for (index, word) in words.iter().enumerate() {
        let without =
            errors(&[&words[..index], &words[index + 1..]].concat().join(" "), Version::V2021);
        assert!(!without.is_empty() || !"(){}[]".contains(word), "word {index}");
        let cut_short = errors(&words[..index].join(" "), Version::V2021);
        assert!(
            !cut_short.is_empty()
                || index == 0
                || ["}", ";"].contains(&words[index - 1])
                || *word == "int",
            "word {index}"
        );
    }
}

#[test]
fn unbounded_nesting_and_chains_are_refused() {
    let in_function = [
        "(",
        "{",
        "f(",
        "a[",
        "-",
        "(int)",
        "a=",
        "a?b:",
        "if(a)",
        "(int[",
        "sizeof ",
        "a+",
        "a,",
        "a.",
        "if(a);else ",
    ];
    let global = [
        "struct S{",
        "namespace n{",
        "vector<",
        "template<int N>",
        "struct S{void f(){",
        "cbuffer C{",
    ];
    let sources = in_function
        .map(|open| ("void f() {", open))
        .into_iter()
        .chain(global.map(|open| ("", open)));
    let check = move || {
        for (before, open) in sources {
            let (context, _) = parse(
                &format!("{before}{}{}", open.repeat(40_000), "}".repeat(80_000)),
                Version::V2021,
            );
            let kinds: Vec<_> = context.diagnostics.iter().map(|error| error.kind).collect();
            assert_eq!(kinds, [DiagnosticKind::Limit], "{open}");
        }
    };
    std::thread::Builder::new()
        .stack_size(lanec_source::limits::STACK_BYTES)
        .spawn(check)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn long_flat_code_is_within_the_limits() {
    let many = |text: &str| text.repeat(2000);
    parse_valid(&format!(
        "int {}a[] = {{{}}}; enum {{ {} }};",
        many("b[1] = 1 + 1, "),
        many("1 + 1,"),
        many("A = 1 + 1,")
    ));
    parse_valid(&format!(
        "void f() {{ {} {} }}",
        many("case 1 + 1: a.b = c + d;"),
        "if (a.b) c(); else ".repeat(900) + ";"
    ));
    parse_valid(&format!(
        "template<class T> struct A; {}int{} a;",
        "A<".repeat(60),
        ">".repeat(60)
    ));
}
