//! A shader's buffers, which arrive as a kernel's arguments. `docs/amdgpu.md` gives the layout.

use lanec_ir::{
    AddressSpace, BufferKind, Function, Global, GlobalKind, Module, Op, Region, ResourceCount,
    TypeData,
};

use crate::lower::typed_buffers;

/// The size of one buffer's row in the table that stands for an array of them.
pub(crate) const ROW_BYTES: u64 = 24;

pub(crate) struct Buffer {
    pub(crate) space: AddressSpace,
    /// The size of one element, or `None` if the source fixes the buffer's whole size.
    pub(crate) stride: Option<u32>,
    pub(crate) is_array: bool,
}

/// What the host supplies for a buffer. Each number is an offset in a row.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Address = 0,
    Counter = 8,
    Bytes = 16,
}

pub(crate) fn describe(module: &Module, global: Global) -> Option<Buffer> {
    let data = &module.globals[global];
    let GlobalKind::Resource(resource) = &data.kind else { return None };
    let (space, stride) = match module.types[data.ty] {
        TypeData::Buffer(buffer) => match (buffer.kind, &module.types[buffer.contents]) {
            (BufferKind::Constant | BufferKind::Texture | BufferKind::PushConstant, _) => {
                (buffer.kind.space(), None)
            }
            (kind, TypeData::Array(elements)) => (kind.space(), Some(elements.stride?.max(1))),
            (kind, _) => (kind.space(), Some(1)),
        },
        _ if resource.normalization.is_some() => return None,
        _ => (AddressSpace::Storage, Some(typed_buffers::element(&module.types, data.ty)?.1)),
    };
    Some(Buffer { space, stride, is_array: resource.count != ResourceCount::One })
}

impl Part {
    /// The name of a buffer's argument, for the loader.
    pub(crate) fn name(self, module: &Module, buffer: Global) -> String {
        let suffix = match self {
            Part::Address => "",
            Part::Bytes => ".bytes",
            Part::Counter => ".counter",
        };
        module.globals[buffer].name.clone() + suffix
    }
}

/// A shader's arguments in order, each with the space of its buffer or table.
pub(crate) fn arguments(module: &Module, function: &Function) -> Vec<(Global, Part, AddressSpace)> {
    let mut counted = Vec::new();
    function.walk(Region::BODY, &mut |each| {
        if matches!(function[each].op, Op::IncrementCounter | Op::DecrementCounter) {
            let handle = &function[function.operands(each)[0]];
            counted.extend((handle.op == Op::Resource).then(|| handle.global()));
        }
    });
    let mut parts = Vec::new();
    for global in module.globals.keys() {
        let Some(Buffer { space, stride, is_array }) = describe(module, global) else {
            continue;
        };
        parts.push((global, Part::Address, if is_array { AddressSpace::Constant } else { space }));
        parts.extend((!is_array && stride.is_some()).then_some((global, Part::Bytes, space)));
        parts.extend((!is_array && counted.contains(&global)).then_some((
            global,
            Part::Counter,
            space,
        )));
    }
    parts.sort_by_key(|&(_, part, _)| part == Part::Counter);
    parts
}
