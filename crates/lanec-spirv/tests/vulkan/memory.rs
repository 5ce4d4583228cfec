//! Buffers, group-shared memory and atomics.

use lanec_spirv::vulkan::Environment;

use crate::{compile, compute, computed, current, dispatch, floats, on, refusal, words};

#[test]
fn neighbouring_lanes_store_halves_of_one_word() {
    let body = "%short: i16 = truncate %lane\nstore %own, %short";
    for environment in [Environment::Vulkan1_0, Environment::Vulkan1_3] {
        let shader = compile(&compute("", 3, 2, body), &on(environment));
        assert_eq!(
            words(&dispatch(&shader, &[u32::MAX; 2], &[]), "data"),
            [0x0001_0000, 0xffff_0002]
        );
    }
}

#[test]
fn views_of_one_buffer_see_each_other() {
    let body = "%odd: *Storage = byte_address %data, 4:i32
        %pair: i64x2 = load %odd
        %sum: i64x2 = add %pair, <1:i64, 2:i64>:i64x2
        store %odd, %sum
        %old: i64 = atomic<Add> %own, 0x100000001:i64, 3:i32, 0:i32
        %bytes: i32 = buffer_length %data
        %last: *Storage = byte_address %data, 20:i32
        store %last, %bytes";
    compile(&compute("", 1, 24, body), &current()).has(&["Aliased", "Int64Atomics"]);
    assert_eq!(computed(&current(), 6, &[1, u32::MAX, 3, 4, 5, 0], body), [2, 1, 4, 6, 5, 24]);
}

#[test]
fn members_lie_at_their_offsets() {
    let items = r#"type $0 = struct {name="S", size=64, members=[{name="count", ty=i32, kind=Signed},
        {name="turn", ty=[2 x f32x2 stride 16 matrix Column], offset=16}, {name="sum", ty=f32, offset=48}]}
        global @items: buffer{kind=Structured, contents=[? x $0 stride 64], access=ReadWrite} = resource {}"#;
    let body = "%items: buffer{kind=Structured, contents=[? x $0 stride 64], access=ReadWrite} = resource<@items>
        %all: *Storage = contents %items
        %item: *Storage = element<[? x $0 stride 64]> %all, %lane
        %count: *Storage = member<$0, 0> %item
        %old: i32 = atomic<SignedMin> %count, -3:i32, 3:i32, 0:i32
        %turn: *Storage = member<$0, 1> %item
        %column: *Storage = element<[2 x f32x2 stride 16 matrix Column]> %turn, 1:i32
        %vector: f32x2 = load %column
        %dot: f32 = dot %vector, %vector
        %sum: *Storage = member<$0, 2> %item
        %was: f32 = compare_exchange %sum, 12.0:f32, %dot, 3:i32, 0:i32, 0:i32
        %length: i32 = buffer_length %items
        store %own, %length";
    let description =
        format!("Format: Float32, Stride: 64, Data: {:?}", (0..16).collect::<Vec<_>>());
    for environment in [Environment::Vulkan1_0, Environment::Vulkan1_2] {
        let shader = compile(&compute(items, 1, 4, body), &on(environment));
        shader.has(&[
            "OpTypeMatrix",
            "MatrixStride 16",
            "OpTypeInt 32 1",
            "\"type.RWStructuredBuffer.S\"",
            "\"turn\"",
        ]);
        let pipeline = dispatch(&shader, &[0], &[("items", "RWStructuredBuffer", &description)]);
        assert_eq!(
            (words(&pipeline, "items")[0], floats(&pipeline, "items")[12]),
            (-3i32 as u32, 145.0)
        );
        assert_eq!(words(&pipeline, "data"), [1]);
    }
}

#[test]
fn group_shared_floats_are_compared_and_exchanged() {
    let items = "global @shared: [2 x f32] = variable Workgroup
        global @table: [2 x f32] = constant Private = [1065353216, 1073741824]";
    let body = "%first: bool = eq %lane, 0:i32
        if<^0> %first {
          %initial: [2 x f32] = load @table
          store @shared, %initial
          exit<^0>
        } { exit<^0> }
        barrier 2:i32, 2:i32, 3:i32, 1:i32
        %slot: *Workgroup = element<[2 x f32]> @shared, %lane
        %old: f32 = compare_exchange %slot, 2.0:f32, 5.0:f32, 2:i32, 0:i32, 0:i32
        fence 3:i32, 3:i32, 7:i32
        %copy: *Function = local<[2 x f32]>
        %all: [2 x f32] = load @shared
        store %copy, %all
        %mine: *Function = element<[2 x f32]> %copy, %lane
        %new: f32 = load %mine
        store %own, %new";
    assert_eq!(
        floats(&dispatch(&compile(&compute(items, 2, 4, body), &current()), &[0; 2], &[]), "data"),
        [1.0, 5.0]
    );
}

#[test]
fn counters_give_the_old_value_up_and_the_new_value_down() {
    let list = "buffer{kind=Structured, contents=[? x i32 stride 4], access=ReadWrite}";
    let body = format!(
        "%list: {list} = resource<@list>
        %a: i32 = increment_counter %list
        %b: i32 = increment_counter %list
        %c: i32 = decrement_counter %list
        %all: i32x3 = construct %a, %b, %c
        store %own, %all"
    );
    let shader = compile(
        &compute(&format!("global @list: {list} = resource {{}}"), 1, 12, &body),
        &current(),
    );
    let description = "Shaders: [{Stage: Compute, Entry: main}]
Buffers: [{Name: data, Format: UInt32, Data: [9, 9, 9]}, {Name: list, Format: UInt32, Data: [0]}]
DescriptorSets:
- Resources:
  - {Name: data, Kind: RWByteAddressBuffer, VulkanBinding: {Binding: 0}}
  - {Name: list, Kind: RWStructuredBuffer, HasCounter: true, VulkanBinding: {Binding: 1, CounterBinding: 2}}";
    assert_eq!(words(&crate::run(description, &[&shader]), "data"), [0, 1, 1]);
}

#[test]
fn device_addresses_are_stepped_by_their_layouts() {
    let items =
        "type $0 = struct {size=32, members=[{ty=i32}, {ty=[3 x f32x2 stride 8], offset=8}]}";
    let body = "%number: i64 = load %own
        %base: *Global = int_to_pointer %number
        %array: *Global = member<$0, 1> %base
        %item: *Global = element<[3 x f32x2 stride 8]> %array, %lane
        %back: i64 = pointer_to_int %item
        store %own, %back
        %never: bool = eq %number, 0:i64
        if<^0> %never {
          %pair: f32x2 = load<8> %item
          store %base, %pair
          %old: i32 = atomic<Add> %base, 1:i32, 3:i32, 0:i32
          exit<^0>
        } { exit<^0> }";
    let shader = compile(&compute(items, 2, 8, body), &on(Environment::Vulkan1_1));
    shader.has(&["PhysicalStorageBuffer64", "SPV_KHR_physical_storage_buffer", "Aligned 8"]);
    assert_eq!(words(&dispatch(&shader, &[100, 1, 100, 2], &[]), "data"), [108, 1, 116, 2]);
}

#[test]
fn what_vulkan_cannot_do_to_memory_is_refused() {
    let refused = |body| refusal(&compute("", 1, 4, body), &current());
    assert!(
        refused("%old: i16 = atomic<Add> %own, 1:i16, 3:i32, 0:i32").contains("fewer than 32 bits")
    );
    assert!(
        refused("%l: *Function = local<i32>\n%o: i32 = atomic<Add> %l, 1:i32, 3:i32, 0:i32")
            .contains("needs a buffer")
    );
    assert!(
        refused("%p: *Storage = select true, %own, %own\nstore %p, 1:i32")
            .contains("chosen at run time")
    );
    assert!(refused("store %own, true").contains("anything but numbers"));
}
