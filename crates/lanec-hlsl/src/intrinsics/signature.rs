//! The small language of the table's signatures, which is read when lanec itself is compiled.
//!
//! A signature is `result(parameter, ...)`. A parameter may start with `out` or `ref`, and end with
//! `?` if the call may stop before it. A number is an element and a size:
//!
//! | element | | size | |
//! | --- | --- | --- | --- |
//! | `T` | the kind that the `T` arguments have in common | | a scalar |
//! | `E` | the kind of the object's elements | `3`, `3x4` | that vector or matrix |
//! | `float`, `uint`, ... | that kind | `*` | the shape that the `*` and `N` arguments have in common |
//! | | | `N` | likewise, but no matrix |
//! | | | `~` | the argument's own shape |
//!
//! The other words stand in [`Parameter::read`] and [`Form::read`]. Those for textures take their
//! components from the texture, and drop out where it has no use for them.

use std::borrow::Cow;

use lanec_ir::{Access, Dimension, NodeKind};

use super::Intrinsic;
use crate::types::{Kind, NumericShape, Object, TextureKind};

const MAX_PARAMETERS: usize = 8;

pub(super) struct Signature {
    result: Form,
    parameters: [Parameter; MAX_PARAMETERS],
    count: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub(crate) form: Form,
    pub(crate) passing: Passing,
    pub(crate) is_optional: bool,
    pub(crate) role: Role,
    fit: Fit,
}

/// How a texture decides a parameter's components, and how many times it is there.
#[derive(Clone, Copy)]
enum Fit {
    AsWritten,
    Sampler,
    Coordinate,
    Axes,
    Texel,
    Gradients,
    Offset,
    Offsets,
    Extents,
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
    Hit,
    Query,
    /// A texture of two dimensions that can be sampled.
    Texture {
        arrayed: bool,
    },
    /// Records of this kind, of the object's element type.
    Records(NodeKind),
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
    Fixed(NumericShape),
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

impl Intrinsic {
    pub(crate) fn result(&self) -> Form {
        self.signature.result
    }

    /// For a method, the object comes first.
    pub(crate) fn parameters(&self, object: Option<Object>) -> Cow<'_, [Parameter]> {
        let written = &self.signature.parameters[..self.signature.count.into()];
        let Some(texture) = object.and_then(Object::addressed_texture) else {
            return written.into();
        };
        let mut fitted = Vec::with_capacity(2 * MAX_PARAMETERS);
        written.iter().for_each(|parameter| fitted.extend(parameter.fitted_to(texture)));
        fitted.into()
    }
}

impl Signature {
    pub(super) const fn with_object_by_reference(mut self) -> Signature {
        self.parameters[0].passing = Passing::Reference;
        self
    }

    pub(super) const fn read(text: &str, is_method: bool) -> Signature {
        let (result, rest) = split(text.as_bytes(), b'(');
        let mut rest = split(rest, b')').0;
        let mut parameters = [Parameter::read(b"any"); MAX_PARAMETERS];
        let mut count = is_method as u8;
        while !rest.is_empty() {
            let word;
            (word, rest) = split(rest, b',');
            parameters[count as usize] = Parameter::read(word.trim_ascii());
            count += 1;
        }
        Signature { result: Form::read(result), parameters, count }
    }
}

/// What comes before and after the first `separator`, which need not be there.
const fn split(text: &[u8], separator: u8) -> (&[u8], &[u8]) {
    let mut rest = text;
    while let [first, after @ ..] = rest {
        if *first == separator {
            return (text.split_at(text.len() - rest.len()).0, after);
        }
        rest = after;
    }
    (text, rest)
}

impl Parameter {
    const fn read(text: &[u8]) -> Parameter {
        let (word, is_optional) =
            if let [word @ .., b'?'] = text { (word, true) } else { (text, false) };
        let (word, passing) = match split(word, b' ') {
            (b"out", word) => (word, Passing::Out),
            (b"ref", word) => (word, Passing::Reference),
            (b"status" | b"extents", _) => (word, Passing::Out),
            _ => (word, Passing::In),
        };
        let [float, int, uint] = [Form::read(b"float"), Form::read(b"int"), Form::read(b"uint")];
        let (form, role, fit) = match word {
            b"sampler" => (Form::Sampler(Some(false)), Role::Sampler, Fit::Sampler),
            b"comparer" => (Form::Sampler(Some(true)), Role::Sampler, Fit::Sampler),
            b"either" => (Form::Sampler(None), Role::Sampler, Fit::Sampler),
            b"at" => (float, Role::Coordinate, Fit::Coordinate),
            b"axes" => (float, Role::Coordinate, Fit::Axes),
            b"texel" => (int, Role::Coordinate, Fit::Texel),
            b"compare" => (float, Role::Compare, Fit::AsWritten),
            b"bias" => (float, Role::Bias, Fit::AsWritten),
            b"level" => (float, Role::Level, Fit::AsWritten),
            b"mip" => (uint, Role::Level, Fit::AsWritten),
            b"gradients" => (float, Role::Gradient, Fit::Gradients),
            b"offset" => (int, Role::Offset, Fit::Offset),
            b"offsets" => (int, Role::Offset, Fit::Offsets),
            b"clamp" => (float, Role::Clamp, Fit::AsWritten),
            b"sample" => (int, Role::Sample, Fit::AsWritten),
            b"status" => (uint, Role::Status, Fit::AsWritten),
            b"extents" => (uint, Role::Extent, Fit::Extents),
            _ => (Form::read(word), Role::None, Fit::AsWritten),
        };
        Parameter { form, passing, is_optional, role, fit }
    }

    fn fitted_to(mut self, texture: TextureKind) -> impl Iterator<Item = Parameter> {
        let is_cube = texture.dimension == Dimension::Cube;
        let takes_offset =
            texture.access == Access::Read && texture.dimension != Dimension::Buffer && !is_cube;
        let (components, count) = match self.fit {
            Fit::AsWritten => (None, 1),
            Fit::Sampler => (None, u32::from(!texture.has_sampler)),
            Fit::Coordinate => (Some(texture.coordinate_components()), 1),
            Fit::Axes => (Some(texture.axes()), 1),
            Fit::Texel => {
                (Some(texture.coordinate_components() + u32::from(texture.has_levels())), 1)
            }
            Fit::Gradients => (Some(texture.axes()), 2),
            Fit::Offset => (Some(texture.axes()), u32::from(takes_offset)),
            Fit::Offsets => (Some(texture.axes()), 4),
            Fit::Extents => (None, texture.coordinate_components() - u32::from(is_cube)),
        };
        if let (Form::Number(_, size), Some(components)) = (&mut self.form, components) {
            *size = Size::Fixed(NumericShape::of_components(components));
        }
        std::iter::repeat_n(self, count as usize)
    }
}

impl Form {
    const fn read(word: &[u8]) -> Form {
        let (stem, size) = match *word {
            [ref stem @ .., b'*'] => (stem, Size::Common { matrices: true }),
            [ref stem @ .., b'N'] => (stem, Size::Common { matrices: false }),
            [ref stem @ .., b'~'] => (stem, Size::Own),
            [ref stem @ .., rows @ b'1'..=b'4', b'x', columns] => {
                (stem, Size::Fixed(NumericShape::Matrix(rows - b'0', columns - b'0')))
            }
            [ref stem @ .., components @ b'1'..=b'4'] => {
                (stem, Size::Fixed(NumericShape::Vector((components - b'0') as u16)))
            }
            _ => (word, Size::Fixed(NumericShape::Scalar)),
        };
        match stem {
            b"T" => Form::Number(Element::Generic, size),
            b"E" => Form::Number(Element::OfObject, size),
            b"float" => Form::Number(Element::Fixed(Kind::Float), size),
            b"uint" => Form::Number(Element::Fixed(Kind::Uint), size),
            b"int" => Form::Number(Element::Fixed(Kind::Int), size),
            b"bool" => Form::Number(Element::Fixed(Kind::Bool), size),
            b"half" => Form::Number(Element::Fixed(Kind::Float16), size),
            b"double" => Form::Number(Element::Fixed(Kind::Double), size),
            b"short" => Form::Number(Element::Fixed(Kind::Int16), size),
            b"ushort" => Form::Number(Element::Fixed(Kind::Uint16), size),
            b"long" => Form::Number(Element::Fixed(Kind::Int64), size),
            b"ulong" => Form::Number(Element::Fixed(Kind::Uint64), size),
            b"sbytes" => Form::Number(Element::Fixed(Kind::Int8x4), size),
            b"ubytes" => Form::Number(Element::Fixed(Kind::Uint8x4), size),
            b"void" => Form::Void,
            b"element" => Form::Element,
            b"chosen" => Form::Chosen,
            b"any" => Form::Any,
            b"..." => Form::Rest,
            b"struct" => Form::Struct,
            b"string" => Form::String,
            b"scene" => Form::AccelerationStructure,
            b"ray" => Form::Ray,
            b"hit" => Form::Hit,
            b"query" => Form::Query,
            b"texture" => Form::Texture { arrayed: false },
            b"textures" => Form::Texture { arrayed: true },
            b"thread_records" => Form::Records(NodeKind::ThreadRecords),
            b"group_records" => Form::Records(NodeKind::GroupRecords),
            b"product" => Form::Product,
            b"transposed" => Form::Transposed,
            b"repointed" => Form::Repointed,
            _ => panic!("this is not a word of signatures"),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::intrinsics::{FUNCTIONS, Form, METHODS};
    use crate::types::{Object, ObjectKind, Ty};

    #[test]
    fn every_signature_ends_with_its_optional_parameters() {
        let texture = Object::new(ObjectKind::from_name("Texture2D").unwrap(), Ty::FLOAT);
        for intrinsic in FUNCTIONS.iter().chain(METHODS) {
            let parameters = intrinsic.parameters(intrinsic.is_method().then_some(texture));
            assert!(
                parameters.is_sorted_by_key(|parameter| parameter.is_optional),
                "{}",
                intrinsic.name
            );
            assert!(intrinsic.result() != Form::Rest, "{}", intrinsic.name);
        }
    }
}
