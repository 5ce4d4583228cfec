//! Intel's device-side motion estimation for AVC. `payload` and `result` are those of the row's
//! stage. See
//! <https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_device_side_avc_motion_estimation.txt>.

use spirv::Capability::{
    self, SubgroupAvcMotionEstimationChromaINTEL, SubgroupAvcMotionEstimationINTEL,
    SubgroupAvcMotionEstimationIntraINTEL,
};
use spirv::Op::*;

use crate::Operand::{Argument, Rest, VmeImage};
use crate::plain::groups::through_common_stage;
use crate::row::{Row, row};
use crate::variant::Axis;

const MCE: u16 = 1;
const IME: u16 = 2;
const REF: u16 = 4;
const SIC: u16 = 8;

const INTRA: &[Capability] =
    &[SubgroupAvcMotionEstimationINTEL, SubgroupAvcMotionEstimationIntraINTEL];
const CHROMA: &[Capability] =
    &[SubgroupAvcMotionEstimationINTEL, SubgroupAvcMotionEstimationChromaINTEL];

macro_rules! avc {
    ($stage:expr, $name:literal, $signature:literal, $op:ident) => {
        function(concat!("intel_sub_group_avc_", $name), $signature, $op).vary(Axis::STAGE, $stage)
    };
}

const fn function(name: &'static str, signature: &'static str, op: spirv::Op) -> Row {
    row(name, signature).core(op).needs(&[SubgroupAvcMotionEstimationINTEL]).effect()
}

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    avc!(MCE, "mce_get_default_inter_base_multi_reference_penalty", "uchar (uchar, uchar)",
        SubgroupAvcMceGetDefaultInterBaseMultiReferencePenaltyINTEL),
    avc!(MCE, "mce_get_default_inter_shape_penalty", "ulong (uchar, uchar)",
        SubgroupAvcMceGetDefaultInterShapePenaltyINTEL),
    avc!(MCE, "mce_get_default_inter_direction_penalty", "uchar (uchar, uchar)",
        SubgroupAvcMceGetDefaultInterDirectionPenaltyINTEL),
    avc!(MCE, "mce_get_default_intra_luma_shape_penalty", "uint (uchar, uchar)",
        SubgroupAvcMceGetDefaultIntraLumaShapePenaltyINTEL).needs(INTRA),
    avc!(MCE, "mce_get_default_inter_motion_vector_cost_table", "uint.2 (uchar, uchar)",
        SubgroupAvcMceGetDefaultInterMotionVectorCostTableINTEL),
    avc!(MCE, "mce_get_default_intra_luma_mode_penalty", "uchar (uchar, uchar)",
        SubgroupAvcMceGetDefaultIntraLumaModePenaltyINTEL).needs(INTRA),
    avc!(MCE, "mce_get_default_high_penalty_cost_table", "uint.2 ()",
        SubgroupAvcMceGetDefaultHighPenaltyCostTableINTEL),
    avc!(MCE, "mce_get_default_medium_penalty_cost_table", "uint.2 ()",
        SubgroupAvcMceGetDefaultMediumPenaltyCostTableINTEL),
    avc!(MCE, "mce_get_default_low_penalty_cost_table", "uint.2 ()", SubgroupAvcMceGetDefaultLowPenaltyCostTableINTEL),
    avc!(MCE, "mce_get_default_non_dc_luma_intra_penalty", "uint ()",
        SubgroupAvcMceGetDefaultNonDcLumaIntraPenaltyINTEL).needs(INTRA),
    avc!(MCE, "mce_get_default_intra_chroma_mode_base_penalty", "uchar ()",
        SubgroupAvcMceGetDefaultIntraChromaModeBasePenaltyINTEL).needs(CHROMA),
    avc!(MCE | IME | REF | SIC, "{stage}_set_inter_base_multi_reference_penalty", "payload (uchar, payload)",
        SubgroupAvcMceSetInterBaseMultiReferencePenaltyINTEL).lowers(through_common_stage),
    avc!(MCE | IME | REF | SIC, "{stage}_set_inter_shape_penalty", "payload (ulong, payload)",
        SubgroupAvcMceSetInterShapePenaltyINTEL).lowers(through_common_stage),
    avc!(MCE | IME | REF | SIC, "{stage}_set_inter_direction_penalty", "payload (uchar, payload)",
        SubgroupAvcMceSetInterDirectionPenaltyINTEL).lowers(through_common_stage),
    avc!(MCE | IME | REF | SIC, "{stage}_set_motion_vector_cost_function", "payload (ulong, uint.2, uchar, payload)",
        SubgroupAvcMceSetMotionVectorCostFunctionINTEL).lowers(through_common_stage),
    avc!(MCE | IME | REF | SIC, "{stage}_set_ac_only_haar", "payload (payload)", SubgroupAvcMceSetAcOnlyHaarINTEL)
        .lowers(through_common_stage),
    avc!(MCE | IME | REF | SIC, "{stage}_set_source_interlaced_field_polarity", "payload (uchar, payload)",
        SubgroupAvcMceSetSourceInterlacedFieldPolarityINTEL).lowers(through_common_stage),
    avc!(MCE | IME | REF | SIC, "{stage}_set_single_reference_interlaced_field_polarity", "payload (uchar, payload)",
        SubgroupAvcMceSetSingleReferenceInterlacedFieldPolarityINTEL).lowers(through_common_stage),
    avc!(MCE | IME | REF | SIC, "{stage}_set_dual_reference_interlaced_field_polarities",
        "payload (uchar, uchar, payload)", SubgroupAvcMceSetDualReferenceInterlacedFieldPolaritiesINTEL)
        .lowers(through_common_stage),
    avc!(MCE | IME | REF, "{stage}_get_motion_vectors", "ulong (result)", SubgroupAvcMceGetMotionVectorsINTEL)
        .lowers(through_common_stage),
    avc!(MCE | IME | REF | SIC, "{stage}_get_inter_distortions", "ushort (result)",
        SubgroupAvcMceGetInterDistortionsINTEL).lowers(through_common_stage),
    avc!(MCE | IME | REF, "{stage}_get_best_inter_distortion", "ushort (result)",
        SubgroupAvcMceGetBestInterDistortionsINTEL).lowers(through_common_stage),
    avc!(MCE | IME | REF, "{stage}_get_inter_major_shape", "uchar (result)", SubgroupAvcMceGetInterMajorShapeINTEL)
        .lowers(through_common_stage),
    avc!(MCE | IME | REF, "{stage}_get_inter_minor_shapes", "uchar (result)", SubgroupAvcMceGetInterMinorShapeINTEL)
        .lowers(through_common_stage),
    avc!(MCE | IME | REF, "{stage}_get_inter_directions", "uchar (result)", SubgroupAvcMceGetInterDirectionsINTEL)
        .lowers(through_common_stage),
    avc!(MCE | IME | REF, "{stage}_get_inter_motion_vector_count", "uchar (result)",
        SubgroupAvcMceGetInterMotionVectorCountINTEL).lowers(through_common_stage),
    avc!(MCE | IME | REF, "{stage}_get_inter_reference_ids", "uint (result)", SubgroupAvcMceGetInterReferenceIdsINTEL)
        .lowers(through_common_stage),
    avc!(MCE | IME | REF, "{stage}_get_inter_reference_interlaced_field_polarities", "uchar (uint, uint, result)",
        SubgroupAvcMceGetInterReferenceInterlacedFieldPolaritiesINTEL).lowers(through_common_stage),
    avc!(IME, "ime_initialize", "payload (ushort.2, uchar, uchar)", SubgroupAvcImeInitializeINTEL),
    avc!(IME, "ime_set_single_reference", "payload (short.2, uchar, payload)", SubgroupAvcImeSetSingleReferenceINTEL),
    avc!(IME, "ime_set_dual_reference", "payload (short.2, short.2, uchar, payload)",
        SubgroupAvcImeSetDualReferenceINTEL),
    avc!(IME, "ime_set_max_motion_vector_count", "payload (uchar, payload)",
        SubgroupAvcImeSetMaxMotionVectorCountINTEL),
    avc!(IME, "ime_set_unidirectional_mix_disable", "payload (payload)",
        SubgroupAvcImeSetUnidirectionalMixDisableINTEL),
    avc!(IME, "ime_set_early_search_termination_threshold", "payload (uchar, payload)",
        SubgroupAvcImeSetEarlySearchTerminationThresholdINTEL),
    avc!(IME, "ime_set_weighted_sad", "payload (uint, payload)", SubgroupAvcImeSetWeightedSadINTEL),
    avc!(IME, "ime_ref_window_size", "ushort.2 (uchar, char)", SubgroupAvcImeRefWindowSizeINTEL),
    avc!(IME, "ime_adjust_ref_offset", "short.2 (short.2, ushort.2, ushort.2, ushort.2)",
        SubgroupAvcImeAdjustRefOffsetINTEL),
    avc!(IME, "ime_evaluate_with_single_reference", "result (frame, frame, sampler, payload)",
        SubgroupAvcImeEvaluateWithSingleReferenceINTEL).operands(&[VmeImage(0, 2), VmeImage(1, 2), Rest(3)]),
    avc!(IME, "ime_evaluate_with_dual_reference", "result (frame, frame, frame, sampler, payload)",
        SubgroupAvcImeEvaluateWithDualReferenceINTEL)
        .operands(&[VmeImage(0, 3), VmeImage(1, 3), VmeImage(2, 3), Rest(4)]),
    avc!(IME, "ime_evaluate_with_single_reference_streamout", "AvcSingleStreamOut (frame, frame, sampler, payload)",
        SubgroupAvcImeEvaluateWithSingleReferenceStreamoutINTEL).operands(&[VmeImage(0, 2), VmeImage(1, 2), Rest(3)]),
    avc!(IME, "ime_evaluate_with_dual_reference_streamout", "AvcDualStreamOut (frame, frame, frame, sampler, payload)",
        SubgroupAvcImeEvaluateWithDualReferenceStreamoutINTEL)
        .operands(&[VmeImage(0, 3), VmeImage(1, 3), VmeImage(2, 3), Rest(4)]),
    avc!(IME, "ime_evaluate_with_single_reference_streamin",
        "result (frame, frame, sampler, payload, AvcSingleStreamIn)",
        SubgroupAvcImeEvaluateWithSingleReferenceStreaminINTEL).operands(&[VmeImage(0, 2), VmeImage(1, 2), Rest(3)]),
    avc!(IME, "ime_evaluate_with_dual_reference_streamin",
        "result (frame, frame, frame, sampler, payload, AvcDualStreamIn)",
        SubgroupAvcImeEvaluateWithDualReferenceStreaminINTEL)
        .operands(&[VmeImage(0, 3), VmeImage(1, 3), VmeImage(2, 3), Rest(4)]),
    avc!(IME, "ime_evaluate_with_single_reference_streaminout",
        "AvcSingleStreamOut (frame, frame, sampler, payload, AvcSingleStreamIn)",
        SubgroupAvcImeEvaluateWithSingleReferenceStreaminoutINTEL)
        .operands(&[VmeImage(0, 2), VmeImage(1, 2), Rest(3)]),
    avc!(IME, "ime_evaluate_with_dual_reference_streaminout",
        "AvcDualStreamOut (frame, frame, frame, sampler, payload, AvcDualStreamIn)",
        SubgroupAvcImeEvaluateWithDualReferenceStreaminoutINTEL)
        .operands(&[VmeImage(0, 3), VmeImage(1, 3), VmeImage(2, 3), Rest(4)]),
    avc!(IME, "ime_get_single_reference_streamin", "AvcSingleStreamIn (AvcSingleStreamOut)",
        SubgroupAvcImeGetSingleReferenceStreaminINTEL),
    avc!(IME, "ime_get_dual_reference_streamin", "AvcDualStreamIn (AvcDualStreamOut)",
        SubgroupAvcImeGetDualReferenceStreaminINTEL),
    avc!(IME, "ime_strip_single_reference_streamout", "result (AvcSingleStreamOut)",
        SubgroupAvcImeStripSingleReferenceStreamoutINTEL),
    avc!(IME, "ime_strip_dual_reference_streamout", "result (AvcDualStreamOut)",
        SubgroupAvcImeStripDualReferenceStreamoutINTEL),
    avc!(IME, "ime_get_streamout_major_shape_motion_vectors", "uint (AvcSingleStreamOut, uchar)",
        SubgroupAvcImeGetStreamoutSingleReferenceMajorShapeMotionVectorsINTEL),
    avc!(IME, "ime_get_streamout_major_shape_distortions", "ushort (AvcSingleStreamOut, uchar)",
        SubgroupAvcImeGetStreamoutSingleReferenceMajorShapeDistortionsINTEL),
    avc!(IME, "ime_get_streamout_major_shape_reference_ids", "uchar (AvcSingleStreamOut, uchar)",
        SubgroupAvcImeGetStreamoutSingleReferenceMajorShapeReferenceIdsINTEL),
    avc!(IME, "ime_get_streamout_major_shape_motion_vectors", "uint (AvcDualStreamOut, uchar, uchar)",
        SubgroupAvcImeGetStreamoutDualReferenceMajorShapeMotionVectorsINTEL),
    avc!(IME, "ime_get_streamout_major_shape_distortions", "ushort (AvcDualStreamOut, uchar, uchar)",
        SubgroupAvcImeGetStreamoutDualReferenceMajorShapeDistortionsINTEL),
    avc!(IME, "ime_get_streamout_major_shape_reference_ids", "uchar (AvcDualStreamOut, uchar, uchar)",
        SubgroupAvcImeGetStreamoutDualReferenceMajorShapeReferenceIdsINTEL),
    avc!(IME, "ime_get_border_reached", "uchar (uchar, result)", SubgroupAvcImeGetBorderReachedINTEL),
    avc!(IME, "ime_get_truncated_search_indication", "uchar (result)", SubgroupAvcImeGetTruncatedSearchIndicationINTEL),
    avc!(IME, "ime_get_unidirectional_early_search_termination", "uchar (result)",
        SubgroupAvcImeGetUnidirectionalEarlySearchTerminationINTEL),
    avc!(IME, "ime_get_weighting_pattern_minimum_motion_vector", "uint (result)",
        SubgroupAvcImeGetWeightingPatternMinimumMotionVectorINTEL),
    avc!(IME, "ime_get_weighting_pattern_minimum_distortion", "ushort (result)",
        SubgroupAvcImeGetWeightingPatternMinimumDistortionINTEL),
    avc!(REF, "fme_initialize", "payload (ushort.2, ulong, uchar, uchar, uchar, uchar, uchar)",
        SubgroupAvcFmeInitializeINTEL),
    avc!(REF, "bme_initialize", "payload (ushort.2, ulong, uchar, uchar, uchar, uchar, uchar, uchar)",
        SubgroupAvcBmeInitializeINTEL),
    avc!(REF, "ref_set_bidirectional_mix_disable", "payload (payload)", SubgroupAvcRefSetBidirectionalMixDisableINTEL),
    avc!(REF, "ref_set_bilinear_filter_enable", "payload (payload)", SubgroupAvcRefSetBilinearFilterEnableINTEL),
    avc!(REF, "ref_evaluate_with_single_reference", "result (frame, frame, sampler, payload)",
        SubgroupAvcRefEvaluateWithSingleReferenceINTEL).operands(&[VmeImage(0, 2), VmeImage(1, 2), Rest(3)]),
    avc!(REF, "ref_evaluate_with_dual_reference", "result (frame, frame, frame, sampler, payload)",
        SubgroupAvcRefEvaluateWithDualReferenceINTEL)
        .operands(&[VmeImage(0, 3), VmeImage(1, 3), VmeImage(2, 3), Rest(4)]),
    avc!(REF, "ref_evaluate_with_multi_reference", "result (frame, uint, sampler, payload)",
        SubgroupAvcRefEvaluateWithMultiReferenceINTEL).operands(&[VmeImage(0, 2), Argument(1), Rest(3)]),
    avc!(REF, "ref_evaluate_with_multi_reference", "result (frame, uint, uchar, sampler, payload)",
        SubgroupAvcRefEvaluateWithMultiReferenceInterlacedINTEL)
        .operands(&[VmeImage(0, 3), Argument(1), Argument(2), Rest(4)]),
    avc!(SIC, "sic_initialize", "payload (ushort.2)", SubgroupAvcSicInitializeINTEL),
    avc!(SIC, "sic_configure_skc", "payload (uint, uint, ulong, uchar, uchar, payload)",
        SubgroupAvcSicConfigureSkcINTEL),
    avc!(SIC, "sic_configure_ipe", "payload (uchar, uchar, uchar, uchar, uchar, uchar, uchar, payload)",
        SubgroupAvcSicConfigureIpeLumaINTEL).needs(INTRA),
    avc!(SIC, "sic_configure_ipe",
        "payload (uchar, uchar, uchar, uchar, uchar, uchar, ushort, ushort, ushort, uchar, payload)",
        SubgroupAvcSicConfigureIpeLumaChromaINTEL).needs(CHROMA),
    avc!(SIC, "sic_get_motion_vector_mask", "uint (uint, uchar)", SubgroupAvcSicGetMotionVectorMaskINTEL),
    avc!(SIC, "sic_set_intra_luma_shape_penalty", "payload (uint, payload)",
        SubgroupAvcSicSetIntraLumaShapePenaltyINTEL).needs(INTRA),
    avc!(SIC, "sic_set_intra_luma_mode_cost_function", "payload (uchar, uint, uint, payload)",
        SubgroupAvcSicSetIntraLumaModeCostFunctionINTEL).needs(INTRA),
    avc!(SIC, "sic_set_intra_chroma_mode_cost_function", "payload (uchar, payload)",
        SubgroupAvcSicSetIntraChromaModeCostFunctionINTEL).needs(CHROMA),
    avc!(SIC, "sic_set_skc_bilinear_filter_enable", "payload (payload)", SubgroupAvcSicSetBilinearFilterEnableINTEL),
    avc!(SIC, "sic_set_skc_forward_transform_enable", "payload (ulong, payload)",
        SubgroupAvcSicSetSkcForwardTransformEnableINTEL),
    avc!(SIC, "sic_set_block_based_raw_skip_sad", "payload (uchar, payload)",
        SubgroupAvcSicSetBlockBasedRawSkipSadINTEL),
    avc!(SIC, "sic_evaluate_ipe", "result (frame, sampler, payload)", SubgroupAvcSicEvaluateIpeINTEL)
        .operands(&[VmeImage(0, 1), Rest(2)]).needs(INTRA),
    avc!(SIC, "sic_evaluate_with_single_reference", "result (frame, frame, sampler, payload)",
        SubgroupAvcSicEvaluateWithSingleReferenceINTEL).operands(&[VmeImage(0, 2), VmeImage(1, 2), Rest(3)]),
    avc!(SIC, "sic_evaluate_with_dual_reference", "result (frame, frame, frame, sampler, payload)",
        SubgroupAvcSicEvaluateWithDualReferenceINTEL)
        .operands(&[VmeImage(0, 3), VmeImage(1, 3), VmeImage(2, 3), Rest(4)]),
    avc!(SIC, "sic_evaluate_with_multi_reference", "result (frame, uint, sampler, payload)",
        SubgroupAvcSicEvaluateWithMultiReferenceINTEL).operands(&[VmeImage(0, 2), Argument(1), Rest(3)]),
    avc!(SIC, "sic_evaluate_with_multi_reference", "result (frame, uint, uchar, sampler, payload)",
        SubgroupAvcSicEvaluateWithMultiReferenceInterlacedINTEL)
        .operands(&[VmeImage(0, 3), Argument(1), Argument(2), Rest(4)]),
    avc!(SIC, "sic_get_ipe_luma_shape", "uchar (result)", SubgroupAvcSicGetIpeLumaShapeINTEL).needs(INTRA),
    avc!(SIC, "sic_get_best_ipe_luma_distortion", "ushort (result)", SubgroupAvcSicGetBestIpeLumaDistortionINTEL)
        .needs(INTRA),
    avc!(SIC, "sic_get_best_ipe_chroma_distortion", "ushort (result)", SubgroupAvcSicGetBestIpeChromaDistortionINTEL)
        .needs(CHROMA),
    avc!(SIC, "sic_get_packed_ipe_luma_modes", "ulong (result)", SubgroupAvcSicGetPackedIpeLumaModesINTEL)
        .needs(INTRA),
    avc!(SIC, "sic_get_ipe_chroma_mode", "uchar (result)", SubgroupAvcSicGetIpeChromaModeINTEL).needs(CHROMA),
    avc!(SIC, "sic_get_packed_skc_luma_count_threshold", "uint (result)",
        SubgroupAvcSicGetPackedSkcLumaCountThresholdINTEL),
    avc!(SIC, "sic_get_packed_skc_luma_sum_threshold", "ulong (result)",
        SubgroupAvcSicGetPackedSkcLumaSumThresholdINTEL),
    avc!(SIC, "sic_get_inter_raw_sads", "ushort (result)", SubgroupAvcSicGetInterRawSadsINTEL),
    avc!(IME, "ime_convert_to_mce_payload", "AvcMcePayload (payload)", SubgroupAvcImeConvertToMcePayloadINTEL),
    avc!(MCE, "mce_convert_to_ime_payload", "AvcImePayload (payload)", SubgroupAvcMceConvertToImePayloadINTEL),
    avc!(REF, "ref_convert_to_mce_payload", "AvcMcePayload (payload)", SubgroupAvcRefConvertToMcePayloadINTEL),
    avc!(MCE, "mce_convert_to_ref_payload", "AvcRefPayload (payload)", SubgroupAvcMceConvertToRefPayloadINTEL),
    avc!(SIC, "sic_convert_to_mce_payload", "AvcMcePayload (payload)", SubgroupAvcSicConvertToMcePayloadINTEL),
    avc!(MCE, "mce_convert_to_sic_payload", "AvcSicPayload (payload)", SubgroupAvcMceConvertToSicPayloadINTEL),
    avc!(IME, "ime_convert_to_mce_result", "AvcMceResult (result)", SubgroupAvcImeConvertToMceResultINTEL),
    avc!(MCE, "mce_convert_to_ime_result", "AvcImeResult (result)", SubgroupAvcMceConvertToImeResultINTEL),
    avc!(REF, "ref_convert_to_mce_result", "AvcMceResult (result)", SubgroupAvcRefConvertToMceResultINTEL),
    avc!(MCE, "mce_convert_to_ref_result", "AvcRefResult (result)", SubgroupAvcMceConvertToRefResultINTEL),
    avc!(SIC, "sic_convert_to_mce_result", "AvcMceResult (result)", SubgroupAvcSicConvertToMceResultINTEL),
    avc!(MCE, "mce_convert_to_sic_result", "AvcSicResult (result)", SubgroupAvcMceConvertToSicResultINTEL),
    // The first version of the extension left `avc` out of this name.
    function("intel_sub_group_ime_ref_window_size", "ushort.2 (uchar, char)", SubgroupAvcImeRefWindowSizeINTEL),
];
