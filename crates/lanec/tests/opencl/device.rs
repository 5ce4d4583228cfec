//! Runs kernels on the first OpenCL device.
#![expect(unsafe_code, reason = "OpenCL is a C library")]

use std::sync::{LazyLock, Mutex, PoisonError};

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE};
use opencl3::program::Program;

/// PoCL builds one program at a time anyway.
static CONTEXT: LazyLock<Mutex<Context>> = LazyLock::new(|| {
    let device =
        get_all_devices(CL_DEVICE_TYPE_ALL).ok().and_then(|devices| devices.first().copied());
    Mutex::new(
        Context::from_device(&Device::new(
            device.expect("PoCL is needed; scripts/test installs it"),
        ))
        .unwrap(),
    )
});

pub(crate) enum Code<'a> {
    Module(&'a [u8]),
    /// For the driver's own compiler, with its options.
    Source(&'a str, &'a str),
}

/// Runs a kernel whose arguments are one buffer and then `value`, if there is one, and reads the
/// buffer back.
pub(crate) fn run<T>(
    code: Code,
    name: &str,
    [items, group]: [usize; 2],
    words: &mut [u32],
    value: Option<&T>,
) {
    let context = CONTEXT.lock().unwrap_or_else(PoisonError::into_inner);
    let program = match code {
        Code::Module(module) => {
            Program::create_and_build_from_il(&context, module, "").map_err(String::from)
        }
        Code::Source(text, options) => {
            Program::create_and_build_from_source(&context, text, options)
        }
    };
    let kernel = Kernel::create(&program.unwrap_or_else(|log| panic!("{log}")), name).unwrap();
    let queue = CommandQueue::create_default_with_properties(&context, 0, 0).unwrap();
    // SAFETY: the buffer is as long as `words`, the read blocks, and the kernels take just these
    // arguments.
    unsafe {
        let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
        let buffer =
            Buffer::<u32>::create(&context, flags, words.len(), words.as_mut_ptr().cast()).unwrap();
        let mut launch = ExecuteKernel::new(&kernel);
        launch.set_arg(&buffer).set_global_work_size(items).set_local_work_size(group);
        if let Some(value) = value {
            launch.set_arg(value);
        }
        launch.enqueue_nd_range(&queue).unwrap();
        queue.enqueue_read_buffer(&buffer, 1, 0, words, &[]).unwrap();
    }
}
