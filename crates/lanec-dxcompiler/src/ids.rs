//! The IDs of classes and interfaces, as `dxcapi.h` and `d3d12shader.h` give them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Guid(u32, u16, u16, [u8; 8]);

macro_rules! ids {
    ($($name:ident = $id:literal,)*) => {
        $(pub(crate) const $name: Guid = {
            let id: u128 = $id;
            Guid((id >> 96) as u32, (id >> 80) as u16, (id >> 64) as u16, (id as u64).to_be_bytes())
        };)*
    };
}

ids! {
    COMPILER_CLASS = 0x73e22d93_e6ce_47f3_b5bf_f0664f39c1b0,
    COMPILER_ARGUMENTS_CLASS = 0x3e56ae82_224d_470f_a1a1_fe3016ee9f9d,
    CONTAINER_BUILDER_CLASS = 0x94134294_411f_4574_b4d0_8741e25240d2,
    CONTAINER_REFLECTION_CLASS = 0xb9f54489_55b8_400c_ba3a_1675e4728b91,
    PDB_UTILS_CLASS = 0x54621dfb_f2ce_457e_ae8c_ec355faeec7c,
    UTILS_CLASS = 0x6245d6af_66e0_48fd_80b4_4d271796748c,
    VALIDATOR_CLASS = 0x8ca3e215_f728_4cf3_8cdd_88af917587a1,

    UNKNOWN = 0x00000000_0000_0000_c000_000000000046,
    BLOB = 0x8ba5fb08_5195_40e2_ac58_0d989c3a0102,
    BLOB_ENCODING = 0x7241d424_2646_4191_97c0_98e96e42fc68,
    BLOB_UTF8 = 0x3da636c9_ba71_4024_a301_30cbf125305b,
    BLOB_WIDE = 0xa3f84eab_0faa_497e_a39c_ee6ed60b2d84,
    COMPILER = 0x8c210bf3_011f_4422_8d70_6f9acb8db617,
    COMPILER_2 = 0xa005a9d9_b8bb_4594_b5c9_0e633bec4d37,
    COMPILER_3 = 0x228b4687_5a6a_4730_900c_9702b2203f54,
    COMPILER_ARGUMENTS = 0x73effe2a_70dc_45f8_9690_eff64c02429d,
    CONTAINER_BUILDER = 0x334b1f50_2292_4b35_99a1_25588d8c17fe,
    CONTAINER_REFLECTION = 0xd2c21b26_8350_4bdc_976a_331ce6f4c54c,
    INCLUDE_HANDLER = 0x7f61fc7d_950d_467f_b3e3_3c02fb49187c,
    LIBRARY = 0xe5204dc7_d18c_4c3c_bdfb_851673980fe7,
    OPERATION_RESULT = 0xcedb484a_d4e9_445a_b991_ca21ca157dc2,
    PDB_UTILS = 0xe6c9647e_9d6a_4c3b_b94c_524b5a6c343d,
    PDB_UTILS_2 = 0x4315d938_f369_4f93_95a2_252017cc3807,
    RESULT = 0x58346cda_dde7_4497_9461_6f87af5e0659,
    UTILS = 0x4605c4cb_2019_492a_ada4_65f20bb7d67f,
    VALIDATOR = 0xa6e82bd2_1fd7_4826_9811_2857e797f49a,
    VALIDATOR_2 = 0x458e1fd1_b1b2_4750_a6e1_9c10f03bed92,
    VERSION_INFO = 0xb04f5b50_2059_4f12_a8ff_a1e0cde1cc7e,
    VERSION_INFO_2 = 0xfb6904c4_42f0_4b62_9c46_983af7da7c83,
    VERSION_INFO_3 = 0x5e13e843_9d25_473c_9ad2_03b2d0b44b1e,

    LIBRARY_REFLECTION = 0x8e349d19_54db_4a56_9dc9_119d87bdb804,
    SHADER_REFLECTION = 0x5a58797d_a72c_478d_8ba2_efc6b0efe88e,
}
