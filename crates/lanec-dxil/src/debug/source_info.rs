//! The part `SRCI` of a PDB, with the sources and the flags. DXC's `DxilContainer.h` lays it out.

use std::borrow::Cow;

use crate::container::format::word_at;
use crate::container::{pad, words};

const CONTENTS_SECTION: u32 = 0;
const NAMES_SECTION: u32 = 1;
const ARGUMENTS_SECTION: u32 = 2;
const ZLIB: u32 = 1;

/// All that is needed to compile a shader again.
#[derive(Clone, Debug, Default)]
pub struct SourceInfo<'a> {
    /// The path and the text of each file. The main one comes first.
    pub files: Vec<(String, Cow<'a, str>)>,
    /// The name and the value of each flag. The name has no dash, and an input has none at all.
    pub arguments: Vec<(String, String)>,
}

/// Adds an entry whose first word is its own padded size.
fn push_entry(bytes: &mut Vec<u8>, header: &[u32], contents: &[&[u8]]) {
    let size = 4 * (1 + header.len()) + contents.iter().map(|piece| piece.len()).sum::<usize>();
    bytes.extend(words([size.next_multiple_of(4) as u32].iter().chain(header).copied()));
    contents.iter().for_each(|piece| bytes.extend_from_slice(piece));
    pad(bytes);
}

/// Splits off entries that each start with their own size.
fn entries(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        bytes.split_off(..word_at(bytes, 0).filter(|&size| size > 0)? as usize)
    })
}

/// Reads a string whose size, with its terminator, is given by a word of an entry.
fn text_in(entry: &[u8], size_offset: usize, start: usize) -> Option<String> {
    let length = word_at(entry, size_offset)?.saturating_sub(1) as usize;
    Some(String::from_utf8_lossy(entry.get(start..)?.get(..length)?).into_owned())
}

impl SourceInfo<'_> {
    /// Gives `None` if the paths do not fit the 16 bits that hold their size.
    pub(crate) fn to_bytes(&self) -> Option<Vec<u8>> {
        let count = self.files.len() as u32;
        let mut names = Vec::new();
        let mut contents = Vec::new();
        for (path, text) in &self.files {
            let [path_size, text_size] = [path.len(), text.len()].map(|bytes| bytes as u32 + 1);
            push_entry(&mut names, &[0, path_size, text_size], &[path.as_bytes(), &[0]]);
            push_entry(&mut contents, &[0, text_size], &[text.as_bytes(), &[0]]);
        }
        let strings = self.arguments.iter().flat_map(|(name, value)| [name, value]);
        let arguments: Vec<u8> = strings.flat_map(|text| text.bytes().chain([0])).collect();
        let names_size = u16::try_from(names.len()).ok()?.to_le_bytes();
        // Compressing the sources would take longer than all the rest of the compilation.
        let size = contents.len() as u32;

        let mut sections = Vec::new();
        push_entry(&mut sections, &[NAMES_SECTION << 16, 0, count], &[&names_size, &names]);
        push_entry(&mut sections, &[CONTENTS_SECTION << 16, 0, 0, size, size, count], &[&contents]);
        let header =
            [ARGUMENTS_SECTION << 16, 0, arguments.len() as u32, self.arguments.len() as u32];
        push_entry(&mut sections, &header, &[&arguments]);
        let mut part = Vec::new();
        push_entry(&mut part, &[3 << 16], &[&sections]);
        Some(part)
    }

    pub(crate) fn parse(part: &[u8]) -> Option<SourceInfo<'static>> {
        let mut paths = Vec::new();
        let mut texts = Vec::new();
        let mut arguments = Vec::new();
        for section in entries(part.get(8..)?) {
            let word = |index: usize| word_at(section, 4 * index).map(|word| word as usize);
            match word_at(section, 4)? >> 16 {
                NAMES_SECTION => {
                    let all = entries(section.get(18..)?).take(word(3)?);
                    paths = all.map(|entry| text_in(entry, 8, 16)).collect::<Option<_>>()?;
                }
                CONTENTS_SECTION => {
                    let mut stored = Cow::from(section.get(28..)?.get(..word(4)?)?);
                    if word_at(section, 12)? >> 16 == ZLIB {
                        let inflate = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
                        stored = inflate(&stored, word(5)?).ok()?.into();
                    }
                    let all = entries(&stored).take(word(6)?);
                    texts = all.map(|entry| text_in(entry, 8, 12)).collect::<Option<_>>()?;
                }
                ARGUMENTS_SECTION => {
                    let strings = section.get(20..)?.get(..word(3)?)?.split(|&byte| byte == 0);
                    let mut strings =
                        strings.map(|text| String::from_utf8_lossy(text).into_owned());
                    let pairs = std::iter::from_fn(|| strings.next().zip(strings.next()));
                    arguments = pairs.take(word(4)?).collect();
                }
                _ => {}
            }
        }
        let files = paths.into_iter().zip(texts.into_iter().map(Cow::from)).collect();
        Some(SourceInfo { files, arguments })
    }
}
