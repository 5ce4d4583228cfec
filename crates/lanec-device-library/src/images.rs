//! Images and samplers. A kernel gets the address of each one's descriptor, whose fields are those
//! of the "Image Resource" and "Image Sampler" tables in AMD's ISA guides. ROCm's runtime puts
//! three more words after an image's eight.

use lanec_cl_builtins::spirv::Op as Core;
use lanec_cl_builtins::{Identity, Overload};
use lanec_ir::{
    AddressSpace, Builder, Dimension, Flags, ImageType, Op, Operation, Type, TypeData, Value,
    Values,
};

use crate::ImageUnit;
use crate::term::{Term, with_term};

/// A field of a descriptor: its word, its lowest bit and its width.
type Field = (i64, i64, u32);

const LAST_ROW: Field = (2, 14, 14);
const LAST_LEVEL: Field = (3, 16, 4);
/// The last slice of a volume, or the last layer of an array.
const LAST_SLICE: Field = (4, 0, 13);
const CHANNEL_TYPE: Field = (8, 0, 32);
const CHANNEL_ORDER: Field = (9, 0, 32);
const WIDTH: Field = (10, 0, 32);

const IS_UNNORMALIZED: u32 = 1 << 15;
/// The filters for magnifying and for minifying, in a sampler's third word.
const IS_LINEAR: u32 = 0b101 << 20;

/// OpenCL's number for each of HSA's channel types, counted from `CL_SNORM_INT8`.
const CHANNEL_TYPES: [u8; 16] = [0, 1, 2, 3, 15, 5, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14];
/// OpenCL's number for each of HSA's channel orders, counted from `CL_R`.
const CHANNEL_ORDERS: [u8; 20] =
    [1, 0, 10, 2, 11, 3, 4, 12, 5, 6, 7, 19, 15, 16, 17, 18, 8, 9, 13, 14];

/// The descriptor of a constant sampler, from its `CLK_` flags.
pub fn sampler_descriptor(unit: ImageUnit, flags: u32) -> [u32; 4] {
    // The machine's modes for none, clamping to the edge, to the border, repeating and mirroring.
    let addressing = [6, 2, 6, 0, 1].get(flags as usize >> 1 & 7).unwrap_or(&6);
    let coordinates = if flags & 1 == 0 { IS_UNNORMALIZED } else { 0 };
    let filters = if flags & 0x20 == 0 { 0 } else { IS_LINEAR };
    // The other bits are those that the runtime sets in the samplers that it makes.
    let generation = if unit == ImageUnit::Rdna { 1 << 29 } else { 1 << 31 };
    [0x1000_3000 | coordinates | (addressing * 0o111), 0x00ff_f000, generation | filters, 0]
}

/// Loads the first words of a descriptor.
fn descriptor(handle: Term, first: i64, count: u32) -> Term {
    let address = handle.make(|builder| {
        let pointer = builder.module.types.pointer(AddressSpace::Constant);
        builder.emit(Op::HandleAddress, pointer, &[handle.value])
    });
    let address = address.offset(Type::I32, handle.integer(Type::I32, first));
    handle.make(|builder| {
        let load = Operation::new(Op::Load, builder.module.types.vector(Type::I32, count));
        builder.instruction(
            load.with_alignment(4 * count).with_flags(Flags::INVARIANT),
            &[address.value],
        )
    })
}

fn field(image: Term, (word, lowest, width): Field) -> Term {
    descriptor(image, word, 1).binary(Op::UnsignedShiftRight, lowest) & ((1i64 << width) - 1)
}

/// The width, the height and the depth, of which an image may have fewer.
fn sizes(image: Term) -> [Term; 3] {
    [field(image, WIDTH), field(image, LAST_ROW) + 1, field(image, LAST_SLICE) + 1]
}

fn image_type(builder: &Builder, image: Value) -> Option<ImageType> {
    match builder.module.types[builder.type_of(image)] {
        TypeData::Image(ty) if !ty.multisampled && !builder.module.has_logical_pointers() => {
            Some(ty)
        }
        _ => None,
    }
}

/// The size of a kernel's image, or its number of levels.
pub(crate) fn measure(
    builder: &mut Builder,
    operation: &Operation,
    operands: &[Value],
) -> Option<Value> {
    let shape = image_type(builder, *operands.first()?)?;
    let scalar = builder.module.types.component_type(operation.ty);
    with_term(builder, operands, |terms| match operation.op {
        Op::ImageLevelCount => Some(field(terms[0], LAST_LEVEL)),
        Op::ImageSize => {
            let sizes = sizes(terms[0]);
            let along_axes =
                sizes[..shape.axes() as usize].iter().map(|&size| match terms.get(1) {
                    Some(level) => (size >> level.to(Type::I32)).max(1),
                    None => size,
                });
            let all = along_axes.chain(shape.arrayed.then_some(sizes[2]));
            Some(Term::vector(&all.map(|size| size.to(scalar)).collect::<Vec<_>>()))
        }
        _ => None,
    })
}

pub(crate) fn build(
    builder: &mut Builder,
    unit: ImageUnit,
    op: Core,
    ty: Type,
    operands: &[Value],
) -> Option<Value> {
    let shape = image_type(builder, *operands.first()?).filter(|_| unit != ImageUnit::Absent)?;
    let known_sampler =
        operands.get(1).and_then(|&sampler| constant_sampler(builder, unit, sampler));
    with_term(builder, operands, |terms| {
        let access = ImageAccess { image: terms[0], shape };
        match (op, &terms[1..]) {
            (Core::ImageQueryFormat, _) => {
                Some(looked_up(field(terms[0], CHANNEL_TYPE), &CHANNEL_TYPES) + 0x10d0)
            }
            (Core::ImageQueryOrder, _) => {
                Some(looked_up(field(terms[0], CHANNEL_ORDER), &CHANNEL_ORDERS) + 0x10b0)
            }
            (Core::ImageRead, &[pixel]) => Some(as_declared(access.read(pixel, ty), ty)),
            (Core::ImageWrite, &[pixel, ref level @ .., texel]) => {
                Some(access.write(pixel, level, texel))
            }
            (Core::ImageSampleExplicitLod, &[sampler, point, ref detail @ ..]) => {
                let sampler = match known_sampler {
                    Some(words) => {
                        Term::vector(&words.map(|word| point.integer(Type::I32, word.into())))
                    }
                    None => descriptor(sampler, 0, 4),
                };
                Some(as_declared(access.sample(unit, sampler, point, detail, ty)?, ty))
            }
            _ => None,
        }
    })
}

fn constant_sampler(builder: &Builder, unit: ImageUnit, sampler: Value) -> Option<[u32; 4]> {
    let identity = Overload::of(&builder.function[sampler])?.identity();
    let flags = builder
        .function
        .operands(sampler)
        .first()
        .and_then(|&flags| builder.function.scalar(flags))?;
    (identity == Some(Identity::Core(Core::ConstantSampler)))
        .then(|| sampler_descriptor(unit, flags.bits as u32))
}

fn looked_up<'c>(index: Term<'c>, table: &[u8]) -> Term<'c> {
    (0..).zip(table).fold(index.like(0), |found, (at, &entry): (i64, _)| {
        found.unless(index.equals(at), i64::from(entry))
    })
}

/// The machine moves each channel as a `float`, whose bits may be those of an integer.
fn as_declared(texel: Term, ty: Type) -> Term {
    texel.make(|builder| match builder.module.types.component_type(ty) {
        Type::F16 => builder.convert(Op::FloatConvert, texel.value, Type::F16),
        _ => builder.bitcast(texel.value, ty),
    })
}

fn as_floats(texel: Term) -> Term {
    texel.make(|builder| {
        let is_half = builder.module.types.component_type(texel.ty) == Type::F16;
        builder.convert(
            if is_half { Op::FloatConvert } else { Op::Bitcast },
            texel.value,
            Type::F32,
        )
    })
}

/// Calls the intrinsics of <https://llvm.org/docs/AMDGPUUsage.html#llvm-ir-intrinsics> on one
/// image.
struct ImageAccess<'c> {
    image: Term<'c>,
    shape: ImageType,
}

impl<'c> ImageAccess<'c> {
    fn is_buffer(&self) -> bool {
        self.shape.dimension == Dimension::Buffer
    }

    /// A coordinate for each axis and then the layer, without the padding of the vector.
    fn coordinates(&self, vector: Term<'c>) -> Vec<Term<'c>> {
        vector.components()[..self.shape.size_components() as usize].into()
    }

    /// `variant` and `types` are the parts of the name before and after the image's dimension.
    fn call(&self, variant: &str, types: &str, result: Type, groups: &[&[Term<'c>]]) -> Term<'c> {
        let array = if self.shape.arrayed { "array" } else { "" };
        let name = match self.is_buffer() {
            true => format!("amdgcn.struct.buffer.{variant}.format.{types}"),
            false => format!("amdgcn.image.{variant}.{}d{array}.{types}", self.shape.axes()),
        };
        // These ask for no offset, no status and the default cache policy.
        let zeros = [self.image.integer(Type::I32, 0); 3];
        let trailer = &zeros[..if self.is_buffer() { 3 } else { 2 }];
        let operands: Values =
            groups.concat().iter().chain(trailer).map(|term| term.value).collect();
        self.image.make(|builder| {
            let is_void = result == Type::VOID;
            let result = if is_void {
                result
            } else {
                builder.module.types.with_component_type(result, Type::F32)
            };
            builder.intrinsic(Op::IntrinsicAccess, &name, result, &operands)
        })
    }

    fn channel_mask(&self) -> Term<'c> {
        self.image.integer(Type::I32, if self.shape.depth { 1 } else { 15 })
    }

    /// The operands of a load or a store that say where the texel is.
    fn texel_operands(&self, pixel: Term<'c>, level: &[Term<'c>]) -> Vec<Term<'c>> {
        match self.is_buffer() {
            true => vec![descriptor(self.image, 0, 4), pixel],
            false => [
                &[self.channel_mask()],
                &self.coordinates(pixel)[..],
                level,
                &[descriptor(self.image, 0, 8)],
            ]
            .concat(),
        }
    }

    fn read(&self, pixel: Term<'c>, ty: Type) -> Term<'c> {
        let types = if self.is_buffer() { "$r" } else { "$r.i32" };
        self.call("load", types, ty, &[&self.texel_operands(pixel, &[])])
    }

    fn write(&self, pixel: Term<'c>, level: &[Term<'c>], texel: Term<'c>) -> Term<'c> {
        let variant = if level.is_empty() { "store" } else { "store.mip" };
        let types = if self.is_buffer() { "$0" } else { "$0.i32" };
        self.call(
            variant,
            types,
            Type::VOID,
            &[&[as_floats(texel)], &self.texel_operands(pixel, level)],
        )
    }

    /// `detail` is empty, a level, or two gradients.
    fn sample(
        &self,
        unit: ImageUnit,
        sampler: Term<'c>,
        point: Term<'c>,
        detail: &[Term<'c>],
        ty: Type,
    ) -> Option<Term<'c>> {
        let axes = self.shape.axes() as usize;
        let given = self.coordinates(point);
        let coordinates = given.iter().enumerate().map(|(axis, &coordinate)| match axis {
            _ if coordinate.ty.is_int() => coordinate.to(Type::F32),
            _ if axis == axes => coordinate.nearest(),
            _ if detail.is_empty() => self.snapped(sampler, axis, coordinate),
            _ => coordinate,
        });
        let mut coordinates: Vec<Term> = coordinates.collect();
        let (variant, types) = match (detail, unit) {
            ([], ImageUnit::Reduced) => ("sample", "$r.f32"),
            (_, ImageUnit::Reduced) => return None,
            ([], _) => ("sample.lz", "$r.f32"),
            (&[level], _) => {
                coordinates.push(level);
                ("sample.l", "$r.f32")
            }
            (gradients, _) => {
                coordinates.splice(
                    ..0,
                    gradients.iter().flat_map(|it| it.components().into_iter().take(axes)),
                );
                ("sample.d", "$r.f32.f32")
            }
        };
        let descriptors = [descriptor(self.image, 0, 8), sampler, point.integer(Type::BOOL, 0)];
        Some(self.call(variant, types, ty, &[&[self.channel_mask()], &coordinates, &descriptors]))
    }

    /// The machine rounds a coordinate to 1/256 of a texel before it picks the nearest, where
    /// OpenCL takes the floor. So without a linear filter the coordinate is moved well inside its
    /// texel.
    fn snapped(&self, sampler: Term<'c>, axis: usize, coordinate: Term<'c>) -> Term<'c> {
        let words = sampler.components();
        let size = sizes(self.image)[axis].to(Type::F32);
        let centre = ((coordinate * size).unary(Op::Floor) + 0.5) * size.reciprocal();
        let nearest =
            centre.unless(words[0].has_bits(IS_UNNORMALIZED.into()), coordinate.unary(Op::Floor));
        nearest.unless(words[2].has_bits(IS_LINEAR.into()), coordinate)
    }
}
