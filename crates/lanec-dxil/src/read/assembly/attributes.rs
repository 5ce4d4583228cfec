//! The attributes of functions, of their results and of their parameters.

use rustc_hash::FxHashMap;

use super::{keyword, quoted};
use crate::llvm::codes::{attribute, block};
use crate::read::bitstream::{Block, Record};
use crate::read::module::bytes;
use crate::read::{Malformed, Result};

/// The attributes of LLVM 3.7, in the order of their numbers in bitcode.
const KEYS: &str = "- align alwaysinline byval inlinehint inreg minsize naked nest noalias nobuiltin \
    nocapture noduplicate noimplicitfloat noinline nonlazybind noredzone noreturn nounwind optsize \
    readnone readonly returned returns_twice signext alignstack ssp sspreq sspstrong sret \
    sanitize_address sanitize_thread sanitize_memory uwtable zeroext builtin cold optnone inalloca \
    nonnull jumptable dereferenceable dereferenceable_or_null convergent safestack argmemonly";

/// A group applies to one position: the result, a parameter counted from 1, or the function.
const RESULT: u64 = 0;
const FUNCTION: u64 = u32::MAX as u64;

pub(super) struct AttributeLists {
    /// The text of each group, by its ID. Each attribute has a space before it.
    texts: FxHashMap<u64, String>,
    /// The group for each list and position. Lists are counted from 1.
    groups: FxHashMap<(u64, u64), u64>,
}

impl AttributeLists {
    pub(super) fn read(module: &Block) -> Result<AttributeLists> {
        let mut lists =
            AttributeLists { texts: FxHashMap::default(), groups: FxHashMap::default() };
        let mut positions = FxHashMap::default();
        for group in module.records_in(block::ATTRIBUTE_GROUPS) {
            positions.insert(group.get(0)?, group.get(1)?);
            lists.texts.insert(group.get(0)?, group_text(group)?);
        }
        for (list, record) in (1..).zip(module.records_in(block::ATTRIBUTE_LISTS)) {
            let groups = record.values.iter();
            lists.groups.extend(groups.filter_map(|id| Some(((list, *positions.get(id)?), *id))));
        }
        Ok(lists)
    }

    fn at(&self, list: u64, position: u64) -> &str {
        self.groups.get(&(list, position)).map_or("", |group| &self.texts[group])
    }

    pub(super) fn of_result(&self, list: u64) -> &str {
        self.at(list, RESULT)
    }

    pub(super) fn of_parameter(&self, list: u64, index: u64) -> &str {
        self.at(list, index + 1)
    }

    pub(super) fn of_function(&self, list: u64) -> &str {
        self.at(list, FUNCTION)
    }
}

fn group_text(group: &Record) -> Result<String> {
    let mut rest = group.from(2).iter().copied();
    let mut text = String::new();
    while let Some(form) = rest.next() {
        let mut string =
            || quoted(&bytes(&rest.by_ref().take_while(|&it| it != 0).collect::<Vec<_>>()));
        text += &match form as u32 {
            attribute::TEXT => format!(" {}", string()),
            attribute::TEXT_WITH_VALUE => format!(" {}={}", string(), string()),
            attribute::KEY => format!(" {}", keyword(KEYS, rest.next().unwrap_or(0))?),
            attribute::KEY_WITH_VALUE => {
                match (keyword(KEYS, rest.next().unwrap_or(0))?, rest.next().unwrap_or(0)) {
                    ("align", bytes) => format!(" align {bytes}"),
                    (key, value) => format!(" {key}({value})"),
                }
            }
            _ => return Err(Malformed("it has an attribute of an unknown form")),
        };
    }
    Ok(text)
}
