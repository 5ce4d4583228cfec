//! Declares the source's files, types, scopes and variables for `debug_info`, each at its first use.

use cranelift_entity::SecondaryMap;
use lanec_ir::{
    DebugInfo, InlinedCall, NumberKind, PartPath, Site, SourceScopeKind, SourceShape, SourceType,
    SourceVariable, Type, VariablePart, VariableRole,
};
use lanec_source::{DebugPosition, DebugSources, Span};
use rustc_hash::FxHashMap;
use spirv::{Capability, Op, SourceLanguage};

use super::{Shader, Variable};
use crate::writer::{Id, Version, Words, pieces_of_text};

/// The numbers of the instructions.
#[derive(Clone, Copy)]
pub(super) enum Code {
    CompilationUnit = 1,
    TypeBasic = 2,
    TypeArray = 5,
    TypeVector = 6,
    TypeFunction = 8,
    TypeComposite = 10,
    TypeMember = 11,
    GlobalVariable = 18,
    Function = 20,
    LexicalBlock = 21,
    Scope = 23,
    InlinedAt = 25,
    LocalVariable = 26,
    Declare = 28,
    Value = 29,
    Expression = 31,
    Source = 35,
    FunctionDefinition = 101,
    SourceContinued = 102,
    Line = 103,
    NoLine = 104,
    EntryPoint = 107,
}

const IS_PUBLIC: u32 = 3;
const IS_LOCAL: u32 = 4;
const IS_DEFINITION: u32 = 8;
const STRUCTURE_TAG: u32 = 1;

pub(super) struct Declarations<'w, 'm> {
    pub(super) writer: &'w mut Shader<'m>,
    pub(super) info: &'m DebugInfo,
    pub(super) sources: &'m DebugSources<'m>,
    /// The expression that takes a value as it is.
    pub(super) plain_expression: Id,
    set: Id,
    void: Id,
    unit: Id,
    files: Vec<Id>,
    numbers: FxHashMap<u32, Id>,
    types: SecondaryMap<SourceType, Id>,
    signatures: FxHashMap<Words, Id>,
    scopes: SecondaryMap<Site, Id>,
    calls: SecondaryMap<InlinedCall, Id>,
    variables: FxHashMap<(SourceVariable, Site, PartPath), Id>,
}

impl<'w, 'm> Declarations<'w, 'm> {
    pub(super) fn new(
        writer: &'w mut Shader<'m>,
        info: &'m DebugInfo,
        sources: &'m DebugSources<'m>,
    ) -> Self {
        if writer.version < Version(6) {
            writer.declare_extension("SPV_KHR_non_semantic_info");
        }
        let mut declarations = Declarations {
            set: writer.import("NonSemantic.Shader.DebugInfo.100"),
            void: writer.ty(Type::VOID),
            writer,
            info,
            sources,
            plain_expression: 0,
            unit: 0,
            files: Vec::new(),
            numbers: FxHashMap::default(),
            types: SecondaryMap::new(),
            signatures: FxHashMap::default(),
            scopes: SecondaryMap::new(),
            calls: SecondaryMap::new(),
            variables: FxHashMap::default(),
        };
        declarations.declare_files();
        let [version, dwarf, language] =
            [1, 4, SourceLanguage::HLSL as u32].map(|it| declarations.number(it));
        let unit = [version, dwarf, declarations.files[0], language];
        declarations.unit = declarations.declare(Code::CompilationUnit, &unit);
        declarations.plain_expression = declarations.declare(Code::Expression, &[]);
        declarations.declare_globals();
        declarations
    }

    fn declare(&mut self, code: Code, operands: &[Id]) -> Id {
        let id = self.writer.new_id();
        let start = [self.void, id, self.set, code as u32];
        self.writer.sections.declarations.push_parts(Op::ExtInst, &start, operands);
        id
    }

    pub(super) fn in_code(&mut self, code: Code, operands: &[Id]) {
        let start = [self.void, self.writer.new_id(), self.set, code as u32];
        self.writer.sections.functions.push_parts(Op::ExtInst, &start, operands);
    }

    pub(super) fn number(&mut self, number: u32) -> Id {
        *self.numbers.entry(number).or_insert_with(|| self.writer.word(number))
    }

    fn bits(&mut self, bits: u64) -> Id {
        self.number(bits.try_into().unwrap_or(u32::MAX))
    }

    /// Whether a constant of this type would need no capability that the code does without.
    pub(super) fn has_type(&self, ty: Type) -> bool {
        let capability = match self.writer.module.types.component_type(ty) {
            Type::I8 => Capability::Int8,
            Type::I16 => Capability::Int16,
            Type::I64 => Capability::Int64,
            Type::F16 => Capability::Float16,
            Type::F64 => Capability::Float64,
            _ => return true,
        };
        self.writer.has(capability)
    }

    fn declare_files(&mut self) {
        let has_text = self.writer.flavour.options.debug.has_text;
        for file in &self.sources.files {
            let mut pieces = file.text.filter(|_| has_text).into_iter().flat_map(pieces_of_text);
            let mut operands = Words::from_slice(&[self.writer.string(&file.path)]);
            operands.extend(pieces.next().map(|first| self.writer.distinct_string(&first)));
            let source = self.declare(Code::Source, &operands);
            self.files.push(source);
            for piece in pieces {
                let text = self.writer.distinct_string(&piece);
                self.declare(Code::SourceContinued, &[text]);
            }
        }
    }

    fn declare_globals(&mut self) {
        for &(global, ty) in &self.info.globals {
            let variable = self.writer.flavour.variables.get(&Variable::Global(global));
            let Some(&variable) = variable else { continue };
            let data = &self.writer.module.globals[global];
            let name = self.writer.string(&data.name);
            let [source, line, column] = self.place_of(data.span);
            let ty = self.ty(ty);
            let flags = self.number(IS_DEFINITION);
            let operands = [name, ty, source, line, column, self.unit, name, variable, flags];
            self.declare(Code::GlobalVariable, &operands);
        }
    }

    pub(super) fn entry_point(&mut self, function: Id) {
        let producer = self.writer.string(concat!("lanec ", env!("CARGO_PKG_VERSION")));
        let arguments = self.writer.flavour.options.debug.mapped_arguments();
        let arguments =
            lanec_options::debug::command_line(&arguments).collect::<Vec<_>>().join(" ");
        let arguments = pieces_of_text(&arguments).next().unwrap_or_default();
        let arguments = self.writer.string(&arguments);
        self.declare(Code::EntryPoint, &[function, self.unit, producer, arguments]);
    }

    /// The source, the line and the column.
    pub(super) fn place(&mut self, position: DebugPosition) -> [Id; 3] {
        [self.files[position.file], self.number(position.line), self.number(position.column)]
    }

    fn place_of(&mut self, span: Span) -> [Id; 3] {
        let first = DebugPosition { file: 0, line: 1, column: 1 };
        self.place(self.sources.position(span).unwrap_or(first))
    }

    /// The indices that lead from a variable to a part of it.
    pub(super) fn path(&self, part: VariablePart) -> Option<PartPath> {
        let whole = self.info.stored_type(part.variable);
        self.writer.module.types.path_to(whole, part.offset.into(), part.ty)
    }

    fn ty(&mut self, ty: SourceType) -> Id {
        if self.types[ty] == 0 {
            self.types[ty] = self.declare_type(ty);
        }
        self.types[ty]
    }

    fn declare_type(&mut self, ty: SourceType) -> Id {
        let data = &self.info.types[ty];
        match data.shape {
            SourceShape::Scalar(kind) => {
                let encoding = match kind {
                    NumberKind::Bool => 2,
                    NumberKind::Float => 3,
                    NumberKind::Signed => 4,
                    NumberKind::Unsigned => 6,
                };
                let name = self.writer.string(&data.name);
                let operands = [name, self.bits(data.bits), self.number(encoding), self.number(0)];
                self.declare(Code::TypeBasic, &operands)
            }
            SourceShape::Vector { component, count: count @ ..=4 } => {
                let operands = [self.ty(component), self.number(count)];
                self.declare(Code::TypeVector, &operands)
            }
            // A matrix is shown as HLSL indexes it. SPIR-V's own matrices are indexed by column.
            SourceShape::Vector { component: part, count }
            | SourceShape::Matrix { row: part, count }
            | SourceShape::Array { element: part, count } => {
                let operands = [self.ty(part), self.number(count)];
                self.declare(Code::TypeArray, &operands)
            }
            SourceShape::Struct { ref members, .. } => self.composite(ty, members),
            SourceShape::Pointer { .. } | SourceShape::Opaque => self.composite(ty, &[]),
        }
    }

    fn composite(&mut self, ty: SourceType, members: &[lanec_ir::SourceMember]) -> Id {
        let data = &self.info.types[ty];
        let name = self.writer.string(&data.name);
        let [source, line, column] =
            self.place_of(members.first().map_or(Span::NONE, |it| it.span));
        let [tag, flags] = [STRUCTURE_TAG, IS_PUBLIC].map(|it| self.number(it));
        let size = self.bits(data.bits);
        let mut operands = vec![name, tag, source, line, column, self.unit, name, size, flags];
        for member in members {
            let name = self.writer.string(&member.name);
            let ty = self.ty(member.ty);
            let [source, line, column] = self.place_of(member.span);
            let [offset, size] =
                [member.bit_offset, self.info.types[member.ty].bits].map(|it| self.bits(it));
            let fields = [name, ty, source, line, column, offset, size, flags];
            operands.push(self.declare(Code::TypeMember, &fields));
        }
        self.declare(Code::TypeComposite, &operands)
    }

    pub(super) fn scope(&mut self, site: Site) -> Id {
        if self.scopes[site] != 0 {
            return self.scopes[site];
        }
        let info = self.info;
        let scope = &info.scopes[info.sites[site].scope];
        let [source, line, column] = self.place_of(scope.span);
        self.scopes[site] = match &scope.kind {
            SourceScopeKind::Block { .. } => {
                let parent = info.sites[site].outer.map_or(self.unit, |outer| self.scope(outer));
                self.declare(Code::LexicalBlock, &[source, line, column, parent])
            }
            SourceScopeKind::Function { name, result, parameters } => {
                let name = self.writer.string(name);
                let flags = self.number(IS_PUBLIC);
                let result = result.map_or(self.void, |result| self.ty(result));
                let mut signature = Words::from_slice(&[flags, result]);
                signature.extend(parameters.iter().map(|&parameter| self.ty(parameter)));
                let known = self.signatures.get(&signature).copied();
                let ty = known.unwrap_or_else(|| self.declare(Code::TypeFunction, &signature));
                self.signatures.insert(signature, ty);
                let operands = [name, ty, source, line, column, self.unit, name, flags, line];
                self.declare(Code::Function, &operands)
            }
        };
        self.scopes[site]
    }

    pub(super) fn inlined_at(&mut self, call: InlinedCall) -> Id {
        if self.calls[call] == 0 {
            let data = self.info.calls[call];
            let [_, line, _] = self.place_of(data.span);
            let mut operands = Words::from_slice(&[line, self.scope(data.caller)]);
            operands.extend(self.info.sites[data.caller].call.map(|outer| self.inlined_at(outer)));
            self.calls[call] = self.declare(Code::InlinedAt, &operands);
        }
        self.calls[call]
    }

    /// A variable, or the part of it at the end of a path. RenderDoc 1.24 confuses lists of indices
    /// that differ in length, so a nested part becomes a variable with a name such as `lights[2]`.
    pub(super) fn variable(
        &mut self,
        variable: SourceVariable,
        site: Site,
        path: &[(Type, u32)],
    ) -> Id {
        let key = (variable, site, PartPath::from_slice(path));
        if let Some(&known) = self.variables.get(&key) {
            return known;
        }
        let data = &self.info.variables[variable];
        let mut name = data.name.clone();
        let mut ty = data.ty;
        for &(_, index) in path {
            let (suffix, part) = self.info.part(ty, index);
            name += &suffix;
            ty = part;
        }
        let name = self.writer.string(&name);
        let ty = self.ty(ty);
        let [source, line, column] = self.place_of(data.span);
        let scope = self.scope(site);
        let flags = self.number(IS_LOCAL);
        let mut operands = Words::from_slice(&[name, ty, source, line, column, scope, flags]);
        if let (VariableRole::Parameter(position), []) = (data.role, path) {
            operands.push(self.number(position));
        }
        let id = self.declare(Code::LocalVariable, &operands);
        self.variables.insert(key, id);
        id
    }
}
