//! What the caller decides about debug information.

use lanec_source::{DebugSources, SourceMap, replace_prefix};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub is_on: bool,
    /// Whether SPIR-V holds the text of the source. Debug information for Direct3D always does.
    pub has_text: bool,
    /// Whether SPIR-V for Vulkan describes scopes, inlined calls and variables, and not only lines.
    pub has_variables: bool,
    /// `-Zs`: Direct3D's debug information holds only the sources and the flags.
    pub is_slim: bool,
    /// `-Zss`, or its opposite `-Zsb`: whether the shader's hash covers the source too.
    pub hashes_source: bool,
    /// `-Fd`
    pub pdb_path: Option<String>,
    /// `-fdebug-prefix-map`: each start of a path, with what replaces it.
    pub path_prefixes: Vec<(String, String)>,
    /// DXC's flags as they were given, with which a debugger can compile the source again. Each
    /// has a name without its dash, and a value. Either may be empty.
    pub arguments: Vec<(String, String)>,
}

impl Options {
    /// The files as debug information names them, if it is wanted.
    pub fn sources<'a>(&self, map: &'a SourceMap) -> Option<DebugSources<'a>> {
        self.is_on.then(|| DebugSources::new(map, &self.path_prefixes))
    }

    /// The path of the PDB, unless its name is to come from the hash.
    pub fn pdb_file(&self) -> Option<&str> {
        self.pdb_path.as_deref().filter(|path| !path.ends_with(['/', '\\']))
    }

    /// The arguments with their paths mapped, and without the flag that maps them.
    pub fn mapped_arguments(&self) -> Vec<(String, String)> {
        let kept =
            self.arguments.iter().filter(|(name, _)| !name.starts_with("fdebug-prefix-map="));
        let mapped = kept.map(|(name, value)| {
            let is_path = matches!(name.as_str(), "" | "I" | "MF") || name.starts_with('F');
            let prefixes = if is_path { &self.path_prefixes[..] } else { &[] };
            (name.clone(), replace_prefix(value, prefixes))
        });
        mapped.collect()
    }
}

/// Spells pairs of a flag's name and its value as the arguments of a command.
pub fn command_line<'a>(
    pairs: impl IntoIterator<Item = &'a (String, String)>,
) -> impl Iterator<Item = String> {
    pairs.into_iter().flat_map(|(name, value)| {
        let flag = (!name.is_empty()).then(|| format!("-{name}"));
        flag.into_iter().chain((!value.is_empty()).then(|| value.clone()))
    })
}
