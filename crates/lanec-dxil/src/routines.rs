//! A library's functions that are no entry points: those that it exports, keeps for its own calls,
//! or expects from another library.

use lanec_ir::{EntryPoint, FunctionId, Linkage, Module};
use rustc_hash::FxHashSet;

use crate::llvm::{self, Attributes, Function, Val};
use crate::select::{Needs, Shared, passed_type, select};
use crate::signature::Signatures;

pub(crate) struct Routine {
    pub(crate) id: FunctionId,
    pub(crate) address: Val,
    /// It is `None` for a function that is only declared.
    pub(crate) needs: Option<Needs>,
}

/// The routines that are exported or still called, with each callee before its callers.
fn reached(module: &Module) -> Vec<FunctionId> {
    let exports =
        || module.functions.keys().filter(|&id| module.functions[id].linkage == Linkage::Exported);
    let mut order = module
        .callees_first(module.entry_points.iter().flat_map(EntryPoint::functions).chain(exports()));
    let called: FxHashSet<FunctionId> = order.iter().copied().collect();
    order.extend(exports().filter(|id| !called.contains(id)));
    order
}

/// Selects the code of each routine, and adds it to `shared`.
pub(crate) fn lower(shared: &mut Shared, code: &mut llvm::Module) {
    let ir = shared.ir;
    for id in reached(ir) {
        let function = &ir.functions[id];
        let mut signature = vec![passed_type(&ir.types, function.result, code)];
        for (&parameter, passing) in function.parameters().iter().zip(&function.passing) {
            let ty =
                passed_type(&ir.types, passing.pointee.unwrap_or(function[parameter].ty), code);
            signature.push(if passing.pointee.is_some() {
                code.ty(llvm::Type::Pointer(ty, 0))
            } else {
                ty
            });
        }
        let mut needs = (function.linkage != Linkage::Imported).then(Needs::default);
        let body = needs.as_mut().map(|needs| {
            let body = select(shared, code, (None, id), &Signatures::default(), needs);
            needs.finish(None, shared.options);
            body
        });
        let is_internal = function.linkage == Linkage::Internal;
        let attributes = body.is_some().then_some(if is_internal {
            Attributes::NoInline
        } else {
            Attributes::NoUnwind
        });
        let ty = code.ty(llvm::Type::Function(signature));
        let address = code.add_function(Function {
            name: function.name.clone(),
            ty,
            attributes,
            is_internal,
            body,
        });
        shared.routines.insert(id, Routine { id, address, needs });
    }
}
