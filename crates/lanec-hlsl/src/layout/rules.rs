//! Where DXC puts the members of buffers, as docs/layouts.md describes it. Nothing here knows a
//! type, only its [`Extent`].

use lanec_ir::{BufferKind, Major};

use super::REGISTER_BYTES;
use crate::{Layout, Options};

/// One set of packing rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rules {
    layout: Layout,
    /// DXC's two targets each have their own reading of Direct3D's layout.
    pub(super) is_vulkan: bool,
    /// Arrays, structs and a matrix's vectors start on a 16-byte register.
    uses_registers: bool,
    /// Set for Vulkan's byte-address buffers. Members lie there as in a structured buffer, but
    /// each has its scalars side by side, and every matrix has this order.
    pub(super) raw_order: Option<Major>,
}

/// What a type takes in a buffer. Sizes saturate, and the checker refuses what is that large.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) size: u32,
    pub(crate) alignment: u32,
    /// The size of the widest scalar.
    pub(super) scalar: u32,
    pub(super) packing: Packing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Packing {
    /// A scalar or a vector, which may share a register with its neighbours.
    Vector,
    /// A matrix of one stored vector in a constant buffer of DXIL, which DXC does not align at all.
    ShortMatrix,
    Aggregate,
}

pub(super) fn align(offset: u32, alignment: u32) -> u32 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

fn straddles(offset: u32, size: u32) -> bool {
    let within = offset % REGISTER_BYTES;
    within > 0 && size > REGISTER_BYTES - within
}

impl Rules {
    /// The rules of C, which `sizeof` follows.
    pub(crate) const PACKED: Rules = Rules {
        layout: Layout::Direct3D,
        is_vulkan: false,
        uses_registers: false,
        raw_order: None,
    };

    pub(crate) fn of_buffer(kind: BufferKind, options: &Options) -> Rules {
        let layout = options.layout;
        let is_vulkan = options.target.follows_vulkan();
        let uses_registers = match kind {
            BufferKind::Constant => layout != Layout::Scalar,
            BufferKind::Texture => layout == Layout::Direct3D,
            _ => false,
        };
        let raw_order =
            (kind == BufferKind::Bytes && is_vulkan).then_some(options.raw_matrix_order);
        Rules { layout, is_vulkan, uses_registers, raw_order }
    }

    /// Whether these are Direct3D's registers, where a member may lie in the padding of the last.
    pub(super) fn fills_padding(self) -> bool {
        self.layout == Layout::Direct3D && self.uses_registers
    }

    pub(super) fn has_dxil_registers(self) -> bool {
        self.fills_padding() && !self.is_vulkan
    }

    fn aggregate_alignment(self, alignment: u32) -> u32 {
        if self.uses_registers { alignment.max(REGISTER_BYTES) } else { alignment }
    }

    pub(super) fn vector(self, scalar: u32, components: u32) -> Extent {
        let alignment = match self.layout {
            Layout::Direct3D | Layout::Scalar => scalar,
            // Vulkan sees a long vector as an array.
            _ if components > 4 => scalar,
            Layout::Relaxed | Layout::Standard => scalar * components.next_power_of_two(),
        };
        let packing =
            if components > 4 && self.is_vulkan { Packing::Aggregate } else { Packing::Vector };
        Extent { size: scalar * components, alignment, scalar, packing }
    }

    pub(super) fn stride(self, element: Extent) -> u32 {
        align(element.size, self.aggregate_alignment(element.alignment))
    }

    pub(super) fn array(self, mut element: Extent, length: u32) -> Extent {
        let alignment = self.aggregate_alignment(element.alignment);
        if element.size == 0 && self.is_vulkan && self.uses_registers {
            element.size = alignment;
        }
        let stride = self.stride(element);
        let last = if self.fills_padding() { element.size } else { stride };
        let size = stride.saturating_mul(length.saturating_sub(1)).saturating_add(last);
        Extent { size, alignment, packing: Packing::Aggregate, ..element }
    }

    /// Whether a matrix of `count` stored vectors is held as one vector.
    pub(super) fn is_vector_like(self, count: u32, components: u32) -> bool {
        self.is_vulkan && (count == 1 || components == 1 && !self.fills_padding())
    }

    pub(super) fn matrix(self, scalar: u32, count: u32, components: u32) -> Extent {
        if self.is_vector_like(count, components) {
            return self.vector(scalar, count * components);
        }
        let vector = self.vector(scalar, components);
        if !self.has_dxil_registers() {
            let is_wide = self.fills_padding() && vector.size > REGISTER_BYTES;
            let alignment = if is_wide { 2 * REGISTER_BYTES } else { vector.alignment };
            return self.array(Extent { alignment, ..vector }, count);
        }
        // DXC leaves room for 32-bit scalars after 16-bit ones.
        let matrix = self.array(self.vector(scalar.max(4), components), count);
        let packing = if count == 1 { Packing::ShortMatrix } else { matrix.packing };
        Extent { scalar, packing, ..matrix }
    }

    /// A struct whose members, which `members` sums up, end at `members.size`.
    pub(super) fn structure(self, members: Extent) -> Extent {
        let alignment = self.aggregate_alignment(members.alignment);
        let size = if self.fills_padding() { members.size } else { align(members.size, alignment) };
        Extent { size, alignment, packing: Packing::Aggregate, ..members }
    }

    /// The first offset from `next` on where a member may lie.
    pub(super) fn place(self, member: Extent, next: u32) -> u32 {
        let alignment = match member.packing {
            Packing::ShortMatrix => 1,
            Packing::Vector if self.layout == Layout::Relaxed || self.fills_padding() => {
                if member.scalar <= 4 { member.scalar } else { member.alignment }
            }
            _ => return align(next, member.alignment),
        };
        let offset = align(next, alignment);
        if straddles(offset, member.size) { align(offset, REGISTER_BYTES) } else { offset }
    }

    /// If the target forbids an offset that the source gives a member, the next one that it allows.
    /// See
    /// <https://docs.vulkan.org/spec/latest/chapters/interfaces.html#interfaces-resources-layout>.
    pub(super) fn correction(self, member: Extent, offset: u32) -> Option<u32> {
        let allowed = match (self.layout, member.packing) {
            _ if self.raw_order.is_some() => align(offset, member.scalar.min(4)),
            (Layout::Direct3D | Layout::Scalar, _) if self.is_vulkan => {
                align(offset, member.scalar)
            }
            (Layout::Relaxed, Packing::Vector) => {
                self.place(Extent { alignment: member.scalar, ..member }, offset)
            }
            _ => self.place(member, offset),
        };
        (allowed != offset).then_some(allowed)
    }
}
