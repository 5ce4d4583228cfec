//! Kernels made with `lanec::build`, by the values that they compute.

use lanec::build::{Atomic, Binary, Facts, Kernel, Module, Ordering, Scope, Type, Unary};
use lanec::{Error, Source};

use crate::device::{Code, run};
use crate::valid_module;

/// Runs one group of eight.
fn after<const N: usize>(
    mut words: [u32; N],
    define: impl FnOnce(&mut Kernel) -> Result<(), Error>,
) -> [u32; N] {
    let mut module = Module::new();
    module.kernel("k", define).unwrap();
    run::<()>(
        Code::Module(&valid_module(&Source::module(&module), "")),
        "k",
        [8, 8],
        &mut words,
        None,
    );
    words
}

#[test]
fn a_loop_sums_what_the_group_shares() {
    let sums = after([3, 1, 4, 1, 5, 9, 2, 6], |kernel| {
        let words = kernel.buffer("words", Type::U32, Facts::new())?;
        let shared = kernel.shared(Type::U32, 8)?;
        let id = kernel.local_id(0)?;
        let zero = kernel.integer(Type::U64, 0)?;
        let one = kernel.integer(Type::U64, 1)?;
        let own = kernel.load(words, id)?;
        kernel.store(shared, id, own)?;
        kernel.barrier();
        let (next, sum) = (kernel.variable(zero)?, kernel.variable(own)?);
        kernel.while_loop(
            |kernel| kernel.get(next).and_then(|index| kernel.binary(Binary::Less, index, id)),
            |kernel| {
                let (index, total) = (kernel.get(next)?, kernel.get(sum)?);
                let other = kernel.load(shared, index)?;
                kernel
                    .binary(Binary::Add, total, other)
                    .and_then(|total| kernel.set(sum, total))?;
                kernel.binary(Binary::Add, index, one).and_then(|index| kernel.set(next, index))
            },
        )?;
        kernel.get(sum).and_then(|total| kernel.store(words, id, total))
    });
    assert_eq!(sums, [3, 4, 8, 9, 14, 23, 25, 31]);
}

#[test]
fn vectors_compute_lane_by_lane() {
    let given: [u32; 8] =
        std::array::from_fn(|index| u32::from_le_bytes([4 * index as u8, 0xf7, 100, 0xff]));
    let results = after(given, |kernel| {
        let bytes = Type::I8.vector(4)?;
        let floats = Type::F32.vector(4)?;
        let words = kernel.buffer("words", Type::U32, Facts::new())?;
        let id = kernel.global_id(0)?;
        let signed = kernel.load(words, id).and_then(|word| kernel.bitcast(word, bytes))?;
        let numbers = kernel.convert(signed, floats)?;
        let zero = kernel.float(floats, 0.0)?;
        let roots = kernel
            .unary(Unary::Abs, numbers)
            .and_then(|sizes| kernel.unary(Unary::SquareRoot, sizes))?;
        let roots = kernel
            .unary(Unary::RoundToEven, roots)
            .and_then(|whole| kernel.convert(whole, bytes))?;
        let is_negative = kernel.binary(Binary::Less, numbers, zero)?;
        let negated = kernel.unary(Unary::Negate, roots)?;
        let roots = kernel.select(is_negative, negated, roots)?;
        let reversed =
            (0..4).rev().map(|index| kernel.lane(roots, index)).collect::<Result<Vec<_>, _>>()?;
        let word = kernel.vector(&reversed).and_then(|vector| kernel.bitcast(vector, Type::U32))?;
        kernel.store(words, id, word)
    });
    assert_eq!(
        results,
        [0, 2, 3, 3, 4, 4, 5, 5].map(|root| u32::from_be_bytes([root, 0xfd, 10, 0xff]))
    );
}

#[test]
fn atomics_count_every_invocation() {
    let results = after([100, 0, 5, 0], |kernel| {
        let words = kernel.buffer("words", Type::U32, Facts::new())?;
        let ordering = Ordering::Relaxed;
        let scope = Scope::Device;
        let number: Vec<_> =
            (0..6).map(|value| kernel.integer(Type::U32, value)).collect::<Result<_, _>>()?;
        kernel.atomic(Atomic::Subtract, words, number[0], number[3], ordering, scope)?;
        kernel.atomic(Atomic::IncrementWrap, words, number[1], number[4], ordering, scope)?;
        kernel.compare_exchange(words, number[2], number[5], number[1], ordering, scope)?;
        let exchanged = kernel.atomic_load(words, number[2], ordering, scope)?;
        kernel.atomic_store(words, number[3], exchanged, ordering, scope)
    });
    assert_eq!(results, [76, 3, 1, 1]);
}
