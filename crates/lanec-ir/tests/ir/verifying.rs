use lanec_ir::{parse, verify};

#[test]
fn each_broken_rule_is_named() {
    let bodies = [
        ("%1: i32 = add %0, %0", "must end at one terminator"),
        ("%1: i32 = add %0, 1.0:f32\n return %1", "operand 1 is not Same"),
        ("%1: i32 = extract<2> <1:i32, 2:i32>:i32x2\n return %1", "do not fit together"),
        ("block<^0> {\n %1: i32 = not %0\n exit<^0>\n }\n return %1", "not visible"),
        ("%1: i32 = block<^0> {\n exit<^0>\n }\n return %1", "differ from the parameters"),
        ("block<^0> {\n exit<^0>\n }\n exit<^0>", "does not enclose"),
        ("block<^0> {\n continue<^0>\n }\n return %0", "not a loop"),
        (
            "loop<^0> {\n continue<^0>\n } {\n exit<^0>\n }\n return %0",
            "leaves a continuing region",
        ),
        ("switch<^0> %0 case [1, 1] {\n exit<^0>\n } {\n exit<^0>\n }\n return %0", "repeated"),
        ("return", "do not fit together"),
        ("%1: i32 = spirv<1> %0\n return %1", "do not fit together"),
    ];
    for (body, complaint) in bodies {
        let module = parse(&format!("function @f(%0: i32) -> i32 {{\n{body}\n}}")).unwrap();
        let message = verify(&module).unwrap_err().message;
        assert!(message.contains(complaint), "{body}: {message}");
    }
}
