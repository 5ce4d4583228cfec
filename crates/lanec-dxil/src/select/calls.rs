//! Calls of DXIL's operations: each is declared at its first use, and checked against the model and
//! the stage.

use lanec_ir::Stage;
use smallvec::SmallVec;

use super::Selector;
use crate::llvm::{Function, Kind, Module, Ty, Type, Val};
use crate::operations::{DxOp, Effect, GROUPS, Gives, Stages};

pub(crate) fn handle_type(module: &mut Module) -> Ty {
    opaque_type(module, "Handle")
}

/// A struct around a pointer that only the driver looks into.
pub(super) fn opaque_type(module: &mut Module, name: &str) -> Ty {
    let pointer = module.ty(Type::Pointer(Ty::I8, 0));
    module.structure(&format!("dx.types.{name}"), vec![pointer])
}

fn overload_name(module: &Module, overload: Ty) -> String {
    match module.type_data(overload) {
        Type::Int(bits) => format!(".i{bits}"),
        Type::Float(bits) => format!(".f{bits}"),
        &Type::Vector(scalar, count) => format!(".v{count}{}", &overload_name(module, scalar)[1..]),
        Type::Struct(name, _) => format!(".{name}"),
        _ => String::new(),
    }
}

fn result_type(module: &mut Module, gives: Gives, overload: Ty) -> Ty {
    let suffix = overload_name(module, overload);
    let (name, members) = match gives {
        Gives::Void => return Ty::VOID,
        Gives::Overload => return overload,
        Gives::PointerToOverload => return module.ty(Type::Pointer(overload, 0)),
        Gives::Bool => return module.with_component(overload, Ty::I1),
        Gives::I32 => return module.with_component(overload, Ty::I32),
        Gives::F32 => return Ty::F32,
        Gives::Handle => return handle_type(module),
        Gives::Hit => return opaque_type(module, "HitObject"),
        Gives::Node => return opaque_type(module, "NodeHandle"),
        Gives::Records => return opaque_type(module, "NodeRecordHandle"),
        Gives::Component => return module.component(overload),
        Gives::Record => return module.ty(Type::Pointer(overload, crate::llvm::RECORD_SPACE)),
        Gives::Texel if module.component(overload) != overload => {
            (format!("ResRet{suffix}"), vec![overload, Ty::I32])
        }
        Gives::Texel => {
            (format!("ResRet{suffix}"), vec![overload, overload, overload, overload, Ty::I32])
        }
        Gives::Register if overload.bits() == 16 => {
            (format!("CBufRet{suffix}.8"), vec![overload; 8])
        }
        Gives::Register => {
            (format!("CBufRet{suffix}"), vec![overload; 128 / overload.bits() as usize])
        }
        Gives::Dimensions => ("Dimensions".into(), vec![Ty::I32; 4]),
        Gives::SamplePosition => ("SamplePos".into(), vec![Ty::F32; 2]),
        Gives::Ballot => ("fouri32".into(), vec![Ty::I32; 4]),
        Gives::Halves => ("splitdouble".into(), vec![Ty::I32; 2]),
    };
    module.structure(&format!("dx.types.{name}"), members)
}

impl Selector<'_, '_> {
    /// `overload` is `VOID` for an operation that has only one form.
    pub(super) fn call(&mut self, op: DxOp, overload: Ty, arguments: &[Val]) -> Val {
        let info = op.info();
        if info.model > 0 || !info.stages.is_all() {
            self.check_availability(op);
        }
        let known = self.shared.declarations.get(&(op, overload)).copied();
        let (function, result) = known.unwrap_or_else(|| self.declare(op, overload, arguments));
        let mut operands =
            SmallVec::<[Val; 20]>::from_slice(&[function, self.code.i32(info.number)]);
        operands.extend_from_slice(arguments);
        let scalar = self.code.module.component(result);
        // The validator refuses the mark on minimum precision.
        let has_full_precision =
            scalar.is_float() && (scalar != Ty::F16 || self.shared.options.native_16_bit_types);
        let kind = Kind::Call { op, is_precise: self.is_precise && has_full_precision };
        self.code.emit(kind, result, &operands)
    }

    /// Of the overload that the first argument has.
    pub(super) fn call_on(&mut self, op: DxOp, arguments: &[Val]) -> Val {
        self.call(op, self.code.type_of(arguments[0]), arguments)
    }

    fn check_availability(&mut self, op: DxOp) {
        let info = op.info();
        self.require(info.model, format_args!("`{op:?}`"));
        let is_derivative = matches!(info.effect, Effect::Derivative | Effect::Samples);
        let is_old_library = self.shared.options.is_library && self.shared.options.validator < 8;
        if is_derivative
            && self.stage.is_some_and(|stage| stage != Stage::Pixel && stage.has_groups())
        {
            self.require(6, "a derivative outside a pixel shader");
            if is_old_library {
                self.error("in a library, a derivative outside a pixel shader needs `-validator-version 1.8`");
            }
        }
        let stages =
            if is_derivative && is_old_library { info.stages - GROUPS } else { info.stages };
        self.restrict_to(stages, format_args!("`{op:?}`"));
    }

    /// Notes that only some stages can run the function.
    pub(super) fn restrict_to(&mut self, stages: Stages, reason: impl std::fmt::Display) {
        self.needs.unfit_stages |= !stages;
        if let Some(stage) = self.stage.filter(|&stage| !stages.contains(Stages::of(stage))) {
            self.error(format!("a shader of the stage `{stage:?}` cannot use {reason}"));
        }
    }

    fn declare(&mut self, op: DxOp, overload: Ty, arguments: &[Val]) -> (Val, Ty) {
        let result = result_type(self.code.module, op.info().gives, overload);
        let parameters = arguments.iter().map(|&argument| self.code.type_of(argument));
        let ty = Type::Function([result, Ty::I32].into_iter().chain(parameters).collect());
        let function = Function {
            name: format!("dx.op.{}{}", op.info().class, overload_name(self.code.module, overload)),
            ty: self.code.module.ty(ty),
            attributes: Some(op.info().effect.attributes()),
            is_internal: false,
            body: None,
        };
        let declaration = (self.code.module.add_function(function), result);
        self.shared.declarations.insert((op, overload), declaration);
        declaration
    }
}
