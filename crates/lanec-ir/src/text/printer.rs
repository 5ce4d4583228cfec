//! The output buffer of the text form, and the names that it gives.

use std::fmt::{Display, Write};

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::Text;
use crate::{FunctionId, Global, Module, Type, TypeData};

pub(crate) struct Printer<'m> {
    pub(super) module: &'m Module,
    pub(super) text: String,
    pub(super) global_names: PrimaryMap<Global, String>,
    pub(super) function_names: PrimaryMap<FunctionId, String>,
    pub(super) struct_numbers: FxHashMap<Type, usize>,
}

impl<'m> Printer<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        let mut uses = FxHashMap::<&str, u32>::default();
        let mut unique = |name: &'m String| {
            let is_plain = !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let spelling = if is_plain { name.clone() } else { format!("{name:?}") };
            match uses.entry(name).and_modify(|count| *count += 1).or_default() {
                0 => format!("@{spelling}"),
                count => format!("@{spelling}#{count}"),
            }
        };
        let global_names = module.globals.values().map(|global| unique(&global.name)).collect();
        let function_names =
            module.functions.values().map(|function| unique(&function.name)).collect();
        let structs = module.types.iter().filter(|(_, data)| matches!(data, TypeData::Struct(_)));
        let struct_numbers = structs.enumerate().map(|(number, (ty, _))| (ty, number)).collect();
        Printer { module, text: String::new(), global_names, function_names, struct_numbers }
    }

    pub(crate) fn write(&mut self, text: impl Display) -> &mut Self {
        write!(self.text, "{text}").expect("a string takes any text");
        self
    }

    pub(super) fn print(&mut self, item: &impl Text) -> &mut Self {
        item.print(self);
        self
    }

    pub(super) fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            self.write(if index == 0 { "" } else { ", " });
            each(self, item);
        }
        self
    }
}
