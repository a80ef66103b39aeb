//! Holds the type checker against real shaders, against Mesa and against glslang. Nothing is timed.
//!
//! Mesa's verdicts come from `--peer`, a release of fragloom that leaves types to the driver.

mod mutations;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::{Parser, ValueEnum};
use fragloom_base::{Diagnostic, Files, Result};
use fragloom_dialects::shadertoy::project::Project;
use fragloom_dialects::{Dialect, Effect, Request};
use fragloom_glsl::Stage;
use serde::Deserialize;

#[derive(Parser)]
struct Arguments {
    measure: Option<Measure>,
    /// Folders of shaders and projects
    folders: Vec<PathBuf>,
    #[arg(long, default_value = "fragloom")]
    peer: PathBuf,
    #[arg(long, default_value_t = 1000)]
    sample: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Measure {
    /// Lists what is refused, though the peer takes it
    Refusals,
    /// Changes one token of each shader, and lists the errors that only the peer finds, or finds on a better line
    Mutations,
    /// Lists the projects for which `glslangValidator` refuses what is printed
    Strict,
}

/// An element of the output of `check --format json`.
#[derive(Deserialize)]
struct Finding {
    severity: String,
    message: String,
    line: Option<usize>,
}

fn first_error_of(peer: &Path, file: &Path) -> Option<Finding> {
    let output = Command::new(peer).args(["check", "--format", "json"]).arg(file).output().expect("the peer runs");
    let findings: Vec<Finding> = serde_json::from_slice(&output.stdout).unwrap_or_default();
    findings.into_iter().find(|finding| finding.severity == "error")
}

fn compile(path: &Path) -> Result<Effect> {
    let files = Files::default();
    let mut effect = Effect::open_project(&files, path, None, 0)
        .unwrap_or_else(|| Effect::compile(&Request::new(files.source(path)?.whole(), &files)))?;
    effect.passes.extend((effect.sound)()?);
    Ok(effect)
}

/// Scenes and templates need an engine to give their GLSL.
fn is_plain_shader(path: &Path) -> bool {
    let is_template = || fs::read_to_string(path).is_ok_and(|text| text.contains("${") && !Project::is_at(path));
    Dialect::finds_shader_in(&Files::default(), path) && path.extension() != Some("fl".as_ref()) && !is_template()
}

fn refusals(paths: impl Iterator<Item = PathBuf>, peer: &Path) {
    let (mut count, mut refused, mut wrongly) = (0, 0, 0);
    for path in paths {
        count += 1;
        let Err(error) = compile(&path) else { continue };
        refused += 1;
        if first_error_of(peer, &path).is_none() {
            wrongly += 1;
            println!("{}\n{}", path.display(), Diagnostic { others: Vec::new(), ..error });
        }
    }
    println!("of {count}, {refused} are refused, and the peer takes {wrongly} of those");
}

/// Each program as it runs alone, and as it is merged with others, with the extension that glslang knows its stage by.
fn printed(effect: &Effect) -> Vec<(&'static str, String)> {
    let mut texts = Vec::new();
    for linked in effect.passes.iter().map(|pass| &pass.program.linked) {
        let extension = |stage: Stage| ["vert", "tesc", "tese", "geom", "frag", "comp"][stage as usize];
        texts.extend(linked.stages().into_iter().map(|(stage, printed)| (extension(stage), printed.text)));
        let Some(embedded) = linked.embed("s0_") else { continue };
        let head = format!("#version {} core\n{}\n", embedded.version, embedded.extensions.join("\n"));
        texts.push(("frag", format!("{head}{}void main() {{}}", embedded.code.text)));
    }
    texts
}

fn strict(effects: impl Iterator<Item = (PathBuf, Effect)>, peer: &Path) {
    let (folder, mut count, mut refused) = (tempfile::tempdir().expect("there is a temporary folder"), 0, 0);
    for (path, effect) in effects {
        let mut glslang = Command::new("glslangValidator");
        for (number, (extension, text)) in printed(&effect).into_iter().enumerate() {
            let file = folder.path().join(format!("{number}.{extension}"));
            fs::write(&file, text).expect("the folder is ours");
            glslang.arg(file);
        }
        let output = glslang.output().expect("glslang-tools is installed");
        count += 1;
        if !output.status.success() {
            refused += 1;
            let log = String::from_utf8_lossy(&output.stdout);
            let too = if first_error_of(peer, &path).is_some() { " (the peer refuses it too)" } else { "" };
            println!("{}{too}: {}", path.display(), log.lines().find(|line| line.starts_with("ERROR")).unwrap_or(&log));
        }
    }
    println!("glslang takes {} of {count}", count - refused);
}

fn main() {
    let Arguments { measure: Some(measure), folders, peer, sample, seed, .. } = Arguments::parse() else { return };
    let entries = folders.iter().flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name());
    let (mut paths, mut random) =
        (Vec::from_iter(entries.flatten().map(|it| it.into_path())), fastrand::Rng::with_seed(seed));
    random.shuffle(&mut paths);
    let paths = paths.into_iter().filter(|path| is_plain_shader(path));
    let sound = paths.clone().filter_map(|path| compile(&path).ok().map(|effect| (path, effect)));
    match measure {
        Measure::Refusals => refusals(paths.take(sample), &peer),
        Measure::Mutations => mutations::compare(sound.map(|(_, effect)| effect), sample, &peer, &mut random),
        Measure::Strict => strict(sound.take(sample), &peer),
    }
}
