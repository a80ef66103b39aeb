//! A device, and what carries over on it from frame to frame. `frame.rs` is the path that each frame takes.

mod classes;
mod device;
mod dissect;
mod frame;
mod guest;
mod host;
mod inside;
mod inspect;
mod manner;
mod mixed;
mod no_device;
mod readback;
pub(crate) mod records;
mod renderer;
mod soundtrack;
mod tiles;
mod wanted;

use fragloom_base::{Diagnostic, Result, Severity};
use fragloom_graph::Encoding;
use fragloom_lang::Vector;
use fragloom_media::Picture;
use fragloom_nodes::{Builder, ExportSettings, State, Texels};
use fragloom_plan::Backend;

use crate::{Document, Moment};
pub use device::{NATIVE, has_native_device};
pub use dissect::{Cost, Profile};
pub(crate) use frame::windows_of;
pub use guest::Guest;
pub use inspect::Explanation;
pub(crate) use manner::{Manner, Phase};
use no_device::NoDevice;
use records::Records;
use renderer::Renderer;
pub(crate) use soundtrack::MAX_SAMPLE;
use soundtrack::Soundtrack;
pub use wanted::{Extent, Look, Output, Subject, Surface, Wanted};

#[derive(Clone, Debug, Default)]
pub struct EngineOptions {
    /// [`NATIVE`], or an OpenGL device's index or a part of its name. `none` is that of [`Engine::without_device`].
    /// The default is the variable `FRAGLOOM_DEVICE`, else the first GPU, else the native device, else a software driver.
    pub device: Option<String>,
    /// Turns every optimisation off: each step gets a pass of its own, and filters use their plain formulas.
    pub plain: bool,
}

/// What an engine has to say while it works.
#[derive(Debug)]
pub enum Message<'a> {
    /// A line from a scene's `debug()`.
    Print(&'a str),
    /// Each is given once.
    Warning(&'a Diagnostic),
}

/// How a run has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Its recordings take the place of earlier files.
    Complete,
    /// It failed or was stopped, so its recordings replace no file.
    CutShort,
}

/// Draws documents. It holds what carries over from frame to frame, so frames must be given to it in order.
pub struct Engine {
    pub(crate) renderer: Renderer,
    pub(crate) builder: Builder,
    pub(crate) records: Records,
    pub(crate) soundtrack: Soundtrack,
    pub(crate) state: State,
    pub(crate) optimise: bool,
    pub(crate) export: ExportSettings,
    listener: Box<dyn FnMut(Message<'_>)>,
}

impl Engine {
    /// An engine with a device of its own, which needs no display.
    pub fn new(options: &EngineOptions) -> Result<Self> {
        options.open_device().map(|backend| Self::on(backend, options))
    }

    /// An engine that opens no driver. It builds, checks and explains frames, and refuses to draw them.
    pub fn without_device() -> Self {
        Self::on(Box::new(NoDevice), &EngineOptions::default())
    }

    pub(crate) fn on(backend: Box<dyn Backend>, options: &EngineOptions) -> Self {
        Self {
            renderer: Renderer::new(backend, options),
            builder: Builder::default(),
            records: Records::default(),
            soundtrack: Soundtrack::default(),
            state: State::default(),
            optimise: !options.plain,
            export: ExportSettings::default(),
            listener: Box::new(|_| {}),
        }
    }

    pub fn on_message(&mut self, listener: impl FnMut(Message<'_>) + 'static) {
        self.listener = Box::new(listener);
    }

    /// [`NATIVE`], or the driver's name for the device.
    pub fn device(&self) -> String {
        self.renderer.backend.name()
    }

    /// Sets what a scene reads as `$key`.
    pub fn set_state(&mut self, key: Vector, value: Vector) {
        self.state.insert(key, value);
    }

    /// Sets the picture that a `!reference` with this `id` reads, where no node has that `id`.
    pub fn set_input(&mut self, id: &str, picture: Picture) {
        self.builder.inputs.insert(id.to_owned(), Texels::from(&picture).into_image());
    }

    /// Sets the uniform of this name in every shader that has one, unless the shader's node gives it a value.
    pub fn set_uniform(&mut self, name: &str, value: Vector) {
        self.builder.uniforms.insert(name.to_owned(), value);
    }

    /// Says that uniforms will be set while it runs, so that one with no value yet gets no warning.
    pub fn expect_uniforms(&mut self) {
        self.builder.has_controller = true;
    }

    /// Has frames bring their `mainSound`, for loudspeakers, recordings and live output.
    pub(crate) fn play_main_sound(&mut self) {
        (self.export.listening, self.export.may_be_mute) = (true, true);
    }

    /// Forgets feedback, state and every file, as before a new document.
    pub fn reset(&mut self) {
        self.builder.has_controller = std::mem::take(&mut self.builder).has_controller;
        self.state.clear();
    }

    /// Gets ready for a new version of the document. Feedback and state stay, and so does what was decoded from files
    /// that have not changed.
    pub(crate) fn reload(&mut self) {
        self.builder.forget_files();
        self.records.reload();
        self.renderer.planner.begin_version();
    }

    /// Goes through a frame that nobody sees. Only what later frames depend on is drawn, which is often nothing.
    pub fn skip(&mut self, document: &mut Document, moment: &Moment) -> Result<()> {
        self.step(document, moment, &Wanted::show(Extent::Changes).unseen()).map(drop)
    }

    /// Draws every `!window` in full, and writes what each `!record` asks for.
    pub fn play(&mut self, document: &mut Document, moment: &Moment) -> Result<Vec<Surface>> {
        self.step(document, moment, &Wanted::show(Extent::Afresh)).map(|output| output.surfaces)
    }

    /// The frame's picture: that of the first `!window`, or failing that, the first `!offscreen`.
    pub fn picture(&mut self, document: &mut Document, moment: &Moment, encoding: Encoding) -> Result<Picture> {
        let output = self.step(document, moment, &Wanted::picture(Look::Encoded(encoding)))?;
        self.receive(output)
    }

    /// Waits for the device, and reports any fault in what it was given. Ends the recordings of `!record` nodes, which
    /// only now take the place of earlier files. Without this, their videos are kept as `NAME.partial-1.mp4`.
    pub fn finish(&mut self) -> Result<()> {
        self.end(Ending::Complete)
    }

    pub(crate) fn end(&mut self, ending: Ending) -> Result<()> {
        let drawn = self.renderer.finish();
        let recorded = self.records.finish(ending == Ending::CutShort || drawn.is_err(), &mut self.renderer);
        self.pass_on_record_messages();
        recorded.and(drawn)
    }

    /// The videos that `!record` nodes have finished since this was last called. One that had to take another name is
    /// told of in a [`Message`] instead.
    pub fn take_recorded(&mut self) -> Vec<std::path::PathBuf> {
        self.records.take_recorded()
    }

    fn pass_on_record_messages(&mut self) {
        self.records.take_messages().iter().for_each(|message| self.warn(message));
    }

    /// None if the work was stopped for a reason that is only a warning, which is passed on.
    pub(crate) fn unless_interrupted<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(reason) if reason.severity == Severity::Warning => {
                self.warn(&reason);
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    pub(crate) fn warn(&mut self, warning: &Diagnostic) {
        (self.listener)(Message::Warning(warning));
    }
}
