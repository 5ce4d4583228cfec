//! The annotations from which reflection reads the members of structs.
//!
//! Each member's annotation is a list of tags, each followed by its value.

use lanec_ir::{Major, Member, NumberKind, Type, TypeData, Types};
use rustc_hash::FxHashSet;

use super::resource_types::ResourceTypes;
use crate::bindings::{Bindings, component_type};
use crate::llvm::{Constant, Md, Module, Ty};

/// This starts the list of structs, where another tag starts that of functions.
pub(crate) const STRUCTS_TAG: u32 = 0;

pub(crate) const MATRIX_TAG: u32 = 2;
pub(crate) const OFFSET_TAG: u32 = 3;
pub(crate) const NAME_TAG: u32 = 6;
pub(crate) const COMPONENT_TAG: u32 = 7;
pub(crate) const USED_TAG: u32 = 9;
pub(crate) const BIT_FIELDS_TAG: u32 = 11;
pub(crate) const BIT_WIDTH_TAG: u32 = 12;
pub(crate) const VECTOR_SIZE_TAG: u32 = 13;

pub(crate) const ROW_MAJOR: u32 = 1;
const COLUMN_MAJOR: u32 = 2;

pub(super) fn describe(
    code: &mut Module,
    types: &Types,
    bindings: &Bindings,
    made: &ResourceTypes,
) {
    if made.structs.is_empty() {
        return;
    }
    let (mut operands, mut seen) = (vec![code.md_i32(STRUCTS_TAG)], FxHashSet::default());
    for described in made.structs.iter().filter(|described| seen.insert(described.ty)) {
        let buffer = described.buffer.map(|position| &bindings.resources[position]);
        let mut fields = vec![code.md_i32(described.size)];
        for member in &described.members {
            let end = member.offset.saturating_add(types.extent(member.ty) as u32);
            let is_used = buffer.is_some_and(|buffer| buffer.reads(member.offset, end));
            fields.push(annotate_member(code, types, member, is_used));
        }
        let specimen = code.constant(described.ty, Constant::Undefined);
        operands.extend([code.md_value(specimen), code.md_node(fields)]);
    }
    let structs = code.md_node(operands);
    code.name_metadata("dx.typeAnnotations", vec![structs]);
}

fn annotate_member(code: &mut Module, types: &Types, member: &Member, is_used: bool) -> Md {
    let name = match &types[member.ty] {
        // A base is a member that is named as its type.
        TypeData::Struct(base) if member.name.is_empty() => base.name.split('<').next(),
        _ => member.bit_fields.is_empty().then_some(&*member.name),
    };
    let mut tagged = vec![(NAME_TAG, code.md_string(name.unwrap_or_default()))];
    let mut innermost = member.ty;
    while let TypeData::Array(array) = types[innermost] {
        innermost = array.element;
        let (vectors, components) = (array.length.unwrap_or(1), types.components(innermost));
        tagged.extend(array.matrix.map(|order| match order {
            Major::Row => (MATRIX_TAG, code.md_i32s([vectors, components, ROW_MAJOR])),
            Major::Column => (MATRIX_TAG, code.md_i32s([components, vectors, COLUMN_MAJOR])),
        }));
    }
    tagged.push((OFFSET_TAG, code.md_i32(member.offset)));
    if !types.is_aggregate(innermost) {
        let scalar = match types.component_type(innermost) {
            Type::F32 if member.is_relaxed_precision => Type::F16,
            Type::I32 if member.is_relaxed_precision => Type::I16,
            stored => stored,
        };
        let component = component_type(scalar, member.kind.unwrap_or(NumberKind::Unsigned), None);
        tagged.push((COMPONENT_TAG, code.md_i32(component)));
    }
    if is_used {
        tagged.push((USED_TAG, code.md_number(Ty::I1, true)));
    }
    if !member.bit_fields.is_empty() {
        let fields = member.bit_fields.iter().map(|(name, width)| {
            let (name, width) = (code.md_string(name), code.md_i32((*width).into()));
            code.md_tagged([(NAME_TAG, name), (BIT_WIDTH_TAG, width)])
        });
        let fields: Vec<Md> = fields.collect();
        tagged.push((BIT_FIELDS_TAG, code.md_node(fields)));
    }
    code.md_tagged(tagged)
}
