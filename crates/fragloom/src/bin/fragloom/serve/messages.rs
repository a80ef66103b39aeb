//! What the page and the server say to each other. The page's `messages.ts` is generated from these types.

use fragloom::Diagnostic;
use serde::{Deserialize, Serialize};

use super::painter::controls::Outlined;
use super::painter::sketch::{Sketch, Tunings};

/// The largest message, draft or file to save.
pub const MAX_MESSAGE_BYTES: usize = 8 << 20;

/// What the page sends on its socket.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Order {
    /// Files to watch, besides those that the painter reads.
    Watch(Vec<String>),
    Job(Job),
}

/// Work for the painter: a live frame, one frame of a stepped run, or an export.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Job {
    Frame(Box<Turn>),
    Still { sketch: Sketch, tunings: Tunings, frame: u64 },
    Video { sketch: Sketch, tunings: Tunings, seconds: f64, fps: f64, format: VideoFormat },
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum VideoFormat {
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
    pub tunings: Tunings,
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

/// What the socket sends back. Each order gets one report, and `progress` and `changed` come besides.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Report {
    Frame(Box<Frame>),
    Still { size: [u32; 2] },
    Video,
    Progress { done: u64, total: u64 },
    Failed { error: Diagnostic },
    Lost { reason: String },
    Watching,
    Changed,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    pub time: f64,
    /// Whether another frame is needed, as a press and its release each get one.
    pub has_input_waiting: bool,
    /// Absent if it has not changed.
    pub picture: Option<Attached>,
    /// This and `sources` answer a new sketch.
    pub load_errors: Option<Vec<Diagnostic>>,
    pub sources: Option<Vec<String>>,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub printed: Vec<String>,
    pub outline: Option<Vec<Outlined>>,
    pub view_error: Option<String>,
    pub probe: Option<Probed>,
    pub thumbnails: Vec<Thumbnail>,
    pub profile: Option<Profiled>,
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
