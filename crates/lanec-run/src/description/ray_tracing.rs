//! The hit groups and the shader binding table of a ray-tracing pipeline.

use super::format::Format;
use super::{ShaderDescription, Stage};
use crate::error::{Position, Result};
use crate::yaml::{Fields, Node, keywords};

keywords! { enum HitGroupType { Triangles, Procedural } }

#[derive(Clone, Debug)]
pub(crate) struct RayTracing {
    pub position: Position,
    pub recursion_depth: u32,
    /// The records for ray generation, misses, hits and callable shaders, in that order.
    pub tables: [Vec<Record>; 4],
}

#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub group: Group,
    pub data: Vec<u8>,
}

/// The shaders of a record, as indices into the pipeline's.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Group {
    General(usize),
    Hit { closest_hit: Option<usize>, any_hit: Option<usize>, intersection: Option<usize> },
}

impl RayTracing {
    pub(super) fn read(fields: &mut Fields, shaders: &[ShaderDescription]) -> Result<Self> {
        let mut position = fields.position;
        let mut recursion_depth = 1;
        fields.section("RayTracingPipelineConfig", |fields| {
            position = fields.position;
            recursion_depth = fields.or("MaxTraceRecursionDepth", 1)?;
            // Vulkan takes the sizes from the shaders, and the flags only promise what no ray will
            // do.
            for key in ["MaxPayloadSizeInBytes", "MaxAttributeSizeInBytes", "PipelineFlags"] {
                fields.node(key);
            }
            Ok(())
        })?;
        let hit_groups = fields.list("HitGroups", |fields| {
            Ok((fields.required("Name")?, read_hit_group(fields, shaders)?))
        })?;
        let general = |stage| {
            move |fields: &mut Fields| {
                read_record(fields, |name| find_shader(name, stage, shaders).map(Group::General))
            }
        };
        let hit = |name: &Node| {
            Ok(hit_groups[name.resolve("hit group", hit_groups.iter().map(|(name, _)| name))?].1)
        };
        let tables = fields.required_node("ShaderBindingTable")?.fields(|fields| {
            Ok([
                vec![fields.required_node("RayGen")?.fields(general(Stage::RayGeneration))?],
                fields.list("Miss", general(Stage::Miss))?,
                fields.list("HitGroup", |fields| read_record(fields, hit))?,
                fields.list("Callable", general(Stage::Callable))?,
            ])
        })?;
        Ok(Self { position, recursion_depth, tables })
    }
}

fn find_shader(name: &Node, stage: Stage, shaders: &[ShaderDescription]) -> Result<usize> {
    name.convert(&format!("the Entry of a {stage:?} shader"), |entry| {
        shaders.iter().position(|shader| shader.stage == stage && shader.entry == entry)
    })
}

fn read_hit_group(fields: &mut Fields, shaders: &[ShaderDescription]) -> Result<Group> {
    let mut shader =
        |key, stage| fields.node(key).map(|name| find_shader(name, stage, shaders)).transpose();
    let closest_hit = shader("ClosestHit", Stage::ClosestHit)?;
    let any_hit = shader("AnyHit", Stage::AnyHit)?;
    let intersection = shader("Intersection", Stage::Intersection)?;
    let is_procedural = fields.or("Type", HitGroupType::Triangles)? == HitGroupType::Procedural;
    let message = "Type: Procedural and an Intersection shader go together";
    fields.position.require(is_procedural == intersection.is_some(), message)?;
    Ok(Group::Hit { closest_hit, any_hit, intersection })
}

fn read_record(
    fields: &mut Fields,
    find_group: impl FnOnce(&Node) -> Result<Group>,
) -> Result<Record> {
    let data = fields.node("LocalRootData").map(|list| Format::Hex8.read_list(list)).transpose()?;
    Ok(Record {
        group: find_group(fields.required_node("ShaderName")?)?,
        data: data.unwrap_or_default(),
    })
}
