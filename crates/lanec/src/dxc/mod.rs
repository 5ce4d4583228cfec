//! Reads flags as DXC does. Those that decide how to compile change the options; those about files become requests.

mod table;
mod values;

use std::path::Path;

use self::table::FLAGS;
use crate::Options;

/// What only a command can act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Input,
    Object,
    Assembly,
    Header,
    HeaderVariable,
    Errors,
    Reflection,
    Preprocess,
    PreprocessedFile,
    /// Lists the dependencies, and compiles nothing.
    ListDependencies,
    WriteDependencies,
    DependencyFile,
    ListIncludes,
    Spirv,
    Help,
    Version,
}

#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command acts on requests"))]
pub(crate) struct Request<'a> {
    pub(crate) role: Role,
    pub(crate) spelling: &'a str,
    /// Empty if the flag takes none.
    pub(crate) value: &'a str,
}

/// How a flag takes its values.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Alone,
    /// `-Dx` or `-D x`
    Value,
    /// `-Wx` or `-name=x`
    Joined,
    Separate(usize),
}

#[derive(Clone, Copy)]
enum Action {
    /// Changes the options, or says what value it expected.
    Set(fn(&mut Options, &[&str]) -> Result<(), &'static str>),
    Request(Role),
    /// Cannot change what the shader does or how it is bound.
    Harmless,
    Refuse,
}

struct Flag(&'static str, Shape, Action);

pub(crate) fn apply<'a>(
    mut arguments: &[&'a str],
    options: &mut Options,
) -> Result<Vec<Request<'a>>, String> {
    let mut requests = Vec::new();
    while let Some(&spelling) = arguments.split_off_first() {
        // Build scripts pass these for options that are not set.
        if spelling.is_empty() {
            continue;
        }
        let Some((Flag(name, shape, action), joined)) = recognise(spelling)? else {
            requests.push(Request { role: Role::Input, spelling, value: spelling });
            continue;
        };
        let mut take = |count: usize| {
            let wanted = if count == 1 { "a value".into() } else { format!("{count} values") };
            arguments.split_off(..count).ok_or_else(|| format!("`{spelling}` needs {wanted}"))
        };
        let values = match shape {
            Shape::Value if joined.is_empty() => take(1)?,
            Shape::Separate(count) if joined.is_empty() => take(*count)?,
            _ => &[joined],
        };
        options.narrow_flags.extend(table::reach(name).map(|reach| (format!("-{name}"), reach)));
        match *action {
            Action::Set(set) => set(options, values).map_err(|expected| {
                let flag = spelling[..spelling.len() - joined.len()].trim_end_matches(['=', ' ']);
                format!("`{flag}` takes {expected}, not `{}`", values.join(" "))
            })?,
            Action::Request(role) => requests.push(Request { role, spelling, value: values[0] }),
            Action::Harmless => {}
            Action::Refuse => return Err(format!("`{spelling}` is not supported")),
        }
    }
    Ok(requests)
}

/// The flag with the longest name that fits, and what follows that name. `None` for an input.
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
            Shape::Joined => Some((flag, rest)),
            Shape::Value => Some((flag, rest.trim_start_matches(' '))),
            Shape::Separate(1) if rest.starts_with(' ') => {
                Some((flag, rest.trim_start_matches(' ')))
            }
            Shape::Alone | Shape::Separate(_) => rest.is_empty().then_some((flag, rest)),
        }
    });
    match fitting.min_by_key(|(_, rest)| rest.len()) {
        // `/Data/a.hlsl` is no `/D`.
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
