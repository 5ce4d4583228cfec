//! Shaders, their specialisation constants, and which stages make a pipeline.

use super::format::Format;
use crate::error::{Position, Result};
use crate::yaml::{Fields, keywords};

keywords! {
    /// A shader stage, by its name in Direct3D.
    pub enum Stage {
        Compute, Vertex, Hull, Domain, Geometry, Pixel, Amplification, Mesh,
        RayGeneration, Miss, ClosestHit, AnyHit, Intersection, Callable,
    }
}

impl Stage {
    /// Whether the stage belongs to a ray-tracing pipeline, whose shaders are compiled as a
    /// library.
    pub fn is_ray_tracing(self) -> bool {
        use Stage::*;
        matches!(self, RayGeneration | Miss | ClosestHit | AnyHit | Intersection | Callable)
    }
}

/// One entry under `Shaders`.
#[derive(Clone, Debug)]
pub struct ShaderDescription {
    pub stage: Stage,
    /// The name of the entry point.
    pub entry: String,
    pub(crate) position: Position,
    /// The ID and the bytes of each specialisation constant.
    pub(crate) constants: Vec<(u32, Vec<u8>)>,
}

impl ShaderDescription {
    pub(super) fn read(fields: &mut Fields) -> Result<Self> {
        let mut constants: Vec<(u32, Vec<u8>)> = Vec::new();
        fields.list("SpecializationConstants", |fields| {
            let id = fields.required("ConstantID")?;
            // Test files match the words of this message and of the one for a bad value.
            let message = format_args!(
                "Test configuration contains multiple entries for specialization constant ID {id}."
            );
            fields.position.require(constants.iter().all(|(other, _)| *other != id), message)?;
            constants.push((id, read_constant_value(fields)?));
            Ok(())
        })?;
        Ok(Self {
            stage: fields.required("Stage")?,
            entry: fields.required("Entry")?,
            position: fields.position,
            constants,
        })
    }
}

fn read_constant_value(fields: &mut Fields) -> Result<Vec<u8>> {
    let format: Format = fields.required("Type")?;
    let value = fields.required_node("Value")?;
    let text = value.text()?;
    let type_name = match format {
        Format::Float16 => "half".into(),
        Format::Float32 => "float".into(),
        Format::Float64 => "double".into(),
        _ => format!("{format:?}").to_lowercase(),
    };
    let invalid = || {
        value
            .position
            .error(format!("Invalid {type_name} value for specialization constant '{text}'"))
    };
    Ok(format.parse(text).ok_or_else(invalid)?.collect())
}

/// The stage that decides the kind of pipeline: compute, vertex, mesh or ray generation.
pub(super) fn leading_stage(shaders: &[ShaderDescription], position: Position) -> Result<Stage> {
    use Stage::*;
    let leading = [Compute, Vertex, Mesh, RayGeneration]
        .into_iter()
        .find(|&stage| shaders.iter().any(|shader| shader.stage == stage))
        .ok_or_else(|| {
            position.error("Shaders must hold a Compute, Vertex, Mesh or RayGeneration shader")
        })?;
    for (index, &ShaderDescription { stage, position, .. }) in shaders.iter().enumerate() {
        let belongs = match leading {
            Vertex => matches!(stage, Vertex | Hull | Domain | Geometry | Pixel),
            Mesh => matches!(stage, Amplification | Mesh | Pixel),
            RayGeneration => stage.is_ray_tracing(),
            _ => stage == leading,
        };
        position.require(
            belongs,
            format_args!("a {stage:?} shader cannot share a pipeline with a {leading:?} shader"),
        )?;
        let may_join =
            stage.is_ray_tracing() || shaders[..index].iter().all(|other| other.stage != stage);
        position.require(may_join, format_args!("the pipeline already has a {stage:?} shader"))?;
    }
    Ok(leading)
}
