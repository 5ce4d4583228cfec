//! Makes LLVM 3.7's nodes for the source's files, types, scopes and variables, each at its first use.
//!
//! The fields of each node are in the order of its record in `BitcodeWriter.cpp`.

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    DebugInfo, InlinedCall, NumberKind, Site, SourceScope, SourceScopeKind, SourceShape,
    SourceType, SourceVariable, VariableRole,
};
use lanec_source::{DebugPosition, DebugSources, Span};
use rustc_hash::FxHashMap;

use crate::llvm::codes::metadata as code;
use crate::llvm::{Location, Md, Module, Val};

/// DWARF's numbers, with the two tags that LLVM 3.7 adds for variables.
mod dwarf {
    pub(super) const ARRAY: u64 = 0x01;
    pub(super) const CLASS: u64 = 0x02;
    pub(super) const MEMBER: u64 = 0x0d;
    pub(super) const STRUCTURE: u64 = 0x13;
    pub(super) const TYPEDEF: u64 = 0x16;
    pub(super) const BASE_TYPE: u64 = 0x24;
    pub(super) const TEMPLATE_VALUE: u64 = 0x30;
    pub(super) const LOCAL: u64 = 0x100;
    pub(super) const PARAMETER: u64 = 0x101;
    pub(super) const BIT_PIECE: u64 = 0x9d;
    pub(super) const C_PLUS_PLUS: u64 = 4;
}

const IS_PUBLIC: u64 = 3;
const IS_PROTOTYPED: u64 = 1 << 8;
const HAS_FULL_INFORMATION: u64 = 1;

/// Makes a node of numbers and other nodes.
macro_rules! node {
    ($nodes:expr, $code:ident $(, $field:expr)* $(,)?) => {{
        let fields = vec![$(u64::from($field)),*];
        $nodes.module.md_debug(code::$code, fields)
    }};
}

const UNIQUED: bool = false;
const DISTINCT: bool = true;
const NONE: Md = Md::NULL;

/// A member of a struct, a vector or a matrix.
struct Member {
    name: String,
    ty: SourceType,
    bit_offset: u64,
    span: Span,
}

pub(super) struct Nodes<'a> {
    pub(super) module: &'a mut Module,
    pub(super) info: &'a DebugInfo,
    sources: &'a DebugSources<'a>,
    /// The function of the module that each entry point's scope stands for.
    functions: FxHashMap<SourceScope, Val>,
    files: Vec<Option<Md>>,
    types: SecondaryMap<SourceType, Option<Md>>,
    /// Each scope with the file in which it starts.
    scopes: SecondaryMap<SourceScope, Option<(Md, usize)>>,
    calls: SecondaryMap<InlinedCall, Option<Md>>,
    variables: SecondaryMap<SourceVariable, Option<Md>>,
    pieces: FxHashMap<Option<(u64, u64)>, Md>,
    subprograms: Vec<Md>,
}

impl<'a> Nodes<'a> {
    pub(super) fn new(
        module: &'a mut Module,
        info: &'a DebugInfo,
        sources: &'a DebugSources<'a>,
        functions: FxHashMap<SourceScope, Val>,
    ) -> Self {
        Nodes {
            module,
            info,
            sources,
            functions,
            files: vec![None; sources.files.len()],
            types: SecondaryMap::new(),
            scopes: SecondaryMap::new(),
            calls: SecondaryMap::new(),
            variables: SecondaryMap::new(),
            pieces: FxHashMap::default(),
            subprograms: Vec::new(),
        }
    }

    /// Lists all that has been made in a compilation unit.
    pub(super) fn finish(mut self, ir: &lanec_ir::Module) {
        let globals = self.info.globals.iter().map(|&(global, ty)| {
            let data = &ir.globals[global];
            let (file, at) = self.place(data.span);
            let name = self.module.md_string(&data.name);
            let ty = self.ty(ty);
            node!(
                self,
                GLOBAL_VARIABLE,
                UNIQUED,
                file,
                name,
                NONE,
                file,
                at.line,
                ty,
                false,
                true,
                NONE,
                NONE
            )
        });
        let globals: Vec<Md> = globals.collect();
        let globals = self.module.md_node(globals);
        let subprograms = self.module.md_node(std::mem::take(&mut self.subprograms));
        let enums = self.module.md_node([]);
        let file = self.file(0);
        let producer = self.module.md_string(concat!("lanec ", env!("CARGO_PKG_VERSION")));
        let is_optimized = !ir.is_debugged_exhaustively();
        let unit = node!(
            self,
            COMPILE_UNIT,
            DISTINCT,
            dwarf::C_PLUS_PLUS,
            file,
            producer,
            is_optimized,
            NONE,
            0_u32,
            NONE,
            HAS_FULL_INFORMATION,
            enums,
            NONE,
            subprograms,
            globals,
            NONE,
            0_u32,
        );
        self.module.name_metadata("llvm.dbg.cu", vec![unit]);
        let flags = [("Dwarf Version", 4), ("Debug Info Version", 3)].map(|(name, version)| {
            const WARN_ON_CONFLICT: u32 = 2;
            let module = &mut *self.module;
            let flag =
                [module.md_i32(WARN_ON_CONFLICT), module.md_string(name), module.md_i32(version)];
            module.md_node(flag)
        });
        self.module.name_metadata("llvm.module.flags", flags.into());
    }

    fn file(&mut self, index: usize) -> Md {
        self.files[index].unwrap_or_else(|| {
            let path = self.module.md_string(&self.sources.files[index].path);
            let file = node!(self, FILE, UNIQUED, path, NONE);
            *self.files[index].insert(file)
        })
    }

    fn place(&mut self, span: Span) -> (Md, DebugPosition) {
        let position = self.sources.position(span).unwrap_or_default();
        (self.file(position.file), position)
    }

    pub(super) fn location(&mut self, span: Span, site: Site) -> Option<Location> {
        let position = self.sources.position(span)?;
        let site = self.info.sites[site];
        let (mut scope, file) = self.scope(site.scope);
        // A location has the file of its scope.
        if file != position.file {
            let file = self.file(position.file);
            scope = node!(self, BLOCK_IN_FILE, UNIQUED, scope, file, 0_u32);
        }
        let inlined_at = site.call.map_or(NONE, |call| self.inlined_at(call));
        // LLVM keeps a column in 16 bits.
        let column = u16::try_from(position.column).unwrap_or(0);
        Some(Location { line: position.line, column, scope, inlined_at })
    }

    /// Where a variable is declared, or line 0 of its scope if the source does not declare it.
    pub(super) fn declaration(&mut self, variable: SourceVariable, site: Site) -> Location {
        self.location_or_scope(self.info.variables[variable].span, site)
    }

    fn location_or_scope(&mut self, span: Span, site: Site) -> Location {
        self.location(span, site).unwrap_or_else(|| {
            let site = self.info.sites[site];
            let inlined_at = site.call.map_or(NONE, |call| self.inlined_at(call));
            Location { line: 0, column: 0, scope: self.scope(site.scope).0, inlined_at }
        })
    }

    fn inlined_at(&mut self, call: InlinedCall) -> Md {
        self.calls[call].unwrap_or_else(|| {
            let data = self.info.calls[call];
            let at = self.location_or_scope(data.span, data.caller);
            // This one operand cannot be absent, so it is not counted from 1.
            let scope = u64::from(at.scope) - 1;
            let made = node!(self, LOCATION, DISTINCT, at.line, at.column, scope, at.inlined_at);
            *self.calls[call].insert(made)
        })
    }

    pub(super) fn scope(&mut self, scope: SourceScope) -> (Md, usize) {
        if let Some(known) = self.scopes[scope] {
            return known;
        }
        let data = &self.info.scopes[scope];
        let (file, at) = self.place(data.span);
        let made = match &data.kind {
            &SourceScopeKind::Block { parent } => {
                let parent = self.scope(parent).0;
                let column = u16::try_from(at.column).unwrap_or(0);
                node!(self, BLOCK, DISTINCT, parent, file, at.line, column)
            }
            SourceScopeKind::Function { name, result, parameters } => {
                let mut types = vec![result.map_or(NONE, |result| self.ty(result))];
                types.extend(parameters.iter().map(|&parameter| self.ty(parameter)));
                let types = self.module.md_node(types);
                let ty = node!(self, FUNCTION_TYPE, UNIQUED, 0_u32, types);
                let name = self.module.md_string(name);
                let function =
                    self.functions.get(&scope).map_or(NONE, |&it| self.module.md_value(it));
                let subprogram = node!(
                    self,
                    SUBPROGRAM,
                    DISTINCT,
                    file,
                    name,
                    NONE,
                    file,
                    at.line,
                    ty,
                    false,
                    true,
                    at.line,
                    NONE,
                    0_u32,
                    0_u32,
                    IS_PROTOTYPED,
                    false,
                    function,
                    NONE,
                    NONE,
                    NONE,
                );
                self.subprograms.push(subprogram);
                subprogram
            }
        };
        *self.scopes[scope].insert((made, at.file))
    }

    pub(super) fn variable(&mut self, variable: SourceVariable) -> Md {
        if let Some(known) = self.variables[variable] {
            return known;
        }
        let data = &self.info.variables[variable];
        let (tag, position, prefix) = match data.role {
            VariableRole::Local => (dwarf::LOCAL, 0, ""),
            VariableRole::Parameter(position) => (dwarf::PARAMETER, position, ""),
            // PIX shows a variable that is named so in every frame.
            VariableRole::Static => (dwarf::PARAMETER, 0, "global."),
        };
        let name = self.module.md_string(&format!("{prefix}{}", data.name));
        let (file, at) = self.place(data.span);
        let scope = self.scope(data.scope).0;
        let ty = self.ty(data.ty);
        let made = node!(
            self,
            LOCAL_VARIABLE,
            UNIQUED,
            tag,
            scope,
            name,
            file,
            at.line,
            ty,
            position,
            0_u32
        );
        *self.variables[variable].insert(made)
    }

    /// The expression for some bits of a variable, or for all of it.
    pub(super) fn piece(&mut self, variable: SourceVariable, offset: u64, bits: u64) -> Md {
        let is_whole = bits == self.info.types[self.info.variables[variable].ty].bits;
        let piece = (!is_whole).then_some((offset, bits));
        *self.pieces.entry(piece).or_insert_with(|| match piece {
            Some(_) => node!(self, EXPRESSION, UNIQUED, dwarf::BIT_PIECE, offset, bits),
            None => node!(self, EXPRESSION, UNIQUED),
        })
    }

    fn ty(&mut self, ty: SourceType) -> Md {
        self.types[ty].unwrap_or_else(|| {
            let made = self.make_type(ty);
            *self.types[ty].insert(made)
        })
    }

    fn make_type(&mut self, ty: SourceType) -> Md {
        let info = self.info;
        let data = &info.types[ty];
        match data.shape {
            SourceShape::Scalar(kind) => {
                let encoding: u32 = match kind {
                    NumberKind::Bool => 2,
                    NumberKind::Float => 4,
                    NumberKind::Signed => 5,
                    NumberKind::Unsigned => 7,
                };
                let name = self.module.md_string(&data.name);
                node!(
                    self,
                    BASIC_TYPE,
                    UNIQUED,
                    dwarf::BASE_TYPE,
                    name,
                    data.bits,
                    data.alignment_bits,
                    encoding
                )
            }
            SourceShape::Vector { component, count: count @ ..=4 } => {
                let names = "xyzw".chars().take(count as usize).map(String::from);
                self.numeric(ty, "vector", component, &[("element_count", count)], names)
            }
            SourceShape::Matrix { row, count: rows } => {
                let (component, columns) = match info.types[row].shape {
                    SourceShape::Vector { component, count } => (component, count),
                    _ => (row, 1),
                };
                let name = |at| format!("_{}{}", at / columns + 1, at % columns + 1);
                let counts = [("row_count", rows), ("col_count", columns)];
                self.numeric(ty, "matrix", component, &counts, (0..rows * columns).map(name))
            }
            SourceShape::Vector { component: mut element, count }
            | SourceShape::Array { mut element, count } => {
                let mut ranges = vec![node!(self, RANGE, UNIQUED, count, 0_u32)];
                while let SourceShape::Array { element: inner, count } = info.types[element].shape {
                    ranges.push(node!(self, RANGE, UNIQUED, count, 0_u32));
                    element = inner;
                }
                let ranges = self.module.md_node(ranges);
                let element = self.ty(element);
                node!(
                    self,
                    COMPOSITE_TYPE,
                    UNIQUED,
                    dwarf::ARRAY,
                    NONE,
                    NONE,
                    0_u32,
                    NONE,
                    element,
                    data.bits,
                    data.alignment_bits,
                    0_u32,
                    0_u32,
                    ranges,
                    0_u32,
                    NONE,
                    NONE,
                    NONE,
                )
            }
            SourceShape::Struct { ref members, .. } => {
                let members = members.iter().map(|it| Member {
                    name: it.name.clone(),
                    ty: it.ty,
                    bit_offset: it.bit_offset,
                    span: it.span,
                });
                self.composite(ty, dwarf::STRUCTURE, &data.name, members.collect(), NONE)
            }
            SourceShape::Pointer { .. } | SourceShape::Opaque => {
                self.composite(ty, dwarf::CLASS, &data.name, Vec::new(), NONE)
            }
        }
    }

    /// Debuggers know vectors and matrices as the instances of two templates.
    fn numeric(
        &mut self,
        ty: SourceType,
        template: &str,
        component: SourceType,
        counts: &[(&str, u32)],
        names: impl Iterator<Item = String>,
    ) -> Md {
        let info = self.info;
        let scalar = &info.types[component];
        let [int, element] = ["int", "element"].map(|name| self.module.md_string(name));
        let int = node!(self, BASIC_TYPE, UNIQUED, dwarf::BASE_TYPE, int, 32_u32, 32_u32, 5_u32);
        let component_node = self.ty(component);
        let mut parameters = vec![node!(self, TEMPLATE_TYPE, UNIQUED, element, component_node)];
        let mut name = format!("{template}<{}", scalar.name);
        for &(parameter, count) in counts {
            name += &format!(", {count}");
            let parameter = self.module.md_string(parameter);
            let count = self.module.md_i32(count);
            parameters.push(node!(
                self,
                TEMPLATE_VALUE,
                UNIQUED,
                dwarf::TEMPLATE_VALUE,
                parameter,
                int,
                count
            ));
        }
        let parameters = self.module.md_node(parameters);
        let member = |(name, index): (String, u64)| Member {
            name,
            ty: component,
            bit_offset: index * scalar.bits,
            span: Span::NONE,
        };
        let members = names.zip(0..).map(member).collect();
        let instance = self.composite(ty, dwarf::CLASS, &(name + ">"), members, parameters);
        let alias = self.module.md_string(&info.types[ty].name);
        let file = self.file(0);
        node!(
            self,
            DERIVED_TYPE,
            UNIQUED,
            dwarf::TYPEDEF,
            alias,
            file,
            0_u32,
            NONE,
            instance,
            0_u32,
            0_u32,
            0_u32,
            0_u32,
            NONE,
        )
    }

    fn composite(
        &mut self,
        ty: SourceType,
        tag: u64,
        name: &str,
        members: Vec<Member>,
        template_parameters: Md,
    ) -> Md {
        let types = &self.info.types;
        let (file, at) = self.place(members.first().map_or(Span::NONE, |first| first.span));
        let name = self.module.md_string(name);
        // Each member names its whole, which names it in turn. Only nodes may be named ahead.
        let whole = self.module.md_placeholder();
        let members = members.iter().map(|member| {
            let name = self.module.md_string(&member.name);
            let (file, at) = self.place(member.span);
            let data = &types[member.ty];
            let ty = self.ty(member.ty);
            node!(
                self,
                DERIVED_TYPE,
                UNIQUED,
                dwarf::MEMBER,
                name,
                file,
                at.line,
                whole,
                ty,
                data.bits,
                data.alignment_bits,
                member.bit_offset,
                IS_PUBLIC,
                NONE,
            )
        });
        let members: Vec<Md> = members.collect();
        let members = self.module.md_node(members);
        let [name, file, members, parameters] =
            [name, file, members, template_parameters].map(u64::from);
        let (bits, alignment) = (types[ty].bits, types[ty].alignment_bits.into());
        let line = at.line.into();
        let fields =
            [0, tag, name, file, line, 0, 0, bits, alignment, 0, 0, members, 0, 0, parameters, 0];
        self.module.md_define(whole, code::COMPOSITE_TYPE, fields.into());
        whole
    }
}
