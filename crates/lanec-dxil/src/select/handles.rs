//! Resource handles, in the three forms that DXIL has: by range, by binding, and by a library's
//! variable.

use lanec_ir::{Access, Flags, Op, Value};

use super::{Selector, handle_type};
use crate::bindings::{ResourceForm, ResourceKind, UNBOUNDED};
use crate::features::Features;
use crate::llvm::{Binary, Constant, Ty, Val};
use crate::operations::DxOp;

impl Selector<'_, '_> {
    /// The position in the bindings of the resource that a handle names, unless it is from the
    /// heap.
    pub(super) fn position_of(&self, handle: Value) -> Option<usize> {
        let operation = &self.function[handle];
        (operation.op == Op::Resource).then(|| self.shared.bindings.position(operation.global()))?
    }

    /// Whether the validator can tell what kind of resource a handle names. Without an annotation
    /// it cannot for an element of a library's array.
    pub(super) fn is_traceable(&self, handle: Value) -> bool {
        self.shared.options.model >= 6 || !self.is_in_library_array(handle)
    }

    pub(super) fn is_in_library_array(&self, handle: Value) -> bool {
        self.shared.options.is_library && !self.function.operands(handle).is_empty()
    }

    pub(super) fn handle(&mut self, value: Value) -> Val {
        if !self.function.operands(value).is_empty() {
            return self.make_handle(value);
        }
        let global = self.function[value].global();
        self.handles.get(&global).copied().unwrap_or_else(|| {
            self.code.toggle_prologue();
            let handle = self.make_handle(value);
            self.code.toggle_prologue();
            *self.handles.entry(global).insert_entry(handle).get()
        })
    }

    fn make_handle(&mut self, value: Value) -> Val {
        let operation = self.function[value];
        let index = self.function.operands(value).first();
        let index = index.map(|&index| self.scalar(index));
        let is_varying =
            operation.flags.contains(Flags::NON_UNIFORM) && index.is_some_and(Val::is_instruction);
        let index = index.unwrap_or_else(|| self.code.i32(0));
        let is_varying = self.code.bool(is_varying);
        let (handle, shape, has_counter, is_coherent) = match self.position_of(value) {
            Some(position) => {
                let handle = self.bound_handle(position, index, is_varying);
                self.needs.resources.push(position);
                let resource = &self.shared.bindings.resources[position];
                (handle, resource.shape, resource.has_counter, resource.is_coherent)
            }
            None if operation.op == Op::HeapResource
                && let Some(shape) = ResourceForm::of(self.types, operation.ty, None) =>
            {
                let is_sampler = shape.kind == ResourceKind::Sampler;
                let arguments = [index, self.code.bool(is_sampler), is_varying];
                let handle = self.call(DxOp::CreateHandleFromHeap, Ty::VOID, &arguments);
                self.needs.features |=
                    if is_sampler { Features::SAMPLER_HEAP } else { Features::RESOURCE_HEAP };
                (handle, shape, self.counted_handles.contains(&value), operation.is_coherent())
            }
            None => {
                self.error("Direct3D has no resource of this type");
                let ty = handle_type(self.code.module);
                return self.code.undefined(ty);
            }
        };
        if shape.is_writable() {
            self.needs.features |= Features::RESOURCES_DO_NOT_ALIAS;
            if shape.is_multisampled() {
                self.require(7, "a writable multisampled texture");
                if self.shared.options.validator >= 8 {
                    self.needs.features |= Features::WRITABLE_MULTISAMPLED_TEXTURES;
                }
            }
        }
        if self.shared.options.model < 6 {
            handle
        } else {
            self.annotate(handle, shape, has_counter, is_coherent)
        }
    }

    fn bound_handle(&mut self, position: usize, index: Val, is_varying: Val) -> Val {
        let resource = &self.shared.bindings.resources[position];
        let class = self.code.i8(resource.shape.class as u32);
        let is_array = resource.is_array;
        let range = [resource.register, resource.last_register(), resource.space];
        let (id, count) = (resource.id, resource.count);
        if self.code.as_number(index).is_some_and(|index| index.bits >= count.into()) {
            self.error(format!("this index is past the end of an array of {count} resources"));
        }
        if let Some(&symbol) = self.shared.symbols.get(position) {
            return self.library_handle(
                symbol,
                is_array.then_some(index),
                count == UNBOUNDED,
                is_varying,
            );
        }
        let register = self.code.plus(index, range[0]);
        if self.shared.options.model < 6 {
            let id = self.code.i32(id);
            return self.call(DxOp::CreateHandle, Ty::VOID, &[class, id, register, is_varying]);
        }
        let members =
            range.into_iter().map(|number| self.code.i32(number)).chain([class]).collect();
        let binding = self.constant_struct("dx.types.ResBind", members);
        self.call(DxOp::CreateHandleFromBinding, Ty::VOID, &[binding, register, is_varying])
    }

    fn library_handle(
        &mut self,
        symbol: Val,
        index: Option<Val>,
        is_unbounded: bool,
        is_varying: Val,
    ) -> Val {
        let pointer = index.map_or(symbol, |mut index| {
            // An unbounded array has the length 0, and the validator checks constants against that.
            if is_unbounded && index.is_constant() {
                index = self.code.binary_with(Binary::Add, index, 0);
            }
            let array = self.code.module.part(self.code.type_of(symbol), 0);
            self.code.element_pointer(symbol, &[index], self.code.module.part(array, 0))
        });
        if self.code.as_number(is_varying).is_some_and(|truth| truth.bits == 1) {
            self.code.mark_non_uniform(pointer);
        }
        let resource = self.code.load(pointer);
        self.call_on(DxOp::CreateHandleForLib, &[resource])
    }

    pub(super) fn constant_struct(&mut self, name: &str, members: Vec<Val>) -> Val {
        let types = members.iter().map(|&member| self.code.type_of(member)).collect();
        let ty = self.code.module.structure(name, types);
        self.code.module.constant(ty, Constant::Aggregate(members))
    }

    fn annotate(
        &mut self,
        handle: Val,
        shape: ResourceForm,
        has_counter: bool,
        is_coherent: bool,
    ) -> Val {
        let is_ordered = shape.access == Access::RasterizerOrdered;
        let traits = [shape.is_writable(), is_ordered, is_coherent, has_counter || shape.compares];
        let first = (12..)
            .zip(traits)
            .fold(shape.kind as u32, |word, (bit, holds)| word | u32::from(holds) << bit);
        let second =
            shape.texel.map_or(shape.feedback.unwrap_or(shape.bytes), |(component, components)| {
                component | components << 8 | shape.samples << 16
            });
        let members = vec![self.code.i32(first), self.code.i32(second)];
        let properties = self.constant_struct("dx.types.ResourceProperties", members);
        self.call(DxOp::AnnotateHandle, Ty::VOID, &[handle, properties])
    }
}
