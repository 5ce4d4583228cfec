//! HLSL's keywords, beyond those of the shared grammar.

use crate::ast::{Modifiers, RecordKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Modifier(Modifiers),
    /// A modifier only before a type, and otherwise a name like any other.
    ContextualModifier(Modifiers),
    Record(RecordKind),
    Buffer {
        is_tbuffer: bool,
    },
    Bool(bool),
    AccessLabel,
    Auto,
    Decltype,
    Discard,
    Enum,
    Namespace,
    Operator,
    SamplerState,
    StaticAssert,
    StaticCast,
    Technique,
    Template,
    This,
    Typedef,
    Typename,
    Unsigned,
    Using,
    Void,
    /// A keyword of C++ that HLSL reserves and gives no meaning.
    Unused,
}

impl Word {
    pub(super) fn is_reserved(self) -> bool {
        !matches!(
            self,
            Word::ContextualModifier(_) | Word::Decltype | Word::StaticAssert | Word::Technique
        )
    }

    /// Whether it always opens a type.
    pub(super) fn opens_type(self) -> bool {
        use Word::*;
        matches!(self, Modifier(_) | Record(_) | Auto | Enum | Typename | Unsigned | Void)
    }
}

pub(super) const WORDS: [(&str, Word); 78] = [
    ("const", Word::Modifier(Modifiers::CONST)),
    ("constexpr", Word::Modifier(Modifiers::CONSTEXPR)),
    ("explicit", Word::Modifier(Modifiers::EXPLICIT)),
    ("static", Word::Modifier(Modifiers::STATIC)),
    ("extern", Word::Modifier(Modifiers::EXTERN)),
    ("uniform", Word::Modifier(Modifiers::UNIFORM)),
    ("groupshared", Word::Modifier(Modifiers::GROUPSHARED)),
    ("volatile", Word::Modifier(Modifiers::VOLATILE)),
    ("inline", Word::Modifier(Modifiers::INLINE)),
    ("in", Word::Modifier(Modifiers::IN)),
    ("out", Word::Modifier(Modifiers::OUT)),
    ("inout", Word::Modifier(Modifiers::INOUT)),
    ("row_major", Word::Modifier(Modifiers::ROW_MAJOR)),
    ("column_major", Word::Modifier(Modifiers::COLUMN_MAJOR)),
    ("snorm", Word::Modifier(Modifiers::SNORM)),
    ("unorm", Word::Modifier(Modifiers::UNORM)),
    ("nointerpolation", Word::Modifier(Modifiers::NO_INTERPOLATION)),
    ("noperspective", Word::Modifier(Modifiers::NO_PERSPECTIVE)),
    ("shared", Word::ContextualModifier(Modifiers::SHARED)),
    ("export", Word::ContextualModifier(Modifiers::EXPORT)),
    ("precise", Word::ContextualModifier(Modifiers::PRECISE)),
    ("globallycoherent", Word::ContextualModifier(Modifiers::GLOBALLY_COHERENT)),
    ("reordercoherent", Word::ContextualModifier(Modifiers::REORDER_COHERENT)),
    ("linear", Word::ContextualModifier(Modifiers::LINEAR)),
    ("centroid", Word::ContextualModifier(Modifiers::CENTROID)),
    ("sample", Word::ContextualModifier(Modifiers::SAMPLE)),
    ("center", Word::ContextualModifier(Modifiers::CENTER)),
    ("point", Word::ContextualModifier(Modifiers::POINT)),
    ("line", Word::ContextualModifier(Modifiers::LINE)),
    ("triangle", Word::ContextualModifier(Modifiers::TRIANGLE)),
    ("lineadj", Word::ContextualModifier(Modifiers::LINE_ADJ)),
    ("triangleadj", Word::ContextualModifier(Modifiers::TRIANGLE_ADJ)),
    ("vertices", Word::ContextualModifier(Modifiers::VERTICES)),
    ("indices", Word::ContextualModifier(Modifiers::INDICES)),
    ("primitives", Word::ContextualModifier(Modifiers::PRIMITIVES)),
    ("payload", Word::ContextualModifier(Modifiers::PAYLOAD)),
    ("struct", Word::Record(RecordKind::Struct)),
    ("class", Word::Record(RecordKind::Class)),
    ("interface", Word::Record(RecordKind::Interface)),
    ("cbuffer", Word::Buffer { is_tbuffer: false }),
    ("tbuffer", Word::Buffer { is_tbuffer: true }),
    ("true", Word::Bool(true)),
    ("false", Word::Bool(false)),
    ("public", Word::AccessLabel),
    ("protected", Word::AccessLabel),
    ("private", Word::AccessLabel),
    ("auto", Word::Auto),
    ("decltype", Word::Decltype),
    ("__decltype", Word::Decltype),
    ("discard", Word::Discard),
    ("enum", Word::Enum),
    ("namespace", Word::Namespace),
    ("operator", Word::Operator),
    ("sampler_state", Word::SamplerState),
    ("static_assert", Word::StaticAssert),
    ("_Static_assert", Word::StaticAssert),
    ("static_cast", Word::StaticCast),
    ("technique", Word::Technique),
    ("Technique", Word::Technique),
    ("technique10", Word::Technique),
    ("technique11", Word::Technique),
    ("template", Word::Template),
    ("this", Word::This),
    ("typedef", Word::Typedef),
    ("typename", Word::Typename),
    ("unsigned", Word::Unsigned),
    ("using", Word::Using),
    ("void", Word::Void),
    ("union", Word::Unused),
    ("friend", Word::Unused),
    ("virtual", Word::Unused),
    ("mutable", Word::Unused),
    ("signed", Word::Unused),
    ("new", Word::Unused),
    ("delete", Word::Unused),
    ("const_cast", Word::Unused),
    ("dynamic_cast", Word::Unused),
    ("reinterpret_cast", Word::Unused),
];
