//! Macro replacement.

use std::cell::RefCell;

use lanec_source::{MacroOption, Predefined, PreprocessOptions};

use crate::{Run, check, check_error};

#[test]
fn a_macro_is_not_expanded_within_itself() {
    check("#define A A + B\n#define B A\nA B", "A + A A + B");
    check("#define ID(x) x\n#define SELF ID(SELF) 1\nID(SELF)", "SELF 1");
    check("#define ID(x) x\n#define OPEN ID(OPEN\nOPEN)", "OPEN");
}

#[test]
fn a_replacement_takes_arguments_from_what_follows_it() {
    check("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g");
    check("#define f(a) [a]\nf + f /**/\n\n (1) f", "f + [ 1 ] f");
    check("#define f(a) [a]\n#define CALL(m) m(1)\nCALL(f)", "[ 1 ]");
}

#[test]
fn arguments_split_only_at_outer_commas() {
    check("#define f(a, b) b a\nf((1, 2), g(3, (4)))f(,)", "g ( 3 , ( 4 ) ) ( 1 , 2 )");
    check("#define f() 1\n#define g (x) x\nf() g", "1 ( x ) x");
}

#[test]
fn directives_work_among_arguments() {
    check("#define f(a, b) a b\nf(1,\n#if 2 > 3\nno\n#else\nyes\n#endif\n)", "1 yes");
}

#[test]
fn stringifying_keeps_the_written_argument() {
    let macros = "#define S(x) #x\n#define E(x) S(x)\n#define N 4\n#define NONE\n";
    check(&format!("{macros}S(N) E(N) S() S(  a  +\nb/**/c )"), r#""N" "4" "" "a + b c""#);
    check(&format!(r#"{macros}S("a\n" '"') E(a NONE+N)"#), r#""\"a\\n\" '\"'" "a +4""#);
}

#[test]
fn pasting_joins_written_arguments_and_skips_empty_ones() {
    let macros = "#define P(a, b, c) a ## b ## c\n#define N 4\n#define N2 two\n";
    check(
        &format!("{macros}P(N,2,) P(,N,) P(,,) P(1,,3) P(<,<,=) P(a b,c d,e f)"),
        "two 4 13 <<= a bc de f",
    );
    check("#define HASHES # ## #\n#define S(x) #x\n#define E(x) S(x)\nE(a HASHES b)", "\"a ## b\"");
    check("#define P(a, b) x a ## b\nP(,y)", "x y");
}

#[test]
fn variadic_macros() {
    check(
        "#define f(a, ...) a: __VA_ARGS__ #__VA_ARGS__\nf(1, 2,3) f(1)",
        "1 : 2 , 3 \"2,3\" 1 : \"\"",
    );
    check("#define f(a, rest...) g(a, ## rest)\nf(1) f(1, 2, 3)", "g ( 1 ) g ( 1 , 2 , 3 )");
}

#[test]
fn va_opt_looks_at_the_expanded_arguments() {
    check(
        "#define NONE\n#define f(...) g(0 __VA_OPT__((,)))\nf() f(NONE) f(1)",
        "g ( 0 ) g ( 0 ) g ( 0 ( , ) )",
    );
    check(
        "#define f(a, ...) a ## __VA_OPT__(x a) ## y #__VA_OPT__(a a)\nf(p) f(p, 1)",
        "py \"\" px py \"p p\"",
    );
}

#[test]
fn computed_macros() {
    check("#define L __LINE__\n\nL __FILE__ __COUNTER__ __COUNTER__", "3 \"main.c\" 0 1");
    check("#define TWICE(x) x x\nTWICE(__COUNTER__) __COUNTER__", "0 0 1");
    check(
        "#line 40 \"a\\\\b.c\"\n__LINE__ __FILE__\n#line 7\n\n__LINE__ __FILE__",
        r#"40 "a\\b.c" 8 "a\\b.c""#,
    );
}

#[test]
fn macros_are_saved_and_restored() {
    check(
        "#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA",
        "A 1",
    );
}

#[test]
fn other_pragmas_stay_in_the_stream() {
    check(
        "#define N 4\n#pragma unroll N\n#pragma OPENCL N\na",
        "<pragma unroll 4 pragma> <pragma OPENCL N pragma> a",
    );
    check("#define DO(x) _Pragma(#x)\na DO(name \"b\") c", "a <pragma name \"b\" pragma> c");
}

#[test]
fn options_come_after_predefined_macros_which_are_asked_for_only_when_used() {
    let asked = RefCell::new(Vec::new());
    let predefined = |name: &str| {
        asked.borrow_mut().push(name.to_owned());
        match name {
            "P" | "GONE" => Some(Predefined::Object("(Q(1))".into())),
            "Q" => Some(Predefined::Function { parameters: "x", body: "x + x" }),
            _ => None,
        }
    };
    let define = |text: &str| MacroOption::Define(text.into());
    let macros =
        [define("A"), define("F(x)=x=2"), define("EMPTY="), MacroOption::Undefine("GONE".into())];
    let options =
        PreprocessOptions { macros: &macros, predefined: Some(&predefined), ..Default::default() };
    assert_eq!(
        Run::with("F(A) EMPTY GONE P P x x", &options, &[]).clean_text(),
        "1 = 2 GONE ( 1 + 1 ) ( 1 + 1 ) x x"
    );
    asked.borrow_mut().dedup();
    assert_eq!(*asked.borrow(), ["A", "F", "EMPTY", "P", "Q", "x"]);
}

#[test]
fn fxc_expands_before_pasting() {
    let options = PreprocessOptions { expand_before_pasting: true, ..Default::default() };
    assert_eq!(
        Run::with("#define N 4\n#define P(a, b) a ## b\nP(t, N)", &options, &[]).clean_text(),
        "t4"
    );
}

#[test]
fn faulty_definitions_and_calls() {
    check_error("#define f(a, a)", "1:14: the macro already has a parameter");
    check_error("#define f(a) #b", "1:14: `#` needs a parameter");
    check_error("#define f(a) a ##", "1:16: `##` needs a token after it");
    check_error("#define f(..., a)", "1:14: expected `)`");
    check_error("#define A 1\n#define A 1\n#define A 2", "3:9: macro `A` is redefined");
    check_error("#define f(a, b)\nf(1)", "2:1: too few arguments for macro `f`: 1 for 2");
    check_error("#define f(a)\nf(1", "2:1: the call of macro `f` has no closing `)`");
    check_error("#define f(a) a ## +\nf(1)", "2:1: pasting makes `1+`");
}
