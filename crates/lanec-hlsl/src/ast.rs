//! HLSL's syntax tree: what was written, with no name resolved and no type checked.
//!
//! Nodes are `Copy`. Index the [`TranslationUnit`] with any handle or list to reach what it refers
//! to.

use cranelift_entity::entity_impl;
use lanec_ir::Major;
use lanec_source::{Span, Symbol, TokenKind};
use lanec_syntax::{Arena, Language, Pool, Tree, index_by_handle};
pub(crate) use lanec_syntax::{ExprId, List, Name, StmtId};

pub(crate) use crate::Version;
pub(crate) use crate::types::NumericShape;

#[derive(Clone, Default)]
pub(crate) struct TranslationUnit {
    /// The declarations outside all namespaces, in order, from the checkpoint on if there is one.
    pub items: List<DeclId>,
    /// How many expressions and declarations have been parsed since the checkpoint.
    pub new_counts: [usize; 2],
    pub tree: Tree<Hlsl>,
    pub decls: Arena<DeclId, Decl>,
    pub types: Arena<TypeId, Type>,
    pub decl_lists: Pool<DeclId>,
    pub type_lists: Pool<TypeId>,
    pub segments: Pool<PathSegment>,
    pub template_arguments: Pool<TemplateArgument>,
    pub template_parameters: Pool<TemplateParameter>,
    pub enumerators: Pool<Enumerator>,
    pub attributes: Pool<Attribute>,
    pub annotations: Pool<Annotation>,
    pub name_lists: Pool<Name>,
}

impl TranslationUnit {
    /// Freezes each arena and pool, and gives the total of [`Arena::freeze`].
    pub(crate) fn freeze(&mut self) -> usize {
        self.tree.freeze()
            + self.decls.freeze()
            + self.types.freeze()
            + self.decl_lists.freeze()
            + self.type_lists.freeze()
            + self.segments.freeze()
            + self.template_arguments.freeze()
            + self.template_parameters.freeze()
            + self.enumerators.freeze()
            + self.attributes.freeze()
            + self.annotations.freeze()
            + self.name_lists.freeze()
    }
}

index_by_handle!([] TranslationUnit {
    ExprId => tree: Expr,
    StmtId => tree: Stmt,
    DeclId => decls: Decl,
    TypeId => types: Type,
    List<ExprId> => tree: [ExprId],
    List<StmtId> => tree: [StmtId],
    List<u8> => tree: [u8],
    List<DeclId> => decl_lists: [DeclId],
    List<TypeId> => type_lists: [TypeId],
    List<PathSegment> => segments: [PathSegment],
    List<TemplateArgument> => template_arguments: [TemplateArgument],
    List<TemplateParameter> => template_parameters: [TemplateParameter],
    List<Enumerator> => enumerators: [Enumerator],
    List<Attribute> => attributes: [Attribute],
    List<Annotation> => annotations: [Annotation],
    List<Name> => name_lists: [Name],
});

/// HLSL's additions to the shared tree of expressions and statements.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hlsl;

impl Language for Hlsl {
    type Type = TypeId;
    /// One for each declarator, after the struct or enum that the declaration defines, if any.
    type Declaration = List<DeclId>;
    type Attributes = List<Attribute>;
    type Expr = HlslExpr;
    type Stmt = HlslStmt;
}

pub(crate) type Expr = lanec_syntax::Expr<Hlsl>;
pub(crate) type ExprKind = lanec_syntax::ExprKind<Hlsl>;
pub(crate) type Stmt = lanec_syntax::Stmt<Hlsl>;
pub(crate) type StmtKind = lanec_syntax::StmtKind<Hlsl>;

/// `static_cast<T>(x)` is the shared `Cast`, and `1.xxx` the shared `Member` of a literal.
#[derive(Clone, Copy, Debug)]
pub(crate) enum HlslExpr {
    Bool(bool),
    This,
    /// A name with a qualifier or template arguments; any other is the shared `Name`. Before `(`, a
    /// path through a template parameter or a specialised template may still turn out to name a
    /// type.
    Path(Path),
    /// `base.Load<T>` or `base.Base::member`; any other is the shared `Member`.
    MemberPath {
        base: ExprId,
        path: Path,
    },
    /// `float3(a, b)`, and the same with any other type.
    Construct {
        ty: TypeId,
        arguments: List<ExprId>,
    },
    /// The variable in `if (int x = f())`, which is in scope through the statement and gives the
    /// value.
    Declare(DeclId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum HlslStmt {
    Discard,
}

/// `a::b<c>::d`. It has at least one segment, except as the qualifier of a declaration.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Path {
    /// Whether it starts with `::`.
    pub is_global: bool,
    pub segments: List<PathSegment>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PathSegment {
    /// An operator is named as in [`FunctionKind::Operator`].
    pub name: Name,
    pub arguments: Option<List<TemplateArgument>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TemplateArgument {
    Type(TypeId),
    /// A `Path` here may still turn out to name a type, if it leads through a template.
    Value(ExprId),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TypeId(u32);
entity_impl!(TypeId, "type");

#[derive(Clone, Copy, Debug)]
pub(crate) struct Type {
    pub kind: TypeKind,
    /// Every modifier written with it, those of the declaration too. An array repeats its
    /// element's.
    pub modifiers: Modifiers,
    /// What the last `#pragma pack_matrix` before it said.
    pub pack_matrix: Option<Major>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TypeKind {
    Void,
    /// `float`, `uint3`, `half4x4`, `unsigned int`.
    Numeric(Scalar, NumericShape),
    /// A declared type, a template parameter, or a built-in one such as `vector<float, 3>` or
    /// `Texture2D`.
    Named(Path),
    /// `struct S` where `S` is not yet known to be a type, which declares it as in C.
    Announced(Name),
    /// The struct or enum that this very declaration defines, as in `struct { int a; } s;`.
    Defined(DeclId),
    /// `float a[2][3]` is an array of 2 arrays of 3. `[]` has no length.
    Array {
        element: TypeId,
        length: Option<ExprId>,
    },
    /// `decltype(x)`
    Of(ExprId),
    Auto,
}

/// A scalar type by its spelling. `dword`, `uint32_t` and `unsigned int` are `Uint`, and `int32_t`
/// is `Int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Bool,
    Int,
    Uint,
    Int16,
    Uint16,
    Int64,
    Uint64,
    /// `half`, which has 16 bits only with `-enable-16bit-types`.
    Half,
    /// `float16_t`
    Float16,
    /// `float` and `float32_t`
    Float,
    /// `double` and `float64_t`
    Double,
    Min10Float,
    Min16Float,
    Min12Int,
    Min16Int,
    Min16Uint,
    Int8x4Packed,
    Uint8x4Packed,
}

bitflags::bitflags! {
    /// The words that may stand beside a type. The parser does not ask where each makes sense.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Modifiers: u64 {
        const CONST = 1 << 0;
        const STATIC = 1 << 1;
        const EXTERN = 1 << 2;
        const UNIFORM = 1 << 3;
        const GROUPSHARED = 1 << 4;
        const SHARED = 1 << 5;
        const VOLATILE = 1 << 6;
        const INLINE = 1 << 7;
        const EXPORT = 1 << 8;
        const PRECISE = 1 << 9;
        const IN = 1 << 10;
        const OUT = 1 << 11;
        const INOUT = Self::IN.bits() | Self::OUT.bits();
        const ROW_MAJOR = 1 << 12;
        const COLUMN_MAJOR = 1 << 13;
        const SNORM = 1 << 14;
        const UNORM = 1 << 15;
        const GLOBALLY_COHERENT = 1 << 16;
        const REORDER_COHERENT = 1 << 17;
        const COHERENT = Self::GLOBALLY_COHERENT.bits() | Self::REORDER_COHERENT.bits();
        const LINEAR = 1 << 18;
        const CENTROID = 1 << 19;
        const NO_INTERPOLATION = 1 << 20;
        const NO_PERSPECTIVE = 1 << 21;
        const SAMPLE = 1 << 22;
        const CENTER = 1 << 23;
        const POINT = 1 << 24;
        const LINE = 1 << 25;
        const TRIANGLE = 1 << 26;
        const LINE_ADJ = 1 << 27;
        const TRIANGLE_ADJ = 1 << 28;
        const VERTICES = 1 << 29;
        const INDICES = 1 << 30;
        const PRIMITIVES = 1 << 31;
        const PAYLOAD = 1 << 32;
        const CONSTEXPR = 1 << 33;
        const EXPLICIT = 1 << 34;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct DeclId(u32);
entity_impl!(DeclId, "decl");

#[derive(Clone, Copy, Debug)]
pub(crate) struct Decl {
    pub kind: DeclKind,
    /// This is `Symbol::EMPTY` if no namespace was written.
    pub name: Name,
    pub attributes: List<Attribute>,
    pub span: Span,
}

/// Access labels, effect annotations, state blocks and techniques are read and dropped.
#[derive(Clone, Copy, Debug)]
pub(crate) enum DeclKind {
    /// A global, local, field or parameter.
    Variable(Variable),
    Function(Function),
    Record(Record),
    Enum(Enum),
    /// `typedef` or `using name = type`.
    Alias(TypeId),
    /// `cbuffer` or `tbuffer`.
    Buffer(Buffer),
    /// `namespace a::b {}` is one namespace in another.
    Namespace(List<DeclId>),
    NamespaceAlias(Path),
    /// `using a::b;`
    Using(Path),
    UsingNamespace(Path),
    /// A template of a record, function, alias or variable, whose name this repeats. A full
    /// specialisation has no parameters. A member template defined outside its class template is
    /// one template in another.
    Template {
        parameters: List<TemplateParameter>,
        declaration: DeclId,
    },
    /// `template void f<int>();` or `template struct S<int>;`
    Instantiation(DeclId),
    StaticAssert {
        condition: ExprId,
        message: List<u8>,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub ty: TypeId,
    /// A copy of the modifiers of its type.
    pub modifiers: Modifiers,
    /// The `S::` of `int S::count = 0;`; otherwise without segments.
    pub qualifier: Path,
    /// The arguments after the name of a specialisation.
    pub specialization: Option<List<TemplateArgument>>,
    pub annotations: List<Annotation>,
    pub bit_width: Option<ExprId>,
    /// The initialiser of a variable, or the default argument of a parameter.
    pub initializer: Option<ExprId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Function {
    pub kind: FunctionKind,
    pub return_type: TypeId,
    /// A copy of the modifiers of its return type.
    pub modifiers: Modifiers,
    /// The `S::` of a method defined outside its struct; otherwise without segments.
    pub qualifier: Path,
    /// The arguments after the name of a specialisation.
    pub specialization: Option<List<TemplateArgument>>,
    /// Each parameter is a `DeclKind::Variable`.
    pub parameters: List<DeclId>,
    /// Whether `const` follows the parameters.
    pub is_const: bool,
    pub annotations: List<Annotation>,
    /// The body of a definition, which is a `StmtKind::Block`.
    pub body: Option<StmtId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FunctionKind {
    Named,
    /// An operator, told by its first token, so that `()` is `OpenParen`. The name has no spaces:
    /// `operator+=`, `operator()`, `operator[]`.
    Operator(TokenKind),
    /// `operator T()`, where `T` is the return type. The name is `operator`.
    Conversion,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    pub kind: RecordKind,
    /// The `A::` of `struct A::B {}`; otherwise without segments.
    pub qualifier: Path,
    /// The arguments after the name of a full or partial specialisation.
    pub specialization: Option<List<TemplateArgument>>,
    pub bases: List<TypeId>,
    /// `None` for `struct S;`. A nameless record among them with no declarator is followed by a
    /// nameless field.
    pub members: Option<List<DeclId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RecordKind {
    Struct,
    Class,
    Interface,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Enum {
    /// `enum class` or `enum struct`.
    pub is_scoped: bool,
    pub base: Option<TypeId>,
    /// `None` for `enum class E : int;`.
    pub enumerators: Option<List<Enumerator>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Enumerator {
    pub name: Name,
    pub value: Option<ExprId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Buffer {
    pub is_tbuffer: bool,
    pub annotations: List<Annotation>,
    pub members: List<DeclId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TemplateParameter {
    /// This is `Symbol::EMPTY` if no namespace was written.
    pub name: Name,
    /// Whether it stands for a template of types.
    pub is_template: bool,
    /// The type of a value parameter; `None` for `typename`.
    pub ty: Option<TypeId>,
    pub default: Option<TemplateArgument>,
}

/// `[name(arguments)]` or `[[namespace::name(arguments)]]`, in the letter case written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attribute {
    /// This is `Symbol::EMPTY` if no namespace was written.
    pub namespace: Symbol,
    pub name: Name,
    pub arguments: List<ExprId>,
    pub span: Span,
}

/// What follows a `:` after a declarator.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Annotation {
    pub kind: AnnotationKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum AnnotationKind {
    /// A semantic as it was written, with any index: `TEXCOORD3`.
    Semantic(Symbol),
    /// `register(ps_5_0, t3, space1)`, of which any part may be missing.
    Register { profile: Option<Symbol>, slot: Option<RegisterSlot>, space: Option<u32> },
    /// `packoffset(c2.y)` is register 2, component 1.
    PackOffset { register: u32, component: u8 },
    /// `read(caller, miss)` or `write(...)` on a field of a ray payload.
    PayloadAccess { is_write: bool, stages: List<Name> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RegisterSlot {
    /// In lower case: `b`, `c`, `i`, `s`, `t` or `u`.
    pub class: char,
    /// The register's number, to which the subscript of `t3[2]` has been added.
    pub index: u32,
}
