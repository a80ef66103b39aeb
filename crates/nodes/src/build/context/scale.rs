//! From the scene's pixels to real ones, where the picture is drawn at another size than the scene gives.
//!
//! If the proportions differ, each node keeps its share of the window's width and height, and lengths follow the side
//! that grows less. So nothing is distorted or cut off, and the other side has room to spare.

use fragloom_graph::{CLAMPED, Image};
use fragloom_lang::Node;
use fragloom_plan::{Filter, Sampling};
use glam::{DVec2, UVec2};

use super::Context;
use crate::build::common::SIZE;
use crate::build::{Attribute, Unit, between_bars};

/// The size of a window that gives none.
const DEFAULT_SIZE: DVec2 = DVec2::splat(512.0);
/// Up to this many pixels to spare come from rounding the size. The picture covers them, so that no edge is left bare.
pub const ROUNDING: f64 = 2.0;

#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// The size as the scene has it.
    in_scene: DVec2,
    /// Real pixels to one of the scene's, along x and y.
    stretch: DVec2,
    /// Whether the size is handed down from a `!window`, or from the `!offscreen` that is shown in place of one.
    is_windows: bool,
    /// The address of the top-level node that is shown.
    shown: Option<*const Node>,
    /// For a picture that keeps its shape, the size that it lies in the middle of, and how its parent samples it.
    room: Option<(UVec2, Filter)>,
}

impl Extent {
    /// What the top-level nodes inherit, so that the one that is shown has the `wanted` size.
    pub fn at_top(nodes: &[Node], wanted: Option<UVec2>) -> Self {
        let shown = ["window", "offscreen"].iter().find_map(|kind| nodes.iter().find(|node| node.kind() == *kind));
        let own = shown.and_then(size_in_scene).unwrap_or(DEFAULT_SIZE);
        let stretch = wanted.map_or(DVec2::ONE, |wanted| completed_size(wanted, own, 2).as_dvec2() / own);
        Self { in_scene: DEFAULT_SIZE, stretch, is_windows: false, shown: shown.map(std::ptr::from_ref), room: None }
    }

    /// That of `node`, whose parent has this one and may enlarge it in blocks.
    pub fn of_child(self, node: &Node, shows_blocks: bool) -> Self {
        let own = size_in_scene(node);
        let is_shown = self.shown == Some(std::ptr::from_ref(node));
        let is_windows = is_shown || node.kind() == "window" || self.is_windows && own.is_none();
        let is_file = node.kind() == "record" && node.get("filename").is_some() && !is_windows;
        let is_blocks = shows_blocks && own.is_some_and(|own| own.cmplt(self.in_scene).any());
        // The size of a file that was asked for, and the number of blocks in a picture, are not ours to change.
        let stretch = if is_file || is_blocks { DVec2::ONE } else { self.stretch };
        let whole = Self { in_scene: own.unwrap_or(self.in_scene), stretch, is_windows, shown: None, room: None };
        let spare = whole.size().as_dvec2() - whole.in_scene * whole.scale();
        if !matches!(node.kind(), "image" | "video") || stretch.x == stretch.y || spare.max_element() < ROUNDING {
            return whole;
        }
        let filter = if shows_blocks { Filter::Nearest } else { CLAMPED.filter };
        Self { stretch: DVec2::splat(whole.scale()), room: Some((whole.size(), filter)), ..whole }
    }

    pub fn size(self) -> UVec2 {
        (self.in_scene * self.stretch).round().clamp(DVec2::ONE, DVec2::splat(SIZE.allowed[1])).as_uvec2()
    }

    pub fn scale(self) -> f64 {
        self.stretch.min_element()
    }
}

/// A side of 0 follows the other in the proportions of `like`, to the nearest multiple of `step`.
pub fn completed_size(wanted: UVec2, like: DVec2, step: u32) -> UVec2 {
    let in_steps = like * (wanted.as_dvec2() / like).max_element() / f64::from(step);
    let following = in_steps.round().clamp(DVec2::ONE, DVec2::splat(SIZE.allowed[1])).as_uvec2() * step;
    UVec2::select(wanted.cmpeq(UVec2::ZERO), following, wanted)
}

fn size_in_scene(node: &Node) -> Option<DVec2> {
    SIZE.read(node.get(SIZE.name)?).map(DVec2::from)
}

/// How a picture that has an `id` follows the scale.
#[derive(Clone, Copy)]
pub struct SceneSize {
    /// In the scene's pixels.
    pub size: DVec2,
    /// Its own pixels to one of the scene's.
    pub scale: f64,
}

impl Context<'_> {
    /// The node's size in the scene's pixels. Times [`Self::scale`], it fits inside [`Self::size`].
    pub fn scene_size(&self) -> DVec2 {
        self.extent.in_scene
    }

    /// That of the node with this `id`. `None` if it has the same pixels at any scale, as a file does.
    pub fn scene_size_of(&mut self, id: &str) -> Option<SceneSize> {
        self.memory().recall::<SceneSize>(id).map(|size| *size)
    }

    pub(crate) fn note_scene_size(&mut self, id: &str, image: &Image) {
        let is_file = matches!(self.kind.name, "image" | "media") && !self.has(&SIZE);
        if self.extent.stretch != DVec2::ONE && !is_file {
            let size = if image.size() == self.size {
                self.scene_size()
            } else {
                image.size().as_dvec2() / self.extent.stretch
            };
            let scale = self.scale;
            self.memory().store(id, SceneSize { size, scale });
        }
    }

    /// The node's image as its parent gets it: with clear bars, if it keeps its shape where there is room to spare.
    pub(super) fn in_its_room(&self, image: Image) -> Image {
        let Some((room, filter)) = self.extent.room else { return image };
        let colour = between_bars(&image, self.size.as_dvec2(), room, Sampling { filter, ..CLAMPED });
        Image::formula("bars", room, self.format.working(), colour).playing_at(image.playhead())
    }

    /// An attribute's numbers in real pixels, if it is measured in pixels at all.
    pub(super) fn in_real_pixels<const N: usize>(&self, attribute: &Attribute, numbers: [f64; N]) -> [f64; N] {
        let [least, most] = attribute.allowed;
        match attribute.unit {
            Unit::Other => numbers,
            Unit::Pixels => numbers.map(|number| (number * self.scale).clamp(least, most)),
            Unit::PerPixel => numbers.map(|number| (number / self.scale).clamp(least, most)),
            Unit::Size => {
                let size = Extent { in_scene: DVec2::from_slice(&numbers), ..self.extent }.size();
                std::array::from_fn(|axis| size[axis].into())
            }
        }
    }
}
