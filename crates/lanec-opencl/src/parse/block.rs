//! Block literals, and the variables that they capture.
//!
//! OpenCL lets a block variable hold only the block that initialises it, so every call of a block
//! is direct.

use lanec_ir::AddressSpace;
use lanec_source::{Span, TokenKind};
use lanec_syntax::{Name, Parse};

use super::declarator::Declarator;
use super::record::Member;
use super::{OpenFunction, Parser};
use crate::program::{Initializer, Kind, NodeId, Storage, Variable, VariableId};
use crate::types::{Record, Signature, Ty, TypeKind, UINT, VOID};

impl Parser<'_> {
    /// `"^" (type? parameters | type)? compound-statement`
    pub(super) fn block_literal(&mut self) -> Parse<NodeId> {
        let start = self.cursor.advance().span;
        self.require_version_2(start, "blocks")?;
        let (result, parameters) = match self.cursor.kind() {
            TokenKind::OpenBrace => (None, Vec::new()),
            TokenKind::OpenParen => (None, self.parameters()?.0),
            _ => {
                let specifiers = self.specifiers()?;
                let Declarator { ty, parameters, .. } = self.declarator(&specifiers)?;
                match self.program.types.kind(ty) {
                    TypeKind::Function(signature) => {
                        (Some(self.program.types.signatures[signature].result), parameters)
                    }
                    _ => (Some(ty.unqualified()), parameters),
                }
            }
        };
        let owner = self.open_functions.last().map_or("", |open| self.text(open.name));
        let name = format!("__{owner}_block_{}", self.program.functions.len());
        let name = Name { symbol: self.cursor.context.names.intern(&name), span: start };
        let (definition, open) = self.function_body(
            OpenFunction { name: name.symbol, result, ..OpenFunction::default() },
            &parameters,
        )?;
        let parameters = parameters.iter().map(|parameter| parameter.ty.unqualified()).collect();
        let signature = self.program.types.signature(Signature {
            result: open.result.unwrap_or(VOID),
            parameters,
            is_variadic: false,
        });

        let span = self.cursor.span_from(start);
        let captures = self.captures(name, &open.captures, span)?;
        let function = self.new_function(name, signature);
        let data = &mut self.program.functions[function];
        (data.captures, data.definition) = (Some(captures), Some(definition));
        let ty = self.program.types.intern(TypeKind::Block(signature));
        Ok(self.node(Kind::Block(function), ty, span))
    }

    /// Makes a variable that holds a copy of each captured variable. A last word keeps it from
    /// being empty.
    fn captures(
        &mut self,
        name: Name,
        captured: &[(VariableId, VariableId)],
        span: Span,
    ) -> Parse<VariableId> {
        let (mut members, mut parts) = (Vec::new(), Vec::new());
        for (&(outer, _), index) in captured.iter().zip(0..) {
            let object = self.variable_node(outer, span)?;
            parts.push((index, Initializer::Value(self.read(object)?)));
            members.push((self.program[outer].name.symbol, self.program[outer].ty.unqualified()));
        }
        let members =
            members.into_iter().chain([(lanec_source::Symbol::EMPTY, UINT)]).map(|(name, ty)| {
                let name = Name { symbol: name, span };
                let layout = self.complete_layout(ty, span)?;
                Ok(Member { name, ty, layout, is_packed: false, alignment: None })
            });
        let members = members.collect::<Parse<Vec<Member>>>()?;
        let record =
            self.program.types.records.push(Record { name: name.symbol, ..Record::default() });
        self.lay_out(record, &members, None, span)?;
        let ty = self.program.types.intern(TypeKind::Record(record));
        let variable = self.new_variable(name, ty, Storage::Automatic);
        self.program.variables[variable].initializer = Some(Initializer::Parts(parts));
        Ok(variable)
    }

    /// The object that a variable's name means here, which inside a block may be a captured copy.
    pub(super) fn variable_node(&mut self, mut variable: VariableId, span: Span) -> Parse<NodeId> {
        let Variable { name, ty, storage, nesting, .. } = self.program[variable];
        if matches!(storage, Storage::Automatic | Storage::Captured(_))
            && nesting as usize != self.open_functions.len()
        {
            if let TypeKind::Array(..) | TypeKind::Image(..) | TypeKind::Pipe(..) =
                self.program.types.kind(ty)
            {
                return Err(
                    self.error(span, format!("a block cannot capture a `{}`", self.spell(ty)))
                );
            }
            variable = self.captured_copy(variable, name, ty);
        }
        Ok(self.node(
            Kind::Variable(variable, self.statement_count()),
            self.program[variable].ty,
            span,
        ))
    }

    fn captured_copy(&mut self, outer: VariableId, name: Name, ty: Ty) -> VariableId {
        let innermost = self.open_functions.len() - 1;
        let captures = &self.open_functions[innermost].captures;
        if let Some(&(_, copy)) = captures.iter().find(|pair| pair.0 == outer) {
            return copy;
        }
        let storage = Storage::Captured(captures.len() as u32);
        let copy = self.new_variable(
            name,
            Ty { is_const: true, ..ty.in_space(AddressSpace::Generic) },
            storage,
        );
        // The copy of a constant is still a constant, and the copy of a block still names a known
        // function.
        if let (true, Some(Initializer::Value(value))) =
            (ty.is_const, &self.program[outer].initializer)
        {
            self.program.variables[copy].initializer = Some(Initializer::Value(*value));
        }
        self.open_functions[innermost].captures.push((outer, copy));
        copy
    }
}
