//! Which warnings are ignored or made errors, by options and by pragmas.

use std::collections::BTreeMap;

use crate::{Severity, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Treatment {
    Ignore,
    Warn,
    Fail,
}

/// The names that stand for other warnings too, as in clang and DXC.
const GROUPS: [(&str, &[&str]); 6] = [
    ("attributes", &["ignored-attributes", "unknown-attributes"]),
    ("conversion", &["constant-conversion", "literal-conversion"]),
    ("parentheses", &["shift-op-parentheses"]),
    ("payload-access-qualifier", &["payload-access-shader", "payload-access-trace"]),
    ("unused", &["unused-comparison"]),
    ("unused-value", &["unused-comparison"]),
];

/// Whether a name in an option or a pragma applies to a warning.
fn covers(given: &str, warning: &str) -> bool {
    given == warning
        || given == "everything"
        || GROUPS.iter().any(|(group, members)| *group == given && members.contains(&warning))
}

/// What the command line says about warnings.
#[derive(Clone, Debug, Default)]
pub struct WarningPolicy {
    /// `-w`
    pub ignore_all: bool,
    /// `-Werror`
    pub as_errors: bool,
    /// `-Wno-NAME`
    pub ignored: Vec<String>,
    /// `-Werror=NAME`
    pub errors: Vec<String>,
    /// `-Wno-error=NAME`
    pub never_errors: Vec<String>,
}

impl WarningPolicy {
    pub(super) fn treatment(
        &self,
        name: &str,
        default: Severity,
        by_pragma: Option<Treatment>,
    ) -> Treatment {
        let lists = |names: &[String]| names.iter().any(|listed| covers(listed, name));
        let is_error = default == Severity::Error && !lists(&self.never_errors);
        match by_pragma {
            Some(Treatment::Fail) => Treatment::Fail,
            None if is_error && !lists(&self.ignored) => Treatment::Fail,
            _ if self.ignore_all => Treatment::Ignore,
            Some(treatment) => treatment,
            None if lists(&self.ignored) => Treatment::Ignore,
            None if lists(&self.never_errors) => Treatment::Warn,
            None if self.as_errors || lists(&self.errors) => Treatment::Fail,
            None => Treatment::Warn,
        }
    }
}

/// The last rule in force, which leads to all those before it.
type State = Option<usize>;

struct Rule {
    name: String,
    treatment: Option<Treatment>,
    previous: State,
}

/// What pragmas say about warnings. Most warnings are made long after the preprocessor has
/// finished, so the state is recorded for each range of addresses.
#[derive(Default)]
pub(crate) struct PragmaPolicy {
    rules: Vec<Rule>,
    current: State,
    saved: Vec<State>,
    from_address: BTreeMap<u32, State>,
}

impl PragmaPolicy {
    /// Sets how a warning is treated; `None` leaves it to the command line again.
    pub(crate) fn set(&mut self, name: &str, treatment: Option<Treatment>) {
        self.rules.push(Rule { name: name.to_owned(), treatment, previous: self.current });
        self.current = Some(self.rules.len() - 1);
    }

    pub(crate) fn push(&mut self) {
        self.saved.push(self.current);
    }

    /// Returns whether there was a state to go back to.
    pub(crate) fn pop(&mut self) -> bool {
        self.saved.pop().map(|state| self.current = state).is_some()
    }

    /// Puts the current state in force for the rest of the open file and for all addresses not yet
    /// given out.
    pub(crate) fn apply(&mut self, rest_of_file: Span, next_address: u32) {
        if !self.rules.is_empty() {
            self.from_address.insert(rest_of_file.end + 1, self.state_at(rest_of_file.end + 1));
            self.from_address.insert(rest_of_file.start, self.current);
            self.from_address.insert(next_address, self.current);
        }
    }

    pub(super) fn treatment(&self, name: &str, span: Span) -> Option<Treatment> {
        let rule = |state: State| state.map(|index| &self.rules[index]);
        std::iter::successors(rule(self.state_at(span.start)), |later| rule(later.previous))
            .find(|rule| covers(&rule.name, name))?
            .treatment
    }

    fn state_at(&self, address: u32) -> State {
        *self.from_address.range(..=address).next_back()?.1
    }
}
