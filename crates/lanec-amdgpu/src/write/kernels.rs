//! Entry points: their parameters, and the attributes and metadata from which LLVM describes them
//! to the loader.

use lanec_cl_builtins::ImageKind;
use lanec_ir::{AddressSpace, EntryPoint, KernelArgument, Stage, TypeData};
use lanec_llvm::tree::Metadata;
use lanec_llvm::write::{Header, Operand, Parameter, Writer};
use lanec_source::Diagnostic;

use super::buffers::BufferArguments;
use crate::Options;
use crate::abi::{self, problem};
use crate::lower::Dispatch;

pub(super) fn header(
    writer: &mut Writer,
    entry: &EntryPoint,
    options: &Options,
    buffers: &BufferArguments,
) -> Header {
    let dispatch = Dispatch::new(Some(entry), &options.target);
    if let Some(problem) = problem(entry, dispatch, options) {
        writer.report(Diagnostic::error(entry.span, problem));
    }
    let (parameters, columns) = if entry.stage == Stage::Kernel {
        let arguments = &entry.modes.arguments;
        (kernel_parameters(writer, arguments), argument_metadata(writer, arguments))
    } else {
        let (parameters, names): (_, Vec<String>) = buffers.declare(writer).into_iter().unzip();
        let names = names.iter().map(|name| writer.out.text_metadata(name)).collect();
        (parameters, vec![("kernel_arg_name", names)])
    };
    let out = &mut writer.out;
    let mut limits = entry.modes.limits;
    let most = dispatch.group_limit as u32;
    let least = limits.invocations.map_or(1, |(least, _)| least);
    limits.invocations = Some((if entry.modes.group_size.is_some() { most } else { least }, most));
    let mut attributes = lanec_llvm::limit_attributes(out, &limits);
    attributes.push(
        out.string_attribute("uniform-work-group-size", &dispatch.has_uniform_groups.to_string()),
    );
    let mut attachments = lanec_llvm::size_attachments(out, entry);
    let filled = columns.into_iter().filter(|(_, operands)| !operands.is_empty());
    attachments.extend(filled.map(|(kind, operands)| out.attachment(kind, operands)));
    Header {
        calling_convention: Some("amdgpu_kernel"),
        is_protected: true,
        parameters,
        attributes,
        attachments,
    }
}

/// A struct lies among the arguments, and the kernel is given its address.
fn kernel_parameters(writer: &mut Writer, arguments: &[KernelArgument]) -> Vec<Parameter> {
    let function = writer.function;
    let parameters = function.parameters().iter().enumerate().map(|(index, &parameter)| {
        if !writer.module.types.is_aggregate(function[parameter].ty) {
            return writer.parameter(parameter);
        }
        let ty = writer.type_of(parameter);
        let alignment = abi::struct_alignment(arguments.get(index));
        let pointer = writer.pointer_type(AddressSpace::Constant);
        let local = writer.out.new_local(pointer);
        writer.define_in_memory(parameter, Operand::Local(local), alignment);
        Parameter { local, attributes: writer.out.passed_in_memory("byref", ty, alignment) }
    });
    parameters.collect()
}

/// LLVM tells an image or a sampler from a buffer by the name of its base type.
fn argument_metadata(
    writer: &mut Writer,
    arguments: &[KernelArgument],
) -> Vec<(&'static str, Vec<Metadata>)> {
    let kinds = [
        "kernel_arg_name",
        "kernel_arg_type",
        "kernel_arg_base_type",
        "kernel_arg_access_qual",
        "kernel_arg_type_qual",
    ];
    let mut columns = kinds.map(|kind| (kind, Vec::new()));
    for (argument, &parameter) in arguments.iter().zip(writer.function.parameters()) {
        let ty = &writer.module.types[writer.function[parameter].ty];
        let base = match ty {
            TypeData::Image(image) => {
                format!("{}_t", ImageKind::of(image).map_or("image", ImageKind::name))
            }
            TypeData::Sampler { .. } => "sampler_t".into(),
            _ => argument.type_name.clone(),
        };
        let access = abi::image_access(ty).unwrap_or("none");
        let qualifiers: Vec<&str> = abi::qualifiers(argument, ty).collect();
        let row = [&argument.name, &argument.type_name, &base, access, &qualifiers.join(" ")];
        columns
            .iter_mut()
            .zip(row)
            .for_each(|(column, text)| column.1.push(writer.out.text_metadata(text)));
    }
    columns.into()
}
