use expect_test::expect;

use crate::{optimized, refusal};

const IMAGE: &str = "image{dimension=D2, texel=f32x4, texel_kind=Float}";

fn shader(body: &str) -> String {
    let text = format!(
        r#"global @a: IMAGE = resource {{}}
        global @b: IMAGE = resource {{}}
        global @many: IMAGE = resource {{count=unbounded}}
        global @linear: sampler = resource {{}}
        global @out: f32x4 = variable Workgroup
        entry "main" Compute @main [] {{}}
        function @main() -> void {{
          %lane: i32 = builtin<LocalIndex> [INVARIANT]
          %diverges: bool = ult %lane, 4:i32
          %at: f32x2 = load @out
          %sampler: sampler = resource<@linear>
          {body}
          %texel: f32x4 = image_sample<[sampler, coordinate, bias]> %image, %sampler, %at, 1.0:f32
          store @out, %texel
          return
        }}"#
    );
    text.replace("IMAGE", IMAGE)
}

fn lowered(body: &str) -> String {
    optimized(&shader(body), 0).replace(IMAGE, "IMAGE")
}

#[test]
fn elements_of_one_array_merge_their_index() {
    expect![[r#"
        function @main() -> void {
          %0: i32 = builtin<LocalIndex> [INVARIANT]
          %1: bool = ult %0, 4:i32
          %2: f32x2 = load @out
          %3: sampler = resource<@linear>
          %4: i32 = if<^0> %1 {
            exit<^0> 1:i32
          } {
            exit<^0> 2:i32
          }
          %5: IMAGE = resource<@many> %4 [NON_UNIFORM]
          %6: f32x4 = image_sample<[sampler, coordinate, bias]> %5, %3, %2, 1.0:f32
          store @out, %6
          return
        }
    "#]]
    .assert_eq(&lowered(
        "%image: IMAGE = if<^0> %diverges {
           %first: IMAGE = resource<@many> 1:i32
           exit<^0> %first
         } {
           %second: IMAGE = resource<@many> 2:i32
           exit<^0> %second
         }",
    ));
}

#[test]
fn a_choice_that_all_lanes_share_switches_and_stays_uniform() {
    expect![[r#"
        function @main() -> void {
          %0: f32x2 = load @out
          %1: sampler = resource<@linear>
          %2: i32x3 = builtin<GroupId> [INVARIANT]
          %3: i32 = extract<0> %2
          %4: bool = ult %3, 4:i32
          %5: i32 = select %4, 0:i32, 1:i32
          %6: f32x4 = switch<^0> %5 case [0] {
            %7: IMAGE = resource<@many> %3
            %8: f32x4 = image_sample<[sampler, coordinate, bias]> %7, %1, %0, 1.0:f32
            exit<^0> %8
          } {
            %9: IMAGE = resource<@b>
            %10: f32x4 = image_sample<[sampler, coordinate, bias]> %9, %1, %0, 1.0:f32
            exit<^0> %10
          }
          store @out, %6
          return
        }
    "#]]
    .assert_eq(&lowered(
        "%group: i32x3 = builtin<GroupId> [INVARIANT]
         %x: i32 = extract<0> %group
         %shared: bool = ult %x, 4:i32
         %first: IMAGE = resource<@many> %x
         %second: IMAGE = resource<@b>
         %image: IMAGE = select %shared, %first, %second",
    ));
}

#[test]
fn samples_of_two_textures_stay_out_of_divergent_flow() {
    expect![[r#"
        function @main() -> void {
          %0: i32 = builtin<LocalIndex> [INVARIANT]
          %1: bool = ult %0, 4:i32
          %2: f32x2 = load @out
          %3: sampler = resource<@linear>
          %4: IMAGE = resource<@b>
          %5: f32x4 = image_sample<[sampler, coordinate, bias]> %4, %3, %2, 1.0:f32
          %6: IMAGE = resource<@a>
          %7: f32x4 = image_sample<[sampler, coordinate, bias]> %6, %3, %2, 1.0:f32
          %8: boolx4 = construct %1, %1, %1, %1
          %9: f32x4 = select %8, %7, %5
          store @out, %9
          return
        }
    "#]]
    .assert_eq(&lowered(
        "%first: IMAGE = resource<@a>
         %second: IMAGE = resource<@b>
         %image: IMAGE = select %diverges, %first, %second",
    ));
}

#[test]
fn a_sample_that_must_branch_takes_its_gradients_first() {
    expect![[r#"
        function @main() -> void {
          %0: i32 = builtin<LocalIndex> [INVARIANT]
          %1: bool = ult %0, 4:i32
          %2: f32x2 = load @out
          %3: sampler = resource<@linear>
          %4: i32 = select %1, 0:i32, 1:i32
          %5: f32x2 = derivative<X> %2
          %6: f32x2 = fmul %5, <2.0:f32, 2.0:f32>:f32x2
          %7: f32x2 = derivative<Y> %2
          %8: f32x2 = fmul %7, <2.0:f32, 2.0:f32>:f32x2
          %9: f32x4 = switch<^0> %4 case [0] {
            %10: IMAGE = resource<@a>
            %11: f32x4 = image_sample_level<[sampler, coordinate, gradient_x, gradient_y]> %10, %3, %2, %6, %8
            exit<^0> %11
          } {
            %12: IMAGE = resource<@many> %0 [NON_UNIFORM]
            %13: f32x4 = image_sample_level<[sampler, coordinate, gradient_x, gradient_y]> %12, %3, %2, %6, %8
            exit<^0> %13
          }
          store @out, %9
          return
        }
    "#]]
    .assert_eq(&lowered(
        "%first: IMAGE = resource<@a>
         %second: IMAGE = resource<@many> %lane [NON_UNIFORM]
         %image: IMAGE = select %diverges, %first, %second",
    ));
}

#[test]
fn a_resource_that_is_never_set_is_an_error() {
    let error =
        refusal(&shader("%image: IMAGE = select %diverges, undefined:IMAGE, undefined:IMAGE"));
    assert_eq!(error.message, "this resource is used before it is given a value");
}
