//! The extension and the version of SPIR-V that each of OpenCL's capabilities needs.

use lanec_source::Diagnostic;
use spirv::Capability;

use super::KernelWriter;
use crate::writer::Version;

impl KernelWriter<'_> {
    /// Raises the module's version, unless the caller has chosen one.
    pub(super) fn require_version(&mut self, minor: u8, what: &str) {
        if self.version >= Version(minor) {
            return;
        } else if self.flavour.is_version_fixed {
            let message =
                format!("{what} needs SPIR-V 1.{minor}, but 1.{} was asked for", self.version.0);
            self.report(Diagnostic::error(self.span, message));
        }
        self.version = Version(minor);
    }

    pub(super) fn need(&mut self, capability: Capability) {
        use Capability::*;
        match capability {
            GroupNonUniform
            | GroupNonUniformVote
            | GroupNonUniformArithmetic
            | GroupNonUniformBallot
            | GroupNonUniformShuffle
            | GroupNonUniformShuffleRelative
            | GroupNonUniformClustered
            | GroupNonUniformRotateKHR => self.require_version(3, "this sub-group function"),
            PipeStorage => self.require_version(1, "pipe storage"),
            SubgroupDispatch => self.require_version(1, "a required sub-group size"),
            _ => {}
        }
        self.require(capability);
        self.require_extension(match capability {
            BitInstructions => "SPV_KHR_bit_instructions",
            GroupNonUniformRotateKHR => "SPV_KHR_subgroup_rotate",
            GroupUniformArithmeticKHR => "SPV_KHR_uniform_group_instructions",
            SubgroupShuffleINTEL | SubgroupBufferBlockIOINTEL | SubgroupImageBlockIOINTEL => {
                "SPV_INTEL_subgroups"
            }
            SubgroupImageMediaBlockIOINTEL => "SPV_INTEL_media_block_io",
            SubgroupAvcMotionEstimationINTEL => "SPV_INTEL_device_side_avc_motion_estimation",
            SplitBarrierINTEL => "SPV_INTEL_split_barrier",
            BlockingPipesALTERA => "SPV_INTEL_blocking_pipes",
            USMStorageClassesALTERA => "SPV_INTEL_usm_storage_classes",
            _ => return,
        });
    }
}
