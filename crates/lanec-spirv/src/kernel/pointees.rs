//! Infers what each pointer points to, which the IR does not say and SPIR-V must.
//!
//! Any answer is right, since the writer casts wherever a use wants another type; a good one saves
//! those casts. A pointer takes the type that the step which made it gives, else that of the first
//! value merged into it, else that of its first use. One that lies in memory, or of which nothing
//! is known, points to a byte.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use lanec_ir::{Function, FunctionId, Module, Op, Region, Type, Value};

/// The type that each value points to, or `VOID` for a value that is not a pointer.
pub(super) type Pointees = SecondaryMap<Value, Type>;

pub(super) fn infer(module: &Module) -> PrimaryMap<FunctionId, Pointees> {
    let mut all: PrimaryMap<_, _> = module.functions.keys().map(|_| Pointees::new()).collect();
    for entry in &module.entry_points {
        let parameters = module.functions[entry.function].parameters();
        for (&parameter, argument) in parameters.iter().zip(&entry.modes.arguments) {
            all[entry.function][parameter] = argument.pointee.unwrap_or_default();
        }
    }
    for (id, function) in &module.functions {
        let mut inference =
            Inference { module, function, first_uses: Pointees::new(), pointees: &mut all[id] };
        function.walk(Region::BODY, &mut |instruction| inference.note_use(instruction));
        function.parameters().iter().for_each(|&parameter| inference.settle(parameter, None));
        inference.region(Region::BODY);
    }
    all
}

struct Inference<'a> {
    module: &'a Module,
    function: &'a Function,
    first_uses: Pointees,
    pointees: &'a mut Pointees,
}

impl Inference<'_> {
    fn note_use(&mut self, instruction: Value) {
        let operation = &self.function[instruction];
        let operands = self.function.operands(instruction);
        let accessed = match operation.op {
            Op::Member | Op::Element | Op::Offset => operation.accessed_type(),
            Op::Load | Op::AtomicLoad | Op::Atomic | Op::CompareExchange => operation.ty,
            Op::Store | Op::AtomicStore => self.function[operands[1]].ty,
            _ => return,
        };
        if self.first_uses[operands[0]] == Type::VOID {
            self.first_uses[operands[0]] = accessed;
        }
    }

    fn known(&self, value: Value) -> Option<Type> {
        match self.function[value].op {
            Op::Address => Some(self.module.globals[self.function[value].global()].ty),
            _ => Some(self.pointees[value]).filter(|&ty| ty != Type::VOID),
        }
    }

    /// Records what a value points to, unless that has been decided already.
    fn settle(&mut self, value: Value, natural: Option<Type>) {
        if self.module.types.space(self.function[value].ty).is_some()
            && self.pointees[value] == Type::VOID
        {
            let used = Some(self.first_uses[value]).filter(|&ty| ty != Type::VOID);
            self.pointees[value] = natural.or(used).unwrap_or(Type::I8);
        }
    }

    fn pass(&mut self, instruction: Value, receivers: &[Value]) {
        for (&receiver, &given) in receivers.iter().zip(self.function.operands(instruction)) {
            self.settle(receiver, self.known(given));
        }
    }

    fn region(&mut self, region: Region) {
        let function = self.function;
        let types = &self.module.types;
        function[region].parameters.iter().for_each(|&parameter| self.settle(parameter, None));
        for &instruction in &function[region].instructions {
            let operation = &function[instruction];
            let operands = function.operands(instruction);
            let parameters =
                |index: usize| &function[function[operation.construct()].regions[index]].parameters;
            match operation.op {
                Op::Local | Op::Offset => self.settle(instruction, Some(operation.accessed_type())),
                Op::Member | Op::Element => {
                    self.settle(
                        instruction,
                        types.part(operation.accessed_type(), operation.member_or_first()),
                    );
                }
                Op::SpaceCast => self.settle(instruction, self.known(operands[0])),
                Op::Select => {
                    self.settle(instruction, self.known(operands[1]).or(self.known(operands[2])))
                }
                Op::Exit => self.pass(instruction, &function[operation.construct()].results),
                Op::Continue => self.pass(instruction, parameters(1)),
                Op::If | Op::Switch | Op::Block | Op::Loop => {
                    self.pass(instruction, parameters(0));
                    function[operation.construct()]
                        .regions
                        .iter()
                        .for_each(|&inner| self.region(inner));
                }
                _ => self.settle(instruction, None),
            }
        }
    }
}
