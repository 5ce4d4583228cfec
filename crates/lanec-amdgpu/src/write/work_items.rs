//! IDs and sizes, from registers and from the hidden arguments of code object version 5.

use lanec_ir::{Builtin, Operation};
use lanec_llvm::write::{Operand, Writer};

use super::kernels::{group_limit, has_uniform_groups};

// Offsets among the hidden arguments. All but the last have a field for each axis.
const WHOLE_GROUP_COUNT: usize = 0;
const GROUP_SIZE: usize = 12;
const LAST_GROUP_SIZE: usize = 18;
const GLOBAL_OFFSET: usize = 40;
const DIMENSIONS: usize = 64;

const AXES: [char; 3] = ['x', 'y', 'z'];

pub(super) fn builtin(writer: &mut Writer, operation: &Operation, lanes: u32) -> Option<Operand> {
    let (builtin, types) = (operation.builtin(), &writer.module.types);
    let (ty, mut grid) = (writer.ty(types.component_type(operation.ty)), Grid { writer, lanes });
    let parts = (0..types.components(operation.ty) as usize).map(|axis| {
        let value = grid.value(builtin, axis)?;
        Some(grid.writer.cast("trunc", &value, &ty))
    });
    let mut parts: Vec<Operand> = parts.collect::<Option<_>>()?;
    if parts.len() == 1 { parts.pop() } else { Some(writer.vector(&parts)) }
}

/// Counts the lanes below this one.
pub(super) fn lane_index(writer: &mut Writer, lanes: u32) -> Operand {
    let all = Operand::new("i32", -1);
    let index = writer.call("i32", "llvm.amdgcn.mbcnt.lo", &[all.clone(), Operand::new("i32", 0)]);
    if lanes == 64 { writer.call("i32", "llvm.amdgcn.mbcnt.hi", &[all, index]) } else { index }
}

/// Works in `i64`. LLVM narrows what the ranges allow, and drops the axes that are unused.
struct Grid<'w, 'm> {
    writer: &'w mut Writer<'m>,
    lanes: u32,
}

impl Grid<'_, '_> {
    fn widened(&mut self, value: Operand, range: Option<(u64, u64)>) -> Operand {
        if let Some((least, beyond)) = range {
            self.writer.attach("range", format!("{0} {least}, {0} {beyond}", value.ty));
        }
        self.writer.cast("zext", &value, "i64")
    }

    fn hidden(
        &mut self,
        field: usize,
        bytes: usize,
        axis: usize,
        range: Option<(u64, u64)>,
    ) -> Operand {
        let (ty, offset) = (format!("i{}", 8 * bytes), field + bytes * axis);
        let base = self.writer.call("ptr addrspace(4)", "llvm.amdgcn.implicitarg.ptr", &[]);
        let address = self
            .writer
            .emit(&base.ty, format_args!("getelementptr inbounds i8, {base}, i64 {offset}"));
        let alignment = 1 << (offset | 8).trailing_zeros();
        let value = self.writer.emit(&ty, format_args!("load {ty}, {address}, align {alignment}"));
        self.writer.attach("invariant.load", String::new());
        self.widened(value, range)
    }

    /// `first * second + third`
    fn combined(
        &mut self,
        first: &Operand,
        second: Builtin,
        third: Operand,
        axis: usize,
    ) -> Option<Operand> {
        let second = self.value(second, axis)?;
        let product = self.writer.binary("mul nuw", first, second.text);
        Some(self.writer.binary("add nuw", &product, third.text))
    }

    fn last_group_size(&mut self, axis: usize) -> Operand {
        match self.writer.entry.is_some_and(has_uniform_groups) {
            true => Operand::new("i64", 0),
            false => self.hidden(LAST_GROUP_SIZE, 2, axis, None),
        }
    }

    fn id_without_offset(&mut self, axis: usize) -> Option<Operand> {
        let (group, local) =
            (self.value(Builtin::GroupId, axis)?, self.value(Builtin::LocalId, axis)?);
        self.combined(&group, Builtin::EnqueuedGroupSize, local, axis)
    }

    fn linear(
        &mut self,
        size: Builtin,
        id: fn(&mut Self, usize) -> Option<Operand>,
    ) -> Option<Operand> {
        let outermost = id(self, 2)?;
        [1, 0].into_iter().try_fold(outermost, |outer, axis| {
            let inner = id(self, axis)?;
            self.combined(&outer, size, inner, axis)
        })
    }

    fn volume(&mut self, size: Builtin) -> Option<Operand> {
        (0..3).try_fold(Operand::new("i64", 1), |volume, axis| {
            self.combined(&volume, size, Operand::new("i64", 0), axis)
        })
    }

    fn value(&mut self, builtin: Builtin, axis: usize) -> Option<Operand> {
        let (entry, is_shader) = (self.writer.entry, self.writer.module.has_logical_pointers());
        let fixed_size =
            entry.and_then(|entry| entry.modes.group_size).map(|size| u64::from(size[axis]));
        let (most, lanes) =
            (fixed_size.unwrap_or_else(|| group_limit(entry)), Operand::new("i64", self.lanes));
        Some(match builtin {
            Builtin::LocalId => {
                let id = self.writer.call(
                    "i32",
                    &format!("llvm.amdgcn.workitem.id.{}", AXES[axis]),
                    &[],
                );
                self.widened(id, Some((0, most)))
            }
            Builtin::GroupId => {
                let id = self.writer.call(
                    "i32",
                    &format!("llvm.amdgcn.workgroup.id.{}", AXES[axis]),
                    &[],
                );
                self.widened(id, None)
            }
            Builtin::EnqueuedGroupSize if fixed_size.is_some() => Operand::new("i64", most),
            Builtin::EnqueuedGroupSize => self.hidden(GROUP_SIZE, 2, axis, Some((1, most + 1))),
            Builtin::GroupSize if entry.is_some_and(has_uniform_groups) => {
                self.value(Builtin::EnqueuedGroupSize, axis)?
            }
            Builtin::GroupSize => {
                let (id, count) = (
                    self.value(Builtin::GroupId, axis)?,
                    self.hidden(WHOLE_GROUP_COUNT, 4, axis, None),
                );
                let (whole, last) =
                    (self.value(Builtin::EnqueuedGroupSize, axis)?, self.last_group_size(axis));
                let is_whole =
                    self.writer.emit("i1", format_args!("icmp ult {id}, {}", count.text));
                self.writer.select(&is_whole, &whole, last.text)
            }
            Builtin::GroupCount => {
                let (count, last) =
                    (self.hidden(WHOLE_GROUP_COUNT, 4, axis, None), self.last_group_size(axis));
                let extra =
                    self.writer.call("i64", "llvm.umin.i64", &[last, Operand::new("i64", 1)]);
                self.writer.binary("add nuw", &count, extra.text)
            }
            Builtin::GlobalSize => {
                let (count, last) =
                    (self.hidden(WHOLE_GROUP_COUNT, 4, axis, None), self.last_group_size(axis));
                self.combined(&count, Builtin::EnqueuedGroupSize, last, axis)?
            }
            Builtin::GlobalOffset if is_shader => Operand::new("i64", 0),
            Builtin::GlobalOffset => self.hidden(GLOBAL_OFFSET, 8, axis, None),
            Builtin::GlobalId => {
                let (id, offset) =
                    (self.id_without_offset(axis)?, self.value(Builtin::GlobalOffset, axis)?);
                self.writer.binary("add", &id, offset.text)
            }
            Builtin::Dimensions => self.hidden(DIMENSIONS, 2, 0, Some((1, 4))),
            Builtin::LocalIndex => {
                self.linear(Builtin::GroupSize, |grid, axis| grid.value(Builtin::LocalId, axis))?
            }
            Builtin::GlobalIndex => self.linear(Builtin::GlobalSize, Self::id_without_offset)?,
            Builtin::LaneIndex => {
                let index = lane_index(self.writer, self.lanes);
                self.widened(index, Some((0, self.lanes.into())))
            }
            Builtin::LaneCount | Builtin::MaxLaneCount if is_shader => lanes,
            // A kernel's sub-group has only the lanes that its group fills.
            Builtin::MaxLaneCount => {
                let volume = self.volume(Builtin::EnqueuedGroupSize)?;
                self.writer.call("i64", "llvm.umin.i64", &[volume, lanes])
            }
            Builtin::LaneCount => {
                let (volume, index) =
                    (self.volume(Builtin::GroupSize)?, self.value(Builtin::LocalIndex, 0)?);
                let before = self.writer.binary("and", &index, -i64::from(self.lanes));
                let rest = self.writer.binary("sub", &volume, before.text);
                self.writer.call("i64", "llvm.umin.i64", &[rest, lanes])
            }
            Builtin::WaveIndex => {
                let index = self.value(Builtin::LocalIndex, 0)?;
                self.writer.binary("udiv", &index, self.lanes)
            }
            Builtin::WaveCount | Builtin::EnqueuedWaveCount => {
                let volume = self.volume(if builtin == Builtin::WaveCount {
                    Builtin::GroupSize
                } else {
                    Builtin::EnqueuedGroupSize
                })?;
                let rounded = self.writer.binary("add", &volume, self.lanes - 1);
                self.writer.binary("udiv", &rounded, self.lanes)
            }
            _ => return None,
        })
    }
}
