//! The IR to SPIR-V for OpenCL.

use lanec_ir::Module;
use lanec_source::Predefined;
use lanec_spirv::kernel;

use crate::Options;
use crate::compilation::Compilation;
use crate::reflection::Placement;

pub(super) fn predefined_macro(options: &Options, name: &str) -> Option<Predefined> {
    let is_defined = matches!(
        (name, options.opencl.address_bits),
        ("__SPIRV__", _) | ("__SPIRV32__", 32) | ("__SPIRV64__", 64)
    );
    is_defined.then(|| Predefined::Object("1".into()))
}

pub(super) fn write(compilation: &mut Compilation, mut module: Module) -> Option<Vec<u8>> {
    compilation.reflect(&module, || Ok(Placement::default()))?;
    let version = compilation.options.kernel_spirv_version;
    super::spirv::write(compilation, |lines| {
        kernel::write(&mut module, &kernel::Options { version, lines })
    })
}
