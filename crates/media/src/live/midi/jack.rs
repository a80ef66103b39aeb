//! The MIDI ports of JACK, and of PipeWire, which has the same library. The crates for it need its headers to build,
//! so the few calls are loaded here at run time. Their types are those of `jack/jack.h` and `jack/midiport.h`.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_ulong, c_void};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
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
    port_unregister: unsafe extern "C" fn(Handle, Handle) -> c_int,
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

/// There is only ever one. JACK 2 can stall for good if a process closes one of several while another program joins.
struct Client {
    handle: Handle,
    shared: Box<Shared>,
}

/// What JACK's own threads work with.
struct Shared {
    api: &'static Api,
    /// The length of one.
    sample: Duration,
    cycles: AtomicU32,
    has_shut_down: AtomicBool,
    devices: Mutex<Vec<Device>>,
}

/// Our two ports for one device.
struct Device {
    input: Handle,
    output: Handle,
    inlet: Inlet,
    to_send: Receiver<[u8; 3]>,
}

impl Client {
    /// It starts no server.
    fn open() -> Option<Self> {
        let api = API.as_ref()?;
        // SAFETY: the handle is used only if it is not null, and `shared` lives until the client has been closed.
        unsafe {
            let handle = (api.client_open)(CLIENT_NAME.as_ptr(), NO_START_SERVER, &mut 0);
            if handle.is_null() {
                return None;
            }
            let sample = Duration::from_secs(1) / (api.get_sample_rate)(handle).max(1);
            let (cycles, has_shut_down, devices) = Default::default();
            let client = Self { handle, shared: Box::new(Shared { api, sample, cycles, has_shut_down, devices }) };
            let shared = (&raw const *client.shared).cast_mut().cast();
            (api.on_shutdown)(handle, note_shutdown, shared);
            ((api.set_process_callback)(handle, process, shared) == 0 && (api.activate)(handle) == 0).then_some(client)
        }
    }

    fn is_alive(&self) -> bool {
        !self.shared.has_shut_down.load(Ordering::Relaxed)
    }

    fn devices(&self) -> MutexGuard<'_, Vec<Device>> {
        self.shared.devices.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn senders(&self) -> Vec<String> {
        let api = self.shared.api;
        // SAFETY: the list is null, or ends with a null, and is ours to free.
        unsafe {
            let list = (api.get_ports)(self.handle, ptr::null(), MIDI_TYPE.as_ptr(), IS_OUTPUT);
            if list.is_null() {
                return Vec::new();
            }
            let names = (0..).map(|index| *list.add(index)).take_while(|name| !name.is_null());
            let names = names.map(|name| CStr::from_ptr(name).to_string_lossy().into_owned()).collect();
            (api.free)(list.cast());
            names
        }
    }

    fn settle(&self) {
        let (began, cycles) = (Instant::now(), || self.shared.cycles.load(Ordering::Relaxed));
        let first = cycles();
        while cycles().wrapping_sub(first) < SETTLING_CYCLES && began.elapsed() < PATIENCE {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // SAFETY: it is open, and no callback runs after this.
        unsafe { (self.shared.api.client_close)(self.handle) };
    }
}

unsafe extern "C" fn note_shutdown(shared: Handle) {
    // SAFETY: see `Client::open`.
    unsafe { &*shared.cast::<Shared>() }.has_shut_down.store(true, Ordering::Relaxed);
}

unsafe extern "C" fn process(samples: u32, shared: Handle) -> c_int {
    // SAFETY: a device leaves the list before its ports go. Buffers, and the bytes of their events, hold for this call.
    unsafe {
        let (Shared { api, sample, cycles, devices, .. }, now) = (&*shared.cast(), Instant::now());
        // This thread must not wait. The list is held only for the instant in which a device comes or goes.
        let Ok(mut devices) = devices.try_lock() else { return 0 };
        for Device { input, output, inlet, to_send } in devices.iter_mut() {
            let [heard, said] = [*input, *output].map(|port| (api.port_get_buffer)(port, samples));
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
        }
        cycles.fetch_add(1, Ordering::Relaxed);
    }
    0
}

#[derive(Default)]
pub struct Jack {
    client: Option<Rc<Client>>,
    /// It gives our ports their names.
    opened: u64,
}

impl Driver for Jack {
    fn ports(&mut self) -> Vec<String> {
        self.client = match self.client.take() {
            // Its ports go after this scan, and it with them. The next scan opens another.
            Some(client) => client.is_alive().then_some(client),
            None => Client::open().map(Rc::new),
        };
        let names = self.client.iter().flat_map(|client| client.senders());
        names.filter(|name| !name.as_bytes().starts_with(CLIENT_NAME.to_bytes())).collect()
    }

    fn open(&mut self, name: &str, inlet: Inlet) -> Result<Box<dyn Port>, String> {
        let client = self.client.clone().ok_or("JACK's server does not answer")?;
        let (api, handle, (outgoing, to_send)) = (client.shared.api, client.handle, mpsc::sync_channel(QUEUE));
        self.opened += 1;
        // Every bridge to hardware names the two directions of a device like this.
        let names = [
            name.to_owned(),
            name.replace("capture", "playback"),
            format!("in_{}", self.opened),
            format!("out_{}", self.opened),
        ];
        let [Ok(source), Ok(sink), Ok(input), Ok(output)] = names.map(CString::new) else {
            return Err("its name is not text".to_owned());
        };
        // SAFETY: the names are C strings, and the ports are checked before use.
        unsafe {
            let register =
                |name: &CStr, flags| (api.port_register)(handle, name.as_ptr(), MIDI_TYPE.as_ptr(), flags, 0);
            let ports @ [input, output] = [register(&input, IS_INPUT), register(&output, IS_OUTPUT)];
            let opened = Opened { client, ports, outgoing };
            if input.is_null() || output.is_null() {
                return Err("JACK has no more ports".to_owned());
            }
            opened.client.devices().push(Device { input, output, inlet, to_send });
            if (api.connect)(handle, source.as_ptr(), (api.port_name)(input)) != 0 {
                return Err("JACK does not connect it".to_owned());
            }
            // This fails for a device that only sends.
            (api.connect)(handle, (api.port_name)(output), sink.as_ptr());
            opened.client.settle();
            Ok(Box::new(opened))
        }
    }
}

struct Opened {
    client: Rc<Client>,
    /// In, and out.
    ports: [Handle; 2],
    outgoing: SyncSender<[u8; 3]>,
}

impl Port for Opened {
    fn send(&mut self, message: [u8; 3]) {
        self.outgoing.try_send(message).ok();
    }

    /// A device that went and came back between two scans has the same name, and no connection.
    fn is_open(&self) -> bool {
        let [input, _] = self.ports;
        // SAFETY: a port is valid while its server runs.
        self.client.is_alive() && !input.is_null() && unsafe { (self.client.shared.api.port_connected)(input) } > 0
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        if self.is_open() {
            self.client.settle();
        }
        let gone = self.client.devices().extract_if(.., |device| device.input == self.ports[0]).next();
        drop(gone);
        for port in self.ports.into_iter().filter(|port| !port.is_null() && self.client.is_alive()) {
            // SAFETY: it is this client's, and the callback no longer has it.
            unsafe { (self.client.shared.api.port_unregister)(self.client.handle, port) };
        }
    }
}
