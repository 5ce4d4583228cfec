//! Refuses the resources and objects that AMDGPU code cannot have, each by its name.

use lanec_device_library::ImageUnit;
use lanec_ir::{GlobalKind, Module, Op, OpaqueType, Operation, Region, TypeData};
use lanec_source::{Diagnostic, Span};

use crate::Processor;
use crate::lower::typed_buffers;

/// Gives an error for the first value of each kind that is refused.
pub(super) fn refusals(module: &Module, processor: &Processor) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let mut named = Vec::new();
    for function in module.functions.values() {
        let mut check = |value| {
            if let Some(what) =
                missing(module, processor, &function[value]).filter(|what| !named.contains(what))
            {
                let span = Some(function.span_of(value))
                    .filter(|&span| span != Span::NONE)
                    .unwrap_or(function.span);
                errors.push(Diagnostic::unsupported(span, format_args!("{what} on AMDGPU")));
                named.push(what);
            }
        };
        function.parameters().iter().copied().for_each(&mut check);
        function.walk(Region::BODY, &mut check);
    }
    errors
}

fn missing(module: &Module, processor: &Processor, value: &Operation) -> Option<&'static str> {
    let is_shader = module.has_logical_pointers();
    let is_normalized = value.op == Op::Resource
        && matches!(&module.globals[value.global()].kind, GlobalKind::Resource(it) if it.normalization.is_some());
    Some(match module.types[value.ty] {
        _ if value.op == Op::HeapResource => "the descriptor heap",
        TypeData::Image(_) | TypeData::SampledImage(_)
            if is_shader && typed_buffers::element(&module.types, value.ty).is_none() =>
        {
            "a texture"
        }
        TypeData::Image(image) if image.multisampled => "a multisampled image",
        TypeData::Image(_) if !is_shader && processor.image_unit() == ImageUnit::Absent => {
            "an image for CDNA 3 or later"
        }
        _ if is_normalized => "a `unorm` or `snorm` buffer",
        TypeData::Sampler { .. } if is_shader => "a shader's sampler",
        TypeData::AccelerationStructure | TypeData::RayQuery => "ray tracing",
        TypeData::Opaque(opaque) => match opaque {
            OpaqueType::Event => return None,
            OpaqueType::ReadPipe
            | OpaqueType::WritePipe
            | OpaqueType::PipeStorage
            | OpaqueType::ReserveId => "a pipe",
            OpaqueType::Queue => "`queue_t`",
            OpaqueType::DeviceEvent => "`clk_event_t`",
            _ => "Intel's motion estimation",
        },
        _ => return None,
    })
}
