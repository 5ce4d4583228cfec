//! Turns early exits from blocks and branches into plain ifs and loop exits.
//!
//! ```text
//! block ^b {                                  if ^c %c {
//!   if ^c %c { exit ^b %x } { exit ^c }         exit ^c %x
//!   rest                                =>    } {
//!   exit ^b %y                                  rest; exit ^c %y
//! }                                           }
//! ```
//!
//! A construct that is left early *absorbs* the rest of its region, which moves to the construct's
//! one exit, or to all of its exits if the rest is a lone jump. Nothing then lies between its end
//! and that of the outer construct, its *goal*, so exits to the goal can name it instead. The rest
//! runs with the same lanes as before: code never moves into a loop or a switch, where they could
//! part.

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    Builder, Construct, Copier, Function, FunctionId, Module, Op, Region, Rewrite, Traits, Value,
};

/// Each construct that absorbs its rest nests what follows one deeper.
const DEEPEST: usize = 64;

#[derive(Clone, Copy, Default)]
struct Exits {
    count: u32,
    /// An exit to it leaves a loop or a switch.
    splits_lanes: bool,
    /// The innermost block or if that is exited from within it, with its depth.
    left_to: Option<(usize, Construct)>,
    /// Where the rest of its region begins, unless that is a loop's own.
    rest: Option<usize>,
}

#[derive(Clone, Copy)]
struct Absorption {
    region: Region,
    rest: usize,
    goal: Construct,
    is_lone_jump: bool,
}

#[derive(Default)]
struct Restructuring {
    exits_of: SecondaryMap<Construct, Exits>,
    absorbing: SecondaryMap<Construct, Option<Absorption>>,
    /// The construct that exits to a goal name instead.
    stand_ins: SecondaryMap<Construct, Option<Construct>>,
}

/// Gives whether anything changed.
pub(crate) fn restructure_exits(module: &mut Module, id: FunctionId) -> bool {
    let function = &module.functions[id];
    let mut pass = Restructuring::default();
    let mut left_early = Vec::new();
    pass.measure(function, Region::BODY, &mut Vec::new(), &mut left_early);
    let has_work =
        left_early.into_iter().any(|instruction| pass.absorption(function, instruction).is_some());
    if has_work {
        lanec_ir::rewrite_function(module, id, &mut pass);
    }
    has_work
}

fn is_plain(op: Op) -> bool {
    matches!(op, Op::Block | Op::If)
}

impl Restructuring {
    fn measure(
        &mut self,
        function: &Function,
        region: Region,
        open: &mut Vec<(Construct, Op)>,
        left_early: &mut Vec<Value>,
    ) {
        for (index, &instruction) in function[region].instructions.iter().enumerate() {
            let op = function[instruction].op;
            if op.has(Traits::CONSTRUCT) {
                let construct = function[instruction].construct();
                self.exits_of[construct].rest =
                    open.last().is_some_and(|parent| parent.1 != Op::Loop).then_some(index + 1);
                open.push((construct, op));
                function[construct]
                    .regions
                    .iter()
                    .for_each(|&inner| self.measure(function, inner, open, left_early));
                open.pop();
                left_early.extend(self.exits_of[construct].left_to.map(|_| instruction));
            } else if op == Op::Exit {
                let construct = function[instruction].construct();
                let depth = open
                    .iter()
                    .rposition(|each| each.0 == construct)
                    .expect("an exit's construct encloses it");
                self.exits_of[construct].count += 1;
                self.exits_of[construct].splits_lanes |=
                    open[depth..].iter().any(|each| !is_plain(each.1));
                for &(inner, _) in open[depth + 1..].iter().filter(|_| is_plain(open[depth].1)) {
                    self.exits_of[inner].left_to =
                        self.exits_of[inner].left_to.max(Some((depth, construct)));
                }
            }
        }
    }

    /// Where an exit to a construct ends up.
    fn goal(&self, construct: Construct) -> Construct {
        self.absorbing[construct].map_or(construct, |absorption| absorption.goal)
    }

    fn absorption(&self, function: &Function, instruction: Value) -> Option<Absorption> {
        let exits = self.exits_of[function[instruction].construct()];
        let region = function.instructions[instruction].region;
        let goal = self.goal(exits.left_to?.1);
        let rest = exits.rest?;
        let last = &function[*function[region].instructions.last()?];
        let target = (last.op == Op::Exit).then(|| last.construct());
        // An exit to any other construct would have more levels to leave than before.
        if target.is_some_and(|target| self.goal(target) != goal) {
            return None;
        }
        let is_lone_jump = function[region].instructions.len() == rest + 1
            && target.is_some_and(|target| {
                self.absorbing[target].is_none_or(|outer| outer.is_lone_jump)
            });
        let has_one_place = exits.count <= 1 && !exits.splits_lanes;
        (is_lone_jump || has_one_place).then_some(Absorption { region, rest, goal, is_lone_jump })
    }

    fn exit(&self, copier: &Copier, builder: &mut Builder, target: Construct, results: &[Value]) {
        let copy = copier.constructs[self.stand_ins[target].unwrap_or(target)];
        builder.exit(copy.expect("an exit's construct encloses it"), results);
    }
}

impl Rewrite for Restructuring {
    fn instruction(
        &mut self,
        copier: &mut Copier,
        builder: &mut Builder,
        instruction: Value,
    ) -> Option<Value> {
        let source = copier.source;
        let op = source[instruction].op;
        if op == Op::Exit {
            let construct = source[instruction].construct();
            let results = copier.operands(builder, instruction);
            match self.absorbing[construct] {
                Some(Absorption { region, rest, .. }) => {
                    copier.set_all(&source[construct].results, &results);
                    copier.instructions(builder, &source[region].instructions[rest..], self);
                }
                None => self.exit(copier, builder, construct, &results),
            }
            return Some(instruction);
        }
        // The pass that follows folds and shares.
        if !op.has(Traits::CONSTRUCT | Traits::TERMINATOR) {
            let operands = copier.operands(builder, instruction);
            return Some(builder.verbatim(source[instruction], &operands));
        }
        if !op.has(Traits::CONSTRUCT) || builder.depth() >= DEEPEST {
            return None;
        }
        let absorption = self.absorption(source, instruction)?;
        let construct = source[instruction].construct();
        let outer_stand_in = self.stand_ins[absorption.goal].replace(construct);
        self.absorbing[construct] = Some(absorption);
        let operands = copier.operands(builder, instruction);
        let results = copier.construct(builder, instruction, &operands, self);
        (self.absorbing[construct], self.stand_ins[absorption.goal]) = (None, outer_stand_in);
        self.exit(copier, builder, absorption.goal, &results);
        Some(instruction)
    }
}
