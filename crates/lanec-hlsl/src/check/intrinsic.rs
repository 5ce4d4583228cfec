//! Calls of intrinsics: fits the arguments to a row's signature.

use lanec_ir::Dimension;
use lanec_source::{Diagnostic, Span};
use smallvec::SmallVec;

use super::Checker;
use super::call::Arguments;
use super::overload::Candidate;
use super::template::Argument;
use crate::ast::PathSegment;
use crate::intrinsics::{Element, Form, Intrinsic, Kinds, METHODS, Parameter, Passing, Size};
use crate::tree::{Effect, ExprId, ExprKind, Role, Storage};
use crate::types::{Kind, Numeric, NumericShape, Object, ObjectKind, TextureKind, Ty};

/// A row with what it is called on.
struct Attempt<'c> {
    row: &'static Intrinsic,
    parameters: &'c [Parameter],
    object: Option<Object>,
    explicit: Option<&'c [Argument]>,
    arguments: &'c [ExprId],
}

/// What a call's arguments decide about a signature.
#[derive(Clone, Copy)]
struct Binding {
    kind: Kind,
    shape: NumericShape,
    chosen: Ty,
    element: Ty,
}

/// The position of the argument at fault, if one is, and what is wrong.
type Mismatch = (Option<usize>, String);
type Types = SmallVec<[Ty; 8]>;

impl Checker<'_> {
    /// Checks a call of a built-in method. The first of `arguments` is the object.
    #[inline(never)]
    pub(super) fn method_call(
        &mut self,
        PathSegment { name, arguments: written }: PathSegment,
        arguments: &[ExprId],
        span: Span,
    ) -> ExprId {
        let Some(explicit) =
            self.template_arguments(written).filter(|_| !self.any_poisoned(arguments))
        else {
            return self.poison(span);
        };
        if self.text(name.symbol) == "Get"
            && let Some(record) = self.node_record_of(arguments, span)
        {
            return record;
        }
        let ty = self.type_of(arguments[0]);
        let text = self.context.names.resolve(name.symbol);
        let object = self.program.types.object(ty);
        if let (Some(Object { kind: ObjectKind::Pointer, element, .. }), "Get", 1) =
            (object, text, arguments.len())
        {
            return if self.require_complete(element, span) {
                self.add(ExprKind::Contents(arguments[0]), element, span)
            } else {
                self.poison(span)
            };
        }
        let accepts = |row: &&Intrinsic| object.is_some_and(|object| row.receiver.accepts(object));
        let rows = self
            .method_rows
            .entry(name.symbol)
            .or_insert_with(|| METHODS.iter().filter(|row| row.name == text).collect());
        let candidates: SmallVec<[Candidate; 4]> =
            rows.iter().copied().filter(accepts).map(Candidate::Intrinsic).collect();
        if candidates.is_empty() {
            let error = Diagnostic::error(
                name.span,
                format!("{} has no method named `{text}`", self.quote(ty)),
            );
            self.report(
                error.with_suggestion(text, METHODS.iter().filter(accepts).map(|row| row.name)),
            );
            return self.poison(span);
        }
        if text == "Store"
            && let Some(transposed) = self.transposed_for_store(&explicit, arguments, span)
        {
            let arguments = [arguments[0], arguments[1], transposed];
            return self.intrinsic_call(&candidates, None, &arguments, span);
        }
        self.intrinsic_call(&candidates, written.map(|_| &explicit[..]), arguments, span)
    }

    pub(super) fn intrinsic_call(
        &mut self,
        candidates: &[Candidate],
        explicit: Option<&[Argument]>,
        arguments: &[ExprId],
        span: Span,
    ) -> ExprId {
        let mut mismatch: Option<(&str, Mismatch)> = None;
        for candidate in candidates {
            let Candidate::Intrinsic(row) = *candidate else { continue };
            let object = arguments
                .first()
                .filter(|_| row.is_method())
                .and_then(|&object| self.program.types.object(self.type_of(object)));
            let attempt =
                Attempt { row, parameters: &row.parameters(object), object, explicit, arguments };
            match self.fit(&attempt) {
                Ok((types, result)) => return self.apply(&attempt, &types, result, span),
                Err(found)
                    if mismatch
                        .as_ref()
                        .is_none_or(|(_, known)| known.0.is_none() && found.0.is_some()) =>
                {
                    mismatch = Some((row.name, found))
                }
                Err(_) => {}
            }
        }
        let (name, (position, complaint)) = mismatch.unwrap_or_default();
        self.invalid(
            position.map_or(span, |position| self.span_of(arguments[position])),
            format!("`{name}` {complaint}"),
        )
    }

    /// The type that each argument must have, and the result's.
    fn fit(&mut self, attempt: &Attempt) -> Result<(Types, Ty), Mismatch> {
        let &Attempt { row, parameters, arguments, .. } = attempt;
        let is_variadic = parameters.last().is_some_and(|last| last.form == Form::Rest);
        let required = parameters.iter().take_while(|parameter| !parameter.is_optional).count();
        if arguments.len() < required || arguments.len() > parameters.len() && !is_variadic {
            return Err((
                None,
                format!(
                    "does not take {} arguments",
                    arguments.len() - usize::from(row.is_method())
                ),
            ));
        }
        let kind = self.generic_kind(attempt)?;
        let shape = self.generic_shape(attempt)?;
        let chosen = self.chosen_type(attempt)?;
        let binding = Binding {
            kind,
            shape,
            chosen,
            element: attempt.object.map_or(Ty::Void, |object| object.element),
        };
        let mut types = Types::new();
        for (position, &argument) in arguments.iter().enumerate() {
            let parameter = parameters[position.min(parameters.len() - 1)];
            let given = self.type_of(argument);
            let wanted = self.type_of_form(parameter.form, binding, given);
            let wanted = wanted.map_err(|wanted| {
                (Some(position), format!("takes {wanted} here, not {}", self.quote(given)))
            })?;
            let fits = match parameter.passing {
                Passing::In => self.converts_implicitly(given, wanted),
                Passing::Out => self.converts_implicitly(wanted, given),
                Passing::Reference => {
                    given == wanted
                        || wanted
                            .numeric()
                            .is_some_and(|wanted| given == Ty::vector(wanted.kind, 1))
                }
            };
            if !fits {
                return Err((
                    Some(position),
                    format!("takes {} here, not {}", self.quote(wanted), self.quote(given)),
                ));
            }
            types.push(wanted);
        }
        let result = self.result_type(attempt, binding, &types)?;
        Ok((types, result))
    }

    fn result_type(
        &mut self,
        attempt: &Attempt,
        binding: Binding,
        types: &[Ty],
    ) -> Result<Ty, Mismatch> {
        let shape = |position: usize| {
            types[position].numeric().map_or(NumericShape::Scalar, |number| number.shape)
        };
        match attempt.row.result() {
            Form::Product => {
                Ok(Numeric { kind: binding.kind, shape: product_shape(shape(0), shape(1)) }.into())
            }
            Form::Transposed => match shape(0) {
                NumericShape::Matrix(rows, columns) => {
                    Ok(Numeric { kind: binding.kind, shape: NumericShape::Matrix(columns, rows) }
                        .into())
                }
                _ => Err((Some(0), "takes a matrix".into())),
            },
            Form::Repointed => match self.program.types.object(types[0]) {
                Some(pointer) if pointer.kind == ObjectKind::Pointer => {
                    let number =
                        attempt.explicit.and_then(|explicit| explicit.get(1)?.value()).unwrap_or(0)
                            as u32;
                    Ok(self.program.types.object_type(Object {
                        element: binding.chosen,
                        number,
                        ..pointer
                    }))
                }
                _ => Err((Some(0), "takes a buffer pointer".into())),
            },
            form => self
                .type_of_form(form, binding, Ty::Void)
                .map_err(|wanted| (None, format!("needs {wanted}"))),
        }
    }

    /// What `chosen` stands for.
    fn chosen_type(
        &mut self,
        &Attempt { row, parameters, explicit, arguments, .. }: &Attempt,
    ) -> Result<Ty, Mismatch> {
        let deciding =
            parameters.iter().zip(arguments).find(|(parameter, _)| parameter.form == Form::Chosen);
        let chosen = match (explicit, deciding) {
            (Some(&[Argument::Type(named), ..]), _)
                if deciding.is_some() || matches!(row.result(), Form::Chosen | Form::Repointed) =>
            {
                named.ty
            }
            (Some(_), _) => return Err((None, "takes no such template arguments".into())),
            (None, Some((_, &argument))) => {
                let argument = self.concrete(argument);
                self.type_of(argument)
            }
            (None, None) => return Ok(Ty::UINT),
        };
        let types = &self.program.types;
        let is_storable = types.contents(chosen).objects == 0
            || row.name == "select"
                && types.object(chosen).is_none_or(|object| object.kind.is_resource());
        if is_storable && self.is_complete(chosen) && chosen != Ty::String {
            Ok(chosen)
        } else {
            Err((None, format!("cannot work on {}", self.quote(chosen))))
        }
    }

    /// What `T` stands for.
    fn generic_kind(
        &self,
        &Attempt { row, parameters, arguments, .. }: &Attempt,
    ) -> Result<Kind, Mismatch> {
        let generic = || {
            (0..arguments.len().min(parameters.len()))
                .filter(|&at| matches!(parameters[at].form, Form::Number(Element::Generic, _)))
        };
        let Some(first) = generic().next() else { return Ok(Kind::Uint) };
        let deciding = || {
            generic().filter(|&at| {
                at == first
                    || parameters[first].passing != Passing::Reference
                        && parameters[at].passing == Passing::In
            })
        };
        let kind_at = |at: usize| {
            self.program.types.arithmetic(self.type_of(arguments[at])).map(|number| number.kind)
        };
        let mut kind = deciding().filter_map(kind_at).reduce(Kind::common).unwrap_or(Kind::Float);
        // A function of literals is a literal again, unless it would have to run in a type it
        // lacks.
        let stays_literal = || {
            let is_constant = |&argument: &ExprId| self.scalar_of(argument).is_some();
            let has_wide_forms = matches!(row.kinds, Kinds::Any | Kinds::Numbers);
            row.is_pure()
                && (has_wide_forms || arguments.iter().all(is_constant))
                && matches!(row.result(), Form::Number(Element::Generic, Size::Common { .. }))
        };
        if kind.is_literal() && !stays_literal() {
            kind = deciding()
                .filter_map(|at| Some(self.concrete_kind(arguments[at], kind_at(at)?)))
                .fold(Kind::Bool, Kind::common);
        }
        let bits = kind.concrete().stored().bits();
        let wanted = match row.kinds {
            Kinds::Any => return Ok(kind),
            Kinds::Numbers => return Ok(if kind == Kind::Bool { Kind::Int } else { kind }),
            Kinds::Floats | Kinds::AnyFloats if kind == Kind::LiteralInt => {
                return Ok(Kind::LiteralFloat);
            }
            Kinds::Floats => {
                return Ok(if kind.is_float() && kind != Kind::Double {
                    kind
                } else {
                    Kind::Float
                });
            }
            Kinds::AnyFloats => return Ok(if kind.is_float() { kind } else { Kind::Float }),
            Kinds::Integers => {
                return Ok(if kind.is_integer() { kind.concrete() } else { Kind::Uint });
            }
            // DXC chooses the unsigned form only for that very type, or a literal with no sign.
            Kinds::Resized(32) => {
                let is_natural = kind_at(first) == Some(Kind::LiteralInt)
                    && self.scalar_of(arguments[first]).is_some_and(|it| it.signed() >= 0);
                return Ok(if kind == Kind::Uint || is_natural { Kind::Uint } else { Kind::Int });
            }
            Kinds::Resized(_) => return Ok(if kind == Kind::Uint64 { kind } else { Kind::Int64 }),
            Kinds::OfWidth(16) if kind_at(first).is_some_and(Kind::is_literal) => {
                return Ok(if kind.is_float() { Kind::Float16 } else { Kind::Uint16 });
            }
            Kinds::OfWidth(32) if kind.is_float() && kind.is_minimum_precision() => {
                return Ok(Kind::Float);
            }
            Kinds::OfWidth(width) if bits == width => {
                return Ok(if kind == Kind::Bool { Kind::Uint } else { kind });
            }
            Kinds::Atomic { floats }
                if kind.is_integer() && bits >= 32 || floats && kind == Kind::Float =>
            {
                return Ok(kind);
            }
            Kinds::Packable { signed_only }
                if kind.is_integer() && bits <= 32 && (kind.is_signed() || !signed_only) =>
            {
                return Ok(kind);
            }
            Kinds::OfWidth(width) => format!("numbers of {width} bits"),
            Kinds::Atomic { .. } => "an integer of 32 or 64 bits".into(),
            Kinds::Packable { signed_only: true } => "signed integers of 16 or 32 bits".into(),
            Kinds::Packable { .. } => "integers of 16 or 32 bits".into(),
        };
        Err((
            Some(first),
            format!("takes {wanted}, not {}", self.quote(self.type_of(arguments[first]))),
        ))
    }

    /// What `*` and `N` stand for.
    fn generic_shape(&self, attempt: &Attempt) -> Result<NumericShape, Mismatch> {
        let mut common = NumericShape::Scalar;
        for (position, (parameter, &argument)) in
            attempt.parameters.iter().zip(attempt.arguments).enumerate()
        {
            let given = self.program.types.arithmetic(self.type_of(argument));
            if let (
                Form::Number(_, Size::Common { matrices }),
                Passing::In,
                Some(Numeric { mut shape, .. }),
            ) = (parameter.form, parameter.passing, given)
            {
                if shape.is_matrix() && !matrices && (shape.rows() == 1 || shape.columns() == 1) {
                    shape = NumericShape::Vector(shape.count() as u16);
                }
                let fitting = common.common(shape).filter(|_| matrices || !shape.is_matrix());
                common = fitting.ok_or_else(|| {
                    (
                        Some(position),
                        format!("cannot take {} here", self.quote(self.type_of(argument))),
                    )
                })?;
            }
        }
        Ok(common)
    }

    /// The type of a parameter whose argument is `given`, or else what it should have been.
    fn type_of_form(
        &mut self,
        form: Form,
        binding: Binding,
        given: Ty,
    ) -> Result<Ty, &'static str> {
        let types = &mut self.program.types;
        Ok(match form {
            Form::Number(kind, size) => {
                let kind = match kind {
                    Element::Generic => binding.kind,
                    Element::OfObject => {
                        types.arithmetic(binding.element).map_or(Kind::Float, |texel| texel.kind)
                    }
                    Element::Fixed(Kind::Float16 | Kind::Int16 | Kind::Uint16)
                        if !self.options.native_16_bit_types =>
                    {
                        return Err("`-enable-16bit-types`");
                    }
                    Element::Fixed(kind) => kind,
                };
                let shape = match size {
                    Size::Fixed(shape) => shape,
                    Size::Common { .. } => binding.shape,
                    Size::Own => types.arithmetic(given).ok_or("a number")?.shape,
                };
                Numeric { kind, shape }.into()
            }
            Form::Element => binding.element,
            Form::Chosen => binding.chosen,
            Form::Any => given
                .numeric()
                .map_or(given, |number| number.with_kind(number.kind.concrete()).into()),
            Form::Rest => types
                .arithmetic(given)
                .map(|number| number.with_kind(number.kind.concrete()))
                .ok_or("a number")?
                .into(),
            Form::Struct if types.holds_long_vector(given) => {
                return Err("no vector of more than four components");
            }
            Form::Struct
                if matches!(given, Ty::Struct(_)) && types.contents(given).objects == 0 =>
            {
                given
            }
            Form::Struct => return Err("a struct of numbers"),
            Form::String => Ty::String,
            Form::Sampler(comparison) => {
                let compares = types
                    .object(given)
                    .is_some_and(|object| object.kind == ObjectKind::Sampler { comparison: true });
                types.object_type(Object::new(
                    ObjectKind::Sampler { comparison: comparison.unwrap_or(compares) },
                    Ty::Void,
                ))
            }
            Form::AccelerationStructure => {
                types.object_type(Object::new(ObjectKind::AccelerationStructure, Ty::Void))
            }
            Form::Ray => self.ray_type(),
            Form::Hit => types.object_type(Object::new(ObjectKind::Hit, Ty::Void)),
            Form::Query => types
                .object(given)
                .filter(|it| it.kind == ObjectKind::RayQuery)
                .map(|_| given)
                .ok_or("a `RayQuery`")?,
            Form::Texture { arrayed } => {
                let is_plain = |it: &TextureKind| {
                    it.has_levels() && it.dimension == Dimension::D2 && it.arrayed == arrayed
                };
                let texture = types.object(given).and_then(Object::texture).filter(is_plain);
                texture.map(|_| given).ok_or(if arrayed {
                    "a `Texture2DArray`"
                } else {
                    "a `Texture2D`"
                })?
            }
            Form::Records(kind) => types.object_type(Object::new(
                ObjectKind::Node { kind, is_writable: true },
                binding.element,
            )),
            Form::Void | Form::Product | Form::Transposed | Form::Repointed => Ty::Void,
        })
    }

    fn apply(
        &mut self,
        &Attempt { row, parameters, arguments: given, .. }: &Attempt,
        types: &[Ty],
        result: Ty,
        span: Span,
    ) -> ExprId {
        let mut arguments = Arguments::new();
        for (position, (&argument, &ty)) in given.iter().zip(types).enumerate() {
            arguments.push(
                match parameters.get(position).map_or(Passing::In, |parameter| parameter.passing) {
                    Passing::In => self.implicit(argument, ty),
                    Passing::Out => {
                        self.write_to(argument);
                        self.add(ExprKind::Convert(argument), ty, self.span_of(argument))
                    }
                    Passing::Reference => self.reference_argument(row, argument),
                },
            );
        }
        self.check_ray_arguments(row, &arguments, span);
        if !row.is_pure() {
            self.body.effects.push(Effect::Acts);
        }
        if row.needs_entry {
            self.body.effects.push(Effect::NeedsEntry);
        }
        let list = self.list(&arguments);
        let call = self.add(ExprKind::Intrinsic(row, list), result, span);
        if result.numeric().is_some_and(|number| number.kind.is_literal()) && self.is_known(call) {
            self.folded(call)
        } else {
            call
        }
    }

    fn reference_argument(&mut self, row: &Intrinsic, argument: ExprId) -> ExprId {
        if row.name != "DispatchMesh" {
            self.write_to(argument);
            // The others work on a copy.
            if row.name.starts_with("Interlocked") {
                self.take_address(argument);
            }
        } else if let ExprKind::Variable(id) = self.program.expressions[argument].kind
            && self.program.variables[id].storage == Storage::GroupShared
        {
            // Shared memory that is handed on whole lies in the payload from the start.
            self.program.variables[id].decorations.edit().role = Some(Role::Payload);
        }
        argument
    }
}

fn product_shape(left: NumericShape, right: NumericShape) -> NumericShape {
    match (left, right) {
        (NumericShape::Scalar, other) | (other, NumericShape::Scalar) => other,
        (NumericShape::Matrix(rows, _), NumericShape::Matrix(_, columns)) => {
            NumericShape::Matrix(rows, columns)
        }
        (NumericShape::Matrix(components, _), _) | (_, NumericShape::Matrix(_, components)) => {
            NumericShape::Vector(components.into())
        }
        _ => NumericShape::Scalar,
    }
}
