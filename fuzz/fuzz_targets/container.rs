//! The reader of DXIL containers and PDBs: parts, reflection, listing and root signature.
#![no_main]

use lanec_dxil::reflection::Reflection;
use lanec_dxil::{Container, Pdb};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = lanec_dxil::disassemble(bytes);
    _ = Pdb::read(bytes);
    let Ok(container) = Container::parse_reflection(bytes) else { return };
    _ = (container.shader_hash(), container.reflection(), container.check_root_signature());
    let rewritten = container.to_bytes();
    assert!(Container::is_signed(&rewritten));
    assert_eq!(Container::parse(&rewritten).unwrap().parts, container.parts);

    // The interfaces index their tables with these numbers.
    let Ok(reflection) = Reflection::read(&container) else { return };
    let Reflection { bindings, buffers, variables, types, functions, .. } = &reflection;
    assert!(buffers.iter().all(|buffer| buffer.variables.end <= variables.len()));
    assert!(variables.iter().all(|it| it.buffer < buffers.len() && it.ty < types.len()));
    assert!(types.iter().enumerate().all(|(index, ty)| ty.members.end <= index));
    assert!(functions.iter().flat_map(|it| &it.bindings).all(|&index| index < bindings.len()));
    assert!(functions.iter().flat_map(|it| &it.buffers).all(|&index| index < buffers.len()));
});
