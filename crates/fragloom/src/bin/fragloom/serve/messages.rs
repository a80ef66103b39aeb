//! What the page and the server say to each other. The page's `messages.ts` is generated from these types.

use std::collections::BTreeMap;

use fragloom::Diagnostic;
use serde::{Deserialize, Serialize};

use super::painter::controls::Group;
use super::painter::parts::Outlined;
use super::painter::sketch::Sketch;
use super::painter::tuning::Tuning;

/// The largest message, draft or file to save.
pub const MAX_MESSAGE_BYTES: usize = 8 << 20;

/// What the page sends on its socket.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Order {
    /// What to watch, besides the files that the painter reads.
    Watch {
        files: Vec<String>,
        drafts: Vec<String>,
    },
    Job(Job),
}

/// Work for the painter.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Job {
    Frame(Box<Turn>),
    /// One frame of a stepped run.
    Still {
        sketch: Sketch,
        tunings: Vec<Tuning>,
        frame: u64,
    },
    /// An export. `seconds` is a video's length, or the time of a PNG.
    Download {
        sketch: Sketch,
        tunings: Vec<Tuning>,
        seconds: f64,
        fps: Option<f64>,
        format: Format,
    },
    /// A picture, a clip or a sound, small.
    Thumbnail {
        file: String,
    },
    /// Makes the tuned values a part of the code, for the nodes that there are at this time.
    WriteIn {
        sketch: Sketch,
        tunings: Vec<Tuning>,
        time: f64,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Format {
    Png,
    Mp4,
    Webm,
    Gif,
}

/// What the page asks of one live frame.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    /// A new version of the code.
    pub sketch: Option<Sketch>,
    /// Whether that has nothing to do with the last version.
    pub is_fresh: bool,
    pub tunings: Vec<Tuning>,
    pub is_playing: bool,
    pub restart: bool,
    pub seek: Option<f64>,
    /// Move on by one frame, though paused.
    pub step: bool,
    pub events: Vec<ShaderEvent>,
    pub view: View,
    pub marks: bool,
    pub probe: Option<[u32; 2]>,
    /// The keys of the parts to draw small.
    pub thumbnails: Vec<String>,
    pub is_timed: bool,
    pub is_profiled: bool,
    /// List the nodes again, as a scene's can change from frame to frame.
    pub outline: bool,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ShaderEvent {
    Pointer { at: [f64; 2] },
    Button { button: u16, held: bool },
    Key { place: String, held: bool },
    PointerLeft,
    Unfocused,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum View {
    Picture,
    Part { key: String },
    Variable { file: String, offset: usize },
}

/// What the socket sends back. Each order gets one report, and `progress`, `warned` and `changed` come besides.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Report {
    Frame(Box<Frame>),
    Still {
        size: [u32; 2],
    },
    Download,
    /// The new texts, and the tunings that have no place in them.
    WrittenIn {
        files: BTreeMap<String, String>,
        left: Vec<Tuning>,
    },
    Progress {
        done: u64,
        total: u64,
    },
    Warned {
        warnings: Vec<Diagnostic>,
    },
    Failed {
        error: Diagnostic,
    },
    Lost {
        reason: String,
        problem: Option<Diagnostic>,
    },
    Watching,
    /// A draft has, if no file has.
    Changed {
        has_files: bool,
    },
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    pub time: f64,
    /// Whether another turn is needed: a press and its release each get one, and catching up takes many.
    pub has_more: bool,
    /// From 0 to 1, while the frames before this one are being drawn for their feedback.
    pub caught_up: Option<f64>,
    /// Absent if it has not changed.
    pub picture: Option<Attached>,
    pub loaded: Option<Loaded>,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub printed: Vec<String>,
    pub outline: Option<Outline>,
    pub view_error: Option<String>,
    pub probe: Option<Probed>,
    pub thumbnails: Vec<Thumbnail>,
    pub profile: Option<Profiled>,
}

/// The answer to a new sketch.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Loaded {
    pub errors: Vec<Diagnostic>,
    /// The text files that it reads, and those that it fails for want of.
    pub sources: Vec<String>,
    pub missing: Vec<String>,
    /// The names of the shaders in its file, if that can hold several.
    pub shaders: Vec<String>,
    pub input_size: Option<[u32; 2]>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Outline {
    pub parts: Vec<Outlined>,
    pub groups: Vec<Group>,
    /// Each tuning that was sent, and what it has become in this version of the code.
    pub retuned: Vec<(Tuning, Option<Tuning>)>,
    /// The pictures and other files that have been read, and are not for editing.
    pub media: Vec<String>,
}

/// Where a frame's time goes. Each list has the dearest first.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Profiled {
    pub functions: Vec<Share>,
    pub lines: Vec<Share>,
    /// What is missing from it, or why there is none.
    pub remark: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Share {
    pub name: String,
    /// From 0 to 1.
    pub share: f64,
    pub line: Option<Line>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Line {
    pub file: String,
    /// The file to open, unless the line is in a text within a file.
    pub path: Option<String>,
    pub number: usize,
}

/// Where a picture is in the bytes that come with a report.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Attached {
    pub offset: usize,
    pub size: [u32; 2],
}

/// A pixel's value, as text since JSON has no NaN.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Probed {
    pub at: [u32; 2],
    pub value: [String; 4],
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Thumbnail {
    pub key: String,
    pub picture: Attached,
    pub milliseconds: Option<f64>,
}
