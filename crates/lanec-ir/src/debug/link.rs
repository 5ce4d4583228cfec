//! Joins the debug information of modules that are linked.

use cranelift_entity::{EntityRef, SecondaryMap};
use lanec_source::Span;

use super::{
    DebugInfo, InlinedCallData, Site, SiteData, SourceScopeKind, SourceShape, VariablePart,
};
use crate::{Global, Type};

/// How far the handles of one module's information move when it is appended to another's.
#[derive(Clone, Copy, Default)]
pub(crate) struct Displacement {
    types: usize,
    scopes: usize,
    variables: usize,
    calls: usize,
    sites: usize,
}

fn moved<Handle: EntityRef>(handle: Handle, distance: usize) -> Handle {
    Handle::new(handle.index() + distance)
}

impl Displacement {
    pub(super) fn site(self, site: Site) -> Site {
        moved(site, self.sites)
    }

    pub(super) fn part(self, part: VariablePart, types: &SecondaryMap<Type, Type>) -> VariablePart {
        let variable = moved(part.variable, self.variables);
        VariablePart { site: self.site(part.site), variable, ty: types[part.ty], ..part }
    }
}

impl DebugInfo {
    /// `types` and `global` give the linked module's handles for those of the other one.
    pub(crate) fn append(
        &mut self,
        other: &DebugInfo,
        types: &SecondaryMap<Type, Type>,
        global: impl Fn(Global) -> Global,
    ) -> Displacement {
        let by = Displacement {
            types: self.types.len(),
            scopes: self.scopes.len(),
            variables: self.variables.len(),
            calls: self.calls.len(),
            sites: self.sites.len(),
        };
        let move_type = |ty: &mut _| *ty = moved(*ty, by.types);
        for mut ty in other.types.values().cloned() {
            ty.stored = types[ty.stored];
            match &mut ty.shape {
                SourceShape::Vector { component: part, .. }
                | SourceShape::Matrix { row: part, .. }
                | SourceShape::Array { element: part, .. } => move_type(part),
                SourceShape::Struct { members, .. } => {
                    members.iter_mut().for_each(|member| move_type(&mut member.ty))
                }
                SourceShape::Pointer { pointee, .. } => pointee.iter_mut().for_each(move_type),
                SourceShape::Scalar(_) | SourceShape::Opaque => {}
            }
            self.types.push(ty);
        }
        for mut scope in other.scopes.values().cloned() {
            match &mut scope.kind {
                SourceScopeKind::Function { result, parameters, .. } => {
                    result.iter_mut().chain(parameters).for_each(move_type)
                }
                SourceScopeKind::Block { parent } => *parent = moved(*parent, by.scopes),
            }
            self.scopes.push(scope);
        }
        for mut variable in other.variables.values().cloned() {
            move_type(&mut variable.ty);
            variable.scope = moved(variable.scope, by.scopes);
            self.variables.push(variable);
        }
        for call in other.calls.values() {
            self.calls.push(InlinedCallData { caller: by.site(call.caller), ..*call });
        }
        for site in other.sites.values() {
            let scope = moved(site.scope, by.scopes);
            let call = site.call.map(|call| moved(call, by.calls));
            let outer = site.outer.map(|outer| by.site(outer));
            self.site_index.insert((scope, call), self.sites.push(SiteData { scope, call, outer }));
        }
        self.globals
            .extend(other.globals.iter().map(|&(id, ty)| (global(id), moved(ty, by.types))));
        by
    }

    pub(crate) fn spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        let members = self.types.values_mut().flat_map(|ty| match &mut ty.shape {
            SourceShape::Struct { members, .. } => &mut members[..],
            _ => &mut [],
        });
        members
            .map(|member| &mut member.span)
            .chain(self.scopes.values_mut().map(|scope| &mut scope.span))
            .chain(self.variables.values_mut().map(|variable| &mut variable.span))
            .chain(self.calls.values_mut().map(|call| &mut call.span))
    }
}
