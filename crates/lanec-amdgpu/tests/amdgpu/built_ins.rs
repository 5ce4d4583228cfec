//! Each built-in function of OpenCL C becomes code that needs no library, or is refused by name.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use lanec_amdgpu::{Options, write_llvm};
use lanec_cl_builtins::{Element, Overload};
use lanec_ir::{Builder, Function, Linkage, Module, Op, Type};

/// A function that calls the overload with its own parameters.
fn calling(overload: Overload) -> Module {
    let mut module = Module::with_addresses(64);
    let signature = overload.signature(64);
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

/// The functions of the extensions and features whose macros AMDGPU does not define.
fn is_absent(overload: Overload) -> bool {
    let name = overload.name();
    let parts =
        ["intel_", "ipe", "reserve_id", "queue", "ndrange", "get_kernel", "event", "sampler_init"];
    let is_multisampled =
        |element| matches!(element, Element::Image(kind, access) if kind.ir(access).multisampled);
    overload.signature(64).parameters.iter().any(|ty| is_multisampled(ty.element))
        || parts.iter().any(|part| name.contains(part))
}

#[test]
fn each_is_written_unless_its_extension_is_absent() {
    let options = Options::new("gfx1100".parse().unwrap());
    let mut refused = BTreeSet::new();
    let mut checked = BTreeSet::new();
    // The longer vectors take the same paths.
    let is_short = |overload: &Overload| overload.signature(64).result.components <= 4;
    for overload in Overload::all().filter(is_short).filter(|&overload| !is_absent(overload)) {
        let Ok(tree) = write_llvm(&mut calling(overload), &options, None) else {
            refused.insert(overload.name());
            continue;
        };
        let text = lanec_llvm::print(&tree);
        let declarations: Vec<&str> =
            text.lines().filter(|line| line.starts_with("declare")).collect();
        assert!(declarations.iter().all(|line| line.contains("@llvm.")), "{text}");
        // LLVM's verifier knows the type of each intrinsic.
        if declarations
            .iter()
            .any(|&line| line.contains("amdgcn") && checked.insert(line.to_owned()))
        {
            let mut verifier = Command::new("llvm-as-22");
            let mut child = verifier.arg("--disable-output").stdin(Stdio::piped()).spawn().unwrap();
            child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
            assert!(child.wait().unwrap().success(), "{text}");
        }
    }
    assert!(checked.len() > 50);
    // Its format must be a literal, and here it is a parameter.
    assert_eq!(Vec::from_iter(refused), ["printf"]);
}
