//! The structs of `d3d12shader.h`. A field that DXC never sets is zero here too.

use std::ffi::c_char;
use std::ptr::null;

use lanec_dxil::reflection::{
    Binding, Buffer, Function, Name, Parameter, Reflection, TypeDescription, Variable,
};

use crate::com::Bool;

/// A name that the reflection object owns.
type Text = *const c_char;

fn optional(name: &Option<Name>) -> Text {
    name.as_ref().map_or(null(), |name| name.as_ptr())
}

/// `D3D12_SHADER_DESC`
#[derive(Default)]
#[repr(C)]
pub(super) struct ShaderDesc {
    version: u32,
    creator: Text,
    flags: u32,
    constant_buffers: u32,
    bound_resources: u32,
    input_parameters: u32,
    output_parameters: u32,
    counts: InstructionCounts,
    cut_instructions: u32,
    emit_instructions: u32,
    geometry_output: u32,
    most_vertices: u32,
    input_primitive: u32,
    patch_constant_parameters: u32,
    geometry_instances: u32,
    control_points: u32,
    tessellator_output: u32,
    partitioning: u32,
    domain: u32,
    barrier_instructions: u32,
    interlocked_instructions: u32,
    texture_store_instructions: u32,
}

/// A run of fields that the descriptions of a shader and of a function have in common.
#[derive(Default)]
#[repr(C)]
struct InstructionCounts {
    instructions: u32,
    temporary_registers: u32,
    temporary_array_bytes: u32,
    definitions: u32,
    declarations: u32,
    texture_samples: u32,
    texture_loads: u32,
    texture_comparisons: u32,
    biased_samples: u32,
    gradient_samples: u32,
    floats: u32,
    integers: u32,
    unsigned_integers: u32,
    static_branches: u32,
    dynamic_branches: u32,
    macros: u32,
    array_accesses: u32,
}

impl From<&Reflection> for ShaderDesc {
    fn from(shader: &Reflection) -> Self {
        /// `D3D_PRIMITIVE_1_CONTROL_POINT_PATCH`, less one.
        const PATCH_OF_NO_POINTS: u32 = 7;
        let state = &shader.state;
        let count = |name| shader.count(&[name]);
        let [inputs, outputs, patch_constants] =
            shader.signatures.each_ref().map(|it| it.len() as u32);
        let patch = state.hull_inputs.map(|points| points.wrapping_add(PATCH_OF_NO_POINTS));
        ShaderDesc {
            version: shader.version,
            creator: optional(&shader.creator),
            flags: 0,
            constant_buffers: shader.buffers.len() as u32,
            bound_resources: shader.bindings.len() as u32,
            input_parameters: inputs,
            output_parameters: outputs,
            counts: InstructionCounts {
                instructions: count("insts"),
                temporary_array_bytes: shader.count(&[
                    "array_local_bytes",
                    "array_static_bytes",
                    "array_tgsm_bytes",
                ]),
                texture_samples: count("tex_norm"),
                texture_loads: count("tex_load"),
                texture_comparisons: count("tex_cmp"),
                biased_samples: count("tex_bias"),
                gradient_samples: count("tex_grad"),
                floats: count("floats"),
                integers: count("ints"),
                unsigned_integers: count("uints"),
                dynamic_branches: count("branches"),
                array_accesses: shader.count(&[
                    "array_local_ldst",
                    "array_static_ldst",
                    "array_tgsm_ldst",
                ]),
                ..InstructionCounts::default()
            },
            cut_instructions: count("gs_cut"),
            emit_instructions: count("gs_emit"),
            geometry_output: state.geometry_output,
            most_vertices: state.most_vertices,
            input_primitive: patch.unwrap_or(state.geometry_input),
            patch_constant_parameters: patch_constants,
            geometry_instances: state.instances,
            control_points: state.control_points,
            tessellator_output: state.tessellator_output,
            partitioning: state.partitioning,
            domain: state.domain,
            barrier_instructions: count("barrier"),
            interlocked_instructions: count("atomic"),
            texture_store_instructions: count("tex_store"),
        }
    }
}

/// `D3D12_LIBRARY_DESC`
#[derive(Default)]
#[repr(C)]
pub(super) struct LibraryDesc {
    creator: Text,
    flags: u32,
    functions: u32,
}

impl From<&Reflection> for LibraryDesc {
    fn from(library: &Reflection) -> Self {
        LibraryDesc { functions: library.functions.len() as u32, ..LibraryDesc::default() }
    }
}

/// `D3D12_FUNCTION_DESC`
#[derive(Default)]
#[repr(C)]
pub(super) struct FunctionDesc {
    version: u32,
    creator: Text,
    flags: u32,
    constant_buffers: u32,
    bound_resources: u32,
    counts: InstructionCounts,
    moves: u32,
    conditional_moves: u32,
    conversions: u32,
    bitwise_instructions: u32,
    least_feature_level: u32,
    required_flags: u64,
    name: Text,
    parameters: i32,
    has_result: Bool,
    has_level_9_vertex_shader: Bool,
    has_level_9_pixel_shader: Bool,
}

impl From<&Function> for FunctionDesc {
    fn from(function: &Function) -> Self {
        FunctionDesc {
            version: function.version,
            constant_buffers: function.buffers.len() as u32,
            bound_resources: function.bindings.len() as u32,
            required_flags: function.required_flags,
            name: function.name.as_ptr(),
            ..FunctionDesc::default()
        }
    }
}

/// `D3D12_SHADER_INPUT_BIND_DESC`
#[repr(C)]
pub(super) struct BindingDesc {
    name: Text,
    input_type: u32,
    register: u32,
    count: u32,
    flags: u32,
    return_type: u32,
    dimension: u32,
    samples: u32,
    space: u32,
    id: u32,
}

impl From<&Binding> for BindingDesc {
    fn from(binding: &Binding) -> Self {
        BindingDesc {
            name: binding.name.as_ptr(),
            input_type: binding.input_type,
            register: binding.register,
            count: binding.count,
            flags: binding.flags,
            return_type: binding.return_type,
            dimension: binding.dimension,
            samples: binding.samples,
            space: binding.space,
            id: binding.id,
        }
    }
}

/// `D3D12_SIGNATURE_PARAMETER_DESC`
#[repr(C)]
pub(super) struct ParameterDesc {
    semantic: Text,
    index: u32,
    register: u32,
    system_value: u32,
    component_type: u32,
    mask: u8,
    usage_mask: u8,
    stream: u32,
    minimum_precision: u32,
}

impl From<&Parameter> for ParameterDesc {
    fn from(parameter: &Parameter) -> Self {
        ParameterDesc {
            semantic: parameter.semantic.as_ptr(),
            index: parameter.index,
            register: parameter.register,
            system_value: parameter.system_value,
            component_type: parameter.component_type,
            mask: parameter.mask,
            usage_mask: parameter.usage_mask,
            stream: parameter.stream,
            minimum_precision: parameter.minimum_precision,
        }
    }
}

/// `D3D12_SHADER_BUFFER_DESC`
#[repr(C)]
pub(super) struct BufferDesc {
    name: Text,
    kind: u32,
    variables: u32,
    size: u32,
    flags: u32,
}

impl From<&Buffer> for BufferDesc {
    fn from(buffer: &Buffer) -> Self {
        let name = buffer.name.as_ptr();
        let variables = buffer.variables.len() as u32;
        BufferDesc { name, kind: buffer.kind, variables, size: buffer.size, flags: 0 }
    }
}

/// `D3D12_SHADER_VARIABLE_DESC`
#[derive(Default)]
#[repr(C)]
pub(super) struct VariableDesc {
    name: Text,
    offset: u32,
    size: u32,
    flags: u32,
    default_value: *const u8,
    first_texture: u32,
    textures: u32,
    first_sampler: u32,
    samplers: u32,
}

impl From<&Variable> for VariableDesc {
    fn from(variable: &Variable) -> Self {
        const IS_USED: u32 = 2;
        VariableDesc {
            name: variable.name.as_ptr(),
            offset: variable.offset,
            size: variable.size,
            flags: if variable.is_used { IS_USED } else { 0 },
            first_texture: variable.first_texture_and_sampler,
            first_sampler: variable.first_texture_and_sampler,
            ..VariableDesc::default()
        }
    }
}

/// `D3D12_SHADER_TYPE_DESC`
#[repr(C)]
pub(super) struct TypeDesc {
    class: u32,
    scalar: u32,
    rows: u32,
    columns: u32,
    elements: u32,
    members: u32,
    offset: u32,
    name: Text,
}

impl From<&TypeDescription> for TypeDesc {
    fn from(ty: &TypeDescription) -> Self {
        let TypeDescription { class, scalar, rows, columns, elements, offset, .. } = *ty;
        let members = ty.members.len() as u32;
        let name = optional(&ty.name);
        TypeDesc { class, scalar, rows, columns, elements, members, offset, name }
    }
}
