//! Making and inspecting clips with the real ffmpeg, and the shaders that the export tests share.

use std::process::Command;

use crate::support::Folder;

/// Red is the frame's number.
pub const COUNTER: &str = "void mainImage(out vec4 o, vec2 p) { o = vec4(float(iFrame) / 255., 0, 0, 1); }";
pub const COPY: &str = "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p / iResolution.xy); }";
/// ffmpeg's inputs for one second at 10 frames a second, whose grey is 20 times the frame's number, and for a tone.
pub const GREYS: &str = "-f lavfi -i color=s=32x16:r=10:d=1,format=gbrp,geq=r=20*N:g=20*N:b=20*N,format=yuv420p";
pub const TONE: &str = "-f lavfi -i aevalsrc=sin(2*PI*t*44100*100/2048)/20:d=1";

impl Folder {
    /// Runs another program here, which must succeed, and gives its standard output.
    pub fn tool(&self, program: &str, line: &str) -> Vec<u8> {
        let output = Command::new(program).args(line.split_whitespace()).current_dir(self.path("")).output();
        let output = output.unwrap_or_else(|_| panic!("{program} is missing: scripts/test installs it"));
        let said = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(output.status.success(), "{program} {line}\n{}{}", said[0], said[1]);
        output.stdout
    }

    pub fn ffmpeg(&self, line: &str) -> Vec<u8> {
        self.tool("ffmpeg", &format!("-v error -nostdin -y {line}"))
    }

    /// Some entries of each stream, in ffprobe's order.
    pub fn streams(&self, name: &str, entries: &str) -> Vec<String> {
        let report =
            self.tool("ffprobe", &format!("-v error -count_frames -show_entries stream={entries} -of csv=p=0 {name}"));
        String::from_utf8(report)
            .unwrap()
            .split_whitespace()
            .map(|line| line.trim_end_matches(',').to_owned())
            .collect()
    }

    /// What ffprobe has for these entries, as lines of `key=value`.
    pub fn described(&self, name: &str, entries: &str) -> String {
        String::from_utf8(self.tool("ffprobe", &format!("-v error -show_entries {entries} -of default=nw=1 {name}")))
            .unwrap()
    }

    /// The first pixel of a copy of an input.
    pub fn colour_of(&self, input: &str) -> [u8; 4] {
        self.write("copy.glsl", COPY);
        self.render(&format!("copy.glsl -i {input}"))[(0, 0)].0
    }

    /// The mean red of each frame of a video.
    pub fn reds(&self, name: &str) -> Vec<u8> {
        let filters = "scale=flags=accurate_rnd+full_chroma_int,format=gbrp,scale=1:1:flags=area";
        let pixels =
            self.ffmpeg(&format!("-i {name} -vf {filters} -fps_mode passthrough -pix_fmt rgb24 -f rawvideo -"));
        pixels.into_iter().step_by(3).collect()
    }

    /// Left and right, from -1 to 1, at 44100 Hz.
    pub fn samples(&self, name: &str) -> Vec<[f32; 2]> {
        let bytes = self.ffmpeg(&format!("-i {name} -ar 44100 -ac 2 -f f32le -"));
        bytes.as_chunks::<4>().0.as_chunks().0.iter().map(|pair| pair.map(f32::from_le_bytes)).collect()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn visible_names(&self, folder: &str) -> Vec<String> {
        self.names_in(folder).into_iter().filter(|name| !name.starts_with('.')).collect()
    }
}

#[track_caller]
pub fn assert_close(got: &[u8], wanted: &[u8], tolerance: u8) {
    let is_close = got.len() == wanted.len() && got.iter().zip(wanted).all(|(a, b)| a.abs_diff(*b) <= tolerance);
    assert!(is_close, "{got:?} is not within {tolerance} of {wanted:?}");
}
