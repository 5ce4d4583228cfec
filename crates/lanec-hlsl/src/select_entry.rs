//! Finds the entry points and their stages, and checks that each has the attributes that its stage
//! needs.

use lanec_ir::{Modes, Stage};
use lanec_source::{Diagnostic, Span};

use crate::Entry;
use crate::lower::Source;
use crate::tree::{Decorations, Direction, EntryAttributes, Function, FunctionId, Role, Storage};
use crate::types::Ty;

pub(crate) struct Selected {
    pub(crate) function: FunctionId,
    pub(crate) stage: Stage,
    pub(crate) modes: Modes,
    pub(crate) patch_function: Option<FunctionId>,
}

pub(crate) fn select(source: Source) -> Result<Vec<Selected>, Vec<Diagnostic>> {
    let selected = match &source.options.entry {
        Entry::Shader { name, stage } => find(source, name.as_deref())
            .and_then(|id| complete(source, id, *stage))
            .map(|one| vec![one]),
        Entry::Library => {
            let mut marked_names = rustc_hash::FxHashMap::default();
            let marked =
                definitions(source).filter(|(_, function)| attributes(function).stage.is_some());
            let unique = |(id, function): (FunctionId, &Function)| {
                let twin = marked_names.insert(function.name, function.span);
                twin.map_or(Ok(id), |twin| Err(overloaded(source, function, twin)))
            };
            marked.map(unique).map(|id| complete(source, id?, None)).collect()
        }
    };
    match selected {
        Ok(entries) if entries.is_empty() => Err(vec![Diagnostic::unsupported(
            Span::NONE,
            "a library with no function that has a `shader` attribute",
        )]),
        other => other.map_err(|error| vec![*error]),
    }
}

type Found<T> = Result<T, Box<Diagnostic>>;

fn definitions(source: Source<'_>) -> impl Iterator<Item = (FunctionId, &Function)> {
    source
        .program
        .functions
        .iter()
        .filter(|(_, function)| function.body.is_some() && !function.is_method)
}

fn attributes(function: &Function) -> EntryAttributes {
    function.attributes.as_deref().cloned().unwrap_or_default()
}

fn overloaded(source: Source, function: &Function, twin: Span) -> Box<Diagnostic> {
    let message =
        format!("the entry point `{}` is overloaded", source.names.resolve(function.name));
    Box::new(Diagnostic::error(function.span, message).with_label(twin, "also defined here"))
}

/// The functions of a name. If one is at the top level, those in namespaces are left out.
fn with_name<'a>(source: Source<'a>, name: &str) -> Vec<(FunctionId, &'a Function)> {
    let mut found: Vec<_> = definitions(source)
        .filter(|(_, function)| source.names.resolve(function.name) == name)
        .collect();
    if found.iter().any(|(_, function)| function.is_global) {
        found.retain(|(_, function)| function.is_global);
    }
    found
}

/// Finds a hull shader's patch-constant function. If several have the name, it is the last that
/// outputs tessellation factors.
fn patch_function_named(source: Source, name: &str, span: Span) -> Found<FunctionId> {
    let last = with_name(source, name)
        .into_iter()
        .rfind(|(_, function)| writes(source, function, "sv_tessfactor"));
    last.map_or_else(|| named(source, name, span), |(id, _)| Ok(id))
}

fn named(source: Source, name: &str, span: Span) -> Found<FunctionId> {
    let mut matching = with_name(source, name).into_iter();
    match (matching.next(), matching.next()) {
        (Some((id, _)), None) => Ok(id),
        (Some((_, first)), Some((_, second))) => Err(overloaded(source, second, first.span)),
        (None, _) => {
            let known =
                definitions(source).map(|(_, function)| source.names.resolve(function.name));
            Err(Box::new(
                Diagnostic::error(span, format!("the entry point `{name}` is not defined"))
                    .with_suggestion(name, known),
            ))
        }
    }
}

/// Finds the entry point. If no name is given, it is `main`, or else the only function that looks
/// like an entry point.
fn find(source: Source, name: Option<&str>) -> Found<FunctionId> {
    let by_name = named(source, name.unwrap_or("main"), Span::NONE);
    if name.is_some()
        || definitions(source).any(|(_, function)| source.names.resolve(function.name) == "main")
    {
        return by_name;
    }
    let candidates: Vec<_> = definitions(source)
        .filter(|(_, function)| infer_stage(source, function).is_some())
        .collect();
    match candidates[..] {
        [] => by_name,
        [(only, _)] => Ok(only),
        [_, (_, second), ..] => {
            let names: Vec<&str> = candidates
                .iter()
                .map(|(_, function)| source.names.resolve(function.name))
                .collect();
            let error = Diagnostic::error(second.span, "the source has several entry points");
            Err(Box::new(error.with_help(format!("name one of them: {}", names.join(", ")))))
        }
    }
}

fn infer_stage(source: Source, function: &Function) -> Option<Stage> {
    let EntryAttributes { stage, modes, patch_function } = attributes(function);
    let program = source.program;
    let writes = |prefix| writes(source, function, prefix);
    let has_payload = || {
        program.variables.values().any(|variable| variable.decorations.role == Some(Role::Payload))
    };
    stage.or_else(|| match () {
        () if modes.group_size.is_some() && modes.output_primitive.is_some() => Some(Stage::Mesh),
        () if modes.group_size.is_some() => (!has_payload()).then_some(Stage::Compute),
        () if patch_function.is_some() => Some(Stage::Hull),
        () if modes.domain.is_some() => Some(Stage::Domain),
        () if modes.output_vertices.is_some() => Some(Stage::Geometry),
        () if modes.early_depth_stencil || writes("sv_target") || writes("sv_depth") => {
            Some(Stage::Pixel)
        }
        () => writes("sv_position").then_some(Stage::Vertex),
    })
}

/// Whether the semantic of one of a function's outputs starts with `prefix`.
fn writes(source: Source, function: &Function, prefix: &str) -> bool {
    let parameters = function.parameters.iter().map(|&id| &source.program.variables[id]);
    let mut outputs =
        parameters.filter(|parameter| parameter.storage != Storage::Parameter(Direction::In));
    has_semantic(source, function.result, &function.result_decorations, prefix)
        || outputs.any(|output| has_semantic(source, output.ty, &output.decorations, prefix))
}

fn has_semantic(source: Source, ty: Ty, decorations: &Decorations, prefix: &str) -> bool {
    match (decorations.semantic, ty) {
        (Some(semantic), _) => {
            source.names.resolve(semantic).to_ascii_lowercase().starts_with(prefix)
        }
        (None, Ty::Struct(id)) => source.program.types.structs[id]
            .slots
            .iter()
            .any(|slot| has_semantic(source, slot.ty, &slot.decorations, prefix)),
        _ => false,
    }
}

fn complete(source: Source, id: FunctionId, stage: Option<Stage>) -> Found<Selected> {
    let function = &source.program.functions[id];
    let fail = |message: &str| Box::new(Diagnostic::error(function.span, message));
    let EntryAttributes { stage: marked, mut modes, patch_function } = attributes(function);
    let stage = stage.or_else(|| infer_stage(source, function));
    let stage = stage.ok_or_else(|| {
        fail("the stage of this entry point cannot be inferred, so give it as an option")
    })?;
    if marked.is_some_and(|marked| marked != stage) {
        return Err(fail("this function's `shader` attribute names another stage"));
    }
    let has_groups = matches!(stage, Stage::Compute | Stage::Mesh | Stage::Amplification);
    let needs = [
        (has_groups, modes.group_size.is_some(), "numthreads"),
        (matches!(stage, Stage::Hull | Stage::Domain), modes.domain.is_some(), "domain"),
        (stage == Stage::Hull, modes.partitioning.is_some(), "partitioning"),
        (stage == Stage::Hull, modes.output_primitive.is_some(), "outputtopology"),
        (stage == Stage::Hull, modes.output_vertices.is_some(), "outputcontrolpoints"),
        (stage == Stage::Hull, patch_function.is_some(), "patchconstantfunc"),
        (stage == Stage::Geometry, modes.output_vertices.is_some(), "maxvertexcount"),
    ];
    if let Some((_, _, attribute)) =
        needs.iter().find(|&&(is_needed, is_there, _)| is_needed && !is_there)
    {
        return Err(fail(&format!("an entry point of this stage needs a `{attribute}` attribute")));
    }
    modes.group_size = modes.group_size.filter(|_| has_groups);
    if let Some(complaint) =
        misplaced_attribute(&modes, stage).filter(|_| !source.options.target.follows_vulkan())
    {
        return Err(fail(complaint));
    }
    let patch_function = patch_function
        .filter(|_| stage == Stage::Hull)
        .map(|(name, span)| patch_function_named(source, &name, span));
    Ok(Selected { function: id, stage, modes, patch_function: patch_function.transpose()? })
}

/// Finds an attribute that does not suit the stage. DXC refuses these only for DXIL.
fn misplaced_attribute(modes: &Modes, stage: Stage) -> Option<&'static str> {
    match modes.wave_size {
        _ if modes.early_depth_stencil && stage != Stage::Pixel => {
            Some("only a pixel shader can have `earlydepthstencil`")
        }
        Some(_) if stage != Stage::Compute => Some("only a compute shader can have a `WaveSize`"),
        Some([least, most @ (1..), _]) if most < least => {
            Some("a `WaveSize` gives its least size first, and then its greatest")
        }
        Some([least, most, preferred @ (1..)]) if !(least..=most).contains(&preferred) => {
            Some("the preferred size of a `WaveSize` must lie between its least and its greatest")
        }
        _ => None,
    }
}
