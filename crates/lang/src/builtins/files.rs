//! Functions that read files. Each file is read once, and a missing one is null, with a warning.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fragloom_base::{Diagnostic, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use super::text::{string, text_of};
use crate::budget::Fallible;
use crate::eval::Machine;
use crate::number::floor;
use crate::parse_time;
use crate::value::{Element, Vector};

/// What finding a file among those already read is counted as, and what going to the disk is.
const STEPS_TO_FIND: usize = 20;
const STEPS_TO_OPEN: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Format {
    Text,
    Bytes,
    Table,
    Subtitles,
    Pattern,
}

/// A file, as a list of rows. A subtitle's row starts with its two times.
type Rows = Arc<[Vector]>;

#[derive(Default)]
pub(super) struct Cache {
    contents: FxHashMap<(Format, PathBuf), Rows>,
    warnings: FxHashSet<String>,
}

impl Cache {
    pub fn forget_contents(&mut self) {
        self.contents.clear();
    }
}

fn warn(machine: &mut Machine<'_>, warning: Diagnostic) {
    const MAX_WARNINGS: usize = 100;
    let given = &mut machine.runtime.caches.files.warnings;
    if given.len() < MAX_WARNINGS && given.insert(warning.message.clone()) {
        machine.host.warn(warning);
    }
}

fn rows(machine: &mut Machine<'_>, format: Format, file: &Vector) -> Fallible<Rows> {
    let name = text_of(machine, file)?;
    if name.is_empty() {
        return Ok(Rows::default());
    }
    machine.budget().work(STEPS_TO_FIND)?;
    let key = (format, machine.runtime.folder.join(&*name));
    if let Some(rows) = machine.runtime.caches.files.contents.get(&key) {
        return Ok(Arc::clone(rows));
    }
    let (path, mark) = (&key.1, machine.budget().mark());
    machine.budget().work(STEPS_TO_OPEN)?;
    let rows = match format {
        Format::Pattern => vec![matching(machine, &name)?],
        _ if !machine.runtime.files.exists(path) => {
            let cause = machine.runtime.files.locate(path).err().map(|error| error.message).unwrap_or_default();
            warn(machine, Diagnostic::warning(&cause).at(file.text_location()).hint("null is used in its place"));
            Vec::from_iter((format == Format::Text).then(|| Vector::unread(&cause)))
        }
        Format::Bytes => {
            let bytes = machine.runtime.files.bytes(path)?;
            machine.budget().check_room(bytes.len())?;
            vec![Vector::from_fn(bytes.len(), |index| bytes[index].into())]
        }
        Format::Text => vec![source(machine, path)?.whole().into()],
        Format::Table => source(machine, path).and_then(|source| table(machine, &source))?,
        Format::Subtitles => source(machine, path).and_then(|source| subtitles(machine, &source))?,
    };
    rows.iter().try_for_each(|row| machine.budget().admit(row))?;
    machine.budget().allocate(size_of_val(&*rows) + size_of_val(&key) + name.len())?;
    machine.budget().keep(mark);
    Ok(Arc::clone(machine.runtime.caches.files.contents.entry(key).or_insert(rows.into())))
}

fn source(machine: &mut Machine<'_>, path: &Path) -> Fallible<Arc<Source>> {
    let source = machine.runtime.files.source(path)?;
    machine.budget().allocate(source.text.len()).map(|()| source)
}

/// Data in another encoding would be silently wrong, unlike a comment in a shader.
fn check_encoding(source: &Arc<Source>) -> Fallible<()> {
    let Some((start, found)) = source.text.match_indices(['\0', '\u{fffd}']).next() else { return Ok(()) };
    let error = Diagnostic::error(format!("{} is not UTF-8", source.name)).at(source.at(start..start + found.len()));
    Err(error.hint("save it as UTF-8; a spreadsheet calls that \"CSV UTF-8\"").into())
}

fn matching(machine: &mut Machine<'_>, pattern: &str) -> Fallible {
    let files = &machine.runtime.files;
    let paths = files.glob(&machine.runtime.folder, pattern)?;
    let mut paths: Vec<_> =
        paths.iter().flat_map(|path| files.locate(path)).map(|path| path.display().to_string()).collect();
    paths.sort();
    paths.iter().map(|path| string(machine, path)).collect()
}

fn table(machine: &mut Machine<'_>, source: &Arc<Source>) -> Fallible<Vec<Vector>> {
    check_encoding(source)?;
    let first_line = source.text.lines().next().unwrap_or_default();
    let is_number = |field: &str| field.trim().replace(',', ".").parse::<f64>().is_ok();
    let has_decimal_commas = first_line.contains(',') && first_line.split([';', '\t']).all(is_number);
    if first_line.contains([';', '\t']) && (has_decimal_commas || !first_line.contains([',', '"'])) {
        let fault = if has_decimal_commas {
            "has decimal commas, so its numbers are cut in two"
        } else {
            "has no commas, so each row is one string"
        };
        let warning = Diagnostic::warning(format!("{} {fault}", source.name));
        warn(machine, warning.at(source.at(0..first_line.len())).hint("save it with commas between the columns"));
    }
    let mut rows = Vec::new();
    for record in
        csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(source.text.as_bytes()).records()
    {
        let record = record.map_err(|cause| Diagnostic::error(format!("cannot read {}: {cause}", source.name)))?;
        // The reader passes over blank lines, but each is a row.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let blank = source.text.as_bytes()[start..].iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).count();
        machine.runtime.budget.check_room((rows.len() + blank) * size_of::<Vector>() / size_of::<f64>())?;
        rows.resize(rows.len() + blank, Vector::NULL);
        let filled = record.len() - record.iter().rev().take_while(|field| field.is_empty()).count();
        let element = |field: &str| field.trim().parse().map(Element::Number).or_else(|_| string(machine, field));
        rows.push(record.iter().take(filled).map(element).collect::<Fallible>()?);
    }
    Ok(rows)
}

fn subtitles(machine: &mut Machine<'_>, source: &Arc<Source>) -> Fallible<Vec<Vector>> {
    check_encoding(source)?;
    let (mut lines, mut rows) = (source.text.split(['\n', '\r']), Vec::new());
    while let Some(line) = lines.next() {
        let Some((start, end)) = line.split_once("-->") else { continue };
        let time = |text: &str| {
            let seconds = text.split_whitespace().next().and_then(|code| parse_time(&code.replace(',', ".")));
            let offset = line.as_ptr().addr() - source.text.as_ptr().addr();
            let error = || Diagnostic::error("expected two times, as in `00:00:01,000 --> 00:00:02,500`");
            seconds.map(Element::Number).ok_or_else(|| error().at(source.at(offset..offset + line.len())).into())
        };
        let text = lines.by_ref().take_while(|line| !line.trim().is_empty()).map(|line| string(machine, line));
        rows.push([time(start), time(end)].into_iter().chain(text).collect::<Fallible>()?);
    }
    Ok(rows)
}

fn whole(machine: &mut Machine<'_>, format: Format, file: &Vector) -> Fallible {
    Ok(rows(machine, format, file)?.first().cloned().unwrap_or_default())
}

pub(super) fn read(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    whole(machine, Format::Text, &arguments[0])
}

pub(super) fn read_bytes(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    whole(machine, Format::Bytes, &arguments[0])
}

pub(super) fn glob(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    whole(machine, Format::Pattern, &arguments[0])
}

pub(super) fn csv(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    let Some(row) = arguments[1].number().filter(|row| *row >= 0.0) else { return Ok(Vector::NULL) };
    Ok(rows(machine, Format::Table, &arguments[0])?.get(floor(row) as usize).cloned().unwrap_or_default())
}

pub(super) fn srt(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    let Some(time) = arguments[1].number() else { return Ok(Vector::NULL) };
    let rows = rows(machine, Format::Subtitles, &arguments[0])?;
    machine.budget().work(rows.len())?;
    let showing = |row: &&Vector| (row.element(0).number()..row.element(1).number()).contains(&Some(time));
    Ok(rows.iter().filter(showing).flat_map(|row| row.elements().skip(2)).collect())
}
