//! Lets a front end go on from where an earlier compilation with the same first tokens had got to.
//!
//! A front end's state is a function of its options and of the kinds and spellings of the tokens
//! that it has read, since its spans count tokens (see `token_list`). So a hash of those finds a
//! saved state, and no file, macro or `-D` option matters unless it changes a token.
//!
//! A front end has one or more *stages*, such as a parser and a checker, each of which reads the
//! whole source before the next begins. Each saves its own state between two declarations, and a
//! checkpoint is the states of all stages at one place. The warnings that a stage made up to there
//! are saved as it made them, and are reported again under the options and pragmas of the new
//! compilation. Nothing is saved after an error.

use std::any::Any;
use std::hash::Hash;
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3Default;

use super::outline::Prefix;
use super::{Cache, Key, LayoutQuestion};
use crate::{Context, Diagnostic, Interner, Preprocessed, Token};

/// When a checkpoint is worth making: the tokens since the last one must number at least `tokens`,
/// and at least one in `share` of all before it, since saving costs in proportion to those too.
#[derive(Clone, Copy)]
struct LeastGain {
    tokens: usize,
    share: usize,
}

/// Saving tokens costs nearly as much as checking them again. The end of a header is only a guess
/// at where other sources part from this one, so it must promise more than a prefix that recurs.
const AT_END_OF_HEADER: LeastGain = LeastGain { tokens: 1536, share: 12 };
const AT_RECURRING_PREFIX: LeastGain = LeastGain { tokens: 384, share: 48 };

pub(super) struct Checkpoint {
    pub(super) key: Key,
    /// How many tokens come before it.
    position: usize,
    previous: Option<Arc<Checkpoint>>,
    /// The names that the symbols in its states stand for.
    names: Arc<Interner>,
    stages: Vec<SavedStage>,
    /// The memory that it does not share with `previous`.
    pub(super) own_bytes: usize,
    /// The memory that it takes with those before it.
    pub(super) all_bytes: usize,
}

/// A stage's state, and what the stage has told and asked since the previous checkpoint.
struct SavedStage {
    state: Box<dyn Any + Send + Sync>,
    warnings: Vec<Diagnostic>,
    answers: Vec<(LayoutQuestion, bool)>,
    bytes: usize,
}

/// A front end's means to resume its stages and to save them.
#[derive(Default)]
pub struct Checkpoints {
    resumed: Option<Arc<Checkpoint>>,
    stages_begun: usize,
    /// The checkpoints to make, in order, each with the stages that have been saved for it.
    planned: Vec<(Prefix, Vec<SavedStage>)>,
}

/// Runs a front end of `stage_count` stages on the tokens after the last checkpoint that `cache`
/// has for `source`, or else on all of them. `options` must hash all else that the stages read.
pub fn run_front_end<T>(
    context: &mut Context,
    source: Preprocessed,
    cache: Option<&Cache>,
    (stage_count, options): (usize, impl Hash),
    front_end: impl FnOnce(&mut Context, &[Token], &mut Checkpoints) -> T,
) -> T {
    let tokens = Arc::new(source.tokens);
    context.sources.tokens = tokens.clone();
    context.diagnostics.tokens = tokens.clone();

    let cache = cache.filter(|_| tokens.len() >= AT_RECURRING_PREFIX.tokens);
    let mut checkpoints = cache.map_or_else(Checkpoints::default, |cache| {
        let mut hasher = Xxh3Default::new();
        options.hash(&mut hasher);
        let prefixes = cache.hasher.prefixes(&tokens, &context.names, hasher.digest128());
        Checkpoints::plan(context, cache, &prefixes, &source.header_ends)
    });
    let resumed = checkpoints.resumed.as_deref();
    let skipped = resumed.map_or(0, |resumed| resumed.position);
    // A saved state has its own symbols, which the front end must go on using.
    let preprocessor_names =
        resumed.map(|it| std::mem::replace(&mut context.names, Interner::clone(&it.names)));
    let rest = tokens.for_front_end(skipped, &mut context.names, preprocessor_names.as_ref());

    let result = front_end(context, &rest, &mut checkpoints);
    context.diagnostics.journal = None;
    if let Some(cache) = cache {
        cache.lock().statistics.skipped_tokens += skipped as u64;
        checkpoints.publish(cache, &context.names, stage_count);
    }
    if let Some(names) = preprocessor_names {
        context.names = names;
    }
    result
}

impl Checkpoints {
    /// Begins the next stage. If it is resumed, this reports the stage's earlier warnings and
    /// gives its state.
    pub fn begin_stage<State: Any + Clone>(&mut self, context: &mut Context) -> Option<State> {
        let stage = self.stages_begun;
        self.stages_begun += 1;
        context.diagnostics.journal = None;
        let ancestry: Vec<_> = self.resumed.iter().flat_map(Checkpoint::ancestry).collect();
        for warning in ancestry.iter().rev().flat_map(|each| &each.stages[stage].warnings) {
            if context.diagnostics.severity_of(warning).is_some() {
                context.diagnostics.push(warning.clone());
            }
        }
        context.diagnostics.journal = (!self.planned.is_empty()).then(Vec::new);
        context.answers.clear();
        let state = self.resumed.as_ref()?.stages[stage].state.downcast_ref::<State>();
        Some(state.expect("a key tells the language, and so each stage's type").clone())
    }

    /// Whether the stage's state is wanted now that it has read `position` tokens of the source.
    #[inline]
    pub fn is_wanted(&self, context: &Context, position: usize) -> bool {
        self.planned_at(position).is_some() && !context.diagnostics.has_errors()
    }

    /// Saves a state that [`is_wanted`](Self::is_wanted). `bytes` is the memory that it does not
    /// share with the state that was last saved or resumed.
    pub fn save(
        &mut self,
        context: &mut Context,
        position: usize,
        state: impl Any + Send + Sync,
        bytes: usize,
    ) {
        let Some(index) = self.planned_at(position) else { return };
        let warnings = context.diagnostics.journal.replace(Vec::new()).unwrap_or_default();
        let answers = std::mem::take(&mut context.answers);
        let bytes = bytes + size_of_val(&*answers) + warnings.len() * 3 * size_of::<Diagnostic>();
        self.planned[index].1.push(SavedStage { state: Box::new(state), warnings, answers, bytes });
    }

    /// Makes no checkpoint in this compilation.
    pub fn cancel(&mut self) {
        self.planned.clear();
    }

    /// The index of the checkpoint at `position`, if all earlier stages have been saved for it.
    #[inline]
    fn planned_at(&self, position: usize) -> Option<usize> {
        let index = self.planned.binary_search_by_key(&position, |each| each.0.length).ok()?;
        (self.planned[index].1.len() + 1 == self.stages_begun).then_some(index)
    }

    /// Finds the checkpoint to resume from, and chooses where to make more: at the ends of headers,
    /// which other sources are likely to share, and where this source parts from all earlier ones.
    fn plan(context: &Context, cache: &Cache, prefixes: &[Prefix], header_ends: &[usize]) -> Self {
        let found = cache.last_checkpoint(prefixes.iter().map(|prefix| prefix.key));
        let resumed = found.and_then(|found| found.last_that_holds(context));
        let mut covered = resumed.as_ref().map_or(0, |resumed| resumed.position);
        let rest = &prefixes[prefixes.partition_point(|prefix| prefix.length <= covered)..];

        let last_within = |&end: &usize| rest[..rest.partition_point(|it| it.length <= end)].last();
        let guessed = header_ends.iter().filter_map(last_within);
        let recurring = rest[..cache.see_prefixes(rest.iter().map(|prefix| prefix.key))].last();
        let mut candidates: Vec<_> = (guessed.map(|&prefix| (prefix, AT_END_OF_HEADER)))
            .chain(recurring.map(|&prefix| (prefix, AT_RECURRING_PREFIX)))
            .collect();
        candidates.sort_by_key(|(prefix, _)| prefix.length);

        let mut planned = Vec::new();
        for (prefix, gain) in candidates {
            if prefix.length - covered >= gain.tokens.max(prefix.length / gain.share) {
                covered = prefix.length;
                planned.push((prefix, Vec::new()));
            }
        }
        Checkpoints { resumed, stages_begun: 0, planned }
    }

    fn publish(self, cache: &Cache, names: &Interner, stage_count: usize) {
        let mut last = self.resumed;
        let mut shared_names = None;
        for (prefix, stages) in self.planned {
            if stages.len() < stage_count {
                continue;
            }
            let mut own_bytes = stages.iter().map(|stage| stage.bytes).sum();
            let names = shared_names.get_or_insert_with(|| {
                own_bytes += names.bytes();
                Arc::new(names.clone())
            });
            let all_bytes = own_bytes + last.as_ref().map_or(0, |last| last.all_bytes);
            if !cache.has_room_for(all_bytes) {
                break;
            }
            last = Some(Arc::new(Checkpoint {
                key: prefix.key,
                position: prefix.length,
                previous: last,
                names: names.clone(),
                stages,
                own_bytes,
                all_bytes,
            }));
        }
        if let Some(last) = &last {
            cache.keep_checkpoint(last);
        }
    }
}

impl Checkpoint {
    /// This checkpoint and those before it, the last first.
    pub(super) fn ancestry(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Checkpoint>> {
        std::iter::successors(Some(self), |later| later.previous.as_ref())
    }

    /// The last of this checkpoint and those before it up to which the new compilation would have
    /// had the same answers to its questions, and would have made no warning an error.
    fn last_that_holds(self: Arc<Self>, context: &Context) -> Option<Arc<Checkpoint>> {
        let holds = |stage: &SavedStage| {
            let is_answered_alike = |&(question, answer): &(LayoutQuestion, bool)| {
                question.answer(&context.sources) == answer
            };
            stage.answers.iter().all(is_answered_alike)
                && !stage.warnings.iter().any(|warning| context.diagnostics.would_fail(warning))
        };
        match self.ancestry().filter(|each| !each.stages.iter().all(holds)).last() {
            Some(first_broken) => first_broken.previous.clone(),
            None => Some(self.clone()),
        }
    }
}
