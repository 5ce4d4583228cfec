//! The spelling of numbers, types, constants and the records that describe interfaces.

use lanec_source::Span;

use super::parser::{Parsed, unquote};
use super::{Parser, Printer, Text};
use crate::*;

macro_rules! plain {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            fn print(&self, printer: &mut Printer) {
                printer.write(self);
            }

            fn parse(parser: &mut Parser) -> Parsed<Self> {
                parser.word_as(concat!("a value of type ", stringify!($ty)), |word| word.parse().ok())
            }
        }
    )*};
}

plain!(bool, u8, u16, u32, u64, i64, f32);

macro_rules! quoted {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            fn print(&self, printer: &mut Printer) {
                printer.write(format_args!("{self:?}"));
            }

            fn parse(parser: &mut Parser) -> Parsed<Self> {
                parser.word_as("a string", unquote).map(Into::into)
            }
        }
    )*};
}

quoted!(String, Box<str>);

/// `{field=value, ...}`, leaving out the fields that have their defaults.
macro_rules! records {
    ($($ty:ident { $($field:ident),* $(,)? })*) => {$(
        impl Text for $ty {
            fn print(&self, printer: &mut Printer) {
                let ($ty { $($field),* }, default) = (self, $ty::default());
                let mut separators = std::iter::once("").chain(std::iter::repeat(", "));
                printer.write("{");
                $(if *$field != default.$field {
                    printer.write(separators.next().unwrap_or("")).write(concat!(stringify!($field), "=")).print($field);
                })*
                printer.write("}");
            }

            fn parse(parser: &mut Parser) -> Parsed<Self> {
                let mut record = $ty::default();
                parser.expect("{")?.list("}", |parser| {
                    $(if parser.eat(stringify!($field)) {
                        return parser.expect("=")?.parse().map(|value| record.$field = value);
                    })*
                    parser.fail(concat!("expected a field of ", stringify!($ty)))
                })?;
                Ok(record)
            }
        }
    )*};
}

records! {
    StructType { name, qualifier, members, empty_members, size }
    Member { name, ty, offset, kind, is_relaxed_precision, is_vector_of_one, bit_fields, inline_decorations }
    SpirvItem { number, operands }
    SpirvRequirements { capabilities, extensions }
    SpirvType { declaration, size, alignment, requirements }
    BufferType { kind, contents, element_kind, access }
    ImageType { dimension, arrayed, multisampled, depth, access, texel, texel_kind, feedback }
    NodeType { kind, record, is_writable, tracks_sharing }
    Node {
        launch, id, is_program_entry, local_root_index, shares_input_of, grid, most_grid, most_recursion,
        input, outputs,
    }
    Port { ty, id, most_records, shares_limit_with, array_length, is_sparse, is_coherent, grid_path }
    Passing { direction, pointee }
    Facts { range, alignment, dereferenceable_bytes, alias_type, accuracy }
    Register { class, index }
    Resource {
        count, register, space, binding, counter_binding, input_attachment, format, normalization,
        is_relaxed_precision, is_vector_of_one, is_combined, is_coherent,
        is_globals, is_block, is_member, sample_count, type_name,
    }
    Varying {
        is_output, semantic, semantic_index, system_value, kind, rate, interpolation, sampling, stream, is_precise,
        is_relaxed_precision, numbered_builtin, location, blend_index,
    }
    Modes {
        group_size, wave_size, early_depth_stencil, post_depth_coverage, waves_include_helpers, maximal_reconvergence,
        input_primitive, output_primitive, clockwise, output_vertices, output_primitives, input_vertices, instances,
        domain, partitioning, max_tessellation_factor, patch_function, requirements, inline_modes, root_signature, arguments, group_size_hint,
        vector_type_hint, has_uniform_groups, flushes_denormals, keeps_denormals, limits, node,
    }
    KernelLimits { invocations, waves, scalar_registers, vector_registers, groups }
    KernelArgument { name, type_name, is_const, is_volatile, is_restrict, pointee, alignment, kind }
}

impl<T: Text> Text for Option<T> {
    fn print(&self, printer: &mut Printer) {
        match self {
            Some(value) => printer.print(value),
            None => printer.write("?"),
        };
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        (!parser.eat("?")).then(|| parser.parse()).transpose()
    }
}

impl<T: Text> Text for Box<T> {
    fn print(&self, printer: &mut Printer) {
        printer.print(&**self);
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        parser.parse().map(Box::new)
    }
}

impl<T: Text> Text for Vec<T> {
    fn print(&self, printer: &mut Printer) {
        printer.write("[").list(self, |printer, item| item.print(printer)).write("]");
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        parser.expect("[")?.list("]", T::parse)
    }
}

impl Text for [u32; 3] {
    fn print(&self, printer: &mut Printer) {
        printer.print(&self.to_vec());
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        parser
            .parse::<Vec<u32>>()?
            .try_into()
            .or_else(|_| parser.fail("expected three numbers before this"))
    }
}

impl<A: Text, B: Text> Text for (A, B) {
    fn print(&self, printer: &mut Printer) {
        printer.write("(").print(&self.0).write(", ").print(&self.1).write(")");
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        let pair = (parser.expect("(")?.parse()?, parser.expect(",")?.parse()?);
        parser.expect(")").map(|_| pair)
    }
}

impl Text for SpirvOperand {
    fn print(&self, printer: &mut Printer) {
        match self {
            SpirvOperand::Value => printer.write("value"),
            SpirvOperand::Reference(ty) => printer.write("reference ").print(ty),
            &SpirvOperand::Literal(ty, bits) => printer.write("literal").print(&(ty, bits)),
            &SpirvOperand::Constant(ty, bits) => printer.write("constant").print(&(ty, bits)),
            SpirvOperand::Specialized(global) => printer.write("specialized ").print(global),
            SpirvOperand::Type(ty) => printer.write("type ").print(ty),
            SpirvOperand::Text(text) => printer.write("text ").print(text),
        };
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        match parser.next() {
            "value" => Ok(SpirvOperand::Value),
            "reference" => parser.parse().map(SpirvOperand::Reference),
            "literal" => parser.parse().map(|(ty, bits)| SpirvOperand::Literal(ty, bits)),
            "constant" => parser.parse().map(|(ty, bits)| SpirvOperand::Constant(ty, bits)),
            "specialized" => parser.parse().map(SpirvOperand::Specialized),
            "type" => parser.parse().map(SpirvOperand::Type),
            "text" => parser.parse().map(SpirvOperand::Text),
            _ => parser.fail("expected an operand of inline SPIR-V before this"),
        }
    }
}

impl Text for Span {
    fn print(&self, printer: &mut Printer) {
        printer.write("_");
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        parser.expect("_").map(|_| Span::NONE)
    }
}

impl Text for Global {
    fn print(&self, printer: &mut Printer) {
        printer.text.push_str(&printer.global_names[*self]);
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        let name = parser.peek();
        parser.take("the name of a global", parser.globals.get(name).copied())
    }
}

impl Text for FunctionId {
    fn print(&self, printer: &mut Printer) {
        printer.text.push_str(&printer.function_names[*self]);
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        let name = parser.peek();
        parser.take("the name of a function", parser.functions.get(name).copied())
    }
}

impl Text for ResourceCount {
    fn print(&self, printer: &mut Printer) {
        match self {
            ResourceCount::One => printer.write("one"),
            ResourceCount::Array(count) => printer.write(count),
            ResourceCount::Unbounded => printer.write("unbounded"),
        };
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        parser.word_as("a count", |word| match word {
            "one" => Some(ResourceCount::One),
            "unbounded" => Some(ResourceCount::Unbounded),
            _ => word.parse().ok().map(ResourceCount::Array),
        })
    }
}

impl Text for Constant {
    fn print(&self, printer: &mut Printer) {
        match self {
            Constant::Scalar(bits) => printer.write(bits),
            Constant::Composite(parts) => printer.print(parts),
            Constant::Zero => printer.write("zero"),
            Constant::Undefined => printer.write("undefined"),
            Constant::Address { global, byte_offset } => printer.print(&(*global, *byte_offset)),
        };
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        match parser.peek() {
            "[" => parser.parse().map(Constant::Composite),
            "(" => parser
                .parse()
                .map(|(global, byte_offset)| Constant::Address { global, byte_offset }),
            "zero" => parser.take("", Some(Constant::Zero)),
            "undefined" => parser.take("", Some(Constant::Undefined)),
            _ => parser.parse().map(Constant::Scalar),
        }
    }
}

impl Text for Type {
    fn print(&self, printer: &mut Printer) {
        let module = printer.module;
        match &module.types[*self] {
            TypeData::Void => printer.write("void"),
            TypeData::Bool => printer.write("bool"),
            TypeData::Int(bits) => printer.write("i").write(bits),
            TypeData::Float(bits) => printer.write("f").write(bits),
            TypeData::Vector(scalar, components) => {
                printer.print(scalar).write("x").write(components)
            }
            TypeData::Array(array) => {
                printer.write("[").print(&array.length).write(" x ").print(&array.element);
                array.stride.map(|stride| printer.write(" stride ").write(stride));
                array.matrix.map(|major| printer.write(" matrix ").print(&major));
                printer.write("]")
            }
            TypeData::Struct(_) => {
                let number = printer.struct_numbers[self];
                printer.write("$").write(number)
            }
            TypeData::Pointer(space) => printer.write("*").print(space),
            TypeData::Buffer(buffer) => printer.write("buffer").print(buffer),
            TypeData::Image(image) => printer.write("image").print(image),
            TypeData::SampledImage(image) => printer.write("sampled_image").print(image),
            TypeData::Sampler { comparison: false } => printer.write("sampler"),
            TypeData::Sampler { comparison: true } => printer.write("comparison_sampler"),
            TypeData::AccelerationStructure => printer.write("acceleration_structure"),
            TypeData::RayQuery => printer.write("ray_query"),
            TypeData::HitObject => printer.write("hit_object"),
            TypeData::Node(node) => printer.write("node").print(node),
            TypeData::Spirv(inline) => printer.write("spirv").print(inline),
            TypeData::Opaque(opaque) => printer.write("opaque ").print(opaque),
        };
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        let start = parser.position;
        let data = match parser.next() {
            "void" => TypeData::Void,
            "[" => {
                let length = parser.parse()?;
                let element = parser.expect("x")?.parse()?;
                let stride = parser.parse_after("stride")?;
                let matrix = parser.parse_after("matrix")?;
                parser.expect("]")?;
                TypeData::Array(ArrayType { element, length, stride, matrix })
            }
            "*" => TypeData::Pointer(parser.parse()?),
            "buffer" => TypeData::Buffer(parser.parse()?),
            "image" => TypeData::Image(parser.parse()?),
            "sampled_image" => TypeData::SampledImage(parser.parse()?),
            "sampler" => TypeData::Sampler { comparison: false },
            "comparison_sampler" => TypeData::Sampler { comparison: true },
            "acceleration_structure" => TypeData::AccelerationStructure,
            "ray_query" => TypeData::RayQuery,
            "hit_object" => TypeData::HitObject,
            "node" => TypeData::Node(parser.parse()?),
            "spirv" => TypeData::Spirv(parser.parse()?),
            "opaque" => TypeData::Opaque(parser.parse()?),
            word => {
                parser.position = start;
                let found = parser
                    .structs
                    .get(word)
                    .copied()
                    .or_else(|| number_type(&mut parser.module.types, word));
                return parser.take("a type", found);
            }
        };
        Ok(parser.module.types.intern(data))
    }
}

fn number_type(types: &mut Types, word: &str) -> Option<Type> {
    let (scalar, components) = word.split_once('x').unwrap_or((word, "1"));
    let scalar = match scalar.split_at_checked(1)? {
        ("b", "ool") => Type::BOOL,
        ("i", bits) => Type::int(bits.parse().ok()?)?,
        ("f", bits) => Type::float(bits.parse().ok()?)?,
        _ => return None,
    };
    components
        .parse()
        .ok()
        .filter(|components| (1..=Types::MOST_COMPONENTS).contains(components))
        .map(|components| types.vector(scalar, components))
}
