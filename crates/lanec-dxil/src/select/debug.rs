//! Notes where each instruction comes from, and which of them hold the source's variables.

use cranelift_entity::EntityRef;
use lanec_ir::{Held, Record, Value, VariablePart};

use super::Selector;
use crate::llvm::{Holder, Note, Notes, Ty, Val};

impl Selector<'_, '_> {
    fn next_instruction(&self) -> u32 {
        self.code.instruction_count() as u32
    }

    /// The instructions from here on are made for this one of the IR.
    pub(super) fn note_origin(&mut self, value: Value) {
        let first = self.next_instruction();
        if let Some((notes, site)) = self.notes.as_mut().zip(self.function.site_of(value)) {
            notes.origins.pop_if(|earlier| earlier.0 == first);
            notes.origins.push((first, self.function.span_of(value), site));
        }
    }

    pub(super) fn note_record(&mut self, record: Record) {
        let mut resolved = smallvec::SmallVec::<[Record; 4]>::new();
        let is_available = |value: Value| self.ranges[value.index()].is_some();
        record.resolve(self.types, self.function, &is_available, &mut |it| resolved.push(it));
        for Record { part, held } in resolved {
            match held {
                Held::Value(value) => {
                    let scalars = self.scalars_of(value);
                    self.note_scalars(part, &mut &scalars[..]);
                }
                Held::Bits(bits) => self.note(part, Holder::Bits(bits)),
                // Its `alloca` is made at its first use.
                Held::Memory(local) => {
                    self.noted_locals.push((self.next_instruction(), part, local))
                }
                Held::Unknown => self.note(part, Holder::Nothing),
                Held::Ended => {}
            }
        }
    }

    fn note_scalars(&mut self, part: VariablePart, scalars: &mut &[Val]) {
        if let Some(count) = self.types.part_count(part.ty) {
            return (0..count).for_each(|at| self.note_scalars(part.part(self.types, at), scalars));
        }
        let Some(&(mut scalar)) = scalars.split_off_first().filter(|_| part.ty.is_scalar()) else {
            return;
        };
        if self.code.is_unspecified(scalar) {
            return self.note(part, Holder::Nothing);
        }
        // PIX reads a boolean only from 32 bits.
        if self.shared.ir.is_debugged_exhaustively() {
            scalar = self.code.widen_boolean(scalar);
        }
        self.note(part, Holder::Value(scalar, self.code.type_of(scalar)));
    }

    fn note(&mut self, part: VariablePart, holder: Holder) {
        let before = self.next_instruction();
        self.notes.iter_mut().for_each(|notes| notes.variables.push(Note { before, part, holder }));
    }

    pub(super) fn finish_notes(&mut self) -> Option<Box<Notes>> {
        let mut notes = self.notes.take()?;
        for &(before, part, local) in &self.noted_locals {
            let length = self.types.part_count(self.function[local].accessed_type());
            let holder =
                self.locals.get(&local).zip(length).map(|(&it, length)| Holder::Array(it, length));
            notes.variables.extend(holder.map(|holder| Note { before, part, holder }));
        }
        notes.variables.sort_by_key(|note| note.before);
        Some(notes)
    }

    /// An instruction that does nothing. Debuggers know the variable by its name, from DXC.
    pub(super) fn stop(&mut self) {
        let pointer = self.nothing.unwrap_or_else(|| {
            let variable =
                self.shared.nothing.unwrap_or_else(|| self.zero_variable("dx.nothing.a"));
            self.shared.nothing = Some(variable);
            self.code.toggle_prologue();
            let first = self.code.i32(0);
            let pointer = self.code.element_pointer(variable, &[first], Ty::I32);
            self.code.toggle_prologue();
            pointer
        });
        self.nothing = Some(pointer);
        self.code.load(pointer);
    }
}
