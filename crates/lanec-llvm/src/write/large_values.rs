//! Keeps large arrays and structs in memory, where a copy becomes a loop.
//!
//! LLVM splits an aggregate value into its scalars, and takes quadratic time to schedule them.
//!
//! ```text
//! %a = load [4096 x f32] %p          memcpy %held, %p
//! store %q, %a                 =>    memcpy %q, %held
//! %x = extract<5> %a                 %x = load float (%held + 20)
//! ```

use std::fmt::{self, Write};

use lanec_ir::{AddressSpace, Flags, Op, Type, TypeData, Value};

use super::{Operand, Writer};

const MOST_BYTES_IN_REGISTERS: u64 = 512;

/// An address with its alignment.
#[derive(Clone)]
pub(super) struct Held {
    pub(super) address: Operand,
    pub(super) alignment: u32,
}

impl Held {
    /// The number of the address space.
    pub(super) fn space(&self) -> &str {
        let number = self.address.ty.trim_matches(|each: char| !each.is_ascii_digit());
        if number.is_empty() { "0" } else { number }
    }
}

/// It displays as an argument of a call.
impl fmt::Display for Held {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} align {} {}", self.address.ty, self.alignment, self.address.text)
    }
}

impl Writer<'_> {
    fn is_large(&self, ty: Type) -> bool {
        self.module.types.is_aggregate(ty)
            && !self.dialect.is_portable()
            && self.size(ty) > MOST_BYTES_IN_REGISTERS
    }

    /// Defines a value as the contents of memory that does not change while the value is in use.
    pub fn define_in_memory(&mut self, value: Value, address: Operand, alignment: u32) {
        let (ty, held) = (self.function[value].ty, Held { address, alignment });
        if self.is_large(ty) {
            self.held[value] = Some(held);
        } else {
            let loaded = self.load_held(ty, &held);
            self.define(value, loaded);
        }
    }

    pub(super) fn load_held(&mut self, ty: Type, Held { address, alignment }: &Held) -> Operand {
        let ty = self.ty(ty);
        self.emit(&ty, format_args!("load {ty}, {address}, align {alignment}"))
    }

    /// Writes an instruction if it loads, stores or takes apart a large value.
    pub(super) fn large_value(&mut self, instruction: Value) -> Option<()> {
        let (operation, sources) =
            (self.function[instruction], self.function.operands(instruction));
        let (ty, is_volatile) = (operation.ty, operation.flags.contains(Flags::VOLATILE));
        let accessed = |writer: &mut Self| Held {
            address: writer.operand(sources[0]),
            alignment: Some(operation.immediates[0]).filter(|&given| given > 0).unwrap_or_else(
                || {
                    writer
                        .alignment(sources.get(1).map_or(ty, |&stored| writer.function[stored].ty))
                },
            ),
        };
        match operation.op {
            Op::Load if self.is_large(ty) => {
                let mut held = accessed(self);
                if !operation.is_pure() {
                    let pointer = self.pointer_type(AddressSpace::Function);
                    let copy = Held { address: self.allocate(ty, held.alignment, pointer), ..held };
                    self.copy_bytes(&copy, &held, &Operand::new("i64", self.size(ty)), is_volatile);
                    held = copy;
                }
                self.held[instruction] = Some(held);
            }
            Op::Store => {
                let source = self.held[sources[1]].clone().or_else(|| self.table(sources[1]))?;
                let count = Operand::new("i64", self.size(self.function[sources[1]].ty));
                let target = accessed(self);
                self.copy_bytes(&target, &source, &count, is_volatile);
            }
            Op::Extract => {
                let Held { address, alignment } = self.held[sources[0]].clone()?;
                let (whole, index) = (self.function[sources[0]].ty, operation.immediates[0]);
                let offset = match &self.module.types[whole] {
                    TypeData::Struct(fields) => self.member_offset(fields, index as usize),
                    _ => self.stride(whole) * u64::from(index),
                };
                let part = self
                    .emit(&address.ty, format_args!("getelementptr i8, {address}, i64 {offset}"));
                self.define_in_memory(
                    instruction,
                    part,
                    1 << (u64::from(alignment) | offset).trailing_zeros(),
                );
            }
            _ => return None,
        }
        Some(())
    }

    /// Puts a large constant in constant memory.
    fn table(&mut self, value: Value) -> Option<Held> {
        let ty = self.function[value].ty;
        if self.function[value].op != Op::Composite || !self.is_large(ty) {
            return None;
        }
        let (contents, alignment) = (self.operand(value), self.alignment(ty));
        let space = self.dialect.space_number(AddressSpace::Constant)?;
        let name = format!("@.table{}", self.tables.len());
        _ = writeln!(
            self.tables,
            "{name} = private unnamed_addr addrspace({space}) constant {contents}, align {alignment}"
        );
        let address = Operand::new(self.pointer_type(AddressSpace::Constant), name);
        Some(Held { address, alignment })
    }
}
