//! What modules declare: old spellings of objects, facts, specialisation constants and linkage.

use lanec::{Emit, Options, Source, Target};

use super::{assemble, assert_has_all, clang, to_llvm, to_spirv, to_unvalidated_spirv, translate};
use crate::device::{Code, run};
use crate::{compile, judge, valid_module};

pub(super) const TYPED_POINTERS: &str = include_str!("inputs/typed_pointers.ll");
pub(super) const SPECIALIZED: &str = include_str!("inputs/specialized.spvasm");

#[test]
fn typed_pointers_name_images_samplers_and_pipes() {
    let module = to_unvalidated_spirv(TYPED_POINTERS);
    for module in [&module, &to_unvalidated_spirv(&to_llvm(&module))] {
        assert_has_all(
            &judge("spirv-dis", module),
            [
                "LocalSize 4 4 1",
                "2D 0 0 0 0 Unknown WriteOnly",
                "ClampToEdge 0 Nearest",
                "RepeatMirrored 1 Linear",
                " 16 8 3",
                "OpCreatePipeFromPipeStorage",
            ],
        );
    }
}

#[test]
fn amdgpu_refuses_pipe_storage() {
    let text = "target triple = \"spir64\"
        %spirv.ConstantPipeStorage = type { i32, i32, i32 }
        @packets = internal addrspace(1) global %spirv.ConstantPipeStorage { i32 16, i32 8, i32 3 }
        @storage = addrspace(1) global ptr addrspace(1) @packets";
    let options = Options::new("gfx1100".parse().unwrap()).emit(Emit::Llvm);
    let error = translate("a.ll", text.as_bytes(), &options).unwrap_err();
    assert_has_all(&error.to_string(), ["a.ll:4", "this kind of object"]);
}

#[test]
fn objects_are_found_among_the_opaque_pointers_of_amdgpu() {
    let source =
        "float4 fetch(read_only image2d_t image, sampler_t sampler) { return read_imagef(image, sampler, (int2)1); }
        kernel void k(read_only image2d_t image, global float4 *out, local float4 *copy) {
            event_t event = async_work_group_copy(copy, out, 1, 0);
            wait_group_events(1, &event);
            *out = fetch(image, CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST);
        }";
    for level in ["-O0", "-O2"] {
        let module =
            to_spirv(&clang(&format!("--target=amdgcn-amd-amdhsa -nogpulib {level}"), source));
        assert_has_all(
            &judge("spirv-dis", &module),
            ["Clamp 0 Nearest", "OpImageSampleExplicitLod", "OpGroupWaitEvents"],
        );
    }
}

#[test]
fn instructions_may_be_spelt_as_calls() {
    let text = "@__spirv_BuiltInGlobalInvocationId = external addrspace(1) constant <3 x i64>
        declare i8 @_Z34__spirv_ConvertFToU_Ruchar_sat_rtpf(float)
        declare i32 @_Z18__spirv_AtomicIAddPU3AS1iiii(ptr addrspace(1), i32, i32, i32)
        declare i32 @_Z17__spirv_ocl_u_maxjj(i32, i32)
        declare float @_Z20__spirv_SpecConstantif(i32, float)
        define spir_kernel void @k(ptr addrspace(1) %total) {
            %id = load i64, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId
            %number = uitofp i64 %id to float
            %factor = call float @_Z20__spirv_SpecConstantif(i32 7, float 100.25)
            %scaled = fmul float %number, %factor
            %byte = call i8 @_Z34__spirv_ConvertFToU_Ruchar_sat_rtpf(float %scaled)
            %word = zext i8 %byte to i32
            %most = call i32 @_Z17__spirv_ocl_u_maxjj(i32 %word, i32 5)
            call i32 @_Z18__spirv_AtomicIAddPU3AS1iiii(ptr addrspace(1) %total, i32 1, i32 0, i32 %most)
            ret void
        }";
    let total = |module: &[u8]| {
        let mut words = [0];
        run::<()>(Code::Module(module), "k", [4, 4], &mut words, None);
        words[0]
    };
    let module = to_spirv(text);
    assert_eq!(total(&module), 5 + 101 + 201 + 255);
    assert_eq!(
        total(&valid_module(&Source::new("k.spv", &module[..]), "--spec-constant 7=2.5")),
        5 + 5 + 5 + 8
    );
}

#[test]
fn facts_pass_through_the_ir() {
    let text = "define float @f(ptr addrspace(1) %p, float %x) {
            %y = load float, ptr addrspace(1) %p, !invariant.load !0, !tbaa !{!2, !2, i64 0}
            %z = fdiv nnan float %x, %y, !fpmath !{float 2.5}
            ret float %z
        }
        !0 = !{}
        !2 = !{!\"float\", !{!\"root\"}, i64 0}";
    let back =
        translate("f.ll", text.as_bytes(), &Options::new(Target::Llvm).optimization(2)).unwrap();
    assert_has_all(
        str::from_utf8(&back).unwrap(),
        ["spir64", "!invariant.load", "!tbaa", "fdiv nnan", "!fpmath"],
    );
}

#[test]
fn specialisation_constants_are_kept_or_set() {
    let module = assemble(SPECIALIZED);
    let source = Source::new("k.spv", &module[..]);
    for (flags, expected) in [("", 42), ("--spec-constant 1=100 --spec-constant=2=-1", 297)] {
        let mut words = [3, 0];
        run::<()>(Code::Module(&valid_module(&source, flags)), "k", [1, 1], &mut words, None);
        assert_eq!(words, [expected, -4i32 as u32]);
    }
    let listing = judge("spirv-dis", &valid_module(&source, ""));
    assert_has_all(&listing, ["SpecId 2", "LinkageAttributes \"triple\" Export"]);
    assert!(!listing.contains("SpecId 1"), "the length of an array cannot stay open");
    for (flags, message) in
        [("9=1", "no specialisation constant with the ID 9"), ("2=0.5", "which `0.5` is not")]
    {
        assert_has_all(
            &compile(&source, &format!("--spec-constant {flags}")).unwrap_err().to_string(),
            [message],
        );
    }
}

#[test]
fn both_languages_reach_amdgpu() {
    let options = Options::new("gfx1100".parse().unwrap()).emit(Emit::Llvm);
    let module = assemble(SPECIALIZED);
    for (name, input) in [("k.spv", &module[..]), ("k.ll", to_llvm(&module).as_bytes())] {
        assert_has_all(
            str::from_utf8(&translate(name, input, &options).unwrap()).unwrap(),
            ["amdgpu_kernel", "srem i32"],
        );
    }
}

/// Two kernels that do nothing, `a` and `b`.
fn with_modes(modes: &str) -> Vec<u8> {
    assemble(&format!(
        "OpCapability Addresses OpCapability Kernel OpCapability DenormFlushToZero OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %a \"a\" OpEntryPoint Kernel %b \"b\" {modes} %void = OpTypeVoid %f = OpTypeFunction %void
        %a = OpFunction %void None %f %1 = OpLabel OpReturn OpFunctionEnd
        %b = OpFunction %void None %f %2 = OpLabel OpReturn OpFunctionEnd"
    ))
}

#[test]
fn execution_modes_are_carried_or_refused() {
    let for_amdgpu = |modes: &str| {
        let text = translate(
            "k.spv",
            &with_modes(modes),
            &Options::new("gfx1100".parse().unwrap()).emit(Emit::Llvm),
        );
        text.map_or_else(|error| error.to_string(), |text| String::from_utf8(text).unwrap())
    };
    let one = "OpExecutionMode %a DenormFlushToZero 32";
    let again = compile(&Source::new("k.spv", &with_modes(one)[..]), "").unwrap();
    assert_eq!(judge("spirv-dis", &again).matches("DenormFlushToZero 32").count(), 1);
    assert_eq!(to_llvm(&with_modes(one)).matches("denormal-fp-math-f32").count(), 1);
    assert_has_all(
        &for_amdgpu(&format!("{one} OpExecutionMode %b DenormFlushToZero 32")),
        ["denormal-fp-math-f32"],
    );
    assert_has_all(&for_amdgpu(one), ["`a` flushes denormals"]);
    assert_has_all(
        &for_amdgpu("OpExecutionMode %a DenormFlushToZero 64"),
        ["DenormFlushToZero [64]"],
    );
    assert_has_all(&for_amdgpu("OpExecutionMode %a LocalSize 0 1 1"), ["from 1 to 1024"]);
}

#[test]
fn functions_of_rocms_libraries_become_built_ins() {
    let text = "declare float @__ocml_exp_f32(float)
        declare double @__ocml_pown_f64(double, i32)
        declare i64 @__ockl_get_local_id(i32)
        define spir_kernel void @k(ptr addrspace(1) %out) {
            %id = call i64 @__ockl_get_local_id(i32 0)
            %x = uitofp i64 %id to float
            %exp = call float @__ocml_exp_f32(float %x)
            %wide = fpext float %exp to double
            %cube = call double @__ocml_pown_f64(double %wide, i32 3)
            store double %cube, ptr addrspace(1) %out
            ret void
        }";
    let listing = judge("spirv-dis", &to_spirv(text));
    assert_has_all(&listing, [" exp ", " pown ", "LocalInvocationId"]);
    assert!(!listing.contains("__oc"), "{listing}");
}
