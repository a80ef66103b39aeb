//! The child process that runs the page's code. Its working folder is the served one.

pub mod controls;
mod easel;
mod profile;
pub mod sketch;

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::Path;

use fragloom::live::{Outcome, send_note, serve_jobs};
use fragloom::{Diagnostic, Encoding, Engine, EngineOptions, Export, Look, Picture, Result, Seen, Span, Take};
use serde::{Deserialize, Serialize};

use super::messages::{Job, Report};
use easel::Easel;
use sketch::{Sketch, Tunings};

/// The most errors, or warnings, that the page is told of at once.
const MAX_PROBLEMS: usize = 100;
const MAX_VIDEO_SECONDS: f64 = 600.0;
const MAX_VIDEO_BYTES: u64 = 1 << 30;

/// What the server is told before a job's answer.
#[derive(Serialize, Deserialize)]
pub enum Note {
    /// Files that have been read since the last answer.
    Read(Vec<Seen>),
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
            let problems = frame.load_errors.iter_mut().chain([&mut frame.errors, &mut frame.warnings]);
            problems.for_each(|problems| problems.truncate(MAX_PROBLEMS));
            let seen = easel.newly_seen();
            if !seen.is_empty() {
                send_note(Note::Read(seen));
            }
            Ok((Report::Frame(Box::new(frame)), bytes))
        }
        Job::Still { sketch, tunings, frame } => still(easel.lend_engine(), &sketch, &tunings, frame),
        Job::Video { sketch, tunings, seconds, fps, format } => {
            let length = Some(Span::Seconds(seconds.min(MAX_VIDEO_SECONDS)));
            let take = Take { rate: fragloom::Rate::from_fps(fps.min(240.0)), length, ..Take::default() };
            let export = Export {
                output: Path::new(&scratch).join(format!("video.{format:?}").to_lowercase()),
                take,
                ..Export::default()
            };
            video(easel.lend_engine(), &sketch, &tunings, &export)
        }
    })
}

fn still(engine: &mut Engine, sketch: &Sketch, tunings: &Tunings, frame: u64) -> Outcome<Report> {
    let mut document = sketch.open(&sketch.files()?, tunings)?;
    let take = Take { start: Some(Span::Frames(frame)), ..Take::default() };
    let picture =
        engine.still(&mut document, take, Look::Encoded(Encoding::default()), &mut |_| ControlFlow::Continue(()))?;
    let picture @ Picture { width, height, .. } = &picture.expect("nothing stops it");
    Ok((Report::Still { size: [*width, *height] }, picture.pixels.bytes().to_vec()))
}

fn video(engine: &mut Engine, sketch: &Sketch, tunings: &Tunings, export: &Export) -> Outcome<Report> {
    let exported = engine.export(&mut sketch.open(&sketch.files()?, tunings)?, export, &mut |progress| {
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
        let message = format!("the video is larger than the limit of {} GiB for a download", MAX_VIDEO_BYTES >> 30);
        return Err(Diagnostic::error(message).hint("save the files, and use `fragloom render`"));
    }
    Ok((Report::Video, fragloom::Files::default().bytes(&export.output)?))
}
