//! Prints a syntax tree on one line, with the parser's decisions made plain: each operator is in
//! parentheses, each type in an expression or a template argument has a `%` before it, and array
//! lengths come before their element.

use lanec_source::{Interner, Symbol};

use crate::ast::*;

pub(super) struct Outline<'a> {
    pub(super) unit: &'a TranslationUnit,
    pub(super) names: &'a Interner,
}

fn joined<T: Copy>(items: &[T], separator: &str, show: impl Fn(T) -> String) -> String {
    items.iter().map(|&item| show(item)).collect::<Vec<_>>().join(separator)
}

fn optional<T>(before: &str, item: Option<T>, show: impl Fn(T) -> String) -> String {
    item.map_or(String::new(), |item| format!("{before}{}", show(item)))
}

impl Outline<'_> {
    pub(super) fn decls(&self, list: List<DeclId>) -> String {
        joined(&self.unit[list], "; ", |id| self.decl(id))
    }

    fn text(&self, symbol: Symbol) -> String {
        self.names.resolve(symbol).to_owned()
    }

    fn decl(&self, id: DeclId) -> String {
        let Decl { kind, name, attributes, .. } = self.unit[id];
        let name = self.text(name.symbol);
        let declared = |qualifier: Path, specialization| {
            let qualifier =
                optional("", (!qualifier.segments.is_empty()).then_some(qualifier), |path| {
                    self.path(path) + "::"
                });
            format!("{qualifier}{name}{}", self.template_arguments(specialization))
        };
        let value = |before, value| optional(before, value, |value| self.expr(value));
        let text = match kind {
            DeclKind::Variable(Variable {
                ty,
                qualifier,
                specialization,
                annotations,
                bit_width,
                initializer,
                ..
            }) => {
                let rest = self.annotations(annotations)
                    + &value(" bits ", bit_width)
                    + &value(" = ", initializer);
                format!("{} {}{rest}", self.ty(ty), declared(qualifier, specialization))
            }
            DeclKind::Function(function) => format!(
                "fn {}({}){} {}{}{}",
                declared(function.qualifier, function.specialization),
                self.decls(function.parameters),
                if function.is_const { " const" } else { "" },
                self.ty(function.return_type),
                self.annotations(function.annotations),
                optional(" ", function.body, |body| self.stmt(body)),
            ),
            DeclKind::Record(Record { kind, qualifier, specialization, bases, members }) => {
                let bases = joined(&self.unit[bases], "", |base| format!(" : {}", self.ty(base)));
                let members =
                    optional(" ", members, |members| format!("{{{}}}", self.decls(members)));
                format!("{kind:?} {}{bases}{members}", declared(qualifier, specialization))
            }
            DeclKind::Enum(Enum { is_scoped, base, enumerators }) => {
                let enumerator =
                    |it: Enumerator| self.text(it.name.symbol) + &value(" = ", it.value);
                let list = optional(" ", enumerators, |list| {
                    format!("{{{}}}", joined(&self.unit[list], ", ", enumerator))
                });
                format!(
                    "enum {}{name}{}{list}",
                    if is_scoped { "class " } else { "" },
                    optional(" : ", base, |ty| self.ty(ty))
                )
            }
            DeclKind::Alias(ty) => format!("alias {name} = {}", self.ty(ty)),
            DeclKind::Buffer(Buffer { is_tbuffer, annotations, members }) => {
                format!(
                    "{}buffer {name}{} {{{}}}",
                    if is_tbuffer { 't' } else { 'c' },
                    self.annotations(annotations),
                    self.decls(members)
                )
            }
            DeclKind::Namespace(members) => format!("namespace {name} {{{}}}", self.decls(members)),
            DeclKind::NamespaceAlias(path) => format!("namespace {name} = {}", self.path(path)),
            DeclKind::Using(path) => format!("using {}", self.path(path)),
            DeclKind::UsingNamespace(path) => format!("using namespace {}", self.path(path)),
            DeclKind::Instantiation(declaration) => format!("instance {}", self.decl(declaration)),
            DeclKind::Template { parameters, declaration } => {
                let parameter = |it: TemplateParameter| {
                    let default =
                        optional(" = ", it.default, |default| self.template_argument(default));
                    optional("", it.ty, |ty| self.ty(ty) + " ")
                        + &self.text(it.name.symbol)
                        + &default
                };
                format!(
                    "template<{}> {}",
                    joined(&self.unit[parameters], ", ", parameter),
                    self.decl(declaration)
                )
            }
            DeclKind::StaticAssert { condition, message } => {
                format!("assert {} {}", self.expr(condition), self.string(message))
            }
        };
        self.attributes(attributes) + &text
    }

    fn attributes(&self, list: List<Attribute>) -> String {
        joined(&self.unit[list], "", |it| {
            format!(
                "[{}:{}({})] ",
                self.text(it.namespace),
                self.text(it.name.symbol),
                self.exprs(it.arguments)
            )
        })
    }

    fn annotations(&self, list: List<Annotation>) -> String {
        joined(&self.unit[list], "", |annotation| match annotation.kind {
            AnnotationKind::Semantic(name) => format!(" @{}", self.text(name)),
            AnnotationKind::Register { profile, slot, space } => {
                let slot = optional("", slot, |slot| format!("{}{}", slot.class, slot.index));
                format!(
                    " @{slot}{}{}",
                    optional("/", space, |it| it.to_string()),
                    optional(" for ", profile, |it| self.text(it))
                )
            }
            AnnotationKind::PackOffset { register, component } => {
                format!(" @{register}.{component}")
            }
            AnnotationKind::PayloadAccess { is_write, stages } => {
                format!(
                    " @{}({})",
                    if is_write { "write" } else { "read" },
                    joined(&self.unit[stages], ", ", |it| self.text(it.symbol))
                )
            }
        })
    }

    fn ty(&self, id: TypeId) -> String {
        let Type { kind, modifiers, pack_matrix, .. } = self.unit[id];
        let text = match kind {
            TypeKind::Array { element, length } => {
                return format!(
                    "[{}]{}",
                    optional("", length, |it| self.expr(it)),
                    self.ty(element)
                );
            }
            TypeKind::Numeric(scalar, NumericShape::Scalar) => format!("{scalar:?}"),
            TypeKind::Numeric(scalar, NumericShape::Vector(length)) => {
                format!("{scalar:?}:{length}")
            }
            TypeKind::Numeric(scalar, NumericShape::Matrix(rows, columns)) => {
                format!(
                    "{scalar:?}:{rows}x{columns}{}",
                    optional(":", pack_matrix, |order| format!("{order:?}Major"))
                )
            }
            TypeKind::Named(path) => self.path(path),
            TypeKind::Announced(name) => format!("announced({})", self.text(name.symbol)),
            TypeKind::Defined(definition) => {
                format!("defined({})", self.text(self.unit[definition].name.symbol))
            }
            TypeKind::Of(value) => format!("decltype({})", self.expr(value)),
            TypeKind::Void | TypeKind::Auto => format!("{kind:?}"),
        };
        modifiers.iter_names().map(|(name, _)| format!("{name} ")).collect::<String>() + &text
    }

    fn path(&self, path: Path) -> String {
        let segments = joined(&self.unit[path.segments], "::", |it| {
            self.text(it.name.symbol) + &self.template_arguments(it.arguments)
        });
        if path.is_global { format!("::{segments}") } else { segments }
    }

    fn template_arguments(&self, list: Option<List<TemplateArgument>>) -> String {
        optional("", list, |list| {
            format!("<{}>", joined(&self.unit[list], ", ", |it| self.template_argument(it)))
        })
    }

    fn template_argument(&self, argument: TemplateArgument) -> String {
        match argument {
            TemplateArgument::Type(ty) => format!("%{}", self.ty(ty)),
            TemplateArgument::Value(value) => self.expr(value),
        }
    }

    pub(super) fn stmt(&self, id: StmtId) -> String {
        let stmt = |id| self.stmt(id);
        let expr = |id| self.expr(id);
        let text = match self.unit[id].kind {
            StmtKind::Expr(value) => expr(value),
            StmtKind::Declaration(list) => format!("let {}", self.decls(list)),
            StmtKind::Block(items) => format!("{{{}}}", joined(&self.unit[items], "; ", stmt)),
            StmtKind::If { condition, then, otherwise } => {
                format!(
                    "(if {} {}{})",
                    expr(condition),
                    stmt(then),
                    optional(" else ", otherwise, stmt)
                )
            }
            StmtKind::Switch { selector, body } => {
                format!("switch {} {}", expr(selector), stmt(body))
            }
            StmtKind::While { condition, body } => {
                format!("while {} {}", expr(condition), stmt(body))
            }
            StmtKind::DoWhile { body, condition } => {
                format!("do {} while {}", stmt(body), expr(condition))
            }
            StmtKind::For { init, condition, step, body } => {
                format!(
                    "for({}|{}|{}) {}",
                    optional("", init, stmt),
                    optional("", condition, expr),
                    optional("", step, expr),
                    stmt(body)
                )
            }
            StmtKind::Case(value) => format!("case {}", expr(value)),
            StmtKind::Label(name) => format!("label {}", self.text(name.symbol)),
            StmtKind::Goto(name) => format!("goto {}", self.text(name.symbol)),
            StmtKind::Return(value) => format!("return{}", optional(" ", value, expr)),
            StmtKind::Extension(own) => format!("{own:?}"),
            plain => format!("{plain:?}"),
        };
        self.attributes(self.unit[id].attributes) + &text
    }

    fn exprs(&self, list: List<ExprId>) -> String {
        joined(&self.unit[list], ", ", |id| self.expr(id))
    }

    fn string(&self, bytes: List<u8>) -> String {
        format!("\"{}\"", self.unit[bytes].escape_ascii())
    }

    fn expr(&self, id: ExprId) -> String {
        let expr = |id| self.expr(id);
        match self.unit[id].kind {
            ExprKind::Integer(literal) => literal.value.to_string(),
            ExprKind::Float(literal) => format!("{:?}", literal.value),
            ExprKind::Char(value) => format!("char {value}"),
            ExprKind::String(bytes) => self.string(bytes),
            ExprKind::Name(name) => self.text(name),
            ExprKind::Unary { op, operand } => format!("({}{})", op.spelling(), expr(operand)),
            ExprKind::Step { op, is_postfix: true, operand } => {
                format!("({} {op:?})", expr(operand))
            }
            ExprKind::Step { op, operand, .. } => format!("({op:?} {})", expr(operand)),
            ExprKind::AddressOf(operand) => format!("(&{})", expr(operand)),
            ExprKind::Dereference(operand) => format!("(*{})", expr(operand)),
            ExprKind::Binary { op, left, right } => {
                format!("({} {} {})", expr(left), op.spelling(), expr(right))
            }
            ExprKind::Logical { op, left, right } => {
                format!("({} {op:?} {})", expr(left), expr(right))
            }
            ExprKind::Assign { op, target, value } => {
                format!("({} {}= {})", expr(target), op.map_or("", |op| op.spelling()), expr(value))
            }
            ExprKind::Conditional { condition, if_true, if_false } => {
                format!("({} ? {} : {})", expr(condition), expr(if_true), expr(if_false))
            }
            ExprKind::Comma { left, right } => format!("({}, {})", expr(left), expr(right)),
            ExprKind::Call { callee, arguments } => {
                format!("{}({})", expr(callee), self.exprs(arguments))
            }
            ExprKind::Index { base, index } => format!("{}[{}]", expr(base), expr(index)),
            ExprKind::Member { base, name } => format!("{}.{}", expr(base), self.text(name.symbol)),
            ExprKind::Cast { ty, operand } => format!("({} as %{})", expr(operand), self.ty(ty)),
            ExprKind::SizeOfType(ty) => format!("(sizeof %{})", self.ty(ty)),
            ExprKind::SizeOfExpr(operand) => format!("(sizeof {})", expr(operand)),
            ExprKind::InitializerList(elements) => format!("{{{}}}", self.exprs(elements)),
            ExprKind::Extension(HlslExpr::Path(path)) => self.path(path),
            ExprKind::Extension(HlslExpr::MemberPath { base, path }) => {
                format!("{}.{}", expr(base), self.path(path))
            }
            ExprKind::Extension(HlslExpr::Construct { ty, arguments }) => {
                format!("%{}({})", self.ty(ty), self.exprs(arguments))
            }
            ExprKind::Extension(HlslExpr::Declare(variable)) => {
                format!("(let {})", self.decl(variable))
            }
            ExprKind::Extension(plain) => format!("{plain:?}"),
        }
    }
}
