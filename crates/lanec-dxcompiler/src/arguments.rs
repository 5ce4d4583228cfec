//! `IDxcCompilerArgs`, and the command line that stands for the older interfaces' parameters.

use std::sync::Mutex;

use widestring::{WideCString, WideChar};

use crate::com::{self, Array, Com, Interface, NarrowText, Status, WideText, interface};
use crate::lock;

/// `DxcDefine`
#[repr(C)]
pub(crate) struct Define<'a> {
    name: WideText<'a>,
    value: WideText<'a>,
}

pub(crate) fn strings(arguments: &[WideText]) -> Status<Vec<String>> {
    arguments.iter().map(|argument| argument.required()).collect()
}

fn define_flags(defines: &[Define]) -> Status<Vec<String>> {
    let flags = defines.iter().map(|define| {
        let value = define.value.optional().map(|value| format!("={value}")).unwrap_or_default();
        Ok(["-D".into(), define.name.required()? + &value])
    });
    Ok(flags.collect::<Status<Vec<_>>>()?.into_flattened())
}

/// Joins an entry point, a profile, arguments and macros into one command line. The first two take
/// the place of any `-E` and `-T` among the arguments.
pub(crate) fn command_line(
    entry_point: Option<String>,
    profile: Option<String>,
    arguments: &[WideText],
    defines: &[Define],
) -> Status<Vec<String>> {
    let (mut line, mut replaced) = (Vec::new(), Vec::new());
    for (letter, value) in [('E', entry_point), ('T', profile)] {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            line.extend([format!("-{letter}"), value]);
            replaced.push(letter);
        }
    }
    let mut arguments = strings(arguments)?.into_iter();
    while let Some(argument) = arguments.next() {
        match argument.strip_prefix(['-', '/']).and_then(|it| it.strip_prefix(&replaced[..])) {
            Some("") => _ = arguments.next(),
            // A path such as `/Temp/shaders` is the value of another flag.
            Some(value) if !value.contains('/') => {}
            _ => line.push(argument),
        }
    }
    line.extend(define_flags(defines)?);
    Ok(line)
}

#[derive(Default)]
pub(crate) struct Arguments(Mutex<List>);

#[derive(Default)]
struct List {
    strings: Vec<WideCString>,
    /// The address of each string, as the array that `GetArguments` gives.
    addresses: Vec<usize>,
}

static INTERFACES: [Interface<Arguments>; 1] = [interface!([COMPILER_ARGUMENTS]
    Arguments::array,
    Arguments::count,
    Arguments::add_wide,
    Arguments::add_utf8,
    Arguments::add_defines,
)];

impl Arguments {
    pub(crate) fn create(arguments: Vec<String>) -> Com {
        let list = Arguments::default();
        list.add(arguments);
        com::create(&INTERFACES, list)
    }

    fn add(&self, arguments: Vec<String>) {
        let mut list = lock(&self.0);
        for argument in arguments.into_iter().map(WideCString::from_str_truncate) {
            list.addresses.push(argument.as_ptr().expose_provenance());
            list.strings.push(argument);
        }
    }

    fn array(&self) -> *const *const WideChar {
        lock(&self.0).addresses.as_ptr().cast()
    }

    fn count(&self) -> u32 {
        lock(&self.0).strings.len() as u32
    }

    fn add_wide(&self, arguments: Array<WideText>, count: u32) -> Status {
        // SAFETY: the count belongs to the array.
        strings(unsafe { arguments.first(count) }?).map(|strings| self.add(strings))
    }

    fn add_utf8(&self, arguments: Array<NarrowText>, count: u32) -> Status {
        // SAFETY: the count belongs to the array.
        let arguments = unsafe { arguments.first(count) }?.iter();
        let strings = arguments.map(|it| Ok(it.required()?.to_string_lossy().into_owned()));
        strings.collect::<Status<_>>().map(|strings| self.add(strings))
    }

    fn add_defines(&self, defines: Array<Define>, count: u32) -> Status {
        // SAFETY: the count belongs to the array.
        define_flags(unsafe { defines.first(count) }?).map(|flags| self.add(flags))
    }
}
