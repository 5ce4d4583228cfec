//! Reads the sources and the flags from a PDB, or from a container that embeds them.

use super::metadata::Node;
use super::module::{self, Module};
use super::{Malformed, Result};
use crate::container::format::{bitcode_of, word_at};
use crate::debug::pdb;
use crate::llvm::bitstream::MAGIC;
use crate::{Container, SourceInfo};

/// What a shader's debug information says about its compilation.
#[derive(Clone, Debug, Default)]
pub struct Pdb {
    pub sources: SourceInfo<'static>,
    /// A module keeps the flags as they were given, and not as the pairs of `sources`.
    pub command_line: Vec<String>,
    pub name: Option<String>,
    pub hash: Option<Vec<u8>>,
    pub compiler: Option<CompilerVersion>,
    /// Whether it has the module with its lines and variables.
    pub is_full: bool,
}

#[derive(Clone, Debug)]
pub struct CompilerVersion {
    pub major: u32,
    pub minor: u32,
    pub flags: u32,
    pub commit_count: u32,
    pub commit: String,
    pub description: String,
}

fn strings(bytes: &[u8]) -> impl Iterator<Item = String> {
    bytes.split(|&byte| byte == 0).map(|text| String::from_utf8_lossy(text).into_owned())
}

impl Container<'_> {
    /// The name of the PDB file that belongs to this shader.
    pub fn debug_name(&self) -> Option<String> {
        strings(self.part(Container::DEBUG_NAME)?.get(4..)?).next()
    }
}

impl CompilerVersion {
    fn parse(part: &[u8]) -> Option<CompilerVersion> {
        let mut strings = strings(part.get(16..)?);
        Some(CompilerVersion {
            major: word_at(part, 0)? & 0xffff,
            minor: word_at(part, 0)? >> 16,
            flags: word_at(part, 4)?,
            commit_count: word_at(part, 8)?,
            commit: strings.next()?,
            description: strings.next().unwrap_or_default(),
        })
    }
}

impl Pdb {
    /// The container within a PDB file.
    pub fn container(file: &[u8]) -> Option<Vec<u8>> {
        pdb::unwrap(file)
    }

    /// Takes a PDB, a container, the contents of a part `ILDB`, or bare bitcode.
    pub fn read(bytes: &[u8]) -> Result<Pdb> {
        let mut read = Pdb::default();
        if let Some(bitcode) = bitcode_of(bytes).or(bytes.starts_with(&MAGIC).then_some(bytes)) {
            read.is_full = true;
            return read.with_sources_of(bitcode);
        }
        let unwrapped = pdb::unwrap(bytes);
        let container = Container::parse(unwrapped.as_deref().unwrap_or(bytes))?;
        let module = container.part(Container::DEBUG_CODE);
        read.is_full = module.is_some();
        read.name = container.debug_name();
        read.hash = container.part(Container::HASH).map(Vec::from);
        read.compiler =
            container.part(Container::COMPILER_VERSION).and_then(CompilerVersion::parse);
        match (container.part(Container::SOURCES), module) {
            (Some(part), _) => {
                let sources =
                    SourceInfo::parse(part).ok_or(Malformed("its sources are damaged"))?;
                Ok(Pdb { sources, ..read })
            }
            (None, Some(part)) => read.with_sources_of(bitcode_of(part).unwrap_or_default()),
            (None, None) if unwrapped.is_some() => Err(Malformed("the PDB has no sources")),
            (None, None) => Ok(read),
        }
    }

    fn with_sources_of(mut self, bitcode: &[u8]) -> Result<Pdb> {
        let block = module::parse(bitcode, false)?;
        let module = Module::read(&block)?;
        // Many nodes may name one long string, but a real module has each text once.
        let mut bytes_left = 2 * bitcode.len();
        let mut text = |node: Node| {
            bytes_left =
                bytes_left.checked_sub(node.text().len()).ok_or(Malformed("its sources repeat"))?;
            Ok(String::from_utf8_lossy(node.text()).into_owned())
        };
        for file in module.named("dx.source.contents") {
            self.sources.files.push((text(file.at(0))?, text(file.at(1))?.into()));
        }
        let arguments = module.first_named("dx.source.args").operands();
        self.command_line = arguments.map(text).collect::<Result<_>>()?;
        Ok(self)
    }
}
