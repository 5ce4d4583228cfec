//! Preprocessing tokens, which are also what the parsers read.

use crate::{Interner, Span, Symbol};

macro_rules! token_kinds {
    ($($name:ident $spelling:literal)*) => {
        /// The class of a token. Keywords are identifiers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum TokenKind {
            Identifier,
            /// A preprocessing number, not yet checked.
            Number,
            /// A character literal, with its quotes and prefix.
            Char,
            /// A string literal, with its quotes and prefix.
            String,
            /// A stray character, or a literal without its closing quote.
            Unknown,
            /// Opens a pragma that is left to the parser. Its words follow as tokens, up to
            /// `PragmaEnd`.
            Pragma,
            PragmaEnd,
            End,
            $(#[doc = concat!("`", $spelling, "`")] $name,)*
        }

        impl TokenKind {
            /// How a punctuator is written.
            pub fn punctuation(self) -> Option<&'static str> {
                match self {
                    $(TokenKind::$name => Some($spelling),)*
                    _ => None,
                }
            }
        }
    };
}

token_kinds! {
    OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
    Comma "," Semicolon ";" Colon ":" ColonColon "::" Question "?" Dot "." Ellipsis "..." Arrow "->"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" PlusPlus "++" MinusMinus "--"
    Ampersand "&" Pipe "|" Caret "^" Tilde "~" ShiftLeft "<<" ShiftRight ">>"
    Bang "!" AmpersandAmpersand "&&" PipePipe "||"
    Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" EqualEqual "==" BangEqual "!="
    Equal "=" PlusEqual "+=" MinusEqual "-=" StarEqual "*=" SlashEqual "/=" PercentEqual "%="
    AmpersandEqual "&=" PipeEqual "|=" CaretEqual "^=" ShiftLeftEqual "<<=" ShiftRightEqual ">>="
    Hash "#" HashHash "##"
}

impl TokenKind {
    /// How tightly the token binds as one of C's binary operators: 1 for `||` up to 10 for `*`, or
    /// else 0.
    #[inline]
    pub fn precedence(self) -> u8 {
        use TokenKind::*;
        match self {
            Star | Slash | Percent => 10,
            Plus | Minus => 9,
            ShiftLeft | ShiftRight => 8,
            Less | Greater | LessEqual | GreaterEqual => 7,
            EqualEqual | BangEqual => 6,
            Ampersand => 5,
            Caret => 4,
            Pipe => 3,
            AmpersandAmpersand => 2,
            PipePipe => 1,
            _ => 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    /// The spelling; empty for punctuators.
    pub text: Symbol,
    pub span: Span,
    pub(crate) flags: u8,
}

const _: () = assert!(size_of::<Token>() == 16);

impl Token {
    pub(crate) const STARTS_LINE: u8 = 1;
    pub(crate) const FOLLOWS_SPACE: u8 = 2;
    pub(crate) const SPACING: u8 = Self::STARTS_LINE | Self::FOLLOWS_SPACE;
    /// Met during the expansion of the macro that it names, and so never expanded.
    pub(crate) const NEVER_EXPAND: u8 = 4;

    pub fn new(kind: TokenKind, text: Symbol, span: Span) -> Token {
        Token { kind, text, span, flags: 0 }
    }

    pub fn spelling(self, names: &Interner) -> &str {
        self.kind.punctuation().unwrap_or_else(|| names.resolve(self.text))
    }

    /// Whether white space, a comment or a line break comes before the token.
    pub fn follows_space(self) -> bool {
        self.flags & Self::SPACING != 0
    }

    pub(crate) fn starts_line(self) -> bool {
        self.flags & Self::STARTS_LINE != 0
    }

    pub(crate) fn copy_spacing(&mut self, from: Token) {
        self.flags = self.flags & !Self::SPACING | from.flags & Self::SPACING;
    }
}

/// The spellings of `tokens`, with one space wherever the source has any.
pub(crate) fn spell(tokens: &[Token], names: &Interner) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.follows_space() && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(token.spelling(names));
    }
    text
}

/// `text` as a string literal.
pub(crate) fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// The inside of a string literal, with `\"` and `\\` undone.
pub(crate) fn unquote(literal: &str) -> String {
    let inside =
        literal.split_once('"').and_then(|(_, rest)| rest.strip_suffix('"')).unwrap_or(literal);
    inside.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}
