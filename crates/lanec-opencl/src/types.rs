//! C's types, interned, with their sizes and their spelling.

use cranelift_entity::{PrimaryMap, entity_impl};
use lanec_cl_builtins::{AVC_TYPES, ClType, Element, ImageKind, Number};
use lanec_ir::{Access, AddressSpace, OpaqueType};
use lanec_source::{Interner, Symbol};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct TypeId(u32);
entity_impl!(TypeId, "type");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RecordId(u32);
entity_impl!(RecordId, "record");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SignatureId(u32);
entity_impl!(SignatureId, "signature");

/// A type with its qualifiers. An array carries the qualifiers of its elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Ty {
    pub(crate) id: TypeId,
    /// The address space. An object or a pointee always has one, and C's private space is
    /// `Function`.
    pub(crate) space: Option<AddressSpace>,
    pub(crate) is_const: bool,
    pub(crate) is_volatile: bool,
    pub(crate) is_restrict: bool,
    /// Whether its typedef has the `may_alias` attribute, so that an access may touch an object of
    /// any type.
    pub(crate) may_alias: bool,
    /// The base-2 logarithm of the alignment that `aligned` gives its typedef.
    pub(crate) alignment_log: Option<u8>,
}

impl Ty {
    pub(crate) fn unqualified(self) -> Ty {
        Ty { id: self.id, ..Ty::default() }
    }

    /// Adds the qualifiers that a part inherits from an object of type `whole`.
    pub(crate) fn within(self, whole: Ty) -> Ty {
        let is_const = self.is_const || whole.is_const;
        let is_volatile = self.is_volatile || whole.is_volatile;
        let is_restrict = self.is_restrict || whole.is_restrict;
        let may_alias = self.may_alias || whole.may_alias;
        Ty { space: whole.space, is_const, is_volatile, is_restrict, may_alias, ..self }
    }

    pub(crate) fn in_space(self, space: AddressSpace) -> Ty {
        Ty { space: Some(space), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TypeKind {
    Void,
    /// A scalar or a vector. Vectors of `bool` arise only within comparisons.
    Number(Number, u8),
    Atomic(Number),
    Pointer(Ty),
    Array(Ty, Option<u32>),
    Record(RecordId),
    Function(SignatureId),
    Block(SignatureId),
    Image(ImageKind, Access),
    Sampler,
    Opaque(OpaqueType),
    /// A pipe, with the type of its packets and whether it is read or written.
    Pipe(Ty, OpaqueType),
    NdRange,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub(crate) result: Ty,
    pub(crate) parameters: Vec<Ty>,
    pub(crate) is_variadic: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub(crate) size: u64,
    pub(crate) alignment: u32,
    /// How deeply arrays and records nest in it.
    pub(crate) depth: u32,
}

#[derive(Clone, Default)]
pub(crate) struct Record {
    pub(crate) name: Symbol,
    pub(crate) is_union: bool,
    pub(crate) may_alias: bool,
    /// Whether any field is `volatile`, at any depth.
    pub(crate) has_volatile_field: bool,
    pub(crate) fields: Vec<Field>,
    /// The index of each field that has a name.
    pub(crate) named: FxHashMap<Symbol, u32>,
    /// This is `None` until the record is defined.
    pub(crate) layout: Option<Layout>,
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    /// The name is empty for an anonymous struct or union.
    pub(crate) name: Symbol,
    pub(crate) ty: Ty,
    pub(crate) offset: u32,
    /// Its index in the IR's struct, which lacks the members of a union and those that have no
    /// size.
    pub(crate) member: Option<u32>,
}

#[derive(Clone)]
pub(crate) struct Types {
    kinds: PrimaryMap<TypeId, TypeKind>,
    kind_ids: FxHashMap<TypeKind, TypeId>,
    signature_ids: FxHashMap<Signature, SignatureId>,
    pub(crate) signatures: PrimaryMap<SignatureId, Signature>,
    pub(crate) records: PrimaryMap<RecordId, Record>,
    address_bits: u32,
}

pub(crate) const VOID: Ty = Ty {
    id: TypeId(0),
    space: None,
    is_const: false,
    is_volatile: false,
    is_restrict: false,
    may_alias: false,
    alignment_log: None,
};
pub(crate) const BOOL: Ty = scalar(Number::Bool);
pub(crate) const INT: Ty = scalar(Number::Int);
pub(crate) const UINT: Ty = scalar(Number::UInt);

pub(crate) const fn scalar(number: Number) -> Ty {
    Ty { id: TypeId(1 + number as u32), ..VOID }
}

impl Types {
    /// An estimate of the memory that a clone takes.
    pub(crate) fn bytes(&self) -> usize {
        let fields = self.records.values().map(|record| 2 * size_of_val(&*record.fields));
        3 * self.kinds.len() * size_of::<TypeKind>()
            + 6 * self.signatures.len() * size_of::<Signature>()
            + self.records.len() * size_of::<Record>()
            + fields.sum::<usize>()
    }

    pub(crate) fn new(address_bits: u32) -> Types {
        let kinds = std::iter::once(TypeKind::Void)
            .chain(Number::ALL.map(|number| TypeKind::Number(number, 1)))
            .collect();
        let (kind_ids, signature_ids, signatures, records) = Default::default();
        Types { kinds, kind_ids, signature_ids, signatures, records, address_bits }
    }

    pub(crate) fn intern(&mut self, type_kind: TypeKind) -> Ty {
        match type_kind {
            TypeKind::Void => VOID,
            TypeKind::Number(number, 1) => scalar(number),
            _ => Ty {
                id: *self.kind_ids.entry(type_kind).or_insert_with(|| self.kinds.push(type_kind)),
                ..VOID
            },
        }
    }

    pub(crate) fn signature(&mut self, signature: Signature) -> SignatureId {
        *self
            .signature_ids
            .entry(signature)
            .or_insert_with_key(|signature| self.signatures.push(signature.clone()))
    }

    pub(crate) fn kind(&self, ty: Ty) -> TypeKind {
        self.kinds[ty.id]
    }

    pub(crate) fn vector(&mut self, number: Number, components: u8) -> Ty {
        self.intern(TypeKind::Number(number, components))
    }

    pub(crate) fn pointer(&mut self, pointee: Ty) -> Ty {
        self.intern(TypeKind::Pointer(pointee))
    }

    pub(crate) fn array(&mut self, element: Ty, length: Option<u32>) -> Ty {
        let array = self.intern(TypeKind::Array(
            Ty { alignment_log: element.alignment_log, ..element.unqualified() },
            length,
        ));
        Ty { id: array.id, alignment_log: None, ..element }
    }

    /// Gives `ptrdiff_t` or `size_t`.
    pub(crate) fn address(&self, is_signed: bool) -> Ty {
        scalar(Number::integer(self.address_bits, is_signed))
    }

    pub(crate) fn numbers(&self, ty: Ty) -> Option<(Number, u8)> {
        if let TypeKind::Number(number, components) = self.kind(ty) {
            Some((number, components))
        } else {
            None
        }
    }

    pub(crate) fn as_scalar(&self, ty: Ty) -> Option<Number> {
        if let TypeKind::Number(number, 1) = self.kind(ty) { Some(number) } else { None }
    }

    pub(crate) fn is_integer(&self, ty: Ty) -> bool {
        self.as_scalar(ty).is_some_and(|number| !number.is_float())
    }

    pub(crate) fn pointee(&self, ty: Ty) -> Option<Ty> {
        if let TypeKind::Pointer(pointee) = self.kind(ty) { Some(pointee) } else { None }
    }

    /// Whether its values live in memory only.
    pub(crate) fn is_aggregate(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), TypeKind::Array(..) | TypeKind::Record(_) | TypeKind::NdRange)
    }

    /// The type of an array's element or a record's field, if there is one at `index`.
    pub(crate) fn part(&self, whole: Ty, index: u32) -> Option<Ty> {
        let part = match self.kind(whole) {
            TypeKind::Array(element, length) => {
                Some(element).filter(|_| length.is_none_or(|length| index < length))
            }
            TypeKind::Record(record) => {
                self.records[record].fields.get(index as usize).map(|field| field.ty)
            }
            _ => None,
        };
        part.map(|part| part.within(whole))
    }

    pub(crate) fn is_union(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), TypeKind::Record(record) if self.records[record].is_union)
    }

    /// Whether it or any part of it is `volatile`.
    pub(crate) fn holds_volatile(&self, ty: Ty) -> bool {
        ty.is_volatile
            || match self.kind(ty) {
                TypeKind::Array(element, _) => self.holds_volatile(element),
                TypeKind::Record(record) => self.records[record].has_volatile_field,
                _ => false,
            }
    }

    /// Gives `None` if the type is incomplete.
    pub(crate) fn layout(&self, ty: Ty) -> Option<Layout> {
        let natural = |size: u32| Layout { size: size.into(), alignment: size, depth: 0 };
        let layout = match self.kind(ty) {
            TypeKind::Void | TypeKind::Function(_) => return None,
            TypeKind::Number(number, components) => {
                natural(number.bits().div_ceil(8) * u32::from(components).next_power_of_two())
            }
            TypeKind::Atomic(number) => natural(number.bits() / 8),
            TypeKind::Array(element, length) => {
                let element = self.layout(element)?;
                Layout {
                    size: element.size.saturating_mul(length?.into()),
                    depth: element.depth + 1,
                    ..element
                }
            }
            TypeKind::Record(record) => self.records[record].layout?,
            TypeKind::NdRange => Layout {
                size: (10 * self.address_bits / 8).into(),
                ..natural(self.address_bits / 8)
            },
            _ => natural(self.address_bits / 8),
        };
        Some(Layout {
            alignment: ty.alignment_log.map_or(layout.alignment, |log| 1 << log),
            ..layout
        })
    }

    /// The alignment of a type. An array of unknown length has its element's, and any other
    /// incomplete type has 1.
    pub(crate) fn alignment(&self, ty: Ty) -> u32 {
        let sized = if let TypeKind::Array(element, None) = self.kind(ty) { element } else { ty };
        self.layout(sized).map_or(1, |layout| layout.alignment)
    }

    pub(crate) fn size(&self, ty: Ty) -> u32 {
        self.layout(ty).map_or(0, |layout| layout.size as u32)
    }

    pub(crate) fn of_builtin(&mut self, ty: ClType) -> Ty {
        let value = self.intern(match ty.element {
            Element::Void => TypeKind::Void,
            Element::Number(number) if ty.is_atomic => TypeKind::Atomic(number),
            Element::Number(number) => TypeKind::Number(number, ty.components),
            Element::Image(kind, access) => TypeKind::Image(kind, access),
            Element::Sampler => TypeKind::Sampler,
            Element::Opaque(opaque) => TypeKind::Opaque(opaque),
            Element::MemoryOrder | Element::MemoryScope => TypeKind::Number(Number::UInt, 1),
            Element::NdRange => TypeKind::NdRange,
        });
        let Some(pointer) = ty.pointer else { return value };
        self.pointer(Ty {
            is_const: pointer.is_const,
            is_volatile: pointer.is_volatile,
            ..value.in_space(pointer.space)
        })
    }

    /// Translates a type for the table of built-ins, if that can express it.
    pub(crate) fn as_builtin(&self, ty: Ty) -> Option<ClType> {
        Some(match self.kind(ty) {
            TypeKind::Void => ClType::new(Element::Void, 1),
            TypeKind::Number(number, components) => {
                ClType::new(Element::Number(number), components)
            }
            TypeKind::Atomic(number) => {
                ClType { is_atomic: true, ..ClType::new(Element::Number(number), 1) }
            }
            TypeKind::Image(kind, access) => ClType::new(Element::Image(kind, access), 1),
            TypeKind::Sampler => ClType::new(Element::Sampler, 1),
            TypeKind::Opaque(opaque) | TypeKind::Pipe(_, opaque) => {
                ClType::new(Element::Opaque(opaque), 1)
            }
            TypeKind::NdRange => ClType::new(Element::NdRange, 1),
            TypeKind::Pointer(pointee @ Ty { is_const, is_volatile, .. })
                if self.pointee(pointee).is_none() =>
            {
                let pointer = Some(lanec_cl_builtins::Pointer {
                    space: pointee.space?,
                    is_const,
                    is_volatile,
                });
                ClType { pointer, ..self.as_builtin(pointee)? }
            }
            _ => return None,
        })
    }

    pub(crate) fn spell(&self, ty: Ty, names: &Interner) -> String {
        let spell = |ty| self.spell(ty, names);
        match self.kind(ty) {
            TypeKind::Void => "void".into(),
            TypeKind::Number(number, 1) => number.name().into(),
            TypeKind::Number(number, components) => format!("{}{components}", number.name()),
            TypeKind::Atomic(number) => format!("atomic_{}", number.name()),
            TypeKind::Pointer(pointee) => {
                let words = [
                    (true, space_name(pointee.space)),
                    (pointee.is_const, "const"),
                    (pointee.is_volatile, "volatile"),
                ];
                let words: Vec<&str> =
                    words.iter().filter(|word| word.0).map(|word| word.1).collect();
                match self.pointee(pointee) {
                    Some(_) => format!("{}{} *", spell(pointee), words.join(" ")),
                    None => format!("{} {} *", words.join(" "), spell(pointee)),
                }
            }
            TypeKind::Array(element, length) => {
                format!("{}[{}]", spell(element), length.map_or(String::new(), |n| n.to_string()))
            }
            TypeKind::Record(record) => {
                let Record { name, is_union, .. } = self.records[record];
                format!("{} {}", if is_union { "union" } else { "struct" }, names.resolve(name))
                    .trim_end()
                    .into()
            }
            TypeKind::Function(_) => "function".into(),
            TypeKind::Block(_) => "block".into(),
            TypeKind::Image(kind, access) => {
                format!(
                    "{} {}_t",
                    ["read_only", "write_only", "read_write"][access as usize],
                    kind.name()
                )
            }
            TypeKind::Sampler => "sampler_t".into(),
            TypeKind::Pipe(packet, _) => format!("pipe {}", spell(packet)),
            TypeKind::NdRange => "ndrange_t".into(),
            TypeKind::Opaque(opaque) => match AVC_TYPES.iter().find(|row| row.1 == opaque) {
                Some(row) => format!("intel_sub_group_avc_{}_t", row.0),
                None => OPAQUE_NAMES
                    .iter()
                    .find(|row| row.1 == opaque)
                    .map_or("pipe", |row| row.0)
                    .into(),
            },
        }
    }
}

pub(crate) const OPAQUE_NAMES: [(&str, OpaqueType); 4] = [
    ("event_t", OpaqueType::Event),
    ("clk_event_t", OpaqueType::DeviceEvent),
    ("queue_t", OpaqueType::Queue),
    ("reserve_id_t", OpaqueType::ReserveId),
];

pub(crate) fn space_name(space: Option<AddressSpace>) -> &'static str {
    match space {
        Some(AddressSpace::Global) => "global",
        Some(AddressSpace::GlobalDevice) => "global_device",
        Some(AddressSpace::GlobalHost) => "global_host",
        Some(AddressSpace::Workgroup) => "local",
        Some(AddressSpace::Constant) => "constant",
        Some(AddressSpace::Generic) => "generic",
        _ => "private",
    }
}
