//! Reads the names of a library's functions, which the front end has mangled as Visual C++ would.

/// Gives the plain name of a function, whether or not it is mangled.
pub(crate) fn plain(name: &str) -> &str {
    name.strip_prefix("\x01?").and_then(|rest| rest.split('@').next()).unwrap_or(name)
}
