//! A project in a form that any player can take, with the stand-ins that the engine uses for its media.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use fragloom::{Files, Location, Picture, Project};
use fragloom_base::Keyboard;
use fragloom_dialects::Program;
use fragloom_dialects::effect::MediaKind;
use fragloom_dialects::shadertoy::project::{CHANNELS, Channel, Feed, TabKind};
use fragloom_dialects::shadertoy::{self, PassKind, PassRequest};
use fragloom_media::stand_in;
use fragloom_plan::{Sampling, TextureKind};
use serde::{Serialize, Serializer};

use crate::Outcome;

/// These two are as in bench/timing.py, so that every runner draws the same frames.
pub const FPS: f64 = 32.0;
pub const UNTIMED_FRAMES: u64 = 2;

#[derive(Serialize)]
pub struct Job {
    file: PathBuf,
    fps: f64,
    pub size: [u32; 2],
    /// How many to time together.
    pub frames: u64,
    common: String,
    pub passes: Vec<Pass>,
}

#[derive(Serialize)]
pub struct Pass {
    /// `Buffer A` to `Buffer D`, `Cube A` or `Image`.
    pub name: String,
    code: String,
    pub inputs: [Option<Input>; CHANNELS],
    /// The code with a browser's semantics, and nothing else changed.
    #[serde(skip)]
    pub program: Program,
}

#[derive(Serialize)]
pub struct Input {
    /// The pass that draws it, if any.
    pub pass: Option<String>,
    #[serde(serialize_with = "as_sampler_type")]
    pub kind: TextureKind,
    pub size: [u32; 3],
    /// RGBA, as OpenGL takes it.
    #[serde(serialize_with = "as_base64")]
    pub texels: Vec<u8>,
    #[serde(serialize_with = "as_filter_and_wrap")]
    pub sampling: Sampling,
    /// Whether it is a sound, whose texels [`sound_at`] gives.
    #[serde(skip)]
    pub plays: bool,
}

impl Job {
    pub fn load(file: &Path, size: [u32; 2], frames: u64) -> Outcome<Self> {
        let files = Files::default();
        let job = |common, passes| Self { file: file.to_owned(), fps: FPS, size, frames, common, passes };
        if !Project::is_at(file) {
            let pass = Pass::new(TabKind::Image, files.source(file)?.whole(), None, Default::default())?;
            return Ok(job(String::new(), vec![pass]));
        }
        let project = Project::load(&files, file, None)?;
        let common = project.tab(TabKind::Common).map(|tab| tab.source.whole());
        let input = |channel: &Option<Channel>| channel.as_ref().map(|it| Input::new(it, project.sampling(it), size));
        let passes = project
            .passes()
            .map(|tab| Pass::new(tab.kind, tab.source.whole(), common.clone(), tab.channels.each_ref().map(input)));
        let passes = passes.collect::<Outcome<_>>()?;
        Ok(job(common.map(|code| code.text().to_owned()).unwrap_or_default(), passes))
    }
}

impl Pass {
    fn new(tab: TabKind, code: Location, common: Option<Location>, inputs: [Option<Input>; CHANNELS]) -> Outcome<Self> {
        let kind = match tab {
            TabKind::Image => PassKind::Image,
            TabKind::Cube => PassKind::Cubemap,
            _ => PassKind::Buffer,
        };
        let channels = &inputs.each_ref().map(|input| input.as_ref().map_or(TextureKind::Flat, |input| input.kind));
        let request = PassRequest { kind, code: code.clone(), common, channels, files: &Files::default() };
        Ok(Self { name: tab.to_string(), code: code.text().to_owned(), inputs, program: shadertoy::compile(&request)? })
    }
}

impl Input {
    fn new(channel: &Channel, sampling: Sampling, [width, height]: [u32; 2]) -> Self {
        let stacked = |pictures: &[Picture]| {
            let mut texels = Vec::new();
            for picture in pictures {
                let (bytes, row) = (picture.to_u8(), 4 * picture.width as usize);
                texels.extend(if channel.vflip { Vec::from_iter(bytes.rchunks(row)).concat() } else { bytes });
            }
            ([pictures[0].width, pictures[0].height, pictures.len() as u32], texels)
        };
        let (size, texels) = match &channel.feed {
            Feed::Buffer(_) => ([width, height, 1], Vec::new()),
            Feed::Cube => ([1024, 1024, 6], Vec::new()),
            Feed::Keyboard => ([Keyboard::SIZE[0], Keyboard::SIZE[1], 1], red(Keyboard::default().texels())),
            Feed::Media(media) => match (media.kind, media.file_name()) {
                (MediaKind::Texture, name) => stacked(&[stand_in::texture(name)]),
                (MediaKind::Cubemap, name) => stacked(&stand_in::cubemap(name)),
                (MediaKind::Video | MediaKind::Webcam, name) => stacked(&[stand_in::video(name)]),
                (MediaKind::Volume, name) => {
                    let volume = stand_in::volume(name);
                    (volume.size, volume.texels.bytes().to_vec())
                }
                _ => ([512, 2, 1], sound_at(0.0)),
            },
        };
        Self {
            pass: channel.feed.tab().map(|tab| tab.to_string()),
            kind: channel.feed.texture_kind(),
            size,
            texels,
            sampling,
            plays: matches!(&channel.feed, Feed::Media(media) if media.kind.is_sound()),
        }
    }
}

pub fn sound_at(time: f64) -> Vec<u8> {
    red(&stand_in::sound(time))
}

fn red(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().flat_map(|&red| [red, 0, 0, u8::MAX]).collect()
}

fn as_sampler_type<S: Serializer>(kind: &TextureKind, to: S) -> Result<S::Ok, S::Error> {
    kind.sampler_type().serialize(to)
}

fn as_base64<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
    BASE64_STANDARD.encode(bytes).serialize(to)
}

fn as_filter_and_wrap<S: Serializer>(sampling: &Sampling, to: S) -> Result<S::Ok, S::Error> {
    [format!("{:?}", sampling.filter), format!("{:?}", sampling.wrap[0])].map(|word| word.to_lowercase()).serialize(to)
}
