//! The parts of a ray-tracing pipeline that a library declares, as in
//! `TriangleHitGroup Name = { "", "shade" };`.
//!
//! No code can name one, so they are taken out before parsing. Each number in one may be any
//! constant expression, so it stays behind as a `static const` under a name that no source can
//! spell.

use std::borrow::Cow;

use lanec_ir::{Subobject, SubobjectKind};
use lanec_source::literal::parse_string;
use lanec_source::{Diagnostic, Interner, Symbol, Token, TokenKind, token_index};

use crate::lower::{Source, evaluate};

struct Form {
    name: &'static str,
    strings: usize,
    numbers: usize,
    make: fn(&[String], &[u32]) -> SubobjectKind,
}

const fn form(
    name: &'static str,
    [strings, numbers]: [usize; 2],
    make: fn(&[String], &[u32]) -> SubobjectKind,
) -> Form {
    Form { name, strings, numbers, make }
}

#[rustfmt::skip]
static FORMS: [Form; 9] = {
    use SubobjectKind::*;
    [
        form("StateObjectConfig", [0, 1], |_, n| StateConfig { flags: n[0] }),
        form("GlobalRootSignature", [1, 0], |s, _| RootSignature { is_local: false, text: s[0].clone() }),
        form("LocalRootSignature", [1, 0], |s, _| RootSignature { is_local: true, text: s[0].clone() }),
        form("SubobjectToExportsAssociation", [2, 0], |s, _| Association {
            subobject: s[0].clone(),
            exports: s[1].split(';').filter(|name| !name.is_empty()).map(String::from).collect(),
        }),
        form("RaytracingShaderConfig", [0, 2], |_, n| ShaderConfig { payload_bytes: n[0], attribute_bytes: n[1] }),
        form("RaytracingPipelineConfig", [0, 1], |_, n| PipelineConfig { depth: n[0], flags: None }),
        form("RaytracingPipelineConfig1", [0, 2], |_, n| PipelineConfig { depth: n[0], flags: Some(n[1]) }),
        form("TriangleHitGroup", [2, 0], |s, _| HitGroup {
            any_hit: s[0].clone(), closest_hit: s[1].clone(), intersection: None,
        }),
        form("ProceduralPrimitiveHitGroup", [3, 0], |s, _| HitGroup {
            any_hit: s[0].clone(), closest_hit: s[1].clone(), intersection: Some(s[2].clone()),
        }),
    ]
};

/// A subobject whose numbers are not yet known.
pub(crate) struct Declared {
    form: &'static Form,
    name: Token,
    strings: Vec<String>,
    constants: Vec<Symbol>,
}

/// The tokens that are left to parse, and what was taken.
type Separated<'t> = (Cow<'t, [Token]>, Vec<Declared>);

pub(crate) fn take<'t>(
    tokens: &'t [Token],
    names: &mut Interner,
) -> Result<Separated<'t>, Box<Diagnostic>> {
    let spelt: Vec<_> =
        FORMS.iter().filter_map(|form| Some((names.get(form.name)?, form))).collect();
    if spelt.is_empty() {
        return Ok((tokens.into(), Vec::new()));
    }
    let mut kept = Vec::with_capacity(tokens.len());
    let mut found = Vec::new();
    let mut rest = tokens;
    while let [first, others @ ..] = rest {
        let form = spelt.iter().find(|known| known.0 == first.text);
        rest = match form.zip(braced_initializer(others)) {
            Some((&(_, form), (name, fields, after))) => {
                found.push(declare(form, name, fields, names, &mut kept)?);
                after
            }
            None => {
                kept.push(*first);
                others
            }
        };
    }
    Ok((kept.into(), found))
}

/// `name "=" "{" fields "}" ";"`, and what follows it.
fn braced_initializer(tokens: &[Token]) -> Option<(Token, &[Token], &[Token])> {
    let [name, equals, brace, rest @ ..] = tokens else { return None };
    if name.kind != TokenKind::Identifier
        || [equals, brace].map(|it| it.kind.punctuation()) != ["=", "{"].map(Some)
    {
        return None;
    }
    let (inside, after) =
        rest.split_at(rest.iter().position(|token| token.kind == TokenKind::Semicolon)?);
    let (last, fields) = inside.split_last()?;
    (last.kind == TokenKind::CloseBrace).then(|| (*name, fields, &after[1..]))
}

fn declare(
    form: &'static Form,
    name: Token,
    fields: &[Token],
    names: &mut Interner,
    kept: &mut Vec<Token>,
) -> Result<Declared, Box<Diagnostic>> {
    let mut declared = Declared { form, name, strings: Vec::new(), constants: Vec::new() };
    let mut depth = 0;
    let fields = fields.split(|token| {
        depth += i32::from(token.kind == TokenKind::OpenParen)
            - i32::from(token.kind == TokenKind::CloseParen);
        depth == 0 && token.kind == TokenKind::Comma
    });
    for field in fields.filter(|field| !field.is_empty()) {
        if let Some(text) = joined_strings(field, names) {
            declared.strings.push(text);
            continue;
        }
        let found_at = token_index(field[0].span.start).unwrap_or_default();
        let constant = names.intern(&format!("{}.{}", name.spelling(names), found_at));
        let words = ["static", "const", "uint"]
            .map(|word| names.intern(word))
            .into_iter()
            .chain([constant]);
        kept.extend(words.map(|word| Token::new(TokenKind::Identifier, word, field[0].span)));
        let [equals, end] = [TokenKind::Equal, TokenKind::Semicolon]
            .map(|it| Token::new(it, Symbol::EMPTY, name.span));
        kept.extend([&[equals], field, &[end]].concat());
        declared.constants.push(constant);
    }
    if (declared.strings.len(), declared.constants.len()) != (form.strings, form.numbers) {
        let (count, what) =
            if form.strings > 0 { (form.strings, "string") } else { (form.numbers, "number") };
        let plural = if count == 1 { "" } else { "s" };
        return Err(Diagnostic::error(
            name.span,
            format!("a `{}` holds {count} {what}{plural}", form.name),
        )
        .into());
    }
    Ok(declared)
}

fn joined_strings(tokens: &[Token], names: &Interner) -> Option<String> {
    let string = |token: &Token| {
        (token.kind == TokenKind::String).then(|| parse_string(token.spelling(names)).ok())?
    };
    let pieces: Vec<_> = tokens.iter().map(string).collect::<Option<_>>()?;
    Some(String::from_utf8_lossy(&pieces.concat()).into_owned())
}

impl Declared {
    pub(crate) fn finish(&self, source: Source) -> Result<Subobject, Vec<Diagnostic>> {
        let program = source.program;
        let span = self.name.span;
        let number = |&constant: &Symbol| {
            let variable = program
                .globals
                .iter()
                .map(|&id| &program.variables[id])
                .find(|it| it.name == constant)?;
            Some(evaluate(source, variable.initializer.filter(|_| variable.is_known)?)?.bits as u32)
        };
        let numbers: Option<Vec<u32>> = self.constants.iter().map(number).collect();
        let numbers = numbers.ok_or_else(|| {
            vec![Diagnostic::error(span, "a subobject is global, and its numbers are constants")]
        })?;
        let name = self.name.spelling(source.names).to_owned();
        Ok(Subobject { name, kind: (self.form.make)(&self.strings, &numbers), span })
    }
}
