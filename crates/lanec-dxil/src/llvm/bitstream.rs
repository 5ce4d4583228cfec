//! LLVM's bitstream: nested blocks of records, each either spelt out or packed by an abbreviation.

pub(crate) const MAGIC: [u8; 4] = *b"BC\xc0\xde";
pub(crate) const END_BLOCK: u32 = 0;
pub(crate) const ENTER_BLOCK: u32 = 1;
pub(crate) const DEFINE_ABBREVIATION: u32 = 2;
pub(crate) const PLAIN_RECORD: u32 = 3;

/// How an abbreviation packs one number of a record. The first number is the record's code.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Literal(u32),
    Fixed(u32),
    Variable(u32),
    /// An array takes all the remaining numbers, each packed as the next field says.
    Array,
}

pub(super) struct Abbreviation {
    id: u32,
    fields: Vec<Field>,
}

#[derive(Default)]
pub(super) struct Bitstream {
    words: Vec<u32>,
    pending: u64,
    pending_bits: u32,
    /// For each open block: the width of an abbreviation's id, the next free id, and where its
    /// length goes.
    blocks: Vec<(u32, u32, usize)>,
    id_width: u32,
}

impl Bitstream {
    pub(super) fn new() -> Bitstream {
        // This is room for a small shader.
        let mut words = Vec::with_capacity(1024);
        words.push(u32::from_le_bytes(MAGIC));
        Bitstream { words, id_width: 2, ..Bitstream::default() }
    }

    pub(super) fn finish(self) -> Vec<u8> {
        self.words.into_iter().map(u32::to_le_bytes).collect::<Vec<_>>().into_flattened()
    }

    #[inline(always)]
    fn fixed(&mut self, value: u64, width: u32) {
        debug_assert!(width <= 32 && value >> width == 0);
        self.pending |= value << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.words.push(self.pending as u32);
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    #[inline(always)]
    fn variable(&mut self, value: u64, width: u32) {
        let more = 1 << (width - 1);
        // Most numbers take one or two pieces.
        if value >> (2 * width - 2) == 0 {
            let high = value >> (width - 1);
            let low = value & (more - 1);
            let (bits, pieces) = if high == 0 { (low, 1) } else { (high << width | more | low, 2) };
            return self.fixed(bits, pieces * width);
        }
        self.long_variable(value, width);
    }

    #[inline(never)]
    fn long_variable(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        self.fixed(0, (32 - self.pending_bits) % 32);
    }

    pub(super) fn begin_block(&mut self, id: u32, id_width: u32) {
        self.fixed(ENTER_BLOCK.into(), self.id_width);
        self.variable(id.into(), 8);
        self.variable(id_width.into(), 4);
        self.align();
        self.blocks.push((
            std::mem::replace(&mut self.id_width, id_width),
            PLAIN_RECORD + 1,
            self.words.len(),
        ));
        self.words.push(0);
    }

    pub(super) fn end_block(&mut self) {
        self.fixed(END_BLOCK.into(), self.id_width);
        self.align();
        let (outer_width, _, length) = self.blocks.pop().expect("a block is open");
        self.words[length] = (self.words.len() - length - 1) as u32;
        self.id_width = outer_width;
    }

    /// Defines an abbreviation, which lasts until the end of the block.
    pub(super) fn abbreviate(&mut self, fields: &[Field]) -> Abbreviation {
        self.fixed(DEFINE_ABBREVIATION.into(), self.id_width);
        self.variable(fields.len() as u64, 5);
        for &field in fields {
            self.fixed(matches!(field, Field::Literal(_)).into(), 1);
            match field {
                Field::Literal(value) => self.variable(value.into(), 8),
                Field::Fixed(width) | Field::Variable(width) => {
                    self.fixed(if matches!(field, Field::Fixed(_)) { 1 } else { 2 }, 3);
                    self.variable(width.into(), 5);
                }
                Field::Array => self.fixed(3, 3),
            }
        }
        let next_id = &mut self.blocks.last_mut().expect("a block is open").1;
        *next_id += 1;
        Abbreviation { id: *next_id - 1, fields: fields.to_vec() }
    }

    pub(super) fn record(&mut self, code: u32, values: &[u64]) {
        self.fixed(PLAIN_RECORD.into(), self.id_width);
        self.variable(code.into(), 6);
        self.variable(values.len() as u64, 6);
        values.iter().for_each(|&value| self.variable(value, 6));
    }

    /// `values` are all of the record but its code, which the abbreviation holds.
    pub(super) fn packed(&mut self, abbreviation: &Abbreviation, values: &[u64]) {
        self.fixed(abbreviation.id.into(), self.id_width);
        for (position, &field) in abbreviation.fields[1..].iter().enumerate() {
            if let Field::Array = field {
                return self.array(abbreviation.fields[position + 2], &values[position..]);
            }
            self.field(field, values[position]);
        }
    }

    /// A record whose abbreviation is an array of bytes. The text may be a whole source file.
    pub(super) fn text(&mut self, abbreviation: &Abbreviation, text: &str) {
        self.fixed(abbreviation.id.into(), self.id_width);
        self.variable(text.len() as u64, 6);
        let (words, rest) = text.as_bytes().as_chunks();
        words.iter().for_each(|&word| self.fixed(u32::from_le_bytes(word).into(), 32));
        rest.iter().for_each(|&byte| self.fixed(byte.into(), 8));
    }

    fn array(&mut self, element: Field, values: &[u64]) {
        self.variable(values.len() as u64, 6);
        match element {
            // Most of these are text, which goes four characters at a time.
            Field::Fixed(8) => {
                let (words, rest) = values.as_chunks();
                words
                    .iter()
                    .for_each(|&[a, b, c, d]| self.fixed(a | b << 8 | c << 16 | d << 24, 32));
                rest.iter().for_each(|&value| self.fixed(value, 8));
            }
            _ => values.iter().for_each(|&value| self.field(element, value)),
        }
    }

    #[inline(always)]
    fn field(&mut self, field: Field, value: u64) {
        match field {
            Field::Fixed(width) => self.fixed(value, width),
            Field::Variable(width) => self.variable(value, width),
            Field::Literal(_) | Field::Array => {}
        }
    }
}
