//! How a kernel starts, and how functions call each other.
//!
//! No function calls itself, and none is called from outside its object. So each is compiled before
//! its callers, who know just which registers it writes, and nothing is saved. Its frame has a
//! fixed place in scratch, below theirs, so there is no stack pointer either.
//!
//! | in a call | holds |
//! | --- | --- |
//! | `s[0:1]` | the return address |
//! | `s2` on | the scalar [`Input`]s that the callee uses |
//! | `v0` on | the packed local IDs if it uses them, then the arguments; afterwards the result |
//! | the start of its frame | the words for which those registers have no room |

use lanec_ir::{Module, Op, Region, Type, Value};

use super::addresses::{Address, Segment, narrow_pointer};
use super::joins::{Arrivals, Join};
use super::memory::Access;
use super::{Number, Selector, word_count};
use crate::Symbol;
use crate::isa::Opcode::*;
use crate::isa::Register;
use crate::mir::{Bank, Ending, Instruction, Modifiers, Operand, Operands, tuple};
use crate::program::{Input, Unit};

const MOST_ARGUMENT_REGISTERS: usize = 16;
const RETURN_ADDRESS: [Register; 2] = [Register::scalar(0), Register::scalar(1)];

/// The words of a function's arguments, and those of its result.
fn signature_words(module: &Module, function: &lanec_ir::Function) -> [usize; 2] {
    let count = |ty| word_count(&module.types, ty);
    [function.parameters().iter().map(|&it| count(function[it].ty)).sum(), count(function.result)]
}

/// How many vector registers a call of the function may pass values in.
pub(crate) fn most_argument_registers(module: &Module, function: &lanec_ir::Function) -> u32 {
    let [arguments, result] = signature_words(module, function);
    (arguments + 1).max(result).min(MOST_ARGUMENT_REGISTERS) as u32
}

fn argument_registers(callee: &Unit, words: usize) -> Vec<Register> {
    let first = usize::from(callee.inputs.contains(&Input::LocalIds));
    (first..MOST_ARGUMENT_REGISTERS).take(words).map(|it| Register::vector(it as u32)).collect()
}

fn result_registers(words: usize) -> Vec<Register> {
    (0..words.min(MOST_ARGUMENT_REGISTERS) as u32).map(Register::vector).collect()
}

/// The place in a function's frame of a word that is not passed in a register.
fn overflow(unit: &Unit, index: usize) -> Access {
    let address = Address::new(Segment::Scratch, Number::word(unit.frame_start));
    Access::new(address.plus(4 * index as i64), 4)
}

impl Selector<'_> {
    pub(super) fn body(&mut self) {
        let entry = self.new_block();
        self.begin_block(entry);
        if self.unit.kernel.is_some() { self.kernel_body() } else { self.called_body() }
    }

    pub(super) fn input(&self, wanted: Input) -> Number {
        let found = self.inputs.iter().find(|(input, _)| *input == wanted);
        found.expect("the inputs that a function uses are found before its code is made").1
    }

    /// Adds an instruction whose results arrive in these registers, and gives copies of them that
    /// may lie anywhere.
    fn receive(&mut self, mut instruction: Instruction, registers: &[Register]) -> Operands {
        let fixed: Operands = registers.iter().map(|&it| self.function.fixed_temp(it)).collect();
        instruction.set_results(&fixed);
        self.push(instruction);
        let bank =
            |register: &Register| if register.is_vector() { Bank::Vector } else { Bank::Scalar };
        let copies: Operands =
            registers.iter().map(|it| self.function.new_temp(bank(it))).collect();
        self.copy(&copies, &fixed);
        copies
    }

    /// Copies words to the registers in which the next instruction hands them over.
    fn hand_over(&mut self, registers: &[Register], words: &[Operand]) -> Operands {
        let fixed: Operands = registers.iter().map(|&it| self.function.fixed_temp(it)).collect();
        self.copy(&fixed, words);
        fixed
    }

    /// Begins the function with its inputs. Gives the words that arrive in `others`.
    fn start(&mut self, others: &[Register]) -> Operands {
        let registers = [&self.unit.input_registers, others].concat();
        let words = self.receive(Instruction::control(p_start, 0), &registers);
        let mut rest = &words[..];
        for &input in &self.unit.inputs {
            let own = rest.split_off(..input.words()).expect("each input has its registers");
            self.inputs.push((input, Number::from_words(own)));
        }
        rest.into()
    }

    fn kernel_body(&mut self) {
        self.start(&[]);
        let offsets = self.unit.kernel.map_or(&[][..], |kernel| &kernel.parameter_offsets);
        for (&parameter, &offset) in self.source.parameters().iter().zip(offsets) {
            let access = Access {
                modifiers: Modifiers::INVARIANT,
                may_be_scalar: true,
                ..Access::new(self.arguments_address().plus(offset.into()), 1)
            };
            let words = match self.segment_of(parameter).is_narrow() {
                true => narrow_pointer(self.load(access, Type::I32)[0].into()).words(),
                false => self.load(access, self.source[parameter].ty),
            };
            self.define(parameter, &words);
        }
        self.add_resumption();
        self.region(Region::BODY);
        self.begin_resumption();
        self.push(Instruction::control(s_endpgm, 0));
    }

    fn called_body(&mut self) {
        let [argument_words, result_words] = signature_words(self.context.module, self.source);
        let overflow_words =
            argument_words.max(result_words).saturating_sub(MOST_ARGUMENT_REGISTERS - 1);
        self.allocate_local(4 * overflow_words as i64, 4);
        let arrived = self
            .start(&[&RETURN_ADDRESS, &argument_registers(self.unit, argument_words)[..]].concat());
        let (return_address, in_registers) = arrived.split_at(RETURN_ADDRESS.len());
        let words = self.with_overflow(self.unit, in_registers, argument_words);
        let mut rest = &words[..];
        for &parameter in self.source.parameters() {
            let ty = self.source[parameter].ty;
            let own = rest.split_off(..self.word_count(ty)).expect("each parameter has its words");
            let own = self.convert_booleans(ty, own, Self::number_as_mask);
            self.define(parameter, &own);
        }

        let end = self.new_block();
        let result: Operands =
            (0..result_words).map(|_| self.function.new_temp(Bank::Vector)).collect();
        self.function.blocks[end].parameters = result.to_vec();
        let arrivals = Arrivals { are_parted: self.joins.has_nested_return, ..Arrivals::default() };
        let gathering = self.gathering(end, arrivals, None);
        if !arrivals.are_parted {
            // No lane is parked, so no wave without lanes takes this way.
            self.joins.resumptions.push(end);
        }
        self.joins.open.push(Join { gathering, parameters: Default::default(), is_reached: true });
        self.region(Region::BODY);
        self.close_join();

        let registers = result_registers(result_words);
        let in_registers = self.without_overflow(self.unit, &result, registers.len());
        let fixed = self.hand_over(
            &[&RETURN_ADDRESS, &registers[..]].concat(),
            &[return_address, in_registers].concat(),
        );
        let (return_address, in_registers) = fixed.split_at(RETURN_ADDRESS.len());
        self.push(Instruction::new(
            p_return,
            [],
            tuple(return_address).chain(in_registers.iter().copied()),
        ));
    }

    /// `Return` or `Unreachable`. A kernel's lanes need not be gathered again.
    pub(super) fn leave_function(&mut self, result: Option<Value>) {
        if self.unit.kernel.is_some() {
            self.block().ending = Ending::Jump(self.next_resumption());
            return;
        }
        let ty = self.source.result;
        let words = match result {
            Some(result) => {
                let words = self.words(result);
                self.convert_booleans(ty, &words, Self::mask_as_number).to_vec()
            }
            None => vec![Operand::UNDEFINED; self.word_count(ty)],
        };
        self.leave(self.joins.open[0].gathering, words);
    }

    pub(super) fn call(&mut self, value: Value) {
        let operation = self.source[value];
        let callee = self.context.callee(operation.callee());
        self.is_memory_unwritten = false;
        let mut arguments = Operands::new();
        for &argument in self.source.operands(value) {
            let words = self.words(argument);
            arguments.extend(self.convert_booleans(
                self.source[argument].ty,
                &words,
                Self::mask_as_number,
            ));
        }
        let mut words = Operands::new();
        for &input in &callee.inputs {
            let number =
                if input == Input::Arguments { self.hidden_arguments() } else { self.input(input) };
            words.extend(number.words());
        }
        let registers = argument_registers(callee, arguments.len());
        words.extend_from_slice(self.without_overflow(callee, &arguments, registers.len()));
        let fixed = self.hand_over(&[&callee.input_registers[..], &registers].concat(), &words);

        let symbol = self.symbol(Symbol::Function(operation.callee()));
        let call = Instruction::new(p_call, [], [symbol].into_iter().chain(fixed));
        let count = self.word_count(operation.ty);
        let returned = self.receive(call, &result_registers(count));
        let words = self.with_overflow(callee, &returned, count);
        let words = self.convert_booleans(operation.ty, &words, Self::number_as_mask);
        self.define(value, &words);
    }

    pub(super) fn hidden_arguments(&mut self) -> Number {
        let address = self.hidden_arguments_address();
        self.integer_with(Op::Add, address.base, address.offset as u64)
    }

    /// Stores all but the first `kept` words in a function's frame, and gives those.
    fn without_overflow<'w>(
        &mut self,
        unit: &Unit,
        words: &'w [Operand],
        kept: usize,
    ) -> &'w [Operand] {
        for (index, &word) in words[kept..].iter().enumerate() {
            self.store(overflow(unit, index), Type::I32, &[word]);
        }
        &words[..kept]
    }

    /// The words that came in registers, and then those from a function's frame up to `count`.
    fn with_overflow(&mut self, unit: &Unit, in_registers: &[Operand], count: usize) -> Operands {
        let loaded =
            (0..count - in_registers.len()).flat_map(|at| self.load(overflow(unit, at), Type::I32));
        in_registers.iter().copied().chain(loaded).collect()
    }

    /// Applies a conversion to each boolean among a value's words.
    fn convert_booleans(
        &mut self,
        ty: Type,
        words: &[Operand],
        convert: fn(&mut Self, Number) -> Number,
    ) -> Operands {
        let mut converted = Operands::from_slice(words);
        let mut start = 0;
        let types = self.types;
        types.visit_leaves(ty, 0, &mut |_, leaf| {
            let own = &mut converted[start..][..word_count(types, leaf)];
            start += own.len();
            if types.component_type(leaf) == Type::BOOL {
                own.iter_mut().for_each(|word| *word = convert(self, (*word).into()).low);
            }
        });
        converted
    }
}
