//! Chooses among built-in and `overloadable` functions, by C++'s rule: no argument fits worse, and
//! one fits better.

use std::sync::Arc;

use lanec_cl_builtins::Overload;
use lanec_ir::AddressSpace;
use lanec_source::{Diagnostic, Span, Symbol};
use lanec_syntax::Parse;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::conversion::Fit;
use crate::parse::Parser;
use crate::program::{FunctionId, NodeId};
use crate::types::{Ty, TypeId};

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Own(FunctionId),
    Builtin(Overload),
}

#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) callee: Callee,
    pub(super) result: Ty,
    pub(super) parameters: SmallVec<[Ty; 4]>,
    pub(super) is_variadic: bool,
    /// A bit for each parameter whose argument must be a constant.
    pub(super) constants: u16,
}

/// A name and the types of its arguments, each with whether it is a constant and whether that is
/// zero.
type CallKey = (Symbol, SmallVec<[(TypeId, Option<bool>); 4]>);

/// A cache of the lookups in the table of built-ins.
#[derive(Clone, Default)]
pub(crate) struct Builtins {
    candidates: FxHashMap<Symbol, Arc<[Candidate]>>,
    chosen: FxHashMap<CallKey, usize>,
}

impl Parser<'_> {
    pub(super) fn builtin_candidates(&mut self, name: Symbol) -> Arc<[Candidate]> {
        if let Some(known) = self.builtins.candidates.get(&name) {
            return known.clone();
        }
        let (version, mut overloads) = (
            self.options.version,
            Overload::named_in_source(self.text(name), self.options.address_bits),
        );
        let is_generic = |ty: &lanec_cl_builtins::ClType| {
            ty.pointer.is_some_and(|pointer| pointer.space == AddressSpace::Generic)
        };
        overloads.retain(|(overload, signature)| {
            let is_in_version = version >= 200
                || overload.since() <= version && !signature.parameters.iter().any(is_generic);
            is_in_version && self.options.machine.contains(overload.machine())
        });
        let types = &mut self.program.types;
        let candidates = overloads.into_iter().map(|(overload, signature)| Candidate {
            callee: Callee::Builtin(overload),
            result: types.of_builtin(signature.result),
            parameters: signature.parameters.iter().map(|&ty| types.of_builtin(ty)).collect(),
            is_variadic: signature.is_variadic,
            constants: signature.constants,
        });
        self.builtins.candidates.entry(name).or_insert(candidates.collect()).clone()
    }

    pub(super) fn own_candidate(&self, function: FunctionId) -> Candidate {
        let signature = &self.program.types.signatures[self.program[function].signature];
        Candidate {
            callee: Callee::Own(function),
            result: signature.result,
            parameters: signature.parameters[..].into(),
            is_variadic: false,
            constants: 0,
        }
    }

    /// A function of the program's own that is not `overloadable` hides the built-ins of its name.
    pub(super) fn choose(
        &mut self,
        name: Symbol,
        latest: Option<FunctionId>,
        arguments: &[NodeId],
        span: Span,
    ) -> Parse<Candidate> {
        let Some(latest) = latest else {
            let describe = |&each: &NodeId| {
                (
                    self.program[each].ty.id,
                    (self.constant(each).is_some() || self.is_null(each))
                        .then(|| self.is_null(each)),
                )
            };
            let key = (name, arguments.iter().map(describe).collect());
            let candidates = self.builtin_candidates(name);
            let index = match self.builtins.chosen.get(&key) {
                Some(&index) => index,
                None => self.best(name, &candidates, arguments, span)?,
            };
            self.builtins.chosen.insert(key, index);
            return Ok(candidates[index].clone());
        };
        let own = std::iter::successors(Some(latest), |&each| self.program[each].earlier_overload);
        let mut candidates: Vec<Candidate> = own.map(|each| self.own_candidate(each)).collect();
        if self.program[latest].is_overloadable {
            let own_count = candidates.len();
            let builtins = self.builtin_candidates(name);
            for builtin in builtins.iter() {
                if candidates[..own_count].iter().all(|own| own.parameters != builtin.parameters) {
                    candidates.push(builtin.clone());
                }
            }
        }
        let index = self.best(name, &candidates, arguments, span)?;
        Ok(candidates.swap_remove(index))
    }

    fn best(
        &mut self,
        name: Symbol,
        candidates: &[Candidate],
        arguments: &[NodeId],
        span: Span,
    ) -> Parse<usize> {
        // A single candidate is checked as a plain call, which gives more exact errors.
        if candidates.len() == 1 {
            return Ok(0);
        }
        let fits = |candidate: &Candidate| {
            let fits = arguments
                .iter()
                .zip(&candidate.parameters)
                .map(|(&argument, &ty)| self.fit(argument, ty));
            (candidate.parameters.len() == arguments.len())
                .then(|| fits.collect::<Option<SmallVec<[Fit; 8]>>>())?
        };
        let mut viable: Vec<_> = candidates
            .iter()
            .enumerate()
            .filter_map(|(index, each)| Some((index, fits(each)?)))
            .collect();
        // A conversion that draws a warning is the last resort.
        let worst = |fits: &[Fit]| fits.iter().copied().fold(Fit::Splatted, Fit::max);
        let mildest = viable.iter().map(|each| worst(&each.1)).min();
        viable.retain(|each| Some(worst(&each.1)) == mildest);
        let is_better = |a: &[Fit], b: &[Fit]| a != b && a.iter().zip(b).all(|(a, b)| a <= b);
        let best = viable
            .iter()
            .reduce(|best, other| if is_better(&other.1, &best.1) { other } else { best });
        let rival = best.and_then(|best| {
            viable.iter().find(|other| other.0 != best.0 && !is_better(&best.1, &other.1))
        });
        let list = |types: &mut dyn Iterator<Item = Ty>| {
            types.map(|ty| self.spell(ty)).collect::<Vec<_>>().join(", ")
        };
        let text = self.text(name);
        let given = || list(&mut arguments.iter().map(|&each| self.program[each].ty));
        let error = match (best, rival) {
            (Some(best), None) => return Ok(best.0),
            (Some(best), Some(rival)) => {
                let [first, second] = [best.0, rival.0]
                    .map(|index| list(&mut candidates[index].parameters.iter().copied()));
                let error = Diagnostic::error(
                    span,
                    format!("this call of `{text}({})` is ambiguous", given()),
                );
                error.with_note(format!("`{text}({first})` fits no better than `{text}({second})`"))
            }
            (None, _) => {
                Diagnostic::error(span, format!("no overload of `{text}` takes `({})`", given()))
            }
        };
        Err(self.cursor.report(error))
    }
}
