//! Functions, their blocks and their local names.

use lanec_source::Span;

use super::attribute::AttributePosition;
use super::{Kind, Name, Parsed, Parser, Scope, fail};
use crate::tree::{
    Attachments, Block, BlockData, Function, GlobalKind, Instruction, Local, LocalData, Opcode,
    Type, TypeKind, UnnamedAddress, Value,
};

/// The function being read.
#[derive(Default)]
pub(super) struct Body {
    pub function: Function,
    pub result: Option<Type>,
    locals: Scope<Local>,
    blocks: Scope<Block>,
    next_number: u32,
}

impl Body {
    /// Gives the finished function, and keeps the name tables' memory for the next one.
    fn finish(&mut self) -> Function {
        self.locals.clear();
        self.blocks.clear();
        (self.result, self.next_number) = (None, 0);
        std::mem::take(&mut self.function)
    }
}

impl Parser<'_> {
    pub(super) fn function(&mut self) -> Parsed<()> {
        let is_definition = self.advance().text == "define";
        let mut attachments = Attachments::new();
        while !is_definition && self.token.kind == Kind::Metadata {
            self.attachment(&mut attachments)?;
        }
        let mut data = self.global_prefix()?;
        let mut interface = self.interface_prefix()?;
        let result = self.ty()?;
        let span = self.span();
        let name = self.new_global_name("the function's name")?;
        self.expect(b'(')?;
        let mut parameters = Vec::new();
        let variadic = self.parameter_list(|parser| {
            let ty = parser.ty()?;
            parameters.push(ty);
            interface.parameter_attributes.push(parser.attributes(AttributePosition::Value)?);
            let span = parser.span();
            let name = parser.optional_name(Kind::Local)?;
            parser
                .define_local(name, span, ty)
                .map(|local| parser.body.function.parameters.push(local))
        })?;
        data.ty = self.module.types.intern(TypeKind::Function {
            result,
            parameters: parameters.into(),
            variadic,
        });
        data.unnamed_address = self.eat_keyword(UnnamedAddress::from_keyword);
        data.address_space = self.address_space()?.unwrap_or(self.code_space);
        interface.function_attributes = self.attributes(AttributePosition::Function)?;
        // An alignment among the attributes is the function's own.
        while self.placement(name, &mut data)? {
            let more = self.attributes(AttributePosition::Function)?;
            interface.function_attributes = self.joined(interface.function_attributes, more);
        }
        self.function_trailer(&mut data.trailer)?;
        if is_definition {
            while self.token.kind == Kind::Metadata {
                self.attachment(&mut attachments)?;
            }
            self.body.result = Some(result);
            self.blocks()?;
        }
        data.attachments = attachments;
        data.kind = GlobalKind::Function(Function { interface, ..self.body.finish() });
        self.define_global(name, span, data)
    }

    fn blocks(&mut self) -> Parsed<()> {
        self.expect(b'{')?;
        loop {
            let span = self.span();
            let name = self.optional_name(Kind::Label)?;
            let name = self.claim(name, span)?;
            let Body { function, blocks, .. } = &mut self.body;
            let block = blocks.define(name, span, || function.blocks.push(BlockData::default()))?;
            function.layout.push(block);
            while !self
                .instructions
                .last()
                .is_some_and(|last| last.operation.opcode.is_terminator())
            {
                if let Some(instruction) = self.instruction()? {
                    self.instructions.push(instruction);
                }
            }
            let mut instructions = Vec::with_capacity(self.instructions.len());
            instructions.append(&mut self.instructions);
            self.body.function.blocks[block] = BlockData { name: name.symbol(), instructions };
            while self.word() == "uselistorder" {
                self.skip_use_list_order()?;
            }
            if self.eat(b'}') {
                self.body.locals.check_defined("value")?;
                return self.body.blocks.check_defined("block");
            }
        }
    }

    /// Gives `None` for an instruction that only holds debug information.
    fn instruction(&mut self) -> Parsed<Option<Instruction>> {
        if self.advance_if(self.token.kind == Kind::Hash && self.token.text.starts_with("dbg_")) {
            return self.parenthesised_text().map(|_| None);
        }
        let first = self.span();
        let name = self.optional_name(Kind::Local)?;
        if name.is_some() {
            self.expect(b'=')?;
        }
        let (operation, ty) = self.operation()?;
        let span = self.span_from(first);
        let result = match (&self.module.types[ty], name) {
            (TypeKind::Void, None) => None,
            (TypeKind::Void, Some(_)) => {
                return fail(first, "this instruction gives no value to name");
            }
            _ => Some(self.define_local(name, first, ty)?),
        };
        let mut attachments = Attachments::new();
        while self.eat(b',') {
            self.attachment(&mut attachments)?;
        }
        let is_debug = result.is_none()
            && matches!(operation.opcode, Opcode::Call(_))
            && self.is_debug(operation.operands[0]);
        Ok((!is_debug).then_some(Instruction { result, operation, attachments, span }))
    }

    pub(super) fn is_debug(&self, callee: Value) -> bool {
        self.module
            .global(callee)
            .is_some_and(|global| self.module.name_of(global).starts_with("llvm.dbg."))
    }

    fn optional_name(&mut self, kind: Kind) -> Parsed<Option<Name>> {
        (self.token.kind == kind).then(|| self.name(kind, "a name")).transpose()
    }

    /// Reserves a value's name. An unnamed value takes the next number, and explicit numbers must
    /// increase.
    fn claim(&mut self, name: Option<Name>, span: Span) -> Parsed<Name> {
        let next = self.body.next_number;
        let name = name.filter(|&name| !self.is_blank(name)).unwrap_or(Name::Number(next));
        match name {
            Name::Number(number) if number < next => {
                return fail(span, format!("expected number {next} or higher"));
            }
            Name::Number(number) => self.body.next_number = number.saturating_add(1),
            Name::Text(_) => {}
        }
        Ok(name)
    }

    fn define_local(&mut self, name: Option<Name>, span: Span, ty: Type) -> Parsed<Local> {
        let name = self.claim(name, span)?;
        let Body { function, locals, .. } = &mut self.body;
        let local = locals
            .define(name, span, || function.locals.push(LocalData { name: name.symbol(), ty }))?;
        let used_as = std::mem::replace(&mut function.locals[local].ty, ty);
        self.check_type(ty, used_as, span).map(|()| local)
    }

    pub(super) fn value(&mut self, ty: Type) -> Parsed<Value> {
        // Inside a constant, `depth` is not zero.
        if self.token.kind != Kind::Local || self.depth > 0 {
            return self.constant(ty).map(Value::Constant);
        }
        let span = self.span();
        let name = self.name(Kind::Local, "a value")?;
        let Body { function, locals, .. } = &mut self.body;
        let local = locals
            .refer(name, span, || function.locals.push(LocalData { name: name.symbol(), ty }));
        self.check_type(self.body.function.locals[local].ty, ty, span).map(|()| Value::Local(local))
    }

    pub(super) fn block(&mut self) -> Parsed<Block> {
        let span = self.span();
        let name = self.name(Kind::Local, "a block")?;
        let Body { function, blocks, .. } = &mut self.body;
        let block = blocks.refer(name, span, || function.blocks.push(BlockData::default()));
        Ok(block)
    }

    pub(super) fn label(&mut self) -> Parsed<Block> {
        self.expect_word("label")?;
        let span = self.span();
        let block = self.block()?;
        if self.body.function.layout.first() == Some(&block) {
            return fail(span, "nothing may branch to the entry block");
        }
        Ok(block)
    }
}
