//! The live picture: a session of the last sketch that worked, and the view of it that the page asks for.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

use fragloom::inside::{self, Variable};
use fragloom::live::{self, Key};
use fragloom::{
    Diagnostic, Document, Engine, Files, Look, Message, Options, Pace, Picture, Result, Seen, Session, Subject, Wanted,
};

use super::playhead::Playhead;
use super::sketch::Sketch;
use super::tuning::{self, Found, Tuning};
use super::{MAX_PROBLEMS, Note, THUMBNAIL, controls, parts, profile};
use crate::serve::messages::{Attached, Frame, Outline, Probed, ShaderEvent, Thumbnail, Turn, View};

const MAX_PRINTED: usize = 20;

impl ShaderEvent {
    /// None for a key that the engine has no name for.
    fn heard(&self) -> Option<live::Event> {
        Some(match *self {
            Self::Pointer { at } => live::Event::Pointer(at),
            Self::Button { button, held } => live::Event::Button(button, held),
            Self::Key { ref place, held } => live::Event::Key(Key::at(place)?, held),
            Self::PointerLeft => live::Event::PointerLeft,
            Self::Unfocused => live::Event::Unfocused,
        })
    }
}

pub struct Easel {
    session: Session,
    playhead: Playhead,
    /// What the session's document was made from, once a sketch has worked.
    running: Option<Rc<Running>>,
    /// Those that the document has.
    tunings: Vec<Tuning>,
    /// The page has this one already.
    sent: Option<Picture>,
    /// Those of the latest version, good or not, and how many of them have been told of.
    files: (Files, usize),
    said: Rc<RefCell<Said>>,
}

struct Running {
    sketch: Sketch,
    files: Files,
}

#[derive(Default)]
struct Said {
    warnings: Vec<Diagnostic>,
    printed: Vec<String>,
}

/// An answer that is being put together.
#[derive(Default)]
struct Report {
    frame: Frame,
    bytes: Vec<u8>,
}

impl Report {
    fn attach(&mut self, picture: &Picture) -> Attached {
        let offset = self.bytes.len();
        self.bytes.extend(picture.pixels.bytes());
        Attached { offset, size: [picture.width, picture.height] }
    }
}

impl Easel {
    pub fn new(mut engine: Engine) -> Self {
        engine.expect_uniforms();
        let said = Rc::<RefCell<Said>>::default();
        let heard = Rc::clone(&said);
        engine.on_message(move |message| match (message, &mut *heard.borrow_mut()) {
            (Message::Warning(warning), said) => said.warnings.push(warning.clone()),
            (Message::Print(line), said) if said.printed.len() < MAX_PRINTED => said.printed.push(line.to_owned()),
            _ => {}
        });
        let empty = Document::from_nodes(Vec::new(), &Options::default());
        let (clock, (mut playhead, running, tunings, sent, files)): (_, (Playhead, _, _, _, _)) =
            (empty.clock(None), Default::default());
        let mut session = Session::new(engine, empty, clock, Pace::Stepped);
        playhead.restart(&mut session);
        Self { session, playhead, running, tunings, sent, files, said }
    }

    /// The engine as new, for another job.
    pub fn lend_engine(&mut self) -> &mut Engine {
        self.running = None;
        self.playhead.restart(&mut self.session);
        self.said.take();
        &mut self.session.engine
    }

    pub fn newly_seen(&mut self) -> Vec<Seen> {
        let (files, told) = &mut self.files;
        let seen = files.seen_after(*told);
        *told += seen.len();
        seen
    }

    pub fn take_turn(&mut self, mut turn: Turn) -> (Frame, Vec<u8>) {
        let (mut report, was_behind) = (Report::default(), self.playhead.is_behind());
        self.move_on(&turn);
        if turn.sketch.is_some() || turn.tunings != self.tunings {
            self.playhead.change(&mut self.session);
        } else if let Some(running) = &self.running {
            match self.playhead.catch_up(&mut self.session, &wanted(&running.sketch, Subject::Picture, false)) {
                Ok(share) => report.frame.caught_up = share,
                Err(error) => report.frame.errors = listed(error),
            }
        }
        if report.frame.caught_up.is_none() {
            turn.outline |= was_behind;
            self.session.advance(Instant::now());
            let is_drawn = turn.sketch.take().is_some_and(|sketch| self.load(sketch, &turn, &mut report));
            if let Some(running) = self.running.clone().filter(|_| !is_drawn) {
                let errors = self.draw(&running, &turn, turn.outline, &mut report).err();
                report.frame.errors.extend(errors.into_iter().flatten());
            }
        }
        let (Said { warnings, printed }, time) = (self.said.take(), self.playhead.time(&self.session));
        let has_more = self.session.has_input_waiting() || self.playhead.is_behind() && self.running.is_some();
        (Frame { time, has_more, warnings, printed, ..report.frame }, report.bytes)
    }

    /// Waits for the next frame if one is wanted. Otherwise the same moment is drawn again.
    fn move_on(&mut self, turn: &Turn) {
        let Self { session, playhead, .. } = self;
        if turn.is_fresh {
            self.running = None;
            session.reset_input();
        }
        if turn.restart || turn.is_fresh {
            playhead.restart(session);
        }
        for event in turn.events.iter().filter_map(ShaderEvent::heard) {
            if matches!(event, live::Event::Button(_, true) | live::Event::Key(_, true)) {
                playhead.touch();
            }
            session.input(0, event);
        }
        turn.seek.iter().for_each(|&time| playhead.seek(session, time));
        match (turn.is_playing, &self.running) {
            (true, Some(_)) => playhead.play(session),
            // Time waits for the first version that works.
            (true, None) if turn.sketch.is_none() => std::thread::sleep(session.transport.period()),
            _ => playhead.pause(session, turn.step),
        }
    }

    /// Takes a new version only if it can be drawn, and says whether it could.
    fn load(&mut self, sketch: Sketch, turn: &Turn, report: &mut Report) -> bool {
        let files = match sketch.files() {
            Ok(files) => files,
            Err(error) => {
                report.frame.errors = listed(error);
                return false;
            }
        };
        self.files = (files.clone(), 0);
        let next = Rc::new(Running { sketch, files });
        let errors = self.try_drawing(&next, turn, report).err().unwrap_or_default();
        let is_good = errors.is_empty();
        if is_good {
            self.running = Some(Rc::clone(&next));
        } else if self.running.is_some() {
            // With nothing else to show, the controls stay, as one of them may be what is wrong.
            report.frame.outline = None;
        }
        report.frame.loaded = Some(next.sketch.describe(&next.files, errors));
        is_good
    }

    fn try_drawing(&mut self, next: &Running, turn: &Turn, report: &mut Report) -> Result<(), Vec<Diagnostic>> {
        let last_good = self.session.load(next.sketch.open(&next.files).map_err(listed)?);
        self.playhead.follow_clock(&mut self.session);
        self.draw(next, turn, true, report).inspect_err(|_| {
            self.session.load(last_good);
            self.playhead.follow_clock(&mut self.session);
        })
    }

    /// The controls show what the code says, so this builds a frame without them.
    fn outline(&mut self, Running { sketch, files }: &Running, tunings: &[Tuning]) -> Result<Outline, Vec<Diagnostic>> {
        tuning::apply(&mut self.session.document, Vec::new());
        let frame = self.session.build()?;
        self.said.borrow_mut().printed.clear();
        let groups = controls::groups(&frame, &sketch.entry);
        let retune = |found: Found| (found.tuning.clone(), found.retuned(&groups, &sketch.entry));
        let retuned = Found::all(tunings, files, &sketch.entry).into_iter().map(retune).collect();
        Ok(Outline { parts: parts::outline(&frame), groups, retuned, media: sketch.media(files) })
    }

    fn draw(
        &mut self,
        running @ Running { sketch, files }: &Running,
        turn: &Turn,
        lists_nodes: bool,
        report: &mut Report,
    ) -> Result<(), Vec<Diagnostic>> {
        self.tunings = turn.tunings.clone();
        if lists_nodes {
            let outline = report.frame.outline.insert(self.outline(running, &turn.tunings)?);
            self.tunings = outline.retuned.iter().filter_map(|(_, tuning)| tuning.clone()).collect();
        }
        tuning::apply(&mut self.session.document, Found::all(&self.tunings, files, &sketch.entry));
        let frame = self.session.build()?;
        self.playhead.drew(frame.carries_over());

        let warnings = Vec::from_iter(self.said.borrow().warnings.iter().take(MAX_PROBLEMS).cloned());
        if lists_nodes && !warnings.is_empty() {
            live::send_note(Note::Warnings(warnings));
        }

        let keys = parts::keys(&frame);
        let find = |chosen: &String| keys.iter().find(|(key, _)| key == chosen).map(|(_, part)| *part);
        let mut subject = match &turn.view {
            View::Picture => Subject::Picture,
            View::Part { key } => Subject::Part(find(key).unwrap_or(usize::MAX)),
            View::Variable { file, offset } => Subject::Variable(Variable { file: file.into(), offset: *offset }),
        };
        let picture = match self.show(&frame, &wanted(sketch, subject.clone(), turn.marks)) {
            Err(error) if subject != Subject::Picture => {
                subject = Subject::Picture;
                let picture = self.show(&frame, &wanted(sketch, subject.clone(), turn.marks)).map_err(listed)?;
                // The picture compiles, so a fault at a place in the code comes from showing the variable.
                let is_type = error.location().is_some();
                report.frame.view_error =
                    Some(if is_type { "only numbers and vectors can be shown".into() } else { error.message });
                picture
            }
            other => other.map_err(listed)?,
        };
        if lists_nodes || self.sent.as_ref() != Some(&picture) {
            report.frame.picture = Some(report.attach(&picture));
        }
        // The page may pass over a picture that is not the one that it asked for.
        self.sent = Some(picture).filter(|_| report.frame.view_error.is_none());
        if let Some(pixel) = turn.probe {
            let value = self.session.engine.value_at(&frame, &subject, pixel).ok();
            report.frame.probe = value.map(|value| Probed { at: pixel, value: value.map(|it| it.to_string()) });
        }
        let small: Vec<_> = keys.iter().filter(|(key, _)| turn.thumbnails.contains(key)).collect();
        self.add_thumbnails(&frame, &small, turn.is_timed, report);
        report.frame.profile = turn.is_profiled.then(|| profile::of(&mut self.session.engine, &frame));
        Ok(())
    }

    fn show(&mut self, frame: &Rc<inside::Frame>, wanted: &Wanted) -> Result<Picture> {
        let output = self.session.draw(frame, wanted)?;
        self.session.engine.receive(output)
    }

    /// One that cannot be drawn, such as a hidden shader with a fault, is left out.
    fn add_thumbnails(
        &mut self,
        frame: &inside::Frame,
        wanted: &[&(String, usize)],
        is_timed: bool,
        report: &mut Report,
    ) {
        let parts: Vec<_> = wanted.iter().map(|(_, part)| *part).collect();
        let times = is_timed.then(|| self.session.engine.time_parts(frame, &parts).ok()).flatten().unwrap_or_default();
        let thumbnails = wanted.iter().enumerate().filter_map(|(index, (key, part))| {
            let picture = report.attach(&self.session.engine.thumbnail(frame, *part, THUMBNAIL).ok()?);
            let milliseconds = times.get(index).map(|time| time.as_secs_f64() * 1e3);
            Some(Thumbnail { key: key.clone(), picture, milliseconds })
        });
        report.frame.thumbnails = thumbnails.collect();
    }
}

fn wanted(sketch: &Sketch, subject: Subject, marks: bool) -> Wanted {
    Wanted { subject, ..Wanted::picture(Look::Preview { marks, alpha: sketch.alpha }) }
}

fn listed(error: Diagnostic) -> Vec<Diagnostic> {
    error.into_all().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_error_of_a_sketch_is_a_problem_of_its_own() {
        for scene in ["lett x=1\n!window size=(8\n", "!window\n    !blurr\n    !nois\n", "clamp(1)\nhsv(1, 2)\n"] {
            let turn = serde_json::json!({
                "sketch": { "entry": "a.fl", "files": { "a.fl": scene }, "inputs": [], "samplers": [], "alpha": false },
                "isFresh": true, "tunings": [], "isPlaying": false, "restart": false, "step": false, "events": [],
                "view": View::Picture, "marks": false, "thumbnails": [], "isTimed": false, "outline": false,
                "isProfiled": false,
            });
            let (frame, _) = Easel::new(Engine::without_device()).take_turn(serde_json::from_value(turn).unwrap());
            let others: Vec<_> = frame.loaded.unwrap().errors.iter().map(|problem| problem.others.len()).collect();
            assert_eq!(others, [0, 0], "{scene}");
        }
    }
}
