//! What the command line and the language tell the preprocessor.

use std::borrow::Cow;
use std::path::PathBuf;

use crate::Cache;

/// A `-D` or `-U` option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroOption {
    /// `NAME`, which is then 1, or `NAME=body`, or `NAME(parameters)=body`.
    Define(String),
    Undefine(String),
}

/// The definition of a macro that a language or target provides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Predefined {
    Object(Cow<'static, str>),
    /// `parameters` is the text between the parentheses.
    Function {
        parameters: &'static str,
        body: &'static str,
    },
}

/// Finds a predefined macro by name.
pub type PredefinedLookup<'a> = &'a dyn Fn(&str) -> Option<Predefined>;

#[derive(Clone, Copy, Default)]
pub struct PreprocessOptions<'a> {
    /// Applied in order, after the predefined macros.
    pub macros: &'a [MacroOption],
    /// The `-I` folders, in the order searched.
    pub include_folders: &'a [PathBuf],
    /// The `-include` files, which are read in order before the source.
    pub first_includes: &'a [String],
    /// The names and the texts of the headers that come with the language. A file of the same name
    /// is found first.
    pub builtin_headers: &'a [(&'a str, &'a str)],
    pub ignores_line_directives: bool,
    pub predefined: Option<PredefinedLookup<'a>>,
    /// Answers `__has_attribute`, `__has_builtin`, `__has_feature` and their kin, given that word
    /// and its operand. Without it they are all 0.
    pub has_feature: Option<FeatureTest<'a>>,
    /// Whether `true` is 1 in `#if`, as in C++ and HLSL.
    pub boolean_literals: bool,
    /// Whether the operands of `##` are expanded first, as FXC does (`-flegacy-macro-expansion`).
    pub expand_before_pasting: bool,
    /// Names to expand as they stand at the end of the source.
    pub epilogue: &'a [Option<&'a str>],
    /// Where to find and keep what the text between directives expands to.
    pub cache: Option<&'a Cache>,
}

type FeatureTest<'a> = &'a dyn Fn(&str, &str) -> bool;
