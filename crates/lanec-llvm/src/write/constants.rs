//! Constants and global variables.

use lanec_ir::{
    AddressSpace, Constant, Global, GlobalKind, Linkage, Op, Scalar, Type, TypeData, Value,
};

use super::emitter::constant_of;
use super::types::Slot;
use super::{Operand, Writer};
use crate::tree::{self, Align, Cast, ConstantKind, GlobalData, Opcode, Variable, Visibility};

impl Writer<'_> {
    pub(super) fn floating(&mut self, value: Value) -> Operand {
        let constant = self.as_constant(value);
        let operand = self.constant(self.function[value].ty, &constant);
        self.define(value, operand);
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

    /// Makes a scalar or a vector with the same bits in each component.
    pub(super) fn splat(&mut self, ty: Type, bits: u64) -> Operand {
        let scalar = Constant::Scalar(bits);
        match self.module.types.components(ty) {
            1 => self.constant(ty, &scalar),
            count => self.constant(ty, &Constant::Composite(vec![scalar; count as usize])),
        }
    }

    pub fn constant(&mut self, ty: Type, constant: &Constant) -> Operand {
        let own_type = self.ty(ty);
        let kind = match constant {
            &Constant::Scalar(bits) if ty.is_float() => {
                ConstantKind::Float(Scalar::new(ty, bits).bits)
            }
            &Constant::Scalar(bits) => ConstantKind::Integer(Scalar::new(ty, bits).signed().into()),
            Constant::Undefined => ConstantKind::Undef,
            Constant::Zero if self.has_plain_zero(ty) => ConstantKind::Zero,
            Constant::Zero if let Some(count) = self.module.types.part_count(ty) => {
                return self.composite_constant(ty, &vec![Constant::Zero; count as usize]);
            }
            // LLVM would fold steps from a cast of the generic null as if that were zero.
            Constant::Zero => {
                let ones = self.out.integer(32, -1);
                return self.out.expression(own_type, Opcode::Cast(Cast::IntToPtr), &[ones]);
            }
            Constant::Composite(parts) => return self.composite_constant(ty, parts),
            &Constant::Address { global, byte_offset } => {
                return self.address_constant(ty, global, byte_offset);
            }
        };
        self.out.constant(own_type, kind)
    }

    fn address_constant(&mut self, ty: Type, global: Global, byte_offset: i64) -> Operand {
        let variable = self.variable(global);
        let mut address = self.out.address_of(variable);
        let pointer = self.out.type_of(address);
        if byte_offset != 0 {
            let step = Opcode::GetElementPointer(self.out.integer_type(8));
            let offset = self.out.integer(64, byte_offset);
            address = self.out.expression(pointer, step, &[address, offset]);
        }
        let cast = if ty.is_int() { Cast::PtrToInt } else { Cast::AddrSpaceCast };
        match self.ty(ty) {
            wanted if wanted == pointer => address,
            wanted => self.out.expression(wanted, Opcode::Cast(cast), &[address]),
        }
    }

    fn padding(&mut self, bytes: u64) -> Operand {
        let ty = self.out.bytes_type(bytes);
        self.out.constant(ty, ConstantKind::Zero)
    }

    fn composite_constant(&mut self, ty: Type, parts: &[Constant]) -> Operand {
        let module = self.module;
        let parts: Vec<Operand> = match &module.types[ty] {
            TypeData::Struct(fields) => {
                let slots = self.slots(ty, fields).into_iter().map(|slot| match slot {
                    Slot::Member(index) => self.constant(fields.members[index].ty, &parts[index]),
                    Slot::Padding(bytes) => self.padding(bytes),
                });
                slots.collect()
            }
            TypeData::Array(array) => {
                let gap = self.element_padding(ty);
                let padded_type = self.padded_element(ty);
                let elements = parts.iter().map(|part| match self.constant(array.element, part) {
                    element if gap == 0 => element,
                    element => {
                        let padding = self.padding(gap);
                        self.out.composite(padded_type, &[element, padding])
                    }
                });
                elements.collect()
            }
            // This is pipe storage, whose type the dialect has refused.
            TypeData::Opaque(_) => return self.constant(ty, &Constant::Undefined),
            _ => parts
                .iter()
                .map(|part| self.constant(module.types.component_type(ty), part))
                .collect(),
        };
        let ty = self.ty(ty);
        self.out.composite(ty, &parts)
    }

    /// Declares a variable when it is first used. [`Writer::define_variables`] fills it in.
    fn variable(&mut self, global: Global) -> tree::Global {
        if let Some(&known) = self.variables.get(&global) {
            return known;
        }
        let data = &self.module.globals[global];
        // Internal variables need not have distinct names in the source, so they are numbered.
        let name = match self.module.global_linkage[global] {
            Linkage::Internal => format!("{}.g{}", data.name, global.as_u32()),
            _ => data.name.clone(),
        };
        let space = data.kind.space().expect("only variables have addresses");
        let address_space = self.dialect.space_number(space).unwrap_or(0);
        let ty = self.out.void_type();
        let kind = tree::GlobalKind::Variable(Variable::default());
        let variable = self
            .out
            .global(&name, |name| GlobalData { address_space, ..GlobalData::new(name, ty, kind) });
        self.variables.insert(global, variable);
        variable
    }

    /// Defines the variables that are exported or have been used, and those that their initialisers
    /// use.
    pub(super) fn define_variables(&mut self) {
        let module = self.module;
        for global in
            module.globals.keys().filter(|&it| module.global_linkage[it] == Linkage::Exported)
        {
            self.variable(global);
        }
        for index in 0.. {
            let Some((&global, &variable)) = self.variables.get_index(index) else { break };
            let data = &module.globals[global];
            self.span = data.span;
            let GlobalKind::Variable { space, ref initializer, is_constant, alignment } = data.kind
            else {
                continue;
            };
            if space == AddressSpace::Private && !is_constant {
                self.unsupported("a static variable whose address escapes");
            }
            let linkage = module.global_linkage[global];
            let first_value =
                self.constant(data.ty, initializer.as_ref().unwrap_or(&Constant::Undefined));
            let initializer = (linkage != Linkage::Imported).then(|| constant_of(first_value));
            let align = Align::new(alignment.max(self.alignment_or_natural(0, data.ty)).into());
            let ty = self.out.type_of(first_value);
            let defined = &mut self.out.tree.globals[variable];
            defined.ty = ty;
            defined.kind = tree::GlobalKind::Variable(Variable {
                is_constant,
                initializer,
                ..Variable::default()
            });
            defined.align = align;
            self.set_linkage(variable, linkage);
        }
    }

    pub(super) fn set_linkage(&mut self, global: tree::Global, linkage: Linkage) {
        let data = &mut self.out.tree.globals[global];
        match linkage {
            Linkage::Internal => data.linkage = tree::Linkage::Internal,
            Linkage::Exported if self.dialect.code_generator().is_none() => data.dso_local = true,
            Linkage::Exported => data.visibility = Visibility::Protected,
            Linkage::Imported => {}
        }
    }

    /// Puts a constant in constant memory, and gives its address.
    pub(super) fn constant_table(&mut self, contents: Operand, alignment: u32) -> Operand {
        let variable = Variable {
            is_constant: true,
            initializer: Some(constant_of(contents)),
            ..Variable::default()
        };
        let data = GlobalData {
            address_space: self.dialect.space_number(AddressSpace::Constant).unwrap_or(0),
            linkage: tree::Linkage::Private,
            unnamed_address: Some(tree::UnnamedAddress::Global),
            align: Align::new(alignment.into()),
            ..GlobalData::new(
                None,
                self.out.type_of(contents),
                tree::GlobalKind::Variable(variable),
            )
        };
        let name = format!(".table{}", constant_of(contents).as_u32());
        let table = self.out.global(&name, |name| GlobalData { name, ..data });
        self.out.address_of(table)
    }

    /// Puts words in constant memory, aligned as one vector.
    pub fn word_table(&mut self, words: &[u32]) -> Operand {
        let parts: Vec<Operand> =
            words.iter().map(|&word| self.out.integer(32, word.into())).collect();
        let word_type = self.out.integer_type(32);
        let ty = self.out.array_type(word_type, words.len() as u64);
        let contents = self.out.composite(ty, &parts);
        self.constant_table(contents, 4 * words.len().next_power_of_two() as u32)
    }
}
