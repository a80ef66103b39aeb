//! The media that an effect names, as a texture: from the user's copy, or else from a stand-in. Values get no colour conversion.

use std::path::{Path, PathBuf};

use fragloom_base::{Diagnostic, Files, Result};
use fragloom_dialects::effect::{Media, MediaKind};
use fragloom_graph::Image;
use fragloom_media::{Picture, Pixels, Volume, read_picture_raw, read_volume, stand_in};
use fragloom_plan::{TextureKind, TextureShape};
use glam::UVec2;

use crate::build::{Context, Feeds, SOUND, depth_of};
use crate::sources::media as playing;

/// How much of a stock file's name, which is a long hash, a message gives.
const NAME_LENGTH: usize = 12;
/// Where +Y and -Y stand among a cube's faces.
const POLES: [usize; 2] = [2, 3];

#[derive(Clone)]
pub struct Loaded {
    pub image: Image,
    /// The position in seconds of a video or a sound.
    pub time: f64,
    pub is_stand_in: bool,
}

/// Warns that these had no copy. `project` is what the user named it by.
pub fn tell_of_stand_ins(cx: &mut Context<'_>, project: &Path, media: &[Media]) {
    let describe = |media: &Media| match (media.kind, media.file_name().rsplit_once('.')) {
        (MediaKind::Webcam, _) => "the webcam".to_owned(),
        (MediaKind::Microphone, _) => "the microphone".to_owned(),
        (_, Some((stem, extension))) if stem.chars().count() > 2 * NAME_LENGTH => {
            format!("{stem:.NAME_LENGTH$}*.{extension}")
        }
        _ => media.path.clone(),
    };
    cx.warn((project, media), || {
        let names: Vec<_> = media.iter().map(describe).collect();
        Diagnostic::warning(format!("{} uses a generated stand-in for {}", project.display(), names.join(", ")))
            .hint("for the real thing, put your copy beside the project, or give its folder with --media")
    });
}

/// `project` is the folder of the project that names it.
pub fn load(cx: &mut Context<'_>, project: &Path, media: &Media, vflip: bool) -> Result<Loaded> {
    let (files, library, time) = (cx.settings.files, cx.settings.media, cx.settings.moment.time);
    let name = media.file_name();
    let device = if media.kind.is_sound() { Feeds::MICROPHONE } else { Feeds::CAMERA };
    if let Some(Ok(image)) = cx.feed(device).filter(|_| media.kind.is_device()) {
        return Ok(moving(&image, media.kind, vflip));
    }
    let copy = cx.memory().remember((project, media), || media.find(files, project, library))?;
    if let Some(copy) = copy.as_ref().as_ref().filter(|_| media.kind == MediaKind::Video || media.kind.is_sound()) {
        return play(cx, &copy[0], media.kind, vflip);
    }
    let stamps: Vec<_> = copy.iter().flatten().map(|file| (file, files.stamp(file))).collect();
    let mut still = |make: &dyn Fn(Option<&[PathBuf]>) -> Result<Image>| {
        let loaded = cx.memory().remember_lasting((media, &stamps, vflip), || {
            Ok(Loaded { image: make(copy.as_deref())?, time: 0.0, is_stand_in: copy.is_none() })
        });
        loaded.map(|loaded| Loaded::clone(&loaded))
    };
    match media.kind {
        MediaKind::Texture => still(&|copy| match copy {
            Some(copy) => read_texture(files, &copy[0], name).map(|picture| flat(&picture, vflip)),
            None => Ok(flat(&stand_in::texture(name), vflip)),
        }),
        MediaKind::Cubemap => still(&|copy| {
            let faces = copy.map_or_else(|| Ok(stand_in::cubemap(name)), |copy| read_faces(files, copy))?;
            Ok(cube(faces, vflip))
        }),
        MediaKind::Volume => still(&|copy| {
            copy.map_or_else(|| Ok(stand_in::volume(name)), |copy| read_volume(files, &copy[0]))
                .map(|read| volume(&read))
        }),
        MediaKind::Video | MediaKind::Webcam => {
            let image = still(&|_| Ok(flat(&stand_in::video(name), vflip)))?.image;
            Ok(Loaded { image, time: if media.kind.is_device() { 0.0 } else { time }, is_stand_in: true })
        }
        MediaKind::Music | MediaKind::MusicStream | MediaKind::Microphone => {
            let image = Image::bytes("sound", SOUND, stand_in::sound(time)).varying_if(true);
            Ok(Loaded { image, time, is_stand_in: true })
        }
    }
}

/// A cubemap of six files.
pub fn load_cube(cx: &mut Context<'_>, paths: &[PathBuf]) -> Result<Image> {
    let files = cx.settings.files;
    let stamps = Vec::from_iter(paths.iter().map(|path| (path, files.stamp(path))));
    let image = cx.memory().remember_lasting(stamps, || Ok(cube(read_faces(files, paths)?, false)))?;
    Ok(Image::clone(&image))
}

fn play(cx: &mut Context<'_>, file: &Path, kind: MediaKind, vflip: bool) -> Result<Loaded> {
    let clip = playing::open(cx, file)?;
    let image = if kind.is_sound() { playing::sound(cx, &clip, None) } else { playing::video(cx, &clip, None) }?;
    // The site plays music, and mutes video.
    if kind.is_sound() {
        playing::hear(cx, &clip, None, 1.0);
    }
    Ok(moving(&image, kind, vflip))
}

fn moving(image: &Image, kind: MediaKind, vflip: bool) -> Loaded {
    let (time, image) = (image.playhead().unwrap_or(0.0), image.encoded());
    Loaded { image: if vflip || kind.is_sound() { image } else { image.flipped() }, time, is_stand_in: false }
}

fn read_texture(files: &Files, path: &Path, name: &str) -> Result<Picture> {
    let mut picture = read_picture_raw(files, path)?;
    if stand_in::is_red_only(name) {
        picture.pixels = Pixels::U8(picture.to_u8().chunks(4).flat_map(|pixel| [pixel[0], 0, 0, u8::MAX]).collect());
    }
    Ok(picture)
}

fn read_faces(files: &Files, paths: &[PathBuf]) -> Result<Vec<Picture>> {
    let faces = paths.iter().map(|path| read_picture_raw(files, path)).collect::<Result<Vec<_>>>()?;
    let side = faces[0].width;
    if let Some((path, face)) = paths.iter().zip(&faces).find(|(_, face)| [face.width, face.height] != [side; 2]) {
        let (path, Picture { width, height, .. }) = (path.display(), face);
        return Err(Diagnostic::error(format!(
            "{path} is {width}x{height}, and this cubemap's faces must be {side}x{side}"
        )));
    }
    if faces.iter().all(|face| depth_of(&face.pixels) == depth_of(&faces[0].pixels)) {
        return Ok(faces);
    }
    Ok(faces.iter().map(|face| Picture { pixels: Pixels::U8(face.to_u8()), ..*face }).collect())
}

fn shape_of(picture: &Picture) -> TextureShape {
    TextureShape::flat(UVec2::new(picture.width, picture.height), depth_of(&picture.pixels).format())
}

fn flat(picture: &Picture, vflip: bool) -> Image {
    Image::bytes("texture", shape_of(picture), picture.bottom_up_bytes([false, !vflip]))
}

fn cube(mut faces: Vec<Picture>, vflip: bool) -> Image {
    if vflip {
        faces.swap(POLES[0], POLES[1]);
    }
    let bytes = Vec::from_iter(faces.iter().map(|face| face.bottom_up_bytes([false, !vflip]))).concat();
    Image::bytes("cubemap", TextureShape { kind: TextureKind::Cube, depth: 6, ..shape_of(&faces[0]) }, bytes)
}

fn volume(Volume { size: [width, height, depth], texels }: &Volume) -> Image {
    let flat = TextureShape::flat(UVec2::new(*width, *height), depth_of(texels).format());
    Image::bytes("volume", TextureShape { kind: TextureKind::Volume, depth: *depth, ..flat }, texels.bytes().to_vec())
}
