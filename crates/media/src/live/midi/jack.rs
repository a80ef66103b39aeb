//! The MIDI ports of JACK, and of PipeWire, which has the same library. The crates for it need its headers to build,
//! so the few calls are loaded here at run time. Their types are those of `jack/jack.h` and `jack/midiport.h`.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_ulong, c_void};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};
use std::{ptr, slice, thread};

use libloading::Library;

use super::{Driver, Inlet, Port, QUEUE};

const MIDI_TYPE: &CStr = c"8 bit raw midi";
const CLIENT_NAME: &CStr = c"fragloom";
const NO_START_SERVER: c_int = 1;
const IS_INPUT: c_ulong = 1;
const IS_OUTPUT: c_ulong = 2;
/// The longest wait for cycles that may never come.
const PATIENCE: Duration = Duration::from_millis(500);
/// A connection carries nothing for its first cycle or two, and a message takes one to leave.
const SETTLING_CYCLES: u32 = 4;

type Handle = *mut c_void;
type Text = *const c_char;

#[repr(C)]
struct MidiEvent {
    time: u32,
    size: usize,
    buffer: *const u8,
}

macro_rules! api {
    ($($name:ident: $ty:ty,)*) => {
        struct Api {
            $($name: $ty,)*
            _library: Library,
        }

        impl Api {
            fn load() -> Option<Self> {
                // SAFETY: each symbol is given the type that JACK's headers declare, and the library is never unloaded.
                unsafe {
                    let library = Library::new("libjack.so.0").ok()?;
                    Some(Self {
                        $($name: *library.get(concat!("jack_", stringify!($name)).as_bytes()).ok()?,)*
                        _library: library,
                    })
                }
            }
        }
    };
}

api! {
    set_error_function: unsafe extern "C" fn(extern "C" fn(Text)),
    set_info_function: unsafe extern "C" fn(extern "C" fn(Text)),
    client_open: unsafe extern "C" fn(Text, c_int, *mut c_int, ...) -> Handle,
    client_close: unsafe extern "C" fn(Handle) -> c_int,
    on_shutdown: unsafe extern "C" fn(Handle, unsafe extern "C" fn(Handle), Handle),
    set_process_callback: unsafe extern "C" fn(Handle, unsafe extern "C" fn(u32, Handle) -> c_int, Handle) -> c_int,
    activate: unsafe extern "C" fn(Handle) -> c_int,
    get_sample_rate: unsafe extern "C" fn(Handle) -> u32,
    get_ports: unsafe extern "C" fn(Handle, Text, Text, c_ulong) -> *mut Text,
    free: unsafe extern "C" fn(Handle),
    port_register: unsafe extern "C" fn(Handle, Text, Text, c_ulong, c_ulong) -> Handle,
    port_name: unsafe extern "C" fn(Handle) -> Text,
    port_connected: unsafe extern "C" fn(Handle) -> c_int,
    port_get_buffer: unsafe extern "C" fn(Handle, u32) -> Handle,
    connect: unsafe extern "C" fn(Handle, Text, Text) -> c_int,
    midi_get_event_count: unsafe extern "C" fn(Handle) -> u32,
    midi_event_get: unsafe extern "C" fn(*mut MidiEvent, Handle, u32) -> c_int,
    midi_clear_buffer: unsafe extern "C" fn(Handle),
    midi_event_write: unsafe extern "C" fn(Handle, u32, *const u8, usize) -> c_int,
}

static API: LazyLock<Option<Api>> = LazyLock::new(|| {
    // The library would print several lines each time that it finds no server.
    extern "C" fn ignore(_: Text) {}
    // SAFETY: both take any function of this type.
    Api::load()
        .inspect(|api| unsafe { [api.set_error_function, api.set_info_function].iter().for_each(|set| set(ignore)) })
});

struct Client {
    api: &'static Api,
    handle: Handle,
    has_shut_down: Arc<AtomicBool>,
}

impl Client {
    /// It starts no server.
    fn open() -> Option<Self> {
        unsafe extern "C" fn note_shutdown(flag: Handle) {
            // SAFETY: the flag lives until its client has been closed.
            unsafe { &*flag.cast::<AtomicBool>() }.store(true, Ordering::Relaxed);
        }
        let (api, has_shut_down) = (API.as_ref()?, Arc::<AtomicBool>::default());
        // SAFETY: the name is a C string, and the handle is used only if it is not null.
        let handle = unsafe { (api.client_open)(CLIENT_NAME.as_ptr(), NO_START_SERVER, &mut 0) };
        (!handle.is_null()).then(|| {
            unsafe { (api.on_shutdown)(handle, note_shutdown, Arc::as_ptr(&has_shut_down).cast_mut().cast()) };
            Self { api, handle, has_shut_down }
        })
    }

    fn is_alive(&self) -> bool {
        !self.has_shut_down.load(Ordering::Relaxed)
    }

    fn senders(&self) -> Vec<String> {
        // SAFETY: the list is null, or ends with a null, and is ours to free.
        unsafe {
            let list = (self.api.get_ports)(self.handle, ptr::null(), MIDI_TYPE.as_ptr(), IS_OUTPUT);
            if list.is_null() {
                return Vec::new();
            }
            let names = (0..).map(|index| *list.add(index)).take_while(|name| !name.is_null());
            let names = names.map(|name| CStr::from_ptr(name).to_string_lossy().into_owned()).collect();
            (self.api.free)(list.cast());
            names
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // SAFETY: it is open, and no callback runs after this.
        unsafe { (self.api.client_close)(self.handle) };
    }
}

#[derive(Default)]
pub struct Jack {
    /// It has no ports, and only lists those of others.
    lookout: Option<Client>,
}

impl Driver for Jack {
    fn ports(&mut self) -> Vec<String> {
        self.lookout = self.lookout.take().filter(Client::is_alive).or_else(Client::open);
        let names = self.lookout.iter().flat_map(Client::senders);
        names.filter(|name| !name.as_bytes().starts_with(CLIENT_NAME.to_bytes())).collect()
    }

    /// Each device has a client of its own, so that no port is added to one whose callback is running.
    fn open(&mut self, name: &str, inlet: Inlet) -> Result<Box<dyn Port>, String> {
        let client = Client::open().ok_or("JACK's server does not answer")?;
        let (api, handle, (outgoing, to_send)) = (client.api, client.handle, mpsc::sync_channel(QUEUE));
        // Every bridge to hardware names the two directions of a device like this.
        let names = [name.to_owned(), name.replace("capture", "playback")].map(CString::new);
        let [Ok(source), Ok(sink)] = names else { return Err("its name is not text".to_owned()) };
        // SAFETY: the ports are checked before use. The cycle is touched only by the callback, and outlives the client.
        unsafe {
            let register =
                |name: &CStr, flags| (api.port_register)(handle, name.as_ptr(), MIDI_TYPE.as_ptr(), flags, 0);
            let (input, output) = (register(c"in", IS_INPUT), register(c"out", IS_OUTPUT));
            if input.is_null() || output.is_null() {
                return Err("JACK has no more ports".to_owned());
            }
            let sample = Duration::from_secs(1) / (api.get_sample_rate)(handle).max(1);
            let cycles = Arc::<AtomicU32>::default();
            let cycle = Box::into_raw(Box::new(Cycle {
                api,
                input,
                output,
                sample,
                count: Arc::clone(&cycles),
                inlet,
                to_send,
            }));
            let opened = Opened { client: Some(client), input, cycle, cycles, outgoing };
            if (api.set_process_callback)(handle, process, cycle.cast()) != 0
                || (api.activate)(handle) != 0
                || (api.connect)(handle, source.as_ptr(), (api.port_name)(input)) != 0
            {
                return Err("JACK does not connect it".to_owned());
            }
            // This fails for a device that only sends.
            (api.connect)(handle, (api.port_name)(output), sink.as_ptr());
            opened.settle();
            Ok(Box::new(opened))
        }
    }
}

/// What JACK's own thread works with.
struct Cycle {
    api: &'static Api,
    input: Handle,
    output: Handle,
    /// The length of one.
    sample: Duration,
    count: Arc<AtomicU32>,
    inlet: Inlet,
    to_send: Receiver<[u8; 3]>,
}

unsafe extern "C" fn process(samples: u32, cycle: Handle) -> c_int {
    // SAFETY: see `Jack::open`. The buffers, and the bytes of their events, hold for this call.
    unsafe {
        let Cycle { api, input, output, sample, count, inlet, to_send } = &mut *cycle.cast::<Cycle>();
        let ([heard, said], now) = ([*input, *output].map(|port| (api.port_get_buffer)(port, samples)), Instant::now());
        for index in 0..(api.midi_get_event_count)(heard) {
            let mut event = MidiEvent { time: 0, size: 0, buffer: ptr::null() };
            if (api.midi_event_get)(&mut event, heard, index) == 0 && event.size > 0 {
                // A cycle brings what happened during the one before.
                let at = now.checked_sub(*sample * samples.saturating_sub(event.time)).unwrap_or(now);
                inlet.take(slice::from_raw_parts(event.buffer, event.size), at);
            }
        }
        (api.midi_clear_buffer)(said);
        for message in to_send.try_iter() {
            (api.midi_event_write)(said, 0, message.as_ptr(), message.len());
        }
        count.fetch_add(1, Ordering::Relaxed);
    }
    0
}

struct Opened {
    client: Option<Client>,
    input: Handle,
    cycle: *mut Cycle,
    cycles: Arc<AtomicU32>,
    outgoing: SyncSender<[u8; 3]>,
}

impl Opened {
    fn settle(&self) {
        let (began, first) = (Instant::now(), self.cycles.load(Ordering::Relaxed));
        while self.cycles.load(Ordering::Relaxed).wrapping_sub(first) < SETTLING_CYCLES && began.elapsed() < PATIENCE {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

impl Port for Opened {
    fn send(&mut self, message: [u8; 3]) {
        self.outgoing.try_send(message).ok();
    }

    /// A device that went and came back between two scans has the same name, and no connection.
    fn is_open(&self) -> bool {
        // SAFETY: the port is valid while its server runs.
        self.client.as_ref().is_some_and(|it| it.is_alive() && unsafe { (it.api.port_connected)(self.input) } > 0)
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        if self.is_open() {
            self.settle();
        }
        self.client = None;
        // SAFETY: it came from a box, and the callback has ended with its client.
        drop(unsafe { Box::from_raw(self.cycle) });
    }
}
