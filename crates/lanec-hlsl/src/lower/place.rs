//! Places: where the parts of an HLSL value are, and how to step into them.
//!
//! Every expression lowers to a place, and a place means nothing without its HLSL type. Stepping
//! into one makes at most address arithmetic; [`super::copy`] does the reading and writing.

use std::rc::Rc;

use lanec_ir::{self as ir, Flags, Global, ImageOperands, Major, Op, Type, TypeData, Value};

use super::Lowerer;
use crate::types::{Bits, Numeric, NumericShape, Ty};

#[derive(Clone)]
pub(crate) enum Place {
    /// Of the type that [`crate::layout::TypeMaker::plain`] gives. Never written.
    Value(Value),
    /// A scalar, vector or handle.
    Variable {
        variable: ir::Variable,
        is_precise: bool,
    },
    Memory(Memory),
    /// A place for each slot, element, row or component.
    Parts(Rc<[Place]>),
    View(Rc<View>),
}

#[derive(Clone, Copy)]
pub(crate) struct Memory {
    pub(crate) address: Address,
    /// As it is stored, which for a buffer or an interface differs from the plain type.
    pub(crate) ty: Type,
    /// Seen from outside the shader, so that only scalars and vectors are loaded and stored.
    pub(crate) is_external: bool,
    pub(crate) is_read_only: bool,
    pub(crate) is_precise: bool,
    /// The alignment of memory that is reached by a device address. It is 0 for any other.
    pub(crate) alignment: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum Address {
    Pointer(Value),
    Byte { buffer: Value, offset: Value },
}

pub(crate) enum View {
    /// One component of a vector that has no address.
    Component {
        vector: Operand,
        index: Value,
    },
    Bits {
        word: Operand,
        bits: Bits,
    },
    /// One of several places, by a run-time index.
    Choice {
        index: Value,
        options: Vec<Place>,
    },
    Texel {
        image: Value,
        operands: ImageOperands,
    },
    /// A global resource, or a run of the elements of an array of them.
    Resources {
        global: Global,
        first: Option<Value>,
    },
    /// An array of structs kept as a struct of arrays, as stage interfaces keep their vertices.
    Vertices(Place),
    /// A geometry shader's stream, with the outputs that `Append` writes.
    Stream {
        index: u32,
        outputs: Place,
    },
}

#[derive(Clone)]
pub(crate) struct Operand {
    pub(crate) place: Place,
    pub(crate) ty: Ty,
}

impl From<View> for Place {
    fn from(view: View) -> Place {
        Place::View(Rc::new(view))
    }
}

impl FromIterator<Place> for Place {
    fn from_iter<I: IntoIterator<Item = Place>>(parts: I) -> Place {
        Place::Parts(parts.into_iter().collect())
    }
}

impl Memory {
    pub(crate) fn private(pointer: Value, ty: Type) -> Memory {
        let address = Address::Pointer(pointer);
        Memory {
            address,
            ty,
            is_external: false,
            is_read_only: false,
            is_precise: false,
            alignment: 0,
        }
    }

    pub(crate) fn external(address: Address, ty: Type, is_read_only: bool) -> Memory {
        Memory { address, ty, is_external: true, is_read_only, is_precise: false, alignment: 0 }
    }

    pub(super) fn flags(&self) -> Flags {
        if self.is_read_only { Flags::INVARIANT } else { Flags::empty() }
    }
}

/// Whether one IR value holds the type without being an aggregate.
pub(super) fn is_leaf(ty: Ty) -> bool {
    !matches!(
        ty,
        Ty::Struct(_) | Ty::Array(_) | Ty::Numeric(Numeric { shape: NumericShape::Matrix(..), .. })
    )
}

/// Whether a type has too many parts for a run-time index to choose among their values.
pub(super) fn is_indexed_in_memory(ty: Ty) -> bool {
    matches!(ty, Ty::Array(_)) || ty.is_long_vector()
}

impl Lowerer<'_, '_> {
    /// A slot, element, row or component.
    pub(crate) fn part(&mut self, place: &Place, ty: Ty, index: u32) -> Place {
        match (place, ty) {
            (Place::Parts(parts), _) => parts[index as usize].clone(),
            (
                _,
                Ty::Numeric(Numeric {
                    shape: NumericShape::Scalar | NumericShape::Vector(1), ..
                }),
            ) => place.clone(),
            (&Place::Value(whole), _) => Place::Value(self.ir.extract(whole, index)),
            (&Place::Memory(memory), Ty::Struct(id)) => {
                let slot = &self.program.types.structs[id].slots[index as usize];
                let is_laid = matches!(&self.ir.module.types[memory.ty], TypeData::Struct(s) if s.size.is_some());
                let Some(member) = (if is_laid { slot.stored_index } else { Some(index) }) else {
                    return self.undefined(slot.ty);
                };
                let is_precise = memory.is_precise || slot.decorations.is_precise;
                Place::Memory(Memory { is_precise, ..self.member_of(memory, member) })
            }
            (Place::View(view), _) if let View::Choice { index: chosen, options } = &**view => {
                let options = options.iter().map(|option| self.part(option, ty, index)).collect();
                View::Choice { index: *chosen, options }.into()
            }
            _ => {
                let index = self.ir.i32(index);
                self.step(place, ty, index)
            }
        }
    }

    pub(crate) fn parts(&mut self, place: &Place, ty: Ty) -> Vec<Place> {
        (0..self.program.types.part_count(ty)).map(|index| self.part(place, ty, index)).collect()
    }

    /// An element, row or component. Inlining can make a constant index that is out of range in
    /// code that never runs, so the optimiser reports those that remain.
    pub(crate) fn index(&mut self, place: &Place, ty: Ty, index: Value) -> Place {
        let count = self.program.types.part_count(ty);
        match self.ir.function.scalar(index) {
            _ if matches!(ty, Ty::Object(_)) || count == 0 => self.step(place, ty, index),
            Some(constant) if self.is_in_buffer(place, ty) => {
                self.part(place, ty, constant.bits as u32)
            }
            Some(constant) if constant.bits < count.into() => {
                self.part(place, ty, constant.bits as u32)
            }
            _ if count == 1 && !self.is_in_buffer(place, ty) => self.part(place, ty, 0),
            _ => self.step(place, ty, index),
        }
    }

    /// Shaders index past the declared end of an array that ends a buffer.
    fn is_in_buffer(&self, place: &Place, ty: Ty) -> bool {
        matches!((place, ty), (Place::Memory(Memory { is_external: true, .. }), Ty::Array(_)))
    }

    fn step(&mut self, place: &Place, ty: Ty, index: Value) -> Place {
        let component =
            || View::Component { vector: Operand { place: place.clone(), ty }, index }.into();
        match place {
            &Place::Memory(memory) => self.step_in_memory(memory, ty, index),
            Place::View(view) => match &**view {
                View::Choice { index: chosen, options } => {
                    let options =
                        options.iter().map(|option| self.index(option, ty, index)).collect();
                    View::Choice { index: *chosen, options }.into()
                }
                &View::Resources { global, first } => {
                    let types = &self.program.types;
                    let stride = types.innermost(types.part(ty, 0)).1.unwrap_or(1);
                    let offset = self.ir.binary_with(Op::Multiply, index, stride.into());
                    let first =
                        first.map_or(offset, |first| self.ir.binary(Op::Add, first, offset));
                    View::Resources { global, first: Some(first) }.into()
                }
                View::Vertices(arrays) => self.vertex(arrays, index),
                _ => component(),
            },
            Place::Value(_) | Place::Variable { .. } if is_leaf(ty) && !ty.is_long_vector() => {
                component()
            }
            // A parameter of unknown length.
            Place::Parts(parts) if self.program.types.part_count(ty) == 0 => {
                View::Choice { index, options: parts.to_vec() }.into()
            }
            _ if is_indexed_in_memory(ty) && self.is_spillable(place, ty) => {
                let memory = self.spill(place, ty);
                self.step_in_memory(memory, ty, index)
            }
            _ => View::Choice { index, options: self.parts(place, ty) }.into(),
        }
    }

    /// Whether an array is a plain value of numbers, which may be copied to memory to be indexed.
    fn is_spillable(&self, place: &Place, ty: Ty) -> bool {
        fn is_value(place: &Place) -> bool {
            match place {
                Place::Parts(parts) => parts.iter().all(is_value),
                other => matches!(other, Place::Value(_)),
            }
        }
        self.program.types.contents(ty).objects == 0 && is_value(place)
    }

    pub(super) fn vertex(&mut self, arrays: &Place, index: Value) -> Place {
        match arrays {
            Place::Parts(parts) => parts.iter().map(|part| self.vertex(part, index)).collect(),
            &Place::Memory(memory) => Place::Memory(self.element_of(memory, index)),
            other => other.clone(),
        }
    }

    fn step_in_memory(&mut self, memory: Memory, ty: Ty, index: Value) -> Place {
        let Some(Numeric { shape: NumericShape::Matrix(rows, columns), .. }) = ty.numeric() else {
            return Place::Memory(self.element_of(memory, index));
        };
        match self.ir.module.types[memory.ty] {
            _ if self.is_column_major(memory) => (0..columns.into())
                .map(|column| {
                    let column = self.ir.i32(column);
                    let column = self.element_of(memory, column);
                    Place::Memory(self.element_of(column, index))
                })
                .collect(),
            // Stored as a plain vector.
            TypeData::Vector(..) if rows == 1 => Place::Memory(memory),
            _ => Place::Memory(self.element_of(memory, index)),
        }
    }

    pub(super) fn is_column_major(&self, memory: Memory) -> bool {
        matches!(self.ir.module.types[memory.ty], TypeData::Array(array) if array.matrix == Some(Major::Column))
    }

    pub(super) fn member_of(&mut self, memory: Memory, index: u32) -> Memory {
        let TypeData::Struct(fields) = &self.ir.module.types[memory.ty] else { return memory };
        let ir::Member { ty, offset, .. } = fields.members[index as usize];
        let address = match memory.address {
            Address::Pointer(pointer) => {
                Address::Pointer(self.ir.member(pointer, memory.ty, index))
            }
            Address::Byte { buffer, offset: start } => {
                Address::Byte { buffer, offset: self.ir.binary_with(Op::Add, start, offset.into()) }
            }
        };
        Memory { address, ty, alignment: alignment_at(memory.alignment, offset), ..memory }
    }

    /// An element or component as it is stored. A scalar is its own only component.
    pub(crate) fn element_of(&mut self, memory: Memory, index: Value) -> Memory {
        let (ty, stride) = match self.ir.module.types[memory.ty] {
            TypeData::Array(array) => (array.element, array.stride.unwrap_or(0)),
            TypeData::Vector(scalar, _) => (scalar, scalar.bits() / 8),
            _ => return memory,
        };
        let address = match memory.address {
            Address::Pointer(pointer) => {
                Address::Pointer(self.ir.element(pointer, memory.ty, index))
            }
            Address::Byte { buffer, offset } => {
                let step = self.ir.binary_with(Op::Multiply, index, stride.into());
                Address::Byte { buffer, offset: self.ir.binary(Op::Add, offset, step) }
            }
        };
        Memory { address, ty, alignment: alignment_at(memory.alignment, stride), ..memory }
    }

    pub(crate) fn pointer_to(&mut self, memory: Memory) -> Value {
        match memory.address {
            Address::Pointer(pointer) => pointer,
            Address::Byte { buffer, offset } => {
                let pointer = self.ir.module.types.pointer(ir::AddressSpace::Storage);
                self.ir.emit(Op::ByteAddress, pointer, &[buffer, offset])
            }
        }
    }

    /// What a constant or structured buffer holds.
    pub(crate) fn contents(&mut self, handle: Value) -> Memory {
        let TypeData::Buffer(buffer) = self.ir.module.types[self.ir.type_of(handle)] else {
            unreachable!("only buffers have contents")
        };
        let pointer = self.ir.module.types.pointer(buffer.kind.space());
        let pointer = self.ir.emit(Op::Contents, pointer, &[handle]);
        Memory::external(
            Address::Pointer(pointer),
            buffer.contents,
            buffer.access == ir::Access::Read,
        )
    }
}

/// The alignment that is left `offset` bytes on.
fn alignment_at(alignment: u32, offset: u32) -> u32 {
    if offset == 0 { alignment } else { alignment.min(1 << offset.trailing_zeros()) }
}
