//! The small language of the table's signatures, read only for the rows that a shader calls.
//!
//! A signature is `result(parameter, ...)`. A parameter may start with `out` or `ref`, and end with `?` if the call
//! may stop before it. A number is an element and a size:
//!
//! | element | | size | |
//! | --- | --- | --- | --- |
//! | `T` | the kind that the `T` arguments have in common | | a scalar |
//! | `E` | the kind of the object's elements | `3`, `3x4` | that vector or matrix |
//! | `float`, `uint`, ... | that kind | `*` | the shape that the `*` and `N` arguments have in common |
//! | | | `N` | likewise, but no matrix |
//! | | | `~` | the argument's own shape |
//!
//! The other words stand in [`Intrinsic::parameter`]. Those for textures take their lanes from the texture, and drop
//! out where it has no use for them.

use lanec_ir::{Access, Dimension};
use smallvec::SmallVec;

use super::Intrinsic;
use crate::types::{Kind, Object, Shape};

#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub(crate) form: Form,
    pub(crate) passing: Passing,
    pub(crate) is_optional: bool,
    pub(crate) role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passing {
    In,
    Out,
    /// The place itself.
    Reference,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Void,
    Number(Element, Size),
    /// The object's element type.
    Element,
    /// The template argument, or else the type of the argument that has this form, or else `uint`.
    Chosen,
    /// Taken as it is.
    Any,
    /// Any number of further arguments.
    Rest,
    Struct,
    String,
    /// A sampler that compares or not, or either.
    Sampler(Option<bool>),
    AccelerationStructure,
    Ray,
    /// The result of `mul`.
    Product,
    Transposed,
    /// A buffer pointer to the template argument.
    Repointed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Element {
    Generic,
    OfObject,
    Fixed(Kind),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Size {
    Fixed(Shape),
    Common { matrices: bool },
    Own,
}

/// What an argument means to a texture operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    None,
    Sampler,
    Coordinate,
    Compare,
    Bias,
    Level,
    Gradient,
    Offset,
    Clamp,
    Sample,
    Status,
    /// One of a texture's sizes.
    Extent,
}

const ELEMENTS: [(&str, Element); 14] = [
    ("T", Element::Generic),
    ("E", Element::OfObject),
    ("float", Element::Fixed(Kind::Float)),
    ("uint", Element::Fixed(Kind::Uint)),
    ("int", Element::Fixed(Kind::Int)),
    ("bool", Element::Fixed(Kind::Bool)),
    ("half", Element::Fixed(Kind::Float16)),
    ("double", Element::Fixed(Kind::Double)),
    ("short", Element::Fixed(Kind::Int16)),
    ("ushort", Element::Fixed(Kind::Uint16)),
    ("long", Element::Fixed(Kind::Int64)),
    ("ulong", Element::Fixed(Kind::Uint64)),
    ("sbytes", Element::Fixed(Kind::Int8x4)),
    ("ubytes", Element::Fixed(Kind::Uint8x4)),
];

impl Intrinsic {
    fn split(&self) -> (&'static str, &'static str) {
        self.signature.trim_end_matches(')').split_once('(').expect("a signature has parentheses")
    }

    pub(crate) fn result(&self) -> Form {
        Self::parameter(self.split().0, None).0.form
    }

    /// For a method, the object comes first.
    pub(crate) fn parameters(&self, object: Option<Object>) -> SmallVec<[Parameter; 8]> {
        let this = object.map(|_| "any");
        let words =
            this.into_iter().chain(self.split().1.split(',').map(str::trim_ascii).filter(|word| !word.is_empty()));
        words
            .map(|word| Self::parameter(word, object))
            .flat_map(|(each, count)| std::iter::repeat_n(each, count))
            .collect()
    }

    /// A parameter, and how many times the object has it.
    fn parameter(word: &str, object: Option<Object>) -> (Parameter, usize) {
        let (word, is_optional) = word.strip_suffix('?').map_or((word, false), |word| (word, true));
        let (word, mut passing) = match word.split_once(' ') {
            Some(("out", word)) => (word, Passing::Out),
            Some((_, word)) => (word, Passing::Reference),
            None => (word, Passing::In),
        };
        let texture = object.and_then(Object::texture);
        let (axes, lanes) = texture.map_or((0, 0), |texture| (texture.axes(), texture.coordinate_lanes()));
        let has_levels = texture.is_some_and(|texture| texture.has_levels());
        let is_cube = texture.is_some_and(|texture| texture.dimension == Dimension::Cube);
        let takes_offset = texture
            .is_some_and(|texture| texture.access == Access::Read && texture.dimension != Dimension::Buffer)
            && !is_cube;
        let takes_sampler = usize::from(texture.is_some_and(|texture| !texture.has_sampler));
        let number = |kind, lanes| Form::Number(Element::Fixed(kind), Size::Fixed(Shape::of_lanes(lanes)));
        let (form, role, count) = match word {
            "sampler" => (Form::Sampler(Some(false)), Role::Sampler, takes_sampler),
            "comparer" => (Form::Sampler(Some(true)), Role::Sampler, takes_sampler),
            "either" => (Form::Sampler(None), Role::Sampler, takes_sampler),
            "at" => (number(Kind::Float, lanes), Role::Coordinate, 1),
            "axes" => (number(Kind::Float, axes), Role::Coordinate, 1),
            "texel" => (number(Kind::Int, lanes + u32::from(has_levels)), Role::Coordinate, 1),
            "compare" => (number(Kind::Float, 1), Role::Compare, 1),
            "bias" => (number(Kind::Float, 1), Role::Bias, 1),
            "level" => (number(Kind::Float, 1), Role::Level, 1),
            "mip" => (number(Kind::Uint, 1), Role::Level, 1),
            "gradients" => (number(Kind::Float, axes), Role::Gradient, 2),
            "offset" => (number(Kind::Int, axes), Role::Offset, usize::from(takes_offset)),
            "offsets" => (number(Kind::Int, axes), Role::Offset, 4),
            "clamp" => (number(Kind::Float, 1), Role::Clamp, 1),
            "sample" => (number(Kind::Int, 1), Role::Sample, 1),
            "status" => (number(Kind::Uint, 1), Role::Status, 1),
            "extents" => (number(Kind::Uint, 1), Role::Extent, (lanes - u32::from(is_cube)) as usize),
            _ => (plain_form(word), Role::None, 1),
        };
        if matches!(role, Role::Status | Role::Extent) {
            passing = Passing::Out;
        }
        (Parameter { form, passing, is_optional, role }, count)
    }
}

fn plain_form(word: &str) -> Form {
    let (stem, size) =
        word.split_at(word.find(|c: char| c.is_ascii_digit() || "*N~".contains(c)).unwrap_or(word.len()));
    if let Some(&(_, element)) = ELEMENTS.iter().find(|element| element.0 == stem) {
        let size = match *size.as_bytes() {
            [] => Size::Fixed(Shape::Scalar),
            [b'*'] => Size::Common { matrices: true },
            [b'N'] => Size::Common { matrices: false },
            [b'~'] => Size::Own,
            [rows, _, columns] => Size::Fixed(Shape::Matrix(rows - b'0', columns - b'0')),
            [lanes, ..] => Size::Fixed(Shape::Vector(lanes - b'0')),
        };
        return Form::Number(element, size);
    }
    match word {
        "void" => Form::Void,
        "element" => Form::Element,
        "chosen" => Form::Chosen,
        "any" => Form::Any,
        "..." => Form::Rest,
        "struct" => Form::Struct,
        "string" => Form::String,
        "scene" => Form::AccelerationStructure,
        "ray" => Form::Ray,
        "product" => Form::Product,
        "transposed" => Form::Transposed,
        "repointed" => Form::Repointed,
        _ => unreachable!("`{word}` is not a word of signatures"),
    }
}

#[cfg(test)]
mod tests {
    use crate::intrinsics::{FUNCTIONS, Form, METHODS};
    use crate::types::{Object, ObjectKind, Ty};

    #[test]
    fn every_signature_reads_and_ends_with_its_optional_parameters() {
        let texture = Object::new(ObjectKind::from_name("Texture2D").unwrap(), Ty::FLOAT);
        for intrinsic in FUNCTIONS.iter().chain(METHODS) {
            let parameters = intrinsic.parameters(intrinsic.is_method().then_some(texture));
            assert!(parameters.is_sorted_by_key(|parameter| parameter.is_optional), "{}", intrinsic.name);
            assert!(intrinsic.result() != Form::Rest, "{}", intrinsic.name);
        }
    }
}
