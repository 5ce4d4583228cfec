//! Generated kernels that clang takes compile, and SPIR-V's own limits are met or named.

use crate::Project;

fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

/// Also takes the kernel through both readers.
fn compiles(functions: &str, body: &str) {
    let source =
        format!("{functions} kernel void k(global int *p, int n) {{ int x = *p; {body} *p = x; }}");
    let project = Project::with(&[("k.cl", &source)]);
    project.lanec("compile k.cl -t opencl -o k.spv").succeeds();
    project.lanec("compile k.spv -t llvm -o k.ll").succeeds();
    project.lanec("compile k.ll -t opencl -o k.spv").succeeds();
    project.validated("k.spv", "spv1.4");
}

#[test]
fn a_state_machine_of_gotos() {
    let state =
        |at| format!("s{at}: x += {at}; if (p[x]) goto s{}; if (x > n) goto end;", at * at % 701);
    compiles("", &(repeated(701, state) + "end:"));
}

#[test]
fn many_loops_with_two_entries() {
    let tangle = |at| format!("if (p[x]) goto b{at}; a{at}: x++; b{at}: if (p[x]) goto a{at};");
    compiles("", &repeated(300, tangle));
}

#[test]
fn cases_that_fall_through() {
    let cases = repeated(2000, |at| format!("case {at}: x = step_of(x, p[{at}]);"));
    compiles(
        "int step_of(int x, int y) { return x * y + 1; }",
        &format!("switch (n) {{ {cases} }}"),
    );
}

#[test]
fn calls_within_calls() {
    let function = |at| {
        let body = format!("for (; p[x]; x++) if (p[x + 1]) x = f{at}(p, x); return x;");
        format!("__attribute__((always_inline)) int f{}(global int *p, int x) {{ {body} }}", at + 1)
    };
    let functions =
        "int f0(global int *p, int x) { return x; }".to_owned() + &repeated(200, function);
    compiles(&functions, "x = f200(p, x);");
}

#[test]
fn more_cases_than_one_instruction_holds() {
    let labels = |first: usize| repeated(200, |at| format!("case {}:", 200 * first + at));
    let cases = repeated(170, |group| format!("{} x += p[{group}]; break;", labels(group)));
    compiles("", &format!("switch (n) {{ {cases} }}"));
}

#[test]
fn what_spirv_cannot_hold_is_named() {
    let parameters = repeated(256, |at| format!("int a{at},"));
    let members = repeated(16_384, |at| format!("int a{at};"));
    for (source, message) in [
        (format!("kernel void k({parameters} int z) {{}}"), "at most 255 parameters, not 257"),
        (format!("struct S {{ {members} }}; kernel void k(struct S s) {{}}"), "16383 members"),
        (
            format!(
                "constant int t[] = {{ {} }}; kernel void k(global int *p) {{ *p = t[*p]; }}",
                repeated(70_000, |at| format!("{at},"))
            ),
            "at most 65532 elements in a constant",
        ),
    ] {
        Project::with(&[("k.cl", &source)]).lanec("compile k.cl -t opencl -o out").fails(message);
    }
}
