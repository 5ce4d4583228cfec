//! The rows, one file for each family. Where a SPIR-V instruction fits several, the first is taken.

mod amdgcn;
mod arithmetic;
pub(crate) mod clang;
mod groups;
mod images;
mod memory;
mod motion_estimation;
mod queues;

use std::ops::Range;

use crate::row::Row;

const FAMILIES: [&[Row]; 8] = [
    arithmetic::ROWS,
    groups::ROWS,
    images::ROWS,
    memory::ROWS,
    queues::ROWS,
    motion_estimation::ROWS,
    clang::ROWS,
    amdgcn::ROWS,
];

/// The families before this one are OpenCL's. The others have neither mangled names nor forms in
/// SPIR-V, and each of their rows becomes plain IR.
const FIRST_OF_CLANG: u32 = 6;

/// A row's number is its family's times this, plus its place in the family.
const FAMILY_SIZE: u32 = 1000;

pub(crate) fn rows() -> impl Iterator<Item = (u32, &'static Row)> {
    rows_of(0..FIRST_OF_CLANG)
}

pub(crate) fn rows_of_clang() -> impl Iterator<Item = (u32, &'static Row)> {
    rows_of(FIRST_OF_CLANG..FAMILIES.len() as u32)
}

fn rows_of(families: Range<u32>) -> impl Iterator<Item = (u32, &'static Row)> {
    families.flat_map(|family| (family * FAMILY_SIZE..).zip(FAMILIES[family as usize]))
}

pub(crate) fn row_at(number: u32) -> Option<&'static Row> {
    FAMILIES.get((number / FAMILY_SIZE) as usize)?.get((number % FAMILY_SIZE) as usize)
}
