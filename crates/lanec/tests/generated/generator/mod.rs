//! Seeded programs whose meaning is defined, compiled by lanec in several ways and by a peer. All must agree.
//!
//! `LANEC_SEEDS=0..5000` makes it a long hunt. A difference is reduced, and then printed. Each language has a process of
//! its own, since the two drivers bring different LLVMs.

mod expressions;
mod program;
mod reduce;
mod seeds;
mod statements;
mod types;

pub(crate) use self::program::generate;
pub(crate) use self::seeds::seeds;
pub(crate) use self::types::Language;

/// The work-items that run each program, with inputs of their own.
pub(crate) const LANES: usize = 8;

/// The words that a program computed, for each way of compiling it. The peer's come first. Where an outside
/// tool gives up, its refusal stands alone.
pub(crate) type Outcomes = Vec<(&'static str, Result<Vec<u32>, String>)>;

/// What every buffer holds at first. Small numbers make comparisons go both ways.
pub(crate) fn inputs(count: usize) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(|_| random.u32(..) >> [0, 0, 24, 30][random.usize(..4)]).collect()
}

/// The first way that differs from the peer's, and whether it failed to compile or run at all.
pub(crate) fn difference(outcomes: &Outcomes) -> Option<(&'static str, bool)> {
    let expected = outcomes[0].1.as_ref().ok()?;
    outcomes
        .iter()
        .find(|(_, words)| words.as_ref() != Ok(expected))
        .map(|(way, words)| (*way, words.is_err()))
}

#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) compared: usize,
    refused: usize,
    pub(crate) different: Vec<u64>,
}

impl Tally {
    pub(crate) fn judge(&mut self, seed: u64, text: &str, run: impl Fn(&str) -> Outcomes) {
        let outcomes = run(text);
        if let (tool, Err(why)) = &outcomes[0] {
            println!(
                "seed {seed}: {tool} refuses it: {}",
                why.lines().find(|line| line.contains("error")).unwrap_or_default()
            );
            self.refused += 1;
            return;
        }
        self.compared += 1;
        if let found @ Some(_) = difference(&outcomes) {
            let reduced = reduce::lines(text, |shorter| difference(&run(shorter)) == found);
            println!("seed {seed} differs:\n{reduced}");
            run(&reduced).iter().for_each(|(way, words)| println!("// {way}: {words:x?}"));
            self.different.push(seed);
        }
    }

    pub(crate) fn conclude(self) {
        let Tally { compared, refused, different } = self;
        println!(
            "{compared} programs compared, {} differ; an outside tool refused {refused}",
            different.len()
        );
        assert!(different.is_empty(), "these seeds differ: {different:?}");
        assert!(compared > 4 * refused);
    }
}
