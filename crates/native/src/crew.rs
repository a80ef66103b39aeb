//! Shares work among the cores.
//!
//! A thread that is woken is often put on its waker's core, and is moved only milliseconds later, when a short pass is over.
//! So helpers stay awake from one pass to the next, and nothing waits for a helper that has not begun.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::{Duration, Instant};

/// How long a thread looks for what it waits for, before it sleeps.
const LINGER: Duration = Duration::from_micros(300);

type Work = Arc<dyn Fn() + Send + Sync>;
/// A helper reads it for as long as it works. It is None once the work is over.
type Offer = Arc<RwLock<Option<Work>>>;

struct Crew {
    /// One for each helper that is wanted.
    offers: Vec<Offer>,
    awake: usize,
}

static CREW: Mutex<Crew> = Mutex::new(Crew { offers: Vec::new(), awake: 0 });
/// Changes with each call for helpers, who watch it without the lock.
static CALLS: AtomicUsize = AtomicUsize::new(0);

/// Runs `work` on this thread, and on up to `helpers` others. Once this returns or unwinds, no thread runs it.
pub fn share(helpers: usize, work: Work) {
    let offer = Withdrawn(Arc::new(RwLock::new(Some(Arc::clone(&work)))));
    let mut crew = crew();
    crew.offers.extend(std::iter::repeat_n(Arc::clone(&offer.0), helpers));
    let asleep = helpers.saturating_sub(crew.awake);
    crew.awake += asleep;
    drop(crew);
    CALLS.fetch_add(1, Relaxed);
    (0..asleep).for_each(|_| rayon::spawn(help));
    work();
}

/// An offer that is withdrawn when this is dropped.
struct Withdrawn(Offer);

impl Drop for Withdrawn {
    fn drop(&mut self) {
        crew().offers.retain(|offer| !Arc::ptr_eq(offer, &self.0));
        linger(|| self.0.try_write().is_ok());
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

fn help() {
    let mut has_given_up = false;
    loop {
        let (calls, mut crew) = (CALLS.load(Relaxed), crew());
        let offer = crew.offers.pop();
        if offer.is_none() && has_given_up {
            crew.awake -= 1;
            return;
        }
        drop(crew);
        has_given_up = offer.is_none() && !linger(|| CALLS.load(Relaxed) != calls);
        if let Some(offer) = offer {
            offer.read().iter().flat_map(|work| work.iter()).for_each(|work| work());
        }
    }
}

/// Whether something came about in time.
fn linger(has_come: impl Fn() -> bool) -> bool {
    let began = Instant::now();
    while !has_come() {
        if began.elapsed() > LINGER {
            return false;
        }
        std::thread::yield_now();
    }
    true
}

fn crew() -> MutexGuard<'static, Crew> {
    CREW.lock().expect("no thread panics with it")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn helpers_join_in_and_none_works_after_the_return() {
        for _ in 0..20 {
            let counts = Arc::new([0, 0].map(AtomicUsize::new));
            let own = Arc::clone(&counts);
            let work = move || {
                let [begun, ended] = &*own;
                begun.fetch_add(1, Relaxed);
                while begun.load(Relaxed) < 2 {
                    std::thread::yield_now();
                }
                if rayon::current_thread_index().is_some() {
                    std::thread::sleep(3 * LINGER);
                }
                ended.fetch_add(1, Relaxed);
            };
            share(1, Arc::new(work));
            assert_eq!(counts.each_ref().map(|count| count.load(Relaxed)), [2, 2]);
        }
    }
}
