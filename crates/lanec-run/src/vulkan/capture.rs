//! Records what a device does, through RenderDoc's API for applications:
//! <https://renderdoc.org/docs/in_application_api.html>.

use crate::error::{Error, Result};
use renderdoc_sys::{RENDERDOC_API_1_1_2, eRENDERDOC_API_Version_1_1_2, pRENDERDOC_GetAPI};
use std::ffi::CString;
use std::fmt::Display;
use std::ptr::null_mut;

const LIBRARY: &str = if cfg!(windows) { "renderdoc.dll" } else { "librenderdoc.so" };

fn failure(cause: impl Display) -> Error {
    Error::new(format!("RenderDoc made no capture: {cause}"))
}

/// Gives the bytes of a capture of `work`. The process's one device must have RenderDoc's layer.
pub(crate) fn capture(work: impl FnOnce() -> Result<()>) -> Result<Vec<u8>> {
    // SAFETY: the Vulkan loader has opened this library already, as a layer.
    let library = unsafe { libloading::Library::new(LIBRARY) }.map_err(failure)?;
    let mut table = null_mut();
    // SAFETY: the symbol has the type that RenderDoc's header gives it, and the table lives as long
    // as the library.
    let api = unsafe {
        let get = library.get::<pRENDERDOC_GetAPI>(b"RENDERDOC_GetAPI").map_err(failure)?;
        get.map(|get| get(eRENDERDOC_API_Version_1_1_2, &mut table));
        table.cast::<RENDERDOC_API_1_1_2>().as_ref()
    };
    // SAFETY: the members of the union are two names for one function.
    let set_path = api.and_then(|api| unsafe { api.__bindgen_anon_2.SetCaptureFilePathTemplate });
    let bounds = api.and_then(|api| api.StartFrameCapture.zip(api.EndFrameCapture));
    let (set_path, (start, end)) = set_path.zip(bounds).ok_or_else(|| failure("it is too old"))?;

    // RenderDoc chooses the name of the file, so it gets a folder to itself.
    let folder = tempfile::tempdir().map_err(failure)?;
    let stem = folder.path().join("run").into_os_string().into_encoded_bytes();
    let stem = CString::new(stem).map_err(failure)?;
    // SAFETY: RenderDoc copies the path, and takes null pointers for any device and any window.
    unsafe {
        set_path(stem.as_ptr());
        start(null_mut(), null_mut());
    }
    let outcome = work();
    // SAFETY: the capture has been started.
    unsafe { end(null_mut(), null_mut()) };
    outcome?;
    let file = std::fs::read_dir(&folder).map_err(failure)?.next();
    let file = file.ok_or_else(|| failure("it wrote no file"))?.map_err(failure)?;
    std::fs::read(file.path()).map_err(failure)
}
