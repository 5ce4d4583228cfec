//! The rules under `Results`, which compare a buffer with the one expected.

use super::buffer::{self, Buffer};
use super::format::Format;
use crate::error::Result;
use crate::yaml::{Fields, keywords};
use std::fmt;

const MAXIMUM_DIFFERENCES_SHOWN: usize = 16;

keywords! {
    #[allow(clippy::enum_variant_names, reason = "the format's own spellings")]
    enum RuleName { BufferExact, BufferFloatULP, BufferFloatEpsilon }
}
keywords! {
    #[allow(clippy::upper_case_acronyms, reason = "the format's own spellings")]
    enum DenormMode { Any, FTZ, Preserve }
}

#[derive(Clone, Debug)]
pub(super) struct Expectation {
    name: String,
    actual: usize,
    expected: usize,
    /// How floats are compared. With `None`, the bytes must be equal.
    rule: Option<FloatRule>,
}

#[derive(Clone, Copy, Debug)]
struct FloatRule {
    tolerance: Tolerance,
    denormals: DenormMode,
}

#[derive(Clone, Copy, Debug)]
enum Tolerance {
    /// Representable numbers crowd around zero, so within `near_zero` of it a distance of
    /// `near_zero` is allowed.
    Ulp {
        steps: u32,
        near_zero: f64,
    },
    Epsilon(f64),
}

impl Expectation {
    pub(super) fn read(fields: &mut Fields, buffers: &[Buffer]) -> Result<Self> {
        let name = fields.required("Result")?;
        let actual = buffer::resolve(fields.required_node("Actual")?, buffers)?;
        let expected = buffer::resolve(fields.required_node("Expected")?, buffers)?;
        let tolerance = match fields.required("Rule")? {
            RuleName::BufferExact => return Ok(Self { name, actual, expected, rule: None }),
            RuleName::BufferFloatULP => Tolerance::Ulp {
                steps: fields.required("ULPT")?,
                near_zero: fields.or("ZeroTolerance", 0.0)?,
            },
            RuleName::BufferFloatEpsilon => Tolerance::Epsilon(fields.required("Epsilon")?),
        };
        let format = buffers[actual].format;
        let are_alike = format.is_float() && format == buffers[expected].format;
        fields
            .position
            .require(are_alike, "this rule needs two buffers of the same float format")?;
        let rule = FloatRule { tolerance, denormals: fields.or("DenormMode", DenormMode::Any)? };
        Ok(Self { name, actual, expected, rule: Some(rule) })
    }

    /// Gives one line for each way in which the buffers differ.
    fn differences(&self, actual: &Buffer, expected: &Buffer) -> Vec<String> {
        let size =
            |buffer: &Buffer| format!("{} x {} bytes", buffer.array_size, buffer.element_size());
        if size(actual) != size(expected) {
            return vec![format!("expected {}, got {}", size(expected), size(actual))];
        }
        let format = if actual.bytes.len().is_multiple_of(expected.format.size()) {
            expected.format
        } else {
            Format::Hex8
        };
        let show = |bits| match format {
            Format::Float64 => format!("{:?} ({bits:#X})", format.float(bits)),
            _ if format.is_float() => format!("{:?} ({bits:#X})", format.float(bits) as f32),
            _ => format.print(bits),
        };
        let pairs = format.values(&actual.bytes).zip(format.values(&expected.bytes)).enumerate();
        let mut wrong = pairs.filter(|&(_, (got, wanted))| {
            got != wanted && !self.rule.is_some_and(|rule| rule.accepts(format, got, wanted))
        });
        let describe = |(index, (got, wanted))| {
            format!("[{index}]: expected {}, got {}", show(wanted), show(got))
        };
        let mut lines: Vec<_> =
            wrong.by_ref().take(MAXIMUM_DIFFERENCES_SHOWN).map(describe).collect();
        if let more @ 1.. = wrong.count() {
            lines.push(format!("and {more} more"));
        }
        lines
    }
}

impl FloatRule {
    fn accepts(self, format: Format, actual_bits: u64, expected_bits: u64) -> bool {
        let (actual, expected) = (format.float(actual_bits), format.float(expected_bits));
        if actual.is_nan() || expected.is_nan() {
            return actual.is_nan() && expected.is_nan();
        }
        let is_flushed = actual == 0.0 && actual.is_sign_negative() == expected.is_sign_negative();
        if actual == expected
            || (self.denormals == DenormMode::Any && is_flushed && may_flush(format, expected))
        {
            return true;
        }
        let distance = (actual - expected).abs();
        match self.tolerance {
            Tolerance::Epsilon(epsilon) => distance < epsilon,
            Tolerance::Ulp { steps, near_zero } => {
                rank(format, actual_bits).abs_diff(rank(format, expected_bits)) <= steps.into()
                    || (actual.abs().min(expected.abs()) <= near_zero && distance <= near_zero)
            }
        }
    }
}

/// 16-bit arithmetic must keep its denormals.
fn may_flush(format: Format, value: f64) -> bool {
    match format {
        Format::Float16 => false,
        Format::Float64 => value.is_subnormal(),
        _ => (value as f32).is_subnormal(),
    }
}

/// Gives a float's signed distance from zero, in units in the last place.
fn rank(format: Format, bits: u64) -> i64 {
    let sign = 1 << (format.bits() - 1);
    let magnitude = (bits & !sign) as i64;
    if bits & sign == 0 { magnitude } else { -magnitude }
}

/// The results that broke their rules. Its text names each, with the values that differ.
#[derive(Clone, PartialEq, Eq)]
pub struct Mismatch {
    report: String,
}

pub(super) fn check(expectations: &[Expectation], buffers: &[Buffer]) -> Result<(), Mismatch> {
    let mut failures = Vec::new();
    for expectation in expectations {
        let (actual, expected) = (&buffers[expectation.actual], &buffers[expectation.expected]);
        let differences = expectation.differences(actual, expected);
        if !differences.is_empty() {
            failures.push(format!(
                "Test failed: {}\n  {}\nExpected:\n{}Got:\n{}",
                expectation.name,
                differences.join("\n  "),
                expected.to_node().to_document(),
                actual.to_node().to_document(),
            ));
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(Mismatch { report: failures.concat() }) }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.report.trim_end())
    }
}

/// Prints the report unescaped, so that `unwrap` in a test shows something readable.
impl fmt::Debug for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Mismatch {}
