//! An ffmpeg that takes a stream on loopback, as a viewer's player would.

use std::io::Read;
use std::net::{TcpListener, UdpSocket};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

pub const SIZE: [usize; 2] = [64, 36];

#[derive(Clone, Debug, Default)]
pub struct Seen {
    pub frames: u64,
    /// Those whose middle is black.
    pub blank: u64,
    /// Of the latest frame: the mean colour, and the top left pixel.
    pub mean: [f64; 3],
    pub corner: [u8; 3],
}

pub struct Receiver {
    process: Child,
    seen: Arc<Mutex<Seen>>,
}

/// An address for fragloom to send to, on a port that is free.
pub fn address(protocol: &str) -> String {
    match protocol {
        "rtmp" => format!("rtmp://{}/live/secret_key", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()),
        _ => format!("{protocol}://{}", UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap()),
    }
}

impl Receiver {
    /// `more` are ffmpeg's arguments for another output.
    pub fn listen(address: &str, more: &[&str]) -> Self {
        let mut command = Command::new("ffmpeg");
        command.args("-v quiet -nostdin -y -analyzeduration 500000 -threads 1".split(' '));
        match &address[..3] {
            "rtm" => command.args(["-listen", "1"]),
            "srt" => command.args(["-mode", "listener"]),
            _ => &mut command,
        };
        command.args(["-i", address, "-s", &format!("{}x{}", SIZE[0], SIZE[1])]);
        command.args("-fps_mode passthrough -threads 1 -pix_fmt rgb24 -f rawvideo pipe:1".split(' ')).args(more);
        let (mut process, seen) = (command.stdout(Stdio::piped()).spawn().unwrap(), Arc::<Mutex<Seen>>::default());
        let (mut pipe, shared) = (process.stdout.take().unwrap(), Arc::clone(&seen));
        std::thread::spawn(move || {
            let mut pixels = [[0; 3]; SIZE[0] * SIZE[1]];
            while pipe.read_exact(pixels.as_flattened_mut()).is_ok() {
                let mean =
                    [0, 1, 2].map(|at| pixels.iter().map(|it| f64::from(it[at])).sum::<f64>() / pixels.len() as f64);
                let is_blank =
                    pixels[SIZE[0] * SIZE[1] / 2..][..SIZE[0]].as_flattened().iter().all(|value| *value < 12);
                let seen = &mut *shared.lock().unwrap();
                *seen =
                    Seen { frames: seen.frames + 1, blank: seen.blank + u64::from(is_blank), mean, corner: pixels[0] };
            }
        });
        Self { process, seen }
    }

    pub fn seen(&self) -> Seen {
        self.seen.lock().unwrap().clone()
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
