//! Members of a struct template that are defined outside it, as in
//! `template<class T> T S<T>::f() {}`.
//!
//! For each instance, the definition's parameters are bound and the rest is declared as it would be
//! for a plain struct. So methods, static variables, nested types and member templates need no
//! rules of their own.

use super::Checker;
use super::template::{Instance, Pattern, TemplateId};
use crate::ast::{self, DeclId, DeclKind, Path};

impl Checker<'_> {
    /// The `S::` before a declaration's name, within any lists of template parameters.
    pub(super) fn qualifier_of(&self, declaration: DeclId) -> Path {
        match self.unit[declaration].kind {
            DeclKind::Template { declaration, .. } => self.qualifier_of(declaration),
            DeclKind::Function(ast::Function { qualifier, .. })
            | DeclKind::Record(ast::Record { qualifier, .. })
            | DeclKind::Variable(ast::Variable { qualifier, .. }) => qualifier,
            _ => Path::default(),
        }
    }

    /// The position in a pattern's qualifier of the struct template that its parameters belong to.
    pub(super) fn generic_segment(&self, pattern: Pattern) -> Option<usize> {
        self.unit[self.qualifier_of(pattern.declaration).segments].iter().position(|segment| {
            segment.arguments.is_some_and(|written| self.mention_parameters(pattern, written))
        })
    }

    pub(super) fn declare_outside_member(&mut self, pattern: Pattern, position: usize) {
        let qualifier = self.qualifier_of(pattern.declaration);
        let segments = &self.unit[qualifier.segments];
        let Some(scope) = self.qualifier_scope(qualifier.is_global, &segments[..position]) else {
            return;
        };
        let name = segments[position].name;
        let found = self.lookup_qualified(scope, name.symbol, |_| true);
        let Some(template) = found.and_then(|entity| self.template_of(entity)) else {
            return self
                .error(name.span, format!("`{}` is not a template", self.text(name.symbol)));
        };
        self.templates[template].outside_definitions.push(pattern);
        for instance in self.templates[template].defined_structs.clone() {
            self.instantiate(name.span, |this| this.define_member(template, pattern, &instance));
        }
    }

    /// Gives a new instance the definitions so far, and keeps it for those to come.
    pub(super) fn define_outside_members(&mut self, template: TemplateId, instance: Instance) {
        self.templates[template].defined_structs.push(instance.clone());
        for pattern in self.templates[template].outside_definitions.clone() {
            self.define_member(template, pattern, &instance);
        }
    }

    /// Does nothing if the definition is for another specialisation than the instance's.
    fn define_member(&mut self, template: TemplateId, pattern: Pattern, instance: &Instance) {
        let segments = &self.unit[self.qualifier_of(pattern.declaration).segments];
        let written =
            self.generic_segment(pattern).and_then(|position| segments[position].arguments);
        if pattern.parameters.len() == instance.bound.len()
            && self.substituted(template, pattern, written, &instance.bound).as_ref()
                == Some(&instance.arguments)
        {
            let scope = self.bind(pattern, &instance.bound);
            self.in_scope(scope, |this| this.declaration(pattern.declaration, &mut Vec::new()));
        }
    }
}
