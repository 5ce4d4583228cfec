//! The rules under `Results`.

use crate::COMPUTE;
use lanec_run::{Mismatch, Pipeline};

fn check(format: &str, rule: &str, actual: &str, expected: &str) -> Result<(), Mismatch> {
    let description = format!(
        "{COMPUTE}Buffers: [{{Name: A, Format: {format}, Data: [{actual}]}},
            {{Name: E, Format: {format}, Data: [{expected}]}}]\n\
         Results: [{{Result: Sum, Actual: A, Expected: E, Rule: {rule}}}]"
    );
    Pipeline::parse(&description).unwrap().check()
}

#[test]
fn each_rule_accepts_and_refuses_at_its_edge() {
    for (format, rule, actual, expected, is_accepted) in [
        ("Int32", "BufferExact", "1, -2", "1, -2", true),
        ("Int32", "BufferExact", "1, -2", "1, 2", false),
        ("Int32", "BufferExact", "1", "1, 0", false),
        ("Float32", "BufferExact", "0", "-0", false),
        ("Float32", "BufferFloatULP, ULPT: 0", "0, nan, inf", "-0, -nan, inf", true),
        ("Float32", "BufferFloatULP, ULPT: 2", "0x1.000004p0", "1", true),
        ("Float32", "BufferFloatULP, ULPT: 2", "0x1.000006p0", "1", false),
        ("Float32", "BufferFloatULP, ULPT: 2", "-1", "1", false),
        ("Float32", "BufferFloatULP, ULPT: 4294967295", "nan", "inf", false),
        ("Float32", "BufferFloatULP, ULPT: 0", "0", "1e-40", true),
        ("Float32", "BufferFloatULP, ULPT: 0", "-0", "1e-40", false),
        ("Float32", "BufferFloatULP, ULPT: 0", "1e-40", "0", false),
        ("Float32", "BufferFloatULP, ULPT: 0, DenormMode: Preserve", "0", "1e-40", false),
        ("Float64", "BufferFloatULP, ULPT: 0", "0", "0x0.fffffffffffffp-1022", true),
        ("Float64", "BufferFloatULP, ULPT: 0", "0", "1e-40", false),
        ("Float64", "BufferFloatULP, ULPT: 1", "0x1.0000000000001p0", "1", true),
        ("Float64", "BufferFloatULP, ULPT: 1, ZeroTolerance: 0.001", "0", "0.0005", true),
        ("Float64", "BufferFloatULP, ULPT: 1, ZeroTolerance: 0.001", "1", "1.0005", false),
        ("Float16", "BufferFloatULP, ULPT: 1", "0x3C01, 0x7E00", "1.0, 0xFE01", true),
        ("Float16", "BufferFloatULP, ULPT: 1", "0x3C02", "0x3C00", false),
        ("Float16", "BufferFloatULP, ULPT: 0", "0", "0x0001", false),
        ("Float32", "BufferFloatEpsilon, Epsilon: 0.5", "1.25, inf", "1, inf", true),
        ("Float32", "BufferFloatEpsilon, Epsilon: 0.5", "1.5", "1", false),
        ("Float32", "BufferFloatEpsilon, Epsilon: 0.5", "nan", "1", false),
    ] {
        assert_eq!(
            check(format, rule, actual, expected).is_ok(),
            is_accepted,
            "{format} {rule}: {actual} for {expected}"
        );
    }
}

#[test]
fn a_mismatch_names_the_result_and_the_values() {
    let report = check("Int16", "BufferExact", "1, -2, 3", "1, 2, 3").unwrap_err().to_string();
    assert!(
        report.starts_with("Test failed: Sum\n  [1]: expected 2, got -2\nExpected:\n"),
        "{report}"
    );
}
