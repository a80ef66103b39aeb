//! Every fenced block of the manual is run, each page in a folder of its own.
//!
//! A fence names its language, and then a file name if the page's other blocks use it: `glsl invert.glsl`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::page::{Block, Page};
use super::{repository, stock};
use crate::support::Folder;

/// Programs that build, install, test or measure fragloom, which a test cannot do from within.
const NOT_RUN: [&str; 6] = ["cargo", "git", "pip", "scripts/test", "bench/", "xvfb-run"];
/// Options that need hardware, or would reach out of the test.
const DEVICES: [&str; 5] = ["camera", "microphone", "midi", "send", "osc-to"];
/// What these options are changed to, so that a run is short and needs no particular port.
const SHORTENED: [(&str, &str); 6] = [
    ("--loop", "0.1"),
    ("--duration", "0.1"),
    ("--frames", "0..2"),
    ("--runtime", "0.1"),
    ("--osc", "0"),
    ("--join", "0.1"),
];

const EDITORS: &str = "docs/editors.md";

type Outcome = Result<(), String>;

#[test]
fn every_command_runs_and_every_snippet_passes_the_check() {
    let (stock, pages) = (&stock::folder(), Page::all());
    let faults: Vec<_> = std::thread::scope(|scope| {
        let runs = pages.iter().filter(|page| !page.blocks.is_empty());
        let runs: Vec<_> = runs.map(|page| scope.spawn(move || faults_of(page, stock))).collect();
        runs.into_iter().flat_map(|run| run.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

fn faults_of(page: &Page, stock: &Folder) -> Vec<String> {
    let folder = stock::copy_for(&page.name, stock);
    page.write_files(&folder);
    let outcomes = page.blocks.iter().flat_map(|block| match block.language.as_str() {
        "sh" => block.text.replace("\\\n", "").lines().map(|line| run_line(&folder, line)).collect(),
        _ => vec![check_block(&folder, page, block)],
    });
    outcomes.filter_map(Result::err).map(|fault| format!("{}: {fault}", page.name)).collect()
}

fn check_block(folder: &Folder, page: &Page, Block { language, file, text }: &Block) -> Outcome {
    let check = |usual_name: &str, text: &str| {
        let name = file.as_deref().unwrap_or(usual_name);
        folder.write(name, text);
        let said = run(folder.command(&format!("check {name}")))?;
        require(said.is_empty(), &said)
    };
    match language.as_str() {
        "text" => Ok(()),
        // The package's own tests run these.
        "python" if page.name == "docs/python.md" => Ok(()),
        // Settings for editors. Neovim's are run by the test that drives it.
        "lua" if page.name == EDITORS => Ok(()),
        "toml" if page.name == EDITORS => text.parse::<toml::Table>().map(drop).map_err(|cause| cause.to_string()),
        "json" if page.name == EDITORS => {
            text.parse::<serde_json::Value>().map(drop).map_err(|cause| cause.to_string())
        }
        "flitter" if text.contains("!window") || text.contains("!offscreen") => check("snippet.fl", text),
        "flitter" => check("snippet.fl", &format!("!window\n    {}", text.replace('\n', "\n    "))),
        "glsl" | "lisp" | "lua" => check(&format!("snippet.{language}"), text),
        "toml" if text.starts_with("[dependencies]") => {
            let version = concat!("\"", env!("CARGO_PKG_VERSION_MAJOR"), ".", env!("CARGO_PKG_VERSION_MINOR"), "\"");
            require(text.contains(version), "the dependency is on another version")
        }
        "toml" => check("snippet.toml", text),
        // A template needs a scene's values, and a state file a run.
        "mako" | "json" => {
            let is_used = |name: &String| page.blocks.iter().any(|other| other.text.contains(name));
            require(file.as_ref().is_some_and(is_used), "no other block uses this one by its file name")
        }
        "rust" => {
            let library = std::fs::read_to_string(repository().join("crates/fragloom/src/lib.rs")).unwrap();
            require(library.contains(&format!("/{}\")]", page.name)), "lib.rs does not make a doc test of this page")
        }
        other => Err(format!("`{other}` is not a language that this test knows")),
    }
    .map_err(|fault| format!("{text}{fault}"))
}

fn run_line(folder: &Folder, line: &str) -> Outcome {
    if line.starts_with("ffmpeg") {
        let mut shell = Command::new("bash");
        shell.args(["-o", "pipefail", "-c", &line.replace("fragloom", "\"$0\""), env!("CARGO_BIN_EXE_fragloom")]);
        shell.current_dir(folder.path("")).stdin(Stdio::null());
        return run(shell).map(drop).map_err(|said| format!("{line}\n{said}"));
    }
    let words = shlex::split(line).ok_or_else(|| format!("{line}: a quote is not closed"))?;
    let words: Vec<_> = words.iter().map(String::as_str).skip_while(|word| word.contains('=')).collect();
    // What reads a command's output is not ours to test.
    let words: Vec<_> = words.into_iter().take_while(|word| !["|", ">"].contains(word)).collect();
    let needs_device = |word: &&str| DEVICES.iter().any(|device| word.trim_start_matches('-').starts_with(device));
    let command = match words[..] {
        [] => return Ok(()),
        [program, ..] if NOT_RUN.iter().any(|start| program.starts_with(start)) => return Ok(()),
        _ if words.iter().any(needs_device) => return Ok(()),
        ["fragloom", "serve", ..] => return serve(folder, &words[1..]).map_err(|said| format!("{line}\n{said}")),
        ["fragloom" | "scripts/fragloom", ref arguments @ ..] => {
            let mut command = folder.command("");
            command.args(made_small(arguments));
            command
        }
        ["openjd", ref arguments @ ..] => {
            let mut command = Command::new("openjd");
            command.args(arguments).current_dir(folder.path(""));
            command
        }
        _ => return Err(format!("{line}: this test does not know the program")),
    };
    run(command)
        .and_then(|said| require(words[1] == "check" || !said.contains("warning: "), &said))
        .map_err(|said| format!("{line}\n{said}"))
}

/// Starts the playground, and ends it once it has given its address.
fn serve(folder: &Folder, arguments: &[&str]) -> Outcome {
    let mut command = folder.command("");
    command.args(arguments).args(["--no-open", "--port", "0"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    // Drafts are kept under the user's home.
    command.env("HOME", folder.path("")).env_remove("XDG_DATA_HOME").env_remove("XDG_STATE_HOME");
    let mut server = command.spawn().unwrap();
    let address = BufReader::new(server.stdout.take().unwrap()).lines().next();
    server.kill().unwrap();
    let said = server.wait_with_output().unwrap().stderr;
    require(address.is_some_and(|address| address.unwrap().starts_with("http://")), &String::from_utf8_lossy(&said))
}

/// The same job with few pixels and frames, and no window.
fn made_small<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    let shortened = |pair: &[&'a str]| SHORTENED.iter().find(|(name, _)| *name == pair[0]).map_or(pair[1], |it| it.1);
    let mut words: Vec<_> = [arguments[0]].into_iter().chain(arguments.windows(2).map(shortened)).collect();
    let lacks = |option: &str| !arguments.contains(&option);
    let is_live = arguments[0] == "run" || arguments[0].contains(['.', '/']);
    let draws = is_live || ["render", "job"].contains(&arguments[0]);
    let additions: [(bool, &[&str]); 3] = [
        (draws && lacks("--size") && lacks("--probe"), &["--size", "32x18"]),
        (is_live && lacks("--offscreen"), &["--offscreen"]),
        (is_live && lacks("--runtime"), &["--runtime", "0.1"]),
    ];
    words.extend(additions.into_iter().filter(|(is_wanted, _)| *is_wanted).flat_map(|(_, added)| added));
    words
}

/// Standard error, as an `Err` if the command fails.
fn run(mut command: Command) -> Result<String, String> {
    let output = command.output().map_err(|cause| cause.to_string())?;
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    if output.status.success() { Ok(said) } else { Err(said) }
}

fn require(holds: bool, fault: &str) -> Outcome {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}
