//! Code objects from our own back end. `lanec-rdna` makes the code, and this module makes what
//! surrounds it: the arguments, the descriptors, the metadata, the variables and the object.

mod arguments;
mod contents;
mod descriptor;
mod lines;
mod listing;
mod metadata;
mod object;
mod resources;
mod variables;

use lanec_ir::{EntryPoint, Module};
use lanec_rdna::{Kernel, Processor, Routine, Settings, lacks};
use lanec_source::{DebugSources, Diagnostic, Span};

use self::arguments::{Arguments, Passed};
use self::contents::Contents;
use crate::lower::{self, Dispatch};
use crate::{Emit, Options, Output, Statistics, WaveSize, abi, link};

/// A kernel that has been compiled.
struct Entry<'a> {
    point: &'a EntryPoint,
    arguments: &'a Arguments,
    kernel: &'a Kernel,
    routine: &'a Routine,
}

/// Compiles a module that has been optimised for [`crate::DESCRIPTION`]. It is changed on the way.
pub fn compile_natively(
    module: &mut Module,
    options: &Options,
    sources: Option<&DebugSources>,
) -> Result<Output, Vec<Diagnostic>> {
    let settings = settings(options).map_err(|what| vec![lacks(Span::NONE, what)])?;
    abi::check(module, &options.target)?;
    let print_formats = lower::lower(module, &options.target);
    let mut kernels = Vec::new();
    let mut arguments = Vec::new();
    for entry in &module.entry_points {
        let dispatch = Dispatch::new(Some(entry), &options.target);
        if let Some(problem) = abi::problem(entry, dispatch, options) {
            return Err(vec![Diagnostic::error(entry.span, problem)]);
        }
        let own = Arguments::new(module, entry);
        let parameters = own.list.iter().filter(|it| matches!(it.passed, Passed::Parameter(_)));
        kernels.push(Kernel {
            function: entry.function,
            parameter_offsets: parameters.map(|argument| argument.offset).collect(),
            hidden_offset: own.hidden_offset(),
            group_limit: dispatch.group_limit as u32,
            limits: entry.modes.limits,
        });
        arguments.push(own);
    }
    resources::lower_resources(module, &arguments, options.target.processor().image_unit())?;
    let routines = lanec_rdna::compile(module, &kernels, &settings)?;

    let entries = routines.iter().filter_map(|routine| {
        let index = routine.kernel?;
        Some(Entry {
            point: &module.entry_points[index],
            arguments: &arguments[index],
            kernel: &kernels[index],
            routine,
        })
    });
    let entries: Vec<Entry> = entries.collect();
    let metadata = metadata::describe(module, &entries, &print_formats, &options.target);
    let contents = Contents::new(module, &routines, &entries, &settings)?;
    let statistics = entries.iter().map(|entry| statistics(entry, &contents)).collect();
    let bytes = match options.emit {
        Emit::Assembly => {
            listing::write(&contents, &routines, &metadata, &options.target).into_bytes()
        }
        _ => {
            let debug =
                sources.map(|sources| lines::sections(&contents, sources)).unwrap_or_default();
            let object =
                object::write(&contents, &metadata, &debug, &options.target, settings.processor);
            link(&object).map_err(|error| vec![Diagnostic::error(Span::NONE, error.to_string())])?
        }
    };
    Ok(Output { bytes, warnings: Vec::new(), statistics, libraries: Vec::new() })
}

/// Fails with what the back end lacks.
fn settings(options: &Options) -> Result<Settings, String> {
    let target = &options.target;
    let name = target.processor().name;
    let processor = Processor::named(name).ok_or_else(|| format!("for {name}"))?;
    if target.wave_size() != WaveSize::Wave32 {
        return Err("for waves of 64 lanes".into());
    } else if target.code_object_version() < 5 {
        return Err("a code object of version 4".into());
    } else if options.emit == Emit::Relocatable {
        // Its functions call each other by a convention that no other object knows.
        return Err("an object to be linked with others".into());
    }
    Ok(Settings {
        processor,
        flushes_denormals: options.math.flush_denormals,
        is_in_cu_mode: target.is_in_cu_mode(),
    })
}

fn statistics(entry: &Entry, contents: &Contents) -> Statistics {
    let usage = &entry.routine.usage;
    Statistics {
        name: entry.point.name.clone(),
        vector_registers: usage.vector_registers.into(),
        scalar_registers: usage.scalar_registers.into(),
        accumulation_registers: 0,
        spilled_registers: (usage.spilled_vectors + usage.spilled_scalars).into(),
        lds_bytes: usage.lds_bytes.into(),
        scratch_bytes: usage.scratch_bytes.into(),
        code_bytes: contents.code_bytes(entry.routine),
        wave_size: WaveSize::Wave32 as u64,
        scalar_parameters: entry
            .arguments
            .list
            .iter()
            .map(|argument| argument.name.clone())
            .collect(),
    }
}
