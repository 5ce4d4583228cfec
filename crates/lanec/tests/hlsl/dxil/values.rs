//! The self-checking programs again, as DXIL that dxil-spirv turns into SPIR-V for the device.

use lanec::{Compiler, Source};

fn check(name: &str) {
    for model in
        if matches!(name, "arithmetic" | "bit_functions" | "fall_through" | "literals" | "waves") {
            [8, 6]
        } else {
            [8, 0]
        }
    {
        crate::programs::run(name, &|path, flags| {
            let options = super::options(&format!("-T cs_6_{model} {flags}"));
            let output = Compiler::new()
                .compile(&Source::file(path), &options)
                .unwrap_or_else(|error| panic!("{error}"));
            super::validate(output.bytes(), flags);
            super::tool("dxil2spv IN OUT ", output.bytes(), flags)
        });
    }
}

tests_of_files! {
    arguments arithmetic bit_functions control_flow float_functions initializers legacy literals matrices
    overloads precision registers short_matrices statics structs templates waves
    binding fall_through literal_choices lookup outside_members calls more_templates nested_labels lone_matrices
    capped_loops
}
