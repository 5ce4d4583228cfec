//! The types of generated programs, and how each language spells them.

use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Language {
    Hlsl,
    OpenCl,
}

/// An integer or a vector of them. Floats live only inside expressions, where they stay exact.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Number {
    pub(crate) bits: u32,
    pub(crate) is_signed: bool,
    pub(crate) components: usize,
}

pub(crate) const UINT: Number = Number { bits: 32, is_signed: false, components: 1 };

#[derive(Clone, PartialEq)]
pub(crate) enum Type {
    Number(Number),
    /// Rows of `uint` vectors, in HLSL.
    Matrix(usize, usize),
    Array(Rc<Type>, usize),
    Struct(Rc<(String, Vec<Type>)>),
}

impl Number {
    pub(crate) fn with_components(self, components: usize) -> Number {
        Number { components, ..self }
    }

    /// The type in which its arithmetic wraps. C would promote a narrow scalar to `int`, which may not overflow.
    pub(crate) fn wrapping(self) -> Number {
        Number {
            is_signed: false,
            bits: if self.components == 1 { self.bits.max(32) } else { self.bits },
            ..self
        }
    }

    pub(crate) fn name(self, language: Language) -> String {
        let long = if language == Language::Hlsl { "int64_t" } else { "long" };
        let stem = ["char", "short", "int", long][self.bits.ilog2() as usize - 3];
        format!(
            "{}{stem}{}",
            if self.is_signed { "" } else { "u" },
            components_suffix(self.components)
        )
    }
}

pub(crate) fn components_suffix(components: usize) -> String {
    if components == 1 { String::new() } else { components.to_string() }
}

impl Type {
    pub(crate) fn declare(&self, name: &str, language: Language) -> String {
        match self {
            Type::Number(number) => format!("{} {name}", number.name(language)),
            Type::Matrix(rows, columns) => format!("uint{rows}x{columns} {name}"),
            Type::Array(element, length) => element.declare(&format!("{name}[{length}]"), language),
            Type::Struct(record) => format!("{} {name}", record.0),
        }
    }

    pub(crate) fn holds_array_of_matrices(&self) -> bool {
        match self {
            Type::Number(_) | Type::Matrix(..) => false,
            Type::Array(element, _) => {
                matches!(**element, Type::Matrix(..)) || element.holds_array_of_matrices()
            }
            Type::Struct(record) => record.1.iter().any(Type::holds_array_of_matrices),
        }
    }

    /// Each number in `path`, which has this type.
    pub(crate) fn leaves(&self, path: &str) -> Vec<(String, Number)> {
        let elements = |element: &Type, count| {
            (0..count).flat_map(|at| element.leaves(&format!("{path}[{at}]"))).collect()
        };
        match self {
            Type::Number(number) => vec![(path.into(), *number)],
            Type::Matrix(rows, columns) => {
                elements(&Type::Number(UINT.with_components(*columns)), *rows)
            }
            Type::Array(element, length) => elements(element, *length),
            Type::Struct(record) => record
                .1
                .iter()
                .enumerate()
                .flat_map(|(at, field)| field.leaves(&format!("{path}.m{at}")))
                .collect(),
        }
    }
}
