//! Frames of a video file.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use fragloom_base::{Result, key_of};
use fragloom_graph::{CLAMPED, COLOUR, Expr, Image, Library, Loader, library, serial};
use fragloom_media::{Clip, Cue, Planes, Playback, VideoReader};
use fragloom_plan::Wrap;
use glam::{DVec2, UVec2};

use super::{media, planes};
use crate::build::common::{ALPHA, BORDER, COLORBITS, NEAREST, PICTURE, REPEAT};
use crate::build::{Attribute, Context, Extra, Kind, NodeKind, Place, between_bars, centred};

static GLSL: Library = library!("video.glsl", COLOUR);

const FILENAME: Attribute = Attribute::new("filename", Kind::Text, "The video to show");
const POSITION: Attribute = Attribute::numbers("position", &[0.0], "Seconds from its start").usually(0.0, 60.0);
const LOOP: Attribute = Attribute::flag("loop", "Positions beyond either end go round; otherwise they stop there");
const BACK_AND_FORTH: Attribute = Attribute::flag("back_and_forth", "With `loop`, every other turn runs backwards");
const TRIM: Attribute =
    Attribute::numbers("trim", &[0.0, 0.0], "Seconds to leave out at the start and at the end").usually(0.0, 10.0);
const INTERPOLATE: Attribute = Attribute::flag("interpolate", "Mix the two frames that a position lies between");
pub(super) const ASPECT: Attribute = Attribute::new(
    "aspect",
    Kind::Choice(&["stretch", "fit", "fill"]),
    "How it takes up `size`: distorted, whole with clear bars, or cropped",
);
const THREAD: Attribute = Attribute::flag("thread", "Has no effect: decoding always uses threads");
const GAMMA: Attribute =
    Attribute::numbers("gamma", &[1.0], "A power of the light: below 1 lightens, above 1 darkens").usually(0.2, 3.0);
const VOLUME: Attribute =
    Attribute { default: &[0.0], meaning: "Above 0, its sound is in an export, times this", ..media::VOLUME };

pub static NODE: NodeKind = NodeKind {
    name: "video",
    summary: "The frame of a video file at a position.",
    place: Place::Child,
    groups: &[
        &[FILENAME, POSITION, LOOP, BACK_AND_FORTH, TRIM, INTERPOLATE, ASPECT, THREAD, GAMMA, VOLUME],
        PICTURE,
        &[ALPHA, COLORBITS, BORDER, REPEAT, NEAREST],
    ],
    extra: Extra::Unknown,
    build,
};

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    let Some(name) = cx.text(&FILENAME) else { return Ok(None) };
    let playhead = media::open(cx, &cx.path(&name)).and_then(|clip| {
        let key = (cx.identity, media::key(cx, &clip));
        cx.memory().remember_lasting(key, || Playhead::new(&clip))
    });
    let playhead = playhead.map_err(|error| error.at(cx.location(FILENAME.name)))?;
    let playback =
        Playback { looping: cx.flag(&LOOP), back_and_forth: cx.flag(&BACK_AND_FORTH), trim: cx.numbers(&TRIM) };
    let cue = playhead.cue(playback, cx.number(&POSITION));

    if cx.has(&VOLUME) {
        let clip = Arc::clone(playhead.reader.borrow().clip());
        media::hear(cx, &clip, Some(cue.time), cx.number(&VOLUME));
    }

    let mut frame = playhead.frame(cx, &cue);
    let is_opaque = frame.is_opaque();
    if cx.flag(&INTERPOLATE) {
        let next = if cue.towards_next > 0.0 { playhead.following_frame(cx, &cue) } else { frame.clone() };
        let mix = |colour| GLSL.call("video_mix", [colour, Expr::Pixel(next), cue.towards_next.into()]);
        frame = frame.map("interpolate", cx.format.working(), mix).opaque_if(is_opaque);
    }
    let (mut colour, covers) = placed(cx, &frame);
    if cx.has(&GAMMA) {
        colour = GLSL.call("video_gamma", [colour, cx.number(&GAMMA).into()]);
    }
    let image = cx.finish(Some(colour)).opaque_if(is_opaque && covers && !cx.has(&ALPHA));
    Ok(Some(image.playing_at(Some(cue.time))))
}

/// The frame's colour at each of the node's pixels, and whether it covers them all.
pub(super) fn placed(cx: &Context<'_>, frame: &Image) -> (Expr, bool) {
    let sampling = cx.sampling(CLAMPED);
    let has_border = sampling.wrap.contains(&Wrap::Border);
    let scale = part_shown(cx, frame.size());
    if scale == DVec2::ONE {
        return (frame.colour(cx.size, sampling), !has_border);
    }
    if scale.max_element() <= 1.0 || cx.has(&REPEAT) || has_border {
        return (frame.sample(centred(scale), sampling), !has_border);
    }
    (between_bars(frame, cx.size.as_dvec2() / scale, cx.size, sampling), false)
}

/// How many times the node spans a picture of this size, along each axis.
pub(super) fn part_shown(cx: &Context<'_>, picture: UVec2) -> DVec2 {
    let zoom = cx.size.as_dvec2() / picture.as_dvec2();
    match cx.choice(&ASPECT) {
        "fit" => zoom / zoom.min_element(),
        "fill" => zoom / zoom.max_element(),
        _ => DVec2::ONE,
    }
}

/// One place in a video. A frame is decoded only if something draws it.
pub(crate) struct Playhead {
    reader: Rc<RefCell<VideoReader>>,
    serial: u64,
}

impl Playhead {
    pub fn new(clip: &Arc<Clip>) -> Result<Self> {
        Ok(Self { reader: Rc::new(RefCell::new(VideoReader::new(Arc::clone(clip))?)), serial: serial() })
    }

    pub fn cue(&self, playback: Playback, position: f64) -> Cue {
        playback.cue(self.reader.borrow().video(), position)
    }

    pub fn frame(&self, cx: &Context<'_>, cue: &Cue) -> Image {
        self.image(cx, cue, cue.frame, VideoReader::frame)
    }

    fn following_frame(&self, cx: &Context<'_>, cue: &Cue) -> Image {
        self.image(cx, cue, cue.frame + 1, VideoReader::following_frame)
    }

    fn image(
        &self,
        cx: &Context<'_>,
        cue: &Cue,
        number: usize,
        read: fn(&mut VideoReader, &Cue) -> Result<Planes>,
    ) -> Image {
        let plane = |index: usize| -> Loader {
            let (reader, cue) = (Rc::clone(&self.reader), cue.clone());
            Rc::new(move || Ok(read(&mut reader.borrow_mut(), &cue)?.swap_remove(index)))
        };
        planes::image(self.reader.borrow().video(), key_of((self.serial, number)), plane, cx.settings)
    }
}
