//! LLVM's intrinsics. This file reads the hints and those that ask about the machine.

mod any_width;
mod floats;
mod integers;
mod memory;

use lanec_ir::{self as ir, Builtin, Op, Scope};
use lanec_source::Diagnostic;

use super::operation::float_operation;
use super::{Code, Fault, Read, kernels, unsupported};
use crate::tree::{BinaryOperator, ConstantKind, Instruction, Operands, Type, Value};

/// A call of an intrinsic. Its arguments have been read, apart from those that are metadata.
struct Intrinsic<'a> {
    name: &'a str,
    arguments: &'a [ir::Value],
    /// LLVM's types of the first argument and of the result.
    types: [Type; 2],
    ty: ir::Type,
}

/// Cuts `fmuladd.v4f32` to `fmuladd`.
pub(super) fn without_types(name: &str) -> &str {
    let is_type = |rest: &str| {
        let digits =
            ["bf", "v", "i", "f", "p", "a"].iter().find_map(|prefix| rest.strip_prefix(prefix));
        digits.is_some_and(|digits| digits.starts_with(|first: char| first.is_ascii_digit()))
            || rest.starts_with("sl_")
            || rest.starts_with("s_")
            // LLVM corrects any suffix, and tinygrad relies on that.
            || matches!(rest, "half" | "float" | "double")
    };
    name.match_indices('.')
        .find(|&(dot, _)| is_type(&name[dot + 1..]))
        .map_or(name, |(dot, _)| &name[..dot])
}

impl Code<'_, '_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        instruction: &Instruction,
        given: &[Value],
        ty: ir::Type,
    ) -> Read<ir::Value> {
        match name {
            "lifetime.start"
            | "lifetime.end"
            | "invariant.start"
            | "invariant.end"
            | "assume"
            | "donothing"
            | "sideeffect"
            | "experimental.noalias.scope.decl"
            | "var.annotation"
            | "fake.use"
            | "prefetch"
            | "stacksave"
            | "stackrestore"
            | "instrprof.increment"
            | "instrprof.increment.step"
            | "instrprof.value.profile"
            | "pseudoprobe"
            | "debugtrap" => return Ok(self.builder.undefined(ty)),
            "expect"
            | "expect.with.probability"
            | "annotation"
            | "ptr.annotation"
            | "ssa.copy"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "arithmetic.fence" => return self.value(*given.first().ok_or(Fault::Types)?),
            "is.constant" => return Ok(self.builder.zero(ty)),
            "trap" | "ubsantrap" => return Ok(self.trap()),
            _ => {}
        }
        let (texts, operands): (Operands, Operands) =
            given.iter().copied().partition(|&each| self.metadata_text(each).is_some());
        let arguments = self.values(&operands)?;
        if let Some(name) = name.strip_prefix("amdgcn.")
            && let Some(value) = self.amdgpu_intrinsic(name)
        {
            return Ok(value);
        }
        let refuse = || unsupported(format_args!("the intrinsic `llvm.{name}` on these types"));
        let Some(&first) = operands.first() else { return refuse() };
        let types = [first, instruction.result.map_or(first, Value::Local)]
            .map(|value| self.type_of(value));
        let call = Intrinsic { name, arguments: &arguments, types, ty };
        let value = if let Some(name) = name.strip_prefix("experimental.constrained.") {
            let texts: Vec<&str> =
                texts.iter().filter_map(|&each| self.metadata_text(each)).collect();
            self.constrained(&Intrinsic { name, ..call }, &texts)?
        } else if let Some(name) = name.strip_prefix("vector.reduce.") {
            self.reduce(&Intrinsic { name, ..call }, self.type_of(operands[operands.len() - 1]))
        } else if let Some(bits) = self.integer_bits(types[0]) {
            self.integer_intrinsic(&call, bits)
        } else if self
            .builder
            .module
            .types
            .component_type(self.builder.type_of(arguments[0]))
            .is_float()
        {
            self.float_intrinsic(&call)
        } else {
            self.memory_intrinsic(&call, instruction)
        };
        value.map_or_else(refuse, Ok)
    }

    fn trap(&mut self) -> ir::Value {
        let message = "kernels cannot trap, so this returns from its function";
        self.reader.warnings.push(Diagnostic::warning("llvm-trap", self.reader.span, message));
        let ty = self.builder.function.result;
        let result = (ty != ir::Type::VOID).then(|| self.builder.undefined(ty));
        self.builder.emit(Op::Return, ir::Type::VOID, result.as_slice())
    }

    fn amdgpu_intrinsic(&mut self, name: &str) -> Option<ir::Value> {
        if let "s.barrier" | "wave.barrier" = name {
            let scope = if name == "s.barrier" { Scope::Workgroup } else { Scope::Wave };
            let fenced = ir::FencedMemory::WORKGROUP | ir::FencedMemory::DEVICE;
            let operands =
                [scope as u32, scope as u32, ir::Ordering::AcquireRelease as u32, fenced.bits()]
                    .map(|word| self.builder.i32(word));
            return Some(self.builder.emit(Op::Barrier, ir::Type::VOID, &operands));
        }
        let (name, axis) = name.split_once(".id.")?;
        let builtin = [("workitem", Builtin::LocalId), ("workgroup", Builtin::GroupId)]
            .iter()
            .find(|row| row.0 == name)?
            .1;
        let size = self.size_type();
        let ty = self.builder.module.types.vector(size, 3);
        let ids = self.builder.builtin(builtin, ty);
        let id = self
            .builder
            .extract(ids, ["x", "y", "z"].iter().position(|&known| known == axis)? as u32);
        Some(self.builder.resize(id, ir::Type::I32, false))
    }

    fn reduce(&mut self, call: &Intrinsic, reduced: Type) -> Option<ir::Value> {
        let (&vector, start) = call.arguments.split_last()?;
        let components: ir::Values =
            start.iter().copied().chain(self.components(vector, reduced)).collect();
        let bits = self.integer_bits(call.types[1]);
        let types = [call.types[1]; 2];
        components[1..].iter().try_fold(components[0], |sum, &component| {
            let pair = |name| Intrinsic { name, arguments: &[], types, ty: call.ty };
            match (BinaryOperator::from_keyword(call.name), bits) {
                (Some(operator), Some(bits)) => {
                    self.integer_binary(operator, ir::Flags::empty(), bits, sum, component)
                }
                (Some(operator), None) => {
                    self.builder.try_emit(float_operation(operator), call.ty, &[sum, component])
                }
                (None, Some(bits)) => self.integer_intrinsic(
                    &Intrinsic { arguments: &[sum, component], ..pair(call.name) },
                    bits,
                ),
                (None, None) => {
                    let name = [("fmin", "minnum"), ("fmax", "maxnum")]
                        .iter()
                        .find(|row| row.0 == call.name)
                        .map_or(call.name.get(1..)?, |row| row.1);
                    self.float_intrinsic(&Intrinsic { arguments: &[sum, component], ..pair(name) })
                }
            }
        })
    }
}

impl<'t> Code<'_, 't, '_> {
    fn metadata_text(&self, value: Value) -> Option<&'t str> {
        let Value::Constant(constant) = value else { return None };
        let ConstantKind::Metadata(metadata) = &self.tree.constants[constant].kind else {
            return None;
        };
        kernels::text(self.tree, metadata)
    }
}
