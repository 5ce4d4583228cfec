//! What is unrolled, inlined and kept in registers, and that the values stay right.

use lanec::{Compiler, Emit, Source};

use crate::gpu::options;
use crate::opencl;

fn assembly(text: &str) -> String {
    let options = options("").emit(Emit::Assembly);
    let output = Compiler::new().compile(&Source::new("k.cl", text), &options).unwrap();
    String::from_utf8(output.bytes().to_vec()).unwrap()
}

#[test]
fn a_sorted_array_that_is_read_at_one_variable_index_needs_no_branch() {
    let text = "constant int reach[3] = {0, 1, 1};
        kernel void k(global uint *data) {
            uint all[7];
            for (int next = 0, row = 0; row < 3; row++)
                for (int column = -reach[row]; column <= reach[row]; column++)
                    all[next++] = data[3 * row + column + 8];
            for (int i = 0; i < 6; i++)
                for (int j = i + 1; j < 7; j++)
                    if (all[i] > all[j]) { uint kept = all[i]; all[i] = all[j]; all[j] = kept; }
            data[get_local_id(0)] = all[get_local_id(0)];
        }";
    let code = assembly(text);
    for unwanted in ["s_cbranch", "scratch_store", "movrel"] {
        assert!(!code.contains(unwanted), "{unwanted} in {code}");
    }
    let mut words = [0, 0, 0, 0, 0, 0, 0, 0, 50, 99, 20, 70, 10, 60, 40, 30];
    opencl(text, "").run("k", [&[7], &[7]], &[], &mut words);
    assert_eq!(words[..7], [10, 20, 30, 40, 50, 60, 70]);
}

#[test]
fn a_short_loop_is_unrolled_unless_its_library_calls_are_large() {
    let sum_of = |term: &str| {
        assembly(&format!(
            "kernel void k(global double *data) {{
                double terms[16], sum = 0;
                for (int i = 0; i < 16; i++) terms[i] = {term};
                for (int i = 0; i < 16; i++) sum += terms[i] * terms[15 - i];
                data[get_global_id(0)] = sum;
            }}"
        ))
    };
    assert!(!sum_of("data[i] + 1").contains("s_cbranch"));
    let lines = sum_of("sin(data[i]) + cos(data[i + 1])").lines().count();
    assert!(lines < 1500, "{lines} lines");
}

#[test]
fn a_short_function_of_large_library_calls_is_shared_by_its_kernels() {
    let with_body = |body: &str| {
        let kernel = |number| {
            format!("kernel void k{number}(global double *x) {{ *x = f(*x + {number}); }}\n")
        };
        let kernels: String = (0..12).map(kernel).collect();
        assembly(&format!("double f(double x) {{ return {body}; }}\n{kernels}"))
    };
    assert_eq!(with_body("pow(x, sin(x)) + tgamma(x)").matches("s_swappc").count(), 12);
    assert_eq!(with_body("x * x + 1").matches("s_swappc").count(), 0);
}

#[test]
fn a_small_array_with_padding_reaches_llvm_with_every_byte_set() {
    let text = "kernel void k(global uint *data) {
        uint3 rows[2] = {vload3(0, data), vload3(1, data)};
        rows[data[6]].y = 9;
        data[0] = rows[data[7]][data[8]];
    }";
    let output = Compiler::new().compile(&Source::new("k.cl", text), &options("").emit(Emit::Llvm));
    let module = String::from_utf8(output.unwrap().into_bytes()).unwrap();
    assert!(module.contains("i8 0, i64 32, i1 false)"), "{module}");
    let mut words = [1, 2, 3, 4, 5, 6, 1, 1, 1];
    opencl(text, "").run("k", [&[1], &[1]], &[], &mut words);
    assert_eq!(words[0], 9);
}
