//! What comes in over OSC and MIDI, and where it goes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use fragloom_base::{Diagnostic, Result};
use fragloom_media::live::midi::{Event, Gesture, Message, Midi};
use fragloom_nodes::controller::Action as ControlAction;
use fragloom_nodes::{Frame, Rig};

use super::{Action, Player, Settings};
use crate::Engine;
use crate::live::desk::{Desk, Request};
use crate::live::learn::{Learner, tie};
use crate::live::osc::{self, COMMANDS, Links, Osc};
use crate::live::setup::Setup;
use crate::live::signals::{Signal, Signals, Value};
use crate::live::tempo::{Conductor, lead_at};

pub struct Controls {
    pub osc: Option<Osc>,
    midi: Option<Midi>,
    links: Links,
    signals: Signals,
    desk: Desk,
    pub conductor: Conductor,
    pub learner: Learner,
    /// Of the latest frame that worked, so that a knob can undo an error that it has caused.
    pub rig: Rig,
    pub saved_corners: BTreeMap<String, [[f64; 2]; 4]>,
    /// The port, the channel and the number of each note that is down.
    held_notes: BTreeSet<(Arc<str>, u8, u8)>,
    has_missed_midi: bool,
}

impl Controls {
    pub fn open(settings: &Settings, engine: &mut Engine, wake: impl Fn() + Clone + Send + 'static) -> Result<Self> {
        let equipment = &settings.equipment;
        let Setup { controls, corners, .. } =
            equipment.setup.as_deref().map(Setup::read).transpose()?.unwrap_or_default();
        let osc = settings.osc.map(|address| Osc::listen(address, wake.clone())).transpose()?;
        let links = Links::open(&equipment.osc_targets)?;
        let ports = Vec::from_iter(equipment.midi.iter().chain(&equipment.midi_clock).cloned());
        let midi = (!ports.is_empty()).then(|| Midi::open(ports, wake));
        (osc.is_some() || midi.is_some()).then(|| engine.expect_uniforms());
        engine.builder.dragged = corners.clone();
        let (signals, desk, conductor, rig, held_notes, has_missed_midi) = Default::default();
        let learner = Learner::new(controls, &equipment.learn);
        Ok(Self {
            osc,
            midi,
            links,
            signals,
            desk,
            conductor,
            learner,
            rig,
            saved_corners: corners,
            held_notes,
            has_missed_midi,
        })
    }
}

impl Drop for Controls {
    fn drop(&mut self) {
        self.midi.iter().for_each(|midi| self.desk.light(&[], &Default::default(), midi));
    }
}

impl Player {
    /// Takes in the messages that have come since the last call.
    pub(super) fn take_controls(&mut self) -> Result<()> {
        // They wait for the first frame, which brings the state that they change and says what the controls are.
        if self.age.frames == 0 && self.errors.frame.is_none() {
            return Ok(());
        }
        let from_osc = self.controls.osc.as_ref().map(|osc| (osc.address.port(), osc.take(&mut self.session.engine)));
        for (port, signal) in from_osc.into_iter().flat_map(|(port, all)| all.into_iter().map(move |one| (port, one))) {
            if let Some(command) = signal.address.strip_prefix(COMMANDS) {
                self.obey(command, &signal)?;
                continue;
            }
            let time = self.session.transport.moment().time;
            osc::receive(&self.controls.rig.links, port, &signal, time, &mut self.session.engine);
            self.take_signals(vec![signal]);
        }
        for (port, event) in Vec::from_iter(self.controls.midi.iter().flat_map(Midi::reports)) {
            self.take_midi(port, event)?;
        }
        if self.is_paused() {
            self.controls.desk.glide(&mut self.session.engine.state, f64::INFINITY);
        }
        Ok(())
    }

    /// They are one movement under several addresses, and the first is the one that can be learnt.
    fn take_signals(&mut self, signals: Vec<Signal>) {
        if let Some(first @ Signal { address, .. }) = signals.first()
            && let Some(parameter) = self.controls.learner.hear(first, &mut self.session.engine)
        {
            self.change_setup(|setup| tie(&mut setup.controls, &parameter, address));
            self.note(&format!("{address} now moves `{parameter}`"));
        }
        signals.into_iter().for_each(|signal| self.controls.signals.take(&mut self.session.engine, signal));
        self.refresh();
    }

    fn take_midi(&mut self, port: Arc<str>, event: Event) -> Result<()> {
        let (Controls { desk, rig, conductor, held_notes, .. }, session) = (&mut self.controls, &mut self.session);
        let (state, equipment) = (&mut session.engine.state, &self.settings.equipment);
        let names = |part: &String| Midi::names(part, &port);
        match event {
            Event::Opened => {
                desk.plug(Arc::clone(&port));
                self.note(&format!("MIDI: {port} is connected"));
                self.refresh();
            }
            Event::Lost => {
                desk.unplug(&port, &rig.controllers, state, session.transport.moment().beat);
                for (_, channel, note) in held_notes.clone().into_iter().filter(|(own, ..)| *own == port) {
                    let release = Message::Channel(channel, Gesture::Note { note, velocity: 0 });
                    self.take_midi(Arc::clone(&port), Event::Message(release, Instant::now()))?;
                }
                self.note(&format!("MIDI: {port} has gone"));
                self.refresh();
            }
            Event::Awaited if port.is_empty() => self.note("MIDI: waiting for a device"),
            Event::Awaited => self.note(&format!("MIDI: waiting for a port with `{port}` in its name")),
            // A device that JACK has is also a raw port, which is then busy.
            Event::Refused(_)
                if desk.has_ports() && !equipment.midi.iter().any(|part| !part.is_empty() && names(part)) => {}
            Event::Refused(cause) => {
                self.problem(&Diagnostic::warning(format!("cannot open the MIDI port {port}: {cause}")))
            }
            Event::Message(Message::Channel(channel, gesture), at) if equipment.midi.iter().any(names) => {
                match gesture {
                    Gesture::Note { note, velocity: 0 } => held_notes.remove(&(Arc::clone(&port), channel, note)),
                    Gesture::Note { note, .. } => held_notes.insert((Arc::clone(&port), channel, note)),
                    _ => false,
                };
                let requests =
                    desk.hear(&rig.controllers, (&port, channel, gesture), state, session.transport.beat_at(at));
                self.take_signals(Signal::of_midi(channel, gesture, at));
                requests.into_iter().try_for_each(|request| self.grant(&request, at))?;
            }
            Event::Message(message, at) if equipment.midi_clock.iter().any(names) => {
                conductor.hear(&mut session.transport, &port, message, at);
            }
            Event::Message(..) => {}
        }
        Ok(())
    }

    fn grant(&mut self, request: &Request, at: Instant) -> Result<()> {
        let (conductor, transport) = (&mut self.controls.conductor, &mut self.session.transport);
        match *request {
            Request::Tempo(tempo) => conductor.set_tempo(transport, tempo, at),
            Request::TempoBy(change) => conductor.set_tempo(transport, lead_at(transport, at).tempo + change, at),
            Request::Do(ControlAction::Tap) => conductor.tap(transport, at),
            Request::Do(ControlAction::NextPage) => self.act(Action::NextPage)?,
            Request::Do(ControlAction::PreviousPage) => self.act(Action::PreviousPage)?,
            Request::Do(ControlAction::Record) => self.act(Action::Record)?,
            Request::Do(ControlAction::Tempo | ControlAction::Reset(_)) => {}
        }
        Ok(())
    }

    fn obey(&mut self, command: &str, signal: &Signal) -> Result<()> {
        let request = match (command, signal.number(), &signal.value) {
            ("tempo", Some(tempo), _) => Request::Tempo(tempo),
            ("nudge", Some(beats), _) => {
                self.controls.conductor.nudge(&mut self.session.transport, beats.clamp(-0.25, 0.25), signal.at);
                return Ok(());
            }
            ("learn", None, value) => {
                self.controls.learner.wait_for(if let Value::Set(name) = value { Some(name.to_text()) } else { None });
                self.refresh();
                return Ok(());
            }
            // A button on a tablet sends 1, and then 0 when it is let go.
            ("tap" | "record" | "next" | "previous", Some(0.0), _) => return Ok(()),
            ("tap", ..) => Request::Do(ControlAction::Tap),
            ("record", ..) => Request::Do(ControlAction::Record),
            ("next", ..) => Request::Do(ControlAction::NextPage),
            ("previous", ..) => Request::Do(ControlAction::PreviousPage),
            _ => {
                let cause = format!("{:?} is not a command, or has the wrong value", signal.address);
                self.controls.osc.iter().for_each(|osc| osc.complain(&cause));
                return Ok(());
            }
        };
        self.grant(&request, signal.at)
    }

    pub(super) fn begin_controls_frame(&mut self) {
        self.controls.signals.fire_triggers(&mut self.session);
        self.controls.desk.glide(&mut self.session.engine.state, self.session.transport.moment().beat_delta);
    }

    pub(super) fn end_controls_frame(&mut self) {
        self.controls.signals.release_triggers(&mut self.session.engine);
        self.controls.desk.end_frame(&mut self.session.engine.state, self.session.transport.moment().beat);
    }

    /// Takes on what a frame that has worked asks for.
    pub(super) fn follow_controls(&mut self, frame: &Frame) {
        let (controls, engine) = (&mut self.controls, &mut self.session.engine);
        controls.rig = frame.noted().cloned().unwrap_or_default();
        let (port, time) = (controls.osc.as_ref().map(|osc| osc.address.port()), self.session.transport.moment().time);
        controls.links.follow(&controls.rig.links, port, time, engine);
        controls.midi.iter().for_each(|midi| controls.desk.light(&controls.rig.controllers, &engine.state, midi));
        if port.is_some() || controls.midi.is_some() {
            controls.learner.follow(frame).inspect(|warning| engine.warn(warning));
        }
        let lacks_midi =
            !controls.rig.controllers.is_empty() && self.settings.equipment.midi.is_empty() && self.reloader.is_some();
        if lacks_midi && !std::mem::replace(&mut controls.has_missed_midi, true) {
            self.note("the `!controller` hears no device without `--midi`");
        }
    }

    pub(super) fn learn_next(&mut self) {
        if !self.controls.learner.wait_for_next() {
            let hint = "it takes `--midi` or `--osc`, and a shader with a uniform that its node does not set";
            self.problem(&Diagnostic::warning("there is nothing to learn").hint(hint));
        }
    }

    /// The parameter that the next control to move will be tied to.
    pub fn learning(&self) -> Option<&str> {
        self.controls.learner.waiting()
    }

    pub(super) fn change_setup(&mut self, change: impl FnOnce(&mut Setup)) {
        if let Some(Err(error)) = self.settings.equipment.setup.as_deref().map(|path| Setup::change(path, change)) {
            self.problem(&error);
        }
    }
}
