//! How long a thread has been waiting for its device, as another thread sees it.
//!
//! A thread that is in an endless draw can do nothing about it. Another thread can stop one that runs on the CPU.
//! OpenGL cannot stop a draw, and some drivers never give up on a loop, so there it can only tell of one.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use fragloom_base::{Diagnostic, Result};

/// What an error says beside the loop that was running.
pub const STOPPED_HERE: &str = "it was stopped in this loop";

/// Draws that another thread can watch and end.
pub trait Stoppable: Send + Sync {
    /// Ends the draw that is running, if there is one.
    fn stop(&self);
    /// Goes up whenever a part of a draw is done.
    fn progress(&self) -> u64;
}

#[derive(Default)]
struct Activity {
    /// Goes up whenever a wait begins, and whenever a part of the work is done.
    progress: AtomicU64,
    /// What `progress` was as the present wait began, or 0 between waits.
    wait: AtomicU64,
    has_run_users_code: AtomicBool,
    /// What the present wait is for, if that can be stopped.
    running: Mutex<Option<Running>>,
}

struct Running {
    draws: Arc<dyn Stoppable>,
    request: Option<StopRequest>,
}

struct StopRequest {
    reason: Diagnostic,
    reply: Sender<Diagnostic>,
}

impl Activity {
    fn running(&self) -> MutexGuard<'_, Option<Running>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

thread_local! {
    static ACTIVITY: Arc<Activity> = Arc::default();
}

/// Looks at one thread's waits for its device. It can be sent to another thread.
pub struct DeviceWaits {
    activity: Arc<Activity>,
    /// The activity's `wait` and `progress` at the last look.
    seen: (u64, u64),
    lasted: Wait,
}

/// A wait that is still going on. It is for one frame at most, and leaves compiling out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wait {
    pub length: Duration,
    /// How long it is since the device finished a part of the frame.
    pub stalled: Duration,
    /// Whether [`DeviceWaits::stop`] can end it.
    pub can_stop: bool,
}

impl DeviceWaits {
    pub fn of_this_thread() -> Self {
        Self { activity: ACTIVITY.with(Arc::clone), seen: (0, 0), lasted: Wait::default() }
    }

    /// Times are sums of `interval`, the time between looks, so they leave out any time that the machine was asleep.
    pub fn look(&mut self, interval: Duration) -> Wait {
        let parts_done = self.activity.running().as_ref().map(|running| running.draws.progress());
        let wait = self.activity.wait.load(Relaxed);
        let progress = self.activity.progress.load(Relaxed) + parts_done.unwrap_or(0);
        let (length, can_stop) = (self.lasted.length + interval, parts_done.is_some());
        let (last_wait, last_progress) = std::mem::replace(&mut self.seen, (wait, progress));
        self.lasted = match (wait != 0 && wait == last_wait, progress == last_progress) {
            (false, _) => Wait::default(),
            (true, false) => Wait { length, stalled: Duration::ZERO, can_stop },
            (true, true) => Wait { length, stalled: self.lasted.stalled + interval, can_stop },
        };
        self.lasted
    }

    /// Ends the frame that the thread is drawing on the native device, if there is one. The call that was drawing fails
    /// with `reason`, which then points at the loop that was running. That error is given here too.
    ///
    /// If `reason` is only a warning, an export does not fail, but ends as it does when it is stopped between frames.
    pub fn stop(&self, reason: Diagnostic) -> Option<Diagnostic> {
        let (reply, replies) = mpsc::channel();
        self.activity.running().as_mut()?.request = Some(StopRequest { reason, reply });
        // The draws are told again and again, as the word could come between two of them and be lost.
        let tell = |running: &Running| running.request.as_ref().map(|_| running.draws.stop());
        loop {
            let is_running = self.activity.running().as_ref().and_then(tell).is_some();
            match replies.recv_timeout(Duration::from_millis(if is_running { 1 } else { 500 })) {
                Err(RecvTimeoutError::Timeout) if is_running => {}
                reply => return reply.ok(),
            }
        }
    }

    /// Whether the thread has drawn with a shader that is not fragloom's own, and so might never end.
    pub fn has_run_users_code(&self) -> bool {
        self.activity.has_run_users_code.load(Relaxed)
    }
}

/// Does work that may have to wait for what has been drawn.
pub fn waiting<T>(work: impl FnOnce() -> T) -> T {
    during(true, None, work).0
}

/// Does work that [`DeviceWaits::stop`] can end, except while it is [`waiting`] for something else.
pub fn stoppable<T>(draws: Arc<dyn Stoppable>, work: impl FnOnce() -> Result<T>) -> Result<T> {
    match during(true, Some(Running { draws, request: None }), work) {
        (Err(error), Some(Running { request: Some(StopRequest { reason, reply }), .. })) => {
            let error = reason.label(error.location().cloned(), STOPPED_HERE);
            reply.send(error.clone()).ok();
            Err(error)
        }
        (outcome, _) => outcome,
    }
}

/// Fails if the [`stoppable`] work that it is a part of has been told to stop.
pub fn check_not_stopped() -> Result<()> {
    let reason = ACTIVITY.try_with(|activity| Some(activity.running().as_ref()?.request.as_ref()?.reason.clone()));
    reason.ok().flatten().map_or(Ok(()), Err)
}

/// Does work that cannot have to wait for what has been drawn. A wait that it is a part of starts anew after it.
pub fn not_waiting<T>(work: impl FnOnce() -> T) -> T {
    during(false, None, work).0
}

pub fn note_progress() {
    ACTIVITY.try_with(|activity| activity.progress.fetch_add(1, Relaxed)).ok();
}

pub fn note_users_code() {
    ACTIVITY.try_with(|activity| activity.has_run_users_code.store(true, Relaxed)).ok();
}

/// Gives `running` back with the outcome.
fn during<T>(is_waiting: bool, running: Option<Running>, work: impl FnOnce() -> T) -> (T, Option<Running>) {
    // An engine can be dropped as its thread ends, after `ACTIVITY` has been.
    let set = |is_waiting: bool, running: Option<Running>| {
        let swap = |activity: &Arc<Activity>| {
            let wait = if is_waiting { activity.progress.fetch_add(1, Relaxed) + 1 } else { 0 };
            (activity.wait.swap(wait, Relaxed) != 0, std::mem::replace(&mut *activity.running(), running))
        };
        ACTIVITY.try_with(swap).unwrap_or_default()
    };
    let (was_waiting, outer) = set(is_waiting, running);
    let outcome = work();
    (outcome, set(was_waiting, outer).1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_timed_as_a_whole_and_since_its_last_part_and_compiling_is_left_out() {
        let mut waits = DeviceWaits::of_this_thread();
        let mut looks = |count| {
            let wait = (0..count).map(|_| waits.look(Duration::from_secs(1))).last().unwrap();
            [wait.length, wait.stalled].map(|time| time.as_secs())
        };
        assert_eq!(looks(3), [0, 0]);
        waiting(|| {
            assert_eq!(looks(4), [3, 3]);
            note_progress();
            assert_eq!(looks(2), [5, 1]);
            not_waiting(|| assert_eq!(looks(9), [0, 0]));
            assert_eq!(looks(2), [1, 1]);
        });
        waiting(|| assert_eq!(looks(1), [0, 0]));
        assert_eq!(looks(3), [0, 0]);
    }

    impl Stoppable for AtomicU64 {
        fn stop(&self) {
            self.fetch_add(1, Relaxed);
        }

        fn progress(&self) -> u64 {
            0
        }
    }

    #[test]
    fn a_stop_is_asked_for_until_the_work_ends_and_its_reason_gets_the_place_of_the_loop() {
        let (waits, requests) = (DeviceWaits::of_this_thread(), Arc::new(AtomicU64::new(0)));
        let (reason, place) = (Diagnostic::error("too slow"), fragloom_base::Source::new("a", "for (;;);").at(0..3));
        let expected = reason.clone().label(place.clone(), "it was stopped in this loop");
        assert_eq!(waits.stop(reason.clone()), None);
        let outcome = std::thread::scope(|scope| {
            stoppable(requests.clone(), || {
                waiting(|| assert_eq!(waits.stop(reason.clone()), None));
                check_not_stopped().unwrap();
                scope.spawn(|| assert_eq!(waits.stop(reason.clone()).as_ref(), Some(&expected)));
                while requests.load(Relaxed) < 3 {
                    std::thread::yield_now();
                }
                Err(check_not_stopped().unwrap_err().at(place.clone()))
            })
        });
        assert_eq!(outcome, Err::<(), _>(expected));
        check_not_stopped().unwrap();
    }
}
