//! A safe layer over the part of libLLVM's C API that lanec calls.

mod api;
mod machine;
mod module;
mod process;

pub(crate) use api::Api;
pub(crate) use machine::Machine;
pub(crate) use module::{Context, Module};
pub(crate) use process::{Entry, guard_exit, isolated};
