//! Reads the values of DXC's flags. Each failure says what was expected.

use lanec_ir::{Register, RegisterClass};
use lanec_options::hlsl::Version;
use lanec_options::vulkan::{Binding, RegisterBinding, Shift};

use crate::{Options, Stage, Target, VulkanVersion};

type Result<T = ()> = std::result::Result<T, &'static str>;

pub(super) fn number(text: &str) -> Result<u32> {
    text.parse().map_err(|_| "whole numbers from 0 up")
}

pub(super) fn choice<T: Copy>(
    text: &str,
    choices: &[(&str, T)],
    expected: &'static str,
) -> Result<T> {
    choices.iter().find(|(name, _)| *name == text).map(|(_, value)| *value).ok_or(expected)
}

/// Applies a profile such as `cs_6_0`, which gives the stage and the Shader Model.
pub(super) fn profile(options: &mut Options, values: &[&str]) -> Result {
    use Stage::*;
    const EXPECTED: &str = "a profile from `vs`, `hs`, `ds`, `gs`, `ps`, `cs`, `as`, `ms` or `lib` and `_6_0` to `_6_9`";
    options.is_root_signature = values[0].starts_with("rootsig_");
    if options.is_root_signature {
        return root_signature_version(options, values);
    }
    let (stage, model) = values[0].split_once('_').ok_or(EXPECTED)?;
    let stages = [
        ("vs", Vertex),
        ("hs", Hull),
        ("ds", Domain),
        ("gs", Geometry),
        ("ps", Pixel),
        ("cs", Compute),
        ("as", Amplification),
        ("ms", Mesh),
    ];
    options.is_library = stage == "lib";
    options.dxil.takes_lowest_model = false;
    options.hlsl.exports.is_for_linking = model == "6_x";
    options.stage = if options.is_library { None } else { Some(choice(stage, &stages, EXPECTED)?) };
    options.hlsl.shader_model = match model.as_bytes() {
        // DXC also compiles these older models as 6.0.
        b"4_0" | b"4_1" | b"5_0" | b"5_1" => (6, 0),
        b"6_x" if options.is_library => (6, 9),
        [b'6', b'_', minor @ b'0'..=b'9'] => (6, u32::from(minor - b'0')),
        _ => return Err(EXPECTED),
    };
    Ok(())
}

pub(super) fn root_signature_version(options: &mut Options, values: &[&str]) -> Result {
    use lanec_options::dxil::RootSignatureVersion::{V1_0, V1_1};
    let versions = [("rootsig_1_0", V1_0), ("rootsig_1_1", V1_1)];
    options.dxil.root_signature_version =
        choice(values[0], &versions, "`rootsig_1_0` or `rootsig_1_1`")?;
    Ok(())
}

/// `0.0` asks for no validator at all, and gets the newest layout.
pub(super) fn validator_version(text: &str) -> Result<u32> {
    match text.split_once('.') {
        Some(("0", "0")) => Ok(lanec_options::dxil::Options::default().validator),
        Some(("1", minor)) => number(minor),
        _ => Err("a version such as `1.8`"),
    }
}

pub(super) fn language_version(text: &str) -> Result<Version> {
    use Version::*;
    let versions =
        [("2016", V2016), ("2017", V2017), ("2018", V2018), ("2021", V2021), ("202x", V202x)];
    choice(text, &versions, "2016, 2017, 2018, 2021 or 202x")
}

pub(super) fn environment(text: &str) -> Result<Target> {
    VulkanVersion::from_name(text)
        .map(Target::Vulkan)
        .ok_or("`vulkan1.0` to `vulkan1.4`, or `vulkan1.1spirv1.4`")
}

/// Applies the text that follows `-W`. As in DXC, an unknown name is no error.
pub(super) fn warning(options: &mut Options, values: &[&str]) -> Result {
    let policy = &mut options.warnings;
    let (is_on, name) =
        values[0].strip_prefix("no-").map_or((true, values[0]), |name| (false, name));
    match (is_on, name.strip_prefix("error=")) {
        _ if name == "error" => policy.as_errors = is_on,
        _ if name == "everything" => policy.ignore_all = !is_on,
        (true, Some(name)) => policy.errors.push(name.into()),
        (false, Some(name)) => policy.never_errors.push(name.into()),
        (true, None) => policy.ignored.retain(|ignored| ignored != name),
        (false, None) => policy.ignored.push(name.into()),
    }
    Ok(())
}

/// Reads what follows `-fspv-debug=`. The `rich` forms get Vulkan's instructions too.
pub(super) fn spirv_debug(options: &mut Options, values: &[&str]) -> Result {
    let (has_text, has_variables) = match values[0] {
        "tool" => return Ok(()),
        "file" => (false, false),
        "source" | "line" => (true, false),
        "rich" | "vulkan" => (false, true),
        "rich-with-source" | "vulkan-with-source" | "vulkan-with-source-test" => (true, true),
        _ => return Err("`file`, `source`, `line`, `tool`, `vulkan` or `vulkan-with-source`"),
    };
    options.debug.is_on = true;
    options.debug.has_text |= has_text;
    options.debug.has_variables |= has_variables;
    Ok(())
}

/// Reads the value `OLD=NEW`.
pub(crate) fn path_prefix(options: &mut Options, values: &[&str]) -> Result {
    let (old, new) = values[0].split_once('=').ok_or("two paths, as in `/home/me/game=.`")?;
    options.debug.path_prefixes.push((old.into(), new.into()));
    Ok(())
}

/// Reads the values `AMOUNT SPACE`, where the space may be `all`.
pub(super) fn shift(class: RegisterClass, values: &[&str]) -> Result<Shift> {
    let space = (values[1] != "all").then(|| number(values[1])).transpose()?;
    Ok(Shift { class, space, amount: number(values[0])? })
}

/// Reads the values `BINDING SET`.
pub(super) fn binding(values: &[&str]) -> Result<Binding> {
    Ok(Binding { binding: number(values[0])?, set: number(values[1])? })
}

/// Reads the values `REGISTER SPACE BINDING SET`.
pub(super) fn register_binding(values: &[&str]) -> Result<RegisterBinding> {
    let name = values[0].to_ascii_lowercase();
    let register = RegisterClass::ALL
        .iter()
        .find_map(|&class| {
            Some(Register { class, index: name.strip_prefix(class.letter())?.parse().ok()? })
        })
        .ok_or("a register such as `t0`, its space, a binding and a set")?;
    Ok(RegisterBinding { register, space: number(values[1])?, binding: binding(&values[2..])? })
}

/// Reads `a;b,c=d`, which exports `a`, and `d` under both other names.
pub(super) fn exports(list: &str) -> Result<Vec<(String, String)>> {
    let unescaped = |name: &str| name.trim().replace("\\01", "\x01");
    let mut exports = Vec::new();
    for export in list.split(';').filter(|export| !export.is_empty()) {
        let (names, function) = export.split_once('=').unwrap_or((export, export));
        if function.contains([',', '=']) || names.split(',').chain([function]).any(str::is_empty) {
            return Err("names, or `name=function`, with `;` between them");
        }
        exports.extend(names.split(',').map(|name| (unescaped(name), unescaped(function))));
    }
    Ok(exports)
}
