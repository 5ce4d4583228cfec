//! Describes the source to a debugger: its types, scopes and variables, and the calls that are
//! inlined here.
//!
//! Optimised code must not change, so nothing here makes a value unless the debugging is
//! exhaustive. Only then is there a stop at each statement, and a load of each variable that
//! lowering has left in a buffer or an input.

use lanec_ir::{
    self as ir, DebugInfo, Debugging, FunctionDebug, FunctionScopes, Held, InlinedCall,
    InlinedCallData, Op, Record, Site, SourceMember, SourceScope, SourceScopeKind, SourceShape,
    SourceType, SourceTypeData, SourceVariable, SourceVariableData, VariablePart, VariableRole,
};
use lanec_source::Span;
use rustc_hash::FxHashMap;

use super::place::is_leaf;
use super::{Address, Lowerer, Memory, Place, Source, evaluate};
use crate::tree::{Effect, FunctionId, Statement, Storage, VariableId};
use crate::types::{Numeric, NumericShape, Ty};

/// A larger part of a buffer is not loaded only to be shown.
const MOST_LOADED_NUMBERS: u32 = 256;

/// What has been described so far in a module.
#[derive(Default)]
pub(super) struct Descriptions {
    types: FxHashMap<Ty, SourceType>,
    scopes: FxHashMap<FunctionId, FunctionScopes>,
    variables: FxHashMap<(VariableId, SourceScope), SourceVariable>,
}

/// A function that is being lowered with debug information.
pub(super) struct Activation {
    function: FunctionId,
    /// Absent for the entry point.
    call: Option<InlinedCall>,
    /// The variables that may share their storage with a caller's.
    shared: Vec<VariablePart>,
    /// The parts that lie in memory which may change, and are loaded anew at each stop.
    reloaded: Vec<(VariablePart, Place, Ty)>,
}

impl Lowerer<'_, '_> {
    fn info(&mut self) -> &mut DebugInfo {
        self.ir.module.debug.as_mut().expect("debug information was asked for")
    }

    fn activation(&mut self) -> &mut Activation {
        self.activations.last_mut().expect("a function is being described")
    }

    fn site(&self) -> Site {
        self.ir.function.debug.as_ref().map_or_else(Site::default, |debug| debug.latest_site())
    }

    fn is_exhaustive(&self) -> bool {
        self.options.debugging == Some(Debugging::Exhaustive)
    }

    /// Starts on the function of a stage, before its statics are initialised.
    pub(super) fn describe_stage(&mut self, function: FunctionId) {
        if self.options.debugging.is_some() {
            let root = self.activate(function, None);
            self.ir.function.debug = Some(FunctionDebug::new(root));
        }
    }

    fn activate(&mut self, function: FunctionId, call: Option<InlinedCall>) -> Site {
        let scope = self.scope_at(function, Span::NONE);
        self.activations.push(Activation { function, call, shared: vec![], reloaded: vec![] });
        self.info().site(scope, call)
    }

    /// Enters a function whose parameters have their places. Gives whether it is described.
    pub(super) fn enter_function(&mut self, id: FunctionId) -> bool {
        let [.., Activation { function: caller, .. }] = self.activations[..] else { return false };
        let program = self.program;
        let function = &program.functions[id];
        let is_stage = caller == id;
        let call = InlinedCallData { span: self.ir.span, caller: self.site() };
        let call = (!is_stage).then(|| self.info().calls.push(call));
        let site = self.activate(id, call);
        self.ir.function.move_to_site(site);
        // A debugger is not to stop at the loads of parameters.
        self.ir.span = Span::NONE;

        let mut statics = Vec::new();
        if is_stage {
            statics.extend(&program.globals);
        } else if self.options.target.follows_vulkan() {
            // RenderDoc shows only the variables of the innermost function.
            statics.extend(function.effects.iter().filter_map(|effect| match effect {
                Effect::Uses(id) => Some(id),
                _ => None,
            }));
            statics.sort_unstable();
            statics.dedup();
        }
        statics.retain(|&id| {
            let variable = &program.variables[id];
            variable.storage == Storage::Static && !variable.is_known
        });
        for (position, &parameter) in (1..).zip(&function.parameters) {
            let whole = self.describe_variable(parameter, VariableRole::Parameter(position));
            self.activation().shared.extend(whole);
        }
        for id in statics {
            let whole = self.describe_variable(id, VariableRole::Static);
            self.activation().shared.extend(whole.filter(|_| !is_stage));
        }
        self.ir.span = function.span;
        true
    }

    /// Stops at the function's closing brace, and goes back to its caller.
    pub(super) fn leave_function(&mut self) {
        let id = self.activation().function;
        let function = &self.program.functions[id];
        self.ir.span = function.blocks[0].last();
        if !matches!(function.body.as_deref(), Some([.., Statement::Return(..)])) {
            self.stop();
        }
        let Activation { call, shared, .. } = self.activations.pop().expect("it was entered");
        let Some(call) = call else { return };
        shared.into_iter().for_each(|part| self.ir.record(Record { part, held: Held::Ended }));
        let InlinedCallData { span, caller } = self.info().calls[call];
        self.ir.function.move_to_site(caller);
        self.ir.span = span;
    }

    /// Lowers a statement in its scope, and describes the variable that it declares.
    pub(super) fn described_statement(&mut self, statement: &Statement) {
        let outer_span = self.ir.span;
        self.ir.span = self.span_of(statement);
        let outer_site = self.site();
        let site = self.site_at(self.ir.span);
        self.ir.function.move_to_site(site);
        self.stop();
        self.statement(statement);
        if let &Statement::Declare(id) = statement {
            self.describe_variable(id, VariableRole::Local);
        }
        // The jump that ends a region then has the line of the statement that holds the region.
        self.ir.function.move_to_site(outer_site);
        self.ir.span = outer_span;
    }

    /// Stops at the brace that closes a branch or a loop's body, where its variables still live.
    pub(super) fn stop_after(&mut self, last: &Statement) {
        let (outer_span, outer) = (self.ir.span, self.site());
        let innermost = self.site_at(self.span_of(last));
        let info = self.info();
        let block = info.sites_around(innermost).take_while(|&site| site != outer).last();
        let Some(block) = block.filter(|&block| info.sites[block].outer == Some(outer)) else {
            return;
        };
        self.ir.span = info.scopes[info.sites[block].scope].span.last();
        self.ir.function.move_to_site(block);
        self.stop();
        self.ir.function.move_to_site(outer);
        self.ir.span = outer_span;
    }

    fn site_at(&mut self, span: Span) -> Site {
        let &mut Activation { function, call, .. } = self.activation();
        let scope = self.scope_at(function, span);
        self.info().site(scope, call)
    }

    fn span_of(&self, statement: &Statement) -> Span {
        let program = self.program;
        match *statement {
            Statement::Expression(expression) | Statement::If { condition: expression, .. } => {
                program.expressions[expression].span
            }
            Statement::Declare(variable) => program.variables[variable].span,
            Statement::Loop(ref repeated) => repeated.span,
            Statement::Switch(ref switch) => program.expressions[switch.selector].span,
            Statement::Break(span)
            | Statement::Continue(span)
            | Statement::Return(_, span)
            | Statement::Discard(span) => span,
        }
    }

    fn stop(&mut self) {
        if self.is_exhaustive() && self.ir.is_reachable() {
            // These loads have no line, so that a debugger does not stop before the values are new.
            let span = std::mem::take(&mut self.ir.span);
            for (part, place, ty) in self.activation().reloaded.clone() {
                self.record_loads(part, &place, ty);
            }
            self.ir.span = span;
            self.ir.emit(Op::Stop, ir::Type::VOID, &[]);
        }
    }

    /// The innermost scope of a function that holds a span, or else the function's own.
    fn scope_at(&mut self, id: FunctionId, span: Span) -> SourceScope {
        if !self.shared.descriptions.scopes.contains_key(&id) {
            self.describe_function(id);
        }
        let scopes = self.shared.descriptions.scopes[&id];
        self.info().scope_at(scopes, span)
    }

    fn describe_function(&mut self, id: FunctionId) {
        let program = self.program;
        let function = &program.functions[id];
        let parameters = function.parameters.iter();
        let kind = SourceScopeKind::Function {
            name: self.names.resolve(function.name).to_owned(),
            result: (function.result != Ty::Void).then(|| self.source_type(function.result)),
            parameters: parameters.map(|&it| self.source_type(program.variables[it].ty)).collect(),
        };
        let scopes = self.info().add_function(function.span, kind, &function.blocks[1..]);
        self.shared.descriptions.scopes.insert(id, scopes);
    }

    /// Ties a variable of the current function to its place, if it holds any numbers.
    pub(super) fn describe_variable(
        &mut self,
        id: VariableId,
        role: VariableRole,
    ) -> Option<VariablePart> {
        let &Activation { function, call, .. } = self.activations.last()?;
        let variable = &self.program.variables[id];
        let types = &self.program.types;
        if types.contents(variable.ty).numbers == 0
            || !self.ir.is_reachable()
            || self.is_abandoned
            || !variable.is_known && !self.places.contains_key(&id)
        {
            return None;
        }
        let ty = self.source_type(variable.ty);
        let stored = self.info().types[ty].stored;
        i32::try_from(self.ir.module.types.size(stored)).ok()?;
        let declared_at = if role == VariableRole::Local { variable.span } else { Span::NONE };
        let scope = self.scope_at(function, declared_at);
        let known = self.shared.descriptions.variables.get(&(id, scope)).copied();
        let described = known.unwrap_or_else(|| {
            let name = self.names.resolve(variable.name).to_owned();
            let data = SourceVariableData { name, ty, scope, role, span: variable.span };
            let described = self.info().variables.push(data);
            self.shared.descriptions.variables.insert((id, scope), described);
            described
        });
        let part = self.info().whole(described, call);
        if variable.is_known && !self.is_exhaustive() {
            let source = Source { program: self.program, names: self.names, options: self.options };
            let scalar = variable.initializer.filter(|_| stored.is_scalar());
            let scalar = scalar.and_then(|it| evaluate(source, it)).filter(|it| it.ty == stored)?;
            self.ir.record(Record { part, held: Held::Bits(scalar.bits) });
        } else {
            let place = self.variable(id);
            self.describe_place(part, &place, variable.ty);
        }
        Some(part)
    }

    fn describe_place(&mut self, part: VariablePart, place: &Place, ty: Ty) {
        let types = &self.program.types;
        match *place {
            _ if types.contents(ty).numbers == 0 => {}
            Place::Value(value) => self.ir.record(Record { part, held: Held::Value(value) }),
            Place::Variable { variable, .. } => self.ir.bind(variable, part),
            Place::Parts(ref parts) => {
                for (index, inner) in (0..types.part_count(ty)).zip(parts.iter()) {
                    self.describe_place(self.part_of(part, index), inner, types.part(ty, index));
                }
            }
            Place::Memory(Memory { address: Address::Pointer(pointer), .. })
                if self.ir.function[pointer].op == Op::Local =>
            {
                self.ir.record(Record { part, held: Held::Memory(pointer) });
            }
            _ if !self.is_exhaustive() || types.contents(ty).numbers > MOST_LOADED_NUMBERS => {}
            _ if super::copy::is_fixed(place) => self.record_loads(part, place, ty),
            _ => self.activation().reloaded.push((part, place.clone(), ty)),
        }
    }

    /// The IR holds a vector of one component as that component.
    fn part_of(&self, whole: VariablePart, index: u32) -> VariablePart {
        if whole.ty.is_scalar() { whole } else { whole.part(&self.ir.module.types, index) }
    }

    fn record_loads(&mut self, part: VariablePart, place: &Place, ty: Ty) {
        let types = &self.program.types;
        if types.contents(ty).numbers == 0 {
            return;
        }
        // A mesh shader writes its outputs in place, and may not read them.
        if let Place::Memory(Memory { address: Address::Pointer(pointer), .. }) = *place
            && self.ir.module.types.space(self.ir.type_of(pointer))
                == Some(ir::AddressSpace::Output)
        {
            return;
        }
        if is_leaf(ty) {
            let held = Held::Value(self.load(place, ty));
            return self.ir.record(Record { part, held });
        }
        for index in 0..types.part_count(ty) {
            let inner = self.part(place, ty, index);
            self.record_loads(self.part_of(part, index), &inner, types.part(ty, index));
        }
    }

    /// Tells a debugger the type of a `groupshared` variable.
    pub(super) fn describe_global(&mut self, global: ir::Global, ty: Ty) {
        if !self.activations.is_empty() {
            let ty = self.source_type(ty);
            self.info().globals.push((global, ty));
        }
    }

    /// Sizes and offsets are those that DXC gives: each scalar is aligned to its own size, and a
    /// boolean takes 32 bits.
    fn source_type(&mut self, ty: Ty) -> SourceType {
        if let Some(&known) = self.shared.descriptions.types.get(&ty) {
            return known;
        }
        let types = &self.program.types;
        let stored = self.plain(ty);
        let count = types.part_count(ty);
        let (shape, bits, alignment_bits) = match ty {
            _ if stored.is_scalar() => {
                let kind =
                    types.arithmetic(ty).map_or(ir::NumberKind::Unsigned, |it| it.kind.class());
                let bits = if stored == ir::Type::BOOL { 32 } else { stored.bits() };
                (SourceShape::Scalar(kind), bits.into(), bits)
            }
            Ty::Numeric(_) | Ty::Array(_) => {
                let part = self.source_type(types.part(ty, 0));
                let shape = match ty {
                    Ty::Numeric(Numeric { shape: NumericShape::Matrix(..), .. }) => {
                        SourceShape::Matrix { row: part, count }
                    }
                    Ty::Numeric(_) => SourceShape::Vector { component: part, count },
                    _ => SourceShape::Array { element: part, count },
                };
                let part = &self.info().types[part];
                (shape, part.bits.saturating_mul(count.into()), part.alignment_bits)
            }
            Ty::Struct(id) => {
                let mut members = Vec::new();
                let mut end = 0_u64;
                let mut alignment = 8;
                for (index, slot) in (0..).zip(&types.structs[id].slots) {
                    let ty = self.source_type(slot.ty);
                    let is_base = types.structs[id].bases.iter().any(|base| base.0 == index);
                    let fields = slot.bit_fields.iter().map(|field| self.names.resolve(field.0));
                    // The bit-fields of one word are shown together.
                    let name = match fields.filter(|name| !name.is_empty()).collect::<Vec<_>>() {
                        _ if is_base => types.name(slot.ty, self.names),
                        fields if fields.is_empty() => self.names.resolve(slot.name).to_owned(),
                        fields => fields.join("_"),
                    };
                    let member = &self.info().types[ty];
                    let bit_offset = end.next_multiple_of(member.alignment_bits.into());
                    end = bit_offset + member.bits.min(u32::MAX.into());
                    alignment = member.alignment_bits.max(alignment);
                    members.push(SourceMember { name, ty, bit_offset, span: slot.span });
                }
                let bits = end.next_multiple_of(alignment.into());
                (SourceShape::Struct { members, is_union: false }, bits, alignment)
            }
            _ => (SourceShape::Opaque, 32, 32),
        };
        let name = types.name(ty, self.names);
        let data = SourceTypeData { name, stored, bits, alignment_bits, shape };
        let described = self.info().types.push(data);
        self.shared.descriptions.types.insert(ty, described);
        described
    }
}
