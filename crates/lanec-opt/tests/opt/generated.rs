//! Generated programs give the same results before and after each pipeline.

use lanec_ir::{Module, Op, Region, print, verify};
use lanec_opt::{Options, optimize};

use crate::generator::generate;
use crate::interpreter::run;

/// `LANEC_SEEDS` asks for a longer hunt.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("LANEC_SEEDS").map_or(200, |count| count.parse().unwrap())
}

fn assert_legal(module: &Module, options: &Options) {
    for function in module.functions.values() {
        function.walk(Region::BODY, &mut |instruction| {
            let op = function[instruction].op;
            assert!(op != Op::Call || options.target.has_calls);
            for &operand in function.operands(instruction) {
                let (made_by, ty) = (function[operand].op, function[operand].ty);
                assert!(!module.types.is_handle(ty) || made_by == Op::Resource);
                assert!(!module.types.is_aggregate(ty) || made_by != Op::Parameter);
            }
        });
    }
}

fn compare(is_kernel: bool) {
    for seed in seeds() {
        let original = generate(seed, is_kernel, 2 + seed as usize % 8);
        verify(&original).unwrap();
        let expected = run(&original);
        for level in [0, 1, 3] {
            let mut module = original.clone();
            let target = lanec_ir::TargetDescription {
                has_calls: is_kernel && seed % 2 == 0,
                takes_unroll_hints: seed % 3 == 0,
                ..lanec_ir::TargetDescription::BASIC
            };
            let options = Options { level, target: &target };
            optimize(&mut module, &options).unwrap();
            assert_legal(&module, &options);
            assert!(
                run(&module) == expected,
                "seed {seed}, level {level}\n{}\n{}",
                print(&original),
                print(&module)
            );
        }
    }
}

#[test]
fn shaders_keep_their_results() {
    compare(false);
}

#[test]
fn kernels_keep_their_results() {
    compare(true);
}
