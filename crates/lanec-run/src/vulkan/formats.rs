//! Vulkan's names for a description's formats, and what the device can do with them.

use super::Device;
use crate::description::format::Format;
use crate::error::{Position, Result};
use ash::vk::{self, Format as F};

pub(super) fn vulkan_format(
    format: Format,
    channels: u32,
    position: Position,
) -> Result<vk::Format> {
    let by_channels: &[vk::Format] = match format {
        Format::Hex8 => &[F::R8_UINT, F::R8G8_UINT, F::R8G8B8_UINT, F::R8G8B8A8_UINT],
        Format::Hex16 | Format::UInt16 => {
            &[F::R16_UINT, F::R16G16_UINT, F::R16G16B16_UINT, F::R16G16B16A16_UINT]
        }
        Format::Hex32 | Format::UInt32 | Format::Bool => {
            &[F::R32_UINT, F::R32G32_UINT, F::R32G32B32_UINT, F::R32G32B32A32_UINT]
        }
        // SPIR-V has no other 64-bit formats, so a shader reads those as pairs of words, as in
        // Direct3D.
        Format::Hex64 | Format::UInt64 => &[F::R64_UINT, F::R32G32B32A32_UINT],
        Format::Int16 => &[F::R16_SINT, F::R16G16_SINT, F::R16G16B16_SINT, F::R16G16B16A16_SINT],
        Format::Int32 => &[F::R32_SINT, F::R32G32_SINT, F::R32G32B32_SINT, F::R32G32B32A32_SINT],
        Format::Int64 => &[F::R64_SINT, F::R32G32B32A32_UINT],
        Format::Float64 => &[F::R32G32_UINT, F::R32G32B32A32_UINT],
        Format::Float16 => {
            &[F::R16_SFLOAT, F::R16G16_SFLOAT, F::R16G16B16_SFLOAT, F::R16G16B16A16_SFLOAT]
        }
        Format::Float32 => {
            &[F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32_SFLOAT, F::R32G32B32A32_SFLOAT]
        }
        Format::Depth32 => &[F::D32_SFLOAT],
    };
    let found = by_channels.get(channels as usize - 1).copied();
    found.ok_or_else(|| {
        position.error(format!("Vulkan has no format for {channels} channels of {format:?}"))
    })
}

impl Device {
    /// The format, if buffers of it can serve as `feature`.
    pub(super) fn buffer_format(
        &self,
        format: Format,
        channels: u32,
        feature: vk::FormatFeatureFlags,
        position: Position,
    ) -> Result<vk::Format> {
        let format = vulkan_format(format, channels, position)?;
        // SAFETY: the adapter belongs to the instance.
        let properties = unsafe {
            self.instance.raw.get_physical_device_format_properties(self.adapter, format)
        };
        let message = format_args!("the device cannot use the format {format:?} for a {feature:?}");
        position.require(properties.buffer_features.contains(feature), message)?;
        Ok(format)
    }
}
