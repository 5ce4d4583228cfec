//! Vector loads and stores, asynchronous copies, atomics, address-space casts and `printf`. See
//! <https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_C.html#vector-data-load-and-store-functions>.

use lanec_ir::AtomicOp::{self, *};
use spirv::{Op as Core, OpenclStd100Op as Std, StorageClass};

use crate::Operand::*;
use crate::plain::memory as plain;
use crate::row::sets::*;
use crate::row::{Row, row};
use crate::variant::Axis;
use crate::{Adaptation, Number};

const LOAD_HALF: &str = "float.n (size, any const half *)";
const STORE_HALF: &str = "void (T.n, size, any half *)";
const TO_LOCAL: &str = "Event (local T.n *, global const T.n *, size, Event)";
const TO_GLOBAL: &str = "Event (global T.n *, local const T.n *, size, Event)";
const STRIDED_TO_LOCAL: &str = "Event (local T.n *, global const T.n *, size, size, Event)";
const STRIDED_TO_GLOBAL: &str = "Event (global T.n *, local const T.n *, size, size, Event)";
const UPDATE: &str = "T (any volatile T *, T)";
const FETCH: &str = "T (any volatile atomic T *, T, order?, scope??)";
const COMPARE: &str = "bool (any volatile atomic T *, other T *, T, order?, order?, scope??)";

const ATOMIC_INTEGERS: u16 = INT32 | INT64;
const ATOMIC_NUMBERS: u16 = ATOMIC_INTEGERS | FLOATS;
const ADDITIONS: [AtomicOp; 3] = [Add, Add, FloatAdd];
const MINIMA: [AtomicOp; 3] = [SignedMin, UnsignedMin, FloatMin];
const MAXIMA: [AtomicOp; 3] = [SignedMax, UnsignedMax, FloatMax];

const fn load(name: &'static str, signature: &'static str, instruction: Std) -> Row {
    row(name, signature)
        .components(VECTORS)
        .spaces(READABLE)
        .extended(instruction)
        .operands(&[Rest(0), Components])
        .reads()
}

const fn store_half(name: &'static str, components: u16, instruction: Std) -> Row {
    row(name, STORE_HALF)
        .types(FLOAT | only(Number::Double))
        .components(components)
        .spaces(WRITABLE)
        .extended(instruction)
        .effect()
}

const fn round_to_half(name: &'static str, components: u16, instruction: Std) -> Row {
    store_half(name, components, instruction)
        .vary(Axis::ROUNDING, 0b1_1110)
        .operands(&[Rest(0), RoundingMode])
}

const fn strided_copy(name: &'static str, signature: &'static str) -> Row {
    row(name, signature)
        .types(NUMBERS)
        .components(ANY_LENGTH)
        .core(Core::GroupAsyncCopy)
        .operands(&[GroupScope, Rest(0)])
        .effect()
}

const fn copy(signature: &'static str) -> Row {
    let row = strided_copy("async_work_group_copy", signature);
    row.operands(&[GroupScope, Argument(0), Argument(1), Argument(2), SizeOne, Argument(3)])
}

const fn old_atomic(name: &'static str, signature: &'static str) -> Row {
    row(name, signature)
        .types(ATOMIC_INTEGERS)
        .vary(Axis::U, BOTH)
        .spaces(GLOBAL | LOCAL | GENERIC)
        .effect()
}

const fn atomic(name: &'static str, signature: &'static str, types: u16) -> Row {
    row(name, signature)
        .types(types)
        .spaces(WRITABLE)
        .vary(Axis::OPTIONAL, ALL_THREE)
        .since(200)
        .effect()
}

const fn cast(name: &'static str, signature: &'static str) -> Row {
    row(name, signature).core(Core::GenericCastToPtrExplicit).since(200)
}

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    load("vload{n}", "T.n (size, any const T *)", Std::vloadn).types(NUMBERS).lowers(plain::load_vector),
    row("vstore{n}", "void (T.n, size, any T *)").types(NUMBERS).components(VECTORS).spaces(WRITABLE).effect()
        .extended(Std::vstoren).lowers(plain::store_vector),
    load("vload_half", LOAD_HALF, Std::vload_half).components(1).operands(&[Rest(0)]),
    load("vloada_half", LOAD_HALF, Std::vload_half).components(1).operands(&[Rest(0)]),
    load("vload_half{n}", LOAD_HALF, Std::vload_halfn),
    load("vloada_half{n}", LOAD_HALF, Std::vloada_halfn),
    store_half("vstore_half", 1, Std::vstore_half),
    store_half("vstorea_half", 1, Std::vstore_half),
    store_half("vstore_half{n}", VECTORS, Std::vstore_halfn),
    store_half("vstorea_half{n}", VECTORS, Std::vstorea_halfn),
    round_to_half("vstore_half{round}", 1, Std::vstore_half_r),
    round_to_half("vstorea_half{round}", 1, Std::vstore_half_r),
    round_to_half("vstore_half{n}{round}", VECTORS, Std::vstore_halfn_r),
    round_to_half("vstorea_half{n}{round}", VECTORS, Std::vstorea_halfn_r),

    copy(TO_LOCAL),
    copy(TO_GLOBAL),
    strided_copy("async_work_group_strided_copy", STRIDED_TO_LOCAL),
    strided_copy("async_work_group_strided_copy", STRIDED_TO_GLOBAL),
    row("wait_group_events", "void (int, any Event *)").spaces(PRIVATE | GENERIC).core(Core::GroupWaitEvents)
        .operands(&[GroupScope, Rest(0)]).effect(),
    row("prefetch", "void (global const T.n *, size)").types(NUMBERS).components(ANY_LENGTH).extended(Std::prefetch).effect(),

    old_atomic("{atom}_add", UPDATE).lowers(|call| plain::old_atomic(call, ADDITIONS)),
    old_atomic("{atom}_sub", UPDATE).lowers(|call| plain::old_atomic(call, [Subtract; 3])),
    old_atomic("{atom}_inc", "T (any volatile T *)").lowers(|call| plain::old_atomic(call, ADDITIONS)),
    old_atomic("{atom}_dec", "T (any volatile T *)").lowers(|call| plain::old_atomic(call, [Subtract; 3])),
    old_atomic("{atom}_min", UPDATE).lowers(|call| plain::old_atomic(call, MINIMA)),
    old_atomic("{atom}_max", UPDATE).lowers(|call| plain::old_atomic(call, MAXIMA)),
    old_atomic("{atom}_and", UPDATE).lowers(|call| plain::old_atomic(call, [And; 3])),
    old_atomic("{atom}_or", UPDATE).lowers(|call| plain::old_atomic(call, [Or; 3])),
    old_atomic("{atom}_xor", UPDATE).lowers(|call| plain::old_atomic(call, [Xor; 3])),
    old_atomic("{atom}_xchg", UPDATE).types(ATOMIC_INTEGERS | FLOAT)
        .lowers(|call| plain::old_atomic(call, [Exchange; 3])),
    old_atomic("{atom}_cmpxchg", "T (any volatile T *, T, T)").lowers(plain::old_compare_exchange),

    atomic("atomic_init", "void (any volatile atomic T *, T)", ATOMIC_NUMBERS).vary(Axis::OPTIONAL, 1)
        .lowers(plain::initialize),
    atomic("atomic_load{explicit}", "T (any volatile atomic T *, order?, scope??)", ATOMIC_NUMBERS).lowers(plain::load),
    atomic("atomic_store{explicit}", "void (any volatile atomic T *, T, order?, scope??)", ATOMIC_NUMBERS)
        .lowers(plain::store),
    atomic("atomic_exchange{explicit}", FETCH, ATOMIC_NUMBERS).lowers(|call| plain::fetch(call, [Exchange; 3])),
    atomic("atomic_fetch_add{explicit}", FETCH, ATOMIC_NUMBERS).lowers(|call| plain::fetch(call, ADDITIONS)),
    atomic("atomic_fetch_sub{explicit}", FETCH, ATOMIC_NUMBERS).lowers(|call| plain::fetch(call, [Subtract; 3])),
    atomic("atomic_fetch_min{explicit}", FETCH, ATOMIC_NUMBERS).lowers(|call| plain::fetch(call, MINIMA)),
    atomic("atomic_fetch_max{explicit}", FETCH, ATOMIC_NUMBERS).lowers(|call| plain::fetch(call, MAXIMA)),
    atomic("atomic_fetch_and{explicit}", FETCH, ATOMIC_INTEGERS).lowers(|call| plain::fetch(call, [And; 3])),
    atomic("atomic_fetch_or{explicit}", FETCH, ATOMIC_INTEGERS).lowers(|call| plain::fetch(call, [Or; 3])),
    atomic("atomic_fetch_xor{explicit}", FETCH, ATOMIC_INTEGERS).lowers(|call| plain::fetch(call, [Xor; 3])),
    atomic("atomic_compare_exchange_strong{explicit}", COMPARE, ATOMIC_NUMBERS).vary(Axis::SECOND_SPACE, WRITABLE)
        .lowers(plain::compare_exchange),
    atomic("atomic_compare_exchange_weak{explicit}", COMPARE, ATOMIC_NUMBERS).vary(Axis::SECOND_SPACE, WRITABLE)
        .lowers(plain::compare_exchange),
    atomic("atomic_flag_test_and_set{explicit}", "bool (any volatile atomic int *, order?, scope??)", 1)
        .lowers(plain::set_flag),
    atomic("atomic_flag_clear{explicit}", "void (any volatile atomic int *, order?, scope??)", 1)
        .lowers(plain::clear_flag),

    cast("__to_global", "global void * (generic void *)")
        .operands(&[Argument(0), Literal(StorageClass::CrossWorkgroup as u32)]),
    cast("__to_local", "local void * (generic void *)")
        .operands(&[Argument(0), Literal(StorageClass::Workgroup as u32)]),
    cast("__to_private", "void * (generic void *)").operands(&[Argument(0), Literal(StorageClass::Function as u32)]),
    cast("get_fence", "uint (generic const void *)").core(Core::GenericPtrMemSemantics).adapts(Adaptation::FenceFlags),
    cast("get_fence", "uint (generic void *)").core(Core::GenericPtrMemSemantics).adapts(Adaptation::FenceFlags),

    row("printf", "int (constant const char *, ...)").extended(Std::printf).effect(),
];
