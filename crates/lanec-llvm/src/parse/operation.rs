//! The syntax of instructions and constant expressions. Their types are worked out in `check`.

use smallvec::SmallVec;

use super::attribute::AttributePosition;
use super::{Kind, Parsed, Parser, fail};
use crate::tree::{
    Access, AtomicOperator, Atomicity, BinaryOperator, Call, Cast, ConstantKind, Flags,
    FloatPredicate, IntegerPredicate, Metadata, Opcode, Operands, Operation, Ordering, Piece,
    TailCall, Type, TypeKind, Value,
};

/// Whether a constant expression can start with this word.
pub(super) fn is_opcode(word: &str) -> bool {
    matches!(word, "getelementptr" | "icmp" | "fcmp" | "select" | "fneg")
        || matches!(word, "extractelement" | "insertelement" | "shufflevector")
        || BinaryOperator::from_keyword(word).is_some()
        || Cast::from_keyword(word).is_some()
}

/// An operation as it is being read.
#[derive(Default)]
pub(super) struct Parts {
    flags: Flags,
    pub operands: Operands,
    /// The result's type, where the text gives it.
    pub stated: Option<Type>,
}

impl Parser<'_> {
    /// An instruction's operation and the type of its result.
    pub(super) fn operation(&mut self) -> Parsed<(Operation, Type)> {
        self.checked(Self::instruction_opcode)
    }

    pub(super) fn constant_expression(&mut self) -> Parsed<(Operation, Type)> {
        self.nested(|parser| {
            parser.checked(|parser, word, parts| parser.pure_opcode(word, parts, true))
        })
    }

    fn checked(
        &mut self,
        rule: impl FnOnce(&mut Self, &str, &mut Parts) -> Parsed<Option<Opcode>>,
    ) -> Parsed<(Operation, Type)> {
        let first = self.span();
        let tail = TailCall::from_keyword(self.word());
        self.advance_if(tail.is_some());
        let word = self.word();
        if word.is_empty() || tail.is_some() && word != "call" {
            return self.expected("an instruction");
        }
        self.advance();
        let mut parts = Parts { flags: self.flags(), ..Parts::default() };
        let Some(mut opcode) = rule(self, word, &mut parts)? else {
            return fail(first, format!("`{word}` is not an instruction"));
        };
        if let Opcode::Call(call) = &mut opcode {
            call.tail = tail;
        }
        let operation = Operation { opcode, flags: parts.flags, operands: parts.operands };
        match self.result_type(&operation, parts.stated) {
            Some(ty) => Ok((operation, ty)),
            None => fail(self.span_from(first), format!("the operands do not suit this `{word}`")),
        }
    }

    fn flags(&mut self) -> Flags {
        std::iter::from_fn(|| self.eat_keyword(Flags::from_keyword)).collect()
    }

    /// Reads `count` operands, each with its type.
    fn operands(&mut self, parts: &mut Parts, count: usize) -> Parsed<()> {
        for index in 0..count {
            if index > 0 {
                self.expect(b',')?;
            }
            let ty = self.data_type()?;
            parts.operands.push(self.value(ty)?);
        }
        Ok(())
    }

    /// Takes a comma unless a clause or an attachment follows it.
    fn eat_operand_comma(&mut self) -> bool {
        let more = self.at(b',') && {
            let next = self.peek();
            next.kind != Kind::Metadata
                && !(next.kind == Kind::Word && matches!(next.text, "align" | "addrspace"))
        };
        self.advance_if(more)
    }

    /// The operations that instructions and constant expressions share.
    fn pure_opcode(
        &mut self,
        word: &str,
        parts: &mut Parts,
        is_constant: bool,
    ) -> Parsed<Option<Opcode>> {
        let (opcode, count) = match word {
            "getelementptr" => return self.element_pointer(parts, is_constant).map(Some),
            "icmp" => (
                Opcode::IntegerCompare(
                    self.keyword(IntegerPredicate::from_keyword, "a predicate")?,
                ),
                2,
            ),
            "fcmp" => (
                Opcode::FloatCompare(self.keyword(FloatPredicate::from_keyword, "a predicate")?),
                2,
            ),
            "fneg" => (Opcode::FloatNegate, 1),
            "freeze" => (Opcode::Freeze, 1),
            "select" => (Opcode::Select, 3),
            "extractelement" => (Opcode::ExtractElement, 2),
            "insertelement" => (Opcode::InsertElement, 3),
            "shufflevector" => (Opcode::ShuffleVector, 3),
            _ if let Some(operator) = BinaryOperator::from_keyword(word) => {
                (Opcode::Binary(operator), 2)
            }
            _ if let Some(cast) = Cast::from_keyword(word) => (Opcode::Cast(cast), 1),
            _ => return Ok(None),
        };
        self.arguments(is_constant, |parser| {
            if !is_constant && count == 2 && opcode != Opcode::ExtractElement {
                let ty = parser.data_type()?;
                parts.operands.push(parser.value(ty)?);
                parser.expect(b',')?;
                parts.operands.push(parser.value(ty)?);
                return Ok(());
            }
            parser.operands(parts, count)?;
            if let Opcode::Cast(_) = opcode {
                parser.expect_word("to")?;
                parts.stated = Some(parser.data_type()?);
            }
            Ok(())
        })?;
        Ok(Some(opcode))
    }

    fn arguments<T>(
        &mut self,
        is_constant: bool,
        rule: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        if is_constant { self.parenthesised(rule) } else { rule(self) }
    }

    fn element_pointer(&mut self, parts: &mut Parts, is_constant: bool) -> Parsed<Opcode> {
        // The range is only a hint for splitting tables of virtual functions.
        self.words_among(&["inrange"])?;
        self.arguments(is_constant, |parser| {
            let ty = parser.data_type()?;
            while parser.eat_operand_comma() {
                parser.operands(parts, 1)?;
            }
            Ok(Opcode::GetElementPointer(ty))
        })
    }

    fn instruction_opcode(&mut self, word: &str, parts: &mut Parts) -> Parsed<Option<Opcode>> {
        Ok(Some(match word {
            "call" => Opcode::Call(self.call(parts)?),
            "invoke" => self.jumping_call("invoke", "to L unwind L", parts)?,
            "callbr" => self.jumping_call("callbr", "to L L*", parts)?,
            "load" | "store" => {
                let is_atomic = self.eat_word("atomic");
                parts.flags |= self.flags();
                if word == "store" {
                    self.operands(parts, 2)?;
                    return Ok(Some(Opcode::Store(self.access(is_atomic)?)));
                }
                parts.stated = Some(self.data_type()?);
                self.expect(b',')?;
                self.operands(parts, 1)?;
                Opcode::Load(self.access(is_atomic)?)
            }
            "alloca" => self.alloca(parts)?,
            "br" if self.word() == "label" => Opcode::Branch(self.label()?),
            "br" => {
                self.operands(parts, 1)?;
                let mut target = || self.expect(b',').and_then(|()| self.label());
                Opcode::BranchIf([target()?, target()?])
            }
            "switch" => self.switch(parts)?,
            "ret" => {
                if !self.eat_void() {
                    self.operands(parts, 1)?;
                }
                Opcode::Return
            }
            "unreachable" => Opcode::Unreachable,
            "phi" => self.phi(parts)?,
            "extractvalue" => Opcode::ExtractValue(self.operands_and_indices(parts, 1)?),
            "insertvalue" => Opcode::InsertValue(self.operands_and_indices(parts, 2)?),
            "fence" => Opcode::Fence(self.atomicity()?),
            "atomicrmw" => {
                let operator = self.keyword(AtomicOperator::from_keyword, "an atomic operation")?;
                self.operands(parts, 2)?;
                Opcode::AtomicUpdate(operator, self.access(true)?)
            }
            "cmpxchg" => {
                self.operands(parts, 3)?;
                let atomicity = Some(self.atomicity()?);
                let failure = self.keyword(Ordering::from_keyword, "an ordering")?;
                Opcode::CompareExchange {
                    access: Access { atomicity, align: self.align_clause()? },
                    failure,
                }
            }
            _ if let Some(opcode) = self.pure_opcode(word, parts, false)? => opcode,
            _ => {
                let foreign = self.foreign_instruction(word, parts)?;
                return Ok(foreign.map(|(pieces, ends_block)| Opcode::Foreign {
                    pieces: pieces.into(),
                    ends_block,
                }));
            }
        }))
    }

    /// Takes `void`, unless it begins the type of a function pointer.
    fn eat_void(&mut self) -> bool {
        self.advance_if(self.word() == "void" && self.peek().kind != Kind::Punctuation(b'('))
    }

    fn atomicity(&mut self) -> Parsed<Atomicity> {
        let scope =
            self.eat_word("syncscope").then(|| self.parenthesised(Self::string)).transpose()?;
        Ok(Atomicity { scope, ordering: self.keyword(Ordering::from_keyword, "an ordering")? })
    }

    fn access(&mut self, is_atomic: bool) -> Parsed<Access> {
        Ok(Access {
            atomicity: is_atomic.then(|| self.atomicity()).transpose()?,
            align: self.align_clause()?,
        })
    }

    fn alloca(&mut self, parts: &mut Parts) -> Parsed<Opcode> {
        let ty = self.data_type()?;
        if self.eat_operand_comma() {
            self.operands(parts, 1)?;
        }
        let align = self.align_clause()?;
        let address_space =
            if self.eat_clause("addrspace") { self.parenthesised(Self::space_number)? } else { 0 };
        parts.stated = Some(self.module.types.pointer(address_space));
        Ok(Opcode::Alloca { ty, align })
    }

    fn switch(&mut self, parts: &mut Parts) -> Parsed<Opcode> {
        self.operands(parts, 1)?;
        self.expect(b',')?;
        let default = self.label()?;
        let mut targets = Vec::new();
        self.expect(b'[')?;
        while !self.eat(b']') {
            self.operands(parts, 1)?;
            self.expect(b',')?;
            targets.push(self.label()?);
        }
        Ok(Opcode::Switch { default, targets: targets.into() })
    }

    fn phi(&mut self, parts: &mut Parts) -> Parsed<Opcode> {
        let ty = *parts.stated.insert(self.data_type()?);
        let mut predecessors = Vec::new();
        while if predecessors.is_empty() { self.at(b'[') } else { self.eat_operand_comma() } {
            self.expect(b'[')?;
            parts.operands.push(self.value(ty)?);
            self.expect(b',')?;
            predecessors.push(self.block()?);
            self.expect(b']')?;
        }
        Ok(Opcode::Phi(predecessors.into()))
    }

    fn operands_and_indices(&mut self, parts: &mut Parts, count: usize) -> Parsed<Box<[u32]>> {
        self.operands(parts, count)?;
        std::iter::from_fn(|| self.eat_operand_comma().then(|| self.number())).collect()
    }

    fn jumping_call(
        &mut self,
        name: &'static str,
        grammar: &str,
        parts: &mut Parts,
    ) -> Parsed<Opcode> {
        let mut call = self.call(parts)?;
        let mut targets = Vec::new();
        self.follow(grammar, parts, &mut targets)?;
        call.jump = Some((name, targets.into()));
        Ok(Opcode::Call(call))
    }

    fn call(&mut self, parts: &mut Parts) -> Parsed<Box<Call>> {
        let mut interface = self.interface_prefix()?;
        let address_space = self.address_space()?.unwrap_or(self.code_space);
        let written = self.ty()?;
        let pointer = self.module.types.pointer(address_space);
        let span = self.span();
        let callee = self.callee(pointer)?;
        parts.operands.push(callee);
        let mut parameters = SmallVec::<[Type; 8]>::new();
        let mut forwards_arguments = false;
        if self.is_debug(callee) && self.module.types[written] == TypeKind::Void {
            self.parenthesised_text()?;
        } else {
            self.expect(b'(')?;
            forwards_arguments = self.parameter_list(|parser| {
                let ty = parser.ty()?;
                interface.parameter_attributes.push(parser.attributes(AttributePosition::Value)?);
                parts.operands.push(parser.argument(ty)?);
                parameters.push(ty);
                Ok(())
            })?;
        }
        interface.function_attributes = self.attributes(AttributePosition::Function)?;
        let bundles = if self.eat(b'[') {
            self.collect(b']', |parser| parser.bundle(parts))?
        } else {
            Vec::new()
        };
        let function_type = match self.module.types[written] {
            TypeKind::Function { .. } => written,
            _ => self.module.types.intern(TypeKind::Function {
                result: written,
                parameters: parameters[..].into(),
                variadic: false,
            }),
        };
        let name = self.module.global(callee).and_then(|global| self.module.globals[global].name);
        let intrinsic = name.filter(|&name| self.module.symbols[name].starts_with("llvm."));
        self.intrinsic_calls.extend(intrinsic.map(|name| (name, function_type, span)));
        Ok(Box::new(Call {
            function_type,
            tail: None,
            interface,
            bundles,
            jump: None,
            forwards_arguments,
        }))
    }

    fn callee(&mut self, pointer: Type) -> Parsed<Value> {
        if !self.eat_word("asm") {
            return self.value(pointer);
        }
        let assembly = self.inline_assembly()?;
        Ok(Value::Constant(self.module.constant(pointer, ConstantKind::InlineAssembly(assembly))))
    }

    pub(super) fn argument(&mut self, ty: Type) -> Parsed<Value> {
        let kind = match self.module.types[ty] {
            TypeKind::Label => ConstantKind::Foreign([Piece::Block(self.block()?)].into()),
            TypeKind::Metadata if self.at_node() => ConstantKind::Metadata(self.metadata()?),
            // A local that is passed as metadata keeps its own type.
            TypeKind::Metadata => match self.ty().and_then(|ty| self.argument(ty))? {
                Value::Constant(constant) => ConstantKind::Metadata(Metadata::Constant(constant)),
                local => return Ok(local),
            },
            _ => return self.value(ty),
        };
        Ok(Value::Constant(self.module.constant(ty, kind)))
    }

    fn bundle(&mut self, parts: &mut Parts) -> Parsed<(crate::tree::Symbol, usize)> {
        let tag = self.string()?;
        self.expect(b'(')?;
        let values = self.collect(b')', |parser| parser.ty().and_then(|ty| parser.argument(ty)))?;
        parts.operands.extend_from_slice(&values);
        Ok((tag, values.len()))
    }
}
