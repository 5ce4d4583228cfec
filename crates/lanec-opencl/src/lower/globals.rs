//! Variables that outlive a function, and initialisers: as constants, or as the stores that do their work.

use lanec_ir::{
    AddressSpace, Builder, Constant, Function, Global, GlobalData, GlobalKind, Linkage, Module, Op, Operation,
};
use lanec_ir::{Type, TypeData, Value};
use lanec_source::{Diagnostic, Span};

use super::place::{Memory, Place};
use super::{Frame, Lowerer, Unit};
use crate::program::{Initializer, Kind, NodeId, Storage, VariableId};
use crate::types::{Shape, Ty};

/// A constant private aggregate of more bytes than this is copied from a constant global.
const MOST_STORED_BYTES: u32 = 64;
/// The most zeros that are spelt out around the given elements of one array.
const MOST_FILLED_ELEMENTS: u32 = 1 << 22;
/// Of constants that each read the one before. Scalars do not count: checking has folded them.
const LONGEST_CHAIN: u32 = 64;

impl Unit<'_> {
    pub(super) fn variable_alignment(&self, id: VariableId) -> u32 {
        self.program[id].alignment.max(self.program.types.alignment(self.program[id].ty))
    }

    pub(super) fn has_memory(&self, id: VariableId) -> bool {
        !matches!(self.program.types.shape(self.program[id].ty), Shape::Sampler | Shape::Block(_))
    }

    pub(super) fn global(&mut self, module: &mut Module, id: VariableId) -> Global {
        if let Some(&global) = self.globals.get(&id) {
            return global;
        }
        let variable = &self.program[id];
        let space = variable.ty.space.filter(|_| self.has_memory(id)).unwrap_or(AddressSpace::Constant);
        let is_defined = variable.storage == Storage::Static;
        let is_constant =
            is_defined && (space == AddressSpace::Constant || variable.ty.is_const && space == AddressSpace::Global);
        let kind =
            GlobalKind::Variable { space, initializer: None, is_constant, alignment: self.variable_alignment(id) };
        let (name, ty) = (
            self.context.names.resolve(variable.name.symbol).to_owned(),
            self.memory_type(&mut module.types, variable.ty),
        );
        let global = module.globals.push(GlobalData { name, ty, kind, span: variable.name.span });
        module.global_linkage[global] = match is_defined {
            false => Linkage::Imported,
            true if self.is_library && variable.is_visible_outside => Linkage::Exported,
            true => Linkage::Internal,
        };
        self.pending_globals.extend((is_defined && space != AddressSpace::Workgroup).then_some(id));
        *self.globals.entry(id).or_insert(global)
    }

    pub(super) fn define_global(&mut self, module: &mut Module, id: VariableId) {
        let variable = &self.program[id];
        let constant = variable
            .initializer
            .as_ref()
            .map_or(Some(Constant::Zero), |given| self.constant(module, variable.ty, given));
        if constant.is_none() && !self.context.diagnostics.has_errors() {
            self.report(Diagnostic::error(
                variable.name.span,
                "the initialiser of this variable cannot be worked out before the program runs",
            ));
        }
        if let GlobalKind::Variable { initializer, .. } = &mut module.globals[self.globals[&id]].kind {
            *initializer = constant;
        }
    }

    /// Lowers an initialiser into a function that is thrown away, so that the builder's folding does the arithmetic.
    fn constant(&mut self, module: &mut Module, ty: Ty, initializer: &Initializer) -> Option<Constant> {
        let (mut builder, mut frame) =
            (Builder::new(module, Function::default()), Frame { is_constant: true, ..Frame::default() });
        self.lowerer(&mut builder, &mut frame).constant(ty, initializer)
    }
}

impl Lowerer<'_, '_, '_> {
    fn constant(&mut self, ty: Ty, initializer: &Initializer) -> Option<Constant> {
        let (program, types) = (self.program, &self.program.types);
        let parts = match *initializer {
            Initializer::Value(node) => {
                return match program[node].kind {
                    Kind::Number(bits) => Some(Constant::Scalar(bits)),
                    Kind::Read(object) => {
                        let initializer = program.known_initializer(object)?;
                        self.within_read(program[node].span, |this| this.constant(ty, initializer))?
                    }
                    _ if types.is_aggregate(ty) => None,
                    _ => {
                        let value = self.value(node);
                        if types.numbers(ty).is_some() {
                            self.builder.as_constant(value)
                        } else {
                            self.builder.as_initializer(value)
                        }
                    }
                };
            }
            Initializer::Parts(ref parts) if parts.is_empty() => return Some(Constant::Zero),
            Initializer::Parts(ref parts) => parts,
        };
        let count = match types.shape(ty) {
            Shape::Record(_) if types.is_union(ty) => {
                return self.constant_union(ty, types.part(ty, parts[0].0)?, &parts[0].1);
            }
            Shape::Record(record) => types.records[record].fields.len() as u32,
            Shape::Array(_, length) => length.filter(|length| length - (parts.len() as u32) < MOST_FILLED_ELEMENTS)?,
            _ => return None,
        };
        let mut given = parts.iter().peekable();
        let (mut constants, is_array) =
            (Vec::with_capacity(count as usize), matches!(types.shape(ty), Shape::Array(..)));
        for index in 0..count {
            let (part, initializer) = (types.part(ty, index)?, given.next_if(|part| part.0 == index));
            if is_array || types.size(part) > 0 {
                constants.push(initializer.map_or(Some(Constant::Zero), |given| self.constant(part, &given.1))?);
            }
        }
        Some(Constant::Composite(constants))
    }

    /// The value of a constant object, by its initialiser.
    pub(super) fn initial_value(&mut self, initial: NodeId) -> Value {
        if let Some(&known) = self.frame.initial_values.get(&initial) {
            return known;
        }
        let ty = self.value_type(self.program[initial].ty);
        let value = self.within_read(self.program[initial].span, |this| this.value(initial));
        let value = value.unwrap_or_else(|| self.builder.undefined(ty));
        *self.frame.initial_values.entry(initial).or_insert(value)
    }

    fn within_read<T>(&mut self, span: Span, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.frame.open_reads == LONGEST_CHAIN {
            let message = format!("constants that are defined by one another exceed the limit of {LONGEST_CHAIN}");
            self.unit.report(Diagnostic::limit(span, message));
            return None;
        }
        self.frame.open_reads += 1;
        let result = read(self);
        self.frame.open_reads -= 1;
        Some(result)
    }

    fn constant_union(&mut self, union: Ty, member: Ty, initializer: &Initializer) -> Option<Constant> {
        let (constant, ty, types) =
            (self.constant(member, initializer)?, self.memory_type(member), &self.program.types);
        let mut bytes = vec![0; Some(types.size(union)).filter(|&size| size < MOST_FILLED_ELEMENTS)? as usize];
        serialize(&self.builder.module.types, ty, &constant, &mut bytes)?;
        let word =
            |bytes: &[u8]| Constant::Scalar(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
        let words = bytes.chunks(types.alignment(union.unqualified()).min(8) as usize).map(word).collect();
        Some(Constant::Composite(vec![Constant::Composite(words)]))
    }

    /// Initialises an automatic object.
    pub(super) fn initialize(&mut self, memory: Memory, ty: Ty, initializer: &Initializer) {
        let Initializer::Parts(_) = initializer else { return self.store_parts(memory, ty, initializer) };
        let is_large = self.program.types.size(ty) > MOST_STORED_BYTES && given_values(initializer) > 4;
        if is_large
            && self.program.first_run_time_value(initializer).is_none()
            && let Some(constant) = self.unit.constant(self.builder.module, ty, initializer)
        {
            let alignment = memory.alignment;
            let kind = GlobalKind::Variable {
                space: AddressSpace::Constant,
                initializer: Some(constant),
                is_constant: true,
                alignment,
            };
            let data = GlobalData { name: String::new(), ty: self.memory_type(ty), kind, span: self.builder.span };
            let global = self.builder.module.globals.push(data);
            let source = Memory::new(self.builder.address(global), alignment);
            return self.copy(memory, source, ty);
        }
        if !self.is_complete(ty, initializer) {
            let held = self.memory_type(ty);
            let zero = self.builder.zero(held);
            self.builder
                .instruction(Operation::new(Op::Store, Type::VOID).with(memory.alignment, 0), &[memory.address, zero]);
        }
        self.store_parts(memory, ty, initializer);
    }

    /// Whether it leaves nothing to be zero.
    fn is_complete(&self, ty: Ty, initializer: &Initializer) -> bool {
        let (types, Initializer::Parts(parts)) = (&self.program.types, initializer) else { return true };
        let is_part_complete =
            |(index, part): &(u32, Initializer)| types.part(ty, *index).is_some_and(|ty| self.is_complete(ty, part));
        types.size(ty) == 0
            || types.part(ty, parts.len() as u32).is_none() && !types.is_union(ty) && parts.iter().all(is_part_complete)
    }

    fn store_parts(&mut self, memory: Memory, ty: Ty, initializer: &Initializer) {
        let types = &self.program.types;
        match *initializer {
            Initializer::Value(node) if types.is_aggregate(ty) => {
                let source = self.aggregate(node);
                self.copy(memory, source, ty);
            }
            Initializer::Value(node) => {
                let value = self.value(node);
                self.write(&Place::Memory(memory), ty, value);
            }
            Initializer::Parts(ref parts) => {
                for (index, part) in parts {
                    let place = match types.shape(ty) {
                        Shape::Record(_) => self.field(memory, ty, *index),
                        _ => {
                            let index = self.size_constant(*index);
                            self.element(memory, ty, index)
                        }
                    };
                    self.store_parts(place, types.part(ty, *index).expect("the part exists"), part);
                }
            }
        }
    }
}

fn given_values(initializer: &Initializer) -> usize {
    match initializer {
        Initializer::Value(_) => 1,
        Initializer::Parts(parts) => parts.iter().map(|part| given_values(&part.1)).sum(),
    }
}

/// Writes a constant at the start of zeroed bytes. `None` if it holds an address.
fn serialize(types: &lanec_ir::Types, ty: Type, constant: &Constant, bytes: &mut [u8]) -> Option<()> {
    match constant {
        Constant::Zero | Constant::Undefined => {}
        Constant::Address { .. } => return None,
        Constant::Scalar(bits) => {
            bytes.iter_mut().zip(bits.to_le_bytes()).take(ty.bits() as usize / 8).for_each(|(to, byte)| *to = byte)
        }
        Constant::Composite(parts) => {
            for (part, index) in parts.iter().zip(0..) {
                let offset = match &types[ty] {
                    TypeData::Struct(fields) => fields.members[index as usize].offset,
                    TypeData::Array(array) => array.stride? * index,
                    _ => types.lane_type(ty).bits() / 8 * index,
                };
                serialize(types, types.part(ty, index)?, part, &mut bytes[offset as usize..])?;
            }
        }
    }
    Some(())
}
