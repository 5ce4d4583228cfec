//! The instructions, variables and decorations that inline SPIR-V names by number.

use lanec_ir::decorations::{BINDING, DESCRIPTOR_SET, LOCATION};
use lanec_ir::{
    self as ir, AddressSpace, ArrayType, Global, GlobalKind, Op, Operation, SpirvInstruction,
    SpirvItem, SpirvOperand, Type, TypeData, Value, Values,
};
use lanec_source::Diagnostic;

use super::expression::Purpose;
use super::{Address, Lowerer, Memory, Operand, Place};
use crate::tree::{DecorationData, Direction, ExprId, ExprKind, Function, Storage, VariableId};
use crate::types::Ty;

impl Lowerer<'_, '_> {
    pub(crate) fn require_spirv(&mut self) -> bool {
        let has_it = self.options.target.has_inline_spirv;
        if !has_it {
            self.report(Diagnostic::error(
                self.ir.span,
                "inline SPIR-V can be compiled only for Vulkan",
            ));
        }
        has_it
    }

    pub(super) fn inline_instruction(
        &mut self,
        function: &Function,
        (opcode, set): &(u32, String),
        arguments: &[ExprId],
    ) -> Place {
        if !self.require_spirv() {
            return self.undefined(function.result);
        }
        let program = self.program;
        let (mut operands, mut values, mut copies) = (Vec::new(), Values::new(), Vec::new());
        for (&parameter, &argument) in function.parameters.iter().zip(arguments) {
            let parameter = &program.variables[parameter];
            self.interface.require(&parameter.decorations);
            let is_reference = parameter.decorations.is_reference
                || parameter.storage != Storage::Parameter(Direction::In);
            operands.push(match program.expressions[argument].kind {
                ExprKind::String(text) => {
                    SpirvOperand::Text(program.strings[text as usize].clone())
                }
                ExprKind::Constant(bits) if parameter.decorations.is_literal => {
                    SpirvOperand::Literal(self.plain(parameter.ty), bits)
                }
                _ if is_reference => {
                    let (address, pointee) = self.reference(argument, &mut copies);
                    values.push(address);
                    SpirvOperand::Reference(pointee)
                }
                _ => {
                    let value = self.value(argument);
                    let ty = self.with_matrix_marked(parameter.ty);
                    values.push(self.retyped(value, ty));
                    SpirvOperand::Value
                }
            });
        }
        self.interface.require(&function.result_decorations);
        let table = &mut self.ir.module.spirv_instructions;
        let index = table.len() as u32;
        table.push(SpirvInstruction {
            item: SpirvItem { number: *opcode, operands },
            set: set.clone(),
            decorations: function.result_decorations.inline_decorations.clone(),
        });
        let ty = self.with_matrix_marked(function.result);
        let result = self.ir.instruction(Operation::new(Op::Spirv, ty).with_index(index), &values);
        for (copy, Operand { place, ty }) in copies {
            self.store(&place, ty, &Place::Memory(copy));
        }
        let plain = self.plain(function.result);
        Place::Value(self.retyped(result, plain))
    }

    /// Gives an address or a resource's handle, with the type that is there. What lies in no memory
    /// is copied to some, and listed in `copies` if it must be copied back.
    fn reference(
        &mut self,
        argument: ExprId,
        copies: &mut Vec<(Memory, Operand)>,
    ) -> (Value, Type) {
        let ty = self.program.type_of(argument);
        let (place, plain) = (self.place(argument, Purpose::Write), self.plain(ty));
        if let Place::Memory(Memory { address: Address::Pointer(pointer), ty, .. }) = place {
            return (pointer, ty);
        }
        let value = self.load(&place, ty);
        if self.ir.module.types.is_handle(plain) || self.ir.function[value].op == Op::Resource {
            return (value, plain);
        }
        let local = self.ir.local(plain);
        self.ir.store(local, value);
        if !super::copy::is_fixed(&place) {
            copies.push((Memory::private(local, plain), Operand { place, ty }));
        }
        (local, plain)
    }

    /// The type of a value, by which the writer knows where SPIR-V has a matrix.
    fn with_matrix_marked(&mut self, ty: Ty) -> Type {
        let plain = self.plain(ty);
        match self.ir.module.types[plain] {
            TypeData::Array(rows) if ty.numeric().is_some() => self
                .ir
                .module
                .types
                .intern(TypeData::Array(ArrayType { matrix: Some(ir::Major::Row), ..rows })),
            _ => plain,
        }
    }

    fn retyped(&mut self, value: Value, ty: Type) -> Value {
        if self.ir.type_of(value) == ty || ty == Type::VOID {
            return value;
        }
        let rows = self.ir.parts(value);
        self.ir.construct(ty, &rows)
    }

    /// A variable with `vk::ext_storage_class`.
    pub(super) fn inline_variable(
        &mut self,
        id: VariableId,
        class: u32,
        declared: Option<Global>,
    ) -> Place {
        let variable = &self.program.variables[id];
        let plain = self.plain(variable.ty);
        self.require_spirv();
        let global = declared.unwrap_or_else(|| {
            let name = self.names.resolve(variable.name).to_owned();
            let global = self.add_global(
                name,
                plain,
                GlobalKind::variable(AddressSpace::Inline),
                variable.span,
            );
            self.decorate(global, &variable.decorations);
            let DecorationData { location, binding, space, .. } = *variable.decorations;
            let set = binding.map(|(_, set)| set.or(space).unwrap_or(0));
            let given =
                [(LOCATION, location), (BINDING, binding.map(|it| it.0)), (DESCRIPTOR_SET, set)];
            let inline = self.ir.module.spirv_variables.entry(global).or_default();
            inline.storage_class = class;
            inline.decorations.extend(given.into_iter().filter_map(|(number, operand)| {
                Some(SpirvItem {
                    number,
                    operands: vec![SpirvOperand::Literal(Type::I32, operand?.into())],
                })
            }));
            global
        });
        self.shared.globals.variables.insert(id, global);
        Place::Memory(Memory::private(self.ir.address(global), plain))
    }

    pub(super) fn decorate(&mut self, global: Global, decorations: &DecorationData) {
        if !decorations.inline_decorations.is_empty() {
            let variable = self.ir.module.spirv_variables.entry(global).or_default();
            variable.decorations.clone_from(&decorations.inline_decorations);
        }
    }
}
