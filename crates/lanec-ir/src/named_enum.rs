//! Field-less enums that fit an immediate and have a name in the text form. The first variant is
//! the default.

macro_rules! named_enum {
    ($(#[$outer:meta])* $name:ident { $($(#[$inner:meta])* $variant:ident),* $(,)? }) => {
        $(#[$outer])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum $name { $($(#[$inner])* $variant),* }

        impl Default for $name {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl crate::text::Text for $name {
            fn print(&self, printer: &mut crate::text::Printer) {
                printer.write(self.name());
            }

            fn parse(parser: &mut crate::text::Parser) -> Result<Self, crate::ParseError> {
                parser.word_as(concat!("a variant of ", stringify!($name)), Self::from_name)
            }
        }

        impl $name {
            /// Every variant, indexed by `variant as usize`.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
            /// Every variant's name, in the same order.
            pub const NAMES: &[&str] = &[$(stringify!($variant)),*];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            pub fn from_name(name: &str) -> Option<Self> {
                Self::NAMES.iter().position(|known| *known == name).map(|index| Self::ALL[index])
            }

            pub fn from_index(index: u32) -> Option<Self> {
                Self::ALL.get(index as usize).copied()
            }
        }
    };
}
