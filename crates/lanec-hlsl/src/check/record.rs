//! Structs, classes and interfaces.

use lanec_source::{Diagnostic, Span, Symbol};

use super::Checker;
use super::placement::Site;
use super::scope::{Entity, ScopeId};
use super::template::{Argument, TemplateId};
use super::type_name::Qualified;
use crate::ast::{self, Decl, DeclId, DeclKind, Modifiers, Name};
use crate::tree::Decorations;
use crate::types::{Bits, Field, Home, Kind, Numeric, NumericShape, Slot, Struct, StructId, Ty};

const MAX_MEMBERS: u32 = 1 << 20;

/// What only the checker knows of a struct.
#[derive(Clone)]
pub(super) struct Record {
    pub(super) scope: ScopeId,
    /// The template and arguments that made it.
    pub(super) instance: Option<(TemplateId, Vec<Argument>)>,
    stored_slots: u32,
    /// The word of the last member, if that is a bit-field.
    open_word: Option<OpenWord>,
}

/// The bits that bit-fields have taken so far. For Vulkan, DXC packs them in three ways at once.
#[derive(Clone, Copy)]
struct OpenWord {
    ty: Ty,
    kind: Kind,
    /// The bits taken as members are placed: bit-fields share a word if they have one type, and
    /// every enum counts as `int`.
    taken: u8,
    /// The bits taken as `sizeof` counts them: as in C, bit-fields share a word if their types have
    /// one size.
    taken_in_c: u8,
    /// The bits taken as the struct's stride counts them, where each enum is a type of its own.
    taken_in_stride: u8,
}

impl Checker<'_> {
    pub(super) fn new_struct(&mut self, name: String, parent: ScopeId) -> StructId {
        let scope = self.scopes.create(parent);
        let id =
            self.records.push(Record { scope, instance: None, stored_slots: 0, open_word: None });
        self.scopes.tree[scope].record = Some(id);
        let home = std::mem::replace(&mut self.scopes.tree[scope].home, Home::Struct(id));
        self.program.types.structs.push(Struct { name, home, ..Struct::default() })
    }

    pub(super) fn announced_struct(&mut self, name: Name) -> Ty {
        if let Some(Entity::Type(known)) =
            self.lookup_qualified(None, name.symbol, |entity| matches!(entity, Entity::Type(_)))
        {
            return known.ty;
        }
        let ty = Ty::Struct(self.new_struct(self.text(name.symbol).to_owned(), self.scope));
        self.declare(name, Entity::Type(ty.into()));
        ty
    }

    pub(super) fn record(&mut self, declaration: DeclId, record: &ast::Record) {
        let Decl { name, span, .. } = self.unit[declaration];
        if record.specialization.is_some() {
            return self.error(span, "a specialisation starts with `template<...>`");
        }
        let Some(qualifier) = self.scope_of(record.qualifier) else { return };
        let known = qualifier.map_or_else(
            || self.declared_here(name.symbol),
            |scope| self.scopes.declared_in(scope, name.symbol),
        );
        let id = match known {
            Some(Entity::Type(Qualified { ty: Ty::Struct(id), .. }))
                if record.members.is_none()
                    || !self.is_complete(Ty::Struct(id))
                        && self.records[id].scope != self.scope =>
            {
                if let Some(owner) = qualifier {
                    let parent = self.scope_within(owner);
                    self.scopes.move_into(self.records[id].scope, parent);
                }
                id
            }
            _ if qualifier.is_some() => {
                return self.error(name.span, "this matches no struct that lacks a definition");
            }
            _ => {
                let parent = if self.body.declares_locals {
                    self.scope_with_lasting_locals()
                } else {
                    self.scope
                };
                let id = self.new_struct(self.text(name.symbol).to_owned(), parent);
                self.declare(name, Entity::Type(Ty::Struct(id).into()));
                id
            }
        };
        self.defined_types.insert(declaration, Ty::Struct(id));
        if record.members.is_some() {
            self.define_record(id, &self.unit[declaration], record);
        }
    }

    pub(super) fn define_record(&mut self, id: StructId, declaration: &Decl, record: &ast::Record) {
        let name = declaration.name;
        let scope = self.records[id].scope;
        for &base in &self.unit[record.bases] {
            let span = self.unit[base].span;
            let (base, is_dependent) = self.with_dependence(|this| this.type_name(base));
            match base.ty {
                Ty::Struct(_) => {
                    self.add_field(
                        id,
                        Name { symbol: Symbol::EMPTY, span },
                        base,
                        Decorations::default(),
                        None,
                    );
                    if let Some(import) = self.scopes.tree[scope].imports.last_mut() {
                        import.is_dependent |= is_dependent;
                    }
                }
                Ty::Error => {}
                other => self.error(span, format!("{} cannot be a base", self.quote(other))),
            }
        }
        let outer = (
            std::mem::replace(&mut self.scope, scope),
            std::mem::take(&mut self.body.declares_locals),
            self.block.take(),
        );
        self.declare(name, Entity::Type(Ty::Struct(id).into()));
        self.open_records += 1;
        let members = &self.unit[record.members.unwrap_or_default()];
        let declared = &mut self.program.types.structs[id];
        declared.is_class = record.kind == ast::RecordKind::Class;
        declared.fields.reserve(members.len());
        declared.slots.reserve(members.len());
        for &member in members {
            match self.unit[member].kind {
                DeclKind::Variable(_) if record.kind == ast::RecordKind::Interface => {
                    self.error(self.unit[member].span, "an interface has only methods");
                }
                DeclKind::Variable(field) if !field.modifiers.contains(Modifiers::STATIC) => {
                    self.field(id, &self.unit[member], &field)
                }
                DeclKind::Function(method) => self.function(member, &method, Some(id)),
                DeclKind::Template { parameters, declaration } => {
                    self.template(parameters, declaration, Some(id))
                }
                _ => self.declaration(member, &mut Vec::new()),
            }
        }
        self.open_records -= 1;
        (self.scope, self.body.declares_locals, self.block) = outer;
        self.program.types.structs[id].is_complete = true;
        let slots = &self.program.types.structs[id].slots;
        let has_qualifiers = slots.iter().any(|slot| slot.decorations.payload_access.is_some());
        let mut is_payload = false;
        for attribute in &self.unit[declaration.attributes] {
            match self.text(attribute.name.symbol).to_ascii_lowercase().as_str() {
                "raypayload" => is_payload = true,
                "nodetrackrwinputsharing" => self.program.types.structs[id].tracks_sharing = true,
                _ => self.other_attribute(attribute),
            }
        }
        if has_qualifiers && !is_payload {
            self.unmarked_payloads.insert(id);
        }
        if is_payload || has_qualifiers {
            self.check_payload_struct(id);
        }
        if self.open_records == 0 {
            std::mem::take(&mut self.pending_methods)
                .into_iter()
                .for_each(|method| self.check_body(method));
        }
    }

    fn field(&mut self, id: StructId, declaration: &Decl, field: &ast::Variable) {
        let qualified = self.type_name(field.ty);
        let decorations = self
            .decorations(declaration.attributes, field.annotations, field.modifiers)
            .decorations;
        if let Some(initializer) = field.initializer {
            self.error(self.unit[initializer].span, "a field cannot have an initialiser");
        }
        if field.modifiers.intersects(
            Modifiers::GROUPSHARED | Modifiers::EXTERN | Modifiers::UNIFORM | Modifiers::INOUT,
        ) {
            self.error(declaration.span, "a field cannot have this modifier");
        }
        self.check_placement(Site::Field, declaration, field, qualified.ty);
        self.require_for_type(qualified.ty, &decorations.requirements);
        self.check_payload_qualifiers(declaration.name, &decorations, qualified.ty);
        let width = field.bit_width.and_then(|width| self.bit_width(width, qualified.ty));
        if let Some(entity) = self.add_field(id, declaration.name, qualified, decorations, width) {
            self.declare(declaration.name, entity);
        }
    }

    fn bit_width(&mut self, written: ast::ExprId, ty: Ty) -> Option<u8> {
        let width = self.integer_constant(written)?;
        let span = self.unit[written].span;
        let number = self
            .program
            .types
            .arithmetic(ty)
            .filter(|number| number.shape == NumericShape::Scalar && !number.kind.is_float());
        match number.map(|number| number.kind.stored().bits()) {
            Some(bits) if (0..=bits.into()).contains(&width) => return Some(width as u8),
            Some(bits) => {
                self.error(span, format!("this bit-field can be at most {bits} bits wide"))
            }
            None => self.error(span, "a bit-field is an integer, an enum or a `bool`"),
        }
        None
    }

    /// Adds a field, a base, or a member of a block, without declaring its name. Padding gives no
    /// field.
    pub(super) fn add_field(
        &mut self,
        id: StructId,
        name: Name,
        qualified: Qualified,
        mut decorations: Decorations,
        width: Option<u8>,
    ) -> Option<Entity> {
        qualified.decorate(&mut decorations);
        let is_valid = self.require_storable(qualified.ty, name.span)
            && self.is_within_limits(qualified.ty, name.span)
            && self.has_room_for(id, qualified.ty, name.span);
        let ty = if is_valid { qualified.ty } else { Ty::Error };
        if let (Ty::Struct(base), Symbol::EMPTY) = (ty, name.symbol) {
            self.scopes.import(self.records[id].scope, self.records[base].scope);
            let derived = &mut self.program.types.structs[id];
            derived.bases.push((derived.slots.len() as u32, base));
        }
        let order = self.order_of(qualified);
        let is_const = qualified.is_const;
        let mut slot = Slot {
            name: name.symbol,
            ty,
            order,
            is_const,

            decorations,
            stored_index: None,
            copies_in_c: 1,
            copies_in_stride: 1,
            bit_fields: Vec::new(),
            span: name.span,
        };
        let open_word = self.records[id].open_word.take();
        let bits = match (width, self.program.types.arithmetic(ty)) {
            (Some(0), _) => {
                // DXC's SPIR-V goes on in the same word, although its sizes count a new one.
                let word = open_word.filter(|_| self.options.target.follows_vulkan());
                self.records[id].open_word = word.map(|word| OpenWord { taken_in_c: 64, ..word });
                return None;
            }
            (Some(width), Some(Numeric { kind, .. })) => {
                slot.ty = Ty::scalar(if kind == Kind::Bool { Kind::Uint } else { kind });
                let size = kind.stored().bits();
                let is_int = matches!(ty, Ty::Enum(_)) && size == 32;
                let kind = if is_int { Kind::Int } else { kind };
                let word = open_word.filter(|word| word.kind.stored().bits() == size);
                let start = |taken: Option<u8>| {
                    taken.filter(|&taken| u32::from(taken + width) <= size).unwrap_or(0)
                };
                let offset_in_c = start(word.map(|word| word.taken_in_c));
                let word =
                    word.filter(|word| word.kind == kind || !self.options.target.follows_vulkan());
                let offset = start(word.map(|word| word.taken));
                let offset_in_stride =
                    start(word.filter(|word| word.ty == ty).map(|word| word.taken_in_stride));
                let [taken, taken_in_c, taken_in_stride] =
                    [offset, offset_in_c, offset_in_stride].map(|start| start + width);
                self.records[id].open_word =
                    Some(OpenWord { ty, kind, taken, taken_in_c, taken_in_stride });
                slot.copies_in_c = u8::from(offset_in_c == 0);
                slot.copies_in_stride = u8::from(offset_in_stride == 0);
                if offset > 0
                    && let Some(shared) = self.program.types.structs[id].slots.last_mut()
                {
                    shared.copies_in_c += slot.copies_in_c;
                    shared.copies_in_stride += slot.copies_in_stride;
                }
                let has_sign = match ty {
                    Ty::Enum(id) => self.program.types.enums[id].has_sign,
                    _ => kind.is_signed(),
                };
                Some(Bits { offset, width, has_sign })
            }
            _ => None,
        };
        if bits.is_none_or(|bits| bits.offset == 0) {
            self.add_slot(id, slot);
        }
        if let Some((bits, holder)) = bits.zip(self.program.types.structs[id].slots.last_mut()) {
            holder.bit_fields.push((name.symbol, bits.width));
        }
        if name.symbol == Symbol::EMPTY && bits.is_some() {
            return None;
        }
        let types = &mut self.program.types;
        let contents = types.structs[id].contents.plus(types.contents(ty));
        let declared = &mut types.structs[id];
        let slot = declared.slots.len() as u32 - 1;
        declared.slots[slot as usize].is_const |= is_const;
        declared.fields.push(Field { ty, slot, bits });
        declared.contents = contents;
        Some(Entity::Field(id, declared.fields.len() as u32 - 1))
    }

    /// Structs that each hold two of the one before have exponentially many members, even if they
    /// hold no numbers.
    fn has_room_for(&mut self, id: StructId, member: Ty, span: Span) -> bool {
        let types = &self.program.types;
        let has_room = types.structs[id].member_count + types.member_count(member) < MAX_MEMBERS;
        if !has_room {
            let message = format!(
                "with those of its members, this struct passes the limit of {MAX_MEMBERS} members"
            );
            self.report(Diagnostic::limit(span, message));
        }
        has_room
    }

    fn add_slot(&mut self, id: StructId, mut slot: Slot) {
        let depth = self.nesting_of(slot.ty);
        let types = &mut self.program.types;
        if types.contents(slot.ty).numbers > 0 {
            slot.stored_index = Some(self.records[id].stored_slots);
            self.records[id].stored_slots += 1;
        }
        let holds_array = types.holds_array(slot.ty);
        let holds_precise = types.holds_precise(slot.ty);
        let member_count = types.member_count(slot.ty);
        let holds_long_vector = types.holds_long_vector(slot.ty);
        let declared = &mut types.structs[id];
        declared.member_count += 1 + member_count;
        declared.holds_array |= holds_array;
        declared.holds_long_vector |= holds_long_vector;
        declared.holds_precise |= holds_precise || slot.decorations.is_precise;
        declared.depth = declared.depth.max(depth);
        declared.slots.push(slot);
    }
}
