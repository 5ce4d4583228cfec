//! Passes a value out through the results of the constructs that hide it from a use that it
//! dominates.
//!
//! ```text
//! loop { %x = ...; if %c { exit } ... }        %y = loop { %x = ...; if %c { exit %x } ... }
//! store %p, %x                            =>   store %p, %y
//! ```
//!
//! An exit that the value does not reach cannot lead to the use, so it passes an undefined value.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::{Builder, Construct, Function, Op, Operation, Region, Traits, Value, Values};

pub(super) fn pass_hidden_values_out(builder: &mut Builder) {
    let mut layout = Layout::default();
    let count = builder.function.instructions.len();
    layout.instructions.reserve(count);
    layout.scopes.resize(count);
    layout.region(&builder.function, Region::BODY, None);
    for position in 0..layout.instructions.len() {
        let user = layout.instructions[position];
        for index in 0..builder.function.operands(user).len() {
            let operand = builder.function.operands(user)[index];
            let visible = layout.visible_form(builder, operand, position as u32);
            builder.function.operands_mut(user)[index] = visible;
        }
    }
}

#[derive(Clone, Default)]
struct Scope {
    /// The positions of the instructions that see the value.
    positions: Range<u32>,
    /// The innermost construct around it. A value outside all is never hidden.
    construct: Option<Construct>,
}

#[derive(Clone, Default)]
struct Extent {
    /// The scope in which the construct's results are visible.
    scope: Scope,
    /// The position of the construct's own instruction.
    position: u32,
    /// The positions of the jumps that leave it.
    exits: Vec<u32>,
}

#[derive(Default)]
struct Layout {
    /// In program order, which gives each its position.
    instructions: Vec<Value>,
    scopes: SecondaryMap<Value, Scope>,
    extents: SecondaryMap<Construct, Extent>,
    results: FxHashMap<(Value, Construct), Value>,
}

impl Layout {
    fn next_position(&self) -> u32 {
        self.instructions.len() as u32
    }

    fn region(&mut self, function: &Function, region: Region, construct: Option<Construct>) {
        let start = self.next_position();
        for &instruction in &function[region].instructions {
            let operation = &function[instruction];
            let position = self.next_position();
            self.instructions.push(instruction);
            if operation.op == Op::Exit {
                self.extents[operation.construct()].exits.push(position);
            } else if operation.op.has(Traits::CONSTRUCT) {
                let inner = operation.construct();
                self.extents[inner].position = position;
                function[inner]
                    .regions
                    .iter()
                    .for_each(|&each| self.region(function, each, Some(inner)));
                // The continuing region sees the parameters of a loop's body.
                for &parameter in &function[function[inner].regions[0]].parameters {
                    self.scopes[parameter].positions.end = self.next_position();
                }
            }
            self.scopes[instruction].positions.start = self.next_position();
        }
        let end = self.next_position();
        for &parameter in &function[region].parameters {
            self.scopes[parameter] = Scope { positions: start..end, construct };
        }
        for &instruction in &function[region].instructions {
            let scope =
                Scope { positions: self.scopes[instruction].positions.start..end, construct };
            if function[instruction].op.has(Traits::CONSTRUCT) {
                let inner = function[instruction].construct();
                function[inner]
                    .results
                    .iter()
                    .for_each(|&result| self.scopes[result] = scope.clone());
                self.extents[inner].scope = scope.clone();
            }
            self.scopes[instruction] = scope;
        }
    }

    fn visible_form(&mut self, builder: &mut Builder, original: Value, position: u32) -> Value {
        let mut value = original;
        loop {
            let Scope { positions, construct } = self.scopes[value].clone();
            match construct {
                _ if positions.contains(&position)
                    || builder.function[value].op.has(Traits::FLOATING) =>
                {
                    return value;
                }
                Some(construct) if self.extents[construct].scope.positions.start <= position => {
                    value = self.result_for(builder, original, construct);
                }
                _ => return builder.undefined(builder.type_of(value)),
            }
        }
    }

    /// The result that holds `value`, of a construct around it.
    fn result_for(&mut self, builder: &mut Builder, value: Value, construct: Construct) -> Value {
        if let Some(&result) = self.results.get(&(value, construct)) {
            return result;
        }
        let Extent { scope, position, exits } = self.extents[construct].clone();
        for exit in exits {
            let passed = self.visible_form(builder, value, exit);
            let exit = self.instructions[exit as usize];
            let operands: Values =
                builder.function.operands(exit).iter().copied().chain([passed]).collect();
            builder.function.set_operands(exit, &operands);
        }
        let function = &mut builder.function;
        let region = function.instructions[self.instructions[position as usize]].region;
        let parameter = Operation::new(Op::Parameter, function[value].ty);
        let result = function.create_like(parameter, &[], region, value);
        function[construct].results.push(result);
        self.scopes[result] = scope;
        self.results.insert((value, construct), result);
        result
    }
}
