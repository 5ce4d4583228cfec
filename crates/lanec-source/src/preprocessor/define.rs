//! `#define` and `#undef`. A body is analysed once, here, so that each expansion is a plain walk.

use xxhash_rust::xxh3::xxh3_64;

use super::include::COMMAND_LINE;
use super::macros::{Binding, Macro, Parameter, Piece, Role};
use super::{MacroOption, Preprocessor, Result};
use crate::{Diagnostic, Span, Token, TokenKind};

/// A fault in a definition: where, and what.
type Checked<T> = std::result::Result<T, (Span, &'static str)>;

impl Preprocessor<'_> {
    pub(super) fn define_command_line_macros(&mut self) -> Result<()> {
        for option in self.options.macros {
            let line = match option {
                MacroOption::Define(text) => {
                    let (name, body) = text.split_once('=').unwrap_or((text, "1"));
                    format!("#define {name} {body}")
                }
                MacroOption::Undefine(name) => format!("#undef {name}"),
            };
            self.obey_generated_directive(COMMAND_LINE, &line)?;
        }
        Ok(())
    }

    pub(super) fn undefine(&mut self) {
        if let Some(name) = self.macro_name() {
            self.macros.bindings[name.text] = Binding::Undefined;
            self.expect_end_of_directive();
        }
    }

    pub(super) fn define(&mut self) -> Result<()> {
        let Some(name) = self.macro_name() else { return Ok(()) };
        let previous = self.binding(name.text)?;
        let first_parameter = self.macros.parameters.len();
        let definition = self.definition(name);
        for parameter in &self.macros.parameters[first_parameter..] {
            self.macros.parameter_positions[parameter.name] = None;
        }
        match definition {
            Ok(definition) => self.bind(definition, previous),
            Err((span, message)) => self.error(span, message),
        }
        Ok(())
    }

    pub(super) fn macro_name(&mut self) -> Option<Token> {
        let name = self.next_in_line();
        if name.kind != TokenKind::Identifier {
            self.error(name.span, "expected a macro name");
        }
        (name.kind == TokenKind::Identifier).then_some(name)
    }

    fn bind(&mut self, definition: Macro, previous: Binding) {
        let name = definition.name;
        let id = self.macros.definitions.push(definition);
        self.macros.bindings[name.text] = Binding::Macro(id);
        let earlier = match previous {
            Binding::Macro(old) if !self.macros.are_alike(old, id) => {
                self.macros.definitions[old].name.span
            }
            Binding::Builtin(_) => Span::NONE,
            _ => return,
        };
        let message = format!("macro `{}` is redefined", self.spelling(name));
        let warning = Diagnostic::warning("macro-redefined", name.span, message);
        self.report(warning.with_label(earlier, "the previous definition is here"));
    }

    fn definition(&mut self, name: Token) -> Checked<Macro> {
        if self.spelling(name) == "defined" {
            return Err((name.span, "`defined` cannot be the name of a macro"));
        }
        let start = self.macros.pieces.len();
        let mut definition = Macro {
            name,
            parameters: None,
            is_variadic: false,
            body: 0..0,
            body_span: Span::NONE,
            digest: 0,
            is_active: false,
        };
        let mut first = self.next_in_line();
        if first.kind == TokenKind::OpenParen && !first.follows_space() {
            let first_parameter = self.macros.parameters.len();
            definition.is_variadic = self.parameter_list()?;
            definition.parameters = Some(first_parameter..self.macros.parameters.len());
            first = self.next_in_line();
        }
        first.flags = 0;
        self.replacement_list(&definition, first, false)?;
        definition.body = start..self.macros.pieces.len();
        if let Some(last) = self.macros.pieces[start..].last() {
            definition.body_span = first.span.to(last.token.span);
        }
        if self.options.cache.is_some() {
            definition.digest = xxh3_64(self.lexer.text_since(name.span.start));
        }
        if let Some(parameters) = &definition.parameters {
            let parameters = &mut self.macros.parameters[parameters.clone()];
            for piece in &self.macros.pieces[start..] {
                match piece.role {
                    Role::ExpandedArgument(position) => {
                        parameters[position as usize].is_expanded = true
                    }
                    Role::Optional(_) => parameters[parameters.len() - 1].is_expanded = true,
                    _ => {}
                }
            }
        }
        Ok(definition)
    }

    /// Reads parameters through the closing parenthesis, and returns whether the last is variadic.
    fn parameter_list(&mut self) -> Checked<bool> {
        let mut position = 0;
        loop {
            let token = self.next_in_line();
            let name = match token.kind {
                TokenKind::CloseParen if position == 0 => return Ok(false),
                TokenKind::Identifier => token.text,
                TokenKind::Ellipsis => self.context.names.intern("__VA_ARGS__"),
                _ => return Err((token.span, "expected the name of a macro parameter")),
            };
            if self.macros.parameter_positions[name].replace(position).is_some() {
                return Err((token.span, "the macro already has a parameter of this name"));
            }
            self.macros.parameters.push(Parameter { name, is_expanded: false });
            position += 1;
            let mut next =
                if token.kind == TokenKind::Ellipsis { token } else { self.next_in_line() };
            let is_variadic = next.kind == TokenKind::Ellipsis;
            if is_variadic {
                next = self.next_in_line();
            }
            match next.kind {
                TokenKind::CloseParen => return Ok(is_variadic),
                TokenKind::Comma if !is_variadic => {}
                _ => return Err((next.span, "expected `)` to close the macro's parameters")),
            }
        }
    }

    /// Reads pieces from `token` to the end of the line, or to the parenthesis that closes a
    /// `__VA_OPT__`.
    fn replacement_list(
        &mut self,
        definition: &Macro,
        mut token: Token,
        is_optional: bool,
    ) -> Checked<()> {
        let (mut depth, mut previous, mut paste) = (0, None, None);
        loop {
            match token.kind {
                TokenKind::End if is_optional => {
                    return Err((token.span, "expected `)` to close `__VA_OPT__`"));
                }
                TokenKind::End => break,
                TokenKind::CloseParen if is_optional && depth == 0 => break,
                TokenKind::HashHash => {
                    let left = previous.ok_or((token.span, "`##` needs a token before it"))?;
                    self.make_operand_of_paste(left);
                    paste = Some(token.span);
                }
                _ => {
                    depth += i32::from(token.kind == TokenKind::OpenParen);
                    depth -= i32::from(token.kind == TokenKind::CloseParen);
                    let index = self.macros.pieces.len();
                    self.piece(definition, token, is_optional)?;
                    if paste.take().is_some() {
                        self.macros.pieces[index].is_pasted = true;
                        self.make_operand_of_paste(index);
                    }
                    previous = Some(index);
                }
            }
            token = self.next_in_line();
        }
        paste.map_or(Ok(()), |span| Err((span, "`##` needs a token after it")))
    }

    fn piece(&mut self, definition: &Macro, first: Token, is_optional: bool) -> Checked<()> {
        let is_stringified = first.kind == TokenKind::Hash && definition.parameters.is_some();
        let mut token = if is_stringified { self.next_in_line() } else { first };
        token.copy_spacing(first);
        let opens_optional = definition.is_variadic && self.spelling(token) == "__VA_OPT__";
        let role = match self.macros.parameter_positions[token.text] {
            Some(position) if is_stringified => Role::WrittenArgument(position),
            Some(position) => Role::ExpandedArgument(position),
            None if is_stringified && !opens_optional => {
                return Err((first.span, "`#` needs a parameter after it"));
            }
            None => Role::Token,
        };
        let index = self.macros.pieces.len();
        self.macros.pieces.push(Piece { token, role, is_stringified, is_pasted: false });
        if opens_optional {
            if is_optional {
                return Err((token.span, "`__VA_OPT__` cannot be inside another"));
            } else if self.next_in_line().kind != TokenKind::OpenParen {
                return Err((token.span, "expected `(` after `__VA_OPT__`"));
            }
            let inside = self.next_in_line();
            self.replacement_list(definition, inside, true)?;
            self.macros.pieces[index].role =
                Role::Optional((self.macros.pieces.len() - index - 1) as u32);
        }
        Ok(())
    }

    fn make_operand_of_paste(&mut self, piece: usize) {
        let role = &mut self.macros.pieces[piece].role;
        if let Role::ExpandedArgument(position) = *role
            && !self.options.expand_before_pasting
        {
            *role = Role::WrittenArgument(position);
        }
    }
}
