//! `fragloom test`: a file of golden pictures, drawn in one process.

mod page;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Parser};
use fragloom::{
    Diagnostic, Document, Engine, Files, Location, PendingFile, Picture, PictureOptions, Result, read_picture,
    real_path, write_picture,
};

use crate::arguments::{self, EngineArguments};
use crate::golden::{Leeway, Mismatch, look_of};
use crate::progress::Meter;
use crate::rendering::Rendering;
use crate::report;
use crate::watchdog::{self, Patience};
use page::Failure;

#[derive(Args)]
pub struct Suite {
    /// A file with a case on each line: the arguments of `render`, with `--expect`
    file: PathBuf,
    /// Write the golden pictures that are missing or that differ
    #[arg(long)]
    update: bool,
    /// The page that shows the differences [default: the suite's name with .report.html]
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Fail a case whose frame takes longer than this many seconds to draw
    #[arg(long, value_name = "T", value_parser = arguments::time_limit)]
    frame_limit: Option<Duration>,
    #[command(flatten)]
    leeway: Leeway,
    #[command(flatten)]
    engine: EngineArguments,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Case {
    #[arg(long, conflicts_with_all = ["length", "frame_limit"])]
    expect: PathBuf,
    #[command(flatten)]
    leeway: Leeway,
    #[command(flatten)]
    rendering: Rendering,
}

enum Outcome {
    Passed,
    Updated,
    Failed(Box<Failure>),
    Interrupted,
}

impl Suite {
    pub fn execute(&self) -> Result<()> {
        let cases = read(&self.file)?;
        let lost = |cause| Diagnostic::error(format!("cannot work beside {}: {cause}", self.file.display()));
        let page = self.report.clone().unwrap_or_else(|| self.file.with_extension("report.html"));
        let page_place = std::path::absolute(&page).map_err(lost)?;
        let folder = self.file.parent().unwrap_or(Path::new(""));
        real_path(folder).and_then(std::env::set_current_dir).map_err(lost)?;
        watchdog::start(&[], Patience::Stepped { limit: self.frame_limit });

        let (mut engines, mut failures, mut updated) = (Vec::new(), Vec::new(), 0);
        for (case, line) in &cases {
            match self.run(case, line, &mut engines) {
                Outcome::Passed => {}
                Outcome::Updated => {
                    report::note(format_args!("wrote {}", folder.join(&case.expect).display()));
                    updated += 1;
                }
                Outcome::Failed(failure) => {
                    report::diagnostic(&failure.error);
                    failures.push(*failure);
                }
                Outcome::Interrupted => return Err(Diagnostic::warning("the suite was interrupted")),
            }
        }
        // An earlier run's page must not go on showing what has been mended.
        if !failures.is_empty() || self.report.is_some() || page_place.exists() {
            PendingFile::write(&page_place, page::of(&self.file, cases.len(), &failures)?.as_bytes())?;
        }
        if !failures.is_empty() {
            let error = Diagnostic::error(format!("{} of {} cases failed", failures.len(), cases.len()));
            return Err(error.hint(format!("{} shows them", page.display())));
        }
        report::note(format_args!("{} passed, {updated} updated", cases.len() - updated));
        Ok(())
    }

    fn run(&self, case: &Case, line: &Location, engines: &mut Vec<(EngineArguments, Engine)>) -> Outcome {
        let failure = |error: Diagnostic, pictures| {
            let error = error.label(line.clone(), "in this case");
            Outcome::Failed(Box::new(Failure { line: line.text().to_owned(), error, pictures }))
        };
        let files = Files::default();
        let actual = match self.draw(case, &files, engines) {
            Ok(Some(actual)) => actual,
            Ok(None) => return Outcome::Interrupted,
            Err(error) => return failure(error, Vec::new()),
        };
        let (error, others) = match read_picture(&Files::default(), &case.expect) {
            Ok(expected) => match case.leeway.or(self.leeway).mismatch(&actual, &expected, &case.expect) {
                Some(Mismatch { error, shown }) => {
                    (error, [Some(("Expected", expected)), shown.map(|it| ("Difference", it))])
                }
                None => return Outcome::Passed,
            },
            Err(error) if case.expect.exists() => return failure(error, Vec::new()),
            Err(error) => (error.hint("`--update` writes it"), [None, None]),
        };
        if self.update {
            return update(case, &actual, &files)
                .map_or_else(|error| failure(error, Vec::new()), |()| Outcome::Updated);
        }
        failure(error, [("Drawn", actual)].into_iter().chain(others.into_iter().flatten()).collect())
    }

    /// Cases that ask for the same device share its engine, and the programs that it has compiled.
    fn draw(
        &self,
        case: &Case,
        files: &Files,
        engines: &mut Vec<(EngineArguments, Engine)>,
    ) -> Result<Option<Picture>> {
        let (rendering, wanted) = (&case.rendering, case.rendering.engine.clone().or(&self.engine));
        let index = engines.iter().position(|(known, _)| *known == wanted).unwrap_or(engines.len());
        if index == engines.len() {
            engines.push((wanted.clone(), wanted.engine()?));
        }
        let (engine, mut meter) = (&mut engines[index].1, Meter::new(true));
        engine.reset();
        let mut document = Document::open(&rendering.file, &rendering.options(files))?;
        engine.still(&mut document, rendering.take(), look_of(rendering), &mut |progress| meter.watch(progress))
    }
}

/// A suite may be another person's, so it writes nothing outside its folder.
fn update(case: &Case, actual: &Picture, files: &Files) -> Result<()> {
    let refuse = |cause| Err(Diagnostic::error(format!("cannot write {}: {cause}", case.expect.display())));
    match [case.expect.as_path(), Path::new("")].map(real_path) {
        _ if files.has_read(&case.expect) => refuse("it is also an input"),
        [Ok(golden), Ok(folder)] if golden.starts_with(&folder) => {
            write_picture(&case.expect, actual, &PictureOptions { alpha: case.rendering.take().alpha, quality: None })
        }
        _ => refuse("it is outside the suite's folder"),
    }
}

/// Every case with its line, or every mistake.
fn read(path: &Path) -> Result<Vec<(Case, Location)>> {
    let (source, mut start) = (Files::default().source(path)?, 0);
    let (mut cases, mut errors) = (Vec::<(Case, _)>::new(), Vec::new());
    for text in source.text.split_inclusive('\n') {
        let line = source.at(start..start + text.trim_end().len());
        start += text.len();
        match parse(text) {
            Ok(None) => {}
            Ok(Some(case)) => cases.push((case, line)),
            Err(cause) => errors.push(Diagnostic::error(cause).at(line)),
        }
    }
    errors.extend(
        (errors.is_empty() && cases.is_empty()).then(|| Diagnostic::error(format!("{} has no cases", path.display()))),
    );
    Diagnostic::join(errors).map_or(Ok(cases), Err)
}

fn parse(line: &str) -> Result<Option<Case>, String> {
    let words = shlex::split(line).ok_or("a quotation mark is not closed")?;
    (!words.is_empty()).then(|| Case::try_parse_from(words)).transpose().map_err(|error| {
        let text = error.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        Vec::from_iter(cause.split_whitespace()).join(" ")
    })
}
