//! Wave and quad operations in groups of four lanes, which every device runs as one wave.

use crate::{compute, computed, current, refusal};

/// `body` makes `%r` from the lane's `%v`.
fn in_wave(inputs: [u32; 4], body: &str) -> Vec<u32> {
    computed(
        &current(),
        1,
        &inputs,
        &format!("%v: i32 = load %own\n%odd: bool = ne %v, 2:i32\n{body}\nstore %own, %r"),
    )
}

#[test]
fn lanes_combine_and_exchange_values() {
    let choose = "%r: i32 = select %b, 1:i32, 0:i32";
    for (body, expected) in [
        ("%r: i32 = wave_reduce<Add> %v", [6; 4]),
        ("%r: i32 = wave_prefix<Multiply> %v", [1, 3, 6, 0]),
        ("%r: i32 = wave_count %odd", [3; 4]),
        ("%r: i32 = wave_prefix_count %odd", [0, 1, 1, 2]),
        ("%r: i32 = wave_read_first %v", [3; 4]),
        ("%r: i32 = wave_read %v, 1:i32", [2; 4]),
        ("%r: i32 = wave_read %v, %v", [1, 0, 3, 2]),
        ("%r: i32 = quad_read %v, %v", [1, 0, 3, 2]),
        ("%r: i32 = quad_swap<Vertical> %v", [0, 1, 3, 2]),
        ("%r: i32 = builtin<LaneIndex>", [0, 1, 2, 3]),
        (&format!("%b: bool = wave_is_first\n{choose}"), [1, 0, 0, 0]),
        (&format!("%b: bool = wave_all %odd\n{choose}"), [0; 4]),
        (&format!("%b: bool = wave_any %odd\n{choose}"), [1; 4]),
        (
            &format!(
                "%p: i32x2 = construct %v, 1:i32\n%e: boolx2 = wave_all_equal %p\n%b: bool = extract<1> %e\n{choose}"
            ),
            [1; 4],
        ),
    ] {
        assert_eq!(in_wave([3, 2, 0, 1], body), expected, "{body}");
    }
}

#[test]
fn partitions_need_no_extension() {
    let matched = "%f: f32 = bitcast %v\n%m: i32x4 = wave_match %f\n";
    assert_eq!(in_wave([7, 2, 7, 7], &format!("{matched}%r: i32 = extract %m")), [13, 2, 13, 13]);
    assert_eq!(
        in_wave([7, 2, 7, 7], &format!("{matched}%r: i32 = wave_multi_prefix<Add> %v, %m")),
        [0, 0, 7, 14]
    );
    assert_eq!(
        in_wave([7, 2, 7, 2], &format!("{matched}%r: i32 = wave_multi_prefix<Multiply> %v, %m")),
        [1, 1, 7, 2]
    );
}

#[test]
fn lanes_that_leave_two_loops_at_different_times_meet_again() {
    let body = "%inside: i32 = loop<^0> {
          loop<^1> {
            %first: i32 = wave_read_first %v
            %same: bool = eq %first, %v
            if<^2> %same {
              %few: i32 = wave_count true
              exit<^0> %few
            } { continue<^1> }
            unreachable
          } { repeat<^1> }
          unreachable
        } { unreachable }
        %all: i32 = wave_count true
        %tens: i32 = mul %all, 10:i32
        %r: i32 = add %tens, %inside";
    assert_eq!(in_wave([7, 2, 7, 7], body), [43, 41, 43, 43]);
}

#[test]
fn derivatives_in_compute_choose_their_groups() {
    let body = "%f: f32 = unsigned_to_float %v\n%h: f16 = fconvert %f\n%d: f16 = derivative<FineY> %h\n%r: i32 = float_to_unsigned %d";
    assert_eq!(in_wave([1, 2, 4, 8], body), [3, 6, 3, 6]);
    assert!(
        refusal(&compute("", 3, 4, "%d: f32 = derivative<X> 1.0:f32"), &current())
            .contains("multiple of 4")
    );
}

#[test]
fn the_first_vulkan_has_no_waves() {
    assert!(
        refusal(&compute("", 1, 4, "%b: bool = wave_is_first"), &Default::default())
            .contains("need SPIR-V 1.3")
    );
}
