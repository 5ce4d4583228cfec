//! The search for included files, and the skipping of those already read.

use std::path::{Path, PathBuf};

use lanec_source::PreprocessOptions;

use crate::{Run, check_error};

fn run(source: &str, files: &[(&str, &str)]) -> Run {
    let include_folders = ["first", "second"].map(PathBuf::from);
    Run::with(
        source,
        &PreprocessOptions { include_folders: &include_folders, ..Default::default() },
        files,
    )
}

#[test]
fn the_search_goes_from_the_includers_to_the_folders() {
    let files = [
        ("lib/a.h", "#include \"b.h\"\n#include \"c.h\"\n#include \"d.h\"\n#include <b.h>"),
        ("lib/b.h", "beside"),
        ("b.h", "wrong"),
        ("c.h", "includer"),
        ("first/b.h", "angled\n#include_next <b.h>"),
        ("first/c.h", "wrong"),
        ("second/b.h", "next"),
        ("second/d.h", "folder"),
    ];
    let run = run("#include \"lib/a.h\"", &files);
    assert_eq!(run.clean_text(), "beside includer folder angled next");
    let read = ["main.c", "lib/a.h", "lib/b.h", "c.h", "second/d.h", "first/b.h", "second/b.h"];
    assert_eq!(run.context.sources.files_read().collect::<Vec<_>>(), read.map(Path::new));
}

#[test]
fn names_may_be_computed_or_written_for_windows() {
    let files = [("lib/new.h", "x"), ("first/y.h", "y")];
    let source = "#include \"lib\\..\\lib\\new.h\"\n#define H(n) <n.h>\n#include H(y)\n\
                  #if __has_include(H(y)) && __has_include(\"lib/new.h\") && !__has_include(<no.h>)\nz\n#endif";
    assert_eq!(run(source, &files).clean_text(), "x y z");
    let wrong_case = run("#include \"LIB/New.h\"", &files);
    assert_eq!(wrong_case.text(), "x");
    assert_eq!(
        wrong_case.messages(),
        ["1:10: the file's name differs in letter case: it is `lib/new.h`"]
    );
}

#[test]
fn a_file_is_skipped_only_if_reading_it_would_give_nothing() {
    let twice = |header| run("#include \"h\"\n#include \"./h\"", &[("h", header)]).clean_text();
    assert_eq!(twice("#pragma once\na"), "a");
    assert_eq!(twice("// c\n#if !defined(G)\n#define G\na\n#endif // G\n"), "a");
    assert_eq!(twice("#ifndef G\n#define G\na\n#endif\nb"), "a b b");
    assert_eq!(twice("b\n#ifndef G\n#define G\na\n#endif"), "b a b");
    assert_eq!(twice("#ifndef G\n#define G\na\n#else\nb\n#endif"), "a b");
    assert_eq!(twice("#ifndef G\n#define G\na\n#undef G\n#endif"), "a a");
    let two_paths = [("h", "#pragma once\na"), ("/project/h", "#pragma once\na")];
    assert_eq!(run("#include \"h\"\n#include \"/project/h\"", &two_paths).clean_text(), "a");
}

#[test]
fn a_guarded_file_is_not_read_again() {
    let header = format!(
        "#ifndef G\n#define G\na\n/*{}*/\n#endif\n",
        " ".repeat(lanec_source::limits::SOURCE_BYTES / 50)
    );
    assert_eq!(run(&"#include \"h\"\n".repeat(100), &[("h", &header)]).clean_text(), "a");
}

#[test]
fn a_missing_file_ends_the_work() {
    check_error("#include \"no.h\"\n#error later", "1:10: cannot find the included file `no.h`");
    check_error("#include no", "1:1: expected a file name");
}

#[test]
fn a_header_that_was_lexed_before_gives_what_its_text_gives() {
    // A header's name and a skipped group hold what looks like the start of a comment or a string.
    let text = "#define F(x) x + \\\n x // twice\r\n#include <a/*b>\nF (1) /* c */ d\n#if 0\ndon't\n#else\ne\n#endif\n\
                #define S(x) #x\nS( f  g\nh )i\\\nj F\n(2) __LINE__ /* open";
    let files = [("lexed.h", text), ("a/*b", "k")];
    let [direct, replayed] =
        [text, "#include \"lexed.h\""].map(|main| Run::with(main, &Default::default(), &files));
    assert_eq!(direct.text(), "k 1 + 1 d e \"f g h\" ij 2 + 2 14");
    assert_eq!((replayed.text(), replayed.messages()), (direct.text(), direct.messages()));
}
