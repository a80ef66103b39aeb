//! Many pictures through one shader or scene, which is compiled once.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::{Path, PathBuf, is_separator};
use std::{iter, thread};

use fragloom_base::output::{Naming, Place, recover_unfinished, unwritable};
use fragloom_base::{Diagnostic, Files, Result, path_as_text, path_from_text};
use fragloom_media::{Accompaniment, Finisher, Photo, PictureFormat, Writer, decode_ahead, is_clip, is_picture};

use super::{Export, Exported, Exporter, OnProgress, Progress, Span, Stage, original};
use crate::output::refuse_input;
use crate::{Document, Engine, Options};

/// In an output's name, this stands for an input's name without its extension.
const STEM: &str = "%s";
/// The most pictures that are decoded at a time, and that are encoded.
const MAX_THREADS: usize = 8;

pub struct Batch {
    /// Each picture, and the file that it goes to.
    pub pictures: Vec<(PathBuf, PathBuf)>,
    /// The files that were named with them, and are no pictures.
    pub others: Vec<PathBuf>,
}

impl Batch {
    /// From files, folders and shell patterns. None if they are one plain file, and `output` is another.
    pub fn of(files: &Files, inputs: &[PathBuf], output: &Path) -> Result<Option<Self>> {
        let is_pattern = |input: &PathBuf| !input.exists() && path_as_text(input).contains(['*', '?', '[']);
        let is_many = inputs.len() > 1 || inputs.iter().any(|input| input.is_dir() || is_pattern(input));
        let name = path_as_text(output);
        let is_folder = output.is_dir() || name.ends_with(is_separator);
        // As with a frame's number, a mark that starts a word is text.
        let around_stem = name.rsplit_once(STEM).filter(|(_, after)| !after.starts_with(char::is_alphabetic));
        if inputs.is_empty() || !is_folder && around_stem.is_none() {
            let error = unwritable(output, "each picture needs a name of its own");
            return if is_many {
                Err(error.hint("give a folder, as in `out/`, or a pattern, as in `out/%s.jpg`"))
            } else {
                Ok(None)
            };
        }
        let mut found = BTreeSet::new();
        for input in inputs {
            let is_shown =
                |path: &PathBuf| path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."));
            match input {
                _ if input.is_dir() => found.extend(files.glob(input, "*")?.into_iter().filter(is_shown)),
                _ if is_pattern(input) => {
                    found.extend(files.glob(Path::new(""), &path_as_text(input))?.into_iter().filter(is_shown))
                }
                _ => found.extend([input.clone()]),
            }
        }
        let (pictures, others): (Vec<_>, _) =
            found.into_iter().filter(|path| !path.is_dir()).partition(|path| is_picture(path));
        if pictures.is_empty() {
            return Err(Diagnostic::error(format!("{} names no picture", inputs[0].display())));
        }
        let output_of = |picture: &PathBuf| {
            let own = Path::new(picture.file_name().unwrap_or_default());
            match around_stem {
                Some((before, after)) if !is_folder => {
                    path_from_text(&format!("{before}{}{after}", path_as_text(&own.with_extension(""))))
                }
                _ if PictureFormat::of(own).is_some() => output.join(own),
                _ => output.join(own.with_extension("png")),
            }
        };
        Ok(Some(Self { pictures: pictures.into_iter().map(|it| (it.clone(), output_of(&it))).collect(), others }))
    }

    /// Before anything is written, so that no picture takes the place of another.
    fn refuse_clashes(&self, files: &Files) -> Result<()> {
        self.pictures.iter().for_each(|(picture, _)| drop(files.locate(picture)));
        let mut taken = BTreeMap::new();
        for (picture, output) in &self.pictures {
            PictureFormat::of(output).ok_or_else(|| unwritable(output, "its extension names no picture format"))?;
            refuse_input(output, files)?;
            // Many disks take two cases for one name.
            if let Some(other) = taken.insert(path_as_text(output).to_lowercase(), picture) {
                return Err(unwritable(
                    output,
                    format!("both {} and {} would go there", other.display(), picture.display()),
                ));
            }
        }
        Ok(())
    }
}

impl Engine {
    /// Exports the file at `path` once for each picture, which takes the place of the first input. One that cannot be
    /// read is an error only when the rest have been written.
    pub fn export_batch(
        &mut self,
        path: &Path,
        options: &Options,
        batch: &Batch,
        export: &Export,
        on_progress: OnProgress,
    ) -> Result<Exported> {
        let (files, total) = (&options.files, batch.pictures.len() as u64);
        batch.refuse_clashes(files)?;
        if let [first, rest @ ..] = &batch.others[..] {
            let more = if rest.is_empty() { String::new() } else { format!(", and so are {} more", rest.len()) };
            self.warn(&Diagnostic::warning(format!("{} is left out, as it is no picture{more}", first.display())));
        }
        let folders = BTreeSet::from_iter(batch.pictures.iter().filter_map(|(_, output)| output.parent()));
        folders.into_iter().flat_map(recover_unfinished).for_each(|recovered| self.warn(&recovered));

        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
        let (mut decoding, mut coming) = (Finisher::default(), batch.pictures.iter());
        let mut run = Run { path, options, export, saving: Finisher::default(), left_out: BTreeSet::new() };
        let (mut exported, mut unread) = (Exported::default(), Vec::new());
        for (done, (picture, output)) in (0..).zip(&batch.pictures) {
            for (ahead, _) in coming.by_ref().take(if done == 0 { threads + 1 } else { 1 }) {
                let (files, ahead) = (files.clone(), ahead.clone());
                decoding.start(ahead.clone(), move || decode_ahead(&files, &ahead));
            }
            decoding.take_oldest(0);
            exported.stopped = on_progress(Progress { stage: Stage::Frames, done, total }).is_break();
            match check_is_still(files, picture) {
                _ if exported.stopped => {}
                Ok(()) => match run.draw(self, picture, output)? {
                    Continue(()) => exported.frames += 1,
                    Break(()) => exported.stopped = true,
                },
                Err(error) => unread.push(error),
            }
            iter::from_fn(|| run.saving.take_oldest(threads)).collect::<Result<()>>()?;
            if exported.stopped {
                break;
            }
        }
        iter::from_fn(|| run.saving.take_oldest(0)).collect::<Result<()>>()?;
        original::warning(&export.output, &Vec::from_iter(run.left_out)).inspect(|warning| self.warn(warning));
        exported.path = (exported.frames > 0).then(|| export.output.clone());
        let rest = format!("{} of the {total} pictures are written", exported.frames);
        Diagnostic::join(unread).map_or(Ok(exported), |error| Err(error.hint(rest)))
    }
}

/// What the pictures of a batch share.
struct Run<'a> {
    path: &'a Path,
    options: &'a Options,
    export: &'a Export,
    saving: Finisher<Result<()>>,
    left_out: BTreeSet<String>,
}

impl Run<'_> {
    /// Leaves the result to be saved on another thread.
    fn draw(&mut self, engine: &mut Engine, picture: &Path, output: &Path) -> Result<ControlFlow<()>> {
        let inputs = iter::once(picture.to_owned()).chain(self.options.inputs.iter().skip(1).cloned()).collect();
        let mut document = Document::open(self.path, &Options { inputs, ..self.options.clone() })?;
        let mut export = Export { output: output.to_owned(), ..self.export.clone() };
        // With a start and no length, even a GIF is one picture.
        export.take.start.get_or_insert(Span::Frames(0));
        let schedule = engine.schedule(&mut document, &export)?;
        self.left_out.extend(schedule.left_out(&export));
        let (look, mut go_on) = (export.take.look(schedule.encoding), |_| Continue(()));
        let drawn =
            Exporter::new(engine, &mut document, &schedule, &mut go_on).draw(schedule.frames.start, look, None)?;
        let Some(drawn) = drawn.map(|drawn| engine.receive(drawn)).transpose()? else { return Ok(Break(())) };
        refuse_input(output, &self.options.files)?;
        let size = [drawn.width, drawn.height];
        let mut writer = Writer::create(&schedule.destination, Place::of(output)?, Naming::Replace, size, None)?;
        writer.credit = schedule.credit(&export);
        let written = writer.write(0, drawn);
        self.saving
            .start(export.output, move || writer.finish(written, Naming::Replace, &Accompaniment::default()).map(drop));
        Ok(Continue(()))
    }
}

fn check_is_still(files: &Files, picture: &Path) -> Result<()> {
    if is_clip(files, picture) {
        return Err(Diagnostic::error(format!("{} moves, and a batch is of stills", picture.display())));
    }
    Photo::size_of(files, picture).map(drop)
}
