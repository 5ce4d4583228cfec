//! Each file in `files/` holds a module. Each line `=> level N` or `=> pass NAME` after it is
//! followed by the functions as that level, or that pass alone, leaves them. Run with
//! `UPDATE_EXPECT=1` to write them anew.

use std::path::{Path, PathBuf};

use lanec_ir::{Action, Op, Operations, TargetDescription, Type};
use lanec_opt::{Options, Pass, legalize, optimize, run_alone};

use crate::{functions_of, module};

fn files() -> Vec<(PathBuf, String)> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/opt/files").read_dir().unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// The findings as comments, and then the functions.
fn outcome(code: &str, request: &str) -> String {
    let (action, settings) = request.split_once(", ").unwrap_or((request, ""));
    let target = TargetDescription {
        has_calls: settings == "keeping calls",
        takes_unroll_hints: settings == "keeping hints",
        has_vectors: settings != "without vectors",
        operations: Operations::NATIVE
            .with(Action::Expand, &[Op::Power, Op::Saturate])
            .with(Action::Scalarize, &[Op::Sin])
            .with_types(Action::In32Bits, &[Op::CountBits, Op::Cos], &[Type::I64, Type::F64]),
        ..TargetDescription::BASIC
    };
    let mut module = module(code);
    let findings = match action.split_once(' ') {
        Some(("level", level)) => {
            optimize(&mut module, &Options { level: level.parse().unwrap(), target: &target })
                .unwrap()
        }
        Some(("pass", name)) => {
            let pass = Pass::ALL.iter().find(|pass| pass.name() == name).unwrap();
            run_alone(&mut module, *pass, &Options { level: 1, target: &target })
        }
        _ => {
            assert_eq!(action, "legalize");
            module.functions.keys().for_each(|id| legalize(&mut module, id, &target, &mut ()));
            Vec::new()
        }
    };
    let findings: String = findings.iter().map(|it| format!("// {}\n", it.message)).collect();
    findings + &functions_of(&module)
}

#[test]
fn each_file_is_changed_as_it_says() {
    for (path, text) in files() {
        let mut sections = text.split("\n=> ");
        let input = sections.next().unwrap();
        let code: String = input
            .split_inclusive('\n')
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        let mut expected = input.to_owned();
        for request in sections.map(|section| section.lines().next().unwrap()) {
            expected += &format!("\n=> {request}\n\n{}", outcome(&code, request));
        }
        assert_ne!(expected, input, "{path:?} asks for nothing");
        expect_test::expect_file![path].assert_eq(&expected);
    }
}

#[test]
fn each_pass_runs_alone_in_some_file() {
    let files = files();
    for pass in Pass::ALL {
        let request = format!("=> pass {}", pass.name());
        assert!(files.iter().any(|(_, text)| text.contains(&request)), "{request}");
    }
}
