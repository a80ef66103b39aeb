//! Whole Shadertoy projects: tabs, and the channels that feed them. They are read from the site's JSON or a manifest.

mod effect;
mod json;
mod manifest;
mod transfer;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fragloom_base::{Diagnostic, Files, Result, Source};
use fragloom_plan::{Filter, Sampling, TextureKind, Wrap};
use serde::Serialize;

use crate::effect::{Media, MediaKind};

/// The manifest's name in a project's folder.
pub const MANIFEST: &str = "shadertoy.toml";
/// How many channels a tab has.
pub const CHANNELS: usize = 4;
/// How many buffers a project can have.
pub const BUFFERS: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Project {
    pub info: Info,
    /// In the file's order. There is an Image tab, and no two are of one kind.
    tabs: Vec<Tab>,
    /// Where its own media are.
    folder: PathBuf,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Info {
    pub id: String,
    pub name: String,
    pub username: String,
    pub description: String,
    pub tags: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tab {
    pub kind: TabKind,
    pub source: Arc<Source>,
    pub channels: [Option<Channel>; CHANNELS],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TabKind {
    Common,
    Sound,
    /// 0 is Buffer A.
    Buffer(usize),
    Cube,
    Image,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    pub feed: Feed,
    pub filter: Filter,
    pub wrap: Wrap,
    /// Whether a picture's top row is at v = 1.
    pub vflip: bool,
}

/// What a channel shows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Feed {
    Buffer(usize),
    Cube,
    Keyboard,
    Media(Media),
}

impl Project {
    /// Whether a path names a project, and not a lone shader or a scene.
    pub fn is_at(path: &Path) -> bool {
        has_extension(path, "json") || has_extension(path, "toml") || path.join(MANIFEST).is_file()
    }

    /// Reads a JSON file, a manifest, or a folder that holds one. Of several shaders in a file, `choice` picks by
    /// name, id or number.
    pub fn load(files: &Files, path: &Path, choice: Option<&str>) -> Result<Self> {
        if path.is_dir() {
            manifest::read(files, &files.source(&path.join(MANIFEST))?)
        } else if has_extension(path, "toml") {
            manifest::read(files, &files.source(path)?)
        } else {
            json::read(&files.source(path)?, choice)
        }
    }

    /// Of the shaders in a JSON file.
    pub fn names_in(file: &Arc<Source>) -> Result<Vec<String>> {
        json::names(file)
    }

    fn check_tabs(file: &Source, kinds: &[TabKind]) -> Result<()> {
        let fault = match (1..kinds.len()).find(|&index| kinds[..index].contains(&kinds[index])) {
            Some(repeated) => format!("more than one {} tab", kinds[repeated]),
            None if !kinds.contains(&TabKind::Image) => "no Image tab".to_owned(),
            None => return Ok(()),
        };
        Err(Diagnostic::error(format!("{} has {fault}", file.name)))
    }

    pub fn tabs(&self) -> &[Tab] {
        &self.tabs
    }

    pub fn tab(&self, kind: TabKind) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.kind == kind)
    }

    /// The tabs that draw, in the order that they do so: the buffers as listed, Cube A, Image.
    pub fn passes(&self) -> impl Iterator<Item = &Tab> {
        let buffers = self.tabs.iter().filter(|tab| matches!(tab.kind, TabKind::Buffer(_)));
        buffers.chain(self.tab(TabKind::Cube)).chain(self.tab(TabKind::Image))
    }

    fn channels(&self) -> impl DoubleEndedIterator<Item = &Channel> {
        self.tabs.iter().flat_map(|tab| tab.channels.iter().flatten())
    }

    /// How the site really samples a channel, which is not always what the channel asks for.
    pub fn sampling(&self, channel: &Channel) -> Sampling {
        let (filter, wrap) = match &channel.feed {
            // All readers of a buffer share one wrap: that of the last one listed.
            Feed::Buffer(_) => {
                (channel.filter, self.channels().rfind(|other| other.feed == channel.feed).unwrap_or(channel).wrap)
            }
            Feed::Keyboard => (Filter::Nearest, Wrap::Clamp),
            Feed::Media(media) if media.kind.is_sound() => (Filter::Linear, Wrap::Clamp),
            feed if feed.texture_kind() == TextureKind::Cube => (channel.filter, Wrap::Clamp),
            _ => (channel.filter, channel.wrap),
        };
        Sampling::new(filter, wrap)
    }
}

impl Channel {
    /// With the settings that the site's editor starts from.
    fn new(feed: Feed) -> Self {
        let (filter, wrap, vflip) = match &feed {
            Feed::Media(Media { kind: MediaKind::Texture | MediaKind::Volume, .. }) => {
                (Filter::Mipmap, Wrap::Repeat, true)
            }
            Feed::Media(Media { kind: MediaKind::Cubemap, .. }) => (Filter::Mipmap, Wrap::Clamp, false),
            _ => (Filter::Linear, Wrap::Clamp, true),
        };
        Self { feed, filter, wrap, vflip }
    }
}

impl Feed {
    pub fn texture_kind(&self) -> TextureKind {
        match self {
            Self::Cube | Self::Media(Media { kind: MediaKind::Cubemap, .. }) => TextureKind::Cube,
            Self::Media(Media { kind: MediaKind::Volume, .. }) => TextureKind::Volume,
            _ => TextureKind::Flat,
        }
    }

    /// The tab that draws it.
    pub fn tab(&self) -> Option<TabKind> {
        match self {
            Self::Buffer(index) => Some(TabKind::Buffer(*index)),
            Self::Cube => Some(TabKind::Cube),
            Self::Keyboard | Self::Media(_) => None,
        }
    }
}

impl fmt::Display for TabKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Common => f.write_str("Common"),
            Self::Sound => f.write_str("Sound"),
            Self::Buffer(index) => write!(f, "Buffer {}", char::from(b'A' + *index as u8)),
            Self::Cube => f.write_str("Cube A"),
            Self::Image => f.write_str("Image"),
        }
    }
}

/// The words for a sampler's settings, in JSON and manifests alike.
const FILTERS: [(&str, Filter); 3] =
    [("nearest", Filter::Nearest), ("linear", Filter::Linear), ("mipmap", Filter::Mipmap)];
const WRAPS: [(&str, Wrap); 2] = [("clamp", Wrap::Clamp), ("repeat", Wrap::Repeat)];

const MEDIA_KINDS: [(&str, MediaKind); 8] = [
    ("texture", MediaKind::Texture),
    ("cubemap", MediaKind::Cubemap),
    ("volume", MediaKind::Volume),
    ("video", MediaKind::Video),
    ("webcam", MediaKind::Webcam),
    ("music", MediaKind::Music),
    ("musicstream", MediaKind::MusicStream),
    ("mic", MediaKind::Microphone),
];

fn meaning_of<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(known, _)| *known == word).map(|(_, value)| *value)
}

fn word_for<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|(_, known)| *known == value).map_or("", |(word, _)| word)
}

/// Text from a web page has non-breaking spaces between its values. Each becomes two bytes, so places stay the same.
fn parse_spaced<T, E>(text: &str, parse: impl Fn(&str) -> Result<T, E>) -> Result<T, E> {
    parse(text).or_else(|_| parse(&text.replace('\u{a0}', "  ")))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

#[cfg(test)]
mod tests;
