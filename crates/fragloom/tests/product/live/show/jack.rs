//! A JACK server with no hardware, and MIDI devices on it.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int, c_ulong, c_void};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use libloading::Library;

use crate::live::running::signal;

type Handle = *mut c_void;

static LIBRARY: LazyLock<Library> = LazyLock::new(|| unsafe { Library::new("libjack.so.0") }.unwrap());
/// JACK allows only a few servers, and its library serves one at a time.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

/// A server that is killed keeps its place among those few, until another takes its name.
const NAME: &str = "fragloom-tests";

macro_rules! jack {
    ($name:ident($($value:expr => $ty:ty),*) -> $result:ty) => {
        unsafe {
            let name = concat!("jack_", stringify!($name));
            LIBRARY.get::<unsafe extern "C" fn($($ty),*) -> $result>(name.as_bytes()).unwrap()($($value),*)
        }
    };
}

pub struct Server {
    pub name: String,
    process: Child,
    _turn: std::sync::MutexGuard<'static, ()>,
}

impl Server {
    pub fn start() -> Self {
        let (_turn, name) = (ONE_AT_A_TIME.lock().unwrap_or_else(|it| it.into_inner()), NAME.to_owned());
        let mut command = Command::new("jackd");
        command.args(["--name", &name]).args("--no-realtime --sync --timeout 500 -d dummy -r 48000 -p 256".split(' '));
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut wait = Command::new("jack_wait");
        assert!(wait.args(["--server", &name, "--wait", "--timeout", "60"]).output().unwrap().status.success());
        Self { name, process, _turn }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        signal(self.process.id(), "TERM");
        self.process.wait().ok();
    }
}

/// It is unplugged when it is dropped.
pub struct Device {
    client: Handle,
    shared: Box<Shared>,
}

struct Shared {
    capture: Handle,
    playback: Handle,
    connected_cycles: AtomicU32,
    to_send: Mutex<Vec<Vec<u8>>>,
    received: Mutex<Vec<Vec<u8>>>,
}

#[repr(C)]
struct Event(u32, usize, *const u8);

extern "C" fn process(samples: u32, shared: Handle) -> c_int {
    let Shared { capture, playback, connected_cycles, to_send, received } = unsafe { &*shared.cast() };
    let [out, back] = [capture, playback].map(|port| jack!(port_get_buffer(*port => Handle, samples => u32) -> Handle));
    jack!(midi_clear_buffer(out => Handle) -> ());
    // A connection is listed a few cycles before it carries anything.
    let is_connected = jack!(port_connected(*capture => Handle) -> c_int) > 0;
    let is_heard = is_connected && connected_cycles.fetch_add(1, Ordering::Relaxed) > 20;
    for bytes in to_send.lock().unwrap().extract_if(.., |_| is_heard) {
        jack!(midi_event_write(out => Handle, 0 => u32, bytes.as_ptr() => *const u8, bytes.len() => usize) -> c_int);
    }
    for index in 0..jack!(midi_get_event_count(back => Handle) -> u32) {
        let mut event = Event(0, 0, std::ptr::null());
        jack!(midi_event_get(&mut event => *mut Event, back => Handle, index => u32) -> c_int);
        received.lock().unwrap().push(unsafe { std::slice::from_raw_parts(event.2, event.1) }.to_vec());
    }
    0
}

impl Device {
    pub fn plug(server: &Server, name: &str) -> Self {
        type Open = unsafe extern "C" fn(*const c_char, c_int, *mut c_int, ...) -> Handle;
        let ([name, server], named_server_only) = ([name, &server.name].map(|text| CString::new(text).unwrap()), 1 | 4);
        let open = unsafe { LIBRARY.get::<Open>(b"jack_client_open") }.unwrap();
        let client = unsafe { open(name.as_ptr(), named_server_only, &mut 0, server.as_ptr()) };
        assert!(!client.is_null());
        let [playback, capture] = [(c"playback", 1), (c"capture", 2)].map(|(name, flags)| {
            let (name, kind) = (name.as_ptr(), c"8 bit raw midi".as_ptr());
            jack!(port_register(client => Handle, name => *const c_char, kind => *const c_char, flags => c_ulong, 0 => c_ulong) -> Handle)
        });
        let shared = Box::new(Shared {
            capture,
            playback,
            connected_cycles: 0.into(),
            to_send: Mutex::default(),
            received: Mutex::default(),
        });
        let pointer: Handle = (&raw const *shared).cast_mut().cast();
        jack!(set_process_callback(client => Handle, process => extern "C" fn(u32, Handle) -> c_int, pointer => Handle) -> c_int);
        assert_eq!(jack!(activate(client => Handle) -> c_int), 0);
        Self { client, shared }
    }

    /// It returns when the message has left.
    pub fn play(&self, message: &[u8]) {
        self.shared.to_send.lock().unwrap().push(message.to_vec());
        let began = Instant::now();
        while !self.shared.to_send.lock().unwrap().is_empty() {
            assert!(began.elapsed() < Duration::from_secs(120), "nothing listens to the device");
            std::thread::sleep(Duration::from_micros(200));
        }
    }

    pub fn received(&self) -> Vec<Vec<u8>> {
        self.shared.received.lock().unwrap().clone()
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        jack!(client_close(self.client => Handle) -> c_int);
    }
}
