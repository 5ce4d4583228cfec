//! `IDxcUtils`, and `IDxcLibrary`, which has most of the same methods in another order.

use lanec_dxil::{Container, Pdb};

use crate::arguments::{self, Arguments, Define};
use crate::blob::Blob;
use crate::com::{self, Allocation, AnyAllocator, AnyBlob, Array, Buffer, Com, HResult, Interface};
use crate::com::{Out, Status, WideText, interface};
use crate::ids::Guid;
use crate::includes::DefaultHandler;
use crate::{reflection, text};

pub(crate) struct Utils;

static INTERFACES: [Interface<Utils>; 2] = [
    interface!([UTILS]
        Utils::blob_from_blob,
        Utils::blob_from_pinned,
        Utils::move_to_blob,
        Utils::copy_to_blob,
        Utils::load_file,
        Utils::stream_from_blob,
        Utils::default_include_handler,
        Utils::blob_as_utf8,
        Utils::blob_as_wide,
        Utils::container_part,
        Utils::create_reflection,
        Utils::build_arguments,
        Utils::pdb_contents,
    ),
    interface!([LIBRARY]
        Utils::set_allocator,
        Utils::blob_from_blob,
        Utils::load_file,
        Utils::blob_from_pinned,
        Utils::copy_to_blob,
        Utils::move_to_blob,
        Utils::default_include_handler,
        Utils::stream_from_blob,
        Utils::blob_as_utf8,
        Utils::blob_as_wide,
    ),
];

type NewObject<'a> = Out<'a, Option<Com>>;

fn recode(blob: Option<&AnyBlob>, encode: fn(&str) -> Com) -> Status<Com> {
    let blob = blob.ok_or(HResult::NULL_POINTER)?;
    Ok(encode(&text::decode(blob.bytes(), blob.code_page())?))
}

impl Utils {
    pub(crate) fn create() -> Com {
        com::create(&INTERFACES, Utils)
    }

    /// An offset and a length of zero stand for the whole blob.
    fn blob_from_blob(
        &self,
        whole: Option<&AnyBlob>,
        offset: u32,
        length: u32,
        blob: NewObject,
    ) -> Status {
        blob.fill(|| match (whole.ok_or(HResult::NULL_POINTER)?, offset, length) {
            (whole, 0, 0) => Ok(whole.0.share()),
            (whole, ..) => Blob::within(whole, offset as usize, length as usize),
        })
    }

    fn blob_from_pinned(
        &self,
        bytes: Array<u8>,
        size: u32,
        code_page: u32,
        blob: NewObject,
    ) -> Status {
        // SAFETY: the size belongs to the array, which the caller keeps for as long as the blob.
        blob.fill(|| unsafe { Ok(Blob::borrowing(bytes.first(size)?, Some(code_page), ())) })
    }

    fn move_to_blob(
        &self,
        bytes: Array<u8>,
        allocator: Option<&AnyAllocator>,
        size: u32,
        code_page: u32,
        blob: NewObject,
    ) -> Status {
        // SAFETY: the size belongs to the array, which the caller hands over with its allocator.
        blob.fill(|| unsafe {
            let contents = bytes.first(size)?;
            Ok(Blob::borrowing(
                contents,
                Some(code_page),
                Allocation::new(bytes.start(), allocator),
            ))
        })
    }

    fn copy_to_blob(&self, bytes: Array<u8>, size: u32, code_page: u32, blob: NewObject) -> Status {
        // SAFETY: the size belongs to the array.
        blob.fill(|| Ok(Blob::copy(unsafe { bytes.first(size) }?, code_page)))
    }

    fn load_file(&self, path: WideText, code_page: Option<&u32>, blob: NewObject) -> Status {
        blob.fill(|| Ok(Blob::owning(std::fs::read(path.required()?)?, code_page.copied())))
    }

    fn default_include_handler(&self, handler: NewObject) -> Status {
        handler.fill(|| Ok(DefaultHandler::create()))
    }

    fn blob_as_utf8(&self, given: Option<&AnyBlob>, blob: NewObject) -> Status {
        blob.fill(|| recode(given, Blob::utf8))
    }

    fn blob_as_wide(&self, given: Option<&AnyBlob>, blob: NewObject) -> Status {
        blob.fill(|| recode(given, Blob::wide))
    }

    /// The result points into the caller's buffer.
    fn container_part(
        &self,
        container: Option<&Buffer>,
        name: u32,
        start: Out<*const u8>,
        size: Out<u32>,
    ) -> Status {
        let bytes = container.ok_or(HResult::INVALID_ARGUMENT)?.bytes()?;
        let container = Container::parse(bytes).map_err(|_| HResult::INVALID_CONTAINER)?;
        let part = container.part(name.to_le_bytes()).ok_or(HResult::MISSING_PART)?;
        start.set(part.as_ptr())?;
        size.set(part.len() as u32)
    }

    fn create_reflection(
        &self,
        data: Option<&Buffer>,
        id: Option<&Guid>,
        made: NewObject,
    ) -> Status {
        made.fill(|| {
            let container =
                Container::parse_reflection(data.ok_or(HResult::INVALID_ARGUMENT)?.bytes()?);
            reflection::create(&container.map_err(|_| HResult::INVALID_ARGUMENT)?)?.query(id)
        })
    }

    #[expect(clippy::too_many_arguments, reason = "the interface dictates the parameters")]
    fn build_arguments(
        &self,
        source_name: WideText,
        entry_point: WideText,
        profile: WideText,
        arguments: Array<WideText>,
        argument_count: u32,
        defines: Array<Define>,
        define_count: u32,
        built: NewObject,
    ) -> Status {
        built.fill(|| {
            // SAFETY: each count belongs to its array.
            let (arguments, defines) =
                unsafe { (arguments.first(argument_count)?, defines.first(define_count)?) };
            let entry_point = entry_point.optional();
            let profile = profile.optional();
            let line = arguments::command_line(entry_point, profile, arguments, defines)?;
            Ok(Arguments::create(source_name.optional().into_iter().chain(line).collect()))
        })
    }

    fn stream_from_blob(&self, _blob: Option<&AnyBlob>, stream: NewObject) -> Status {
        stream.fill(|| Err(HResult::NOT_IMPLEMENTED))
    }

    fn pdb_contents(&self, pdb: Option<&AnyBlob>, hash: NewObject, container: NewObject) -> Status {
        let bytes = pdb.and_then(|pdb| Pdb::container(pdb.bytes()));
        let stored = bytes.as_deref().and_then(|bytes| Container::parse(bytes).ok()?.shader_hash());
        // This leaves out the word of flags.
        hash.offer(stored.and_then(|stored| stored.get(4..).map(Blob::binary)));
        container.fill(|| bytes.map(Blob::binary).ok_or(HResult::FAIL))
    }

    /// DXC does not implement this either.
    fn set_allocator(&self, _allocator: Option<&AnyAllocator>) -> Status {
        Err(HResult::NOT_IMPLEMENTED)
    }
}
