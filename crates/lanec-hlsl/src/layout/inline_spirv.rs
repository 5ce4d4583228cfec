//! The IR types of the types that inline SPIR-V declares.

use lanec_ir::{Scalar, SpirvItem, SpirvOperand, SpirvType, TypeData};
use lanec_source::{Diagnostic, Span};

use super::TypeMaker;
use crate::types::{InlineType, Object, ObjectKind, Ty};

impl TypeMaker<'_> {
    pub(super) fn inline_type(&mut self, inline: &InlineType) -> TypeData {
        if let (0, Some(name)) = (inline.opcode, inline.defined_as) {
            let message = format!(
                "no call of a function with `vk::ext_type_def` defines `vk::ext_type<{name}>`"
            );
            self.errors.push(Diagnostic::error(Span::NONE, message));
        }
        let operands =
            inline.operands.iter().map(|&operand| self.inline_operand(operand)).collect();
        TypeData::Spirv(Box::new(SpirvType {
            declaration: SpirvItem { number: inline.opcode, operands },
            size: inline.size,
            alignment: inline.alignment,
            requirements: inline.requirements.clone(),
        }))
    }

    fn inline_operand(&mut self, operand: Ty) -> SpirvOperand {
        let Some(Object {
            kind: ObjectKind::SpirvConstant { is_literal }, element, number, ..
        }) = self.source.object(operand)
        else {
            return SpirvOperand::Type(self.plain(operand));
        };
        let is_signed = self.source.arithmetic(element).is_some_and(|it| it.kind.is_signed());
        let bits = if is_signed { number as i32 as u64 } else { number.into() };
        let Scalar { ty, bits } = Scalar::new(self.plain(element), bits);
        if is_literal { SpirvOperand::Literal(ty, bits) } else { SpirvOperand::Constant(ty, bits) }
    }
}
