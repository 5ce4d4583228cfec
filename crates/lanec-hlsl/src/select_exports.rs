//! Chooses what a library holds: its shaders and its exported functions, each under its name.

use lanec_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::lower::{Source, symbol, why_not_callable};
use crate::select_entry::{Selection, complete};
use crate::tree::{Function, FunctionId, Visibility};

pub(crate) fn select(source: Source) -> Result<Selection, Box<Diagnostic>> {
    let chosen = chosen(source)?;
    let mut selection = Selection::default();
    let mut taken: FxHashMap<String, Span> = FxHashMap::default();
    for (id, name) in chosen {
        let function = &source.program.functions[id];
        let known_as = if is_shader(function) { name.clone() } else { symbol(source, id, &name) };
        // SPIR-V's names do not tell overloads apart, and DXC exports them all alike.
        let may_repeat = !is_shader(function) && source.options.target.follows_vulkan();
        if let Some(twin) = taken.insert(known_as, function.span).filter(|_| !may_repeat) {
            let error =
                Diagnostic::error(function.span, format!("the library would have two of `{name}`"));
            return Err(error.with_label(twin, "the other is here").into());
        }
        match is_shader(function) {
            true => selection.entries.push(complete(source, id, None, name)?),
            false => selection.exports.push((id, name)),
        }
    }
    let entries = &selection.entries;
    selection.exports.retain(|export| entries.iter().all(|it| it.patch_function != Some(export.0)));
    Ok(selection)
}

/// A function that looks like an entry point would otherwise be left out without a word.
pub(crate) fn warnings<'a>(
    source: Source<'a>,
    selection: &'a Selection,
) -> impl Iterator<Item = Diagnostic> + 'a {
    let is_left_out = |&(id, function): &(FunctionId, &Function)| {
        function.body.is_some()
            && function.attributes.is_some()
            && !is_shader(function)
            && selection.exports.iter().all(|export| export.0 != id)
    };
    source.program.functions.iter().filter(is_left_out).map(move |(_, function)| {
        let name = source.names.resolve(function.name);
        let message = format!("the library leaves out `{name}`, which has no `shader` attribute");
        Diagnostic::warning("misplaced-attributes", function.span, message)
    })
}

fn is_shader(function: &Function) -> bool {
    function.attributes.as_ref().is_some_and(|attributes| attributes.stage.is_some())
}

fn chosen(source: Source) -> Result<Vec<(FunctionId, String)>, Box<Diagnostic>> {
    let exports = &source.options.exports;
    let name_of = |id: FunctionId| source.names.resolve(source.program.functions[id].name);
    let defined = || {
        let functions = source.program.functions.iter().filter(|(_, it)| it.body.is_some());
        functions.filter(|(_, it)| is_shader(it) || !exports.only_shaders).map(|(id, _)| id)
    };
    if exports.names.is_empty() {
        let shown = defined().filter(|&id| is_shown(source, id));
        return Ok(shown.map(|id| (id, name_of(id).into())).collect());
    }
    let mut chosen = Vec::new();
    for (name, wanted) in &exports.names {
        let is_wanted =
            |&id: &FunctionId| name_of(id) == wanted || symbol(source, id, name_of(id)) == *wanted;
        let named = |id| (id, if name == wanted { name_of(id) } else { name }.into());
        let count = chosen.len();
        chosen.extend(defined().filter(is_wanted).map(named));
        if chosen.len() == count {
            let error = Diagnostic::error(
                Span::NONE,
                format!("`-exports` names `{wanted}`, which is not defined"),
            );
            return Err(error.with_suggestion(wanted, defined().map(name_of)).into());
        }
    }
    chosen.sort();
    chosen.dedup();
    Ok(chosen)
}

fn is_shown(source: Source, id: FunctionId) -> bool {
    let (function, exports) = (&source.program.functions[id], &source.options.exports);
    match (function.visibility, exports.are_default) {
        _ if is_shader(function) => true,
        (Visibility::Default, _) if source.options.target.follows_vulkan() => false,
        (Visibility::Default, _) if takes_stage_objects(source, function) => false,
        (Visibility::Default, Some(are_default)) if !exports.is_for_linking => are_default,
        // Nobody has asked for this function, so it is no error that it cannot be exported.
        (Visibility::Default, given) => {
            given.unwrap_or(exports.is_for_linking) && why_not_callable(source, id).is_none()
        }
        (visibility, _) => visibility == Visibility::Exported,
    }
}

/// Whether it takes a patch or a stream, and so is a part of some shader.
fn takes_stage_objects(source: Source, function: &Function) -> bool {
    let program = source.program;
    let mut types = function.parameters.iter().map(|&id| program.variables[id].ty);
    types.any(|ty| program.types.object(ty).is_some_and(|object| object.kind.is_interface()))
}
