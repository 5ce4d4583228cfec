//! The library.

use std::io;
use std::path::Path;

use lanec::{Compiler, Emit, Error, Options, Output, Severity, Source, Target};

use crate::{Project, STORE, WARNS, assert_contains};

fn compile(text: &str, options: &Options) -> Result<Output, Error> {
    Compiler::new().compile(&Source::new("a.hlsl", text), options)
}

fn vulkan() -> Options {
    Options::new(Target::VULKAN)
}

#[test]
fn files_are_read_on_the_callers_stack() {
    let depth_marker = 0_u8;
    let files = |path: &std::path::Path| {
        let here = 0_u8;
        let distance = (&raw const depth_marker).addr().wrapping_sub((&raw const here).addr());
        assert!(distance < 64 << 10, "{path:?} is read {distance} bytes below the caller");
        Ok(if path == "a.hlsl" { "#include \"store.h\"" } else { STORE }.into())
    };
    let source = Source::file("a.hlsl").files(&files);
    let output = Compiler::new().compile(&source, &Options::new(Target::VULKAN)).unwrap();
    assert_eq!(output.files_read().len(), 2);
}

#[test]
fn typed_options_give_the_bytes_of_their_flags() {
    use lanec::{BufferLayout, HlslVersion, RegisterClass};
    let text = "struct S { float a; float3 b; float2 c[2]; }; ConstantBuffer<S> s : register(b1);
        Texture2D t : register(t1, space1); SamplerState p : register(s1); RWStructuredBuffer<float3> u : register(u1);
        [numthreads(1, 1, 1)] void main() { u[__HLSL_VERSION] = t.SampleLevel(p, s.c[1], s.b.x).x; }";
    let plain = || Options::new(Target::VULKAN);
    let pairs = [
        (plain(), ""),
        (plain().hlsl_version(HlslVersion::V2016), "-HV 2016"),
        (plain().hlsl_version(HlslVersion::V2017), "-HV 2017"),
        (plain().hlsl_version(HlslVersion::V2018), "-HV 2018"),
        (plain().hlsl_version(HlslVersion::V202x), "-HV 202x"),
        (plain().buffer_layout(BufferLayout::Standard), "-fvk-use-gl-layout"),
        (plain().buffer_layout(BufferLayout::Direct3D), "-fvk-use-dx-layout"),
        (plain().buffer_layout(BufferLayout::Scalar), "-fvk-use-scalar-layout"),
        (plain().binding_shift(RegisterClass::ConstantBuffer, None, 10), "-fvk-b-shift 10 all"),
        (plain().binding_shift(RegisterClass::Sampler, Some(0), 20), "-fvk-s-shift 20 0"),
        (plain().binding_shift(RegisterClass::ShaderResource, Some(1), 30), "-fvk-t-shift 30 1"),
        (plain().binding_shift(RegisterClass::UnorderedAccess, None, 40), "-fvk-u-shift 40 all"),
    ];
    let compile = |options: &Options| {
        Compiler::new().compile(&Source::new("a.hlsl", text), options).unwrap().into_bytes()
    };
    let mut seen = std::collections::HashSet::new();
    for (typed, flags) in pairs {
        let bytes = compile(&typed);
        assert_eq!(
            bytes,
            compile(&plain().dxc_flags(flags.split_whitespace()).unwrap()),
            "{flags}"
        );
        assert!(seen.insert(bytes), "{flags} changes nothing");
    }
}

#[test]
fn the_library_and_the_command_give_the_same_bytes() {
    let project = Project::with(&[("a.hlsl", STORE)]);
    project.lanec("compile a.hlsl -DVALUE=4 -o a.spv").succeeds();
    let output = Compiler::new()
        .compile(&Source::file(project.path("a.hlsl")), &vulkan().define("VALUE", "4"))
        .unwrap();
    assert_eq!(output.bytes(), project.bytes("a.spv"));
    assert_eq!(output.files_read(), [project.path("a.hlsl")]);
    project.stores("a.spv", 4);
}

#[test]
fn threads_share_a_compiler() {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Compiler, Options, Source, Output, Error, lanec::build::Module)>();

    let compiler = Compiler::new();
    let options = |value: u32| vulkan().define("VALUE", &value.to_string());
    std::thread::scope(|scope| {
        for value in 0..8 {
            let (compiler, alone) = (&compiler, compile(STORE, &options(value)).unwrap());
            scope.spawn(move || {
                for _ in 0..5 {
                    assert_eq!(
                        compiler
                            .compile(&Source::new("a.hlsl", STORE), &options(value))
                            .unwrap()
                            .bytes(),
                        alone.bytes()
                    );
                }
            });
        }
    });
}

#[test]
fn deep_nesting_needs_none_of_the_callers_stack() {
    let nested = |depth: usize| {
        compile(
            STORE,
            &vulkan().define("VALUE", &format!("{}1{}", "(".repeat(depth), ")".repeat(depth))),
        )
    };
    let small = std::thread::Builder::new().stack_size(64 << 10);
    let (allowed, refused) =
        small.spawn(move || (nested(100), nested(100_000))).unwrap().join().unwrap();
    assert_eq!(allowed.unwrap().bytes(), nested(0).unwrap().bytes());
    assert_contains(refused.unwrap_err().diagnostics()[0].message(), "limit");
}

#[test]
fn a_panic_is_an_error_and_the_compiler_still_works() {
    let compiler = Compiler::new();
    let broken = |_: &Path| -> io::Result<Vec<u8>> { panic!("broken") };
    let error = compiler
        .compile(&Source::new("a.hlsl", "#include \"b\"").files(&broken), &vulkan())
        .unwrap_err();
    assert_eq!(error.to_string(), "error: internal error: broken");
    let after = compiler.compile(&Source::new("a.hlsl", STORE), &vulkan()).unwrap();
    assert_eq!(after.bytes(), compile(STORE, &vulkan()).unwrap().bytes());
}

#[test]
fn a_source_in_memory_reads_only_what_it_is_given() {
    let project = Project::with(&[("store.h", STORE)]);
    let text = format!("#include \"{}\"", project.path("store.h").display());
    assert_contains(compile(&text, &vulkan()).unwrap_err().diagnostics()[0].message(), "store.h");
    Compiler::new()
        .compile(&Source::new("a.hlsl", &text).files(&lanec::FileSystem), &vulkan())
        .unwrap();

    let locked = |_: &Path| Err(io::Error::other("locked"));
    let error = Compiler::new()
        .compile(&Source::new("a.hlsl", &text).files(&locked), &vulkan())
        .unwrap_err();
    assert_contains(error.diagnostics()[0].message(), "locked");
    assert_eq!(error.files_read(), [Path::new("a.hlsl")]);
}

#[test]
fn diagnostics_are_structured() {
    let output = compile(WARNS, &vulkan()).unwrap();
    let [warning] = output.diagnostics() else { panic!("{:?}", output.diagnostics()) };
    assert_eq!((warning.severity(), warning.name()), (Severity::Warning, Some("macro-redefined")));
    assert_eq!(
        (warning.file(), warning.line(), warning.column()),
        (Some(Path::new("a.hlsl")), Some(2), Some(9))
    );
    assert_contains(warning.rendered(), "2 | #define A 2");

    let strict = vulkan().warnings_as_errors(true);
    assert_eq!(compile(WARNS, &strict).unwrap_err().diagnostics()[0].severity(), Severity::Error);
    assert_eq!(compile(WARNS, &strict.allow("macro-redefined")).unwrap().diagnostics(), []);
}

#[test]
fn dxc_flags_set_options_but_name_no_file() {
    let options = vulkan()
        .emit(Emit::Assembly)
        .dxc_flags(["-fvk-u-shift", "5", "all", "-fvk-auto-shift-bindings"])
        .unwrap();
    assert_contains(
        str::from_utf8(compile(STORE, &options).unwrap().bytes()).unwrap(),
        "Binding 5",
    );
    assert_eq!(
        vulkan().dxc_flags(["-Fo", "a.spv"]).unwrap_err().to_string(),
        "error: `-Fo` is taken only by `lanec dxc`"
    );
}
