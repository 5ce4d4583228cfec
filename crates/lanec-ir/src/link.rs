//! Joins the modules of separately read kernel sources into one, and binds each import to the
//! export of its name.

use cranelift_entity::{EntityRef, SecondaryMap};
use lanec_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::debug::Displacement;
use crate::{
    Constant, DebugInfo, EntryPoint, Facts, Field, Function, FunctionId, Global, GlobalData,
    GlobalKind, Linkage, Module, Operation, Type, TypeData,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Function(FunctionId),
    Variable(Global),
}

/// An item, with the index of the module that holds it.
type Origin = (usize, Item);

struct Symbol<'m> {
    item: Item,
    name: &'m str,
    linkage: Linkage,
    span: Span,
}

/// A kernel counts as exported, under the name of its entry point.
fn symbols(module: &Module) -> impl Iterator<Item = Symbol<'_>> {
    let kernels: FxHashMap<FunctionId, &str> =
        module.entry_points.iter().map(|entry| (entry.function, &*entry.name)).collect();
    let functions = module.functions.iter().map(move |(id, function)| {
        let (name, linkage) = match kernels.get(&id) {
            Some(&name) => (name, Linkage::Exported),
            None => (&*function.name, function.linkage),
        };
        Symbol { item: Item::Function(id), name, linkage, span: function.span }
    });
    functions.chain(module.globals.iter().map(|(id, global)| Symbol {
        item: Item::Variable(id),
        name: &global.name,
        linkage: module.global_linkage[id],
        span: global.span,
    }))
}

/// Links modules whose addresses have one width. What none of them defines stays imported. Their
/// entry points keep their order.
pub fn link(modules: &[Module]) -> Result<Module, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    // Each shared name stands for its definition, or else for its first declaration.
    let mut by_name: FxHashMap<&str, (Origin, Span)> = FxHashMap::default();
    for wanted in [Linkage::Exported, Linkage::Imported] {
        for (index, module) in modules.iter().enumerate() {
            for symbol in symbols(module).filter(|symbol| symbol.linkage == wanted) {
                let origin = (index, symbol.item);
                let (first, span) = *by_name.entry(symbol.name).or_insert((origin, symbol.span));
                if first != origin && wanted == Linkage::Exported {
                    let message = format!("`{}` is defined in two sources", symbol.name);
                    let error = Diagnostic::error(symbol.span, message);
                    errors.push(error.with_label(span, "the other definition"));
                }
            }
        }
    }

    let mut linked = Module::with_addresses(modules[0].address_bits());
    linked.opencl_version = modules.iter().filter_map(|module| module.opencl_version).max();
    let mut places: FxHashMap<Origin, Item> = FxHashMap::default();
    let mut imports = Vec::new();
    let mut counts = [0, 0];
    for (index, module) in modules.iter().enumerate() {
        for symbol in symbols(module) {
            let origin = (index, symbol.item);
            if symbol.linkage == Linkage::Imported && by_name[symbol.name].0 != origin {
                imports.push((origin, symbol));
                continue;
            }
            let (count, item): (_, fn(usize) -> Item) = match symbol.item {
                Item::Function(_) => (&mut counts[0], |at| Item::Function(FunctionId::new(at))),
                Item::Variable(_) => (&mut counts[1], |at| Item::Variable(Global::new(at))),
            };
            places.insert(origin, item(*count));
            *count += 1;
        }
    }
    let kept = places.clone();
    for (origin, symbol) in &imports {
        let (definition, span) = by_name[symbol.name];
        if !agrees(modules, *origin, definition) {
            let message = format!("`{}` has another type in another source", symbol.name);
            errors.push(Diagnostic::error(symbol.span, message).with_label(span, "the other one"));
        }
        places.insert(*origin, kept[&definition]);
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    for (index, source) in modules.iter().enumerate() {
        Importer::new(&mut linked, source, &|item| places[&(index, item)])
            .import(&|item| kept.contains_key(&(index, item)));
    }
    Ok(linked)
}

/// Whether a declaration can stand for a definition. Structs are known by their sizes, since their
/// names differ between languages.
fn agrees(modules: &[Module], declaration: Origin, definition: Origin) -> bool {
    let [declared, defined] = [declaration, definition].map(|(index, item)| {
        let module = &modules[index];
        let describe = |ty: Type| match module.types.is_aggregate(ty) {
            true => (None, module.types.size(ty)),
            false => (Some(&module.types[ty]), 0),
        };
        match item {
            Item::Function(id) => {
                let function = &module.functions[id];
                let parameters = function.parameters().iter().map(|&value| function[value].ty);
                (None, parameters.chain([function.result]).map(describe).collect())
            }
            Item::Variable(id) => (module.globals[id].kind.space(), Vec::new()),
        }
    });
    declared == defined
}

/// Copies one module's items to the linked module, whose handles all differ.
struct Importer<'a> {
    linked: &'a mut Module,
    source: &'a Module,
    place_of: &'a dyn Fn(Item) -> Item,
    types: SecondaryMap<Type, Type>,
}

impl<'a> Importer<'a> {
    fn new(linked: &'a mut Module, source: &'a Module, place_of: &'a dyn Fn(Item) -> Item) -> Self {
        let mut types: SecondaryMap<Type, Type> = SecondaryMap::new();
        for (ty, data) in source.types.iter() {
            let mut data = data.clone();
            // Scalars have the same handles in every module, so only aggregates change.
            match &mut data {
                TypeData::Array(array) => array.element = types[array.element],
                TypeData::Struct(fields) => {
                    fields.members.iter_mut().for_each(|member| member.ty = types[member.ty])
                }
                _ => {}
            }
            types[ty] = linked.types.intern(data);
        }
        Importer { linked, source, place_of, types }
    }

    fn import(mut self, is_kept: &dyn Fn(Item) -> bool) {
        let source = self.source;
        for (id, global) in source.globals.iter().filter(|it| is_kept(Item::Variable(it.0))) {
            let copy = self.linked.globals.push(self.global_data(global));
            self.linked.global_linkage[copy] = source.global_linkage[id];
        }
        let mut displacement = Displacement::default();
        if let Some(own) = &source.debug {
            let mut all =
                self.linked.debug.take().unwrap_or_else(|| DebugInfo::new(own.debugging).into());
            displacement = all.append(own, &self.types, |id| self.global(id));
            self.linked.debug = Some(all);
        }
        for (_, function) in source.functions.iter().filter(|it| is_kept(Item::Function(it.0))) {
            let mut copy = self.function(function);
            copy.debug.iter_mut().for_each(|debug| debug.displace(displacement, &self.types));
            self.linked.functions.push(copy);
        }
        for entry in &source.entry_points {
            self.linked.entry_points.push(self.entry_point(entry));
        }
        self.linked.strings.extend_from_slice(&source.strings);
    }

    fn function_id(&self, id: FunctionId) -> FunctionId {
        match (self.place_of)(Item::Function(id)) {
            Item::Function(id) => id,
            Item::Variable(_) => unreachable!("a function agrees only with a function"),
        }
    }

    fn global(&self, id: Global) -> Global {
        match (self.place_of)(Item::Variable(id)) {
            Item::Variable(id) => id,
            Item::Function(_) => unreachable!("a variable agrees only with a variable"),
        }
    }

    fn global_data(&self, global: &GlobalData) -> GlobalData {
        let mut copy = GlobalData { ty: self.types[global.ty], ..global.clone() };
        if let GlobalKind::Variable { initializer: Some(constant), .. } = &mut copy.kind {
            self.redirect(constant);
        }
        copy
    }

    fn redirect(&self, constant: &mut Constant) {
        match constant {
            Constant::Address { global, .. } => *global = self.global(*global),
            Constant::Composite(parts) => parts.iter_mut().for_each(|part| self.redirect(part)),
            _ => {}
        }
    }

    fn function(&mut self, function: &Function) -> Function {
        let mut copy = function.clone();
        copy.result = self.types[function.result];
        for instruction in copy.instructions.values_mut() {
            instruction.operation = self.operation(instruction.operation);
        }
        copy
    }

    fn operation(&mut self, operation: Operation) -> Operation {
        let first_string = self.linked.strings.len() as u32;
        let facts = self.source.facts(operation.facts);
        let facts = Facts { alias_type: facts.alias_type.map(|ty| self.types[ty]), ..facts };
        let facts = self.linked.intern_facts(facts);
        let copy = Operation { ty: self.types[operation.ty], facts, ..operation };
        operation.op.info().fields.iter().fold(copy, |copy, field| match field {
            Field::AccessedType => copy.with_accessed_type(self.types[copy.accessed_type()]),
            Field::Callee => copy.with_callee(self.function_id(copy.callee())),
            Field::Global => copy.with_global(self.global(copy.global())),
            Field::Text => copy.with_text(first_string + copy.text()),
            Field::Constraints => copy.with_constraints(first_string + copy.constraints()),
            _ => copy,
        })
    }

    fn entry_point(&self, entry: &EntryPoint) -> EntryPoint {
        let mut copy = EntryPoint { function: self.function_id(entry.function), ..entry.clone() };
        let pointees = copy.modes.arguments.iter_mut().filter_map(|it| it.pointee.as_mut());
        for ty in pointees.chain(copy.modes.vector_type_hint.as_mut().map(|hint| &mut hint.0)) {
            *ty = self.types[*ty];
        }
        copy
    }
}

impl Module {
    /// Replaces each place in the source that a module of kernels holds.
    pub fn map_spans(&mut self, replace: impl Fn(Span) -> Span) {
        let of_globals = self.globals.values_mut().map(|global| &mut global.span);
        let of_entries = self.entry_points.iter_mut().map(|entry| &mut entry.span);
        let of_functions = self.functions.values_mut().flat_map(Function::spans_mut);
        let of_source = self.debug.iter_mut().flat_map(|debug| debug.spans_mut());
        for span in of_globals.chain(of_entries).chain(of_functions).chain(of_source) {
            *span = replace(*span);
        }
    }

    /// Makes all that the module defines its own, so that what no kernel reaches can be dropped.
    pub fn hide_exports(&mut self) {
        let of_functions = self.functions.values_mut().map(|function| &mut function.linkage);
        for linkage in of_functions.chain(self.global_linkage.values_mut()) {
            if *linkage == Linkage::Exported {
                *linkage = Linkage::Internal;
            }
        }
    }
}
