//! The Vulkan instance, and the errors that the validation layer reports to it.

use super::DeviceOptions;
use crate::error::{Error, Result};
use ash::ext::debug_utils;
use ash::khr::portability_enumeration;
use ash::vk;
use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, ThreadId};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
const CAPTURE_LAYER: &CStr = c"VK_LAYER_RENDERDOC_Capture";

/// The layer reports on the thread that made the call, which tells apart the runs that share a
/// device.
type Reports = Mutex<Vec<(ThreadId, String)>>;

pub(super) struct Instance {
    pub raw: ash::Instance,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    reports: Arc<Reports>,
    /// This keeps the loader's library open.
    entry: ash::Entry,
}

pub(super) fn no_driver(cause: impl std::fmt::Display) -> Error {
    Error::new(format!(
        "no Vulkan 1.3 driver was found ({cause}). Install your GPU's driver, or lavapipe, which needs no GPU: \
         `apt install libvulkan1 mesa-vulkan-drivers` on Debian and Ubuntu, or conda-forge's `libvulkan-loader` and \
         `mesa-lavapipe`"
    ))
}

/// lavapipe's compiled shaders call libm for 16-bit floats, and crash unless the process's global
/// symbols have it. A C++ program's always do, a Rust program's only by chance.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn expose_math_library() {
    use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};
    // SAFETY: libm is part of the C library that is running already. It is never closed again.
    let _ =
        unsafe { Library::open(Some("libm.so.6"), RTLD_LAZY | RTLD_GLOBAL) }.map(Library::into_raw);
}

fn enabled(names: [(bool, &CStr); 2]) -> Vec<*const c_char> {
    names.iter().filter(|each| each.0).map(|each| each.1.as_ptr()).collect()
}

impl Instance {
    pub(super) fn new(options: &DeviceOptions) -> Result<Self> {
        let &DeviceOptions { validation_layer, capture_layer, .. } = options;
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        expose_math_library();
        // SAFETY: this is the system's Vulkan loader, and `entry` outlives all that is made from
        // it.
        let entry = unsafe { ash::Entry::load() }.map_err(no_driver)?;
        let application = vk::ApplicationInfo::default()
            .application_name(c"lanec")
            .api_version(vk::API_VERSION_1_3);
        let layers =
            enabled([(capture_layer, CAPTURE_LAYER), (validation_layer, VALIDATION_LAYER)]);
        // SAFETY: the loader is open.
        let offered =
            unsafe { entry.enumerate_instance_extension_properties(None) }.map_err(no_driver)?;
        // The loader hides a driver that translates to another API, as MoltenVK does, unless it is
        // asked for those. RenderDoc refuses the request.
        let lists_portable = !capture_layer
            && offered
                .iter()
                .any(|each| each.extension_name_as_c_str() == Ok(portability_enumeration::NAME));
        let extensions = enabled([
            (validation_layer, debug_utils::NAME),
            (lists_portable, portability_enumeration::NAME),
        ]);
        let info = vk::InstanceCreateInfo::default()
            .flags(if lists_portable {
                vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR
            } else {
                Default::default()
            })
            .application_info(&application)
            .enabled_layer_names(&layers)
            .enabled_extension_names(&extensions);
        // SAFETY: all that `info` points to outlives the call.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(|result| match result {
            vk::Result::ERROR_LAYER_NOT_PRESENT if capture_layer => Error::new(
                "RenderDoc's layer for Vulkan cannot be loaded. Install RenderDoc, and register \
                 the layer with `renderdoccmd vulkanlayer --register --user`",
            ),
            vk::Result::ERROR_LAYER_NOT_PRESENT => Error::new(
                "Vulkan's validation layer cannot be loaded; Debian calls it `vulkan-validationlayers` and conda-forge \
                 `vulkan-validation-layers`",
            ),
            _ => no_driver(format_args!("{result:?}")),
        })?;
        let mut instance = Self { raw, messenger: None, reports: Arc::default(), entry };
        if validation_layer {
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
                .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
                .pfn_user_callback(Some(record_report))
                .user_data(Arc::as_ptr(&instance.reports).cast_mut().cast());
            // SAFETY: the extension is enabled, and `reports` is dropped after the messenger.
            instance.messenger =
                Some(unsafe { instance.debug_utils().create_debug_utils_messenger(&info, None) }?);
        }
        Ok(instance)
    }

    fn debug_utils(&self) -> debug_utils::Instance {
        debug_utils::Instance::new(&self.entry, &self.raw)
    }

    /// Fails with what the layer has reported on this thread since the last call.
    pub(super) fn take_validation_errors(&self) -> Result<()> {
        let mut reports = self.reports.lock().unwrap_or_else(PoisonError::into_inner);
        let own = reports.extract_if(.., |(thread, _)| *thread == thread::current().id());
        let messages: Vec<_> = own.map(|(_, message)| message).collect();
        if messages.is_empty() {
            Ok(())
        } else {
            Err(Error::new(format!("the validation layer reports: {}", messages.join("\n"))))
        }
    }
}

unsafe extern "system" fn record_report(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    reports: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and `reports` is the pointer that `Instance::new`
    // registered.
    let (message, reports) = unsafe { ((*data).message_as_c_str(), &*reports.cast::<Reports>()) };
    let report =
        (thread::current().id(), message.unwrap_or_default().to_string_lossy().into_owned());
    reports.lock().unwrap_or_else(PoisonError::into_inner).push(report);
    vk::FALSE
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the device that owns this instance has destroyed itself already.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
