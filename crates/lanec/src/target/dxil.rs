//! The IR to DXIL for Direct3D 12.

use lanec_dxil::{Container, DebugRequest, Placed, Program};
use lanec_ir::Module;
use lanec_source::{Context, DebugSources, Diagnostic, MacroOption, Span, Token, TokenKind};

use crate::compilation::Compilation;
use crate::reflection::{Binding, Placement, Slot};
use crate::{Emit, Part};

pub(super) fn write(compilation: &mut Compilation, mut module: Module) -> Option<Vec<u8>> {
    let given = compilation.options;
    // As with DXC, a shader that undefines the macro keeps its own root signature.
    let root_signature = match &given.root_signature_macro {
        Some(name) => text_of_macro(compilation, &compilation.root_signature, name),
        None => None,
    };
    apply_binding_table(compilation, &mut module)?;
    let wants_reflection = given.parts.contains(&Part::Reflection);
    let strip_reflection = given.dxil.strip_reflection && !wants_reflection;
    let options = lanec_dxil::Options { root_signature, strip_reflection, ..writer_options(given) };
    let program = compilation.timed("DXIL lowering", |_| Program::new(&mut module, options));
    let program = compilation.accept(program)?;
    compilation.reflect(program.module(), || Ok(placement(&program)))?;
    let written = compilation.timed("DXIL writer", |context| {
        let mut container = program.container();
        let pdb = add_debug_info(program, &mut container, context, given)?;
        if let Some(pdb) = pdb.as_ref().filter(|_| given.dxil.has_private_pdb) {
            container.insert(Container::PRIVATE, pdb.clone());
        }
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
    let wants_pdb = given.parts.contains(&Part::Pdb) || given.dxil.has_private_pdb;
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
    (compilation.ends.preprocess)(compilation, source)?;
    let name = given.macro_of_root_signature()?;
    let Some((text, span)) = text_of_macro(compilation, &compilation.root_signature, name) else {
        return compilation.fail(format!("`{name}` is not a macro that holds a root signature"));
    };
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

/// Joins the strings to which a macro has expanded, or its tokens if they are no strings. It gives
/// `None` for a macro that is empty or not defined.
fn text_of_macro(
    compilation: &Compilation,
    expansion: &[Token],
    name: &str,
) -> Option<(String, Span)> {
    let spelling = |token: &Token| token.spelling(&compilation.context.names);
    let first = expansion.first().filter(|first| spelling(first) != name)?;
    let pieces = expansion.iter().map(|token| {
        let string = (token.kind == TokenKind::String)
            .then(|| lanec_source::literal::parse_string(spelling(token)).ok());
        string.flatten().unwrap_or_else(|| spelling(token).into())
    });
    Some((String::from_utf8_lossy(&pieces.flatten().collect::<Vec<u8>>()).into_owned(), first.span))
}

fn apply_binding_table(compilation: &mut Compilation, module: &mut Module) -> Option<()> {
    let given = compilation.options;
    let (text, span) = match (&given.binding_table_macro, &given.binding_table_file) {
        (Some(name), _) => match text_of_macro(compilation, &compilation.binding_table, name) {
            Some(table) => table,
            None => {
                return compilation
                    .fail(format!("`{name}` is not a macro that holds a binding table"));
            }
        },
        (None, Some(path)) => compilation.read_text(path)?,
        (None, None) => return Some(()),
    };
    let applied = lanec_dxil::apply_binding_table(module, &text);
    compilation.accept(
        applied.map_err(|fault| {
            vec![Diagnostic::error(span, format!("in the binding table, {fault}"))]
        }),
    )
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
