//! Variables: local, static, shared and uniform.

use lanec_ir::{BufferKind, Hint, Register, RegisterClass};
use lanec_source::{Diagnostic, Span};

use super::Checker;
use super::placement::Site;
use super::scope::Entity;
use super::type_name::Qualified;
use crate::ast::{self, Decl, Modifiers, Name, TypeKind};
use crate::tree::{
    Decorations, Effect, ExprId, ExprKind, Statement, Storage, Variable, VariableId,
};
use crate::types::{ObjectKind, Ty};

impl Checker<'_> {
    pub(super) fn new_variable(
        &mut self,
        name: Name,
        qualified: Qualified,
        storage: Storage,
        mut decorations: Decorations,
    ) -> VariableId {
        qualified.decorate(&mut decorations);
        self.program.variables.push(Variable {
            name: name.symbol,
            ty: qualified.ty,
            storage,
            home: self.scopes.tree[self.scope].home,
            order: self.order_of(qualified),
            is_const: qualified.is_const,
            is_in_block: self.block.is_some(),
            last_write: None,
            needs_address: false,
            initializer: None,
            is_known: false,
            effects: Vec::new(),
            decorations,
            span: name.span,
        })
    }

    pub(super) fn variable(
        &mut self,
        declaration: &Decl,
        written: &ast::Variable,
        out: &mut Vec<Statement>,
    ) -> Option<VariableId> {
        if !written.qualifier.segments.is_empty() {
            return self.static_member_definition(declaration.name, written);
        }
        let name = declaration.name;
        let modifiers = written.modifiers;
        let decorated = self.decorations(declaration.attributes, written.annotations, modifiers);
        let (qualified, is_dependent) =
            self.with_dependence(|this| match (this.unit[written.ty].kind, written.initializer) {
                (TypeKind::Auto, Some(value)) => Qualified {
                    is_const: modifiers.contains(Modifiers::CONST),
                    ..this.unevaluated(value).into()
                },
                _ => this.type_name(written.ty),
            });
        let storage = match (decorated.block_kind, decorated.storage) {
            _ if modifiers.contains(Modifiers::GROUPSHARED) => Storage::GroupShared,
            (_, Some(storage)) => storage,
            _ if modifiers.contains(Modifiers::STATIC) || qualified.ty == Ty::String => {
                Storage::Static
            }
            _ if self.body.declares_locals => Storage::Local,
            (Some(kind), _) => Storage::Block(kind),
            _ if modifiers.contains(Modifiers::CONSTEXPR) => Storage::Static,
            _ => Storage::Uniform(None),
        };
        let is_misplaced_global = self.body.declares_locals
            && !matches!(storage, Storage::Local | Storage::Static | Storage::Inline(_));
        if is_misplaced_global || modifiers.intersects(Modifiers::INOUT) {
            self.error(declaration.span, "a variable here cannot have this modifier or attribute");
        }
        let site = match storage {
            Storage::Local => Site::Local,
            Storage::Static => Site::Static,
            Storage::GroupShared => Site::Shared,
            _ => Site::Bound,
        };
        self.check_placement(site, declaration, written, qualified.ty);
        let qualified =
            Qualified { is_const: qualified.is_const || qualified.ty == Ty::String, ..qualified };
        let id = self.new_variable(name, qualified, storage, decorated.decorations);
        if is_dependent {
            self.dependent_variables.insert(id);
        }
        self.declare(name, Entity::Variable(id));
        self.initialize(id, written.initializer, out);

        let ty = self.program.variables[id].ty;
        let object = self.program.types.object(self.program.types.innermost(ty).0);
        let may_be_unbounded = matches!(storage, Storage::Uniform(_)) && object.is_some();
        if object.is_some_and(|object| object.kind.is_interface()) {
            self.program.variables[id].ty =
                self.bad_type(name.span, format!("only a parameter can be {}", self.quote(ty))).ty;
        } else if !may_be_unbounded && !self.require_complete(ty, name.span) {
            self.program.variables[id].ty = Ty::Error;
        }
        match storage {
            Storage::Local => out.push(Statement::Declare(id)),
            _ => {
                self.check_global(id, written);
                self.global(id, Qualified { ty: self.program.variables[id].ty, ..qualified })
            }
        }
        Some(id)
    }

    /// `int S::count = 0;`
    fn static_member_definition(
        &mut self,
        name: Name,
        written: &ast::Variable,
    ) -> Option<VariableId> {
        let scope = self.scope_of(written.qualifier)??;
        let Some(Entity::Variable(id)) = self.scopes.declared_in(scope, name.symbol) else {
            self.report_unknown(name, Some(scope));
            return None;
        };
        // A member that has been specialised for one instance keeps that value.
        let is_specialized =
            !self.instantiations.is_empty() && self.program.variables[id].initializer.is_some();
        if written.initializer.is_some() && !is_specialized {
            let scope = self.scope_within(scope);
            self.in_scope(scope, |this| this.initialize(id, written.initializer, &mut Vec::new()));
        }
        Some(id)
    }

    fn initialize(
        &mut self,
        id: VariableId,
        written: Option<ast::ExprId>,
        out: &mut Vec<Statement>,
    ) {
        let Variable { ty, storage, is_const, .. } = self.program.variables[id];
        let Some(written) = written else { return };
        let effects_before = self.body.effects.len();
        let value = self.initializer(written, ty);
        self.lint_coherence(id, value);
        let is_known = (is_const || storage != Storage::Local) && self.is_known(value);
        let value_type = self.type_of(value);
        let value = if is_known { self.folded(value) } else { value };
        let variable = &mut self.program.variables[id];
        if value_type != Ty::Error || matches!(ty, Ty::Array(_)) {
            variable.ty = value_type;
        }
        match storage {
            Storage::Static if !is_known && self.body.declares_locals => {
                return self.initialize_on_first_pass(id, value, out);
            }
            Storage::Static => variable.effects = self.body.effects.split_off(effects_before),
            Storage::Local | Storage::Specialization(_) => {}
            Storage::Inline(_) if self.body.declares_locals => {
                let span = self.span_of(value);
                let target = self.variable_use(id, span);
                return out.push(Statement::Expression(self.add(
                    ExprKind::Assign(target, value),
                    value_type,
                    span,
                )));
            }
            _ => {
                let message = "this initialiser is ignored, since the variable is not `static`";
                return self.report(Diagnostic::warning(
                    "ignored-initializer",
                    self.unit[written].span,
                    message,
                ));
            }
        }
        variable.initializer = Some(value);
        variable.is_known =
            is_known && is_const && matches!(storage, Storage::Local | Storage::Static);
    }

    /// A static local whose value depends on the call that first reaches it.
    fn initialize_on_first_pass(
        &mut self,
        id: VariableId,
        value: ExprId,
        out: &mut Vec<Statement>,
    ) {
        let Variable { name: symbol, span, .. } = self.program.variables[id];
        let is_ready = self.new_variable(
            Name { symbol, span },
            Ty::BOOL.into(),
            Storage::Static,
            Decorations::default(),
        );
        self.program.globals.push(is_ready);
        let truth = self.constant(Ty::BOOL, 1, span);
        let assignments = [(id, value), (is_ready, truth)].map(|(variable, value)| {
            self.body.effects.push(Effect::Writes(variable));
            let target = self.variable_use(variable, span);
            self.program.variables[variable].last_write = Some(target);
            Statement::Expression(self.add(
                ExprKind::Assign(target, value),
                self.type_of(value),
                span,
            ))
        });
        let condition = self.variable_use(is_ready, span);
        out.push(Statement::If {
            condition,
            yes: Vec::new(),
            no: assignments.into(),
            hint: Hint::None,
        });
    }

    fn global(&mut self, id: VariableId, qualified: Qualified) {
        let Variable { name: symbol, ty, storage, span, initializer, .. } =
            self.program.variables[id];
        let types = &self.program.types;
        let contents = types.contents(ty);
        let object = types.object(types.innermost(ty).0);
        match storage {
            _ if ty == Ty::Error => {}
            Storage::GroupShared if contents.objects > 0 => {
                self.error(span, "groupshared memory cannot hold objects")
            }
            Storage::Specialization(_)
                if initializer.and_then(|value| self.scalar_of(value)).is_none() =>
            {
                self.error(span, "a specialisation constant is a scalar with a constant default");
            }
            Storage::Numbered { .. } if types.arithmetic(types.innermost(ty).0).is_none() => {
                self.error(span, "a built-in is a number or an array of numbers")
            }
            Storage::Uniform(_) | Storage::Block(_) if types.holds_long_vector(ty) => {
                let error = Diagnostic::error(
                    span,
                    "a constant buffer cannot hold a vector of more than four components",
                );
                self.report(error.with_help("put it in a structured buffer, or make it `static`"));
            }
            Storage::Block(kind) => self.whole_block(id, kind),
            Storage::Uniform(_)
                if object
                    .is_some_and(|object| !object.kind.is_resource() && !object.kind.is_data()) =>
            {
                self.error(span, format!("a global {} must be `static`", self.quote(ty)));
            }
            Storage::Uniform(_)
                if contents.numbers > 0 || contents.objects == 0 && ty != Ty::String =>
            {
                let block = self.block.unwrap_or_else(|| self.globals_block(span));
                let members = self.program.blocks[block].members;
                let decorations = self.program.variables[id].decorations.clone();
                self.add_field(members, Name { symbol, span }, qualified, decorations, None);
                let slot = self.program.types.structs[members].slots.len() as u32 - 1;
                self.program.variables[id].storage = Storage::Uniform(Some((block, slot)));
            }
            Storage::Uniform(_) => {
                object.into_iter().for_each(|object| self.check_register(id, object.kind, span))
            }
            _ => {}
        }
        self.program.globals.push(id);
    }

    /// A push-constant or shader-record block is a struct, or a `ConstantBuffer` of one, which then
    /// acts as the struct.
    fn whole_block(&mut self, id: VariableId, kind: BufferKind) {
        let Variable { ty, span, .. } = self.program.variables[id];
        match self.block_contents(ty).unwrap_or(ty) {
            ty @ Ty::Struct(_) if self.program.types.contents(ty).objects == 0 => {
                self.program.variables[id].ty = ty
            }
            _ => {
                self.error(span, "this attribute needs a struct of numbers, or a `ConstantBuffer`")
            }
        }
        let is_push_constant = |&other: &VariableId| {
            self.program.variables[other].storage == Storage::Block(BufferKind::PushConstant)
        };
        if kind == BufferKind::PushConstant && self.program.globals.iter().any(is_push_constant) {
            self.error(span, "a shader has at most one block of push constants");
        }
    }

    fn check_register(&mut self, id: VariableId, kind: ObjectKind, span: Span) {
        let class = match kind {
            ObjectKind::Sampler { .. } => RegisterClass::Sampler,
            ObjectKind::Buffer(BufferKind::Constant, _) => RegisterClass::ConstantBuffer,
            _ if kind.is_writable() => RegisterClass::UnorderedAccess,
            _ => RegisterClass::ShaderResource,
        };
        let variable = &mut self.program.variables[id];
        // For DXIL, DXC takes the number of an array's register whatever its letter.
        if let (Ty::Array(_), &[Register { class: RegisterClass::ShaderResource, index }]) =
            (variable.ty, &variable.decorations.registers[..])
            && class == RegisterClass::Sampler
            && !self.options.target.follows_vulkan()
        {
            variable.decorations.edit().registers = vec![Register { class, index }];
        }
        let registers = &self.program.variables[id].decorations.registers;
        // A texture may still name the register of its sampler, as in Direct3D 9.
        let is_sampled = matches!(kind, ObjectKind::Texture(_))
            && !kind.is_writable()
            && self.options.target.follows_vulkan();
        let fits = |given| given == class || is_sampled && given == RegisterClass::Sampler;
        if !registers.is_empty() && !registers.iter().any(|register| fits(register.class)) {
            self.error(span, format!("this resource takes a `{}` register", class.letter()));
        }
    }
}
