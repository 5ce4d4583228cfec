//! An option, attribute or pragma is obeyed, is refused, or draws a warning.

use crate::{Answer, Project, STORE, assert_contains};

const KERNEL: &str = "BEFORE kernel void k(global int *out) { out[get_local_id(0)] = 1; }";
const LIMITS: &str = "amdgpu_flat_work_group_size(64, 512), amdgpu_waves_per_eu(2, 4), \
    amdgpu_num_sgpr(48), amdgpu_num_vgpr(40), amdgpu_max_num_work_groups(8, 2)";

fn kernel(before: &str) -> Project {
    Project::with(&[("k.cl", &KERNEL.replace("BEFORE", before)), ("a.hlsl", STORE)])
}

fn attributed(attributes: &str) -> Project {
    kernel(&format!("__attribute__(({attributes}))"))
}

#[track_caller]
fn warns(answer: Answer, message: &str) {
    answer.succeeds();
    assert_contains(&answer.err, message);
}

#[test]
fn an_option_that_is_not_obeyed_draws_a_warning() {
    let project = kernel("");
    for (source, flag, obeying, ignoring) in [
        ("a.hlsl", "-- -Zs", "dxil", "vulkan"),
        ("k.cl", "--wave-size=64", "gfx1100", "llvm"),
        ("k.cl", "--spirv-version=1.2", "opencl", "llvm"),
        ("k.cl", "-cl-fp32-correctly-rounded-divide-sqrt", "gfx1100", "opencl"),
        ("a.hlsl", "-- -fvk-use-scalar-layout", "vulkan", "gfx1100"),
        ("a.hlsl", "-- -fspv-target-env=vulkan1.3", "vulkan", "dxil"),
    ] {
        let compile =
            |target| project.lanec(&format!("compile {source} -t {target} -o out {flag}"));
        assert_eq!(compile(obeying).err, "");
        warns(compile(ignoring), "is ignored");
    }
    assert!(project.bytes("out").starts_with(b"DXBC"));
    warns(project.lanec("compile k.cl -t opencl -o out -- -Gis"), "the source is not HLSL");
    warns(project.lanec("compile a.hlsl -o out -cl-std=CL2.0"), "the source is not OpenCL C");
    warns(project.lanec("dxc -T cs_6_0 a.hlsl -Zss -WX"), "it needs `-Zi`");
    project.lanec("dxc -T cs_6_0 a.hlsl -Zss -Werror=unused-option").fails("it needs `-Zi`");
}

#[test]
fn amd_limits_reach_the_code_object_by_every_route() {
    let project = attributed(LIMITS);
    project.lanec("compile k.cl -t llvm -o k.ll -Werror").succeeds();
    for source in ["k.cl", "k.ll"] {
        let emit =
            |form| project.lanec(&format!("compile {source} -t gfx1100 --emit {form}")).succeeds();
        let (text, assembly) = (emit("llvm"), emit("asm"));
        for part in
            ["size\"=\"64,512", "eu\"=\"2,4", "sgpr\"=\"48", "vgpr\"=\"40", "i32 0, i32 512}"]
        {
            assert_contains(&text, part);
        }
        assert_contains(&assembly, ".max_flat_workgroup_size: 512");
        assert_contains(&assembly, ".max_num_workgroups_y: 2");
        warns(project.lanec(&format!("compile {source} -t opencl -o out")), "cannot hold");
    }
}

#[test]
fn limits_that_cannot_hold_are_refused() {
    for (attributes, message) in [
        ("amdgpu_flat_work_group_size(8, 4)", "the minimum must be"),
        ("amdgpu_waves_per_eu(0, 4)", "the minimum must be"),
        ("amdgpu_max_num_work_groups(1, 0)", "greater than 0"),
        ("amdgpu_flat_work_group_size(1, 2048)", "from 1 to 1024"),
        ("amdgpu_flat_work_group_size(1, 64), reqd_work_group_size(16, 8, 1)", "only 1 to 64"),
        ("intel_reqd_sub_group_size(16)", "does not allow waves"),
    ] {
        attributed(attributes).lanec("compile k.cl -t gfx1100 -o out").fails(message);
    }
}

#[test]
fn attributes_and_pragmas_that_are_dropped_draw_warnings() {
    for before in [
        "__attribute__((weak))",
        "__attribute__((reqd_work_group_size(1, 1, 1))) void f() {}",
        "#pragma float_control(precise, on)\n",
        "#pragma STDC FENV_ROUND FE_UPWARD\n",
        "#pragma clang fp contract(off) reassociate(off)\n",
    ] {
        warns(kernel(before).lanec("compile k.cl -t opencl -o out"), "ignored");
    }
}

#[test]
fn llvm_ir_keeps_its_wave_size_and_its_denormal_mode() {
    let foreign = "define amdgpu_kernel void @k() !intel_reqd_sub_group_size !0 { ret void }
        !0 = !{i32 64}";
    let project = kernel("");
    project.write("foreign.ll", foreign);
    warns(project.lanec("compile foreign.ll -t gfx1100 --stats"), "wave64");
    project.lanec("compile foreign.ll -t gfx1100 --stats --wave-size 32").fails("does not allow");
    project.lanec("compile k.cl -t llvm --float-mode flush-denormals -o k.ll").succeeds();
    let assembly = project.lanec("compile k.ll -t gfx1100 --emit asm").succeeds();
    assert_contains(&assembly, ".amdhsa_float_denorm_mode_32 0");
    warns(project.lanec("compile k.ll -t opencl -o out"), "`denormal-fp-math` is ignored");
}

#[test]
fn spirv_decorations_are_obeyed_or_named() {
    let module = r#"OpCapability Addresses OpCapability Kernel OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %k "k" OpExecutionMode %k SubgroupsPerWorkgroup 2
        OpDecorate %p Volatile OpDecorate %p Location 1
        %void = OpTypeVoid %int = OpTypeInt 32 0 %one = OpConstant %int 1
        %pointer = OpTypePointer CrossWorkgroup %int %type = OpTypeFunction %void %pointer
        %k = OpFunction %void None %type %p = OpFunctionParameter %pointer %start = OpLabel
        %next = OpPtrAccessChain %pointer %p %one %unused = OpLoad %int %next
        OpReturn OpFunctionEnd"#;
    let project = Project::with(&[("k.spvasm", module)]);
    Answer::of(&mut project.command("spirv-as", "k.spvasm -o k.spv")).succeeds();
    let answer = project.lanec("compile k.spv -t gfx1100 --emit llvm");
    assert_contains(&answer.succeeds(), "load volatile");
    assert_contains(&answer.err, "the execution mode SubgroupsPerWorkgroup is ignored");
    assert_contains(&answer.err, "the decoration Location is ignored");
}
