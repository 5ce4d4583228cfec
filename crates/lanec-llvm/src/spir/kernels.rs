//! A kernel's first line, with the metadata by which a host learns of its arguments.

use lanec_cl_builtins::{ImageKind, Number, SpaceNumbers};
use lanec_ir::{
    Access, Constant, EntryPoint, KernelArgument, NumberKind, OpaqueType, Type, TypeData, Types,
    Value,
};

use super::library::extension;
use crate::read::OPAQUE_NAMES;
use crate::tree::{Attachment, Metadata};
use crate::write::{Emitter, Header, Operand, Parameter, Writer, metadata_of};

const TOPICS: [&str; 6] = [
    "kernel_arg_addr_space",
    "kernel_arg_access_qual",
    "kernel_arg_type",
    "kernel_arg_base_type",
    "kernel_arg_type_qual",
    "kernel_arg_name",
];

pub(super) fn header(writer: &mut Writer, entry: &EntryPoint) -> Header {
    let function = writer.function;
    let modes = &entry.modes;
    let mut parameters = Vec::new();
    let mut columns = TOPICS.map(|_| Vec::new());
    for (index, &value) in function.parameters().iter().enumerate() {
        let argument = modes.arguments.get(index).cloned().unwrap_or_default();
        parameters.push(parameter(writer, value, &argument));
        let row = describe(&mut writer.out, &writer.module.types, function[value].ty, &argument);
        columns.iter_mut().zip(row).for_each(|(column, item)| column.push(item));
    }
    let out = &mut writer.out;
    let mut attributes = crate::limit_attributes(out, &modes.limits);
    if modes.has_uniform_groups {
        attributes.push(out.string_attribute("uniform-work-group-size", "true"));
    }
    if modes.flushes_denormals {
        attributes
            .push(out.string_attribute("denormal-fp-math-f32", "preserve-sign,preserve-sign"));
    }
    let mut attachments: Vec<Attachment> = TOPICS
        .into_iter()
        .zip(columns)
        .map(|(topic, column)| out.attachment(topic, column))
        .collect();
    attachments.extend(crate::size_attachments(out, entry));
    if let Some([lanes, ..]) = modes.wave_size {
        let operands = vec![out.number_metadata(32, lanes.into())];
        attachments.push(out.attachment("intel_reqd_sub_group_size", operands));
    }
    if let Some((ty, kind)) = modes.vector_type_hint {
        let example = metadata_of(writer.constant(ty, &Constant::Undefined));
        let is_signed = writer.out.number_metadata(32, (kind == NumberKind::Signed).into());
        attachments.push(writer.out.attachment("vec_type_hint", vec![example, is_signed]));
    }
    Header {
        calling_convention: Some("spir_kernel"),
        is_protected: false,
        parameters,
        attributes,
        attachments,
    }
}

/// Declares a kernel's parameter. A struct is passed as the address of a copy.
fn parameter(writer: &mut Writer, value: Value, argument: &KernelArgument) -> Parameter {
    let ty = writer.function[value].ty;
    if writer.module.types.is_aggregate(ty) {
        let alignment = argument.alignment.unwrap_or(1);
        let held = writer.ty(ty);
        let pointer = writer.out.tree.types.pointer(0);
        let local = writer.out.new_local(pointer);
        writer.define_in_memory(value, Operand::Local(local), alignment);
        return Parameter {
            local,
            attributes: writer.out.passed_in_memory("byval", held, alignment),
        };
    }
    let mut parameter = writer.parameter(value);
    if let Some(number) = argument.kind.and_then(|kind| Number::of(ty, kind == NumberKind::Signed))
    {
        parameter.attributes.extend(extension(&mut writer.out, number));
    }
    parameter
}

/// An argument's entry in each of the `kernel_arg_` lists.
fn describe(
    out: &mut Emitter,
    types: &Types,
    ty: Type,
    argument: &KernelArgument,
) -> [Metadata; 6] {
    let (access, is_pipe) = match types[ty] {
        TypeData::Image(image) => (Some(image.access), false),
        TypeData::Opaque(OpaqueType::ReadPipe) => (Some(Access::Read), true),
        TypeData::Opaque(OpaqueType::WritePipe) => (Some(Access::Write), true),
        _ => (None, false),
    };
    let space = types
        .space(ty)
        .and_then(|space| SpaceNumbers::Spir.number(space))
        .unwrap_or(access.is_some().into());
    let access = access.map_or("none", |access| {
        ["read_only", "write_only", "read_write"][(access as usize).min(2)]
    });
    let derived = match types.space(ty) {
        Some(_) => type_name(types, argument.pointee.unwrap_or_default(), true) + "*",
        None => type_name(types, ty, argument.kind != Some(NumberKind::Unsigned)),
    };
    let name = if argument.type_name.is_empty() { &derived } else { &argument.type_name };
    let is_basic = is_pipe
        || Number::with_components_from_name(name.trim_end_matches('*')).is_some()
        || argument.pointee.is_none() && types.space(ty).is_some();
    let qualifiers = [
        (argument.is_restrict, "restrict"),
        (argument.is_const, "const"),
        (argument.is_volatile, "volatile"),
        (is_pipe, "pipe"),
    ];
    let qualifiers =
        qualifiers.iter().filter(|word| word.0).map(|word| word.1).collect::<Vec<_>>().join(" ");
    [
        out.number_metadata(32, space.into()),
        out.text_metadata(access),
        out.text_metadata(name),
        out.text_metadata(if is_basic { name } else { &derived }),
        out.text_metadata(&qualifiers),
        out.text_metadata(&argument.name),
    ]
}

/// A type's name, as OpenCL C would spell it.
fn type_name(types: &Types, ty: Type, is_signed: bool) -> String {
    match (&types[ty], Number::of(types.component_type(ty), is_signed)) {
        (TypeData::Vector(_, count), Some(number)) => format!("{}{count}", number.name()),
        (_, Some(number)) => number.name().into(),
        (TypeData::Struct(fields), _) => format!("struct {}", fields.name),
        (TypeData::Image(image), _) => {
            format!("{}_t", ImageKind::of(image).map_or("image", ImageKind::name))
        }
        (TypeData::Sampler { .. }, _) => "sampler_t".into(),
        (TypeData::Opaque(OpaqueType::ReadPipe | OpaqueType::WritePipe), _) => "char".into(),
        (&TypeData::Opaque(opaque), _)
            if let Some(row) = OPAQUE_NAMES.iter().find(|row| row.2 == opaque) =>
        {
            format!("{}_t", row.0)
        }
        _ => "void".into(),
    }
}
