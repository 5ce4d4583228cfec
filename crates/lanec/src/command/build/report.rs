//! Tells how a build goes: a progress bar on a terminal, each distinct diagnostic once, and a last
//! line.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};

use super::plan::Job;
use crate::Diagnostic;
use crate::command::messages::{MessageFormat, Messages};

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Status {
    Built,
    Fresh,
    Failed,
}

pub(super) struct Report {
    format: MessageFormat,
    bar: ProgressBar,
    /// A fault in a header would otherwise be reported again for every shader and permutation.
    told: Mutex<HashSet<String>>,
}

impl Report {
    pub(super) fn new(format: MessageFormat, jobs: usize) -> Report {
        let bar = match (format, ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}")) {
            (MessageFormat::Human, Ok(style)) => ProgressBar::new(jobs as u64).with_style(style),
            _ => ProgressBar::hidden(),
        };
        Report { format, bar, told: Mutex::default() }
    }

    pub(super) fn job(&self, job: &Job, status: Status, diagnostics: &[Diagnostic]) {
        let mut messages = Messages::new(self.format);
        let mut told = self.told.lock().unwrap_or_else(PoisonError::into_inner);
        let is_news = |said: &&Diagnostic| {
            told.insert(format!(
                "{:?}",
                (said.file(), said.line(), said.column(), said.severity(), said.message())
            ))
        };
        diagnostics
            .iter()
            .filter(is_news)
            .for_each(|said| messages.add(std::slice::from_ref(said)));
        let source = job.source.to_string_lossy();
        let output = job.output.to_string_lossy();
        match (self.format, status) {
            (MessageFormat::Json, _) => {
                messages.text += &format!(
                    "{}\n",
                    serde_json::json!({"source": source, "output": output, "status": status})
                );
            }
            (_, Status::Failed) => {
                messages.text += &format!("error: cannot build `{output}` from `{source}`\n")
            }
            _ => {}
        }
        if !messages.text.is_empty() {
            self.bar.suspend(|| messages.show());
        }
        self.bar.set_message(output.into_owned());
        self.bar.inc(1);
    }

    pub(super) fn finish(self, statuses: &[Status]) -> Messages {
        self.bar.finish_and_clear();
        let mut messages = Messages::new(self.format);
        let count = |wanted| statuses.iter().filter(|&&status| status == wanted).count();
        let [built, fresh, failed] = [Status::Built, Status::Fresh, Status::Failed].map(count);
        if !matches!(self.format, MessageFormat::Json) {
            messages.text = format!("{built} built, {fresh} up to date, {failed} failed\n");
        }
        messages
    }
}
