//! Declarations by their kind, and those that need little: namespaces, aliases, buffers and enums.

use lanec_ir::{BufferKind, Scalar};
use lanec_source::Span;

use super::Checker;
use super::scope::{Entity, ScopeId};
use crate::ast::{self, Decl, DeclId, DeclKind, List, Name, Path};
use crate::tree::{Block, BlockId, Decorations, Statement};
use crate::types::{Enum, Home, Kind, Namespace, NumericShape, Ty};

impl Checker<'_> {
    /// `out` takes the statements that initialise local variables.
    pub(super) fn declarations(&mut self, list: List<DeclId>, out: &mut Vec<Statement>) {
        self.each_declaration(&self.unit[list], out);
    }

    pub(super) fn each_declaration(&mut self, list: &[DeclId], out: &mut Vec<Statement>) {
        for &id in list {
            if !self.context.diagnostics.is_full() {
                self.declaration(id, out);
            }
        }
    }

    pub(super) fn declaration(&mut self, id: DeclId, out: &mut Vec<Statement>) {
        let declaration @ &Decl { kind, name, span, .. } = &self.unit[id];
        self.scopes.advance();
        match kind {
            DeclKind::Variable(variable) => drop(self.variable(declaration, &variable, out)),
            DeclKind::Function(function) => self.function(id, &function, None),
            DeclKind::Record(record) => self.record(id, &record),
            DeclKind::Enum(definition) => {
                self.ignore_attributes(declaration.attributes);
                self.enumeration(id, &definition)
            }
            DeclKind::Alias(ty) => {
                self.check_alias_placement(declaration, ty);
                let aliased = self.type_name(ty);
                self.alias_attributes(declaration.attributes, aliased.ty);
                // As in C++, a struct without a name takes that of its first alias.
                if let Ty::Struct(id) = aliased.ty
                    && self.program.types.structs[id].name.is_empty()
                {
                    self.program.types.structs[id].name = self.text(name.symbol).to_owned();
                }
                self.declare(name, Entity::Type(aliased));
            }
            DeclKind::Buffer(buffer) => self.buffer(declaration, &buffer),
            DeclKind::Namespace(members) => self.namespace(name, members),
            DeclKind::NamespaceAlias(path) => self
                .namespace_named(path)
                .into_iter()
                .for_each(|scope| self.declare(name, Entity::Namespace(scope))),
            DeclKind::UsingNamespace(path) => {
                let Some(imported) = self.namespace_named(path) else { return };
                if self.body.declares_locals {
                    self.scope = self.scopes.create(self.scope);
                }
                self.scopes.import(self.scope, imported);
            }
            DeclKind::Using(path) => self.using(name, path),
            DeclKind::Template { parameters, declaration } => {
                self.template(parameters, declaration, None)
            }
            DeclKind::Instantiation(declaration) => self.explicit_instance(declaration),
            DeclKind::StaticAssert { condition, message } => {
                if self.constant_of_type(condition, Ty::BOOL) == Some(0) {
                    let message = String::from_utf8_lossy(&self.unit[message]);
                    self.error(
                        span,
                        format!(
                            "static assertion failed{}{message}",
                            if message.is_empty() { "" } else { ": " }
                        ),
                    );
                }
            }
        }
    }

    fn namespace(&mut self, name: Name, members: List<DeclId>) {
        let scope = if let Some(Entity::Namespace(known)) = self.declared_here(name.symbol) {
            known
        } else {
            let namespace = Namespace { name: name.symbol, home: self.home() };
            let home = Home::Namespace(self.program.types.namespaces.push(namespace));
            let scope = self.scopes.create_namespace(self.scope, home);
            match self.text(name.symbol) {
                "" => self.scopes.import(self.scope, scope),
                "dx" => self.scopes.import(scope, ScopeId::DIRECTX),
                "vk" if self.options.target.follows_vulkan() => {
                    self.scopes.import(scope, ScopeId::VULKAN)
                }
                _ => {}
            }
            self.declare(name, Entity::Namespace(scope));
            scope
        };
        let outer = std::mem::replace(&mut self.scope, scope);
        self.declarations(members, &mut Vec::new());
        self.scope = outer;
    }

    fn namespace_named(&mut self, path: Path) -> Option<ScopeId> {
        let resolved = self.resolve_type_path(path)?;
        let Entity::Namespace(scope) = resolved.entity else {
            self.error(
                resolved.name.span,
                format!("`{}` is not a namespace", self.text(resolved.name.symbol)),
            );
            return None;
        };
        Some(scope)
    }

    fn using(&mut self, name: Name, path: Path) {
        let Some((_, qualifier)) = self.unit[path.segments].split_last() else { return };
        let Some(scope) = self.qualifier_scope(path.is_global, qualifier) else { return };
        match self.lookup_qualified(scope, name.symbol, |_| true) {
            Some(Entity::Functions(functions)) => {
                self.overloads[functions]
                    .clone()
                    .into_iter()
                    .for_each(|candidate| self.add_overload(name, candidate));
            }
            Some(entity) => self.declare(name, entity),
            None => self.report_unknown(name, scope),
        }
    }

    fn buffer(&mut self, declaration: &Decl, buffer: &ast::Buffer) {
        let kind = if buffer.is_tbuffer { BufferKind::Texture } else { BufferKind::Constant };
        let decorated =
            self.decorations(declaration.attributes, buffer.annotations, ast::Modifiers::empty());
        let block = self.new_block(
            declaration.name,
            decorated.block_kind.unwrap_or(kind),
            decorated.decorations,
        );
        let outer = self.block.replace(block);
        self.declarations(buffer.members, &mut Vec::new());
        self.block = outer;
        // Resources declared within it come before it, as they do in DXC's automatic bindings.
        self.program.blocks[block].position = self.program.globals.len();
    }

    fn new_block(
        &mut self,
        Name { symbol: name, span }: Name,
        kind: BufferKind,
        decorations: Decorations,
    ) -> BlockId {
        let members = self.new_struct(self.text(name).to_owned(), ScopeId::GLOBAL);
        self.program.types.structs[members].is_block = true;
        let position = self.program.globals.len();
        self.program.blocks.push(Block {
            name,
            kind,
            members,
            is_globals: false,
            decorations,
            position,
            span,
        })
    }

    pub(super) fn globals_block(&mut self, span: Span) -> BlockId {
        self.globals_block.unwrap_or_else(|| {
            let symbol = self.context.names.intern("$Globals");
            let block =
                self.new_block(Name { symbol, span }, BufferKind::Constant, Decorations::default());
            self.program.blocks[block].is_globals = true;
            self.program.types.structs[self.program.blocks[block].members].fixed_members_first =
                true;
            *self.globals_block.insert(block)
        })
    }

    fn enumeration(&mut self, declaration: DeclId, definition: &ast::Enum) {
        let name = self.unit[declaration].name;
        let kind = definition.base.map_or(Kind::Int, |base| self.underlying_kind(base));
        let id = match self.declared_here(name.symbol) {
            Some(Entity::Type(known))
                if let Ty::Enum(id) = known.ty
                    && self.program.types.enums[id].kind == kind =>
            {
                id
            }
            _ => {
                self.enum_scopes.push(self.scopes.create(self.scope));
                let home = self.home();
                self.program.types.enums.push(Enum {
                    name: name.symbol,
                    kind,
                    home,
                    is_scoped: definition.is_scoped,
                    has_sign: kind.is_signed()
                        && (definition.is_scoped || definition.base.is_some()),
                })
            }
        };
        self.declare(name, Entity::Type(Ty::Enum(id).into()));
        self.defined_types.insert(declaration, Ty::Enum(id));

        // Until the closing brace, an enumerator is a plain integer.
        let scope = self.enum_scopes[id];
        let enumerators = &self.unit[definition.enumerators.unwrap_or_default()];
        let outer = (
            std::mem::replace(&mut self.scope, scope),
            std::mem::take(&mut self.body.declares_locals),
        );
        let mut next = 0;
        let values = enumerators.iter().map(|enumerator| {
            let value =
                enumerator.value.and_then(|value| self.integer_constant(value)).unwrap_or(next);
            let bits = Scalar::new(kind.ir(), value as u64).bits;
            self.declare(enumerator.name, Entity::Constant(Ty::scalar(kind), bits));
            self.program.types.enums[id].has_sign |= kind.is_signed() && value < 0;
            next = value + 1;
            bits
        });
        let values: Vec<u64> = values.collect();
        (self.scope, self.body.declares_locals) = outer;
        for (enumerator, bits) in enumerators.iter().zip(values) {
            let entity = Entity::Constant(Ty::Enum(id), bits);
            self.scopes.insert(scope, enumerator.name, entity);
            self.enumerators[id].push((enumerator.name.symbol, bits));
            if !definition.is_scoped {
                self.declare(enumerator.name, entity);
            }
        }
    }

    fn underlying_kind(&mut self, base: ast::TypeId) -> Kind {
        match self.type_name(base).ty {
            Ty::Numeric(numeric)
                if numeric.shape == NumericShape::Scalar && !numeric.kind.is_float() =>
            {
                return numeric.kind;
            }
            Ty::Error => {}
            _ => self.error(self.unit[base].span, "an enum's underlying type is an integer"),
        }
        Kind::Int
    }
}
