//! One function of the library: finding it, and calling it.

use lanec_ir::{Builder, MachineFeatures, Op, Operation, Type, Value};

use crate::plain::{self, Call};
use crate::row::Row;
use crate::signature::Patterns;
use crate::table::{clang, rows, rows_of_clang};
use crate::variant::{Axis, Choices, Variant, spell};
use crate::{ClType, Element, Number, Signature, SpaceNumbers, demangle, mangle};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Overload {
    pub(crate) row: u32,
    pub(crate) variant: Variant,
}

impl Overload {
    /// All of OpenCL's own.
    pub fn all() -> impl Iterator<Item = Overload> {
        Overload::of_rows(rows())
    }

    /// The others, which only a source in OpenCL C can call.
    pub fn all_of_clang() -> impl Iterator<Item = Overload> {
        Overload::of_rows(rows_of_clang())
    }

    fn of_rows(rows: impl Iterator<Item = (u32, &'static Row)>) -> impl Iterator<Item = Overload> {
        rows.flat_map(|(row, data)| {
            data.choices.variants().map(move |variant| Overload { row, variant })
        })
    }

    /// The overloads of a name, each with its signature.
    pub fn named(name: &str, address_bits: u32) -> Vec<(Overload, Signature)> {
        Overload::candidates(name, address_bits).collect()
    }

    /// Like [`Overload::named`], but with clang's functions and those of AMD's processors too.
    pub fn named_in_source(name: &str, address_bits: u32) -> Vec<(Overload, Signature)> {
        let Some(short) = name.strip_prefix("__builtin_").or(name.strip_prefix("amd_")) else {
            return Overload::named(name, address_bits);
        };
        let spelt = |name: &str| Overload::among(rows_of_clang(), name, address_bits).collect();
        let mut found: Vec<_> = spelt(name);
        if found.is_empty() {
            // `long long` is `long`.
            found = spelt(&name.replacen("ll", "l", 1));
        }
        let alias = || clang::aliased(short, address_bits).filter(|_| name.starts_with('_'));
        if found.is_empty() { alias().unwrap_or_default() } else { found }
    }

    fn candidates(name: &str, address_bits: u32) -> impl Iterator<Item = (Overload, Signature)> {
        Overload::among(rows(), name, address_bits)
    }

    fn among(
        rows: impl Iterator<Item = (u32, &'static Row)>,
        name: &str,
        address_bits: u32,
    ) -> impl Iterator<Item = (Overload, Signature)> {
        let may_match = |data: &Row| {
            data.name
                .bytes()
                .take_while(|&byte| byte != b'{')
                .zip(name.bytes())
                .all(|(a, b)| a == b)
        };
        let rows = rows.filter(move |(_, data)| may_match(data));
        let rows = rows
            .filter_map(|(row, data)| Some((row, data, data.choices.spelling(data.name, name)?)));
        rows.flat_map(move |(row, data, choices)| {
            Overload::of_row(row, data, choices, address_bits)
        })
    }

    /// Lists the overloads of a row that `choices` allows, each with its signature.
    pub(crate) fn of_row(
        row: u32,
        data: &Row,
        choices: Choices,
        address_bits: u32,
    ) -> impl Iterator<Item = (Overload, Signature)> {
        let patterns = Patterns::new(data.signature);
        choices.variants().map(move |variant| {
            (Overload { row, variant }, patterns.signature(variant, address_bits))
        })
    }

    /// The overload that a symbol names. Older producers differ in qualifiers and signs, so those
    /// may be off.
    pub fn demangled(symbol: &str, spaces: SpaceNumbers, address_bits: u32) -> Option<Overload> {
        let Some((name, parameters)) = demangle(symbol, spaces) else {
            return Overload::named(symbol, address_bits)
                .first()
                .map(|found| found.0)
                .filter(|each| !each.is_mangled());
        };
        if let Some(exact) = Overload::candidates(name, address_bits)
            .find(|each| each.1.parameters[..] == parameters)
        {
            return Some(exact.0);
        }
        let candidates = Overload::named(name, address_bits);
        let same_under = |blur: fn(ClType) -> ClType| {
            let wanted = || parameters.iter().copied().map(blur);
            candidates
                .iter()
                .find(|(_, signature)| signature.parameters.iter().copied().map(blur).eq(wanted()))
        };
        let first_sign_kept = || {
            let first = parameters.first().map(|first| first.element);
            let mut same = candidates
                .iter()
                .filter(|each| each.1.parameters.first().map(|ty| ty.element) == first);
            same.find(|each| {
                each.1
                    .parameters
                    .iter()
                    .copied()
                    .map(signless)
                    .eq(parameters.iter().copied().map(signless))
            })
        };
        let found = same_under(unqualified).or_else(first_sign_kept);
        found.or_else(|| same_under(signless)).map(|found| found.0)
    }

    /// The first overload of a name that has these IR types, and whose `T`, if an integer, has this
    /// sign.
    pub fn matching(
        builder: &mut Builder,
        name: &str,
        is_signed: bool,
        result: Type,
        arguments: &[Value],
    ) -> Option<Overload> {
        let address_bits = builder.module.address_bits();
        let mut fitting = Overload::named(name, address_bits);
        fitting.retain(|(_, signature)| {
            let given = std::iter::once(result)
                .chain(arguments.iter().map(|&each| builder.function[each].ty));
            let declared = std::iter::once(&signature.result).chain(&signature.parameters);
            declared.map(|ty| ty.ir(&mut builder.module.types, address_bits)).eq(given)
        });
        fitting.iter().map(|each| each.0).min_by_key(|each| each.number().is_signed() != is_signed)
    }

    /// Builds the overload that [`Overload::matching`] finds.
    pub fn build_matching(
        builder: &mut Builder,
        name: &str,
        is_signed: bool,
        result: Type,
        arguments: &[Value],
    ) -> Option<Value> {
        Some(
            Overload::matching(builder, name, is_signed, result, arguments)?
                .build(builder, result, arguments),
        )
    }

    /// The overload that a library instruction calls.
    pub fn of(operation: &Operation) -> Option<Overload> {
        if !matches!(operation.op, Op::Library | Op::LibraryRead | Op::LibraryEffect) {
            return None;
        }
        let row = operation.library_row();
        let variant = Variant(operation.library_variant());
        crate::table::row_at(row)?.choices.allows(variant).then_some(Overload { row, variant })
    }

    pub(crate) fn data(self) -> &'static Row {
        crate::table::row_at(self.row).expect("an overload has its row")
    }

    pub fn name(self) -> String {
        spell(self.data().name, self.variant)
    }

    pub fn signature(self, address_bits: u32) -> Signature {
        Patterns::new(self.data().signature).signature(self.variant, address_bits)
    }

    /// The scalar over which its row is generic.
    pub fn number(self) -> Number {
        self.variant.number(Axis::T)
    }

    /// The first version of OpenCL C that has it: 200 for 2.0.
    pub fn since(self) -> u32 {
        self.data().since
    }

    /// What a processor must have for it. That is nothing for a function of every target.
    pub fn machine(self) -> MachineFeatures {
        self.data().machine
    }

    /// Whether it has a side effect, so that two equal calls cannot be merged.
    pub fn has_effect(self) -> bool {
        self.data().op == Op::LibraryEffect
    }

    fn is_mangled(self) -> bool {
        let name = self.data().name;
        !name.starts_with("__") && name != "printf"
    }

    /// The symbol by which clang calls it.
    pub fn mangled(self, spaces: SpaceNumbers, address_bits: u32) -> String {
        let name = self.name();
        if self.is_mangled() {
            mangle(&name, &self.signature(address_bits).parameters, spaces)
        } else {
            name
        }
    }

    /// Calls it, by plain operations if the IR has them. The arguments and `result` are of the
    /// signature's IR types.
    pub fn build(self, builder: &mut Builder, result: Type, arguments: &[Value]) -> Value {
        plain::lower(&mut Call { builder, overload: self, result, arguments })
            .unwrap_or_else(|| self.call(builder, result, arguments))
    }

    /// Makes a library instruction even if plain operations would do. Not all of those have a form
    /// in SPIR-V.
    pub fn call(self, builder: &mut Builder, result: Type, arguments: &[Value]) -> Value {
        let operation = Operation::new(self.data().op, result)
            .with_library_row(self.row)
            .with_library_variant(self.variant.0);
        let is_float = builder.module.types.component_type(result).is_float();
        builder.instruction(
            if is_float { operation.with_flags(builder.float_freedoms) } else { operation },
            arguments,
        )
    }
}

fn unqualified(mut ty: ClType) -> ClType {
    if let Some(pointer) = &mut ty.pointer {
        (pointer.is_const, pointer.is_volatile) = (false, false);
    }
    match ty.element {
        Element::MemoryOrder | Element::MemoryScope => ClType::new(Element::Number(Number::Int), 1),
        _ => ClType { is_atomic: false, ..ty },
    }
}

fn signless(ty: ClType) -> ClType {
    let mut ty = unqualified(ty);
    if let Element::Number(number) = &mut ty.element {
        *number = Number::of(number.ir(), true).unwrap_or(*number);
    }
    ty
}
