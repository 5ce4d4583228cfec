//! A library's functions, which the part `RDAT` lists with the resources that each uses.

use rustc_hash::FxHashMap;

use super::{Reflection, features_of, required_flags};
use crate::bindings::ResourceKind;
use crate::container::format::word_at;
use crate::container::runtime_data::{NOTHING, Part};
use crate::features::Features;
use crate::read::metadata::{Name, name};
use crate::read::module::Module;
use crate::read::{Malformed, Result, item};

const WRONG_TABLES: Malformed = Malformed("its tables of functions and resources are damaged");

/// `D3D12_FUNCTION_DESC`
pub struct Function {
    pub name: Name,
    /// The kind of shader, and the Shader Model in the low byte.
    pub version: u32,
    pub required_flags: u64,
    /// These are indices into [`Reflection::bindings`].
    pub bindings: Vec<usize>,
    /// These are indices into [`Reflection::buffers`].
    pub buffers: Vec<usize>,
}

fn word(bytes: &[u8], index: usize) -> Result<u32> {
    index.checked_mul(4).and_then(|offset| word_at(bytes, offset)).ok_or(WRONG_TABLES)
}

/// The contents of one of the tables, which are empty if it is absent.
fn table(tables: &[u8], part: Part) -> Result<&[u8]> {
    for index in 0..word(tables, 1)? as usize {
        let start = tables.get(word(tables, 2 + index)? as usize..).ok_or(WRONG_TABLES)?;
        if word(start, 0)? == part.number() {
            let size = word(start, 1)? as usize;
            return start[8..].get(..size).ok_or(WRONG_TABLES);
        }
    }
    Ok(&[])
}

impl Reflection {
    pub(super) fn read_functions(&mut self, module: &Module, tables: &[u8]) -> Result<()> {
        let (strings, lists) = (table(tables, Part::Strings)?, table(tables, Part::IndexLists)?);
        let functions = table(tables, Part::Functions)?;
        let (Ok(count), Ok(stride @ 1..)) = (word(functions, 0), word(functions, 1)) else {
            return Ok(());
        };
        let entries = module.named("dx.entryPoints");
        let features: FxHashMap<_, _> =
            entries.map(|it| (it.at(1).text(), features_of(it))).collect();
        let buffers = self.buffer_of_each_binding();
        for record in functions[8..].chunks(stride as usize).take(count as usize) {
            let name = name(strings.get(word(record, 0)? as usize..).ok_or(WRONG_TABLES)?);
            let bindings = index_list(lists, word(record, 2)?)?;
            let used = bindings.iter().map(|&binding| item(&buffers, binding as u64).copied());
            let device_bits = u64::from(word(record, 7)?) | u64::from(word(record, 8)?) << 32;
            self.functions.push(Function {
                version: word(record, 4)? << 16 | self.version & 0xff,
                required_flags: required_flags(
                    device_bits & !Features::DERIVATIVES.device_bits(),
                    features.get(name.to_bytes()).copied().unwrap_or_default(),
                ),
                buffers: used.filter_map(Result::transpose).collect::<Result<_>>()?,
                name,
                bindings,
            });
        }
        self.functions.sort_by(|first, second| first.name.cmp(&second.name));
        Ok(())
    }

    /// DXC looks a view's buffer up by name, and so finds none for an array of structured buffers.
    fn buffer_of_each_binding(&self) -> Vec<Option<usize>> {
        let keys = self.buffers.iter().map(|buffer| (&buffer.name, buffer.is_structured()));
        let by_name: FxHashMap<_, usize> = keys.zip(0..).collect();
        let found = self.bindings.iter().enumerate().map(|(index, binding)| match binding.kind {
            ResourceKind::ConstantBuffer => (index < self.buffers.len()).then_some(index),
            ResourceKind::TextureBuffer => by_name.get(&(&binding.name, false)).copied(),
            ResourceKind::StructuredBuffer => by_name.get(&(&binding.name, true)).copied(),
            _ => None,
        });
        found.collect()
    }
}

/// Reads the list that starts at a word of the table of lists, with its length.
fn index_list(lists: &[u8], start: u32) -> Result<Vec<usize>> {
    let length = if start == NOTHING { 0 } else { word(lists, start as usize)? as usize };
    (1..=length).map(|index| Ok(word(lists, start as usize + index)? as usize)).collect()
}
