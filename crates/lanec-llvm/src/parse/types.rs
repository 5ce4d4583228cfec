//! Types and the definitions of named types.

use lanec_source::Span;
use rustc_hash::FxHashMap;

use super::{Kind, NESTING_LIMIT, Name, Parsed, Parser, fail};
use crate::tree::{FloatType, SCALABLE, Struct, Symbol, Type, TypeKind, Types};

pub(super) fn simple_type(word: &str) -> Option<TypeKind> {
    Some(match word {
        "void" => TypeKind::Void,
        "metadata" => TypeKind::Metadata,
        "token" => TypeKind::Token,
        "label" => TypeKind::Label,
        "x86_amx" => TypeKind::Tile,
        _ if let Some(float) = FloatType::from_keyword(word) => TypeKind::Float(float),
        "ptr" => TypeKind::Pointer { address_space: 0, pointee: None },
        _ => TypeKind::Integer(
            word.strip_prefix('i')?.parse().ok().filter(|bits| (1..=1 << 23).contains(bits))?,
        ),
    })
}

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let start = self.token.start;
        let spelling = self.spelling();
        let base = match spelling.and_then(|text| Some((text, *self.spelt_types.get(text)?))) {
            Some((text, known)) => {
                self.skip(text);
                known
            }
            None => {
                let base = self.nested(Self::base_type)?;
                self.spelt_types.extend(
                    spelling.filter(|text| start + text.len() == self.previous_end).zip(Some(base)),
                );
                base
            }
        };
        self.with_suffixes(base)
    }

    #[inline]
    fn with_suffixes(&mut self, ty: Type) -> Parsed<Type> {
        let has_suffix = self.at(b'(') || self.at(b'*') || self.word() == "addrspace";
        if has_suffix { self.nested(|parser| parser.type_suffix(ty)) } else { Ok(ty) }
    }

    /// Parses a type that a value in memory can have.
    pub(super) fn data_type(&mut self) -> Parsed<Type> {
        let first = self.span();
        let ty = self.ty()?;
        match self.module.types[ty] {
            TypeKind::Void | TypeKind::Metadata | TypeKind::Function { .. } => {
                fail(self.span_from(first), "no value can have this type")
            }
            _ => Ok(ty),
        }
    }

    fn type_suffix(&mut self, ty: Type) -> Parsed<Type> {
        let kind = if self.eat(b'(') {
            let mut parameters = Vec::new();
            let variadic =
                self.parameter_list(|parser| parser.ty().map(|ty| parameters.push(ty)))?;
            TypeKind::Function { result: ty, parameters: parameters.into(), variadic }
        } else {
            let address_space = self.address_space()?.unwrap_or(0);
            self.expect(b'*')?;
            TypeKind::Pointer { address_space, pointee: Some(ty) }
        };
        let ty = self.module.types.intern(kind);
        self.with_suffixes(ty)
    }

    /// Reads up to the closing parenthesis, and tells whether the list ends in `...`.
    pub(super) fn parameter_list(
        &mut self,
        mut parameter: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<bool> {
        let mut variadic = false;
        self.list(b')', |parser| {
            if variadic {
                return fail(parser.span(), "nothing can follow `...`");
            }
            variadic = parser.eat_word("...");
            if variadic { Ok(()) } else { parameter(parser) }
        })?;
        Ok(variadic)
    }

    /// Parses a type, leaving any `*` or parameter list after it.
    fn base_type(&mut self) -> Parsed<Type> {
        let span = self.span();
        let first = self.token.kind;
        let kind = match first {
            Kind::Word if self.eat_word("target") => self.target_type()?,
            Kind::Word => return self.word_type(),
            Kind::Local => {
                let name = self.symbol(Kind::Local, "a type")?;
                if let Some(&aliased) = self.type_aliases.get(&name) {
                    return Ok(aliased);
                }
                let types = &mut self.module.types;
                return Ok(self
                    .named_types
                    .refer(Name::Text(name), span, || types.intern(TypeKind::Named(name))));
            }
            _ if self.at_struct() => TypeKind::Struct(self.struct_body()?),
            _ if self.eat(b'[') => {
                let (length, element) = self.sequence(b']')?;
                TypeKind::Array { length, element }
            }
            _ if self.eat(b'<') => {
                let is_scalable = self.eat_word("vscale");
                if is_scalable {
                    self.expect_word("x")?;
                }
                let (length, element) = self.sequence(b'>')?;
                use TypeKind::{Float, Integer, Pointer, Target};
                if !(1..SCALABLE).contains(&length)
                    || !matches!(
                        self.module.types[element],
                        Integer(_) | Float(_) | Pointer { .. } | Target { .. }
                    )
                {
                    return fail(
                        self.span_from(span),
                        "a vector holds one or more numbers or pointers",
                    );
                }
                TypeKind::Vector {
                    length: if is_scalable { length | SCALABLE } else { length },
                    element,
                }
            }
            _ => return self.expected("a type"),
        };
        Ok(self.module.types.intern(kind))
    }

    fn word_type(&mut self) -> Parsed<Type> {
        let word = self.word();
        let Some(kind) = simple_type(word) else {
            return self.expected("a type");
        };
        let ty = self.module.types.intern(kind);
        self.advance();
        if word == "ptr"
            && let Some(address_space) = self.address_space()?
        {
            return Ok(self.module.types.pointer(address_space));
        }
        Ok(ty)
    }

    fn sequence<Length: std::str::FromStr>(&mut self, close: u8) -> Parsed<(Length, Type)> {
        // The length may touch the `x`.
        if self.token.kind == Kind::Number
            && let Some(digits) = self.token.text.strip_suffix('x')
        {
            self.token.text = digits;
            self.token.end -= 1;
        }
        let length = self.number()?;
        self.expect_word("x")?;
        let element = self.data_type()?;
        self.expect(close)?;
        Ok((length, element))
    }

    fn target_type(&mut self) -> Parsed<TypeKind> {
        self.expect(b'(')?;
        let name = self.string()?;
        let (mut types, mut integers) = (Vec::new(), Vec::new());
        while self.eat(b',') {
            if self.token.kind == Kind::Number || !integers.is_empty() {
                integers.push(self.number()?);
            } else {
                types.push(self.ty()?);
            }
        }
        self.expect(b')')?;
        Ok(TypeKind::Target { name, types: types.into(), integers: integers.into() })
    }

    pub(super) fn at_struct(&self) -> bool {
        self.at(b'{') || self.at(b'<') && self.peek().kind == Kind::Punctuation(b'{')
    }

    fn struct_body(&mut self) -> Parsed<Struct> {
        let packed = self.eat(b'<');
        self.expect(b'{')?;
        let fields = self.collect(b'}', Self::data_type)?.into();
        if packed {
            self.expect(b'>')?;
        }
        Ok(Struct { fields, packed })
    }

    pub(super) fn address_space(&mut self) -> Parsed<Option<u32>> {
        self.eat_word("addrspace").then(|| self.parenthesised(Self::space_number)).transpose()
    }

    /// A number, or the letter by which the data layout names a space.
    pub(super) fn space_number(&mut self) -> Parsed<u32> {
        if self.token.kind != Kind::String {
            return self.number();
        } else if !matches!(self.token.text, "A" | "G" | "P") {
            return self.expected("an address space");
        }
        let letter = self.advance().text;
        Ok(self.space_in_layout(letter))
    }

    pub(super) fn space_in_layout(&self, letter: &str) -> u32 {
        let layout = self.module.data_layout.map_or("", |it| &self.module.symbols[it]);
        layout.split('-').find_map(|part| part.strip_prefix(letter)?.parse().ok()).unwrap_or(0)
    }

    pub(super) fn parenthesised<T>(
        &mut self,
        rule: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.expect(b'(')?;
        let result = rule(self)?;
        self.expect(b')')?;
        Ok(result)
    }

    pub(super) fn type_definition(&mut self) -> Parsed<()> {
        let span = self.span();
        let name: Symbol = self.symbol(Kind::Local, "a type's name")?;
        self.expect(b'=')?;
        self.expect_word("type")?;
        if self.word() != "opaque" && !self.at_struct() {
            let aliased = self.ty()?;
            self.type_aliases.insert(name, aliased);
            return Ok(());
        }
        self.named_types
            .define(Name::Text(name), span, || self.module.types.intern(TypeKind::Named(name)))?;
        let body = if self.eat_word("opaque") { None } else { Some(self.struct_body()?) };
        self.module.types.definitions.insert(name, body);
        Ok(())
    }

    pub(super) fn check_named_types(&self) -> Parsed<()> {
        self.named_types.check_defined("type")?;
        let mut named: Vec<(Type, Span)> = self.named_types.entries().collect();
        named.sort_by_key(|(_, span)| span.start);
        let mut heights = FxHashMap::default();
        match named
            .iter()
            .find(|(ty, _)| height(&self.module.types, *ty, NESTING_LIMIT, &mut heights).is_none())
        {
            Some(&(_, span)) => fail(span, "this type contains itself, or is nested too deeply"),
            None => Ok(()),
        }
    }
}

/// How many aggregates nest in `ty`, unless that is more than `limit`.
fn height(types: &Types, ty: Type, limit: u32, known: &mut FxHashMap<Type, u32>) -> Option<u32> {
    if let Some(&height) = known.get(&ty) {
        return (height <= limit).then_some(height);
    }
    let members = match &types[ty] {
        TypeKind::Array { element, .. } => std::slice::from_ref(element),
        _ => types.as_struct(ty).map_or(&[][..], |body| &body.fields),
    };
    let mut tallest = 0;
    for &member in members {
        tallest = tallest.max(height(types, member, limit.checked_sub(1)?, known)? + 1);
    }
    known.insert(ty, tallest);
    Some(tallest)
}
