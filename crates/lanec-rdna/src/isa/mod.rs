//! What the machine is: its instructions, registers and constants, and how its processors differ.

mod opcodes;
mod processors;
mod registers;

pub(crate) use self::opcodes::Opcode;
pub use self::processors::Processor;
pub(crate) use self::registers::{Register, RegisterSet};

pub(crate) const LANES: u32 = 32;

pub(crate) struct OpcodeInfo {
    pub(crate) name: &'static str,
    pub(crate) format: Format,
    /// The number in the shortest encoding that the instruction has.
    pub(crate) number: u16,
    pub(crate) traits: Traits,
    /// Empty for pseudo-instructions and memory accesses, whose shapes vary.
    pub(crate) sources: &'static [Kind],
    pub(crate) results: &'static [Kind],
}

/// The guide's "microcode formats".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Format {
    /// No instruction of the machine. It becomes some before the code is encoded.
    Pseudo,
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    /// This and the next two also have a long encoding, which is that of `Vop3`.
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    /// `Vop1` with a data-parallel primitive, which moves values between lanes.
    Dpp,
    /// Sources: the base address, and an offset or `null`.
    Smem,
    /// Sources: the vector address, the data of a store, and the scalar address. Either address
    /// may be `null`.
    Flat,
    /// Sources: the address, then the data.
    Ds,
    /// Sources: the data of a store, the index, and the descriptor.
    Mubuf,
    /// Sources: the data of a store, the coordinates, the image, and perhaps a sampler.
    Mimg,
}

impl Format {
    pub(crate) fn is_scalar_alu(self) -> bool {
        (Format::Sop1..=Format::Sopc).contains(&self)
    }

    pub(crate) fn is_vector_alu(self) -> bool {
        (Format::Vop1..=Format::Dpp).contains(&self)
    }

    pub(crate) fn is_memory(self) -> bool {
        self >= Format::Smem
    }
}

/// How an instruction reads a source, or writes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    B32,
    B64,
    B256,
    F16,
    F32,
    F64,
    /// A scalar register in a vector instruction, such as a lane mask.
    Sgpr,
}

/// The floats that cost no literal, in the order of their codes from 240. Each has its spelling,
/// and its bits as a half, a single, and the high word of a double.
pub(crate) const INLINE_FLOATS: [(&str, [u32; 3]); 9] = [
    ("0.5", [0x3800, 0x3f00_0000, 0x3fe0_0000]),
    ("-0.5", [0xb800, 0xbf00_0000, 0xbfe0_0000]),
    ("1.0", [0x3c00, 0x3f80_0000, 0x3ff0_0000]),
    ("-1.0", [0xbc00, 0xbf80_0000, 0xbff0_0000]),
    ("2.0", [0x4000, 0x4000_0000, 0x4000_0000]),
    ("-2.0", [0xc000, 0xc000_0000, 0xc000_0000]),
    ("4.0", [0x4400, 0x4080_0000, 0x4010_0000]),
    ("-4.0", [0xc400, 0xc080_0000, 0xc010_0000]),
    // As a double, 1/(2 pi) has a low word too.
    ("0.15915494", [0x3118, 0x3e22_f983, 0]),
];

/// How a constant stands in an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Constant {
    /// From -16 to 64.
    Integer(i8),
    /// An index of [`INLINE_FLOATS`].
    Float(u8),
    /// A word after the instruction, which has room for only one.
    Literal(u32),
}

impl Kind {
    pub(crate) fn words(self) -> usize {
        match self {
            Kind::B64 | Kind::F64 => 2,
            Kind::B256 => 8,
            _ => 1,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Kind::F16 | Kind::F32 | Kind::F64)
    }

    /// How a source of this kind can be these bits, if it can without a register.
    pub(crate) fn constant(self, bits: u64) -> Option<Constant> {
        let is_small = |number: i64| (-16..=64).contains(&number);
        let (number, column, word) = match self {
            Kind::F16 => (i64::from(bits as i16), 0, u32::from(bits as u16)),
            Kind::B64 | Kind::F64 => (bits as i64, 2, (bits >> 32) as u32),
            Kind::B256 => return None,
            _ => (i64::from(bits as i32), 1, bits as u32),
        };
        if is_small(number) {
            return Some(Constant::Integer(number as i8));
        }
        // The literal of a double is its high word. An assembler takes a small one for an integer.
        let is_high_word = self == Kind::F64 && bits as u32 == 0 && !is_small((word as i32).into());
        if self.words() == 2 && !is_high_word {
            return None;
        }
        let inline = INLINE_FLOATS.iter().position(|(_, encodings)| encodings[column] == word);
        Some(inline.map_or(Constant::Literal(word), |index| Constant::Float(index as u8)))
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Traits: u16 {
        /// It stays even if no result is used, and nothing moves past it.
        const EFFECT = 1 << 0;
        const LOADS = 1 << 1;
        const STORES = 1 << 2;
        const SAMPLES = 1 << 3;
        const READS_SCC = 1 << 4;
        const WRITES_SCC = 1 << 5;
        /// It writes the execution mask without naming it.
        const WRITES_EXEC = 1 << 6;
        /// A lane's result depends on other lanes, and so on which of them are active.
        const CROSSES_LANES = 1 << 7;
        /// The first two sources may change places.
        const COMMUTATIVE = 1 << 8;
        /// A unit of its own runs it, beside the other vector instructions.
        const TRANSCENDENTAL = 1 << 9;
        const MATRIX = 1 << 10;
        /// No result may share a register with a source.
        const EARLY_CLOBBER = 1 << 11;
        /// The last source is the result's register or `vcc_lo`, which the encoding implies.
        const HIDES_LAST_SOURCE = 1 << 12;
        /// It reads one scalar value, where other vector instructions read two.
        const ONE_SCALAR = 1 << 13;
        /// It goes to a block, or else over as many words as its immediate says.
        const BRANCH = 1 << 14;
    }
}

impl Opcode {
    pub(crate) fn format(self) -> Format {
        self.info().format
    }

    /// Whether it has any of `traits`.
    pub(crate) fn has(self, traits: Traits) -> bool {
        self.info().traits.intersects(traits)
    }

    /// The instruction that does the same with its first two sources exchanged.
    pub(crate) fn mirrored(self) -> Option<Opcode> {
        use Opcode::*;
        Some(match self {
            _ if self.has(Traits::COMMUTATIVE) => self,
            v_cmp_eq_u32 | v_cmp_ne_u32 | v_cmp_eq_f32 | v_cmp_neq_f32 => self,
            v_sub_f32 => v_subrev_f32,
            v_sub_nc_u32 => v_subrev_nc_u32,
            v_cmp_lt_f32 => v_cmp_gt_f32,
            v_cmp_le_f32 => v_cmp_ge_f32,
            v_cmp_lt_i32 => v_cmp_gt_i32,
            v_cmp_le_i32 => v_cmp_ge_i32,
            v_cmp_lt_u32 => v_cmp_gt_u32,
            v_cmp_le_u32 => v_cmp_ge_u32,
            _ => return None,
        })
    }

    /// Its number as half of a dual instruction. Those from [`Opcode::SECOND_HALF_ONLY`] on cannot
    /// be the first half.
    pub(crate) fn dual_number(self) -> Option<u32> {
        use Opcode::*;
        Some(match self {
            v_fmac_f32 => 0,
            v_fmaak_f32 => 1,
            v_fmamk_f32 => 2,
            v_mul_f32 => 3,
            v_add_f32 => 4,
            v_sub_f32 => 5,
            v_subrev_f32 => 6,
            v_mov_b32 => 8,
            v_cndmask_b32 => 9,
            v_max_f32 => 10,
            v_min_f32 => 11,
            v_add_nc_u32 => 16,
            v_lshlrev_b32 => 17,
            v_and_b32 => 18,
            _ => return None,
        })
    }

    pub(crate) const SECOND_HALF_ONLY: u32 = 16;

    /// The load or store of whole words in a format, if there is one of this width.
    pub(crate) fn access(format: Format, stores: bool, words: usize) -> Option<Opcode> {
        use Opcode::*;
        let widths = match (format, stores) {
            (Format::Smem, false) if words.is_power_of_two() => {
                let all = [s_load_b32, s_load_b64, s_load_b128, s_load_b256, s_load_b512];
                return all.get(words.ilog2() as usize).copied();
            }
            (Format::Flat, false) => [load_b32, load_b64, load_b96, load_b128],
            (Format::Flat, true) => [store_b32, store_b64, store_b96, store_b128],
            (Format::Ds, false) => [ds_load_b32, ds_load_b64, ds_load_b96, ds_load_b128],
            (Format::Ds, true) => [ds_store_b32, ds_store_b64, ds_store_b96, ds_store_b128],
            _ => return None,
        };
        widths.get(words.checked_sub(1)?).copied()
    }
}

/// The immediate of `s_waitcnt`: how many vector loads, and how many accesses to LDS and scalar
/// memory, may still be outstanding after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WaitCounts {
    pub(crate) vector: u8,
    pub(crate) other: u8,
}

impl WaitCounts {
    /// A counter holds no more, so this waits for nothing.
    pub(crate) const MOST: u8 = 63;
    pub(crate) const NONE: WaitCounts = WaitCounts { vector: Self::MOST, other: Self::MOST };
    pub(crate) const ALL: WaitCounts = WaitCounts { vector: 0, other: 0 };

    pub(crate) fn from_immediate(immediate: i32) -> WaitCounts {
        WaitCounts { vector: (immediate >> 10 & 63) as u8, other: (immediate >> 4 & 63) as u8 }
    }

    /// The lowest bits count exports, which compute code never makes.
    pub(crate) fn immediate(self) -> i32 {
        i32::from(self.vector) << 10 | i32::from(self.other) << 4 | 7
    }

    pub(crate) fn and(self, also: WaitCounts) -> WaitCounts {
        WaitCounts { vector: self.vector.min(also.vector), other: self.other.min(also.other) }
    }
}
