//! The operations of single graphics stages, and which stage may do what.

use lanec_ir::{self as ir, DerivativeKind, GlobalKind, Stage, Type, Value};
use spirv::{BuiltIn, Capability, GlslStd450Op as Glsl, Op};

use super::Shader;
use super::descriptors::View;
use crate::vulkan::usage::Path;
use crate::writer::{Id, Numbers, Version};

pub(super) const GROUP_STAGES: &[Stage] =
    &[Stage::Compute, Stage::Amplification, Stage::Mesh, Stage::Node];

impl Shader<'_> {
    pub(super) fn take_derivatives(&mut self) {
        self.flavour.entry.takes_derivatives = true;
        if self.stage() != Stage::Pixel {
            self.require_stage("take derivatives, or sample without a level", GROUP_STAGES);
        }
    }

    pub(super) fn derivative(&mut self, instruction: Value) -> Id {
        self.take_derivatives();
        let op = match self.function[instruction].derivative_kind() {
            DerivativeKind::X => Op::DPdx,
            DerivativeKind::Y => Op::DPdy,
            DerivativeKind::CoarseX => Op::DPdxCoarse,
            DerivativeKind::CoarseY => Op::DPdyCoarse,
            DerivativeKind::FineX => Op::DPdxFine,
            DerivativeKind::FineY => Op::DPdyFine,
        };
        if !matches!(op, Op::DPdx | Op::DPdy) {
            self.require(Capability::DerivativeControl);
        }
        self.as_is(op, instruction)
    }

    pub(super) fn discard(&mut self) -> Id {
        let is_wanted = !self.flavour.options.discards_as_dxc
            || self.version >= Version(6)
            || self.allowed_extensions.is_some()
            || self.flavour.usage.tests_for_helper_lanes;
        if is_wanted && self.can(Capability::DemoteToHelperInvocation) {
            self.require(Capability::DemoteToHelperInvocation);
            return self.effect(Op::DemoteToHelperInvocation, &[]);
        }
        // The code after it needs a block to stand in.
        let always = self.scalar(Type::BOOL, 1);
        self.when(always, |writer| _ = writer.terminate(Op::Kill, &[]));
        0
    }

    pub(super) fn is_helper_lane(&mut self) -> Id {
        let boolean = self.ty(Type::BOOL);
        if self.stage() != Stage::Pixel {
            self.scalar(Type::BOOL, 0)
        } else if self.version < Version(6) && self.can(Capability::DemoteToHelperInvocation) {
            self.require(Capability::DemoteToHelperInvocation);
            self.value(Op::IsHelperInvocationEXT, boolean, &[])
        } else {
            self.load_built_in(BuiltIn::HelperInvocation, boolean)
        }
    }

    pub(super) fn interpolate(&mut self, instruction: Value) -> Id {
        let operands = self.function.operands(instruction);
        let result = self.numbers_of(instruction);
        let path = Path::of(self.function, operands[0]);
        if result.scalar != Type::F32 || self.reshaped(&path).is_some() {
            return self.error("Vulkan can interpolate anew only an input of 32-bit floats that is not a system value");
        }
        self.require(Capability::InterpolationFunction);
        let Some(place) = self.place(&path, View::Declared) else { return 0 };
        let (input, _) = self.pointer_to(&place);
        match self.function[instruction].op {
            ir::Op::InterpolateAtCentroid => {
                self.glsl(Glsl::InterpolateAtCentroid, result, &[input])
            }
            ir::Op::InterpolateAtSample => {
                let sample = self.id(operands[1]);
                self.glsl(Glsl::InterpolateAtSample, result, &[input, sample])
            }
            _ => {
                let pair = Numbers::new(Type::F32, 2);
                let ty = self.number_type(pair);
                let sixteenths = value!(self, ConvertSToF, ty, self.id(operands[1]));
                let offset = value!(self, FMul, ty, sixteenths, self.float(pair, 1.0 / 16.0));
                self.glsl(Glsl::InterpolateAtOffset, result, &[input, offset])
            }
        }
    }

    pub(super) fn has_several_streams(&self) -> bool {
        let mut interface = self
            .flavour
            .entry
            .point
            .interface
            .iter()
            .map(|&global| &self.module.globals[global].kind);
        interface.any(|kind| matches!(kind, GlobalKind::Varying(varying) if varying.stream > 0))
    }

    pub(super) fn emit_geometry(&mut self, instruction: Value) -> Id {
        let operation = &self.function[instruction];
        let is_vertex = operation.op == ir::Op::EmitVertex;
        if operation.stream() == 0 && !self.has_several_streams() {
            return self.effect(if is_vertex { Op::EmitVertex } else { Op::EndPrimitive }, &[]);
        }
        self.require(Capability::GeometryStreams);
        let stream = self.word(operation.stream());
        self.effect(
            if is_vertex { Op::EmitStreamVertex } else { Op::EndStreamPrimitive },
            &[stream],
        )
    }

    pub(super) fn dispatch_mesh(&mut self, instruction: Value) -> Id {
        let operands = self.resolved_operands(instruction);
        self.terminate(Op::EmitMeshTasksEXT, &operands)
    }
}
