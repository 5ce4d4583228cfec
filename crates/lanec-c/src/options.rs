//! How to compile.

use std::ffi::c_char;

use lanec::Options;

use crate::choices::*;
use crate::string;

/// How to compile. One value serves any number of compilations, on any threads.
pub struct LanecOptions(pub(crate) Result<Options, String>);

/// Applies a change, unless an earlier one has failed. The first failure stays for `lanec_compile`.
fn change(
    options: Option<&mut LanecOptions>,
    apply: impl FnOnce(Options) -> Result<Options, String>,
) {
    if let Some(LanecOptions(state)) = options {
        let old =
            std::mem::replace(state, Err("internal error: an option could not be set".into()));
        lanec_ffi::guarded(|| *state = old.and_then(apply));
    }
}

fn choose<T: Copy>(table: &[T], number: u32, what: &str) -> Result<T, String> {
    table.get(number as usize).copied().ok_or_else(|| format!("{number} is not a {what}"))
}

fn first_message(error: lanec::Error) -> String {
    error.diagnostics()[0].message().into()
}

/// # Safety
///
/// `flags` points to `count` strings.
unsafe fn strings<'a>(flags: *const *const c_char, count: usize) -> Result<Vec<&'a str>, String> {
    // SAFETY: the caller vouches for the array and for its strings.
    unsafe {
        let flags = lanec_ffi::slice(flags, count).ok_or("the array of flags is null")?;
        flags.iter().map(|&flag| string(flag, "a flag")).collect()
    }
}

/// Asks for a fully optimised binary for a target: "vulkan", "vulkan1.3", "dxil", "opencl", "llvm",
/// "gfx1100" and so on. The language, the entry point and its stage are inferred.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanec_options_new(target: *const c_char) -> Box<LanecOptions> {
    // SAFETY: the caller vouches for the string.
    let name = unsafe { string(target, "the target") };
    Box::new(LanecOptions(
        name.and_then(|name| name.parse().map_err(first_message)).map(Options::new),
    ))
}

#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_free(options: Option<Box<LanecOptions>>) {
    drop(options);
}

/// Sets the language, which otherwise follows the extension of the source's name.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_set_language(
    options: Option<&mut LanecOptions>,
    language: LanecLanguage,
) {
    change(options, |it| Ok(it.language(choose(LANGUAGES, language, "LanecLanguage")?)));
}

/// Sets the form of the output.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_set_emit(options: Option<&mut LanecOptions>, emit: LanecEmit) {
    change(options, |it| Ok(it.emit(choose(EMITS, emit, "LanecEmit")?)));
}

/// Names the function to compile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanec_options_set_entry(
    options: Option<&mut LanecOptions>,
    name: *const c_char,
) {
    // SAFETY: the caller vouches for the string.
    let name = unsafe { string(name, "the entry point's name") };
    change(options, |it| Ok(it.entry(name?)));
}

/// Sets the entry point's stage.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_set_stage(options: Option<&mut LanecOptions>, stage: LanecStage) {
    change(options, |it| Ok(it.stage(choose(STAGES, stage, "LanecStage")?)));
}

/// Compiles every function that has a `[shader("...")]` attribute into one module.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_set_library(options: Option<&mut LanecOptions>, is_library: bool) {
    change(options, |it| Ok(it.library(is_library)));
}

/// Defines a macro. `name` may end in a list of parameters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanec_options_define(
    options: Option<&mut LanecOptions>,
    name: *const c_char,
    body: *const c_char,
) {
    // SAFETY: the caller vouches for the string.
    let name = unsafe { string(name, "a macro's name") };
    // SAFETY: the caller vouches for the string.
    let body = unsafe { string(body, "a macro's body") };
    change(options, |it| Ok(it.define(name?, body?)));
}

/// Adds a folder to those that `#include` searches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanec_options_add_include_folder(
    options: Option<&mut LanecOptions>,
    folder: *const c_char,
) {
    // SAFETY: the caller vouches for the string.
    let folder = unsafe { string(folder, "an include folder") };
    change(options, |it| Ok(it.include_folder(folder?)));
}

/// Sets the optimiser's effort, from 0 to 3.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_set_optimization(options: Option<&mut LanecOptions>, level: u8) {
    change(options, |it| Ok(it.optimization(level)));
}

/// Records debug information, where the target has it.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_set_debug_info(
    options: Option<&mut LanecOptions>,
    debug_info: bool,
) {
    change(options, |it| Ok(it.debug_info(debug_info)));
}

/// Asks for `lanec_result_reflection`.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_set_reflect(options: Option<&mut LanecOptions>, reflect: bool) {
    change(options, |it| Ok(it.reflect(reflect)));
}

/// Asks for a `lanec_result_part` beside a container for Direct3D.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_add_part(options: Option<&mut LanecOptions>, part: LanecPart) {
    change(options, |it| Ok(it.part(choose(PARTS, part, "LanecPart")?)));
}

/// Sets the mode of a source's float arithmetic.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_set_float_mode(
    options: Option<&mut LanecOptions>,
    mode: LanecFloatMode,
) {
    change(options, |it| Ok(it.float_mode(choose(FLOAT_MODES, mode, "LanecFloatMode")?)));
}

/// Sets the version of HLSL, which is otherwise 2021.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_set_hlsl_version(
    options: Option<&mut LanecOptions>,
    version: LanecHlslVersion,
) {
    change(options, |it| Ok(it.hlsl_version(choose(HLSL_VERSIONS, version, "LanecHlslVersion")?)));
}

/// Sets the layout of buffers for Vulkan.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_set_layout(
    options: Option<&mut LanecOptions>,
    layout: LanecLayout,
) {
    change(options, |it| Ok(it.buffer_layout(choose(LAYOUTS, layout, "LanecLayout")?)));
}

/// Adds `amount` to the number of each register of one letter in a space, to give its binding in
/// Vulkan.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_shift_bindings(
    options: Option<&mut LanecOptions>,
    letter: LanecRegisterClass,
    space: u32,
    amount: u32,
) {
    let class = choose(REGISTER_CLASSES, letter, "LanecRegisterClass");
    let space = (space != LANEC_ALL_SPACES).then_some(space);
    change(options, |it| Ok(it.binding_shift(class?, space, amount)));
}

/// Chooses what makes AMDGPU machine code, which is otherwise LLVM.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_set_backend(
    options: Option<&mut LanecOptions>,
    backend: LanecBackend,
) {
    change(options, |it| Ok(it.backend(choose(BACKENDS, backend, "LanecBackend")?)));
}

/// Sets the lanes of a wave on AMDGPU: 32 or 64.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_set_wave_size(options: Option<&mut LanecOptions>, lanes: u32) {
    change(options, |it| Ok(it.wave_size(lanes)));
}

/// Names the folder of ROCm's device libraries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanec_options_set_device_libraries(
    options: Option<&mut LanecOptions>,
    folder: *const c_char,
) {
    // SAFETY: the caller vouches for the string.
    let folder = unsafe { string(folder, "the device libraries' folder") };
    change(options, |it| Ok(it.device_libraries(folder?)));
}

/// Silences the warning of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanec_options_allow(
    options: Option<&mut LanecOptions>,
    warning: *const c_char,
) {
    // SAFETY: the caller vouches for the string.
    let warning = unsafe { string(warning, "a warning's name") };
    change(options, |it| Ok(it.allow(warning?)));
}

/// Makes every warning an error.
#[unsafe(no_mangle)]
pub extern "C" fn lanec_options_set_warnings_as_errors(
    options: Option<&mut LanecOptions>,
    as_errors: bool,
) {
    change(options, |it| Ok(it.warnings_as_errors(as_errors)));
}

/// Applies flags as DXC spells them, except `-spirv` and those that name files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanec_options_add_dxc_flags(
    options: Option<&mut LanecOptions>,
    flags: *const *const c_char,
    count: usize,
) {
    // SAFETY: the caller vouches for the flags.
    let flags = unsafe { strings(flags, count) };
    change(options, |it| it.dxc_flags(flags?).map_err(first_message));
}

/// Applies build options as OpenCL spells them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanec_options_add_opencl_flags(
    options: Option<&mut LanecOptions>,
    flags: *const *const c_char,
    count: usize,
) {
    // SAFETY: the caller vouches for the flags.
    let flags = unsafe { strings(flags, count) };
    change(options, |it| it.opencl_flags(flags?).map_err(first_message));
}
