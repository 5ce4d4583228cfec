//! Lets a small local that is indexed at run time live in registers, since scratch is as far away
//! as any memory. Each such access becomes one at every place that it could reach, with a choice.
//!
//! ```text
//! store (element %a, %i), %x     =>     store a[0], (select (eq %i, 0), %x, (load a[0]))
//!                                       store a[1], (select (eq %i, 1), %x, (load a[1]))
//! ```

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    Builder, Copier, Flags, Function, FunctionId, Module, Op, Operation, Region, Type, Value,
    rewrite_function,
};

/// An access may reach this many places, and a local may have this many bytes.
const MOST_PLACES: i64 = 8;
const MOST_BYTES: i64 = 64;

/// Where a pointer into a local points.
#[derive(Clone, Copy)]
struct Place {
    local: Value,
    offset: i64,
    /// The index that is known only at run time, if there is one, and the bytes that it counts.
    index: Option<(Value, i64)>,
}

#[derive(Default)]
struct Survey {
    places: SecondaryMap<Value, Option<Place>>,
    stays_in_memory: SecondaryMap<Value, bool>,
    is_indexed: SecondaryMap<Value, bool>,
}

impl Survey {
    fn note(&mut self, module: &Module, function: &Function, value: Value) {
        let types = &module.types;
        let operation = &function[value];
        let operands = function.operands(value);
        if operation.op == Op::Local && types.size(operation.accessed_type()) <= MOST_BYTES {
            self.places[value] = Some(Place { local: value, offset: 0, index: None });
        }
        for (position, &operand) in operands.iter().enumerate() {
            let Some(place) = self.places[operand] else { continue };
            let size = types.size(function[place.local].accessed_type());
            let is_followed = match (operation.op, position) {
                (Op::Member | Op::Element | Op::Offset, 0) => {
                    self.places[value] =
                        match (types.constant_step(function, value), types.step_unit(operation)) {
                            (Some(bytes), _) => {
                                Some(Place { offset: place.offset + bytes, ..place })
                            }
                            (None, Some(unit @ 1..))
                                if place.index.is_none() && size / unit <= MOST_PLACES =>
                            {
                                operands
                                    .get(1)
                                    .map(|&index| Place { index: Some((index, unit)), ..place })
                            }
                            _ => None,
                        };
                    self.places[value].is_some()
                }
                (Op::Load | Op::Store, 0) => {
                    let ty = function[operands.get(1).copied().unwrap_or(value)].ty;
                    self.is_indexed[place.local] |= place.index.is_some();
                    !operation.flags.contains(Flags::VOLATILE)
                        && (place.index.is_none() || !types.is_aggregate(ty))
                }
                _ => is_lifetime_marker(module, operation),
            };
            self.stays_in_memory[place.local] |= !is_followed;
        }
    }

    fn chosen(&self, pointer: Value) -> Option<Place> {
        self.places[pointer]
            .filter(|place| self.is_indexed[place.local] && !self.stays_in_memory[place.local])
    }
}

fn is_lifetime_marker(module: &Module, operation: &Operation) -> bool {
    operation.op == Op::IntrinsicAccess
        && module.strings[operation.text() as usize].starts_with("lifetime.")
}

/// Gives whether the function has a small local, which may now be promoted.
pub(super) fn run(module: &mut Module, id: FunctionId) -> bool {
    let function = &module.functions[id];
    if !function.instructions.values().any(|instruction| instruction.operation.op == Op::Local) {
        return false;
    }
    let mut survey = Survey::default();
    function.walk(Region::BODY, &mut |value| survey.note(module, function, value));
    if function.instructions.keys().any(|value| survey.chosen(value).is_some()) {
        rewrite_function(
            module,
            id,
            &mut |copier: &mut Copier, builder: &mut Builder, value: Value| {
                let operation = copier.source[value];
                let place = copier
                    .source
                    .operands(value)
                    .iter()
                    .find_map(|&pointer| survey.chosen(pointer))?;
                match operation.op {
                    Op::Load | Op::Store => at_every_place(copier, builder, value, place),
                    Op::IntrinsicAccess => Some(builder.bool(false)),
                    _ => None,
                }
            },
        );
        lanec_opt::remove_dead_code(module, id);
    }
    survey.places.values().any(Option::is_some)
}

fn at_every_place(
    copier: &mut Copier,
    builder: &mut Builder,
    access: Value,
    place: Place,
) -> Option<Value> {
    let (index, unit) = place.index?;
    let [local, index] = [place.local, index].map(|value| copier.get(builder, value));
    let stored = copier.operands(builder, access).get(1).copied();
    let ty = stored.map_or(copier.source[access].ty, |stored| builder.type_of(stored));
    let types = &builder.module.types;
    let last = types.size(copier.source[place.local].accessed_type()) - types.size(ty);
    // An index that leads inside the local is told by its low word.
    let index = builder.resize(index, Type::I32, true);
    let mut result = None;
    for offset in (place.offset.rem_euclid(unit)..=last).step_by(unit as usize) {
        let step = Operation::new(Op::Offset, builder.type_of(local)).with_accessed_type(Type::I8);
        let [bytes, wanted] =
            [offset, (offset - place.offset) / unit].map(|it| builder.i32(it as u32));
        let address = builder.instruction(step, &[local, bytes]);
        let is_here = builder.compare(Op::Equal, index, wanted);
        let old = builder.load(address, ty, Flags::empty());
        result = Some(match (stored, result) {
            (Some(stored), _) => {
                let new = builder.select(is_here, stored, old);
                builder.emit(Op::Store, Type::VOID, &[address, new])
            }
            (None, Some(earlier)) => builder.select(is_here, old, earlier),
            (None, None) => old,
        });
    }
    result
}
