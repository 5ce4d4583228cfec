//! Adds [`NonSemantic.Shader.DebugInfo.100`][spec] to a module whose code is complete.
//!
//! The writer only notes where each instruction's words begin. Lines, scopes and values are put in
//! between afterwards, so the code has the same words and ids as it would have without them.
//!
//! RenderDoc does not follow control flow. For each variable it shows the last value that the
//! module's text gives within the scopes around the current instruction. So a value is given in its
//! variable's own scope, it is given again after a branch that had changed it, and each inlined copy
//! of a function has scopes and variables of its own.
//!
//! [spec]: https://github.khronos.org/SPIRV-Registry/nonsemantic/NonSemantic.Shader.DebugInfo.100.html

use std::collections::BTreeMap;

use cranelift_entity::{EntityRef, SecondaryMap};
use lanec_ir::{
    DebugInfo, Function, Held, Record, Region, Site, Traits, TypeData, Value, VariablePart,
};
use lanec_source::{DebugPosition, DebugSources};
use smallvec::SmallVec;

use super::Shader;
use super::debug_declarations::{Code, Declarations};
use crate::writer::{Id, Section, Words};

/// The widest vector has four components of eight bytes.
const MOST_VECTOR_BYTES: u32 = 32;

/// Where an instruction's words begin.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) instruction: Value,
    pub(super) position: usize,
    pub(super) block: Id,
}

/// A function that has been written.
pub(super) struct Written<'m> {
    pub(super) function: &'m Function,
    pub(super) id: Id,
    /// Where its code lies among the functions' words. The marks count from the start of that.
    pub(super) code: std::ops::Range<usize>,
    pub(super) marks: Vec<Mark>,
    pub(super) values: Vec<Id>,
    pub(super) is_entry_point: bool,
}

impl<'m> Shader<'m> {
    pub(super) fn add_debug_info(&mut self, info: &'m DebugInfo, sources: &'m DebugSources<'m>) {
        let written = std::mem::take(&mut self.flavour.written);
        let plain = std::mem::take(&mut self.sections.functions);
        let mut declarations = Declarations::new(self, info, sources);
        let mut copied = 0;
        for written in &written {
            let Some(debug) = &written.function.debug else { continue };
            declarations.writer.sections.functions.copy(&plain, copied..written.code.start);
            copied = written.code.start;
            let function = declarations.scope(debug.root);
            declarations.in_code(Code::FunctionDefinition, &[function, written.id]);
            if written.is_entry_point {
                declarations.entry_point(function);
            }
            let mut annotator = Annotator {
                declarations: &mut declarations,
                written,
                plain: &plain,
                copied: &mut copied,
                next_mark: 0,
                block: 0,
                site: None,
                line: None,
                parts: BTreeMap::new(),
                log: Vec::new(),
                changed: SecondaryMap::new(),
            };
            annotator.region(Region::BODY);
        }
        self.sections.functions.copy(&plain, copied..plain.len());
    }
}

/// What a part of a variable is said to hold.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Shown {
    #[default]
    Nothing,
    Value(Id),
    Memory(Id),
}

#[derive(Clone, Copy, Default)]
struct PartState {
    /// What it holds on the way to the code at hand.
    truth: Shown,
    /// What the module's text has last said.
    said: Shown,
}

struct Annotator<'a, 'w, 'm> {
    declarations: &'a mut Declarations<'w, 'm>,
    written: &'a Written<'m>,
    plain: &'a Section,
    /// How many words of `plain` have been copied.
    copied: &'a mut usize,
    next_mark: usize,
    /// The block being written, and the scope and the line that have been given in it. RenderDoc
    /// lets a line outlast its block, so even the lack of one must be given.
    block: Id,
    site: Option<Site>,
    line: Option<Option<DebugPosition>>,
    parts: BTreeMap<VariablePart, PartState>,
    /// Each change to the truth with the state before it, to be undone at the end of its region.
    log: Vec<(VariablePart, Shown)>,
    /// For each site, the parts that may have to be given anew once the code is in that site.
    changed: SecondaryMap<Site, Vec<VariablePart>>,
}

impl Annotator<'_, '_, '_> {
    fn region(&mut self, region: Region) {
        let function = self.written.function;
        let instructions = &function[region].instructions;
        let records = function.records(instructions);
        let log_length = self.log.len();
        for (position, &instruction) in instructions.iter().enumerate() {
            // The rest is unreachable, or is a jump that needed no block.
            let mark = self.written.marks.get(self.next_mark);
            let Some(&mark) = mark.filter(|mark| mark.instruction == instruction) else { break };
            self.next_mark += 1;
            self.learn(records.before(position));
            self.annotate(mark);
            if function[instruction].op.has(Traits::CONSTRUCT) {
                let regions = &function[function[instruction].construct()].regions;
                regions.iter().for_each(|&inner| self.region(inner));
            }
        }
        for (part, before) in self.log.drain(log_length..).rev() {
            self.parts.entry(part).or_default().truth = before;
            self.changed[part.site].push(part);
        }
    }

    fn learn(&mut self, records: &[Record]) {
        let Written { function, values, .. } = self.written;
        let types = &self.declarations.writer.module.types;
        let mut resolved = SmallVec::<[Record; 16]>::new();
        for record in records {
            let is_available = |value: Value| values[value.index()] != 0;
            record.resolve(types, function, &is_available, &mut |it| resolved.push(it));
        }
        let mut rest = &resolved[..];
        while let Some(&Record { part, held }) = rest.first() {
            let (part, shown, count) = match held {
                Held::Value(value) => (part, Shown::Value(values[value.index()]), 1),
                Held::Memory(local) => (part, Shown::Memory(values[local.index()]), 1),
                Held::Bits(_) => self.constant(rest),
                Held::Unknown | Held::Ended => (part, Shown::Nothing, 1),
            };
            rest = &rest[count..];
            self.set(part, shown);
        }
    }

    /// Makes one constant of the first record, or of the first few if they fill a vector. Gives the
    /// part that holds it, and how many records it takes.
    fn constant(&mut self, records: &[Record]) -> (VariablePart, Shown, usize) {
        let first = records[0].part;
        let types = &self.declarations.writer.module.types;
        let vector = match self.declarations.path(first).as_deref() {
            Some(&[.., (ty, 0)]) if matches!(types[ty], TypeData::Vector(..)) => {
                Some(VariablePart { ty, ..first })
            }
            _ => None,
        };
        let bits_of = |record: &Record| match record.held {
            Held::Bits(bits) => Some(lanec_ir::Constant::Scalar(bits)),
            _ => None,
        };
        let components = vector.and_then(|vector| {
            let components = (0..types.components(vector.ty)).map(|index| {
                let record = records.get(index as usize);
                record.filter(|it| it.part == vector.part(types, index)).and_then(bits_of)
            });
            Some((vector, components.collect::<Option<Vec<_>>>()?))
        });
        let (part, count, constant) = match components {
            Some((vector, all)) => (vector, all.len(), Some(lanec_ir::Constant::Composite(all))),
            None => (first, 1, bits_of(&records[0])),
        };
        let constant = constant.filter(|_| self.declarations.has_type(part.ty));
        let id = constant.map(|constant| self.declarations.writer.initializer(part.ty, &constant));
        (part, id.map_or(Shown::Nothing, Shown::Value), count)
    }

    fn set(&mut self, part: VariablePart, shown: Shown) {
        let types = &self.declarations.writer.module.types;
        let end = |part: &VariablePart| part.offset + types.size(part.ty) as u32;
        let at = |offset| VariablePart { offset, ty: lanec_ir::Type::VOID, ..part };
        if shown != Shown::Nothing {
            self.parts.entry(part).or_default();
        }
        let nearby = at(part.offset.saturating_sub(MOST_VECTOR_BYTES))..at(end(&part));
        for (&other, state) in self.parts.range_mut(nearby) {
            let truth = if other == part { shown } else { Shown::Nothing };
            if end(&other) > part.offset && state.truth != truth {
                self.log.push((other, std::mem::replace(&mut state.truth, truth)));
                self.changed[part.site].push(other);
            }
        }
    }

    /// Puts what has changed before the words of an instruction, if it has any.
    fn annotate(&mut self, mark: Mark) {
        let Written { function, code, marks, .. } = self.written;
        let end = marks.get(self.next_mark).map_or(code.len(), |next| next.position);
        let Some(site) = function.site_of(mark.instruction).filter(|_| end > mark.position) else {
            return;
        };
        let start = code.start + mark.position;
        let words = std::mem::replace(self.copied, start)..start;
        self.declarations.writer.sections.functions.copy(self.plain, words);
        if std::mem::replace(&mut self.block, mark.block) != mark.block {
            (self.site, self.line) = (None, None);
        }
        let info = self.declarations.info;
        for outer in info.sites_around(site) {
            self.give_values(outer);
        }
        self.enter(site);
        let line = self.declarations.sources.position(function.span_of(mark.instruction));
        self.go_to(line);
    }

    fn enter(&mut self, site: Site) {
        if self.site.replace(site) != Some(site) {
            let mut operands = Words::from_slice(&[self.declarations.scope(site)]);
            let call = self.declarations.info.sites[site].call;
            operands.extend(call.map(|call| self.declarations.inlined_at(call)));
            self.declarations.in_code(Code::Scope, &operands);
        }
    }

    fn go_to(&mut self, position: Option<DebugPosition>) {
        if self.line.replace(position) == Some(position) {
            return;
        }
        let Some(position) = position else { return self.declarations.in_code(Code::NoLine, &[]) };
        let [source, line, column] = self.declarations.place(position);
        self.declarations.in_code(Code::Line, &[source, line, line, column, column]);
    }

    fn give_values(&mut self, site: Site) {
        if self.changed.get(site).is_none_or(Vec::is_empty) {
            return;
        }
        let mut changed = std::mem::take(&mut self.changed[site]);
        // What is lost comes first, since it may overlap what is gained.
        changed.sort_by_key(|part| self.parts[part].truth != Shown::Nothing);
        for part in changed {
            let state = self.parts.entry(part).or_default();
            let truth = state.truth;
            if std::mem::replace(&mut state.said, truth) == truth {
                continue;
            }
            let Some(path) = self.declarations.path(part) else { continue };
            // A debugger would stop at each of these if it had a line.
            self.enter(site);
            self.go_to(None);
            let declarations = &mut *self.declarations;
            let (code, held) = match truth {
                Shown::Value(id) => (Code::Value, id),
                Shown::Memory(id) => (Code::Declare, id),
                Shown::Nothing => {
                    let ty = declarations.writer.ty(part.ty);
                    (Code::Value, declarations.writer.undefined(ty))
                }
            };
            let (last, outer) = path.split_last().unzip();
            let variable = declarations.variable(part.variable, site, outer.unwrap_or_default());
            let mut operands = Words::from_slice(&[variable, held, declarations.plain_expression]);
            operands.extend(last.map(|step| declarations.number(step.1)));
            declarations.in_code(code, &operands);
        }
    }
}
