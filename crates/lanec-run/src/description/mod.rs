//! A pipeline description: its parts, read and checked against each other before any device sees
//! them.

pub(crate) mod acceleration;
pub(crate) mod buffer;
pub(crate) mod format;
pub(crate) mod raster;
pub(crate) mod ray_tracing;
pub(crate) mod resource;
mod rule;
pub(crate) mod sampler;
mod shader;

pub use rule::Mismatch;
pub use shader::{ShaderDescription, Stage};

use crate::error::{Error, Position, Result};
use crate::yaml::{Fields, Node, Value};
use acceleration::AccelerationStructures;
use buffer::Buffer;
use format::Format;
use raster::Raster;
use ray_tracing::RayTracing;
use resource::Resource;
use rule::Expectation;
use sampler::Sampler;

/// This is more than any device offers. The device's own limit is checked when the pipeline runs.
const MAXIMUM_PUSH_CONSTANT_OFFSET: u32 = 1 << 16;

/// Shaders, the data they are given, and the results expected of them.
#[derive(Clone, Debug)]
pub struct Pipeline {
    pub(crate) shaders: Vec<ShaderDescription>,
    pub(crate) buffers: Vec<Buffer>,
    pub(crate) samplers: Vec<Sampler>,
    pub(crate) acceleration: AccelerationStructures,
    pub(crate) resources: Vec<Resource>,
    pub(crate) push_constants: Vec<u8>,
    pub(crate) work: Work,
    /// The size of the dispatch, in groups for a compute or mesh pipeline and in rays for ray
    /// tracing.
    pub(crate) dispatch_size: [u32; 3],
    pub(crate) dispatch_position: Position,
    expectations: Vec<Expectation>,
    /// The description as it was written, for printing.
    document: Node,
}

#[derive(Clone, Debug)]
pub(crate) enum Work {
    Compute,
    Raster(Raster),
    RayTracing(RayTracing),
}

impl Pipeline {
    /// Reads a description from YAML.
    pub fn parse(text: &str) -> Result<Self> {
        let document = Node::parse(text)?;
        Ok(Self { document: document.clone(), ..document.fields(Self::read)? })
    }

    fn read(fields: &mut Fields) -> Result<Self> {
        let shaders = fields.list("Shaders", ShaderDescription::read)?;
        let leading_stage = shader::leading_stage(&shaders, fields.position)?;
        // These settings hold a root signature, which only Direct3D has, so they are skipped.
        fields.node("RuntimeSettings");
        let buffers = buffer::read_all(fields)?;
        let samplers = fields.list("Samplers", Sampler::read)?;
        let expectations = fields.list("Results", |fields| Expectation::read(fields, &buffers))?;
        let acceleration = fields
            .section("AccelerationStructures", |fields| {
                AccelerationStructures::read(fields, &buffers)
            })?
            .unwrap_or_default();
        let resources = resource::read_sets(fields, &buffers, &samplers, &acceleration)?;
        let push_constants = read_push_constants(fields)?;

        let mut dispatch_size = [1; 3];
        let mut vertex_count = None;
        let mut dispatch_position = fields.position;
        fields.section("DispatchParameters", |fields| {
            dispatch_position = fields.position;
            dispatch_size = fields.or("DispatchGroupCount", [1; 3])?;
            if leading_stage != Stage::Vertex {
                return Ok(());
            }
            vertex_count = fields.optional("VertexCount")?;
            fields
                .position
                .require(dispatch_size == [1; 3], "a vertex shader takes no DispatchGroupCount")
        })?;
        let work = match leading_stage {
            Stage::Compute => Work::Compute,
            Stage::RayGeneration => Work::RayTracing(RayTracing::read(fields, &shaders)?),
            _ => Work::Raster(
                fields
                    .required_node("Bindings")?
                    .fields(|fields| Raster::read(fields, &shaders, &buffers, vertex_count))?,
            ),
        };
        Ok(Self {
            shaders,
            buffers,
            samplers,
            acceleration,
            resources,
            push_constants,
            work,
            dispatch_size,
            dispatch_position,
            expectations,
            document: Node::mapping([]),
        })
    }

    /// The shaders, in the order in which [`Device::run`](crate::Device::run) takes their code.
    pub fn shaders(&self) -> &[ShaderDescription] {
        &self.shaders
    }

    /// Refuses a number of modules other than one for each shader, or one for all.
    pub(crate) fn check_module_count(&self, count: usize) -> Result<()> {
        let wanted = self.shaders.len();
        if count == wanted || count == 1 {
            return Ok(());
        }
        Err(Error::new(format!("the description has {wanted} shader(s), but {count} were given")))
    }

    /// The bytes of a buffer. The elements of an array follow each other.
    pub fn buffer(&self, name: &str) -> Option<&[u8]> {
        Some(&self.find_buffer(name)?.bytes)
    }

    /// A buffer that has `OutputProps`, as a PNG file.
    pub fn png(&self, name: &str) -> Result<Vec<u8>> {
        let buffer = self
            .find_buffer(name)
            .ok_or_else(|| Error::new(format!("there is no buffer named '{name}'")))?;
        crate::image::encode_png(buffer)
    }

    fn find_buffer(&self, name: &str) -> Option<&Buffer> {
        self.buffers.iter().find(|buffer| buffer.name == name)
    }

    /// Checks the buffers against every rule under `Results`.
    pub fn check(&self) -> Result<(), Mismatch> {
        rule::check(&self.expectations, &self.buffers)
    }

    /// The description, with the buffers as they are now.
    pub fn to_yaml(&self) -> String {
        let mut document = self.document.clone();
        if let Value::Mapping(entries) = &mut document.value
            && let Some(entry) = entries.iter_mut().find(|entry| entry.key == "Buffers")
        {
            entry.value = Node::sequence(self.buffers.iter().map(Buffer::to_node));
        }
        document.to_document()
    }
}

/// Vulkan has one block of push constants, which all stages share.
fn read_push_constants(fields: &mut Fields) -> Result<Vec<u8>> {
    let mut block = Vec::new();
    fields.list("PushConstants", |fields| {
        fields.required::<Stage>("Stage")?;
        fields.list("Values", |fields| {
            let start = fields.bounded("Offset", 0..=MAXIMUM_PUSH_CONSTANT_OFFSET, None)? as usize;
            let bytes =
                fields.required::<Format>("Format")?.read_list(fields.required_node("Data")?)?;
            let end = start + bytes.len();
            block.resize(block.len().max(end), 0);
            block[start..end].copy_from_slice(&bytes);
            Ok(())
        })
    })?;
    Ok(block)
}
