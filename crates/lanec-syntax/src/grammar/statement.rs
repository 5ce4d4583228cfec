//! Statements.

use lanec_source::{Span, TokenKind};
use smallvec::SmallVec;

use super::{Grammar, conditional_expression, expression};
use crate::{ExprId, Keyword, Language, Parse, Stmt, StmtId, StmtKind};

type Attributes<'a, G> = <<G as Grammar<'a>>::Language as Language>::Attributes;
type Kind<'a, G> = Parse<StmtKind<<G as Grammar<'a>>::Language>>;

/// `"{" block-item* "}"`. An item with a syntax error is left out.
pub fn compound_statement<'a, G: Grammar<'a>>(parser: &mut G) -> Parse<StmtId> {
    let start = parser.cursor().span();
    let kind = block(parser)?;
    Ok(add_stmt(parser, kind, Default::default(), start))
}

/// One statement, as the body of a selection or loop. If it has labels, it becomes a block with
/// them.
pub fn statement<'a, G: Grammar<'a>>(parser: &mut G) -> Parse<StmtId> {
    let start = parser.cursor().span();
    let mut items = SmallVec::<[StmtId; 4]>::new();
    loop {
        let item = parser.scoped(block_item)?;
        items.push(item);
        if !matches!(
            parser.tree()[item].kind,
            StmtKind::Case(_) | StmtKind::Default | StmtKind::Label(_)
        ) {
            break;
        }
    }
    if let [only] = items[..] {
        return Ok(only);
    }
    let items = parser.tree().stmt_lists.add(&items);
    Ok(add_stmt(parser, StmtKind::Block(items), Default::default(), start))
}

fn block<'a, G: Grammar<'a>>(parser: &mut G) -> Kind<'a, G> {
    let mut items = SmallVec::<[StmtId; 8]>::new();
    parser.enclosed(TokenKind::OpenBrace, TokenKind::CloseBrace, |parser| {
        parser.enter_scope();
        parser.items_until_brace(|parser| block_item(parser).map(|item| items.push(item)));
        parser.leave_scope();
        Ok(())
    })?;
    Ok(StmtKind::Block(parser.tree().stmt_lists.add(&items)))
}

/// `attributes (label | declaration | statement)`
fn block_item<'a, G: Grammar<'a>>(parser: &mut G) -> Parse<StmtId> {
    parser.nested(|parser| {
        let attributes = parser.statement_attributes()?;
        let cursor = parser.cursor();
        let start = cursor.span();
        let kind = match (cursor.keyword(), cursor.kind()) {
            (Some(Keyword::SizeOf), _) => simple_statement(parser, attributes)?,
            (Some(keyword), _) => keyword_statement(parser, keyword)?,
            (None, TokenKind::OpenBrace) => block(parser)?,
            (None, TokenKind::Identifier) if cursor.peek(1).kind == TokenKind::Colon => {
                let name = cursor.expect_name()?;
                cursor.advance();
                StmtKind::Label(name)
            }
            _ => match parser.extension_statement()? {
                Some(extension) => StmtKind::Extension(extension),
                None => simple_statement(parser, attributes)?,
            },
        };
        Ok(add_stmt(parser, kind, attributes, start))
    })
}

/// `declaration | expression? ";"`
fn simple_statement<'a, G: Grammar<'a>>(
    parser: &mut G,
    attributes: Attributes<'a, G>,
) -> Kind<'a, G> {
    if parser.cursor().eat(TokenKind::Semicolon) {
        return Ok(StmtKind::Empty);
    } else if let Some(declaration) = parser.declaration(attributes)? {
        return Ok(StmtKind::Declaration(declaration));
    }
    let value = expression(parser)?;
    parser.cursor().expect_semicolon()?;
    Ok(StmtKind::Expr(value))
}

fn keyword_statement<'a, G: Grammar<'a>>(parser: &mut G, keyword: Keyword) -> Kind<'a, G> {
    let start = parser.cursor().advance().span;
    let kind = match keyword {
        Keyword::If => return parser.scoped(if_statement),
        Keyword::For => return parser.scoped(for_statement),
        Keyword::While => {
            return tested_statement(parser, |condition, body| StmtKind::While { condition, body });
        }
        Keyword::Switch => {
            return tested_statement(parser, |selector, body| StmtKind::Switch { selector, body });
        }
        Keyword::Case => {
            let value = conditional_expression(parser)?;
            return parser.cursor().expect(TokenKind::Colon).map(|()| StmtKind::Case(value));
        }
        Keyword::Default => {
            return parser.cursor().expect(TokenKind::Colon).map(|()| StmtKind::Default);
        }
        Keyword::Else | Keyword::SizeOf => {
            return Err(parser.cursor().error(start, "this `else` has no `if`"));
        }
        Keyword::Do => {
            let body = statement(parser)?;
            if !parser.cursor().eat_keyword(Keyword::While) {
                return Err(parser.cursor().expected("`while`"));
            }
            StmtKind::DoWhile { body, condition: parser.parenthesized(expression)? }
        }
        Keyword::Break => StmtKind::Break,
        Keyword::Continue => StmtKind::Continue,
        Keyword::Goto => StmtKind::Goto(parser.cursor().expect_name()?),
        Keyword::Return => StmtKind::Return(unless_at(parser, TokenKind::Semicolon, expression)?),
    };
    parser.cursor().expect_semicolon()?;
    Ok(kind)
}

/// `"(" condition ")" statement`
fn tested_statement<'a, G: Grammar<'a>>(
    parser: &mut G,
    node: fn(ExprId, StmtId) -> StmtKind<G::Language>,
) -> Kind<'a, G> {
    parser.scoped(|parser| Ok(node(parser.parenthesized(G::condition)?, statement(parser)?)))
}

/// `"(" condition ")" statement ("else" statement)?`. A chain of `else if` is read by a loop, as it
/// can be long.
fn if_statement<'a, G: Grammar<'a>>(parser: &mut G) -> Kind<'a, G> {
    let condition = parser.parenthesized(G::condition)?;
    let then = statement(parser)?;
    let mut later_arms = SmallVec::<[(Span, ExprId, StmtId); 4]>::new();
    let mut otherwise = None;
    while otherwise.is_none() && parser.cursor().eat_keyword(Keyword::Else) {
        let start = parser.cursor().span();
        if parser.cursor().eat_keyword(Keyword::If) {
            let condition = parser.nested(|parser| parser.parenthesized(G::condition))?;
            later_arms.push((start, condition, statement(parser)?));
            parser.cursor().grow_chain()?;
        } else {
            otherwise = Some(statement(parser)?);
        }
    }
    for (start, condition, then) in later_arms.into_iter().rev() {
        otherwise = Some(add_stmt(
            parser,
            StmtKind::If { condition, then, otherwise },
            Default::default(),
            start,
        ));
    }
    Ok(StmtKind::If { condition, then, otherwise })
}

/// `"(" (declaration | expression? ";") condition? ";" expression? ")" statement`
fn for_statement<'a, G: Grammar<'a>>(parser: &mut G) -> Kind<'a, G> {
    let (init, condition, step) = parser.parenthesized(|parser| {
        let start = parser.cursor().span();
        let init = match simple_statement(parser, Default::default())? {
            StmtKind::Empty => None,
            kind => Some(add_stmt(parser, kind, Default::default(), start)),
        };
        let condition = unless_at(parser, TokenKind::Semicolon, G::condition)?;
        parser.cursor().expect(TokenKind::Semicolon)?;
        Ok((init, condition, unless_at(parser, TokenKind::CloseParen, expression)?))
    })?;
    Ok(StmtKind::For { init, condition, step, body: statement(parser)? })
}

fn unless_at<'a, G: Grammar<'a>>(
    parser: &mut G,
    end: TokenKind,
    rule: fn(&mut G) -> Parse<ExprId>,
) -> Parse<Option<ExprId>> {
    (!parser.cursor().at(end)).then(|| rule(parser)).transpose()
}

fn add_stmt<'a, G: Grammar<'a>>(
    parser: &mut G,
    kind: StmtKind<G::Language>,
    attributes: Attributes<'a, G>,
    start: Span,
) -> StmtId {
    let span = parser.cursor().span_from(start);
    parser.tree().stmts.push(Stmt { kind, attributes, span })
}
