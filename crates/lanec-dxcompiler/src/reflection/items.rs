//! The interfaces of buffers, variables, types and functions.
//!
//! They count no references, and live as long as the reflection that they came from. A look-up that
//! fails gives no null, but an invalid item whose `GetDesc` fails, so that calls can be chained.

use std::ffi::c_char;
use std::ops::Range;
use std::ptr::null;
use std::sync::{Arc, Weak};

use lanec_dxil::reflection::Reflection;

use super::descriptions::{BindingDesc, BufferDesc, FunctionDesc, TypeDesc, VariableDesc};
use crate::com::{HResult, NarrowText, Out, Slot, Status, Uncounted, slots};

pub(super) type Pointer<T> = *const Uncounted<T>;

/// A row of one of the reflection's tables. An invalid item's tables are gone.
struct Row {
    tables: Weak<Tables>,
    index: usize,
}

impl Row {
    const INVALID: Row = Row { tables: Weak::new(), index: 0 };

    fn with<T>(&self, read: impl FnOnce(&Tables, usize) -> T) -> Option<T> {
        self.tables.upgrade().map(|tables| read(&tables, self.index))
    }

    fn status(&self, read: impl FnOnce(&Tables, usize) -> Status) -> Status {
        self.with(read).unwrap_or(Err(HResult::FAIL))
    }
}

/// Declares a kind of item, with its vtable, its table, and its one invalid item.
macro_rules! items {
    ($($Item:ident in $table:ident by $find:ident: [$($method:ident),* $(,)?])*) => {
        $(
            pub(super) struct $Item(Row);

            impl $Item {
                const SLOTS: &[Slot<$Item>] = slots![$($Item::$method),*];

                fn invalid() -> Pointer<$Item> {
                    static INVALID: Uncounted<$Item> = Uncounted::new($Item::SLOTS, $Item(Row::INVALID));
                    &INVALID
                }
            }
        )*

        /// A reflection, and an item for each row of its tables.
        pub(super) struct Tables {
            pub(super) reflection: Reflection,
            $($table: Vec<Uncounted<$Item>>,)*
        }

        impl Tables {
            pub(super) fn new(reflection: Reflection) -> Arc<Tables> {
                Arc::new_cyclic(|tables| Tables {
                    $($table: (0..reflection.$table.len())
                        .map(|index| Uncounted::new($Item::SLOTS, $Item(Row { tables: tables.clone(), index })))
                        .collect(),)*
                    reflection,
                })
            }

            $(pub(super) fn $find(&self, index: Option<usize>) -> Pointer<$Item> {
                index.and_then(|index| self.$table.get(index)).map_or($Item::invalid(), |item| item)
            })*
        }
    };
}

items! {
    BufferItem in buffers by buffer: [describe, variable_by_index, variable_by_name]
    VariableItem in variables by variable: [describe, ty, buffer, interface_slot]
    TypeItem in types by ty: [
        describe, member_by_index, member_by_name, member_name, relates_to, related, related,
        interface_count, interface_by_index, relates_to, relates_to,
    ]
    FunctionItem in functions by function: [
        describe, buffer_by_index, buffer_by_name, binding_by_index, variable_by_name,
        binding_by_name, parameter,
    ]
}

impl Tables {
    pub(super) fn buffer_by_name(&self, name: NarrowText) -> Pointer<BufferItem> {
        self.buffer(name.required().ok().and_then(|name| self.reflection.find_buffer(name)))
    }

    pub(super) fn variable_by_name(
        &self,
        mut among: Range<usize>,
        name: NarrowText,
    ) -> Pointer<VariableItem> {
        let name = name.required();
        self.variable(among.find(|&index| name == Ok(&self.reflection.variables[index].name)))
    }

    pub(super) fn describe_binding(&self, index: usize, description: Out<BindingDesc>) -> Status {
        description
            .set(self.reflection.bindings.get(index).ok_or(HResult::INVALID_ARGUMENT)?.into())
    }

    pub(super) fn describe_binding_by_name(
        &self,
        name: NarrowText,
        description: Out<BindingDesc>,
    ) -> Status {
        let name = name.required()?;
        let binding = self.reflection.bindings.iter().find(|binding| *binding.name == *name);
        description.set(binding.ok_or(HResult::NOT_FOUND)?.into())
    }
}

/// `ID3D12ShaderReflectionConstantBuffer`
impl BufferItem {
    fn describe(&self, description: Out<BufferDesc>) -> Status {
        self.0.status(|tables, row| description.set((&tables.reflection.buffers[row]).into()))
    }

    fn variable_by_index(&self, index: u32) -> Pointer<VariableItem> {
        let found = self.0.with(|tables, row| {
            tables.variable(tables.reflection.buffers[row].variables.clone().nth(index as usize))
        });
        found.unwrap_or_else(VariableItem::invalid)
    }

    fn variable_by_name(&self, name: NarrowText) -> Pointer<VariableItem> {
        let found = self.0.with(|tables, row| {
            tables.variable_by_name(tables.reflection.buffers[row].variables.clone(), name)
        });
        found.unwrap_or_else(VariableItem::invalid)
    }
}

/// `ID3D12ShaderReflectionVariable`
impl VariableItem {
    fn describe(&self, description: Out<VariableDesc>) -> Status {
        self.0.status(|tables, row| description.set((&tables.reflection.variables[row]).into()))
    }

    fn ty(&self) -> Pointer<TypeItem> {
        let found = self.0.with(|tables, row| tables.ty(Some(tables.reflection.variables[row].ty)));
        found.unwrap_or_else(TypeItem::invalid)
    }

    fn buffer(&self) -> Pointer<BufferItem> {
        let found =
            self.0.with(|tables, row| tables.buffer(Some(tables.reflection.variables[row].buffer)));
        found.unwrap_or_else(BufferItem::invalid)
    }

    /// HLSL no longer has interfaces, so no variable has a slot.
    fn interface_slot(&self, _element: u32) -> u32 {
        u32::MAX
    }
}

/// `ID3D12ShaderReflectionType`
impl TypeItem {
    fn describe(&self, description: Out<TypeDesc>) -> Status {
        self.0.status(|tables, row| description.set((&tables.reflection.types[row]).into()))
    }

    fn member_by_index(&self, index: u32) -> Pointer<TypeItem> {
        let found = self.0.with(|tables, row| {
            tables.ty(tables.reflection.types[row].members.clone().nth(index as usize))
        });
        found.unwrap_or_else(TypeItem::invalid)
    }

    /// Unlike the other look-ups, this gives null for a name that is absent, as in DXC.
    fn member_by_name(&self, name: NarrowText) -> Pointer<TypeItem> {
        let found = self.0.with(|tables, row| {
            let types = &tables.reflection.types;
            let name = name.required();
            let member = types[row].members.clone().find(|&it| name == Ok(&types[it].member_name));
            member.map_or(null(), |member| tables.ty(Some(member)))
        });
        found.unwrap_or_else(TypeItem::invalid)
    }

    fn member_name(&self, index: u32) -> *const c_char {
        let found = self.0.with(|tables, row| {
            let types = &tables.reflection.types;
            let member = types[row].members.clone().nth(index as usize);
            member.map_or(null(), |member| types[member].member_name.as_ptr())
        });
        found.unwrap_or(c"$Invalid".as_ptr())
    }

    /// DXC says that no type equals, derives from or implements another.
    fn relates_to(&self, _other: Pointer<TypeItem>) -> HResult {
        self.0.with(|_, _| HResult::FALSE).unwrap_or(HResult::FAIL)
    }

    /// DXC gives no type a subtype or a base. A base is listed as a member.
    fn related(&self) -> Pointer<TypeItem> {
        self.0.with(|_, _| null()).unwrap_or_else(TypeItem::invalid)
    }

    fn interface_count(&self) -> u32 {
        0
    }

    fn interface_by_index(&self, _index: u32) -> Pointer<TypeItem> {
        self.related()
    }
}

/// `ID3D12FunctionReflection`
impl FunctionItem {
    fn describe(&self, description: Out<FunctionDesc>) -> Status {
        self.0.status(|tables, row| description.set((&tables.reflection.functions[row]).into()))
    }

    /// The index counts only the buffers that this function uses.
    fn buffer_by_index(&self, index: u32) -> Pointer<BufferItem> {
        let found = self.0.with(|tables, row| {
            tables.buffer(tables.reflection.functions[row].buffers.get(index as usize).copied())
        });
        found.unwrap_or_else(BufferItem::invalid)
    }

    fn buffer_by_name(&self, name: NarrowText) -> Pointer<BufferItem> {
        self.0.with(|tables, _| tables.buffer_by_name(name)).unwrap_or_else(BufferItem::invalid)
    }

    /// The index counts only the resources that this function uses.
    fn binding_by_index(&self, index: u32, description: Out<BindingDesc>) -> Status {
        self.0.status(|tables, row| {
            let binding = tables.reflection.functions[row].bindings.get(index as usize);
            tables.describe_binding(*binding.ok_or(HResult::INVALID_ARGUMENT)?, description)
        })
    }

    fn variable_by_name(&self, name: NarrowText) -> Pointer<VariableItem> {
        let found =
            self.0.with(|tables, _| tables.variable_by_name(0..tables.variables.len(), name));
        found.unwrap_or_else(VariableItem::invalid)
    }

    fn binding_by_name(&self, name: NarrowText, description: Out<BindingDesc>) -> Status {
        self.0.status(|tables, _| tables.describe_binding_by_name(name, description))
    }

    /// DXIL does not describe parameters, so each is the invalid one.
    fn parameter(&self, _index: i32) -> Pointer<ParameterItem> {
        static INVALID: Uncounted<ParameterItem> =
            Uncounted::new(slots![ParameterItem::describe], ParameterItem);
        &INVALID
    }
}

/// `ID3D12FunctionParameterReflection`
struct ParameterItem;

impl ParameterItem {
    fn describe(&self, _description: Out<()>) -> Status {
        Err(HResult::FAIL)
    }
}
