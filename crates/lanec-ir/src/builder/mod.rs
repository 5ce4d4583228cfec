//! Makes a function in program order, folding constants and reusing equal values as it goes.
//!
//! After a terminator the builder is unreachable until the next region or the end of the construct.
//! Everything may still be called then: nothing is emitted, and values are undefined.

mod checked;
mod control;
mod debug;
mod shorthands;
mod simplify;
mod variables;

use std::hash::{BuildHasher, Hash, Hasher};

use cranelift_entity::EntityRef;
use hashbrown::HashTable;
use lanec_source::Span;
use rustc_hash::FxBuildHasher;

use self::control::Frame;
use self::debug::Bindings;
pub use self::variables::Variable;
use self::variables::Variables;
use crate::{Flags, Function, Module, Op, Operation, Pattern, Region, Traits, Type, Value};

pub struct Builder<'m> {
    pub module: &'m mut Module,
    pub function: Function,
    /// Given to each new instruction.
    pub span: Span,
    /// Given to each float operation that [`Builder::emit`] makes. The builder's own folding never
    /// relies on them, since a `Precise` may yet take them away.
    pub float_freedoms: Flags,
    region: Region,
    is_reachable: bool,
    frames: Vec<Frame>,
    /// For each region, whether its values are visible here.
    is_open: Vec<bool>,
    /// The latest pure instruction of each form, with its hash.
    numbered: HashTable<(u32, Value)>,
    variables: Variables,
    bindings: Bindings,
}

impl<'m> Builder<'m> {
    /// Starts on a function that has no code yet.
    pub fn new(module: &'m mut Module, function: Function) -> Self {
        Builder {
            module,
            numbered: HashTable::with_capacity(function.capacity().max(64)),
            function,
            span: Span::NONE,
            float_freedoms: Flags::empty(),
            region: Region::BODY,
            is_reachable: true,
            frames: Vec::new(),
            is_open: vec![true],
            variables: Variables::default(),
            bindings: Bindings::default(),
        }
    }

    /// Ends the body, with a return of an undefined value if control reaches there.
    pub fn finish(mut self) -> Function {
        debug_assert!(self.frames.is_empty(), "a construct is still open");
        if self.is_reachable {
            let result =
                (self.function.result != Type::VOID).then(|| self.undefined(self.function.result));
            self.emit(Op::Return, Type::VOID, result.as_slice());
        }
        self.function
    }

    /// Makes room for about this many more instructions.
    pub fn reserve(&mut self, count: usize) {
        self.function.reserve(count);
        self.numbered.reserve(count, |&(hash, _)| spread(hash));
    }

    /// Adds a parameter to the function.
    pub fn parameter(&mut self, ty: Type) -> Value {
        let parameter = self.new_parameter(ty, Region::BODY);
        self.function[Region::BODY].parameters.push(parameter);
        parameter
    }

    pub fn is_reachable(&self) -> bool {
        self.is_reachable
    }

    /// Whether code made now may use `value`.
    pub fn is_visible(&self, value: Value) -> bool {
        self.is_open[self.function.instructions[value].region.index()]
    }

    /// How many constructs are open.
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function[value].ty
    }

    /// Makes an instruction that has no immediates.
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.instruction(self.with_freedoms(op, ty), operands)
    }

    fn with_freedoms(&self, op: Op, ty: Type) -> Operation {
        let is_float = matches!(op.info().result, Pattern::Floats | Pattern::Float);
        Operation::new(op, ty).with_flags(if is_float {
            self.float_freedoms
        } else {
            Flags::empty()
        })
    }

    /// Gives a value equal to the operation's result. Constructs and jumps have methods of their
    /// own.
    pub fn instruction(&mut self, operation: Operation, operands: &[Value]) -> Value {
        let traits = operation.op.info().traits;
        debug_assert!(!traits.contains(Traits::CONSTRUCT) && !operation.op.is_jump());
        if traits.contains(Traits::FLOATING) {
            return self.number(operation, operands, Region::BODY);
        }
        if !self.is_reachable {
            return self.undefined(operation.ty);
        }
        // Constants go right, and other operands in the order of their making, so that equal values
        // look equal.
        if let (true, &[left, right]) = (traits.contains(Traits::COMMUTATIVE), operands) {
            let rank = |value: Value| (self.function[value].op.is_constant(), value);
            if rank(left) > rank(right) {
                return self.instruction(operation, &[right, left]);
            }
        }
        if !operation.is_pure() {
            self.is_reachable = !traits.contains(Traits::TERMINATOR);
            return self.append(operation, operands);
        }
        self.simplify(&operation, operands)
            .unwrap_or_else(|| self.number(operation, operands, self.region))
    }

    /// Makes an instruction as it is, neither folded nor shared. It is no construct, jump or
    /// floating value.
    pub fn verbatim(&mut self, operation: Operation, operands: &[Value]) -> Value {
        debug_assert!(
            self.is_reachable
                && !operation.op.has(Traits::CONSTRUCT | Traits::TERMINATOR | Traits::FLOATING)
        );
        self.append(operation, operands)
    }

    fn append(&mut self, operation: Operation, operands: &[Value]) -> Value {
        let value = self.function.create(operation, operands, self.region, self.span);
        self.function[self.region].instructions.push(value);
        value
    }

    fn new_parameter(&mut self, ty: Type, region: Region) -> Value {
        self.function.create(Operation::new(Op::Parameter, ty), &[], region, self.span)
    }

    /// Reuses a visible instruction of the same form, or makes one.
    fn number(&mut self, operation: Operation, operands: &[Value], region: Region) -> Value {
        let form = (operation.op, operation.ty, operation.immediates);
        let mut hasher = FxBuildHasher.build_hasher();
        (operation.op as u64 | u64::from(operation.ty.as_u32()) << 8, operation.bits())
            .hash(&mut hasher);
        operands.iter().for_each(|operand| operand.hash(&mut hasher));
        let hash = hasher.finish() as u32;

        let function = &mut self.function;
        let slot = self.numbered.find_mut(spread(hash), |&(known_hash, known)| {
            let other = &function[known];
            known_hash == hash
                && (other.op, other.ty, other.immediates) == form
                && function.operands(known).iter().eq(operands)
        });
        if let Some(&mut (_, known)) = slot
            && self.is_open[function.instructions[known].region.index()]
        {
            let kept = &mut function[known];
            if (kept.flags, kept.facts) != (operation.flags, operation.facts) {
                kept.flags = kept.flags.merge(operation.flags);
                kept.facts = self.module.merge_facts(kept.facts, operation.facts);
            }
            return known;
        }
        let value = function.create(operation, operands, region, self.span);
        if !operation.op.has(Traits::FLOATING) {
            function[region].instructions.push(value);
        }
        match slot {
            Some(slot) => slot.1 = value,
            None => drop(
                self.numbered.insert_unique(spread(hash), (hash, value), |&(hash, _)| spread(hash)),
            ),
        }
        value
    }
}

/// The table takes a hash's lowest and highest bits, and only 32 are stored.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
