//! Makes the nodes for the source's files, types, scopes and variables, each at its first use:
//! <https://llvm.org/docs/LangRef.html#specialized-metadata-nodes>.
//!
//! Sizes and offsets come from the IR's types, since those are what lies in memory here.

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    AddressSpace, DebugInfo, Global, InlinedCall, Module, NumberKind, Site, SourceScope,
    SourceScopeKind, SourceShape, SourceType, SourceVariable, Type, VariableRole,
};
use lanec_source::{DebugPosition, DebugSources, Span};
use rustc_hash::FxHashMap;

use crate::tree::{self, Field, Metadata, Node, NodeData, Specialized};
use crate::write::Dialect;

type Fields = Vec<(&'static str, Field)>;

macro_rules! fields {
    ($($name:literal: $value:expr),* $(,)?) => { vec![$(($name, Field::from($value))),*] };
}

pub(super) struct Nodes<'m> {
    pub(super) info: &'m DebugInfo,
    module: &'m Module,
    sources: &'m DebugSources<'m>,
    dialect: &'m dyn Dialect,
    unit: Node,
    files: Vec<Option<Node>>,
    types: SecondaryMap<SourceType, Option<Node>>,
    /// The variables of each function, those of its blocks included.
    declared: SecondaryMap<SourceScope, Vec<SourceVariable>>,
    expressions: FxHashMap<Fields, Node>,
    code: CodeNodes,
}

/// The nodes that belong to a subprogram.
#[derive(Default)]
struct CodeNodes {
    /// Each scope with the file in which it starts.
    scopes: SecondaryMap<SourceScope, Option<(Node, usize)>>,
    is_attached: SecondaryMap<SourceScope, bool>,
    calls: SecondaryMap<InlinedCall, Option<Node>>,
    variables: SecondaryMap<SourceVariable, Option<Node>>,
    locations: FxHashMap<(Option<DebugPosition>, Site), Node>,
}

fn specialized(distinct: bool, kind: &'static str, fields: Fields) -> NodeData {
    NodeData { distinct, specialized: Some(Specialized { kind, fields }), operands: Vec::new() }
}

fn node(tree: &mut tree::Module, kind: &'static str, fields: Fields) -> Node {
    tree.nodes.push(specialized(false, kind, fields))
}

fn tuple(tree: &mut tree::Module, nodes: impl IntoIterator<Item = Option<Node>>) -> Node {
    let operands = nodes.into_iter().map(|it| it.map_or(Metadata::Null, Metadata::Node)).collect();
    tree.nodes.push(NodeData { operands, ..NodeData::default() })
}

impl<'m> Nodes<'m> {
    pub(super) fn new(
        tree: &mut tree::Module,
        module: &'m Module,
        sources: &'m DebugSources<'m>,
        dialect: &'m dyn Dialect,
    ) -> Option<Self> {
        let info = module.debug.as_deref()?;
        let mut declared = SecondaryMap::<SourceScope, Vec<SourceVariable>>::new();
        for (variable, data) in &info.variables {
            declared[info.function_of(data.scope)].push(variable);
        }
        Some(Nodes {
            info,
            module,
            sources,
            dialect,
            unit: tree.nodes.push(NodeData::default()),
            files: vec![None; sources.files.len()],
            types: SecondaryMap::new(),
            declared,
            expressions: FxHashMap::default(),
            code: CodeNodes::default(),
        })
    }

    /// Defines the compilation unit, with those of the source's globals that have been written.
    pub(super) fn finish(
        mut self,
        tree: &mut tree::Module,
        written: impl Fn(Global) -> Option<tree::Global>,
    ) -> Node {
        let mut globals = Vec::new();
        for &(global, ty) in &self.info.globals {
            let Some(variable) = written(global) else { continue };
            let node = self.global(tree, global, ty);
            let kind = tree.symbols.intern("dbg");
            tree.globals[variable].attachments.push(tree::Attachment { kind, node });
            globals.push(Some(node));
        }
        let is_shader = self.module.opencl_version.is_none();
        let fields = fields! {
            "language": if is_shader { "DW_LANG_C_plus_plus" } else { "DW_LANG_OpenCL" },
            "file": self.file(tree, 0),
            "producer": tree.symbols.intern(concat!("lanec ", env!("CARGO_PKG_VERSION"))),
            "isOptimized": !self.module.is_debugged_exhaustively(),
            "emissionKind": "FullDebug",
            "globals": tuple(tree, globals),
            "nameTableKind": "None",
        };
        tree.nodes[self.unit] = specialized(true, "DICompileUnit", fields);
        self.unit
    }

    fn global(&mut self, tree: &mut tree::Module, global: Global, ty: SourceType) -> Node {
        let data = &self.module.globals[global];
        let (file, at) = self.place(tree, data.span);
        let fields = fields! {
            "name": tree.symbols.intern(&data.name),
            "scope": self.unit,
            "file": file,
            "line": at.line,
            "type": self.ty(tree, ty),
            "isLocal": self.module.global_linkage[global] == lanec_ir::Linkage::Internal,
            "isDefinition": true,
        };
        let variable = tree.nodes.push(specialized(true, "DIGlobalVariable", fields));
        let space = match data.kind {
            lanec_ir::GlobalKind::Variable { space, .. } => Some(space),
            _ => None,
        };
        let expression = self.expression(tree, self.address_in(space));
        node(tree, "DIGlobalVariableExpression", fields! { "var": variable, "expr": expression })
    }

    /// The number of a space whose addresses mean nothing without it.
    fn narrow_space(&self, space: AddressSpace) -> Option<u32> {
        self.dialect.space_number(space).filter(|_| self.dialect.is_narrow(space))
    }

    /// The steps of an expression that say in which space an address lies, as clang writes them.
    pub(super) fn address_in(&self, space: Option<AddressSpace>) -> Vec<Field> {
        let number = space.and_then(|space| self.narrow_space(space));
        number.map_or_else(Vec::new, |number| {
            vec!["DW_OP_constu".into(), number.into(), "DW_OP_swap".into(), "DW_OP_xderef".into()]
        })
    }

    pub(super) fn expression(&mut self, tree: &mut tree::Module, steps: Vec<Field>) -> Node {
        let fields = steps.into_iter().map(|step| ("", step)).collect();
        let make = |fields: &Fields| node(tree, "DIExpression", fields.clone());
        *self.expressions.entry(fields).or_insert_with_key(make)
    }

    fn file(&mut self, tree: &mut tree::Module, index: usize) -> Node {
        *self.files[index].get_or_insert_with(|| {
            let fields = fields! {
                "filename": tree.symbols.intern(&self.sources.files[index].path),
                "directory": tree.symbols.intern(""),
            };
            node(tree, "DIFile", fields)
        })
    }

    fn place(&mut self, tree: &mut tree::Module, span: Span) -> (Node, DebugPosition) {
        let position = self.sources.position(span).unwrap_or_default();
        (self.file(tree, position.file), position)
    }

    /// What has no place in the source gets line 0 of its scope.
    pub(super) fn location(&mut self, tree: &mut tree::Module, span: Span, site: Site) -> Node {
        let key = (self.sources.position(span), site);
        self.code.locations.get(&key).copied().unwrap_or_else(|| {
            let fields = self.location_fields(tree, key.0, site);
            *self.code.locations.entry(key).or_insert(node(tree, "DILocation", fields))
        })
    }

    fn location_fields(
        &mut self,
        tree: &mut tree::Module,
        position: Option<DebugPosition>,
        site: Site,
    ) -> Fields {
        let site = self.info.sites[site];
        let (mut scope, file) = self.scope(tree, site.scope);
        let at = position.unwrap_or(DebugPosition { file, ..DebugPosition::default() });
        // A location has the file of its scope.
        if file != at.file {
            let file = self.file(tree, at.file);
            let fields = fields! { "scope": scope, "file": file, "discriminator": 0_u32 };
            scope = node(tree, "DILexicalBlockFile", fields);
        }
        let mut fields = fields! { "line": at.line, "column": short_column(at), "scope": scope };
        fields.extend(site.call.map(|call| ("inlinedAt", self.inlined_at(tree, call).into())));
        fields
    }

    fn inlined_at(&mut self, tree: &mut tree::Module, call: InlinedCall) -> Node {
        self.code.calls[call].unwrap_or_else(|| {
            let data = self.info.calls[call];
            let fields = self.location_fields(tree, self.sources.position(data.span), data.caller);
            *self.code.calls[call].insert(tree.nodes.push(specialized(true, "DILocation", fields)))
        })
    }

    /// The node that a function's definition carries. No two may carry the same, so a function that
    /// is written again starts afresh.
    pub(super) fn subprogram(&mut self, tree: &mut tree::Module, scope: SourceScope) -> Node {
        if self.code.is_attached[scope] {
            self.code = CodeNodes::default();
        }
        self.code.is_attached[scope] = true;
        self.scope(tree, scope).0
    }

    fn scope(&mut self, tree: &mut tree::Module, scope: SourceScope) -> (Node, usize) {
        if let Some(known) = self.code.scopes[scope] {
            return known;
        }
        let data = &self.info.scopes[scope];
        let (file, at) = self.place(tree, data.span);
        // A function lists its variables, which name it in turn.
        let made = tree.nodes.push(NodeData::default());
        self.code.scopes[scope] = Some((made, at.file));
        tree.nodes[made] = match &data.kind {
            &SourceScopeKind::Block { parent } => {
                let fields = fields! {
                    "scope": self.scope(tree, parent).0,
                    "file": file,
                    "line": at.line,
                    "column": short_column(at),
                };
                specialized(true, "DILexicalBlock", fields)
            }
            SourceScopeKind::Function { name, result, parameters } => {
                let types = [*result].into_iter().chain(parameters.iter().copied().map(Some));
                let types: Vec<_> = types.map(|ty| Some(self.ty(tree, ty?))).collect();
                let types = tuple(tree, types);
                let variables = self.declared[scope].clone().into_iter();
                let variables: Vec<_> = variables.map(|it| Some(self.variable(tree, it))).collect();
                let fields = fields! {
                    "name": tree.symbols.intern(name),
                    "scope": file,
                    "file": file,
                    "line": at.line,
                    "type": node(tree, "DISubroutineType", fields! { "types": types }),
                    "scopeLine": at.line,
                    "flags": "DIFlagPrototyped",
                    "spFlags": "DISPFlagDefinition",
                    "unit": self.unit,
                    "retainedNodes": tuple(tree, variables),
                };
                specialized(true, "DISubprogram", fields)
            }
        };
        (made, at.file)
    }

    pub(super) fn variable(&mut self, tree: &mut tree::Module, variable: SourceVariable) -> Node {
        let data = &self.info.variables[variable];
        let scope = self.scope(tree, data.scope).0;
        self.code.variables[variable].unwrap_or_else(|| {
            let (file, at) = self.place(tree, data.span);
            let mut fields = fields! {
                "name": tree.symbols.intern(&data.name),
                "scope": scope,
                "file": file,
                "line": at.line,
                "type": self.ty(tree, data.ty),
            };
            if let VariableRole::Parameter(position) = data.role {
                fields.extend(u16::try_from(position).map(|_| ("arg", position.into())));
            }
            // Two variables that one macro declares may be alike in all of this.
            let made = tree.nodes.push(specialized(true, "DILocalVariable", fields));
            *self.code.variables[variable].insert(made)
        })
    }

    /// The bits that a value of the type takes, without any padding after it.
    pub(super) fn bits(&self, ty: Type) -> u64 {
        let types = &self.module.types;
        let is_narrow = types.space(ty).is_some_and(|space| self.dialect.is_narrow(space));
        if is_narrow { 32 } else { 8 * types.size(ty) as u64 }
    }

    /// The size that a debugger is told.
    pub(super) fn source_bits(&self, ty: SourceType) -> u64 {
        let data = &self.info.types[ty];
        match data.shape {
            SourceShape::Pointer { .. } => self.bits(data.stored),
            _ => 8 * self.module.types.padded_size(data.stored) as u64,
        }
    }

    fn ty(&mut self, tree: &mut tree::Module, ty: SourceType) -> Node {
        let mut pending = Vec::new();
        let node = self.reserve_type(tree, ty, &mut pending);
        // Pointers may chain any number of structs, so this does not recurse.
        while let Some((ty, node)) = pending.pop() {
            tree.nodes[node] = self.describe_type(tree, ty, node, &mut pending);
        }
        node
    }

    fn reserve_type(
        &mut self,
        tree: &mut tree::Module,
        ty: SourceType,
        pending: &mut Vec<(SourceType, Node)>,
    ) -> Node {
        *self.types[ty].get_or_insert_with(|| {
            let node = tree.nodes.push(NodeData::default());
            pending.push((ty, node));
            node
        })
    }

    fn describe_type(
        &mut self,
        tree: &mut tree::Module,
        ty: SourceType,
        own: Node,
        pending: &mut Vec<(SourceType, Node)>,
    ) -> NodeData {
        let data = &self.info.types[ty];
        let types = &self.module.types;
        let name = tree.symbols.intern(&data.name);
        let size = self.source_bits(ty);
        let (kind, fields) = match data.shape {
            SourceShape::Scalar(kind) => {
                let encoding = match kind {
                    NumberKind::Bool => "DW_ATE_boolean",
                    NumberKind::Float => "DW_ATE_float",
                    NumberKind::Signed => "DW_ATE_signed",
                    NumberKind::Unsigned => "DW_ATE_unsigned",
                };
                ("DIBasicType", fields! { "name": name, "size": size, "encoding": encoding })
            }
            SourceShape::Vector { component: part, count }
            | SourceShape::Matrix { row: part, count }
            | SourceShape::Array { element: part, count } => {
                let range = node(tree, "DISubrange", fields! { "count": count });
                let mut fields = fields! {
                    "tag": "DW_TAG_array_type",
                    "baseType": self.reserve_type(tree, part, pending),
                    "size": size,
                    "elements": tuple(tree, [Some(range)]),
                };
                match data.shape {
                    SourceShape::Array { .. } => ("DICompositeType", fields),
                    ref named => {
                        let is_vector = matches!(named, SourceShape::Vector { .. });
                        fields.extend(is_vector.then(|| ("flags", "DIFlagVector".into())));
                        let base = node(tree, "DICompositeType", fields);
                        let tag = "DW_TAG_typedef";
                        ("DIDerivedType", fields! { "tag": tag, "name": name, "baseType": base })
                    }
                }
            }
            SourceShape::Struct { ref members, is_union } => {
                let is_mirrored =
                    !is_union && types.part_count(data.stored) == Some(members.len() as u32);
                let members = members.iter().zip(0..).map(|(member, index)| {
                    let placed = || 8 * types.placed_part(data.stored, index).0 as u64;
                    let fields = fields! {
                        "tag": "DW_TAG_member",
                        "name": tree.symbols.intern(&member.name),
                        "scope": own,
                        "baseType": self.reserve_type(tree, member.ty, pending),
                        "size": self.source_bits(member.ty),
                        "offset": if is_mirrored { placed() } else { member.bit_offset },
                    };
                    Some(node(tree, "DIDerivedType", fields))
                });
                let members: Vec<_> = members.collect();
                let fields = fields! {
                    "tag": if is_union { "DW_TAG_union_type" } else { "DW_TAG_structure_type" },
                    "name": name,
                    "size": size,
                    "elements": tuple(tree, members),
                };
                return specialized(true, "DICompositeType", fields);
            }
            SourceShape::Pointer { pointee, space } => {
                let base = pointee.map(|pointee| self.reserve_type(tree, pointee, pending));
                let mut fields = fields! {
                    "tag": "DW_TAG_pointer_type",
                    "baseType": base.map_or("null".into(), Field::Node),
                    "size": size,
                };
                fields.extend(self.narrow_space(space).map(|it| ("dwarfAddressSpace", it.into())));
                ("DIDerivedType", fields)
            }
            SourceShape::Opaque => {
                let tag = "DW_TAG_structure_type";
                ("DICompositeType", fields! { "tag": tag, "name": name, "size": size })
            }
        };
        specialized(false, kind, fields)
    }
}

/// LLVM keeps a column in 16 bits.
fn short_column(position: DebugPosition) -> u32 {
    u16::try_from(position.column).map_or(0, u32::from)
}
