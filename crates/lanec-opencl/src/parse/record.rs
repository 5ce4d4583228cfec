//! Structs, unions and enums.

use lanec_cl_builtins::Number;
use lanec_ir::AddressSpace;
use lanec_source::{Span, Symbol, TokenKind};
use lanec_syntax::{Grammar, Name, Parse};

use super::Parser;
use super::attributes::Attributes;
use super::declarator::Declarator;
use super::scopes::{Meaning, Namespace};
use super::words::Word;
use crate::types::{Field, INT, Layout, Record, RecordId, Ty, TypeKind, UINT, scalar};

/// A field that has no offset yet.
pub(super) struct Member {
    pub(super) name: Name,
    pub(super) ty: Ty,
    pub(super) layout: Layout,
    pub(super) is_packed: bool,
    pub(super) alignment: Option<u32>,
}

impl Parser<'_> {
    /// What follows `struct` or `union`: `name? ("{" member* "}")?`
    pub(super) fn record_specifier(&mut self, is_union: bool) -> Parse<Ty> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let name = self.optional_name()?;
        let (ty, record) = self.tagged_record(name, is_union)?;
        if !self.cursor.at(TokenKind::OpenBrace) {
            return if name.symbol == Symbol::EMPTY {
                Err(self.cursor.expected("a name or `{`"))
            } else {
                Ok(ty)
            };
        }
        let mut members = Vec::new();
        self.enclosed(TokenKind::OpenBrace, TokenKind::CloseBrace, |this| {
            this.items_until_brace(|this| this.member_declaration(&mut members));
            Ok(())
        })?;
        self.attributes(&mut attributes)?;
        if self.program.types.records[record].layout.is_some() {
            return Err(self.redefinition(Namespace::Tags, name, "is defined twice"));
        }
        members.iter_mut().for_each(|member| member.is_packed |= attributes.is_packed);
        self.program.types.records[record].may_alias = attributes.may_alias;
        self.lay_out(record, &members, attributes.alignment, name.span)?;
        Ok(ty)
    }

    fn tagged_record(&mut self, name: Name, is_union: bool) -> Parse<(Ty, RecordId)> {
        let known = match self.cursor.kind() {
            TokenKind::OpenBrace | TokenKind::Semicolon => {
                self.scopes.declared_here(Namespace::Tags, name.symbol)
            }
            _ => Some(self.scopes.get(Namespace::Tags, name.symbol)),
        };
        if let Some(Meaning::Type(ty)) = known {
            return match self.program.types.kind(ty) {
                TypeKind::Record(record) if self.program.types.is_union(ty) == is_union => {
                    Ok((ty, record))
                }
                _ => Err(self.redefinition(Namespace::Tags, name, "names another kind of type")),
            };
        }
        let record = self.program.types.records.push(Record {
            name: name.symbol,
            is_union,
            ..Record::default()
        });
        let ty = self.program.types.intern(TypeKind::Record(record));
        if name.symbol != Symbol::EMPTY {
            self.scopes.set(Namespace::Tags, name, Meaning::Type(ty));
        }
        Ok((ty, record))
    }

    fn member_declaration(&mut self, members: &mut Vec<Member>) -> Parse<()> {
        self.pragmas();
        if self.cursor.eat(TokenKind::Semicolon) {
            return Ok(());
        } else if self.eat_word(Word::StaticAssert) {
            return self.static_assertion();
        }
        let specifiers = self.specifiers()?;
        loop {
            let Declarator { name, mut ty, attributes, .. } = self.declarator(&specifiers)?;
            let types = &mut self.program.types;
            let is_anonymous = specifiers.spells_record
                && matches!(types.kind(ty), TypeKind::Record(record) if types.records[record].name == Symbol::EMPTY);
            if let TypeKind::Array(element, None) = types.kind(ty) {
                ty = types.array(element.within(ty), Some(0));
            }
            if self.cursor.at(TokenKind::Colon) {
                return Err(self.error(self.cursor.span(), "OpenCL C does not allow bit-fields"));
            } else if ty.space.is_some_and(|space| space != AddressSpace::Function) {
                return Err(
                    self.error(name.span, "a field cannot have an address space of its own")
                );
            } else if name.symbol != Symbol::EMPTY || is_anonymous {
                let (layout, Attributes { is_packed, alignment, .. }) =
                    (self.layout_of_part(ty, name.span)?, attributes);
                members.push(Member { name, ty, layout, is_packed, alignment });
            }
            if !self.cursor.eat(TokenKind::Comma) {
                return self.cursor.expect_semicolon();
            }
        }
    }

    pub(super) fn lay_out(
        &mut self,
        record: RecordId,
        members: &[Member],
        alignment: Option<u32>,
        span: Span,
    ) -> Parse<()> {
        let has_volatile_field =
            members.iter().any(|member| self.program.types.holds_volatile(member.ty));
        let record_data = &mut self.program.types.records[record];
        let most = self.packing.last().copied().flatten();
        let mut whole = Layout { size: 0, alignment: alignment.unwrap_or(1), depth: 1 };
        let mut stored = 0..;
        record_data.has_volatile_field = has_volatile_field;
        for (member, index) in members.iter().zip(0..) {
            let name = member.name.symbol;
            if name != Symbol::EMPTY && record_data.named.insert(name, index).is_some() {
                return Err(self.error(
                    member.name.span,
                    format!("the field `{}` is declared twice", self.text(name)),
                ));
            }
            let natural = if member.is_packed { 1 } else { member.layout.alignment };
            let alignment =
                natural.max(member.alignment.unwrap_or(1)).min(most.unwrap_or(u32::MAX));
            let offset = if record_data.is_union {
                0
            } else {
                whole.size.next_multiple_of(alignment.into())
            };
            let place =
                (!record_data.is_union && member.layout.size > 0).then(|| stored.next()).flatten();
            record_data.fields.push(Field {
                name,
                ty: member.ty,
                offset: offset as u32,
                member: place,
            });
            whole.size = whole.size.max(offset + member.layout.size);
            whole.alignment = whole.alignment.max(alignment);
            whole.depth = whole.depth.max(member.layout.depth + 1);
        }
        whole.size = whole.size.next_multiple_of(whole.alignment.into());
        self.within_limits(Some(whole), span)?;
        self.program.types.records[record].layout = Some(whole);
        Ok(())
    }

    /// Parses what follows `enum`. Its type is an integer, which is unsigned unless an enumerator
    /// is negative.
    pub(super) fn enum_specifier(&mut self) -> Parse<Ty> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let name = self.optional_name()?;
        if !self.cursor.at(TokenKind::OpenBrace) {
            return match self.scopes.get(Namespace::Tags, name.symbol) {
                Meaning::Type(ty) if self.program.types.is_integer(ty) => Ok(ty),
                _ => {
                    Err(self
                        .error(name.span, format!("there is no `enum {}`", self.text(name.symbol))))
                }
            };
        }
        let (least, greatest) =
            self.enclosed(TokenKind::OpenBrace, TokenKind::CloseBrace, |this| {
                this.nested(Self::enumerators)
            })?;
        self.attributes(&mut attributes)?;
        let holds =
            |bits: &u32| least >= -1 << (bits - 1) && greatest < 1 << (bits - u32::from(least < 0));
        let bits = [8, 16, 32]
            .into_iter()
            .filter(|&bits| bits == 32 || attributes.is_packed)
            .find(holds)
            .unwrap_or(64);
        let ty = scalar(Number::integer(bits, least < 0));
        if self.scopes.declared_here(Namespace::Tags, name.symbol).is_some() {
            return Err(self.redefinition(Namespace::Tags, name, "is defined twice"));
        } else if name.symbol != Symbol::EMPTY {
            self.scopes.set(Namespace::Tags, name, Meaning::Type(ty));
        }
        Ok(ty)
    }

    /// Parses the enumerators, and gives the least and the greatest of their values.
    fn enumerators(&mut self) -> Parse<(i128, i128)> {
        let (mut next, mut range) = (0, (0, 0));
        while !self.cursor.at(TokenKind::CloseBrace) {
            let name = self.name()?;
            self.attributes(&mut Attributes::default())?;
            let value =
                if self.cursor.eat(TokenKind::Equal) { self.constant_integer()? } else { next };
            let fits = [(i32::try_from(value).is_ok(), INT), (u32::try_from(value).is_ok(), UINT)];
            let ty = fits
                .into_iter()
                .find(|each| each.0)
                .map_or(scalar(Number::integer(64, value < 0)), |each| each.1);
            let node = self.integer(ty, value, name.span);
            self.declare(name, Meaning::Enumerator(node))?;
            (next, range) = (value + 1, (range.0.min(value), range.1.max(value)));
            if !self.cursor.eat(TokenKind::Comma) {
                break;
            }
        }
        Ok(range)
    }
}
