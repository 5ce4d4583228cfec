//! One whole command line of DXC.

use lanec_source::Style;

use super::{Request, Role, apply};
use crate::ends::Ends;
use crate::{
    Compiler, Emit, Error, Language, Options, Output, Part, Source, Target, VulkanVersion,
};

/// All but the first are names for the encoding of `wchar_t`.
const ENCODINGS: [&str; 3] = ["utf8", "wide", if cfg!(windows) { "utf16" } else { "utf32" }];

/// A command line as DXC takes it, with DXC's defaults and its style of messages.
///
/// ```
/// use lanec::dxc::{Invocation, Role};
/// use lanec::{Compiler, Emit, Source};
///
/// let invocation = Invocation::parse(&["-T", "ps_6_0", "red.hlsl", "-Fo", "red.dxil"])?;
/// let text = "float4 main() : SV_Target { return float4(1, 0, 0, 1); }";
/// let source = Source::new(invocation.input()?.unwrap(), text);
/// let output = invocation.compile(&Compiler::new(), &source, Emit::Binary)?;
/// assert!(output.bytes().starts_with(b"DXBC"));
/// assert_eq!(invocation.value(Role::Object), Some("red.dxil"));
/// # Ok::<(), lanec::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Invocation {
    pub(crate) options: Options,
    requests: Vec<Request>,
}

impl Invocation {
    /// Reads the arguments, without the program's name.
    ///
    /// # Errors
    ///
    /// For a flag that is unknown, is not supported, or has a wrong value.
    pub fn parse(arguments: &[impl AsRef<str>]) -> Result<Invocation, Error> {
        let arguments: Vec<&str> = arguments.iter().map(AsRef::as_ref).collect();
        let mut options = Options::new(Target::Vulkan(VulkanVersion::V1_0))
            .language(Language::Hlsl)
            .entry("main");
        options.style = Style::Dxc;
        let mut requests = apply(&arguments, &mut options).map_err(Error::new)?;
        if !requests.iter().any(|request| request.role == Role::Spirv) {
            options.target = Target::Dxil;
        }
        for request in &requests {
            match request.role {
                Role::Reflection => options.reflect = true,
                Role::Part(_)
                | Role::SetRootSignature
                | Role::VerifyRootSignature
                | Role::ExtractRootSignature
                | Role::SetPrivate
                | Role::GetPrivate
                | Role::Recompile
                    if options.target != Target::Dxil =>
                {
                    let flag = &request.spelling;
                    return Err(Error::new(format!("`{flag}` cannot be used with `-spirv`")));
                }
                Role::Part(Part::Pdb) => {
                    options.debug.pdb_path = Some(request.value.clone());
                    options.parts.push(Part::Pdb);
                }
                Role::Part(part) => options.parts.push(part),
                Role::Encoding
                    if !ENCODINGS.iter().any(|it| it.eq_ignore_ascii_case(&request.value)) =>
                {
                    let value = &request.value;
                    return Err(Error::new(format!(
                        "`-encoding` takes `utf8` or `wide`, not `{value}`"
                    )));
                }
                _ => {}
            }
        }
        // The older form, `-P FILE`, names the output in the place of a second input.
        if requests.iter().filter(|request| request.role == Role::Input).count() == 2
            && let Some(flag) = requests.iter().position(|request| request.role == Role::Preprocess)
            && let Some(output) =
                requests.get_mut(flag + 1).filter(|request| request.role == Role::Input)
        {
            output.role = Role::PreprocessedFile;
        }
        Ok(Invocation { options, requests })
    }

    /// Asks for a part, whether or not a flag names a file for it.
    #[must_use]
    pub fn part(self, part: Part) -> Invocation {
        Invocation { options: self.options.part(part), ..self }
    }

    /// The value of the last argument with this role. It is empty for a flag that takes none.
    pub fn value(&self, role: Role) -> Option<&str> {
        let last = self.requests.iter().rfind(|request| request.role == role);
        last.map(|request| request.value.as_str())
    }

    /// Whether some argument has this role.
    pub fn has(&self, role: Role) -> bool {
        self.value(role).is_some()
    }

    /// Whether any of `-M`, `-MD` and `-MF` asks for the list of included files.
    pub fn wants_dependencies(&self) -> bool {
        let roles = [Role::ListDependencies, Role::WriteDependencies, Role::DependencyFile];
        roles.into_iter().any(|role| self.has(role))
    }

    /// Whether `-encoding` asks for text in `wchar_t`, and not in UTF-8.
    pub fn wants_wide_text(&self) -> bool {
        self.value(Role::Encoding).is_some_and(|name| !name.eq_ignore_ascii_case(ENCODINGS[0]))
    }

    /// The name of the source, if an argument gives one.
    ///
    /// # Errors
    ///
    /// If two different arguments are no flags, which most often means that a flag is misspelt.
    pub fn input(&self) -> Result<Option<&str>, Error> {
        let inputs = self.requests.iter().filter(|request| request.role == Role::Input);
        let mut inputs = inputs.map(|request| request.value.as_str());
        let first = inputs.next();
        match first.zip(inputs.find(|&other| Some(other) != first)) {
            Some((first, second)) => Err(Error::new(format!(
                "there must be one input, but neither `{first}` nor `{second}` is a known flag"
            ))),
            None => Ok(first),
        }
    }

    /// Compiles a source with these flags.
    ///
    /// # Errors
    ///
    /// As for [`Compiler::compile`], and if code is asked for without a profile.
    pub fn compile(
        &self,
        compiler: &Compiler,
        source: &Source,
        emit: Emit,
    ) -> Result<Output, Error> {
        let options = &self.options;
        let has_profile =
            options.stage.is_some() || options.is_library || options.is_root_signature;
        if emit != Emit::Preprocessed && !has_profile {
            return Err(Error::new("there is no target profile: give one, as in `-T cs_6_0`"));
        }
        compiler.compile_with(&Ends::SHADERS, source, &options.clone().emit(emit))
    }

    /// The name of the PDB that belongs to an output: that of `-Fd`, or else one from the hash.
    #[cfg(feature = "dxil")]
    pub fn pdb_name(&self, output: &Output) -> Option<String> {
        let given = self.options.debug.pdb_file().map(String::from);
        given.or_else(|| lanec_dxil::Container::parse(output.bytes()).ok()?.debug_name())
    }

    /// What `-H` prints for an output, which is nothing without that flag.
    pub fn opened_files(&self, output: &Output) -> String {
        let included = output.files_read().iter().skip(1).filter(|_| self.has(Role::ListIncludes));
        included.map(|file| format!("Opening file [{}]\n", file.display())).collect()
    }
}
