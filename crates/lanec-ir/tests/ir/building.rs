use expect_test::{Expect, expect};
use lanec_ir::*;

fn check(build: impl FnOnce(&mut Builder, Value) -> Value, expected: Expect) {
    let mut module = Module::default();
    let mut builder = Builder::new(&mut module, Function::new("f".into(), Type::I32));
    let argument = builder.parameter(Type::I32);
    let result = build(&mut builder, argument);
    builder.emit(Op::Return, Type::VOID, &[result]);
    let function = builder.finish();
    let id = module.functions.push(function);
    verify(&module).unwrap();
    let built = print(&module);
    expected.assert_eq(&built);

    rewrite_function(&mut module, id, &mut |_: &mut Copier, _: &mut Builder, _| None);
    verify(&module).unwrap();
    assert_eq!(print(&module), built, "a plain copy changes nothing");
}

fn is_below(builder: &mut Builder, value: Value, limit: u32) -> Value {
    let limit = builder.i32(limit);
    builder.compare(Op::UnsignedLess, value, limit)
}

#[test]
fn only_variables_that_differ_become_results() {
    check(
        |builder, argument| {
            let [changed, restored] = [(); 2].map(|()| builder.declare(argument));
            let condition = is_below(builder, argument, 4);
            builder.begin_if(condition, Hint::None);
            let doubled = builder.binary(Op::Add, argument, argument);
            builder.write(changed, doubled);
            builder.write(restored, doubled);
            builder.write(restored, argument);
            builder.end();
            builder.binary(Op::Subtract, builder.read(changed), builder.read(restored))
        },
        expect![[r#"
            function @f(%0: i32) -> i32 {
              %1: bool = ult %0, 4:i32
              %2: i32 = if<^0> %1 {
                %3: i32 = add %0, %0
                exit<^0> %3
              } {
                exit<^0> %0
              }
              %4: i32 = sub %2, %0
              return %4
            }
        "#]],
    );
}

#[test]
fn a_loop_carries_variables_through_continue_and_exit() {
    check(
        |builder, argument| {
            let zero = builder.i32(0);
            let [index, sum] = [(); 2].map(|()| builder.declare(zero));
            let (outer, _) = builder.begin_loop(&[], &[index, sum], Hint::None);
            let is_done = builder.compare(Op::Equal, builder.read(index), argument);
            builder.begin_if(is_done, Hint::None);
            builder.exit(outer, &[]);
            builder.end();
            let is_small = is_below(builder, builder.read(index), 2);
            builder.begin_if(is_small, Hint::None);
            builder.continue_loop(outer, &[]);
            builder.end();
            let added = builder.binary(Op::Add, builder.read(sum), builder.read(index));
            builder.write(sum, added);
            builder.begin_continuing();
            let next = builder.binary_with(Op::Add, builder.read(index), 1);
            builder.write(index, next);
            builder.end();
            builder.read(sum)
        },
        expect![[r#"
            function @f(%0: i32) -> i32 {
              %1: i32, %2: i32 = loop<^0> 0:i32, 0:i32 (%3: i32, %4: i32) {
                %5: bool = eq %0, %3
                if<^1> %5 {
                  exit<^0> %3, %4
                } {
                  exit<^1>
                }
                %6: bool = ult %3, 2:i32
                if<^2> %6 {
                  continue<^0> %4
                } {
                  exit<^2>
                }
                %7: i32 = add %3, %4
                continue<^0> %7
              } (%8: i32) {
                %9: i32 = add %3, 1:i32
                repeat<^0> %9, %8
              }
              return %2
            }
        "#]],
    );
}

#[test]
fn values_are_shared_only_while_visible_and_plain_blocks_vanish() {
    check(
        |builder, argument| {
            let block = builder.begin_block();
            let switch = builder.begin_switch(argument, Hint::None);
            for cases in [&[][..], &[1, 2]] {
                builder.begin_case(cases);
                let square = builder.binary(Op::Multiply, argument, argument);
                builder.exit(switch, &[square]);
            }
            let chosen = builder.end()[0];
            let sum = builder.binary(Op::Add, chosen, argument);
            builder.exit(block, &[sum]);
            let result = builder.end()[0];
            assert_eq!(builder.binary(Op::Add, argument, chosen), result);
            result
        },
        expect![[r#"
            function @f(%0: i32) -> i32 {
              %1: i32 = switch<^0> %0 case [1, 2] {
                %2: i32 = mul %0, %0
                exit<^0> %2
              } {
                %3: i32 = mul %0, %0
                exit<^0> %3
              }
              %4: i32 = add %0, %1
              return %4
            }
        "#]],
    );
}
