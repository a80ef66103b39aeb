//! Decides which images get a pass of their own, and which are computed inside the passes that read them.
//!
//! The decision rests on the frame alone and never on earlier frames. So a value that starts or stops moving causes no
//! recompile, and a frame has the same pixels however it was reached.

use fragloom_plan::{Filter, Rect, TextureShape};
use glam::{DVec2, UVec2};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Request, content_of};
use crate::expr::{Access, Reach};
use crate::image::{Image, Recipe};
use crate::library::{LINEAR_COST, NEAREST_COST};

// Costs are in scalar operations a pixel, as measured on llvmpipe. On a GPU memory traffic gives the same ranking.
const PASS_COST: f32 = 140.0;
/// Weighing four colours, when a bilinear sample is computed and not read.
const BLEND_COST: f32 = 36.0;
/// An image that does not follow the clock gets a texture from this cost, so that it is drawn once while it is still.
const WORTH_KEEPING: f32 = 600.0;
/// The same, under a reader that is sure to be drawn on every frame.
const WORTH_KEEPING_UNDER_MOTION: f32 = 150.0;

/// Compile time grows faster than a program's length.
const MAX_CODE: u32 = 1600;
/// The longest code that is repeated for each of a bilinear sample's four texels.
const MAX_SAMPLED_CODE: u32 = 200;
/// The fewest that OpenGL 3.3 promises.
const MAX_SAMPLERS: u32 = 16;
const TILE_STEP: u32 = 192;

pub struct Item {
    pub image: Image,
    /// Whether it is computed inside the passes that read it.
    pub inlined: bool,
    pub requested: bool,
    /// Whether a request for it is to be answered.
    pub answered: bool,
    pub afresh: bool,
    /// The part that its texture holds, if not all of it.
    pub tile: Option<Rect>,
    /// The part that is read, if not all of it.
    pub region: Option<Rect>,
    pub content: u64,
    /// These four count everything that is inlined in it.
    pub cost: f32,
    code: u32,
    samplers: u32,
    pub derivatives: bool,
    readers: Vec<(Image, Access)>,
}

/// Every image that the requests depend on, each once, inputs first.
pub struct Merged {
    pub items: Vec<Item>,
    index: FxHashMap<u64, usize>,
}

impl Merged {
    pub fn new(requests: &[Request], optimise: bool, max_size: u32) -> Self {
        let mut merged = Self { items: Vec::new(), index: FxHashMap::default() };
        for request in requests {
            let index = merged.visit(&request.image);
            let item = &mut merged.items[index];
            (item.requested, item.tile) = (true, request.tile);
            item.answered |= !request.unseen;
            item.afresh |= request.afresh;
        }
        for index in 0..merged.items.len() {
            merged.fit(index);
            let item = &mut merged.items[index];
            let is_too_large = item.image.size().max_element() > max_size;
            item.region = item.read_region().filter(|_| optimise);
            item.tile = item.region.map(|region| tile_round(region, item.image.size())).or(item.tile);
            item.inlined = item.can_inline() && (is_too_large || optimise && item.is_cheaper_inlined());
        }
        for index in 0..merged.items.len() {
            let item = &merged.items[index];
            let inputs = item.image.usage().reads.iter().map(|(input, _)| merged.item_of(input));
            let inputs: Vec<_> = inputs.map(|input| (input.content, input.inlined)).collect();
            merged.items[index].content = content_of(&item.image, item.region.or(item.tile), &inputs);
        }
        merged
    }

    pub fn item_of(&self, image: &Image) -> &Item {
        &self.items[self.index[&image.key()]]
    }

    /// The items whose textures the pass for `index` reads, each once.
    pub fn textures_read_by(&self, index: usize) -> Vec<usize> {
        let (mut textures, mut seen, mut open) = (Vec::new(), FxHashSet::default(), vec![index]);
        while let Some(reader) = open.pop() {
            for input in self.inputs(reader).map(|(input, _)| input).filter(|&input| seen.insert(input)) {
                if self.items[input].inlined { open.push(input) } else { textures.push(input) }
            }
        }
        textures
    }

    fn inputs(&self, index: usize) -> impl Iterator<Item = (usize, Access)> {
        self.items[index].image.usage().reads.iter().map(|(input, access)| (self.index[&input.key()], *access))
    }

    fn visit(&mut self, image: &Image) -> usize {
        if let Some(&index) = self.index.get(&image.key()) {
            return index;
        }
        for (input, access) in &image.usage().reads {
            let input = fragloom_base::deeper(|| self.visit(input));
            self.items[input].readers.push((image.clone(), *access));
        }
        self.index.insert(image.key(), self.items.len());
        self.items.push(Item::new(image.clone()));
        self.items.len() - 1
    }

    /// Adds up an item with what is inlined in it, and gives its largest inputs passes of their own until it fits one.
    fn fit(&mut self, index: usize) {
        loop {
            let usage = self.items[index].image.usage();
            // Even an image that only passes a colour on adds to the program's text.
            let (mut cost, mut code, mut samplers) = (usage.cost as f32, usage.code + 10, 0);
            let mut derivatives = usage.derivatives;
            for (input, access) in self.inputs(index) {
                let input = &self.items[input];
                if input.inlined {
                    cost += input.inlined_cost(access);
                    code += input.code * evaluations(access);
                    samplers += input.samplers.max(1);
                    derivatives |= input.derivatives;
                } else {
                    cost += read_cost(access);
                    samplers += 1;
                }
            }
            let inlined = self.inputs(index).map(|(input, _)| input).filter(|&input| self.items[input].inlined);
            let largest = inlined.max_by_key(|&input| match samplers > MAX_SAMPLERS {
                true => self.items[input].samplers,
                false => self.items[input].code,
            });
            match largest {
                Some(input) if code > MAX_CODE || samplers > MAX_SAMPLERS => self.items[input].inlined = false,
                _ => {
                    let item = &mut self.items[index];
                    (item.cost, item.code, item.samplers, item.derivatives) = (cost, code, samplers, derivatives);
                    return;
                }
            }
        }
    }
}

impl Item {
    fn new(image: Image) -> Self {
        Self {
            image,
            inlined: false,
            requested: false,
            answered: false,
            afresh: false,
            tile: None,
            region: None,
            content: 0,
            cost: 0.0,
            code: 0,
            samplers: 0,
            derivatives: false,
            readers: Vec::new(),
        }
    }

    /// Of its texture.
    pub fn shape(&self) -> TextureShape {
        TextureShape { size: self.tile.map_or(self.image.size(), |tile| tile.size), ..self.image.shape() }
    }

    fn can_inline(&self) -> bool {
        let allows = |(_, access): &(Image, Access)| match access {
            Access::Pixel => true,
            Access::Sample { filter: Filter::Nearest, .. } => !self.derivatives,
            Access::Sample { filter: Filter::Linear, .. } => !self.derivatives && self.code <= MAX_SAMPLED_CODE,
            Access::Sample { filter: Filter::Mipmap, .. } | Access::Texture => false,
        };
        let is_formula = matches!(self.image.recipe(), Recipe::Formula(_));
        is_formula && !self.requested && !self.image.usage().discards && self.readers.iter().all(allows)
    }

    fn is_cheaper_inlined(&self) -> bool {
        let total = |cost: &dyn Fn(Access) -> f32| -> f32 {
            self.readers.iter().map(|&(_, access)| density(access) * cost(access)).sum()
        };
        let inlined = total(&|access| self.inlined_cost(access));
        // A part that moves must not flip the decision, so any part counts as a third of the whole.
        let has_reach = |(_, access): &(Image, Access)| matches!(access, Access::Sample { reach: Some(_), .. });
        let share = if self.readers.iter().all(has_reach) { 1.0 / 3.0 } else { 1.0 };
        inlined <= share * (PASS_COST + self.cost) + total(&read_cost) && !self.is_worth_keeping()
    }

    fn is_worth_keeping(&self) -> bool {
        let could_change_alone = |(reader, _): &(Image, Access)| match reader.usage() {
            usage if usage.varies => self.cost >= WORTH_KEEPING_UNDER_MOTION,
            usage => self.cost >= WORTH_KEEPING && (usage.has_values || usage.reads.len() > 1),
        };
        !self.image.usage().varies && self.readers.iter().any(could_change_alone)
    }

    fn inlined_cost(&self, access: Access) -> f32 {
        match evaluations(access) {
            1 => self.cost,
            count => count as f32 * self.cost + BLEND_COST,
        }
    }

    /// A still image is drawn whole, so that a part that moves does not have it drawn again and again.
    fn read_region(&self) -> Option<Rect> {
        let is_formula = matches!(self.image.recipe(), Recipe::Formula(_)) && self.image.under().is_none();
        if self.requested || !self.image.usage().varies || !is_formula {
            return None;
        }
        let mut all = Reach { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };
        for (_, access) in &self.readers {
            let Access::Sample { reach: Some(reach), .. } = access else { return None };
            all = Reach { min: all.min.min(reach.min), max: all.max.max(reach.max) };
        }
        // The margin is for the bilinear filter's second texel, and for rounding.
        let size = self.image.size();
        let origin = (all.min * size.as_dvec2() - 2.0).as_uvec2().min(size - UVec2::ONE);
        let end = (all.max * size.as_dvec2() + 3.0).as_uvec2().clamp(origin + UVec2::ONE, size);
        Some(Rect { origin, size: end - origin })
    }
}

/// Its size goes in steps, so that a region that moves seldom needs another texture. llvmpipe compiles a program
/// again for a side that is a power of two.
fn tile_round(region: Rect, whole: UVec2) -> Rect {
    let size = region.size.map(|side| side.next_multiple_of(TILE_STEP) + 2).min(whole);
    Rect { origin: region.origin.min(whole - size), size }
}

fn evaluations(access: Access) -> u32 {
    if matches!(access, Access::Sample { filter: Filter::Linear, .. }) { 4 } else { 1 }
}

fn density(access: Access) -> f32 {
    if let Access::Sample { density, .. } = access { density } else { 1.0 }
}

fn read_cost(access: Access) -> f32 {
    match access {
        Access::Pixel | Access::Sample { filter: Filter::Nearest, .. } => NEAREST_COST,
        Access::Sample { .. } => LINEAR_COST,
        // The function that is given the texture counts its own reads.
        Access::Texture => 0.0,
    }
}
