//! The child process that runs the page's code. Its working folder is the served one.

pub mod controls;
mod easel;
pub mod parts;
mod playhead;
mod profile;
pub mod sketch;
pub mod tuning;
mod write_in;

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use fragloom::live::{Outcome, send_note, serve_jobs};
use fragloom::{
    Diagnostic, Document, Encoding, Engine, EngineOptions, Export, Look, Node, Options, Pace, Picture, Rate, Result,
    Seen, Session, Span, Take,
};
use serde::{Deserialize, Serialize};

use super::messages::{Format, Job, Report};
use easel::Easel;
use sketch::Sketch;
use tuning::Tuning;

/// The most errors, or warnings, that the page is told of at once.
const MAX_PROBLEMS: usize = 100;
const THUMBNAIL: [u32; 2] = [192, 108];
const MAX_VIDEO_SECONDS: f64 = 600.0;
const MAX_VIDEO_BYTES: u64 = 1 << 30;

/// What the server is told before a job's answer.
#[derive(Serialize, Deserialize)]
pub enum Note {
    /// Files that have been read since the last answer.
    Read(Vec<Seen>),
    /// Of new code, before it is drawn. One may say why it never will be.
    Warnings(Vec<Diagnostic>),
    Progress {
        done: u64,
        total: u64,
    },
}

pub fn run(libraries: fragloom::Libraries) -> Result<()> {
    sketch::LIBRARIES.get_or_init(|| libraries);
    let set_up = |device| Engine::new(&EngineOptions { device, ..EngineOptions::default() }).map(Easel::new);
    serve_jobs(set_up, |easel, (job, scratch): (Job, OsString)| match job {
        Job::Frame(turn) => {
            let (mut frame, bytes) = easel.take_turn(*turn);
            let problems = frame
                .loaded
                .iter_mut()
                .map(|loaded| &mut loaded.errors)
                .chain([&mut frame.errors, &mut frame.warnings]);
            problems.for_each(|problems| problems.truncate(MAX_PROBLEMS));
            let seen = easel.newly_seen();
            if !seen.is_empty() {
                send_note(Note::Read(seen));
            }
            Ok((Report::Frame(Box::new(frame)), bytes))
        }
        Job::Still { sketch, tunings, frame } => still(easel.lend_engine(), &sketch, &tunings, frame),
        Job::Thumbnail { file } => thumbnail(easel.lend_engine(), &file),
        Job::WriteIn { sketch, tunings, time } => {
            let (files, left) = write_in::write_in(easel.lend_engine(), sketch, &tunings, time)?;
            Ok((Report::WrittenIn { files, left }, Vec::new()))
        }
        Job::Download { sketch, tunings, seconds, fps, format } => {
            let rate = fps.and_then(|fps| Rate::from_fps(fps.min(240.0)));
            let take = Take { rate, alpha: sketch.alpha, ..Take::default() };
            let take = match format {
                Format::Png => Take { start: Some(Span::Seconds(seconds)), ..take },
                _ => Take { length: Some(Span::Seconds(seconds.min(MAX_VIDEO_SECONDS))), ..take },
            };
            let output = Path::new(&scratch).join(format!("download.{format:?}").to_lowercase());
            download(easel.lend_engine(), &sketch, &tunings, &Export { output, take, ..Export::default() })
        }
    })
}

fn still(engine: &mut Engine, sketch: &Sketch, tunings: &[Tuning], frame: u64) -> Outcome<Report> {
    let take = Take { start: Some(Span::Frames(frame)), ..Take::default() };
    let look = Look::Encoded(Encoding { alpha: sketch.alpha, ..Encoding::default() });
    let picture = engine.still(&mut sketch.open_tuned(tunings)?, take, look, &mut |_| ControlFlow::Continue(()))?;
    Ok(reported(&picture.expect("nothing stops it")))
}

fn thumbnail(engine: &mut Engine, file: &str) -> Outcome<Report> {
    let window = Node::new("window").with_child(Node::new("media").with("filename", file));
    let document = Document::from_nodes(vec![window], &Options { files: sketch::folder()?, ..Options::default() });
    let clock = document.clock(None);
    let mut session = Session::new(engine, document, clock, Pace::Stepped);
    session.advance(Instant::now());
    let frame = session.build().map_err(|mut errors| errors.swap_remove(0))?;
    session.engine.thumbnail(&frame, 0, THUMBNAIL).map(|picture| reported(&picture))
}

fn reported(Picture { width, height, pixels, .. }: &Picture) -> (Report, Vec<u8>) {
    (Report::Still { size: [*width, *height] }, pixels.bytes().to_vec())
}

fn download(engine: &mut Engine, sketch: &Sketch, tunings: &[Tuning], export: &Export) -> Outcome<Report> {
    let exported = engine.export(&mut sketch.open_tuned(tunings)?, export, &mut |progress| {
        send_note(Note::Progress { done: progress.done, total: progress.total });
        ControlFlow::Continue(())
    });
    // A part of the video would be in a scratch folder, which the page cannot reach.
    let scratch = export.output.with_extension("").display().to_string();
    exported.map_err(|mut error| {
        error.hints.retain(|hint| !hint.contains(&scratch));
        error
    })?;
    if export.output.metadata().is_ok_and(|file| file.len() > MAX_VIDEO_BYTES) {
        let message = format!("the file is larger than the limit of {} GiB for a download", MAX_VIDEO_BYTES >> 30);
        return Err(Diagnostic::error(message).hint("save the files, and use `fragloom render`"));
    }
    Ok((Report::Download, fragloom::Files::default().bytes(&export.output)?))
}
