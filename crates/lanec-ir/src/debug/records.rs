//! What one function knows of the source: the site of each instruction, and the records between
//! them.
//!
//! A record does not name the instruction that follows it. It notes how many values the function
//! had when it was made, and so comes before the first instruction of its region that is younger.
//! A pass that removes or hoists instructions in place therefore need not touch the records. It
//! may leave one that names a dead value, and [`Record::resolve`] deals with that when it is read.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashSet;

use super::{Displacement, Site, SourceVariable};
use crate::{Function, Op, Region, Type, Types, Value};

/// A larger aggregate is not taken apart, since each of its scalars may need a record.
const MOST_SPLIT_LEAVES: i64 = 256;

/// A variable, or one of its members, elements or components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariablePart {
    /// That of the variable's scope.
    pub site: Site,
    pub variable: SourceVariable,
    /// In bytes of the variable's stored type.
    pub offset: u32,
    pub ty: Type,
}

impl VariablePart {
    /// One of its own members, elements or components.
    pub fn part(self, types: &Types, index: u32) -> VariablePart {
        let (offset, ty) = types.placed_part(self.ty, index);
        VariablePart { offset: self.offset + offset as u32, ty, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Held {
    Value(Value),
    /// A scalar constant. It is no value, since a value would count in the function's size.
    Bits(u64),
    /// Whatever lies at this address, now and later.
    Memory(Value),
    Unknown,
    /// The variable's scope is over. This matters only to one that shares another's storage.
    Ended,
}

/// From here on, a part of a variable holds this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    pub part: VariablePart,
    pub held: Held,
}

impl Record {
    /// Says the same in terms of constants and of the values that `is_available` accepts. A value
    /// that is gone may still be known by the parts from which it was made.
    pub fn resolve(
        self,
        types: &Types,
        function: &Function,
        is_available: &dyn Fn(Value) -> bool,
        emit: &mut dyn FnMut(Record),
    ) {
        let part = self.part;
        let held = match self.held {
            Held::Value(value) => {
                let op = function[value].op;
                let is_made_of_parts = match op {
                    Op::Composite | Op::Zero => true,
                    Op::Construct => types.is_aggregate(part.ty) || !is_available(value),
                    _ => false,
                };
                let count = types.part_count(part.ty).filter(|_| {
                    is_made_of_parts
                        && function[value].ty == part.ty
                        && types.leaf_count(part.ty) <= MOST_SPLIT_LEAVES
                });
                match (op, count) {
                    (Op::Zero, _) => return zeros(types, part, emit),
                    (_, Some(count)) => {
                        for (index, &operand) in (0..count).zip(function.operands(value)) {
                            let held = Held::Value(operand);
                            let inner = Record { part: part.part(types, index), held };
                            inner.resolve(types, function, is_available, emit);
                        }
                        return;
                    }
                    _ if types.is_handle(part.ty) => return,
                    (Op::Scalar, _) => Held::Bits(function[value].bits()),
                    (Op::Composite | Op::Undefined, _) => Held::Unknown,
                    _ if is_available(value) => self.held,
                    _ => Held::Unknown,
                }
            }
            Held::Memory(pointer) => {
                let debug = function.debug.as_ref();
                let is_exact = debug.is_some_and(|it| it.trusts(pointer));
                let is_whole = matches!(function[pointer].op, Op::Local | Op::Parameter)
                    && is_available(pointer);
                if is_exact && is_whole { self.held } else { Held::Unknown }
            }
            other => other,
        };
        emit(Record { part, held });
    }
}

fn zeros(types: &Types, part: VariablePart, emit: &mut dyn FnMut(Record)) {
    match types.part_count(part.ty) {
        Some(count) if types.leaf_count(part.ty) <= MOST_SPLIT_LEAVES => {
            (0..count).for_each(|index| zeros(types, part.part(types, index), emit));
        }
        _ if part.ty.is_scalar() => emit(Record { part, held: Held::Bits(0) }),
        _ => emit(Record { part, held: Held::Unknown }),
    }
}

#[derive(Clone, Debug)]
pub struct FunctionDebug {
    /// That of the function's own outermost scope.
    pub root: Site,
    /// The site of each value. The youngest ones are left out, and all have `latest_site`.
    sites: Vec<Site>,
    latest_site: Site,
    regions: SecondaryMap<Region, RegionRecords>,
    /// The locals to which the optimiser has left out a store, so that they lag behind the source.
    inexact_locals: FxHashSet<Value>,
}

#[derive(Clone, Debug, Default)]
struct RegionRecords {
    records: Vec<Record>,
    /// For each record, the first value that was made after it.
    anchors: Vec<Value>,
}

impl FunctionDebug {
    pub fn new(root: Site) -> Box<FunctionDebug> {
        Box::new(FunctionDebug {
            root,
            sites: Vec::new(),
            latest_site: root,
            regions: SecondaryMap::new(),
            inexact_locals: FxHashSet::default(),
        })
    }

    /// Follows the module's information to its place in a linked module.
    pub(crate) fn displace(&mut self, by: Displacement, types: &SecondaryMap<Type, Type>) {
        for site in self.sites.iter_mut().chain([&mut self.root, &mut self.latest_site]) {
            *site = by.site(*site);
        }
        for record in self.regions.values_mut().flat_map(|region| &mut region.records) {
            record.part = by.part(record.part, types);
        }
    }

    pub fn site_of(&self, value: Value) -> Site {
        self.sites.get(value.index()).copied().unwrap_or(self.latest_site)
    }

    /// The site that a value would get if it were made now.
    pub fn latest_site(&self) -> Site {
        self.latest_site
    }

    /// All the records, in no useful order, and even those of regions that have been removed.
    pub fn all_records(&self) -> impl Iterator<Item = &Record> {
        self.regions.values().flat_map(|region| &region.records)
    }

    /// Notes that a store to a local has been removed, so that its memory is not to be shown.
    pub fn distrust(&mut self, local: Value) {
        self.inexact_locals.insert(local);
    }

    pub fn trusts(&self, local: Value) -> bool {
        !self.inexact_locals.contains(&local)
    }

    pub(crate) fn push(&mut self, region: Region, anchor: Value, record: Record) {
        let list = &mut self.regions[region];
        list.records.push(record);
        list.anchors.push(anchor);
    }

    /// Follows a move of all one region's instructions to the end of another.
    pub(crate) fn move_records(&mut self, from: Region, to: Region) {
        let RegionRecords { records, anchors } = std::mem::take(&mut self.regions[from]);
        self.regions[to].records.extend(records);
        self.regions[to].anchors.extend(anchors);
    }

    pub(crate) fn map_values(&mut self, mut replace: impl FnMut(Value) -> Value) {
        for record in self.regions.values_mut().flat_map(|region| &mut region.records) {
            if let Held::Value(value) | Held::Memory(value) = &mut record.held {
                *value = replace(*value);
            }
        }
    }
}

/// The records that lie among a run of instructions.
#[derive(Default)]
pub struct Records<'f> {
    all: &'f [Record],
    /// Where the records before each instruction start, and last where those of the final one end.
    bounds: Vec<usize>,
}

impl<'f> Records<'f> {
    /// Those just before the instruction at this position in the run.
    pub fn before(&self, position: usize) -> &'f [Record] {
        match self.bounds.get(position..position + 2) {
            Some(&[start, end]) => &self.all[start..end],
            _ => &[],
        }
    }
}

impl Function {
    pub fn site_of(&self, value: Value) -> Option<Site> {
        self.debug.as_ref().map(|debug| debug.site_of(value))
    }

    /// Gives a site to the values that are made from now on.
    pub fn move_to_site(&mut self, site: Site) {
        if let Some(debug) = self.debug.as_mut().filter(|debug| debug.latest_site != site) {
            debug.sites.resize(self.instructions.len(), debug.latest_site);
            debug.latest_site = site;
        }
    }

    /// The records among `run`, which is a slice of one region's own list.
    #[inline]
    pub fn records(&self, run: &[Value]) -> Records<'_> {
        self.debug.as_ref().and_then(|debug| self.find_records(debug, run)).unwrap_or_default()
    }

    fn find_records<'f>(&self, debug: &'f FunctionDebug, run: &[Value]) -> Option<Records<'f>> {
        let region = self.instructions[*run.first()?].region;
        let list = debug.regions.get(region).filter(|list| !list.records.is_empty())?;
        let count_before = |value: Value| list.anchors.partition_point(|&anchor| anchor <= value);
        let listed = &self[region].instructions;
        let previous = listed[..listed.element_offset(&run[0])?].last();
        let start = previous.map_or(0, |&previous| count_before(previous));
        // An instruction that was put in later counts as being as old as what follows it.
        let ends = run.iter().rev().scan(usize::MAX, |end, &instruction| {
            *end = count_before(instruction).min(*end).max(start);
            Some(*end)
        });
        let mut bounds: Vec<usize> = ends.chain([start]).collect();
        bounds.reverse();
        Some(Records { all: &list.records, bounds })
    }
}
