//! The rows, one file for each family. Where a SPIR-V instruction fits several, the first is taken.

mod arithmetic;
mod groups;
mod images;
mod memory;
mod motion_estimation;
mod queues;

use crate::row::Row;

const FAMILIES: [&[Row]; 6] = [
    arithmetic::ROWS,
    groups::ROWS,
    images::ROWS,
    memory::ROWS,
    queues::ROWS,
    motion_estimation::ROWS,
];

/// A row's number is its family's times this, plus its place in the family.
const FAMILY_SIZE: u32 = 1000;

pub(crate) fn rows() -> impl Iterator<Item = (u32, &'static Row)> {
    (0..).zip(FAMILIES).flat_map(|(family, rows)| (family * FAMILY_SIZE..).zip(rows))
}

pub(crate) fn row_at(number: u32) -> Option<&'static Row> {
    FAMILIES.get((number / FAMILY_SIZE) as usize)?.get((number % FAMILY_SIZE) as usize)
}
