//! The access qualifiers of ray payloads:
//! <https://microsoft.github.io/DirectX-Specs/d3d/Raytracing.html#payload-access-qualifiers>.

use cranelift_entity::EntityRef;
use lanec_ir::{PayloadAccess, Stage};
use lanec_source::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::Checker;
use super::builtin_names::FORCE_OMM_2_STATE;
use crate::ast::Name;
use crate::intrinsics::Intrinsic;
use crate::tree::{Decorations, Direction, ExprId, ExprKind, FunctionId, Storage, VariableId};
use crate::types::{Slot, StructId, Ty};

/// These are the stages' positions in [`PayloadAccess::STAGES`].
const CALLER: usize = 0;
const CLOSEST_HIT: usize = 1;
const MISS: usize = 2;
const ANY_HIT: usize = 3;

/// A struct and one of its slots.
type FieldId = (StructId, u32);

/// What a function does with a payload.
#[derive(Clone, Copy)]
enum Event {
    Reads(FieldId, Span),
    Writes(FieldId, Span),
    WritesAll,
    Traces(Span),
}

impl Checker<'_> {
    /// What one stage writes, a later one must read, and the reverse.
    pub(super) fn check_payload_qualifiers(
        &mut self,
        name: Name,
        decorations: &Decorations,
        ty: Ty,
    ) {
        let Some(PayloadAccess { reads, writes }) = decorations.payload_access else { return };
        let is_written_early = writes[CALLER] || writes[ANY_HIT];
        let is_read = reads.contains(&true);
        let is_written = writes.contains(&true);
        let is_written_late = writes[CLOSEST_HIT] || writes[MISS];
        let is_read_by_shader = reads[CLOSEST_HIT..].contains(&true);
        let complaint = if matches!(ty, Ty::Struct(id) if self.payloads.contains(id)) {
            "is a payload, whose own fields have the qualifiers"
        } else if is_written && !is_read || is_written_late && !reads[CALLER] {
            "is written by a stage after which none reads it"
        } else if is_read && !is_written || is_read_by_shader && !is_written_early {
            "is read by a stage before which none writes it"
        } else {
            return;
        };
        self.error(name.span, format!("`{}` {complaint}", self.text(name.symbol)));
    }

    pub(super) fn check_payload_struct(&mut self, id: StructId) {
        self.payloads.insert(id);
        let lacks_qualifiers = |slot: &&Slot| {
            slot.decorations.payload_access.is_none()
                && !matches!(slot.ty, Ty::Struct(inner) if self.payloads.contains(inner))
        };
        if self.options.payload_qualifiers
            && let Some(slot) = self.program.types.structs[id].slots.iter().find(lacks_qualifiers)
        {
            self.error(slot.span, "each field of this payload needs `read(...)` and `write(...)`");
        }
    }

    /// Checks what the signatures of the intrinsics that trace rays cannot say.
    pub(super) fn check_ray_arguments(
        &mut self,
        row: &Intrinsic,
        arguments: &[ExprId],
        span: Span,
    ) {
        match (row.name, arguments) {
            ("TraceRay" | "dx::HitObject::TraceRay" | "dx::HitObject::Invoke", &[.., payload]) => {
                if let Ty::Struct(id) = self.type_of(payload)
                    && self.options.payload_qualifiers
                    && self.unmarked_payloads.contains(id)
                {
                    self.error(span, "a payload whose fields have access qualifiers needs the attribute `[raypayload]`");
                }
            }
            ("TraceRayInline", &[query, _, flags, ..]) => {
                let allows_micromaps = self
                    .program
                    .types
                    .object(self.type_of(query))
                    .is_some_and(|it| it.number >> 16 != 0);
                if !allows_micromaps
                    && self.scalar_of(flags).is_some_and(|it| it.bits & FORCE_OMM_2_STATE != 0)
                {
                    self.error(span, "`RAY_FLAG_FORCE_OMM_2_STATE` needs a query with the flag `RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS`");
                }
            }
            _ => {}
        }
    }

    /// Warns where a shader uses a field against its qualifiers. Code counts in the order in which
    /// it is written, so a write in one branch excuses a read in a later one.
    pub(super) fn lint_payload_accesses(&mut self) {
        if self.payloads.is_empty() || !self.options.payload_qualifiers {
            return;
        }
        for function in self.program.functions.keys() {
            let declared = &self.program.functions[function];
            let stage = match declared.attributes.as_ref().and_then(|entry| entry.stage) {
                Some(Stage::ClosestHit) => Some(CLOSEST_HIT),
                Some(Stage::Miss) => Some(MISS),
                Some(Stage::AnyHit) => Some(ANY_HIT),
                _ => None,
            };
            if let Some((stage, &payload)) = stage.zip(declared.parameters.first()) {
                self.lint_shader(function, payload, stage);
            }
            let mut traced: Vec<VariableId> =
                self.expressions_of(function).filter_map(|each| self.traced_by(each)).collect();
            traced.sort_unstable();
            traced.dedup();
            for payload in traced {
                if self.program.variables[payload].storage == Storage::Local {
                    self.lint_caller(function, payload);
                }
            }
        }
    }

    fn lint_shader(&mut self, function: FunctionId, payload: VariableId, stage: usize) {
        let name = PayloadAccess::STAGES[stage];
        let mut written = FxHashSet::default();
        let fields = self.qualified_fields(self.program.variables[payload].ty);
        for event in self.events(function, payload, &mut FxHashSet::default()) {
            match event {
                Event::Reads(field, span)
                    if !self.access(field).reads[stage] && !written.contains(&field) =>
                {
                    self.warn_of_field(
                        "payload-access-shader",
                        span,
                        field,
                        &format!("is undefined here, as it lacks `read({name})`"),
                    );
                }
                Event::Writes(field, span) => {
                    if written.insert(field) && !self.access(field).writes[stage] {
                        self.warn_of_field(
                            "payload-access-shader",
                            span,
                            field,
                            &format!("loses this value, as it lacks `write({name})`"),
                        );
                    }
                }
                Event::WritesAll | Event::Traces(_) => written.extend(&fields),
                Event::Reads(..) => {}
            }
        }
        for field in fields.into_iter().filter(|field| !written.contains(field)) {
            let PayloadAccess { reads, writes } = self.access(field);
            if writes[stage] && !reads[stage] && (writes[CALLER] || writes[ANY_HIT]) {
                let complaint =
                    format!("loses its value: it has `write({name})` and is never written");
                self.warn_of_field(
                    "payload-access-shader",
                    self.program.variables[payload].span,
                    field,
                    &complaint,
                );
            }
        }
    }

    fn lint_caller(&mut self, function: FunctionId, payload: VariableId) {
        let variable = &self.program.variables[payload];
        let fields = self.qualified_fields(variable.ty);
        let mut events = self.events(function, payload, &mut FxHashSet::default());
        events.splice(0..0, variable.initializer.map(|_| Event::WritesAll));
        let mut defined = FxHashSet::default();
        let mut has_traced = false;
        for event in events {
            match event {
                Event::WritesAll => defined.extend(&fields),
                Event::Writes(field, span) => {
                    if defined.insert(field) && !has_traced && !self.access(field).writes[CALLER] {
                        self.warn_of_field(
                            "payload-access-trace",
                            span,
                            field,
                            "is undefined within `TraceRay`, as it lacks `write(caller)`",
                        );
                    }
                }
                Event::Reads(field, span) if has_traced && defined.insert(field) => {
                    self.warn_of_field(
                        "payload-access-trace",
                        span,
                        field,
                        "is undefined after `TraceRay`, as it lacks `read(caller)`",
                    );
                }
                Event::Reads(..) => {}
                Event::Traces(span) => {
                    for &field in &fields {
                        if !has_traced
                            && self.access(field).writes[CALLER]
                            && !defined.contains(&field)
                        {
                            self.warn_of_field(
                                "payload-access-trace",
                                span,
                                field,
                                "has `write(caller)`, and is not written before this call",
                            );
                        }
                    }
                    defined = fields
                        .iter()
                        .copied()
                        .filter(|&field| self.access(field).reads[CALLER])
                        .collect();
                    has_traced = true;
                }
            }
        }
    }

    /// What a function and those that it hands a payload to do with it. Each counts once.
    fn events(
        &self,
        function: FunctionId,
        payload: VariableId,
        visited: &mut FxHashSet<VariableId>,
    ) -> Vec<Event> {
        let mut events = Vec::new();
        if !visited.insert(payload) {
            return events;
        }
        let is_part = |expression| self.program.root_variable(expression) == Some(payload);
        // The target of an assignment or of an `out` argument is made before it is known to be one.
        let targets: FxHashSet<ExprId> = (self.expressions_of(function))
            .flat_map(|each| self.written_by(each))
            .filter(|&(target, is_read)| !is_read && is_part(target))
            .filter_map(|(target, _)| self.field_in(target))
            .map(|(slot, _)| slot)
            .collect();
        for each in self.expressions_of(function) {
            if let Some((slot, field)) = self.field_in(each)
                && slot == each
                && is_part(each)
                && !targets.contains(&each)
            {
                events.push(Event::Reads(field, self.span_of(each)));
            }
            if self.traced_by(each) == Some(payload) {
                events.push(Event::Traces(self.span_of(each)));
            }
            let mut whole_arguments = Vec::new();
            if let ExprKind::Call(callee, arguments) = self.program.expressions[each].kind {
                let parameters = &self.program.functions[callee].parameters;
                for (&argument, &parameter) in self.program.list(arguments).iter().zip(parameters) {
                    if is_part(argument) && self.field_in(argument).is_none() {
                        whole_arguments.push(argument);
                        let is_copy = self.program.variables[parameter].storage
                            == Storage::Parameter(Direction::In);
                        let inner = self.events(callee, parameter, visited).into_iter();
                        events.extend(
                            inner.filter(|event| !is_copy || matches!(event, Event::Reads(..))),
                        );
                    }
                }
            }
            for (target, _) in self.written_by(each) {
                match self.field_in(target) {
                    _ if !is_part(target) || whole_arguments.contains(&target) => {}
                    Some((_, field)) => events.push(Event::Writes(field, self.span_of(target))),
                    None => events.push(Event::WritesAll),
                }
            }
        }
        events
    }

    fn expressions_of(&self, function: FunctionId) -> impl Iterator<Item = ExprId> {
        self.signatures[function].expressions.clone().map(ExprId::new)
    }

    /// What an expression itself writes to, each with whether it reads it first.
    fn written_by(&self, expression: ExprId) -> Vec<(ExprId, bool)> {
        match self.program.expressions[expression].kind {
            ExprKind::Assign(target, _) => vec![(target, false)],
            ExprKind::Update { target, .. } => vec![(target, true)],
            ExprKind::Call(callee, arguments) => {
                let parameters = &self.program.functions[callee].parameters;
                let pairs = self.program.list(arguments).iter().zip(parameters);
                let written = pairs.filter_map(|(&argument, &parameter)| {
                    let parameter = &self.program.variables[parameter];
                    match parameter.storage {
                        Storage::Parameter(Direction::Out) => Some((argument, false)),
                        Storage::Parameter(Direction::InOut) if parameter.is_written() => {
                            Some((argument, true))
                        }
                        _ => None,
                    }
                });
                written.collect()
            }
            _ => Vec::new(),
        }
    }

    /// The payload of an expression that calls `TraceRay`.
    fn traced_by(&self, expression: ExprId) -> Option<VariableId> {
        match self.program.expressions[expression].kind {
            ExprKind::Intrinsic(row, arguments) if row.name == "TraceRay" => {
                self.program.root_variable(*self.program.list(arguments).last()?)
            }
            _ => None,
        }
    }

    /// The qualified field that an expression names a part of, with the expression for that field.
    fn field_in(&self, expression: ExprId) -> Option<(ExprId, FieldId)> {
        match self.program.expressions[expression].kind {
            ExprKind::Slot(base, slot)
                if let Ty::Struct(id) = self.type_of(base)
                    && self.slot((id, slot)).decorations.payload_access.is_some() =>
            {
                Some((expression, (id, slot)))
            }
            ExprKind::Slot(base, _)
            | ExprKind::BitField(base, _)
            | ExprKind::Index(base, _)
            | ExprKind::Swizzle(base, _) => self.field_in(base),
            _ => None,
        }
    }

    fn qualified_fields(&self, ty: Ty) -> Vec<FieldId> {
        let Ty::Struct(id) = ty else { return Vec::new() };
        let slots = self.program.types.structs[id].slots.iter().zip(0..);
        let fields = slots.flat_map(|(slot, index)| match slot.decorations.payload_access {
            Some(_) => vec![(id, index)],
            None => self.qualified_fields(slot.ty),
        });
        fields.collect()
    }

    fn slot(&self, (id, slot): FieldId) -> &Slot {
        &self.program.types.structs[id].slots[slot as usize]
    }

    fn access(&self, field: FieldId) -> PayloadAccess {
        self.slot(field).decorations.payload_access.unwrap_or_default()
    }

    fn warn_of_field(&mut self, name: &'static str, span: Span, field: FieldId, complaint: &str) {
        let slot = self.slot(field);
        let warning =
            Diagnostic::warning(name, span, format!("`{}` {complaint}", self.text(slot.name)));
        self.report(warning.with_label(slot.span, "declared here"));
    }
}
