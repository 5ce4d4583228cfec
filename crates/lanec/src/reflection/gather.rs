//! Joins what the IR says of a module's interface with where a target put each part.

use std::collections::{HashMap, HashSet};

use lanec_ir::{Global, GlobalKind, Module, Op, Region};
use lanec_source::{Diagnostic, Span};

use super::types::Describer;
use super::{
    Argument, Binding, EntryPoint, Reflection, Resource, ResourceKind, Scalar,
    SpecializationConstant, Varying,
};
use crate::Stage;

/// The bindings and locations that a target has assigned. A target that binds nothing leaves it
/// empty.
#[derive(Default)]
pub(crate) struct Placement {
    pub(crate) resources: HashMap<Global, Binding>,
    /// The binding of each counter, by the buffer that it belongs to.
    pub(crate) counters: HashMap<Global, Binding>,
    pub(crate) heaps: Vec<Resource>,
    pub(crate) varyings: HashMap<Global, Slot>,
    pub(crate) entry_point_name: Option<String>,
}

pub(crate) enum Slot {
    Location(u32),
    BuiltIn(String),
}

pub(crate) fn gather(
    module: &Module,
    placement: &Placement,
) -> Result<Reflection, Vec<Diagnostic>> {
    let mut gatherer = Gatherer { module, placement, describer: Describer::new(&module.types) };
    let entry_points =
        module.entry_points.iter().map(|entry| gatherer.entry_point(entry)).collect();
    let (push_constants, resources) =
        (gatherer.resources().into_iter().chain(placement.heaps.iter().cloned()))
            .partition(|resource| resource.kind == ResourceKind::PushConstant);
    if gatherer.describer.is_exhausted() {
        let message = format!(
            "the number of members to reflect exceeds the limit of {}",
            Describer::MOST_MEMBERS
        );
        return Err(vec![Diagnostic::limit(Span::NONE, message)]);
    }
    Ok(Reflection {
        entry_points,
        resources,
        push_constants,
        specialization_constants: specialization_constants(module),
    })
}

struct Gatherer<'a> {
    module: &'a Module,
    placement: &'a Placement,
    describer: Describer<'a>,
}

impl Gatherer<'_> {
    fn entry_point(&mut self, entry: &lanec_ir::EntryPoint) -> EntryPoint {
        let mut side = |is_output| {
            entry.interface.iter().filter_map(|&global| self.varying(global, is_output)).collect()
        };
        let (inputs, outputs) = (side(false), side(true));
        let function = &self.module.functions[entry.function];
        let arguments = function.parameters().iter().enumerate().map(|(index, &parameter)| {
            let declared = entry.modes.arguments.get(index).cloned().unwrap_or_default();
            let ty = self.describer.describe(function[parameter].ty, declared.kind);
            Argument { name: declared.name, type_name: declared.type_name, ty }
        });
        EntryPoint {
            arguments: arguments.collect(),
            name: self.placement.entry_point_name.as_ref().unwrap_or(&entry.name).clone(),
            stage: Stage::from_ir(entry.stage),
            group_size: entry.modes.group_size,
            inputs,
            outputs,
        }
    }

    fn varying(&mut self, global: Global, is_output: bool) -> Option<Varying> {
        let data = &self.module.globals[global];
        let GlobalKind::Varying(varying) = &data.kind else { return None };
        let (location, built_in) = match self
            .placement
            .varyings
            .get(&global)
            .filter(|_| varying.is_output == is_output)?
        {
            Slot::Location(location) => (Some(*location), None),
            Slot::BuiltIn(name) => (None, Some(name.clone())),
        };
        let ty = self.describer.describe(data.ty, Some(varying.kind));
        Some(Varying {
            semantic: varying.semantic.clone(),
            semantic_index: varying.semantic_index,
            ty,
            location,
            built_in,
        })
    }

    fn resources(&mut self) -> Vec<Resource> {
        let mut used = HashSet::new();
        for function in self.module.functions.values() {
            function.walk(Region::BODY, &mut |value| {
                used.extend((function[value].op == Op::Resource).then(|| function[value].global()))
            });
        }
        let resources = self.module.globals.iter().filter_map(|(global, data)| {
            let GlobalKind::Resource(declared) = &data.kind else { return None };
            Some(Resource {
                binding: self.placement.resources.get(&global).copied(),
                counter: self.placement.counters.get(&global).copied(),
                used: used.contains(&global),
                ..Resource::declared(data, declared, &self.module.types, &mut self.describer)
            })
        });
        resources.collect()
    }
}

fn specialization_constants(module: &Module) -> Vec<SpecializationConstant> {
    let constants = module.globals.values().filter_map(|data| {
        let GlobalKind::Specialization { id, default_bits, kind } = data.kind else { return None };
        Some(SpecializationConstant {
            name: data.name.clone(),
            id,
            scalar: Scalar::new(data.ty, Some(kind)),
            default_bits,
        })
    });
    constants.collect()
}
