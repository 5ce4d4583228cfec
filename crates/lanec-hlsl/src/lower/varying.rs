//! A stage's inputs and outputs: one global for each number, or array of numbers, that has a
//! semantic.

use lanec_ir::{
    ArrayType, Builtin, Global, GlobalKind, Interpolation, Launch, Major, Op, Rate, Sampling, Stage,
};
use lanec_ir::{SystemValue, Type, TypeData, Varying};
use lanec_source::{Diagnostic, Span, Symbol};

use super::{Address, Lowerer, Memory, Place};
use crate::tree::DecorationData;
use crate::tree::ExprId;
use crate::types::{Kind, Numeric, NumericShape, Ty};

/// What a parameter, or the members around this one, say about the elements within.
#[derive(Clone, Copy)]
pub(super) struct Signature<'d> {
    pub(super) decorations: &'d DecorationData,
    pub(super) is_output: bool,
    pub(super) rate: Rate,
    /// The length of the array of vertices or primitives around each element.
    pub(super) count: Option<u32>,
    pub(super) stream: u32,
    pub(super) system_value: Option<SystemValue>,
    pub(super) interpolation: Option<Interpolation>,
    pub(super) sampling: Option<Sampling>,
    pub(super) is_precise: bool,
    pub(super) span: Span,
}

impl<'d> Signature<'d> {
    pub(super) fn new(decorations: &'d DecorationData, is_output: bool, span: Span) -> Self {
        let DecorationData { interpolation, sampling, is_precise, .. } = *decorations;
        let (rate, count, stream, system_value) = Default::default();
        Signature {
            decorations,
            is_output,
            rate,
            count,
            stream,
            system_value,
            interpolation,
            sampling,
            is_precise,
            span,
        }
    }

    pub(super) fn at_rate(self, rate: Rate, count: Option<u32>) -> Self {
        Signature { rate, count, ..self }
    }

    fn within(self, decorations: &'d DecorationData, span: Span) -> Self {
        let interpolation = decorations.interpolation.or(self.interpolation);
        let sampling = decorations.sampling.or(self.sampling);
        Signature {
            decorations,
            interpolation,
            sampling,
            is_precise: self.is_precise || decorations.is_precise,
            span,
            ..self
        }
    }
}

/// The semantic and location of the next element. Those of a struct count on through it, and hide
/// its members' own.
#[derive(Clone, Copy, Default)]
struct Cursor<'n> {
    semantic: Option<(&'n str, u32)>,
    location: Option<u32>,
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn varyings(
        &mut self,
        signature: Signature,
        ty: Ty,
        order: Major,
        name: Symbol,
    ) -> Place {
        self.walk_varyings(signature, &mut Cursor::default(), ty, (order, name))
    }

    fn walk_varyings(
        &mut self,
        signature: Signature,
        outer: &mut Cursor<'a>,
        ty: Ty,
        (order, name): (Major, Symbol),
    ) -> Place {
        let types = &self.program.types;
        self.interface.require(signature.decorations);
        let own_semantic = signature
            .decorations
            .semantic
            .map(|semantic| split_semantic(self.names.resolve(semantic)));
        let mut cursor = Cursor {
            semantic: outer.semantic.or(own_semantic),
            location: signature.decorations.location.or(outer.location),
        };
        let place = match (ty, types.arithmetic(types.innermost(ty).0)) {
            (_, Some(number)) => {
                self.element_of_signature(signature, &mut cursor, ty, number, (order, name))
            }
            (Ty::Struct(id), _) => (types.structs[id].slots.iter())
                .map(|slot| {
                    let signature = signature.within(&slot.decorations, slot.span);
                    self.walk_varyings(signature, &mut cursor, slot.ty, (slot.order, slot.name))
                })
                .collect(),
            (Ty::Array(id), _) if self.afford(types.part_count(ty).saturating_mul(1000)) => (0
                ..types.part_count(ty))
                .map(|_| {
                    self.walk_varyings(
                        signature,
                        &mut cursor,
                        types.arrays[id].element,
                        (order, name),
                    )
                })
                .collect(),
            _ => {
                self.error(
                    signature.span,
                    "only numbers, and structs and arrays of them, pass between stages",
                );
                self.undefined(ty)
            }
        };
        outer.semantic = outer.semantic.and(cursor.semantic);
        outer.location = outer.location.and(cursor.location);
        place
    }

    fn element_of_signature(
        &mut self,
        signature: Signature,
        cursor: &mut Cursor,
        ty: Ty,
        number: Numeric,
        (order, name): (Major, Symbol),
    ) -> Place {
        // Each element is compared with all before it.
        if !self.afford(self.interface.globals.len() as u32 / 8) {
            return self.undefined(ty);
        }
        let name = self.names.resolve(name);
        let system_value = signature.system_value.or(signature.decorations.builtin);
        let numbered_builtin =
            signature.decorations.inline_decorations.iter().find_map(|it| {
                match (it.number, &it.operands[..]) {
                    (
                        lanec_ir::decorations::BUILT_IN,
                        &[lanec_ir::SpirvOperand::Literal(_, number)],
                    ) => Some(number as u32),
                    _ => None,
                }
            });
        let is_built_in = system_value.is_some() || numbered_builtin.is_some();
        let Some((semantic, semantic_index)) = cursor.semantic.or(is_built_in.then_some(("", 0)))
        else {
            let help = "add one after a colon, as in `: TEXCOORD0`";
            self.report(
                Diagnostic::error(signature.span, format!("`{name}` has no semantic"))
                    .with_help(help),
            );
            return self.undefined(ty);
        };
        let semantic = self.modern_semantic(semantic, signature.is_output);
        let system_value = match classify(semantic) {
            _ if system_value.is_some() => system_value,
            Some(Meaning::Builtin(builtin, components)) => {
                return self.builtin_input(builtin, components, ty, signature);
            }
            Some(Meaning::System(value)) => Some(value),
            None if semantic.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("SV_")) => {
                let error = Diagnostic::error(
                    signature.span,
                    format!("`{semantic}` is not a system value"),
                );
                self.report(error.with_suggestion(semantic, SEMANTICS.iter().map(|known| known.0)));
                None
            }
            None => None,
        };
        if let Some(complaint) = self.semantic_fault(&signature, system_value, ty, number) {
            self.error(signature.span, format!("`{semantic}` {complaint}"));
        }

        let order = if self.options.varying_matrices_by_row { Major::Row } else { order };
        let (element, slots) = self.varying_type(ty, order);
        let reads_vertices = self.stage == Stage::Pixel
            && !signature.is_output
            && self
                .shared
                .per_vertex_inputs
                .iter()
                .any(|input| (input.0.as_str(), input.1) == (semantic, semantic_index));
        let signature =
            if reads_vertices { signature.at_rate(Rate::PerVertex, Some(3)) } else { signature };
        let stored =
            signature.count.map_or(element, |count| self.ir.module.types.array(element, count));
        let is_shared_by_patch = !matches!(
            system_value,
            Some(SystemValue::DomainLocation | SystemValue::PrimitiveId | SystemValue::ViewId)
        );
        let varying = Varying {
            is_output: signature.is_output,
            semantic: semantic.to_owned(),
            semantic_index,
            system_value,
            kind: number.kind.class(),
            rate: if signature.rate == Rate::PerPatch && !is_shared_by_patch {
                Rate::Single
            } else {
                signature.rate
            },
            interpolation: signature.interpolation.unwrap_or_default(),
            sampling: signature.sampling.unwrap_or_default(),
            stream: signature.stream,
            is_precise: signature.is_precise,
            is_relaxed_precision: number.kind.is_minimum_precision(),
            numbered_builtin,
            location: cursor.location,
            blend_index: signature.decorations.blend_index,
        };
        cursor.semantic = Some((
            cursor.semantic.map_or("", |semantic| semantic.0),
            semantic_index.saturating_add(slots),
        ));
        cursor.location = cursor.location.map(|location| location.saturating_add(slots));

        let spelling = signature.decorations.semantic.map(|spelling| self.names.resolve(spelling));
        let name = spelling
            .filter(|spelling| split_semantic(spelling) == (semantic, semantic_index))
            .unwrap_or(name);
        let global = self.signature_global(name, stored, varying, signature.span);
        self.decorate(global, signature.decorations);
        let memory = Memory::external(
            Address::Pointer(self.ir.address(global)),
            stored,
            !signature.is_output,
        );
        let memory = Memory { is_precise: signature.is_precise, ..memory };
        let first_vertex = self.ir.i32(0);
        Place::Memory(if reads_vertices { self.element_of(memory, first_vertex) } else { memory })
    }

    /// What a semantic of Direct3D 9 means under `-Gec`.
    fn modern_semantic<'s>(&self, semantic: &'s str, is_output: bool) -> &'s str {
        if !self.options.is_backwards_compatible {
            return semantic;
        }
        match (self.stage, is_output, semantic.to_ascii_uppercase().as_str()) {
            (Stage::Vertex, true, "POSITION") | (Stage::Pixel, false, "VPOS") => "SV_Position",
            (Stage::Pixel, true, "COLOR") => "SV_Target",
            (Stage::Pixel, true, "DEPTH") => "SV_Depth",
            _ => semantic,
        }
    }

    /// Adds an `SV_ClipDistance` for each plane, from the position that has just been stored.
    pub(super) fn clip_by_planes(&mut self, planes: &[ExprId]) {
        let (function, globals) = (&self.ir.function, &self.ir.module.globals);
        let is_position = |pointer: lanec_ir::Value| {
            function[pointer].op == Op::Address
                && matches!(&globals[function[pointer].global()].kind, GlobalKind::Varying(it) if it.system_value == Some(SystemValue::Position))
        };
        let stores = function.instructions.keys().rev().filter(|&it| function[it].op == Op::Store);
        let stored =
            stores.map(|store| function.operands(store)).find(|operands| is_position(operands[0]));
        let Some(position) =
            stored.map(|operands| operands[1]).filter(|_| self.stage == Stage::Vertex)
        else {
            return self
                .error(self.ir.span, "`clipplanes` needs a vertex shader that writes a position");
        };
        for (&plane, semantic_index) in planes.iter().zip(0..) {
            let plane = self.value(plane);
            let distance = self.ir.emit(Op::Dot, Type::F32, &[position, plane]);
            let varying = Varying {
                is_output: true,
                semantic: "SV_ClipDistance".into(),
                semantic_index,
                system_value: Some(SystemValue::ClipDistance),
                kind: Kind::Float.class(),
                ..Varying::default()
            };
            let global = self.signature_global("clip_plane", Type::F32, varying, self.ir.span);
            let address = self.ir.address(global);
            self.ir.store(address, distance);
        }
    }

    /// A hull shader's two functions share their control points and their system values.
    fn signature_global(&mut self, name: &str, ty: Type, varying: Varying, span: Span) -> Global {
        let key =
            |of: &Varying| (of.is_output, of.rate, of.stream, of.semantic_index, of.system_value);
        // For Vulkan, DXC gives a location to each spelling.
        let heeds_case = self.options.target.follows_vulkan() && varying.system_value.is_none();
        let globals = &self.ir.module.globals;
        let position =
            self.interface.globals.iter().position(|&known| match &globals[known].kind {
                GlobalKind::Varying(other) if key(other) != key(&varying) => false,
                GlobalKind::Varying(other) if heeds_case => other.semantic == varying.semantic,
                GlobalKind::Varying(other) => {
                    other.semantic.eq_ignore_ascii_case(&varying.semantic)
                }
                _ => false,
            });
        if let Some(position) = position {
            let twin = self.interface.globals[position];
            let is_inherited = position < self.interface.inherited_count;
            // A built-in has no semantic to repeat.
            let is_built_in = varying.semantic.is_empty() && !varying.is_output;
            if (is_inherited || is_built_in) && globals[twin].ty == ty {
                return twin;
            }
            let message = format!(
                "the semantic `{}{}` is used twice",
                varying.semantic, varying.semantic_index
            );
            self.report(
                Diagnostic::error(span, message)
                    .with_label(self.ir.module.globals[twin].span, "first used here"),
            );
        }
        let global =
            self.add_global(name.to_owned(), ty, GlobalKind::Varying(Box::new(varying)), span);
        self.interface.globals.push(global);
        global
    }

    /// The stored type, and how many rows of a signature it takes.
    fn varying_type(&mut self, ty: Ty, order: Major) -> (Type, u32) {
        let types = &self.program.types;
        let Some(Numeric { kind, shape }) = types.arithmetic(ty) else {
            let (element, slots) = self.varying_type(types.part(ty, 0), order);
            let length = types.part_count(ty);
            return (self.ir.module.types.array(element, length), slots.saturating_mul(length));
        };
        let (count, components) = match (shape, order) {
            (NumericShape::Matrix(rows, columns), Major::Column) => (columns, rows),
            (NumericShape::Matrix(rows @ 2.., columns @ 2..), _) => (rows, columns),
            (NumericShape::Matrix(rows, columns), _) if !self.options.varying_matrices_by_row => {
                (rows, columns)
            }
            _ => return (self.ir.module.types.vector(kind.stored(), shape.count()), 1),
        };
        let element = self.ir.module.types.vector(kind.stored(), components.into());
        let array =
            ArrayType { element, length: Some(count.into()), stride: None, matrix: Some(order) };
        (self.ir.module.types.intern(TypeData::Array(array)), count.into())
    }

    fn builtin_input(
        &mut self,
        builtin: Builtin,
        components: u8,
        ty: Ty,
        signature: Signature,
    ) -> Place {
        let has_it = match builtin {
            Builtin::ControlPoint => self.stage == Stage::Hull && !self.is_per_patch,
            _ => match self.interface.modes.node.as_ref().map(|node| node.launch) {
                Some(Launch::Thread) => false,
                Some(Launch::Coalescing) => {
                    matches!(builtin, Builtin::LocalId | Builtin::LocalIndex)
                }
                _ => self.stage.has_groups(),
            },
        };
        let fits = ty.numeric().is_some_and(|number| {
            number.kind.is_integer() && number.shape.count() <= components.into()
        });
        if !has_it || signature.is_output {
            self.error(signature.span, "this stage does not have that system value");
        } else if !fits {
            self.error(
                signature.span,
                format!("this system value is an integer of at most {components} components"),
            );
        } else {
            let given = Ty::vector(Kind::Uint, components);
            let plain = self.plain(given);
            let value = Place::Value(self.ir.builtin(builtin, plain));
            return self.convert(&value, given, ty);
        }
        self.undefined(ty)
    }
}

fn split_semantic(spelling: &str) -> (&str, u32) {
    let name = spelling.trim_end_matches(|character: char| character.is_ascii_digit());
    (name, spelling[name.len()..].parse().unwrap_or(0))
}

#[derive(Clone, Copy)]
enum Meaning {
    /// A value that the system gives, and its number of components.
    Builtin(Builtin, u8),
    System(SystemValue),
}

fn classify(semantic: &str) -> Option<Meaning> {
    SEMANTICS.iter().find(|known| known.0.eq_ignore_ascii_case(semantic)).map(|known| known.1)
}

const SEMANTICS: &[(&str, Meaning)] = {
    use Meaning::System;
    use SystemValue::*;
    &[
        ("SV_DispatchThreadID", Meaning::Builtin(Builtin::GlobalId, 3)),
        ("SV_GroupID", Meaning::Builtin(Builtin::GroupId, 3)),
        ("SV_GroupThreadID", Meaning::Builtin(Builtin::LocalId, 3)),
        ("SV_GroupIndex", Meaning::Builtin(Builtin::LocalIndex, 1)),
        ("SV_OutputControlPointID", Meaning::Builtin(Builtin::ControlPoint, 1)),
        ("SV_Position", System(Position)),
        ("SV_ClipDistance", System(ClipDistance)),
        ("SV_CullDistance", System(CullDistance)),
        ("SV_VertexID", System(VertexId)),
        ("SV_InstanceID", System(InstanceId)),
        ("SV_PrimitiveID", System(PrimitiveId)),
        ("SV_IsFrontFace", System(IsFrontFace)),
        ("SV_SampleIndex", System(SampleIndex)),
        ("SV_Coverage", System(Coverage)),
        ("SV_InnerCoverage", System(InnerCoverage)),
        ("SV_Target", System(Target)),
        ("SV_Depth", System(Depth)),
        ("SV_DepthGreaterEqual", System(DepthGreaterEqual)),
        ("SV_DepthLessEqual", System(DepthLessEqual)),
        ("SV_StencilRef", System(StencilRef)),
        ("SV_RenderTargetArrayIndex", System(RenderTargetArrayIndex)),
        ("SV_ViewportArrayIndex", System(ViewportArrayIndex)),
        ("SV_ViewID", System(ViewId)),
        ("SV_Barycentrics", System(Barycentrics)),
        ("SV_ShadingRate", System(ShadingRate)),
        ("SV_CullPrimitive", System(CullPrimitive)),
        ("SV_GSInstanceID", System(GsInstanceId)),
        ("SV_DomainLocation", System(DomainLocation)),
        ("SV_TessFactor", System(TessFactor)),
        ("SV_InsideTessFactor", System(InsideTessFactor)),
        ("SV_StartVertexLocation", System(StartVertexLocation)),
        ("SV_StartInstanceLocation", System(StartInstanceLocation)),
    ]
};
