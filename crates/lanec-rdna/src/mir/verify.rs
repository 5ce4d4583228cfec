//! Checks the machine IR. Debug builds do so after every pass.

use cranelift_entity::SecondaryMap;

use super::*;
use crate::isa::Kind;
use crate::passes::constrain;

/// How far a function has come. Each stage has rules that the earlier ones lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Selected,
    /// Each source is one that the machine can read there.
    Constrained,
    /// Only registers and the machine's own instructions are left.
    Allocated,
}

type Verdict = Result<(), String>;

fn require(holds: bool, rule: &str) -> Verdict {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

pub(crate) fn verify(function: &Function, stage: Stage) -> Verdict {
    let dominators = Dominators::new(function);
    let mut verifier = Verifier { function, stage, dominators, homes: SecondaryMap::new() };
    function
        .blocks
        .keys()
        .try_for_each(|id| verifier.block(id).map_err(|broken| format!("in {id}, {broken}")))
}

struct Verifier<'a> {
    function: &'a Function,
    stage: Stage,
    dominators: Dominators,
    /// The block that defines each temporary, of those seen so far.
    homes: SecondaryMap<Temp, Option<BlockId>>,
}

impl Verifier<'_> {
    fn block(&mut self, id: BlockId) -> Verdict {
        let function = self.function;
        let block = &function.blocks[id];
        self.define(id, &block.parameters)?;
        let mut has_scc = false;
        for instruction in &block.instructions {
            require(has_scc || !instruction.opcode.has(Traits::READS_SCC), "nothing has set SCC")
                .and_then(|()| self.read(id, instruction.sources()))
                .and_then(|()| self.define(id, instruction.results()))
                .and_then(|()| self.instruction(instruction))
                .map_err(|broken| format!("at `{}`: {broken}", function.display(instruction)))?;
            has_scc |= instruction.opcode.has(Traits::WRITES_SCC);
        }
        require(
            has_scc || !matches!(block.ending, Ending::Branch(Test::Scc, _)),
            "SCC is not set",
        )?;
        self.read(id, &block.arguments)?;
        self.edges(block)
    }

    fn define(&mut self, id: BlockId, results: &[Operand]) -> Verdict {
        for temp in temps(results) {
            let is_first = self.homes[temp].is_none();
            require(
                is_first || self.function[temp].is_accumulator,
                "it defines a temporary again",
            )?;
            self.homes[temp].get_or_insert(id);
        }
        Ok(())
    }

    fn read(&self, id: BlockId, sources: &[Operand]) -> Verdict {
        let is_visible =
            |temp| self.homes[temp].is_some_and(|it| self.dominators.dominates(it, id));
        require(temps(sources).all(is_visible), "a source is not defined on every path")
    }

    fn edges(&self, block: &Block) -> Verdict {
        let function = self.function;
        for &target in &block.lane_targets {
            let parameters = &function.blocks[target].parameters;
            require(parameters.len() == block.arguments.len(), "the arguments do not fit")?;
            require(parameters.is_empty() || block.lane_targets.len() == 1, "no place for moves")?;
            for (parameter, &argument) in temps(parameters).zip(&block.arguments) {
                let is_uniform =
                    block.ending == Ending::Jump(target) && !function.is_vector(argument);
                require(is_uniform || function[parameter].bank.is_per_lane(), "lanes may differ")?;
            }
        }
        Ok(())
    }

    fn instruction(&self, instruction: &Instruction) -> Verdict {
        let function = self.function;
        let info = instruction.opcode.info();
        if info.format.is_scalar_alu() || info.format == Format::Smem {
            let has_vector = instruction.operands().iter().any(|&it| function.is_vector(it));
            require(!has_vector, "a scalar instruction has a vector operand")?;
        }
        if info.format.is_scalar_alu() || info.format.is_vector_alu() {
            self.shape(instruction.sources(), info.sources)?;
            self.shape(instruction.results(), info.results)?;
        }
        if self.stage >= Stage::Constrained {
            let is_legal = constrain::is_legal(function, instruction);
            require(is_legal, "the machine cannot read these sources together")?;
        }
        if self.stage == Stage::Allocated {
            require(info.format != Format::Pseudo, "it is no instruction of the machine")?;
            require(temps(instruction.operands()).next().is_none(), "a temporary is left")?;
            require(tuples(instruction.operands()).all(is_placed_well), "a tuple is misplaced")?;
            require(!clobbers_early(instruction), "its result overlaps a source")?;
        }
        Ok(())
    }

    fn shape(&self, operands: &[Operand], kinds: &[Kind]) -> Verdict {
        let widths = tuples(operands).map(<[Operand]>::len);
        require(
            widths.eq(kinds.iter().map(|kind| kind.words())),
            "its operands have wrong widths",
        )?;
        tuples(operands).zip(kinds).try_for_each(|(tuple, &kind)| {
            require(kind != Kind::Sgpr || !self.function.is_vector(tuple[0]), "a scalar is needed")
        })
    }
}

/// A tuple's registers are consecutive. In the scalar file it is aligned, to at most four.
fn is_placed_well(tuple: &[Operand]) -> bool {
    let Some(first) = tuple[0].register().filter(|first| first.name().is_none()) else {
        return true;
    };
    (first.0..).zip(tuple).all(|(number, word)| word.register() == Some(Register(number)))
        && (first.is_vector() || first.index().is_multiple_of(tuple.len().min(4) as u32))
}

fn clobbers_early(instruction: &Instruction) -> bool {
    let hidden = usize::from(instruction.opcode.has(Traits::HIDES_LAST_SOURCE));
    let sources = &instruction.sources()[..instruction.sources().len() - hidden];
    let mut results = instruction.results().iter().filter(|result| result.is_vector_register());
    instruction.opcode.has(Traits::EARLY_CLOBBER)
        && results.any(|result| sources.iter().any(|source| source.word == result.word))
}

#[cfg(test)]
mod tests {
    use super::{Stage, parse, verify};

    #[test]
    fn each_broken_rule_is_named() {
        let cases = [
            (Stage::Selected, "%v0 = v_mov_b32 %v1", "not defined on every path"),
            (Stage::Selected, "%v0 = v_mov_b32 1;%v0 = v_mov_b32 2", "defines a temporary again"),
            (Stage::Selected, "%s0 = s_cselect_b32 1, 2", "nothing has set SCC"),
            (Stage::Selected, "s0 = s_mov_b32 v0", "has a vector operand"),
            (Stage::Selected, "v0 = v_add_f64 v1, v2", "wrong widths"),
            (Stage::Selected, "jump b1(v0);b1(%s0):", "lanes may differ"),
            (Stage::Selected, "jump b1;b1(%s0):", "arguments do not fit"),
            (Stage::Constrained, "v0 = v_fma_f32 s0, s1, s2", "cannot read these sources"),
            (Stage::Allocated, "[s1 s2] = s_mov_b64 [s4 s5]", "a tuple is misplaced"),
            (Stage::Allocated, "[v0 v1], null = v_mad_u64_u32 v1, v2, [0 0]", "overlaps a source"),
        ];
        for (stage, lines, rule) in cases {
            let verdict = verify(&parse(&format!("b0:\n{}", lines.replace(';', "\n"))), stage);
            assert!(verdict.as_ref().is_err_and(|it| it.contains(rule)), "{lines}: {verdict:?}");
        }
    }
}
