//! Prints the body of a function, one record at a time.

use rustc_hash::FxHashMap;

use super::constants::CASTS;
use super::{Printer, Value, WRONG_TYPE, alignment, identifier, keyword, list};
use crate::llvm::codes::{ALLOCA_HAS_TYPE, CALL_HAS_TYPE, block, code, symbol};
use crate::operations::DxOp;
use crate::read::bitstream::{Block, Record};
use crate::read::module::{Type, TypeId, bytes, read_constants, signed};
use crate::read::{Malformed, Result};

/// These lists of words are in the order of the numbers in bitcode.
const INTEGER_OPERATIONS: &str = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor";
const FLOAT_OPERATIONS: &str = "fadd fsub fmul - fdiv - frem";
const INTEGER_PREDICATES: &str = "eq ne ugt uge ult ule sgt sge slt sle";
const FLOAT_PREDICATES: &str = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true";
const UPDATES: &str = "xchg add sub and nand or xor max min umax umin";
const ORDERINGS: &str = "- unordered monotonic acquire release acq_rel seq_cst";
const FIRST_INTEGER_PREDICATE: u64 = 32;

/// The part of an instruction's record that has not been read yet.
struct Operands<'r> {
    rest: &'r [u64],
    /// An operand is given as its distance back from this number.
    next_value: u64,
}

/// An operand, spelt after its type.
struct Typed {
    value: u64,
    ty: TypeId,
    text: String,
}

impl Operands<'_> {
    fn optional(&mut self) -> Option<u64> {
        self.rest.split_off_first().copied()
    }

    fn number(&mut self) -> Result<u64> {
        self.optional().ok_or(Malformed("an instruction lacks an operand"))
    }

    fn value(&mut self) -> Result<u64> {
        Ok((self.next_value as u32).wrapping_sub(self.number()? as u32).into())
    }

    /// Spells a word after a space if the next number is not zero.
    fn flag(&mut self, word: &str) -> String {
        flags(word, self.optional().unwrap_or(0))
    }

    /// Spells the ordering of an atomic instruction, and the scope that follows it in the record.
    fn ordering(&mut self) -> Result<String> {
        let ordering = keyword(ORDERINGS, self.number()?)?;
        let scope = self.number()?;
        Ok(format!("{}{ordering}", if scope == 0 { "singlethread " } else { "" }))
    }
}

/// Spells the words whose bits are set, each after a space.
fn flags(words: &str, bits: u64) -> String {
    let set = words.split(' ').enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
    set.map(|(_, word)| format!(" {word}")).collect()
}

fn float_flags(bits: u64) -> String {
    flags("fast nnan ninf nsz arcp", if bits & 1 == 1 { 1 } else { bits })
}

/// The text of an instruction, and the type of its result if it has one.
type Instruction = (String, Option<TypeId>);

impl<'m> Printer<'m> {
    /// Numbers a function's arguments and constants, and reads the names of its values.
    pub(super) fn enter_function(&mut self, parameters: &[TypeId], body: &'m Block) -> Result<()> {
        self.values.extend(parameters.iter().map(|&ty| (ty, Value::Local)));
        self.values
            .extend(read_constants(body)?.into_iter().map(|it| (it.ty, Value::Constant(it))));
        self.local_names = Default::default();
        for record in body.records_in(block::SYMBOLS) {
            let names = &mut self.local_names[usize::from(record.code == symbol::BLOCK)];
            names.insert(record.get(0)?, bytes(record.from(1)));
        }
        Ok(())
    }

    pub(super) fn body(&mut self, body: &Block) -> Result<String> {
        // A record of an even length attaches metadata to the function itself.
        let attachments = body.records_in(block::ATTACHMENTS).filter(|it| it.values.len() % 2 == 1);
        let attachments: FxHashMap<u64, &[u64]> =
            attachments.map(|it| (it.values[0], it.from(1))).collect();
        let instructions = body.records.iter().filter(|record| {
            !matches!(record.code, code::BLOCK_COUNT | code::LOCATION | code::SAME_LOCATION)
        });
        let mut text = String::new();
        let mut blocks = 0;
        let mut starts_block = true;
        for (position, record) in (0..).zip(instructions) {
            if starts_block {
                text += &format!(
                    "{}{}:\n",
                    if blocks > 0 { "\n" } else { "" },
                    self.block_name(blocks)?
                );
                blocks += 1;
            }
            starts_block = matches!(
                record.code,
                code::RETURN | code::BRANCH | code::SWITCH | code::UNREACHABLE
            );
            let attached = attachments.get(&position).copied().unwrap_or_default();
            text += &self.line(record, attached)?;
        }
        Ok(text)
    }

    fn line(&mut self, record: &Record, attachments: &[u64]) -> Result<String> {
        let operands = &mut Operands { rest: &record.values, next_value: self.values.len() as u64 };
        let mut comment = String::new();
        let (mut text, result) = match record.code {
            code::CALL => self.call(operands, &mut comment)?,
            code::RETURN | code::BRANCH | code::SWITCH | code::UNREACHABLE => {
                (self.terminator(record.code, operands)?, None)
            }
            code::ALLOCA | code::LOAD | code::STORE | code::ELEMENT_POINTER => {
                self.access(record.code, operands)?
            }
            code::UPDATE | code::COMPARE_EXCHANGE | code::FENCE => {
                self.atomic(record.code, operands)?
            }
            _ => self.computation(record.code, operands)?,
        };
        if let Some(ty) = result {
            text = format!("{} = {text}", self.value(operands.next_value)?);
            self.values.push((ty, Value::Local));
        }
        for &[kind, node] in attachments.as_chunks().0 {
            let name = self.module.metadata.kinds.get(&kind).map_or(&[][..], |name| name);
            let name = self.spend(identifier(name, "kind.", kind))?;
            text += &format!(", !{name} {}", self.metadata_operand(node)?);
        }
        Ok(format!("  {text}{comment}\n"))
    }

    fn block_name(&self, block: u64) -> Result<String> {
        self.spend(identifier(
            self.local_names[1].get(&block).map_or(&[], |name| name),
            "b.",
            block,
        ))
    }

    fn label(&self, block: u64) -> Result<String> {
        Ok(format!("label %{}", self.block_name(block)?))
    }

    /// Reads an operand whose type the instruction has already implied.
    fn of_type(&self, operands: &mut Operands, ty: TypeId) -> Result<String> {
        Ok(format!("{} {}", self.ty(ty)?, self.value(operands.value()?)?))
    }

    /// Reads an operand of any type. The record gives the type of one that is defined further on.
    fn operand(&self, operands: &mut Operands) -> Result<Typed> {
        let value = operands.value()?;
        let ty =
            if value < operands.next_value { self.type_of(value)? } else { operands.number()? };
        Ok(Typed { value, ty, text: format!("{} {}", self.ty(ty)?, self.value(value)?) })
    }

    /// Gives `scalar`, or a vector of it if `model` is a vector.
    fn shaped_like(&mut self, model: TypeId, scalar: TypeId) -> Result<TypeId> {
        match *self.type_data(model)? {
            Type::Vector { length, .. } => self.intern(Type::Vector { element: scalar, length }),
            _ => Ok(scalar),
        }
    }

    fn is_float(&self, ty: TypeId) -> Result<bool> {
        match *self.type_data(ty)? {
            Type::Vector { element, .. } => self.is_float(element),
            ref scalar => Ok(matches!(scalar, Type::Float { .. })),
        }
    }

    fn computation(&mut self, kind: u32, operands: &mut Operands) -> Result<Instruction> {
        if kind == code::PHI {
            return self.phi(operands);
        }
        let Typed { ty, text: first, .. } = self.operand(operands)?;
        let indices =
            |rest: &[u64]| rest.iter().map(|index| format!(", {index}")).collect::<String>();
        let (text, result) = match kind {
            code::BINARY => {
                let second = self.value(operands.value()?)?;
                let number = operands.number()?;
                let bits = operands.optional().unwrap_or(0);
                let (word, flags) = match keyword(INTEGER_OPERATIONS, number)? {
                    _ if self.is_float(ty)? => {
                        (keyword(FLOAT_OPERATIONS, number)?, float_flags(bits))
                    }
                    word @ ("add" | "sub" | "mul" | "shl") => (word, flags("nuw nsw", bits)),
                    word => (word, flags("exact", bits)),
                };
                (format!("{word}{flags} {first}, {second}"), ty)
            }
            code::CAST => {
                let result = operands.number()?;
                let cast = keyword(CASTS, operands.number()?)?;
                (format!("{cast} {first} to {}", self.ty(result)?), result)
            }
            code::COMPARE => {
                let second = self.value(operands.value()?)?;
                let predicate = operands.number()?;
                let comparison = match predicate.checked_sub(FIRST_INTEGER_PREDICATE) {
                    Some(predicate) => format!("icmp {}", keyword(INTEGER_PREDICATES, predicate)?),
                    None => {
                        let flags = float_flags(operands.optional().unwrap_or(0));
                        format!("fcmp{flags} {}", keyword(FLOAT_PREDICATES, predicate)?)
                    }
                };
                let boolean = self.intern(Type::Integer { bits: 1 })?;
                (format!("{comparison} {first}, {second}"), self.shaped_like(ty, boolean)?)
            }
            code::SELECT => {
                let second = self.of_type(operands, ty)?;
                let condition = self.operand(operands)?.text;
                (format!("select {condition}, {first}, {second}"), ty)
            }
            code::EXTRACT => {
                let result =
                    operands.rest.iter().try_fold(ty, |ty, &index| self.part(ty, index))?;
                (format!("extractvalue {first}{}", indices(operands.rest)), result)
            }
            code::INSERT => {
                let part = self.operand(operands)?.text;
                (format!("insertvalue {first}, {part}{}", indices(operands.rest)), ty)
            }
            code::EXTRACT_ELEMENT => (
                format!("extractelement {first}, {}", self.operand(operands)?.text),
                self.part(ty, 0)?,
            ),
            code::INSERT_ELEMENT => {
                let component = self.of_type(operands, self.part(ty, 0)?)?;
                (
                    format!("insertelement {first}, {component}, {}", self.operand(operands)?.text),
                    ty,
                )
            }
            code::SHUFFLE => {
                let second = self.of_type(operands, ty)?;
                let mask = self.operand(operands)?;
                let result = self.shaped_like(mask.ty, self.part(ty, 0)?)?;
                (format!("shufflevector {first}, {second}, {}", mask.text), result)
            }
            _ => return Err(Malformed("it has an instruction that DXIL does not have")),
        };
        Ok((text, Some(result)))
    }

    /// A phi gives the distance to each of its values with a sign, since they may come later.
    fn phi(&self, operands: &mut Operands) -> Result<Instruction> {
        let ty = operands.number()?;
        let edges = operands.rest.as_chunks().0.iter().map(|&[distance, block]| {
            let value = operands.next_value.wrapping_sub(signed(distance) as u64);
            Ok(format!("[ {}, %{} ]", self.value(value)?, self.block_name(block)?))
        });
        Ok((format!("phi {} {}", self.ty(ty)?, list(edges)?), Some(ty)))
    }

    fn terminator(&self, kind: u32, operands: &mut Operands) -> Result<String> {
        Ok(match (kind, operands.rest) {
            (code::RETURN, []) => "ret void".into(),
            (code::RETURN, _) => format!("ret {}", self.operand(operands)?.text),
            (code::BRANCH, &[target]) => format!("br {}", self.label(target)?),
            (code::BRANCH, _) => {
                let taken = self.label(operands.number()?)?;
                let other = self.label(operands.number()?)?;
                format!("br i1 {}, {taken}, {other}", self.value(operands.value()?)?)
            }
            (code::SWITCH, _) => {
                let ty = operands.number()?;
                let selector = self.of_type(operands, ty)?;
                let default = self.label(operands.number()?)?;
                let cases = operands.rest.as_chunks().0.iter().map(|&[constant, target]| {
                    Ok(format!("    {}, {}\n", self.typed(constant)?, self.label(target)?))
                });
                format!("switch {selector}, {default} [\n{}  ]", cases.collect::<Result<String>>()?)
            }
            _ => "unreachable".into(),
        })
    }

    fn access(&mut self, kind: u32, operands: &mut Operands) -> Result<Instruction> {
        match kind {
            code::ALLOCA => {
                let (ty, _, count) = (operands.number()?, operands.number()?, operands.number()?);
                let traits = operands.number()?;
                let pointee = if traits & ALLOCA_HAS_TYPE == 0 { self.part(ty, 0)? } else { ty };
                let count = match self.integer(count) {
                    Some(1) => String::new(),
                    _ => format!(", {}", self.typed(count)?),
                };
                let text = format!("alloca {}{count}{}", self.ty(pointee)?, alignment(traits));
                Ok((text, Some(self.intern(Type::Pointer { pointee, space: 0 })?)))
            }
            code::LOAD => {
                let pointer = self.operand(operands)?.text;
                let ty = operands.number()?;
                let alignment = alignment(operands.number()?);
                let volatile = operands.flag("volatile");
                Ok((format!("load{volatile} {}, {pointer}{alignment}", self.ty(ty)?), Some(ty)))
            }
            code::STORE => {
                let (pointer, value) = (self.operand(operands)?.text, self.operand(operands)?.text);
                let alignment = alignment(operands.number()?);
                let volatile = operands.flag("volatile");
                Ok((format!("store{volatile} {value}, {pointer}{alignment}"), None))
            }
            _ => self.element_pointer(operands),
        }
    }

    fn element_pointer(&mut self, operands: &mut Operands) -> Result<Instruction> {
        let in_bounds = operands.flag("inbounds");
        let pointee = operands.number()?;
        let base = self.operand(operands)?;
        let Type::Pointer { space, .. } = *self.type_data(base.ty)? else { return Err(WRONG_TYPE) };
        let mut text = format!("getelementptr{in_bounds} {}, {}", self.ty(pointee)?, base.text);
        let mut reached = base.ty;
        while !operands.rest.is_empty() {
            let index = self.operand(operands)?;
            reached = self.part(reached, self.integer(index.value).unwrap_or(0))?;
            text += &format!(", {}", index.text);
        }
        Ok((text, Some(self.intern(Type::Pointer { pointee: reached, space })?)))
    }

    fn atomic(&mut self, kind: u32, operands: &mut Operands) -> Result<Instruction> {
        if kind == code::FENCE {
            return Ok((format!("fence {}", operands.ordering()?), None));
        }
        let Typed { ty, text: pointer, .. } = self.operand(operands)?;
        let ty = self.part(ty, 0)?;
        if kind == code::UPDATE {
            let value = self.of_type(operands, ty)?;
            let update = keyword(UPDATES, operands.number()?)?;
            let volatile = operands.flag("volatile");
            let ordering = operands.ordering()?;
            return Ok((
                format!("atomicrmw{volatile} {update} {pointer}, {value} {ordering}"),
                Some(ty),
            ));
        }
        let expected = self.operand(operands)?.text;
        let new = self.of_type(operands, ty)?;
        let volatile = operands.flag("volatile");
        let ordering = operands.ordering()?;
        let on_failure = keyword(ORDERINGS, operands.number()?)?;
        let weak = operands.flag("weak");
        let members = vec![ty, self.intern(Type::Integer { bits: 1 })?];
        let result = self.intern(Type::Struct { name: None, members, is_packed: false })?;
        let text =
            format!("cmpxchg{weak}{volatile} {pointer}, {expected}, {new} {ordering} {on_failure}");
        Ok((text, Some(result)))
    }

    /// A call of one of DXIL's operations gets the operation's name as a comment.
    fn call(&self, operands: &mut Operands, comment: &mut String) -> Result<Instruction> {
        let (attributes, convention) = (operands.number()?, operands.number()?);
        if convention & u64::from(CALL_HAS_TYPE) != 0 {
            operands.number()?;
        }
        let callee = self.operand(operands)?;
        let Type::Function(parts) = self.type_data(self.part(callee.ty, 0)?)? else {
            return Err(WRONG_TYPE);
        };
        let name = self.value(callee.value)?;
        let first = Operands { ..*operands }.value().ok().filter(|_| name.starts_with("@dx.op."));
        if let Some(op) = first.and_then(|first| DxOp::of_number(self.integer(first)?)) {
            *comment = format!("  ; {op:?}");
        }
        let arguments = list((0..).zip(&parts[1..]).map(|(index, &ty)| {
            let ty = self.ty(ty)?;
            let value = self.value(operands.value()?)?;
            self.spend(format!("{ty}{} {value}", self.attributes.of_parameter(attributes, index)))
        }))?;
        let text = self.spend(format!(
            "{}call{} {} {name}({arguments}){}",
            if convention & 1 == 1 { "tail " } else { "" },
            self.attributes.of_result(attributes),
            self.ty(parts[0])?,
            self.attributes.of_function(attributes),
        ))?;
        Ok((text, (*self.type_data(parts[0])? != Type::Keyword("void")).then_some(parts[0])))
    }
}
