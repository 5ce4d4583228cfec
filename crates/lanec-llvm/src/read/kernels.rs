//! What metadata says of kernels and their arguments, as attachments or in SPIR 1.2's
//! `opencl.kernels`.

use lanec_cl_builtins::{Number, apply_execution_mode, drops_execution_mode};
use lanec_ir::{self as ir, KernelArgument, Modes, NumberKind, TypeData};

use super::function::{alignment_of, has_keyword, passed_by_value};
use super::objects::Holder;
use super::types::{object, opencl_object};
use super::{Read, Reader, invalid, unsupported};
use crate::limits::apply_limit;
use crate::tree::{Attribute, Function, Global, GlobalKind, Metadata, Module, TypeKind, Value};

/// The kernel properties of Intel's extensions, which lanec drops.
const IGNORED_PROPERTIES: [&str; 5] = [
    "max_work_group_size",
    "max_global_work_dim",
    "no_global_work_offset",
    "num_simd_work_items",
    "intel_reqd_workgroup_walk_order",
];

/// The keys and values of a function's string attributes.
fn string_attributes<'t>(
    tree: &'t Module,
    function: &Function,
) -> impl Iterator<Item = (&'t str, &'t str)> {
    let all = function.interface.function_attributes.into_iter().flat_map(|list| tree.expand(list));
    all.filter_map(|attribute| match *attribute {
        Attribute::String { key, value } => {
            Some((&tree.symbols[key], value.map_or("", |value| &tree.symbols[value])))
        }
        _ => None,
    })
}

/// Each kernel that has `intel_reqd_sub_group_size`, which LLVM itself ignores, with that size.
pub fn required_wave_sizes(tree: &Module) -> Vec<(&str, u32)> {
    let size = |global| words(tree, property(tree, global, "intel_reqd_sub_group_size")?).pop();
    tree.order.iter().filter_map(|&global| Some((tree.name_of(global), size(global)?))).collect()
}

/// The operands of each node of a named list.
fn named<'t>(tree: &'t Module, name: &'t str) -> impl Iterator<Item = &'t [Metadata]> {
    let lists = tree.named_metadata.iter().filter(move |list| &tree.symbols[list.0] == name);
    lists.flat_map(|list| &list.1).map(|&node| &tree.nodes[node].operands[..])
}

/// Finds the nodes of a named list whose first operand is this function, and gives their other
/// operands.
fn about<'t>(
    tree: &'t Module,
    name: &'t str,
    global: Global,
) -> impl Iterator<Item = &'t [Metadata]> {
    named(tree, name).filter_map(move |operands| match operands {
        [Metadata::Constant(first), rest @ ..]
            if tree.global(Value::Constant(*first)) == Some(global) =>
        {
            Some(rest)
        }
        _ => None,
    })
}

pub(super) fn number(tree: &Module, operand: &Metadata) -> Option<i128> {
    if let &Metadata::Constant(constant) = operand {
        tree.integer(Value::Constant(constant))
    } else {
        None
    }
}

pub(super) fn text<'t>(tree: &'t Module, operand: &Metadata) -> Option<&'t str> {
    if let &Metadata::String(text) = operand { Some(&tree.symbols[text]) } else { None }
}

pub(super) fn operands<'t>(tree: &'t Module, operand: &Metadata) -> &'t [Metadata] {
    if let &Metadata::Node(node) = operand { &tree.nodes[node].operands } else { &[] }
}

fn words(tree: &Module, operands: &[Metadata]) -> Vec<u32> {
    operands.iter().filter_map(|operand| Some(number(tree, operand)? as u32)).collect()
}

fn property<'t>(tree: &'t Module, global: Global, name: &str) -> Option<&'t [Metadata]> {
    if let Some(node) = tree.attachment(&tree.globals[global].attachments, name) {
        return Some(&tree.nodes[node].operands);
    }
    let nodes = about(tree, "opencl.kernels", global)
        .flatten()
        .filter_map(|node| operands(tree, node).split_first());
    nodes.filter(|(first, _)| text(tree, first) == Some(name)).map(|(_, rest)| rest).next()
}

fn argument_text<'t>(
    tree: &'t Module,
    global: Global,
    name: &str,
    index: usize,
) -> Option<&'t str> {
    text(tree, property(tree, global, name)?.get(index)?)
}

pub(super) fn convention(tree: &Module, global: Global) -> &str {
    let GlobalKind::Function(function) = &tree.globals[global].kind else { return "" };
    function.interface.calling_convention.map_or("", |name| &tree.symbols[name])
}

pub(super) fn is_kernel(tree: &Module, global: Global) -> bool {
    matches!(convention(tree, global), "spir_kernel" | "amdgpu_kernel" | "cc 76" | "cc 91")
        || about(tree, "opencl.kernels", global).next().is_some()
}

pub(super) fn opencl_version(tree: &Module) -> Option<u32> {
    let of_clang =
        named(tree, "opencl.ocl.version").filter_map(|operands| match words(tree, operands)[..] {
            [major @ ..=9, minor @ ..=9] => Some(100 * major + 10 * minor),
            _ => None,
        });
    let of_translator =
        named(tree, "spirv.Source").filter_map(|operands| match words(tree, operands)[..] {
            [3, version @ 1..1_000_000, ..] => {
                Some(version / 100_000 * 100 + version % 100_000 / 100)
            }
            _ => None,
        });
    of_clang.max().or(of_translator.max())
}

/// The type of image, sampler or other object that the metadata gives an argument.
pub(super) fn argument_object(tree: &Module, global: Global, index: usize) -> Option<TypeData> {
    let said = |name| argument_text(tree, global, name, index);
    let is_pipe = said("kernel_arg_type_qual").is_some_and(|words| words.contains("pipe"));
    let name = if is_pipe {
        "pipe"
    } else {
        said("kernel_arg_base_type").or_else(|| said("kernel_arg_type"))?.strip_suffix("_t")?
    };
    let access = match said("kernel_arg_access_qual") {
        Some("write_only") => "wo",
        Some("read_write") => "rw",
        _ => "ro",
    };
    opencl_object(name).or_else(|| opencl_object(&format!("{name}_{access}")))
}

impl Reader<'_> {
    pub(super) fn modes(
        &mut self,
        module: &mut ir::Module,
        global: Global,
        function: &Function,
    ) -> Read<Modes> {
        let tree = self.tree;
        let sizes = |name| {
            let mut sizes = words(tree, property(tree, global, name)?);
            sizes.resize(3, 1);
            sizes.try_into().ok()
        };
        let mut modes = Modes {
            group_size: sizes("reqd_work_group_size"),
            group_size_hint: sizes("work_group_size_hint"),
            wave_size: sizes("intel_reqd_sub_group_size").map(|[size, ..]: [u32; 3]| [size; 3]),
            ..Modes::default()
        };
        let (mut denormals, mut float_denormals) = (None, None);
        for (key, value) in string_attributes(tree, function) {
            match key {
                "uniform-work-group-size" => {
                    modes.has_uniform_groups = matches!(value, "" | "true")
                }
                "denormal-fp-math" => denormals = Some(value),
                "denormal-fp-math-f32" => float_denormals = Some(value),
                "target-features" if value.contains("+wavefrontsize") => {
                    self.ignore("the wave size")
                }
                "amdgpu-ieee" | "amdgpu-dx10-clamp" if value == "false" => {
                    self.ignore(format_args!("the attribute `{key}`"))
                }
                _ if apply_limit(&mut modes.limits, key, value).is_none() => {
                    return invalid(format_args!("`{value}` is no valid value of `{key}`"));
                }
                _ => {}
            }
        }
        modes.flushes_denormals =
            float_denormals.or(denormals).is_some_and(|mode| mode.starts_with("preserve-sign"));
        if let Some([Metadata::Constant(sample), sign @ ..]) =
            property(tree, global, "vec_type_hint")
        {
            let ty = self.layout(module, tree.constants[*sample].ty)?.ty;
            let number = Number::of(module.types.component_type(ty), words(tree, sign) != [0]);
            modes.vector_type_hint = number.map(|number| (ty, number.kind()));
        }
        for operands in about(tree, "spirv.ExecutionMode", global) {
            let [mode, literals @ ..] = &words(tree, operands)[..] else { continue };
            if apply_execution_mode(&mut module.types, &mut modes, *mode, literals).is_none() {
                return unsupported(format_args!("the execution mode {mode}"));
            } else if drops_execution_mode(*mode) {
                self.ignore(format_args!("the execution mode {mode}"));
            }
        }
        for name in IGNORED_PROPERTIES.iter().filter(|name| property(tree, global, name).is_some())
        {
            self.ignore(format_args!("`!{name}`"));
        }
        modes.arguments = (0..function.parameters.len())
            .map(|index| self.argument(module, global, function, index))
            .collect();
        Ok(modes)
    }

    fn argument(
        &mut self,
        module: &mut ir::Module,
        global: Global,
        function: &Function,
        index: usize,
    ) -> KernelArgument {
        let tree = self.tree;
        let local = function.locals[function.parameters[index]];
        let said = |name| argument_text(tree, global, name, index);
        let attributes = function.interface.parameter_attributes.get(index).copied().flatten();
        let qualifiers = said("kernel_arg_type_qual").unwrap_or("");
        let base = said("kernel_arg_base_type").unwrap_or("");
        let type_name = said("kernel_arg_type").unwrap_or("");
        let numbers = |name: &str| {
            Number::with_components_from_name(name).filter(|numbers| numbers.0 != Number::Bool)
        };
        let is_object = object(tree, local.ty).is_some()
            || self.objects.get(Holder::Value(global, function.parameters[index])).is_some();
        let pointee = match tree.types[local.ty] {
            _ if is_object || passed_by_value(tree, attributes).is_some() => None,
            TypeKind::Pointer { pointee: Some(pointee), .. } => self
                .layout(module, pointee)
                .ok()
                .filter(|layout| layout.size > 0)
                .map(|layout| layout.ty),
            TypeKind::Pointer { .. } => type_name
                .strip_suffix('*')
                .and_then(numbers)
                .map(|(number, components)| module.types.vector(number.ir(), components.into())),
            _ => None,
        };
        let extension = [("signext", NumberKind::Signed), ("zeroext", NumberKind::Unsigned)];
        let extension = extension
            .into_iter()
            .find(|(word, _)| has_keyword(tree, attributes, word))
            .map(|found| found.1);
        KernelArgument {
            name: said("kernel_arg_name")
                .or(local.name.map(|name| &tree.symbols[name]))
                .unwrap_or("")
                .into(),
            type_name: type_name.into(),
            is_const: qualifiers.contains("const"),
            is_volatile: qualifiers.contains("volatile"),
            is_restrict: qualifiers.contains("restrict"),
            pointee,
            alignment: alignment_of(tree, attributes),
            kind: extension.or(numbers(base).map(|numbers| numbers.0.kind())),
        }
    }
}
