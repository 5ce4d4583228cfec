//! Internal to lanec: the HLSL front end.
#![forbid(unsafe_code)]

pub mod ast;
pub mod parse;
