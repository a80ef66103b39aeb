//! Cameras and microphones, through ffmpeg's input devices.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::process::ChildStdout;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use fragloom_base::{Diagnostic, Result};

use crate::ffmpeg::Call;
use crate::{Analyser, Meter, Picture, Pixels, Reading, SAMPLE_RATE};

/// The formats that a device's name can start with, as in `alsa:hw:1`.
const FORMATS: [&str; 10] =
    ["alsa", "avfoundation", "dshow", "gdigrab", "jack", "lavfi", "oss", "pulse", "v4l2", "x11grab"];
/// The system's usual format and first device, for pictures and for sound.
const USUAL: [(&str, &str); 2] = if cfg!(target_os = "macos") {
    [("avfoundation", "default:none"), ("avfoundation", "none:default")]
} else if cfg!(windows) {
    [("dshow", ""), ("dshow", "")]
} else {
    [("v4l2", "/dev/video0"), ("pulse", "default")]
};
/// A device that has failed is tried again this often, as it may have been plugged back in.
const RETRY: Duration = Duration::from_secs(2);
const MAX_SIDE: u32 = 8192;
/// More than an [`Analyser`] looks back.
const KEPT_SAMPLES: usize = 2 * SAMPLE_RATE as usize;
/// Samples come in bursts, so a recording stays this far behind the newest.
const SLACK: i64 = SAMPLE_RATE as i64 / 25;

/// What a device has delivered. Its thread, and its ffmpeg, end when this is dropped.
struct Capture<T>(Arc<Mutex<Delivered<T>>>);

#[derive(Default)]
struct Delivered<T> {
    latest: T,
    problem: Option<Diagnostic>,
}

/// Reads the next piece from the pipe, and gives the way to put it with the rest.
type Reader<T> = fn(&mut BufReader<ChildStdout>) -> io::Result<Box<dyn FnOnce(&mut T)>>;

impl<T: Default + Send + 'static> Capture<T> {
    fn start(call: impl Fn() -> Call + Send + 'static, read: Reader<T>) -> Self {
        let capture = Self(Arc::default());
        let shared = Arc::downgrade(&capture.0);
        thread::spawn(move || {
            let mut has_reported = false;
            while let Err(problem) = Self::follow(call(), read, &shared, &mut has_reported) {
                let Some(shared) = shared.upgrade() else { return };
                if !std::mem::replace(&mut has_reported, true) {
                    Self(shared).lock().problem = Some(problem);
                }
                thread::sleep(RETRY);
            }
        });
        capture
    }

    /// Goes on until the device fails, or nobody wants it.
    fn follow(call: Call, read: Reader<T>, shared: &Weak<Mutex<Delivered<T>>>, has_reported: &mut bool) -> Result<()> {
        let (mut process, pipe) = call.read(|_| false)?;
        let mut pipe = BufReader::new(pipe);
        while let Ok(deliver) = read(&mut pipe) {
            let Some(shared) = shared.upgrade() else { return Ok(()) };
            deliver(&mut Self(shared).lock().latest);
            *has_reported = false;
        }
        drop(pipe);
        process.finish().and_then(|lines| Err(process.error("has stopped", &lines)))
    }

    fn lock(&self) -> MutexGuard<'_, Delivered<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the problem, if there is a new one, and otherwise looks at what has come.
    fn look<R>(&self, look: impl FnOnce(&mut T) -> R) -> Result<R> {
        let delivered = &mut *self.lock();
        delivered.problem.take().map_or_else(|| Ok(look(&mut delivered.latest)), Err)
    }
}

/// An ffmpeg that reads a device, given as `NAME` or `FORMAT:NAME`. An empty name is the usual device.
fn input(what: &str, device: &str, (usual_format, usual_name): (&str, &str)) -> Call {
    let named = device.split_once(':').filter(|(format, _)| FORMATS.contains(format));
    let (format, name) = named.unwrap_or((usual_format, if device.is_empty() { usual_name } else { device }));
    let options: &[&str] = match format {
        "lavfi" => &["-re"],
        // The default of 29.97 is a rate that Apple's cameras refuse.
        "avfoundation" => &["-framerate", "30"],
        "pulse" => &["-fragment_size", "2048"],
        "dshow" => &["-audio_buffer_size", "20"],
        _ => &[],
    };
    Call::ffmpeg(format!("cannot read the {what} `{name}`")).args(options).args([
        "-probesize",
        "32",
        "-f",
        format,
        "-i",
        name,
        "-flush_packets",
        "1",
    ])
}

pub struct Camera(Capture<Option<Picture>>);

impl Camera {
    /// Returns at once. What goes wrong is told by [`Self::take_picture`].
    pub fn open(device: &str) -> Self {
        let device = device.to_owned();
        let output = "-an -fps_mode passthrough -pix_fmt rgba -c:v pam -threads 1 -f image2pipe pipe:1";
        let call = move || input("camera", &device, USUAL[0]).args(output.split(' '));
        Self(Capture::start(call, |pipe| {
            let picture = read_pam(pipe)?;
            Ok(Box::new(|latest| *latest = Some(picture)))
        }))
    }

    /// The newest picture, if one has come since the last call. An error is given once, and the camera is tried again.
    pub fn take_picture(&self) -> Result<Option<Picture>> {
        self.0.look(Option::take)
    }
}

/// One picture of a stream in which each has a header with its size.
fn read_pam(pipe: &mut impl BufRead) -> io::Result<Picture> {
    let header = pipe.lines().take_while(|line| !line.as_ref().is_ok_and(|line| line == "ENDHDR"));
    let header = header.collect::<io::Result<Vec<_>>>()?;
    let side = |name: &str| {
        let side = header.iter().find_map(|line| line.strip_prefix(name)?.trim().parse().ok());
        side.filter(|side| (1..=MAX_SIDE).contains(side)).ok_or(io::ErrorKind::InvalidData)
    };
    let (width, height) = (side("WIDTH")?, side("HEIGHT")?);
    let mut samples = vec![0; 4 * width as usize * height as usize];
    pipe.read_exact(&mut samples)?;
    Ok(Picture { width, height, pixels: Pixels::U8(samples) })
}

pub struct Microphone {
    capture: Capture<Heard>,
    analyser: Analyser,
    meter: Meter,
    /// How far [`Self::next_samples`] has got.
    taken: i64,
}

#[derive(Default)]
struct Heard {
    samples: VecDeque<f32>,
    /// How many there have ever been.
    count: i64,
}

impl Microphone {
    /// Returns at once. What goes wrong is told by [`Self::listen`].
    pub fn open(device: &str) -> Self {
        let (device, rate) = (device.to_owned(), SAMPLE_RATE.to_string());
        let call = move || {
            input("microphone", &device, USUAL[1]).args(["-vn", "-ac", "1", "-ar", &rate, "-f", "f32le", "pipe:1"])
        };
        let capture = Capture::start(call, |pipe| {
            let mut bytes = [[0; 4]; 256];
            pipe.read_exact(bytes.as_flattened_mut())?;
            Ok(Box::new(move |Heard { samples, count }| {
                samples.extend(bytes.map(f32::from_le_bytes));
                samples.drain(..samples.len().saturating_sub(KEPT_SAMPLES));
                *count += bytes.len() as i64;
            }))
        });
        Self { capture, analyser: Analyser::default(), meter: Meter::default(), taken: 0 }
    }

    /// The [`Analyser::texture`], the [`Analyser::spectrum`] and the levels of what has just been heard. An error is
    /// given once, and the device is tried again.
    pub fn listen(&mut self) -> Result<([Vec<u8>; 2], Reading)> {
        self.capture.look(|heard| {
            let (now, read) = (heard.count, |first, wanted: &mut [f32]| heard.read(first, wanted));
            ([self.analyser.texture(now, read), Analyser::spectrum(now, read)], self.meter.read(now, read))
        })
    }

    /// The next `count` samples, for a recording. Its clock is not the device's, so they jump if the two drift far apart.
    pub fn next_samples(&mut self, count: usize) -> Vec<f32> {
        let (heard, mut samples) = (&self.capture.lock().latest, vec![0.0; count]);
        let last_start = heard.count - count as i64;
        if !(0..=4 * SLACK).contains(&(last_start - self.taken)) {
            self.taken = last_start - SLACK;
        }
        heard.read(self.taken, &mut samples);
        self.taken += count as i64;
        samples
    }
}

impl Heard {
    fn read(&self, first: i64, wanted: &mut [f32]) {
        let oldest = self.count - self.samples.len() as i64;
        for (place, sample) in (first - oldest..).zip(wanted) {
            *sample = usize::try_from(place).ok().and_then(|place| self.samples.get(place)).map_or(0.0, |it| *it);
        }
    }
}
