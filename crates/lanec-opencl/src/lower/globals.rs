//! Variables that outlive a function.

use lanec_ir::{AddressSpace, Constant, Global, GlobalData, GlobalKind, Linkage, Module};
use lanec_source::Diagnostic;

use super::Unit;
use crate::program::{Storage, VariableId};
use crate::types::TypeKind;

impl Unit<'_> {
    pub(super) fn variable_alignment(&self, id: VariableId) -> u32 {
        self.program[id].alignment.max(self.program.types.alignment(self.program[id].ty))
    }

    pub(super) fn has_memory(&self, id: VariableId) -> bool {
        !matches!(
            self.program.types.kind(self.program[id].ty),
            TypeKind::Sampler | TypeKind::Block(_)
        )
    }

    pub(super) fn global(&mut self, module: &mut Module, id: VariableId) -> Global {
        if let Some(&global) = self.globals.get(&id) {
            return global;
        }
        let variable = &self.program[id];
        let space =
            variable.ty.space.filter(|_| self.has_memory(id)).unwrap_or(AddressSpace::Constant);
        let is_defined = variable.storage == Storage::Static;
        let is_constant = is_defined
            && (space == AddressSpace::Constant
                || variable.ty.is_const && space == AddressSpace::Global);
        let kind = GlobalKind::Variable {
            space,
            initializer: None,
            is_constant,
            alignment: self.variable_alignment(id),
        };
        let name = self.context.names.resolve(variable.name.symbol).to_owned();
        let ty = self.memory_type(&mut module.types, variable.ty);
        let global = module.globals.push(GlobalData { name, ty, kind, span: variable.name.span });
        module.global_linkage[global] = match is_defined {
            false => Linkage::Imported,
            true if self.is_library && variable.is_visible_outside => Linkage::Exported,
            true => Linkage::Internal,
        };
        if is_defined {
            self.describe_global(module, global, variable.ty);
        }
        self.pending_globals.extend((is_defined && space != AddressSpace::Workgroup).then_some(id));
        *self.globals.entry(id).or_insert(global)
    }

    pub(super) fn define_global(&mut self, module: &mut Module, id: VariableId) {
        let variable = &self.program[id];
        let constant = variable
            .initializer
            .as_ref()
            .map_or(Some(Constant::Zero), |given| self.constant(module, variable.ty, given));
        if constant.is_none() && !self.context.diagnostics.has_errors() {
            self.report(Diagnostic::error(
                variable.name.span,
                "the initialiser of this variable cannot be worked out before the program runs",
            ));
        }
        if let GlobalKind::Variable { initializer, .. } =
            &mut module.globals[self.globals[&id]].kind
        {
            *initializer = constant;
        }
    }
}
