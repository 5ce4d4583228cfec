//! Debug information: what a debugger must know of the source, kept beside the code.
//!
//! The module's [`DebugInfo`] describes the source. Each function adds a [`Site`] to each
//! instruction, and [`Record`]s between its instructions that say what the variables hold. None of
//! that is an instruction or an operand, so no pass can be swayed by it, and optimised code is the
//! same with and without it.

mod link;
mod records;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use lanec_source::Span;
use rustc_hash::FxHashMap;

pub(crate) use self::link::Displacement;
pub use self::records::{FunctionDebug, Held, Record, Records, VariablePart};
use crate::{AddressSpace, Global, NumberKind, Type};

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        entity_impl!($name);
    )*};
}

handles! {
    /// A type as the source spells it.
    SourceType,
    /// A function or a block of the source.
    SourceScope,
    /// A variable or a parameter of the source.
    SourceVariable,
    /// A call whose callee has been copied into its caller.
    InlinedCall,
    /// One copy of a scope: a function that is inlined twice has two sites for each of its scopes.
    Site,
}

/// How far the code may change for a debugger's sake.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Debugging {
    /// Not at all. A variable whose value is not computed shows none.
    #[default]
    Optimized,
    /// Each statement has an instruction, and variables are computed even if nothing reads them.
    Exhaustive,
}

#[derive(Clone, Debug, Default)]
pub struct DebugInfo {
    pub debugging: Debugging,
    pub types: PrimaryMap<SourceType, SourceTypeData>,
    pub scopes: PrimaryMap<SourceScope, SourceScopeData>,
    pub variables: PrimaryMap<SourceVariable, SourceVariableData>,
    pub calls: PrimaryMap<InlinedCall, InlinedCallData>,
    pub sites: PrimaryMap<Site, SiteData>,
    /// The globals that stand for variables of the source.
    pub globals: Vec<(Global, SourceType)>,
    site_index: FxHashMap<(SourceScope, Option<InlinedCall>), Site>,
}

#[derive(Clone, Debug)]
pub struct SourceTypeData {
    pub name: String,
    /// The IR's type for its values. The offsets of [`VariablePart`]s count in this type.
    pub stored: Type,
    /// The size that a debugger gives it. In shaders that differs from the IR's.
    pub bits: u64,
    pub alignment_bits: u32,
    pub shape: SourceShape,
}

#[derive(Clone, Debug)]
pub enum SourceShape {
    Scalar(NumberKind),
    Vector {
        component: SourceType,
        count: u32,
    },
    Matrix {
        row: SourceType,
        count: u32,
    },
    Array {
        element: SourceType,
        count: u32,
    },
    Struct {
        members: Vec<SourceMember>,
        is_union: bool,
    },
    /// There is no pointee for `void`.
    Pointer {
        pointee: Option<SourceType>,
        space: AddressSpace,
    },
    /// A resource or another object, of which only the name is shown.
    Opaque,
}

#[derive(Clone, Debug)]
pub struct SourceMember {
    pub name: String,
    pub ty: SourceType,
    pub bit_offset: u64,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct SourceScopeData {
    pub span: Span,
    pub kind: SourceScopeKind,
}

#[derive(Clone, Debug)]
pub enum SourceScopeKind {
    Function { name: String, result: Option<SourceType>, parameters: Vec<SourceType> },
    Block { parent: SourceScope },
}

#[derive(Clone, Debug)]
pub struct SourceVariableData {
    pub name: String,
    pub ty: SourceType,
    pub scope: SourceScope,
    pub role: VariableRole,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableRole {
    Local,
    /// Its position, which counts from 1.
    Parameter(u32),
    /// A shader's `static` variable, which lives in the frame of a function although the source
    /// declares it outside.
    Static,
}

#[derive(Clone, Copy, Debug)]
pub struct InlinedCallData {
    pub span: Span,
    pub caller: Site,
}

#[derive(Clone, Copy, Debug)]
pub struct SiteData {
    pub scope: SourceScope,
    /// Absent in the code of the function that holds the site.
    pub call: Option<InlinedCall>,
    /// The site of a block's parent, or that from which a function was called.
    pub outer: Option<Site>,
}

/// The scopes of one function, which are numbered in the order in which they start.
#[derive(Clone, Copy, Debug)]
pub struct FunctionScopes {
    pub root: SourceScope,
    last: SourceScope,
}

impl DebugInfo {
    pub fn new(debugging: Debugging) -> DebugInfo {
        DebugInfo { debugging, ..DebugInfo::default() }
    }

    /// Adds a function with the blocks inside its body, which come in the order of their starts.
    pub fn add_function(
        &mut self,
        span: Span,
        kind: SourceScopeKind,
        blocks: &[Span],
    ) -> FunctionScopes {
        let root = self.scopes.push(SourceScopeData { span, kind });
        let last = blocks.iter().fold(root, |previous, &span| {
            let kind = SourceScopeKind::Block { parent: self.scope_around(previous, span) };
            self.scopes.push(SourceScopeData { span, kind })
        });
        FunctionScopes { root, last }
    }

    /// The innermost scope of a function that holds a span, or else the function's own.
    pub fn scope_at(&self, scopes: FunctionScopes, span: Span) -> SourceScope {
        let blocks =
            &self.scopes.values().as_slice()[scopes.root.index() + 1..=scopes.last.index()];
        let begun = blocks.partition_point(|block| block.span.start <= span.start);
        self.scope_around(SourceScope::new(scopes.root.index() + begun), span)
    }

    /// The first scope, from `innermost` outwards, that has not ended where a span starts.
    fn scope_around(&self, innermost: SourceScope, span: Span) -> SourceScope {
        let mut scope = innermost;
        while let SourceScopeData { span: block, kind: SourceScopeKind::Block { parent } } =
            self.scopes[scope]
            && block.end <= span.start
        {
            scope = parent;
        }
        scope
    }

    /// The outermost scope of the function that holds a scope.
    pub fn function_of(&self, mut scope: SourceScope) -> SourceScope {
        while let SourceScopeKind::Block { parent } = self.scopes[scope].kind {
            scope = parent;
        }
        scope
    }

    /// The site of a scope in the copy of its function that a call has made.
    pub fn site(&mut self, scope: SourceScope, call: Option<InlinedCall>) -> Site {
        if let Some(&known) = self.site_index.get(&(scope, call)) {
            return known;
        }
        let outer = match self.scopes[scope].kind {
            SourceScopeKind::Block { parent } => Some(self.site(parent, call)),
            SourceScopeKind::Function { .. } => call.map(|call| self.calls[call].caller),
        };
        let site = self.sites.push(SiteData { scope, call, outer });
        self.site_index.insert((scope, call), site);
        site
    }

    /// A site and all those around it, from the inside out.
    pub fn sites_around(&self, site: Site) -> impl Iterator<Item = Site> {
        std::iter::successors(Some(site), |&inner| self.sites[inner].outer)
    }

    /// The IR's type for the whole of a variable.
    pub fn stored_type(&self, variable: SourceVariable) -> Type {
        self.types[self.variables[variable].ty].stored
    }

    /// How the source names a member or an element after its whole, and the part's type.
    pub fn part(&self, whole: SourceType, index: u32) -> (String, SourceType) {
        match self.types[whole].shape {
            SourceShape::Struct { ref members, .. } => {
                let member = &members[index as usize];
                (format!(".{}", member.name), member.ty)
            }
            SourceShape::Vector { component: part, .. }
            | SourceShape::Matrix { row: part, .. }
            | SourceShape::Array { element: part, .. } => (format!("[{index}]"), part),
            _ => (String::new(), whole),
        }
    }

    /// All of a variable, in the copy of its function that a call has made.
    pub fn whole(&mut self, variable: SourceVariable, call: Option<InlinedCall>) -> VariablePart {
        let site = self.site(self.variables[variable].scope, call);
        VariablePart { variable, site, offset: 0, ty: self.stored_type(variable) }
    }
}

/// Moves the sites of a function's code to where a call is inlined.
pub(crate) struct Inlining {
    call: InlinedCall,
    /// The copy of each call that the callee has inlined itself.
    inner_calls: FxHashMap<InlinedCall, InlinedCall>,
}

impl Inlining {
    pub(crate) fn new(call: InlinedCall) -> Inlining {
        Inlining { call, inner_calls: FxHashMap::default() }
    }

    pub(crate) fn site(&mut self, info: &mut DebugInfo, site: Site) -> Site {
        let SiteData { scope, call, .. } = info.sites[site];
        let call = call.map_or(self.call, |inner| {
            self.inner_calls.get(&inner).copied().unwrap_or_else(|| {
                let original = info.calls[inner];
                let caller = self.site(info, original.caller);
                let copy = info.calls.push(InlinedCallData { caller, ..original });
                self.inner_calls.insert(inner, copy);
                copy
            })
        });
        info.site(scope, Some(call))
    }
}
