//! The sandbox: a child process in which a changed document is compiled and drawn before a live run takes it on.

use std::cell::Cell;
use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use fragloom_base::{Diagnostic, Files, Result, Seen};
use serde::{Deserialize, Serialize};

use super::scale::SMALLEST;
use super::state::Snapshot;
use super::{send_note, serve_jobs};
use crate::engine::{Phase, windows_of};
use crate::session::scaled;
use crate::{Document, Engine, EngineOptions, Extent, Feeds, Moment, Options, Wanted};

/// Work this short is not worth avoiding: a compile may happen again in the parent, and a picture be drawn whole.
const HICCUP: Duration = Duration::from_millis(80);

/// What the sandbox is to draw.
#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub path: OsString,
    /// Text that stands in for what is on disk.
    pub sources: Vec<(OsString, String)>,
    /// The size of a lone shader's picture.
    pub size: Option<[u32; 2]>,
    /// The part of that size that it is drawn at. With none, it may be drawn smaller if it has no buffers.
    pub scale: Option<f64>,
    pub needs_window: bool,
    /// Whether a camera is bound, and a microphone. Only the parent opens them.
    pub devices: [bool; 2],
    pub fps: Option<f64>,
    /// The longest that a frame may take.
    pub limit: Duration,
    pub frame: u64,
    pub pointer: ([f64; 4], [f64; 2]),
    pub page: Snapshot,
}

/// What the child tells of its progress. Its answer is the likely time of a frame at full size, if the picture may be
/// drawn smaller.
#[derive(Serialize, Deserialize)]
pub(super) enum Note {
    /// What has been read so far, with the text of it.
    Read(Vec<Seen>, Vec<(OsString, String)>),
    Compiling,
    Drawing,
}

/// The whole life of the process that [`super::Settings::sandbox`] starts.
pub fn serve_sandbox(options: &Options, engine_options: &EngineOptions) -> Result<()> {
    let open_engine = |device: String| {
        // Only on the parent's own device does a compile here save one there.
        let same_device = EngineOptions { device: engine_options.device.clone().or(Some(device)), ..*engine_options };
        Engine::new(&same_device).or_else(|_| Engine::new(engine_options))
    };
    serve_jobs(open_engine, |engine, order: Order| {
        let files = with_sources(Files::default(), order.sources.iter().cloned());
        let began = Instant::now();
        let outcome = try_order(engine, &order, &Options { files: files.clone(), ..options.clone() });
        if outcome.is_ok() {
            // On a busy machine the cache can take longer than it would to compile again.
            fragloom_gl::wait_for_shader_cache(began.elapsed().saturating_sub(HICCUP));
        }
        send_note(read(&files));
        Ok((outcome?, Vec::new()))
    })
}

pub(super) fn sources_of(files: &Files) -> Vec<(OsString, String)> {
    files.sources().iter().filter_map(|source| Some((source.path.clone()?.into(), source.text.clone()))).collect()
}

pub(super) fn with_sources(files: Files, sources: impl IntoIterator<Item = (OsString, String)>) -> Files {
    sources.into_iter().fold(files, |files, (path, text)| files.with_file(path, text))
}

fn read(files: &Files) -> Note {
    Note::Read(files.seen(), sources_of(files))
}

fn try_order(engine: &mut Engine, order: &Order, options: &Options) -> Result<Option<Duration>> {
    let cost = Rc::new(Cell::new(Duration::ZERO));
    engine.renderer.manner.sandbox = Some(announcing(options.files.clone(), Rc::clone(&cost)));
    engine.reload();
    engine.builder.restart();
    engine.records.live = true;
    order.page.restore(engine);
    engine.builder.feeds = Feeds::bound(order.devices);
    engine.play_main_sound();

    let options = Options { size: order.size.or(options.size), ..options.clone() };
    let mut document = Document::open(&PathBuf::from(&order.path), &options)?;
    if let (Some(size), Some(scale)) = (document.lone_size(), order.scale) {
        document.size = Some(scaled(size, scale).into());
    }
    let mut moment = document.clock(document.fps().or(order.fps)).at(order.frame);
    (moment.time, moment.beat) = (order.page.time, order.page.beat);
    (moment.mouse, moment.pointer) = order.pointer;

    let mut timed_build = || {
        let began = Instant::now();
        engine.build(&mut document, &moment, Extent::Changes).map(|frame| (frame, began.elapsed()))
    };
    let (frame, took) = timed_build()?;
    // The first time includes reading files, which is done only once.
    if took > order.limit && timed_build()?.1 > order.limit {
        let message = format!("the scene takes longer than the limit of {} s to evaluate", order.limit.as_secs_f64());
        return Err(Diagnostic::error(message).hint("allow longer with `--frame-limit`"));
    }
    if order.needs_window && windows_of(&frame).next().is_none() {
        return Err(Diagnostic::error(format!("{} has no `!window`", order.path.display())));
    }
    // A mistake in it costs only the sound, but a loop that never ends must be found here.
    frame.sound.iter().for_each(|shader| drop(engine.renderer.sound_block(shader, 0)));
    cost.take();
    let (has_buffers, show) = (frame.kept().next().is_some(), Wanted::show(Extent::Changes));
    let Some(size) = document.lone_size().filter(|_| order.scale.is_none() && !has_buffers) else {
        let (_, kept) = engine.draw(&frame, &document, &moment, &show)?;
        if has_buffers {
            // Passes that read the previous frame become other programs once there is one.
            engine.commit(&frame, kept);
            engine.step(&mut document, &Moment { frame: moment.frame + 1, ..moment }, &show)?;
        }
        return Ok(None);
    };

    // A heavy shader is judged from a small picture, so that its save shows as soon as a light one's.
    let mut scale = SMALLEST;
    loop {
        document.size = Some(scaled(size, scale).into());
        engine.step(&mut document, &moment, &show)?;
        let (took, is_full) = (cost.take(), scale >= 1.0);
        let at_full_size = took.div_f64(scale * scale);
        if is_full || took.as_secs_f64() > 0.5 * moment.time_delta && at_full_size < order.limit {
            return Ok(Some(at_full_size));
        }
        scale = if at_full_size < HICCUP { 1.0 } else { 2.0 * scale };
    }
}

/// Tells the parent of each phase, and adds the time spent drawing to `cost`.
fn announcing(files: Files, cost: Rc<Cell<Duration>>) -> Box<dyn FnMut(Phase)> {
    let (mut began, mut files) = (Instant::now(), Some(files));
    Box::new(move |phase| {
        // If this process is ended, the parent must still know which files could hold the fix.
        let first = files.take().map(|files| read(&files));
        let note = if phase == Phase::Drawing { Note::Drawing } else { Note::Compiling };
        if phase == Phase::Drawn {
            cost.set(cost.get() + began.elapsed());
        }
        first.into_iter().chain([note]).for_each(send_note);
        began = Instant::now();
    })
}
