//! Chooses between an intrinsic and a function of the source that has its name.
//!
//! DXC calls the intrinsic whenever that takes the arguments, however well the function fits. Some
//! intrinsics take more here, and those are the very gaps that sources fill with their own.

use super::Checker;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Kind, Ty};

impl Checker<'_> {
    /// Whether DXC takes the call of an intrinsic that was made of these arguments.
    pub(super) fn is_call_of_dxc(&self, call: ExprId, arguments: &[ExprId]) -> bool {
        let ExprKind::Intrinsic(row, converted) = self.program.expressions[call].kind else {
            return true;
        };
        arguments.iter().zip(self.program.list(converted)).all(|(&given, &taken)| {
            let types = [given, taken].map(|argument| self.type_of(argument));
            match types.map(|ty| self.program.types.arithmetic(ty)) {
                [Some(given), Some(taken)] => {
                    let keeps_class = taken.shape.count() > 1
                        && given.shape.is_matrix() == taken.shape.is_matrix();
                    takes_kind(row.name, given.kind) && (given.shape.count() == 1 || keeps_class)
                }
                _ => !matches!(types[0], Ty::Struct(_) | Ty::Array(_)),
            }
        })
    }
}

fn takes_kind(intrinsic: &str, kind: Kind) -> bool {
    match intrinsic {
        _ if kind.is_literal() => true,
        "fma" => kind == Kind::Double,
        "asfloat" | "asint" | "asuint" => kind != Kind::Bool && !kind.is_minimum_precision(),
        "WaveActiveBitAnd" | "WaveActiveBitOr" | "WaveActiveBitXor" | "CheckAccessFullyMapped" => {
            matches!(kind, Kind::Uint16 | Kind::Uint | Kind::Uint64)
        }
        _ => true,
    }
}
