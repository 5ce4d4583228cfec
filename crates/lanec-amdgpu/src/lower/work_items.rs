//! IDs and sizes, from registers and from the hidden arguments of code object versions 5 and 6:
//! <https://llvm.org/docs/AMDGPUUsage.html#code-object-v5-metadata>. Version 4 hides only the
//! offsets, and has the sizes in the packet that asked for the dispatch.

use lanec_ir::{
    AddressSpace, Builder, Builtin, EntryPoint, Facts, Flags, Op, Operation, Stage, Type, Value,
    Values,
};

use crate::Target;

// Offsets among the hidden arguments. All but the last have a field for each axis.
const WHOLE_GROUP_COUNT: u32 = 0;
const GROUP_SIZE: u32 = 12;
const LAST_GROUP_SIZE: u32 = 18;
const GLOBAL_OFFSET: u32 = 40;
const DIMENSIONS: u32 = 64;

// Offsets in the packet.
const PACKET_DIMENSIONS: u32 = 2;
const PACKET_GROUP_SIZE: u32 = 4;
const PACKET_GRID_SIZE: u32 = 12;

const AXES: [char; 3] = ['x', 'y', 'z'];

/// What ROCm's OpenCL allows a kernel that names no size.
const DEFAULT_GROUP_LIMIT: u64 = 256;
pub(crate) const GROUP_LIMIT: u64 = 1024;

/// What is known of the dispatches that run a function.
#[derive(Clone, Copy)]
pub(crate) struct Dispatch {
    fixed_size: Option<[u32; 3]>,
    /// The most invocations in a group.
    pub(crate) group_limit: u64,
    /// Whether the last group along each axis is as large as the others.
    pub(crate) has_uniform_groups: bool,
    pub(crate) lanes: u32,
    has_sizes_in_packet: bool,
    /// Whether each four lanes take the IDs of a square, where the machine gives them those of a row.
    pub(super) has_square_quads: bool,
    /// Whether the code may end up in a kernel whose groups have one lane. LLVM takes every value
    /// there to be uniform, even in whole-wave mode, and so drops the reads of other lanes.
    pub(super) may_run_alone: bool,
}

impl Dispatch {
    /// Without an entry point, the result holds for any dispatch.
    pub(crate) fn new(entry: Option<&EntryPoint>, target: &Target) -> Dispatch {
        let lanes = target.wave_size() as u32;
        let has_sizes_in_packet = target.code_object_version() == 4;
        let Some(EntryPoint { modes, stage, .. }) = entry else {
            return Dispatch {
                fixed_size: None,
                group_limit: GROUP_LIMIT,
                has_uniform_groups: false,
                lanes,
                has_sizes_in_packet,
                has_square_quads: false,
                may_run_alone: false,
            };
        };
        let volume = |size: [u32; 3]| size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        let named = modes.limits.invocations.map(|(_, greatest)| greatest.into());
        Dispatch {
            fixed_size: modes.group_size,
            group_limit: modes.group_size.map(volume).or(named).unwrap_or(DEFAULT_GROUP_LIMIT),
            has_uniform_groups: modes.has_uniform_groups || *stage != Stage::Kernel,
            lanes,
            has_sizes_in_packet,
            has_square_quads: false,
            may_run_alone: false,
        }
    }

    /// The value of a built-in variable, as a scalar or a vector of integers.
    pub(super) fn builtin(
        self,
        builder: &mut Builder,
        builtin: Builtin,
        ty: Type,
    ) -> Option<Value> {
        let scalar = builder.module.types.component_type(ty);
        let components = (0..builder.module.types.components(ty) as usize).map(|axis| {
            let value = Grid { builder, dispatch: self }.value(builtin, axis)?;
            Some(builder.resize(value, scalar, false))
        });
        let components: Values = components.collect::<Option<_>>()?;
        Some(builder.vector(&components))
    }
}

/// Computes IDs and sizes as `i64`. LLVM narrows them where their ranges allow.
struct Grid<'b, 'm> {
    builder: &'b mut Builder<'m>,
    dispatch: Dispatch,
}

impl Grid<'_, '_> {
    fn number(&mut self, number: u64) -> Value {
        self.builder.int(Type::I64, number)
    }

    /// Notes a value's range, and extends it to 64 bits.
    fn widened(&mut self, value: Value, range: Option<(u64, u64)>) -> Value {
        self.builder.function[value].facts =
            self.builder.module.intern_facts(Facts { range, ..Facts::default() });
        self.builder.resize(value, Type::I64, false)
    }

    fn uniform_register(&mut self, name: &str, ty: Type) -> Value {
        let value = self.builder.intrinsic(Op::Intrinsic, name, ty, &[]);
        self.builder.function[value].flags |= Flags::UNIFORM;
        value
    }

    fn hidden(&mut self, field: u32, ty: Type, axis: usize, range: Option<(u64, u64)>) -> Value {
        self.field("amdgcn.implicitarg.ptr", field, ty, axis, range)
    }

    fn in_packet(&mut self, field: u32, ty: Type, axis: usize, range: Option<(u64, u64)>) -> Value {
        self.field("amdgcn.dispatch.ptr", field, ty, axis, range)
    }

    /// `base` names the intrinsic that gives the address of the fields.
    fn field(
        &mut self,
        base: &str,
        field: u32,
        ty: Type,
        axis: usize,
        range: Option<(u64, u64)>,
    ) -> Value {
        let offset = field + ty.bits() / 8 * axis as u32;
        let pointer = self.builder.module.types.pointer(AddressSpace::Constant);
        let operands = [self.uniform_register(base, pointer), self.number(offset.into())];
        let step = Operation::new(Op::Offset, pointer).with_accessed_type(Type::I8);
        let address = self.builder.instruction(step.with_flags(Flags::IN_BOUNDS), &operands);
        let load = Operation::new(Op::Load, ty).with_alignment(1 << (offset | 8).trailing_zeros());
        let value = self.builder.instruction(load.with_flags(Flags::INVARIANT), &[address]);
        self.widened(value, range)
    }

    fn without_wrap(&mut self, op: Op, left: Value, right: Value) -> Value {
        let operation = Operation::new(op, Type::I64).with_flags(Flags::NO_UNSIGNED_WRAP);
        self.builder.instruction(operation, &[left, right])
    }

    /// `count * size + rest`
    fn combined(&mut self, count: Value, size: Builtin, rest: Value, axis: usize) -> Option<Value> {
        let size = self.value(size, axis)?;
        let product = self.without_wrap(Op::Multiply, count, size);
        Some(self.without_wrap(Op::Add, product, rest))
    }

    /// How many whole groups lie along an axis, and the size of the smaller one after them, or 0.
    fn groups(&mut self, axis: usize) -> [Value; 2] {
        if self.dispatch.has_sizes_in_packet {
            let items = self.in_packet(PACKET_GRID_SIZE, Type::I32, axis, None);
            let size = self.in_packet(PACKET_GROUP_SIZE, Type::I16, axis, None);
            return [Op::UnsignedDivide, Op::UnsignedRemainder]
                .map(|op| self.builder.binary(op, items, size));
        }
        let count = self.hidden(WHOLE_GROUP_COUNT, Type::I32, axis, None);
        match self.dispatch.has_uniform_groups {
            true => [count, self.number(0)],
            false => [count, self.hidden(LAST_GROUP_SIZE, Type::I16, axis, None)],
        }
    }

    fn local_id(&mut self, axis: usize) -> Option<Value> {
        self.value(Builtin::LocalId, axis)
    }

    fn id_in_squares(&mut self, axis: usize) -> Option<Value> {
        let dispatch = Dispatch { has_square_quads: false, ..self.dispatch };
        let mut rows = Grid { builder: self.builder, dispatch };
        let (x, y) = (rows.local_id(0)?, rows.local_id(1)?);
        let position = rows.combined(y, Builtin::EnqueuedGroupSize, x, 0)?;
        let quad = self.builder.binary_with(Op::UnsignedDivide, position, 4);
        let quads_across = u64::from(self.dispatch.fixed_size?[0] / 2);
        let split = [Op::UnsignedRemainder, Op::UnsignedDivide][axis];
        let square = self.builder.binary_with(split, quad, quads_across);
        let corner = self.builder.binary_with(Op::Multiply, square, 2);
        let lane = self.builder.binary_with(Op::UnsignedRemainder, position, 4);
        let within = self.builder.binary_with(split, lane, 2);
        Some(self.without_wrap(Op::Add, corner, within))
    }

    fn id_without_offset(&mut self, axis: usize) -> Option<Value> {
        let group = self.value(Builtin::GroupId, axis)?;
        let local = self.local_id(axis)?;
        self.combined(group, Builtin::EnqueuedGroupSize, local, axis)
    }

    fn linear(
        &mut self,
        size: Builtin,
        id: fn(&mut Self, usize) -> Option<Value>,
    ) -> Option<Value> {
        let outermost = id(self, 2)?;
        [1, 0].into_iter().try_fold(outermost, |outer, axis| {
            let inner = id(self, axis)?;
            self.combined(outer, size, inner, axis)
        })
    }

    fn volume(&mut self, size: Builtin) -> Option<Value> {
        (0..3).try_fold(self.number(1), |volume, axis| {
            let size = self.value(size, axis)?;
            Some(self.without_wrap(Op::Multiply, volume, size))
        })
    }

    fn value(&mut self, builtin: Builtin, axis: usize) -> Option<Value> {
        let is_shader = self.builder.module.has_logical_pointers();
        let is_in_packet = self.dispatch.has_sizes_in_packet;
        let fixed_size = self.dispatch.fixed_size.map(|size| u64::from(size[axis]));
        let most = fixed_size.unwrap_or(self.dispatch.group_limit).max(1);
        Some(match builtin {
            Builtin::LocalId if most == 1 => self.number(0),
            Builtin::LocalId if self.dispatch.has_square_quads && axis < 2 => {
                self.id_in_squares(axis)?
            }
            Builtin::LocalId => {
                let name = format!("amdgcn.workitem.id.{}", AXES[axis]);
                let id = self.builder.intrinsic(Op::Intrinsic, &name, Type::I32, &[]);
                self.widened(id, Some((0, most - 1)))
            }
            Builtin::GroupId => {
                let id = self
                    .uniform_register(&format!("amdgcn.workgroup.id.{}", AXES[axis]), Type::I32);
                self.widened(id, None)
            }
            Builtin::EnqueuedGroupSize if fixed_size.is_some() => self.number(most),
            Builtin::EnqueuedGroupSize if is_in_packet => {
                self.in_packet(PACKET_GROUP_SIZE, Type::I16, axis, Some((1, most)))
            }
            Builtin::GlobalSize if is_in_packet => {
                self.in_packet(PACKET_GRID_SIZE, Type::I32, axis, None)
            }
            Builtin::GlobalOffset if is_in_packet && !is_shader => {
                self.hidden(0, Type::I64, axis, None)
            }
            Builtin::Dimensions if is_in_packet => {
                let setup = self.in_packet(PACKET_DIMENSIONS, Type::I16, 0, None);
                self.builder.binary_with(Op::And, setup, 3)
            }
            Builtin::EnqueuedGroupSize => self.hidden(GROUP_SIZE, Type::I16, axis, Some((1, most))),
            Builtin::GroupSize if self.dispatch.has_uniform_groups => {
                self.value(Builtin::EnqueuedGroupSize, axis)?
            }
            Builtin::GroupSize => {
                let [count, last] = self.groups(axis);
                let id = self.value(Builtin::GroupId, axis)?;
                let whole = self.value(Builtin::EnqueuedGroupSize, axis)?;
                let is_whole = self.builder.compare(Op::UnsignedLess, id, count);
                self.builder.select(is_whole, whole, last)
            }
            Builtin::GroupCount => {
                let [count, last] = self.groups(axis);
                let extra = self.builder.binary_with(Op::UnsignedMin, last, 1);
                self.without_wrap(Op::Add, count, extra)
            }
            Builtin::GlobalSize => {
                let [count, last] = self.groups(axis);
                self.combined(count, Builtin::EnqueuedGroupSize, last, axis)?
            }
            Builtin::GlobalOffset if is_shader => self.number(0),
            Builtin::GlobalOffset => self.hidden(GLOBAL_OFFSET, Type::I64, axis, None),
            Builtin::GlobalId => {
                let id = self.id_without_offset(axis)?;
                let offset = self.value(Builtin::GlobalOffset, axis)?;
                self.builder.binary(Op::Add, id, offset)
            }
            Builtin::Dimensions => self.hidden(DIMENSIONS, Type::I16, 0, Some((1, 3))),
            Builtin::LocalIndex => self.linear(Builtin::GroupSize, Self::local_id)?,
            Builtin::GlobalIndex => self.linear(Builtin::GlobalSize, Self::id_without_offset)?,
            _ => self.of_waves(builtin, is_shader)?,
        })
    }

    fn of_waves(&mut self, builtin: Builtin, is_shader: bool) -> Option<Value> {
        let lanes = u64::from(self.dispatch.lanes);
        Some(match builtin {
            // These count the lanes below this one, 32 at a time.
            Builtin::LaneIndex => {
                let [all, zero] = [u32::MAX, 0].map(|bits| self.builder.i32(bits));
                let names = &["amdgcn.mbcnt.lo", "amdgcn.mbcnt.hi"][..lanes as usize / 32];
                let count = |below, name: &&str| {
                    self.builder.intrinsic(Op::Intrinsic, name, Type::I32, &[all, below])
                };
                let index = names.iter().fold(zero, count);
                self.widened(index, Some((0, lanes - 1)))
            }
            Builtin::LaneCount | Builtin::MaxLaneCount if is_shader => self.number(lanes),
            // A kernel's sub-group has only the lanes that its group fills.
            Builtin::MaxLaneCount => {
                let volume = self.volume(Builtin::EnqueuedGroupSize)?;
                self.builder.binary_with(Op::UnsignedMin, volume, lanes)
            }
            Builtin::LaneCount => {
                let volume = self.volume(Builtin::GroupSize)?;
                let index = self.value(Builtin::LocalIndex, 0)?;
                let before = self.builder.binary_with(Op::And, index, lanes.wrapping_neg());
                let rest = self.builder.binary(Op::Subtract, volume, before);
                self.builder.binary_with(Op::UnsignedMin, rest, lanes)
            }
            Builtin::WaveIndex => {
                let index = self.value(Builtin::LocalIndex, 0)?;
                self.builder.binary_with(Op::UnsignedDivide, index, lanes)
            }
            Builtin::WaveCount | Builtin::EnqueuedWaveCount => {
                let is_actual = builtin == Builtin::WaveCount;
                let volume = self.volume(if is_actual {
                    Builtin::GroupSize
                } else {
                    Builtin::EnqueuedGroupSize
                })?;
                let rounded = self.builder.binary_with(Op::Add, volume, lanes - 1);
                self.builder.binary_with(Op::UnsignedDivide, rounded, lanes)
            }
            _ => return None,
        })
    }
}
