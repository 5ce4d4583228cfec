//! Chooses an adapter and opens it.

use super::features::Features;
use super::instance::{Instance, no_driver};
use crate::error::{Error, Result};
use ash::vk;
use std::ffi::CStr;
use std::sync::Mutex;

/// Which device to open, and how.
#[derive(Clone, Debug, Default)]
pub struct DeviceOptions {
    /// Runs under Vulkan's validation layer, whose errors then fail a run.
    pub validation_layer: bool,
    /// Runs under RenderDoc's layer, which hides the extensions that it does not know.
    pub capture_layer: bool,
    /// A regular expression that the device's name must match somewhere, in either letter case.
    pub adapter: Option<String>,
}

/// An open Vulkan device. Many threads may run pipelines on it at once.
pub struct Device {
    pub(super) raw: ash::Device,
    pub(super) adapter: vk::PhysicalDevice,
    pub(super) queue: Mutex<vk::Queue>,
    pub(super) queue_family: u32,
    pub(super) limits: vk::PhysicalDeviceLimits,
    pub(super) memory: vk::PhysicalDeviceMemoryProperties,
    extensions: Vec<&'static CStr>,
    name: String,
    pub(super) instance: Instance,
}

struct Adapter {
    handle: vk::PhysicalDevice,
    name: String,
    limits: vk::PhysicalDeviceLimits,
    queue_family: u32,
}

impl Device {
    /// Opens the first suitable device that the Vulkan loader lists.
    pub fn open(options: &DeviceOptions) -> Result<Self> {
        let instance = Instance::new(options)?;
        let Adapter { handle: adapter, name, limits, queue_family } =
            choose_adapter(&instance.raw, options)?;
        let Features { extensions, mut structures } = Features::of(&instance.raw, adapter)?;
        // SAFETY: the adapter belongs to the instance.
        let (core_features, memory) = unsafe {
            (
                instance.raw.get_physical_device_features(adapter),
                instance.raw.get_physical_device_memory_properties(adapter),
            )
        };
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(queue_family)
            .queue_priorities(&[1.0])];
        let extension_names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extension_names)
            .enabled_features(&core_features);
        for structure in &mut structures {
            info = info.push_next(&mut **structure);
        }
        // SAFETY: `info` asks only for what the adapter offers, and for the one queue that is then
        // fetched.
        let (queue, raw) = unsafe {
            let raw = instance.raw.create_device(adapter, &info, None)?;
            (Mutex::new(raw.get_device_queue(queue_family, 0)), raw)
        };
        let device =
            Self { raw, adapter, queue, queue_family, limits, memory, extensions, name, instance };
        device.instance.take_validation_errors()?;
        Ok(device)
    }

    /// The name that the driver gives the device.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn require_extension(&self, extension: &CStr) -> Result<()> {
        if self.extensions.contains(&extension) {
            return Ok(());
        }
        Err(Error::new(format!(
            "this pipeline needs {}, which {} lacks",
            extension.to_string_lossy(),
            self.name
        )))
    }

    /// The properties that belong to `extension`, which the device must have.
    pub(super) fn properties<T: vk::ExtendsPhysicalDeviceProperties2 + Default>(
        &self,
        extension: &CStr,
    ) -> Result<T> {
        self.require_extension(extension)?;
        let mut structure = T::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut structure);
        // SAFETY: the adapter offers the structure's extension.
        unsafe { self.instance.raw.get_physical_device_properties2(self.adapter, &mut properties) };
        Ok(structure)
    }
}

fn choose_adapter(instance: &ash::Instance, options: &DeviceOptions) -> Result<Adapter> {
    let pattern = options.adapter.as_deref().unwrap_or_default();
    // RenderDoc passes off a device as one of 1.2 if it cannot replay the addresses of buffers.
    let version = if options.capture_layer { vk::API_VERSION_1_2 } else { vk::API_VERSION_1_3 };
    let filter = regex_lite::RegexBuilder::new(pattern).case_insensitive(true).build();
    let filter = filter
        .map_err(|cause| Error::new(format!("'{pattern}' is not a regular expression: {cause}")))?;
    let mut names = Vec::new();
    // SAFETY: the instance is alive.
    let handles = unsafe { instance.enumerate_physical_devices() };
    for handle in handles.map_err(|result| no_driver(format_args!("{result:?}")))? {
        // SAFETY: the instance has just listed this adapter.
        let (properties, families) = unsafe {
            (
                instance.get_physical_device_properties(handle),
                instance.get_physical_device_queue_family_properties(handle),
            )
        };
        let wanted = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        if let Some(queue_family) =
            families.iter().position(|family| family.queue_flags.contains(wanted))
            && properties.api_version >= version
        {
            let name = properties
                .device_name_as_c_str()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            if filter.is_match(&name) {
                return Ok(Adapter {
                    handle,
                    name,
                    limits: properties.limits,
                    queue_family: queue_family as u32,
                });
            }
            names.push(name);
        }
    }
    if names.is_empty() {
        return Err(no_driver("the loader lists no such device"));
    }
    Err(Error::new(format!("no device matches '{pattern}'; the devices are: {}", names.join(", "))))
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: sessions borrow the device, so all have ended and freed their objects.
        unsafe { self.raw.destroy_device(None) };
    }
}
