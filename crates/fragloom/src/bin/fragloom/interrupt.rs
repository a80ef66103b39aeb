//! Ctrl-C, and a farm's request to stop. The first ends the work in good order, and the second ends it at once.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// The status that shells give to a command that Ctrl-C ended.
pub const STATUS: u8 = 130;

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on, the caller must look at [`requested`] often.
pub fn listen() {
    static LISTENING: Once = Once::new();
    LISTENING.call_once(|| {
        for signal in [SIGINT, SIGTERM] {
            let at_once = flag::register_conditional_shutdown(signal, STATUS.into(), Arc::clone(&REQUESTED));
            at_once.and_then(|_| flag::register(signal, Arc::clone(&REQUESTED))).expect("these signals can be handled");
        }
    });
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
