//! `fragloom job`: a render as an Open Job Description template, for a farm.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command};
use fragloom::{Depth, Diagnostic, Files, PendingFile, Result, Schedule, date_of_sequence};
use serde_json::{Value, json};

use crate::rendering::Rendering;
use crate::report;

const DEFAULT_TASKS: u64 = 16;
/// The format's limits on a list of task values, and on a job's parameters.
const MAX_TASKS: u64 = 1024;
const MAX_PARAMETERS: usize = 50;
/// The format's limit on the characters of a parameter's value.
const MAX_VALUE_LENGTH: usize = 1024;

/// The options that the template sets itself, or that are for `job` alone.
const SETTLED: [&str; 10] =
    ["file", "output", "template", "chunk", "fps", "frame", "time", "frames", "duration", "date"];
/// The options that apply only when frames are joined, and only when they are drawn.
const FOR_JOINING: [&str; 5] = ["codec", "pixfmt", "encoder", "sound", "no_sound"];
const FOR_DRAWING: [&str; 1] = ["resume"];

#[derive(Args)]
pub struct Job {
    /// The video or the sequence that the job is to make
    #[arg(short, long, allow_hyphen_values = true)]
    output: PathBuf,
    /// The template to write, or - for standard output [default: the output's name with .job.json, in this folder]
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
    /// Frames in each task [default: a sixteenth of them]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    chunk: Option<u64>,
    #[command(flatten)]
    rendering: Rendering,
}

impl Job {
    /// `given` is this command's own line, whose options are passed on to each `render`.
    pub fn execute(&self, given: &ArgMatches) -> Result<()> {
        let files = Files::default();
        let (mut document, mut engine) = self.rendering.open(&files)?;
        let mut export = self.rendering.export(self.output.clone());
        if std::mem::take(&mut export.resume) {
            // The tasks would refuse frames of another date than the one that is pinned.
            let sequences =
                [frames_for(text(self.output.as_os_str())?, export.hdr.is_some()).into(), self.output.clone()];
            export.take.date = export.take.date.or_else(|| sequences.iter().find_map(|name| date_of_sequence(name)));
        }
        let schedule = engine.schedule(&mut document, &export)?;
        if !schedule.is_video && !schedule.is_sequence || export.from_frames.is_some() {
            return Err(Diagnostic::error("a job draws a video, or a sequence such as frame%04d.png"));
        }
        if export.loop_fade.is_some() {
            return Err(Diagnostic::error("a loop is drawn in one run, as its end needs its start"));
        }
        let name = self.output.file_stem().unwrap_or_default().to_string_lossy();
        let name: String = name.chars().take_while(|letter| !"%{".contains(*letter)).take(100).collect();
        let name = if name.is_empty() { "frames" } else { &name };
        let path = self.template.clone().unwrap_or_else(|| format!("{name}.job.json").into());
        if files.has_read(&path) {
            return Err(Diagnostic::error(format!("cannot write {}: it is also an input", path.display())));
        }

        let ranges = self.ranges(&schedule)?;
        let mut template = Template::new(&path)?;
        let steps = self.steps(given, &schedule, &ranges, &mut template)?;
        let parameters = template.parameters;
        // A job's name may hold neither control characters nor the braces of an expression.
        let name = name.replace(|letter: char| letter == '}' || letter.is_control(), "_");
        let whole = json!({ "specificationVersion": "jobtemplate-2023-09", "name": name, "parameterDefinitions": parameters, "steps": steps });
        if path == Path::new("-") {
            return report::output(format_args!("{whole:#}"));
        }
        PendingFile::write(&path, format!("{whole:#}\n").as_bytes())?;
        report::note(format_args!(
            "wrote {}, for frames {:?} in {} tasks",
            path.display(),
            schedule.frames,
            ranges.len()
        ));
        Ok(())
    }

    fn ranges(&self, Schedule { frames, .. }: &Schedule) -> Result<Vec<String>> {
        let count = frames.end - frames.start;
        let chunk = self.chunk.unwrap_or(count.div_ceil(DEFAULT_TASKS)).min(count);
        if count.div_ceil(chunk) > MAX_TASKS {
            let error = Diagnostic::error(format!("the limit for a job is {MAX_TASKS} tasks"));
            return Err(error.hint(format!("use `--chunk {}` or more", count.div_ceil(MAX_TASKS))));
        }
        Ok(frames
            .clone()
            .step_by(chunk as usize)
            .map(|first| format!("{first}..{}", frames.end.min(first + chunk)))
            .collect())
    }

    fn steps(
        &self,
        given: &ArgMatches,
        schedule: &Schedule,
        ranges: &[String],
        template: &mut Template,
    ) -> Result<Vec<Value>> {
        let date = schedule.clock.start.timestamp().display_with_offset(schedule.clock.start.offset());
        let pinned = [format!("--fps={}", schedule.rate), format!("--date={date}")];
        let (output, file) = (text(self.output.as_os_str())?, text(self.rendering.file.as_os_str())?);
        let mut script = |frames: &str, own: Vec<String>, left_out: &[&str]| -> Result<Value> {
            let words =
                pinned.iter().cloned().chain(own).chain(passed_on(given, left_out)?).chain(["--".into(), file.into()]);
            let start = ["render".to_owned(), "--directory={{Param.Folder}}".to_owned(), format!("--frames={frames}")];
            let args = start
                .into_iter()
                .map(Ok)
                .chain(words.map(|word| template.literal(word)))
                .collect::<Result<Vec<_>>>()?;
            // A farm would otherwise cancel with SIGKILL, which leaves no time to finish files.
            let cancelation = json!({ "mode": "NOTIFY_THEN_TERMINATE" });
            let action = json!({ "command": "{{Param.Fragloom}}", "args": args, "cancelation": cancelation });
            Ok(json!({ "actions": { "onRun": action } }))
        };

        let depth = schedule.encoding.depth;
        let parts = if schedule.is_video { frames_for(output, depth == Depth::F32) } else { output.to_owned() };
        let deep = (schedule.is_video && depth == Depth::U16).then(|| "--depth=16".to_owned());
        let left_out = Vec::from_iter(FOR_JOINING.into_iter().chain(deep.as_ref().map(|_| "depth")));
        let draw = script(
            "{{Task.Param.Frames}}",
            [format!("--output={parts}")].into_iter().chain(deep).collect(),
            &left_out,
        )?;
        let tasks = json!({ "taskParameterDefinitions": [{ "name": "Frames", "type": "STRING", "range": ranges }] });
        let mut steps = vec![json!({ "name": "Draw", "parameterSpace": tasks, "script": draw })];
        if schedule.is_video {
            let own = vec![format!("--from-frames={parts}"), format!("--output={output}")];
            let join = script(&format!("{:?}", schedule.frames), own, &FOR_DRAWING)?;
            steps.push(json!({ "name": "Join", "dependencies": [{ "dependsOn": "Draw" }], "script": join }));
        }
        Ok(steps)
    }
}

/// The sequence that a video is joined from.
fn frames_for(video: &str, is_hdr: bool) -> String {
    format!("{video}.frames/%06d.{}", if is_hdr { "exr" } else { "png" })
}

/// The options that the user gave, each as one word.
fn passed_on(given: &ArgMatches, left_out: &[&str]) -> Result<Vec<String>> {
    let mut words = Vec::new();
    for option in Job::augment_args(Command::new("job")).get_arguments() {
        let (id, long) = (option.get_id().as_str(), option.get_long().unwrap_or_default());
        if SETTLED.contains(&id) || left_out.contains(&id) || given.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        for value in given.get_raw(id).into_iter().flatten() {
            words.push(if option.get_action().takes_values() {
                format!("--{long}={}", text(value)?)
            } else {
                format!("--{long}")
            });
        }
    }
    Ok(words)
}

struct Template {
    parameters: Vec<Value>,
}

impl Template {
    fn new(path: &Path) -> Result<Self> {
        let lost = |cause| Diagnostic::error(format!("cannot tell where fragloom is running: {cause}"));
        let (program, here) = (std::env::current_exe().map_err(lost)?, std::env::current_dir().map_err(lost)?);
        // A farm maps a PATH from machine to machine, but its default must lie within the template's folder.
        let is_here = path != Path::new("-") && here.join(path).parent() == Some(&here);
        let mut folder = match is_here {
            // A farm with no shared disk sends the folder to its machines, and fetches what they write in it.
            true => {
                json!({ "name": "Folder", "type": "PATH", "default": ".", "objectType": "DIRECTORY", "dataFlow": "INOUT" })
            }
            false => text_parameter("Folder", text(here.as_os_str())?)?,
        };
        let mut program = text_parameter("Fragloom", text(program.as_os_str())?)?;
        (folder["description"], program["description"]) = ("Where file names start from".into(), "The program".into());
        Ok(Self { parameters: vec![folder, program] })
    }

    /// A word that stays as it is. An argument can hold neither `{{` nor a control character, but a parameter can.
    fn literal(&mut self, word: String) -> Result<String> {
        if !word.contains("{{") && !word.contains("}}") && !word.contains(char::is_control) {
            return Ok(word);
        }
        if self.parameters.len() == MAX_PARAMETERS {
            return Err(Diagnostic::error(format!("the limit for a job is {MAX_PARAMETERS} parameters")));
        }
        let name = format!("Text{}", self.parameters.len());
        self.parameters.push(text_parameter(&name, &word)?);
        Ok(format!("{{{{Param.{name}}}}}"))
    }
}

fn text_parameter(name: &str, value: &str) -> Result<Value> {
    if value.chars().count() > MAX_VALUE_LENGTH {
        let start: String = value.chars().take(30).collect();
        let message = format!("{start:?} and so on is longer than a job's limit of {MAX_VALUE_LENGTH} characters");
        return Err(Diagnostic::error(message));
    }
    Ok(json!({ "name": name, "type": "STRING", "default": value }))
}

fn text(word: &OsStr) -> Result<&str> {
    word.to_str()
        .ok_or_else(|| Diagnostic::error(format!("a template cannot hold {}, which is not Unicode", word.display())))
}
