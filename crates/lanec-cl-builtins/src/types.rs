//! The C types that built-in functions take and give.

use lanec_ir::{
    Access, AddressSpace, ArrayType, Dimension, ImageType, Member, NumberKind, OpaqueType,
    StructType,
};
use lanec_ir::{Builder, Op, Type, TypeData, Types, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Number {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
    Bool,
}

impl Number {
    pub const ALL: [Number; 12] = {
        use Number::*;
        [Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double, Bool]
    };
    pub const NAMES: [&str; 12] = [
        "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float",
        "double", "bool",
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn from_name(name: &str) -> Option<Number> {
        Self::NAMES.iter().position(|known| *known == name).map(|index| Self::ALL[index])
    }

    /// Reads a word such as `float4` or `int`.
    pub fn with_components_from_name(name: &str) -> Option<(Number, u8)> {
        let (scalar, digits) =
            name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let number = Number::from_name(scalar)?;
        match digits {
            "" => Some((number, 1)),
            "2" | "3" | "4" | "8" | "16" if number != Number::Bool => {
                Some((number, digits.parse().ok()?))
            }
            _ => None,
        }
    }

    /// The integer type of 8, 16, 32 or 64 bits.
    pub fn integer(bits: u32, is_signed: bool) -> Number {
        Self::ALL[2 * (bits.ilog2() as usize - 3) + usize::from(!is_signed)]
    }

    /// The type that holds an IR scalar.
    pub fn of(scalar: Type, is_signed: bool) -> Option<Number> {
        Self::ALL.into_iter().find(|number| {
            number.ir() == scalar && (!scalar.is_int() || number.is_signed() == is_signed)
        })
    }

    pub fn ir(self) -> Type {
        use Number::*;
        match self {
            Char | UChar => Type::I8,
            Short | UShort => Type::I16,
            Int | UInt => Type::I32,
            Long | ULong => Type::I64,
            Half => Type::F16,
            Float => Type::F32,
            Double => Type::F64,
            Bool => Type::BOOL,
        }
    }

    pub fn bits(self) -> u32 {
        self.ir().bits()
    }

    pub fn is_float(self) -> bool {
        self.ir().is_float()
    }

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Number::Char | Number::Short | Number::Int | Number::Long)
    }

    pub fn kind(self) -> NumberKind {
        match self {
            Number::Bool => NumberKind::Bool,
            _ if self.is_float() => NumberKind::Float,
            _ if self.is_signed() => NumberKind::Signed,
            _ => NumberKind::Unsigned,
        }
    }

    /// Picks one of three choices, which are for signed integers, unsigned integers and floats.
    pub fn choose<T: Copy>(self, choices: [T; 3]) -> T {
        choices[if self.is_float() { 2 } else { usize::from(!self.is_signed()) }]
    }

    /// Converts the components of a value of this type as C does. Neither type is `bool`.
    pub fn convert(self, builder: &mut Builder, value: Value, to: Number) -> Value {
        let op = match (self.is_float(), to.is_float()) {
            _ if self == to => return value,
            (false, false) => return builder.resize(value, to.ir(), self.is_signed()),
            (false, true) => {
                self.choose([Op::SignedToFloat, Op::UnsignedToFloat, Op::FloatConvert])
            }
            (true, _) => to.choose([Op::FloatToSigned, Op::FloatToUnsigned, Op::FloatConvert]),
        };
        builder.convert(op, value, to.ir())
    }
}

/// One of OpenCL's twelve image types, apart from its access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageKind(pub(crate) u8);

impl ImageKind {
    /// The names of the image types, without their suffix `_t`.
    pub const NAMES: [&str; 12] = [
        "image1d",
        "image1d_array",
        "image1d_buffer",
        "image2d",
        "image2d_array",
        "image3d",
        "image2d_depth",
        "image2d_array_depth",
        "image2d_msaa",
        "image2d_array_msaa",
        "image2d_msaa_depth",
        "image2d_array_msaa_depth",
    ];

    pub(crate) fn all() -> impl Iterator<Item = ImageKind> {
        (0..Self::NAMES.len() as u8).map(ImageKind)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[usize::from(self.0)]
    }

    pub fn from_name(name: &str) -> Option<ImageKind> {
        Self::NAMES.iter().position(|known| *known == name).map(|index| ImageKind(index as u8))
    }

    pub fn of(image: &ImageType) -> Option<ImageKind> {
        let shape =
            |image: &ImageType| (image.dimension, image.arrayed, image.multisampled, image.depth);
        ImageKind::all().find(|kind| shape(&kind.ir(image.access)) == shape(image))
    }

    pub fn ir(self, access: Access) -> ImageType {
        let dimension = match self.0 {
            0 | 1 => Dimension::D1,
            2 => Dimension::Buffer,
            5 => Dimension::D3,
            _ => Dimension::D2,
        };
        let arrayed = matches!(self.0, 1 | 4 | 7 | 9 | 11);
        let depth = matches!(self.0, 6 | 7 | 10 | 11);
        ImageType {
            dimension,
            arrayed,
            multisampled: self.0 >= 8,
            depth,
            access,
            ..ImageType::default()
        }
    }
}

/// Intel's motion-estimation types, by their names between `intel_sub_group_avc_` and `_t`, with
/// their opcodes.
pub const AVC_TYPES: [(&str, OpaqueType, spirv::Op); 12] = {
    use OpaqueType::*;
    use spirv::Op::*;
    [
        ("mce_payload", AvcMcePayload, TypeAvcMcePayloadINTEL),
        ("ime_payload", AvcImePayload, TypeAvcImePayloadINTEL),
        ("ref_payload", AvcRefPayload, TypeAvcRefPayloadINTEL),
        ("sic_payload", AvcSicPayload, TypeAvcSicPayloadINTEL),
        ("mce_result", AvcMceResult, TypeAvcMceResultINTEL),
        ("ime_result", AvcImeResult, TypeAvcImeResultINTEL),
        ("ref_result", AvcRefResult, TypeAvcRefResultINTEL),
        ("sic_result", AvcSicResult, TypeAvcSicResultINTEL),
        (
            "ime_result_single_reference_streamout",
            AvcSingleStreamOut,
            TypeAvcImeResultSingleReferenceStreamoutINTEL,
        ),
        (
            "ime_result_dual_reference_streamout",
            AvcDualStreamOut,
            TypeAvcImeResultDualReferenceStreamoutINTEL,
        ),
        (
            "ime_single_reference_streamin",
            AvcSingleStreamIn,
            TypeAvcImeSingleReferenceStreaminINTEL,
        ),
        ("ime_dual_reference_streamin", AvcDualStreamIn, TypeAvcImeDualReferenceStreaminINTEL),
    ]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Void,
    Number(Number),
    Image(ImageKind, Access),
    Sampler,
    Opaque(OpaqueType),
    MemoryOrder,
    MemoryScope,
    /// The struct `ndrange_t`. A function returns it by value in the IR, and through `sret` in
    /// LLVM.
    NdRange,
}

/// The qualifiers of what a pointer points to. C's private space is [`AddressSpace::Function`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub space: AddressSpace,
    pub is_const: bool,
    pub is_volatile: bool,
}

/// A value, or a pointer to one: no built-in needs more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClType {
    pub element: Element,
    pub components: u8,
    pub is_atomic: bool,
    pub pointer: Option<Pointer>,
}

impl ClType {
    pub const fn new(element: Element, components: u8) -> ClType {
        ClType { element, components, is_atomic: false, pointer: None }
    }

    pub fn ir(self, types: &mut Types, address_bits: u32) -> Type {
        match self.pointer {
            Some(pointer) => types.pointer(pointer.space),
            None => self.pointee(types, address_bits),
        }
    }

    /// The IR type of what it points to, or of itself if it is no pointer.
    pub fn pointee(self, types: &mut Types, address_bits: u32) -> Type {
        match self.element {
            Element::Void => Type::VOID,
            Element::Number(number) => types.vector(number.ir(), self.components.into()),
            Element::Image(kind, access) => types.intern(TypeData::Image(kind.ir(access))),
            Element::Sampler => types.intern(TypeData::Sampler { comparison: false }),
            Element::Opaque(opaque) => types.intern(TypeData::Opaque(opaque)),
            Element::MemoryOrder | Element::MemoryScope => Type::I32,
            Element::NdRange => {
                let bytes = address_bits / 8;
                let sizes = size_array(types, address_bits, 3);
                let arrays = (0..3).map(|index| Member {
                    offset: bytes + 3 * bytes * index,
                    ..Member::unnamed(sizes)
                });
                let members = std::iter::once(Member::unnamed(Type::I32)).chain(arrays).collect();
                let fields = StructType {
                    name: "ndrange_t".into(),
                    members,
                    size: Some(10 * bytes),
                    ..StructType::default()
                };
                types.intern(TypeData::Struct(Box::new(fields)))
            }
        }
    }
}

/// `size_t[length]`
pub(crate) fn size_array(types: &mut Types, address_bits: u32, length: u32) -> Type {
    let element = Number::integer(address_bits, false).ir();
    let stride = Some(address_bits / 8);
    types.intern(TypeData::Array(ArrayType { element, length: Some(length), stride, matrix: None }))
}
