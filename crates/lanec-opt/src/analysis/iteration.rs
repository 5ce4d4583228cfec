//! Runs the part of a loop that depends on constants alone, to learn how often it will run.
//!
//! What it says of an inner loop is a guess, so use it only to decide what pays.

use lanec_ir::{Construct, Function, Op, Region, Scalar, Type, Value};
use smallvec::SmallVec;

use super::outline::{Outline, Point};

/// The instructions that one question may look at.
const FUEL: u32 = 48;

pub(crate) struct Iteration<'a> {
    function: &'a Function,
    outline: &'a Outline,
    construct: Construct,
    start: u32,
    /// Gives the constant that a value from before the loop has.
    outside: &'a mut dyn FnMut(Value) -> Option<Scalar>,
    parameters: SmallVec<[Option<Scalar>; 8]>,
    fuel: u32,
    has_read_parameter: bool,
}

impl<'a> Iteration<'a> {
    pub(crate) fn first(
        function: &'a Function,
        outline: &'a Outline,
        construct: Construct,
        outside: &'a mut dyn FnMut(Value) -> Option<Scalar>,
    ) -> Self {
        let instruction = outline.instruction(construct);
        let parameters =
            function.operands(instruction).iter().map(|&initial| outside(initial)).collect();
        let start = outline.position(instruction);
        Iteration {
            function,
            outline,
            construct,
            start,
            outside,
            parameters,
            fuel: 0,
            has_read_parameter: false,
        }
    }

    /// How many times the body is entered, if that is certain to be at most `limit`. Lowers `limit`
    /// by the work done.
    pub(crate) fn count(mut self, limit: &mut usize) -> Option<usize> {
        let mut tests = Vec::new();
        self.find_tests(self.function[self.construct].regions[0], &mut tests);
        let repeat = self.outline.jumps(self.construct, Point::Body).next()?;
        for count in 1..=*limit {
            *limit -= 1;
            let mut is_decided = false;
            for &(condition, leaves_if) in &tests {
                match self.evaluate(condition) {
                    Some(truth) if (truth.bits == 1) == leaves_if => return Some(count),
                    truth => is_decided |= truth.is_some(),
                }
            }
            let next = self.function.operands(repeat).iter().zip(self.parameters.clone());
            let next: SmallVec<_> =
                next.map(|(&value, known)| known.and_then(|_| self.evaluate(value))).collect();
            if next == self.parameters || !is_decided && next.iter().all(Option::is_none) {
                break;
            }
            self.parameters = next;
        }
        None
    }

    /// The conditions of the branches that lead out of the loop, each with the value that does.
    fn find_tests(&self, region: Region, tests: &mut Vec<(Value, bool)>) {
        let function = self.function;
        for &instruction in &function[region].instructions {
            let operation = &function[instruction];
            if operation.op == Op::Block {
                self.find_tests(function[operation.construct()].regions[0], tests);
            } else if operation.op == Op::If {
                let arms = function[operation.construct()].regions.iter().zip([true, false]);
                let condition = function.operands(instruction)[0];
                tests.extend(
                    arms.filter(|&(&arm, _)| self.leaves(arm)).map(|(_, truth)| (condition, truth)),
                );
            }
        }
    }

    fn leaves(&self, arm: Region) -> bool {
        let last = &self.function[terminator(self.function, arm)];
        last.op == Op::Return
            || last.op == Op::Exit
                && self.outline.position(self.outline.instruction(last.construct())) <= self.start
    }

    /// The constant that a value has in this iteration.
    pub(crate) fn evaluate(&mut self, value: Value) -> Option<Scalar> {
        self.fuel = FUEL;
        self.value(value)
    }

    /// Whether a value is a constant in this iteration, and depends on which iteration that is.
    pub(crate) fn counts_with_loop(&mut self, value: Value) -> bool {
        self.has_read_parameter = false;
        self.evaluate(value).is_some() && self.has_read_parameter
    }

    fn value(&mut self, value: Value) -> Option<Scalar> {
        let function = self.function;
        let position = self.outline.position(value);
        if position < self.start {
            return (self.outside)(value);
        }
        if let Some(&known) = self.parameters.get((position - self.start - 1) as usize) {
            self.has_read_parameter = true;
            return known;
        }
        self.fuel = self.fuel.checked_sub(1).filter(|_| function[value].ty.is_scalar())?;
        let operation = &function[value];
        match (operation.op, function.operands(value)) {
            (Op::Parameter, _) => self.parameter(value),
            (Op::Select, &[condition, yes, no]) => {
                let is_true = self.value(condition)?.bits == 1;
                self.value(if is_true { yes } else { no })
            }
            (Op::And | Op::Or, &[left, right]) if operation.ty == Type::BOOL => {
                let (left, right) = (self.value(left), self.value(right));
                let decides = |side: &Scalar| (side.bits == 1) == (operation.op == Op::Or);
                left.filter(decides).or(right.filter(decides)).or(left.and(right))
            }
            (op, operands) => {
                let rule = op.info().fold?;
                let arguments: Option<SmallVec<[Scalar; 3]>> =
                    operands.iter().map(|&each| self.value(each)).collect();
                rule(&arguments?, operation.ty)
            }
        }
    }

    fn parameter(&mut self, parameter: Value) -> Option<Scalar> {
        let (function, outline) = (self.function, self.outline);
        let join = outline.join(function, parameter)?;
        let mut incoming = outline.incoming(function, parameter);
        if join.point == Point::Body {
            return self.value(incoming.last()?);
        }
        let construct = outline.instruction(join.construct);
        if function[construct].op == Op::If
            && let Some(condition) = self.value(function.operands(construct)[0])
        {
            let exit = terminator(
                function,
                function[join.construct].regions[usize::from(condition.bits == 0)],
            );
            let (_, taken) = outline
                .jumps(join.construct, Point::End)
                .zip(incoming)
                .find(|pair| pair.0 == exit)?;
            return self.value(taken);
        }
        let first = self.value(incoming.next()?)?;
        incoming.all(|other| self.value(other) == Some(first)).then_some(first)
    }
}

pub(crate) fn terminator(function: &Function, region: Region) -> Value {
    *function[region].instructions.last().expect("a region ends with a terminator")
}
