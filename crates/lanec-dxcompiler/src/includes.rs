//! `IDxcIncludeHandler`: the caller's as lanec's [`Files`], and the default one.

use std::io;
use std::path::{MAIN_SEPARATOR, Path};

use lanec::{FileSystem, Files};
use widestring::WideCString;

use crate::blob::Blob;
use crate::com::{self, AnyIncludeHandler, Com, Interface, Out, Status, WideText, interface};
use crate::text;

/// Without a handler, every included file is missing.
pub(crate) struct HandlerFiles<'a>(pub(crate) Option<&'a AnyIncludeHandler>);

impl Files for HandlerFiles<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = WideCString::from_str(spelt_as_by_dxc(&path.to_string_lossy())).ok();
        let blob = self.0.zip(path).and_then(|(handler, path)| handler.load(&path));
        let blob = blob.ok_or(io::ErrorKind::NotFound)?;
        let code_page = blob.code_page();
        let text = text::decode(blob.bytes(), code_page)
            .map_err(|_| io::Error::other(format!("it is not text in code page {code_page}")))?;
        Ok(text.into_owned().into())
    }

    fn takes_paths_as_written(&self) -> bool {
        true
    }
}

/// Handlers key their caches on the path, so it has DXC's form: the system's own separators, none
/// doubled except at the start, and `./` before a relative path.
fn spelt_as_by_dxc(path: &str) -> String {
    let is_separator = |character| matches!(character, '/' | '\\');
    let leading = path.len() - path.trim_start_matches(is_separator).len();
    let steps: Vec<&str> = path.split(is_separator).filter(|step| !step.is_empty()).collect();
    let separator = MAIN_SEPARATOR.to_string();
    let start = match steps.first().map(|first| first.as_bytes()) {
        _ if leading > usize::from(cfg!(windows)) => separator.repeat(leading),
        Some([b'.'] | [_, b':']) => String::new(),
        // DXC would make `\a.h` relative too, and so lose the root of the current drive.
        _ if leading > 0 => separator.clone(),
        _ => format!(".{separator}"),
    };
    start + &steps.join(&separator)
}

/// The handler that reads the operating system's files.
pub(crate) struct DefaultHandler;

static INTERFACES: [Interface<DefaultHandler>; 1] =
    [interface!([INCLUDE_HANDLER] DefaultHandler::load_source)];

impl DefaultHandler {
    pub(crate) fn create() -> Com {
        com::create(&INTERFACES, DefaultHandler)
    }

    fn load_source(&self, path: WideText, blob: Out<Option<Com>>) -> Status {
        blob.fill(|| Ok(Blob::binary(FileSystem.read(path.required()?.as_ref())?)))
    }
}
