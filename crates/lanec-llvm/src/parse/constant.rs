//! Constants and constant expressions.

use half::{bf16, f16};

use super::operation::is_opcode;
use super::{Kind, Parsed, Parser, fail, lexer};
use crate::tree::{Constant, ConstantKind, FloatType, InlineAssembly, Type, TypeKind};

impl Parser<'_> {
    pub(super) fn typed_constant(&mut self) -> Parsed<Constant> {
        let ty = self.data_type()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Parsed<Constant> {
        let first = self.span();
        let start = self.token.start;
        let spelling = self.spelling();
        if let Some(text) = spelling
            && let Some(&known) = self.spelt_constants.get(&(ty, text))
        {
            self.skip(text);
            return Ok(known);
        }
        match self.nested(|parser| parser.constant_kind(ty))? {
            Some(kind) => {
                let constant = self.module.constant(ty, kind);
                let whole = spelling.filter(|text| start + text.len() == self.previous_end);
                self.spelt_constants.extend(whole.map(|text| ((ty, text), constant)));
                Ok(constant)
            }
            None => fail(
                self.span_from(first),
                format!("this is not a constant of type `{}`", self.type_name(ty)),
            ),
        }
    }

    /// Gives nothing for a constant that does not fit `ty`.
    fn constant_kind(&mut self, ty: Type) -> Parsed<Option<ConstantKind>> {
        match self.token.kind {
            Kind::Number => {
                let text = self.advance().text;
                Ok(match self.module.types[ty] {
                    TypeKind::Integer(bits) => integer(text, bits).map(ConstantKind::Integer),
                    TypeKind::Float(format) => float(text, format).map(ConstantKind::Float),
                    _ => None,
                })
            }
            Kind::Global => {
                let span = self.span();
                let global = self.global_reference()?;
                let TypeKind::Pointer { address_space, .. } = self.module.types[ty] else {
                    return Ok(None);
                };
                self.global_uses.push((global, address_space, span));
                Ok(Some(ConstantKind::Global(global)))
            }
            Kind::Punctuation(b'{' | b'[' | b'<') => self.aggregate(ty),
            _ => self.word_constant(ty),
        }
    }

    fn word_constant(&mut self, ty: Type) -> Parsed<Option<ConstantKind>> {
        let word = self.word();
        let kind = match (word, &self.module.types[ty]) {
            ("undef", _) => Some(ConstantKind::Undef),
            ("poison", _) => Some(ConstantKind::Poison),
            ("true", TypeKind::Integer(1)) => Some(ConstantKind::Integer(-1)),
            ("false", TypeKind::Integer(1)) | ("zeroinitializer", TypeKind::Integer(_)) => {
                Some(ConstantKind::Integer(0))
            }
            ("zeroinitializer", TypeKind::Float(_)) => Some(ConstantKind::Float(0)),
            ("zeroinitializer", _)
            | ("null", TypeKind::Pointer { .. })
            | ("none", TypeKind::Token) => Some(ConstantKind::Zero),
            ("true" | "false" | "null" | "none", _) => None,
            ("splat", &TypeKind::Vector { element, .. }) => {
                self.advance();
                let each = self.parenthesised(Self::typed_constant)?;
                let fits = self.module.types.matches(self.module.constants[each].ty, element);
                return Ok(fits.then_some(ConstantKind::Splat(each)));
            }
            ("c", &TypeKind::Array { length, element }) if self.peek().kind == Kind::String => {
                self.advance();
                let bytes = lexer::unescape(self.advance().text);
                let fits = bytes.len() as u64 == length
                    && self.module.types[element] == TypeKind::Integer(8);
                return Ok(fits.then(|| ConstantKind::Bytes(bytes.into())));
            }
            _ if is_opcode(word) => {
                let (operation, result) = self.constant_expression()?;
                return Ok(self
                    .module
                    .types
                    .matches(result, ty)
                    .then(|| ConstantKind::Expression(operation.into())));
            }
            _ => return self.expected("a value"),
        };
        self.advance();
        Ok(kind)
    }

    fn aggregate(&mut self, ty: Type) -> Parsed<Option<ConstantKind>> {
        let packed = self.at_struct() && self.eat(b'<');
        let open = self.advance().kind;
        let types = &self.module.types;
        let (close, right_brackets) = match open {
            Kind::Punctuation(b'{') => {
                (b'}', types.as_struct(ty).is_some_and(|body| body.packed == packed))
            }
            Kind::Punctuation(b'[') => (b']', matches!(types[ty], TypeKind::Array { .. })),
            _ => (b'>', matches!(types[ty], TypeKind::Vector { .. })),
        };
        let members = self.collect(close, Self::typed_constant)?;
        if packed {
            self.expect(b'>')?;
        }
        let (types, constants) = (&self.module.types, &self.module.constants);
        let fits = right_brackets
            && types.member_count(ty) == Some(members.len() as u64)
            && (0..).zip(&members).all(|(index, &member)| {
                types
                    .member(ty, index)
                    .is_some_and(|expected| types.matches(constants[member].ty, expected))
            });
        Ok(fits.then(|| ConstantKind::Aggregate(members.into())))
    }

    pub(super) fn inline_assembly(&mut self) -> Parsed<InlineAssembly> {
        let side_effects = self.eat_word("sideeffect");
        let align_stack = self.eat_word("alignstack");
        let text = self.string()?;
        self.expect(b',')?;
        Ok(InlineAssembly { text, constraints: self.string()?, side_effects, align_stack })
    }
}

/// As in LLVM, a literal is cut to the width of its type.
fn integer(text: &str, bits: u32) -> Option<i128> {
    let value = text
        .parse::<i128>()
        .ok()
        .or_else(|| text.parse::<u128>().ok().filter(|_| bits <= 128).map(u128::cast_signed))?;
    let unused = 128u32.saturating_sub(bits);
    Some(value << unused >> unused)
}

/// A literal is written as a double, and must be exact in its own type.
fn float(text: &str, format: FloatType) -> Option<u64> {
    let double = match (text.strip_prefix("0x"), format) {
        (Some(digits), FloatType::Half) if let Some(digits) = digits.strip_prefix('H') => {
            return u16::from_str_radix(digits, 16).ok().map(u64::from);
        }
        (Some(digits), FloatType::BFloat) if let Some(digits) = digits.strip_prefix('R') => {
            return u16::from_str_radix(digits, 16).ok().map(u64::from);
        }
        (Some(digits), _) => f64::from_bits(u64::from_str_radix(digits, 16).ok()?),
        (None, _) => text.parse().ok().filter(|_| text.contains('.'))?,
    };
    let bits = double.to_bits();
    let (narrow, widened) = match format {
        FloatType::Double => return Some(bits),
        // A conversion would make a signalling NaN quiet.
        FloatType::Float if double.is_nan() => {
            return (bits.trailing_zeros() >= 29)
                .then_some(bits >> 63 << 31 | bits >> 29 & 0x7fff_ffff);
        }
        FloatType::Float => ((double as f32).to_bits(), f64::from(double as f32)),
        FloatType::Half => (f16::from_f64(double).to_bits().into(), f16::from_f64(double).to_f64()),
        FloatType::BFloat => {
            (bf16::from_f64(double).to_bits().into(), bf16::from_f64(double).to_f64())
        }
    };
    (widened.to_bits() == bits).then_some(narrow.into())
}
