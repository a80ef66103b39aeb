//! Linux's raw MIDI ports, which are files, and any other device or named pipe that is asked for by its path.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::{Driver, Inlet, Port};

/// How soon a reader sees that its port is no longer wanted.
const PATIENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 200_000_000 };

pub struct Raw {
    paths: Vec<String>,
}

struct Opened {
    file: Arc<File>,
    /// What is written to a pipe would come back as input.
    is_device: bool,
    reader: JoinHandle<()>,
}

impl Raw {
    pub fn with_paths(wanted: &[String]) -> Self {
        Self { paths: wanted.iter().filter(|name| name.contains('/')).cloned().collect() }
    }

    fn files(&self) -> Vec<(String, PathBuf)> {
        let named = |entry: fs::DirEntry| {
            let file_name = entry.file_name().into_string().ok()?;
            let (card, device) = file_name.strip_prefix("midiC")?.split_once('D')?;
            let about = fs::read_to_string(format!("/proc/asound/card{card}/midi{device}")).unwrap_or_default();
            Some((format!("{} (hw:{card},{device})", about.lines().next().unwrap_or("MIDI")), entry.path()))
        };
        let given = self.paths.iter().map(|path| (path.clone(), PathBuf::from(path))).filter(|(_, path)| path.exists());
        fs::read_dir("/dev/snd").into_iter().flatten().flatten().filter_map(named).chain(given).collect()
    }
}

impl Driver for Raw {
    fn ports(&mut self) -> Vec<String> {
        self.files().into_iter().map(|(name, _)| name).collect()
    }

    fn open(&mut self, name: &str, inlet: Inlet) -> Result<Box<dyn Port>, String> {
        let (_, path) = self.files().into_iter().find(|(own, _)| own == name).ok_or("it has gone")?;
        let kind = fs::metadata(&path).map_err(|cause| cause.to_string())?.file_type();
        if !kind.is_char_device() && !kind.is_fifo() {
            return Err("it is neither a device nor a named pipe".to_owned());
        }
        // A pipe that is also open for writing does not end when a sender leaves.
        let open = |writes| File::options().read(true).write(writes).custom_flags(libc::O_NONBLOCK).open(&path);
        let file = Arc::new(open(true).or_else(|_| open(false)).map_err(|cause| cause.to_string())?);
        let shared = Arc::downgrade(&file);
        Ok(Box::new(Opened {
            file,
            is_device: kind.is_char_device(),
            reader: thread::spawn(move || read(&shared, inlet)),
        }))
    }
}

fn read(file: &Weak<File>, mut inlet: Inlet) {
    let mut bytes = [0; 1024];
    while let Some(file) = file.upgrade() {
        poll(&mut [PollFd::new(&*file, PollFlags::IN)], Some(&PATIENCE)).ok();
        match (&*file).read(&mut bytes) {
            Ok(count @ 1..) => inlet.take(&bytes[..count], Instant::now()),
            Err(cause) if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            _ => return,
        }
    }
}

impl Port for Opened {
    fn send(&mut self, message: [u8; 3]) {
        if self.is_device {
            (&*self.file).write_all(&message).ok();
        }
    }

    fn is_open(&self) -> bool {
        !self.reader.is_finished()
    }
}
