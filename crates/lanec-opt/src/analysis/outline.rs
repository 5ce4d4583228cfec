//! A function laid out flat: its values in program order, and the jumps that feed each parameter.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use lanec_ir::{Construct, Function, Op, Operation, Region, Traits, Value};

use super::value_table;

/// A point where jumps meet and hand their operands to parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Join {
    pub(crate) construct: Construct,
    pub(crate) point: Point,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Point {
    End,
    Body,
    Continuing,
}

impl Join {
    /// Where an instruction's operands go. A `Loop` is the first jump to its own body.
    pub(crate) fn fed_by(operation: &Operation) -> Option<Join> {
        let point = match operation.op {
            Op::Exit => Point::End,
            Op::Loop | Op::Repeat => Point::Body,
            Op::Continue => Point::Continuing,
            _ => return None,
        };
        Some(Join { construct: operation.construct(), point })
    }

    pub(crate) fn parameters(self, function: &Function) -> &[Value] {
        let construct = &function[self.construct];
        match self.point {
            Point::End => &construct.results,
            Point::Body => &function[construct.regions[0]].parameters,
            Point::Continuing => &function[construct.regions[1]].parameters,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct ConstructEntry {
    instruction: PackedOption<Value>,
    /// The position of the last value within it.
    last: u32,
    /// For each [`Point`], the head of its list of jumps.
    latest_jump: [PackedOption<Value>; 3],
}

#[derive(Clone, Copy, Default)]
struct ValueEntry {
    position: u32,
    earlier_jump: PackedOption<Value>,
    /// A parameter has the construct that it belongs to, and its index at the join.
    construct: PackedOption<Construct>,
    slot: u32,
}

pub(crate) struct Outline {
    /// Instructions, and the parameters of constructs. Results follow the regions of their
    /// construct.
    pub(crate) order: Vec<Value>,
    values: SecondaryMap<Value, ValueEntry>,
    constructs: SecondaryMap<Construct, ConstructEntry>,
    owners: SecondaryMap<Region, PackedOption<Value>>,
}

impl Outline {
    pub(crate) fn new(function: &Function) -> Outline {
        let mut outline = Outline {
            order: Vec::with_capacity(function.instructions.len()),
            values: value_table(function),
            constructs: SecondaryMap::with_capacity(function.constructs.len()),
            owners: SecondaryMap::with_capacity(function.regions.len()),
        };
        outline.region(function, Region::BODY);
        outline
    }

    fn place(&mut self, value: Value) {
        self.order.push(value);
        self.values[value].position = self.order.len() as u32;
    }

    fn parameters(&mut self, parameters: &[Value], construct: Construct) {
        for (&parameter, slot) in parameters.iter().zip(0..) {
            self.values[parameter] =
                ValueEntry { construct: construct.into(), slot, ..ValueEntry::default() };
            self.place(parameter);
        }
    }

    fn region(&mut self, function: &Function, region: Region) {
        for &instruction in &function[region].instructions {
            self.place(instruction);
            let operation = &function[instruction];
            if let Some(join) = Join::fed_by(operation) {
                let latest = &mut self.constructs[join.construct].latest_jump[join.point as usize];
                self.values[instruction].earlier_jump =
                    std::mem::replace(latest, instruction.into());
            }
            if operation.op.has(Traits::CONSTRUCT) {
                let construct = operation.construct();
                self.constructs[construct].instruction = instruction.into();
                for &inner in &function[construct].regions {
                    self.owners[inner] = instruction.into();
                    self.parameters(&function[inner].parameters, construct);
                    self.region(function, inner);
                }
                self.constructs[construct].last = self.order.len() as u32;
                self.parameters(&function[construct].results, construct);
            }
        }
    }

    /// Counts from 1 in program order. Floating values and the function's parameters are at 0.
    pub(crate) fn position(&self, value: Value) -> u32 {
        self.values[value].position
    }

    pub(crate) fn instruction(&self, construct: Construct) -> Value {
        self.constructs[construct].instruction.expect("the construct is in the function")
    }

    /// The values in a construct's regions, at any depth.
    pub(crate) fn within(&self, construct: Construct) -> &[Value] {
        &self.order[self.position(self.instruction(construct)) as usize
            ..self.constructs[construct].last as usize]
    }

    /// The construct that has this region.
    pub(crate) fn owner(&self, region: Region) -> Option<Value> {
        self.owners[region].expand()
    }

    /// The last comes first.
    pub(crate) fn jumps(&self, construct: Construct, point: Point) -> impl Iterator<Item = Value> {
        let latest = self.constructs[construct].latest_jump[point as usize];
        std::iter::successors(latest.expand(), |&jump| self.values[jump].earlier_jump.expand())
    }

    /// `None` for any value but a construct's parameter.
    pub(crate) fn join(&self, function: &Function, parameter: Value) -> Option<Join> {
        let construct = self.values[parameter].construct.expand()?;
        let region = function.instructions[parameter].region;
        let regions = &function[construct].regions;
        let point = match regions[..] {
            [body, _] if region == body => Point::Body,
            [_, continuing] if region == continuing => Point::Continuing,
            _ => Point::End,
        };
        Some(Join { construct, point })
    }

    /// What the jumps hand to a parameter. A loop's initial value comes last.
    pub(crate) fn incoming(
        &self,
        function: &Function,
        parameter: Value,
    ) -> impl Iterator<Item = Value> {
        let slot = self.values[parameter].slot as usize;
        let jumps = self
            .join(function, parameter)
            .into_iter()
            .flat_map(|join| self.jumps(join.construct, join.point));
        jumps.map(move |jump| function.operands(jump)[slot])
    }
}
