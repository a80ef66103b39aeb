//! How far an export is: a bar on a terminal, and a line now and then in a log.

use std::io::IsTerminal;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use fragloom::{Progress, Stage};
use indicatif::{FormattedDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::{interrupt, report};

/// Work that is over sooner shows nothing.
const FIRST_BAR: Duration = Duration::from_millis(400);
const LOG_INTERVAL: Duration = Duration::from_secs(3);

pub struct Meter {
    quiet: bool,
    /// What it calls frames.
    pub unit: &'static str,
    stage: Option<(Stage, ProgressBar)>,
    logged: Instant,
}

impl Meter {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, unit: "frames", stage: None, logged: Instant::now() }
    }

    /// Shows the progress, and stops the work after Ctrl-C.
    pub fn watch(&mut self, progress: Progress) -> ControlFlow<()> {
        // With only one frame there is nothing to save, so Ctrl-C need not wait for it.
        if progress.total != 1 {
            interrupt::listen();
        }
        if !self.quiet {
            self.show(progress);
        }
        if interrupt::requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn show(&mut self, Progress { stage, done, total }: Progress) {
        self.stage.take_if(|(shown, _)| *shown != stage);
        let (_, bar) = self.stage.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(if total == 0 { "{msg}" } else { "{wide_bar} {msg}" })
                .expect("the template is sound");
            (stage, ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::hidden()).with_style(style))
        });
        bar.set_position(done);
        let what = match stage {
            Stage::Sound => "seconds of sound",
            Stage::RunUp => "earlier frames",
            Stage::Frames => self.unit,
        };
        let line = || match total {
            0 => format!("{done} {what}, {:.1} a second", bar.per_sec()),
            _ => format!("{done}/{total} {what}, {:.1} a second, {} left", bar.per_sec(), FormattedDuration(bar.eta())),
        };
        if std::io::stderr().is_terminal() {
            if bar.is_hidden() && bar.elapsed() > FIRST_BAR {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.set_message(line());
        } else if self.logged.elapsed() > LOG_INTERVAL {
            self.logged = Instant::now();
            report::note(line());
        }
    }
}
