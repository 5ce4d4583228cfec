//! Gathers what a command has to say, so that it comes out in one piece when many commands share a
//! terminal.

use std::io::{IsTerminal, stderr};
use std::process::ExitCode;
use std::time::Duration;

use lanec_source::Style;

use super::streams;
use crate::{Diagnostic, Error, Output};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum MessageFormat {
    /// With excerpts of the source
    #[default]
    Human,
    /// `file:line:column: error: ...`
    Dxc,
    /// One object on each line
    Json,
}

impl MessageFormat {
    pub(super) fn style(self) -> Style {
        let wants_colour = || {
            stderr().is_terminal()
                && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        };
        match self {
            MessageFormat::Human => Style::Rich { colour: wants_colour() },
            MessageFormat::Dxc => Style::Dxc,
            MessageFormat::Json => Style::Rich { colour: false },
        }
    }
}

#[derive(Default)]
pub(super) struct Messages {
    format: MessageFormat,
    pub(super) text: String,
}

impl Messages {
    pub(super) fn new(format: MessageFormat) -> Messages {
        Messages { format, text: String::new() }
    }

    pub(super) fn add(&mut self, diagnostics: &[Diagnostic]) {
        for diagnostic in diagnostics {
            match self.format {
                MessageFormat::Human | MessageFormat::Dxc => self.text += diagnostic.rendered(),
                MessageFormat::Json => self.text += &format!("{}\n", serde_json::json!(diagnostic)),
            }
        }
    }

    /// Adds the warnings, and the time of each pass if it was taken.
    pub(super) fn add_output(&mut self, output: &Output) {
        self.add(output.diagnostics());
        let passes = &output.pass_times.0;
        let total: Duration = passes.iter().map(|(_, time)| time).sum();
        for (pass, time) in passes.iter().chain(&passes.first().map(|_| ("total", total))) {
            let milliseconds = time.as_secs_f64() * 1e3;
            let share = time.div_duration_f64(total) * 100.0;
            self.text += &match self.format {
                MessageFormat::Json => {
                    format!("{}\n", serde_json::json!({"pass": pass, "milliseconds": milliseconds}))
                }
                _ => format!("{milliseconds:9.3} ms {share:5.1}%  {pass}\n"),
            };
        }
    }

    pub(super) fn show(self) {
        streams::tell(&self.text);
    }

    /// Shows everything, and gives the command's exit status.
    pub(super) fn finish(mut self, outcome: Result<(), Error>) -> ExitCode {
        let status = outcome.map_or_else(
            |error| {
                self.add(error.diagnostics());
                ExitCode::FAILURE
            },
            |()| ExitCode::SUCCESS,
        );
        self.show();
        status
    }
}
