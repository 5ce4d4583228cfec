//! GNU attributes.

use lanec_ir::{AddressSpace, Hint};
use lanec_source::{Diagnostic, TokenKind};
use lanec_syntax::{Grammar, Parse};

use super::Parser;
use super::words::Word;
use crate::predefined::is_among;
use crate::program::KernelAttributes;

const MOST_ALIGNMENT: u32 = 1 << 28;

/// These attributes promise or allow something that lanec has no use for, or only steer clang's
/// warnings.
const HARMLESS: &str = "const pure unused maybe_unused nothrow noreturn deprecated format nonnull \
    cold hot nosvm convergent noduplicate fallthrough warn_unused_result flatten endian noescape \
    nodebug";
/// These attributes ask for something of the module's symbols or of the optimiser, which lanec does
/// not do.
const IGNORED: &str = "used visibility weak annotate optnone section";
/// Ignoring one of these would change what the program means.
const UNSUPPORTED: &str = "vector_size mode address_space alias cleanup transparent_union \
    constructor destructor weakref ifunc enable_if matrix_type";

#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub(super) alignment: Option<u32>,
    pub(super) is_packed: bool,
    pub(super) may_alias: bool,
    pub(super) is_overloadable: bool,
    pub(super) inline: Option<bool>,
    pub(super) components: Option<u32>,
    pub(super) space: Option<AddressSpace>,
    pub(super) hint: Hint,
    pub(super) kernel: KernelAttributes,
}

impl Parser<'_> {
    /// `("__attribute__" "(" "(" attribute? ("," attribute?)* ")" ")")*`
    pub(super) fn attributes(&mut self, attributes: &mut Attributes) -> Parse<()> {
        while self.eat_word(Word::Attribute) {
            self.parenthesized(|this| {
                this.parenthesized(|this| {
                    loop {
                        if this.cursor.at(TokenKind::Identifier) {
                            this.nested(|this| this.attribute(attributes))?;
                        }
                        if !this.cursor.eat(TokenKind::Comma) {
                            return Ok(());
                        }
                    }
                })
            })?;
        }
        Ok(())
    }

    fn attribute(&mut self, attributes: &mut Attributes) -> Parse<()> {
        let name = self.cursor.spelling().trim_matches('_').to_owned();
        let span = self.cursor.advance().span;
        let has_arguments = self.cursor.at(TokenKind::OpenParen);
        match name.as_str() {
            "aligned" => {
                let alignment =
                    if has_arguments { self.parenthesized(Self::alignment)? } else { 16 };
                attributes.alignment = attributes.alignment.max(Some(alignment));
            }
            "packed" => attributes.is_packed = true,
            "may_alias" => attributes.may_alias = true,
            "overloadable" => attributes.is_overloadable = true,
            "always_inline" => attributes.inline = Some(true),
            "noinline" => attributes.inline = Some(false),
            "ext_vector_type" => attributes.components = Some(self.parenthesized(Self::count)?),
            "opencl_private" => attributes.space = Some(AddressSpace::Function),
            "opencl_global" => attributes.space = Some(AddressSpace::Global),
            "opencl_local" => attributes.space = Some(AddressSpace::Workgroup),
            "opencl_constant" => attributes.space = Some(AddressSpace::Constant),
            "opencl_generic" => attributes.space = Some(AddressSpace::Generic),
            "opencl_global_device" => attributes.space = Some(AddressSpace::GlobalDevice),
            "opencl_global_host" => attributes.space = Some(AddressSpace::GlobalHost),
            "opencl_unroll_hint" if has_arguments => {
                attributes.hint = unroll_by(self.parenthesized(Self::count)?)
            }
            "opencl_unroll_hint" => attributes.hint = Hint::Unroll,
            "reqd_work_group_size" => {
                attributes.kernel.group_size = Some(self.parenthesized(Self::group_size)?)
            }
            "work_group_size_hint" => {
                attributes.kernel.group_size_hint = Some(self.parenthesized(Self::group_size)?)
            }
            "intel_reqd_sub_group_size" => {
                attributes.kernel.sub_group_size = Some(self.parenthesized(Self::count)?)
            }
            "amdgpu_flat_work_group_size" => {
                attributes.kernel.limits.invocations =
                    self.parenthesized(|this| this.bounds(true))?
            }
            "amdgpu_waves_per_eu" => {
                attributes.kernel.limits.waves = self.parenthesized(|this| this.bounds(false))?
            }
            "amdgpu_num_sgpr" => attributes.kernel.limits.scalar_registers = self.registers()?,
            "amdgpu_num_vgpr" => attributes.kernel.limits.vector_registers = self.registers()?,
            "amdgpu_max_num_work_groups" => {
                attributes.kernel.limits.groups = Some(self.parenthesized(Self::group_counts)?)
            }
            "vec_type_hint" => {
                let ty = self.parenthesized(Self::type_name)?;
                if self.program.types.numbers(ty).is_none() || ty.id == crate::types::BOOL.id {
                    return Err(self.error(
                        span,
                        "`vec_type_hint` takes a scalar or vector of integers or floats",
                    ));
                }
                attributes.kernel.vector_type_hint = Some(ty);
            }
            name if is_among(UNSUPPORTED, name) => {
                return Err(self
                    .cursor
                    .report(Diagnostic::unsupported(span, format!("the attribute `{name}`"))));
            }
            name => {
                if is_among(IGNORED, name) {
                    self.warn(
                        "ignored-attributes",
                        span,
                        format!("the attribute `{name}` is ignored"),
                    );
                } else if !is_among(HARMLESS, name) {
                    self.warn(
                        "unknown-attributes",
                        span,
                        format!("the attribute `{name}` is unknown, and ignored"),
                    );
                }
                if has_arguments {
                    self.cursor.skip_balanced(TokenKind::OpenParen, TokenKind::CloseParen)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn alignment(&mut self) -> Parse<u32> {
        let start = self.cursor.span();
        let alignment = self.count()?;
        if !alignment.is_power_of_two() || alignment > MOST_ALIGNMENT {
            return Err(self.error(
                self.cursor.span_from(start),
                "an alignment must be a power of two, at most 2^28",
            ));
        }
        Ok(alignment)
    }

    /// `least ("," greatest)?`, where zeros ask for the default.
    fn bounds(&mut self, needs_greatest: bool) -> Parse<Option<(u32, u32)>> {
        let start = self.cursor.span();
        let least = self.count()?;
        let mut greatest = 0;
        if needs_greatest || self.cursor.at(TokenKind::Comma) {
            self.cursor.expect(TokenKind::Comma)?;
            greatest = self.count()?;
        }
        match (least, greatest) {
            (0, 0) => Ok(None),
            (1.., 0) if !needs_greatest => Ok(Some((least, 0))),
            (1.., _) if least <= greatest => Ok(Some((least, greatest))),
            _ => Err(self.error(
                self.cursor.span_from(start),
                "the minimum must be from 1 to the maximum, unless both are 0",
            )),
        }
    }

    /// Parses a number of registers in parentheses. Zero asks for the default.
    fn registers(&mut self) -> Parse<Option<u32>> {
        Ok(Some(self.parenthesized(Self::count)?).filter(|&count| count > 0))
    }

    /// `x ("," y ("," z)?)?`
    fn group_counts(&mut self) -> Parse<[u32; 3]> {
        let start = self.cursor.span();
        let mut counts = [self.count()?, 1, 1];
        for count in &mut counts[1..] {
            if self.cursor.eat(TokenKind::Comma) {
                *count = self.count()?;
            }
        }
        if counts.contains(&0) {
            let span = self.cursor.span_from(start);
            return Err(self.error(span, "a number of work-groups must be greater than 0"));
        }
        Ok(counts)
    }

    fn group_size(&mut self) -> Parse<[u32; 3]> {
        let start = self.cursor.span();
        let mut size = [self.count()?; 3];
        for extent in &mut size[1..] {
            self.cursor.expect(TokenKind::Comma)?;
            *extent = self.count()?;
        }
        if size.contains(&0) {
            return Err(self
                .error(self.cursor.span_from(start), "a work-group size must be greater than 0"));
        }
        Ok(size)
    }
}

pub(super) fn unroll_by(count: u32) -> Hint {
    if count <= 1 {
        Hint::KeepLoop
    } else {
        u16::try_from(count).map_or(Hint::Unroll, Hint::UnrollBy)
    }
}
