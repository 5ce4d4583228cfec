//! Prints code, numbering values and constructs in program order.

use cranelift_entity::SecondaryMap;

use crate::text::Printer;
use crate::*;

pub(in crate::text) fn print(printer: &mut Printer, function: &Function) {
    let mut code = CodePrinter {
        function,
        names: SecondaryMap::new(),
        labels: SecondaryMap::new(),
        counts: [0; 2],
    };
    code.parameters(printer.write("("), function.parameters());
    printer.write(") -> ").print(&function.result);
    (function.linkage != Linkage::Internal)
        .then(|| printer.write(" linkage ").print(&function.linkage));
    function.inline.map(|inline| printer.write(" inline ").write(inline));
    (!function.passing.is_empty()).then(|| printer.write(" passing ").print(&function.passing));
    code.region(printer, Region::BODY, 0);
    printer.write("\n");
}

struct CodePrinter<'f> {
    function: &'f Function,
    names: SecondaryMap<Value, Option<u32>>,
    labels: SecondaryMap<Construct, u32>,
    /// How many values and how many constructs have been named so far.
    counts: [u32; 2],
}

impl CodePrinter<'_> {
    fn define(&mut self, printer: &mut Printer, value: Value) {
        self.names[value] = Some(self.counts[0]);
        printer.write("%").write(self.counts[0]).write(": ").print(&self.function[value].ty);
        self.counts[0] += 1;
    }

    fn parameters(&mut self, printer: &mut Printer, parameters: &[Value]) {
        printer.list(parameters, |printer, &parameter| {
            self.define(printer, parameter);
            self.flags_and_facts(printer, parameter);
        });
    }

    fn region(&mut self, printer: &mut Printer, region: Region, depth: usize) {
        printer.write(" {\n");
        for &instruction in &self.function[region].instructions {
            self.instruction(printer.write("  ".repeat(depth + 1)), instruction, depth + 1);
        }
        printer.write("  ".repeat(depth)).write("}");
    }

    fn instruction(&mut self, printer: &mut Printer, instruction: Value, depth: usize) {
        let function = self.function;
        let operation = &function[instruction];
        let construct =
            operation.op.has(Traits::CONSTRUCT).then(|| &function[operation.construct()]);
        if let Some(construct) = construct {
            self.labels[operation.construct()] = self.counts[1];
            self.counts[1] += 1;
            self.parameters(printer, &construct.results);
            printer.write(if construct.results.is_empty() { "" } else { " = " });
        } else if operation.ty != Type::VOID {
            self.define(printer, instruction);
            printer.write(" = ");
        }
        self.immediates(printer.write(operation.op.info().name), operation);
        printer.write(if function.operands(instruction).is_empty() { "" } else { " " });
        printer.list(function.operands(instruction), |printer, &operand| {
            self.operand(printer, operand)
        });
        self.flags_and_facts(printer, instruction);
        for &region in construct.iter().flat_map(|construct| &construct.regions) {
            let RegionData { parameters, cases, .. } = &function[region];
            (!cases.is_empty()).then(|| printer.write(" case ").print(cases));
            if !parameters.is_empty() {
                self.parameters(printer.write(" ("), parameters);
                printer.write(")");
            }
            self.region(printer, region, depth);
        }
        printer.write("\n");
    }

    fn immediates(&self, printer: &mut Printer, operation: &Operation) {
        let mut immediates: Vec<_> = operation
            .op
            .info()
            .fields
            .iter()
            .map(|field| field.kind())
            .zip(operation.immediates.0)
            .collect();
        while let Some((Immediate::Number | Immediate::Hint, 0)) = immediates.last()
            && !matches!(operation.op, Op::Extract | Op::Insert | Op::Member)
        {
            immediates.pop();
        }
        if immediates.is_empty() {
            return;
        }
        printer.write("<").list(immediates, |printer, (kind, word)| {
            match kind {
                Immediate::Number => printer.write(word),
                Immediate::Bits => printer.write(operation.bits()),
                Immediate::Components => {
                    let components = 0..printer.module.types.components(operation.ty);
                    printer.print(
                        &components
                            .map(|position| operation.components().get(position))
                            .collect::<Vec<_>>(),
                    )
                }
                Immediate::Type => printer.print(&Type::from_u32(word)),
                Immediate::Global => printer.print(&Global::from_u32(word)),
                Immediate::Function => printer.print(&FunctionId::from_u32(word)),
                Immediate::Construct => {
                    printer.write("^").write(self.labels[operation.construct()])
                }
                Immediate::Hint => printer.write(format_args!("{:?}", operation.hint())),
                Immediate::ImageMask => {
                    let present = ImageOperands::NAMES
                        .iter()
                        .enumerate()
                        .filter(|(bit, _)| word >> bit & 1 == 1);
                    printer
                        .write("[")
                        .list(present, |printer, (_, name)| _ = printer.write(name))
                        .write("]")
                }
                Immediate::Named(names) => printer.write(names.get(word as usize).unwrap_or(&"?")),
            };
        });
        printer.write(">");
    }

    fn flags_and_facts(&self, printer: &mut Printer, value: Value) {
        let Operation { flags, facts, .. } = self.function[value];
        if !flags.is_empty() {
            printer
                .write(" [")
                .list(flags.iter_names(), |printer, (name, _)| _ = printer.write(name))
                .write("]");
        }
        if facts != FactSet::NONE {
            let facts = printer.module.facts(facts);
            printer.write(" facts ").print(&facts);
        }
    }

    fn operand(&self, printer: &mut Printer, value: Value) {
        let operation = &self.function[value];
        match (operation.op, self.function.scalar(value)) {
            (_, Some(truth)) if truth.ty == Type::BOOL => printer.write(truth.bits == 1),
            (_, Some(int)) if int.ty.is_int() => printer.write(int.signed()),
            (_, Some(float)) if float.float().is_nan() => {
                printer.write(format_args!("{:#x}", float.bits))
            }
            (_, Some(float)) if float.ty == Type::F64 => {
                printer.write(format_args!("{:?}", float.float()))
            }
            (_, Some(float)) => printer.write(format_args!("{:?}", float.float() as f32)),
            (Op::Composite, _) => {
                let parts = self.function.operands(value);
                printer
                    .write("<")
                    .list(parts, |printer, &part| self.operand(printer, part))
                    .write(">")
            }
            (Op::Zero | Op::Undefined, _) => printer.write(operation.op.info().name),
            (Op::Address | Op::Specialized, _) => printer.print(&operation.global()),
            _ => printer.write("%").print(&self.names[value]),
        };
        if operation.op.is_constant() && (operation.op, operation.ty) != (Op::Scalar, Type::BOOL) {
            printer.write(":").print(&operation.ty);
        }
    }
}
