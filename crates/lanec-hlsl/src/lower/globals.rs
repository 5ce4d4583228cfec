//! The IR's globals: resources, blocks, shared memory, specialisation constants and constant
//! tables.

use lanec_ir::{
    self as ir, Access, AddressSpace, BufferKind, Constant, Global, GlobalData, GlobalKind, Op,
    Operation,
};
use lanec_ir::{Register, RegisterClass, Resource, ResourceCount, Type, Value};
use lanec_source::Span;
use rustc_hash::FxHashMap;

use super::Source;
use super::{Address, Lowerer, Memory, Place, View};
use crate::tree::{BlockId, DecorationData, ExprKind, Role, Storage, Variable, VariableId};
use crate::types::{Kind, NumericShape, Ty};
use crate::{Entry, mangling, spelling};
use cranelift_entity::EntityRef;

#[derive(Default)]
pub(super) struct Globals {
    /// A variable with several resources has them in a row, from this one on.
    pub(super) variables: FxHashMap<VariableId, Global>,
    blocks: FxHashMap<BlockId, Global>,
    tables: FxHashMap<(Type, Constant), Global>,
    /// The table of each constant in the function being made.
    pub(super) table_of_value: FxHashMap<Value, Global>,
    /// Ray and task data, of which one variable serves each type.
    exchanged: FxHashMap<(AddressSpace, Type), Global>,
}

/// Hands out the registers and bindings of the resources within one variable.
struct Binder<'d> {
    decorations: &'d DecorationData,
    registers: Vec<Register>,
    binding: Option<(u32, Option<u32>)>,
    /// Vulkan has one range of bindings, so a resource with no register of its class counts on from
    /// the first.
    ignores_class: bool,
    is_in_struct: bool,
    span: Span,
}

impl<'d> Binder<'d> {
    fn new(decorations: &'d DecorationData, span: Span) -> Self {
        Binder {
            decorations,
            registers: decorations.registers.clone(),
            binding: decorations.binding,
            ignores_class: false,
            is_in_struct: false,
            span,
        }
    }

    fn next(&mut self, class: RegisterClass, count: ResourceCount) -> Resource {
        let decorations = self.decorations;
        let taken = if let ResourceCount::Array(length) = count { length } else { 1 };
        let position = self.registers.iter().position(|register| register.class == class);
        let register = position
            .or(self.ignores_class.then_some(0))
            .and_then(|position| self.registers.get_mut(position));
        let register = register.map(|next| {
            std::mem::replace(next, Register { index: next.index.saturating_add(taken), ..*next })
        });
        let binding = self.binding;
        self.binding = binding.map(|(number, set)| (number.saturating_add(taken), set));
        Resource {
            count,
            register,
            space: decorations.space,
            binding,
            counter_binding: decorations.counter_binding,
            input_attachment: decorations.input_attachment,
            format: decorations.image_format.clone(),
            is_member: self.is_in_struct,
            is_combined: decorations.is_combined,
            is_coherent: decorations.is_coherent,
            normalization: decorations.normalization,
            sample_count: decorations.sample_count,
            ..Resource::default()
        }
    }
}

impl Lowerer<'_, '_> {
    /// Declares all that the application binds or sets, used or not, in the order of the source.
    pub(super) fn declare_globals(&mut self) {
        let program = self.program;
        let mut blocks: Vec<_> = program.blocks.iter().collect();
        blocks.sort_by_key(|(_, block)| block.position);
        let mut blocks = blocks.into_iter().peekable();
        for position in 0..=program.globals.len() {
            while let Some((id, block)) = blocks.next_if(|(_, block)| block.position <= position) {
                // DXC's SPIR-V gives no binding to a block that holds only resources, or nothing.
                let is_empty = program.types.structs[block.members].slots.is_empty();
                if is_empty && self.options.target.follows_vulkan() {
                    continue;
                }
                let name = self.names.resolve(block.name).to_owned();
                let binder = Binder::new(&block.decorations, block.span);
                let global = self.declare_block(
                    name,
                    block.kind,
                    Ty::Struct(block.members),
                    binder,
                    block.is_globals,
                );
                self.shared.globals.blocks.insert(id, global);
                self.decorate(global, &block.decorations);
            }
            if let Some(&id) = program.globals.get(position) {
                self.declare_variable(id);
            }
        }
    }

    fn declare_variable(&mut self, id: VariableId) {
        let variable = &self.program.variables[id];
        let name = || self.names.resolve(variable.name).to_owned();
        let binder = || Binder::new(&variable.decorations, variable.span);
        let first = self.ir.module.globals.next_key();
        match variable.storage {
            Storage::Uniform(_) if self.program.types.contents(variable.ty).objects > 0 => {
                let follows_vulkan = self.options.target.follows_vulkan();
                // To DXC's DXIL, a `cbuffer` holds its resources as a struct does.
                let is_in_struct = variable.is_in_block && !follows_vulkan;
                let mut binder = Binder { ignores_class: follows_vulkan, is_in_struct, ..binder() };
                self.declare_resources(name(), variable.ty, &mut binder);
            }
            Storage::Block(kind) => {
                self.declare_block(name(), kind, variable.ty, binder(), false);
            }
            Storage::Specialization(id) => {
                let kind = self
                    .program
                    .types
                    .arithmetic(variable.ty)
                    .map_or(Kind::Uint, |number| number.kind);
                let default =
                    variable.initializer.map(|value| self.program.expressions[value].kind);
                let default_bits =
                    if let Some(ExprKind::Constant(bits)) = default { bits } else { 0 };
                let constant = GlobalKind::Specialization { id, default_bits, kind: kind.class() };
                self.add_global(name(), kind.ir(), constant, variable.span);
            }
            _ => return,
        }
        self.shared.globals.variables.insert(id, first);
        if first.index() + 1 == self.ir.module.globals.len() {
            self.name_for_linker(first, variable);
            self.decorate(first, &variable.decorations);
        }
    }

    fn name_for_linker(&mut self, global: Global, variable: &Variable) {
        if self.options.entry == Entry::Library && !self.options.target.follows_vulkan() {
            let source = Source { program: self.program, names: self.names, options: self.options };
            let types = &self.program.types;
            let innermost = types.innermost(variable.ty).0;
            let data = &mut self.ir.module.globals[global];
            if let GlobalKind::Resource(resource) = &mut data.kind {
                resource.type_name =
                    Some(spelling::of_type(&self.program.types, self.names, innermost));
            }
            // A `ConstantBuffer` keeps its plain name, as a `cbuffer` does.
            if !matches!(self.ir.module.types[data.ty], ir::TypeData::Buffer(it) if it.kind.has_registers())
            {
                self.ir.module.symbols.insert(global, mangling::variable(source, variable));
            }
        }
    }

    pub(super) fn add_global(
        &mut self,
        name: String,
        ty: Type,
        kind: GlobalKind,
        span: Span,
    ) -> Global {
        self.ir.module.globals.push(GlobalData { name, ty, kind, span })
    }

    fn declare_block(
        &mut self,
        name: String,
        kind: BufferKind,
        ty: Ty,
        mut binder: Binder,
        is_globals: bool,
    ) -> Global {
        let handle = self.types().buffer(kind, Access::Read, ty, ir::Major::Column);
        let resource =
            binder.next(RegisterClass::of(&self.ir.module.types[handle]), ResourceCount::One);
        let is_block = matches!(ty, Ty::Struct(id) if self.program.types.structs[id].is_block);
        self.add_global(
            name,
            handle,
            GlobalKind::Resource(Box::new(Resource { is_globals, is_block, ..resource })),
            binder.span,
        )
    }

    /// An array of resources is one resource. A struct, or an array of them, is one for each that
    /// it holds.
    fn declare_resources(&mut self, name: String, ty: Ty, binder: &mut Binder) {
        let types = &self.program.types;
        match types.innermost(ty) {
            _ if types.contents(ty).objects == 0 || !self.afford(16) => {}
            (innermost @ Ty::Object(_), length) => {
                let count = length.map_or(ResourceCount::Unbounded, ResourceCount::Array);
                let handle = self.plain(innermost);
                let class = RegisterClass::of(&self.ir.module.types[handle]);
                let resource =
                    binder.next(class, if innermost == ty { ResourceCount::One } else { count });
                let texel = types.arithmetic(types.part(innermost, 0));
                // For Vulkan, DXC takes even a `half` of 32 bits to mean a format of 16.
                let is_half = |kind| kind == Kind::Half && self.options.target.follows_vulkan();
                let resource = Resource {
                    is_relaxed_precision: texel
                        .is_some_and(|it| it.kind.is_minimum_precision() || is_half(it.kind)),
                    is_vector_of_one: texel
                        .is_some_and(|texel| texel.shape == NumericShape::Vector(1)),
                    ..resource
                };
                self.add_global(
                    name,
                    handle,
                    GlobalKind::Resource(Box::new(resource)),
                    binder.span,
                );
            }
            _ => {
                binder.is_in_struct = true;
                for index in 0..types.part_count(ty) {
                    let inner = match ty {
                        Ty::Struct(id) => {
                            format!(
                                "{name}.{}",
                                self.names.resolve(types.structs[id].slots[index as usize].name)
                            )
                        }
                        _ if self.options.target.follows_vulkan() => format!("{name}[{index}]"),
                        _ => format!("{name}.{index}"),
                    };
                    let first = self.ir.module.globals.len();
                    self.declare_resources(inner, types.part(ty, index), binder);
                    if let Ty::Struct(id) = ty {
                        self.apply_field_decorations(
                            first,
                            &types.structs[id].slots[index as usize].decorations,
                        );
                    }
                }
            }
        }
    }

    /// Gives what a field says of its resources to them, which are the globals from `first` on.
    fn apply_field_decorations(&mut self, first: usize, field: &DecorationData) {
        for global in self.ir.module.globals.values_mut().skip(first) {
            if let GlobalKind::Resource(resource) = &mut global.kind {
                resource.is_coherent |= field.is_coherent;
                resource.normalization = resource.normalization.or(field.normalization);
                resource.sample_count = resource.sample_count.max(field.sample_count);
            }
        }
    }

    /// The place of a variable. Those of globals are made at each use, since they hold values of
    /// the current region.
    pub(super) fn variable(&mut self, id: VariableId) -> Place {
        if let Some(place) = self.places.get(&id) {
            return place.clone();
        }
        let variable = &self.program.variables[id];
        let declared = self.shared.globals.variables.get(&id).copied();
        self.interface.require(&variable.decorations);
        match (variable.storage, declared, variable.initializer) {
            (_, _, Some(initializer)) if variable.is_known => {
                let value = self.value(initializer);
                if self.ir.function[value].op.is_constant() {
                    self.places.insert(id, Place::Value(value));
                }
                Place::Value(value)
            }
            (Storage::GroupShared, ..) => {
                let is_payload = variable.decorations.role == Some(Role::Payload);
                let stored = match is_payload {
                    true => self.types().exchanged(variable.ty, ir::Major::Column),
                    false => self.plain(variable.ty),
                };
                let space =
                    if is_payload { AddressSpace::TaskPayload } else { AddressSpace::Workgroup };
                let global = declared.unwrap_or_else(|| {
                    let name = self.names.resolve(variable.name).to_owned();
                    let global =
                        self.add_global(name, stored, GlobalKind::variable(space), variable.span);
                    self.describe_global(global, variable.ty);
                    self.decorate(global, &variable.decorations);
                    self.name_for_linker(global, variable);
                    global
                });
                self.shared.globals.variables.insert(id, global);
                let memory = Memory::private(self.ir.address(global), stored);
                Place::Memory(Memory {
                    is_external: is_payload,
                    is_precise: variable.decorations.is_precise,
                    ..memory
                })
            }
            (Storage::Uniform(slot), mut next, _) => {
                let numbers = slot.map(|(block, slot)| {
                    let contents = self.block_contents(self.shared.globals.blocks[&block]);
                    self.part(&contents, Ty::Struct(self.program.blocks[block].members), slot)
                });
                self.uniform(numbers, variable.ty, &mut next)
            }
            (Storage::Numbered { builtin, is_output }, ..) => {
                let plain = self.plain(variable.ty);
                let global = declared.unwrap_or_else(|| {
                    let varying = ir::Varying {
                        is_output,
                        numbered_builtin: Some(builtin),
                        ..Default::default()
                    };
                    self.add_global(
                        self.names.resolve(variable.name).to_owned(),
                        plain,
                        GlobalKind::Varying(Box::new(varying)),
                        variable.span,
                    )
                });
                self.shared.globals.variables.insert(id, global);
                self.decorate(global, &variable.decorations);
                self.interface.add(global);
                Place::Memory(Memory::external(
                    Address::Pointer(self.ir.address(global)),
                    plain,
                    !is_output,
                ))
            }
            (Storage::Inline(class), ..) => self.inline_variable(id, class, declared),
            (Storage::Block(_), Some(global), _) => self.block_contents(global),
            (Storage::Specialization(_), Some(global), _) => {
                let operation =
                    Operation::new(Op::Specialized, self.plain(variable.ty)).with_global(global);
                Place::Value(self.ir.instruction(operation, &[]))
            }
            _ => self.undefined(variable.ty),
        }
    }

    fn block_contents(&mut self, global: Global) -> Place {
        let operation =
            Operation::new(Op::Resource, self.ir.module.globals[global].ty).with_global(global);
        let handle = self.ir.instruction(operation, &[]);
        Place::Memory(self.contents(handle))
    }

    /// Joins a uniform's numbers, which lie in a block, to its resources, of which `next` is the
    /// first.
    fn uniform(&mut self, numbers: Option<Place>, ty: Ty, next: &mut Option<Global>) -> Place {
        let types = &self.program.types;
        match (types.innermost(ty).0, *next) {
            _ if types.contents(ty).objects == 0 || self.is_abandoned => {
                numbers.unwrap_or_else(|| self.undefined(ty))
            }
            (Ty::Object(_), Some(global)) => {
                *next = Some(Global::from_u32(global.as_u32() + 1));
                View::Resources { global, first: None }.into()
            }
            _ => (0..types.part_count(ty))
                .map(|index| {
                    let part_type = types.part(ty, index);
                    let numbers =
                        numbers.as_ref().filter(|_| types.contents(part_type).numbers > 0);
                    let numbers = numbers.map(|numbers| self.part(numbers, ty, index));
                    self.uniform(numbers, part_type, next)
                })
                .collect(),
        }
    }

    /// A constant global that holds a value, if that is a constant.
    pub(super) fn constant_table(&mut self, value: Value) -> Option<Global> {
        if let Some(&known) = self.shared.globals.table_of_value.get(&value) {
            return Some(known);
        }
        let key = (self.ir.type_of(value), self.ir.as_constant(value)?);
        let table = self.shared.globals.tables.get(&key).copied().unwrap_or_else(|| {
            let space = AddressSpace::Private;
            let initializer = Some(key.1.clone());
            let kind = GlobalKind::Variable { space, initializer, is_constant: true, alignment: 0 };
            self.add_global("table".into(), key.0, kind, self.ir.span)
        });
        self.shared.globals.tables.insert(key, table);
        self.shared.globals.table_of_value.insert(value, table);
        Some(table)
    }

    /// The variable through which this stage hands data of a type to another, or is handed it.
    pub(crate) fn exchange_variable(&mut self, space: AddressSpace, ty: Ty) -> (Global, Memory) {
        let stored = self.types().exchanged(ty, ir::Major::Column);
        let global =
            self.shared.globals.exchanged.get(&(space, stored)).copied().unwrap_or_else(|| {
                let name = self.program.types.name(ty, self.names);
                self.add_global(name, stored, GlobalKind::variable(space), self.ir.span)
            });
        self.shared.globals.exchanged.insert((space, stored), global);
        (global, Memory::external(Address::Pointer(self.ir.address(global)), stored, false))
    }
}
