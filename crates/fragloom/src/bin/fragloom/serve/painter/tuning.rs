//! What a control sets, and how it finds its node again once the code has been edited.

use std::path::Path;

use fragloom::{Document, Files, Location, Node, Vector, deeper, tidy};
use serde::{Deserialize, Serialize};

use super::controls::{Control, Group};
use super::parts::Keys;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Tuning {
    pub node: Address,
    pub attribute: String,
    pub value: Setting,
    /// The control's [`Control::written`] when it was set.
    pub written: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Setting {
    Numbers(Vec<f64>),
    Choice(String),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Address {
    /// One of [`Keys`], as for the node of a lone shader, which is written nowhere.
    Counted(String),
    Placed(Place),
}

/// A `!kind` in a scene, described so that it can be found in another version of the text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Place {
    /// From the folder of the scene that is drawn. None for that scene itself.
    file: Option<String>,
    kind: String,
    /// The line of each `!kind` in the file, and which of them this is.
    lines: Vec<String>,
    index: usize,
    /// Once it has been deleted, only the same line counts as it, as after an undo.
    is_lost: bool,
}

impl Address {
    pub fn of(node: &Node, entry: &str) -> Option<Self> {
        Place::at(&node.location()?, node.kind(), entry).map(Self::Placed)
    }
}

impl Place {
    fn at(location: &Location, kind: &str, entry: &str) -> Option<Self> {
        let (file, mentions) = (location.source.whole_file()?, mentions(&location.source.text, kind));
        let relative = pathdiff::diff_paths(&file, Path::new(entry).parent()?)?;
        Some(Self {
            file: (file != entry).then(|| relative.to_string_lossy().into_owned()),
            kind: kind.to_owned(),
            index: mentions.iter().position(|(offset, _)| *offset == location.range.start)?,
            lines: mentions.into_iter().map(|(_, line)| line.to_owned()).collect(),
            is_lost: false,
        })
    }

    fn find(&self, files: &Files, entry: &str) -> Option<Location> {
        let path = self.file.as_ref().map_or(entry.into(), |file| tidy(&Path::new(entry).with_file_name(file)));
        let source =
            files.sources().into_iter().find(|it| it.whole_file().is_some_and(|own| path == Path::new(&own)))?;
        self.offset_in(&source.text).map(|offset| source.at(offset..offset))
    }

    /// Equal lines are paired first, then those that differ in their indent, and then the rest if as many are left.
    fn offset_in(&self, text: &str) -> Option<usize> {
        let (mut old, mut new) = (Vec::from_iter(self.lines.iter().enumerate()), mentions(text, &self.kind));
        for form in [str::trim_end, str::trim] {
            let mut unpaired = Vec::new();
            for (index, line) in old {
                match new.iter().position(|(_, other)| form(other) == form(line)).map(|at| new.remove(at)) {
                    Some((offset, _)) if index == self.index => return Some(offset),
                    Some(_) => {}
                    None => unpaired.push((index, line)),
                }
            }
            old = unpaired;
        }
        let rank = old.iter().position(|(index, _)| *index == self.index)?;
        (old.len() == new.len() && !self.is_lost).then(|| new[rank].0)
    }
}

/// The offset of each `!kind` in a text, with its line.
fn mentions<'a>(text: &'a str, kind: &str) -> Vec<(usize, &'a str)> {
    let (word, mut start, mut found) = (format!("!{kind}"), 0, Vec::new());
    for line in text.split('\n') {
        let goes_on = |at: usize| line[at + word.len()..].starts_with(|it: char| it.is_alphanumeric() || it == '_');
        found.extend(line.match_indices(&word).filter(|(at, _)| !goes_on(*at)).map(|(at, _)| (start + at, line)));
        start += line.len() + 1;
    }
    found
}

/// A tuning, and where its node is in the code that runs.
pub struct Found {
    pub tuning: Tuning,
    location: Option<Location>,
}

impl Found {
    pub fn all(tunings: &[Tuning], files: &Files, entry: &str) -> Vec<Self> {
        let find = |tuning: &Tuning| match &tuning.node {
            Address::Placed(place) => place.find(files, entry),
            Address::Counted(_) => None,
        };
        tunings.iter().map(|tuning| Self { tuning: tuning.clone(), location: find(tuning) }).collect()
    }

    fn is_for(&self, key: &str, location: Option<&Location>) -> bool {
        match (&self.tuning.node, self.location.as_ref().zip(location)) {
            (Address::Counted(own), _) => own == key,
            (_, Some((own, other))) => own.range.start == other.range.start && own.source.name == other.source.name,
            _ => false,
        }
    }

    pub fn control<'a>(&self, groups: &'a [Group]) -> Option<(&'a Group, Option<&'a Control>)> {
        let group = groups.iter().find(|group| self.is_for(&group.key, group.location.as_ref()))?;
        Some((group, group.controls.iter().find(|control| control.attribute == self.tuning.attribute)))
    }

    /// The tuning as it is in this version of the code. None if its value or its type has been edited there.
    pub fn retuned(&self, groups: &[Group], entry: &str) -> Option<Tuning> {
        let mut tuning = self.tuning.clone();
        let Some((group, control)) = self.control(groups) else {
            if let Address::Placed(place) = &mut tuning.node {
                let moved = self.location.as_ref().and_then(|location| Place::at(location, &place.kind, entry));
                *place = moved.unwrap_or(Place { is_lost: true, ..place.clone() });
            }
            return Some(tuning);
        };
        tuning.node = group.node.clone();
        let Some(Control { value, written, .. }) = control else { return Some(tuning) };
        let length = |setting: &Setting| if let Setting::Numbers(numbers) = setting { numbers.len() } else { 0 };
        (length(value) == length(&tuning.value) && tuning.written.get_or_insert(written.clone()) == written)
            .then_some(tuning)
    }
}

/// Has every frame of the document take these tunings, and no others.
pub fn apply(document: &mut Document, found: Vec<Found>) {
    document.edit_with(Box::new(move |nodes| match found.is_empty() {
        true => nodes.to_vec(),
        false => tuned(nodes, &found, &mut Keys::default()),
    }));
}

fn tuned(nodes: &[Node], found: &[Found], keys: &mut Keys) -> Vec<Node> {
    let tune = |node: &Node| {
        let (key, location) = (keys.next(node), node.location());
        let node = node.clone().with_children(deeper(|| tuned(node.children(), found, keys)));
        let own = found.iter().filter(|found| found.is_for(&key, location.as_ref())).map(|found| &found.tuning);
        own.fold(node, |node, Tuning { attribute, value, .. }| match value {
            Setting::Numbers(numbers) => node.with(attribute, &numbers[..]),
            Setting::Choice(option) => node.with(attribute, Vector::symbol(option)),
        })
    };
    nodes.iter().map(tune).collect()
}

#[cfg(test)]
mod tests {
    use fragloom::Source;

    use super::*;

    /// `^` is put before the node in each text.
    fn follows(before: &str, after: &str) {
        let source = Source::from_file("a.fl".as_ref(), before.replace('^', "").as_bytes());
        let offset = before.find('^').unwrap();
        let place = Place::at(&source.at(offset..offset), "a", "a.fl").unwrap();
        assert_eq!(place.offset_in(&after.replace('^', "")), after.find('^'), "{before:?} to {after:?}");
    }

    #[test]
    fn a_place_follows_its_node_and_no_other() {
        follows("^!a x=1\n  !a y=2", "-- a comment\n^!a x=1\n  !a y=2");
        follows("^!a x=1\n  !a y=2", "^!a x=1 z=3\n  !a y=2");
        follows("^!a x=1\n  !a y=2", "!a y=2\n  ^!a x=1");
        follows("^!a x=1\n  !a y=2", "!a\n  ^!a x=1\n    !ab\n    !a y=2");
        follows("^!a x=1\n  !a y=2", "  !a y=2");
        follows("^!a x=1\n  !a y=2", "!a y=2");
        follows("^!a\n  !a", "  !a");
        follows("!a\n  ^!a", "  ^!a");
        follows("!a << ^!a", "!a x=1 << ^!a");
    }
}
