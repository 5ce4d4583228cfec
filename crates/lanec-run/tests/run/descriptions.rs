//! Reading and printing descriptions, without a device.

use crate::{COMPUTE, bind};
use lanec_run::Pipeline;

fn with_buffer(keys: &str) -> String {
    format!("{COMPUTE}Buffers:\n- {{Name: A, {keys}}}\n")
}

#[test]
fn values_are_read_as_c_spells_them() {
    let bytes = |keys| Pipeline::parse(&with_buffer(keys)).unwrap().buffer("A").unwrap().to_vec();
    assert_eq!(bytes("Format: Hex8, Data: [0xFF, 010, 0b11, 9,]"), [255, 8, 3, 9]);
    assert_eq!(bytes("Format: Int64, Data: [-9223372036854775808]"), i64::MIN.to_le_bytes());
    assert_eq!(
        bytes("Format: Int16, FillSize: 4, FillValue: -2, ArraySize: 2"),
        [0xFE, 0xFF].repeat(4)
    );
    assert_eq!(bytes("Format: Float32, Data: [-0x1.8p-127]"), 0x8060_0000_u32.to_le_bytes());
    assert_eq!(bytes("Format: Float32, Data: [0x1p-149]"), 1_u32.to_le_bytes());
    assert_eq!(bytes("Format: Float32, Data: [-nan]"), 0xFFC0_0000_u32.to_le_bytes());
    assert_eq!(
        bytes("Format: Float64, Data: [0x0.fffffffffffffp-1022]"),
        0xF_FFFF_FFFF_FFFF_u64.to_le_bytes()
    );
    assert_eq!(bytes("Format: Float64, Data: [0x1.0p-1074]"), 1_u64.to_le_bytes());
}

#[test]
fn buffers_are_printed_in_llvms_layout() {
    let data = "Format: Float32, Stride: 4,
        Data: [0.5, -0, 100000, 1234567, 0.0001, 0.00001, 3.14159265, 999999.9, -inf, nan]";
    let printed = Pipeline::parse(&with_buffer(data)).unwrap().to_yaml();
    let expected = [
        "---",
        "Shaders:",
        "  - Stage:           Compute",
        "    Entry:           main",
        "Buffers:",
        "  - Name:            A",
        "    Format:          Float32",
        "    Stride:          4",
        "    Data:            [ 0.5, -0, 100000, 1.23457e+06, 0.0001, 1e-05, 3.14159, ",
        "                       1e+06, -inf, nan ]",
        "...",
    ];
    assert_eq!(printed.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn a_printed_description_reads_back() {
    let description = with_buffer("Format: Hex16, ArraySize: 2, Data: [[1, 0xAB], [3, 4]]")
        + &bind(&[("A", "Buffer")]);
    let printed = Pipeline::parse(&description).unwrap().to_yaml();
    assert!(
        printed.contains("    Data:\n      - [ 0x1, 0xAB ]\n      - [ 0x3, 0x4 ]\n"),
        "{printed}"
    );
    assert_eq!(Pipeline::parse(&printed).unwrap().to_yaml(), printed);
}

#[test]
fn a_bad_description_is_refused_at_its_position() {
    let four_bytes = with_buffer("Format: Float32, FillSize: 4");
    let geometry = "AccelerationStructures:\n  BLAS: [{Name: B, Triangles: [{VertexBuffer: A, VertexCount: 3}]}]";
    let constant =
        "Shaders:\n- SpecializationConstants: [{ConstantID: 0, Type: Int16, Value: many}]";
    for (description, error) in [
        (String::new(), "1:1: the description is empty"),
        ("Shaders: [}".into(), "1:11: invalid YAML"),
        ("Shaders: [!tag, 1]".into(), "1:11: expected keys with values"),
        ("Shaders: |\n  text".into(), "1:10: expected a list"),
        (
            with_buffer("Format: Float64, Data: [0x1p2147483647]"),
            "3:37: expected a value of format Float64",
        ),
        ("[".repeat(1000), "1:34: the description is nested too deeply"),
        ("Shaders: [{Stage: Pixel, Entry: main}]".into(), "1:1: Shaders must hold a Compute"),
        ("Shaders: [{Stage: Computer}]".into(), "1:19: expected one of Compute Vertex"),
        (constant.into(), "2:65: Invalid int16 value for specialization constant 'many'"),
        (format!("{COMPUTE}Bufers: []"), "2:1: unknown key 'Bufers'"),
        (format!("{COMPUTE}{COMPUTE}"), "2:1: 'Shaders' is repeated"),
        (with_buffer("Data: []"), "3:3: missing required key 'Format'"),
        (
            with_buffer("Format: UInt16, Data: [65536]"),
            "3:36: expected a value of format UInt16, found '65536'",
        ),
        (
            with_buffer("Format: Hex8, ArraySize: 2, Data: [[1], []]"),
            "3:53: the lists must be equally long",
        ),
        (
            with_buffer("Format: Hex8, ArraySize: 999, FillSize: 0xFFFFFFFF"),
            "3:3: the buffers hold more than 2 GiB",
        ),
        (
            with_buffer("Format: Hex8, FillSize: 3, OutputProps: {Width: 2, Height: 2}"),
            "3:3: 'A' has 3 bytes, but",
        ),
        (four_bytes.clone() + &bind(&[("B", "Buffer")]), "5:38: there is no buffer named 'B'"),
        (four_bytes.clone() + &bind(&[("A", "Texture2D")]), "3:3: 'A' needs OutputProps"),
        (four_bytes + geometry, "5:32: this geometry reads 36 bytes, but 'A' has 4"),
    ] {
        let found = Pipeline::parse(&description).unwrap_err().to_string();
        assert!(found.starts_with(error), "expected {error}, found {found}");
    }
}
