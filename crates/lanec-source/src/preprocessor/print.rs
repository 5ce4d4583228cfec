//! Prints preprocessed tokens as text that lexes to the same tokens.

use std::path::Path;

use crate::lexer::single_token_kind;
use crate::token::quote;
use crate::{Context, Token, TokenKind};

/// A longer run of lines without tokens is replaced by a `#line`.
const MOST_BLANK_LINES: u32 = 8;

/// The text of `-E`. With `line_markers`, `#line` directives keep each line's place in the source.
pub fn print_tokens(context: &Context, tokens: &[Token], line_markers: bool) -> String {
    let mut text = String::new();
    let mut place: Option<(&Path, u32)> = None;
    let mut previous: Option<Token> = None;
    let mut is_in_pragma = false;
    for &token in tokens.iter().take_while(|token| token.kind != TokenKind::End) {
        let spelling = token.spelling(&context.names);
        let follows_pragma = previous.is_none_or(|previous| previous.kind == TokenKind::PragmaEnd);
        let starts_line = token.starts_line() && !is_in_pragma;
        if token.kind == TokenKind::Pragma || follows_pragma || starts_line {
            if previous.is_some() {
                text.push('\n');
            }
            if line_markers && let Some((path, line)) = context.sources.line(token.span) {
                match place
                    .filter(|&(old, _)| old == path)
                    .and_then(|(_, old)| line.checked_sub(old + 1))
                {
                    Some(blank @ 0..=MOST_BLANK_LINES) => text.extend((0..blank).map(|_| '\n')),
                    _ => text += &format!("#line {line} {}\n", quote(&path.to_string_lossy())),
                }
                place = Some((path, line));
            }
            if token.starts_line() && token.flags & Token::FOLLOWS_SPACE != 0 {
                text += "  ";
            }
        } else if previous.is_some_and(|previous| needs_space(context, previous, token)) {
            text.push(' ');
        }
        text += if token.kind == TokenKind::Pragma { "#pragma" } else { spelling };
        is_in_pragma =
            token.kind == TokenKind::Pragma || is_in_pragma && token.kind != TokenKind::PragmaEnd;
        previous = Some(token);
    }
    if previous.is_some() {
        text.push('\n');
    }
    text
}

fn needs_space(context: &Context, left: Token, right: Token) -> bool {
    let before = left.spelling(&context.names);
    let after = right.spelling(&context.names);
    match after.chars().next() {
        None => false,
        Some(_) if right.follows_space() || left.kind == TokenKind::Pragma => true,
        Some(first) => {
            let joined = format!("{before}{first}");
            let is_prefix = left.kind == TokenKind::Identifier && matches!(first, '"' | '\'');
            is_prefix
                || matches!(&*joined, "//" | "/*" | "..")
                || single_token_kind(&joined).is_some()
        }
    }
}
