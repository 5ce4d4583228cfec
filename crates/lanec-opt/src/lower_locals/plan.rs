//! Finds the locals whose every access is known, and cuts each into the pieces that its accesses
//! keep apart.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use lanec_ir::{Construct, Flags, Function, Module, Op, Region, Traits, Type, Value};

use crate::analysis::pointers::is_step;
use crate::analysis::value_table;

/// An aggregate with more parts than this is better off in memory.
const MOST_LEAVES: i64 = 1024;

/// A constant offset in a local, which is named by its number in the function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LocalAddress {
    pub(super) local: u32,
    pub(super) offset: i32,
}

impl LocalAddress {
    pub(super) fn plus(self, bytes: i64) -> LocalAddress {
        LocalAddress {
            offset: (i64::from(self.offset) + bytes).clamp(i32::MIN.into(), i32::MAX.into()) as i32,
            ..self
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Access {
    start: LocalAddress,
    end: LocalAddress,
    ty: Type,
    /// An array that is indexed at run time, not a load or store.
    is_indexed: bool,
}

pub(super) struct Piece {
    pub(super) start: LocalAddress,
    pub(super) end: LocalAddress,
    /// The type of each cell, or of the smaller local that the piece becomes.
    pub(super) ty: Type,
    /// The variables that hold its bytes, in equal shares. Empty if it stays in memory.
    pub(super) cells: Range<usize>,
}

pub(super) struct Plan {
    places: SecondaryMap<Value, Option<LocalAddress>>,
    /// For each local, its type, or `None` if it stays as it is.
    locals: Vec<Option<Type>>,
    /// Sorted, and without overlaps.
    pub(super) pieces: Vec<Piece>,
    pub(super) cell_count: usize,
    accesses: Vec<Access>,
    pub(super) stores: Vec<Range<LocalAddress>>,
    pub(super) stores_in_loop: SecondaryMap<Construct, Range<usize>>,
}

impl Plan {
    /// `None` if no local can be taken apart.
    pub(super) fn new(module: &Module, function: &Function) -> Option<Self> {
        let places = value_table(function);
        let (locals, pieces, accesses, stores, stores_in_loop) = Default::default();
        let mut plan =
            Plan { places, locals, pieces, cell_count: 0, accesses, stores, stores_in_loop };
        plan.region(module, function, Region::BODY);
        plan.cut(module);
        plan.locals.iter().any(Option::is_some).then_some(plan)
    }

    /// Where a pointer points, if that is into a local that is taken apart.
    pub(super) fn place(&self, pointer: Value) -> Option<LocalAddress> {
        self.places[pointer].filter(|place| self.locals[place.local as usize].is_some())
    }

    /// The indices of the pieces that overlap a range.
    pub(super) fn pieces_in(&self, range: Range<LocalAddress>) -> Range<usize> {
        let first = self.pieces.partition_point(|piece| piece.end <= range.start);
        first
            ..first
                + self.pieces[first..].iter().take_while(|piece| piece.start < range.end).count()
    }

    fn region(&mut self, module: &Module, function: &Function, region: Region) {
        for &instruction in &function[region].instructions {
            let operation = &function[instruction];
            let mut operands = function.operands(instruction);
            if operation.op == Op::Local {
                self.places[instruction] =
                    Some(LocalAddress { local: self.locals.len() as u32, offset: 0 });
                self.locals.push(Some(operation.accessed_type()));
            } else if let Some(place) = operands.first().and_then(|&pointer| self.place(pointer))
                && self.follow(module, function, instruction, place)
            {
                operands = &operands[1..];
            }
            for &escaping in operands {
                if let Some(place) = self.places[escaping] {
                    self.locals[place.local as usize] = None;
                }
            }
            if operation.op.has(Traits::CONSTRUCT) {
                let first_store = self.stores.len();
                function[operation.construct()]
                    .regions
                    .iter()
                    .for_each(|&inner| self.region(module, function, inner));
                if operation.op == Op::Loop {
                    self.stores_in_loop[operation.construct()] = first_store..self.stores.len();
                }
            }
        }
    }

    /// Records what an instruction does with its first operand. Gives false if that pins the local
    /// to memory.
    fn follow(
        &mut self,
        module: &Module,
        function: &Function,
        instruction: Value,
        start: LocalAddress,
    ) -> bool {
        let types = &module.types;
        let operation = &function[instruction];
        if is_step(operation.op)
            && let Some(bytes) = types.constant_step(function, instruction)
        {
            self.places[instruction] = Some(start.plus(bytes));
            return start.offset.unsigned_abs() < 1 << 30;
        }
        let ty = match operation.op {
            _ if operation.flags.contains(Flags::VOLATILE) => return false,
            Op::Load => operation.ty,
            Op::Store => function[function.operands(instruction)[1]].ty,
            // Where pointers are addresses, an index may lead out of its array.
            Op::Element if module.has_logical_pointers() => operation.accessed_type(),
            _ => return false,
        };
        let end = start.plus(types.size(ty));
        let is_indexed = operation.op == Op::Element;
        let whole = self.locals[start.local as usize].expect("the local is still a candidate");
        self.accesses.push(Access { start, end, ty, is_indexed });
        if operation.op == Op::Store {
            self.stores.push(start..end);
        }
        let size = types.padded_size(whole);
        let is_inside = size < 1 << 30 && start.offset >= 0 && i64::from(end.offset) <= size;
        is_inside && if is_indexed { ty != whole } else { types.leaf_count(ty) <= MOST_LEAVES }
    }

    fn cut(&mut self, module: &Module) {
        let types = &module.types;
        let key = |access: &Access| {
            (access.start, std::cmp::Reverse(access.end), !access.is_indexed, access.ty)
        };
        self.accesses.retain(|access| self.locals[access.start.local as usize].is_some());
        self.accesses.sort_unstable_by_key(key);
        self.accesses.dedup();
        let mut leaves = Vec::with_capacity(self.accesses.len());
        for &access in &self.accesses {
            if access.is_indexed {
                leaves.push(access);
                continue;
            }
            types.visit_leaves(access.ty, 0, &mut |offset, ty| {
                let start = access.start.plus(offset);
                leaves.push(Access {
                    start,
                    end: start.plus(types.size(ty)),
                    ty,
                    is_indexed: false,
                });
            });
        }
        leaves.sort_unstable_by_key(key);

        let mut rest = &leaves[..];
        while let Some(first) = rest.first() {
            let mut end = first.end;
            let mut count = 1;
            while let Some(next) = rest.get(count).filter(|next| next.start < end) {
                (end, count) = (end.max(next.end), count + 1);
            }
            match self.shape(module, &rest[..count], end) {
                Some((ty, cell_count)) => {
                    let cells = self.cell_count..self.cell_count + cell_count;
                    self.cell_count = cells.end;
                    self.pieces.push(Piece { start: first.start, end, ty, cells });
                }
                None => self.locals[first.start.local as usize] = None,
            }
            rest = &rest[count..];
        }
    }

    /// The type and the number of the cells that serve a run of overlapping accesses.
    fn shape(
        &self,
        module: &Module,
        accesses: &[Access],
        end: LocalAddress,
    ) -> Option<(Type, usize)> {
        let types = &module.types;
        let first = accesses[0];
        let distance = |place: LocalAddress| i64::from(place.offset - first.start.offset);
        if accesses.iter().any(|access| access.is_indexed) {
            let is_part =
                |part: &Access| types.path_to(first.ty, distance(part.start), part.ty).is_some();
            let is_smaller = self.locals[first.start.local as usize] != Some(first.ty);
            return (is_smaller && accesses.iter().all(is_part)).then_some((first.ty, 0));
        }
        let component_types = || accesses.iter().map(|access| types.component_type(access.ty));
        let has_bits = |ty: Type| {
            ty.bits() >= 8 || !module.has_logical_pointers() && types.space(ty).is_some()
        };
        if component_types().any(|ty| ty != types.component_type(first.ty))
            && !component_types().all(has_bits)
        {
            return None;
        }
        if accesses.iter().all(|access| (access.start, access.end) == (first.start, end)) {
            return Some((first.ty, 1));
        }
        let sizes = component_types().map(|ty| types.size(ty));
        let boundaries = sizes
            .chain(accesses.iter().map(|access| distance(access.start)))
            .fold(0, |all, each| all | each);
        let cell_size = 1 << boundaries.trailing_zeros();
        let ty = component_types().find(|&ty| types.size(ty) == cell_size);
        let ty = ty.or_else(|| {
            Type::int(8 * cell_size as u32).filter(|_| component_types().all(has_bits))
        })?;
        Some((ty, (distance(end) / cell_size) as usize))
    }
}
