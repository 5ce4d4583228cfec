//! What each reduction over a wave computes, for the back ends that spell one out.

use crate::{Op, Reduction, Scalar, Type};

impl Reduction {
    /// The operation that combines two values.
    pub fn combination(self) -> Op {
        match self {
            Reduction::Add => Op::Add,
            Reduction::Multiply => Op::Multiply,
            Reduction::SignedMin => Op::SignedMin,
            Reduction::SignedMax => Op::SignedMax,
            Reduction::UnsignedMin => Op::UnsignedMin,
            Reduction::UnsignedMax => Op::UnsignedMax,
            Reduction::And => Op::And,
            Reduction::Or => Op::Or,
            Reduction::Xor => Op::Xor,
            Reduction::FloatAdd => Op::FloatAdd,
            Reduction::FloatMultiply => Op::FloatMultiply,
            Reduction::FloatMin => Op::FloatMin,
            Reduction::FloatMax => Op::FloatMax,
        }
    }

    /// The scalar that changes nothing when it is combined with another.
    pub fn identity(self, ty: Type) -> Scalar {
        use Reduction::*;
        let sign = 1 << (ty.bits() - 1);
        match self {
            Add | Or | Xor | UnsignedMax | FloatAdd => Scalar::new(ty, 0),
            Multiply => Scalar::new(ty, 1),
            And | UnsignedMin => Scalar::new(ty, u64::MAX),
            SignedMin => Scalar::new(ty, sign - 1),
            SignedMax => Scalar::new(ty, sign),
            FloatMultiply => Scalar::from_float(ty, 1.0),
            FloatMin => Scalar::from_float(ty, f64::INFINITY),
            FloatMax => Scalar::from_float(ty, f64::NEG_INFINITY),
        }
    }
}
