//! Itanium's name mangling, as clang applies it to OpenCL's types.
//!
//! Each compound type is numbered when it is first spelt, from the inside out, and is `S_`, `S0_`,
//! ... afterwards.

use std::fmt::Write;

use lanec_ir::{Access, AddressSpace, OpaqueType};

use crate::{AVC_TYPES, ClType, Element, ImageKind, Number, Pointer};

const NUMBER_CODES: [&str; 12] = ["c", "h", "s", "t", "i", "j", "l", "m", "Dh", "f", "d", "b"];
const ACCESS_SUFFIXES: [(Access, &str); 3] =
    [(Access::Read, "_ro"), (Access::Write, "_wo"), (Access::ReadWrite, "_rw")];
const NAMED_TYPES: [(Element, &str); 10] = [
    (Element::Sampler, "ocl_sampler"),
    (Element::Opaque(OpaqueType::Event), "ocl_event"),
    (Element::Opaque(OpaqueType::DeviceEvent), "ocl_clkevent"),
    (Element::Opaque(OpaqueType::Queue), "ocl_queue"),
    (Element::Opaque(OpaqueType::ReserveId), "ocl_reserveid"),
    (Element::Opaque(OpaqueType::ReadPipe), "ocl_pipe"),
    (Element::Opaque(OpaqueType::WritePipe), "ocl_pipe"),
    (Element::MemoryOrder, "memory_order"),
    (Element::MemoryScope, "memory_scope"),
    (Element::NdRange, "ndrange_t"),
];

/// How a target of LLVM numbers address spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SpaceNumbers {
    Spir,
    Amdgpu,
}

impl SpaceNumbers {
    fn table(self) -> &'static [(AddressSpace, u32)] {
        use AddressSpace::*;
        match self {
            SpaceNumbers::Spir => &[
                (Function, 0),
                (Global, 1),
                (Constant, 2),
                (Workgroup, 3),
                (Generic, 4),
                (GlobalDevice, 5),
                (GlobalHost, 6),
            ],
            SpaceNumbers::Amdgpu => &[
                (Generic, 0),
                (Global, 1),
                (Workgroup, 3),
                (Constant, 4),
                (Function, 5),
                (GlobalDevice, 1),
                (GlobalHost, 1),
            ],
        }
    }

    pub fn number(self, space: AddressSpace) -> Option<u32> {
        self.table().iter().find(|row| row.0 == space).map(|row| row.1)
    }

    pub fn space(self, number: u32) -> Option<AddressSpace> {
        self.table().iter().find(|row| row.1 == number).map(|row| row.0)
    }
}

pub fn mangle(name: &str, parameters: &[ClType], spaces: SpaceNumbers) -> String {
    let mut symbol =
        format!("_Z{}{name}{}", name.len(), if parameters.is_empty() { "v" } else { "" });
    let mut seen = Vec::new();
    for &parameter in parameters {
        write_layers(&mut symbol, &layers(parameter, spaces), &mut seen);
    }
    symbol
}

/// The spelling of each level of a type from the outside in, with whether that level gets a number.
fn layers(ty: ClType, spaces: SpaceNumbers) -> Vec<(String, bool)> {
    let mut layers = Vec::new();
    if let Some(pointer) = ty.pointer {
        let space = spaces.number(pointer.space).filter(|&number| number != 0);
        let space = space.map_or(String::new(), |number| format!("U3AS{number}"));
        let qualifiers = [(pointer.is_volatile, "V"), (pointer.is_const, "K")]
            .map(|(is, code)| if is { code } else { "" });
        layers.extend([("P".into(), true), (space + &qualifiers.concat(), true)]);
    }
    layers.extend(ty.is_atomic.then(|| ("U7_Atomic".into(), true)));
    layers.extend((ty.components > 1).then(|| (format!("Dv{}_", ty.components), true)));
    layers.push(match ty.element {
        Element::Void => ("v".into(), false),
        Element::Number(number) => (NUMBER_CODES[number as usize].into(), false),
        element => {
            let name = named_types()
                .find(|named| named.0 == element)
                .map(|named| named.1)
                .unwrap_or_default();
            (format!("{}{name}", name.len()), true)
        }
    });
    layers
}

fn write_layers(
    symbol: &mut String,
    layers: &[(String, bool)],
    seen: &mut Vec<Vec<(String, bool)>>,
) {
    let Some(((text, is_numbered), inner)) = layers.split_first() else { return };
    match seen.iter().position(|earlier| earlier == layers) {
        Some(index) => {
            _ = write!(symbol, "S{}_", index.checked_sub(1).map_or(String::new(), base_36))
        }
        None => {
            symbol.push_str(text);
            write_layers(symbol, inner, seen);
            seen.extend(is_numbered.then(|| layers.to_vec()));
        }
    }
}

fn base_36(number: usize) -> String {
    let mut digits = if number < 36 { String::new() } else { base_36(number / 36) };
    digits.push(b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[number % 36].into());
    digits
}

fn named_types() -> impl Iterator<Item = (Element, String)> {
    let images = ImageKind::all().flat_map(|kind| {
        ACCESS_SUFFIXES.map(|(access, suffix)| {
            (Element::Image(kind, access), format!("ocl_{}{suffix}", kind.name()))
        })
    });
    let avc = AVC_TYPES
        .iter()
        .map(|&(name, ty, _)| (Element::Opaque(ty), format!("ocl_intel_sub_group_avc_{name}_t")));
    NAMED_TYPES.iter().map(|&(element, name)| (element, name.to_owned())).chain(images).chain(avc)
}

/// The name and the parameters in a symbol. A named type that OpenCL lacks is read as `void`.
pub fn demangle(symbol: &str, spaces: SpaceNumbers) -> Option<(&str, Vec<ClType>)> {
    let mut reader = Demangler { rest: symbol.strip_prefix("_Z")?, spaces, seen: Vec::new() };
    let name = reader.source_name()?;
    let mut parameters = Vec::new();
    while !(matches!(reader.rest, "" | "z") || reader.rest == "v" && parameters.is_empty()) {
        parameters.push(reader.ty(0)?.0);
    }
    Some((name, parameters))
}

/// A type, and the qualifiers that a pointer to it would have.
type Qualified = (ClType, Option<Pointer>);

struct Demangler<'a> {
    rest: &'a str,
    spaces: SpaceNumbers,
    seen: Vec<Qualified>,
}

impl<'a> Demangler<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn number(&mut self) -> Option<usize> {
        let digits;
        (digits, self.rest) =
            self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        digits.parse().ok()
    }

    fn source_name(&mut self) -> Option<&'a str> {
        let (length, name);
        length = self.number()?;
        (name, self.rest) = self.rest.split_at_checked(length)?;
        Some(name)
    }

    fn ty(&mut self, depth: u32) -> Option<Qualified> {
        let unqualified =
            Pointer { space: self.spaces.space(0)?, is_const: false, is_volatile: false };
        let inner = |this: &mut Self| this.ty(depth + 1);
        let numbered = if depth > 8 {
            return None;
        } else if self.eat("S") {
            let digits;
            (digits, self.rest) = self.rest.split_once('_')?;
            let index = if digits.is_empty() {
                0
            } else {
                usize::from(u16::from_str_radix(digits, 36).ok()?) + 1
            };
            return self.seen.get(index).copied();
        } else if self.eat("P") {
            let (pointee, qualifiers) = inner(self)?;
            // clang numbers the pointee's address space even where it spells none.
            self.seen.extend(qualifiers.is_none().then_some((pointee, Some(unqualified))));
            let pointee =
                if pointee.pointer.is_some() { ClType::new(Element::Void, 1) } else { pointee };
            (ClType { pointer: Some(qualifiers.unwrap_or(unqualified)), ..pointee }, None)
        } else if self.eat("U7_Atomic") {
            (ClType { is_atomic: true, ..inner(self)?.0 }, None)
        } else if self.eat("Dv") {
            let components = u8::try_from(self.number()?).ok().filter(|_| self.eat("_"))?;
            (ClType { components, ..inner(self)?.0 }, None)
        } else if self.rest.starts_with(['U', 'r', 'V', 'K']) {
            let qualifiers = self.qualifiers(unqualified)?;
            (inner(self)?.0, Some(qualifiers))
        } else if self.rest.starts_with(|first: char| first.is_ascii_digit()) {
            (ClType::new(named_element(self.source_name()?), 1), None)
        } else {
            return Some((ClType::new(self.builtin_type()?, 1), None));
        };
        self.seen.push(numbered);
        Some(numbered)
    }

    fn qualifiers(&mut self, mut pointer: Pointer) -> Option<Pointer> {
        loop {
            if self.rest.starts_with("U7_Atomic") {
                return Some(pointer);
            } else if self.eat("U") {
                pointer.space =
                    self.spaces.space(self.source_name()?.strip_prefix("AS")?.parse().ok()?)?;
            } else if self.eat("V") {
                pointer.is_volatile = true;
            } else if self.eat("K") {
                pointer.is_const = true;
            } else if !self.eat("r") {
                return Some(pointer);
            }
        }
    }

    fn builtin_type(&mut self) -> Option<Element> {
        let others = [
            ("a", Number::Char),
            ("x", Number::Long),
            ("y", Number::ULong),
            ("DF16_", Number::Half),
        ];
        match NUMBER_CODES
            .into_iter()
            .zip(Number::ALL)
            .chain(others)
            .find(|(code, _)| self.eat(code))
        {
            Some((_, number)) => Some(Element::Number(number)),
            None => self.eat("v").then_some(Element::Void),
        }
    }
}

/// SPIR 1.2 wrote image types without underscores or access, so its images are taken as read-only.
fn named_element(name: &str) -> Element {
    if let Some(named) = NAMED_TYPES.iter().find(|named| named.1 == name) {
        return named.0;
    }
    let name = name.strip_prefix("ocl_").unwrap_or_default();
    if let Some(name) =
        name.strip_prefix("intel_sub_group_avc_").and_then(|name| name.strip_suffix("_t"))
    {
        return AVC_TYPES
            .iter()
            .find(|row| row.0 == name)
            .map_or(Element::Void, |row| Element::Opaque(row.1));
    }
    let suffixed = ACCESS_SUFFIXES
        .iter()
        .find_map(|&(access, suffix)| Some((name.strip_suffix(suffix)?, access)));
    let (name, access) = suffixed.unwrap_or((name, Access::Read));
    let is_named = |kind: &ImageKind| {
        kind.name()
            .bytes()
            .filter(|&byte| byte != b'_')
            .eq(name.bytes().filter(|&byte| byte != b'_'))
    };
    ImageKind::all().find(is_named).map_or(Element::Void, |kind| Element::Image(kind, access))
}
