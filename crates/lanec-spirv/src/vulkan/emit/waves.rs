//! Wave and quad operations.

use lanec_ir::{self as ir, Reduction, Type, Value};
use spirv::{Capability, GroupOperation, Op};

use super::Shader;
use crate::writer::{Id, Numbers, Words};

fn combining(reduction: Reduction, on_booleans: bool) -> Op {
    match reduction {
        Reduction::And if on_booleans => Op::GroupNonUniformLogicalAnd,
        Reduction::Or if on_booleans => Op::GroupNonUniformLogicalOr,
        Reduction::Xor if on_booleans => Op::GroupNonUniformLogicalXor,
        Reduction::Add => Op::GroupNonUniformIAdd,
        Reduction::Multiply => Op::GroupNonUniformIMul,
        Reduction::SignedMin => Op::GroupNonUniformSMin,
        Reduction::SignedMax => Op::GroupNonUniformSMax,
        Reduction::UnsignedMin => Op::GroupNonUniformUMin,
        Reduction::UnsignedMax => Op::GroupNonUniformUMax,
        Reduction::And => Op::GroupNonUniformBitwiseAnd,
        Reduction::Or => Op::GroupNonUniformBitwiseOr,
        Reduction::Xor => Op::GroupNonUniformBitwiseXor,
        Reduction::FloatAdd => Op::GroupNonUniformFAdd,
        Reduction::FloatMultiply => Op::GroupNonUniformFMul,
        Reduction::FloatMin => Op::GroupNonUniformFMin,
        Reduction::FloatMax => Op::GroupNonUniformFMax,
    }
}

impl Shader<'_> {
    fn in_wave(&mut self, capability: Capability, op: Op, result: Numbers, operands: &[u32]) -> Id {
        self.require(Capability::GroupNonUniform);
        self.require(capability);
        let ty = self.number_type(result);
        let scope = self.word(spirv::Scope::Subgroup as u32);
        self.value(op, ty, &[scope].iter().chain(operands).copied().collect::<Words>())
    }

    pub(super) fn wave_operation(&mut self, instruction: Value) -> Id {
        use Capability::{
            GroupNonUniformBallot as Ballot, GroupNonUniformQuad as Quad,
            GroupNonUniformVote as Vote,
        };
        let operation = &self.function[instruction];
        let sources = self.function.operands(instruction);
        let result = self.numbers(operation.ty);
        let mut operands = self.ids(sources);
        let is_prefix = matches!(operation.op, ir::Op::WavePrefix | ir::Op::WavePrefixCount);
        let extent =
            if is_prefix { GroupOperation::ExclusiveScan } else { GroupOperation::Reduce } as u32;
        self.flavour.entry.reads_quads |=
            matches!(operation.op, ir::Op::QuadRead | ir::Op::QuadSwap);
        let (capability, op) = match operation.op {
            ir::Op::WaveIsFirst => (Capability::GroupNonUniform, Op::GroupNonUniformElect),
            ir::Op::WaveAll => (Vote, Op::GroupNonUniformAll),
            ir::Op::WaveAny => (Vote, Op::GroupNonUniformAny),
            ir::Op::WaveBallot => (Ballot, Op::GroupNonUniformBallot),
            ir::Op::WaveReadFirst => (Ballot, Op::GroupNonUniformBroadcastFirst),
            ir::Op::WaveRead if self.function.scalar(sources[1]).is_some() => {
                (Ballot, Op::GroupNonUniformBroadcast)
            }
            ir::Op::WaveRead => (Capability::GroupNonUniformShuffle, Op::GroupNonUniformShuffle),
            ir::Op::QuadRead => (Quad, Op::GroupNonUniformQuadBroadcast),
            ir::Op::QuadSwap => {
                operands.push(self.word(operation.quad_direction() as u32));
                (Quad, Op::GroupNonUniformQuadSwap)
            }
            ir::Op::WaveAllEqual => {
                return self.gather(result, |writer, lane| {
                    let scalar = writer.component(operands[0], writer.numbers_of(sources[0]), lane);
                    writer.in_wave(
                        Vote,
                        Op::GroupNonUniformAllEqual,
                        result.with_components(1),
                        &[scalar],
                    )
                });
            }
            ir::Op::WaveCount | ir::Op::WavePrefixCount => {
                operands[0] = self.in_wave(
                    Ballot,
                    Op::GroupNonUniformBallot,
                    Numbers::new(Type::I32, 4),
                    &operands,
                );
                operands.insert(0, extent);
                (Ballot, Op::GroupNonUniformBallotBitCount)
            }
            _ => {
                operands.insert(0, extent);
                let reduction = operation.reduction();
                (
                    Capability::GroupNonUniformArithmetic,
                    combining(reduction, result.scalar == Type::BOOL),
                )
            }
        };
        self.in_wave(capability, op, result, &operands)
    }
}
