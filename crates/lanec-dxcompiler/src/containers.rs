//! `IDxcContainerReflection` and `IDxcContainerBuilder`, which read and edit a container's parts.

use std::sync::Mutex;

use lanec_dxil::{Container, PartName};

use crate::blob::Blob;
use crate::com::{self, AnyBlob, Com, HResult, Interface, Out, Status, interface};
use crate::ids::Guid;
use crate::result::Outcome;
use crate::{lock, reflection};

fn parse(blob: &AnyBlob) -> Status<Container<'_>> {
    Container::parse(blob.bytes()).map_err(|_| HResult::INVALID_ARGUMENT)
}

#[derive(Default)]
pub(crate) struct ContainerReader(Mutex<Option<Com<AnyBlob>>>);

static READER: [Interface<ContainerReader>; 1] = [interface!([CONTAINER_REFLECTION]
    ContainerReader::load,
    ContainerReader::part_count,
    ContainerReader::part_name,
    ContainerReader::part_contents,
    ContainerReader::find_part,
    ContainerReader::reflect_part,
)];

impl ContainerReader {
    pub(crate) fn create() -> Com {
        com::create(&READER, ContainerReader::default())
    }

    fn read<T>(&self, read: impl FnOnce(&AnyBlob, Container) -> Status<T>) -> Status<T> {
        let blob = lock(&self.0).as_deref().ok_or(HResult::INVALID_STATE)?.share();
        read(&blob, parse(&blob)?)
    }

    /// A null blob unloads the container.
    fn load(&self, blob: Option<&AnyBlob>) -> Status {
        blob.map(parse).transpose()?;
        *lock(&self.0) = blob.map(AnyBlob::share);
        Ok(())
    }

    fn part_count(&self, count: Out<u32>) -> Status {
        self.read(|_, container| count.set(container.parts.len() as u32))
    }

    fn part_name(&self, index: u32, name: Out<u32>) -> Status {
        self.read(|_, container| name.set(u32::from_le_bytes(part_at(&container, index)?.0)))
    }

    fn part_contents(&self, index: u32, contents: Out<Option<Com>>) -> Status {
        contents.fill(|| {
            self.read(|blob, container| {
                let (_, part) = part_at(&container, index)?;
                Blob::within(blob, part.as_ptr().addr() - blob.bytes().as_ptr().addr(), part.len())
            })
        })
    }

    fn find_part(&self, name: u32, index: Out<u32>) -> Status {
        let found = self.read(|_, container| {
            let position = container.parts.iter().position(|part| part.0 == name.to_le_bytes());
            position.ok_or(HResult::NOT_FOUND)
        });
        index.set(found.unwrap_or(0) as u32).and(found.map(drop))
    }

    /// Any part that holds a module gives the reflection of the whole container.
    fn reflect_part(&self, index: u32, id: Option<&Guid>, made: Out<Option<Com>>) -> Status {
        made.fill(|| {
            self.read(|_, container| match part_at(&container, index)?.0 {
                Container::CODE | Container::DEBUG_CODE | Container::REFLECTION => {
                    reflection::create(&container)?.query(id)
                }
                _ => Err(HResult::NOT_IMPLEMENTED),
            })
        })
    }
}

fn part_at<'c>(container: &'c Container, index: u32) -> Status<(PartName, &'c [u8])> {
    let (name, contents) = container.parts.get(index as usize).ok_or(HResult::OUT_OF_BOUNDS)?;
    Ok((*name, contents))
}

#[derive(Default)]
pub(crate) struct ContainerBuilder(Mutex<Draft>);

#[derive(Default)]
struct Draft {
    container: Container<'static>,
    is_loaded: bool,
    /// An edit never signs code that no validator has passed.
    was_signed: bool,
    has_new_root_signature: bool,
}

static BUILDER: [Interface<ContainerBuilder>; 1] = [interface!([CONTAINER_BUILDER]
    ContainerBuilder::load,
    ContainerBuilder::add_part,
    ContainerBuilder::remove_part,
    ContainerBuilder::serialize,
)];

/// The other parts describe the code, and a container is invalid without them.
fn optional_part(name: u32) -> Status<PartName> {
    match name.to_le_bytes() {
        name @ (Container::DEBUG_CODE
        | Container::DEBUG_NAME
        | Container::PRIVATE
        | Container::REFLECTION
        | Container::ROOT_SIGNATURE) => Ok(name),
        _ => Err(HResult::INVALID_ARGUMENT),
    }
}

impl ContainerBuilder {
    pub(crate) fn create() -> Com {
        com::create(&BUILDER, ContainerBuilder::default())
    }

    fn load(&self, blob: Option<&AnyBlob>) -> Status {
        let mut draft = lock(&self.0);
        let blob = blob.filter(|_| !draft.is_loaded).ok_or(HResult::INVALID_ARGUMENT)?;
        draft.container.parts.extend(parse(blob)?.into_owned().parts);
        (draft.is_loaded, draft.was_signed) = (true, Container::is_signed(blob.bytes()));
        Ok(())
    }

    fn add_part(&self, name: u32, contents: Option<&AnyBlob>) -> Status {
        let name = optional_part(name)?;
        let contents = contents.filter(|it| parse(it).is_err()).ok_or(HResult::INVALID_ARGUMENT)?;
        let mut draft = lock(&self.0);
        if draft.container.part(name).is_some() {
            return Err(HResult::DUPLICATE_PART);
        }
        draft.container.insert(name, contents.bytes().to_vec());
        draft.has_new_root_signature |= name == Container::ROOT_SIGNATURE;
        Ok(())
    }

    fn remove_part(&self, name: u32) -> Status {
        let name = optional_part(name)?;
        let mut draft = lock(&self.0);
        draft.container.part(name).ok_or(HResult::MISSING_PART)?;
        draft.container.remove(name);
        Ok(())
    }

    fn serialize(&self, result: Out<Option<Com>>) -> Status {
        let Draft { container, was_signed, has_new_root_signature, .. } = &*lock(&self.0);
        let outcome = match has_new_root_signature.then(|| container.check_root_signature()) {
            Some(Err(fault)) => {
                Outcome::failure(HResult::INCORRECT_ROOT_SIGNATURE, format_args!("error: {fault}"))
            }
            _ if *was_signed => Outcome::of_object(Blob::binary(container.to_bytes())),
            _ => Outcome::of_object(Blob::binary(container.to_unsigned_bytes())),
        };
        result.fill(|| Ok(outcome.into_object()))
    }
}
