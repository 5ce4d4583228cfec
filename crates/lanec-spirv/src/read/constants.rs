//! Constants, specialisation constants, and variables outside functions.

use lanec_cl_builtins::{Number, constant_sampler, read_variable};
use lanec_ir::{
    self as ir, AddressSpace, Builder, Constant, Global, GlobalData, GlobalKind, Linkage, Module,
    Operation, Scalar, Traits, Type, Value, Values,
};
use lanec_source::Span;
use rspirv::grammar::INSTRUCTION_TABLE;
use spirv::{BuiltIn, Decoration, Op};

use super::binary::{Id, Instruction};
use super::{Code, Fault, Read, Reader, invalid, types, unsupported};

/// The most parts that a constant may have. A few instructions can describe a huge one.
const MOST_PARTS: u32 = 1 << 24;

fn parse(ty: Type, text: &str) -> Option<Scalar> {
    if ty.is_float() {
        return text.parse().ok().map(|number| Scalar::from_float(ty, number));
    }
    let number = match (text, text.strip_prefix("0x")) {
        ("true" | "false", _) if ty == Type::BOOL => (text == "true").into(),
        (_, Some(digits)) => i128::from_str_radix(digits, 16).ok()?,
        _ => text.parse().ok()?,
    };
    (-(1 << ty.bits() >> 1)..1 << ty.bits())
        .contains(&number)
        .then(|| Scalar::new(ty, number as u64))
}

impl Reader<'_> {
    pub(super) fn check_specializations(&self) -> Read<()> {
        let exists = |id| {
            self.binary
                .declared(Op::Decorate)
                .any(|each| each.after(1) == [Decoration::SpecId as u32, id])
        };
        match self.options.specializations.iter().find(|given| !exists(given.0)) {
            Some((id, _)) => Err(Fault::Option(format!(
                "the module has no specialisation constant with the ID {id}"
            ))),
            None => Ok(()),
        }
    }

    /// Works out a constant, using the values of the specialisation constants in it.
    fn evaluate(&mut self, module: &mut Module, id: Id) -> Read<(Type, Constant)> {
        let mut builder = Builder::new(module, ir::Function::default());
        let outer = std::mem::replace(&mut self.needs_values, true);
        let value = self.code(&mut builder, &mut Default::default()).value(id)?;
        self.needs_values = outer;
        builder.as_initializer(value).map_or_else(
            || unsupported("a constant that cannot be worked out"),
            |known| Ok((builder.type_of(value), known)),
        )
    }

    pub(super) fn number(&mut self, module: &mut Module, id: Id) -> Read<u64> {
        match self.evaluate(module, id)? {
            (ty, Constant::Scalar(number)) if ty.is_int() => Ok(number),
            _ => Err(Fault::Operands),
        }
    }

    pub(super) fn variable(
        &mut self,
        module: &mut Module,
        definition: &Instruction,
    ) -> Read<Global> {
        let id = definition.id;
        if let Some(&known) = self.globals.get(&id) {
            return Ok(known);
        }
        let (layout, (linkage, name)) =
            (self.value_layout(module, self.held_by(definition)?.0)?, self.linkage(module, id)?);
        let space = types::space(definition.operand(0)?)?;
        if matches!(space, AddressSpace::Function | AddressSpace::Generic) {
            return unsupported("a private or generic variable outside a function");
        }
        let is_constant = space == AddressSpace::Constant
            || space != AddressSpace::Workgroup
                && self.binary.decoration(id, Decoration::Constant).is_some();
        let initializer = (linkage != Linkage::Imported && space != AddressSpace::Workgroup)
            .then_some(Constant::Zero);
        let kind = GlobalKind::Variable {
            space,
            initializer,
            is_constant,
            alignment: self.binary.alignment(id).unwrap_or(layout.alignment),
        };
        let global =
            module.globals.push(GlobalData { name, ty: layout.ty, kind, span: Span::NONE });
        module.global_linkage[global] = linkage;
        self.reached.push(id);
        Ok(*self.globals.entry(id).or_insert(global))
    }

    /// A variable's type, and its initialiser.
    pub(super) fn held_by(&self, variable: &Instruction) -> Read<(Id, Option<Id>)> {
        match variable.op {
            Op::Variable => Ok((
                self.pointee(variable.ty).ok_or(Fault::Operands)?,
                variable.operands.get(1).copied(),
            )),
            _ => Ok((variable.operand(1)?, variable.operands.get(2).copied())),
        }
    }

    pub(super) fn define_variable(
        &mut self,
        module: &mut Module,
        definition: &Instruction,
    ) -> Read<()> {
        let (global, (_, Some(given))) =
            (self.variable(module, definition)?, self.held_by(definition)?)
        else {
            return Ok(());
        };
        let first = self.initializer(module, given, module.globals[global].ty)?;
        if let GlobalKind::Variable { initializer, .. } = &mut module.globals[global].kind {
            *initializer = Some(first);
        }
        Ok(())
    }

    fn initializer(&mut self, module: &mut Module, id: Id, ty: Type) -> Read<Constant> {
        let definition = self.binary.definition(id)?;
        let layout = self.layout(module, definition.ty)?;
        let parts = match (definition.op, definition.operands) {
            _ if layout.ty != ty => {
                return invalid("an initialiser does not have the type of its variable");
            }
            (Op::ConstantPipeStorage, literals @ [_, _, _])
                if module.types[ty] == ir::TypeData::Opaque(ir::OpaqueType::PipeStorage) =>
            {
                literals.iter().map(|&literal| Constant::Scalar(literal.into())).collect()
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, parts @ [_, ..])
                if layout.part_count <= MOST_PARTS
                    && module.types.is_aggregate(ty)
                    && module.types.part_count(ty) == Some(parts.len() as u32) =>
            {
                let parts = parts.iter().zip(0..).map(|(&part, index)| {
                    self.initializer(module, part, module.types.part(ty, index).unwrap_or_default())
                });
                parts.collect::<Read<_>>()?
            }
            (Op::Constant, &[bits]) if ty.is_scalar() => {
                return Ok(Constant::Scalar(Scalar::new(ty, bits.into()).bits));
            }
            _ => return Ok(self.evaluate(module, id)?.1),
        };
        Ok(Constant::Composite(parts))
    }
}

impl Code<'_, '_, '_> {
    pub(super) fn value(&mut self, id: Id) -> Read<Value> {
        if let Some(&known) = self.values.get(&id).or_else(|| self.computed.get(&id)) {
            return Ok(known);
        }
        let definition = self.binary.definition(id)?;
        let is_local = definition.op == Op::Variable
            && definition.operands.first() == Some(&(spirv::StorageClass::Function as u32));
        let is_constant = definition.grammar.opname.contains("Constant");
        let is_variable = matches!(definition.op, Op::Variable | Op::UntypedVariableKHR);
        let is_value = is_constant || is_variable || definition.op == Op::Undef;
        if is_local || !is_value {
            return invalid(format_args!(
                "%{id} is no value, or its definition does not dominate this use"
            ));
        }
        let outer = self.reader.enter(definition)?;
        let value = self.constant(definition)?;
        self.reader.leave(outer);
        if self.builder.function[value].op.has(Traits::FLOATING) {
            &mut *self.values
        } else {
            &mut self.computed
        }
        .insert(id, value);
        Ok(value)
    }

    pub(super) fn values(&mut self, ids: &[Id]) -> Read<Values> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    fn constant(&mut self, definition: &Instruction) -> Read<Value> {
        let layout = self.reader.value_layout(self.builder.module, definition.ty)?;
        let ty = layout.ty;
        let value = match (definition.op, definition.operands) {
            (Op::Undef, _) => Some(self.builder.undefined(ty)),
            (Op::ConstantNull, _) => Some(self.builder.zero(ty)),
            (Op::ConstantFalse | Op::SpecConstantFalse, _) => {
                Some(self.scalar(definition.id, Scalar::new(Type::BOOL, 0))?)
            }
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => {
                Some(self.scalar(definition.id, Scalar::new(Type::BOOL, 1))?)
            }
            (Op::Constant | Op::SpecConstant, words)
                if ty.bits() > 1 && words.len() as u32 == ty.bits().div_ceil(32) =>
            {
                Some(self.scalar(
                    definition.id,
                    Scalar::new(
                        ty,
                        words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word)),
                    ),
                )?)
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, parts)
                if layout.part_count <= MOST_PARTS =>
            {
                self.construct(ty, parts)?
            }
            (Op::ConstantSampler, &[addressing, normalized, filter]) => {
                constant_sampler(self.builder, [addressing, normalized, filter])
            }
            (Op::SpecConstantOp, &[opcode, ref operands @ ..]) => {
                let grammar = INSTRUCTION_TABLE.lookup_opcode(opcode).ok_or(Fault::Operands)?;
                Some(self.computation(&Instruction {
                    op: grammar.opcode,
                    grammar,
                    operands,
                    ..*definition
                })?)
            }
            (Op::Variable | Op::UntypedVariableKHR, _) => {
                Some(match self.builtin_value(definition)? {
                    Some(value) => {
                        let copy = self.builder.local(self.builder.type_of(value));
                        self.builder.store(copy, value);
                        copy
                    }
                    None => {
                        let global = self.reader.variable(self.builder.module, definition)?;
                        self.builder.address(global)
                    }
                })
            }
            _ => None,
        };
        value.filter(|&value| self.builder.type_of(value) == ty).ok_or(Fault::Operands)
    }

    /// The value of a variable, if it is a built-in one.
    pub(super) fn builtin_value(&mut self, variable: &Instruction) -> Read<Option<Value>> {
        let Some(&[number]) = self.binary.decoration(variable.id, Decoration::BuiltIn) else {
            return Ok(None);
        };
        let builtin = BuiltIn::from_u32(number).ok_or(Fault::Operands)?;
        let ty = self.ty(self.reader.held_by(variable)?.0)?;
        read_variable(self.builder, builtin, ty, None).map_or_else(
            || unsupported(format_args!("the variable {builtin:?} of this type")),
            |value| Ok(Some(value)),
        )
    }

    /// Makes a scalar constant, which may be a specialisation constant.
    fn scalar(&mut self, id: Id, default: Scalar) -> Read<Value> {
        let Some(&[number]) = self.binary.decoration(id, Decoration::SpecId) else {
            return Ok(self.builder.scalar(default));
        };
        if let Some((_, text)) =
            self.reader.options.specializations.iter().rfind(|given| given.0 == number)
        {
            let name = Number::of(default.ty, true).map_or("", Number::name);
            let refusal = || {
                Fault::Option(format!(
                    "the specialisation constant {number} is of the type `{name}`, which `{text}` is not"
                ))
            };
            return Ok(self.builder.scalar(parse(default.ty, text).ok_or_else(refusal)?));
        } else if self.reader.needs_values || self.reader.fixed.contains(&id) {
            self.reader.fixed.insert(id);
            return Ok(self.builder.scalar(default));
        }
        let kind = Number::of(default.ty, false).ok_or(Fault::Operands)?.kind();
        let global = *self.reader.globals.entry(id).or_insert_with(|| {
            let kind = GlobalKind::Specialization { id: number, default_bits: default.bits, kind };
            self.builder.module.globals.push(GlobalData {
                name: self.binary.name(id),
                ty: default.ty,
                kind,
                span: Span::NONE,
            })
        });
        Ok(self
            .builder
            .instruction(Operation::new(ir::Op::Specialized, default.ty).with_global(global), &[]))
    }
}
