//! The writer alone, from the IR's text form: what legalising leaves, and what the validator says.

use std::process::Command;

use lanec_dxil::{Options, Program};
use lanec_ir::{Module, parse, print};

/// A compute shader whose body sees `%id`, the byte-address buffer `%data` and its address `%own`.
fn shader(globals: &str, body: &str) -> Module {
    let text = format!(
        r#"{globals}
        global @data: buffer{{kind=Bytes, access=ReadWrite}} = resource {{}}
        entry "main" Compute @main [] {{group_size=[8, 1, 1]}}
        function @main() -> void {{
          %id: i32 = builtin<LocalIndex>
          %data: buffer{{kind=Bytes, access=ReadWrite}} = resource<@data>
          %own: *Storage = byte_address %data, %id
          {body}
          return
        }}"#
    );
    parse(&text).unwrap_or_else(|error| panic!("{}: {:.60}", error.message, &text[error.offset..]))
}

fn for_model(model: u32) -> Options {
    Options { model, takes_lowest_model: false, ..Options::default() }
}

/// The legal IR and the listing of a module whose container DXC's validator takes.
fn written(mut module: Module, options: Options) -> (String, String) {
    let program = Program::new(&mut module, options).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, program.container().to_bytes()).unwrap();
    let outcome = Command::new("dxc19").arg("--validate").arg(file.path()).output();
    let outcome = outcome.expect("scripts/test installs DXC");
    assert!(outcome.status.success(), "{}", String::from_utf8_lossy(&outcome.stderr));
    (print(program.module()), lanec_dxil::disassemble(&program.container().to_bytes()).unwrap())
}

#[test]
fn only_the_components_that_are_used_are_computed() {
    let body = "%all: f32x4 = load %own
        %sines: f32x4 = sin %all
        %two: f32x2 = swizzle<[1, 0]> %sines
        store %own, %two";
    let (legal, listing) = written(shader("", body), for_model(2));
    assert_eq!(legal.matches("f32 = sin").count(), 2, "{legal}");
    assert!(listing.contains("i8 3, i32 4)"), "the load's mask names x and y:\n{listing}");
}

#[test]
fn a_variable_becomes_an_array_of_scalars_for_each_member() {
    let globals = "type $0 = struct {members=[{ty=f32x3}, {ty=[2 x bool]}]}
        global @shared: [5 x $0] = variable Workgroup";
    let body = "%item: *Workgroup = element<[5 x $0]> @shared, %id
        %value: $0 = load %item
        %vector: f32x3 = extract<0> %value
        %flags: [2 x bool] = extract<1> %value
        %flag: bool = extract<1> %flags
        %number: i32 = select %flag, 3:i32, 4:i32
        store %own, %vector
        store %own, %number";
    let (_, listing) = written(shader(globals, body), for_model(0));
    assert!(listing.contains("[15 x float]") && listing.contains("[10 x i32]"), "{listing}");
}

#[test]
fn a_double_moves_as_two_words_before_shader_model_6_3() {
    let body = "%old: f64 = load %own\n%new: f64 = fadd %old, %old\nstore %own, %new";
    let [old, new] = [2, 3].map(|model| written(shader("", body), for_model(model)).1);
    assert!(old.contains("makeDouble") && !old.contains("Load.f64"), "{old}");
    assert!(new.contains("rawBufferLoad.f64") && !new.contains("makeDouble"), "{new}");
}

#[test]
fn an_exit_after_a_wave_operation_keeps_an_edge_into_its_loop() {
    let with_result = |result: &str| {
        let body = format!(
            "%found: i32 = loop<^0> 0:i32 (%i: i32) {{
              %done: bool = eq %i, %id
              if<^1> %done {{
                %result: i32 = {result}
                exit<^0> %result
              }} {{
                exit<^1>
              }}
              continue<^0>
            }} {{
              %next: i32 = add %i, 1:i32
              repeat<^0> %next
            }}
            store %own, %found"
        );
        written(shader("", &body), for_model(0)).1.matches("br i1").count()
    };
    assert_eq!((with_result("mul %i, %i"), with_result("wave_count %done")), (1, 2));
}

#[test]
fn an_operation_above_the_model_is_an_error_that_names_the_model() {
    let body = "%sum: i32 = udot4_add %id, %id, %id\nstore %own, %sum";
    let errors = Program::new(&mut shader("", body), for_model(3)).err().unwrap();
    assert!(errors[0].message.contains("Shader Model 6.4"), "{}", errors[0].message);
    assert!(written(shader("", body), Options::default()).1.contains("cs_6_4"));
}
