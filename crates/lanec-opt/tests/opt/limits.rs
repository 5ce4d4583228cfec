use lanec_source::DiagnosticKind;

use crate::{optimized, refusal};

/// Functions from `@f0`, which is exported, to `@f{count}`, which does nothing. Each calls the next
/// `calls` times.
fn chain(count: usize, calls: usize) -> String {
    let function = |index: usize| {
        let linkage = if index == 0 { "linkage Exported" } else { "" };
        let call = format!("call<@f{}>\n", index + 1);
        format!(
            "function @f{index}() -> void {linkage} {{\n{}return\n}}\n",
            call.repeat(if index < count { calls } else { 0 })
        )
    };
    (0..=count).map(function).collect()
}

#[test]
fn recursion_is_an_error() {
    let error = refusal(&chain(3, 1).replace("call<@f3>", "call<@f1>"));
    assert_eq!(error.message, "recursion is not allowed: this call leads back to `f1`");
}

#[test]
fn a_call_tree_that_doubles_is_refused() {
    let error = refusal(&chain(40, 2));
    assert_eq!(error.kind, DiagnosticKind::Limit);
    assert!(error.message.ends_with("past the limit of 1048576 instructions"), "{}", error.message);
}

#[test]
fn calls_may_nest_up_to_the_limit() {
    let deepest = lanec_opt::limits::INLINED_NESTING as usize;
    let check = move || {
        assert!(!optimized(&chain(deepest, 1), 1).contains("call"));
        assert_eq!(refusal(&chain(deepest + 1, 1)).kind, DiagnosticKind::Limit);
    };
    std::thread::Builder::new()
        .stack_size(lanec_source::limits::STACK_BYTES)
        .spawn(check)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn a_loop_too_long_to_unroll_stays() {
    let text = "global @out: i32 = variable Workgroup
        function @f() -> void linkage Exported {
          loop<^0, Unroll> 0:i32 (%i: i32) {
            %done: bool = eq %i, 1000000000:i32
            if<^1> %done {
              exit<^0>
            } {
              exit<^1>
            }
            store @out, %i
            continue<^0>
          } {
            %next: i32 = add %i, 1:i32
            repeat<^0> %next
          }
          return
        }";
    assert!(optimized(text, 3).contains("loop<^0, Unroll>"));
    assert!(!optimized(&text.replace("1000000000", "1000"), 3).contains("loop"));
}
