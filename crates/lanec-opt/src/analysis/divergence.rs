//! Finds the values that may differ between the lanes that compute them together.
//!
//! This follows Coutinho and others, "Divergence Analysis and Optimizations" (PACT 2011), on
//! structured control flow. A value diverges through its operands, or because it merges paths that
//! the lanes chose differently. A value leaves a loop only as a result, so lanes that leave in
//! different iterations show there.

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    AddressSpace, Builtin, Construct, Flags, Function, Op, Operation, Region, Scope, Traits, Types,
    Value,
};

use super::outline::{Join, Point};
use super::value_table;

/// Divergence may move along a chain of loop parameters one step a round. After this many rounds
/// all parameters of loops count as divergent, so that the time stays linear.
const MOST_ROUNDS: usize = 8;

/// What an instruction does to divergence by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Uniformity {
    Uniform,
    Divergent,
    AsOperands,
}

pub struct Divergence {
    is_divergent: SecondaryMap<Value, bool>,
    has_parted: SecondaryMap<Construct, Parted>,
}

impl Divergence {
    /// `scope` says who must agree: a wave, or any wider group. The arguments of a kernel are
    /// uniform, and those of a function that is called are not.
    pub fn new(
        types: &Types,
        function: &Function,
        scope: Scope,
        has_uniform_arguments: bool,
    ) -> Self {
        let classify = |value| uniformity(types, function, value, scope);
        Divergence::from_sources(function, !has_uniform_arguments, &classify)
    }

    /// The divergence within a wave, for a back end that knows what each intrinsic does.
    pub fn with_intrinsics(
        types: &Types,
        function: &Function,
        has_uniform_arguments: bool,
        of_intrinsic: &dyn Fn(&Operation) -> Uniformity,
    ) -> Self {
        let classify = |value: Value| match function[value].op {
            Op::Intrinsic | Op::IntrinsicWave => of_intrinsic(&function[value]),
            _ => uniformity(types, function, value, Scope::Wave),
        };
        Divergence::from_sources(function, !has_uniform_arguments, &classify)
    }

    pub(crate) fn from_sources(
        function: &Function,
        has_divergent_arguments: bool,
        classify: &dyn Fn(Value) -> Uniformity,
    ) -> Self {
        let mut analysis = Analysis {
            function,
            classify,
            is_divergent: value_table(function),
            has_parted: SecondaryMap::new(),
            open: Vec::new(),
            must_repeat: false,
            is_giving_up: false,
        };
        for &parameter in function.parameters() {
            analysis.is_divergent[parameter] = has_divergent_arguments;
        }
        for round in 0.. {
            analysis.is_giving_up = round >= MOST_ROUNDS;
            analysis.region(Region::BODY);
            if !std::mem::take(&mut analysis.must_repeat) {
                break;
            }
        }
        Divergence { is_divergent: analysis.is_divergent, has_parted: analysis.has_parted }
    }

    pub fn is_divergent(&self, value: Value) -> bool {
        self.is_divergent[value]
    }

    /// Whether lanes may come at different times to a construct's end, and to its continuing region.
    pub fn parts_lanes(&self, construct: Construct) -> [bool; 2] {
        let Parted { at_end, at_continuing } = self.has_parted[construct];
        [at_end, at_continuing]
    }
}

fn uniformity(types: &Types, function: &Function, value: Value, scope: Scope) -> Uniformity {
    let operation = &function[value];
    let is_wave = scope == Scope::Wave;
    let is_invariant = operation.flags.contains(Flags::INVARIANT);
    let follows_operands = match operation.op {
        _ if operation.flags.contains(Flags::UNIFORM) => return Uniformity::Uniform,
        op if op.has(Traits::WAVE_UNIFORM) && is_wave => return Uniformity::Uniform,
        op if op.has(Traits::WAVE_UNIFORM | Traits::DIVERGENT) => false,
        Op::Builtin => {
            use Builtin::*;
            match operation.builtin() {
                GroupId | GroupCount | GroupSize | EnqueuedGroupSize | GlobalSize
                | GlobalOffset | Dimensions | LaneCount | MaxLaneCount | WaveCount
                | EnqueuedWaveCount | LaunchSize => true,
                WaveIndex => is_wave,
                _ => false,
            }
        }
        Op::Load => {
            use AddressSpace::*;
            match types.space(function[function.operands(value)[0]].ty) {
                Some(Uniform | PushConstant | Constant) => true,
                // A wave reads one address at one time, but another wave may read it later.
                Some(Storage | Global | Workgroup) => is_invariant || is_wave,
                Some(Private) => is_invariant,
                _ => false,
            }
        }
        op => !op.has(Traits::READS | Traits::CONVERGENT) || is_invariant && operation.is_pure(),
    };
    if follows_operands { Uniformity::AsOperands } else { Uniformity::Divergent }
}

/// Where some of a construct's lanes may wait while others go on.
#[derive(Clone, Copy, Default)]
struct Parted {
    at_end: bool,
    at_continuing: bool,
}

struct Analysis<'a> {
    function: &'a Function,
    classify: &'a dyn Fn(Value) -> Uniformity,
    is_divergent: SecondaryMap<Value, bool>,
    has_parted: SecondaryMap<Construct, Parted>,
    /// The constructs around the instruction at hand, each with whether its selector diverges.
    open: Vec<(Construct, bool)>,
    /// Whether a loop has learnt something that its earlier code depends on.
    must_repeat: bool,
    is_giving_up: bool,
}

impl Analysis<'_> {
    fn region(&mut self, region: Region) {
        let function = self.function;
        for &value in &function[region].instructions {
            let operation = &function[value];
            let operands = function.operands(value);
            let has_divergent_operand = operands.iter().any(|&operand| self.is_divergent[operand]);
            if let Some(join) = Join::fed_by(operation) {
                self.jump(value, join);
            } else {
                self.is_divergent[value] = match (self.classify)(value) {
                    Uniformity::AsOperands => has_divergent_operand,
                    known => known == Uniformity::Divergent,
                };
            }
            if operation.op.has(Traits::CONSTRUCT) {
                let construct = operation.construct();
                self.open.push((construct, operation.op != Op::Loop && has_divergent_operand));
                function[construct].regions.iter().for_each(|&inner| self.region(inner));
                self.open.pop();
            }
        }
    }

    fn jump(&mut self, jump: Value, join: Join) {
        let function = self.function;
        let op = self.function[jump].op;
        let parts_lanes = match op {
            Op::Loop => self.is_giving_up,
            Op::Repeat => false,
            _ => self.is_taken_by_only_some(join),
        };
        if parts_lanes && op != Op::Loop {
            let parted = &mut self.has_parted[join.construct];
            let flag = if op == Op::Exit { &mut parted.at_end } else { &mut parted.at_continuing };
            // Lanes that wait after a loop are missing from its earlier code in the next iteration.
            self.must_repeat |=
                !std::mem::replace(flag, true) && op == Op::Exit && self.is_loop(join.construct);
        }
        let parted = self.has_parted[join.construct];
        let is_mixed = match join.point {
            Point::End => parted.at_end,
            Point::Continuing => parted.at_continuing,
            Point::Body => parts_lanes,
        };
        for (&parameter, &value) in join.parameters(function).iter().zip(function.operands(jump)) {
            if (is_mixed || self.is_divergent[value]) && !self.is_divergent[parameter] {
                self.is_divergent[parameter] = true;
                self.must_repeat |= op == Op::Repeat;
            }
        }
    }

    fn is_loop(&self, construct: Construct) -> bool {
        let last = self.function[construct].regions.last();
        let terminator = last.and_then(|&region| self.function[region].instructions.last());
        terminator.is_some_and(|&it| self.function[it].op == Op::Repeat)
    }

    /// Whether other lanes that are bound for the same join may be elsewhere when a jump is taken.
    fn is_taken_by_only_some(&self, join: Join) -> bool {
        for &(construct, has_divergent_selector) in self.open.iter().rev() {
            let parted = self.has_parted[construct];
            if construct == join.construct {
                return has_divergent_selector || parted.at_continuing;
            }
            if has_divergent_selector || parted.at_end || parted.at_continuing {
                return true;
            }
        }
        false
    }
}
