//! Every overload of the table goes from LLVM IR to SPIR-V and back. The table's own tests compare
//! its names with clang's.

use std::collections::BTreeSet;

use lanec::{Options, Target};
use lanec_cl_builtins::{Operand, Overload, SpaceNumbers};
use lanec_ir::{Builder, Function, Linkage, Module, Op, Type, Types, Value};

use super::translate;

/// A block or a sampler must be a constant. Those are among the families.
fn takes_any_values(overload: &Overload) -> bool {
    let takes_block = overload
        .form()
        .is_some_and(|form| form.operands.iter().any(|each| matches!(each, Operand::Kernel(_))));
    !takes_block && overload.name() != "__translate_sampler_initializer"
}

/// A module that exports one function for each overload, which only calls it.
fn callers(overloads: &[Overload]) -> String {
    let mut module = Module::with_addresses(64);
    module.opencl_version = Some(200);
    for (index, overload) in overloads.iter().enumerate() {
        let signature = overload.signature(64);
        let mut function =
            Function::new(format!("f{index}"), signature.result.ir(&mut module.types, 64));
        function.linkage = Linkage::Exported;
        let result = function.result;
        let mut builder = Builder::new(&mut module, function);
        let types: Vec<Type> =
            signature.parameters.iter().map(|ty| ty.ir(&mut builder.module.types, 64)).collect();
        let arguments: Vec<Value> = types.into_iter().map(|ty| builder.parameter(ty)).collect();
        let value = overload.call(&mut builder, result, &arguments);
        builder.emit(Op::Return, Type::VOID, (result != Type::VOID).then_some(value).as_slice());
        let function = builder.finish();
        module.functions.push(function);
    }
    lanec_llvm::print(&lanec_llvm::write_spir(&mut module, None).unwrap())
}

/// All that decides what a built-in does. Synonyms, and signs that change nothing, have the same.
fn meaning(symbol: &str, types: &mut Types) -> String {
    let Some(overload) = Overload::demangled(symbol, SpaceNumbers::Spir, 64) else {
        return symbol.into();
    };
    let Some(form) = overload.form() else { return symbol.into() };
    let signature = overload.signature(64);
    let shapes: Vec<_> = signature
        .parameters
        .iter()
        .chain([&signature.result])
        .map(|ty| (ty.ir(types, 64), ty.pointee(types, 64)))
        .collect();
    let literals = form.operands.iter().map(|operand| match operand {
        Operand::GroupScope => form.scope(),
        Operand::GroupOperation => form.group_operation(),
        Operand::RoundingMode => form.rounding_mode(),
        Operand::ImageMask(mask) => mask << 8 | overload.number() as u32,
        _ => 0,
    });
    let conversion =
        overload.as_conversion().map(|each| (each.opcode(), each.saturates, each.rounding));
    format!("{:?} {:?} {shapes:?} {conversion:?}", form.opcode, literals.collect::<Vec<_>>())
}

fn meanings_of_calls(text: &[u8], types: &mut Types) -> Vec<BTreeSet<String>> {
    let bodies = str::from_utf8(text)
        .unwrap()
        .split("\ndefine ")
        .skip(1)
        .map(|rest| rest.split("\n}").next().unwrap());
    let calls = |body: &str| {
        body.split('@')
            .skip(2)
            .map(|rest| meaning(rest.split('(').next().unwrap(), types))
            .collect()
    };
    bodies.map(calls).collect()
}

#[test]
fn every_overload_comes_back_from_spirv_with_its_meaning() {
    let (overloads, mut types): (Vec<Overload>, _) =
        (Overload::all().filter(takes_any_values).collect(), Types::default());
    let text = callers(&overloads);
    let to_llvm = Options::new(Target::Llvm).optimization(0);
    let to_spirv = Options::new(Target::OpenCl).opencl_flags(["--spirv-version", "1.6"]).unwrap();
    let run = |name, input: &[u8], options| {
        translate(name, input, options).unwrap_or_else(|error| panic!("{error}"))
    };
    let direct = meanings_of_calls(&run("all.ll", text.as_bytes(), &to_llvm), &mut types);
    let back = meanings_of_calls(
        &run("all.spv", &run("all.ll", text.as_bytes(), &to_spirv), &to_llvm),
        &mut types,
    );
    assert_eq!([direct.len(), back.len()], [overloads.len(); 2]);
    assert!(direct.iter().filter(|calls| !calls.is_empty()).count() > 10_000);
    let changed = overloads
        .iter()
        .zip(direct.iter().zip(&back))
        .filter(|(_, (before, after))| before != after);
    let changed: Vec<_> = changed
        .map(|(overload, change)| {
            format!("{} {change:?}", overload.mangled(SpaceNumbers::Spir, 64))
        })
        .collect();
    assert!(
        changed.is_empty(),
        "{} have changed, such as {:#?}",
        changed.len(),
        changed.iter().step_by(changed.len() / 16 + 1).collect::<Vec<_>>()
    );
}
