//! The rules on a stage's inputs and outputs that hold for every target.

use lanec_ir::{GlobalKind, Interpolation, Rate, Sampling, Stage, SystemValue};

use super::Lowerer;
use super::varying::Signature;
use crate::types::{Numeric, NumericShape, Ty};

const DEPTHS: &[SystemValue] =
    &[SystemValue::Depth, SystemValue::DepthGreaterEqual, SystemValue::DepthLessEqual];
const COVERAGES: &[SystemValue] = &[SystemValue::Coverage, SystemValue::InnerCoverage];

impl Lowerer<'_, '_> {
    /// What is wrong with an element of a signature, as the end of a sentence about its semantic.
    pub(super) fn semantic_fault(
        &self,
        signature: &Signature,
        system_value: Option<SystemValue>,
        ty: Ty,
        number: Numeric,
    ) -> Option<&'static str> {
        use SystemValue::{DeviceIndex, DrawIndex, Position, ViewId};
        let is_pixel = self.stage == Stage::Pixel;
        let takes_plain_inputs = match self.stage {
            stage if stage.has_groups() => false,
            Stage::Hull | Stage::Geometry => {
                signature.rate == Rate::PerVertex || system_value.is_some()
            }
            _ => true,
        };
        let is_everywhere = matches!(system_value, Some(ViewId | DeviceIndex | DrawIndex));
        let is_rasterised = is_pixel || signature.is_output && self.stage != Stage::Hull;
        let is_float4 = ty.numeric().is_some()
            && number.shape == NumericShape::Vector(4)
            && number.kind.is_float()
            && (number.kind.stored().bits() == 32 || !self.options.target.follows_vulkan());
        match system_value {
            _ if !signature.is_output && !takes_plain_inputs && !is_everywhere => {
                Some("is not an input of this stage")
            }
            None if is_pixel && signature.is_output => {
                Some("is not an output of a pixel shader; colours go to `SV_Target`")
            }
            // DXIL has its own rules, which also take a matrix of one row.
            Some(Position)
                if self.options.target.follows_vulkan() && is_rasterised && !is_float4 =>
            {
                Some("must be a `float4`")
            }
            Some(SystemValue::ClipDistance | SystemValue::CullDistance)
                if !number.kind.is_float()
                    && (signature.is_output || self.stage != Stage::Vertex)
                    && self.options.target.follows_vulkan() =>
            {
                Some("holds floats")
            }
            Some(SystemValue::InnerCoverage)
                if number.kind.is_float() && self.options.target.follows_vulkan() =>
            {
                Some("must be a `uint`")
            }
            _ if signature.decorations.builtin.is_some()
                && signature.decorations.location.is_some() =>
            {
                Some("is a `vk::builtin`, so it has no `vk::location`")
            }
            _ if signature.decorations.blend_index.is_some() && !is_pixel => {
                Some("has `vk::index`, which only the outputs of a pixel shader take")
            }
            Some(value) if self.has_rival(value, DEPTHS, signature) => {
                Some("is a second depth, and a pixel shader writes only one")
            }
            Some(value) if self.has_rival(value, COVERAGES, signature) => {
                Some("is a second coverage, and a pixel shader reads only one")
            }
            _ => self.interpolation_fault(signature, system_value, number),
        }
    }

    /// Whether the value is one of a set, of which the stage already has another.
    fn has_rival(&self, value: SystemValue, set: &[SystemValue], signature: &Signature) -> bool {
        set.contains(&value) && self.interface.globals.iter().any(|&global| {
            matches!(&self.ir.module.globals[global].kind, GlobalKind::Varying(other)
                if other.is_output == signature.is_output
                    && other.system_value.is_some_and(|other| other != value && set.contains(&other)))
        })
    }

    fn interpolation_fault(
        &self,
        signature: &Signature,
        system_value: Option<SystemValue>,
        number: Numeric,
    ) -> Option<&'static str> {
        let is_flat = signature.interpolation == Some(Interpolation::Flat);
        let is_sampled = signature.sampling.is_some_and(|sampling| sampling != Sampling::Center);
        let is_interpolated = is_sampled || signature.interpolation.is_some() && !is_flat;
        let has_interpolation = match (self.stage, signature.is_output) {
            (Stage::Vertex, false) | (Stage::Pixel, true) => false,
            (Stage::Vertex | Stage::Pixel, _) => true,
            _ => signature.rate != Rate::PerPatch && !self.options.target.follows_vulkan(),
        };
        match system_value {
            _ if !has_interpolation => None,
            _ if is_flat && is_sampled => {
                Some("has `nointerpolation`, so it cannot be `centroid` or `sample`")
            }
            None if is_interpolated && !number.kind.is_float() => {
                Some("holds integers, which are not interpolated; make it `nointerpolation`")
            }
            _ if is_interpolated && signature.rate == Rate::PerPrimitive => {
                Some("belongs to a primitive, so it is not interpolated; make it `nointerpolation`")
            }
            Some(SystemValue::Position)
                if is_flat
                    && self.stage == Stage::Pixel
                    && !self.options.target.follows_vulkan() =>
            {
                Some("is always interpolated; remove `nointerpolation`")
            }
            _ => None,
        }
    }
}
