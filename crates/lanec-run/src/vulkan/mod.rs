//! Runs a description on a Vulkan device. The loader is opened at run time, never linked.
//!
//! Every `unsafe` block here is a Vulkan call, and all rest on three things. A [`Session`] owns
//! each object of a run and outlives the device's work on it. Sizes and indices were checked when
//! the description was read. And the shaders' descriptors were compared with the description. That
//! the SPIR-V itself is valid is the caller's affair, as it is with any driver.

mod acceleration;
#[cfg(feature = "cli")]
pub(crate) mod capture;
mod descriptors;
mod device;
mod features;
mod formats;
mod instance;
mod memory;
mod raster;
mod ray_tracing;
mod resources;
mod session;
mod stages;
mod texture;

pub use device::{Device, DeviceOptions};

use crate::description::{Pipeline, Work};
use crate::error::{Error, Result};
use crate::interface::Shader;
use ash::vk;
use session::Session;

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        Error::new(format!("the Vulkan driver failed with {result:?}: {result}"))
    }
}

impl Device {
    /// Runs the pipeline and leaves the results in its buffers. `shaders` holds a valid SPIR-V
    /// module for each of [`Pipeline::shaders`], or one for all of them.
    pub fn run(&self, pipeline: &mut Pipeline, shaders: &[&[u8]]) -> Result<()> {
        pipeline.check_module_count(shaders.len())?;
        let modules = shaders.iter().cycle().zip(&pipeline.shaders);
        let shaders = modules
            .map(|(code, description)| Shader::read(code, description))
            .collect::<Result<Vec<_>>>()?;
        let outcome = Session::new(self).and_then(|session| session.run(pipeline, &shaders));
        // The validation layer's messages say more than the driver's error code, so they come
        // first.
        self.instance.take_validation_errors().and(outcome)
    }
}

impl Session<'_> {
    fn run(mut self, pipeline: &mut Pipeline, shaders: &[Shader]) -> Result<()> {
        let bindings = self.create_resources(pipeline, shaders)?;
        let layout = self.bind_descriptors(pipeline, &bindings)?;
        let stages = self.create_stages(pipeline, shaders)?;
        self.device.instance.take_validation_errors()?;
        self.barrier();
        stages::with_create_infos(&stages, |stages| match &pipeline.work {
            Work::Compute => self.dispatch(pipeline, stages[0], layout),
            Work::Raster(raster) => self.draw(pipeline, raster, stages, layout),
            Work::RayTracing(tracing) => self.trace_rays(pipeline, tracing, stages, layout),
        })?;
        self.finish(pipeline)
    }

    fn dispatch(
        &mut self,
        pipeline: &Pipeline,
        stage: vk::PipelineShaderStageCreateInfo,
        layout: vk::PipelineLayout,
    ) -> Result<()> {
        let [x, y, z] =
            dispatch_size(pipeline, self.device.limits.max_compute_work_group_count, u32::MAX)?;
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        // SAFETY: the stage and the layout are this session's, and agree.
        let created =
            unsafe { self.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        self.bind_pipeline(created, vk::PipelineBindPoint::COMPUTE)?;
        // SAFETY: a pipeline and its descriptors are bound, and the size is within the limits.
        unsafe { self.raw.cmd_dispatch(self.commands, x, y, z) };
        Ok(())
    }
}

/// The size of the dispatch, if it is within the device's limits for each side and for their
/// product.
fn dispatch_size(pipeline: &Pipeline, side_limits: [u32; 3], total_limit: u32) -> Result<[u32; 3]> {
    let size = pipeline.dispatch_size;
    let fits = size.iter().zip(side_limits).all(|(&side, limit)| side <= limit)
        && size.into_iter().map(u128::from).product::<u128>() <= total_limit.into();
    let message = format_args!(
        "DispatchGroupCount exceeds the device's limit of {side_limits:?}, {total_limit} in all"
    );
    pipeline.dispatch_position.require(fits, message)?;
    Ok(size)
}
