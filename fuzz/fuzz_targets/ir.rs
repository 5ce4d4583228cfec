//! The IR's text form, and whatever the verifier accepts through the optimiser to a back end.
#![no_main]

use lanec_spirv::{kernel, vulkan};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(mut module) =
        lanec_ir::parse(text).ok().filter(|module| lanec_ir::verify(module).is_ok())
    else {
        return;
    };
    let printed = lanec_ir::print(&module);
    assert_eq!(lanec_ir::parse(&printed).map(|again| lanec_ir::print(&again)).ok(), Some(printed));
    let is_kernel = !module.has_logical_pointers();
    let for_vulkan = vulkan::Options::default();
    let target = if is_kernel { kernel::DESCRIPTION } else { vulkan::description(&for_vulkan) };
    if lanec_opt::optimize(&mut module, &lanec_opt::Options { level: 3, target: &target }).is_ok() {
        _ = match is_kernel {
            true => kernel::write(&mut module, &kernel::Options::default()),
            false => vulkan::write(&mut module, &for_vulkan, None),
        };
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    lanec_fuzz::mutate::words(data, size, most, seed)
});
