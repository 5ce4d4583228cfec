//! LLVM IR, by the values that it computes on PoCL.

use std::fmt::Write;

use lanec::{Options, Target};

use super::{filter, to_llvm, to_spirv, translate};
use crate::device::{Code, run};

/// Their low halves are also the floats at the edges of each class.
const INPUTS: [u64; 9] = [
    0,
    1,
    u64::MAX,
    0x8000_0000,
    0x7fff_ffff,
    0x8000_0000_ff80_0000,
    0x0123_4567_c2f6_e979,
    0xfedc_ba98_7654_3210,
    0x47_3f80_0000,
];

#[test]
fn operations_give_what_llvm_itself_computes() {
    let cases: Vec<&str> = include_str!("inputs/operations.txt").split("\n\n").collect();
    let (mut functions, mut kernel, mut main) = (String::new(), String::new(), String::new());
    let pairs: Vec<[u64; 2]> = INPUTS.iter().flat_map(|&a| INPUTS.map(|b| [a, b])).collect();
    for (index, body) in cases.iter().enumerate() {
        let halves = "%x = trunc i64 %a to i32\n%y = trunc i64 %b to i32";
        _ = writeln!(
            functions,
            "define internal i64 @f{index}(i64 %a, i64 %b) {{\nentry:\n{halves}\n{body}\nret i64 %r\n}}"
        );
        _ = writeln!(kernel, "%p{index} = getelementptr i64, ptr addrspace(1) %row, i32 {index}");
        _ = writeln!(
            kernel,
            "%r{index} = call i64 @f{index}(i64 %a, i64 %b)\nstore i64 %r{index}, ptr addrspace(1) %p{index}"
        );
        for (row, [a, b]) in pairs.iter().map(|pair| pair.map(u64::cast_signed)).enumerate() {
            _ = writeln!(
                main,
                "%r{index}.{row} = call i64 @f{index}(i64 {a}, i64 {b})\ncall i32 (ptr, ...) @printf(ptr @format, i64 %r{index}.{row})"
            );
        }
    }
    let host = format!(
        "{functions}@format = constant [5 x i8] c\"%lu \\00\"\ndeclare i32 @printf(ptr, ...)\ndefine i32 @main() {{\n{main}ret i32 0\n}}"
    );
    let expected = String::from_utf8(filter("lli-22 -O0", host.as_bytes())).unwrap();
    let expected: Vec<u64> =
        expected.split_whitespace().map(|number| number.parse().unwrap()).collect();
    let text = format!(
        "{functions}declare i64 @_Z13get_global_idj(i32)
        define spir_kernel void @k(ptr addrspace(1) %rows) {{
            %id = call i64 @_Z13get_global_idj(i32 0)
            %row = getelementptr [{} x i64], ptr addrspace(1) %rows, i64 %id
            %second = getelementptr i64, ptr addrspace(1) %row, i32 1
            %a = load i64, ptr addrspace(1) %row
            %b = load i64, ptr addrspace(1) %second
            {kernel}ret void
        }}",
        cases.len()
    );
    // LLVM declares the intrinsics.
    let module = to_spirv(&String::from_utf8(filter("opt-22 -S", text.as_bytes())).unwrap());
    for module in [&module, &to_spirv(&to_llvm(&module))] {
        let rows = pairs.iter().flat_map(|pair| (0..cases.len()).map(|column| pair[column.min(1)]));
        let mut words: Vec<u32> =
            rows.flat_map(|number| [number as u32, (number >> 32) as u32]).collect();
        run::<()>(Code::Module(module), "k", [pairs.len(), 1], &mut words, None);
        for (place, halves) in words.chunks(2).enumerate() {
            let row = place / cases.len();
            let case = place % cases.len();
            assert_eq!(
                u64::from(halves[1]) << 32 | u64::from(halves[0]),
                expected[case * pairs.len() + row],
                "{:x?} in\n{}",
                pairs[row],
                cases[case]
            );
        }
    }
}

#[test]
fn upgraded_atomics_count_and_wrap() {
    let text = "target triple = \"amdgcn-amd-amdhsa\"
        @shared = internal addrspace(3) global [4 x i32] undef
        declare i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1), i32, i32, i32, i1)
        declare i32 @llvm.amdgcn.atomic.dec.i32.p0(ptr, i32, i32, i32, i1)
        declare float @llvm.amdgcn.ds.fadd.f32(ptr addrspace(3), float, i32, i32, i1)
        declare float @llvm.amdgcn.ds.fmin.f32(ptr addrspace(3), float, i32, i32, i1)
        declare float @llvm.amdgcn.ds.fmax(ptr addrspace(3), float, i32, i32, i1)
        declare <2 x i16> @llvm.amdgcn.ds.fadd.v2bf16(ptr addrspace(3), <2 x i16>)
        declare i32 @llvm.amdgcn.workitem.id.x()
        declare void @llvm.amdgcn.s.barrier()
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
            %id = call i32 @llvm.amdgcn.workitem.id.x()
            %number = uitofp i32 %id to float
            %second = getelementptr i32, ptr addrspace(1) %out, i32 1
            %flat = addrspacecast ptr addrspace(1) %second to ptr
            %least = getelementptr i32, ptr addrspace(3) @shared, i32 1
            %most = getelementptr i32, ptr addrspace(3) @shared, i32 2
            %pair = getelementptr i32, ptr addrspace(3) @shared, i32 3
            store <4 x float> <float 0.5, float 9.0, float 9.0, float 0.0>, ptr addrspace(3) @shared, align 4
            call void @llvm.amdgcn.s.barrier()
            call i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1) %out, i32 9, i32 2, i32 0, i1 false)
            call i32 @llvm.amdgcn.atomic.dec.i32.p0(ptr %flat, i32 9, i32 0, i32 0, i1 true)
            call float @llvm.amdgcn.ds.fadd.f32(ptr addrspace(3) @shared, float %number, i32 0, i32 0, i1 false)
            call float @llvm.amdgcn.ds.fmin.f32(ptr addrspace(3) %least, float %number, i32 0, i32 0, i1 false)
            call float @llvm.amdgcn.ds.fmax(ptr addrspace(3) %most, float %number, i32 0, i32 0, i1 false)
            call <2 x i16> @llvm.amdgcn.ds.fadd.v2bf16(ptr addrspace(3) %pair, <2 x i16> <i16 16256, i16 16384>)
            call void @llvm.amdgcn.s.barrier()
            %all = load <4 x i32>, ptr addrspace(3) @shared, align 4
            %rest = getelementptr i32, ptr addrspace(1) %out, i32 2
            store <4 x i32> %all, ptr addrspace(1) %rest, align 4
            ret void
        }";
    let mut words = [0, 500, 0, 0, 0, 0];
    run::<()>(Code::Module(&to_spirv(text)), "k", [64, 64], &mut words, None);
    let bfloats = 64f32.to_bits() >> 16 | 128f32.to_bits();
    assert_eq!(words, [4, 6, 2016.5f32.to_bits(), 0, 63f32.to_bits(), bfloats]);
}

/// clang 15 and 16 merge images, which SPIR-V forbids. The host runs what comes back, with a number
/// for each image.
#[test]
fn a_merge_of_images_becomes_a_branch_around_each_use() {
    const IMAGE: &str = "target(\"spirv.Image\", void, 1, 0, 0, 0, 0, 0, 0)";
    const WIDTH: &str = "i32 @_Z15get_image_width14ocl_image2d_ro";
    let text = "declare spir_func WIDTH(IMAGE)
        define spir_func i32 @rotate(IMAGE %a, IMAGE %b, IMAGE %c, i32 %count) {
        entry:
            br label %loop
        loop:
            %first = phi IMAGE [%a, %entry], [%second, %loop]
            %second = phi IMAGE [%b, %entry], [%first, %loop]
            %left = phi i32 [%count, %entry], [%next, %loop]
            %next = sub i32 %left, 1
            %goes_on = icmp ne i32 %left, 0
            br i1 %goes_on, label %loop, label %end
        end:
            %is_few = icmp ult i32 %count, 3
            %chosen = select i1 %is_few, IMAGE %first, IMAGE %c
            %width = call spir_func WIDTH(IMAGE %chosen)
            ret i32 %width
        }";
    let back = to_llvm(&to_spirv(&text.replace("IMAGE", IMAGE).replace("WIDTH", WIDTH)));
    let code = back.replace(IMAGE, "i32").replace("spir_func ", "");
    let kept =
        code.lines().filter(|line| !line.starts_with("target ") && !line.starts_with("declare "));
    let mut host = kept.collect::<Vec<_>>().join("\n");
    _ = writeln!(
        host,
        "\ndefine {WIDTH}(i32 %image) {{ ret i32 %image }}\ndeclare i32 @putchar(i32)"
    );
    // SPIR-V asks for both sizes at once.
    host += "define i32 @_Z16get_image_height14ocl_image2d_ro(i32 %image) { ret i32 0 }\n";
    host += "define i32 @main() {\n";
    for count in 0..4 {
        _ = writeln!(host, "%r{count} = call i32 @rotate(i32 97, i32 98, i32 99, i32 {count})");
        _ = writeln!(host, "call i32 @putchar(i32 %r{count})");
    }
    assert_eq!(filter("lli-22 -O0", (host + "ret i32 0 }").as_bytes()), b"abac");
}

#[test]
fn a_select_still_stops_poison_after_the_optimiser() {
    let text = "define spir_func i1 @is_next_less(i32 %a, i32 %b) {
            %fits = icmp ne i32 %a, 2147483647
            %next = add nsw i32 %a, 1
            %is_less = icmp slt i32 %next, %b
            %both = select i1 %fits, i1 %is_less, i1 false
            ret i1 %both
        }";
    let optimised =
        translate("a.ll", text.as_bytes(), &Options::new(Target::Llvm).optimization(3)).unwrap();
    let optimised = String::from_utf8(optimised).unwrap();
    assert!(optimised.contains("select i1") || !optimised.contains("nsw"), "{optimised}");
}
