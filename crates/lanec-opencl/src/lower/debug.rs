//! Describes the source to a debugger: its types, scopes and variables.
//!
//! Optimised code must not change, so nothing here makes a value unless the debugging is
//! exhaustive. Only then is there a stop at each statement.

use lanec_ir::{
    AddressSpace, DebugInfo, Debugging, FunctionDebug, Global, Held, Module, Op, Record,
    SourceMember, SourceScopeKind, SourceShape, SourceType, SourceTypeData, SourceVariableData,
    Type, VariableRole,
};
use lanec_source::{Span, Symbol};

use super::lvalue::Lvalue;
use super::{Lowerer, Unit};
use crate::program::{Definition, FunctionId, Statement, VariableId};
use crate::types::{Ty, TypeKind, scalar};

fn info(module: &mut Module) -> &mut DebugInfo {
    module.debug.as_mut().expect("debug information was asked for")
}

impl Unit<'_> {
    pub(super) fn describe_global(&mut self, module: &mut Module, global: Global, ty: Ty) {
        if module.debug.is_some() && !module.globals[global].name.is_empty() {
            let ty = self.source_type(module, ty);
            info(module).globals.push((global, ty));
        }
    }

    fn source_type(&mut self, module: &mut Module, ty: Ty) -> SourceType {
        let mut pending = Vec::new();
        let described = self.name_type(module, ty, &mut pending);
        // Pointers may chain any number of structs, so this does not recurse.
        while let Some((ty, named)) = pending.pop() {
            info(module).types[named].shape = self.source_shape(module, ty, &mut pending);
        }
        described
    }

    /// Makes a type that is opaque until it is taken from `pending`.
    fn name_type(
        &mut self,
        module: &mut Module,
        ty: Ty,
        pending: &mut Vec<(Ty, SourceType)>,
    ) -> SourceType {
        if let Some(known) = self.source_types[ty.id] {
            return known;
        }
        let types = &self.program.types;
        let ty = ty.unqualified();
        let data = SourceTypeData {
            name: match types.kind(ty) {
                TypeKind::Record(id) => self.context.names.resolve(types.records[id].name).into(),
                _ => types.spell(ty, &self.context.names),
            },
            stored: self.memory_type(&mut module.types, ty),
            bits: 8 * u64::from(types.size(ty)),
            alignment_bits: types.alignment(ty).saturating_mul(8),
            shape: SourceShape::Opaque,
        };
        let named = info(module).types.push(data);
        pending.push((ty, named));
        *self.source_types[ty.id].insert(named)
    }

    fn source_shape(
        &mut self,
        module: &mut Module,
        ty: Ty,
        pending: &mut Vec<(Ty, SourceType)>,
    ) -> SourceShape {
        let types = &self.program.types;
        match types.kind(ty) {
            TypeKind::Number(number, 1) | TypeKind::Atomic(number) => {
                SourceShape::Scalar(number.kind())
            }
            TypeKind::Number(number, count) => SourceShape::Vector {
                component: self.name_type(module, scalar(number), pending),
                count: count.into(),
            },
            TypeKind::Array(element, length) => SourceShape::Array {
                element: self.name_type(module, element, pending),
                count: length.unwrap_or(0),
            },
            TypeKind::Pointer(pointee) => SourceShape::Pointer {
                pointee: (types.kind(pointee) != TypeKind::Void)
                    .then(|| self.name_type(module, pointee, pending)),
                space: pointee.space.unwrap_or(AddressSpace::Function),
            },
            TypeKind::Record(id) if types.records[id].layout.is_some() => {
                let record = &types.records[id];
                let members = record.fields.iter().map(|field| SourceMember {
                    name: self.context.names.resolve(field.name).into(),
                    ty: self.name_type(module, field.ty, pending),
                    bit_offset: 8 * u64::from(field.offset),
                    span: Span::NONE,
                });
                SourceShape::Struct { members: members.collect(), is_union: record.is_union }
            }
            _ => SourceShape::Opaque,
        }
    }
}

impl Lowerer<'_, '_, '_> {
    pub(super) fn describe_function(&mut self, id: FunctionId, definition: &Definition) {
        let module = &mut *self.builder.module;
        if module.debug.is_none() {
            return;
        }
        let function = &self.program[id];
        let types = &self.program.types;
        let signature = &types.signatures[function.signature];
        let parameters = signature.parameters.iter().map(|&ty| self.unit.source_type(module, ty));
        let kind = SourceScopeKind::Function {
            parameters: parameters.collect(),
            name: self.unit.context.names.resolve(function.name.symbol).into(),
            result: (types.kind(signature.result) != TypeKind::Void)
                .then(|| self.unit.source_type(module, signature.result)),
        };
        let scopes = info(module).add_function(function.name.span, kind, &definition.blocks[1..]);
        let root = info(module).site(scopes.root, None);
        self.builder.function.debug = Some(FunctionDebug::new(root));
        self.frame.scopes = Some(scopes);
    }

    /// The instructions from here on come from this part of the source.
    pub(super) fn move_to(&mut self, span: Span) {
        self.builder.span = span;
        if let Some(scopes) = self.frame.scopes {
            let info = info(self.builder.module);
            let site = info.site(info.scope_at(scopes, span), None);
            self.builder.function.move_to_site(site);
        }
    }

    pub(super) fn stop_at(&mut self, span: Span) {
        self.move_to(span);
        if self.unit.options.debugging == Some(Debugging::Exhaustive)
            && self.frame.scopes.is_some()
            && self.builder.is_reachable()
        {
            self.builder.emit(Op::Stop, Type::VOID, &[]);
        }
    }

    /// Stops where a statement starts, unless it only holds or labels others.
    pub(super) fn stop_before(&mut self, statement: &Statement) {
        let span = match *statement {
            Statement::Evaluate(node) | Statement::If(node, _) | Statement::Switch(node, _) => {
                self.program[node].span
            }
            Statement::Declare(variable) => self.program[variable].name.span,
            Statement::Goto(label) => label.span,
            Statement::Break(span) | Statement::Continue(span) | Statement::Return(_, span) => span,
            Statement::Assembly(ref assembly) => assembly.span,
            Statement::Sequence(_)
            | Statement::Loop(_)
            | Statement::Case(_)
            | Statement::Label(_) => return,
        };
        self.stop_at(span);
    }

    /// Gives a variable its lvalue, and ties it to that for a debugger.
    pub(super) fn settle(&mut self, id: VariableId, role: VariableRole, lvalue: Lvalue) -> Lvalue {
        self.frame.variables.insert(id, lvalue.clone());
        let variable = &self.program[id];
        let Some(scopes) = self.frame.scopes.filter(|_| variable.name.symbol != Symbol::EMPTY)
        else {
            return lvalue;
        };
        let ty = self.unit.source_type(self.builder.module, variable.ty);
        let info = info(self.builder.module);
        let described = info.variables.push(SourceVariableData {
            name: self.unit.context.names.resolve(variable.name.symbol).into(),
            ty,
            scope: info.scope_at(scopes, variable.name.span),
            role,
            span: variable.name.span,
        });
        let mut part = info.whole(described, None);
        if !matches!(lvalue, Lvalue::Memory(_)) {
            part.ty = self.value_type(variable.ty);
        }
        match lvalue {
            Lvalue::Variable(holder) => self.builder.bind(holder, part),
            Lvalue::Value(value) => self.builder.record(Record { part, held: Held::Value(value) }),
            Lvalue::Memory(memory) => {
                self.builder.record(Record { part, held: Held::Memory(memory.address) });
            }
            Lvalue::Components(..) | Lvalue::Component(..) => unreachable!("a variable is whole"),
        }
        lvalue
    }
}
