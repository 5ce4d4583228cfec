//! The optional operands of image operations, which follow the image in a fixed order.

use crate::{Function, Value, Values};

macro_rules! image_operands {
    ($($(#[$doc:meta])* $field:ident),* $(,)?) => {
        /// The first immediate of an image operation has a bit for each of these that is present.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct ImageOperands { $($(#[$doc])* pub $field: Option<Value>),* }

        impl ImageOperands {
            /// The names of the operands, in the order of their bits in the mask.
            pub const NAMES: &[&str] = &[$(stringify!($field)),*];

            /// The mask, and the operand list with `image` first.
            pub fn pack(&self, image: Value) -> (u32, Values) {
                let slots = [$(self.$field),*];
                let mask = slots.iter().rev().fold(0, |mask, slot| mask << 1 | u32::from(slot.is_some()));
                (mask, std::iter::once(image).chain(slots.into_iter().flatten()).collect())
            }

            /// The image and the other operands of an image operation.
            pub fn unpack(function: &Function, instruction: Value) -> (Value, ImageOperands) {
                let operands = function.operands(instruction);
                let mut rest = operands[1..].iter().copied();
                let operation = &function[instruction];
let mut mask = if operands.len() > 1 { operation.image_mask() } else { 0 };
                let mut next = || {
                    let is_present = mask & 1 == 1;
                    mask >>= 1;
                    if is_present { rest.next() } else { None }
                };
                (operands[0], ImageOperands { $($field: next()),* })
            }
        }
    };
}

image_operands! {
    /// Absent for a `SampledImage`.
    sampler,
    /// The array layer is the last component. Sampling takes floats, and all else takes integers.
    coordinate,
    /// What `Op::ImageStore` writes.
    texel,
    /// The depth to compare with.
    compare,
    bias,
    /// A float for sampling, an integer otherwise.
    level,
    gradient_x,
    gradient_y,
    offset,
    /// Which sample of a multisampled image.
    sample,
    min_level,
}
