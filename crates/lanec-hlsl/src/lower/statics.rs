//! Static variables. They are locals of the entry point, initialised in order before it starts.
//!
//! Those that a real function reaches lie in private globals instead. Another library's entry point
//! cannot initialise them, so an exported function does if nothing has yet.

use cranelift_entity::EntitySet;
use lanec_ir::{AddressSpace, Constant, Flags, Global, GlobalKind, Hint, Linkage, Type};
use lanec_source::Span;
use rustc_hash::FxHashMap;

use super::functions::why_not_callable;
use super::{Lowerer, Memory, Place, Source};
use crate::select_entry::Selection;
use crate::tree::{Effect, FunctionId, Program, Storage, Variable, VariableId};
use crate::types::Home;

/// What some code reaches through its calls and through the initialisers of its statics.
#[derive(Default)]
struct Reach {
    variables: EntitySet<VariableId>,
    functions: EntitySet<FunctionId>,
    needs_entry: bool,
}

impl Reach {
    fn of(program: &Program, mut pending: Vec<Effect>) -> Reach {
        let mut reach = Reach::default();
        while let Some(effect) = pending.pop() {
            match effect {
                Effect::Uses(id) if reach.variables.insert(id) => {
                    pending.extend(&program.variables[id].effects)
                }
                Effect::Calls(id) if reach.functions.insert(id) => {
                    pending.extend(&program.functions[id].effects)
                }
                Effect::NeedsEntry => reach.needs_entry = true,
                _ => {}
            }
        }
        reach
    }

    /// The statics that need a place, in the order of their declarations.
    fn statics<'p>(&'p self, program: &'p Program) -> impl Iterator<Item = VariableId> + 'p {
        statics(program)
            .filter(|&id| self.variables.contains(id) && !program.variables[id].is_known)
    }
}

fn statics(program: &Program) -> impl Iterator<Item = VariableId> {
    program.globals.iter().copied().filter(|&id| program.variables[id].storage == Storage::Static)
}

/// A resource has no place in memory, so functions cannot share a variable that changes one.
fn changes_handle(program: &Program, variable: &Variable) -> bool {
    variable.is_written() && program.types.contents(variable.ty).objects > 0
}

/// Which calls are real, and the statics that therefore outlive a function.
#[derive(Default)]
pub(super) struct Lasting {
    pub(super) real_callees: EntitySet<FunctionId>,
    globals: FxHashMap<VariableId, Global>,
    /// Whether they have been initialised, if an exported function has to ask.
    is_ready: Option<Global>,
}

impl Lowerer<'_, '_> {
    pub(super) fn declare_lasting_statics(&mut self, selection: &Selection) {
        let program = self.program;
        let source = Source { program, names: self.names, options: self.options };
        let exports = || selection.exports.iter().map(|export| Effect::Calls(export.0));
        let mut roots: Vec<Effect> = exports().collect();
        if program.has_noinline && !self.options.is_backwards_compatible {
            let entries = selection
                .entries
                .iter()
                .flat_map(|it| [it.function].into_iter().chain(it.patch_function));
            let all = Reach::of(program, entries.map(Effect::Calls).chain(exports()).collect());
            for id in all
                .functions
                .keys()
                .filter(|&id| all.functions.contains(id) && program.functions[id].stays_a_call)
            {
                let own = Reach::of(program, vec![Effect::Calls(id)]);
                let is_tied = own.needs_entry
                    || own
                        .statics(program)
                        .any(|id| changes_handle(program, &program.variables[id]));
                if !is_tied && why_not_callable(source, id).is_none() {
                    self.shared.lasting.real_callees.insert(id);
                    roots.push(Effect::Calls(id));
                }
            }
        }
        let mut needs_code = false;
        for id in Reach::of(program, roots).statics(program) {
            let variable = &program.variables[id];
            if changes_handle(program, variable) {
                self.error(
                    variable.span,
                    "an exported function cannot use a static variable whose resource changes",
                );
            } else if program.types.contents(variable.ty).objects == 0 {
                let ty = self.plain(variable.ty);
                let global =
                    self.private_global(self.names.resolve(variable.name), ty, variable.span);
                self.shared.lasting.globals.insert(id, global);
                needs_code |= variable.initializer.is_some();
            }
        }
        if needs_code && !selection.exports.is_empty() {
            self.shared.lasting.is_ready =
                Some(self.private_global("statics.ready", Type::BOOL, Span::NONE));
        }
    }

    fn private_global(&mut self, name: &str, ty: Type, span: Span) -> Global {
        let zero = if self.ir.module.types.is_aggregate(ty) || !ty.is_scalar() {
            Constant::Zero
        } else {
            Constant::Scalar(0)
        };
        let kind = GlobalKind::Variable {
            space: AddressSpace::Private,
            initializer: Some(zero),
            is_constant: false,
            alignment: 0,
        };
        self.add_global(name.into(), ty, kind, span)
    }

    /// Declares the statics that an entry point may reach, and those whose initialisers do more than
    /// give a value.
    pub(super) fn initialize_statics(&mut self, entry: FunctionId) {
        let program = self.program;
        let acts = |&id: &VariableId| {
            program.variables[id].effects.iter().any(|it| !matches!(it, Effect::Uses(_)))
        };
        let roots =
            statics(program).filter(acts).chain(self.shared.lasting.globals.keys().copied());
        let reach =
            Reach::of(program, roots.map(Effect::Uses).chain([Effect::Calls(entry)]).collect());
        self.copy_written_uniforms();
        self.place_statics(&reach);
        self.mark_ready();
        reach.statics(program).for_each(|id| self.run_initializer(id));
    }

    /// Does for a real function what its caller may not have done.
    pub(super) fn initialize_statics_of_function(&mut self, function: FunctionId) {
        let program = self.program;
        let lasting = &self.shared.lasting;
        let is_ready = lasting.is_ready.filter(|_| self.ir.function.linkage == Linkage::Exported);
        let all = lasting.globals.keys().filter(|_| is_ready.is_some()).map(|&id| Effect::Uses(id));
        let reach = Reach::of(program, all.chain([Effect::Calls(function)]).collect());
        let (lasting, own): (Vec<_>, Vec<_>) =
            reach.statics(program).partition(|id| lasting.globals.contains_key(id));
        self.copy_written_uniforms();
        self.place_statics(&reach);
        own.into_iter().for_each(|id| self.run_initializer(id));
        if let Some(is_ready) = is_ready {
            let address = self.ir.address(is_ready);
            let is_ready = self.ir.load(address, Type::BOOL, Flags::empty());
            self.ir.begin_if(is_ready, Hint::None);
            self.ir.begin_else();
            self.mark_ready();
            lasting.into_iter().for_each(|id| self.run_initializer(id));
            self.ir.end();
        }
    }

    fn mark_ready(&mut self) {
        if let Some(is_ready) = self.shared.lasting.is_ready {
            let (address, truth) = (self.ir.address(is_ready), self.ir.bool(true));
            self.ir.store(address, truth);
        }
    }

    /// Under `-Gec` a shader writes to copies of its uniforms.
    fn copy_written_uniforms(&mut self) {
        let program = self.program;
        for &id in program.globals.iter().filter(|_| self.options.is_backwards_compatible) {
            let variable = &program.variables[id];
            if matches!(variable.storage, Storage::Uniform(Some(_))) && variable.is_written() {
                let given = self.variable(id);
                let copy = self.duplicate(&given, variable.ty, false);
                self.places.insert(id, copy);
            }
        }
    }

    /// An initialiser may reach a later variable through a function, so all are zero before any is
    /// initialised.
    fn place_statics(&mut self, reach: &Reach) {
        for id in reach.statics(self.program) {
            let variable = &self.program.variables[id];
            let is_precise = variable.decorations.is_precise;
            self.interface.require(&variable.decorations);
            if variable.is_const
                && variable.initializer.is_none()
                && matches!(variable.home, Home::Struct(_))
            {
                self.error(variable.span, "this constant is used, but it is never given a value");
            }
            let place = if let Some(&global) = self.shared.lasting.globals.get(&id) {
                let memory =
                    Memory::private(self.ir.address(global), self.ir.module.globals[global].ty);
                Place::Memory(Memory { is_precise, ..memory })
            } else {
                let zero = self.zeroed(variable.ty);
                if variable.is_written() {
                    self.duplicate(&zero, variable.ty, is_precise)
                } else {
                    zero
                }
            };
            self.places.insert(id, place);
        }
    }

    fn run_initializer(&mut self, id: VariableId) {
        let variable = &self.program.variables[id];
        let has_storage = variable.is_written() || self.shared.lasting.globals.contains_key(&id);
        match variable.initializer {
            Some(initializer) if has_storage => {
                let value = self.operand_for(initializer, &variable.decorations);
                self.store(&self.places[&id].clone(), value.ty, &value.place);
            }
            Some(_) => self.declare(id),
            None if self.program.types.contents(variable.ty).objects > 0 && !has_storage => {
                self.declare(id)
            }
            None => {}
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
                    Effect::Writes(id)
                        if matches!(
                            program.variables[id].storage,
                            Storage::Static | Storage::Uniform(_)
                        ) =>
                    {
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
