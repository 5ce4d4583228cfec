//! No built-in function of OpenCL C is left for the linker to miss.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::process::Command;

use lanec_amdgpu::{Options, write_llvm};
use lanec_cl_builtins::Overload;
use lanec_ir::{Builder, Function, Linkage, Module, Op, Type};

/// A function that calls the overload with its own parameters.
fn calling(overload: Overload) -> Module {
    let (mut module, signature) = (Module::with_addresses(64), overload.signature(64));
    let result = signature.result.ir(&mut module.types, 64);
    let parameters: Vec<Type> =
        signature.parameters.iter().map(|ty| ty.ir(&mut module.types, 64)).collect();
    let mut builder = Builder::new(&mut module, Function::new("f".into(), result));
    let arguments: Vec<_> = parameters.into_iter().map(|ty| builder.parameter(ty)).collect();
    let value = overload.build(&mut builder, result, &arguments);
    builder.emit(Op::Return, Type::VOID, (result != Type::VOID).then_some(value).as_slice());
    let mut function = builder.finish();
    function.linkage = Linkage::Exported;
    module.functions.push(function);
    module
}

#[test]
fn each_is_lowered_or_refused_or_in_the_library() {
    let folder = PathBuf::from(
        std::env::var_os("ROCM_DEVICE_LIBS").expect("scripts/test sets ROCM_DEVICE_LIBS"),
    );
    let listed = Command::new("llvm-nm-22")
        .args(["-j", "--defined-only"])
        .arg(folder.join("opencl.bc"))
        .output();
    let listed = String::from_utf8(listed.expect("llvm-nm-22 is on PATH").stdout).unwrap();
    let defined: HashSet<&str> = listed.lines().collect();
    let (options, mut missing, mut found) =
        (Options::new("gfx1100".parse().unwrap()), BTreeSet::new(), 0);
    for overload in Overload::all() {
        let Ok(text) = write_llvm(&mut calling(overload), &options) else { continue };
        let declared = text.lines().filter_map(|line| {
            line.strip_prefix("declare ")?.split(['@', '(']).rfind(|part| part.starts_with('_'))
        });
        for symbol in declared {
            if defined.contains(symbol) {
                found += 1
            } else {
                _ = missing.insert(symbol.to_owned())
            }
        }
    }
    assert!(found > 1000 && missing.is_empty(), "{found} were found, but not {missing:?}");
}
