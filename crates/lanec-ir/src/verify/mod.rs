//! Checks that a module keeps the IR's rules: its structure here, and each instruction's types in
//! [`typing`].

pub(crate) mod typing;

use std::fmt;

use cranelift_entity::SecondaryMap;

use crate::{Construct, Function, Linkage, Module, Op, Region, Stage, Traits, Type, Value};

/// A fault of whatever made the module, never of the user's source.
#[derive(Debug, PartialEq, Eq)]
pub struct VerifyError {
    pub function: String,
    pub message: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "invalid IR in `{}`: {}", self.function, self.message)
    }
}

impl std::error::Error for VerifyError {}

pub fn verify(module: &Module) -> Result<(), VerifyError> {
    for entry in &module.entry_points {
        let function = &module.functions[entry.function];
        if function.result != Type::VOID
            || entry.stage != Stage::Kernel && !function.parameters().is_empty()
        {
            return Err(fault(
                function,
                "an entry point has a result, or a shader has parameters".into(),
            ));
        }
    }
    module.functions.values().try_for_each(|function| verify_function(module, function))
}

pub fn verify_function(module: &Module, function: &Function) -> Result<(), VerifyError> {
    if function.linkage == Linkage::Imported {
        return Ok(());
    }
    let mut verifier =
        Verifier { module, function, is_visible: SecondaryMap::new(), enclosing: Vec::new() };
    verifier.region(Region::BODY).map_err(|message| fault(function, message))
}

fn fault(function: &Function, message: String) -> VerifyError {
    VerifyError { function: function.name.clone(), message }
}

type Checked = Result<(), String>;

fn require(holds: bool, complaint: &str) -> Checked {
    if holds { Ok(()) } else { Err(complaint.to_owned()) }
}

struct Verifier<'m> {
    module: &'m Module,
    function: &'m Function,
    is_visible: SecondaryMap<Value, bool>,
    /// From the outside in, each with whether this is its continuing region.
    enclosing: Vec<(Construct, Op, bool)>,
}

impl Verifier<'_> {
    fn show(&mut self, values: &[Value], is_visible: bool) {
        values.iter().for_each(|&value| self.is_visible[value] = is_visible);
    }

    fn region(&mut self, region: Region) -> Checked {
        let function = self.function;
        let instructions = &function[region].instructions;
        let first_terminator =
            instructions.iter().position(|&each| function[each].op.has(Traits::TERMINATOR));
        require(
            first_terminator.map(|at| at + 1) == Some(instructions.len()),
            "a region must end at one terminator",
        )?;
        self.show(&function[region].parameters, true);
        for &instruction in instructions {
            let name = function[instruction].op.info().name;
            self.instruction(instruction, region)
                .map_err(|complaint| format!("`{name}`: {complaint}"))?;
            if function[instruction].op.has(Traits::CONSTRUCT) {
                self.regions_of(instruction)?;
            }
            self.is_visible[instruction] = true;
        }
        for &instruction in instructions {
            if function[instruction].op.has(Traits::CONSTRUCT) {
                self.show(&function[function[instruction].construct()].results, false);
            }
        }
        self.show(instructions, false);
        self.show(&function[region].parameters, false);
        Ok(())
    }

    fn regions_of(&mut self, instruction: Value) -> Checked {
        let function = self.function;
        let (op, construct) = (function[instruction].op, function[instruction].construct());
        for (index, &region) in function[construct].regions.iter().enumerate() {
            let is_continuing = op == Op::Loop && index == 1;
            let body_parameters = &function[function[construct].regions[0]].parameters;
            self.show(body_parameters, is_continuing);
            self.enclosing.push((construct, op, is_continuing));
            self.region(region)?;
            self.enclosing.pop();
            self.show(body_parameters, false);
        }
        self.show(&function[construct].results, true);
        Ok(())
    }

    fn instruction(&self, instruction: Value, region: Region) -> Checked {
        let function = self.function;
        let op = function[instruction].op;
        require(!op.has(Traits::FLOATING) && op != Op::Parameter, "no region may list it")?;
        require(!self.is_visible[instruction], "it is listed twice")?;
        require(
            function.instructions[instruction].region == region,
            "it names another region as its own",
        )?;
        for &operand in function.operands(instruction) {
            if function[operand].op.has(Traits::FLOATING) {
                self.floating(operand)?;
            } else {
                require(self.is_visible[operand], "an operand is not visible here")?;
            }
        }
        typing::check(
            self.module,
            function,
            &function[instruction],
            function.operands(instruction),
        )?;
        match op {
            Op::If | Op::Switch | Op::Loop | Op::Block => self.shape(instruction),
            Op::Exit | Op::Continue | Op::Repeat => self.jump(instruction),
            Op::Return => {
                require(self.enclosing.iter().all(|open| !open.2), "it leaves a continuing region")
            }
            _ => Ok(()),
        }
    }

    fn floating(&self, value: Value) -> Checked {
        typing::check(
            self.module,
            self.function,
            &self.function[value],
            self.function.operands(value),
        )?;
        self.function.operands(value).iter().try_for_each(|&part| {
            require(self.function[part].op.is_constant(), "a composite holds more than constants")?;
            self.floating(part)
        })
    }

    fn shape(&self, instruction: Value) -> Checked {
        let function = self.function;
        let op = function[instruction].op;
        let regions = &function[function[instruction].construct()].regions;
        let wanted = match op {
            Op::Block => 1,
            Op::Switch => regions.len().max(1),
            _ => 2,
        };
        require(regions.len() == wanted, "it has the wrong number of regions")?;
        let mut cases = Vec::new();
        for (index, &region) in regions.iter().enumerate() {
            let has_cases = op == Op::Switch && index + 1 < wanted;
            require(
                function[region].cases.is_empty() != has_cases,
                "only a switch's arms but the last have cases",
            )?;
            require(
                op == Op::Loop || function[region].parameters.is_empty(),
                "only a loop's regions have parameters",
            )?;
            cases.extend(&function[region].cases);
        }
        cases.sort_unstable();
        require(cases.is_sorted_by(|a: &u64, b| a < b), "a case is repeated")?;
        if op == Op::Loop {
            self.passes(instruction, &function[regions[0]].parameters)
        } else {
            Ok(())
        }
    }

    fn jump(&self, instruction: Value) -> Checked {
        let function = self.function;
        let (op, target) = (function[instruction].op, function[instruction].construct());
        let level = self
            .enclosing
            .iter()
            .position(|open| open.0 == target)
            .ok_or("its construct does not enclose it")?;
        let left = &self.enclosing[level..];
        if op == Op::Repeat {
            require(matches!(left, [(_, _, true)]), "it must end its loop's continuing region")?;
            return self.passes(instruction, &function[function[target].regions[0]].parameters);
        }
        require(left.iter().all(|open| !open.2), "it leaves a continuing region")?;
        if op == Op::Exit {
            return self.passes(instruction, &function[target].results);
        }
        require(left[0].1 == Op::Loop, "its construct is not a loop")?;
        self.passes(instruction, &function[function[target].regions[1]].parameters)
    }

    fn passes(&self, instruction: Value, parameters: &[Value]) -> Checked {
        let type_of = |&value: &Value| self.function[value].ty;
        let given = self.function.operands(instruction).iter().map(type_of);
        require(
            given.eq(parameters.iter().map(type_of)),
            "its operands differ from the parameters that they reach",
        )
    }
}
