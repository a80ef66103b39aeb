//! `fragloom run`, with Flitter's flags.

use std::io::IsTerminal;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use clap::Args;
use fragloom::live::{self, Notice, Player, Settings};
use fragloom::{Diagnostic, Feeds, Message, Options, Result, Vector};

use crate::arguments::{self, DocumentArguments, EngineArguments, RecordArguments};
use crate::equipment::EquipmentArguments;
use crate::watchdog::{self, Patience};
use crate::{interrupt, report};

/// Set for the sandbox of a live run, which is started with its parent's arguments.
const SANDBOX_VARIABLE: &str = "FRAGLOOM_SANDBOX";

#[derive(Args)]
pub struct Run {
    /// Scenes or shaders. Each is a page, and the arrow keys go between them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Frames a second, unless the scene has `%pragma fps` [default: 60]
    #[arg(long, value_parser = arguments::rate)]
    fps: Option<f64>,
    /// Step from frame to frame as fast as possible, not in real time. Nothing is reloaded, and an error ends the run
    #[arg(long)]
    lockstep: bool,
    /// Stop after this long, in seconds or as 1:30
    #[arg(long, value_name = "T", value_parser = arguments::seconds)]
    runtime: Option<f64>,
    /// Open no window
    #[arg(long)]
    offscreen: bool,
    /// The screen to open windows on, from 0
    #[arg(long, value_name = "N")]
    screen: Option<usize>,
    /// Fill the screen
    #[arg(long)]
    fullscreen: bool,
    /// Wait for the screen's refresh
    #[arg(long)]
    vsync: bool,
    /// Draw a lone shader at this part of its window's size [default: whatever holds the frame rate]
    #[arg(long, value_parser = scale)]
    scale: Option<f64>,
    /// Refuse a change if one of its frames takes longer than this many seconds [default: 3; none with --lockstep]
    #[arg(long, value_name = "T", value_parser = arguments::time_limit)]
    frame_limit: Option<Duration>,
    /// Keep each page's time and state in this file, and carry on from it
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Forget a page's time and state when it is left
    #[arg(long)]
    resetonswitch: bool,
    /// Set uniforms and state from OSC messages. Without an address, only this machine is heard
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = address)]
    osc: Option<SocketAddr>,
    /// Bind a camera: the first, or one of ffmpeg's devices, as in --camera=/dev/video2
    #[arg(long, value_name = "DEVICE", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    camera: Option<String>,
    /// Bind a microphone: the usual one, or one of ffmpeg's devices, as in --microphone=alsa:hw:1
    #[arg(long, value_name = "DEVICE", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    microphone: Option<String>,
    /// Do not play sound inputs aloud
    #[arg(long)]
    mute: bool,
    /// Show the frame time and the time of each pass, every second
    #[arg(long)]
    stats: bool,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
    /// Print the frame time every second
    #[arg(long, aliases = ["debug", "trace"], conflicts_with = "quiet")]
    verbose: bool,
    #[command(flatten)]
    document: DocumentArguments,
    #[command(flatten)]
    records: RecordArguments,
    #[command(flatten)]
    engine: EngineArguments,
    #[command(flatten)]
    equipment: EquipmentArguments,
    #[command(flatten)]
    _ignored: Ignored,
}

/// Flitter's flags for parts that fragloom does not have.
#[derive(Args)]
struct Ignored {
    #[arg(long, hide = true)]
    nosimplify: bool,
    #[arg(long, hide = true, value_parser = arguments::seconds)]
    simplifystate: Option<f64>,
    #[arg(long, hide = true, value_parser = arguments::seconds)]
    modelcache: Option<f64>,
    #[arg(long, hide = true)]
    opengles: bool,
    #[arg(long, hide = true)]
    profile: bool,
    #[arg(long, hide = true)]
    vmstats: bool,
}

impl Run {
    pub fn execute(&self) -> Result<()> {
        if std::env::var_os(SANDBOX_VARIABLE).is_some() {
            return live::serve_sandbox(&self.options(), &self.engine.options());
        }
        // A live run waits for a fix to a file, but a name that is mistyped never gets one.
        for file in &self.files {
            self.options().files.locate(file)?;
        }
        self.check_equipment()?;
        interrupt::listen();
        watchdog::start(&self.files, Patience::of_run(self.lockstep, self.frame_limit, self.runtime));
        report::recoveries(&self.files);
        match self.offscreen {
            true => {
                let mut engine = self.engine.engine()?;
                engine.on_message(self.on_message());
                Player::play_offscreen(engine, self.settings()?)
            }
            false => self.play_in_windows(),
        }
    }

    fn check_equipment(&self) -> Result<()> {
        if self.equipment.learns_from_nothing(self.osc.is_some()) {
            return Err(Diagnostic::error("`--learn` needs `--midi` or `--osc`"));
        }
        match self.equipment.standard_outputs() {
            2.. => Err(Diagnostic::error("`--send -` can be given only once")),
            1 if std::io::stdout().is_terminal() => {
                Err(Diagnostic::error("`--send -` would write video to the terminal")
                    .hint("pipe it, as in `| ffplay -`"))
            }
            _ => Ok(()),
        }
    }

    fn on_message(&self) -> fn(Message<'_>) {
        if self.equipment.standard_outputs() > 0 { report::message_aside } else { report::message }
    }

    #[cfg(feature = "window")]
    fn play_in_windows(&self) -> Result<()> {
        let &Self { screen, fullscreen, vsync, .. } = self;
        let defaults = fragloom::window::WindowOptions { screen, fullscreen, vsync };
        fragloom::window::play(self.settings()?, defaults, &self.engine.options(), self.on_message())
    }

    #[cfg(not(feature = "window"))]
    fn play_in_windows(&self) -> Result<()> {
        Err(Diagnostic::error("this build cannot open a window").hint("add `--offscreen`, or use `render`"))
    }

    fn options(&self) -> Options {
        let run = [
            ("realtime", Vector::from(!self.lockstep)),
            ("offscreen", Vector::from(self.offscreen)),
            ("screen", Vector::from(self.screen.unwrap_or(0) as f64)),
            ("fullscreen", Vector::from(self.fullscreen)),
            ("vsync", Vector::from(self.vsync)),
            ("run_time", self.runtime.map(Vector::from).unwrap_or_default()),
        ];
        Options {
            run: run.map(|(name, value)| (name.to_owned(), value)).into(),
            writable: self.records.writable.clone(),
            ..self.document.options()
        }
    }

    /// The camera and the microphone. Naming one as an input binds it too.
    fn devices(&self) -> [Option<String>; 2] {
        let is_input = |name| self.document.inputs.iter().any(|input| input.as_os_str() == name);
        [(&self.camera, Feeds::CAMERA), (&self.microphone, Feeds::MICROPHONE)]
            .map(|(device, name)| device.clone().or(is_input(name).then(String::new)))
    }

    fn settings(&self) -> Result<Settings> {
        let program = this_program()?;
        let sandbox = move || {
            let mut command = Command::new(&program);
            command.args(std::env::args_os().skip(1)).env(SANDBOX_VARIABLE, "1");
            command
        };
        let ([camera, microphone], quiet) = (self.devices(), self.quiet);
        Ok(Settings {
            pages: self.files.clone(),
            options: self.options(),
            fps: self.fps,
            runtime: self.runtime,
            sandbox: if self.lockstep { None } else { Some(Box::new(sandbox)) },
            frame_limit: self.frame_limit.unwrap_or(watchdog::USUAL_LIMIT),
            scale: self.scale,
            state: self.state.clone(),
            reset_on_switch: self.resetonswitch,
            osc: self.osc,
            equipment: self.equipment.equipment(&self.files[0], self.lockstep),
            camera,
            microphone,
            mute: self.mute || self.offscreen || self.lockstep,
            stats: (self.stats || self.verbose).then_some(self.stats),
            stop: interrupt::requested,
            listener: Box::new(move |notice| match notice {
                Notice::Problem(problem) => report::diagnostic(problem),
                Notice::Note(_) if quiet => {}
                Notice::Note(text) | Notice::Salvaged(text) | Notice::Stats(text) => report::note(text),
            }),
        })
    }
}

pub fn this_program() -> Result<PathBuf> {
    // This name holds even if the file is replaced by a newer build in the middle of a run.
    let lasting = Some(PathBuf::from("/proc/self/exe")).filter(|path| cfg!(target_os = "linux") && path.exists());
    let found = lasting.map_or_else(std::env::current_exe, Ok);
    found.map_err(|cause| Diagnostic::error(format!("cannot find fragloom's own program: {cause}")))
}

fn scale(text: &str) -> Result<f64, &'static str> {
    let scale = arguments::rate(text).ok().filter(|scale| (1.0 / 64.0..=4.0).contains(scale));
    scale.ok_or("expected a scale from 1/64 to 4, such as 0.5")
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.parse().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback.or_else(|_| text.parse()).map_err(|_| "expected a port, or an address and a port such as 0.0.0.0:9000")
}
