//! Inline SPIR-V: the attributes, types and calls that name its parts by number.
//!
//! See <https://microsoft.github.io/hlsl-specs/proposals/0011-inline-spirv/>.

use lanec_ir::decorations::{BINDING, DESCRIPTOR_SET, LOCATION, OFFSET};
use lanec_ir::{Modes, Scalar, SpirvItem, SpirvOperand, Type};
use lanec_source::Span;

use super::Checker;
use super::call::Arguments;
use super::decoration::Decorated;
use super::template::Argument;
use super::type_name::Qualified;
use crate::ast::{Attribute, List};
use crate::tree::{Direction, Effect, ExprId, ExprKind, FunctionId, Storage};
use crate::types::{InlineType, NumericShape, Object, ObjectKind, Ty};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SpirvTemplate {
    Type {
        is_opaque: bool,
    },
    Constant,
    Literal,
    /// `vk::ext_type`, which a call of a function with `vk::ext_type_def` defines.
    Defined,
    /// `vk::ext_result_id`, which is its argument here, since every value is an id.
    Result,
}

pub(super) const SPIRV_TEMPLATES: [(&str, SpirvTemplate); 6] = [
    ("vk::SpirvType", SpirvTemplate::Type { is_opaque: false }),
    ("vk::SpirvOpaqueType", SpirvTemplate::Type { is_opaque: true }),
    ("vk::integral_constant", SpirvTemplate::Constant),
    ("vk::Literal", SpirvTemplate::Literal),
    ("vk::ext_type", SpirvTemplate::Defined),
    ("vk::ext_result_id", SpirvTemplate::Result),
];

/// The attributes of `SPV_AMD_shader_early_and_late_fragment_tests`, with their execution modes.
const EARLY_AND_LATE: [(&str, u32); 8] = [
    ("early_and_late_tests", 5017),
    ("depth_unchanged", 16),
    ("stencil_ref_unchanged_front", 5079),
    ("stencil_ref_greater_equal_front", 5080),
    ("stencil_ref_less_equal_front", 5081),
    ("stencil_ref_unchanged_back", 5082),
    ("stencil_ref_greater_equal_back", 5083),
    ("stencil_ref_less_equal_back", 5084),
];

impl<'a> Checker<'a> {
    /// Applies a `vk::` attribute that names an execution mode, and gives whether it was one.
    pub(super) fn execution_mode(&mut self, attribute: &Attribute, modes: &mut Modes) -> bool {
        const STENCIL_EXPORT: u32 = 5013;
        let name = self.text(attribute.name.symbol);
        let number = match EARLY_AND_LATE.iter().find(|known| known.0 == name) {
            None if name == "spvexecutionmode" => self.number(attribute),
            None => return false,
            Some(&(name, number)) => {
                let face = name.strip_prefix("stencil_ref_").and_then(|it| it.rsplit('_').next());
                let is_rival = |other: &&(&str, u32)| {
                    face.is_some_and(|face| other.0.ends_with(face))
                        && modes.inline_modes.iter().any(|mode| mode.number == other.1)
                };
                if let Some((rival, _)) = EARLY_AND_LATE.iter().find(is_rival) {
                    self.error(
                        attribute.span,
                        format!("`vk::{rival}` has already spoken for this face"),
                    );
                }
                let extension = "SPV_AMD_shader_early_and_late_fragment_tests";
                modes
                    .requirements
                    .extensions
                    .extend((name != "depth_unchanged").then(|| extension.into()));
                modes.requirements.capabilities.extend(face.map(|_| STENCIL_EXPORT));
                Some(number)
            }
        };
        modes.inline_modes.extend(number.map(|number| SpirvItem { number, operands: Vec::new() }));
        true
    }

    /// Applies a `vk::ext_` attribute of a declaration, and gives whether it was one.
    pub(super) fn inline_attribute(
        &mut self,
        attribute: &Attribute,
        decorated: &mut Decorated,
    ) -> bool {
        let data = decorated.decorations.edit();
        match self.text(attribute.name.symbol) {
            name @ ("ext_builtin_input" | "ext_builtin_output") => {
                let is_output = name.ends_with("output");
                decorated.storage =
                    self.number(attribute).map(|builtin| Storage::Numbered { builtin, is_output });
            }
            "ext_storage_class" => {
                // Locals and statics are in `Function` and `Private` already.
                let class = self.number(attribute).filter(|class| !matches!(class, 6 | 7));
                decorated.storage = class.map(Storage::Inline);
            }
            "ext_capability" => data.requirements.capabilities.extend(self.number(attribute)),
            "ext_extension" => data.requirements.extensions.extend(self.string(attribute)),
            "ext_reference" => data.is_reference = true,
            "ext_literal" => data.is_literal = true,
            "ext_instruction" => {
                let (opcode, set) = self.leading_number(attribute);
                let set = if set.is_empty() {
                    Some(String::new())
                } else {
                    self.only_string(attribute, set)
                };
                data.instruction = opcode.zip(set);
            }
            "ext_type_def" => {
                data.type_definition = self.numbers(attribute, 2..=2).map(|it| (it[0], it[1]))
            }
            "ext_decorate" | "ext_decorate_id" | "ext_decorate_string" => {
                self.inline_decoration(attribute, decorated)
            }
            _ => return false,
        }
        true
    }

    fn leading_number(&mut self, attribute: &Attribute) -> (Option<u32>, &'a [crate::ast::ExprId]) {
        let unit = self.unit;
        let Some((&first, rest)) = unit[attribute.arguments].split_first() else {
            self.error(attribute.span, "this attribute starts with a number");
            return (None, &[]);
        };
        (self.constant_of_type(first, Ty::UINT).map(|bits| bits as u32), rest)
    }

    /// A decoration that lanec would otherwise choose itself acts as the attribute for it.
    fn inline_decoration(&mut self, attribute: &Attribute, decorated: &mut Decorated) {
        let (Some(number), arguments) = self.leading_number(attribute) else { return };
        let operands = arguments.iter().map(|&argument| match self.text(attribute.name.symbol) {
            "ext_decorate_string" => {
                self.only_string(attribute, &[argument]).map(SpirvOperand::Text)
            }
            "ext_decorate_id" => {
                Some(SpirvOperand::Constant(Type::I32, self.constant_of_type(argument, Ty::UINT)?))
            }
            _ => Some(SpirvOperand::Literal(Type::I32, self.constant_of_type(argument, Ty::UINT)?)),
        });
        let Some(operands) = operands.collect::<Option<Vec<_>>>() else { return };
        let data = decorated.decorations.edit();
        let only = if let [SpirvOperand::Literal(_, bits)] = operands[..] {
            Some(bits as u32)
        } else {
            None
        };
        match (number, only) {
            (BINDING, Some(binding)) => data.binding = Some((binding, data.space)),
            (DESCRIPTOR_SET, Some(_)) => {
                data.space = only;
                data.binding = data.binding.map(|(binding, _)| (binding, only));
            }
            (LOCATION, Some(_)) => data.location = only,
            _ => data.inline_decorations.push(SpirvItem { number, operands }),
        }
        if number == OFFSET {
            data.offset = only;
        }
    }

    pub(super) fn spirv_instance(
        &mut self,
        template: SpirvTemplate,
        arguments: &[Argument],
        span: Span,
    ) -> Qualified {
        let types = &mut self.program.types;
        let numbers = arguments.iter().map_while(|argument| argument.value());
        let numbers: Vec<u32> = numbers.map(|number| number as u32).collect();
        let made = match (template, arguments) {
            (SpirvTemplate::Result, &[Argument::Type(named)]) => Ok(named.ty),
            (SpirvTemplate::Defined, [Argument::Value(_)]) => Ok(types
                .inline_type(InlineType { defined_as: Some(numbers[0]), ..InlineType::default() })),
            (SpirvTemplate::Constant, &[Argument::Type(named), Argument::Value(value)]) => {
                let is_integer = |it: crate::types::Numeric| {
                    it.shape == NumericShape::Scalar && !it.kind.is_float()
                };
                match types.arithmetic(named.ty).filter(|&it| is_integer(it)) {
                    Some(_) if i32::try_from(value).is_err() && u32::try_from(value).is_err() => {
                        Err("this constant does not fit in 32 bits")
                    }
                    Some(_) => {
                        let constant =
                            Object::new(ObjectKind::SpirvConstant { is_literal: false }, named.ty);
                        Ok(types.object_type(Object { number: value as u32, ..constant }))
                    }
                    None => Err("an `integral_constant` is an integer, an enum or a `bool`"),
                }
            }
            (SpirvTemplate::Literal, &[Argument::Type(named)]) => match types.object(named.ty) {
                Some(constant @ Object { kind: ObjectKind::SpirvConstant { .. }, .. }) => Ok(types
                    .object_type(Object {
                        kind: ObjectKind::SpirvConstant { is_literal: true },
                        ..constant
                    })),
                _ => Err("`vk::Literal` takes a `vk::integral_constant`"),
            },
            (SpirvTemplate::Type { is_opaque }, _) => {
                let operands = arguments[numbers.len()..].iter().map(|argument| match argument {
                    Argument::Type(named) => Some(named.ty),
                    _ => None,
                });
                match (&numbers[..], operands.collect()) {
                    (&[opcode], Some(operands)) if is_opaque => Ok(types.inline_type(InlineType {
                        opcode,
                        operands,
                        ..InlineType::default()
                    })),
                    (&[opcode, size @ 1..=u32::MAX, alignment], Some(operands))
                        if !is_opaque && alignment.is_power_of_two() =>
                    {
                        Ok(types.inline_type(InlineType {
                            opcode,
                            size,
                            alignment,
                            operands,
                            ..InlineType::default()
                        }))
                    }
                    _ if is_opaque => Err(
                        "this takes an opcode, and then types, `vk::integral_constant`s or `vk::Literal`s",
                    ),
                    _ => Err(
                        "this takes an opcode, a size and an alignment, and then types, `vk::integral_constant`s or `vk::Literal`s",
                    ),
                }
            }
            _ => Err("these are not the template arguments that this type takes"),
        };
        made.map_or_else(|complaint| self.bad_type(span, complaint), Qualified::from)
    }

    /// Gives what an alias or a field of an inline type requires to the type, wherever it is used.
    pub(super) fn require_for_type(&mut self, ty: Ty, requirements: &lanec_ir::SpirvRequirements) {
        let types = &mut self.program.types;
        if let Some(Object { kind: ObjectKind::Spirv { .. }, number, .. }) =
            types.object(types.innermost(ty).0)
        {
            types.inline_types[number as usize].requirements.add(requirements);
        }
    }

    pub(super) fn alias_attributes(&mut self, attributes: List<Attribute>, aliased: Ty) {
        let is_inline = self.program.types.opacity(aliased).is_some();
        let mut decorated = Decorated::default();
        for attribute in &self.unit[attributes] {
            let is_requirement =
                matches!(self.text(attribute.name.symbol), "ext_capability" | "ext_extension");
            if is_inline && is_requirement {
                self.inline_attribute(attribute, &mut decorated);
            } else {
                self.other_attribute(attribute);
            }
        }
        self.require_for_type(aliased, &decorated.decorations.requirements);
    }

    /// Checks a call of a function that has `vk::ext_instruction` or `vk::ext_type_def`.
    pub(super) fn inline_call(&mut self, id: FunctionId, given: &[ExprId], span: Span) -> ExprId {
        let mut arguments = Arguments::new();
        for (position, parameter) in self.written_parameters(id).to_vec().into_iter().enumerate() {
            let argument = given
                .get(position)
                .copied()
                .unwrap_or_else(|| self.default_argument(id, position, span));
            let parameter = &self.program.variables[parameter];
            let (ty, is_literal) = (parameter.ty, parameter.decorations.is_literal);
            let is_reference = parameter.decorations.is_reference
                || parameter.storage != Storage::Parameter(Direction::In);
            let argument = self.implicit(argument, ty);
            arguments.push(match () {
                () if is_reference => self.inline_reference(argument),
                () if is_literal && ty != Ty::String => match self.require_constant(argument) {
                    Some(Scalar { bits, .. }) => self.constant(ty, bits, self.span_of(argument)),
                    None => self.poison(span),
                },
                () => argument,
            });
        }
        let function = &self.program.functions[id];
        let result = function.result;
        if function.is_method {
            return self.invalid(span, "a method that stands for SPIR-V must be `static`");
        }
        if let Some((name, opcode)) = function.result_decorations.type_definition {
            self.define_inline_type(id, (name, opcode), &arguments);
            let nothing = self.constant(Ty::INT, 0, span);
            return self.converted(nothing, Ty::Void);
        }
        self.body.effects.push(Effect::Acts);
        let list = self.list(&arguments);
        self.add(ExprKind::Call(id, list), result, span)
    }

    fn inline_reference(&mut self, argument: ExprId) -> ExprId {
        if !self.has_storage(argument) {
            return self.invalid(self.span_of(argument), "this is passed by reference, so it must be a variable of the parameter's type, or a part of one");
        }
        if self.why_unwritable(argument).is_none() {
            self.write_to(argument);
            self.take_address(argument);
        }
        argument
    }

    fn has_storage(&self, expression: ExprId) -> bool {
        match self.program.expressions[expression].kind {
            ExprKind::Slot(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => {
                self.has_storage(base)
            }
            kind => matches!(
                kind,
                ExprKind::Variable(_)
                    | ExprKind::Element { .. }
                    | ExprKind::Contents(_)
                    | ExprKind::Error
            ),
        }
    }

    /// An argument by reference stands for its type.
    fn define_inline_type(
        &mut self,
        id: FunctionId,
        (name, opcode): (u32, u32),
        arguments: &[ExprId],
    ) {
        let mut operands = Vec::new();
        for (&parameter, &argument) in self.written_parameters(id).to_vec().iter().zip(arguments) {
            let decorations = &self.program.variables[parameter].decorations;
            let constant = Object::new(
                ObjectKind::SpirvConstant { is_literal: decorations.is_literal },
                self.type_of(argument),
            );
            if decorations.is_reference {
                operands.push(constant.element);
            } else if let Some(value) = self.require_constant(argument) {
                operands.push(
                    self.program
                        .types
                        .object_type(Object { number: value.bits as u32, ..constant }),
                );
            }
        }
        let requirements = self.program.functions[id].result_decorations.requirements.clone();
        let types = &mut self.program.types;
        let defined = InlineType { defined_as: Some(name), ..InlineType::default() };
        let position = types.inline_position(defined.clone());
        // A type that named itself, or a later one, could never be declared.
        let is_ready = |&operand: &Ty| match types.object(types.innermost(operand).0) {
            Some(Object { kind: ObjectKind::Spirv { .. }, number, .. }) => {
                types.inline_types[number as usize].opcode != 0
            }
            _ => {
                !matches!(types.innermost(operand).0, Ty::Struct(_))
                    || types.contents(operand).objects == 0
            }
        };
        let known = &types.inline_types[position];
        if known.opcode == 0 && operands.iter().all(is_ready) {
            types.inline_types[position] = InlineType { opcode, operands, requirements, ..defined };
        } else if (known.opcode, &known.operands) != (opcode, &operands) {
            let span = self.program.functions[id].span;
            self.error(span, format!("`vk::ext_type<{name}>` must be defined once, and after the types that it is made of"));
        }
    }
}
