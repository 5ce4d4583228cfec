//! Each file in `files/` holds a module and, after a line `=> level N`, its functions as that level
//! leaves them.

use std::path::Path;

use lanec_ir::TargetDescription;
use lanec_opt::Options;

use crate::optimized_with;

#[test]
fn each_file_is_optimized_as_it_says() {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/opt/files").read_dir().unwrap();
    let paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap();
        let (input, rest) = text.split_once("=> level ").unwrap();
        let settings = rest.lines().next().unwrap();
        let target = TargetDescription {
            has_calls: settings.ends_with("keeping calls"),
            takes_unroll_hints: settings.ends_with("keeping hints"),
            ..TargetDescription::BASIC
        };
        let options = Options { level: settings[..1].parse().unwrap(), target: &target };
        let code: String = input
            .split_inclusive('\n')
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        let output = optimized_with(&code, options);
        expect_test::expect_file![path]
            .assert_eq(&format!("{input}=> level {settings}\n\n{output}"));
    }
}
