//! Chooses among the functions of one name, by DXC's ranking: the costs of the arguments are added
//! up, where any number of cheaper conversions cost less than one dearer one.

use std::cmp::{Ordering, Reverse};

use lanec_ir::NumberKind;
use lanec_source::Span;
use smallvec::SmallVec;

use super::Checker;
use super::template::{Argument, TemplateId};
use crate::intrinsics::Intrinsic;
use crate::tree::{Direction, ExprId, FunctionId, Storage, VariableId};
use crate::types::{Kind, Numeric, StructId, Ty};

#[derive(Clone, Copy)]
pub(super) enum Candidate {
    Function(FunctionId),
    Template(TemplateId),
    Intrinsic(&'static Intrinsic),
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Candidate) -> bool {
        match (*self, *other) {
            (Candidate::Function(first), Candidate::Function(second)) => first == second,
            (Candidate::Template(first), Candidate::Template(second)) => first == second,
            (Candidate::Intrinsic(first), Candidate::Intrinsic(second)) => {
                std::ptr::eq(first, second)
            }
            _ => false,
        }
    }
}

pub(super) type Candidates = SmallVec<[Candidate; 2]>;

/// One step of an implicit conversion. The steps are listed from the cheapest to the dearest.
#[derive(Clone, Copy)]
enum Step {
    /// A literal is converted to a type that is not its usual one. DXC finds such calls ambiguous.
    UnusualLiteral,
    /// The scalars stay the same and are grouped differently, as when a scalar becomes a vector of
    /// one component.
    Regrouping,
    Splat,
    Widening,
    ToSigned,
    ToUnsigned,
    /// A conversion to a kind of lower rank.
    Narrowing,
    /// A conversion to a kind of another class and higher rank.
    Raising,
    Truncation,
}

/// A count of each kind of step, the dearest in the highest bits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cost(u128);

impl Cost {
    fn plus(self, step: Step) -> Cost {
        Cost(self.0 + (1 << (12 * step as u32)))
    }

    /// Whether nothing was converted but literals.
    pub(super) fn is_exact(self) -> bool {
        self < Cost::default().plus(Step::Regrouping)
    }
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Cost>>(costs: I) -> Cost {
        Cost(costs.map(|cost| cost.0).sum())
    }
}

/// DXC counts the way up from the argument's kind to the common one, and the way down from there to
/// the parameter's.
fn kind_cost(from: Kind, to: Kind) -> Cost {
    let common = from.common(to);
    let is_same_class =
        |a: Kind, b: Kind| a.is_float() == b.is_float() && a != Kind::Bool && b != Kind::Bool;
    let differs_in_sign = |a: Kind, b: Kind| {
        a.is_integer() && a.ir() == b.ir() && a.is_minimum_precision() == b.is_minimum_precision()
    };
    let unusual = (from.is_literal() && !matches!(to, Kind::Int | Kind::Float))
        .then_some(Step::UnusualLiteral);
    let crosses_precision = from.is_literal() && common.is_minimum_precision()
        || from.is_minimum_precision()
            && from.is_signed()
            && common.class() == NumberKind::Unsigned;
    let up = match is_same_class(from, common) && !crosses_precision {
        true if from == common || from.is_literal() => None,
        true if differs_in_sign(from, common) => Some(Step::ToUnsigned),
        true => Some(Step::Widening),
        false => (from != common).then_some(Step::Raising),
    };
    let down = (common != to)
        .then(|| if differs_in_sign(common, to) { Step::ToSigned } else { Step::Narrowing });
    [unusual, up, down].into_iter().flatten().fold(Cost::default(), Cost::plus)
}

fn number_cost(from: Numeric, to: Numeric) -> Cost {
    let cost = kind_cost(from.kind, to.kind);
    match from.shape.count().cmp(&to.shape.count()) {
        Ordering::Less => cost.plus(Step::Splat),
        Ordering::Greater => cost.plus(Step::Truncation),
        Ordering::Equal if from.shape != to.shape => cost.plus(Step::Regrouping),
        Ordering::Equal => cost,
    }
}

/// Why no function was chosen.
pub(super) enum Refusal {
    NoneFits,
    Ambiguous(FunctionId, FunctionId),
}

impl Checker<'_> {
    pub(super) fn owner_of(&self, candidate: Candidate) -> Option<StructId> {
        match candidate {
            Candidate::Function(id) => self.signatures[id].owner,
            Candidate::Template(id) => self.templates[id].owner,
            Candidate::Intrinsic(_) => None,
        }
    }

    pub(super) fn conversion_cost(&self, from: Ty, to: Ty) -> Option<Cost> {
        let cost = Cost::default();
        if self.program.types.are_alike(from, to) {
            return Some(cost);
        }
        self.converts_implicitly(from, to).then(|| {
            match (from, to, self.program.types.arithmetic(from)) {
                (Ty::Enum(_), Ty::Numeric(to), Some(from)) => {
                    number_cost(from, to).plus(Step::Regrouping)
                }
                (_, Ty::Numeric(to), Some(from)) => number_cost(from, to),
                (_, Ty::Enum(_), _) => cost.plus(Step::Truncation),
                (Ty::Struct(derived), Ty::Struct(base), _)
                    if let Some(path) = self.program.types.path_to_base(derived, base) =>
                {
                    path.iter().fold(cost, |cost, _| cost.plus(Step::Widening))
                }
                _ => cost.plus(Step::Raising),
            }
        })
    }

    pub(super) fn argument_cost(&self, parameter: VariableId, argument: ExprId) -> Option<Cost> {
        let parameter = &self.program.variables[parameter];
        let given = self.type_of(argument);
        let inward = || self.conversion_cost(given, parameter.ty);
        let is_struct = matches!((given, parameter.ty), (Ty::Struct(_), Ty::Struct(_)));
        let outward =
            || if is_struct { inward() } else { self.conversion_cost(parameter.ty, given) };
        match parameter.storage {
            _ if parameter.decorations.is_group_shared => {
                let root = &self.program.variables[self.program.root_variable(argument)?];
                (root.decorations.is_group_shared && given == parameter.ty).then(Cost::default)
            }
            Storage::Parameter(Direction::Out) => outward(),
            Storage::Parameter(Direction::InOut) => Some(Cost(inward()?.0 + outward()?.0)),
            _ => inward(),
        }
    }

    fn call_cost(&self, function: FunctionId, arguments: &[ExprId]) -> Option<Cost> {
        let parameters = self.written_parameters(function);
        let omitted = parameters.len().checked_sub(arguments.len())?;
        let costs = parameters
            .iter()
            .zip(arguments)
            .map(|(&parameter, &argument)| self.argument_cost(parameter, argument));
        costs.sum::<Option<Cost>>().filter(|_| omitted <= self.signatures[function].defaults.len())
    }

    /// The best of the candidates that are not intrinsics. `is_const` is said of the object, if
    /// there is one.
    pub(super) fn best_function(
        &mut self,
        candidates: &[Candidate],
        explicit: Option<&[Argument]>,
        arguments: &[ExprId],
        is_const: bool,
        span: Span,
    ) -> Result<(FunctionId, Cost), Refusal> {
        let (mut best, mut rival) = (None, None);
        for &candidate in candidates {
            let (function, specificity) = match candidate {
                Candidate::Function(function) if explicit.is_none() => (Some(function), usize::MAX),
                Candidate::Template(template) => {
                    let types: Vec<Ty> =
                        arguments.iter().map(|&argument| self.type_of(argument)).collect();
                    let specificity = if candidates.len() > 1 {
                        self.specificity(self.templates[template].primary)
                    } else {
                        0
                    };
                    (
                        self.deduce_call(
                            template,
                            explicit.unwrap_or_default(),
                            &types,
                            None,
                            span,
                        ),
                        specificity,
                    )
                }
                _ => continue,
            };
            let Some((function, cost)) = function
                .and_then(|function| Some((function, self.call_cost(function, arguments)?)))
            else {
                continue;
            };
            let signature = &self.signatures[function];
            // A struct's own method wins over one that a using-declaration brings from its base.
            let derivation = signature.owner.map(|owner| self.program.types.structs[owner].depth);
            let rank =
                (cost, signature.is_const != is_const, Reverse(derivation), Reverse(specificity));
            match best {
                Some((known, best_rank)) if rank == best_rank && known != function => {
                    rival = Some(function)
                }
                Some((_, best_rank)) if rank >= best_rank => {}
                _ => (best, rival) = (Some((function, rank)), None),
            }
        }
        match (best, rival) {
            (Some((function, rank)), None) => Ok((function, rank.0)),
            (Some((function, _)), Some(rival)) => Err(Refusal::Ambiguous(function, rival)),
            (None, _) => Err(Refusal::NoneFits),
        }
    }
}
