//! The options that several commands share.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use clap::Args;
use fragloom::trial::Classes;
use fragloom::{Dialect, Engine, EngineOptions, Libraries, Options, Result, SamplerSetting, Vector};

use crate::report;

/// The longest side of a picture.
const MAX_SIDE: u32 = 65536;
/// Lists folders as `PATH` does. They come after those of `-I`.
const LIBRARY_VARIABLE: &str = "FRAGLOOM_PATH";

#[derive(Args)]
pub struct DocumentArguments {
    /// Set a scene's name or a lone shader's uniform, as in -D 'tint=1;0.5;0'
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = define)]
    defines: Vec<(String, Vector)>,
    /// The picture's size, to which a scene is scaled. 640x or x360 keeps the proportions [default: the scene's, else the first input's, else 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// Bind a lone shader's next input, or give a scene its `input`. For `render`, - is standard input
    #[arg(short, long = "input", value_name = "FILE", allow_hyphen_values = true)]
    pub inputs: Vec<PathBuf>,
    /// Play two inputs in turn, with a lone shader as a transition of this many seconds between them
    #[arg(long, value_name = "T", value_parser = seconds, conflicts_with = "mesh")]
    join: Option<f64>,
    /// Pass a lone shader's picture through another, or through a .cube file. It can be given again
    #[arg(long, value_name = "FILE")]
    then: Vec<PathBuf>,
    /// Change how a lone shader samples an input or a named sampler, as in 0=nearest,clamp,noflip
    #[arg(long = "sampler", value_name = "N=WAYS", value_parser = sampler)]
    samplers: Vec<String>,
    /// A lone LÖVE shader's draw colour, from 0 to 1
    #[arg(long, value_name = "R,G,B[,A]", value_parser = colour)]
    color: Option<[f64; 4]>,
    /// Hold the pointer down at a place, in pixels from the bottom left
    #[arg(long, value_name = "X,Y", value_parser = place, allow_hyphen_values = true)]
    mouse: Option<[f64; 2]>,
    #[arg(long, value_name = "NAME", value_parser = dialect)]
    #[arg(help = format!("Overrule the detection of a lone shader's dialect: {}", dialect_names()))]
    dialect: Option<Dialect>,
    /// Pick one of several shaders in a file, by name or by number from 1
    #[arg(long, value_name = "NAME")]
    shader: Option<String>,
    /// Pick a class of a .lisp file, or have a GLSL file extend a class
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// Add the fragments of a Trial pass to the class
    #[arg(long, value_name = "NAME")]
    pass: Option<String>,
    /// Show a Trial class on a model file, or on a box, sphere, cylinder or cone
    #[arg(long, value_name = "FILE")]
    mesh: Option<PathBuf>,
    /// Name a folder as a Trial pool
    #[arg(long = "pool", value_name = "NAME=DIR", value_parser = pool)]
    pools: Vec<(String, PathBuf)>,
    /// Read more Trial classes and assets from a .lisp file, a .asd system or a folder
    #[arg(long = "classes", value_name = "PATH")]
    class_files: Vec<PathBuf>,
    /// A folder with your copies of Shadertoy's textures, cubemaps and volumes
    #[arg(long, value_name = "DIR", value_parser = folder)]
    media: Option<PathBuf>,
    /// Keep transparency
    #[arg(long)]
    pub alpha: bool,
    #[command(flatten)]
    libraries: LibraryArguments,
}

#[derive(Args, Clone)]
pub struct LibraryArguments {
    /// Look for #include files in this folder too, and then in those of FRAGLOOM_PATH
    #[arg(short = 'I', long = "include", value_name = "DIR", value_parser = folder)]
    folders: Vec<PathBuf>,
    /// Define a macro of the preprocessor in every shader, as in --macro STEPS=64
    #[arg(long = "macro", value_name = "NAME[=VALUE]", value_parser = macro_definition)]
    macros: Vec<String>,
}

/// For the commands that heed `!record` nodes.
#[derive(Args)]
pub struct RecordArguments {
    /// Let scenes write beneath this folder, as well as their own and the working folder
    #[arg(long = "allow-write", value_name = "DIR")]
    pub writable: Vec<PathBuf>,
}

#[derive(Args, Clone, PartialEq)]
pub struct EngineArguments {
    /// The renderer: `native`, or a number or a part of a name from `fragloom devices`. `none` cannot draw
    #[arg(long, value_name = "DEVICE")]
    device: Option<String>,
    /// Turn every optimisation off: a pass for each step, and plain formulas for the filters
    #[arg(long)]
    plain: bool,
}

impl DocumentArguments {
    pub fn options(&self) -> Options {
        let mut classes = Classes::default();
        for (name, folder) in &self.pools {
            classes.pool(name, folder);
        }
        Options {
            defines: self.defines.clone(),
            size: self.size,
            inputs: self.inputs.clone(),
            join: self.join,
            then: self.then.clone(),
            samplers: self.samplers.clone(),
            draw_colour: self.color,
            held_pointer: self.mouse,
            dialect: self.dialect,
            shader: self.shader.clone(),
            classes,
            class_files: self.class_files.clone(),
            class: self.class.clone(),
            pass: self.pass.clone(),
            mesh: self.mesh.clone(),
            media: self.media.clone(),
            alpha: self.alpha,
            libraries: self.libraries.libraries(),
            ..Options::default()
        }
    }
}

impl LibraryArguments {
    pub fn libraries(&self) -> Libraries {
        let listed = std::env::var_os(LIBRARY_VARIABLE).unwrap_or_default();
        let listed = std::env::split_paths(&listed).filter(|folder| folder.is_dir());
        let macros = self.macros.iter().map(|given| given.split_once('=').unwrap_or((given, "1")));
        let macros = macros.map(|(name, value)| format!("{name} {value}")).collect();
        Libraries { folders: self.folders.iter().cloned().chain(listed).collect(), macros }
    }

    /// Gives them to a child process, which may work in another folder.
    pub fn hand_to(&self, child: &mut Command) {
        for folder in self.libraries().folders.iter().flat_map(std::path::absolute) {
            child.arg("--include").arg(folder);
        }
        child.args(self.macros.iter().flat_map(|given| ["--macro", given])).env_remove(LIBRARY_VARIABLE);
    }
}

impl EngineArguments {
    pub fn or(self, other: &Self) -> Self {
        Self { device: self.device.or_else(|| other.device.clone()), plain: self.plain || other.plain }
    }

    pub fn options(&self) -> EngineOptions {
        EngineOptions { device: self.device.clone(), plain: self.plain }
    }

    /// An engine whose messages go to the terminal.
    pub fn engine(&self) -> Result<Engine> {
        let mut engine = Engine::new(&self.options())?;
        engine.on_message(report::message);
        Ok(engine)
    }
}

pub fn dialect_names() -> String {
    Dialect::ALL.map(Dialect::name).join(", ")
}

pub fn dialect(name: &str) -> Result<Dialect, String> {
    name.parse::<Dialect>()
        .map_err(|error| [error.message].into_iter().chain(error.hints).collect::<Vec<_>>().join("; "))
}

fn define(text: &str) -> Result<(String, Vector), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), Vector::from_define(value)))
}

fn macro_definition(text: &str) -> Result<String, &'static str> {
    let name = text.split(['=', '(']).next().unwrap_or_default();
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    is_name.then(|| text.to_owned()).ok_or("expected NAME or NAME=VALUE")
}

fn sampler(text: &str) -> Result<String, String> {
    text.parse::<SamplerSetting>().map(|_| text.to_owned()).map_err(|error| error.message)
}

/// Finite numbers with commas or semicolons between them.
fn numbers(text: &str) -> Option<Vec<f64>> {
    text.split([',', ';']).map(|part| part.trim().parse().ok().filter(|number: &f64| number.is_finite())).collect()
}

fn colour(text: &str) -> Result<[f64; 4], &'static str> {
    match numbers(text).filter(|parts| parts.iter().all(|part| (0.0..=1.0).contains(part))).as_deref() {
        Some(&[red, green, blue]) => Ok([red, green, blue, 1.0]),
        Some(&[red, green, blue, alpha]) => Ok([red, green, blue, alpha]),
        _ => Err("expected three or four numbers from 0 to 1, such as 1,0.5,0"),
    }
}

fn place(text: &str) -> Result<[f64; 2], &'static str> {
    numbers(text).and_then(|parts| parts.try_into().ok()).ok_or("expected two numbers, such as 640,360")
}

fn pool(text: &str) -> Result<(String, PathBuf), &'static str> {
    text.split_once('=').map(|(name, folder)| (name.to_owned(), folder.into())).ok_or("expected NAME=DIR")
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder")
}

/// A side that is left out is 0.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| match text.trim() {
        "" => Some(0),
        number => number.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side)),
    };
    let sides = text.split_once(['x', 'X', '×', ';']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides
        .filter(|sides| *sides != [0; 2])
        .ok_or_else(|| format!("expected WIDTHxHEIGHT, each from 1 to the limit of {MAX_SIDE}"))
}

/// A number, or a ratio such as `30000/1001`.
pub fn rate(text: &str) -> Result<f64, &'static str> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let rate = above.parse::<f64>().ok().zip(below.parse::<f64>().ok()).map(|(above, below)| above / below);
    rate.filter(|rate| rate.is_finite() && *rate > 0.0).ok_or("expected a rate above 0, such as 60 or 30000/1001")
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = fragloom::parse_time(text).filter(|seconds| seconds.is_finite() && *seconds >= 0.0);
    seconds.ok_or("expected seconds, or a time such as 1:30")
}

pub fn time_limit(text: &str) -> Result<Duration, &'static str> {
    let limit = Duration::try_from_secs_f64(seconds(text)?).ok();
    limit.filter(|limit| !limit.is_zero()).ok_or("expected seconds, above 0")
}
