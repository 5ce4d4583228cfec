//! Instructions and constant expressions.

use super::Printer;
use crate::tree::{
    Access, Atomicity, Block, Call, Flags, Instruction, Opcode, Operation, Type, TypeKind, Value,
};

fn mnemonic(opcode: &Opcode) -> &'static str {
    match opcode {
        Opcode::Return => "ret",
        Opcode::Branch(_) | Opcode::BranchIf(_) => "br",
        Opcode::Switch { .. } => "switch",
        Opcode::Unreachable => "unreachable",
        Opcode::FloatNegate => "fneg",
        Opcode::Freeze => "freeze",
        Opcode::Binary(operator) => operator.keyword(),
        Opcode::Cast(cast) => cast.keyword(),
        Opcode::IntegerCompare(_) => "icmp",
        Opcode::FloatCompare(_) => "fcmp",
        Opcode::Select => "select",
        Opcode::Phi(_) => "phi",
        Opcode::ExtractElement => "extractelement",
        Opcode::InsertElement => "insertelement",
        Opcode::ShuffleVector => "shufflevector",
        Opcode::ExtractValue(_) => "extractvalue",
        Opcode::InsertValue(_) => "insertvalue",
        Opcode::Alloca { .. } => "alloca",
        Opcode::GetElementPointer(_) => "getelementptr",
        Opcode::Load(Access { atomicity: None, .. }) => "load",
        Opcode::Load(_) => "load atomic",
        Opcode::Store(Access { atomicity: None, .. }) => "store",
        Opcode::Store(_) => "store atomic",
        Opcode::Fence(_) => "fence",
        Opcode::CompareExchange { .. } => "cmpxchg",
        Opcode::AtomicUpdate(..) => "atomicrmw",
        Opcode::Call(call) => call.jump.as_ref().map_or("call", |jump| jump.0),
        Opcode::Foreign { .. } => "",
    }
}

impl Printer<'_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction) {
        self.text("  ");
        if let Some(result) = instruction.result {
            self.local(result).text(" = ");
        }
        let result = instruction.result.map(|result| self.function.locals[result].ty);
        self.head(&instruction.operation).body(&instruction.operation, result);
        self.attachments(", ", &instruction.attachments).text("\n");
    }

    pub(super) fn constant_expression(&mut self, operation: &Operation, ty: Type) -> &mut Self {
        self.head(operation).text(" (");
        if let Opcode::GetElementPointer(ty) = operation.opcode {
            self.ty(ty).text(", ");
        }
        self.typed_values(&operation.operands);
        if let Opcode::Cast(_) = operation.opcode {
            self.text(" to ").ty(ty);
        }
        self.text(")")
    }

    /// Prints the words before the operands.
    fn head(&mut self, operation: &Operation) -> &mut Self {
        if let Opcode::Call(call) = &operation.opcode
            && let Some(tail) = call.tail
        {
            self.text(tail.keyword()).text(" ");
        }
        self.text(mnemonic(&operation.opcode));
        // LLVM 19 has neither `samesign` nor float freedoms on casts.
        let mut flags = operation.flags - Flags::SAME_SIGN;
        if let Opcode::Cast(_) = operation.opcode {
            flags -= Flags::FAST;
        }
        for &(flag, keyword) in Flags::KEYWORDS {
            if flags.contains(flag) {
                flags -= flag;
                self.text(" ").text(keyword);
            }
        }
        match operation.opcode {
            Opcode::IntegerCompare(predicate) => self.text(" ").text(predicate.keyword()),
            Opcode::FloatCompare(predicate) => self.text(" ").text(predicate.keyword()),
            Opcode::AtomicUpdate(operator, _) => self.text(" ").text(operator.keyword()),
            _ => self,
        }
    }

    fn body(&mut self, operation: &Operation, result: Option<Type>) -> &mut Self {
        let operands = &operation.operands[..];
        let result = || result.expect("an operation that gives a value has a result");
        match &operation.opcode {
            Opcode::Unreachable => return self,
            Opcode::Foreign { pieces, .. } => return self.pieces(pieces, operands),
            Opcode::Fence(atomicity) => return self.atomicity(Some(*atomicity)),
            Opcode::Call(call) => return self.call(call, operands),
            _ => self.text(" "),
        };
        match &operation.opcode {
            Opcode::Return if operands.is_empty() => self.text("void"),
            Opcode::Branch(target) => self.label(*target),
            Opcode::BranchIf(targets) => {
                self.typed_values(operands).text(", ").list(*targets, Self::label)
            }
            Opcode::Switch { default, targets } => {
                self.typed_values(&operands[..1]).text(", ").label(*default).text(" [");
                for (&case, &target) in operands[1..].iter().zip(targets) {
                    self.text("\n    ").typed_values(&[case]).text(", ").label(target);
                }
                self.text("\n  ]")
            }
            Opcode::Binary(_) | Opcode::IntegerCompare(_) | Opcode::FloatCompare(_) => {
                self.typed_values(&operands[..1]).text(", ").value(operands[1])
            }
            Opcode::Cast(_) => self.typed_values(operands).text(" to ").ty(result()),
            Opcode::Phi(predecessors) => self.ty(result()).text(" ").list(
                operands.iter().zip(predecessors),
                |printer, (&value, &block)| {
                    printer.text("[ ").value(value).text(", %").block(block).text(" ]")
                },
            ),
            Opcode::ExtractValue(path) | Opcode::InsertValue(path) => {
                self.typed_values(operands).indices(path)
            }
            Opcode::Alloca { ty, align } => {
                self.ty(*ty)
                    .text_if(!operands.is_empty(), ", ")
                    .typed_values(operands)
                    .align(", ", *align);
                self.address_space_of(", ", result())
            }
            Opcode::GetElementPointer(ty) => self.ty(*ty).text(", ").typed_values(operands),
            Opcode::Load(access) => {
                self.ty(result()).text(", ").typed_values(operands).access(*access)
            }
            Opcode::Store(access) | Opcode::AtomicUpdate(_, access) => {
                self.typed_values(operands).access(*access)
            }
            Opcode::CompareExchange { access, failure } => {
                self.typed_values(operands).atomicity(access.atomicity);
                self.text(" ").text(failure.keyword()).align(", ", access.align)
            }
            _ => self.typed_values(operands),
        }
    }

    fn address_space_of(&mut self, separator: &str, pointer: Type) -> &mut Self {
        match self.module.types[pointer] {
            TypeKind::Pointer { address_space, .. } => self.address_space(separator, address_space),
            _ => self,
        }
    }

    fn label(&mut self, block: Block) -> &mut Self {
        self.text("label %").block(block)
    }

    fn access(&mut self, access: Access) -> &mut Self {
        self.atomicity(access.atomicity).align(", ", access.align)
    }

    fn atomicity(&mut self, atomicity: Option<Atomicity>) -> &mut Self {
        let Some(Atomicity { scope, ordering }) = atomicity else { return self };
        if let Some(scope) = scope {
            self.text(" syncscope(").string(scope).text(")");
        }
        self.text(" ").text(ordering.keyword())
    }

    fn call(&mut self, call: &Call, operands: &[Value]) -> &mut Self {
        let bundled: usize = call.bundles.iter().map(|&(_, size)| size).sum();
        let (arguments, mut rest) = operands[1..].split_at(operands.len() - 1 - bundled);
        let TypeKind::Function { result, parameters, variadic } =
            &self.module.types[call.function_type]
        else {
            unreachable!("a call has a function type")
        };
        let written = if *variadic { call.function_type } else { *result };
        let callee = self.type_of(operands[0]);
        self.interface_prefix(&call.interface).address_space_of(" ", callee);
        self.text(" ").ty(written).text(" ").value(operands[0]).text("(");
        self.list(arguments.iter().enumerate(), |printer, (index, &argument)| {
            let ty = printer.type_of(argument);
            let declared = parameters.get(index).map_or(ty, |&declared| declared);
            let is_wrapped = declared != ty && printer.module.types[declared] == TypeKind::Metadata;
            printer.text_if(is_wrapped, "metadata ").ty(ty);
            printer.parameter_attributes(&call.interface, index).text(" ").value(argument)
        });
        self.close_parameters(arguments.len(), call.forwards_arguments)
            .attributes(call.interface.function_attributes);
        self.text_if(!call.bundles.is_empty(), " [ ").list(
            &call.bundles,
            |printer, &(tag, size)| {
                let values;
                (values, rest) = rest.split_at(size);
                printer.string(tag).text("(").typed_values(values).text(")")
            },
        );
        self.text_if(!call.bundles.is_empty(), " ]");
        call.jump.iter().fold(self, |printer, jump| printer.text(" ").pieces(&jump.1, &[]))
    }
}
