; What no GPU has, and spellings that no compiler prints.
target datalayout = "A5"
%word = type i32
/* A comment
   of two lines. */
@counter = dllexport thread_local(initialexec) global %word u0xFFFF, partition "p", code_model "large", no_sanitize_address
@"\FF\C3\A9" = global [2x i200] [i200 -1606938044258990275541962092341162602522202993782792835301, i200 s0x0FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF0]
@wide = global { fp128, x86_fp80, ppc_fp128, float } { fp128 0xL00000000000000003FFF000000000000, x86_fp80 0xK3FFF8000000000000000, ppc_fp128 zeroinitializer, float +1.0 }
@"" = global ptr blockaddress(@jumps, %there)
@signed = global [3 x ptr] [ptr ptrauth (ptr @0, i32 1, i64 7), ptr no_cfi @jumps, ptr dso_local_equivalent @jumps]
@chosen = ifunc void (), ptr @resolver

declare i32 @handler(...)
declare void @takes(<vscale x 4 x i32>)
declare x86_vectorcallcc void @throws()
  cold

define ptr @resolver() #0 gc "shadow-stack" prefix i32 1 {
  ret ptr null
}

define void @jumps(ptr %to, ptr %list) {
  %slot = alloca inalloca i32, addrspace("A")
  %next = va_arg ptr %list, i32
  %byte = call i8 @llvm.umax(i8 1, i8 2)
  %word = call i32 @llvm.umax(i32 %next, i32 %next)
  callbr void asm inteldialect "", "!i"() to label %"$1" [label %there]
$1:
  indirectbr ptr %to, [label %there]
there:
  ret void
}

define void @forwards(i32 %first, ...) {
  musttail call void (i32, ...) @forwards(i32 %first, ...) ret void
}

define void @lands() personality ptr @handler {
  invoke x86_vectorcallcc void @throws() nounwind to label %done unwind label %pad
pad:
  %thrown = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %thrown
done:
  ret void
}

define void @catches() personality ptr @handler {
  invoke x86_vectorcallcc void @throws() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %catch] unwind label %clean
catch:
  %caught = catchpad within %switch [ptr null, i32 64]
  catchret from %caught to label %done
clean:
  %cleaning = cleanuppad within none []
  cleanupret from %cleaning unwind to caller
done:
  ret void, !\23odd !{}
}

attributes #0 = { cold }
attributes #0 = { nounwind }
