//! Marks where each large local is in use, so that LLVM can give several the same scratch:
//! <https://llvm.org/docs/LangRef.html#object-lifetime>.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use lanec_ir::{Function, FunctionId, Module, Op, Operation, Region, Traits, Type, Value};

/// A smaller local is likely to end up in registers.
const LEAST_BYTES: i64 = 64;

struct Life {
    /// How many constructs lie around the local.
    depth: usize,
    /// The first and the last instruction of the local's own region that is or holds an access.
    span: Option<(Value, Value)>,
    /// Whether its address goes where it cannot be followed.
    escapes: bool,
}

#[derive(Default)]
struct Survey {
    lives: BTreeMap<Value, Life>,
    /// The local that each address points into.
    locals: SecondaryMap<Value, Option<Value>>,
    /// The constructs around the current instruction, followed by the instruction itself.
    path: Vec<Value>,
}

impl Survey {
    fn region(&mut self, function: &Function, region: Region, is_large: &dyn Fn(Value) -> bool) {
        for &instruction in &function[region].instructions {
            let operation = &function[instruction];
            if is_large(instruction) {
                self.lives.insert(
                    instruction,
                    Life { depth: self.path.len(), span: None, escapes: false },
                );
                self.locals[instruction] = Some(instruction);
            }
            self.path.push(instruction);
            for (index, &operand) in function.operands(instruction).iter().enumerate() {
                let Some(local) = self.locals[operand] else { continue };
                let life = self.lives.get_mut(&local).expect("each local has its life");
                match (operation.op, index) {
                    (Op::Member | Op::Element | Op::Offset, 0) => {
                        self.locals[instruction] = Some(local)
                    }
                    // An invariant load may be put off until its value is used.
                    (Op::Load | Op::Store, 0) | (Op::CopyBytes, _) if !operation.is_pure() => {
                        let user = self.path[life.depth];
                        life.span.get_or_insert((user, user)).1 = user;
                    }
                    _ => life.escapes = true,
                }
            }
            if operation.op.has(Traits::CONSTRUCT) {
                let regions = &function[operation.construct()].regions;
                regions.iter().for_each(|&inner| self.region(function, inner, is_large));
            }
            self.path.pop();
        }
    }
}

pub(super) fn mark_lifetimes(module: &mut Module, id: FunctionId) {
    let function = &module.functions[id];
    let size = |local: Value| module.types.padded_size(function[local].accessed_type());
    let is_large = |value: Value| function[value].op == Op::Local && size(value) >= LEAST_BYTES;
    if function.instructions.keys().filter(|&value| is_large(value)).count() < 2 {
        return;
    }
    let mut survey = Survey::default();
    survey.region(function, Region::BODY, &is_large);
    let lives = survey.lives.into_iter().filter(|(_, life)| !life.escapes);
    let lives: Vec<_> =
        lives.filter_map(|(local, life)| Some((local, size(local), life.span?))).collect();

    let names = ["lifetime.start.$1", "lifetime.end.$1"].map(|name| module.intern_string(name));
    let function = &mut module.functions[id];
    // The markers before each instruction, and those after it.
    let mut markers: SecondaryMap<Value, [Vec<Value>; 2]> = SecondaryMap::new();
    for (local, size, (first, last)) in lives {
        let region = function.instructions[local].region;
        let span = function.span_of(local);
        // LLVM 22 drops the size, which older versions need.
        let size = Operation::new(Op::Scalar, Type::I64).with_bits(size as u64);
        let size = function.create(size, &[], Region::BODY, span);
        for (side, user) in [first, last].into_iter().enumerate() {
            let marker = Operation::new(Op::IntrinsicAccess, Type::VOID).with_text(names[side]);
            markers[user][side].push(function.create(marker, &[size, local], region, span));
        }
    }
    for region in function.regions.values_mut() {
        let with_markers =
            |&value: &Value| [&markers[value][0][..], &[value], &markers[value][1]].concat();
        region.instructions = region.instructions.iter().flat_map(with_markers).collect();
    }
}
