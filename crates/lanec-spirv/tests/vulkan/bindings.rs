//! Sets and bindings.

use lanec_ir::{Register, RegisterClass};
use lanec_spirv::vulkan::{Binding, Bindings, Options, RegisterBinding, Shift};

use crate::{compile, current, module, refusal};

const LIST: &str = "buffer{kind=Structured, contents=[? x i32 stride 4], access=ReadWrite}";

fn shader() -> String {
    format!(
        r#"type $0 = struct {{name="$Globals", members=[{{name="x", ty=i32}}], size=4}}
        global @counted: {LIST} = resource {{count=2}}
        global @"$Globals": buffer{{contents=$0}} = resource {{is_globals=true, is_block=true}}
        global @pushed: buffer{{kind=PushConstant, contents=$0}} = resource {{}}
        global @queue: buffer{{kind=Append, contents=[? x i32 stride 4], access=ReadWrite}} = resource {{space=1}}
        global @registered: sampler = resource {{register={{class=Sampler, index=1}}}}
        global @bound: sampler = resource {{binding=(2, ?), register={{class=Sampler, index=7}}, space=3}}
        entry "main" Compute @main [] {{}}
        function @main() -> void {{
          %list: {LIST} = resource<@counted> 1:i32
          %index: i32 = increment_counter %list
          %other: {LIST} = heap_resource<1> %index
          %next: i32 = increment_counter %other
          return
        }}"#
    )
}

/// `set.binding` of each resource, with its counter's after a `+`, and then of the heaps.
fn assigned(options: &Options) -> String {
    let module = module(&shader());
    let bindings = Bindings::assign(&module, options).unwrap();
    let spell = |binding: Option<&Binding>| {
        binding.map_or("-".into(), |each| format!("{}.{}", each.set, each.binding))
    };
    let resources = module.globals.keys().map(|global| match bindings.counters.get(&global) {
        None => spell(bindings.resources.get(&global)),
        counter => format!("{}+{}", spell(bindings.resources.get(&global)), spell(counter)),
    });
    let heaps = [bindings.resource_heap, bindings.sampler_heap, bindings.counter_heap]
        .map(|heap| spell(heap.as_ref()));
    resources.chain(heaps).collect::<Vec<_>>().join(" ")
}

#[test]
fn automatic_bindings_fill_the_gaps() {
    assert_eq!(assigned(&current()), "0.0+0.4 0.3 - 1.0+1.1 0.1 0.2 0.5 - 0.6");
    let moved = Options {
        default_set: 1,
        globals_binding: Some(Binding { set: 4, binding: 5 }),
        ..current()
    };
    assert_eq!(assigned(&moved), "1.0+1.5 4.5 - 1.3+1.4 1.1 1.2 0.0 - 0.1");
}

#[test]
fn shifts_move_registers_and_on_request_the_rest() {
    let shifts = vec![
        Shift { class: RegisterClass::Sampler, space: None, amount: 10 },
        Shift { class: RegisterClass::UnorderedAccess, space: Some(1), amount: 20 },
    ];
    let options =
        Options { shifts, resource_heap: Some(Binding { set: 0, binding: 0 }), ..current() };
    assert_eq!(assigned(&options), "0.1+0.4 0.3 - 1.0+1.1 0.11 0.2 0.0 - 0.5");
    assert_eq!(
        assigned(&Options { shift_automatic_bindings: true, ..options }),
        "0.1+0.4 0.3 - 1.20+1.0 0.11 0.2 0.0 - 0.5"
    );
}

#[test]
fn a_flattened_array_takes_a_run_of_bindings() {
    let options = Options { flatten_resource_arrays: true, ..current() };
    assert_eq!(assigned(&options), "0.3+0.5 0.0 - 1.0+1.1 0.1 0.2 0.7 - 0.8");
    compile(&shader(), &options)
        .has(&["\"counter.var.counted[1]\"", "Binding 6"])
        .lacks(&["OpTypeArray"]);
    assert!(
        refusal(&shader().replace("> 1:i32", "> 2:i32"), &options)
            .contains("constant index in its range")
    );
}

#[test]
fn a_table_of_registers_must_be_complete() {
    let register = Register { class: RegisterClass::Sampler, index: 1 };
    let register_bindings =
        vec![RegisterBinding { register, space: 0, binding: Binding { set: 2, binding: 8 } }];
    let options = Options { register_bindings, preserve_bindings: true, ..current() };
    let errors = refusal(&shader(), &options);
    assert!(
        errors.contains("needs a register")
            && errors.contains("-fvk-bind-globals")
            && errors.contains("names this")
    );
    let one = "global @s: sampler = resource {register={class=Sampler, index=1}}
        entry \"main\" Compute @main [] {}\nfunction @main() -> void { return }";
    compile(one, &options).has(&["DescriptorSet 2", "Binding 8"]);
}

#[test]
fn only_what_is_used_is_declared_unless_asked() {
    compile(&shader(), &current())
        .has(&["\"counter.var.counted\"", "Binding 4", "Binding 6"])
        .lacks(&["Globals", "OpExtension"]);
    let options = Options { preserve_bindings: true, reflect: true, ..Options::default() };
    compile(&shader(), &options).has(&[
        "\"type.$Globals\"",
        "\"counter.var.queue\"",
        "CounterBuffer",
        "\"rwstructuredbuffer\"",
    ]);
}

#[test]
fn an_extension_that_is_not_allowed_is_named() {
    let options = Options { extensions: vec!["KHR".into()], ..Options::default() };
    assert!(refusal(&shader(), &options).contains("SPV_EXT_descriptor_indexing"));
}
