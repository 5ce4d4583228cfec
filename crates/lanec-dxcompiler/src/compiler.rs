//! `IDxcCompiler`, `IDxcCompiler2` and `IDxcCompiler3`.

use std::path::Path;
use std::ptr::NonNull;
use std::sync::Arc;

use lanec::dxc::{Invocation, Role, dependency_rule};
use lanec::{Diagnostic, Emit, Error, Output, Part, Source};
use widestring::WideChar;

use crate::arguments::{self, Define};
use crate::blob::Blob;
use crate::com::{self, AnyBlob, AnyIncludeHandler, Array, Buffer, Com, HResult, Interface, Out};
use crate::com::{Status, WideText, interface};
use crate::ids::Guid;
use crate::includes::HandlerFiles;
use crate::result::{Outcome, OutputKind};
use crate::version::with_version;
use crate::{shared_compiler, text};

/// What DXC calls a source that has no name.
const NAMELESS_SOURCE: &str = "hlsl.hlsl";

const PARTS: [(Part, OutputKind); 4] = [
    (Part::Pdb, OutputKind::Pdb),
    (Part::Hash, OutputKind::Hash),
    (Part::Reflection, OutputKind::Reflection),
    (Part::RootSignature, OutputKind::RootSignature),
];

pub(crate) struct Compiler(Arc<lanec::Compiler>);

static INTERFACES: [Interface<Compiler>; 4] = with_version![
    interface!([COMPILER_3] Compiler::compile_buffer, Compiler::disassemble_buffer),
    interface!([COMPILER, COMPILER_2]
        Compiler::compile_blob,
        Compiler::preprocess_blob,
        Compiler::disassemble_blob,
        Compiler::compile_with_debug,
    ),
];

/// A source as the caller gives it.
struct Input<'a> {
    bytes: &'a [u8],
    code_page: u32,
    /// The older interfaces give the name apart from the arguments.
    name: Option<String>,
    handler: Option<&'a AnyIncludeHandler>,
    /// A caller that has no way to get a PDB gets its debug information in the container.
    takes_pdb: bool,
}

impl<'a> Input<'a> {
    fn of_blob(
        blob: Option<&'a AnyBlob>,
        name: WideText,
        handler: Option<&'a AnyIncludeHandler>,
    ) -> Status<Self> {
        let blob = blob.ok_or(HResult::INVALID_ARGUMENT)?;
        let name = name.optional().filter(|name| !name.is_empty());
        Ok(Input {
            bytes: blob.bytes(),
            code_page: blob.code_page(),
            name,
            handler,
            takes_pdb: false,
        })
    }
}

#[expect(clippy::too_many_arguments, reason = "the interfaces dictate the parameters")]
impl Compiler {
    pub(crate) fn create() -> Com {
        com::create(&INTERFACES, Compiler(shared_compiler::get()))
    }

    fn run(&self, input: &Input, arguments: &[String]) -> Status<Outcome> {
        let text = text::decode(input.bytes, input.code_page)?;
        let outcome = Invocation::parse(arguments).and_then(|invocation| {
            let invocation = PARTS
                .iter()
                .map(|pair| pair.0)
                .filter(|&part| part != Part::Pdb || input.takes_pdb)
                .fold(invocation, Invocation::part);
            let name = input.name.as_deref().or(invocation.input()?).unwrap_or(NAMELESS_SOURCE);
            let files = HandlerFiles(input.handler);
            let source = Source::new(name, &*text).files(&files);
            let (emit, primary) = match () {
                _ if invocation.has(Role::Preprocess) => {
                    (Emit::Preprocessed, OutputKind::Preprocessed)
                }
                _ if invocation.wants_dependencies() => (Emit::Preprocessed, OutputKind::Text),
                _ => (Emit::Binary, OutputKind::Object),
            };
            match invocation.compile(&self.0, &source, emit) {
                Ok(output) => success(&invocation, name, primary, output),
                Err(error) => Ok(outcome(&invocation, HResult::FAIL, primary, error.diagnostics())
                    .with(primary, Blob::binary([]), None)),
            }
        });
        let refusal = |error| Outcome::failure(HResult::INVALID_ARGUMENT, error);
        Ok(outcome.unwrap_or_else(refusal))
    }

    fn compile_buffer(
        &self,
        source: Option<&Buffer>,
        arguments: Array<WideText>,
        argument_count: u32,
        handler: Option<&AnyIncludeHandler>,
        id: Option<&Guid>,
        result: Out<Option<Com>>,
    ) -> Status {
        result.fill(|| {
            let source = source.ok_or(HResult::INVALID_ARGUMENT)?;
            let input = Input {
                bytes: source.bytes()?,
                code_page: source.code_page,
                name: None,
                handler,
                takes_pdb: true,
            };
            // SAFETY: the count belongs to the array.
            let arguments = arguments::strings(unsafe { arguments.first(argument_count) }?)?;
            self.run(&input, &arguments)?.into_object().query(id)
        })
    }

    fn compile_blob(
        &self,
        source: Option<&AnyBlob>,
        name: WideText,
        entry_point: WideText,
        profile: WideText,
        arguments: Array<WideText>,
        argument_count: u32,
        defines: Array<Define>,
        define_count: u32,
        handler: Option<&AnyIncludeHandler>,
        result: Out<Option<Com>>,
    ) -> Status {
        self.compile_with_debug(
            source,
            name,
            entry_point,
            profile,
            arguments,
            argument_count,
            defines,
            define_count,
            handler,
            result,
            Out::UNWANTED,
            Out::UNWANTED,
        )
    }

    fn compile_with_debug(
        &self,
        source: Option<&AnyBlob>,
        name: WideText,
        entry_point: WideText,
        profile: WideText,
        arguments: Array<WideText>,
        argument_count: u32,
        defines: Array<Define>,
        define_count: u32,
        handler: Option<&AnyIncludeHandler>,
        result: Out<Option<Com>>,
        debug_name: Out<Option<NonNull<WideChar>>>,
        debug_blob: Out<Option<Com>>,
    ) -> Status {
        let takes_pdb = debug_blob.is_wanted();
        let mut pdb = None;
        let mut pdb_name = None;
        let status = result.fill(|| {
            // SAFETY: each count belongs to its array.
            let (arguments, defines) =
                unsafe { (arguments.first(argument_count)?, defines.first(define_count)?) };
            let (entry_point, profile) = (entry_point.optional(), Some(profile.required()?));
            let line = arguments::command_line(entry_point, profile, arguments, defines)?;
            let outcome =
                self.run(&Input { takes_pdb, ..Input::of_blob(source, name, handler)? }, &line)?;
            if let Some((blob, name)) = outcome.named_output(OutputKind::Pdb) {
                let name = name.filter(|_| debug_name.is_wanted());
                pdb_name = name.map(com::allocate_wide_string).transpose()?;
                pdb = Some(blob);
            }
            Ok(outcome.into_object())
        });
        debug_name.offer(pdb_name);
        debug_blob.offer(pdb);
        status
    }

    fn preprocess_blob(
        &self,
        source: Option<&AnyBlob>,
        name: WideText,
        arguments: Array<WideText>,
        argument_count: u32,
        defines: Array<Define>,
        define_count: u32,
        handler: Option<&AnyIncludeHandler>,
        result: Out<Option<Com>>,
    ) -> Status {
        result.fill(|| {
            // SAFETY: each count belongs to its array.
            let (arguments, defines) =
                unsafe { (arguments.first(argument_count)?, defines.first(define_count)?) };
            let mut line = arguments::command_line(None, None, arguments, defines)?;
            line.push("-P".into());
            Ok(self.run(&Input::of_blob(source, name, handler)?, &line)?.into_object())
        })
    }

    fn disassemble_buffer(
        &self,
        object: Option<&Buffer>,
        id: Option<&Guid>,
        result: Out<Option<Com>>,
    ) -> Status {
        result.fill(|| {
            let kind = OutputKind::Disassembly;
            let outcome =
                match lanec::disassemble(object.ok_or(HResult::INVALID_ARGUMENT)?.bytes()?) {
                    Ok(text) => Outcome::new(HResult::OK, kind).with(kind, Blob::utf8(&text), None),
                    Err(error) => Outcome::failure(HResult::INVALID_CONTAINER, error),
                };
            outcome.into_object().query(id)
        })
    }

    fn disassemble_blob(&self, object: Option<&AnyBlob>, text: Out<Option<Com>>) -> Status {
        text.fill(|| {
            let text = lanec::disassemble(object.ok_or(HResult::INVALID_ARGUMENT)?.bytes());
            Ok(Blob::utf8(&text.map_err(|_| HResult::INVALID_CONTAINER)?))
        })
    }
}

fn text_blob(invocation: &Invocation, text: &str) -> Com {
    if invocation.wants_wide_text() { Blob::wide(text) } else { Blob::utf8(text) }
}

/// Every compilation has its messages as an output, even if there are none.
fn outcome(
    invocation: &Invocation,
    status: HResult,
    primary: OutputKind,
    diagnostics: &[Diagnostic],
) -> Outcome {
    let messages: String = diagnostics.iter().map(Diagnostic::rendered).collect();
    let messages = text_blob(invocation, &messages);
    Outcome::new(status, primary).with(OutputKind::Errors, messages, invocation.value(Role::Errors))
}

fn success(
    invocation: &Invocation,
    source_name: &str,
    primary: OutputKind,
    output: Output,
) -> Result<Outcome, Error> {
    let remarks = text_blob(invocation, &invocation.opened_files(&output));
    let mut outcome = outcome(invocation, HResult::OK, primary, output.diagnostics());
    outcome = outcome.with(OutputKind::Remarks, remarks, None);
    for (part, kind) in PARTS {
        if let Some(bytes) = output.part(part) {
            let name = match part {
                Part::Pdb => invocation.pdb_name(&output),
                _ => invocation.value(Role::Part(part)).map(String::from),
            };
            outcome = outcome.with(kind, Blob::binary(bytes), name.as_deref());
        }
    }
    let object_name = invocation.value(Role::Object);
    let (blob, name) = match primary {
        OutputKind::Preprocessed => (
            text_blob(invocation, &String::from_utf8_lossy(output.bytes())),
            invocation.value(Role::PreprocessedFile),
        ),
        OutputKind::Text => {
            let product = Path::new(object_name.unwrap_or(source_name));
            (text_blob(invocation, &dependency_rule(product, output.files_read())?), object_name)
        }
        _ => (Blob::binary(output.into_bytes()), object_name),
    };
    Ok(outcome.with(primary, blob, name))
}
