//! Types as they are written.

use lanec_ir::{Major, Normalization};
use lanec_source::{Diagnostic, Span};

use super::Checker;
use super::scope::Entity;
use crate::ast::{self, Modifiers, Scalar, TypeId, TypeKind};
use crate::tree::Decorations;
use crate::types::{Kind, Numeric, NumericShape, Ty};

/// The most scalars and objects that one type may hold.
const MAX_SCALARS: u32 = 1 << 27;
/// The deepest nesting of structs and arrays in one type.
const MAX_NESTING: u32 = 128;

/// A type with what a typedef carries along for the declarations that use it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Qualified {
    pub(super) ty: Ty,
    pub(super) is_const: bool,
    pub(super) is_coherent: bool,
    pub(super) order: Option<Major>,
    pub(super) normalization: Option<Normalization>,
    pub(super) sample_count: u32,
}

impl From<Ty> for Qualified {
    fn from(ty: Ty) -> Self {
        Qualified {
            ty,
            is_const: false,

            is_coherent: false,
            order: None,
            normalization: None,
            sample_count: 0,
        }
    }
}

impl Qualified {
    /// Records on a declaration what its type says of a resource.
    #[inline]
    pub(super) fn decorate(self, decorations: &mut Decorations) {
        if self.is_coherent || self.normalization.is_some() || self.sample_count > 0 {
            let data = decorations.edit();
            data.is_coherent |= self.is_coherent;
            (data.normalization, data.sample_count) = (self.normalization, self.sample_count);
        }
    }
}

impl Checker<'_> {
    pub(super) fn order_of(&self, qualified: Qualified) -> Major {
        qualified.order.unwrap_or(self.options.matrix_order)
    }

    pub(super) fn type_name(&mut self, id: TypeId) -> Qualified {
        self.type_under_pragma(id, self.unit[id].pack_matrix)
    }

    pub(super) fn type_under_pragma(
        &mut self,
        id: TypeId,
        pack_matrix: Option<Major>,
    ) -> Qualified {
        let ast::Type { kind, modifiers, span, .. } = self.unit[id];
        let dependent_uses = self.body.dependent_uses;
        let mut qualified = match kind {
            TypeKind::Void => Ty::Void.into(),
            TypeKind::Numeric(scalar, shape) => self.numeric_type(scalar, shape, span).into(),
            TypeKind::Named(path) => match self.resolve_type_path(path) {
                Some(resolved) if let Entity::Type(named) = resolved.entity => named,
                Some(resolved) => self
                    .bad_type(span, format!("`{}` is not a type", self.text(resolved.name.symbol))),
                None => Ty::Error.into(),
            },
            TypeKind::Announced(name) => self.announced_struct(name).into(),
            TypeKind::Defined(declaration) => {
                self.defined_types.get(&declaration).copied().unwrap_or(Ty::Error).into()
            }
            TypeKind::Array { element, length } => return self.array_type(element, length, span),
            TypeKind::Of(expression) => self.unevaluated(expression).into(),
            TypeKind::Auto => self.bad_type(span, "`auto` needs a variable with an initialiser"),
        };
        qualified.is_const |= modifiers.intersects(Modifiers::CONST | Modifiers::CONSTEXPR);
        qualified.is_coherent |= modifiers.intersects(Modifiers::COHERENT);
        let formats =
            Modifiers::UNORM | Modifiers::SNORM | Modifiers::ROW_MAJOR | Modifiers::COLUMN_MAJOR;
        if !modifiers.intersects(formats) && pack_matrix.is_none() {
            return qualified;
        }
        if modifiers.intersects(Modifiers::UNORM | Modifiers::SNORM) {
            let is_signed = modifiers.contains(Modifiers::SNORM);
            qualified.normalization =
                Some(if is_signed { Normalization::Signed } else { Normalization::Unsigned });
        }
        let keyword = match (
            modifiers.contains(Modifiers::ROW_MAJOR),
            modifiers.contains(Modifiers::COLUMN_MAJOR),
        ) {
            (true, true) => {
                return self
                    .bad_type(span, "a matrix cannot be both `row_major` and `column_major`");
            }
            (is_row_major, is_column_major) => {
                is_row_major.then_some(Major::Row).or(is_column_major.then_some(Major::Column))
            }
        };
        match self.program.types.innermost(qualified.ty).0 {
            Ty::Numeric(Numeric { shape: NumericShape::Matrix(..), .. }) => {
                // DXC obeys the pragma as it parses, when a dependent type is no matrix yet.
                let packed = pack_matrix.filter(|_| self.body.dependent_uses == dependent_uses);
                qualified.order = keyword.or(qualified.order).or(packed);
            }
            Ty::Error => {}
            _ if keyword.is_some() => {
                self.error(span, "only a matrix can be `row_major` or `column_major`")
            }
            _ => {}
        }
        qualified
    }

    #[cold]
    pub(super) fn bad_type(&mut self, span: Span, message: impl Into<String>) -> Qualified {
        self.error(span, message);
        Ty::Error.into()
    }

    fn numeric_type(&mut self, scalar: Scalar, shape: NumericShape, span: Span) -> Ty {
        let is_native = self.options.native_16_bit_types;
        let kind = match scalar {
            Scalar::Int16 | Scalar::Uint16 | Scalar::Float16 if !is_native => {
                self.report(
                    Diagnostic::error(span, "16-bit types are not enabled")
                        .with_help("compile with `-enable-16bit-types`"),
                );
                return Ty::Error;
            }
            Scalar::Half if is_native => Kind::Float16,
            Scalar::Min10Float if is_native => Kind::NativeMin10Float,
            Scalar::Min16Float if is_native => Kind::NativeMin16Float,
            Scalar::Min12Int if is_native => Kind::NativeMin12Int,
            Scalar::Min16Int if is_native => Kind::NativeMin16Int,
            Scalar::Min16Uint if is_native => Kind::NativeMin16Uint,
            Scalar::Bool => Kind::Bool,
            Scalar::Int => Kind::Int,
            Scalar::Uint => Kind::Uint,
            Scalar::Int16 => Kind::Int16,
            Scalar::Uint16 => Kind::Uint16,
            Scalar::Int64 => Kind::Int64,
            Scalar::Uint64 => Kind::Uint64,
            Scalar::Half => Kind::Half,
            Scalar::Float16 => Kind::Float16,
            Scalar::Float => Kind::Float,
            Scalar::Double => Kind::Double,
            Scalar::Min10Float => Kind::Min10Float,
            Scalar::Min16Float => Kind::Min16Float,
            Scalar::Min12Int => Kind::Min12Int,
            Scalar::Min16Int => Kind::Min16Int,
            Scalar::Min16Uint => Kind::Min16Uint,
            Scalar::Int8x4Packed => Kind::Int8x4,
            Scalar::Uint8x4Packed => Kind::Uint8x4,
        };
        Numeric { kind, shape }.into()
    }

    #[inline(never)]
    fn array_type(
        &mut self,
        element: TypeId,
        length: Option<ast::ExprId>,
        span: Span,
    ) -> Qualified {
        let element = self.type_name(element);
        let length =
            match length.map(|length| (self.integer_constant(length), self.unit[length].span)) {
                None => None,
                Some((None, _)) => return Ty::Error.into(),
                Some((Some(..=0), span)) => {
                    return self.bad_type(span, "an array needs at least one element");
                }
                Some((Some(length), _)) => Some(u32::try_from(length).unwrap_or(u32::MAX)),
            };
        if element.ty == Ty::Error || !self.require_storable(element.ty, span) {
            return Ty::Error.into();
        }
        let ty = self.program.types.array_of(element.ty, length);
        Qualified { ty: if self.is_within_limits(ty, span) { ty } else { Ty::Error }, ..element }
    }

    /// Whether its size is known.
    #[inline]
    pub(super) fn is_complete(&self, ty: Ty) -> bool {
        match ty {
            Ty::Void => false,
            Ty::Struct(id) => self.program.types.structs[id].is_complete,
            Ty::Array(id) => self.program.types.arrays[id].length.is_some(),
            _ => true,
        }
    }

    #[inline]
    pub(super) fn require_complete(&mut self, ty: Ty, span: Span) -> bool {
        let is_complete = self.is_complete(ty);
        if !is_complete {
            self.report_incomplete(ty, span);
        }
        is_complete
    }

    #[cold]
    fn report_incomplete(&mut self, ty: Ty, span: Span) {
        self.error(span, format!("{} has no known size here", self.quote(ty)));
    }

    /// Whether a struct or array can hold the type.
    pub(super) fn require_storable(&mut self, ty: Ty, span: Span) -> bool {
        if ty == Ty::String {
            self.error(span, "a struct or array cannot hold a `string`");
            return false;
        }
        self.require_complete(ty, span)
    }

    pub(super) fn nesting_of(&self, ty: Ty) -> u32 {
        match ty {
            Ty::Struct(id) => self.program.types.structs[id].depth + 1,
            Ty::Array(_) | Ty::Object(_) => self.nesting_of(self.program.types.part(ty, 0)) + 1,
            _ => 0,
        }
    }

    pub(super) fn is_within_limits(&mut self, ty: Ty, span: Span) -> bool {
        let complaint =
            if self.program.types.contents(ty).total().max(self.program.types.part_count(ty))
                > MAX_SCALARS
            {
                format!("this type passes the limit of {MAX_SCALARS} scalars")
            } else if self.nesting_of(ty) > MAX_NESTING {
                format!("this type is nested more than {MAX_NESTING} deep")
            } else {
                return true;
            };
        self.report(Diagnostic::limit(span, complaint));
        false
    }
}
