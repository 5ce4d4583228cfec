//! Sampler states.

use crate::error::Result;
use crate::yaml::{Fields, keywords};

keywords! { enum Kind { Sampler, SamplerComparison } }
keywords! { pub(crate) enum Filter { Nearest, Linear } }
keywords! { pub(crate) enum AddressMode { Clamp, Repeat, Mirror, Border, MirrorOnce } }
keywords! {
    /// The comparisons are in the order of Vulkan's numbers for them.
    pub(crate) enum Comparison { Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always }
}

#[derive(Clone, Debug)]
pub(crate) struct Sampler {
    pub name: String,
    pub min_filter: Filter,
    pub mag_filter: Filter,
    pub mip_filter: Filter,
    pub address: AddressMode,
    pub min_lod: f32,
    pub max_lod: f32,
    pub lod_bias: f32,
    /// This is `Never` for a sampler that does not compare.
    pub comparison: Comparison,
}

impl Sampler {
    pub(super) fn read(fields: &mut Fields) -> Result<Self> {
        let sampler = Self {
            name: fields.required("Name")?,
            min_filter: fields.or("MinFilter", Filter::Linear)?,
            mag_filter: fields.or("MagFilter", Filter::Linear)?,
            mip_filter: fields.or("MipFilter", Filter::Nearest)?,
            address: fields.or("Address", AddressMode::Clamp)?,
            min_lod: fields.or("MinLOD", 0.0)?,
            max_lod: fields.or("MaxLOD", f32::MAX)?,
            lod_bias: fields.or("MipLODBias", 0.0)?,
            comparison: fields.or("ComparisonOp", Comparison::Never)?,
        };
        let compares = fields.or("Kind", Kind::Sampler)? == Kind::SamplerComparison;
        let message = "Kind: SamplerComparison and a ComparisonOp other than Never go together";
        fields.position.require(compares == (sampler.comparison != Comparison::Never), message)?;
        fields
            .position
            .require(sampler.min_lod <= sampler.max_lod, "MinLOD must not exceed MaxLOD")?;
        Ok(sampler)
    }
}
