//! `lanec run`

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lanec_run::ShaderDescription;

use super::arguments::SourceArguments;
use super::messages::Messages;
use super::outputs;
use crate::source::STANDARD_INPUT_NAME;
use crate::{Compiler, FileSystem, Files, Options, Source, Stage, Target};

const SPIRV_MAGIC: [u8; 4] = 0x0723_0203_u32.to_le_bytes();

#[derive(clap::Args)]
#[command(
    after_help = "A shader is SPIR-V, or a source to compile first.\n\nExample:\n  lanec run pipeline.yaml blur.hlsl"
)]
#[group(skip)]
pub(super) struct Arguments {
    #[command(flatten)]
    run: lanec_run::command::Arguments,
    #[command(flatten)]
    source: SourceArguments,
}

pub(super) fn run(arguments: Arguments) -> ExitCode {
    let pipeline = arguments.run.pipeline.clone();
    let inputs = RefCell::new(vec![if pipeline == Path::new("-") {
        STANDARD_INPUT_NAME.into()
    } else {
        pipeline
    }]);
    let write = |path: &Path, bytes: &[u8]| {
        outputs::check([path], &*inputs.borrow())
            .and_then(|()| outputs::write(path, bytes))
            .map_err(|error| error.diagnostics[0].message().to_owned())
    };
    let mut options = arguments.source.apply(Options::new(Target::VULKAN));
    if arguments.run.capture.is_some() {
        options = options.map(|mut options| {
            options.optimization.get_or_insert(0);
            options.debug_variables()
        });
    }
    match options {
        Ok(options) => lanec_run::command::run(
            arguments.run,
            &mut |path, shader| load(path, shader, options.clone(), &mut inputs.borrow_mut()),
            &write,
        ),
        Err(error) => Messages::default().finish(Err(error)),
    }
}

/// Adds the files that it reads to `inputs`.
fn load(
    path: &Path,
    shader: &ShaderDescription,
    options: Options,
    inputs: &mut Vec<PathBuf>,
) -> Result<Vec<u8>, String> {
    inputs.push(path.into());
    let bytes = FileSystem
        .read(path)
        .map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
    if bytes.starts_with(&SPIRV_MAGIC) {
        return Ok(bytes);
    }
    let options = match stage(shader.stage) {
        Some(stage) => options.entry(&shader.entry).stage(stage),
        None => options.library(true),
    };
    let outcome = Compiler::new()
        .with_reuse_limit(0)
        .compile(&Source::new(path, &bytes).files(&FileSystem), &options);
    let mut messages = Messages::default();
    match &outcome {
        Ok(output) => {
            messages.add_output(output);
            inputs.extend_from_slice(output.files_read());
        }
        Err(error) => messages.add(error.diagnostics()),
    }
    messages.show();
    outcome
        .map(|output| output.bytes)
        .map_err(|_| format!("{} is not SPIR-V, and does not compile", path.display()))
}

/// Gives `None` for the stages of ray tracing, which are compiled together as one library.
fn stage(described: lanec_run::Stage) -> Option<Stage> {
    use lanec_run::Stage::*;
    Some(match described {
        Compute => Stage::Compute,
        Vertex => Stage::Vertex,
        Hull => Stage::Hull,
        Domain => Stage::Domain,
        Geometry => Stage::Geometry,
        Pixel => Stage::Pixel,
        Amplification => Stage::Amplification,
        Mesh => Stage::Mesh,
        RayGeneration | Miss | ClosestHit | AnyHit | Intersection | Callable => return None,
    })
}
