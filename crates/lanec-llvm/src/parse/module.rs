//! The top level of a module, and its variables and aliases.

use std::collections::hash_map::Entry;

use lanec_source::Span;
use rustc_hash::FxHashMap;

use super::attribute::AttributePosition;
use super::{Kind, Name, Parsed, Parser, fail};
use crate::tree::{
    Global, GlobalData, GlobalKind, Linkage, Module, Symbol, TypeKind, UnnamedAddress, Variable,
    Visibility,
};

fn placeholder(module: &mut Module, name: Name) -> GlobalData {
    GlobalData::new(
        name.symbol(),
        module.types.intern(TypeKind::Void),
        GlobalKind::Variable(Variable::default()),
    )
}

fn reserve(module: &mut Module, name: Name) -> Global {
    let data = placeholder(module, name);
    module.globals.push(data)
}

impl Parser<'_> {
    pub(super) fn module(&mut self) -> Parsed<()> {
        while self.token.kind != Kind::End {
            self.top_level_entity()?;
        }
        self.check_named_types()?;
        self.declare_intrinsics();
        self.globals.check_defined("global")?;
        self.nodes.check_defined("metadata node")?;
        for &(global, address_space, span) in &self.global_uses {
            let actual = self.module.globals[global].address_space;
            if actual != address_space {
                return fail(
                    span,
                    format!("this global is in address space {actual}, not {address_space}"),
                );
            }
        }
        self.drop_debug_information();
        Ok(())
    }

    /// Declares the intrinsics that the text only calls.
    fn declare_intrinsics(&mut self) {
        let mut implied = FxHashMap::default();
        for (name, ty, span) in std::mem::take(&mut self.intrinsic_calls) {
            let declaration = GlobalData::new(None, ty, GlobalKind::Function(Default::default()));
            if self.define_global(Name::Text(name), span, declaration).is_ok() {
                implied.insert(name, (ty, self.module.order[self.module.order.len() - 1]));
            } else if let Entry::Occupied(first) = implied.entry(name)
                && first.get().0 != ty
            {
                self.module.overloaded.push(first.remove().1);
            }
        }
    }

    fn top_level_entity(&mut self) -> Parsed<()> {
        match (self.token.kind, self.word()) {
            (Kind::Local, _) => self.type_definition()?,
            (Kind::Global, _) => self.variable_or_alias()?,
            (Kind::Metadata, _) => self.metadata_definition()?,
            (_, "define" | "declare") => self.function()?,
            (_, "uselistorder" | "uselistorder_bb") => self.skip_use_list_order()?,
            (Kind::Punctuation(b'^'), _) => self.skip_summary_entry()?,
            (Kind::Comdat, _) => {
                let name = self.symbol(Kind::Comdat, "a comdat")?;
                self.expect(b'=')?;
                self.expect_word("comdat")?;
                let selection = self.symbol(Kind::Word, "a selection kind")?;
                self.module.comdats.push((name, selection));
            }
            _ if self.eat_word("attributes") => self.attribute_group()?,
            _ if self.eat_word("source_filename") => {
                self.expect(b'=')?;
                self.module.source_filename = Some(self.string()?);
            }
            _ if self.eat_word("target") => {
                let is_triple = self.eat_word("triple");
                if !is_triple {
                    self.expect_word("datalayout")?;
                }
                self.expect(b'=')?;
                let text = Some(self.string()?);
                *(if is_triple { &mut self.module.triple } else { &mut self.module.data_layout }) =
                    text;
                self.code_space = self.space_in_layout("P");
            }
            _ if self.eat_word("module") => {
                self.expect_word("asm")?;
                let line = self.string()?;
                self.module.assembly.push(line);
            }
            _ => return self.expected("a definition or declaration"),
        }
        Ok(())
    }

    pub(super) fn global_reference(&mut self) -> Parsed<Global> {
        let span = self.span();
        let name = self.name(Kind::Global, "a global")?;
        Ok(self.globals.refer(name, span, || reserve(&mut self.module, name)))
    }

    pub(super) fn is_blank(&self, name: Name) -> bool {
        name.symbol().is_some_and(|text| self.module.symbols[text].is_empty())
    }

    /// The name of a global that is being defined. `@""` takes the next number.
    pub(super) fn new_global_name(&mut self, what: &str) -> Parsed<Name> {
        let name = self.name(Kind::Global, what)?;
        let name = if self.is_blank(name) { Name::Number(self.next_global_number) } else { name };
        if let Name::Number(number) = name {
            self.next_global_number = number.saturating_add(1);
        }
        Ok(name)
    }

    pub(super) fn define_global(&mut self, name: Name, span: Span, data: GlobalData) -> Parsed<()> {
        let global = self.globals.define(name, span, || reserve(&mut self.module, name))?;
        self.module.globals[global] = GlobalData { name: name.symbol(), span, ..data };
        self.module.order.push(global);
        Ok(())
    }

    /// Parses linkage, pre-emption and visibility into a global that is otherwise blank.
    pub(super) fn global_prefix(&mut self) -> Parsed<GlobalData> {
        Ok(GlobalData {
            linkage: self.eat_keyword(Linkage::from_keyword).unwrap_or(Linkage::External),
            dso_local: !self.eat_word("dso_preemptable") && self.eat_word("dso_local"),
            visibility: self.eat_keyword(Visibility::from_keyword).unwrap_or(Visibility::Default),
            storage: self.words_among(&["dllimport", "dllexport", "thread_local"])?,
            ..placeholder(&mut self.module, Name::Number(0))
        })
    }

    /// Takes any of some words, each perhaps with an argument, and gives their text.
    pub(super) fn words_among(&mut self, words: &[&str]) -> Parsed<Option<Symbol>> {
        let start = self.token.start;
        while self.advance_if(words.contains(&self.word())) {
            if self.at(b'(') {
                self.parenthesised_text()?;
            }
        }
        let text = self.text.get(start..self.previous_end).filter(|text| !text.is_empty());
        Ok(text.map(|text| self.module.symbols.intern(text)))
    }

    /// Takes a section, comdat or alignment if one is next.
    pub(super) fn placement(&mut self, name: Name, data: &mut GlobalData) -> Parsed<bool> {
        if self.eat_word("section") {
            data.section = Some(self.string()?);
        } else if self.eat_word("partition") {
            data.partition = Some(self.string()?);
        } else if self.eat_word("align") {
            data.align = Some(self.align()?);
        } else if self.eat_word("comdat") {
            let named = self
                .at(b'(')
                .then(|| self.parenthesised(|parser| parser.symbol(Kind::Comdat, "a comdat")));
            data.comdat = named.transpose()?.or(name.symbol());
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn variable_or_alias(&mut self) -> Parsed<()> {
        let span = self.span();
        let name = self.new_global_name("a global")?;
        self.expect(b'=')?;
        let is_declaration = matches!(self.word(), "external" | "extern_weak");
        let mut data = self.global_prefix()?;
        data.unnamed_address = self.eat_keyword(UnnamedAddress::from_keyword);
        let is_alias = self.eat_word("alias");
        if is_alias || self.eat_word("ifunc") {
            data.ty = self.ty()?;
            self.expect(b',')?;
            let target = self.aliasee()?;
            let TypeKind::Pointer { address_space, .. } =
                self.module.types[self.module.constants[target].ty]
            else {
                return fail(span, "an alias must stand for a pointer");
            };
            self.variable_clauses(name, &mut data)?;
            let kind =
                if is_alias { GlobalKind::Alias(target) } else { GlobalKind::Resolved(target) };
            return self.define_global(name, span, GlobalData { address_space, kind, ..data });
        }
        data.address_space = self.address_space()?.unwrap_or(0);
        let externally_initialized = self.eat_word("externally_initialized");
        let is_constant = self.eat_word("constant");
        if !is_constant {
            self.expect_word("global")?;
        }
        data.ty = self.data_type()?;
        let initializer = (!is_declaration).then(|| self.constant(data.ty)).transpose()?;
        self.variable_clauses(name, &mut data)?;
        let attributes = self.attributes(AttributePosition::Function)?;
        data.kind = GlobalKind::Variable(Variable {
            is_constant,
            externally_initialized,
            initializer,
            attributes,
        });
        self.define_global(name, span, data)
    }

    fn variable_clauses(&mut self, name: Name, data: &mut GlobalData) -> Parsed<()> {
        while self.eat(b',') {
            if !self.placement(name, data)? && !self.variable_trailer(&mut data.trailer)? {
                self.attachment(&mut data.attachments)?;
            }
        }
        Ok(())
    }

    /// Parses the target of an alias, where a constant expression is written without its type.
    fn aliasee(&mut self) -> Parsed<crate::tree::Constant> {
        if !super::operation::is_opcode(self.word()) {
            return self.typed_constant();
        }
        let (operation, ty) = self.constant_expression()?;
        Ok(self.module.constant(ty, crate::tree::ConstantKind::Expression(operation.into())))
    }
}
