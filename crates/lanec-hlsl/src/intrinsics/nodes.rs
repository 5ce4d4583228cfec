//! The methods of a work graph's records and outputs that are more than one plain operation.

use lanec_ir::{Op, Operation, Type};

use super::{Call, nothing};
use crate::lower::{Lowerer, Place};
use crate::types::Ty;

pub(super) fn count_records(lowerer: &mut Lowerer, call: &Call, is_per_thread: bool) -> Place {
    let operands: [_; 2] = call.values(lowerer);
    let count = Operation::new(Op::CountRecords, Type::VOID).with_per_thread(is_per_thread);
    lowerer.ir.instruction(count, &operands);
    nothing(lowerer)
}

pub(super) fn finish_sharing(lowerer: &mut Lowerer, call: &Call) -> Place {
    let record = call.object.map(|input| input.element);
    if !matches!(record, Some(Ty::Struct(id)) if lowerer.program.types.structs[id].tracks_sharing) {
        let message = "this needs the attribute `NodeTrackRWInputSharing` on the record's struct";
        lowerer.error(lowerer.ir.span, message);
    }
    call.operation(lowerer, Op::FinishSharing)
}
