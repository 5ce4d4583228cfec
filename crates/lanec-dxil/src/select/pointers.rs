//! Loads and stores. A pointer makes no code: each access follows it back to the variable, payload,
//! buffer or signature element, and hands it to the code for that kind of memory.

use lanec_ir::{AddressSpace, Constant, Global, GlobalKind, Op, Type, Value};
use smallvec::SmallVec;

use super::{Scalars, Selector, passed_type};
use crate::features::Features;
use crate::llvm::{self, Cast, GROUP_SHARED_SPACE, Ty, Val, Variable};

/// One step into a struct, an array or a vector.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) through: Type,
    pub(super) index: Val,
}

pub(super) struct Chain {
    pub(super) root: Value,
    pub(super) steps: SmallVec<[Step; 4]>,
}

pub(super) enum Memory {
    /// A variable or a payload, which LLVM's own loads and stores reach.
    Addressed,
    Varying,
    Buffer,
    Texel,
}

impl Selector<'_, '_> {
    pub(super) fn chain(&mut self, pointer: Value) -> Option<(Memory, Chain)> {
        let mut chain = Chain { root: pointer, steps: SmallVec::new() };
        loop {
            let operation = &self.function[chain.root];
            let operands = self.function.operands(chain.root);
            let index = match operation.op {
                Op::Member => self.code.i32(operation.member()),
                Op::Element => {
                    let index = self.scalar(operands[1]);
                    self.code.resize(index, Ty::I32, Cast::SExt)
                }
                _ => break,
            };
            chain.steps.push(Step { through: operation.accessed_type(), index });
            chain.root = operands[0];
        }
        chain.steps.reverse();
        let root = &self.function[chain.root];
        let memory = match (root.op, self.types.space(root.ty)) {
            (Op::Address, Some(AddressSpace::Input | AddressSpace::Output)) => Memory::Varying,
            (Op::Local | Op::Address | Op::RecordAddress, _) => Memory::Addressed,
            (Op::Parameter, _) if self.locals.contains_key(&chain.root) => Memory::Addressed,
            (Op::ByteAddress | Op::ElementByteAddress, _) => Memory::Buffer,
            (Op::TexelAddress, _) => Memory::Texel,
            _ => {
                self.unsupported("memory that is reached by an address chosen at run time");
                return None;
            }
        };
        Some((memory, chain))
    }

    /// The address of a scalar, or of one component of a vector, in a variable or a payload.
    pub(super) fn address(&mut self, chain: &Chain, ty: Type, component: u32) -> Val {
        let root = self.function[chain.root];
        let base = match self.types.space(root.ty) {
            Some(AddressSpace::Function) => self.local(chain.root),
            Some(AddressSpace::Private | AddressSpace::Workgroup) => self.variable(root.global()),
            Some(AddressSpace::NodeRecord) => self.record_pointer(chain.root),
            _ => self.payload(root.global()).0,
        };
        self.note_sharing(base);
        let mut path: Scalars = chain.steps.iter().map(|step| step.index).collect();
        path.extend((self.scalar_count(ty) > 1).then(|| self.code.i32(component)));
        let part = self.scalar_type(ty).stored();
        if path.is_empty() { base } else { self.code.element_pointer(base, &path, part) }
    }

    pub(super) fn local(&mut self, local: Value) -> Val {
        self.locals.get(&local).copied().unwrap_or_else(|| {
            let ty =
                passed_type(self.types, self.function[local].accessed_type(), self.code.module);
            *self.locals.entry(local).insert_entry(self.code.alloca(ty)).get()
        })
    }

    fn variable(&mut self, global: Global) -> Val {
        if let Some(&known) = self.shared.variables.get(&global) {
            return known;
        }
        let data = &self.shared.ir.globals[global];
        let ty = passed_type(self.types, data.ty, self.code.module);
        let module = &mut *self.code.module;
        let (initializer, is_constant) = match &data.kind {
            GlobalKind::Variable {
                initializer: Some(Constant::Composite(parts)),
                is_constant,
                ..
            } => {
                let bits =
                    |part: &Constant| if let Constant::Scalar(bits) = part { *bits } else { 0 };
                (
                    module.array_of_numbers(module.part(ty, 0), parts.iter().map(bits).collect()),
                    *is_constant,
                )
            }
            GlobalKind::Variable { initializer: Some(_), is_constant, .. } => {
                (module.constant(ty, llvm::Constant::Unspecified), *is_constant)
            }
            _ => (module.constant(ty, llvm::Constant::Undefined), false),
        };
        let is_internal = data.kind.space() != Some(AddressSpace::Workgroup);
        let space = if is_internal { 0 } else { GROUP_SHARED_SPACE };
        let name = data.name.clone();
        let initializer = Some(initializer);
        let variable = module.add_variable(Variable {
            name,
            ty,
            space,
            is_constant,
            is_internal,
            initializer,
        });
        *self.shared.variables.entry(global).insert_entry(variable).get()
    }

    pub(super) fn note_sharing(&mut self, variable: Val) {
        if self.code.module.group_shared_bytes(variable) > 0 {
            self.needs.shared_variables.push(variable);
            self.needs.features |= Features::NEEDS_GROUP;
            if !self.has_group() {
                self.error("only a shader that runs in groups has groupshared memory");
            }
        }
    }

    pub(super) fn load(&mut self, load: Value, pointer: Value) -> Scalars {
        let ty = self.function[load].ty;
        match self.chain(pointer) {
            Some((Memory::Buffer, _)) => self.load_buffer(load, pointer),
            Some((Memory::Varying, chain)) => self.load_varying(load, &chain, None),
            Some((_, chain)) => self.each_used(load, |selector, component| {
                let address = selector.address(&chain, ty, component);
                let stored = selector.code.load(address);
                let wanted = selector.scalar_type(ty);
                selector.code.restore_boolean(stored, wanted)
            }),
            None => Scalars::new(),
        }
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value) -> Scalars {
        let scalars = self.scalars_of(value);
        match self.chain(pointer) {
            Some((Memory::Buffer, _)) => self.store_buffer(pointer, &scalars),
            Some((Memory::Varying, chain)) => self.store_varying(&chain, &scalars),
            Some((_, chain)) => {
                for (component, scalar) in (0..).zip(scalars) {
                    if !self.code.is_unspecified(scalar) {
                        let address = self.address(&chain, self.function[value].ty, component);
                        let stored = self.code.widen_boolean(scalar);
                        self.code.store(address, stored);
                    }
                }
            }
            None => {}
        }
        Scalars::new()
    }
}
