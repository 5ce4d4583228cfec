//! Functions that stay functions: those that a library exports or only declares, and those with
//! the attribute `noinline`.
//!
//! Such a function copies each parameter to a place of its own when it starts, and its outputs back
//! when it ends. So only the code here knows the form in which values are passed.

use lanec_ir::{
    self as ir, AddressSpace, Linkage, Module, Op, Operation, Passing, Type, Value, Values,
};
use lanec_source::Diagnostic;

use super::entry::Interface;
use super::{Lowerer, Operand, Place, Shared, Source};
use crate::mangling;
use crate::tree::{Direction, FunctionId, Storage};
use crate::types::{ObjectKind, Ty};

/// A function of the IR, with what its code asks of the entry points that reach it.
#[derive(Clone)]
pub(super) struct Callee {
    function: ir::FunctionId,
    interface: Interface,
}

/// A parameter of the IR's function: one of the source's, or the place for its result.
#[derive(Clone, Copy)]
struct Formal {
    ty: Ty,
    order: ir::Major,
    passing: Passing,
}

/// The name by which other libraries know a function that the source or a flag calls `name`.
pub(crate) fn symbol(source: Source, id: FunctionId, name: &str) -> String {
    let function = &source.program.functions[id];
    match source.options.target.follows_vulkan() {
        true => source.program.types.qualifier(function.home, source.names) + name,
        false => mangling::function(source, function, name),
    }
}

/// Why a function's parameters and result cannot cross a real call, if they cannot.
pub(crate) fn why_not_callable(source: Source, id: FunctionId) -> Option<&'static str> {
    let program = source.program;
    let function = &program.functions[id];
    let parameters = || function.parameters.iter().map(|&id| &program.variables[id]);
    let is_bound = |kind| !matches!(kind, ObjectKind::Hit | ObjectKind::Node { .. });
    let mut types = parameters().map(|parameter| parameter.ty).chain([function.result]);
    if types.any(|ty| program.types.holds_object(ty, is_bound)) {
        return Some("takes or gives a resource or another object");
    }
    let mut others = parameters().skip(function.is_method.into());
    others
        .any(|it| it.needs_address)
        .then_some("takes a parameter that must be its argument itself")
}

pub(super) fn export(
    source: Source,
    module: &mut Module,
    shared: &mut Shared,
    id: FunctionId,
    name: &str,
) {
    let function = &source.program.functions[id];
    match why_not_callable(source, id) {
        Some(reason) => {
            let error = Diagnostic::error(
                function.span,
                format!("`{name}` cannot be exported, since it {reason}"),
            );
            shared.errors.push(error);
        }
        None if name == source.names.resolve(function.name) && shared.callees.contains_key(&id) => {
        }
        None => drop(define(source, module, shared, id, name, Linkage::Exported)),
    }
}

fn define(
    source: Source,
    module: &mut Module,
    shared: &mut Shared,
    id: FunctionId,
    name: &str,
    linkage: Linkage,
) -> Callee {
    let function = &source.program.functions[id];
    let tables = std::mem::take(&mut shared.globals.table_of_value);
    let mut lowerer = Lowerer::new(source, module, shared, symbol(source, id, name));
    // A function of a library may serve any stage, so the writer judges what only some can do.
    lowerer.stage = lowerer.shared.only_stage.unwrap_or(ir::Stage::Pixel);
    (lowerer.ir.span, lowerer.ir.function.span) = (function.span, function.span);
    lowerer.ir.function.linkage = linkage;
    lowerer.ir.function.inline = Some(false);
    let formals = lowerer.formals(id);
    lowerer.ir.function.passing = formals.iter().map(|formal| formal.passing).collect();
    let parameters: Values = formals.iter().map(|&formal| lowerer.receive(formal)).collect();
    if !lowerer.returns_in_memory(function.result) {
        lowerer.ir.function.result = lowerer.passed(function.result, false);
    }
    if linkage != Linkage::Imported {
        lowerer.run_function(id, &formals, &parameters);
    }
    let interface = lowerer.interface;
    let made = if linkage == Linkage::Imported { lowerer.ir.function } else { lowerer.ir.finish() };
    shared.globals.table_of_value = tables;
    let callee = Callee { function: module.functions.push(made), interface };
    if name == source.names.resolve(function.name) {
        shared.callees.insert(id, callee.clone());
    }
    callee
}

impl Lowerer<'_, '_> {
    fn returns_in_memory(&self, result: Ty) -> bool {
        let is_number = self.program.types.arithmetic(result).is_some();
        !self.options.target.follows_vulkan() && result != Ty::Void && !is_number
    }

    /// DXC passes all by pointer for Vulkan, and for Direct3D all but the numbers that only go in.
    /// There the result's place follows `this`.
    fn formals(&mut self, id: FunctionId) -> Vec<Formal> {
        let program = self.program;
        let function = &program.functions[id];
        let mut formal = |ty, order, direction| {
            let is_value = !self.options.target.follows_vulkan()
                && direction == Direction::In
                && program.types.arithmetic(ty).is_some();
            let pointee = (!is_value).then(|| self.passed(ty, true));
            Formal { ty, order, passing: Passing { direction, pointee } }
        };
        let parameters = function.parameters.iter().map(|&id| &program.variables[id]);
        let formals = parameters.map(|it| {
            let direction =
                if let Storage::Parameter(given) = it.storage { given } else { Direction::In };
            formal(it.ty, it.order, direction)
        });
        let mut formals: Vec<Formal> = formals.collect();
        let result = formal(function.result, function.result_order, Direction::Out);
        if self.returns_in_memory(function.result) {
            formals.insert(function.is_method.into(), result);
        }
        formals
    }

    /// The position among the formals of the place for the result, if there is one.
    fn result_position(&self, id: FunctionId) -> Option<usize> {
        let function = &self.program.functions[id];
        self.returns_in_memory(function.result).then_some(function.is_method.into())
    }

    fn receive(&mut self, formal: Formal) -> Value {
        let ty = match formal.passing.pointee {
            Some(_) => self.ir.module.types.pointer(AddressSpace::Function),
            None => self.passed(formal.ty, false),
        };
        self.ir.parameter(ty)
    }

    fn run_function(&mut self, id: FunctionId, formals: &[Formal], parameters: &[Value]) {
        let function = &self.program.functions[id];
        self.describe_stage(id);
        self.initialize_statics_of_function(id);
        let mut pairs: Vec<_> = formals.iter().copied().zip(parameters.iter().copied()).collect();
        let result = self.result_position(id).map(|position| pairs.remove(position));
        let places = pairs.iter().zip(&function.parameters).map(|(&(formal, value), &variable)| {
            let first = match formal.passing.pointee {
                _ if formal.passing.direction == Direction::Out => {
                    return self.allocate(formal.ty, false);
                }
                Some(_) => self.read_passed(value, formal.ty, formal.order),
                None => self.unpack_passed(value, formal.ty),
            };
            match formal.passing.direction {
                Direction::In => self.bind_input(variable, &first),
                _ => self.duplicate(&first, formal.ty, false),
            }
        });
        let places: Vec<Place> = places.collect();
        let returned = self.inline(id, places.clone(), false);
        let outputs =
            pairs.into_iter().zip(&places).chain(result.map(|result| (result, &returned)));
        for ((formal, pointer), place) in
            outputs.filter(|it| it.0.0.passing.direction != Direction::In)
        {
            self.write_passed(pointer, formal.ty, formal.order, place);
        }
        if self.ir.function.result != Type::VOID {
            let value = self.pack_passed(&returned, function.result);
            self.ir.emit(Op::Return, Type::VOID, &[value]);
        }
    }

    /// Makes a real call with the parameters in the given places, and gives its result.
    pub(super) fn real_call(&mut self, id: FunctionId, places: &[Place]) -> Place {
        let function = &self.program.functions[id];
        let Some(callee) = self.callee(id) else { return self.undefined(function.result) };
        self.interface.include(&callee.interface);
        let formals = self.formals(id);
        let mut places: Vec<Option<&Place>> = places.iter().map(Some).collect();
        self.result_position(id).into_iter().for_each(|position| places.insert(position, None));
        let arguments = formals.iter().zip(&places).map(|(formal, place)| {
            match (formal.passing.pointee, place) {
                (None, Some(place)) => self.pack_passed(place, formal.ty),
                (pointee, _) => {
                    let local = self.ir.local(pointee.unwrap_or_default());
                    if let Some(place) =
                        place.filter(|_| formal.passing.direction != Direction::Out)
                    {
                        self.write_passed(local, formal.ty, formal.order, place);
                    }
                    local
                }
            }
        });
        let arguments: Values = arguments.collect();
        let ty = self.ir.module.functions[callee.function].result;
        let value = self
            .ir
            .instruction(Operation::new(Op::Call, ty).with_callee(callee.function), &arguments);
        let mut result = (ty != Type::VOID).then(|| self.unpack_passed(value, function.result));
        for (position, ((formal, place), &pointer)) in
            formals.iter().zip(places).zip(&arguments).enumerate()
        {
            let is_unchanged_object = position == 0
                && function.is_method
                && function.body.is_some()
                && !self.program.variables[function.parameters[0]].is_written();
            if formal.passing.direction == Direction::In || is_unchanged_object {
                continue;
            }
            let output = Operand {
                place: self.read_passed(pointer, formal.ty, formal.order),
                ty: formal.ty,
            };
            match place {
                Some(place) => self.store(place, output.ty, &output.place),
                None => result = Some(output.place),
            }
        }
        result.unwrap_or_else(|| self.undefined(Ty::Void))
    }

    /// Gives `None` after an error.
    fn callee(&mut self, id: FunctionId) -> Option<Callee> {
        if let Some(known) = self.shared.callees.get(&id) {
            return Some(known.clone());
        }
        let function = &self.program.functions[id];
        let name = self.names.resolve(function.name);
        let source = Source { program: self.program, names: self.names, options: self.options };
        let complaint = match why_not_callable(source, id) {
            Some(reason) => format!("`{name}` must be defined in this library, since it {reason}"),
            None if self.shared.open_callees.contains(&id) => {
                format!("`{name}` calls itself, and HLSL has no recursion")
            }
            None => {
                let linkage = match function.body {
                    None => Linkage::Imported,
                    Some(_) if self.shared.exported.contains(&id) => Linkage::Exported,
                    Some(_) => Linkage::Internal,
                };
                self.shared.open_callees.push(id);
                let callee = define(source, self.ir.module, self.shared, id, name, linkage);
                self.shared.open_callees.pop();
                return Some(callee);
            }
        };
        self.report(
            Diagnostic::error(self.ir.span, complaint).with_label(function.span, "declared here"),
        );
        None
    }
}
