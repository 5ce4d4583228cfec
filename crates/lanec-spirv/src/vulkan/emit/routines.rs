//! The functions that are no entry points.
//!
//! Each entry point gets its own copy of those that it calls, since built-ins and the list of its
//! variables depend on the stage.

use lanec_ir::{EntryPoint, FunctionId, Linkage, Type, Value};
use spirv::{Capability, Decoration, FunctionControl, LinkageType, Op, StorageClass};

use super::{Entry, Shader};
use crate::writer::{Id, Words};

impl<'m> Shader<'m> {
    /// Writes the functions that some others call, each before its callers.
    pub(super) fn callees_of(&mut self, roots: impl IntoIterator<Item = FunctionId>) {
        for id in self.module.callees_first(roots) {
            self.routine(id);
        }
    }

    /// Writes what a library exports, as if `placeholder` were an entry point that may do anything.
    pub(super) fn exports(&mut self, placeholder: &'m EntryPoint) {
        self.flavour.entry = Entry { is_placeholder: true, ..Entry::new(placeholder) };
        for (id, function) in
            self.module.functions.iter().filter(|it| it.1.linkage == Linkage::Exported)
        {
            self.callees_of([id]);
            let written = self.routine(id);
            if self.is_for_linking() {
                self.link(written, &function.name, LinkageType::Export);
            }
        }
    }

    /// Vulkan itself takes no module that has linkage.
    pub(super) fn is_for_linking(&self) -> bool {
        self.flavour.options.is_for_linking || self.module.entry_points.is_empty()
    }

    fn link(&mut self, id: Id, name: &str, kind: LinkageType) {
        self.require(Capability::Linkage);
        let start = [id, Decoration::LinkageAttributes as u32];
        self.sections.decorations.push_text(Op::Decorate, &start, name, &[kind as u32]);
    }

    fn routine(&mut self, id: FunctionId) -> Id {
        let function = &self.module.functions[id];
        let is_imported = function.linkage == Linkage::Imported;
        let known = if is_imported { &self.flavour.imports } else { &self.flavour.entry.routines };
        if let Some(&written) = known.get(&id) {
            return written;
        }
        let pointees: Words =
            function.passing.iter().map(|it| self.ty(it.pointee.unwrap_or_default())).collect();
        let parameter =
            |pointee| (self.pointer_type(StorageClass::Function, pointee), self.new_id());
        let parameters: Vec<(Id, Id)> = pointees.into_iter().map(parameter).collect();
        self.span = function.span;
        let written = if is_imported {
            self.declare_import(function, &parameters)
        } else {
            self.function_with(
                function.result,
                &parameters,
                FunctionControl::DONT_INLINE,
                |writer| writer.shader_body(function, &parameters),
            )
        };
        self.name(written, &function.name);
        let known =
            if is_imported { &mut self.flavour.imports } else { &mut self.flavour.entry.routines };
        known.insert(id, written);
        written
    }

    fn declare_import(&mut self, function: &lanec_ir::Function, parameters: &[(Id, Id)]) -> Id {
        if !self.is_for_linking() {
            let error = lanec_source::Diagnostic::error(
                self.span,
                format!("`{}` is called but never defined", function.name),
            );
            self.report(error.with_help(
                "for a module that is yet to be linked, use `-fspv-target-env=universal1.5`",
            ));
        }
        // Declarations come before all definitions.
        let definitions = std::mem::take(&mut self.sections.functions);
        let id = self.function_header(function.result, parameters, FunctionControl::NONE);
        self.sections.functions.push(Op::FunctionEnd, &[]);
        self.sections.functions.take_from(&mut { definitions });
        self.link(id, &function.name, LinkageType::Import);
        id
    }

    /// Each parameter is its type and its id.
    pub(super) fn function_header(
        &mut self,
        result: Type,
        parameters: &[(Id, Id)],
        control: FunctionControl,
    ) -> Id {
        let result = self.ty(result);
        let signature: Words =
            [result].into_iter().chain(parameters.iter().map(|it| it.0)).collect();
        let signature = self.declare(Op::TypeFunction, &signature);
        let id = self.new_id();
        let functions = &mut self.sections.functions;
        functions.push(Op::Function, &[result, id, control.bits(), signature]);
        parameters.iter().for_each(|&(ty, id)| functions.push(Op::FunctionParameter, &[ty, id]));
        id
    }

    pub(super) fn call(&mut self, call: Value) -> Id {
        let callee = self.function[call].callee();
        let mut operands = self.ids(self.function.operands(call));
        operands.insert(
            0,
            self.flavour
                .imports
                .get(&callee)
                .copied()
                .unwrap_or_else(|| self.flavour.entry.routines[&callee]),
        );
        let ty = self.result_type(call);
        self.value(Op::FunctionCall, ty, &operands)
    }
}
