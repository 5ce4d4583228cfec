//! Debug information for Direct3D, as DXC lays it out for PIX and RenderDoc.
//!
//! The code is selected once. The part `DXIL` is written from it first, and only then does `module`
//! add the metadata and the calls that make the part `ILDB`, so the two cannot differ in anything
//! else. `source_info` packs the sources and the flags, and `pdb` wraps it all in a PDB file.

mod module;
mod nodes;
pub(crate) mod pdb;
pub(crate) mod source_info;

use lanec_options::debug;
use lanec_source::{DebugSources, Diagnostic, Span, replace_prefix};
use md5::{Digest, Md5};

use self::source_info::SourceInfo;
use crate::container::format::bitcode_of;
use crate::container::{module_part, pad, words};
use crate::{Container, Program, llvm, metadata};

/// Says that a hash covers the source as well as the code.
const HASH_INCLUDES_SOURCE: u32 = 1;

/// What is wanted of the debug information.
pub struct DebugRequest<'a> {
    pub sources: &'a DebugSources<'a>,
    pub options: &'a debug::Options,
    /// Whether the container itself is to hold it.
    pub is_embedded: bool,
    pub wants_pdb: bool,
}

impl Program<'_> {
    /// Names the debug information in the program's container, and embeds it there or gives it as a
    /// PDB. If the module has none, the PDB is a slim one, with only the sources and the flags.
    pub fn add_debug_info(
        mut self,
        container: &mut Container<'static>,
        request: &DebugRequest,
    ) -> Result<Option<Vec<u8>>, Vec<Diagnostic>> {
        let source_info = self.source_info(request);
        let hash = identify(container, &source_info, request.options);
        let mut pdb = Container::default();
        pdb.insert(
            Container::DEBUG_NAME,
            container.part(Container::DEBUG_NAME).unwrap_or_default().into(),
        );
        pdb.insert(Container::HASH, hash.clone());
        pdb.insert(Container::COMPILER_VERSION, compiler_version(self.options.validator));

        let is_in_module = self.options.sources_in_debug_module;
        if let Some(info) =
            self.ir.debug.as_deref().filter(|_| request.is_embedded || request.wants_pdb)
        {
            module::describe(&mut self, info, request.sources);
            let mut part = |sources: Option<&SourceInfo>| {
                let code = &mut self.code;
                let names = module::name_sources(code, sources);
                let bitcode = llvm::bitcode::write(code);
                code.forget_names(names);
                module_part(&self, &bitcode)
            };
            if request.wants_pdb {
                pdb.insert(
                    Container::DEBUG_CODE,
                    part(Some(&source_info).filter(|_| is_in_module)),
                );
            }
            if request.is_embedded {
                container.insert_before_code(Container::DEBUG_CODE, part(Some(&source_info)));
            }
        } else if let Some(reflection) = container.part(Container::REFLECTION) {
            pdb.insert(Container::REFLECTION, reflection.into());
        }
        if !request.wants_pdb {
            return Ok(None);
        }
        if !is_in_module {
            let too_long =
                "the paths of the sources are too long for a PDB, which holds 64 KiB of them";
            let help = "give `-Zi -Qsource_in_debug_module`";
            let part = source_info.to_bytes();
            let refusal = || vec![Diagnostic::limit(Span::NONE, too_long).with_help(help)];
            pdb.insert(Container::SOURCES, part.ok_or_else(refusal)?);
        }
        Ok(Some(pdb::wrap(&pdb.to_unsigned_bytes(), &hash[4..])))
    }

    /// A debugger compiles the source again, so it needs the profile and the entry point even if no
    /// flag has given them.
    fn source_info<'a>(&self, request: &DebugRequest<'a>) -> SourceInfo<'a> {
        let mut arguments = request.options.mapped_arguments();
        let profile = format!("{}_6_{}", metadata::profile(self), self.options.model);
        let entry = self.shaders.first().filter(|_| !self.options.is_library);
        for (name, value) in [("T", Some(profile)), ("E", entry.map(|it| it.entry.name.clone()))] {
            if let Some(value) = value.filter(|_| arguments.iter().all(|given| given.0 != name)) {
                arguments.push((name.into(), value));
            }
        }
        let files = request.sources.files.iter();
        let files = files.filter_map(|file| Some((file.path.clone(), file.text?.into())));
        SourceInfo { files: files.collect(), arguments }
    }
}

/// Gives a container the name of its PDB, and gives the hash that both have.
fn identify(container: &mut Container, sources: &SourceInfo, options: &debug::Options) -> Vec<u8> {
    let mut hash = container.shader_hash().unwrap_or_default();
    if options.hashes_source {
        let code = container.part(Container::CODE).and_then(bitcode_of).unwrap_or_default();
        let files = sources.files.iter().flat_map(|(path, text)| [path.as_str(), text]);
        let arguments = sources.arguments.iter().flat_map(|(name, value)| [name.as_str(), value]);
        let add = |digest: Md5, text| digest.chain_update(text).chain_update([0]);
        let digest = files.chain(arguments).fold(Md5::new_with_prefix(code), add);
        hash = words([HASH_INCLUDES_SOURCE]).chain(digest.finalize()).collect();
        let stored = container.parts.iter_mut().filter(|part| part.0 == Container::HASH);
        stored.for_each(|part| part.1 = hash.clone().into());
    }
    let name = match options.pdb_file() {
        Some(given) => replace_prefix(given, &options.path_prefixes),
        None => hash[4..].iter().map(|byte| format!("{byte:02x}")).collect::<String>() + ".pdb",
    };
    let name = &name[..name.floor_char_boundary(u16::MAX.into())];
    let mut part: Vec<u8> =
        words([(name.len() as u32) << 16]).chain(name.bytes()).chain([0]).collect();
    pad(&mut part);
    container.insert_before_code(Container::DEBUG_NAME, part);
    hash
}

/// The version of DXIL, no flags, no commit, and then the compiler's own name.
fn compiler_version(minor: u32) -> Vec<u8> {
    let strings = concat!("\0lanec ", env!("CARGO_PKG_VERSION"), "\0");
    let header = [1 | minor << 16, 0, 0, strings.len() as u32];
    let mut part: Vec<u8> = words(header).chain(strings.bytes()).collect();
    pad(&mut part);
    part
}
