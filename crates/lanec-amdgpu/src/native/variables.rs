//! The bytes of the variables in device memory.

use lanec_ir::{AddressSpace, Constant, Global, GlobalData, GlobalKind, Linkage, Module, Type};
use lanec_rdna::{Symbol, lacks};
use lanec_source::Diagnostic;

use super::contents::{Contents, Item, Reference, ReferenceKind, Section};

/// An object holds no more bytes than this for one variable, and code reaches no farther.
const MOST_BYTES: u64 = 1 << 31;

pub(super) fn is_in_device_memory(global: &GlobalData) -> bool {
    matches!(global.kind, GlobalKind::Variable { space, .. } if space != AddressSpace::Workgroup)
}

pub(super) fn item(
    module: &Module,
    global: Global,
    contents: &mut Contents,
) -> Result<Item, Vec<Diagnostic>> {
    let data = &module.globals[global];
    let linkage = module.global_linkage[global];
    let size = module.types.padded_size(data.ty) as u64;
    let refuse =
        |why| Err(vec![lacks(data.span, format_args!("a use of `{}`, which {why}", data.name))]);
    let GlobalKind::Variable { initializer, is_constant, alignment, .. } = &data.kind else {
        return refuse("is no variable");
    };
    if linkage == Linkage::Imported || !is_in_device_memory(data) {
        return refuse("is not in this module's device memory");
    } else if size > MOST_BYTES {
        return refuse("has more than 2 GiB");
    }
    let is_exported = linkage == Linkage::Exported;
    let name =
        if is_exported { data.name.clone() } else { format!("{}.g{}", data.name, global.as_u32()) };
    let alignment = (*alignment).max(module.types.alignment(data.ty)).max(4).into();
    let mut item =
        Item { is_exported, size, ..Item::new(name, Section::Zeros, alignment, Vec::new()) };
    if let Some(initializer) =
        initializer.as_ref().filter(|it| !matches!(it, Constant::Zero | Constant::Undefined))
    {
        item.bytes = vec![0; size as usize];
        fill(module, &mut item, contents, (0, data.ty), initializer);
        // The loader writes the addresses.
        item.section = if *is_constant && item.references.is_empty() {
            Section::ReadOnly
        } else {
            Section::Data
        };
    }
    Ok(item)
}

fn fill(
    module: &Module,
    item: &mut Item,
    contents: &mut Contents,
    (offset, ty): (i64, Type),
    constant: &Constant,
) {
    match constant {
        Constant::Zero | Constant::Undefined => {}
        Constant::Scalar(bits) => {
            let size = module.types.size(ty) as usize;
            item.bytes[offset as usize..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        Constant::Composite(parts) => {
            for (index, part) in (0..).zip(parts) {
                let (start, part_type) = module.types.placed_part(ty, index);
                fill(module, item, contents, (offset + start, part_type), part);
            }
        }
        &Constant::Address { global, byte_offset } => item.references.push(Reference {
            offset: offset as u64,
            kind: ReferenceKind::Absolute,
            target: contents.index_of(Symbol::Global(global)),
            addend: byte_offset,
        }),
    }
}
