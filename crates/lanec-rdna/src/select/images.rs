//! Images: LLVM's `amdgcn.image` intrinsics, and those for formatted buffers.

use lanec_ir::{Op, Type, Value};

use super::joins::Gathering;
use super::{Number, Selector};
use crate::isa::Opcode::{self, *};
use crate::mir::{Bank, BlockId, Ending, Instruction, Modifiers, Operand, Operands, Test, tuple};

/// The dimensions, in the order of the instruction's field.
const DIMENSIONS: [&str; 6] = ["1d", "2d", "3d", "cube", "1darray", "2darray"];
/// An instruction names this many coordinates one by one. More must be a tuple.
const MOST_SEPARATE_COORDINATES: usize = 5;

/// An intrinsic's operands, apart from the data of a store.
struct ImageCall<'a> {
    opcode: Opcode,
    /// The channels in the low four bits, and the dimension above them.
    immediate: u64,
    coordinates: &'a [Value],
    descriptors: &'a [Value],
    /// Those that ask for an offset, a status or a cache policy.
    options: &'a [Value],
}

impl<'a> Selector<'a> {
    fn image_call(&self, stem: &str, operands: &'a [Value]) -> Option<ImageCall<'a>> {
        let Some(rest) = stem.strip_prefix("amdgcn.image.") else {
            let opcode = match stem {
                "amdgcn.struct.buffer.load.format" => buffer_load_format_xyzw,
                "amdgcn.struct.buffer.store.format" => buffer_store_format_xyzw,
                _ => return None,
            };
            let (first_two, options) = operands.split_at_checked(2)?;
            let (descriptors, coordinates) = first_two.split_at(1);
            return Some(ImageCall { opcode, immediate: 15, coordinates, descriptors, options });
        };
        let (name, dimension) = rest.rsplit_once('.')?;
        let opcode = match name {
            "load" => image_load,
            "load.mip" => image_load_mip,
            "store" => image_store,
            "store.mip" => image_store_mip,
            "sample.d" => image_sample_d,
            "sample.l" => image_sample_l,
            "sample.lz" => image_sample_lz,
            _ => return None,
        };
        let dimension = DIMENSIONS.iter().position(|&known| known == dimension)? as u64;
        let samplers = usize::from(name.starts_with("sample"));
        let (rest, options) = operands.split_at(operands.len().checked_sub(2 + samplers)?);
        let (rest, descriptors) = rest.split_at(rest.len().checked_sub(1 + samplers)?);
        let (&channels, coordinates) = rest.split_first()?;
        let immediate = self.constant(channels)? & 15 | dimension << 4;
        Some(ImageCall { opcode, immediate, coordinates, descriptors, options })
    }

    pub(super) fn image_intrinsic(&mut self, stem: &str, value: Value) -> Option<Operands> {
        let ty = self.source[value].ty;
        let (data, operands) =
            self.source.operands(value).split_at_checked(usize::from(ty == Type::VOID))?;
        let call = self.image_call(stem, operands)?;
        let texel = data.first().map_or(ty, |&stored| self.source[stored].ty);
        if call.options.iter().any(|&it| self.constant(it) != Some(0))
            || call.coordinates.iter().any(|&it| self.source[it].ty.bits() != 32)
            || self.types.component_type(texel).bits() != 32
            || (call.immediate & 15).count_ones() != self.types.components(texel)
        {
            return None;
        }
        let mut sources: Operands = tuple(&self.words_of_all(data)).collect();
        let coordinates = self.words_of_all(call.coordinates);
        match coordinates.len() {
            ..=MOST_SEPARATE_COORDINATES => sources.extend(coordinates),
            _ => sources.extend(tuple(&coordinates)),
        }
        Some(self.with_uniform(call.descriptors, |this, descriptors| {
            let access = Instruction::new(call.opcode, [], sources.into_iter().chain(descriptors));
            let access = access.with_immediate(call.immediate as i32);
            this.push_giving(access, Bank::Vector, this.word_count(ty))
        }))
    }

    /// Runs an instruction on values that it takes as tuples of scalar registers. Where lanes may
    /// differ, it runs in a loop: each time for the lanes that agree with the first one left.
    fn with_uniform<T>(
        &mut self,
        values: &[Value],
        make: impl FnOnce(&mut Self, Operands) -> T,
    ) -> T {
        let mut own = Operands::new();
        let mut may_differ = false;
        for &value in values {
            let words = self.words(value);
            let has_vector = words.iter().any(|&word| self.function.is_vector(word));
            may_differ |= has_vector && self.divergence.is_divergent(value);
            own.extend(tuple(&words));
        }
        let entry = may_differ.then(|| (self.emit(s_mov_b32, &[Number::EXEC]), self.follow_on()));
        let mut agree = Number::ONES;
        for operand in &mut own {
            let word = Number::from(Operand::new(operand.word));
            let first = self.of_first_lane(word, Modifiers::empty());
            operand.word = first.low.word;
            if may_differ && first != word {
                let is_same = self.emit(v_cmp_eq_u32, &[first, word]);
                agree = self.integer(Op::And, agree, is_same);
            }
        }
        let Some((entry_mask, header)) = entry else { return make(self, own) };
        let left = self.emit(s_and_saveexec_b32, &[agree]);
        let made = make(self, own);
        self.emit_into(s_and_not1_b32, &[Number::EXEC], &[left, agree]);
        // The wave repeats the block, but each lane runs its instruction once.
        let after = self.follow_on();
        self.function.blocks[header].ending = Ending::Branch(Test::NoLaneIsActive, [after, header]);
        self.emit_into(s_mov_b32, &[Number::EXEC], &[entry_mask]);
        made
    }

    /// Ends the block, and begins the one that follows it.
    fn follow_on(&mut self) -> BlockId {
        let next = self.new_block();
        self.leave(Gathering::Jump(next), Vec::new());
        self.begin_block(next);
        next
    }
}
