//! Warns of the decorations and execution modes that the reader drops.

use lanec_cl_builtins::drops_execution_mode;
use lanec_source::{Diagnostic, Span};
use rustc_hash::FxHashSet;
use spirv::{Decoration, ExecutionMode, Op};

use super::binary::Binary;

/// Whether the reader obeys a decoration, or it only promises or allows something.
fn is_safe(decoration: Decoration) -> bool {
    use Decoration::*;
    let obeyed = [
        SpecId,
        BuiltIn,
        CPacked,
        Constant,
        Volatile,
        Coherent,
        Alignment,
        FuncParamAttr,
        LinkageAttributes,
        SaturatedConversion,
        FPRoundingMode,
        FPFastMathMode,
        NoSignedWrap,
        NoUnsignedWrap,
    ];
    let harmless = [
        Restrict,
        Aliased,
        RestrictPointer,
        AliasedPointer,
        NonWritable,
        NonReadable,
        Uniform,
        UniformId,
        AlignmentId,
        MaxByteOffset,
        MaxByteOffsetId,
        RelaxedPrecision,
        NoContraction,
        AliasScopeINTEL,
        NoAliasINTEL,
    ];
    obeyed.contains(&decoration) || harmless.contains(&decoration)
}

/// Gives one warning for each kind of decoration or mode that is dropped.
pub(super) fn warnings(binary: &Binary) -> Vec<Diagnostic> {
    let decoration = |number: u32| match Decoration::from_u32(number) {
        Some(known) => (!is_safe(known)).then(|| format!("the decoration {known:?}")),
        None => Some(format!("the decoration {number}")),
    };
    let declarations = binary.instructions.iter().take_while(|each| each.op != Op::Function);
    let dropped = declarations.filter_map(|each| match (each.op, each.operands) {
        (Op::Decorate | Op::DecorateId | Op::DecorateString, &[_, number, ..]) => {
            decoration(number)
        }
        (Op::MemberDecorate | Op::MemberDecorateString, &[_, _, number, ..]) => {
            Decoration::from_u32(number).map(|known| format!("a member's decoration {known:?}"))
        }
        (Op::ExecutionMode | Op::ExecutionModeId, &[_, number, ..]) => {
            ExecutionMode::from_u32(number)
                .filter(|&mode| {
                    mode != ExecutionMode::DenormFlushToZero && drops_execution_mode(number)
                })
                .map(|mode| format!("the execution mode {mode:?}"))
        }
        _ => None,
    });
    let mut told = FxHashSet::default();
    dropped
        .filter(|what| told.insert(what.clone()))
        .map(|what| Diagnostic::warning("ignored-attributes", Span::NONE, what + " is ignored"))
        .collect()
}
