//! A kernel's first line, with the metadata by which a host learns of its arguments.

use std::fmt::Write;

use lanec_cl_builtins::{ImageKind, Number, SpaceNumbers};
use lanec_ir::{Access, EntryPoint, KernelArgument, NumberKind, OpaqueType, Type, TypeData, Types};

use super::library::extension;
use crate::read::OPAQUE_NAMES;
use crate::write::{Header, Operand, Writer, list, quoted};

pub(super) fn header(writer: &mut Writer, entry: &EntryPoint) -> Header {
    let (function, types, modes) = (writer.function, &writer.module.types, &entry.modes);
    let (mut parameters, mut columns) = (Vec::new(), [const { Vec::new() }; 6]);
    for (index, &parameter) in function.parameters().iter().enumerate() {
        let (ty, argument) =
            (function[parameter].ty, modes.arguments.get(index).cloned().unwrap_or_default());
        parameters.push(
            match Number::of(ty, argument.kind == Some(NumberKind::Signed))
                .filter(|_| argument.kind.is_some())
            {
                _ if types.is_aggregate(ty) => {
                    let (held, alignment) = (writer.ty(ty), argument.alignment.unwrap_or(1));
                    let value = writer.emit(
                        &held,
                        format_args!("load {held}, ptr %argument{index}, align {alignment}"),
                    );
                    writer.define(parameter, value);
                    format!("ptr byval({held}) align {alignment} %argument{index}")
                }
                Some(number) => {
                    writer.parameter(parameter).replacen(' ', &format!(" {}", extension(number)), 1)
                }
                None => writer.parameter(parameter),
            },
        );
        columns
            .iter_mut()
            .zip(describe(types, ty, &argument))
            .for_each(|(column, item)| column.push(item));
    }
    let mut trailer = String::from(if modes.has_uniform_groups {
        " \"uniform-work-group-size\"=\"true\""
    } else {
        ""
    });
    trailer += &crate::limit_attributes(&modes.limits);
    if modes.flushes_denormals {
        trailer += " \"denormal-fp-math-f32\"=\"preserve-sign,preserve-sign\"";
    }
    let topics = ["addr_space", "access_qual", "type", "base_type", "type_qual", "name"];
    let mut attachments: Vec<(String, String)> = topics
        .iter()
        .zip(columns)
        .map(|(topic, column)| (format!("kernel_arg_{topic}"), list(column)))
        .collect();
    for (name, sizes) in [
        ("reqd_work_group_size", modes.group_size.as_ref().map(|sizes| &sizes[..])),
        ("work_group_size_hint", modes.group_size_hint.as_ref().map(|sizes| &sizes[..])),
        ("intel_reqd_sub_group_size", modes.wave_size.as_ref().map(|sizes| &sizes[..1])),
    ] {
        attachments.extend(sizes.map(|sizes| {
            (name.into(), list(sizes.iter().map(|&size| Operand::new("i32", size as i32))))
        }));
    }
    if let Some((ty, kind)) = modes.vector_type_hint {
        attachments.push((
            "vec_type_hint".into(),
            format!("{} undef, i32 {}", writer.ty(ty), u8::from(kind == NumberKind::Signed)),
        ));
    }
    attachments
        .into_iter()
        .for_each(|(name, operands)| _ = write!(trailer, " !{name} {}", writer.node(operands)));
    Header { kind: "spir_kernel", parameters, trailer }
}

/// An argument's entry in each of the `kernel_arg_` lists.
fn describe(types: &Types, ty: Type, argument: &KernelArgument) -> [String; 6] {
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
        || Number::with_lanes_from_name(name.trim_end_matches('*')).is_some()
        || argument.pointee.is_none() && types.space(ty).is_some();
    let qualifiers = [
        (argument.is_restrict, "restrict"),
        (argument.is_const, "const"),
        (argument.is_volatile, "volatile"),
        (is_pipe, "pipe"),
    ];
    let qualifiers =
        qualifiers.iter().filter(|word| word.0).map(|word| word.1).collect::<Vec<_>>().join(" ");
    let text = |text: &str| format!("!{}", quoted(text));
    [
        format!("i32 {space}"),
        text(access),
        text(name),
        text(if is_basic { name } else { &derived }),
        text(&qualifiers),
        text(&argument.name),
    ]
}

/// As OpenCL C would spell it.
fn type_name(types: &Types, ty: Type, is_signed: bool) -> String {
    match (&types[ty], Number::of(types.component_type(ty), is_signed)) {
        (TypeData::Vector(_, lanes), Some(number)) => format!("{}{lanes}", number.name()),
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
