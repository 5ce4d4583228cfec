//! What the code does with its resources and memory, where that changes how they are declared.

use lanec_ir::{Function, Global, Module, Op, Type, TypeData, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

#[derive(Default)]
pub(super) struct Usage {
    /// The buffers whose counters are used, in the order of those uses.
    pub(super) counted: Vec<Global>,
    pub(super) resource_heap: bool,
    pub(super) sampler_heap: bool,
    pub(super) counter_heap: bool,
    pub(super) tests_for_helper_lanes: bool,
    /// Variables whose floats are held as integers, since Vulkan compares and exchanges only those.
    pub(super) held_as_bits: FxHashSet<Global>,
}

/// A pointer as the instruction that made it and the `Member` and `Element` steps from there.
pub(super) struct Path {
    pub(super) root: Value,
    pub(super) steps: SmallVec<[Value; 6]>,
}

impl Path {
    pub(super) fn of(function: &Function, pointer: Value) -> Path {
        let mut path = Path { root: pointer, steps: SmallVec::new() };
        while matches!(function[path.root].op, Op::Member | Op::Element) {
            path.steps.push(path.root);
            path.root = function.operands(path.root)[0];
        }
        path.steps.reverse();
        path
    }

    /// What the last step leads to, or what a global holds if there is none.
    pub(super) fn pointee(&self, module: &Module, function: &Function) -> Option<Type> {
        match (self.steps.last(), &function[self.root]) {
            (Some(&last), _) => {
                module.types.part(function[last].accessed_type(), function[last].member_or_first())
            }
            (None, root) => (root.op == Op::Address).then(|| module.globals[root.global()].ty),
        }
    }
}

impl Usage {
    pub(super) fn of(module: &Module) -> Usage {
        let mut usage = Usage::default();
        for function in module.functions.values() {
            function.walk(lanec_ir::Region::BODY, &mut |instruction| {
                usage.note(module, function, instruction)
            });
        }
        usage
    }

    fn note(&mut self, module: &Module, function: &Function, instruction: Value) {
        match function[instruction].op {
            Op::HeapResource => match module.types[function[instruction].ty] {
                TypeData::Sampler { .. } => self.sampler_heap = true,
                _ => self.resource_heap = true,
            },
            Op::IncrementCounter | Op::DecrementCounter => {
                match &function[function.operands(instruction)[0]] {
                    handle if handle.op == Op::Resource => self.counted.push(handle.global()),
                    _ => self.counter_heap = true,
                }
            }
            Op::IsHelperLane => self.tests_for_helper_lanes = true,
            Op::CompareExchange => {
                let path = Path::of(function, function.operands(instruction)[0]);
                if function[path.root].op == Op::Address
                    && path.pointee(module, function).is_some_and(Type::is_float)
                {
                    self.held_as_bits.insert(function[path.root].global());
                }
            }
            _ => {}
        }
    }
}
