//! The instructions that the back end uses, with their numbers on gfx11. They follow chapter 16 of
//! AMD's "RDNA3 Instruction Set Architecture" reference guide.

use super::{Format, Kind, OpcodeInfo, Traits};

/// Each row gives a format, traits, the kinds of the sources and of the results, and then the
/// instructions that have all of those in common.
macro_rules! opcodes {
    ($(
        $format:ident $traits:tt $sources:tt -> $results:tt:
        $($(#[$doc:meta])* $name:ident $number:literal),+;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[expect(non_camel_case_types, reason = "these are the assembler's mnemonics")]
        pub(crate) enum Opcode { $($($(#[$doc])* $name,)+)* }

        static TABLE: &[OpcodeInfo] = &[$($(OpcodeInfo {
            name: stringify!($name),
            format: Format::$format,
            number: $number,
            traits: opcodes!(@traits $traits),
            sources: opcodes!(@kinds $sources),
            results: opcodes!(@kinds $results),
        },)+)*];

        impl Opcode {
            pub(crate) const ALL: &[Opcode] = &[$($(Opcode::$name,)+)*];

            pub(crate) fn named(name: &str) -> Option<Opcode> {
                Opcode::ALL.iter().copied().find(|opcode| opcode.info().name == name)
            }

            pub(crate) fn info(self) -> &'static OpcodeInfo {
                &TABLE[self as usize]
            }
        }
    };
    (@traits [$($trait:ident)*]) => { Traits::empty()$(.union(Traits::$trait))* };
    (@kinds ($($kind:ident),*)) => { &[$(Kind::$kind),*] };
}

opcodes! {
    Pseudo [] () -> ():
        /// Copies all its sources to its results at once, between any banks.
        p_copy 0,
        /// Stands where a pass has taken an instruction out, until the pass ends.
        p_removed 0;
    Pseudo [EFFECT] () -> ():
        /// Its results are what a function finds in its registers.
        p_start 0,
        /// The first source is the callee, and the others are what it takes in registers.
        p_call 0,
        /// The first two sources are the return address, and the others what is returned.
        p_return 0;
    Pseudo [WRITES_SCC] () -> ():
        /// The address of a symbol.
        p_address 0,
        /// Takes the low words of two scalar numbers, then the high ones. So does the next.
        p_add_u64 0,
        p_sub_u64 0;

    Sop2 [WRITES_SCC COMMUTATIVE] (B32, B32) -> (B32):
        s_add_i32 2, s_min_i32 18, s_min_u32 19, s_max_i32 20, s_max_u32 21, s_and_b32 22,
        s_or_b32 24, s_xor_b32 26, s_xnor_b32 32;
    Sop2 [WRITES_SCC] (B32, B32) -> (B32):
        s_add_u32 0, s_sub_u32 1, s_sub_i32 3, s_lshl_b32 8, s_lshr_b32 10, s_ashr_i32 12,
        s_and_not1_b32 34, s_or_not1_b32 36, s_bfe_i32 39;
    Sop2 [WRITES_SCC] (B64, B32) -> (B64): s_lshl_b64 9, s_lshr_b64 11, s_ashr_i64 13;
    Sop2 [READS_SCC WRITES_SCC] (B32, B32) -> (B32): s_addc_u32 4, s_subb_u32 5;
    Sop2 [READS_SCC] (B32, B32) -> (B32): s_cselect_b32 48;
    Sop2 [COMMUTATIVE] (B32, B32) -> (B32): s_mul_i32 44, s_mul_hi_u32 45, s_mul_hi_i32 46;

    Sop1 [] (B32) -> (B32):
        s_mov_b32 0, s_brev_b32 4, s_ctz_i32_b32 8, s_clz_i32_u32 10, s_sext_i32_i8 14,
        s_sext_i32_i16 15;
    Sop1 [] (B64) -> (B64): s_mov_b64 1;
    Sop1 [WRITES_SCC] (B32) -> (B32): s_abs_i32 21, s_bcnt1_i32_b32 24;
    Sop1 [WRITES_SCC WRITES_EXEC] (B32) -> (B32):
        s_and_saveexec_b32 32, s_or_saveexec_b32 34, s_and_not0_saveexec_b32 44;
    Sop1 [EFFECT] () -> (B64): s_getpc_b64 71;
    Sop1 [EFFECT] (B64) -> (): s_setpc_b64 72;
    Sop1 [EFFECT] (B64) -> (B64): s_swappc_b64 73;

    Sopc [WRITES_SCC] (B32, B32) -> ():
        s_cmp_eq_u32 6, s_cmp_lg_u32 7, s_cmp_lt_i32 4, s_cmp_le_i32 5, s_cmp_lt_u32 10,
        s_cmp_le_u32 11;
    Sopc [WRITES_SCC] (B64, B64) -> (): s_cmp_eq_u64 16, s_cmp_lg_u64 17;

    Sopk [EFFECT] () -> (): s_waitcnt_vscnt 24;
    Sopp [EFFECT] () -> ():
        s_nop 0, s_sleep 3, s_clause 5, s_delay_alu 7, s_waitcnt_depctr 8, s_waitcnt 9, s_trap 16,
        s_denorm_mode 18, s_endpgm 48, s_setprio 53, s_sendmsg 54, s_barrier 61;
    Sopp [EFFECT BRANCH] () -> ():
        s_branch 32, s_cbranch_scc0 33, s_cbranch_scc1 34, s_cbranch_execz 37, s_cbranch_execnz 38;

    Smem [LOADS] () -> ():
        s_load_b32 0, s_load_b64 1, s_load_b128 2, s_load_b256 3, s_load_b512 4;

    Vop1 [EFFECT] () -> (): v_nop 0;
    Vop1 [] (B32) -> (B32):
        v_mov_b32 1, v_bfrev_b32 56, v_clz_i32_u32 57, v_ctz_i32_b32 58;
    Vop1 [EFFECT] (B32) -> (B32): v_swap_b32 101;
    Vop1 [CROSSES_LANES] (B32) -> (Sgpr): v_readfirstlane_b32 2;
    Dpp [CROSSES_LANES EARLY_CLOBBER HIDES_LAST_SOURCE] (B32, B32) -> (B32):
        /// A lane that is given nothing keeps the second source.
        v_mov_b32_dpp 1;
    Vop1 [] (B32) -> (F32): v_cvt_f32_i32 5, v_cvt_f32_u32 6;
    Vop1 [] (B32) -> (F64): v_cvt_f64_i32 4, v_cvt_f64_u32 22;
    Vop1 [] (F32) -> (B32): v_cvt_u32_f32 7, v_cvt_i32_f32 8, v_frexp_exp_i32_f32 63;
    Vop1 [] (F64) -> (B32): v_cvt_i32_f64 3, v_cvt_u32_f64 21, v_frexp_exp_i32_f64 60;
    Vop1 [] (F32) -> (F16): v_cvt_f16_f32 10;
    Vop1 [] (F16) -> (F32): v_cvt_f32_f16 11;
    Vop1 [] (F64) -> (F32): v_cvt_f32_f64 15;
    Vop1 [] (F32) -> (F64): v_cvt_f64_f32 16;
    Vop1 [] (F16) -> (F16):
        v_floor_f16 91, v_ceil_f16 92, v_trunc_f16 93, v_rndne_f16 94, v_fract_f16 95;
    Vop1 [] (F32) -> (F32):
        v_floor_f32 36, v_ceil_f32 34, v_trunc_f32 33, v_rndne_f32 35, v_fract_f32 32,
        v_frexp_mant_f32 64;
    Vop1 [] (F64) -> (F64):
        v_floor_f64 26, v_ceil_f64 24, v_trunc_f64 23, v_rndne_f64 25, v_fract_f64 62,
        v_frexp_mant_f64 61;
    Vop1 [TRANSCENDENTAL] (F32) -> (F32):
        v_exp_f32 37, v_log_f32 39, v_rcp_f32 42, v_rcp_iflag_f32 43, v_rsq_f32 46, v_sqrt_f32 51,
        v_sin_f32 53, v_cos_f32 54;
    Vop1 [TRANSCENDENTAL] (F64) -> (F64): v_rcp_f64 47, v_rsq_f64 49, v_sqrt_f64 52;

    Vop2 [] (F32, F32, Sgpr) -> (B32): v_cndmask_b32 1;
    Vop2 [COMMUTATIVE] (F16, F16) -> (F16): v_add_f16 50, v_mul_f16 53, v_max_f16 57, v_min_f16 58;
    Vop2 [COMMUTATIVE] (F32, F32) -> (F32): v_add_f32 3, v_mul_f32 8, v_min_f32 15, v_max_f32 16;
    Vop2 [] (F32, F32) -> (F32): v_sub_f32 4, v_subrev_f32 5;
    Vop2 [COMMUTATIVE HIDES_LAST_SOURCE] (F32, F32, F32) -> (F32): v_fmac_f32 43;
    Vop2 [] (F32, F32, F32) -> (F32): v_fmamk_f32 44, v_fmaak_f32 45;
    Vop2 [COMMUTATIVE] (B32, B32) -> (B32):
        v_mul_i32_i24 9, v_mul_u32_u24 11, v_min_i32 17, v_max_i32 18, v_min_u32 19, v_max_u32 20,
        v_and_b32 27, v_or_b32 28, v_xor_b32 29, v_add_nc_u32 37;
    Vop2 [] (B32, B32) -> (B32):
        v_lshlrev_b32 24, v_lshrrev_b32 25, v_ashrrev_i32 26, v_sub_nc_u32 38, v_subrev_nc_u32 39;
    Vop2 [COMMUTATIVE] (B32, B32, Sgpr) -> (B32, Sgpr): v_add_co_ci_u32 32;
    Vop2 [] (B32, B32, Sgpr) -> (B32, Sgpr): v_sub_co_ci_u32 33;

    Vopc [] (F16, F16) -> (Sgpr):
        v_cmp_lt_f16 1, v_cmp_eq_f16 2, v_cmp_le_f16 3, v_cmp_neq_f16 13, v_cmp_nle_f16 12,
        v_cmp_nlt_f16 14;
    Vopc [] (F32, F32) -> (Sgpr):
        v_cmp_lt_f32 17, v_cmp_eq_f32 18, v_cmp_le_f32 19, v_cmp_gt_f32 20, v_cmp_ge_f32 22,
        v_cmp_neq_f32 29, v_cmp_nle_f32 28, v_cmp_nlt_f32 30;
    Vopc [] (F64, F64) -> (Sgpr):
        v_cmp_lt_f64 33, v_cmp_eq_f64 34, v_cmp_le_f64 35, v_cmp_neq_f64 45, v_cmp_nle_f64 44,
        v_cmp_nlt_f64 46;
    Vopc [] (B32, B32) -> (Sgpr):
        v_cmp_lt_i32 65, v_cmp_le_i32 67, v_cmp_gt_i32 68, v_cmp_ge_i32 70, v_cmp_lt_u32 73,
        v_cmp_eq_u32 74, v_cmp_le_u32 75, v_cmp_gt_u32 76, v_cmp_ne_u32 77, v_cmp_ge_u32 78;
    Vopc [] (B64, B64) -> (Sgpr):
        v_cmp_lt_i64 81, v_cmp_le_i64 83, v_cmp_lt_u64 89, v_cmp_eq_u64 90, v_cmp_le_u64 91,
        v_cmp_ne_u64 93;
    Vopc [] (F16, F16) -> (Sgpr): v_cmp_class_f16 125;
    Vopc [] (F32, B32) -> (Sgpr): v_cmp_class_f32 126;
    Vopc [] (F64, B32) -> (Sgpr): v_cmp_class_f64 127;

    Vop3 [] (B32, B32) -> (B32):
        v_bcnt_u32_b32 798, v_mbcnt_lo_u32_b32 799, v_mbcnt_hi_u32_b32 800, v_sub_nc_i32 805,
        v_add_nc_i32 806;
    Vop3 [COMMUTATIVE] (B32, B32) -> (B32): v_mul_lo_u32 812, v_mul_hi_u32 813, v_mul_hi_i32 814;
    Vop3 [] (B32, B32) -> (B32, Sgpr): v_add_co_u32 768, v_sub_co_u32 769;
    Vop3 [] (B32, B32, B32) -> (B32):
        v_mad_i32_i24 522, v_mad_u32_u24 523, v_bfe_u32 528, v_bfe_i32 529, v_bfi_b32 530,
        v_lerp_u8 533, v_alignbit_b32 534, v_alignbyte_b32 535, v_min3_i32 538, v_min3_u32 539,
        v_max3_i32 541, v_max3_u32 542, v_sad_u8 546, v_sad_hi_u8 547, v_sad_u16 548, v_msad_u8 569,
        v_xor3_b32 576, v_perm_b32 580, v_xad_u32 581, v_lshl_add_u32 582, v_add_lshl_u32 583,
        v_add3_u32 597, v_lshl_or_b32 598, v_and_or_b32 599, v_or3_b32 600, v_maxmin_u32 610,
        v_minmax_u32 611, v_maxmin_i32 612, v_minmax_i32 613;
    Vop3 [EARLY_CLOBBER] (B32, B32, B64) -> (B64, Sgpr): v_mad_u64_u32 766, v_mad_i64_i32 767;
    Vop3 [EARLY_CLOBBER] (B64, B32, B64) -> (B64): v_qsad_pk_u16_u8 570, v_mqsad_pk_u16_u8 571;
    Vop3 [ONE_SCALAR] (B32, B64) -> (B64): v_lshlrev_b64 828, v_lshrrev_b64 829, v_ashrrev_i64 830;
    Vop3 [CROSSES_LANES] (B32, Sgpr) -> (Sgpr): v_readlane_b32 864;
    Vop3 [CROSSES_LANES] (Sgpr, Sgpr) -> (B32): v_writelane_b32 865;
    Vop3 [] (F16, F16, F16) -> (F16): v_fma_f16 584;
    Vop3 [] (F32, F32, F32) -> (F32):
        v_fma_f32 531, v_min3_f32 537, v_max3_f32 540, v_med3_f32 543, v_div_fixup_f32 551,
        v_maxmin_f32 606, v_minmax_f32 607;
    Vop3 [] (F64, F64, F64) -> (F64): v_fma_f64 532, v_div_fixup_f64 552;
    Vop3 [COMMUTATIVE] (F64, F64) -> (F64):
        v_add_f64 807, v_mul_f64 808, v_min_f64 809, v_max_f64 810;
    Vop3 [] (F32, B32) -> (F32): v_ldexp_f32 796;
    Vop3 [] (F64, B32) -> (F64): v_ldexp_f64 811, v_trig_preop_f64 815;
    Vop3 [] (F32, B32, B32) -> (B32): v_cvt_pk_u8_f32 550;
    Vop3 [] (F32, F32, F32) -> (F32, Sgpr): v_div_scale_f32 764;
    Vop3 [] (F64, F64, F64) -> (F64, Sgpr): v_div_scale_f64 765;
    Vop3 [HIDES_LAST_SOURCE] (F32, F32, F32, Sgpr) -> (F32): v_div_fmas_f32 567;
    Vop3 [HIDES_LAST_SOURCE] (F64, F64, F64, Sgpr) -> (F64): v_div_fmas_f64 568;

    Vop3p [] (B32, B32, B32) -> (B32):
        /// A negated factor has signed bytes.
        v_dot4_i32_iu8 22, v_dot4_u32_u8 23, v_dot8_u32_u4 25;
    Vop3p [MATRIX CROSSES_LANES EARLY_CLOBBER] (B256, B256, B256) -> (B256):
        v_wmma_f32_16x16x16_f16 64, v_wmma_f32_16x16x16_bf16 65;

    // The assembler puts the segment before these names: `flat_`, `global_` or `scratch_`.
    Flat [LOADS] () -> ():
        load_u8 16, load_u16 18, load_b32 20, load_b64 21, load_b96 22,
        load_b128 23;
    Flat [STORES] () -> ():
        store_b8 24, store_b16 25, store_b32 26, store_b64 27, store_b96 28, store_b128 29;
    Flat [LOADS STORES] () -> ():
        atomic_swap_b32 51, atomic_cmpswap_b32 52, atomic_add_u32 53, atomic_sub_u32 54,
        atomic_min_i32 56, atomic_min_u32 57, atomic_max_i32 58, atomic_max_u32 59,
        atomic_and_b32 60, atomic_or_b32 61, atomic_xor_b32 62, atomic_inc_u32 63,
        atomic_dec_u32 64, atomic_swap_b64 65, atomic_cmpswap_b64 66, atomic_add_u64 67,
        atomic_sub_u64 68, atomic_min_i64 69, atomic_min_u64 70, atomic_max_i64 71,
        atomic_max_u64 72, atomic_and_b64 73, atomic_or_b64 74, atomic_xor_b64 75,
        atomic_inc_u64 76, atomic_dec_u64 77;

    Ds [LOADS] () -> ():
        ds_load_u8 58, ds_load_u16 60, ds_load_b32 54,
        ds_load_b64 118, ds_load_b96 254, ds_load_b128 255, ds_load_2addr_b32 55;
    Ds [STORES] () -> ():
        ds_store_b8 30, ds_store_b16 31, ds_store_b32 13, ds_store_b64 77, ds_store_b96 222,
        ds_store_b128 223;
    Ds [STORES] () -> (): ds_store_2addr_b32 14;
    Ds [LOADS STORES] () -> ():
        ds_storexchg_rtn_b32 45, ds_cmpstore_rtn_b32 48, ds_add_rtn_u32 32, ds_sub_rtn_u32 33,
        ds_min_rtn_i32 37, ds_min_rtn_u32 39, ds_max_rtn_i32 38, ds_max_rtn_u32 40,
        ds_and_rtn_b32 41, ds_or_rtn_b32 42, ds_xor_rtn_b32 43, ds_inc_rtn_u32 35,
        ds_dec_rtn_u32 36, ds_storexchg_rtn_b64 109, ds_cmpstore_rtn_b64 112, ds_add_rtn_u64 96,
        ds_sub_rtn_u64 97, ds_min_rtn_i64 101, ds_min_rtn_u64 103, ds_max_rtn_i64 102,
        ds_max_rtn_u64 104, ds_and_rtn_b64 105, ds_or_rtn_b64 106, ds_xor_rtn_b64 107,
        ds_inc_rtn_u64 99, ds_dec_rtn_u64 100;
    Ds [CROSSES_LANES] () -> (): ds_permute_b32 178, ds_bpermute_b32 179;

    Mubuf [LOADS] () -> (): buffer_load_format_xyzw 3;
    Mubuf [STORES] () -> (): buffer_store_format_xyzw 7;
    Mubuf [EFFECT] () -> (): buffer_gl0_inv 0x2b, buffer_gl1_inv 0x2c;

    Mimg [LOADS] () -> (): image_load 0, image_load_mip 1;
    Mimg [STORES] () -> (): image_store 6, image_store_mip 7;
    Mimg [LOADS SAMPLES] () -> (): image_sample_d 28, image_sample_l 29, image_sample_lz 31;
}
