//! `fragloom explain`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use fragloom::{Document, Engine, Form, NATIVE, Result, trial};

use crate::arguments::{self, DocumentArguments, EngineArguments};
use crate::report;
use crate::watchdog::{self, Patience};

#[derive(Args)]
pub struct Explain {
    /// A scene or a shader
    file: PathBuf,
    /// Print only where the time goes, by pass, function and line, on the native device
    #[arg(long)]
    profile: bool,
    /// Print only each pass's code at this stage of the native compiler
    #[arg(long, value_name = "STAGE", conflicts_with = "profile", value_parser = form())]
    listing: Option<Form>,
    /// The time to explain the frame of, in seconds or as 1:30. Feedback and state are those of a first frame
    #[arg(long, value_name = "T", default_value = "0", value_parser = arguments::seconds)]
    time: f64,
    #[command(flatten)]
    document: DocumentArguments,
    #[command(flatten)]
    engine: EngineArguments,
}

impl Explain {
    pub fn execute(&self) -> Result<()> {
        let classes = trial::effective_shaders(&self.file, &self.document.options())?;
        // A lone shader that can be drawn is explained as any other is, and its final GLSL has the same comments.
        let is_native = self.profile || self.listing.is_some();
        if !is_native && classes.iter().any(|class| !class.is_lone_pass() || class.full_screen(0).is_err()) {
            return classes.iter().try_for_each(report::output);
        }
        let mut document = Document::open(&self.file, &self.document.options())?;
        let clock = document.clock(None);
        let moment = clock.at((self.time * clock.fps).round() as u64);
        let mut options = self.engine.options();
        if is_native {
            options.device.get_or_insert(NATIVE.to_owned());
        }
        let mut engine = Engine::new(&options)?;
        engine.on_message(report::message);
        watchdog::start(std::slice::from_ref(&self.file), Patience::Stepped { limit: None });
        match self.listing {
            Some(form) => report::output(engine.listing(&mut document, &moment, form)?),
            None if self.profile => report::output(engine.profile(&mut document, &moment)?),
            None => report::output(engine.explain(&mut document, &moment)?),
        }
    }
}

fn form() -> impl TypedValueParser<Value = Form> {
    let named = |name: String| Form::ALL.into_iter().find(|form| form.name() == name).expect("it is a possible value");
    PossibleValuesParser::new(Form::ALL.map(Form::name)).map(named)
}
