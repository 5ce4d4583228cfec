//! DXC's command line, for programs that stand in for DXC.
//!
//! The flags that decide how to compile change the [`Options`]. Those about files become requests,
//! on which the `lanec dxc` command and `libdxcompiler` each act in their own way.

mod dependencies;
mod invocation;
mod table;
mod values;

use std::path::Path;

pub use lanec_options::debug::command_line;

pub use self::dependencies::dependency_rule;
pub use self::invocation::Invocation;
use self::table::FLAGS;
use crate::{Options, Part};

/// What an argument asks for, if it does not say how to compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// An argument that is no flag names the source.
    Input,
    /// `-Fo` names the file for the binary.
    Object,
    /// `-Fc` names the file for the assembly.
    Assembly,
    /// `-Fh` names the file for the binary as a C array.
    Header,
    /// `-Vn` names that array.
    HeaderVariable,
    /// `-Fe` names the file for errors and warnings.
    Errors,
    /// `-Fd`, `-Fre`, `-Frs` and `-Fsh` each name the file for a part.
    Part(Part),
    /// `--reflect` names the file for lanec's own reflection.
    Reflection,
    /// `-dumpbin` says that the input is a binary, and no source.
    DumpBinary,
    /// `-recompile` says that the input is a PDB, or a binary with one, whose sources are compiled.
    Recompile,
    /// `-setrootsignature` names a container whose root signature goes into the binary.
    SetRootSignature,
    /// `-verifyrootsignature` names one whose root signature must serve the binary.
    VerifyRootSignature,
    /// `-extractrootsignature` writes only the binary's root signature.
    ExtractRootSignature,
    /// `-setprivate` names a file that goes into the binary.
    SetPrivate,
    /// `-getprivate` names the file to which that comes out again.
    GetPrivate,
    /// `-P` stops after the preprocessor.
    Preprocess,
    /// `-Fi` names the file for the preprocessed source.
    PreprocessedFile,
    /// `-M` lists the files that the source includes, and compiles nothing.
    ListDependencies,
    /// `-MD` writes that list to a file.
    WriteDependencies,
    /// `-MF` names that file.
    DependencyFile,
    /// `-H` reports each file as it is opened.
    ListIncludes,
    /// `-encoding` names the encoding of outputs that are text.
    Encoding,
    /// `-spirv` chooses Vulkan as the target.
    Spirv,
    /// `-help` asks for the usage.
    Help,
    /// `--version` asks for the version.
    Version,
}

#[derive(Clone, Debug)]
pub(crate) struct Request {
    role: Role,
    pub(crate) spelling: String,
    /// The value is empty if the flag takes none.
    value: String,
}

impl Request {
    fn new(role: Role, spelling: &str, value: &str) -> Request {
        Request { role, spelling: spelling.into(), value: value.into() }
    }
}

/// How a flag takes its values.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ValueSyntax {
    Alone,
    /// The value is joined to the name or is the next argument, as in `-Dx` and `-D x`.
    Value,
    /// The value is always joined to the name, as in `-Wx` and `-name=x`.
    Joined,
    Separate(usize),
}

#[derive(Clone, Copy)]
enum Action {
    /// The function changes the options, or says what value it expected.
    Set(fn(&mut Options, &[&str]) -> Result<(), &'static str>),
    Request(Role),
    /// The flag is ignored, since it cannot change what the shader does or how it is bound.
    Harmless,
    Refuse,
}

struct Flag(&'static str, ValueSyntax, Action);

/// One flag with its values, or an input.
struct Argument<'a> {
    spelling: &'a str,
    flag: Option<&'static Flag>,
    /// What follows the flag's name in the same word.
    joined: &'a str,
    separate: &'a [&'a str],
}

impl<'a> Argument<'a> {
    /// Takes the next one from a command line.
    fn take(words: &mut &'a [&'a str]) -> Option<Result<Self, String>> {
        // Build scripts pass empty words for options that are not set.
        let &spelling = std::iter::from_fn(|| words.split_off_first()).find(|it| !it.is_empty())?;
        Some(recognise(spelling).and_then(|found| {
            let (flag, joined) = found.unzip();
            let count = match (flag.map(|flag| flag.1), joined) {
                (Some(ValueSyntax::Value), Some("")) => 1,
                (Some(ValueSyntax::Separate(count)), Some("")) => count,
                _ => 0,
            };
            let separate = words.split_off(..count).ok_or_else(|| {
                let wanted = if count == 1 { "a value".into() } else { format!("{count} values") };
                format!("`{spelling}` needs {wanted}")
            })?;
            Ok(Argument { spelling, flag, joined: joined.unwrap_or(spelling), separate })
        }))
    }

    fn values(&self) -> &[&'a str] {
        if self.separate.is_empty() { std::slice::from_ref(&self.joined) } else { self.separate }
    }

    /// As a PDB keeps it. Only the first value has the flag's name.
    fn pairs(&self) -> impl Iterator<Item = (String, String)> {
        self.values().iter().enumerate().map(|(index, &value)| match self.flag {
            Some(Flag(name, ValueSyntax::Joined, _)) => (format!("{name}{value}"), String::new()),
            Some(Flag(name, ..)) if index == 0 => ((*name).into(), value.into()),
            _ => (String::new(), value.into()),
        })
    }
}

/// Pairs each flag's name, without its dash, with its value, as a PDB keeps them. An input has no
/// name. A flag that is not known is taken to have no value.
pub fn argument_pairs(arguments: &[impl AsRef<str>]) -> Vec<(String, String)> {
    let arguments: Vec<&str> = arguments.iter().map(AsRef::as_ref).collect();
    let mut rest = &arguments[..];
    let mut pairs = Vec::new();
    while let Some(argument) = Argument::take(&mut rest) {
        let word = arguments[arguments.len() - rest.len() - 1];
        match argument {
            Ok(argument) => pairs.extend(argument.pairs()),
            Err(_) => pairs.push((word.trim_start_matches(['-', '/']).into(), String::new())),
        }
    }
    pairs
}

pub(crate) fn apply<'a>(
    mut words: &'a [&'a str],
    options: &mut Options,
) -> Result<Vec<Request>, String> {
    let mut requests = Vec::new();
    while let Some(argument) = Argument::take(&mut words).transpose()? {
        let Argument { spelling, joined, .. } = argument;
        let values = argument.values();

        let Some(Flag(name, _, action)) = argument.flag else {
            requests.push(Request::new(Role::Input, spelling, spelling));
            continue;
        };
        options.debug.arguments.extend(argument.pairs());
        options.narrow_flags.extend(table::reach(name).map(|reach| (format!("-{name}"), reach)));
        match *action {
            Action::Set(set) => set(options, values).map_err(|expected| {
                let flag = spelling[..spelling.len() - joined.len()].trim_end_matches(['=', ' ']);
                format!("`{flag}` takes {expected}, not `{}`", values.join(" "))
            })?,
            Action::Request(role) => requests.push(Request::new(role, spelling, values[0])),
            Action::Harmless => {}
            Action::Refuse => return Err(format!("`{spelling}` is not supported")),
        }
    }
    let has = |flag: &str| options.debug.arguments.iter().any(|pair| pair.0 == flag);
    let rivals = [("Zi", "Zs"), ("Zss", "Zsb"), ("Qsource_in_debug_module", "Zs")];
    match rivals.into_iter().find(|(first, second)| has(first) && has(second)) {
        Some((first, second)) => Err(format!("`-{first}` and `-{second}` cannot be used together")),
        None => Ok(requests),
    }
}

/// Finds the flag with the longest name that fits, and the text that follows that name. An argument
/// that is no flag gives `None`.
fn recognise(argument: &str) -> Result<Option<(&'static Flag, &str)>, String> {
    let Some(text) = ["--", "-", "/"]
        .iter()
        .find_map(|prefix| argument.strip_prefix(prefix))
        .filter(|text| !text.is_empty())
    else {
        return Ok(None);
    };
    let fitting = FLAGS.iter().filter_map(|flag @ Flag(name, shape, _)| {
        let rest = text.strip_prefix(name)?;
        // A flag and its one value may come as one argument, with spaces between them.
        match shape {
            ValueSyntax::Joined => Some((flag, rest)),
            ValueSyntax::Value => Some((flag, rest.trim_start_matches(' '))),
            ValueSyntax::Separate(1) if rest.starts_with(' ') => {
                Some((flag, rest.trim_start_matches(' ')))
            }
            ValueSyntax::Alone | ValueSyntax::Separate(_) => {
                rest.is_empty().then_some((flag, rest))
            }
        }
    });
    match fitting.min_by_key(|(_, rest)| rest.len()) {
        // A path such as `/Data/a.hlsl` is an input if the file exists, and not the flag `/D`.
        found if argument.starts_with('/') => Ok(found.filter(|_| !Path::new(argument).is_file())),
        Some(found) => Ok(Some(found)),
        None => {
            let name = text.split_inclusive('=').next().unwrap_or(text);
            let nearest = lanec_source::suggest(name, FLAGS.iter().map(|flag| flag.0));
            let advice =
                nearest.map(|name| format!(": did you mean `-{name}`?")).unwrap_or_default();
            Err(format!("unknown flag `{argument}`{advice}"))
        }
    }
}
