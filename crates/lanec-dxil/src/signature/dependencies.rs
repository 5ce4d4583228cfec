//! Which columns the code uses, and which inputs each output may depend on.
//!
//! From the dependencies the runtime finds the outputs that differ between the views of an
//! instanced draw. They may say too much but never too little: all memory counts as one place, and
//! code depends on every earlier branch.

use super::{Element, INPUTS, OUTPUTS, PATCH_OR_PRIMITIVE, Signatures};
use crate::llvm::{Body, Constant, Kind, Module, Val};
use crate::operations::DxOp;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Sources {
    /// A bit for each scalar of the inputs, and of a domain shader's patch constants.
    inputs: u128,
    patch: u128,
    view: bool,
}

impl std::ops::BitOrAssign for Sources {
    fn bitor_assign(&mut self, other: Sources) {
        *self = Sources {
            inputs: self.inputs | other.inputs,
            patch: self.patch | other.patch,
            view: self.view | other.view,
        };
    }
}

/// The sources of each scalar of four streams, and last of the patch constants or primitives.
#[derive(Default)]
pub(crate) struct Dependencies([Vec<Sources>; 5]);

pub(crate) const THIRD_SIGNATURE: usize = 4;

/// The signature that an operation reaches, and whether it writes there.
fn access(op: DxOp) -> Option<(usize, bool)> {
    use DxOp::*;
    match op {
        LoadInput | EvalCentroid | EvalSampleIndex | EvalSnapped | AttributeAtVertex => {
            Some((INPUTS, false))
        }
        LoadOutputControlPoint => Some((OUTPUTS, false)),
        LoadPatchConstant => Some((PATCH_OR_PRIMITIVE, false)),
        StoreOutput | StoreVertexOutput => Some((OUTPUTS, true)),
        StorePatchConstant | StorePrimitiveOutput => Some((PATCH_OR_PRIMITIVE, true)),
        _ => None,
    }
}

/// Marks a column as used, and gives a bit for each scalar of the signature that it may be.
fn touch(element: &mut Element, row: Option<u32>, column: u32) -> u128 {
    element.used_columns |= 1 << column;
    element.indexed_columns |= u32::from(row.is_none()) << column;
    let Some((first_row, first_column)) = element.start else { return 0 };
    let rows = (0..element.rows).filter(|&at| row.is_none_or(|row| row == at));
    rows.fold(0, |scalars, at| scalars | 1 << ((first_row + at) * 4 + first_column + column))
}

impl Dependencies {
    pub(crate) fn add(&mut self, module: &Module, body: &Body, signatures: &mut Signatures) {
        if signatures.0.iter().all(Vec::is_empty) {
            return;
        }
        let mut sources = vec![Sources::default(); body.instruction_count()];
        // A hull shader's outputs reach its patch function as if through memory.
        let mut memory = Sources::default();
        self.0.iter().flatten().for_each(|&output| memory |= output);
        let carries_round_a_loop = |&value: &Val| match body.instruction(value).kind {
            Kind::Phi => body.operands(value).iter().any(|it| it.is_instruction() && *it > value),
            kind => matches!(kind, Kind::Store | Kind::Update(_) | Kind::CompareExchange),
        };
        let mut control = Sources::default();
        let may_repeat = body.order.iter().any(carries_round_a_loop);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &value in &body.order {
                let mut own = Sources::default();
                body.operands(value)
                    .iter()
                    .filter(|it| it.is_instruction())
                    .for_each(|it| own |= sources[it.index()]);
                match body.instruction(value).kind {
                    Kind::Branch | Kind::Switch => control |= own,
                    Kind::Phi => own |= control,
                    Kind::Load | Kind::Call { op: DxOp::LoadOutputControlPoint, .. } => {
                        own |= memory
                    }
                    Kind::Store | Kind::Update(_) | Kind::CompareExchange => {
                        memory |= own;
                        memory |= control;
                        own = memory;
                    }
                    Kind::Call { op: DxOp::ViewId, .. } => own.view = true,
                    Kind::Call { op, .. } if let Some(access) = access(op) => {
                        self.follow(
                            module,
                            &body.operands(value)[2..],
                            signatures,
                            access,
                            &mut own,
                            control,
                        );
                    }
                    _ => {}
                }
                has_changed |=
                    std::mem::replace(&mut sources[value.index()], own) != own && may_repeat;
            }
        }
    }

    fn follow(
        &mut self,
        module: &Module,
        arguments: &[Val],
        signatures: &mut Signatures,
        (list, writes): (usize, bool),
        own: &mut Sources,
        control: Sources,
    ) {
        let [id, row, column] = [0, 1, 2].map(|at| match module.constant_data(arguments[at]) {
            Some(&(_, Constant::Number(number))) => Some(number as u32),
            _ => None,
        });
        let element = &mut signatures.0[list][id.unwrap_or(0) as usize];
        let scalars = touch(element, row, column.unwrap_or(0));
        match (list, writes) {
            (INPUTS, _) => own.inputs |= scalars,
            (_, false) => own.patch |= scalars,
            (_, true) => {
                *own |= control;
                let outputs = &mut self.0
                    [if list == OUTPUTS { element.stream as usize } else { THIRD_SIGNATURE }];
                outputs.resize(128, Sources::default());
                (0..128).filter(|at| scalars >> at & 1 == 1).for_each(|at| outputs[at] |= *own);
            }
        }
    }

    /// A bit for each of the first `count` scalars of a stream.
    fn mask(
        &self,
        stream: usize,
        count: u32,
        depends: impl Fn(&Sources) -> bool,
    ) -> impl Iterator<Item = u32> {
        let outputs = self.0[stream].iter().take(count as usize).enumerate();
        let bits =
            outputs.fold(0_u128, |bits, (at, sources)| bits | u128::from(depends(sources)) << at);
        (0..count.div_ceil(32)).map(move |word| (bits >> (32 * word)) as u32)
    }

    pub(crate) fn on_view(&self, stream: usize, outputs: u32) -> impl Iterator<Item = u32> {
        self.mask(stream, outputs, |sources| sources.view)
    }

    /// One mask of outputs for each of the first `inputs` scalars of the signature `list`.
    pub(crate) fn on_inputs(
        &self,
        list: usize,
        inputs: u32,
        stream: usize,
        outputs: u32,
    ) -> impl Iterator<Item = u32> {
        let of_list =
            move |sources: &Sources| if list == INPUTS { sources.inputs } else { sources.patch };
        (0..inputs).flat_map(move |input| {
            self.mask(stream, outputs, move |sources| of_list(sources) >> input & 1 == 1)
        })
    }
}
