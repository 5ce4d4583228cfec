//! What the caller decides about debug information.

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub is_on: bool,
    /// Whether SPIR-V holds the text of the source. Debug information for Direct3D always does.
    pub has_text: bool,
    /// Whether SPIR-V for Vulkan describes scopes, inlined calls and variables, and not only lines.
    pub has_variables: bool,
    /// `-fdebug-prefix-map`: each start of a path, with what replaces it.
    pub path_prefixes: Vec<(String, String)>,
    /// DXC's flags as they were given, with which a debugger can compile the source again.
    pub arguments: Vec<String>,
}
