//! Types, constants and references to values.

use super::Printer;
use crate::tree::{
    Block, Constant, ConstantKind, FloatType, Global, Local, Piece, SCALABLE, Struct, Symbol, Type,
    TypeKind, Value,
};

impl Printer<'_> {
    pub(super) fn ty(&mut self, ty: Type) -> &mut Self {
        match &self.module.types[ty] {
            TypeKind::Void => self.text("void"),
            TypeKind::Metadata => self.text("metadata"),
            TypeKind::Token => self.text("token"),
            TypeKind::Integer(bits) => self.text("i").display(bits),
            TypeKind::Label => self.text("label"),
            TypeKind::Tile => self.text("x86_amx"),
            TypeKind::Float(float) => self.text(float.keyword()),
            TypeKind::Pointer { address_space, .. } => {
                self.text("ptr").address_space(" ", *address_space)
            }
            TypeKind::Vector { length, element } => {
                self.text("<").text_if(length & SCALABLE != 0, "vscale x ");
                self.display(length & !SCALABLE).text(" x ").ty(*element).text(">")
            }
            TypeKind::Array { length, element } => {
                self.text("[").display(length).text(" x ").ty(*element).text("]")
            }
            TypeKind::Struct(body) => self.struct_type(body),
            TypeKind::Named(name) => self.type_reference(*name),
            TypeKind::Function { result, parameters, variadic } => {
                self.ty(*result).text(" (").list(parameters, |printer, &ty| printer.ty(ty));
                self.close_parameters(parameters.len(), *variadic)
            }
            TypeKind::Target { name, types, integers } => {
                self.text("target(").string(*name);
                types.iter().for_each(|&ty| _ = self.text(", ").ty(ty));
                self.indices(integers).text(")")
            }
        }
    }

    pub(super) fn indices(&mut self, indices: &[u32]) -> &mut Self {
        indices.iter().fold(self, |printer, index| printer.text(", ").display(index))
    }

    pub(super) fn close_parameters(&mut self, count: usize, variadic: bool) -> &mut Self {
        self.text_if(variadic && count > 0, ", ").text_if(variadic, "...").text(")")
    }

    pub(super) fn address_space(&mut self, separator: &str, address_space: u32) -> &mut Self {
        if address_space == 0 {
            self
        } else {
            self.text(separator).text("addrspace(").display(address_space).text(")")
        }
    }

    /// A numbered type keeps its number as its name.
    pub(super) fn type_reference(&mut self, name: Symbol) -> &mut Self {
        let is_number = self.module.symbols[name].parse::<u32>().is_ok();
        if is_number { self.text("%").symbol(name) } else { self.text("%").name(name) }
    }

    pub(super) fn struct_type(&mut self, body: &Struct) -> &mut Self {
        self.braces(body.packed, &body.fields, Self::ty)
    }

    fn braces<T: Copy>(
        &mut self,
        packed: bool,
        items: &[T],
        item: fn(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        self.text_if(packed, "<")
            .text("{")
            .text_if(!items.is_empty(), " ")
            .list(items.iter().copied(), item);
        self.text_if(!items.is_empty(), " ").text("}").text_if(packed, ">")
    }

    fn name_or_number(&mut self, name: Option<Symbol>, number: u32) -> &mut Self {
        match name {
            Some(name) => self.name(name),
            None => self.display(number),
        }
    }

    pub(super) fn global(&mut self, global: Global) -> &mut Self {
        self.text("@");
        self.name_or_number(self.module.globals[global].name, self.global_numbers[global])
    }

    pub(super) fn local(&mut self, local: Local) -> &mut Self {
        self.text("%");
        self.name_or_number(self.function.locals[local].name, self.local_numbers[local])
    }

    /// Prints a block's name without its sigil.
    pub(super) fn block(&mut self, block: Block) -> &mut Self {
        self.name_or_number(self.function.blocks[block].name, self.block_numbers[block])
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        self.module.type_of(value, &self.function.locals)
    }

    pub(super) fn value(&mut self, value: Value) -> &mut Self {
        match value {
            Value::Local(local) => self.local(local),
            Value::Constant(constant) => self.constant(constant),
        }
    }

    pub(super) fn typed_values(&mut self, values: &[Value]) -> &mut Self {
        self.list(values, |printer, &value| {
            printer.ty(printer.type_of(value)).text(" ").value(value)
        })
    }

    pub(super) fn typed_constant(&mut self, constant: Constant) -> &mut Self {
        self.typed_values(&[Value::Constant(constant)])
    }

    pub(super) fn constant(&mut self, constant: Constant) -> &mut Self {
        let data = &self.module.constants[constant];
        let types = &self.module.types;
        match (&data.kind, &types[data.ty]) {
            (ConstantKind::Integer(value), TypeKind::Integer(1)) => self.display(*value != 0),
            (ConstantKind::Integer(value), _) => self.display(value),
            (ConstantKind::WideInteger(limbs), _) => {
                limbs.iter().rev().fold(self.text("u0x"), |printer, limb| {
                    printer.display(format_args!("{limb:016X}"))
                })
            }
            (ConstantKind::Foreign(pieces), _) => self.pieces(pieces, &[]),
            (ConstantKind::Float(bits), TypeKind::Float(FloatType::Half)) => {
                self.display(format_args!("0xH{bits:04X}"))
            }
            (ConstantKind::Float(bits), TypeKind::Float(FloatType::BFloat)) => {
                self.display(format_args!("0xR{bits:04X}"))
            }
            (ConstantKind::Float(bits), TypeKind::Float(FloatType::Float)) => {
                self.double(widen(*bits))
            }
            (ConstantKind::Float(bits), _) => self.double(*bits),
            (ConstantKind::Zero, TypeKind::Pointer { .. }) => self.text("null"),
            (ConstantKind::Zero, TypeKind::Token) => self.text("none"),
            (ConstantKind::Zero, _) => self.text("zeroinitializer"),
            (ConstantKind::Undef, _) => self.text("undef"),
            (ConstantKind::Poison, _) => self.text("poison"),
            (ConstantKind::Global(global), _) => self.global(*global),
            (ConstantKind::Aggregate(members), TypeKind::Vector { .. }) => {
                self.text("<").list(members.iter().copied(), Self::typed_constant).text(">")
            }
            (ConstantKind::Aggregate(members), TypeKind::Array { .. }) => {
                self.text("[").list(members.iter().copied(), Self::typed_constant).text("]")
            }
            (ConstantKind::Aggregate(members), _) => self.braces(
                types.as_struct(data.ty).is_some_and(|body| body.packed),
                members,
                Self::typed_constant,
            ),
            (ConstantKind::Splat(each), _) => self.text("splat (").typed_constant(*each).text(")"),
            (ConstantKind::Bytes(bytes), _) => self.text("c").bytes(bytes),
            (ConstantKind::Expression(operation), _) => {
                self.constant_expression(operation, data.ty)
            }
            (ConstantKind::InlineAssembly(assembly), _) => {
                self.text("asm")
                    .text_if(assembly.side_effects, " sideeffect")
                    .words(assembly.options);
                self.text(" ").string(assembly.text).text(", ").string(assembly.constraints)
            }
            (ConstantKind::Metadata(metadata), _) => self.metadata(*metadata),
        }
    }

    pub(super) fn pieces(&mut self, pieces: &[Piece], operands: &[Value]) -> &mut Self {
        for (index, &piece) in pieces.iter().enumerate() {
            self.text_if(index > 0, " ");
            match piece {
                Piece::Text(text) => self.symbol(text),
                Piece::Type(ty) => self.ty(ty),
                Piece::Constant(constant) => self.constant(constant),
                Piece::Operand(index) => self.value(operands[index]),
                Piece::Block(block) => self.text("%").block(block),
            };
        }
        self
    }

    /// Prints a double in decimal where six digits after the point are exact, as LLVM does.
    fn double(&mut self, bits: u64) -> &mut Self {
        let value = f64::from_bits(bits);
        let decimal = format!("{value:.6e}");
        match decimal
            .split_once('e')
            .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
        {
            Some((digits, exponent)) if decimal.parse() == Ok(value) => {
                self.display(format_args!("{digits}e{exponent:+03}"))
            }
            _ => self.display(format_args!("0x{bits:016X}")),
        }
    }
}

/// The bits of the double that equals a float. A NaN keeps its payload and stays signalling.
fn widen(bits: u64) -> u64 {
    let value = f32::from_bits(bits as u32);
    if value.is_nan() {
        bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29
    } else {
        f64::from(value).to_bits()
    }
}
