//! Sorts instructions by their kind, and reads those on composites. Those that compute a value go
//! to `lanec_cl_builtins`.

use lanec_cl_builtins::{Decorations, Opcode, Rounding, SpirvInstruction};
use lanec_ir::{self as ir, Flags, Type, Value, Values};
use rspirv::grammar::{
    LogicalOperand, OPENCL_STD_100_INSTRUCTION_TABLE, OperandKind, OperandQuantifier,
};
use spirv::{Decoration, FPFastMathMode, Op, OpenclStd100Op};

use super::binary::{Id, Instruction, string};
use super::{Code, Fault, Read, unsupported};

const FREEDOMS: [(FPFastMathMode, Flags); 7] = [
    (FPFastMathMode::NOT_NAN, Flags::NO_NANS),
    (FPFastMathMode::NOT_INF, Flags::NO_INFINITIES),
    (FPFastMathMode::NSZ, Flags::NO_SIGNED_ZEROS),
    (FPFastMathMode::ALLOW_RECIP, Flags::ALLOW_RECIPROCAL),
    (FPFastMathMode::ALLOW_CONTRACT, Flags::ALLOW_CONTRACTION),
    (FPFastMathMode::ALLOW_REASSOC, Flags::ALLOW_REASSOCIATION),
    (FPFastMathMode::FAST, Flags::FLOAT_FREEDOMS),
];

/// What `OpVectorShuffle` picks for a component that does not matter.
const NO_COMPONENT: u32 = u32::MAX;
/// The most parts that `OpCopyLogical` may copy, since each takes an instruction.
const MOST_COPIED_PARTS: u32 = 1 << 17;

impl Code<'_, '_, '_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction) -> Read<()> {
        let value = match instruction.op {
            Op::LoopMerge
            | Op::SelectionMerge
            | Op::LifetimeStart
            | Op::LifetimeStop
            | Op::AssumeTrueKHR
            | Op::Undef => return Ok(()),
            Op::ExtInst
                if self.set_name(instruction).is_ok_and(|name| {
                    name.starts_with("NonSemantic.") || name.contains("DebugInfo")
                }) =>
            {
                return Ok(());
            }
            _ => self.computation(instruction)?,
        };
        if instruction.ty != 0 && self.builder.type_of(value) != Type::VOID {
            self.values.insert(instruction.id, value);
        }
        Ok(())
    }

    fn set_name(&self, instruction: &Instruction) -> Read<String> {
        let set = self.binary.definition(instruction.operand(0)?)?;
        Ok(string(
            Some(set).filter(|set| set.op == Op::ExtInstImport).ok_or(Fault::Operands)?.operands,
        )?
        .0)
    }

    /// Reads an instruction that computes a value, and checks that the value has its type.
    pub(super) fn computation(&mut self, instruction: &Instruction) -> Read<Value> {
        let ty = self.ty(instruction.ty)?;
        let value = match (instruction.op, instruction.operands) {
            (Op::FunctionCall, _) => self.call(instruction, ty)?,
            (Op::CompositeConstruct, parts) => self.construct(ty, parts)?,
            (Op::CompositeExtract, &[whole, ref path @ ..]) => {
                let whole = self.value(whole)?;
                self.builder.try_extract(whole, path)
            }
            (Op::CompositeInsert, &[part, whole, ref path @ ..])
                if path.len() <= super::MOST_DEPTH as usize =>
            {
                let (whole, part) = (self.value(whole)?, self.value(part)?);
                self.builder.try_insert(whole, path, part)
            }
            (Op::VectorShuffle, &[first, second, ref picks @ ..]) => {
                let picks: Vec<_> = picks
                    .iter()
                    .map(|&pick| Some(pick).filter(|&pick| pick != NO_COMPONENT))
                    .collect();
                let sources = [self.value(first)?, self.value(second)?];
                self.builder.try_shuffle(sources, &picks)
            }
            (Op::CopyLogical, &[source]) => {
                if self.reader.layout(self.builder.module, instruction.ty)?.part_count
                    > MOST_COPIED_PARTS
                {
                    return unsupported("a logical copy of so many parts");
                }
                let source = self.value(source)?;
                self.copy_logically(source, ty)
            }
            (Op::ExtInst, &[_, number, ref operands @ ..]) => {
                let name = self.set_name(instruction)?;
                let grammar = OPENCL_STD_100_INSTRUCTION_TABLE
                    .lookup_opcode(number)
                    .filter(|_| name == "OpenCL.std");
                let Some((grammar, op)) = grammar.zip(OpenclStd100Op::from_u32(number)) else {
                    return unsupported(format_args!("the instruction {number} of `{name}`"));
                };
                self.by_table(instruction.id, Opcode::Extended(op), ty, grammar.operands, operands)?
            }
            (op, operands) => match self.memory(instruction, ty)? {
                Some(value) => Some(value),
                None => self.by_table(
                    instruction.id,
                    Opcode::Core(op),
                    ty,
                    instruction.grammar.operands,
                    operands,
                )?,
            },
        };
        value.filter(|&value| self.builder.type_of(value) == ty).ok_or(Fault::Operands)
    }

    /// Reads `OpCompositeConstruct`. A vector may be made of shorter ones.
    pub(super) fn construct(&mut self, ty: Type, parts: &[Id]) -> Read<Option<Value>> {
        let mut parts = self.values(parts)?;
        if self.builder.module.types.components(ty) > 1
            && parts
                .iter()
                .all(|&part| !self.builder.module.types.is_aggregate(self.builder.type_of(part)))
        {
            parts = parts.into_iter().flat_map(|part| self.builder.parts(part)).collect();
        }
        Ok(self.builder.try_emit(ir::Op::Construct, ty, &parts))
    }

    fn copy_logically(&mut self, source: Value, ty: Type) -> Option<Value> {
        let types = &self.builder.module.types;
        if self.builder.type_of(source) == ty {
            return Some(source);
        }
        let count = types.part_count(ty).filter(|_| types.is_aggregate(ty))?;
        let parts = (0..count).map(|index| {
            let part = self.builder.try_extract(source, &[index])?;
            self.copy_logically(part, self.builder.module.types.part(ty, index)?)
        });
        let parts: Values = parts.collect::<Option<_>>()?;
        self.builder.try_emit(ir::Op::Construct, ty, &parts)
    }

    fn by_table(
        &mut self,
        id: Id,
        opcode: Opcode,
        result: Type,
        grammar: &[LogicalOperand],
        words: &[u32],
    ) -> Read<Option<Value>> {
        let mut kinds = grammar
            .iter()
            .filter(|each| !matches!(each.kind, OperandKind::IdResultType | OperandKind::IdResult));
        let mut operands = Values::new();
        let mut pointee = None;
        let mut repeated = None;
        for &word in words {
            let kind = kinds.next().map_or(repeated, |next| {
                repeated = match next.kind {
                    OperandKind::ImageOperands => Some(OperandKind::IdRef),
                    kind => (next.quantifier == OperandQuantifier::ZeroOrMore).then_some(kind),
                };
                Some(next.kind)
            });
            if !matches!(
                kind.ok_or(Fault::Operands)?,
                OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics
            ) {
                operands.push(self.builder.i32(word));
                continue;
            }
            let definition = self.binary.definition(word)?;
            pointee = pointee.or_else(|| self.reader.pointee(definition.ty));
            operands.push(match definition.op {
                Op::Function => {
                    let index = self.reader.kernel_index(self.builder.module, word)?;
                    self.builder.i32(index as u32)
                }
                _ => self.value(word)?,
            });
        }
        let (pointee, (decorations, freedoms)) =
            (pointee.map(|pointee| self.ty(pointee)).transpose()?, self.decorations(id)?);
        self.builder.float_freedoms = freedoms;
        Ok(self.reader.table.build(
            self.builder,
            &SpirvInstruction { opcode, result, operands: &operands, pointee, decorations },
        ))
    }

    fn decorations(&self, id: Id) -> Read<(Decorations, Flags)> {
        let mut decorations = Decorations::default();
        let mut freedoms = Flags::empty();
        for found in self.binary.decorations(id) {
            match found {
                (Decoration::NoSignedWrap, _) => decorations.wrapping |= Flags::NO_SIGNED_WRAP,
                (Decoration::NoUnsignedWrap, _) => decorations.wrapping |= Flags::NO_UNSIGNED_WRAP,
                (Decoration::SaturatedConversion, _) => decorations.saturates = true,
                (Decoration::FPRoundingMode, &[mode]) => {
                    decorations.rounding = Rounding::of_mode(mode).ok_or(Fault::Operands)?
                }
                (Decoration::FPFastMathMode, &[mode]) => {
                    freedoms = FREEDOMS
                        .iter()
                        .filter(|pair| mode & pair.0.bits() != 0)
                        .map(|pair| pair.1)
                        .collect();
                }
                _ => {}
            }
        }
        Ok((decorations, freedoms))
    }
}
