//! The names of a library's ray-tracing shaders, which are mangled as Visual C++ would.
//!
//! The runtime takes the plain name too, but reflection gives only this one, and engines parse it.

use lanec_ir::StructType;

/// A digit stands for a name that has been spelt before, so only the first ten are remembered.
const MOST_REMEMBERED: usize = 10;

/// Mangles a function that gives nothing, and takes these structs by value.
pub(crate) fn mangle(function: &str, parameters: &[&StructType]) -> String {
    let mut known = Vec::new();
    let mut text = format!("\x01?{}YAX", path(std::iter::once(function), &mut known));
    for parameter in parameters {
        let scopes = parameter.qualifier.rsplit("::").filter(|scope| !scope.is_empty());
        text += &format!("U{}", path([&*parameter.name].into_iter().chain(scopes), &mut known));
    }
    text + if parameters.is_empty() { "XZ" } else { "@Z" }
}

/// Spells a name and then the scopes around it, from the innermost outwards.
fn path<'a>(names: impl Iterator<Item = &'a str>, known: &mut Vec<&'a str>) -> String {
    let spell = |name| match known.iter().take(MOST_REMEMBERED).position(|&known| known == name) {
        Some(position) => position.to_string(),
        None => {
            known.push(name);
            format!("{name}@")
        }
    };
    names.map(spell).collect::<String>() + "@"
}

/// Gives the plain name of a function, whether or not it is mangled.
pub(crate) fn plain(name: &str) -> &str {
    name.strip_prefix("\x01?").and_then(|rest| rest.split('@').next()).unwrap_or(name)
}
