//! The rules on a stage's signatures that go beyond the type and the place of one element.

use lanec_ir::{Domain, EntryPoint, Stage, SystemValue};

use super::{Verdict, refuse};
use crate::signature::{
    Element, INPUTS, MOST_ROWS, Mode, OUTPUTS, PATCH_OR_PRIMITIVE, Role, Signatures, scalars_used,
};

const LONGEST_SEMANTIC: usize = 64;

pub(super) fn check(entry: &EntryPoint, signatures: &Signatures) -> Verdict {
    signatures.0.iter().flatten().try_for_each(check_name)?;
    match entry.stage {
        Stage::Pixel => {
            check_barycentrics(&signatures.0[INPUTS])?;
            check_conservative_depth(signatures)
        }
        Stage::Hull | Stage::Domain => check_factors(entry, &signatures.0[PATCH_OR_PRIMITIVE]),
        // Sm.MeshTotalSigRowCount
        Stage::Mesh => {
            let rows = |list: usize| scalars_used(&signatures.0[list], 0).div_ceil(4);
            match rows(OUTPUTS) + rows(PATCH_OR_PRIMITIVE) {
                ..=MOST_ROWS => Ok(()),
                rows => refuse(
                    entry.span,
                    format!("the outputs of a vertex and a primitive take {rows} rows together"),
                    format!("Direct3D takes at most {MOST_ROWS}"),
                ),
            }
        }
        _ => Ok(()),
    }
}

/// Meta.SemanticLen and Meta.SemanticIndexMax.
fn check_name(element: &Element) -> Verdict {
    let Element { ref name, first_index, span, .. } = *element;
    if name.is_empty() || name.len() > LONGEST_SEMANTIC {
        let help = format!("Direct3D takes from 1 to {LONGEST_SEMANTIC} characters");
        return refuse(span, format!("this semantic has {} characters", name.len()), help);
    }
    let last_index = match element.role {
        Role::Arbitrary | Role::Target | Role::ClipOrCull => return Ok(()),
        _ => u32::from(element.is(SystemValue::Barycentrics)),
    };
    if first_index > last_index {
        return refuse(span, format!("there is no `{name}{first_index}`"), "leave the index out");
    }
    Ok(())
}

/// Meta.BarycentricsInterpolation and Meta.BarycentricsTwoPerspectives.
fn check_barycentrics(inputs: &[Element]) -> Verdict {
    let mut earlier = None;
    for element in inputs.iter().filter(|element| element.is(SystemValue::Barycentrics)) {
        if element.interpolation == Mode::Constant {
            return refuse(
                element.span,
                "barycentrics are interpolated",
                "remove `nointerpolation`",
            );
        }
        let has_perspective = matches!(
            element.interpolation,
            Mode::Linear | Mode::LinearCentroid | Mode::LinearSample
        );
        if earlier.replace(has_perspective) == Some(has_perspective) {
            let message = "two barycentric inputs must differ in their perspective";
            return refuse(element.span, message, "make exactly one of them `noperspective`");
        }
    }
    Ok(())
}

/// Sm.PSConsistentInterp.
fn check_conservative_depth(signatures: &Signatures) -> Verdict {
    use SystemValue::{DepthGreaterEqual, DepthLessEqual, Position};
    let position = signatures.0[INPUTS].iter().find(|element| element.is(Position));
    match position.filter(|position| position.interpolation == Mode::NoPerspective) {
        Some(position)
            if signatures.has(OUTPUTS, &[DepthGreaterEqual, DepthLessEqual])
                && !signatures.runs_per_sample() =>
        {
            let message = "a shader that writes conservative depth cannot take the pixel's centre";
            refuse(position.span, message, "make its `SV_Position` `centroid` or `sample`")
        }
        _ => Ok(()),
    }
}

/// Sm.TessFactorForDomain, Sm.TessFactorSizeMatchDomain and Sm.InsideTessFactorSizeMatchDomain.
fn check_factors(entry: &EntryPoint, patch_constants: &[Element]) -> Verdict {
    let (edges, inside) = match entry.modes.domain {
        Some(Domain::Isoline) => (2, 0),
        Some(Domain::Triangle) => (3, 1),
        _ => (4, 2),
    };
    let factors = [
        (SystemValue::TessFactor, "SV_TessFactor", edges),
        (SystemValue::InsideTessFactor, "SV_InsideTessFactor", inside),
    ];
    for (value, name, count) in factors {
        let help = match count {
            0 => "remove it".to_owned(),
            _ => format!("declare it as `float factors[{count}] : {name}`"),
        };
        match patch_constants.iter().find(|element| element.is(value)) {
            Some(element) if (element.rows, element.columns) != (count, 1) => {
                return refuse(
                    element.span,
                    format!("this `{name}` does not suit the domain"),
                    help,
                );
            }
            None if count > 0 && entry.stage == Stage::Hull => {
                return refuse(entry.span, format!("the patch function gives no `{name}`"), help);
            }
            _ => {}
        }
    }
    Ok(())
}

/// Sm.UndefinedOutput and Sm.ViewIDNeedsSlot, which depend on what the finished code uses.
pub(crate) fn check_written_outputs(
    entry: &EntryPoint,
    signatures: &Signatures,
    uses_view_id: bool,
) -> Verdict {
    if entry.stage == Stage::Pixel && uses_view_id && !signatures.has_room_for_view_id() {
        let message = "the inputs leave no room for `SV_ViewID`";
        return refuse(entry.span, message, format!("keep one of their {MOST_ROWS} rows free"));
    }
    let list = if entry.stage == Stage::Hull { PATCH_OR_PRIMITIVE } else { OUTPUTS };
    let is_partial = |element: &&Element| {
        !matches!(element.role, Role::Arbitrary | Role::Target)
            && element.used_columns + 1 != 1 << element.columns
    };
    signatures.0[list].iter().find(is_partial).map_or(Ok(()), |element| {
        let message = format!("not all of `{}` is written", element.name);
        refuse(element.span, message, "give each of its components a value")
    })
}
