//! Constants and constant expressions.

use half::{bf16, f16};

use super::foreign::is_foreign_constant;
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

    /// Gives `None` for a constant that does not fit `ty`.
    fn constant_kind(&mut self, ty: Type) -> Parsed<Option<ConstantKind>> {
        match self.token.kind {
            Kind::Number => Ok(self.number_constant(ty)),
            Kind::Word if matches!(self.word().get(..3), Some("u0x" | "s0x")) => {
                Ok(self.number_constant(ty))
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

    fn number_constant(&mut self, ty: Type) -> Option<ConstantKind> {
        let text = self.advance().text;
        match self.module.types[ty] {
            TypeKind::Integer(bits) => integer(text, bits),
            TypeKind::Float(format) if format.bits() > 64 => {
                Some(ConstantKind::Foreign([self.text_piece(text)].into()))
            }
            TypeKind::Float(format) => float(text, format).map(ConstantKind::Float),
            _ => None,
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
            ("zeroinitializer", TypeKind::Float(format)) if format.bits() <= 64 => {
                Some(ConstantKind::Float(0))
            }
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
            _ if is_foreign_constant(word) => {
                return Ok(Some(ConstantKind::Foreign(self.foreign_constant(ty)?)));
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
        let options = self.words_among(&["alignstack", "inteldialect", "unwind"])?;
        let text = self.string()?;
        self.expect(b',')?;
        Ok(InlineAssembly { text, constraints: self.string()?, side_effects, options })
    }
}

/// As in LLVM, a literal is cut to the width of its type.
fn integer(text: &str, bits: u32) -> Option<ConstantKind> {
    let value = match text.parse::<i128>() {
        Ok(value) => value,
        Err(_) => {
            let limbs = long_integer(text, bits)?;
            if bits > 128 {
                return Some(ConstantKind::WideInteger(limbs.into()));
            }
            limbs.iter().rev().fold(0, |high, &limb| high << 64 | i128::from(limb))
        }
    };
    let unused = 128u32.saturating_sub(bits);
    Some(ConstantKind::Integer(value << unused >> unused))
}

/// The limbs of a decimal literal, or of a hexadecimal one that starts with `u0x` or `s0x`.
fn long_integer(text: &str, bits: u32) -> Option<Vec<u64>> {
    let (radix, digits) = match text.get(..3) {
        Some("u0x" | "s0x") => (16, &text[3..]),
        _ => (10, text.strip_prefix('-').unwrap_or(text)),
    };
    let count = bits.div_ceil(64) as usize;
    let mut limbs = vec![0u64];
    for digit in digits.chars() {
        let mut carry = u128::from(digit.to_digit(radix)?);
        for limb in &mut limbs {
            carry += u128::from(*limb) * u128::from(radix);
            *limb = carry as u64;
            carry >>= 64;
        }
        limbs.extend((carry > 0 && limbs.len() < count).then_some(carry as u64));
    }
    // The highest one of a signed hexadecimal literal is its sign.
    let top = limbs.len() - 1;
    let is_extended = text.starts_with('s') && limbs[top] != 0;
    if is_extended {
        limbs[top] |= u64::MAX << limbs[top].ilog2();
    }
    limbs.resize(count, if is_extended { u64::MAX } else { 0 });
    if text.starts_with('-') {
        let mut carries = true;
        for limb in &mut limbs {
            (*limb, carries) = (!*limb).overflowing_add(carries.into());
        }
    }
    limbs[count - 1] &= u64::MAX >> (bits.next_multiple_of(64) - bits);
    (!digits.is_empty()).then_some(limbs)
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
        _ => return Some(bits),
    };
    (widened.to_bits() == bits).then_some(narrow.into())
}
