//! The axes along which the overloads of one row differ, and how a row's name spells them.

use lanec_ir::{Access, AddressSpace};

use crate::{ImageKind, Number};

/// One way in which overloads differ, with up to sixteen choices. Axes that never occur in the same
/// row share a number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Axis(pub(crate) usize);

impl Axis {
    pub(crate) const T: Axis = Axis(0);
    pub(crate) const U: Axis = Axis(1);
    pub(crate) const N: Axis = Axis(2);
    pub(crate) const M: Axis = Axis(3);
    pub(crate) const SECOND_SPACE: Axis = Axis(3);
    pub(crate) const SPACE: Axis = Axis(4);
    pub(crate) const IMAGE: Axis = Axis(5);
    pub(crate) const ACCESS: Axis = Axis(6);
    pub(crate) const SATURATION: Axis = Axis(6);
    pub(crate) const GROUP: Axis = Axis(6);
    /// Which of motion estimation's four kinds of payload and result.
    pub(crate) const STAGE: Axis = Axis(6);
    pub(crate) const ROUNDING: Axis = Axis(7);
    pub(crate) const SCAN: Axis = Axis(7);
    /// How many of the optional parameters are there.
    pub(crate) const OPTIONAL: Axis = Axis(7);
}

pub(crate) const COMPONENT_COUNTS: [u8; 6] = [1, 2, 3, 4, 8, 16];
const SPACES: [AddressSpace; 5] = [
    AddressSpace::Global,
    AddressSpace::Workgroup,
    AddressSpace::Function,
    AddressSpace::Constant,
    AddressSpace::Generic,
];

/// The rounding modes. After the default, they are in SPIR-V's order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rounding {
    #[default]
    Default,
    ToEven,
    ToZero,
    Up,
    Down,
}

impl Rounding {
    /// Finds a rounding mode by SPIR-V's number for it.
    pub fn of_mode(mode: u32) -> Option<Rounding> {
        [Rounding::ToEven, Rounding::ToZero, Rounding::Up, Rounding::Down]
            .get(mode as usize)
            .copied()
    }
}

/// A choice on each axis, four bits each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Variant(pub(crate) u32);

impl Variant {
    pub(crate) fn get(self, axis: Axis) -> usize {
        (self.0 >> (4 * axis.0) & 15) as usize
    }

    pub(crate) fn with(self, axis: Axis, choice: usize) -> Variant {
        Variant(self.0 & !(15 << (4 * axis.0)) | (choice as u32) << (4 * axis.0))
    }

    pub(crate) fn number(self, axis: Axis) -> Number {
        Number::ALL[self.get(axis)]
    }

    pub(crate) fn components(self, axis: Axis) -> u8 {
        COMPONENT_COUNTS[self.get(axis)]
    }

    pub(crate) fn space(self, axis: Axis) -> AddressSpace {
        SPACES[self.get(axis)]
    }

    pub(crate) fn image(self) -> (ImageKind, Access) {
        (ImageKind(self.get(Axis::IMAGE) as u8), Access::ALL[self.get(Axis::ACCESS)])
    }

    pub(crate) fn rounding(self) -> Rounding {
        use Rounding::*;
        [Default, ToEven, ToZero, Up, Down][self.get(Axis::ROUNDING)]
    }
}

/// For each axis, a bit for each choice that is allowed.
#[derive(Clone, Copy)]
pub(crate) struct Choices(pub(crate) [u16; 8]);

impl Choices {
    pub(crate) fn allows(&self, variant: Variant) -> bool {
        (0..8).all(|axis| self.0[axis] >> variant.get(Axis(axis)) & 1 == 1)
    }

    pub(crate) fn variants(self) -> impl Iterator<Item = Variant> {
        let least = move |axis: usize| self.0[axis].trailing_zeros() as usize;
        let first =
            (0..8).fold(Variant::default(), |variant, axis| variant.with(Axis(axis), least(axis)));
        std::iter::successors(Some(first), move |&(mut variant)| {
            for axis in 0..8 {
                let later = u32::from(self.0[axis]) & !1 << variant.get(Axis(axis));
                if later != 0 {
                    return Some(variant.with(Axis(axis), later.trailing_zeros() as usize));
                }
                variant = variant.with(Axis(axis), least(axis));
            }
            None
        })
    }

    /// Narrows the choices to those for which `template` spells `name`.
    pub(crate) fn spelling(self, template: &str, name: &str) -> Option<Choices> {
        let Some((text, (axis, spellings), rest)) = split_at_placeholder(template) else {
            return (template == name).then_some(self);
        };
        let name = name.strip_prefix(text)?;
        spellings.iter().find_map(|spelling| {
            let same = (0..16).filter(|&choice| spellings.get(choice) == Some(spelling));
            let mut narrowed = self;
            narrowed.0[axis.0] &= same.fold(0, |mask, choice| mask | 1 << choice);
            narrowed
                .spelling(rest, name.strip_prefix(spelling).filter(|_| narrowed.0[axis.0] != 0)?)
        })
    }
}

pub(crate) fn spell(mut template: &str, variant: Variant) -> String {
    let mut name = String::new();
    while let Some((text, (axis, spellings), rest)) = split_at_placeholder(template) {
        name.extend([text, spellings[variant.get(axis)]]);
        template = rest;
    }
    name + template
}

type Placeholder = (Axis, &'static [&'static str]);

fn split_at_placeholder(template: &str) -> Option<(&str, Placeholder, &str)> {
    let (text, rest) = template.split_once('{')?;
    let (name, rest) = rest.split_once('}')?;
    let placeholder: Placeholder = match name {
        "U" => (Axis::U, &Number::NAMES),
        "n" => (Axis::N, &["", "2", "3", "4", "8", "16"]),
        "texel" => (Axis::T, &["?", "?", "?", "?", "i", "ui", "?", "?", "h", "f"]),
        "width" => (Axis::T, &["?", "_uc", "?", "_us", "?", "_ui", "?", "_ul"]),
        "long" => (Axis::T, &["?", "?", "?", "s", "", "", "l", "l"]),
        "bits" => (Axis::T, &["?", "8", "?", "16", "?", "32", "?", "64"]),
        "sign" => (Axis::T, &["?", "?", "?", "?", "s", "u", "s", "u"]),
        "float" => (Axis::T, &["?", "?", "?", "?", "?", "?", "?", "?", "h", "f", ""]),
        "axis" => (Axis::OPTIONAL, &["x", "y", "z"]),
        "sat" => (Axis::SATURATION, &["", "_sat"]),
        "round" => (Axis::ROUNDING, &["", "_rte", "_rtz", "_rtp", "_rtn"]),
        "group" => (Axis::GROUP, &["work_group", "sub_group", "intel_sub_group"]),
        "scan" => (Axis::SCAN, &["reduce", "scan_inclusive", "scan_exclusive"]),
        "count" => (Axis::SCAN, &["bit_count", "inclusive_scan", "exclusive_scan"]),
        "explicit" => (Axis::OPTIONAL, &["", "_explicit", "_explicit"]),
        "atom" => (Axis::U, &["atomic", "atom"]),
        "stage" => (Axis::STAGE, &["mce", "ime", "ref", "sic"]),
        _ => unreachable!("the table has no placeholder `{name}`"),
    };
    Some((text, placeholder, rest))
}
