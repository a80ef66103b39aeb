//! Deals with a frame that does not end. One on the native device is stopped. Nothing can stop OpenGL, so there the
//! process is ended.

use std::path::PathBuf;
use std::sync::Once;
use std::thread;
use std::time::{Duration, Instant};

use fragloom::{DeviceWaits, Diagnostic, Wait};

use crate::{interrupt, report};

/// The value of `--frame-limit` when it is not given.
pub const USUAL_LIMIT: Duration = Duration::from_secs(3);
/// A stall is told of again when it is this many times as long. A live run ends at this many times its limit.
const MUCH_LONGER: u32 = 10;
const INTERVAL: Duration = Duration::from_millis(100);

/// What a run can put up with.
#[derive(Clone, Copy)]
pub enum Patience {
    /// Every frame is wanted, however slow, unless the user gave a limit.
    Stepped { limit: Option<Duration> },
    /// One slow frame must not end a show.
    Live { limit: Duration, runtime: Option<Duration> },
}

struct Watchdog {
    patience: Patience,
    /// Such as "a frame of a.glsl".
    subject: String,
    /// The length of stall that is told of next.
    next_warning: Duration,
}

/// Watches the frames that this thread draws, from now on.
pub fn start(files: &[PathBuf], patience: Patience) {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let (mut watchdog, mut waits) = (Watchdog::new(files, patience), DeviceWaits::of_this_thread());
        let (began, interval) = (Instant::now(), INTERVAL.min(patience.limit() / 4));
        thread::spawn(move || {
            loop {
                thread::sleep(interval);
                let mut wait = waits.look(interval);
                if !waits.has_run_users_code() {
                    wait.stalled = Duration::ZERO;
                }
                if wait.can_stop {
                    // Even a single picture now has something to say at Ctrl-C.
                    interrupt::listen();
                    if let Some(reason) = watchdog.reason_to_stop(wait, interrupt::requested()) {
                        waits.stop(reason);
                        continue;
                    }
                } else if let Some(error) = watchdog.error(wait, began.elapsed(), interrupt::requested()) {
                    report::diagnostic(&error);
                    fragloom::keep_unfinished().iter().for_each(report::diagnostic);
                    std::process::exit(1);
                }
                watchdog.warning(wait).inspect(report::diagnostic);
            }
        });
    });
}

impl Patience {
    /// From the options of `run`.
    pub fn of_run(is_stepped: bool, limit: Option<Duration>, runtime: Option<f64>) -> Self {
        let runtime = runtime.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        if is_stepped { Self::Stepped { limit } } else { Self::Live { limit: limit.unwrap_or(USUAL_LIMIT), runtime } }
    }

    fn limit(self) -> Duration {
        match self {
            Self::Stepped { limit } => limit.unwrap_or(USUAL_LIMIT),
            Self::Live { limit, .. } => limit,
        }
    }
}

impl Watchdog {
    fn new(files: &[PathBuf], patience: Patience) -> Self {
        let subject = if let [file] = files { format!("a frame of {}", file.display()) } else { "a frame".to_owned() };
        Self { patience, subject, next_warning: patience.limit() }
    }

    /// Why a frame that can be stopped must be, if it must. A live run goes on afterwards.
    fn reason_to_stop(&self, wait: Wait, is_interrupted: bool) -> Option<Diagnostic> {
        let (limit, has_limit) = (self.patience.limit(), !matches!(self.patience, Patience::Stepped { limit: None }));
        if has_limit && wait.length >= limit || is_interrupted && wait.stalled >= limit {
            return Some(fragloom::live::too_slow(&self.subject, limit));
        }
        is_interrupted.then(|| Diagnostic::warning(format!("{} was interrupted", self.subject)))
    }

    /// Why the run must end now, if it must.
    fn error(&self, wait: Wait, run_time: Duration, is_interrupted: bool) -> Option<Diagnostic> {
        let limit = self.patience.limit();
        let is_stalled = wait.stalled >= limit;
        let must_end = match self.patience {
            Patience::Stepped { limit } => limit.is_some_and(|limit| wait.length >= limit),
            Patience::Live { runtime, .. } => {
                wait.stalled / MUCH_LONGER >= limit || is_stalled && runtime.is_some_and(|end| run_time >= end)
            }
        };
        (must_end || is_stalled && is_interrupted).then(|| fragloom::live::too_slow(&self.subject, limit))
    }

    fn warning(&mut self, wait: Wait) -> Option<Diagnostic> {
        if wait.stalled < self.next_warning {
            return None;
        }
        let message = format!("{} has made no progress for {} s", self.subject, self.next_warning.as_secs_f64());
        self.next_warning = self.next_warning.saturating_mul(MUCH_LONGER);
        let warning = Diagnostic::warning(message).hint("unless it is only heavy, look for a loop that never ends");
        Some(match self.patience {
            Patience::Stepped { .. } => warning.hint("Ctrl-C stops it, and `--frame-limit` would make this an error"),
            Patience::Live { .. } => warning,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMIT: Duration = Duration::from_secs(2);

    /// The seconds at which a frame that takes 1,000 is warned of, and at which it ends the run.
    fn fate(patience: Patience, makes_progress: bool, interrupted_at: u64) -> (Vec<u64>, Option<u64>) {
        let (mut watchdog, mut warned) = (Watchdog::new(&[], patience), Vec::new());
        let ended = (0..1000).find(|&second| {
            let length = Duration::from_secs(second);
            let wait = Wait { length, stalled: if makes_progress { Duration::ZERO } else { length }, can_stop: false };
            let ends = watchdog.error(wait, length, second >= interrupted_at).is_some();
            warned.extend(watchdog.warning(wait).filter(|_| !ends).map(|_| second));
            ends
        });
        (warned, ended)
    }

    #[test]
    fn a_stepped_run_ends_only_at_the_users_word() {
        let [usual, limited] = [None, Some(LIMIT)].map(|limit| Patience::Stepped { limit });
        assert_eq!(fate(usual, false, u64::MAX), (vec![3, 30, 300], None));
        assert_eq!(fate(usual, false, 9), (vec![3], Some(9)));
        assert_eq!(fate(usual, true, 9), (vec![], None));
        assert_eq!([false, true].map(|moves| fate(limited, moves, u64::MAX).1), [Some(2); 2]);
    }

    #[test]
    fn a_native_frame_is_stopped_at_a_limit_or_at_ctrl_c() {
        use fragloom::Severity::{Error, Warning};
        let reason = |patience, [length, stalled]: [u64; 2], is_interrupted| {
            let [length, stalled] = [length, stalled].map(Duration::from_secs);
            let wait = Wait { length, stalled, can_stop: true };
            Watchdog::new(&[], patience).reason_to_stop(wait, is_interrupted).map(|reason| reason.severity)
        };
        for limited in [Patience::Stepped { limit: Some(LIMIT) }, Patience::Live { limit: LIMIT, runtime: None }] {
            assert_eq!([[1, 1], [2, 0]].map(|wait| reason(limited, wait, false)), [None, Some(Error)]);
        }
        let usual = Patience::Stepped { limit: None };
        assert_eq!(reason(usual, [999, 999], false), None);
        assert_eq!([[9, 0], [9, 9]].map(|wait| reason(usual, wait, true)), [Some(Warning), Some(Error)]);
    }

    #[test]
    fn a_live_run_outlasts_a_slow_frame_but_not_its_runtime() {
        let live = |runtime: Option<u64>| Patience::Live { limit: LIMIT, runtime: runtime.map(Duration::from_secs) };
        assert_eq!(fate(live(None), false, u64::MAX), (vec![2], Some(20)));
        assert_eq!(fate(live(Some(5)), false, u64::MAX), (vec![2], Some(5)));
        assert_eq!(fate(live(Some(5)), true, u64::MAX), (vec![], None));
    }
}
