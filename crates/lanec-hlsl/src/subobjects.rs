//! Root signatures that a library declares, as in `GlobalRootSignature Name = { "CBV(b0)" };`. No code can name one, so
//! they are taken out before parsing.

use std::borrow::Cow;

use lanec_ir::NamedRootSignature;
use lanec_source::literal::parse_string;
use lanec_source::{Interner, Token, TokenKind};

pub(crate) fn take<'t>(tokens: &'t [Token], names: &Interner) -> (Cow<'t, [Token]>, Vec<NamedRootSignature>) {
    const TOKENS_BEFORE_TEXT: usize = 4;
    let (mut kept, mut found, mut next) = (Vec::new(), Vec::new(), 0);
    for (start, token) in tokens.iter().skip(TOKENS_BEFORE_TEXT).enumerate() {
        if token.kind == TokenKind::String
            && let Some((declared, length)) = declaration(&tokens[start..], names)
        {
            kept.extend_from_slice(&tokens[next..start]);
            next = start + length;
            found.push(declared);
        }
    }
    (if found.is_empty() { tokens.into() } else { [&kept, &tokens[next..]].concat().into() }, found)
}

/// With its number of tokens.
fn declaration(tokens: &[Token], names: &Interner) -> Option<(NamedRootSignature, usize)> {
    let [kind, name, equals, brace, rest @ ..] = tokens else { return None };
    let is_local =
        ["GlobalRootSignature", "LocalRootSignature"].iter().position(|&it| it == kind.spelling(names))? == 1;
    let (strings, end) = rest.split_at(rest.iter().position(|token| token.kind != TokenKind::String)?);
    let punctuation = [equals, brace, end.first()?, end.get(1)?].map(|token| token.kind.punctuation());
    if name.kind != TokenKind::Identifier || punctuation != ["=", "{", "}", ";"].map(Some) {
        return None;
    }
    let text: Vec<_> = strings.iter().map(|token| parse_string(token.spelling(names)).ok()).collect::<Option<_>>()?;
    let text = String::from_utf8_lossy(&text.concat()).into_owned();
    let declared = NamedRootSignature { name: name.spelling(names).to_owned(), is_local, text, span: name.span };
    Some((declared, tokens.len() - end.len() + 2))
}
