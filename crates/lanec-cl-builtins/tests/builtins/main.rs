//! The whole table, against clang's declarations and against itself.

use std::collections::BTreeSet;
use std::process::Command;

use lanec_cl_builtins::*;
use lanec_ir::{Builder, Function, Module, Op, Region, Type, Value, verify};

/// Extensions that clang declares and that lanec knows by no mangled name.
const NOT_OFFERED: [&str; 6] = [
    "amd_",
    "clock_read",
    "intel_convert",
    "intel_sub_group_block_prefetch",
    "arm_",
    "named_barrier",
];

fn clang_symbols(arguments: &[&str]) -> BTreeSet<String> {
    let mut clang = Command::new("clang-22");
    clang.args([
        "-x",
        "cl",
        "-cl-no-stdinc",
        "-include",
        "opencl-c.h",
        "-fsyntax-only",
        "-Xclang",
        "-ast-dump=json",
    ]);
    let output = clang
        .args(arguments)
        .arg("/dev/null")
        .output()
        .expect("clang-22 is missing: run scripts/test");
    let text = String::from_utf8(output.stdout).unwrap();
    let symbols =
        text.split("\"mangledName\": \"").skip(1).filter_map(|rest| rest.split('"').next());
    symbols.filter(|symbol| symbol.starts_with("_Z")).map(str::to_owned).collect()
}

#[test]
fn every_function_that_clang_declares_is_found_and_spelt_the_same() {
    for (arguments, spaces, bits) in [
        (["--target=spir64", "-cl-std=CL2.0"], SpaceNumbers::Spir, 64),
        (["--target=spir", "-cl-std=CL1.2"], SpaceNumbers::Spir, 32),
    ] {
        let symbols = clang_symbols(&arguments);
        assert!(symbols.len() > 10_000);
        let is_wrong = |symbol: &&String| {
            let (name, parameters) = demangle(symbol, spaces).unwrap_or_else(|| panic!("{symbol}"));
            assert_eq!(mangle(name, &parameters, spaces), **symbol);
            let is_offered = !NOT_OFFERED.iter().any(|prefix| name.starts_with(prefix));
            let writes_read_only = name.contains("write") && symbol.contains("image2d_ro");
            // The operand of an atomic on addresses has the other sign.
            let may_differ = name.starts_with("atomic_fetch");
            let found =
                Overload::demangled(symbol, spaces, bits).map(|found| found.mangled(spaces, bits));
            is_offered
                && !writes_read_only
                && found.is_none_or(|found| found != **symbol && !may_differ)
        };
        let wrong: Vec<_> = symbols.iter().filter(is_wrong).collect();
        assert!(wrong.is_empty(), "{} are wrong: {wrong:?}", wrong.len());
    }
}

fn function_calling(
    module: &mut Module,
    overload: Overload,
    call: fn(Overload, &mut Builder, Type, &[Value]) -> Value,
) {
    let signature = overload.signature(64);
    let result = signature.result.ir(&mut module.types, 64);
    let mut builder =
        Builder::new(module, Function::new(overload.mangled(SpaceNumbers::Spir, 64), result));
    let types: Vec<Type> =
        signature.parameters.iter().map(|ty| ty.ir(&mut builder.module.types, 64)).collect();
    let arguments: Vec<Value> = types.into_iter().map(|ty| builder.parameter(ty)).collect();
    let value = call(overload, &mut builder, result, &arguments);
    builder.emit(Op::Return, Type::VOID, (result != Type::VOID).then_some(value).as_slice());
    let function = builder.finish();
    module.functions.push(function);
}

fn kernel_module() -> Module {
    Module::with_addresses(64)
}

#[test]
fn every_overload_becomes_valid_code_that_spirv_can_spell() {
    let mut module = kernel_module();
    Overload::all().for_each(|overload| function_calling(&mut module, overload, Overload::build));
    verify(&module).unwrap();
    for function in module.functions.values() {
        function.walk(Region::BODY, &mut |instruction| {
            assert!(
                Overload::of(&function[instruction]).is_none_or(|each| each.form().is_some()),
                "{}",
                function.name
            );
        });
    }
}

#[test]
fn each_of_clangs_functions_is_found_by_its_name_and_becomes_plain_code() {
    let mut module = kernel_module();
    // A shuffle needs its indices.
    for overload in Overload::all_of_clang().filter(|each| !each.signature(64).is_variadic) {
        assert!(Overload::named_in_source(&overload.name(), 64).iter().any(|it| it.0 == overload));
        function_calling(&mut module, overload, Overload::build);
    }
    verify(&module).unwrap();
    let instructions = module.functions.values().flat_map(|it| it.instructions.values());
    let mut called = instructions.filter_map(|each| Overload::of(&each.operation));
    assert!(called.all(|each| each.form().is_some()));
}

#[test]
fn plain_operations_are_raised_to_the_functions_that_mean_the_same() {
    for (symbol, expected) in [
        ("_Z13get_global_idj", "_Z13get_global_idj"),
        ("_Z7barrierj", "_Z7barrierj"),
        (
            "_Z10atomic_minPU3AS1Vjj",
            "_Z25atomic_fetch_min_explicitPU3AS1VU7_Atomicjj12memory_order12memory_scope",
        ),
        ("_Z32sub_group_non_uniform_reduce_maxt", "_Z32sub_group_non_uniform_reduce_maxt"),
        ("_Z16get_image_height14ocl_image2d_wo", "_Z16get_image_height14ocl_image2d_wo"),
    ] {
        let mut module = kernel_module();
        function_calling(
            &mut module,
            Overload::demangled(symbol, SpaceNumbers::Spir, 64).unwrap(),
            Overload::build,
        );
        let id = module.functions.keys().next().unwrap();
        let mut called = Vec::new();
        lanec_ir::rewrite_function(
            &mut module,
            id,
            &mut |copier: &mut lanec_ir::Copier, builder: &mut Builder, each| {
                let operands = copier.operands(builder, each);
                raise(builder, &copier.source[each], &operands)
            },
        );
        verify(&module).unwrap();
        let function = &module.functions[id];
        function.walk(Region::BODY, &mut |each| called.extend(Overload::of(&function[each])));
        assert!(
            called.iter().any(|each| each.mangled(SpaceNumbers::Spir, 64) == expected),
            "{symbol}"
        );
    }
}

#[test]
fn an_instruction_is_read_as_the_overload_that_has_its_form() {
    let mut module = kernel_module();
    let mut builder = Builder::new(&mut module, Function::default());
    let [value, truth] = [Type::I16, Type::BOOL].map(|ty| builder.parameter(ty));
    let [inclusive, workgroup, subgroup] = [1, 2, 3].map(|number| builder.i32(number));
    let mut read = |name: &str, result, operands: &[Value]| {
        let instruction = SpirvInstruction::new(Opcode::from_name(name)?, result, operands);
        SpirvReader::default().build(&mut builder, &instruction)?;
        let called = builder
            .function
            .instructions
            .values()
            .filter_map(|each| Overload::of(&each.operation))
            .next_back();
        Some(called?.mangled(SpaceNumbers::Spir, 64))
    };
    assert_eq!(
        read("GroupUMin", Type::I16, &[workgroup, inclusive, value]).unwrap(),
        "_Z29work_group_scan_inclusive_mint"
    );
    assert_eq!(read("GroupAll", Type::BOOL, &[subgroup, truth]).unwrap(), "_Z13sub_group_alli");
    assert_eq!(read("ocl_s_hadd", Type::I16, &[value, value]).unwrap(), "_Z4haddss");
    assert_eq!(read("ocl_s_hadd", Type::I32, &[value, value]), None);
}

#[test]
fn a_symbol_cut_anywhere_is_refused_or_read_without_a_panic() {
    let symbol = "_Z39atomic_compare_exchange_strong_explicitPU3AS4VU7_AtomiciPU3AS4ii12memory_orderS4_12memory_scope";
    let found = (0..=symbol.len())
        .filter(|&end| Overload::demangled(&symbol[..end], SpaceNumbers::Spir, 64).is_some());
    assert_eq!(found.count(), 2);
}

#[test]
fn a_substitution_may_take_several_digits() {
    let vectors = Number::ALL[..8].iter().flat_map(|&number| {
        [2, 3, 4, 8, 16].map(|components| ClType::new(Element::Number(number), components))
    });
    let mut parameters: Vec<ClType> = vectors.collect();
    parameters.extend_from_within(36..39);
    let symbol = mangle("f", &parameters, SpaceNumbers::Spir);
    assert!(symbol.ends_with("SZ_S10_S11_"), "{symbol}");
    assert_eq!(demangle(&symbol, SpaceNumbers::Spir), Some(("f", parameters)));
}
