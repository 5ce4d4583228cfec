//! Each file in `assertions/` states facts of the language with `_Static_assert`. clang must agree
//! with them, so they are no mere record of what lanec does.

use std::path::Path;
use std::process::Command;

use lanec_opencl::Options;

use crate::{compile, options};

const HOLDS: &str = "HOLDS(...)=_Static_assert(__VA_ARGS__, \"\")";

fn check(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/front_end/assertions").join(name);
    let text = std::fs::read_to_string(&path).unwrap();
    let with_macro = |text: &str| format!("#define {}\n{text}", HOLDS.replacen('=', " ", 1));
    for (target, address_bits) in [("spir64", 64), ("spir", 32)] {
        for version in ["-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0"] {
            let mut clang = Command::new("clang-22");
            clang.args(["-fsyntax-only", "-w", "-target", target, version, "-D", HOLDS]).arg(&path);
            let verdict = clang.output().expect("clang-22 is needed; scripts/test installs it");
            assert!(verdict.status.success(), "{}", String::from_utf8_lossy(&verdict.stderr));

            let options = Options { address_bits, ..options(version) };
            let errors = compile(&with_macro(&text), &options).err();
            assert_eq!(errors, None, "{name} for {target} with {version}");
        }
    }
    // An assertion that was skipped would pass too, so each must fail once it is negated.
    for (start, _) in text.match_indices("HOLDS(") {
        let negated = format!("{}HOLDS_NOT{}", &text[..start], &text[start + "HOLDS".len()..]);
        let negated = format!("#define HOLDS_NOT(...) HOLDS(!(__VA_ARGS__))\n{negated}");
        let line = text[start..].lines().next().unwrap();
        assert!(compile(&with_macro(&negated), &options("")).is_err(), "{line}");
    }
}

#[test]
fn layouts_are_clangs() {
    check("layouts.cl");
}

#[test]
fn expressions_have_clangs_types() {
    check("types.cl");
}

#[test]
fn constants_have_clangs_values() {
    check("constants.cl");
}
