//! Global variables, and constants.

use std::sync::LazyLock;

use lanec_cl_builtins::{Opcode, Overload, constant_sampler, read_variable};
use lanec_ir::{self as ir, AddressSpace, Builder, Op, OpaqueType, TypeData, Values};

use super::types::container;
use super::wide::{LIMB, limb_count};
use super::{Code, Fault, Frame, Read, Reader, unsupported};
use crate::tree::{
    self, Cast, Constant, ConstantKind, Function, Global, GlobalKind, Module, TypeKind, Value,
};

/// The global that a constant is, under any casts and aliases.
pub(super) fn named_global(tree: &Module, mut constant: Constant) -> Option<Global> {
    // Aliases may form a cycle.
    for _ in 0..64 {
        constant = match &tree.constants[constant].kind {
            &ConstantKind::Global(global) => match tree.globals[global].kind {
                GlobalKind::Alias(aliased) => aliased,
                _ => return Some(global),
            },
            ConstantKind::Expression(operation) => {
                match (&operation.opcode, &operation.operands[..]) {
                    (
                        tree::Opcode::Cast(Cast::Bitcast | Cast::AddrSpaceCast),
                        &[Value::Constant(inner)],
                    ) => inner,
                    _ => return None,
                }
            }
            _ => return None,
        };
    }
    None
}

pub(super) fn initializer_of(tree: &Module, constant: Constant) -> Option<Constant> {
    let GlobalKind::Variable(variable) = &tree.globals[named_global(tree, constant)?].kind else {
        return None;
    };
    variable.initializer
}

/// Reads the three literals of a constant sampler or of pipe storage, from the variable whose
/// address stands for it.
fn literals(tree: &Module, constant: Constant, type_name: &str) -> Option<[u32; 3]> {
    let data = &tree.constants[initializer_of(tree, constant)?];
    if !matches!(tree.types[data.ty], TypeKind::Named(name) if tree.symbols[name].contains(type_name))
    {
        return None;
    }
    let ConstantKind::Aggregate(parts) = &data.kind else {
        return (data.kind == ConstantKind::Zero).then_some([0; 3]);
    };
    let parts: Option<Vec<u32>> =
        parts.iter().map(|&part| Some(tree.integer(Value::Constant(part))? as u32)).collect();
    parts?.try_into().ok()
}

pub(crate) const PIPE_STORAGE: &str = "spirv.ConstantPipeStorage";

impl Reader<'_> {
    pub(super) fn variable(&mut self, module: &mut ir::Module, global: Global) -> Read<ir::Global> {
        let tree = self.tree;
        let data = &self.tree.globals[global];
        let GlobalKind::Variable(variable) = &data.kind else {
            return unsupported("an `ifunc`, or an alias of an expression,");
        };
        if data.storage.is_some_and(|words| tree.symbols[words].contains("thread_local")) {
            return unsupported("a `thread_local` variable");
        }
        if let Some(known) = self.variables[global] {
            return Ok(known);
        }
        let mut layout = self.layout(module, data.ty)?;
        if variable.initializer.is_some_and(|first| literals(tree, first, PIPE_STORAGE).is_some()) {
            layout.ty = module.types.intern(TypeData::Opaque(OpaqueType::PipeStorage));
        }
        // SPIR-V has no private or generic variables outside functions.
        let space = match self.space(data.address_space)? {
            _ if layout.ty == ir::Type::VOID => return Err(Fault::Types),
            AddressSpace::Function if variable.is_constant => AddressSpace::Constant,
            AddressSpace::Function | AddressSpace::Generic => AddressSpace::Global,
            space => space,
        };
        let alignment =
            data.align.map_or(layout.alignment, |align| align.bytes().min(1 << 30) as u32);
        let is_constant = variable.is_constant
            && !variable.externally_initialized
            && space != AddressSpace::Workgroup;
        let kind = ir::GlobalKind::Variable { space, initializer: None, is_constant, alignment };
        let id = module.globals.push(ir::GlobalData {
            name: tree.name_of(global).into(),
            ty: layout.ty,
            kind,
            span: data.span,
        });
        module.global_linkage[id] = self.linkage(global);
        self.reached.push(global);
        Ok(*self.variables[global].insert(id))
    }

    pub(super) fn define_variable(&mut self, module: &mut ir::Module, global: Global) -> Read<()> {
        let id = self.variable(module, global)?;
        let GlobalKind::Variable(tree::Variable { initializer: Some(given), .. }) =
            self.tree.globals[global].kind
        else {
            return Ok(());
        };
        let ty = module.globals[id].ty;
        let mut builder = Builder::new(module, ir::Function::default());
        let first = self.initializer(&mut builder, global, given, ty)?;
        if let ir::GlobalKind::Variable { initializer, .. } = &mut module.globals[id].kind {
            *initializer = Some(first);
        }
        Ok(())
    }

    fn initializer(
        &mut self,
        builder: &mut Builder,
        global: Global,
        constant: Constant,
        ty: ir::Type,
    ) -> Read<ir::Constant> {
        let tree = self.tree;
        let types = &builder.module.types;
        let is_vector = tree.types.vector_length(tree.constants[constant].ty).is_some();
        let parts = match &tree.constants[constant].kind {
            _ if let Some(numbers) =
                literals(tree, constant, PIPE_STORAGE).filter(|_| types.space(ty).is_none()) =>
            {
                numbers.map(|number| ir::Constant::Scalar(number.into())).into()
            }
            ConstantKind::Aggregate(parts) if !is_vector && !parts.is_empty() => {
                let parts = parts.iter().zip(0..).map(|(&part, index)| {
                    let ty = builder.module.types.part(ty, index).ok_or(Fault::Types)?;
                    self.initializer(builder, global, part, ty)
                });
                parts.collect::<Read<_>>()?
            }
            _ => {
                let mut frame = Frame::new(global, &NO_FUNCTION);
                let value = self.code(builder, &mut frame).constant(constant)?;
                return builder
                    .as_initializer(value)
                    .map_or_else(|| unsupported("this expression in an initialiser"), Ok);
            }
        };
        Ok(ir::Constant::Composite(parts))
    }
}

/// The empty function in which the constants of an initialiser are read.
static NO_FUNCTION: LazyLock<Function> = LazyLock::new(Function::default);

impl Code<'_, '_, '_> {
    pub(super) fn constant(&mut self, constant: Constant) -> Read<ir::Value> {
        if let Some((owner, known)) = self.reader.constants[constant]
            && owner == self.frame.global
        {
            return Ok(known);
        }
        let value = self.new_constant(constant)?;
        if self.builder.function[value].op.has(ir::Traits::FLOATING) {
            self.reader.constants[constant] = Some((self.frame.global, value));
        }
        Ok(value)
    }

    fn new_constant(&mut self, constant: Constant) -> Read<ir::Value> {
        let tree = self.tree;
        let data = &self.tree.constants[constant];
        let ty = self.ty(data.ty)?;
        Ok(match &data.kind {
            &ConstantKind::Integer(number) => {
                let limbs = (0..).map(|index| (number >> (64 * index).min(127)) as u64);
                self.integer_constant(limbs, data.ty)?
            }
            ConstantKind::WideInteger(limbs) => {
                self.integer_constant(limbs.iter().copied(), data.ty)?
            }
            ConstantKind::Foreign(pieces) => return self.refuse_foreign(pieces),
            &ConstantKind::Float(bits) => self.builder.int(ty, bits),
            ConstantKind::Zero => self.builder.zero(ty),
            ConstantKind::Undef | ConstantKind::Poison => self.builder.undefined(ty),
            ConstantKind::Global(_) => self.address(constant, ty)?,
            ConstantKind::Aggregate(parts) => {
                let parts: Values =
                    parts.iter().map(|&part| self.constant(part)).collect::<Read<_>>()?;
                match tree.types[data.ty] {
                    TypeKind::Vector { .. } => self.vector_of(&parts, data.ty)?,
                    _ => self.composite(ty, &parts)?,
                }
            }
            ConstantKind::Bytes(bytes) => {
                let parts: Values =
                    bytes.iter().map(|&byte| self.builder.int(ir::Type::I8, byte.into())).collect();
                self.composite(ty, &parts)?
            }
            &ConstantKind::Splat(component) => {
                let component = self.constant(component)?;
                let length = tree.types.vector_length(data.ty).ok_or(Fault::Types)?;
                self.vector_of(&vec![component; length as usize], data.ty)?
            }
            ConstantKind::Expression(_)
                if let Some(literals) = literals(tree, constant, "spirv.ConstantSampler") =>
            {
                constant_sampler(self.builder, literals).ok_or(Fault::Types)?
            }
            ConstantKind::Expression(operation) => self.computation(operation, data.ty, ty, &[])?,
            ConstantKind::InlineAssembly(_) | ConstantKind::Metadata(_) => {
                return Err(Fault::Types);
            }
        })
    }

    fn integer_constant(
        &mut self,
        mut limbs: impl Iterator<Item = u64>,
        ty: tree::Type,
    ) -> Read<ir::Value> {
        let bits = self.integer_bits(ty).ok_or(Fault::Types)?;
        if bits <= 64 {
            let number = limbs.next().unwrap_or(0) & u64::MAX >> (64 - bits);
            return Ok(self.builder.int(container(bits), number));
        }
        let limbs: Values =
            limbs.take(limb_count(bits)).map(|limb| self.builder.int(LIMB, limb)).collect();
        self.join_limbs(&limbs, bits).ok_or(Fault::Types)
    }

    pub(super) fn composite(&mut self, ty: ir::Type, parts: &[ir::Value]) -> Read<ir::Value> {
        match parts {
            [] => Ok(self.builder.zero(ty)),

            _ => self.builder.try_emit(Op::Construct, ty, parts).ok_or(Fault::Types),
        }
    }

    fn address(&mut self, constant: Constant, ty: ir::Type) -> Read<ir::Value> {
        let Some(global) = named_global(self.tree, constant) else {
            return unsupported("an alias of an expression");
        };
        let data = &self.tree.globals[global];
        let name = self.tree.name_of(global);
        match data.kind {
            // A block is called directly, so nothing reads the address in its literal.
            GlobalKind::Function(_) if name.contains("_block_invoke") => Ok(self.builder.zero(ty)),
            GlobalKind::Function(_) => {
                unsupported(format_args!("taking the address of the function `{name}`"))
            }
            // A built-in variable is read through a private copy, which the optimiser removes.
            _ if let Some(Opcode::Variable(variable)) =
                name.strip_prefix("__spirv_").and_then(Opcode::from_name) =>
            {
                let held = self.ty(data.ty)?;
                let value = read_variable(self.builder, variable, held, None);
                let value = value
                    .map_or_else(|| unsupported(format_args!("`{name}` with this type")), Ok)?;
                let copy = self.builder.local(held);
                self.builder.store(copy, value);
                Ok(copy)
            }
            _ => {
                let variable = self.reader.variable(self.builder.module, global)?;
                Ok(self.builder.address(variable))
            }
        }
    }

    /// Converts a value to the type `ty`. The types may differ where a constant stands for an image
    /// or a sampler, or where a variable has moved to another address space.
    pub(super) fn coerce(&mut self, value: ir::Value, ty: ir::Type) -> Read<ir::Value> {
        let operation = self.builder.function[value];
        let types = &self.builder.module.types;
        match (operation.op, &types[ty]) {
            _ if operation.ty == ty => Some(value),
            (Op::Scalar, TypeData::Sampler { .. }) => Overload::build_matching(
                self.builder,
                "__translate_sampler_initializer",
                true,
                ty,
                &[value],
            ),
            (op @ (Op::Zero | Op::Undefined), _) if !types.component_type(ty).is_scalar() => {
                Some(self.builder.emit(op, ty, &[]))
            }
            // This is a null object, such as `CLK_NULL_EVENT`.
            (Op::IntToPointer, TypeData::Opaque(_)) => Some(self.builder.zero(ty)),
            (_, TypeData::Pointer(AddressSpace::Generic)) => {
                self.builder.try_cast_pointer(value, ty)
            }
            _ => None,
        }
        .ok_or(Fault::Types)
    }
}
