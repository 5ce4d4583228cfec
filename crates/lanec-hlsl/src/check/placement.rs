//! Modifiers, annotations and attributes that stand where they have no effect. Each draws a
//! warning, unless it cannot matter there.

use lanec_source::{Diagnostic, Span};

use super::Checker;
use crate::ast::{self, AnnotationKind, Attribute, Decl, DeclId, List, Modifiers};
use crate::types::Ty;

/// What a variable's declaration declares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Site {
    /// A global that the application or the pipeline provides.
    Bound,
    Static,
    /// A `groupshared` variable.
    Shared,
    Local,
    Parameter,
    Field,
    Result,
}

/// The sites where each `vk::` attribute of a variable has an effect.
fn sites_of(attribute: &str) -> Option<&'static [Site]> {
    match attribute {
        "binding"
        | "counter_binding"
        | "input_attachment_index"
        | "image_format"
        | "constant_id"
        | "combinedImageSampler"
        | "push_constant"
        | "shader_record_ext"
        | "shader_record_nv" => Some(&[Site::Bound]),
        "location" | "index" | "builtin" => Some(&[Site::Parameter, Site::Field, Site::Result]),
        "ext_decorate" | "ext_decorate_id" | "ext_decorate_string" => {
            Some(&[Site::Bound, Site::Shared, Site::Parameter, Site::Field, Site::Result])
        }
        "ext_instruction" | "ext_type_def" => Some(&[Site::Result]),
        "ext_reference" | "ext_literal" => Some(&[Site::Parameter]),
        "offset" => Some(&[Site::Bound, Site::Field]),
        _ => None,
    }
}

impl Checker<'_> {
    #[inline]
    pub(super) fn check_placement(
        &mut self,
        site: Site,
        declaration: &Decl,
        written: &ast::Variable,
        ty: Ty,
    ) {
        let span = declaration.name.span;
        // Nothing else can see a function's own variables change.
        if written.modifiers.contains(Modifiers::VOLATILE)
            && !matches!(site, Site::Local | Site::Parameter)
        {
            let warning = self.ignored(span, "`volatile`");
            self.report(
                warning.with_help("order accesses with barriers, atomics or `globallycoherent`"),
            );
        }
        if written.modifiers.intersects(Modifiers::COHERENT) && !self.holds_writable_resource(ty) {
            self.report_misplaced_coherence(span);
        }
        if written.modifiers.contains(Modifiers::EXPORT) {
            self.report(self.ignored(span, "`export`"));
        }
        for annotation in &self.unit[written.annotations] {
            let what = match annotation.kind {
                AnnotationKind::Register { .. } if site != Site::Bound => "`register`",
                AnnotationKind::PackOffset { .. } if !matches!(site, Site::Bound | Site::Field) => {
                    "`packoffset`"
                }
                AnnotationKind::PayloadAccess { .. } if site != Site::Field => {
                    self.error(annotation.span, "only a payload's field has access qualifiers");
                    continue;
                }
                _ => continue,
            };
            self.report(self.ignored(annotation.span, what));
        }
        self.check_vulkan_placement(site, declaration.attributes);
    }

    pub(super) fn check_function_placement(
        &mut self,
        declaration: DeclId,
        written: &ast::Function,
        result: Ty,
    ) {
        let Decl { name, attributes, .. } = self.unit[declaration];
        if written.modifiers.intersects(Modifiers::COHERENT)
            && !self.holds_writable_resource(result)
        {
            self.report_misplaced_coherence(name.span);
        }
        self.check_vulkan_placement(Site::Result, attributes);
    }

    pub(super) fn check_alias_placement(&mut self, declaration: &Decl, aliased: ast::TypeId) {
        let carried = Modifiers::CONST
            | Modifiers::COHERENT
            | Modifiers::ROW_MAJOR
            | Modifiers::COLUMN_MAJOR
            | Modifiers::UNORM
            | Modifiers::SNORM;
        if !carried.contains(self.unit[aliased].modifiers) {
            let message =
                "a type's name does not carry storage, direction, interpolation or `precise`";
            let warning = Diagnostic::warning("ignored-attributes", declaration.name.span, message);
            self.report(warning.with_help("write such a modifier on each variable"));
        }
    }

    pub(super) fn ignore_attributes(&mut self, attributes: List<Attribute>) {
        self.unit[attributes].iter().for_each(|attribute| self.other_attribute(attribute));
    }

    fn check_vulkan_placement(&mut self, site: Site, attributes: List<Attribute>) {
        for attribute in &self.unit[attributes] {
            let name = self.text(attribute.name.symbol);
            if self.is_vulkan_attribute(attribute)
                && sites_of(name).is_some_and(|sites| !sites.contains(&site))
            {
                self.report(self.ignored(attribute.span, &format!("the attribute `vk::{name}`")));
            }
        }
    }

    fn report_misplaced_coherence(&mut self, span: Span) {
        let message =
            "only a resource that shaders write can be `globallycoherent` or `reordercoherent`";
        self.report(Diagnostic::error_by_default("misplaced-coherence", span, message));
    }

    /// A struct is given the benefit of the doubt.
    fn holds_writable_resource(&self, ty: Ty) -> bool {
        let types = &self.program.types;
        let innermost = self.program.types.innermost(ty).0;
        match types.object(innermost) {
            Some(object) => object.kind.is_writable(),
            None => innermost == Ty::Error || types.contents(innermost).objects > 0,
        }
    }

    #[cold]
    pub(super) fn ignored(&self, span: Span, what: &str) -> Diagnostic {
        Diagnostic::warning("ignored-attributes", span, format!("{what} is ignored here"))
    }
}
