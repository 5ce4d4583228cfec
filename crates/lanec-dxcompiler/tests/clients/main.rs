//! The library as its clients meet it: C++ programs built on DXC's own headers, and others'
//! bindings.
//!
//! Where a test has no expected text, DXC's own library gives it.

mod debugging;
mod interfaces;
mod outside;
mod reflection;
mod support;
mod windows;
