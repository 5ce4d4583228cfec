//! Loads a member of a constant buffer once, before the first of several branches that read it.
//!
//! ```text
//! if %c { use (load %frame.time) } { }          %time = load %frame.time
//! if %d { use (load %frame.time) } { }    =>    if %c { use %time } { }
//!                                               if %d { use %time } { }
//! ```
//!
//! Only the first load is moved. The builder then finds that the others equal it.

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    AddressSpace, Builder, Copier, Function, Module, Op, Region, Scalar, Traits, Type, Types, Value,
};
use rustc_hash::FxHashMap;

use crate::analysis::memory::without_constant_steps;

/// The `Resource` or `Address` behind a fixed place among constants or among the stage's inputs.
/// Whoever has that may read the place at any time.
pub(super) fn always_readable_root(
    types: &Types,
    function: &Function,
    pointer: Value,
) -> Option<Value> {
    let operation = &function[pointer];
    let operands = function.operands(pointer);
    let is_inside = |index: Scalar| {
        types.part_count(operation.accessed_type()).is_some_and(|it| index.bits < it.into())
    };
    match (operation.op, types.space(operation.ty)?) {
        (Op::Element, _) if !function.scalar(operands[1]).is_some_and(is_inside) => None,
        (Op::Element | Op::Member, _) => always_readable_root(types, function, operands[0]),
        (Op::Contents, AddressSpace::Uniform | AddressSpace::PushConstant) => Some(operands[0])
            .filter(|&it| function[it].op == Op::Resource && function.operands(it).is_empty()),
        (Op::Address, AddressSpace::Input) => Some(pointer),
        _ => None,
    }
}

#[derive(Default)]
pub(super) struct SharedLoads {
    /// Sorted pairs of a construct and a load within it that goes before it.
    moves: Vec<(Value, Value)>,
    /// The loads that move, and those that equal one.
    is_shared: SecondaryMap<Value, bool>,
}

impl SharedLoads {
    pub(super) fn new(module: &Module, function: &Function) -> SharedLoads {
        let (places, owners, is_closed, is_shared) = Default::default();

        let mut search =
            Search { types: &module.types, function, places, owners, is_closed, is_shared };
        search.region(Region::BODY);
        let mut moves: Vec<_> =
            search.places.into_values().filter(|(before, first)| before != first).collect();
        moves.sort_unstable();
        SharedLoads { moves, is_shared: search.is_shared }
    }

    pub(super) fn is_shared(&self, load: Value) -> bool {
        self.is_shared[load]
    }

    pub(super) fn load_before(&self, copier: &mut Copier, builder: &mut Builder, construct: Value) {
        fn copy_early(copier: &mut Copier, builder: &mut Builder, value: Value) -> Value {
            let operation = copier.source[value];
            let operands = copier.source.operands(value);
            if !matches!(operation.op, Op::Load | Op::Member | Op::Element | Op::Contents) {
                return copier.get(builder, value);
            }
            let operands: lanec_ir::Values =
                operands.iter().map(|&it| copy_early(copier, builder, it)).collect();
            builder.instruction(operation, &operands)
        }
        let first = self.moves.partition_point(|each| each.0 < construct);
        for &(_, load) in self.moves[first..].iter().take_while(|each| each.0 == construct) {
            copy_early(copier, builder, load);
        }
    }
}

struct Search<'a> {
    types: &'a Types,
    function: &'a Function,
    /// For a buffer, an offset and a type: the instruction before which all loads so far are in
    /// sight, and the first.
    places: FxHashMap<(Value, i64, Type), (Value, Value)>,
    owners: SecondaryMap<Region, Option<Value>>,
    is_closed: SecondaryMap<Region, bool>,
    is_shared: SecondaryMap<Value, bool>,
}

impl Search<'_> {
    fn region(&mut self, region: Region) {
        let function = self.function;
        for &instruction in &function[region].instructions {
            let operation = &function[instruction];
            if operation.op == Op::Load && operation.is_pure() {
                self.load(instruction);
            } else if operation.op.has(Traits::CONSTRUCT) {
                for &inner in &function[operation.construct()].regions {
                    self.owners[inner] = Some(instruction);
                    self.region(inner);
                    self.is_closed[inner] = true;
                }
            }
        }
    }

    fn load(&mut self, load: Value) {
        let function = self.function;
        let pointer = self.function.operands(load)[0];
        // An input takes a register in every lane for as long as it is held.
        let root = always_readable_root(self.types, function, pointer);
        let Some(buffer) = root.filter(|&root| function[root].op == Op::Resource) else { return };
        let offset = without_constant_steps(self.types, function, pointer).1;
        let (before, first) =
            self.places.entry((buffer, offset, function[load].ty)).or_insert((load, load));
        let region_of = |value: Value| function.instructions[value].region;
        while let Some(owner) =
            self.owners[region_of(*before)].filter(|_| self.is_closed[region_of(*before)])
        {
            *before = owner;
        }
        if *first != load {
            (self.is_shared[*first], self.is_shared[load]) = (true, true);
        }
    }
}
