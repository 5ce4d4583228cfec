//! Calls of DXIL's operations: each is declared at its first use, and checked against the model and
//! the stage.

use lanec_ir::Stage;
use smallvec::SmallVec;

use super::Selector;
use crate::llvm::{Function, Kind, Module, Ty, Type, Val};
use crate::operations::{DxOp, Effect, Gives};

pub(crate) fn handle_type(module: &mut Module) -> Ty {
    let pointer = module.ty(Type::Pointer(Ty::I8, 0));
    module.structure("dx.types.Handle", vec![pointer])
}

fn overload_name(module: &Module, overload: Ty) -> String {
    match module.type_data(overload) {
        Type::Int(bits) => format!(".i{bits}"),
        Type::Float(bits) => format!(".f{bits}"),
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
        Gives::Bool => return Ty::I1,
        Gives::I32 => return Ty::I32,
        Gives::F32 => return Ty::F32,
        Gives::Handle => return handle_type(module),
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
        if info.model > 0 || info.stages.len() < Stage::ALL.len() {
            self.check_availability(op);
        }
        let known = self.shared.declarations.get(&(op, overload)).copied();
        let (function, result) = known.unwrap_or_else(|| self.declare(op, overload, arguments));
        let mut operands =
            SmallVec::<[Val; 20]>::from_slice(&[function, self.code.i32(info.number)]);
        operands.extend_from_slice(arguments);
        // The validator refuses the mark on minimum precision.
        let has_full_precision =
            result.is_float() && (result != Ty::F16 || self.shared.options.native_16_bit_types);
        let kind = Kind::Call { op, is_precise: self.is_precise && has_full_precision };
        self.code.emit(kind, result, &operands)
    }

    /// Of the overload that the first argument has.
    pub(super) fn call_on(&mut self, op: DxOp, arguments: &[Val]) -> Val {
        self.call(op, self.code.type_of(arguments[0]), arguments)
    }

    fn check_availability(&mut self, op: DxOp) {
        let info = op.info();
        let stage = self.stage;
        self.require(info.model, format_args!("`{op:?}`"));
        if !info.stages.contains(&stage) {
            self.error(format!("a shader of the stage `{stage:?}` cannot use `{op:?}`"));
        } else if matches!(info.effect, Effect::Derivative | Effect::Samples)
            && stage != Stage::Pixel
        {
            self.require(6, "a derivative outside a pixel shader");
            if self.shared.options.is_library && self.shared.options.validator < 8 {
                self.error("in a library, a derivative outside a pixel shader needs `-validator-version 1.8`");
            }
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
            body: None,
        };
        let declaration = (self.code.module.add_function(function), result);
        self.shared.declarations.insert((op, overload), declaration);
        declaration
    }
}
