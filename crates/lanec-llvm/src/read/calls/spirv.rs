//! Calls that spell SPIR-V's instructions, such as `__spirv_ConvertFToU_Ruchar_sat`.

use lanec_cl_builtins::spirv::{ImageOperands, Op as Core};
use lanec_cl_builtins::{
    ClType, Decorations, Element, Opcode, Rounding, SpaceNumbers, SpirvInstruction, demangle,
};
use lanec_ir::{self as ir, GlobalKind, Op, Operation, Values};

use crate::read::{Code, Fault, Read, invalid};
use crate::tree::Value;

#[derive(Clone, Copy)]
pub(in crate::read) struct SpirvCall {
    opcode: Opcode,
    decorations: Decorations,
    /// The first parameter that points to numbers.
    pointer: Option<ClType>,
    has_unsigned_texels: bool,
}

impl SpirvCall {
    pub(in crate::read) fn takes_pipe_storage(&self) -> bool {
        self.opcode == Opcode::Core(Core::CreatePipeFromPipeStorage)
    }

    pub(super) fn of_symbol(symbol: &str, spaces: SpaceNumbers) -> Option<SpirvCall> {
        let (name, rest) = match symbol.strip_prefix("_Z") {
            Some(mangled) => {
                let (length, rest) =
                    mangled.split_at(mangled.bytes().take_while(u8::is_ascii_digit).count());
                rest.split_at_checked(length.parse().ok()?)?
            }
            None => (symbol, ""),
        };
        let name = name.strip_prefix("__spirv_")?;
        let end = if name.starts_with("ocl_") { name.find("_R") } else { name.find(['_', '.']) };
        let (name, postfixes) = name.split_at(end.unwrap_or(name.len()));
        let opcode = Opcode::from_name(name)?;
        let postfixes = || postfixes.split('_');
        let mode = postfixes()
            .find_map(|word| ["rte", "rtz", "rtp", "rtn"].iter().position(|&mode| mode == word));
        let rounding = mode.and_then(|mode| Rounding::of_mode(mode as u32)).unwrap_or_default();
        // A template's arguments come first, and are spelt as parameters are.
        let listed = rest
            .strip_prefix('I')
            .and_then(|rest| rest.split_once('E'))
            .map_or(rest, |split| split.0);
        let parameters =
            demangle(&format!("_Z1f{listed}"), spaces).map(|found| found.1).unwrap_or_default();
        let numbers = || {
            parameters.iter().filter_map(|ty| {
                if let Element::Number(number) = ty.element { Some(number) } else { None }
            })
        };
        let texel = match opcode {
            Opcode::Core(Core::ImageWrite) => numbers().nth(1),
            _ => numbers().next().filter(|_| listed != rest),
        };
        Some(SpirvCall {
            opcode,
            decorations: Decorations {
                saturates: postfixes().any(|word| word == "sat"),
                rounding,
                ..Decorations::default()
            },
            pointer: parameters
                .iter()
                .copied()
                .find(|ty| ty.pointer.is_some() && matches!(ty.element, Element::Number(_))),
            has_unsigned_texels: postfixes().any(|word| word.starts_with("Ru"))
                || texel.is_some_and(|texel| texel.kind() == ir::NumberKind::Unsigned),
        })
    }
}

impl Code<'_, '_, '_> {
    pub(super) fn spirv_call(
        &mut self,
        call: &SpirvCall,
        arguments: &[Value],
        ty: ir::Type,
    ) -> Read<ir::Value> {
        let is_function = |code: &Self, each| {
            code.reader.callee_of(each).is_some_and(|global| {
                matches!(code.tree.globals[global].kind, crate::tree::GlobalKind::Function(_))
            })
        };
        let operands = arguments.iter().map(|&each| {
            if is_function(self, each) { self.kernel_index(each) } else { self.value(each) }
        });
        let mut operands: Values = operands.collect::<Read<_>>()?;
        match (call.opcode, &operands[..]) {
            (Opcode::Core(Core::SpecConstant), &[id, default]) => {
                return self.specialization(id, default);
            }
            (Opcode::Core(Core::SpecConstantComposite | Core::CompositeConstruct), parts) => {
                return self.composite(ty, parts);
            }
            (Opcode::Core(Core::Load), &[pointer, ..]) => {
                return self.builder.try_emit(Op::Load, ty, &[pointer]).ok_or(Fault::Types);
            }
            (Opcode::Core(Core::Store), &[pointer, value, ..]) => {
                return self.builder.try_emit(Op::Store, ty, &[pointer, value]).ok_or(Fault::Types);
            }
            (Opcode::Core(Core::Any | Core::All | Core::Select), &[truths, ..]) => {
                let zero = self.builder.zero(self.builder.type_of(truths));
                if self.builder.module.types.component_type(self.builder.type_of(truths)).is_int() {
                    operands[0] = self.builder.compare(Op::NotEqual, truths, zero);
                }
            }
            (
                Opcode::Core(
                    op @ (Core::ImageRead | Core::ImageWrite | Core::ImageSampleExplicitLod),
                ),
                _,
            ) if call.has_unsigned_texels => {
                self.mark_unsigned(&mut operands, if op == Core::ImageWrite { 3 } else { 2 });
            }
            _ => {}
        }
        let pointee = call.pointer.map(|pointer| {
            pointer.pointee(&mut self.builder.module.types, self.reader.address_bits)
        });
        let instruction = SpirvInstruction {
            pointee,
            decorations: call.decorations,
            ..SpirvInstruction::new(call.opcode, ty, &operands)
        };
        if let Some(value) = self.reader.spirv.build(self.builder, &instruction) {
            return Ok(value);
        }
        // C has no vectors of booleans, so they are declared as integers.
        let types = &mut self.builder.module.types;
        let result = types
            .component_type(ty)
            .is_int()
            .then(|| types.with_component_type(ty, ir::Type::BOOL))
            .ok_or(Fault::Types)?;
        let truths =
            self.reader.spirv.build(self.builder, &SpirvInstruction { result, ..instruction });
        let bits = self.builder.module.types.component_type(ty).bits();
        truths.and_then(|truths| self.resize(truths, 1, bits, !ty.is_scalar())).ok_or(Fault::Types)
    }

    /// Adds `ZeroExtend` to the image operands' mask, unless that already says how texels are
    /// extended.
    fn mark_unsigned(&mut self, operands: &mut Values, position: usize) {
        let given = operands
            .get(position)
            .and_then(|&mask| self.builder.function.scalar(mask))
            .map_or(0, |mask| mask.bits as u32);
        if given & ImageOperands::SIGN_EXTEND.bits() == 0 {
            let mask = self.builder.i32(given | ImageOperands::ZERO_EXTEND.bits());
            operands.resize(operands.len().max(position + 1), mask);
            operands[position] = mask;
        }
    }

    fn specialization(&mut self, id: ir::Value, default: ir::Value) -> Read<ir::Value> {
        let Some((id, default)) =
            self.builder.function.scalar(id).zip(self.builder.function.scalar(default))
        else {
            return invalid(
                "a specialisation constant needs a constant ID and a constant scalar as its default",
            );
        };
        let id = id.bits as u32;
        let ty = default.ty;
        let globals = &mut self.builder.module.globals;
        let kind = lanec_cl_builtins::Number::of(ty, false).ok_or(Fault::Types)?.kind();
        let kind = GlobalKind::Specialization { id, default_bits: default.bits, kind };
        let known = globals
            .iter()
            .find(|(_, data)| data.kind == kind && data.ty == ty)
            .map(|(global, _)| global);
        let global = known.unwrap_or_else(|| {
            globals.push(ir::GlobalData { name: String::new(), ty, kind, span: self.reader.span })
        });
        Ok(self.builder.instruction(Operation::new(Op::Specialized, ty).with_global(global), &[]))
    }
}
