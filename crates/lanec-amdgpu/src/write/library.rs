//! Built-in functions: as LLVM's intrinsics where it has them, and otherwise from ROCm's device libraries.

use lanec_cl_builtins::{Conversion, Number, Overload, Rounding, SpaceNumbers};
use lanec_ir::{Flags, Op, Operation, Value};
use lanec_llvm::write::{Operand, Writer, list};

const LOCAL_FENCE: u32 = 1;
const GLOBAL_FENCE: u32 = 2;

/// Parts of the names of the functions that neither lowering nor the libraries supply.
const MISSING: [&str; 7] =
    ["intel_", "sub_group", "pipe", "queue", "ndrange", "get_kernel", "event"];

pub(super) fn built_in(writer: &mut Writer, instruction: Value) -> Option<Operand> {
    let (operation, arguments) = (writer.function[instruction], writer.operands(instruction));
    let overload = Overload::of(&operation)?;
    let (name, ty) = (overload.name(), writer.ty(operation.ty));
    if let Some(result) = by_intrinsic(writer, overload, &name, &operation, &arguments) {
        return Some(result);
    }
    if name == "printf" {
        writer.declare("i32", "printf", || "ptr addrspace(4), ...".into(), "");
        return Some(writer.emit(
            "i32",
            format_args!("call i32 (ptr addrspace(4), ...) @printf({})", list(arguments)),
        ));
    }
    let symbol = overload.mangled(SpaceNumbers::Amdgpu, 64);
    if is_missing(&name) {
        return Some(writer.unsupported(format_args!("`{name}` on AMDGPU")));
    } else if symbol.contains("_msaa") {
        return Some(writer.unsupported("a multisampled image on AMDGPU"));
    } else if symbol.contains("_rw11ocl_sampler") {
        return Some(writer.unsupported("sampling a `read_write` image on AMDGPU"));
    }
    let attributes = match operation.op {
        Op::Library => " nounwind willreturn memory(none)",
        Op::LibraryRead => " nounwind willreturn memory(read)",
        _ => " convergent nounwind",
    };
    writer.declare(
        &ty,
        &symbol,
        || list(arguments.iter().map(|argument| &argument.ty)),
        attributes,
    );
    Some(writer.call(&ty, &symbol, &arguments))
}

fn is_missing(name: &str) -> bool {
    let is_collective = name.starts_with("work_group_")
        && ["_mul", "_and", "_or", "_xor"].iter().any(|end| name.ends_with(end));
    is_collective || MISSING.iter().any(|part| name.contains(part))
}

fn by_intrinsic(
    writer: &mut Writer,
    overload: Overload,
    name: &str,
    operation: &Operation,
    arguments: &[Operand],
) -> Option<Operand> {
    let sign = if overload.number().is_signed() { 's' } else { 'u' };
    let approximate = operation.with_flags(Flags::ALLOW_APPROXIMATION);
    Some(match (name, arguments) {
        ("clz", [value]) => {
            writer.intrinsic("ctlz", operation, &[value.clone(), Operand::new("i1", false)])
        }
        ("ctz", [value]) => {
            writer.intrinsic("cttz", operation, &[value.clone(), Operand::new("i1", false)])
        }
        ("add_sat" | "sub_sat", _) => {
            writer.intrinsic(&format!("{sign}{}.sat", &name[..3]), operation, arguments)
        }
        ("rotate", [value, count]) => {
            writer.intrinsic("fshl", operation, &[value, value, count].map(Operand::clone))
        }
        ("mul_hi" | "mad_hi" | "mad_sat", _) => {
            wide_product(writer, overload.number(), name, operation, arguments)
        }
        ("copysign" | "round", _) => writer.intrinsic(name, operation, arguments),
        ("native_exp" | "native_exp2" | "native_log" | "native_log2" | "native_log10", _)
        | ("native_sin" | "native_cos" | "native_sqrt", _) => {
            writer.intrinsic(&name["native_".len()..], &approximate, arguments)
        }
        ("get_fence", _) => {
            let is_local = writer.call("i1", "llvm.amdgcn.is.shared", arguments);
            writer.select(&is_local, &Operand::new("i32", LOCAL_FENCE), GLOBAL_FENCE)
        }
        ("native_divide", [dividend, divisor]) => {
            writer.binary("fdiv arcp afn", dividend, &divisor.text)
        }
        (_, [value]) => {
            let Conversion { from, to, lanes, saturates: true, rounding: Rounding::Default } =
                overload.as_conversion()?
            else {
                return None;
            };
            let source = format!(
                "{}f{}",
                if lanes > 1 { format!("v{lanes}") } else { String::new() },
                from.bits()
            );
            let (sign, ty) = (if to.is_signed() { 's' } else { 'u' }, writer.ty(operation.ty));
            let name = format!("llvm.fpto{sign}i.sat.{}.{source}", writer.suffix(operation.ty));
            from.is_float().then(|| writer.call(&ty, &name, std::slice::from_ref(value)))?
        }
        _ => return None,
    })
}

/// Works in twice the width, which may be more than our IR has.
fn wide_product(
    writer: &mut Writer,
    number: Number,
    name: &str,
    operation: &Operation,
    arguments: &[Operand],
) -> Operand {
    let (bits, narrow) = (number.bits(), &arguments[0].ty);
    let widen = |text: &str| text.replace(&format!("i{bits}"), &format!("i{}", 2 * bits));
    let (wide, suffix) = (widen(narrow), widen(&writer.suffix(operation.ty)));
    let constant = |value: i128| match operation.ty.is_scalar() {
        true => Operand::new(&wide, value),
        false => Operand::new(&wide, format!("splat (i{} {value})", 2 * bits)),
    };
    let extension = if number.is_signed() { "sext" } else { "zext" };
    let widened: Vec<Operand> =
        arguments.iter().map(|argument| writer.cast(extension, argument, &wide)).collect();
    let mut result = writer.binary("mul", &widened[0], &widened[1].text);
    if name != "mad_sat" {
        result = writer.binary("lshr", &result, constant(bits.into()).text);
    }
    if let Some(addend) = widened.get(2) {
        result = writer.binary("add", &result, &addend.text);
    }
    if name == "mad_sat" {
        let half = 1i128 << (bits - 1);
        let bounds: &[_] = if number.is_signed() {
            &[("smax", -half), ("smin", half - 1)]
        } else {
            &[("umin", 2 * half - 1)]
        };
        for &(limit, bound) in bounds {
            result =
                writer.call(&wide, &format!("llvm.{limit}.{suffix}"), &[result, constant(bound)]);
        }
    }
    writer.cast("trunc", &result, narrow)
}

/// A shader's function of scalars that LLVM cannot generate by itself.
pub(super) fn math(writer: &mut Writer, instruction: Value) -> Option<Operand> {
    let operation = writer.function[instruction];
    if operation.op == Op::InverseSquareRoot {
        let arguments = writer.operands(instruction);
        return Some(writer.intrinsic("amdgcn.rsq", &operation, &arguments));
    }
    crate::lower::is_library_math(operation.op).then(|| {
        let (ty, arguments) = (writer.ty(operation.ty), writer.operands(instruction));
        writer.call(
            &ty,
            &format!("__ocml_{}_{}", operation.op.info().name, writer.suffix(operation.ty)),
            &arguments,
        )
    })
}
