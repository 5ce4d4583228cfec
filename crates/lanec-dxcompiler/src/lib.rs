//! lanec as `libdxcompiler.so` or `dxcompiler.dll`, for programs that call DXC as a library.
//!
//! Each module implements some interfaces of DXC's `dxcapi.h` over the `lanec` crate, and `com`
//! holds the mechanism that they share. `docs/switching-from-dxc.md` lists what is left out.
#![expect(unsafe_code, reason = "this crate meets C++")]

mod arguments;
mod blob;
mod com;
mod compiler;
mod containers;
mod ids;
mod includes;
mod pdb;
mod reflection;
mod result;
mod shared_compiler;
mod text;
mod utils;
mod validator;
mod version;

use std::sync::{Mutex, MutexGuard, PoisonError};

use self::com::{Answer, AnyAllocator, Com, HResult, Out, Status};
use self::ids::Guid;

#[unsafe(export_name = "DxcCreateInstance")]
extern "system" fn create_instance(
    class: Option<&Guid>,
    interface: Option<&Guid>,
    object: Out<Option<Com>>,
) -> HResult {
    let status = lanec_ffi::guarded(|| object.fill(|| create(class)?.query(interface)));
    status.map_or(Status::AFTER_PANIC, Status::into_raw)
}

/// The allocator is not used: every object frees its own memory.
#[unsafe(export_name = "DxcCreateInstance2")]
extern "system" fn create_instance_with_allocator(
    _allocator: Option<&AnyAllocator>,
    class: Option<&Guid>,
    interface: Option<&Guid>,
    object: Out<Option<Com>>,
) -> HResult {
    create_instance(class, interface, object)
}

fn create(class: Option<&Guid>) -> Status<Com> {
    Ok(match *class.ok_or(HResult::INVALID_ARGUMENT)? {
        ids::COMPILER_CLASS => compiler::Compiler::create(),
        ids::COMPILER_ARGUMENTS_CLASS => arguments::Arguments::create(Vec::new()),
        ids::CONTAINER_BUILDER_CLASS => containers::ContainerBuilder::create(),
        ids::CONTAINER_REFLECTION_CLASS => containers::ContainerReader::create(),
        ids::PDB_UTILS_CLASS => pdb::PdbReader::create(),
        ids::UTILS_CLASS => utils::Utils::create(),
        ids::VALIDATOR_CLASS => validator::Validator::create(),
        _ => return Err(HResult::NO_INTERFACE),
    })
}

/// No lock guards a value that a panic could leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
