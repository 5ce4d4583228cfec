//! `IDxcVersionInfo` and its successors, which the compiler and the validator both have.

use std::ptr::NonNull;

use crate::com::{Out, Status, allocate_string};

/// Makes the array of a class's own interfaces and those that give its version.
macro_rules! with_version {
    ($($interface:expr),* $(,)?) => {{
        use $crate::version::{commit, description, flags, number};
        [
            $($interface,)*
            $crate::com::interface!([VERSION_INFO, VERSION_INFO_2] number, flags, commit),
            $crate::com::interface!([VERSION_INFO_3] description),
        ]
    }};
}

pub(crate) use with_version;

/// Gives the newest version of DXIL that lanec writes, from which clients infer the Shader Models.
pub(crate) fn number<T>(_: &T, major: Out<u32>, minor: Out<u32>) -> Status {
    major.set(1)?;
    minor.set(lanec_dxil::Options::default().model)
}

/// Neither flag is set, since containers are signed.
pub(crate) fn flags<T>(_: &T, flags: Out<u32>) -> Status {
    flags.set(0)
}

/// Engines put the commit in the keys of their caches, so each release gives another.
pub(crate) fn commit<T>(_: &T, count: Out<u32>, hash: Out<Option<NonNull<u8>>>) -> Status {
    let numbers = env!("CARGO_PKG_VERSION").split(['.', '-']).take(3).flat_map(str::parse::<u32>);
    let release = numbers.fold(0, |release, number| release * 100 + number);
    count.set(release)?;
    hash.fill(|| allocate_string(&format!("1a{release:06}")))
}

pub(crate) fn description<T>(_: &T, text: Out<Option<NonNull<u8>>>) -> Status {
    text.fill(|| allocate_string(concat!("lanec ", env!("CARGO_PKG_VERSION"))))
}
