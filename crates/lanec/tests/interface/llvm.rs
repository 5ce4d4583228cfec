//! LLVM IR as input.

use crate::{Answer, Project, assert_contains};

const OLD_ATOMIC: &str = "
declare i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1), i32, i32, i32, i1)
define amdgpu_kernel void @count(ptr addrspace(1) %total) {
  %old = call i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1) %total, i32 9, i32 0, i32 0, i1 false)
  ret void
}";

#[test]
fn old_ir_is_upgraded_and_keeps_its_names() {
    let project = Project::with(&[("old.txt", OLD_ATOMIC)]);
    project.lanec("compile old.txt -x llvm -t llvm -o new.ll").succeeds();
    assert_contains(
        &project.text("new.ll"),
        "%old = atomicrmw uinc_wrap ptr addrspace(1) %total, i32 9",
    );
    Answer::of(&mut project.command("llvm-as-22", "new.ll")).succeeds();
    assert_contains(
        &project.lanec("compile new.bc -t gfx1100 --emit asm").succeeds(),
        "global_atomic_inc_u32",
    );
}

#[test]
fn wrong_ir_is_an_error() {
    let project = Project::with(&[
        ("typo.ll", "define void @f() {\n  rot void\n}"),
        ("x86.ll", "target triple = \"x86_64-unknown-linux-gnu\""),
        (
            "order.ll",
            "define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 %a, 1\n  ret i32 %a\n}",
        ),
    ]);
    project.lanec("compile typo.ll -t llvm").fails("typo.ll:2:3");
    project.lanec("compile x86.ll -t gfx1100 -o out").fails("not amdgcn");
    project.lanec("compile order.ll -t gfx1100 -o out").fails("does not dominate");
}

#[test]
fn an_instruction_that_llvm_cannot_select_is_an_error() {
    let cases = [
        ("mov.dpp8.i32(i32 %x, i32 1)", "Cannot select"),
        ("permlane64.i32(i32 %x)", "gfx900 lacks"),
    ];
    for (call, words) in cases {
        let text =
            format!("define i32 @f(i32 %x) {{\n%y = call i32 @llvm.amdgcn.{call}\nret i32 %y }}");
        Project::with(&[("new.ll", &text)]).lanec("compile new.ll -t gfx900 -o out").fails(words);
    }
}
