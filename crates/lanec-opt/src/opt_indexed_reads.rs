//! Frees a short local array from memory when only a few reads have an index that is not constant.
//! Each of those reads all elements and chooses one, so that promotion can then take the array.
//!
//! ```text
//! %x = load %a[%i]      =>      %x = select (%i == 2), load %a[2],
//!                                      (select (%i == 1), load %a[1], load %a[0])
//! ```

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    Builder, Copier, Flags, Function, FunctionId, Module, Op, Region, Rewrite, Types, Value,
};

/// The selects that one array may cost, counting each component of a vector.
const MOST_SELECTS: u32 = 48;

/// Gives whether anything changed.
pub(crate) fn choose_indexed_reads(module: &mut Module, id: FunctionId) -> bool {
    let function = &module.functions[id];
    let selects = selects_needed(&module.types, function);
    let pays = |count: u32| (1..=MOST_SELECTS).contains(&count);
    let arrays: Vec<Value> = selects.iter().filter(|it| pays(*it.1)).map(|it| it.0).collect();
    let has_any = !arrays.is_empty();
    if has_any {
        lanec_ir::rewrite_function(module, id, &mut Chooser { arrays });
    }
    has_any
}

/// The local and the index of a pointer to one element of a local array.
fn local_element(function: &Function, pointer: Value) -> Option<[Value; 2]> {
    let &[local, index] = function.operands(pointer) else { return None };
    let is_element = function[pointer].op == Op::Element
        && function[local].op == Op::Local
        && function[pointer].accessed_type() == function[local].accessed_type();
    is_element.then_some([local, index])
}

/// For each local, the selects that would free it, or `u32::MAX` if none would.
fn selects_needed(types: &Types, function: &Function) -> SecondaryMap<Value, u32> {
    let mut selects: SecondaryMap<Value, u32> = SecondaryMap::new();
    function.walk(Region::BODY, &mut |user| {
        let operation = &function[user];
        for (position, &operand) in function.operands(user).iter().enumerate() {
            let is_access = position == 0
                && matches!(operation.op, Op::Load | Op::Store)
                && !operation.flags.contains(Flags::VOLATILE);
            if function[operand].op == Op::Local {
                if !is_access && local_element(function, user).is_none() {
                    selects[operand] = u32::MAX;
                }
            } else if let Some([local, index]) = local_element(function, operand) {
                let array = function[local].accessed_type();
                let reads_element = operation.op == Op::Load
                    && types.part(array, 0) == Some(operation.ty)
                    && types.component_type(operation.ty).is_scalar();
                let cost = match types.part_count(array) {
                    _ if is_access && function[index].op.is_constant() => 0,
                    Some(length) if is_access && reads_element => {
                        length.saturating_mul(types.components(operation.ty))
                    }
                    _ => u32::MAX,
                };
                selects[local] = selects[local].saturating_add(cost);
            }
        }
    });
    selects
}

struct Chooser {
    /// In ascending order.
    arrays: Vec<Value>,
}

impl Rewrite for Chooser {
    fn instruction(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        let source = copier.source;
        let load = Some(source[instruction]).filter(|it| it.op == Op::Load)?;
        let [local, index] = local_element(source, source.operands(instruction)[0])?;
        if source[index].op.is_constant() || self.arrays.binary_search(&local).is_err() {
            return None;
        }
        let array = source[local].accessed_type();
        let [local, index] = [local, index].map(|value| copier.get(builder, value));
        let components = builder.module.types.components(load.ty);
        (0..builder.module.types.part_count(array)?).fold(None, |earlier, position| {
            let address = builder.part_address(local, array, position);
            let element = builder.load(address, load.ty, Flags::empty());
            let Some(earlier) = earlier else { return Some(element) };
            let position = builder.int(builder.type_of(index), position.into());
            let is_chosen = builder.compare(Op::Equal, index, position);
            let are_chosen = builder.splat(is_chosen, components);
            Some(builder.select(are_chosen, element, earlier))
        })
    }
}
