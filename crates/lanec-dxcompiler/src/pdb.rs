//! `IDxcPdbUtils` and `IDxcPdbUtils2`, which read the sources and the flags from any compiler's PDB.
//!
//! The two have the same methods in another order. The first gives its strings as `BSTR`s, and the
//! second as blobs.

use std::ptr::NonNull;
use std::sync::Mutex;

use lanec_dxil::{CompilerVersion, Pdb};
use widestring::WideChar;

use crate::blob::Blob;
use crate::com::{self, AnyBlob, Com, HResult, Interface, Out, Status, interface};
use crate::com::{allocate_basic_string, allocate_string};
use crate::lock;

/// A form in which a method gives a string.
trait Text: Sized {
    fn new(text: &str) -> Status<Self>;
}

type Basic = NonNull<WideChar>;

impl Text for Basic {
    fn new(text: &str) -> Status<Self> {
        allocate_basic_string(text)
    }
}

impl Text for Com {
    fn new(text: &str) -> Status<Self> {
        Ok(Blob::wide(text))
    }
}

/// An absent or empty string is given as null.
fn give<T: Text>(out: Out<Option<T>>, text: Option<&str>) -> Status {
    out.set(text.filter(|text| !text.is_empty()).map(T::new).transpose()?)
}

/// The lists of strings that can be asked for.
const FLAGS: usize = 0;
const ARGUMENTS: usize = 1;
const DEFINES: usize = 2;
const SOURCE_NAMES: usize = 3;

#[derive(Default)]
struct Loaded {
    pdb: Pdb,
    lists: [Vec<String>; 4],
}

impl Loaded {
    fn new(mut pdb: Pdb) -> Loaded {
        pdb.sources.arguments.extend(lanec::dxc::argument_pairs(&pdb.command_line));
        let pairs = || pdb.sources.arguments.iter();
        let is_flag = |pair: &&(String, String)| !["E", "T", "D"].contains(&pair.0.as_str());
        let lists = [
            lanec::dxc::command_line(pairs().filter(is_flag)).collect(),
            lanec::dxc::command_line(pairs()).collect(),
            pairs().filter(|pair| pair.0 == "D").map(|pair| pair.1.clone()).collect(),
            pdb.sources.files.iter().map(|file| native_path(&file.0)).collect(),
        ];
        Loaded { pdb, lists }
    }

    fn value_of(&self, flag: &str) -> Option<&str> {
        let pair = self.pdb.sources.arguments.iter().rfind(|pair| pair.0 == flag);
        pair.map(|pair| pair.1.as_str())
    }
}

/// Spells a path as DXC does here: with this system's separator, and a dot first if it is relative.
fn native_path(path: &str) -> String {
    let is_rooted = path.starts_with(['/', '\\']) || path.get(1..2) == Some(":");
    let is_marked = is_rooted || path.starts_with("./") || path.starts_with(".\\");
    let path = if is_marked { path.to_owned() } else { format!("./{path}") };
    path.replace(['/', '\\'], std::path::MAIN_SEPARATOR_STR)
}

#[derive(Default)]
pub(crate) struct PdbReader(Mutex<Loaded>);

static INTERFACES: [Interface<PdbReader>; 2] = [
    interface!([PDB_UTILS_2]
        PdbReader::load,
        PdbReader::count::<SOURCE_NAMES>,
        PdbReader::source,
        PdbReader::item::<SOURCE_NAMES, Com>,
        PdbReader::zero,
        PdbReader::library,
        PdbReader::count::<FLAGS>,
        PdbReader::item::<FLAGS, Com>,
        PdbReader::count::<ARGUMENTS>,
        PdbReader::item::<ARGUMENTS, Com>,
        PdbReader::pair_count,
        PdbReader::pair::<Com>,
        PdbReader::count::<DEFINES>,
        PdbReader::item::<DEFINES, Com>,
        PdbReader::profile::<Com>,
        PdbReader::entry_point::<Com>,
        PdbReader::main_file::<Com>,
        PdbReader::hash,
        PdbReader::name::<Com>,
        PdbReader::version,
        PdbReader::zero,
        PdbReader::no_blob,
        PdbReader::no_blob,
        PdbReader::is_full,
        PdbReader::is_reference,
    ),
    interface!([PDB_UTILS]
        PdbReader::load,
        PdbReader::count::<SOURCE_NAMES>,
        PdbReader::source,
        PdbReader::item::<SOURCE_NAMES, Basic>,
        PdbReader::count::<FLAGS>,
        PdbReader::item::<FLAGS, Basic>,
        PdbReader::count::<ARGUMENTS>,
        PdbReader::item::<ARGUMENTS, Basic>,
        PdbReader::pair_count,
        PdbReader::pair::<Basic>,
        PdbReader::count::<DEFINES>,
        PdbReader::item::<DEFINES, Basic>,
        PdbReader::profile::<Basic>,
        PdbReader::entry_point::<Basic>,
        PdbReader::main_file::<Basic>,
        PdbReader::hash,
        PdbReader::name::<Basic>,
        PdbReader::is_full,
        PdbReader::retired,
        PdbReader::version,
        PdbReader::retired,
        PdbReader::retired,
        PdbReader::retired_with_count,
        PdbReader::retired,
    ),
];

impl PdbReader {
    pub(crate) fn create() -> Com {
        com::create(&INTERFACES, PdbReader::default())
    }

    fn load(&self, blob: Option<&AnyBlob>) -> Status {
        let read = Pdb::read(blob.ok_or(HResult::NULL_POINTER)?.bytes());
        let status = read.as_ref().map(drop).map_err(|_| HResult::INVALID_ARGUMENT);
        *lock(&self.0) = read.map(Loaded::new).unwrap_or_default();
        status
    }

    fn count<const LIST: usize>(&self, count: Out<u32>) -> Status {
        count.set(lock(&self.0).lists[LIST].len() as u32)
    }

    fn item<const LIST: usize, T: Text>(&self, index: u32, text: Out<Option<T>>) -> Status {
        let list = &lock(&self.0).lists[LIST];
        text.fill(|| T::new(list.get(index as usize).ok_or(HResult::INVALID_ARGUMENT)?))
    }

    fn source(&self, index: u32, text: Out<Option<Com>>) -> Status {
        let files = &lock(&self.0).pdb.sources.files;
        text.fill(|| Ok(Blob::utf8(&files.get(index as usize).ok_or(HResult::INVALID_ARGUMENT)?.1)))
    }

    fn pair_count(&self, count: Out<u32>) -> Status {
        count.set(lock(&self.0).pdb.sources.arguments.len() as u32)
    }

    fn pair<T: Text>(&self, index: u32, name: Out<Option<T>>, value: Out<Option<T>>) -> Status {
        let arguments = &lock(&self.0).pdb.sources.arguments;
        let pair = arguments.get(index as usize).ok_or(HResult::INVALID_ARGUMENT)?;
        give(name, Some(&pair.0)).and_then(|()| give(value, Some(&pair.1)))
    }

    fn profile<T: Text>(&self, text: Out<Option<T>>) -> Status {
        give(text, lock(&self.0).value_of("T"))
    }

    fn entry_point<T: Text>(&self, text: Out<Option<T>>) -> Status {
        let loaded = lock(&self.0);
        let is_shader = loaded.value_of("T").is_some_and(|profile| !profile.starts_with("lib"));
        give(text, loaded.value_of("E").or(is_shader.then_some("main")))
    }

    fn main_file<T: Text>(&self, text: Out<Option<T>>) -> Status {
        give(text, lock(&self.0).lists[SOURCE_NAMES].first().map(String::as_str))
    }

    fn name<T: Text>(&self, text: Out<Option<T>>) -> Status {
        give(text, lock(&self.0).pdb.name.as_deref())
    }

    fn hash(&self, hash: Out<Option<Com>>) -> Status {
        hash.fill(|| lock(&self.0).pdb.hash.clone().map(Blob::binary).ok_or(HResult::FAIL))
    }

    fn version(&self, version: Out<Option<Com>>) -> Status {
        version.fill(|| {
            let compiler = lock(&self.0).pdb.compiler.clone().ok_or(HResult::FAIL)?;
            Ok(com::create(&VERSION_INTERFACES, Version(compiler)))
        })
    }

    fn is_full(&self) -> bool {
        lock(&self.0).pdb.is_full
    }

    fn is_reference(&self) -> bool {
        lock(&self.0).pdb.sources.files.is_empty()
    }

    /// Only the PDBs of DXC's linker and of consoles have libraries, a toolchain or a whole shader.
    fn zero(&self, number: Out<u32>) -> Status {
        number.set(0)
    }

    fn no_blob(&self, blob: Out<Option<Com>>) -> Status {
        blob.set(None)
    }

    fn library(&self, _index: u32, _reader: *const (), _name: *const ()) -> Status {
        Err(HResult::INVALID_ARGUMENT)
    }

    /// DXC too has given up the methods that compile a slim PDB again.
    fn retired(&self, _: *const ()) -> Status {
        Err(HResult::NOT_IMPLEMENTED)
    }

    fn retired_with_count(&self, _: *const (), _count: u32) -> Status {
        Err(HResult::NOT_IMPLEMENTED)
    }
}

/// The version of the compiler that wrote a PDB.
struct Version(CompilerVersion);

static VERSION_INTERFACES: [Interface<Version>; 2] = [
    interface!([VERSION_INFO, VERSION_INFO_2] Version::number, Version::flags, Version::commit),
    interface!([VERSION_INFO_3] Version::description),
];

impl Version {
    fn number(&self, major: Out<u32>, minor: Out<u32>) -> Status {
        major.set(self.0.major).and_then(|()| minor.set(self.0.minor))
    }

    fn flags(&self, flags: Out<u32>) -> Status {
        flags.set(self.0.flags)
    }

    fn commit(&self, count: Out<u32>, hash: Out<Option<NonNull<u8>>>) -> Status {
        count.set(self.0.commit_count).and_then(|()| hash.fill(|| allocate_string(&self.0.commit)))
    }

    fn description(&self, text: Out<Option<NonNull<u8>>>) -> Status {
        text.fill(|| allocate_string(&self.0.description))
    }
}
