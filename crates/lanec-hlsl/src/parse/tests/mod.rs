//! Tests of the parser, and through it of the shared grammar.

mod bodies;
mod declarations;
mod errors;
mod outline;

use std::path::Path;

use lanec_source::{Context, NoFiles, PreprocessOptions, Style, preprocess};

use self::outline::Outline;
use crate::ast::{DeclKind, Function, TranslationUnit, Version};

fn parse(source: &str, version: Version) -> (Context, TranslationUnit) {
    let mut context = Context::default();
    let source = preprocess(
        &mut context,
        Path::new("a.hlsl"),
        source.as_bytes(),
        &PreprocessOptions::default(),
        &NoFiles,
    );
    let tokens = source.tokens.to_vec(&mut context.names);
    let (unit, _) = super::parse(&mut context, &tokens, version, &mut Default::default());
    (context, unit)
}

#[track_caller]
fn parse_valid(source: &str) -> (Context, TranslationUnit) {
    let (context, unit) = parse(source, Version::V2021);
    assert!(!context.diagnostics.has_errors(), "{}", context.render_diagnostics(Style::Dxc));
    (context, unit)
}

#[track_caller]
fn check(source: &str, expected: &str) {
    let (context, unit) = parse_valid(source);
    assert_eq!(Outline { unit: &unit, names: &context.names }.decls(unit.items), expected);
}

/// Checks the statements `body`, in a function after `globals`.
#[track_caller]
fn check_body(globals: &str, body: &str, expected: &str) {
    let (context, unit) = parse_valid(&format!("{globals} void test() {{ {body} }}"));
    let last = unit[unit.items].last().map(|&id| unit[id].kind);
    let Some(DeclKind::Function(Function { body: Some(body), .. })) = last else {
        panic!("no function")
    };
    assert_eq!(
        Outline { unit: &unit, names: &context.names }.stmt(body),
        format!("{{{expected}}}")
    );
}
