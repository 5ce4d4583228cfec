//! The options that only HLSL has, as types. DXC's flags set the same ones, and many more.

use lanec_options::{hlsl, vulkan};

use crate::Options;
use crate::unused::Reach;

/// A version of HLSL, which `-HV` names by its year.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum HlslVersion {
    /// The language of FXC.
    V2016,
    /// This adds enums.
    V2017,
    /// This adds the 16-bit types.
    V2018,
    /// This adds templates, operators, bit-fields and short-circuiting.
    #[default]
    V2021,
    /// The next version, as far as DXC has it.
    V202x,
}

/// Where the members of Vulkan's buffers lie. Direct3D has only its own layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BufferLayout {
    /// As `Standard`, but a vector is aligned as its scalars unless it would straddle 16 bytes.
    #[default]
    Relaxed,
    /// GLSL's std140 in constant buffers and std430 elsewhere, as with `-fvk-use-gl-layout`.
    Standard,
    /// Direct3D's, as with `-fvk-use-dx-layout`.
    Direct3D,
    /// Everything is aligned as its scalars, as with `-fvk-use-scalar-layout`.
    Scalar,
}

/// The four sorts of register to which HLSL binds resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegisterClass {
    /// The `b` registers hold constant buffers.
    ConstantBuffer,
    /// The `s` registers hold samplers.
    Sampler,
    /// The `t` registers hold what a shader can only read.
    ShaderResource,
    /// The `u` registers hold what a shader can write.
    UnorderedAccess,
}

impl Options {
    /// Sets the version of HLSL.
    pub fn hlsl_version(mut self, version: HlslVersion) -> Self {
        self.hlsl.version = match version {
            HlslVersion::V2016 => hlsl::Version::V2016,
            HlslVersion::V2017 => hlsl::Version::V2017,
            HlslVersion::V2018 => hlsl::Version::V2018,
            HlslVersion::V2021 => hlsl::Version::V2021,
            HlslVersion::V202x => hlsl::Version::V202x,
        };
        self.narrow_flags.push(("hlsl_version".into(), Reach::Hlsl));
        self
    }

    /// Sets the layout of buffers for Vulkan.
    pub fn buffer_layout(mut self, layout: BufferLayout) -> Self {
        self.hlsl.layout = match layout {
            BufferLayout::Relaxed => hlsl::Layout::Relaxed,
            BufferLayout::Standard => hlsl::Layout::Standard,
            BufferLayout::Direct3D => hlsl::Layout::Direct3D,
            BufferLayout::Scalar => hlsl::Layout::Scalar,
        };
        self.narrow_flags.push(("buffer_layout".into(), Reach::Vulkan));
        self
    }

    /// Adds `amount` to the number of each register of a class, to give its binding in Vulkan. With
    /// no `space`, it applies to every space that has no shift of its own.
    pub fn binding_shift(mut self, class: RegisterClass, space: Option<u32>, amount: u32) -> Self {
        let class = match class {
            RegisterClass::ConstantBuffer => lanec_ir::RegisterClass::ConstantBuffer,
            RegisterClass::Sampler => lanec_ir::RegisterClass::Sampler,
            RegisterClass::ShaderResource => lanec_ir::RegisterClass::ShaderResource,
            RegisterClass::UnorderedAccess => lanec_ir::RegisterClass::UnorderedAccess,
        };
        self.vulkan.shifts.push(vulkan::Shift { class, space, amount });
        self.narrow_flags.push(("binding_shift".into(), Reach::Vulkan));
        self
    }
}
