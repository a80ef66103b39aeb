//! Shadertoy shaders and projects in the engine, beside a bare OpenGL loop, an earlier build and other players.
//!
//! It exits with 1 if the engine misses a target beside the earlier build.

mod bare;
mod job;
mod summary;

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use clap::Parser;
use fragloom::{
    Clock, Dialect, Document, Ending, Engine, EngineOptions, Extent, Files, Options, Pace, Session, Wanted,
};

use bare::BareLoop;
use job::{FPS, Job, UNTIMED_FRAMES};
use summary::{Summary, Times};

/// Every runner draws as many frames as take the engine about this long.
const ROUND_MS: f64 = 120.0;
const MOST_FRAMES: f64 = 1000.0;

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Parser)]
struct Arguments {
    /// GLSL files, JSON projects, and folders of them; by default, bench/shaders
    paths: Vec<PathBuf>,
    #[arg(long, num_args = 2, default_values_t = [640, 360])]
    size: Vec<u32>,
    /// Take this many of the files, at random
    #[arg(long)]
    sample: Option<usize>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// An earlier build of the command, to run on llvmpipe: with the system's Mesa, and with `scripts/with-new-mesa`
    #[arg(long)]
    released: Option<String>,
    /// A program, such as those in bench/peers, that is given a job's file and prints milliseconds a frame
    #[arg(long)]
    peer: Vec<String>,
    #[arg(long, hide = true)]
    bench: bool,
}

struct Peer<'a> {
    name: &'a str,
    line: Vec<&'a str>,
    is_released: bool,
}

fn main() -> Outcome<ExitCode> {
    let arguments = Arguments::parse();
    // Cargo starts a benchmark in its crate's folder.
    std::env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))?;
    let peers = peers(&arguments);
    let names: Vec<_> = ["bare loop"].into_iter().chain(peers.iter().map(|peer| peer.name)).collect();
    println!("{:20}{:>10}{}", "ms a frame", "ours", String::from_iter(names.iter().map(|name| format!("{name:>20}"))));

    let mut columns = vec![Vec::new(); names.len()];
    for file in files(&arguments)? {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        match measure(&file, &arguments, &peers) {
            Ok((ours, others)) => {
                print!("{name:20}{ours:10.3}");
                for (column, theirs) in columns.iter_mut().zip(others) {
                    print!("{:>20}", theirs.map_or("-".into(), |ms| format!("{ms:.3} {:5.2}x", ms / ours)));
                    column.extend(theirs.map(|theirs| Times { ours, theirs }));
                }
                println!();
            }
            Err(error) => println!("{name:20}left out: {}", error.to_string().lines().next().unwrap_or_default()),
        }
    }
    let mut is_met = true;
    let are_released = [false].into_iter().chain(peers.iter().map(|peer| peer.is_released));
    for ((name, times), is_released) in names.iter().zip(&columns).zip(are_released) {
        let summary = Summary::of(times);
        println!("{name}: {summary}");
        for missed in summary.missed_targets().filter(|_| is_released) {
            println!("    {missed}");
            is_met = false;
        }
    }
    Ok(ExitCode::from(u8::from(!is_met)))
}

fn peers(Arguments { released, peer, .. }: &Arguments) -> Vec<Peer<'_>> {
    let released = released.iter().flat_map(|program| {
        let line = ["scripts/with-new-mesa", "bench/peers/fragloom", program];
        [("released", &line[1..]), ("released, new Mesa", &line)].map(|(name, line)| Peer {
            name,
            line: line.to_vec(),
            is_released: true,
        })
    });
    let others = peer.iter().map(|program| {
        let name = program.rsplit('/').next().unwrap_or_default();
        Peer { name, line: vec![program], is_released: false }
    });
    released.chain(others).collect()
}

fn files(Arguments { paths, sample, seed, .. }: &Arguments) -> Outcome<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in if paths.is_empty() { vec!["bench/shaders".into()] } else { paths.clone() } {
        match path.is_dir() {
            true => {
                files.extend(["*.glsl", "*.json"].iter().flat_map(|kind| Files::default().glob(&path, kind)).flatten())
            }
            false => files.push(path),
        }
    }
    if let Some(count) = sample {
        files.sort_by_cached_key(|file| {
            let mut hasher = DefaultHasher::new();
            (seed, file.file_name()).hash(&mut hasher);
            hasher.finish()
        });
        files.truncate(*count);
    }
    Ok(files)
}

/// Milliseconds a frame in the engine, and in each other runner that can run it. All draw the same frames.
fn measure(file: &Path, arguments: &Arguments, peers: &[Peer]) -> Outcome<(f64, Vec<Option<f64>>)> {
    ["native", "llvmpipe"].into_iter().try_for_each(|device| check_that_it_ends(file, device))?;
    let mut size = [arguments.size[0], arguments.size[1]];
    // A very slow project would take most of the run, so it is timed with fewer pixels, and its times are scaled up.
    let (mut first_ms, mut scale) = (time_in_engine(file, size, 1)?, 1.0);
    while first_ms > ROUND_MS && scale < 16.0 {
        (size, first_ms, scale) = (size.map(|side| side / 2), first_ms / 4.0, scale * 4.0);
    }
    let job = Job::load(file, size, (ROUND_MS / first_ms).min(MOST_FRAMES).ceil() as u64)?;
    let job_file = tempfile::NamedTempFile::new()?;
    std::fs::write(&job_file, serde_json::to_vec(&job)?)?;

    // Peers have rounds of their own. These two have one before them and one after, and the faster counts.
    let round = || Outcome::Ok((time_in_engine(file, size, job.frames)?, time_in_bare_loop(&job).ok()));
    let before = round()?;
    let theirs = peers.iter().map(|peer| time_in(peer, job_file.path())).collect::<Outcome<Vec<_>>>()?;
    let after = round()?;
    let others = [before.1.zip(after.1).map(|(before, after)| before.min(after))].into_iter().chain(theirs);
    Ok((before.0.min(after.0) * scale, others.map(|ms| Some(ms? * scale)).collect()))
}

/// An endless loop would hold up the engine or the bare loop for good, so the command tries the file first.
fn check_that_it_ends(file: &Path, device: &str) -> Outcome<()> {
    let options = "render --quiet --dialect shadertoy --size 64x36 --frames 0..3 --frame-limit 10 -o -".split(' ');
    let mut command = Command::new(env!("CARGO_BIN_EXE_fragloom"));
    let output = command.args(options).args(["--device", device]).arg(file).output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    let error = || said.lines().find(|line| line.starts_with("error")).unwrap_or("it crashed").into();
    if output.status.success() { Ok(()) } else { Err(error()) }
}

fn time_in_engine(file: &Path, size: [u32; 2], frames: u64) -> Outcome<f64> {
    let options = Options { size: Some(size), dialect: Some(Dialect::Shadertoy), ..Options::default() };
    let (engine, document) = (Engine::new(&EngineOptions::default())?, Document::open(file, &options)?);
    let clock = Clock { start: Default::default(), ..document.clock(Some(FPS)) };
    let (mut session, wanted) = (Session::new(engine, document, clock, Pace::Stepped), Wanted::show(Extent::Afresh));
    frame_ms(frames, |count| {
        (0..count).try_for_each(|_| session.step(&wanted).map(drop))?;
        Ok(session.finish(Ending::Complete).map(drop)?)
    })
}

fn time_in_bare_loop(job: &Job) -> Outcome<f64> {
    let mut bare = BareLoop::new(job)?;
    frame_ms(job.frames, |count| bare.draw(count))
}

/// `draw` makes some more frames, and waits for them.
fn frame_ms(frames: u64, mut draw: impl FnMut(u64) -> Outcome<()>) -> Outcome<f64> {
    draw(UNTIMED_FRAMES)?;
    let began = Instant::now();
    draw(frames)?;
    Ok(1e3 * began.elapsed().as_secs_f64() / frames as f64)
}

/// None where the peer cannot run the job.
fn time_in(peer: &Peer, job_file: &Path) -> Outcome<Option<f64>> {
    let output = Command::new(peer.line[0]).args(&peer.line[1..]).arg(job_file).stderr(Stdio::null()).output()?;
    Ok(String::from_utf8(output.stdout)?.trim().parse().ok().filter(|&ms| ms > 0.0))
}
