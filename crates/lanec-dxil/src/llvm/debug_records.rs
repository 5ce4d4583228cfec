//! Writes a function's locations and its calls of `llvm.dbg` among its instructions.

use super::bitstream::Field::{Array, Fixed, Literal, Variable};
use super::bitstream::{Abbreviation, Bitstream};
use super::codes::{CALL_HAS_TYPE, block, code, metadata};
use super::{Attachment, Body, DebugCall, Kind, Location, Module, Val};

pub(super) struct DebugWriter<'m> {
    module: &'m Module,
    body: &'m Body,
    locations: &'m [(u32, Option<Location>)],
    /// The calls that have not been written yet.
    calls: &'m [DebugCall],
    /// For each instruction that a call names, the number of its metadata.
    local_metadata: Vec<u32>,
    latest: Option<Location>,
    call: Abbreviation,
    location: Abbreviation,
}

impl<'m> DebugWriter<'m> {
    /// Writes the metadata that stands for the function's own values. `number` gives each value's.
    pub(super) fn start(
        stream: &mut Bitstream,
        module: &'m Module,
        body: &'m Body,
        number: &dyn Fn(Val) -> u32,
    ) -> Option<Self> {
        let debug = body.debug.as_ref()?;
        let mut local_metadata = vec![0; body.instruction_count()];
        let mut next = module.metadata.len() as u32;
        stream.begin_block(block::METADATA, 3);
        let value = stream.abbreviate(&[Literal(metadata::VALUE), Variable(6), Variable(8)]);
        for &DebugCall { subject, .. } in debug.calls.iter().filter(|it| it.constant.is_none()) {
            if local_metadata[subject.index()] == 0 {
                local_metadata[subject.index()] = next;
                next += 1;
                stream.packed(
                    &value,
                    &[body.instruction(subject).ty.0.into(), number(subject).into()],
                );
            }
        }
        stream.end_block();
        // An operand that is metadata wraps around to 32 bits.
        let call = [
            Literal(code::CALL),
            Literal(0),
            Literal(CALL_HAS_TYPE),
            Variable(8),
            Array,
            Fixed(32),
        ];
        let location =
            [Literal(code::LOCATION), Variable(8), Variable(6), Variable(12), Variable(12)];
        Some(DebugWriter {
            module,
            body,
            locations: &debug.locations,
            calls: &debug.calls,
            local_metadata,
            latest: None,
            call: stream.abbreviate(&call),
            location: stream.abbreviate(&location),
        })
    }

    /// Whether an instruction was made for the code at hand, and not put at the function's start.
    fn is_in_place(&self, position: usize) -> bool {
        position >= self.body.prologue_length
    }

    /// Writes the calls that come before the instruction at a position in the order of the code.
    /// `written` counts all that has been written, as attachments do.
    pub(super) fn calls_before(
        &mut self,
        stream: &mut Bitstream,
        position: usize,
        number: &dyn Fn(Val) -> u32,
        written: &mut u64,
        attachments: &mut Vec<[u64; 3]>,
    ) {
        let instruction = self.body.order[position];
        if !self.is_in_place(position) || self.body.instruction(instruction).kind == Kind::Phi {
            return;
        }
        let here = number(instruction);
        while let [call, rest @ ..] = self.calls
            && call.before as usize <= instruction.index()
        {
            self.calls = rest;
            let subject = call
                .constant
                .map_or_else(|| self.local_metadata[call.subject.index()], |it| it.0 - 1);
            let operands = [number(call.callee), subject]
                .into_iter()
                .chain(call.offset.map(number))
                .chain([call.variable.0 - 1, call.expression.0 - 1]);
            let ty = self.module.function(call.callee).ty;
            let mut record = smallvec::SmallVec::<[u64; 8]>::from_slice(&[0, 0, ty.0.into()]);
            record.extend(operands.map(|operand| u64::from(here.wrapping_sub(operand))));
            stream.packed(&self.call, &record);
            self.locate(stream, call.location);
            let kind = Attachment::VariableLayout.code();
            attachments.extend(call.layout.map(|layout| [*written, kind, (layout.0 - 1).into()]));
            *written += 1;
        }
    }

    /// Gives a location to the instruction that has just been written.
    pub(super) fn locate_instruction(&mut self, stream: &mut Bitstream, position: usize) {
        let instruction = self.body.order[position];
        if !self.is_in_place(position) || self.body.instruction(instruction).kind == Kind::Phi {
            return;
        }
        while let [_, next, ..] = self.locations
            && next.0 as usize <= instruction.index()
        {
            self.locations = &self.locations[1..];
        }
        if let Some(&(first, Some(location))) = self.locations.first()
            && first as usize <= instruction.index()
        {
            self.locate(stream, location);
        }
    }

    fn locate(&mut self, stream: &mut Bitstream, location: Location) {
        if self.latest.replace(location) == Some(location) {
            return stream.record(code::SAME_LOCATION, &[]);
        }
        let Location { line, column, scope, inlined_at } = location;
        stream
            .packed(&self.location, &[line.into(), column.into(), scope.into(), inlined_at.into()]);
    }
}
