//! Which values the divergence analysis finds to differ between the lanes of a wave.

use lanec_ir::{Op, Region, Scope};
use lanec_opt::Divergence;

use crate::module;

/// Checks that the body stores only divergent values to `@divergent`, and only others to
/// `@uniform`.
fn check(body: &str) {
    let module = module(&format!(
        "global @uniform: i32 = variable Workgroup
        global @divergent: i32 = variable Workgroup
        function @f(%n: i32) -> void linkage Exported {{
          %lane: i32 = builtin<LaneIndex>
          %for_some: bool = ult %lane, %n
          %for_all: bool = ult 3:i32, %n
          {body}
          return
        }}"
    ));
    let function = module.functions.values().next().unwrap();
    let divergence = Divergence::new(&module.types, function, Scope::Wave, true);
    let (mut found, mut expected) = (Vec::new(), Vec::new());
    function.walk(Region::BODY, &mut |each| {
        if let (Op::Store, &[address, value]) = (function[each].op, function.operands(each)) {
            found.push(divergence.is_divergent(value));
            expected.push(module.globals[function[address].global()].name == "divergent");
        }
    });
    assert!(expected.contains(&true) && expected.contains(&false));
    assert_eq!(found, expected);
}

#[test]
fn a_wave_operation_ends_the_divergence_of_its_operands() {
    check(
        "%sum: i32 = add %lane, %n
        store @divergent, %sum
        %first: i32 = wave_read_first %sum
        store @uniform, %first
        %prefix: i32 = wave_prefix<Add> %n
        store @divergent, %prefix",
    );
}

#[test]
fn a_merge_diverges_with_its_branch() {
    check(
        "%a: i32 = if<^0> %for_some {
          %inside: i32 = add %n, 1:i32
          store @uniform, %inside
          exit<^0> %inside
        } {
          exit<^0> 2:i32
        }
        store @divergent, %a
        %b: i32 = if<^1> %for_all {
          exit<^1> 1:i32
        } {
          exit<^1> 2:i32
        }
        store @uniform, %b",
    );
}

#[test]
fn a_counter_is_uniform_in_a_loop_that_lanes_leave_at_different_times_but_not_after_it() {
    check(
        "%last: i32 = loop<^0> 0:i32 (%i: i32) {
          store @uniform, %i
          %done: bool = eq %i, %lane
          if<^1> %done {
            exit<^0> %i
          } {
            exit<^1>
          }
          continue<^0>
        } {
          %next: i32 = add %i, 1:i32
          repeat<^0> %next
        }
        store @divergent, %last",
    );
}

#[test]
fn a_value_that_only_some_lanes_carry_past_a_continue_diverges() {
    check(
        "loop<^0> 0:i32, 0:i32 (%i: i32, %carried: i32) {
          store @uniform, %i
          store @divergent, %carried
          if<^1> %for_all {
            exit<^0>
          } {
            exit<^1>
          }
          if<^2> %for_some {
            continue<^0> 1:i32
          } {
            exit<^2>
          }
          continue<^0> 2:i32
        } (%chosen: i32) {
          %next: i32 = add %i, 1:i32
          repeat<^0> %next, %chosen
        }",
    );
}
