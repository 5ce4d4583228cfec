//! Tests of literals and constant arithmetic. The grammar is tested through the languages that use
//! it.

mod literals;
mod numbers;
