//! Selects the machine's instructions for a legal function of the IR.
//!
//! Each value becomes a list of words. An operation runs on the scalar unit if that has it and all
//! its sources are scalar, and else on the vector unit. So uniform values stay in scalar registers
//! with no analysis, which is needed only for branches and for the parameters of blocks.
//!
//! | value | its words |
//! | --- | --- |
//! | boolean | a lane mask, in which the bits of inactive lanes mean nothing |
//! | 8 or 16 bits | one, whose higher bits mean nothing |
//! | pointer or handle | two; in LDS and scratch the second is 1, or 0 for the null pointer |
//! | vector or aggregate | those of its parts, in order |
//!
//! Selection does not mind which sources an encoding allows, nor whether a result is used or has
//! been computed before. Later passes see to that.

mod addresses;
mod assembly;
mod atomics;
mod calls;
mod conditions;
mod control;
mod conversions;
mod division;
mod floats;
mod images;
mod integers;
mod intrinsics;
mod joins;
mod memory;
mod number;
mod ranges;
mod waves;

use std::fmt::Display;

use cranelift_entity::{EntityRef, SecondaryMap};
use lanec_ir::{Category, GlobalKind, Op, Region, Traits, Type, TypeData, Value};
use lanec_opt::Divergence;
use lanec_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

pub(crate) use self::atomics::atomic_instructions;
pub(crate) use self::calls::most_argument_registers;
pub(crate) use self::intrinsics::stem;
use self::joins::Joins;
use self::number::Number;
use crate::Symbol;
use crate::isa::Opcode;
use crate::mir::{Bank, Block, BlockId, Function, Instruction, Operand, Operands, Word, tuple};
use crate::program::{Context, Input, Unit};

struct Selector<'a> {
    context: &'a Context<'a>,
    unit: &'a Unit<'a>,
    source: &'a lanec_ir::Function,
    types: &'a lanec_ir::Types,
    divergence: Divergence,
    function: Function,
    /// The blocks that have been begun, in order. The last is being filled.
    order: Vec<BlockId>,
    span: Span,
    /// Where each value's words start in `words`, and where they end.
    places: SecondaryMap<Value, [u32; 2]>,
    words: Vec<Operand>,
    symbol_indices: FxHashMap<Symbol, u32>,
    joins: Joins,
    inputs: Vec<(Input, Number)>,
    /// The bytes of scratch that the locals in scope end at.
    frame_top: u32,
    /// Whether device memory still holds what it did when the kernel began.
    is_memory_unwritten: bool,
    /// The mask to go back to, while all the wave's lanes are active.
    whole_wave_exit: Option<Operand>,
    errors: Vec<Diagnostic>,
}

pub(crate) fn select(context: &Context, unit: &Unit) -> Result<Function, Vec<Diagnostic>> {
    let source = &context.module.functions[unit.function];
    let divergence = intrinsics::divergence_of(context, source, unit.kernel.is_some());
    let mut selector = Selector {
        context,
        unit,
        source,
        types: &context.module.types,
        joins: Joins::new(source, &divergence),
        divergence,
        function: Function {
            is_kernel: unit.kernel.is_some(),
            scratch_bytes: unit.frame_start,
            ..Function::default()
        },
        order: Vec::new(),
        span: source.span,
        places: SecondaryMap::with_capacity(source.instructions.len()),
        words: Vec::with_capacity(source.instructions.len()),
        symbol_indices: FxHashMap::default(),
        inputs: Vec::new(),
        frame_top: unit.frame_start,
        is_memory_unwritten: unit.kernel.is_some(),
        whole_wave_exit: None,
        errors: Vec::new(),
    };
    selector.body();
    if selector.errors.is_empty() { Ok(selector.finish()) } else { Err(selector.errors) }
}

impl<'a> Selector<'a> {
    /// Numbers the blocks in the order of their code.
    fn finish(mut self) -> Function {
        let mut numbers = SecondaryMap::with_default(BlockId::new(0));
        self.order.iter().enumerate().for_each(|(at, &id)| numbers[id] = BlockId::new(at));
        let blocks = self.order.iter().map(|&id| {
            let mut block = std::mem::take(&mut self.function.blocks[id]);
            let targets = block.ending.targets_mut().iter_mut().chain(&mut block.lane_targets);
            targets.for_each(|target| *target = numbers[*target]);
            block
        });
        Function { blocks: blocks.collect(), ..self.function }
    }

    fn region(&mut self, region: Region) {
        let frame_top = self.frame_top;
        for &value in &self.source[region].instructions {
            self.span = self.source.span_of(value);
            self.choose_wave_mode(value);
            if self.source[value].op.category() != Category::Control {
                self.instruction(value);
            } else if !self.control(value) {
                break;
            }
        }
        self.frame_top = frame_top;
    }

    fn instruction(&mut self, value: Value) {
        let operation = self.source[value];
        let number = match operation.op.category() {
            _ if operation.op == Op::Stop => return,
            _ if operation.op == Op::InlineAssembly => return self.assembly(value),
            Category::Composite => return self.composite(value),
            Category::Memory => return self.memory(value),
            Category::Synchronization => return self.synchronization(value),
            Category::Intrinsic => return self.intrinsic(value),
            Category::System if operation.op == Op::Call => return self.call(value),
            Category::Conversion if operation.op == Op::Bitcast => {
                let words = self.words(self.source.operands(value)[0]);
                return self.define(value, &words);
            }
            Category::Integer => self.integer_operation(value),
            Category::Comparison => Some(self.comparison(value)),
            Category::Float | Category::Transcendental => self.float_operation(value),
            Category::Conversion => self.conversion(value),
            _ => None,
        };
        match number {
            Some(number) => self.define(value, &number.words()),
            None => self.refuse_operation(value),
        }
    }

    fn composite(&mut self, value: Value) {
        let operation = self.source[value];
        let operands = self.source.operands(value);
        let words = match operation.op {
            Op::Construct => self.words_of_all(operands),
            Op::Extract => self.part(operands[0], operation.index()),
            Op::Swizzle => (0..self.types.components(operation.ty))
                .flat_map(|at| self.part(operands[0], operation.components().get(at).into()))
                .collect(),
            Op::Insert => {
                let mut whole = self.words(operands[0]);
                let part = self.words(operands[1]);
                let start = self.first_word(operation.ty, operation.index());
                whole[start..][..part.len()].copy_from_slice(&part);
                whole
            }
            Op::Select => self.selection(value).words(),
            _ => return self.refuse_operation(value),
        };
        self.define(value, &words);
    }

    fn part(&mut self, whole: Value, index: u32) -> Operands {
        let ty = self.source[whole].ty;
        let part_type = self.types.part(ty, index).expect("the composite has this part");
        let start = self.first_word(ty, index);
        let range = start..start + self.word_count(part_type);
        match self.source[whole].op.has(Traits::FLOATING) {
            true => self.words(whole)[range].into(),
            false => self.defined_words(whole)[range].into(),
        }
    }

    fn word_count(&self, ty: Type) -> usize {
        word_count(self.types, ty)
    }

    /// How many of a composite's words come before one of its parts.
    fn first_word(&self, whole: Type, index: u32) -> usize {
        let count = |at| self.types.part(whole, at).map_or(0, |part| self.word_count(part));
        match self.types[whole] {
            TypeData::Struct(_) => (0..index).map(count).sum(),
            _ => index as usize * count(0),
        }
    }

    fn define(&mut self, value: Value, words: &[Operand]) {
        let start = self.words.len() as u32;
        self.words.extend(words.iter().map(|word| Operand::new(word.word)));
        self.places[value] = [start, self.words.len() as u32];
    }

    fn defined_words(&self, value: Value) -> &[Operand] {
        let [start, end] = self.places[value];
        &self.words[start as usize..end as usize]
    }

    fn words(&mut self, value: Value) -> Operands {
        let operation = self.source[value];
        match operation.op {
            Op::Scalar => Number::of_type(operation.ty, operation.bits()).words(),
            Op::Composite => self.words_of_all(self.source.operands(value)),
            Op::Zero | Op::Undefined => {
                Operands::from_elem(Operand::ZERO, self.word_count(operation.ty))
            }
            Op::Address => self.address_of_global(operation.global()).words(),
            Op::Specialized => match self.context.module.globals[operation.global()].kind {
                GlobalKind::Specialization { default_bits, .. } => {
                    Number::of_type(operation.ty, default_bits).words()
                }
                _ => unreachable!("only a specialisation constant is specialised"),
            },
            _ => Operands::from_slice(self.defined_words(value)),
        }
    }

    fn words_of_all(&mut self, values: &[Value]) -> Operands {
        values.iter().flat_map(|&value| self.words(value)).collect()
    }

    /// The words of a scalar, a pointer or a handle.
    fn number(&mut self, value: Value) -> Number {
        match self.source[value].op.has(Traits::FLOATING) {
            true => Number::from_words(&self.words(value)),
            false => Number::from_words(self.defined_words(value)),
        }
    }

    /// The bits of a scalar constant.
    fn constant(&self, value: Value) -> Option<u64> {
        self.source.scalar(value).map(|scalar| scalar.bits)
    }

    /// The operands of a value, if it is the result of `op`.
    fn made_by(&self, value: Value, op: Op) -> Option<&'a [Value]> {
        (self.source[value].op == op).then(|| self.source.operands(value))
    }

    /// The operand of a value that is `op` of that and a constant, with the constant's bits.
    fn made_with_constant(&self, value: Value, op: Op) -> Option<(Value, u64)> {
        let &[left, right] = self.made_by(value, op)? else { return None };
        Some((left, self.constant(right)?))
    }

    /// The name of an intrinsic, without its types.
    fn stem(&self, intrinsic: Value) -> &'a str {
        self.context.stem(&self.source[intrinsic])
    }

    fn refuse_operation(&mut self, value: Value) {
        self.refuse(value, format_args!("the operation `{}`", self.source[value].op.info().name));
    }

    /// Reports what only LLVM can compile, and gives the value some words so that selection goes
    /// on.
    fn refuse(&mut self, value: Value, what: impl Display) {
        let span = Some(self.span).filter(|&span| span != Span::NONE).unwrap_or(self.source.span);
        self.errors.push(crate::lacks(span, what));
        self.define(value, &vec![Operand::ZERO; self.word_count(self.source[value].ty)]);
    }

    fn block(&mut self) -> &mut Block {
        &mut self.function.blocks[*self.order.last().expect("a block has been begun")]
    }

    fn new_block(&mut self) -> BlockId {
        self.function.blocks.push(Block::default())
    }

    fn push(&mut self, instruction: Instruction) {
        let span = self.span;
        self.block().instructions.push(instruction.at(span));
    }

    /// Adds an instruction whose result is one tuple of new temporaries, and gives those.
    fn push_giving(&mut self, mut instruction: Instruction, bank: Bank, count: usize) -> Operands {
        let words: Operands = (0..count).map(|_| self.function.new_temp(bank)).collect();
        instruction.set_results(&tuple(&words).collect::<Operands>());
        self.push(instruction);
        words
    }

    fn symbol(&mut self, symbol: Symbol) -> Operand {
        let symbols = &mut self.function.symbols;
        let index = *self.symbol_indices.entry(symbol).or_insert_with(|| {
            symbols.push((symbol, self.context.clobbers(symbol)));
            symbols.len() as u32 - 1
        });
        Operand::new(Word::Symbol(index))
    }

    fn copy(&mut self, results: &[Operand], sources: &[Operand]) {
        let [results, sources] = [results, sources].map(|words| words.iter().copied());
        self.push(Instruction::new(Opcode::p_copy, results, sources));
    }
}

fn word_count(types: &lanec_ir::Types, ty: Type) -> usize {
    match &types[ty] {
        TypeData::Void => 0,
        TypeData::Bool | TypeData::Int(..=32) | TypeData::Float(..=32) => 1,
        TypeData::Struct(fields) => fields.members.iter().map(|it| word_count(types, it.ty)).sum(),
        _ => match types.part(ty, 0) {
            Some(part) => types.part_count(ty).unwrap_or(0) as usize * word_count(types, part),
            None => 2,
        },
    }
}
