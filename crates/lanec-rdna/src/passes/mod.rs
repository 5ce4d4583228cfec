//! The passes over the machine IR, apart from register allocation. `pipeline` has their order.

pub(crate) mod branches;
pub(crate) mod combine;
pub(crate) mod constrain;
pub(crate) mod dead_code;
pub(crate) mod hazards;
pub(crate) mod hints;
pub(crate) mod merge_accesses;
pub(crate) mod number_values;
pub(crate) mod pair;
pub(crate) mod schedule;
pub(crate) mod shorten;
pub(crate) mod waits;

use crate::mir::Instruction;

/// Puts each of `added` before the instruction at its index. The indices ascend.
fn insert(instructions: &mut Vec<Instruction>, added: Vec<(usize, Instruction)>) {
    if added.is_empty() {
        return;
    }
    let room = Vec::with_capacity(instructions.len() + added.len());
    let mut old = std::mem::replace(instructions, room).into_iter();
    let mut done = 0;
    for (index, instruction) in added {
        instructions.extend(old.by_ref().take(index - std::mem::replace(&mut done, index)));
        let span = old.as_slice().first().map_or(instruction.span, |next| next.span);
        instructions.push(instruction.at(span));
    }
    instructions.extend(old);
}

/// Runs a pass on a function in the text form, and compares what it leaves.
#[cfg(test)]
#[track_caller]
pub(crate) fn check(
    pass: impl FnOnce(&mut crate::mir::Function),
    text: &str,
    expected: expect_test::Expect,
) {
    let mut function = crate::mir::parse(text);
    pass(&mut function);
    assert_eq!(crate::mir::verify(&function, crate::mir::Stage::Selected), Ok(()));
    expected.assert_eq(&function.to_string());
}
