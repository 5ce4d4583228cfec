//! The limits on an entry point's attributes, and on the memory that it takes.

use std::ops::RangeInclusive;

use lanec_ir::{Domain, EntryPoint, Primitive, Stage};
use lanec_source::Span;

use super::{Verdict, refuse};
use crate::model::Demands;
use crate::shader::Shader;
use crate::signature::{Element, OUTPUTS, PATCH_OR_PRIMITIVE};

const CONTROL_POINTS: RangeInclusive<u32> = 1..=32;
const MOST_GEOMETRY_SCALARS: u32 = 1024;
const MOST_MESH_OUTPUT_BYTES: u32 = 32 << 10;
const MOST_MESH_OUTPUT_AND_PAYLOAD_BYTES: u32 = 47 << 10;

pub(super) fn check(entry: &EntryPoint, is_library: bool, demands: &mut Demands) -> Verdict {
    let EntryPoint { stage, ref modes, span, .. } = *entry;
    let within = |what: &str, count: Option<u32>, range: RangeInclusive<u32>| match count {
        Some(count) if !range.contains(&count) => refuse(
            span,
            format!("this shader has {count} {what}"),
            format!("Direct3D takes from {} to {}", range.start(), range.end()),
        ),
        _ => Ok(()),
    };
    if modes.waves_include_helpers {
        demands.require(7, "`WaveOpsIncludeHelperLanes`", span);
    }
    if modes.flushes_denormals || modes.keeps_denormals {
        demands.require(2, "`-denorm`", span);
    }
    if let Some([least, most, _]) = modes.wave_size {
        demands.require(if most > least { 8 } else { 6 }, "this `WaveSize`", span);
    }
    let [x, y, z] = modes.group_size.unwrap_or([1; 3]);
    let threads = Some(x.saturating_mul(y).saturating_mul(z));
    match stage {
        Stage::Kernel => {
            refuse(span, "DXIL cannot hold a kernel", "compile it for OpenCL or AMDGPU")
        }
        // Sm.MaxTheadGroup and Sm.ThreadGroupChannelRange
        Stage::Node if !is_library => {
            refuse(span, "a node must be compiled as a library", "use a `lib` profile")
        }
        Stage::Compute | Stage::Node => {
            demands.require(if stage == Stage::Node { 8 } else { 0 }, "a node", span);
            within("threads in a group", threads, 1..=1024)?;
            within("threads along z", Some(z), 1..=64)
        }
        // Sm.MeshShaderMaxVertexCount and Sm.MeshShaderMaxPrimitiveCount
        Stage::Mesh | Stage::Amplification => {
            demands.require(5, "this stage", span);
            within("threads in a group", threads, 1..=128)?;
            if stage == Stage::Mesh && modes.output_primitive == Some(Primitive::Point) {
                let message = "a mesh shader for Direct3D makes lines or triangles";
                return refuse(span, message, "change its `outputtopology`");
            }
            within("vertices", modes.output_vertices, 0..=256)?;
            within("primitives", modes.output_primitives, 0..=256)
        }
        // Sm.GSOutputVertexCountRange and Sm.GSInstanceCountRange
        Stage::Geometry => {
            within("output vertices", modes.output_vertices, 0..=1024)?;
            within("instances", modes.instances, 1..=32)
        }
        // Sm.OutputControlPointCountRange
        Stage::Hull => {
            within("output control points", modes.output_vertices, CONTROL_POINTS)?;
            check_tessellator(entry)
        }
        Stage::Vertex | Stage::Domain | Stage::Pixel => Ok(()),
        _ if is_library => Ok(()),
        _ => refuse(
            span,
            "a ray-tracing shader must be compiled as a library",
            "use a `lib` profile",
        ),
    }
}

/// Sm.IsoLineOutputPrimitiveMismatch, Sm.TriOutputPrimitiveMismatch and Meta.MaxTessFactor.
fn check_tessellator(entry: &EntryPoint) -> Verdict {
    let modes = &entry.modes;
    let span = entry.span;
    match (modes.domain, modes.output_primitive) {
        (Some(Domain::Isoline), Some(Primitive::Triangle)) => {
            refuse(span, "isolines make no triangles", "use the `outputtopology` `line` or `point`")
        }
        (Some(Domain::Triangle | Domain::Quad), Some(Primitive::Line)) => refuse(
            span,
            "only isolines make lines",
            "use the `outputtopology` `triangle_cw`, `triangle_ccw` or `point`",
        ),
        _ if modes.max_tessellation_factor.is_some_and(|most| !(1.0..=64.0).contains(&most)) => {
            refuse(span, "this `maxtessfactor` is out of range", "Direct3D takes from 1 to 64")
        }
        _ => Ok(()),
    }
}

/// Checks the sizes that are known once the code is. `library_bytes` is the groupshared memory of
/// all of a library's shaders, which the validator counts together.
pub(crate) fn check_memory(shader: &Shader, library_bytes: Option<u64>) -> Verdict {
    let (stage, span) = (shader.entry.stage, shader.entry.span);
    // Sm.MaxTGSMSize and Sm.MaxMSSMSize
    let most = if stage == Stage::Mesh { 28 << 10 } else { 32 << 10 };
    at_most(span, "this shader", shader.group_shared_bytes, "groupshared bytes", most)?;
    at_most(span, "this library", library_bytes.unwrap_or(0), "groupshared bytes", 32 << 10)?;

    let [_, vertices, primitives] = shader.counts();
    let scalars = |list: usize| -> u32 {
        shader.signatures.0[list].iter().map(|it: &Element| it.rows * it.columns).sum()
    };
    match stage {
        // Sm.GSTotalOutputVertexDataRange
        Stage::Geometry => {
            let total = scalars(OUTPUTS) * vertices;
            at_most(
                span,
                "this shader",
                total,
                "scalars in all its vertices",
                MOST_GEOMETRY_SCALARS,
            )
        }
        // Sm.MeshShaderOutputSize and Sm.MeshShaderInOutSize
        Stage::Mesh => {
            let bytes = |list, count: u32| 4 * scalars(list) * count.next_multiple_of(32);
            let output = bytes(OUTPUTS, vertices) + bytes(PATCH_OR_PRIMITIVE, primitives);
            at_most(span, "this shader", output, "bytes of output", MOST_MESH_OUTPUT_BYTES)?;
            let total = output + shader.needs.payload_bytes;
            let what = "bytes of output and payload";
            at_most(span, "this shader", total, what, MOST_MESH_OUTPUT_AND_PAYLOAD_BYTES)
        }
        _ => Ok(()),
    }
}

fn at_most(span: Span, owner: &str, count: impl Into<u64>, what: &str, most: u32) -> Verdict {
    match count.into() {
        count if count <= most.into() => Ok(()),
        count => refuse(
            span,
            format!("{owner} has {count} {what}"),
            format!("Direct3D takes at most {most}"),
        ),
    }
}
