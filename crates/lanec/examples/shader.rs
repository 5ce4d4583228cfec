//! Compiles a shader for both graphics APIs, as an engine would.

use lanec::{Compiler, Options, Source, Target};

fn main() -> Result<(), lanec::Error> {
    let source = Source::new(
        "sky.hlsl",
        "float4 main(float2 uv : UV) : SV_Target { return float4(uv, BLUE, 1); }",
    );
    let compiler = Compiler::new();
    for target in [Target::VULKAN, Target::Dxil] {
        let output =
            compiler.compile(&source, &Options::new(target.clone()).define("BLUE", "0.8"))?;
        println!("{target:?}: {} bytes", output.bytes().len());
    }
    Ok(())
}
