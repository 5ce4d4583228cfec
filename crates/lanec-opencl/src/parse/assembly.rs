//! GNU inline assembly, respelt for LLVM as it is read.

use std::fmt::Write;

use lanec_source::{Diagnostic, Span, Symbol, TokenKind};
use lanec_syntax::{Grammar, Parse, grammar};

use super::Parser;
use super::words::Word;
use crate::program::{Assembly, NodeId};

struct Operand {
    name: Symbol,
    constraint: String,
    node: NodeId,
}

impl Parser<'_> {
    /// `"volatile"? "(" string (":" outputs (":" inputs (":" clobbers)?)?)? ")" ";"`
    pub(super) fn assembly(&mut self, start: Span) -> Parse<Assembly> {
        let is_volatile = self.eat_word(Word::Volatile);
        let mut operands = [Vec::new(), Vec::new()];
        let mut clobbers = Vec::new();
        let template = self.parenthesized(|this| {
            let template = this.string()?;
            let mut section = 0;
            while !this.cursor.at(TokenKind::CloseParen) {
                match (this.cursor.kind(), section) {
                    (TokenKind::Colon, ..=2) => section += 1,
                    (TokenKind::ColonColon, ..=1) => section += 2,
                    (TokenKind::Comma, 1..) => {}
                    (_, 1 | 2) => {
                        operands[section - 1].push(this.assembly_operand()?);
                        continue;
                    }
                    (_, 3) => {
                        clobbers.push(format!("~{{{}}}", this.string()?));
                        continue;
                    }
                    _ => return Err(this.cursor.expected("`:` or `)`")),
                }
                this.cursor.advance();
            }
            Ok(template)
        })?;
        let (span, [outputs, inputs]) = (self.cursor.span_from(start), operands);
        self.cursor.expect_semicolon()?;

        let names: Vec<Symbol> =
            outputs.iter().chain(&inputs).map(|operand| operand.name).collect();
        let text = self
            .assembly_text(&template, &names)
            .ok_or_else(|| self.error(span, "this assembly names an operand that it lacks"))?;
        let (mut constraints, mut values, mut tied) = (Vec::new(), Vec::new(), Vec::new());
        for (index, Operand { constraint, node, .. }) in outputs.iter().enumerate() {
            let Some(rest) = constraint.strip_prefix(['=', '+']) else {
                return Err(self.error(
                    self.program[*node].span,
                    "the constraint of an output starts with `=` or `+`",
                ));
            };
            self.require_modifiable(*node)?;
            constraints.push(format!("={rest}"));
            tied.extend(constraint.starts_with('+').then(|| (index.to_string(), *node)));
        }
        for (constraint, node) in
            inputs.into_iter().map(|input| (input.constraint, input.node)).chain(tied)
        {
            constraints.push(constraint);
            values.push(self.read(node)?);
        }
        constraints.extend(clobbers);
        let is_volatile = is_volatile || outputs.is_empty();
        let outputs = outputs.iter().map(|each| each.node).collect();
        Ok(Assembly {
            text,
            constraints: constraints.join(","),
            outputs,
            inputs: values,
            is_volatile,
            span,
        })
    }

    fn string(&mut self) -> Parse<String> {
        let bytes = grammar::string_literal(self)?;
        Ok(String::from_utf8_lossy(&self.tree[bytes]).into_owned())
    }

    /// `("[" name "]")? string "(" expression ")"`
    fn assembly_operand(&mut self) -> Parse<Operand> {
        let name = match self.cursor.at(TokenKind::OpenBracket) {
            true => {
                self.enclosed(TokenKind::OpenBracket, TokenKind::CloseBracket, Self::name)?.symbol
            }
            false => Symbol::EMPTY,
        };
        let span = self.cursor.span();
        let constraint = self.string()?;
        let expression = self.parenthesized(grammar::expression)?;
        let node = self.check(expression)?;
        let types = &self.program.types;
        let ty = self.program[node].ty;
        if constraint.ends_with('m') || types.numbers(ty).is_none() && types.pointee(ty).is_none() {
            return Err(self.cursor.report(Diagnostic::unsupported(
                span,
                "an operand of assembly that is in memory",
            )));
        }
        Ok(Operand { name, constraint, node })
    }

    fn assembly_text(&self, template: &str, names: &[Symbol]) -> Option<String> {
        let escaped = template.replace('$', "$$");
        let mut text = String::new();
        let mut rest = escaped.as_str();
        while let Some((before, after)) = rest.split_once('%') {
            text.push_str(before);
            if let Some((index, plain)) = ["%", "="]
                .iter()
                .enumerate()
                .find_map(|(index, mark)| Some((index, after.strip_prefix(mark)?)))
            {
                text.push_str(["%", "${:uid}"][index]);
                rest = plain;
                continue;
            }
            let (modifier, after) = after.split_at(usize::from(
                after.starts_with(|first: char| first.is_ascii_alphabetic()),
            ));
            let index;
            (index, rest) = match after.strip_prefix('[').and_then(|named| named.split_once(']')) {
                Some((name, rest)) => {
                    (names.iter().position(|&each| self.text(each) == name)?, rest)
                }
                None => {
                    let (digits, rest) =
                        after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
                    (digits.parse().ok().filter(|&index| index < names.len())?, rest)
                }
            };
            _ = if modifier.is_empty() {
                write!(text, "${{{index}}}")
            } else {
                write!(text, "${{{index}:{modifier}}}")
            };
        }
        Some(text + rest)
    }
}
