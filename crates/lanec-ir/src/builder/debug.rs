//! Records what the source's variables hold. In a function without debug information all of this
//! does nothing.
//!
//! A part of a source variable can be bound to one of the builder's variables. Each write then
//! makes a record, and so does each merge, where the builder writes the merged value itself.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Builder, Variable};
use crate::{Held, Record, Site, SourceVariable, Value, VariablePart};

#[derive(Default)]
pub(super) struct Bindings {
    /// A parameter that is its argument itself adds a second part.
    parts: SecondaryMap<Variable, SmallVec<[VariablePart; 1]>>,
    holders: FxHashMap<(SourceVariable, Site), SmallVec<[Variable; 4]>>,
}

impl Builder<'_> {
    /// Says what a part of a variable holds from here on.
    pub fn record(&mut self, record: Record) {
        let VariablePart { variable, site, .. } = record.part;
        if record.held == Held::Ended {
            for holder in self.bindings.holders.remove(&(variable, site)).unwrap_or_default() {
                self.bindings.parts[holder].retain(|it| (it.variable, it.site) != (variable, site));
            }
        }
        let anchor = self.function.instructions.next_key();
        if let Some(debug) = self.function.debug.as_mut().filter(|_| self.is_reachable) {
            debug.push(self.region, anchor, record);
        }
    }

    /// Makes a part of a source variable follow one of the builder's.
    pub fn bind(&mut self, holder: Variable, part: VariablePart) {
        self.bindings.parts[holder].push(part);
        self.bindings.holders.entry((part.variable, part.site)).or_default().push(holder);
        self.record(Record { part, held: Held::Value(self.read(holder)) });
    }

    #[cold]
    pub(super) fn record_write(&mut self, holder: Variable, value: Value) {
        for part in self.bindings.parts[holder].clone() {
            self.record(Record { part, held: Held::Value(value) });
        }
    }
}
