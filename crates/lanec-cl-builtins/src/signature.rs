//! The notation in which the table writes signatures: `T.n (size, any const T *, scope?)`.
//!
//! `T` and `U` are the row's scalars, and `.n` and `.m` its component counts. `sT` and `uT` are the
//! signed and unsigned integers as wide as `T`, `2T` is twice as wide, and `truth` is what a
//! comparison of `T.n` gives. `any` and `other` are the row's address spaces. The marks on an
//! optional parameter say how late it comes among them. The argument for a `known` one must be a
//! constant.

use lanec_ir::{AddressSpace, OpaqueType};
use smallvec::SmallVec;

use crate::variant::{Axis, Variant};
use crate::{AVC_TYPES, ClType, Element, ImageKind, Number, Pointer};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub result: ClType,
    pub parameters: SmallVec<[ClType; 6]>,
    pub is_variadic: bool,
    /// A bit for each parameter whose argument must be a constant.
    pub constants: u16,
}

#[derive(Clone, Copy)]
enum Base {
    Fixed(Element),
    Chosen(Axis),
    Resigned(bool),
    Doubled,
    Truth,
    Size,
    Image,
    /// A position in an image. The flag says whether it includes the layer, as a coordinate does
    /// and a gradient does not.
    Position(Number, bool),
    /// The first of the four [`AVC_TYPES`] between which the stage chooses.
    Staged(usize),
}

#[derive(Clone, Copy)]
struct Pattern {
    base: Base,
    /// The parts that are the same in all overloads.
    fixed: ClType,
    components: Option<Axis>,
    space: Option<Axis>,
    lateness: usize,
    is_known: bool,
}

/// A row's signature, parsed.
pub(crate) struct Patterns {
    /// The result's pattern comes first, and then those of the parameters.
    patterns: SmallVec<[Pattern; 8]>,
    is_variadic: bool,
}

impl Patterns {
    pub(crate) fn new(text: &str) -> Patterns {
        let types =
            text.split(['(', ',', ')']).map(str::trim).filter(|text| !matches!(*text, "" | "..."));
        Patterns { patterns: types.map(parse_type).collect(), is_variadic: text.ends_with("...)") }
    }

    pub(crate) fn signature(&self, variant: Variant, address_bits: u32) -> Signature {
        let present = self.patterns[1..]
            .iter()
            .filter(|pattern| pattern.lateness <= variant.get(Axis::OPTIONAL));
        Signature {
            result: self.patterns[0].instance(variant, address_bits),
            constants: present.clone().zip(0..).map(|(it, at)| u16::from(it.is_known) << at).sum(),
            parameters: present.map(|pattern| pattern.instance(variant, address_bits)).collect(),
            is_variadic: self.is_variadic,
        }
    }
}

fn parse_type(text: &str) -> Pattern {
    let fixed = ClType::new(Element::Void, 1);
    let bare = text.trim_end_matches('?');
    let mut pattern = Pattern {
        base: Base::Size,
        fixed,
        components: None,
        space: None,
        lateness: text.len() - bare.len(),
        is_known: false,
    };
    let mut pointer =
        Pointer { space: AddressSpace::Function, is_const: false, is_volatile: false };
    for word in bare.split(' ') {
        match word {
            "*" => pattern.fixed.pointer = Some(pointer),
            "any" => pattern.space = Some(Axis::SPACE),
            "other" => pattern.space = Some(Axis::SECOND_SPACE),
            "global" => pointer.space = AddressSpace::Global,
            "local" => pointer.space = AddressSpace::Workgroup,
            "constant" => pointer.space = AddressSpace::Constant,
            "generic" => pointer.space = AddressSpace::Generic,
            "const" => pointer.is_const = true,
            "volatile" => pointer.is_volatile = true,
            "known" => pattern.is_known = true,
            "atomic" => pattern.fixed.is_atomic = true,
            _ => {
                let (name, components) = word.split_once('.').unwrap_or((word, "1"));
                pattern.base = parse_base(name);
                match components {
                    "n" => pattern.components = Some(Axis::N),
                    "m" => pattern.components = Some(Axis::M),
                    count => {
                        pattern.fixed.components =
                            count.parse().expect("the table's component counts are numbers")
                    }
                }
            }
        }
    }
    pattern
}

fn parse_base(name: &str) -> Base {
    let opaque = |opaque| Base::Fixed(Element::Opaque(opaque));
    match name {
        "T" => Base::Chosen(Axis::T),
        "U" => Base::Chosen(Axis::U),
        "sT" => Base::Resigned(true),
        "uT" => Base::Resigned(false),
        "2T" => Base::Doubled,
        "truth" => Base::Truth,
        "size" => Base::Size,
        "image" => Base::Image,
        "pixel" => Base::Position(Number::Int, true),
        "point" => Base::Position(Number::Float, true),
        "gradient" => Base::Position(Number::Float, false),
        "payload" => Base::Staged(0),
        "result" => Base::Staged(4),
        "void" => Base::Fixed(Element::Void),
        "frame" => Base::Fixed(Element::Image(ImageKind(3), lanec_ir::Access::Read)),
        "sampler" => Base::Fixed(Element::Sampler),
        "order" => Base::Fixed(Element::MemoryOrder),
        "scope" => Base::Fixed(Element::MemoryScope),
        "ndrange" => Base::Fixed(Element::NdRange),
        _ => match Number::from_name(name) {
            Some(number) => Base::Fixed(Element::Number(number)),
            None => opaque(OpaqueType::from_name(name).expect("the table names only known types")),
        },
    }
}

impl Pattern {
    fn instance(&self, variant: Variant, address_bits: u32) -> ClType {
        let mut ty = self.fixed;
        ty.components = self.components.map_or(ty.components, |axis| variant.components(axis));
        if let (Some(pointer), Some(axis)) = (&mut ty.pointer, self.space) {
            pointer.space = variant.space(axis);
        }
        let t = variant.number(Axis::T);
        let number = match self.base {
            Base::Fixed(element) => return ClType { element, ..ty },
            Base::Image => {
                return ClType::new(Element::Image(variant.image().0, variant.image().1), 1);
            }
            Base::Staged(first) => {
                return ClType::new(
                    Element::Opaque(AVC_TYPES[first + variant.get(Axis::STAGE)].1),
                    1,
                );
            }
            Base::Chosen(axis) => variant.number(axis),
            Base::Resigned(is_signed) => Number::integer(t.bits(), is_signed),
            Base::Doubled => Number::integer(2 * t.bits(), t.is_signed()),
            Base::Truth if ty.components == 1 => Number::Int,
            Base::Truth => Number::integer(t.bits(), true),
            Base::Size => Number::integer(address_bits, false),
            Base::Position(number, has_layer) => {
                let image = variant.image().0.ir(variant.image().1);
                ty.components = (image.axes() + u32::from(has_layer && image.arrayed))
                    .next_power_of_two() as u8;
                number
            }
        };
        ClType { element: Element::Number(number), ..ty }
    }
}
