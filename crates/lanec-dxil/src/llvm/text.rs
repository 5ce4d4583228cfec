//! Prints a module in the assembly language of LLVM 3.7.

use lanec_ir::Scalar;

use super::body::Numbering;
use super::{
    Attributes, Body, Constant, Function, Kind, Md, Metadata, Module, TRIPLE, Ty, Type, Val,
};

pub(crate) fn print(module: &Module) -> String {
    let mut lines = vec![
        format!("target datalayout = \"{}\"", module.data_layout()),
        format!("target triple = \"{TRIPLE}\"\n"),
    ];
    let printer = Printer { module, code: None };
    for ty in &module.types {
        if let Type::Struct(name, members) = ty
            && !name.is_empty()
        {
            lines.push(format!("%{} = type {{ {} }}", identifier(name), printer.types(members)));
        }
    }
    lines.push(String::new());
    let used = module.constants.iter().zip(module.used_constants()).filter(|(_, is_used)| *is_used);
    let mut globals: Vec<&Constant> = used.map(|((_, constant), _)| constant).collect();
    globals.sort_by_key(|constant| match **constant {
        Constant::Function(index) => 1 + u8::from(module.functions[index].body.is_none()),
        _ => 0,
    });
    lines.extend(globals.into_iter().filter_map(|global| match *global {
        Constant::Variable(index) => Some(printer.variable(&module.variables[index])),
        Constant::Function(index) => Some(printer.function(&module.functions[index])),
        _ => None,
    }));
    lines.push(String::new());
    lines.extend(
        module
            .named_metadata
            .iter()
            .map(|(name, nodes)| format!("!{name} = {}", printer.node(nodes))),
    );
    lines.extend(module.metadata.iter().enumerate().filter_map(|(number, piece)| match piece {
        Metadata::Node(parts) => Some(format!("!{number} = {}", printer.node(parts))),
        Metadata::Distinct(parts) => Some(format!("!{number} = distinct {}", printer.node(parts))),
        _ => None,
    }));
    lines.join("\n") + "\n"
}

fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

fn identifier(name: &str) -> String {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte));
    if is_plain { name.to_owned() } else { quoted(name) }
}

fn list(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

fn number(ty: Ty, bits: u64) -> String {
    let scalar = Scalar::new(ty.scalar(), bits);
    match ty {
        Ty::I1 => (bits != 0).to_string(),
        Ty::F16 => format!("0xH{bits:04X}"),
        Ty::F32 | Ty::F64
            if scalar.float().abs() < 1e9 && (scalar.float() * 1024.0).fract() == 0.0 =>
        {
            format!("{:?}", scalar.float())
        }
        Ty::F32 | Ty::F64 => format!("0x{:016X}", scalar.float().to_bits()),
        _ => scalar.signed().to_string(),
    }
}

struct Printer<'m> {
    module: &'m Module,
    code: Option<(&'m Body, &'m Numbering)>,
}

impl Printer<'_> {
    fn ty(&self, ty: Ty) -> String {
        match self.module.type_data(ty) {
            Type::Void => "void".into(),
            Type::Int(bits) => format!("i{bits}"),
            Type::Float(bits) => ["half", "float", "double"][*bits as usize / 32].into(),
            Type::Pointer(part, 0) => format!("{}*", self.ty(*part)),
            Type::Pointer(part, space) => format!("{} addrspace({space})*", self.ty(*part)),
            Type::Array(part, count) => format!("[{count} x {}]", self.ty(*part)),
            Type::Vector(part, count) => format!("<{count} x {}>", self.ty(*part)),
            Type::Struct(name, members) if name.is_empty() => {
                format!("{{ {} }}", self.types(members))
            }
            Type::Struct(name, _) => format!("%{}", identifier(name)),
            Type::Function(parts) => format!("{} ({})", self.ty(parts[0]), self.types(&parts[1..])),
        }
    }

    fn types(&self, types: &[Ty]) -> String {
        list(types.iter().map(|&ty| self.ty(ty)))
    }

    fn type_of(&self, value: Val) -> Ty {
        match self.code {
            Some((body, _)) if value.is_instruction() => body.instruction(value).ty,
            _ => self.module.constants[value.index()].0,
        }
    }

    fn value(&self, value: Val) -> String {
        match self.code {
            Some((_, numbering)) if value.is_block() => {
                return format!("%b{}", numbering.blocks[value.index()]);
            }
            Some((_, numbering)) if value.is_instruction() => {
                return format!("%v{}", numbering.values[value.index()]);
            }
            _ => {}
        }
        let &(ty, ref constant) = &self.module.constants[value.index()];
        match constant {
            &Constant::Number(bits) => number(ty, bits),
            Constant::Undefined => "undef".into(),
            Constant::Unspecified => "zeroinitializer".into(),
            Constant::Aggregate(parts) if matches!(self.module.type_data(ty), Type::Array(..)) => {
                format!("[{}]", self.typed(parts))
            }
            Constant::Aggregate(parts) => format!("{{ {} }}", self.typed(parts)),
            Constant::Data(numbers) => {
                let part = self.module.part(ty, 0);
                format!(
                    "[{}]",
                    list(numbers.iter().map(|&bits| format!(
                        "{} {}",
                        self.ty(part),
                        number(part, bits)
                    )))
                )
            }
            &Constant::Bitcast(source) => {
                format!("bitcast ({} to {})", self.typed(&[source]), self.ty(ty))
            }
            &Constant::Variable(index) => {
                format!("@{}", identifier(&self.module.variables[index].name))
            }
            &Constant::Function(index) => {
                format!("@{}", identifier(&self.module.functions[index].name))
            }
        }
    }

    fn typed(&self, values: &[Val]) -> String {
        list(values.iter().map(|&value| {
            let ty = if value.is_block() { "label".into() } else { self.ty(self.type_of(value)) };
            format!("{ty} {}", self.value(value))
        }))
    }

    fn node(&self, parts: &[Md]) -> String {
        let operand = |part: &Md| match part
            .0
            .checked_sub(1)
            .map(|index| &self.module.metadata[index as usize])
        {
            None => "null".into(),
            Some(Metadata::String(text)) => format!("!{}", quoted(text)),
            Some(&Metadata::Value(value)) => self.typed(&[value]),
            Some(_) => format!("!{}", part.0 - 1),
        };
        format!("!{{{}}}", list(parts.iter().map(operand)))
    }

    fn alignment(&self, ty: Ty) -> String {
        format!("align {}", self.module.size_and_alignment(ty).1)
    }

    fn variable(&self, variable: &super::Variable) -> String {
        let (linkage, contents) = match variable.initializer {
            Some(value) => {
                (if variable.is_internal { "internal " } else { "" }, self.typed(&[value]))
            }
            None => ("external ", self.ty(variable.ty)),
        };
        let space = if variable.space == 0 {
            String::new()
        } else {
            format!("addrspace({}) ", variable.space)
        };
        let kind = if variable.is_constant { "constant" } else { "global" };
        format!(
            "@{} = {linkage}{space}{kind} {contents}, {}",
            identifier(&variable.name),
            self.alignment(variable.ty)
        )
    }

    fn function(&self, function: &Function) -> String {
        let attributes = match function.attributes {
            None => "",
            Some(Attributes::NoUnwind) => " nounwind",
            Some(Attributes::ReadNone) => " nounwind readnone",
            Some(Attributes::ReadOnly) => " nounwind readonly",
            Some(Attributes::NoDuplicate) => " noduplicate nounwind",
            Some(Attributes::NoReturn) => " noreturn nounwind",
            Some(spelt) => &spelt.texts().iter().fold(String::new(), |text, &(key, value)| {
                format!(
                    "{text} {}{}",
                    quoted(key),
                    value.map(|value| format!("={}", quoted(value))).unwrap_or_default()
                )
            }),
        };
        let name = identifier(&function.name);
        let Some(body) = &function.body else {
            let Type::Function(parts) = self.module.type_data(function.ty) else {
                unreachable!("not a function")
            };
            return format!(
                "declare {} @{name}({}){attributes}",
                self.ty(parts[0]),
                self.types(&parts[1..])
            );
        };
        let numbering = body.numbering(0);
        let printer = Printer { module: self.module, code: Some((body, &numbering)) };
        let (arguments, code): (Vec<Val>, Vec<Val>) =
            body.order.iter().partition(|&&value| body.instruction(value).kind == Kind::Argument);
        let code: String = code.into_iter().map(|value| printer.line(body, value) + "\n").collect();
        format!("\ndefine void @{name}({}){attributes} {{\n{code}}}\n", printer.typed(&arguments))
    }

    fn line(&self, body: &Body, value: Val) -> String {
        let instruction = body.instruction(value);
        let operands = body.operands(value);
        let ty = self.ty(instruction.ty);
        let all = || self.typed(operands);
        let pair = || format!("{}, {}", self.typed(&operands[..1]), self.value(operands[1]));
        let pointee = |pointer: Ty| self.module.part(pointer, 0);
        let mut text = match instruction.kind {
            Kind::Label | Kind::Argument => return format!("{}:", &self.value(operands[0])[1..]),
            Kind::Binary { op, is_fast } => {
                format!("{}{} {}", op.text(), if is_fast { " fast" } else { "" }, pair())
            }
            Kind::Cast(op) => format!("{} {} to {ty}", op.text(), all()),
            Kind::Compare(predicate) => format!("{} {}", predicate.text(), pair()),
            Kind::Select => format!("select {}", all()),
            Kind::Extract(index) => format!("extractvalue {}, {index}", all()),
            Kind::Call { .. } => {
                let name = identifier(&self.module.function(operands[0]).name);
                format!("call {ty} @{name}({})", self.typed(&operands[1..]))
            }
            Kind::Phi => {
                let edge =
                    |pair: &[Val]| format!("[ {}, {} ]", self.value(pair[0]), self.value(pair[1]));
                format!("phi {ty} {}", list(operands.chunks(2).map(edge)))
            }
            Kind::Alloca => {
                format!(
                    "alloca {}, {}",
                    self.ty(pointee(instruction.ty)),
                    self.alignment(pointee(instruction.ty))
                )
            }
            Kind::ElementPointer => {
                format!(
                    "getelementptr inbounds {}, {}",
                    self.ty(pointee(self.type_of(operands[0]))),
                    all()
                )
            }
            Kind::Load => format!("load {ty}, {}, {}", all(), self.alignment(instruction.ty)),
            Kind::Store => {
                let alignment = self.alignment(self.type_of(operands[1]));
                format!("store {}, {alignment}", self.typed(&[operands[1], operands[0]]))
            }
            Kind::Update(op) => format!("atomicrmw {} {} seq_cst", op.text(), all()),
            Kind::CompareExchange => format!("cmpxchg {} seq_cst seq_cst", all()),
            Kind::Branch if operands.len() == 1 => format!("br {}", all()),
            Kind::Branch => format!("br {}", self.typed(&[operands[2], operands[0], operands[1]])),
            Kind::Switch => {
                let cases: String = operands[2..]
                    .chunks(2)
                    .map(|case| format!("    {}\n", self.typed(case)))
                    .collect();
                format!("switch {} [\n{cases}  ]", self.typed(&operands[..2]))
            }
            Kind::Return => "ret void".into(),
            Kind::Unreachable => "unreachable".into(),
        };
        if let Some((kind, node)) = body.attachment(value) {
            text += &format!(", !{} !{}", kind.text(), node.0 - 1);
        }
        if let Kind::Call { op, .. } = instruction.kind {
            text += &format!("  ; {op:?}");
        }
        if instruction.ty == Ty::VOID {
            format!("  {text}")
        } else {
            format!("  {} = {text}", self.value(value))
        }
    }
}
