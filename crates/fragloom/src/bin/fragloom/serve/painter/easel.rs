//! The live picture: a session of the last sketch that worked, and the view of it that the page asks for.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

use fragloom::inside::{self, Variable};
use fragloom::live::{self, Key};
use fragloom::{
    Diagnostic, Document, Engine, Files, Look, Message, Moment, Options, Pace, Picture, Result, Seen, Session, Subject,
    Wanted,
};

use super::controls::{self, Outlined};
use super::profile;
use super::sketch::{Setting, Sketch, Tunings};
use crate::serve::messages::{Attached, Frame, Probed, ShaderEvent, Thumbnail, Turn, View};

const THUMBNAIL: [u32; 2] = [192, 108];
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
    /// What the session's document was made from, once a sketch has worked.
    sketch: Option<Sketch>,
    /// The page has this one already.
    sent: Option<Picture>,
    /// Those of the latest version, good or not, and how many of them have been told of.
    files: (Files, usize),
    said: Rc<RefCell<Said>>,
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
        let (clock, (sketch, sent, files)) = (empty.clock(None), Default::default());
        Self { session: Session::new(engine, empty, clock, Pace::Live), sketch, sent, files, said }
    }

    /// The engine as new, for an export.
    pub fn lend_engine(&mut self) -> &mut Engine {
        self.sketch = None;
        self.restart();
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
        let mut report = Report::default();
        self.move_on(&turn);
        let time = self.session.transport.moment().time;
        let mut is_drawn = false;
        if let Some(sketch) = turn.sketch.take() {
            let errors = self.load(sketch, &turn, &mut report).err();
            is_drawn = errors.is_none();
            report.frame.load_errors = Some(errors.unwrap_or_default());
            let sources = self.files.0.sources();
            report.frame.sources.insert(sources.iter().filter_map(|source| source.whole_file()).collect()).sort();
        }
        if !is_drawn && let Some(sketch) = self.sketch.take() {
            let errors = self.draw(&sketch, &turn, turn.outline, &mut report).err();
            report.frame.errors = errors.unwrap_or_default();
            self.sketch = Some(sketch);
        }
        let Said { warnings, printed } = self.said.take();
        let has_input_waiting = self.session.has_input_waiting();
        (Frame { time, has_input_waiting, warnings, printed, ..report.frame }, report.bytes)
    }

    fn restart(&mut self) {
        self.session.restart();
        self.session.engine.reset();
    }

    /// Waits for the next frame if one is wanted. Otherwise the same moment is drawn again.
    fn move_on(&mut self, turn: &Turn) {
        if turn.is_fresh {
            self.sketch = None;
            self.session.reset_input();
        }
        if turn.restart || turn.is_fresh {
            self.restart();
        }
        turn.events.iter().filter_map(ShaderEvent::heard).for_each(|event| self.session.input(0, event));
        let (transport, now) = (&mut self.session.transport, Instant::now());
        transport.set_paused(!turn.is_playing, now);
        if let Some(time) = turn.seek.map(|time| time.clamp(0.0, 1e9)) {
            let &Moment { tempo, fps, .. } = transport.moment();
            transport.seek(time, time * tempo / 60.0, (time * fps).round() as u64, now);
        }
        if turn.step && transport.due(now).is_none() {
            transport.step();
        }
        let due = transport.wait();
        self.session.advance(due);
    }

    /// Takes a new version only if it can be drawn.
    fn load(&mut self, sketch: Sketch, turn: &Turn, report: &mut Report) -> Result<(), Vec<Diagnostic>> {
        self.files = (sketch.files().map_err(listed)?, 0);
        let last_good = self.session.load(sketch.open(&self.files.0, &Tunings::new()).map_err(listed)?);
        self.draw(&sketch, turn, true, report).inspect_err(|_| drop(self.session.load(last_good)))?;
        // If the first version failed, time has run on without it, and the first that works starts from 0.
        if self.sketch.replace(sketch).is_none() && self.session.moment().time > 0.0 && turn.seek.is_none() {
            self.restart();
        }
        Ok(())
    }

    fn draw(
        &mut self,
        sketch: &Sketch,
        turn: &Turn,
        lists_nodes: bool,
        report: &mut Report,
    ) -> Result<(), Vec<Diagnostic>> {
        let mut outline = None;
        let mut tunings = turn.tunings.clone();
        if lists_nodes {
            // The controls show what the code says, so this build is without them.
            sketch.tune(&mut self.session.document, &Tunings::new());
            let nodes = outline.insert(controls::outline(&*self.session.build()?));
            drop_misfits(&mut tunings, nodes);
            self.said.borrow_mut().printed.clear();
        }
        sketch.tune(&mut self.session.document, &tunings);
        let frame = self.session.build()?;

        let keys = controls::keys(&frame);
        let find = |wanted: &String| keys.iter().find(|(key, _)| key == wanted).map(|(_, part)| *part);
        let mut subject = match &turn.view {
            View::Picture => Subject::Picture,
            View::Part { key } => Subject::Part(find(key).unwrap_or(usize::MAX)),
            View::Variable { file, offset } => Subject::Variable(Variable { file: file.into(), offset: *offset }),
        };
        let picture = match self.show(&frame, &subject, turn.marks) {
            Err(error) if subject != Subject::Picture => {
                subject = Subject::Picture;
                let picture = self.show(&frame, &subject, turn.marks).map_err(listed)?;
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
        report.frame.outline = outline;
        if let Some(pixel) = turn.probe {
            let value = self.session.engine.value_at(&frame, &subject, pixel).ok();
            report.frame.probe = value.map(|value| Probed { at: pixel, value: value.map(|it| it.to_string()) });
        }
        let wanted: Vec<_> = keys.iter().filter(|(key, _)| turn.thumbnails.contains(key)).collect();
        self.add_thumbnails(&frame, &wanted, turn.is_timed, report);
        report.frame.profile = turn.is_profiled.then(|| profile::of(&mut self.session.engine, &frame));
        Ok(())
    }

    fn show(&mut self, frame: &Rc<inside::Frame>, subject: &Subject, marks: bool) -> Result<Picture> {
        let wanted = Wanted { subject: subject.clone(), ..Wanted::picture(Look::Preview { marks }) };
        let output = self.session.draw(frame, &wanted)?;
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

/// An edit may have removed a control, or changed its type.
fn drop_misfits(tunings: &mut Tunings, nodes: &[Outlined]) {
    let length = |setting: &Setting| if let Setting::Numbers(numbers) = setting { numbers.len() } else { 0 };
    for (key, settings) in tunings {
        let controls = || nodes.iter().filter(|node| node.key == *key).flat_map(|node| &node.controls);
        settings.retain(|name, setting| {
            controls().any(|control| control.attribute == *name && length(&control.value) == length(setting))
        });
    }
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
                "sketch": { "entry": "a.fl", "files": { "a.fl": scene }, "inputs": [] },
                "isFresh": true, "tunings": {}, "isPlaying": false, "restart": false, "step": false, "events": [],
                "view": View::Picture, "marks": false, "thumbnails": [], "isTimed": false, "outline": false,
                "isProfiled": false,
            });
            let (frame, _) = Easel::new(Engine::without_device()).take_turn(serde_json::from_value(turn).unwrap());
            let others: Vec<_> = frame.load_errors.unwrap().iter().map(|problem| problem.others.len()).collect();
            assert_eq!(others, [0, 0], "{scene}");
        }
    }
}
