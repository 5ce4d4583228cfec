//! Atomics and fences. A scope or an ordering that is known only at run time counts as the strongest.

use lanec_ir::{AtomicOp, Flags, Op, Ordering, Scope, Value};

use super::{Operand, Writer};

/// In the order of `AtomicOp`.
const UPDATES: [&str; AtomicOp::ALL.len()] = [
    "xchg",
    "add",
    "sub",
    "and",
    "nand",
    "or",
    "xor",
    "min",
    "max",
    "umin",
    "umax",
    "fadd",
    "fmin",
    "fmax",
    "uinc_wrap",
    "udec_wrap",
];

/// The part of an ordering that an access can have, if it only reads or only writes.
fn ordering_word(ordering: Ordering, reads: bool, writes: bool) -> &'static str {
    let acquires = reads && matches!(ordering, Ordering::Acquire | Ordering::AcquireRelease);
    let releases = writes && matches!(ordering, Ordering::Release | Ordering::AcquireRelease);
    match (acquires, releases) {
        _ if ordering == Ordering::SequentiallyConsistent => "seq_cst",
        (true, true) => "acq_rel",
        (true, false) => "acquire",
        (false, true) => "release",
        (false, false) => "monotonic",
    }
}

impl Writer<'_> {
    pub fn scope(&self, value: Value) -> Scope {
        self.function
            .scalar(value)
            .and_then(|given| Scope::from_index(given.bits as u32))
            .unwrap_or(Scope::System)
    }

    pub fn ordering(&self, value: Value) -> Ordering {
        let given =
            self.function.scalar(value).and_then(|given| Ordering::from_index(given.bits as u32));
        given.unwrap_or(Ordering::SequentiallyConsistent)
    }

    fn scope_words(&self, scope: Scope) -> String {
        match self.dialect.sync_scope(scope) {
            "" => String::new(),
            name => format!("syncscope(\"{name}\") "),
        }
    }

    pub fn fence(&mut self, scope: Scope, ordering: Ordering) {
        if ordering != Ordering::Relaxed {
            let (scope, ordering) = (self.scope_words(scope), ordering_word(ordering, true, true));
            self.emit("void", format_args!("fence {scope}{ordering}"));
        }
    }

    pub(super) fn atomic(&mut self, instruction: Value) -> Operand {
        let (operation, sources) =
            (self.function[instruction], self.function.operands(instruction));
        let (op, ty, operands) = (operation.op, self.ty(operation.ty), self.operands(instruction));
        let scope_at = sources.len() - if op == Op::CompareExchange { 3 } else { 2 };
        let ordering = ordering_word(
            self.ordering(sources[scope_at + 1]),
            op != Op::AtomicStore,
            op != Op::AtomicLoad,
        );
        let order = self.scope_words(self.scope(sources[scope_at])) + ordering;
        let bytes = self.size(if op == Op::AtomicStore {
            self.function[sources[1]].ty
        } else {
            operation.ty
        });
        let (pointer, value) = (&operands[0], &operands[1]);
        let volatile = if operation.flags.contains(Flags::VOLATILE) { "volatile " } else { "" };
        match op {
            Op::AtomicLoad => self.emit(
                &ty,
                format_args!("load atomic {volatile}{ty}, {pointer} {order}, align {bytes}"),
            ),
            Op::AtomicStore => self.emit(
                &ty,
                format_args!("store atomic {volatile}{value}, {pointer} {order}, align {bytes}"),
            ),
            Op::Atomic => {
                let update = UPDATES[operation.immediates[0] as usize];
                self.emit(
                    &ty,
                    format_args!(
                        "atomicrmw {volatile}{update} {pointer}, {value} {order}, align {bytes}"
                    ),
                )
            }
            _ => {
                let bits =
                    if operation.ty.is_float() { format!("i{}", 8 * bytes) } else { ty.clone() };
                let [expected, desired] =
                    [1, 2].map(|index| self.cast("bitcast", &operands[index], &bits));
                let failure = ordering_word(self.ordering(sources[5]), true, false);
                let pair = self.emit(
                    &format!("{{ {bits}, i1 }}"),
                    format_args!("cmpxchg {volatile}{pointer}, {expected}, {desired} {order} {failure}, align {bytes}"),
                );
                let old = self.emit(&bits, format_args!("extractvalue {pair}, 0"));
                self.cast("bitcast", &old, &ty)
            }
        }
    }
}
