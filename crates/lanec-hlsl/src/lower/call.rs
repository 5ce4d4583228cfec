//! Calls, most of which are inlined.
//!
//! Arguments are copied in and copied out from left to right. A parameter is its argument itself
//! only where no copy could be told from it, or where a copy makes no sense.

use lanec_ir::Stage;
use lanec_source::Diagnostic;
use smallvec::SmallVec;

use super::expression::Purpose;
use super::{Frame, Lowerer, OnReturn, Operand, Place};
use crate::Entry;
use crate::intrinsics::{Call, Intrinsic, Passing};
use crate::tree::{Direction, ExprId, ExprKind, Function, FunctionId, Storage, VariableId};
use crate::types::Ty;

/// A parameter's place, and the argument that it is copied to after the call.
struct WriteBack {
    parameter: Operand,
    argument: Operand,
}

impl Lowerer<'_, '_> {
    pub(super) fn call(&mut self, id: FunctionId, arguments: &[ExprId]) -> Place {
        let function = &self.program.functions[id];
        if let Some(instruction) = &function.result_decorations.instruction {
            return self.inline_instruction(function, instruction, arguments);
        }
        let mut write_backs = Vec::new();
        let places = (0..arguments.len())
            .map(|position| self.pass(function, arguments, position, &mut write_backs));
        let places: SmallVec<[Place; 4]> = places.collect();
        let is_imported = function.body.is_none()
            && self.options.entry == Entry::Library
            && self.options.target.has_calls;
        let result = match is_imported || self.shared.lasting.real_callees.contains(id) {
            true => self.real_call(id, &places),
            false => self.inline(id, places, false),
        };
        self.write_back(write_backs);
        result
    }

    fn pass(
        &mut self,
        function: &Function,
        arguments: &[ExprId],
        position: usize,
        back: &mut Vec<WriteBack>,
    ) -> Place {
        let program = self.program;
        let argument = arguments[position];
        let parameter = &program.variables[function.parameters[position]];
        let ty = parameter.ty;
        let is_precise = parameter.decorations.is_precise;
        let is_output = parameter.storage != Storage::Parameter(Direction::In);
        let is_shared = position == 0 && function.is_method
            || parameter.needs_address
            || is_output
                && program
                    .root_variable(argument)
                    .is_some_and(|root| program.variables[root].decorations.role.is_some())
            || program.types.holds_array(ty)
                && (is_output || !parameter.is_written())
                && !is_precise
                && self.is_unaliased(arguments, position);
        let is_alike = program.types.are_alike(program.type_of(argument), ty);
        // A copy of a resource would have to store its matrices in the parameter's order.
        if is_alike && (is_shared || program.type_of(argument) != ty) {
            return self.place(
                argument,
                if is_output || parameter.is_written() { Purpose::Write } else { Purpose::Read },
            );
        }
        if !is_output {
            let value = self.operand_for(argument, &parameter.decorations).place;
            return self.bind_input(function.parameters[position], &value);
        }
        let argument =
            Operand { place: self.place(argument, Purpose::Write), ty: program.type_of(argument) };
        // An `out` parameter may start as anything. Starting as a local argument is free, and is
        // what DXC happens to do.
        let is_local =
            program.root_variable(arguments[position]).is_some_and(|root| self.is_local(root));
        let place = if parameter.storage == Storage::Parameter(Direction::InOut)
            || is_local && argument.ty == ty
        {
            let first = self.convert(&argument.place, argument.ty, ty);
            self.duplicate(&first, ty, is_precise)
        } else {
            self.allocate(ty, is_precise)
        };
        back.push(WriteBack { parameter: Operand { place: place.clone(), ty }, argument });
        place
    }

    /// The place of an `in` parameter that starts as a snapshot.
    pub(super) fn bind_input(&mut self, parameter: VariableId, value: &Place) -> Place {
        let parameter = &self.program.variables[parameter];
        match parameter.decorations.is_precise {
            false if !parameter.is_written() => self.settle(value, parameter.ty),
            is_precise => self.duplicate(value, parameter.ty, is_precise),
        }
    }

    fn is_local(&self, variable: VariableId) -> bool {
        let variable = &self.program.variables[variable];
        matches!(variable.storage, Storage::Local | Storage::Parameter(_))
            && !variable.needs_address
    }

    /// Whether the callee can reach an argument's storage only through that argument.
    fn is_unaliased(&self, arguments: &[ExprId], position: usize) -> bool {
        let roots = || arguments.iter().map(|&argument| self.program.root_variable(argument));
        let root = self.program.root_variable(arguments[position]);
        root.is_some_and(|root| self.is_local(root))
            && roots().filter(|&other| other == root).count() == 1
    }

    fn write_back(&mut self, write_backs: Vec<WriteBack>) {
        for WriteBack { parameter, argument } in write_backs {
            let value = self.convert(&parameter.place, parameter.ty, argument.ty);
            self.store(&argument.place, argument.ty, &value);
        }
    }

    /// Lowers a function's body with its parameters in the given places, and gives its result.
    pub(super) fn inline(
        &mut self,
        id: FunctionId,
        places: impl IntoIterator<Item = Place>,
        ends_shader: bool,
    ) -> Place {
        let function = &self.program.functions[id];
        let name = self.names.resolve(function.name);
        let complaint = match &function.body {
            None => format!("`{name}` is called but never defined"),
            Some(_) if self.interface.other_function == Some(id) => format!(
                "`{name}` is one of the hull shader's two functions, so the other cannot call it"
            ),
            Some(_) if self.callers.contains(&id) => {
                format!("`{name}` calls itself, and HLSL has no recursion")
            }
            Some(body) => {
                self.places.extend(function.parameters.iter().copied().zip(places));
                self.interface.require(&function.result_decorations);
                let is_precise = function.result_decorations.is_precise;
                let needs_storage =
                    function.result != Ty::Void && (function.returns_early || is_precise);
                let result = needs_storage.then(|| self.allocate(function.result, is_precise));
                let call_span = self.ir.span;
                let is_described = self.enter_function(id);
                let on_return = match (ends_shader, function.returns_early) {
                    (true, _) => OnReturn::EndShader,
                    (false, true) => OnReturn::Exit(self.ir.begin_block()),
                    (false, false) => OnReturn::FallOut,
                };
                let caller = std::mem::replace(
                    &mut self.frame,
                    Frame { result, on_return, ..Frame::default() },
                );
                self.callers.push(id);
                self.statements(body);
                self.callers.pop();
                self.ir.span = call_span;
                if let OnReturn::Exit(_) = on_return {
                    self.ir.end();
                }
                if is_described {
                    self.leave_function();
                }
                let result = std::mem::replace(&mut self.frame, caller).result;
                return result.unwrap_or_else(|| self.undefined(function.result));
            }
        };
        self.report(
            Diagnostic::error(self.ir.span, complaint).with_label(function.span, "declared here"),
        );
        self.undefined(function.result)
    }

    pub(super) fn intrinsic(
        &mut self,
        intrinsic: &'static Intrinsic,
        arguments: &[ExprId],
        result: Ty,
    ) -> Place {
        // Only here, since a shared header may hold functions for newer models.
        if self.options.shader_model < (6, intrinsic.model.into())
            && self.options.target.has_shader_models
        {
            self.error(
                self.ir.span,
                format!("`{}` needs Shader Model 6.{}", intrinsic.name, intrinsic.model),
            );
        }
        let has_hits = matches!(self.stage, Stage::RayGeneration | Stage::ClosestHit | Stage::Miss)
            || self.ir.function.inline == Some(false);
        if intrinsic.name.starts_with("dx::HitObject") && !has_hits {
            self.error(
                self.ir.span,
                "only ray-generation, closest-hit and miss shaders have a `dx::HitObject`",
            );
        }
        let program = self.program;
        let object = intrinsic
            .is_method()
            .then(|| program.types.object(program.type_of(arguments[0])))
            .flatten();
        let parameters = intrinsic.parameters(object);
        let mut write_backs = Vec::new();
        let operands = arguments.iter().enumerate().map(|(position, &argument)| {
            let ty = program.type_of(argument);
            let passing =
                parameters.get(position).map_or(Passing::In, |parameter| parameter.passing);
            match (passing, program.expressions[argument].kind) {
                (Passing::Out, ExprKind::Convert(target)) => {
                    let argument = Operand {
                        place: self.place(target, Purpose::Write),
                        ty: program.type_of(target),
                    };
                    let parameter = Operand { place: self.allocate(ty, false), ty };
                    write_backs.push(WriteBack { parameter: parameter.clone(), argument });
                    parameter
                }
                (Passing::Reference, _) => {
                    Operand { place: self.place(argument, Purpose::Write), ty }
                }
                _ => self.operand(argument),
            }
        });
        let call = Call {
            intrinsic,
            arguments: operands.collect(),
            parameters: &parameters,
            object,
            result,
        };
        let result =
            if self.ir.is_reachable() { call.expand(self) } else { self.undefined(result) };
        self.write_back(write_backs);
        result
    }
}
