//! C's operators.

use lanec_source::TokenKind;

/// A prefix operator that computes a value from a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Plus,
    Negate,
    /// `!`
    Not,
    /// `~`
    Complement,
}

/// `++` or `--`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StepOp {
    Increment,
    Decrement,
}

/// `&&` or `||`, which need not evaluate their right operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LogicalOp {
    And,
    Or,
}

macro_rules! binary_operators {
    ($($name:ident $token:ident $($assigning:ident)?,)*) => {
        /// An operator that computes a value from two values.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum BinaryOp {
            $($name,)*
        }

        impl BinaryOp {
            #[inline]
            pub(crate) fn from_token(token: TokenKind) -> Option<BinaryOp> {
                match token {
                    $(TokenKind::$token => Some(BinaryOp::$name),)*
                    _ => None,
                }
            }

            /// The operator that a compound assignment such as `+=` applies.
            #[inline]
            pub fn from_assignment_token(token: TokenKind) -> Option<BinaryOp> {
                match token {
                    $($(TokenKind::$assigning => Some(BinaryOp::$name),)?)*
                    _ => None,
                }
            }

            #[inline]
            pub fn token(self) -> TokenKind {
                match self {
                    $(BinaryOp::$name => TokenKind::$token,)*
                }
            }

            /// The token of the compound assignment, which comparisons lack.
            #[inline]
            fn assignment_token(self) -> Option<TokenKind> {
                match self {
                    $($(BinaryOp::$name => Some(TokenKind::$assigning),)?)*
                    _ => None,
                }
            }
        }
    };
}

binary_operators! {
    Add Plus PlusEqual,
    Subtract Minus MinusEqual,
    Multiply Star StarEqual,
    Divide Slash SlashEqual,
    Remainder Percent PercentEqual,
    ShiftLeft ShiftLeft ShiftLeftEqual,
    ShiftRight ShiftRight ShiftRightEqual,
    BitAnd Ampersand AmpersandEqual,
    BitOr Pipe PipeEqual,
    BitXor Caret CaretEqual,
    Less Less,
    LessEqual LessEqual,
    Greater Greater,
    GreaterEqual GreaterEqual,
    Equal EqualEqual,
    NotEqual BangEqual,
}

impl BinaryOp {
    pub fn spelling(self) -> &'static str {
        self.token().punctuation().unwrap_or_default()
    }

    #[inline]
    pub fn is_comparison(self) -> bool {
        self.assignment_token().is_none()
    }

    #[inline]
    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
    }

    /// Whether it is a shift, `&`, `|` or `^`, which take only integers.
    #[inline]
    pub fn is_bitwise(self) -> bool {
        self.is_shift() || matches!(self, BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor)
    }
}

impl UnaryOp {
    pub fn token(self) -> TokenKind {
        match self {
            UnaryOp::Plus => TokenKind::Plus,
            UnaryOp::Negate => TokenKind::Minus,
            UnaryOp::Not => TokenKind::Bang,
            UnaryOp::Complement => TokenKind::Tilde,
        }
    }

    pub fn spelling(self) -> &'static str {
        self.token().punctuation().unwrap_or_default()
    }
}
