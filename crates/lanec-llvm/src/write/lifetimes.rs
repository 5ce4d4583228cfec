//! Finds where each large local is in use, so that LLVM can give several the same scratch:
//! <https://llvm.org/docs/LangRef.html#object-lifetime>.

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use lanec_ir::{AddressSpace, Function, Op, Region, Traits, Value};

use super::{Operand, Writer};

/// A smaller local is likely to end up in registers.
const LEAST_BYTES: u64 = 64;

/// The locals whose lives start before each instruction, and those whose lives end after it.
#[derive(Default)]
pub(super) struct Lifetimes {
    pub(super) starts: SecondaryMap<Value, Vec<Value>>,
    pub(super) ends: SecondaryMap<Value, Vec<Value>>,
}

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
    lives: IndexMap<Value, Life>,
    /// The local that each address points into.
    locals: SecondaryMap<Value, Option<Value>>,
    /// The constructs around the current instruction, and then that one.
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
                let life = &mut self.lives[&local];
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

impl Writer<'_> {
    pub(super) fn find_lifetimes(&self) -> Lifetimes {
        let (function, mut lifetimes) = (self.function, Lifetimes::default());
        let is_large = |value: Value| {
            function[value].op == Op::Local
                && self.size(function[value].accessed_type()) >= LEAST_BYTES
        };
        if self.dialect.is_portable()
            || function.instructions.keys().filter(|&each| is_large(each)).count() < 2
        {
            return lifetimes;
        }
        let mut survey = Survey::default();
        survey.region(function, Region::BODY, &is_large);
        for (local, life) in survey.lives {
            if let Life { span: Some((first, last)), escapes: false, .. } = life {
                lifetimes.starts[first].push(local);
                lifetimes.ends[last].push(local);
            }
        }
        lifetimes
    }

    /// `edge` is `start` or `end`. LLVM 22 drops the size, which older versions need.
    pub(super) fn mark_lifetimes(&mut self, edge: &str, locals: Vec<Value>) {
        for local in locals {
            let size = Operand::new("i64", self.size(self.function[local].accessed_type()));
            let address = self.operand(local);
            let space = self.dialect.space_number(AddressSpace::Function).unwrap_or(0);
            self.call("void", &format!("llvm.lifetime.{edge}.p{space}"), &[size, address]);
        }
    }
}
