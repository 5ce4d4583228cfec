//! Gives each element its rows and columns. Stages link by place, so these must be the places that
//! DXC gives.
//!
//! Each element takes the first place where it fits. A row holds one interpolation mode and one
//! width of scalar. From left to right it holds arbitrary values, system values, and generated
//! values. System values stay out of the rows of arrays. Clip and cull distances keep to two rows,
//! which they share with nothing.

use std::cmp::Reverse;

use lanec_source::Diagnostic;

use super::{Element, MOST_ROWS, Mode, Role};
use crate::Options;

const JOINED_ABOVE: u8 = 1;
const JOINED_BELOW: u8 = 2;

#[derive(Clone, Copy, Default)]
struct Row {
    /// The interpolation, and whether the scalars have 16 bits.
    format: Option<(Mode, bool)>,
    /// The rank of what takes each column.
    ranks: [Option<u8>; 4],
    /// The neighbours with which it is indexed as an array.
    joins: u8,
    are_joins_final: bool,
}

#[derive(Clone, Copy)]
struct Piece {
    role: Role,
    format: (Mode, bool),
    rows: u32,
    columns: u32,
}

impl Piece {
    fn rank(self) -> u8 {
        match self.role {
            Role::Arbitrary => 0,
            Role::Generated => 2,
            _ => 1,
        }
    }

    fn joins(self, row: u32) -> u8 {
        (if row > 0 { JOINED_ABOVE } else { 0 })
            | (if row + 1 < self.rows { JOINED_BELOW } else { 0 })
    }

    fn fits(self, row: &Row, joins: u8, column: u32) -> bool {
        let may_join = match self.role {
            Role::System | Role::Generated => row.joins == 0,
            Role::TessellationFactor => row.joins & !joins == 0,
            _ => true,
        };
        let is_in_order = (0..).zip(row.ranks).all(|(at, rank)| match rank {
            Some(rank) if at < column => rank <= self.rank(),
            Some(rank) => at >= column + self.columns && rank >= self.rank(),
            None => true,
        });
        let keeps_joins = !row.are_joins_final || joins & !row.joins == 0;
        may_join
            && keeps_joins
            && is_in_order
            && row.format.is_none_or(|format| format == self.format)
    }

    /// Takes the first place that it fits.
    fn place(self, rows: &mut [Row]) -> Option<(u32, u32)> {
        // An array of tessellation factors goes in the last column.
        let first_column =
            if self.role == Role::TessellationFactor && self.rows > 1 { 3 } else { 0 };
        let starts = 0..(rows.len() as u32 + 1).saturating_sub(self.rows);
        let (start, column) = starts
            .flat_map(|start| (first_column..=4 - self.columns).map(move |column| (start, column)))
            .find(|&(start, column)| {
                (0..self.rows)
                    .all(|at| self.fits(&rows[(start + at) as usize], self.joins(at), column))
            })?;
        for (at, row) in (0..self.rows).zip(&mut rows[start as usize..]) {
            row.format = Some(self.format);
            row.joins |= self.joins(at);
            row.are_joins_final |=
                matches!(self.role, Role::System | Role::Generated | Role::TessellationFactor);
            row.ranks[column as usize..][..self.columns as usize].fill(Some(self.rank()));
        }
        Some((start, column))
    }
}

#[derive(Default)]
struct Stream {
    rows: [Row; MOST_ROWS as usize],
    /// The two rows of distances, packed apart, and the real row of each.
    distances: [Row; 2],
    distance_rows: Vec<u32>,
}

impl Stream {
    /// The distances are packed among themselves first, and each row of those goes where it fits.
    /// An array needs both rows together.
    fn place_distances_tightly(&mut self, pieces: &[Piece]) -> Option<Vec<(u32, u32)>> {
        let place_all = |rows: &mut [Row]| {
            pieces.iter().map(|piece| piece.place(rows)).collect::<Option<Vec<_>>>()
        };
        if pieces.iter().any(|piece| piece.rows > 1) {
            let first = (0..self.rows.len() - 1)
                .find(|&at| place_all(&mut self.rows[at..][..2].to_vec()).is_some())?;
            let starts = place_all(&mut self.rows[first..][..2])?;
            return Some(
                starts.into_iter().map(|(row, column)| (first as u32 + row, column)).collect(),
            );
        }
        let starts = place_all(&mut self.distances)?;
        let mut origins = Vec::new();
        for Row { format, ranks, .. } in self.distances {
            let Some(format) = format else { break };
            let columns = ranks.iter().flatten().count() as u32;
            origins.push(
                Piece { role: Role::ClipOrCull, format, rows: 1, columns }.place(&mut self.rows)?,
            );
        }
        let moved =
            |(row, column): (u32, u32)| (origins[row as usize].0, origins[row as usize].1 + column);
        Some(starts.into_iter().map(moved).collect())
    }

    fn place_distance(&mut self, piece: Piece) -> Option<(u32, u32)> {
        let (row, column) = piece.place(&mut self.distances)?;
        let missing = (row + piece.rows).saturating_sub(self.distance_rows.len() as u32);
        if missing > 0 {
            let (start, _) = Piece { rows: missing, columns: 4, ..piece }.place(&mut self.rows)?;
            self.distance_rows.extend(start..start + missing);
        }
        let is_whole = piece.rows == 1 || self.distance_rows[0] + 1 == self.distance_rows[1];
        is_whole.then(|| (self.distance_rows[row as usize], column))
    }
}

/// `-pack-optimized` places the elements in this order.
fn tight_order(element: &Element) -> impl Ord + use<> {
    let group = match element.role {
        Role::Arbitrary | Role::System if element.columns == 4 => 0,
        Role::TessellationFactor if element.rows > 1 => 1,
        Role::Arbitrary => 2,
        Role::ClipOrCull => 4,
        Role::Generated => 5,
        _ => 3,
    };
    (group, element.interpolation as u8, Reverse(element.rows), Reverse(element.columns))
}

pub(super) fn pack(
    elements: &mut [Element],
    is_vertex_input: bool,
    options: &Options,
) -> Result<(), Box<Diagnostic>> {
    let mut order: Vec<&mut Element> = elements.iter_mut().collect();
    if options.pack_tightly && !is_vertex_input {
        order.sort_by_key(|element| tight_order(element));
    }
    let mut streams = <[Stream; 4]>::default();
    let mut next_row = 0;
    let piece_of = |element: &Element| {
        let format =
            (element.interpolation, options.native_16_bit_types && element.stored.bits() == 16);
        Piece { role: element.role, format, rows: element.rows, columns: element.columns }
    };
    let no_room = |it: &Element| {
        Diagnostic::error(it.span, format!("the signature has no room for `{}`", it.name))
    };
    for position in 0..order.len() {
        let element = &*order[position];
        let piece = piece_of(order[position]);
        let start = match (element.role, streams.get_mut(element.stream as usize)) {
            (Role::Unpacked | Role::Shadow(_), _) => continue,
            _ if element.start.is_some() => continue,
            (Role::Target, _) => Some((element.first_index, 0)),
            _ if is_vertex_input => {
                next_row += piece.rows;
                (next_row <= MOST_ROWS).then_some((next_row - piece.rows, 0))
            }
            (Role::ClipOrCull, Some(stream)) if options.pack_tightly => {
                let kind = (element.role, element.stream);
                let mut distances: Vec<_> =
                    order.iter_mut().filter(|it| (it.role, it.stream) == kind).collect();
                let pieces: Vec<Piece> = distances.iter().map(|it| piece_of(it)).collect();
                let starts =
                    stream.place_distances_tightly(&pieces).ok_or_else(|| no_room(distances[0]))?;
                distances
                    .iter_mut()
                    .zip(starts)
                    .for_each(|(distance, start)| distance.start = Some(start));
                continue;
            }
            (Role::ClipOrCull, Some(stream)) => stream.place_distance(piece),
            (_, stream) => stream.and_then(|stream| piece.place(&mut stream.rows)),
        };
        order[position].start = Some(start.ok_or_else(|| no_room(element))?);
    }
    Ok(())
}
