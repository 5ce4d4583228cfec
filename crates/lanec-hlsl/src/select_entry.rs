//! Finds the entry points and their stages, and checks that each has the attributes that its stage
//! needs.

use lanec_ir::{Launch, Modes, Stage};
use lanec_source::{Diagnostic, Span};

use crate::Entry;
use crate::lower::Source;
use crate::tree::{Decorations, Direction, EntryAttributes, Function, FunctionId, Role, Storage};
use crate::types::Ty;

pub(crate) struct Selected {
    pub(crate) function: FunctionId,
    pub(crate) name: String,
    pub(crate) stage: Stage,
    pub(crate) modes: Modes,
    pub(crate) patch_function: Option<FunctionId>,
}

#[derive(Default)]
pub(crate) struct Selection {
    pub(crate) entries: Vec<Selected>,
    /// The other functions of a library, each with the name that it has there.
    pub(crate) exports: Vec<(FunctionId, String)>,
}

pub(crate) fn select(source: Source) -> Result<Selection, Vec<Diagnostic>> {
    let selection = match &source.options.entry {
        Entry::Shader { name, stage } => find(source, name.as_deref()).and_then(|id| {
            let name = source.names.resolve(source.program.functions[id].name);
            Ok(Selection {
                entries: vec![complete(source, id, *stage, name.into())?],
                exports: Vec::new(),
            })
        }),
        Entry::Library => crate::select_exports::select(source),
    };
    selection.map_err(|error| vec![*error])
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
    let EntryAttributes { stage, modes, patch_function, .. } = attributes(function);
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

pub(crate) fn complete(
    source: Source,
    id: FunctionId,
    stage: Option<Stage>,
    name: String,
) -> Found<Selected> {
    let function = &source.program.functions[id];
    let fail = |message: &str| Box::new(Diagnostic::error(function.span, message));
    let EntryAttributes { stage: marked, mut modes, patch_function, node_attribute, .. } =
        attributes(function);
    let stage = stage.or_else(|| infer_stage(source, function));
    let stage = stage.ok_or_else(|| {
        fail("the stage of this entry point cannot be inferred, so give it as an option")
    })?;
    if marked.is_some_and(|marked| marked != stage) {
        return Err(fail("this function's `shader` attribute names another stage"));
    }
    if stage == Stage::Node {
        complete_node(&mut modes, &name).map_err(fail)?;
    } else if let Some(span) = node_attribute {
        return Err(
            Diagnostic::error(span, "only a node of a work graph can have this attribute").into()
        );
    }
    let has_groups = stage.has_groups();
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
    Ok(Selected { function: id, name, stage, modes, patch_function: patch_function.transpose()? })
}

/// Fills in the defaults of a node, and checks what its way of launching needs.
fn complete_node(modes: &mut Modes, name: &str) -> Result<(), &'static str> {
    let node = modes.node.get_or_insert_default();
    if node.id.0.is_empty() {
        node.id.0 = name.into();
    }
    if node.launch == Launch::Thread && *modes.group_size.get_or_insert([1; 3]) != [1; 3] {
        return Err("a node of single threads has groups of one thread");
    }
    match (node.launch, node.grid, node.most_grid) {
        (Launch::Broadcasting, None, None) => {
            Err("a broadcasting node needs `NodeDispatchGrid` or `NodeMaxDispatchGrid`")
        }
        (Launch::Broadcasting, Some(_), Some(_)) => {
            Err("a node has `NodeDispatchGrid` or `NodeMaxDispatchGrid`, but not both")
        }
        (Launch::Broadcasting, ..) | (_, None, None) => Ok(()),
        _ => Err("only a broadcasting node has a grid"),
    }
}

/// Finds an attribute that does not suit the stage. DXC refuses these only for DXIL.
fn misplaced_attribute(modes: &Modes, stage: Stage) -> Option<&'static str> {
    match modes.wave_size {
        _ if modes.early_depth_stencil && stage != Stage::Pixel => {
            Some("only a pixel shader can have `earlydepthstencil`")
        }
        Some(_) if !matches!(stage, Stage::Compute | Stage::Node) => {
            Some("only a compute shader or a node can have a `WaveSize`")
        }
        Some([least, most @ (1..), _]) if most < least => {
            Some("a `WaveSize` gives its least size first, and then its greatest")
        }
        Some([least, most, preferred @ (1..)]) if !(least..=most).contains(&preferred) => {
            Some("the preferred size of a `WaveSize` must lie between its least and its greatest")
        }
        _ => None,
    }
}
