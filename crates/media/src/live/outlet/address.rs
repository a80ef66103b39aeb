//! Where live output can go, and how it is encoded for each place.

use std::fmt;
use std::str::FromStr;

use crate::Rate;
use crate::ffmpeg::Call;

/// This gives 1080p at 60 frames a second the 6 Mb/s that streaming sites ask for.
const BITS_A_PIXEL: f64 = 0.048;
const LEAST_KILOBITS: f64 = 1000.0;
const KEY_FRAME_SECONDS: f64 = 2.0;

/// It is shown without its path, its query or its user, which hold keys.
#[derive(Clone, PartialEq, Eq)]
pub struct Address(Kind);

#[derive(Clone, PartialEq, Eq)]
enum Kind {
    StandardOutput,
    /// A Video4Linux device, such as v4l2loopback makes.
    Camera(String),
    Network(String),
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self(match text.split_once("://") {
            Some(("rtmp" | "rtmps" | "srt" | "udp", rest)) if !rest.is_empty() => Kind::Network(text.to_owned()),
            None if text == "-" => Kind::StandardOutput,
            None if text.starts_with("/dev/video") || text.starts_with("/dev/v4l/") => Kind::Camera(text.to_owned()),
            _ => {
                return Err(
                    "expected `-`, a virtual camera such as /dev/video9, or an rtmp, rtmps, srt or udp address",
                );
            }
        }))
    }
}

impl Address {
    pub fn is_standard_output(&self) -> bool {
        self.0 == Kind::StandardOutput
    }

    /// An ffmpeg that takes [`super::matroska`] and sends it on. Standard output needs none.
    pub(super) fn sender(&self, [width, height]: [u32; 2], rate: Rate, kilobits: Option<u32>) -> Option<Call> {
        let call = Call::ffmpeg(self.failure())
            .args("-probesize 32 -analyzeduration 1 -fpsprobesize 0 -f matroska -i pipe:0 -fps_mode cfr".split(' '))
            .args(["-r", &rate.to_string()]);
        let url = match &self.0 {
            Kind::StandardOutput => return None,
            Kind::Camera(device) => return Some(call.args(["-an", "-pix_fmt", "yuv420p", "-f", "v4l2", device])),
            Kind::Network(url) => url,
        };
        let usual = f64::from(width) * f64::from(height) * rate.fps() * BITS_A_PIXEL / 1000.0;
        let most = format!("{:.0}k", kilobits.map_or(usual.max(LEAST_KILOBITS), f64::from));
        // Seven packets of a transport stream fill one of the network's.
        let muxer =
            if url.starts_with("rtmp") { "flv -flvflags no_duration_filesize" } else { "mpegts -pkt_size 1316" };
        let call = call
            .args("-c:v libx264 -preset veryfast -tune zerolatency -crf 20 -c:a aac -b:a 160k".split(' '))
            .args(["-maxrate", &most, "-bufsize", &most, "-g", &rate.frames_in(KEY_FRAME_SECONDS).max(1).to_string()]);
        Some(call.args(["-flush_packets", "1", "-f"]).args(muxer.split(' ')).args([url]))
    }

    pub(super) fn failure(&self) -> String {
        format!("cannot send to {self}")
    }

    /// `text` with every word of the address taken out that is not shown.
    pub(super) fn censor(&self, text: &str) -> String {
        let Kind::Network(url) = &self.0 else { return text.to_owned() };
        let shown = self.to_string();
        let words = url.split(['/', '?', '&', '=', '@', ':']).filter(|word| word.len() > 4 && !shown.contains(word));
        words.fold(text.replace(url, &shown), |text, word| text.replace(word, "..."))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::StandardOutput => f.write_str("standard output"),
            Kind::Camera(device) => f.write_str(device),
            Kind::Network(url) => {
                let (scheme, rest) = url.split_once("://").unwrap_or_default();
                let host = rest.split(['/', '?']).next().and_then(|authority| authority.rsplit('@').next());
                write!(f, "{scheme}://{}", host.unwrap_or_default())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_never_shown() {
        let url = "rtmp://me:hunter2@127.0.0.1:1935/app/live_123?passphrase=sesame";
        let said = url.parse::<Address>().unwrap().censor(&format!("{url}: refused; no stream live_123 for hunter2"));
        assert_eq!(said, "rtmp://127.0.0.1:1935: refused; no stream ... for ...");
    }

    #[test]
    fn files_and_other_protocols_are_refused() {
        for text in ["out.mp4", "file:///a", "-y", "udp://", "concat:a|b"] {
            assert!(text.parse::<Address>().is_err(), "{text}");
        }
    }
}
