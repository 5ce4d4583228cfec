//! `#if` and its kin.

use lanec_source::PreprocessOptions;

use crate::{Run, check, check_error};

#[test]
fn conditions_follow_the_rules_of_c() {
    let truths = [
        "1 + 2 * 3 == 7 && (8 >> 1 | 1) == 5 && 7 - 2 - 1 == 4",
        "-7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4 && -8 >> 1u == -4",
        "-1 < 0 && -1 > 0u && (1 ? -1 : 0u) > 0 && 0xffffffffffffffff > 0 && ~0u == -1",
        "1 || 1 / 0",
        "!(0 && 1 % 0) && (0 ? 1 / 0 : 1)",
        "(-9223372036854775807 - 1) / -1 < 0 && 1 << 200 == 0",
        "'a' == 97 && unknown == 0 && !true",
        "defined ONE && defined(ONE) && !defined TWO && ONE && HAS_ONE && defined __LINE__",
        "F(2) == 3 && !F",
        "!__has_feature(anything) && defined(__has_include)",
    ];
    let macros = "#define ONE 1\n#define HAS_ONE defined(ONE)\n#define F(x) x + ONE\n";
    for truth in truths {
        check(&format!("{macros}#if {truth}\nyes\n#endif\n#if !({truth})\nno\n#endif"), "yes");
    }
}

#[test]
fn the_language_answers_for_true_and_for_features() {
    let has_feature =
        |test: &str, name: &str| (test, name) == ("__has_cpp_attribute", "vk::binding");
    let options = PreprocessOptions {
        boolean_literals: true,
        has_feature: Some(&has_feature),
        ..Default::default()
    };
    let source =
        "#if true && !false && __has_cpp_attribute(vk::binding) && !__has_builtin(x)\nyes\n#endif";
    assert_eq!(Run::with(source, &options, &[]).clean_text(), "yes");
}

#[test]
fn only_the_first_true_group_is_read() {
    check("#if 0\na\n#elif 1\nb\n#elif 1 / 0\nc\n#else\nd\n#endif", "b");
    check("#define A\n#ifndef A\na\n#elifdef B\nb\n#elifndef B\nc\n#endif", "c");
    check("#if 0\n#if (\n#else\n#bogus\n#endif\nit's \"/*\"\n/**/ # else\na\n#endif", "a");
    check("#if 0\nx # endif\n\"/*\"\n#\n#else\na\n#endif", "a");
}

#[test]
fn faulty_directives() {
    check_error("#if 1 +\n#endif", "1:8: expected a value");
    check_error("#if 1 2\n#endif", "1:7: expected an operator");
    check_error("#if 1.5\n#endif", "1:5: a condition takes only integers");
    check_error("#if 2 / 0\n#endif", "1:7: division by zero");
    check_error("#if defined(\n#endif", "1:13: expected a macro name");
    check_error("\n#if 0\n", "2:1: this conditional has no `#endif`");
    check_error("#endif", "1:1: this directive has no `#if`");
    check_error("#if 1\n#else\n#else\n#endif", "3:1: this directive comes after the `#else`");
    check_error("#error it's  over", "1:1: it's  over");
    check_error("#line x", "1:1: `#line` needs a line number");
}
