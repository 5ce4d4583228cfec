//! Rewrites what old versions of LLVM wrote and new ones refuse. Everything else stays as it was.

mod allocas;
mod atomics;
mod expressions;

use lanec_source::Span;

pub use self::allocas::upgrade_allocas;
use crate::tree::{ConstantKind, Function, GlobalKind, Module};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub span: Span,
    pub message: String,
}

/// Upgrades the module in place. A malformed call is dropped with a warning, and its result becomes
/// poison.
pub fn upgrade(module: &mut Module) -> Vec<Warning> {
    if module
        .constants
        .values()
        .any(|constant| matches!(constant.kind, ConstantKind::Expression(_)))
    {
        rewrite_functions(module, expressions::upgrade);
    }
    atomics::upgrade(module)
}

/// Takes each function out of the module while it is rewritten, so that the module can be changed
/// too.
fn rewrite_functions(module: &mut Module, mut rewrite: impl FnMut(&mut Module, &mut Function)) {
    for global in module.order.clone() {
        if let GlobalKind::Function(function) = &mut module.globals[global].kind {
            let mut function = std::mem::take(function);
            rewrite(module, &mut function);
            module.globals[global].kind = GlobalKind::Function(function);
        }
    }
}
