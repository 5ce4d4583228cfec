//! The IR to DXIL for Direct3D 12.

use lanec_dxil::{Container, DebugRequest, Placed, Program};
use lanec_ir::Module;
use lanec_source::{Context, DebugSources, Diagnostic, MacroOption, Span, TokenKind};

use crate::compilation::Compilation;
use crate::reflection::{Binding, Placement, Slot};
use crate::{Emit, Part, language};

pub(super) fn write(compilation: &mut Compilation, mut module: Module) -> Option<Vec<u8>> {
    let given = compilation.options;
    // As with DXC, a shader that undefines the macro keeps its own root signature.
    let root_signature = match &given.root_signature_macro {
        Some(name) => text_of_macro(compilation, name)?,
        None => None,
    };
    let wants_reflection = given.parts.contains(&Part::Reflection);
    let strip_reflection = given.dxil.strip_reflection && !wants_reflection;
    let options = lanec_dxil::Options { root_signature, strip_reflection, ..writer_options(given) };
    let program = compilation.timed("DXIL lowering", |_| Program::new(&mut module, options));
    let program = compilation.accept(program)?;
    compilation.reflect(program.module(), || Ok(placement(&program)))?;
    let written = compilation.timed("DXIL writer", |context| {
        let mut container = program.container();
        let pdb = add_debug_info(program, &mut container, context, given)?;
        let mut parts = take_parts(&mut container, given);
        parts.extend(pdb.map(|pdb| (Part::Pdb, pdb)));
        Ok((parts, container.to_bytes()))
    });
    let (parts, bytes) = compilation.accept(written)?;
    compilation.parts = parts;
    if given.emit != Emit::Assembly {
        return Some(bytes);
    }
    match lanec_dxil::disassemble(&bytes) {
        Ok(listing) => Some(listing.into_bytes()),
        Err(fault) => compilation.fail(format!("internal error: {fault}")),
    }
}

/// Gives the PDB if one is wanted. Without one, full debug information goes into the container.
fn add_debug_info(
    program: Program,
    container: &mut Container<'static>,
    context: &Context,
    given: &crate::Options,
) -> Result<Option<Vec<u8>>, Vec<Diagnostic>> {
    if !given.debug.is_on && !given.debug.is_slim {
        return Ok(None);
    }
    let mut options = given.debug.clone();
    // Macros from the library or from `lanec compile` are not among DXC's flags.
    for option in &given.macros {
        if let MacroOption::Define(text) = option
            && !options.arguments.iter().any(|pair| pair.0 == "D" && pair.1 == *text)
        {
            options.arguments.push(("D".into(), text.clone()));
        }
    }
    let wants_pdb = given.parts.contains(&Part::Pdb);
    let request = DebugRequest {
        sources: &DebugSources::new(&context.sources, &options.path_prefixes),
        options: &options,
        is_embedded: !given.dxil.strip_debug && (given.dxil.embed_debug || !wants_pdb),
        wants_pdb,
    };
    program.add_debug_info(container, &request)
}

/// Gives the parts that were asked for, and removes those that the flags strip.
pub(crate) fn take_parts(
    container: &mut Container,
    options: &crate::Options,
) -> Vec<(Part, Vec<u8>)> {
    let parts = options.parts.iter().filter_map(|&part| {
        let bytes = match part {
            Part::Hash => container.shader_hash(),
            Part::Pdb => None,
            Part::Reflection => container.reflection(),
            Part::RootSignature => container.root_signature(),
        };
        Some((part, bytes?))
    });
    let (parts, flags) = (parts.collect(), &options.dxil);
    let stripped = [
        (Container::ROOT_SIGNATURE, flags.strip_root_signature),
        (Container::REFLECTION, flags.strip_reflection),
        (Container::DEBUG_CODE, flags.strip_debug),
        (Container::PRIVATE, flags.strip_private),
    ];
    container.parts.retain(|part| !stripped.contains(&(part.0, true)));
    parts
}

pub(crate) fn write_root_signature(
    compilation: &mut Compilation,
    source: &[u8],
) -> Option<Vec<u8>> {
    let given = compilation.options;
    if given.target != crate::Target::Dxil || given.emit != Emit::Binary {
        return compilation
            .fail("a root signature can be written only as a container for Direct3D, with `-Fo`");
    }
    language::preprocess(compilation, source)?;
    let name = given.macro_of_root_signature()?;
    let (text, span) =
        text_of_macro(compilation, name)?.or_else(|| not_a_root_signature(compilation, name))?;
    compilation.accept(lanec_dxil::compile_root_signature(
        &text,
        span,
        given.dxil.root_signature_version,
    ))
}

pub(super) fn writer_options(given: &crate::Options) -> lanec_dxil::Options {
    lanec_dxil::Options {
        model: if given.dxil.takes_lowest_model {
            given.dxil.model
        } else {
            given.hlsl.shader_model.1
        },
        native_16_bit_types: given.hlsl.native_16_bit_types,
        is_library: given.is_library,
        ..given.dxil.clone()
    }
}

/// The strings to which the macro expands at the end of the source, joined. The inner `None` is for a name that is no
/// macro there.
fn text_of_macro(compilation: &mut Compilation, name: &str) -> Option<Option<(String, Span)>> {
    let expansion = std::mem::take(&mut compilation.root_signature);
    if expansion.first().is_some_and(|first| first.spelling(&compilation.context.names) == name) {
        return Some(None);
    }
    let strings = expansion.iter().map(|token| {
        let spelling = (token.kind == TokenKind::String)
            .then(|| token.spelling(&compilation.context.names))?;
        lanec_source::literal::parse_string(spelling).ok()
    });
    match (strings.collect::<Option<Vec<_>>>(), expansion.first()) {
        (Some(strings), Some(first)) => {
            Some(Some((String::from_utf8_lossy(&strings.concat()).into_owned(), first.span)))
        }
        _ => not_a_root_signature(compilation, name),
    }
}

fn not_a_root_signature<T>(compilation: &mut Compilation, name: &str) -> Option<T> {
    compilation.fail(format!("`{name}` is not a macro that holds a root signature as a string"))
}

fn placement(program: &Program) -> Placement {
    let slot = |placed| match placed {
        Placed::Row(row) => Slot::Location(row),
        Placed::System(name) => Slot::BuiltIn(name),
    };
    Placement {
        resources: program
            .registers()
            .map(|(global, set, index)| (global, Binding { set, index }))
            .collect(),
        varyings: program.varyings().map(|(global, placed)| (global, slot(placed))).collect(),
        ..Placement::default()
    }
}
