//! What LLVM has for other machines than GPUs: exceptions, computed jumps, variable arguments and
//! signed pointers. The tree keeps these as [`Piece`]s, so that they are printed again, and the
//! reader refuses them where a kernel reaches them.

use super::operation::Parts;
use super::{Kind, Parsed, Parser};
use crate::tree::{Piece, Type, TypeKind};

/// The grammar of what follows each instruction's name. `T` is the type of the result, `V` a typed
/// value, `P` a token without its type, `L` a label, and `V*` and `L*` are lists in brackets. `U`
/// is where to unwind to. The last column tells whether the instruction ends its block.
const INSTRUCTIONS: [(&str, &str, bool); 9] = [
    ("resume", "V", true),
    ("va_arg", "V , T", false),
    ("indirectbr", "V , L*", true),
    ("landingpad", "T clauses", false),
    ("catchswitch", "within P L* unwind U", true),
    ("catchpad", "within P V*", false),
    ("cleanuppad", "within P V*", false),
    ("catchret", "from P to L", true),
    ("cleanupret", "from P unwind U", true),
];

pub(super) fn is_foreign_instruction(word: &str) -> bool {
    INSTRUCTIONS.iter().any(|row| row.0 == word)
}

pub(super) fn is_foreign_constant(word: &str) -> bool {
    matches!(word, "blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth")
}

impl Parser<'_> {
    pub(super) fn text_piece(&mut self, text: &str) -> Piece {
        Piece::Text(self.module.symbols.intern(text))
    }

    /// The text from a position to the end of the last token that was taken.
    pub(super) fn text_since(&mut self, start: usize) -> Piece {
        self.text_piece(&self.text[start..self.previous_end])
    }

    /// Gives the pieces of an instruction whose name has been taken, and whether it ends its block.
    pub(super) fn foreign_instruction(
        &mut self,
        name: &str,
        parts: &mut Parts,
    ) -> Parsed<Option<(Vec<Piece>, bool)>> {
        let Some(&(_, grammar, ends_block)) = INSTRUCTIONS.iter().find(|row| row.0 == name) else {
            return Ok(None);
        };
        let gives_token = grammar.starts_with("within");
        parts.stated = Some(self.module.types.intern(if gives_token {
            TypeKind::Token
        } else {
            TypeKind::Void
        }));
        let mut pieces = vec![self.text_piece(name)];
        self.follow(grammar, parts, &mut pieces)?;
        Ok(Some((pieces, ends_block)))
    }

    pub(super) fn follow(
        &mut self,
        grammar: &str,
        parts: &mut Parts,
        pieces: &mut Vec<Piece>,
    ) -> Parsed<()> {
        for symbol in grammar.split(' ') {
            match symbol {
                "T" => pieces.push(Piece::Type(*parts.stated.insert(self.data_type()?))),
                "V" | "P" => {
                    let token = self.module.types.intern(TypeKind::Token);
                    let ty = if symbol == "V" { self.ty()? } else { token };
                    pieces.extend((symbol == "V").then_some(Piece::Type(ty)));
                    pieces.push(Piece::Operand(parts.operands.len()));
                    parts.operands.push(self.argument(ty)?);
                }
                "L" => pieces.extend([self.text_piece("label"), Piece::Block(self.label()?)]),
                "U" if self.word() == "to" => self.follow("to caller", parts, pieces)?,
                "U" => self.follow("L", parts, pieces)?,
                "V*" | "L*" => {
                    self.follow("[", parts, pieces)?;
                    while !self.at(b']') {
                        self.follow(&symbol[..1], parts, pieces)?;
                        if !self.at(b']') {
                            self.follow(",", parts, pieces)?;
                        }
                    }
                    self.follow("]", parts, pieces)?;
                }
                "clauses" => {
                    while let word @ ("cleanup" | "catch" | "filter") = self.word() {
                        self.follow(word, parts, pieces)?;
                        if word != "cleanup" {
                            self.follow("V", parts, pieces)?;
                        }
                    }
                }
                _ => {
                    match *symbol.as_bytes() {
                        [sign] => self.expect(sign)?,
                        _ => self.expect_word(symbol)?,
                    }
                    pieces.push(self.text_piece(symbol));
                }
            }
        }
        Ok(())
    }

    pub(super) fn foreign_constant(&mut self, ty: Type) -> Parsed<Box<[Piece]>> {
        let word = self.advance().text;
        let mut pieces = vec![self.text_piece(word)];
        let mut none = Parts::default();
        match word {
            "ptrauth" => {
                self.follow("(", &mut none, &mut pieces)?;
                loop {
                    self.typed_constant_pieces(&mut pieces)?;
                    let sign = if self.at(b',') { "," } else { ")" };
                    self.follow(sign, &mut none, &mut pieces)?;
                    if sign == ")" {
                        break;
                    }
                }
            }
            "blockaddress" => {
                self.follow("(", &mut none, &mut pieces)?;
                pieces.push(Piece::Constant(self.constant(ty)?));
                let start = self.token.start;
                self.expect(b',')?;
                self.name(Kind::Local, "a block")?;
                self.expect(b')')?;
                pieces.push(self.text_since(start));
            }
            _ => pieces.push(Piece::Constant(self.constant(ty)?)),
        }
        Ok(pieces.into())
    }

    fn typed_constant_pieces(&mut self, pieces: &mut Vec<Piece>) -> Parsed<()> {
        let constant = self.typed_constant()?;
        pieces.extend([Piece::Type(self.module.constants[constant].ty), Piece::Constant(constant)]);
        Ok(())
    }

    /// A function's collector, the data before its code, and its handler of exceptions.
    pub(super) fn function_trailer(&mut self, pieces: &mut Vec<Piece>) -> Parsed<()> {
        while let word @ ("gc" | "prefix" | "prologue" | "personality") = self.word() {
            let start = self.advance().start;
            if word == "gc" {
                self.string()?;
            }
            pieces.push(self.text_since(start));
            if word != "gc" {
                self.typed_constant_pieces(pieces)?;
            }
        }
        Ok(())
    }

    /// Takes a variable's code model or a word for the sanitisers, if one is next.
    pub(super) fn variable_trailer(&mut self, pieces: &mut Vec<Piece>) -> Parsed<bool> {
        let start = self.token.start;
        if self.eat_word("code_model") {
            self.string()?;
        } else if !self.advance_if(self.word().contains("sanitize_")) {
            return Ok(false);
        }
        pieces.extend([self.text_piece(","), self.text_since(start)]);
        Ok(true)
    }

    /// Drops a directive about the order of a value's uses, which changes no meaning.
    pub(super) fn skip_use_list_order(&mut self) -> Parsed<()> {
        if self.advance().text == "uselistorder_bb" {
            self.global_reference()?;
            self.expect(b',')?;
            self.name(Kind::Local, "a block")?;
        } else {
            let ty = self.ty()?;
            self.argument(ty)?;
        }
        self.expect(b',')?;
        self.expect(b'{')?;
        self.collect(b'}', Self::number::<u32>).map(drop)
    }

    /// Drops an entry of a summary for link-time optimisation, such as `^0 = module: (...)`.
    pub(super) fn skip_summary_entry(&mut self) -> Parsed<()> {
        self.expect(b'^')?;
        self.number::<u32>()?;
        self.expect(b'=')?;
        self.symbol(Kind::Label, "a kind of entry")?;
        if self.at(b'(') {
            self.parenthesised_text().map(drop)
        } else {
            self.number::<u64>().map(drop)
        }
    }
}
