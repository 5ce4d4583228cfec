target triple = "amdgcn-amd-amdhsa"
%pair = type <{ i8, [2 x i24] }>
$shared = comdat any
@0 = private unnamed_addr addrspace(4) constant [3 x i8] c"a\22\00", align 1
@"odd name" = protected addrspace(1) global %pair <{ i8 255, [2 x i24] [i24 -1, i24 poison] }>, section "s"
@floats = global { half, float, float, double } { half 0xH3C00, float 0x7FF0000020000000, float 0x3FB99999A0000000, double -1.5e+300 }
@inner = global ptr addrspacecast (ptr addrspace(4) getelementptr inbounds (i8, ptr addrspace(4) @0, i64 1) to ptr)
@other = alias void (), ptr @shared
declare i32 @printf(ptr noundef, ...)
define linkonce_odr void @shared() comdat align 8 {
  unreachable
}
define amdgpu_kernel void @k(ptr addrspace(1) align 4 %p, i32, target("spirv.Event") %e) #0 !hint !0 {
  %slot = alloca %pair, i32 2, align 4, addrspace(5)
  br label %loop
loop:
  %i = phi i32 [ 0, %1 ], [ %next, %loop ]
  %next = add nuw nsw i32 %i, 1
  %2 = load atomic volatile i32, ptr addrspace(1) %p syncscope("agent") acquire, align 4
  %3 = cmpxchg weak ptr addrspace(1) %p, i32 %2, i32 %0 acq_rel monotonic, align 4
  %4 = extractvalue { i32, i1 } %3, 1
  %5 = shufflevector <2 x float> splat (float 1.0), <2 x float> undef, <3 x i32> zeroinitializer
  %6 = fcmp nnan arcp olt <3 x float> %5, %5
  %7 = tail call i32 (ptr, ...) @printf(ptr null, i32 %i)
  %8 = call i32 asm sideeffect "; $0", "=v,0"(i32 %7)
  call void @shared() [ "tag"(i32 1) ]
  fence release
  switch i32 %8, label %9 [ i32 1, label %loop ], !prof !1
9:
  ret void
}
attributes #0 = { nounwind memory(argmem: readwrite) "key"="value" }
!0 = distinct !{!0, !{null, !"text"}}
!1 = !{!"branch_weights", i32 1, i32 2}
