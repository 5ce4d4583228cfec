//! Constants and global variables.

use std::fmt::Write;

use lanec_ir::{
    AddressSpace, Constant, Global, GlobalKind, Linkage, Op, Scalar, Type, TypeData, Value,
};

use super::types::Slot;
use super::{Operand, Writer, list};

/// Bytes between quotation marks, as LLVM escapes them.
pub fn quoted(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::from('"');
    for &byte in bytes.as_ref() {
        match byte {
            b' '..=b'~' if !b"\"\\".contains(&byte) => text.push(byte.into()),
            _ => _ = write!(text, "\\{byte:02X}"),
        }
    }
    text + "\""
}

/// LLVM spells a `float` as the `double` of the same value. Widening by hand keeps a NaN's payload.
fn scalar_text(scalar: Scalar) -> String {
    let Scalar { ty, bits } = scalar;
    match ty {
        Type::BOOL => (bits != 0).to_string(),
        Type::F16 => format!("0xH{bits:04X}"),
        Type::F32 if scalar.float().is_nan() => {
            format!("0x{:016X}", bits >> 31 << 63 | 0x7ff << 52 | (bits << 41) >> 12)
        }
        Type::F32 => format!("0x{:016X}", scalar.float().to_bits()),
        Type::F64 => format!("0x{bits:016X}"),
        _ => scalar.signed().to_string(),
    }
}

impl Writer<'_> {
    pub(super) fn floating(&mut self, value: Value) -> Operand {
        let constant = self.as_constant(value);
        let operand = self.constant(self.function[value].ty, &constant);
        self.define(value, operand.clone());
        operand
    }

    fn as_constant(&self, value: Value) -> Constant {
        let operation = &self.function[value];
        match operation.op {
            Op::Scalar => Constant::Scalar(operation.bits()),
            Op::Composite => Constant::Composite(
                self.function.operands(value).iter().map(|&part| self.as_constant(part)).collect(),
            ),
            Op::Zero => Constant::Zero,
            Op::Undefined => Constant::Undefined,
            Op::Address => Constant::Address { global: operation.global(), byte_offset: 0 },
            Op::Specialized => match self.module.globals[operation.global()].kind {
                GlobalKind::Specialization { default_bits, .. } => Constant::Scalar(default_bits),
                _ => unreachable!("the verifier checks the kind of the global"),
            },
            _ => unreachable!("a value is written before its uses"),
        }
    }

    /// Whether the type's zero is all zero bytes.
    pub(super) fn has_plain_zero(&self, ty: Type) -> bool {
        match &self.module.types[ty] {
            TypeData::Array(array) => self.has_plain_zero(array.element),
            TypeData::Struct(fields) => {
                fields.members.iter().all(|member| self.has_plain_zero(member.ty))
            }
            _ => !self.is_narrow(ty),
        }
    }

    pub fn constant(&mut self, ty: Type, constant: &Constant) -> Operand {
        let name = self.ty(ty);
        let text = match constant {
            &Constant::Scalar(bits) => scalar_text(Scalar::new(ty, bits)),
            Constant::Undefined => "undef".into(),
            Constant::Zero if self.has_plain_zero(ty) => "zeroinitializer".into(),
            Constant::Zero => match self.module.types.part_count(ty) {
                Some(count) => self.composite_constant(ty, &vec![Constant::Zero; count as usize]),
                // LLVM folds steps from a cast of the generic null as if that were zero.
                None => format!("inttoptr (i32 -1 to {name})"),
            },
            Constant::Composite(parts) => self.composite_constant(ty, parts),
            &Constant::Address { global, byte_offset } => {
                self.used_globals.insert(global);
                let space = self.module.globals[global]
                    .kind
                    .space()
                    .expect("only variables have addresses");
                let mut address = Operand::new(self.pointer_type(space), self.global_name(global));
                if byte_offset != 0 {
                    address.text = format!("getelementptr (i8, {address}, i64 {byte_offset})");
                }
                let cast = if ty.is_int() { "ptrtoint" } else { "addrspacecast" };
                if address.ty == name {
                    address.text
                } else {
                    format!("{cast} ({address} to {name})")
                }
            }
        };
        Operand { ty: name, text }
    }

    fn composite_constant(&mut self, ty: Type, parts: &[Constant]) -> String {
        let padding = |bytes| Operand::new(format!("[{bytes} x i8]"), "zeroinitializer");
        let module = self.module;
        match &module.types[ty] {
            TypeData::Struct(fields) => {
                let slots = self.slots(ty, fields).into_iter().map(|slot| match slot {
                    Slot::Member(index) => self.constant(fields.members[index].ty, &parts[index]),
                    Slot::Padding(bytes) => padding(bytes),
                });
                format!("<{{ {} }}>", list(slots))
            }
            TypeData::Array(array) => {
                let gap = Some(self.element_padding(ty)).filter(|&bytes| bytes > 0).map(padding);
                let elements =
                    parts.iter().map(|part| match (self.constant(array.element, part), &gap) {
                        (element, None) => element.to_string(),
                        (element, Some(gap)) => {
                            format!("<{{ {}, {} }}> <{{ {element}, {gap} }}>", element.ty, gap.ty)
                        }
                    });
                format!("[{}]", list(elements))
            }
            // Pipe storage, whose type the dialect has refused.
            TypeData::Opaque(_) => "undef".into(),
            _ => format!(
                "<{}>",
                list(parts.iter().map(|part| self.constant(module.types.component_type(ty), part)))
            ),
        }
    }

    /// Names that only this module sees need not differ in the source.
    fn global_name(&self, global: Global) -> String {
        let name = &self.module.globals[global].name;
        match self.module.global_linkage[global] {
            Linkage::Internal => format!("@{}", quoted(format!("{name}.g{}", global.as_u32()))),
            _ => format!("@{}", quoted(name)),
        }
    }

    /// Defines the variables that are exported or have been used, and those that their initialisers use.
    pub(super) fn globals(&mut self) -> String {
        let (module, mut text) = (self.module, String::new());
        self.used_globals.extend(
            module.globals.keys().filter(|&each| module.global_linkage[each] == Linkage::Exported),
        );
        for index in 0.. {
            let Some(&global) = self.used_globals.get_index(index) else { break };
            let data = &module.globals[global];
            self.span = data.span;
            let GlobalKind::Variable { space, ref initializer, is_constant, alignment } = data.kind
            else {
                continue;
            };
            if space == AddressSpace::Private && !is_constant {
                self.unsupported("a static variable whose address escapes");
            }
            let value =
                self.constant(data.ty, initializer.as_ref().unwrap_or(&Constant::Undefined));
            let (linkage, value) = match module.global_linkage[global] {
                Linkage::Internal => ("internal", value.to_string()),
                Linkage::Exported if self.dialect.is_portable() => ("dso_local", value.to_string()),
                Linkage::Exported => ("protected", value.to_string()),
                Linkage::Imported => ("external", value.ty),
            };
            let (name, number) =
                (self.global_name(global), self.dialect.space_number(space).unwrap_or(0));
            let (kind, alignment) = (
                if is_constant { "constant" } else { "global" },
                alignment.max(self.alignment(data.ty)),
            );
            _ = writeln!(
                text,
                "{name} = {linkage} addrspace({number}) {kind} {value}, align {alignment}"
            );
        }
        text
    }
}
