//! The root-signature language: a list of clauses such as `CBV(b0, space = 1)`, in which case does
//! not matter.

use lanec_ir::RegisterClass;

use super::names::*;
use super::{Contents, Parameter, Range, RootSignature, VISIBLE_TO_ALL};
use crate::RootSignatureVersion;
use crate::bindings::UNBOUNDED;

type Result<T> = std::result::Result<T, String>;

/// The names are in the order of the variants of `RegisterClass`.
const VIEWS: [&str; 4] = ["SRV", "UAV", "CBV", "Sampler"];
const FIRST_RESERVED_SPACE: u32 = 0xffff_fff0;

pub(super) fn parse(text: &str, version: RootSignatureVersion) -> Result<RootSignature> {
    let mut signature = RootSignature { version, flags: 0, parameters: Vec::new() };
    let mut has_flags = false;
    for item in split(text)? {
        let mut clause = Clause::new(item, version)?;
        let contents = if clause.is("RootFlags") {
            if std::mem::replace(&mut has_flags, true) {
                return Err("`RootFlags` is given twice".into());
            }
            signature.flags = flags(clause.plain.pop().unwrap_or("0"), ROOT_FLAGS)?;
            clause.finish()?;
            continue;
        } else if clause.is("DescriptorTable") {
            Contents::Table(clause.table()?)
        } else if clause.is("RootConstants") {
            let count = clause
                .take("num32BitConstants", number)?
                .ok_or("`RootConstants` needs `num32BitConstants`")?;
            Contents::Constants(clause.range(RegisterClass::ConstantBuffer)?, count)
        } else if clause.is("StaticSampler") {
            Contents::StaticSampler(clause.range(RegisterClass::Sampler)?, clause.sampler_state()?)
        } else if let Some(class) = clause.view().filter(|&class| class != RegisterClass::Sampler) {
            Contents::Descriptor(Range { flags: clause.flags(DATA_FLAGS)?, ..clause.range(class)? })
        } else {
            return Err(format!("`{}` is not a root parameter", clause.name));
        };
        let visibility =
            clause.take("visibility", |text| word(text, VISIBILITIES))?.unwrap_or(VISIBLE_TO_ALL);
        clause.finish()?;
        signature.parameters.push(Parameter { contents, visibility });
    }
    Ok(signature)
}

/// Splits a list at the commas outside parentheses. The list may end in a comma.
fn split(text: &str) -> Result<Vec<&str>> {
    let (mut depth, mut start) = (0_i64, 0);
    let mut items = Vec::with_capacity(8);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'(' => depth += 1,
            b')' => depth -= 1,
            b',' if depth == 0 => {
                items.push(text[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    items.push(text[start..].trim());
    items.pop_if(|last| last.is_empty());
    if depth == 0 { Ok(items) } else { Err("the parentheses do not match".into()) }
}

fn number(text: &str) -> Result<u32> {
    text.parse().map_err(|_| format!("`{text}` is not a whole number"))
}

fn float(text: &str) -> Result<u32> {
    let number =
        text.trim_end_matches(['f', 'F']).parse::<f32>().ok().filter(|number| number.is_finite());
    number.map(f32::to_bits).ok_or_else(|| format!("`{text}` is not a number"))
}

fn number_or(text: &str, endless: &str) -> Result<u32> {
    if text.eq_ignore_ascii_case(endless) { Ok(UNBOUNDED) } else { number(text) }
}

fn word(text: &str, words: Words) -> Result<u32> {
    let known = words.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
    known
        .map(|&(_, value)| value)
        .ok_or_else(|| format!("`{text}` is not a value like `{}`", words[0].0))
}

fn flags(text: &str, words: Words) -> Result<u32> {
    if text == "0" {
        Ok(0)
    } else {
        text.split('|').try_fold(0, |all, flag| Ok(all | word(flag.trim(), words)?))
    }
}

fn filter(text: &str) -> Result<u32> {
    let text = text.to_ascii_uppercase();
    let value = REDUCTIONS
        .iter()
        .find_map(|(prefix, base)| Some(base + word(text.strip_prefix(prefix)?, FILTERS).ok()?));
    value.ok_or_else(|| format!("`{text}` is not a filter"))
}

/// A name and its arguments, which are taken out as they are understood.
struct Clause<'t> {
    name: &'t str,
    plain: Vec<&'t str>,
    named: Vec<(&'t str, &'t str)>,
    version: RootSignatureVersion,
}

impl<'t> Clause<'t> {
    fn new(text: &'t str, version: RootSignatureVersion) -> Result<Self> {
        let parts = text.strip_suffix(')').and_then(|text| text.split_once('('));
        let (name, arguments) =
            parts.ok_or_else(|| format!("`{text}` is not a name with arguments in parentheses"))?;
        let mut clause =
            Clause { name: name.trim(), plain: Vec::new(), named: Vec::new(), version };
        for argument in split(arguments)? {
            match argument.split_once('=').filter(|(name, _)| !name.contains('(')) {
                Some((name, value)) => clause.named.push((name.trim(), value.trim())),
                None => clause.plain.push(argument),
            }
        }
        Ok(clause)
    }

    fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    fn view(&self) -> Option<RegisterClass> {
        VIEWS.iter().position(|view| self.is(view)).map(|class| RegisterClass::ALL[class])
    }

    fn take(&mut self, name: &str, parse: impl FnOnce(&str) -> Result<u32>) -> Result<Option<u32>> {
        let position = self.named.iter().position(|(given, _)| given.eq_ignore_ascii_case(name));
        position.map(|position| parse(self.named.remove(position).1)).transpose()
    }

    fn finish(self) -> Result<()> {
        match self.plain.first().or(self.named.first().map(|(name, _)| name)) {
            Some(extra) => {
                Err(format!("`{}` does not take `{extra}`, or takes it only once", self.name))
            }
            None => Ok(()),
        }
    }

    fn range(&mut self, class: RegisterClass) -> Result<Range> {
        let register = self.plain.pop().unwrap_or_default().to_ascii_lowercase();
        let register = register.strip_prefix(class.letter()).and_then(|index| index.parse().ok());
        let register = register.ok_or_else(|| {
            format!("`{}` needs a register such as `{}0`", self.name, class.letter())
        })?;
        match self.take("space", number)?.unwrap_or(0) {
            space @ FIRST_RESERVED_SPACE.. => Err(format!("space {space} is reserved")),
            space => Ok(Range { class, register, space, count: 1, flags: 0, offset: UNBOUNDED }),
        }
    }

    fn flags(&mut self, allowed: u32) -> Result<u32> {
        let Some(flags) = self.take("flags", |text| flags(text, RANGE_FLAGS))? else {
            return Ok(0);
        };
        let exclusive = [DATA_FLAGS, DESCRIPTOR_FLAGS, DATA_STATIC | DESCRIPTORS_VOLATILE];
        if self.version == RootSignatureVersion::V1_0 {
            Err("`flags` needs version 1.1".into())
        } else if flags & !allowed != 0
            || exclusive.iter().any(|group| (flags & group).count_ones() > 1)
        {
            Err(format!("`{}` cannot have these `flags`", self.name))
        } else {
            Ok(flags)
        }
    }

    fn table(&mut self) -> Result<Vec<Range>> {
        let mut ranges = Vec::<Range>::new();
        let mut end = 0_u64;
        for text in std::mem::take(&mut self.plain) {
            let mut clause = Clause::new(text, self.version)?;
            let class =
                clause.view().ok_or_else(|| format!("a table cannot hold `{}`", clause.name))?;
            let is_sampler = class == RegisterClass::Sampler;
            let offset =
                clause.take("offset", |text| number_or(text, "DESCRIPTOR_RANGE_OFFSET_APPEND"))?;
            let range = Range {
                count: clause
                    .take("numDescriptors", |text| number_or(text, "unbounded"))?
                    .unwrap_or(1),
                offset: offset.unwrap_or(UNBOUNDED),
                flags: clause.flags(if is_sampler { DESCRIPTORS_VOLATILE } else { u32::MAX })?,
                ..clause.range(class)?
            };
            clause.finish()?;
            let start = if range.offset == UNBOUNDED { end } else { range.offset.into() };
            if start >= UNBOUNDED.into() {
                return Err("a range after an unbounded one needs an `offset`".into());
            }
            end = start + u64::from(range.count);
            if range.count == 0 {
                return Err("`numDescriptors` cannot be 0".into());
            }
            if ranges
                .first()
                .is_some_and(|first| (first.class == RegisterClass::Sampler) != is_sampler)
            {
                return Err("a table cannot mix samplers with other resources".into());
            }
            ranges.push(range);
        }
        Ok(ranges)
    }

    /// Reads a static sampler. By default it is anisotropic, wraps, compares by less or equal, has
    /// a white border, and reaches every mip level.
    fn sampler_state(&mut self) -> Result<[u32; 10]> {
        let address = |text: &str| word(text, ADDRESS_MODES);
        let state = [
            self.take("filter", filter)?.unwrap_or(0x55),
            self.take("addressU", address)?.unwrap_or(1),
            self.take("addressV", address)?.unwrap_or(1),
            self.take("addressW", address)?.unwrap_or(1),
            self.take("mipLODBias", float)?.unwrap_or(0),
            self.take("maxAnisotropy", number)?.unwrap_or(16),
            self.take("comparisonFunc", |text| word(text, COMPARISONS))?.unwrap_or(4),
            self.take("borderColor", |text| word(text, BORDER_COLOURS))?.unwrap_or(2),
            self.take("minLOD", float)?.unwrap_or(0),
            self.take("maxLOD", float)?.unwrap_or(f32::MAX.to_bits()),
        ];
        match state {
            [_, _, _, _, bias, ..] if !(-16.0..=15.99).contains(&f32::from_bits(bias)) => {
                Err("`mipLODBias` must lie between -16 and 15.99".into())
            }
            [_, _, _, _, _, anisotropy, ..] if anisotropy > 16 => {
                Err("`maxAnisotropy` is at most 16".into())
            }
            _ => Ok(state),
        }
    }
}
