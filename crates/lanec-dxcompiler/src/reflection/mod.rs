//! `ID3D12ShaderReflection` and `ID3D12LibraryReflection`.

mod descriptions;
mod items;

use std::sync::Arc;

use lanec_dxil::Container;
use lanec_dxil::reflection::Reflection;

use self::descriptions::{BindingDesc, LibraryDesc, ParameterDesc, ShaderDesc};
use self::items::{BufferItem, FunctionItem, Pointer, Tables, VariableItem};
use crate::com::{self, Com, HResult, Interface, NarrowText, Out, Status, interface};

/// The object behind both interfaces. It has the one that suits its container.
struct Root(Arc<Tables>);

static SHADER: [Interface<Root>; 1] = [interface!([SHADER_REFLECTION]
    Root::describe_shader,
    Root::buffer_by_index,
    Root::buffer_by_name,
    Root::binding_by_index,
    Root::parameter::<0>,
    Root::parameter::<1>,
    Root::parameter::<2>,
    Root::variable_by_name,
    Root::binding_by_name,
    // DXIL has no such counts of moves, conditional moves, conversions and bitwise operations.
    Root::zero,
    Root::zero,
    Root::zero,
    Root::zero,
    Root::geometry_input,
    // DXC never says that a shader runs for each sample, and HLSL no longer has interface slots.
    Root::zero,
    Root::zero,
    Root::least_feature_level,
    Root::group_size,
    Root::required_flags,
)];

static LIBRARY: [Interface<Root>; 1] =
    [interface!([LIBRARY_REFLECTION] Root::describe_library, Root::function_by_index)];

pub(crate) fn create(container: &Container) -> Status<Com> {
    let modules = [Container::REFLECTION, Container::DEBUG_CODE, Container::CODE];
    modules.iter().find_map(|&name| container.part(name)).ok_or(HResult::MISSING_PART)?;
    let reflection = Reflection::read(container).map_err(|_| HResult::INVALID_ARGUMENT)?;
    let interfaces = if reflection.is_library() { &LIBRARY } else { &SHADER };
    Ok(com::create(interfaces, Root(Tables::new(reflection))))
}

impl Root {
    fn describe_shader(&self, description: Out<ShaderDesc>) -> Status {
        description.set((&self.0.reflection).into())
    }

    fn buffer_by_index(&self, index: u32) -> Pointer<BufferItem> {
        self.0.buffer(Some(index as usize))
    }

    fn buffer_by_name(&self, name: NarrowText) -> Pointer<BufferItem> {
        self.0.buffer_by_name(name)
    }

    fn binding_by_index(&self, index: u32, description: Out<BindingDesc>) -> Status {
        self.0.describe_binding(index as usize, description)
    }

    fn parameter<const SIGNATURE: usize>(
        &self,
        index: u32,
        description: Out<ParameterDesc>,
    ) -> Status {
        let parameter = self.0.reflection.signatures[SIGNATURE].get(index as usize);
        description.set(parameter.ok_or(HResult::INVALID_ARGUMENT)?.into())
    }

    fn variable_by_name(&self, name: NarrowText) -> Pointer<VariableItem> {
        self.0.variable_by_name(0..self.0.reflection.variables.len(), name)
    }

    fn binding_by_name(&self, name: NarrowText, description: Out<BindingDesc>) -> Status {
        self.0.describe_binding_by_name(name, description)
    }

    fn zero(&self) -> u32 {
        0
    }

    fn geometry_input(&self) -> u32 {
        self.0.reflection.state.geometry_input
    }

    fn least_feature_level(&self, level: Out<u32>) -> Status {
        const FEATURE_LEVEL_12_0: u32 = 0xc000;
        level.set(FEATURE_LEVEL_12_0)
    }

    /// Gives the number of threads in a group.
    fn group_size(&self, x: Out<u32>, y: Out<u32>, z: Out<u32>) -> u32 {
        let size = self.0.reflection.state.group_size;
        [x, y, z].into_iter().zip(size).for_each(|(axis, length)| axis.offer(length));
        size.into_iter().fold(1, u32::wrapping_mul)
    }

    fn required_flags(&self) -> u64 {
        self.0.reflection.required_flags()
    }

    fn describe_library(&self, description: Out<LibraryDesc>) -> Status {
        description.set((&self.0.reflection).into())
    }

    fn function_by_index(&self, index: i32) -> Pointer<FunctionItem> {
        self.0.function(usize::try_from(index).ok())
    }
}
