//! Static variables. They are locals of the entry point, initialised in order before it starts.

use cranelift_entity::EntitySet;

use super::Lowerer;
use crate::tree::{Effect, FunctionId, Storage, VariableId};

impl Lowerer<'_, '_> {
    /// Declares those that the function may reach, and those whose initialisers do more than give a
    /// value.
    pub(super) fn initialize_statics(&mut self, entry: FunctionId) {
        let program = self.program;
        let statics = || {
            program
                .globals
                .iter()
                .copied()
                .filter(|&id| program.variables[id].storage == Storage::Static)
        };
        let acts = |&id: &VariableId| {
            program.variables[id].effects.iter().any(|each| !matches!(each, Effect::Uses(_)))
        };
        let mut pending: Vec<Effect> =
            statics().filter(acts).map(Effect::Uses).chain([Effect::Calls(entry)]).collect();
        let (mut variables, mut functions) = (EntitySet::new(), EntitySet::new());
        while let Some(effect) = pending.pop() {
            match effect {
                Effect::Uses(id) if variables.insert(id) => {
                    pending.extend(&program.variables[id].effects)
                }
                Effect::Calls(id) if functions.insert(id) => {
                    pending.extend(&program.functions[id].effects)
                }
                _ => {}
            }
        }
        // An initialiser may reach a later variable through a function, so all are zero before any
        // is initialised.
        let reached =
            || statics().filter(|&id| variables.contains(id) && !program.variables[id].is_known);
        for id in reached() {
            let variable = &program.variables[id];
            let place = self.zeroed(variable.ty);
            let is_precise = variable.decorations.is_precise;
            let place = if variable.is_written() {
                self.duplicate(&place, variable.ty, is_precise)
            } else {
                place
            };
            self.places.insert(id, place);
        }
        for id in reached() {
            let variable = &program.variables[id];
            match (variable.initializer, self.places.get(&id).cloned()) {
                (Some(initializer), Some(place)) if variable.is_written() => {
                    let value = self.operand_for(initializer, &variable.decorations);
                    self.store(&place, value.ty, &value.place);
                }
                (Some(_), _) => self.declare(id),
                (None, _)
                    if program.types.contents(variable.ty).objects > 0
                        && !variable.is_written() =>
                {
                    self.declare(id)
                }
                (None, _) => {}
            }
        }
    }

    pub(super) fn statics_written_by(&mut self, function: FunctionId) -> &[VariableId] {
        if !self.shared.written_statics.contains_key(&function) {
            // The empty entry ends a walk through functions that call each other, which is an error
            // anyway.
            self.shared.written_statics.insert(function, Vec::new());
            let program = self.program;
            let mut written = Vec::new();
            self.depth += 1;
            for &effect in &program.functions[function].effects {
                match effect {
                    Effect::Writes(id) if program.variables[id].storage == Storage::Static => {
                        written.push(id)
                    }
                    Effect::Calls(callee) if self.afford(1) => {
                        written.extend(self.statics_written_by(callee))
                    }
                    _ => {}
                }
            }
            self.depth -= 1;
            written.sort_unstable();
            written.dedup();
            self.shared.written_statics.insert(function, written);
        }
        &self.shared.written_statics[&function]
    }
}
