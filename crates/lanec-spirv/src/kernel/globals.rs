//! Variables outside functions: the program's own with their initialisers, and those that hold
//! work-item values.

use lanec_cl_builtins::variable_of_builtin;
use lanec_ir::{
    AddressSpace, Builtin, Constant, Global, GlobalKind, Linkage, OpaqueType, Type, TypeData, Value,
};
use spirv::{BuiltIn, Capability, Decoration, LinkageType, Op, StorageClass};

use super::KernelWriter;
use crate::writer::{Id, Numbers, Words};

/// The longest chain of initialisers that point to each other, since each is written recursively.
const LONGEST_CHAIN: usize = 256;

impl KernelWriter<'_> {
    pub(super) fn exported_globals(&mut self) {
        let module = self.module;
        module
            .globals
            .keys()
            .filter(|&each| module.global_linkage[each] == Linkage::Exported)
            .for_each(|each| _ = self.global(each));
    }

    pub(super) fn used_global(&mut self, global: Global) -> Id {
        let id = self.global(global);
        self.usage().globals.push(id);
        id
    }

    pub(super) fn link(&mut self, id: Id, name: &str, linkage: Linkage) {
        let kind = match linkage {
            Linkage::Internal => return,
            Linkage::Exported => LinkageType::Export,
            Linkage::Imported => LinkageType::Import,
        };
        self.need(Capability::Linkage);
        self.sections.decorations.push_text(
            Op::Decorate,
            &[id, Decoration::LinkageAttributes as u32],
            name,
            &[kind as u32],
        );
    }

    fn global(&mut self, global: Global) -> Id {
        let data = &self.module.globals[global];
        let open = &self.flavour.open_globals;
        let GlobalKind::Variable { space, ref initializer, is_constant, alignment } = data.kind
        else {
            return 0;
        };
        if self.flavour.global_ids[global] != 0 {
            return self.flavour.global_ids[global];
        } else if open.contains(&global) || open.len() > LONGEST_CHAIN {
            self.span = data.span;
            return self
                .unsupported("in SPIR-V, an initialiser whose pointers lead back to it or through very many others");
        }
        self.flavour.open_globals.push(global);
        let initializer = initializer.as_ref().filter(|_| space != AddressSpace::Workgroup);
        let initializer = initializer.map(|constant| self.first_value(data.ty, constant));
        self.flavour.open_globals.pop();

        let class = self.storage_class(space);
        let pointee = self.ty(data.ty);
        let id = self.new_variable(class, pointee, initializer, &data.name);
        self.link(id, &data.name, self.module.global_linkage[global]);
        if is_constant {
            self.decorate(id, Decoration::Constant, &[]);
        }
        self.align(id, data.ty, alignment);
        self.flavour.global_ids[global] = id;
        id
    }

    pub(super) fn align(&mut self, variable: Id, ty: Type, alignment: u32) {
        let alignment = alignment.max(self.natural_layout(ty).1);
        self.decorate(variable, Decoration::Alignment, &[alignment]);
    }

    pub(super) fn constant_composite(&mut self, op: Op, ty: Type, parts: &[Id]) -> Id {
        let mut words =
            self.with_padding(ty, parts, |writer, gap| writer.constant(Op::ConstantNull, &[gap]));
        self.check_limit(words.len(), super::limits::MOST_CONSTITUENTS, "elements in a constant");
        words.insert(0, self.ty(ty));
        if parts.is_empty() {
            self.constant(Op::ConstantNull, &words[..1])
        } else {
            self.constant(op, &words)
        }
    }

    fn first_value(&mut self, ty: Type, constant: &Constant) -> Id {
        let types = &self.module.types;
        match (constant, &types[ty]) {
            (Constant::Composite(parts), TypeData::Opaque(OpaqueType::PipeStorage)) => {
                let literals = parts
                    .iter()
                    .map(|part| if let &Constant::Scalar(bits) = part { bits as u32 } else { 0 });
                let words: Words = std::iter::once(self.ty(ty)).chain(literals).collect();
                self.constant(Op::ConstantPipeStorage, &words)
            }
            (Constant::Composite(parts), _) => {
                let parts = parts.iter().zip(0..).map(|(part, at)| {
                    self.first_value(types.part(ty, at).unwrap_or_default(), part)
                });
                let parts: Vec<Id> = parts.collect();
                self.constant_composite(
                    if holds_address(constant) {
                        Op::SpecConstantComposite
                    } else {
                        Op::ConstantComposite
                    },
                    ty,
                    &parts,
                )
            }
            (&Constant::Address { global, byte_offset }, _) => {
                self.constant_address(ty, global, byte_offset)
            }
            _ => self.initializer(ty, constant),
        }
    }

    fn constant_address(&mut self, ty: Type, global: Global, byte_offset: i64) -> Id {
        let data = &self.module.globals[global];
        let mut id = self.global(global);
        self.flavour.pointed_to.push(id);
        let space = data.kind.space().unwrap_or_default();
        let class = self.storage_class(space);
        let byte = self.ty(Type::I8);
        let wanted = self.ty(ty);
        let bytes = self.pointer_type(class, byte);
        if data.ty != Type::I8 {
            id = self.constant(Op::SpecConstantOp, &[bytes, Op::Bitcast as u32, id]);
        }
        if byte_offset != 0 {
            let offset = self.scalar(self.size_type(), byte_offset as u64);
            id = self.constant(Op::SpecConstantOp, &[bytes, Op::PtrAccessChain as u32, id, offset]);
        }
        match self.module.types.space(ty) {
            Some(to) if to == space => id,
            Some(_) => {
                self.constant(Op::SpecConstantOp, &[wanted, Op::PtrCastToGeneric as u32, id])
            }
            None => self.constant(Op::SpecConstantOp, &[wanted, Op::ConvertPtrToU as u32, id]),
        }
    }

    pub(super) fn builtin(&mut self, instruction: Value) -> Id {
        let builtin = self.function[instruction].builtin();
        let Some(variable) = variable_of_builtin(builtin) else {
            return self.unsupported(format_args!("the value {} in a kernel", builtin.name()));
        };
        let wanted = self.numbers_of(instruction);
        let is_size =
            wanted.components == 3 || matches!(builtin, Builtin::LocalIndex | Builtin::GlobalIndex);
        let held =
            Numbers::new(if is_size { self.size_type() } else { Type::I32 }, wanted.components);
        let value = self.input(variable, held);
        self.convert(value, held, wanted)
    }

    pub(super) fn input(&mut self, variable: BuiltIn, numbers: Numbers) -> Id {
        let ty = self.number_type(numbers);
        let id = self.flavour.input_variables.get(&variable).copied().unwrap_or_else(|| {
            let id = self.new_variable(
                StorageClass::Input,
                ty,
                None,
                &format!("__spirv_BuiltIn{variable:?}"),
            );
            self.decorate(id, Decoration::BuiltIn, &[variable as u32]);
            self.decorate(id, Decoration::Constant, &[]);

            *self.flavour.input_variables.entry(variable).or_insert(id)
        });
        self.usage().inputs.push(id);
        value!(self, Load, ty, id)
    }
}

fn holds_address(constant: &Constant) -> bool {
    match constant {
        Constant::Composite(parts) => parts.iter().any(holds_address),
        _ => matches!(constant, Constant::Address { .. }),
    }
}
