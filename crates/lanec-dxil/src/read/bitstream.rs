//! Finds the blocks and records in LLVM's bitstream: <https://llvm.org/docs/BitCodeFormat.html>.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Malformed, Result, item};
use crate::llvm::bitstream::{DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, MAGIC, PLAIN_RECORD};

/// The block that defines abbreviations for other blocks, and its record that names one of them.
const INFORMATION_BLOCK: u32 = 0;
const SET_BLOCK: u32 = 1;
const MOST_BLOCK_DEPTH: u32 = 8;
/// An abbreviation can make many numbers of few bits, but no real module comes near this ratio.
const MOST_NUMBERS_PER_BYTE: usize = 16;

const CUT_SHORT: Malformed = Malformed("its bitcode is cut short");
const BAD_ABBREVIATION: Malformed = Malformed("its bitcode has a wrong abbreviation");

pub(super) struct Record {
    pub(super) code: u32,
    pub(super) values: Vec<u64>,
}

impl Record {
    pub(super) fn get(&self, index: usize) -> Result<u64> {
        self.values.get(index).copied().ok_or(Malformed("a record is too short"))
    }

    /// The values from an index on, of which there may be none.
    pub(super) fn from(&self, index: usize) -> &[u64] {
        self.values.get(index..).unwrap_or_default()
    }
}

/// DXIL never depends on how a block's records and its inner blocks interleave.
#[derive(Default)]
pub(super) struct Block {
    pub(super) id: u32,
    pub(super) records: Vec<Record>,
    blocks: Vec<Block>,
}

impl Block {
    pub(super) fn blocks(&self, id: u32) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(move |block| block.id == id)
    }

    /// The records of all the inner blocks with this ID.
    pub(super) fn records_in(&self, id: u32) -> impl Iterator<Item = &Record> {
        self.blocks(id).flat_map(|block| &block.records)
    }
}

#[derive(Clone, Copy)]
enum Field {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    Array,
    /// Six bits that stand for a letter, a digit, `.` or `_`.
    Character,
    Blob,
}

struct Reader<'a> {
    bytes: &'a [u8],
    /// The position is counted in bits.
    position: usize,
    numbers_left: usize,
    skipped_block: Option<u32>,
    shared_abbreviations: FxHashMap<u32, Vec<Rc<[Field]>>>,
}

/// Reads the outermost block. Any block with the ID `skipped_block` is left empty.
pub(super) fn parse(bytes: &[u8], skipped_block: Option<u32>) -> Result<Block> {
    let bytes = bytes.strip_prefix(&MAGIC).ok_or(Malformed("it holds no LLVM bitcode"))?;
    let mut reader = Reader {
        bytes,
        position: 0,
        numbers_left: bytes.len().saturating_mul(MOST_NUMBERS_PER_BYTE),
        skipped_block,
        shared_abbreviations: FxHashMap::default(),
    };
    match reader.fixed(2)? as u32 {
        ENTER_BLOCK => reader.block(0),
        _ => Err(Malformed("its bitcode does not start with a block")),
    }
}

impl Reader<'_> {
    /// Reads a number of at most 32 bits.
    fn fixed(&mut self, width: u32) -> Result<u64> {
        let end = self.position + width as usize;
        let bytes = self.bytes.get(self.position / 8..end.div_ceil(8)).ok_or(CUT_SHORT)?;
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let shift = std::mem::replace(&mut self.position, end) % 8;
        Ok(bits >> shift & ((1 << width) - 1))
    }

    /// Reads a number in pieces, whose highest bits say whether another piece follows.
    fn variable(&mut self, width: u32) -> Result<u64> {
        let more = 1 << (width - 1);
        let mut value = 0;
        for shift in (0..64).step_by(width as usize - 1) {
            let piece = self.fixed(width)?;
            value |= (piece & (more - 1)) << shift;
            if piece & more == 0 {
                return Ok(value);
            }
        }
        Err(Malformed("its bitcode has a number of more than 64 bits"))
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    fn block(&mut self, depth: u32) -> Result<Block> {
        let mut block = Block { id: self.variable(8)? as u32, ..Block::default() };
        let id_width = self.variable(4)?;
        self.align();
        let words = self.fixed(32)? as usize;
        if depth > MOST_BLOCK_DEPTH || !(2..=32).contains(&id_width) || words > self.bytes.len() / 4
        {
            return Err(Malformed("its bitcode has a wrong block"));
        } else if Some(block.id) == self.skipped_block {
            self.position += 32 * words;
            return Ok(block);
        }
        let mut abbreviations =
            self.shared_abbreviations.get(&block.id).cloned().unwrap_or_default();
        loop {
            match self.fixed(id_width as u32)? as u32 {
                END_BLOCK => {
                    self.align();
                    return Ok(block);
                }
                ENTER_BLOCK => block.blocks.push(self.block(depth + 1)?),
                DEFINE_ABBREVIATION if block.id == INFORMATION_BLOCK => {
                    let chosen = block.records.iter().rfind(|record| record.code == SET_BLOCK);
                    let id = chosen.ok_or(BAD_ABBREVIATION)?.get(0)?;
                    let fields = self.abbreviation()?;
                    self.shared_abbreviations.entry(id as u32).or_default().push(fields);
                }
                DEFINE_ABBREVIATION => abbreviations.push(self.abbreviation()?),
                PLAIN_RECORD => {
                    let number = Field::Variable(6);
                    block.records.push(self.record(&[number, Field::Array, number])?);
                }
                id => {
                    let fields = item(&abbreviations, (id - PLAIN_RECORD - 1).into())?;
                    block.records.push(self.record(fields)?);
                }
            }
        }
    }

    fn abbreviation(&mut self) -> Result<Rc<[Field]>> {
        let count = self.variable(5)?;
        let field = |_| {
            if self.fixed(1)? == 1 {
                return Ok(Field::Literal(self.variable(8)?));
            }
            let encoding = self.fixed(3)?;
            let width = if matches!(encoding, 1 | 2) { self.variable(5)? } else { 0 };
            match (encoding, width) {
                (1 | 2, 0) => Ok(Field::Literal(0)),
                (1, ..=32) => Ok(Field::Fixed(width as u32)),
                (2, 2..=32) => Ok(Field::Variable(width as u32)),
                (3, _) => Ok(Field::Array),
                (4, _) => Ok(Field::Character),
                (5, _) => Ok(Field::Blob),
                _ => Err(BAD_ABBREVIATION),
            }
        };
        (0..count).map(field).collect()
    }

    fn record(&mut self, fields: &[Field]) -> Result<Record> {
        let (code, mut fields) = fields.split_first().ok_or(BAD_ABBREVIATION)?;
        let mut record = Record { code: self.number(*code)? as u32, values: Vec::new() };
        while let Some(&field) = fields.split_off_first() {
            let (count, element) = match field {
                Field::Array => {
                    (self.variable(6)?, *fields.split_off_first().ok_or(BAD_ABBREVIATION)?)
                }
                Field::Blob => (self.variable(6)?, Field::Fixed(8)),
                _ => (1, field),
            };
            let align_blob =
                |reader: &mut Self| matches!(field, Field::Blob).then(|| reader.align());
            align_blob(self);
            for _ in 0..count {
                record.values.push(self.number(element)?);
            }
            align_blob(self);
        }
        Ok(record)
    }

    fn number(&mut self, field: Field) -> Result<u64> {
        const CHARACTERS: &[u8; 64] =
            b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        self.numbers_left = self.numbers_left.checked_sub(1).ok_or(BAD_ABBREVIATION)?;
        match field {
            Field::Literal(value) => Ok(value),
            Field::Fixed(width) => self.fixed(width),
            Field::Variable(width) => self.variable(width),
            Field::Character => Ok(CHARACTERS[self.fixed(6)? as usize].into()),
            Field::Array | Field::Blob => Err(BAD_ABBREVIATION),
        }
    }
}
