use lanec_ir::{parse, print, verify};

const EVERY_FORM: &str = r#"address_bits 64
opencl_version 120
type $0 = struct {name="A \"b\"", members=[{name="m", ty=[2 x f32x3 stride 16 matrix Column], kind=Float}], size=28}
string "x\n"
global @table: [2 x i32] = constant Private align 8 = [1, zero] linkage Exported
global @"$Globals": buffer{contents=$0} = resource {binding=(1, ?), is_globals=true}
global @table#1: image{dimension=D2, texel=f32x4, texel_kind=Float} = resource {count=unbounded}
global @scale: f32 = specialization 3 Float = 0
global @color: f32x4 = varying {is_output=true, semantic="SV_Target", system_value=Target}
entry "main" Pixel @main [@color] {early_depth_stencil=true}
entry "k" Kernel @main [] {arguments=[{name="p", is_const=true, pointee=f32}], vector_type_hint=(i8x4, Signed)}

function @main() -> void {
  %0: f32 = call<@pick> 7:i32, @table
  %1: image{dimension=D2, texel=f32x4, texel_kind=Float} = resource<@table#1> 2:i32 [NON_UNIFORM]
  %2: f32x4 = image_load<[coordinate, level]> %1, <1:i32, -1:i32>:i32x2, 0:i32 [INVARIANT]
  %3: f32x4 = swizzle<[3, 0, 0, 1]> %2
  store @color, %3
  return
}

function @pick(%0: i32 [UNIFORM] facts {range=(0, 9)}, %1: *Private) -> f32 linkage Exported inline false {
  %2: f32 = switch<^0, Branch> %0 case [1, 2] {
    exit<^0> 0.1:f32
  } {
    %3: f32 = loop<^1, UnrollBy(4)> 0x7fc00001:f32 (%4: f32) {
      if<^2> true {
        exit<^1> %4
      } {
        continue<^1> @scale
      }
      unreachable
    } (%5: f32) {
      repeat<^1> %5
    }
    exit<^0> %3
  }
  return %2
}
"#;

#[test]
fn printing_gives_back_what_was_parsed() {
    let module = parse(EVERY_FORM).unwrap();
    verify(&module).unwrap();
    assert_eq!(print(&module), EVERY_FORM);
}

#[test]
fn text_cut_anywhere_is_refused_or_read_without_a_panic() {
    let refused =
        (0..EVERY_FORM.len()).filter(|&length| parse(&EVERY_FORM[..length]).is_err()).count();
    assert!(refused > EVERY_FORM.len() / 2);
}

#[test]
fn an_error_has_its_position() {
    let text = "function @f() -> i32 {\n  return %9\n}";
    let error = parse(text).unwrap_err();
    assert_eq!(
        (error.offset, error.message.as_str()),
        (text.find("%9").unwrap(), "expected a value defined before")
    );
    assert!(
        parse(&format!("global @g: {}", "[1 x ".repeat(9999)))
            .unwrap_err()
            .message
            .contains("nested")
    );
    assert_eq!(parse("address_bits 1").unwrap_err().message, "expected 32 or 64");
    assert_eq!(
        parse("opencl_version 1073741972").unwrap_err().message,
        "expected a version such as 120"
    );
}
