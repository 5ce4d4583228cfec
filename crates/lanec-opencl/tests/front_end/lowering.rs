//! What the IR says that no value shows: promises, freedoms and what is kept.

use lanec_ir::{Flags, Linkage, Module, Op};

use crate::{compile, options};

fn module(text: &str, flags: &str) -> Module {
    compile(text, &options(flags)).unwrap_or_else(|errors| panic!("{errors:?}"))
}

/// The flags of each instruction of one kind.
fn flags_of(op: Op, text: &str) -> Vec<Flags> {
    let module = module(text, "");
    let instructions = module.functions.values().flat_map(|it| it.instructions.values());
    instructions.filter(|it| it.operation.op == op).map(|it| it.operation.flags).collect()
}

#[test]
fn only_signed_arithmetic_promises_not_to_wrap() {
    let promises = |ty: &str| {
        let flags = flags_of(Op::Multiply, &format!("{ty} f({ty} a, {ty} b) {{ return a * b; }}"));
        assert_eq!(flags.len(), 1, "{ty}");
        flags[0].contains(Flags::NO_SIGNED_WRAP)
    };
    assert_eq!(["int", "long", "uint", "ulong"].map(promises), [true, true, false, false]);
}

#[test]
fn each_volatile_access_is_made_and_marked() {
    let loads = flags_of(Op::Load, "int f(global volatile int *p) { *p; return *p + *p; }");
    assert_eq!(loads.iter().filter(|it| it.contains(Flags::VOLATILE)).count(), 3);
}

#[test]
fn a_product_is_fused_only_within_one_expression_and_where_the_pragma_allows() {
    let products = |pragma: &str, body: &str| {
        let text = format!("{pragma}\nfloat f(float a, float b, float c) {{ {body} }}");
        flags_of(Op::FloatMultiply, &text).len()
    };
    assert_eq!(products("", "return a * b + c;"), 0);
    assert_eq!(products("", "float p = a * b; return p + c;"), 1);
    assert_eq!(products("#pragma OPENCL FP_CONTRACT OFF", "return a * b + c;"), 1);
}

#[test]
fn what_no_kernel_reaches_is_dropped_unless_a_library_exports_it() {
    let text =
        "int absent(int); static int hidden(void) { return 1; } int spare(void) { return 2; }
        kernel void k(global int *p) { *p = absent(*p); }";
    let linkages = |flags| {
        let module = module(text, flags);
        let of = |name| module.functions.values().find(|it| &*it.name == name).map(|it| it.linkage);
        ["absent", "hidden", "spare"].map(of)
    };
    assert_eq!(linkages(""), [Some(Linkage::Imported), None, None]);
    let library = [Some(Linkage::Imported), None, Some(Linkage::Exported)];
    assert_eq!(linkages("-create-library"), library);
}

#[test]
fn a_kernel_carries_its_required_size() {
    let module =
        module("kernel __attribute__((reqd_work_group_size(8, 2 * 2, 1))) void k() {}", "");
    let sizes: Vec<_> = module.entry_points.iter().map(|it| it.modes.group_size).collect();
    assert_eq!(sizes, [Some([8, 4, 1])]);
}

#[test]
fn a_literal_is_a_float_under_single_precision_constants() {
    let text = "float f(float x) { return x / 0.1; }";
    let has_doubles = |flags| lanec_ir::print(&module(text, flags)).contains("f64");
    assert_eq!(["", "-cl-single-precision-constant"].map(has_doubles), [true, false]);
}
