//! Calls: of the module's functions, and of OpenCL's built-ins by their mangled names.

mod blocks;
mod spirv;

use std::rc::Rc;

use lanec_cl_builtins::{Element, Overload, Signature, demangle};
use lanec_ir::{self as ir, Op, Operation, Values};

pub(super) use self::blocks::BlockFunction;
use self::spirv::SpirvCall;
use super::function::{alignment_of, parameter_attributes, passed_by_value, typed_attribute};
use super::globals::named_global;
use super::{Code, Fault, Read, Reader, intrinsics, invalid, kernels, unsupported};
use crate::tree::{Call, ConstantKind, Global, GlobalKind, InlineAssembly, Instruction, Value};

#[derive(Clone, Default)]
pub(super) enum Callee<'t> {
    #[default]
    Function,
    /// It holds the name without the `llvm.` prefix and the type suffixes.
    Intrinsic(&'t str),
    Builtin(Overload, Rc<Signature>),
    /// A built-in whose symbol gives only its name: one of ROCm's, or an old one that does not give
    /// the access of its image.
    NamedBuiltin(&'t str),
    Spirv(SpirvCall),
    Block(BlockFunction<'t>),
}

/// OpenCL's name for a function of ROCm's device libraries, such as `__ocml_exp_f32` or
/// `__ockl_get_local_id`.
fn rocm_name(symbol: &str) -> Option<&str> {
    let of_floats =
        || ["_f16", "_f32", "_f64", "_2f16"].iter().find_map(|end| symbol.strip_suffix(end));
    let of_work_items = || symbol.strip_prefix("__ockl_").filter(|name| name.starts_with("get_"));
    of_floats().and_then(|stem| stem.strip_prefix("__ocml_")).or_else(of_work_items)
}

impl<'t> Reader<'t> {
    pub(super) fn identify(&self, global: Global) -> Callee<'t> {
        let symbol = self.tree.name_of(global);
        if !matches!(&self.tree.globals[global].kind, GlobalKind::Function(function) if function.layout.is_empty())
        {
            Callee::Function
        } else if let Some(name) = symbol.strip_prefix("llvm.") {
            Callee::Intrinsic(intrinsics::without_types(name))
        } else if let Some(function) = BlockFunction::named(symbol) {
            Callee::Block(function)
        } else if let Some(call) = SpirvCall::of_symbol(symbol, self.spaces) {
            Callee::Spirv(call)
        } else if let Some(overload) = Overload::demangled(symbol, self.spaces, self.address_bits) {
            Callee::Builtin(overload, Rc::new(overload.signature(self.address_bits)))
        } else if let Some(name) =
            rocm_name(symbol).filter(|name| !Overload::named(name, 64).is_empty())
        {
            Callee::NamedBuiltin(name)
        } else if let Some((name, parameters)) = demangle(symbol, self.spaces)
            && parameters.iter().any(|ty| matches!(ty.element, Element::Image(..)))
            && !Overload::named(name, self.address_bits).is_empty()
        {
            Callee::NamedBuiltin(name)
        } else {
            Callee::Function
        }
    }

    pub(super) fn callee_of(&self, value: Value) -> Option<Global> {
        if let Value::Constant(constant) = value { named_global(self.tree, constant) } else { None }
    }
}

impl Code<'_, '_, '_> {
    pub(super) fn call(
        &mut self,
        instruction: &Instruction,
        call: &Call,
        ty: ir::Type,
    ) -> Read<ir::Value> {
        let operands = &instruction.operation.operands;
        let arguments = &operands[1..=call.interface.parameter_attributes.len()];
        if let Value::Constant(constant) = operands[0]
            && let ConstantKind::InlineAssembly(assembly) = self.tree.constants[constant].kind
        {
            return self.inline_assembly(assembly, arguments, ty);
        }
        let Some(global) = self.reader.callee_of(operands[0]) else {
            return unsupported("a call through a pointer");
        };
        let value = match self.reader.callees[global].clone() {
            Callee::Function => self.function_call(global, arguments, ty),
            Callee::Intrinsic(name) => self.intrinsic(name, instruction, arguments, ty),
            Callee::Block(function) => self.block_call(function, arguments, ty),
            Callee::NamedBuiltin(name) => {
                let arguments = self.values(arguments)?;
                Overload::build_matching(self.builder, name, true, ty, &arguments)
                    .ok_or(Fault::Types)
            }
            Callee::Builtin(overload, signature) => {
                self.with_result_address(call, arguments, ty, |code, arguments, ty| {
                    code.builtin(overload, &signature, arguments, ty)
                })
            }
            Callee::Spirv(spirv) => {
                self.with_result_address(call, arguments, ty, |code, arguments, ty| {
                    code.spirv_call(&spirv, arguments, ty)
                })
            }
        };
        match value
            .and_then(|value| if ty == ir::Type::VOID { Ok(value) } else { self.coerce(value, ty) })
        {
            Err(Fault::Types) => unsupported(format_args!(
                "`{}` with these arguments and result",
                self.tree.name_of(global)
            )),
            other => other,
        }
    }

    fn function_call(
        &mut self,
        global: Global,
        arguments: &[Value],
        ty: ir::Type,
    ) -> Read<ir::Value> {
        let tree = self.tree;
        let id = self.reader.function(self.builder.module, global)?;
        let GlobalKind::Function(function) = &tree.globals[global].kind else {
            return Err(Fault::Types);
        };
        let callee = &self.builder.module.functions[id];
        let parameters: Vec<ir::Type> =
            callee.parameters().iter().map(|&parameter| callee[parameter].ty).collect();
        if parameters.len() != arguments.len() || callee.result != ty {
            return invalid(format_args!("this call does not have the type of `{}`", callee.name));
        }
        let mut values = Values::new();
        for (index, (&argument, parameter)) in arguments.iter().zip(parameters).enumerate() {
            let mut value = self.value(argument)?;
            let attributes = parameter_attributes(function, index);
            // A callee that is defined in this module copies its own `byval` arguments.
            if let Some(copied) =
                typed_attribute(tree, attributes, "byval").filter(|_| function.layout.is_empty())
            {
                value = self.private_copy(value, copied, alignment_of(tree, attributes))?;
            } else if passed_by_value(tree, attributes).is_some()
                && kernels::is_kernel(tree, global)
            {
                let load = Operation::new(Op::Load, parameter)
                    .with_alignment(alignment_of(tree, attributes).unwrap_or(1));
                value = self.builder.try_instruction(load, &[value]).ok_or(Fault::Types)?;
            }
            values.push(self.coerce(value, parameter)?);
        }
        Ok(self.builder.instruction(Operation::new(Op::Call, ty).with_callee(id), &values))
    }

    /// Stores the result of `make` through the first argument, if that is marked `sret`.
    fn with_result_address(
        &mut self,
        call: &Call,
        arguments: &[Value],
        ty: ir::Type,
        make: impl FnOnce(&mut Self, &[Value], ir::Type) -> Read<ir::Value>,
    ) -> Read<ir::Value> {
        let attributes = call.interface.parameter_attributes.first().copied().flatten();
        let Some(result) = typed_attribute(self.tree, attributes, "sret") else {
            return make(self, arguments, ty);
        };
        let address = self.value(arguments[0])?;
        let layout = self.reader.layout(self.builder.module, result)?;
        let value = make(self, &arguments[1..], layout.ty)?;
        let store = Operation::new(Op::Store, ir::Type::VOID)
            .with_alignment(alignment_of(self.tree, attributes).unwrap_or(layout.alignment));
        self.builder.try_instruction(store, &[address, value]).ok_or(Fault::Types)
    }

    fn builtin(
        &mut self,
        overload: Overload,
        signature: &Signature,
        arguments: &[Value],
        ty: ir::Type,
    ) -> Read<ir::Value> {
        let given = self.values(arguments)?;
        let address_bits = self.reader.address_bits;
        let count = signature.parameters.len();
        if given.len() < count || given.len() > count && !signature.is_variadic {
            return Err(Fault::Types);
        }
        let mut values = given.clone();
        for (value, parameter) in values.iter_mut().zip(&signature.parameters) {
            let wanted = parameter.ir(&mut self.builder.module.types, address_bits);
            match self.fit(*value, wanted) {
                Ok(fitted) => *value = fitted,
                // The mangled name may give an image's access or a pointer's space other than the
                // argument's.
                Err(fault) => {
                    return Overload::build_matching(
                        self.builder,
                        &overload.name(),
                        overload.number().is_signed(),
                        ty,
                        &given,
                    )
                    .ok_or(fault);
                }
            }
        }
        let result = signature.result.ir(&mut self.builder.module.types, address_bits);
        let value = overload.build(self.builder, result, &values);
        if ty == ir::Type::VOID || signature.result.element == Element::NdRange {
            Ok(value)
        } else {
            self.fit(value, ty)
        }
    }

    /// Converts an integer to the width that is wanted. Modules disagree with their own triples
    /// about the width of `size_t`, and with each other about that of a boolean.
    fn fit(&mut self, value: ir::Value, ty: ir::Type) -> Read<ir::Value> {
        match self.builder.type_of(value) {
            own if own.is_int() && ty.is_int() => Ok(self.builder.resize(value, ty, false)),
            // A blocking pipe may be declared with a status, and cannot fail.
            ir::Type::VOID if ty.is_int() => Ok(self.builder.zero(ty)),
            ir::Type::BOOL if ty.is_int() => {
                self.resize(value, 1, ty.bits(), false).ok_or(Fault::Types)
            }
            own if own.is_int() && ty == ir::Type::BOOL => Ok(self.narrowed(value, 1)),
            _ => self.coerce(value, ty),
        }
    }

    fn inline_assembly(
        &mut self,
        assembly: InlineAssembly,
        arguments: &[Value],
        ty: ir::Type,
    ) -> Read<ir::Value> {
        let arguments = self.values(arguments)?;
        let strings = &mut self.builder.module.strings;
        let first = strings.len() as u32;
        strings.extend(
            [assembly.text, assembly.constraints].map(|text| self.tree.symbols[text].to_owned()),
        );
        let flags = if assembly.side_effects { ir::Flags::VOLATILE } else { ir::Flags::empty() };
        Ok(self.builder.instruction(
            Operation::new(Op::InlineAssembly, ty)
                .with_text(first)
                .with_constraints(first + 1)
                .with_flags(flags),
            &arguments,
        ))
    }
}
