//! Turns the images that a frame wants into the least work that gives them.

mod codegen;
mod faces;
mod merge;
mod mesh;
mod programs;
mod stages;
mod textures;

use fragloom_base::{Diagnostic, Result, key_of};
use fragloom_plan::{Capabilities, Draw, Filter, Plan, Rect, Step, TextureBinding, TextureId, TextureShape};
use glam::UVec2;
use rustc_hash::FxHashSet;

use crate::image::{Image, Recipe};
use merge::Merged;
use programs::Programs;
use textures::Textures;

/// Passes that cost more than this many operations a pixel are drawn a part at a time.
const HEAVY_COST: f32 = 1000.0;

/// An image that is wanted as a texture.
#[derive(Clone)]
pub struct Request {
    pub image: Image,
    /// Draw it even if a texture holds it already.
    pub afresh: bool,
    /// Only this part, in a texture of the part's size.
    pub tile: Option<Rect>,
    /// It is neither drawn nor answered, but the rest is planned as if it were.
    pub unseen: bool,
}

impl From<Image> for Request {
    fn from(image: Image) -> Self {
        Self { image, afresh: false, tile: None, unseen: false }
    }
}

/// The answer to a [`Request`]. Its texture keeps its pixels for as long as `image` lives.
#[derive(Clone)]
pub struct Drawn {
    pub texture: TextureId,
    pub shape: TextureShape,
    /// The texture as an input for later plans.
    pub image: Image,
}

pub struct Planner {
    capabilities: Capabilities,
    optimise: bool,
    programs: Programs,
    textures: Textures,
    /// The textures as they were before the latest plan.
    before: Textures,
    /// The content of every pass that the previous plan considered.
    steady: FxHashSet<u64>,
}

impl Planner {
    /// Without `optimise`, every image is drawn whole, in a pass and a texture of its own, on every frame.
    pub fn new(capabilities: Capabilities, optimise: bool) -> Self {
        let (programs, textures, before, steady) = Default::default();
        Self { capabilities, optimise, programs, textures, before, steady }
    }

    pub fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    /// Plans the requests, and answers each in order. The plan must be carried out, or taken back with [`Self::undo`].
    pub fn plan(&mut self, requests: &[Request]) -> Result<(Plan, Vec<Drawn>)> {
        self.before = self.textures.clone();
        self.schedule(requests).inspect_err(|_| self.undo())
    }

    /// Says that the document has been saved again, so that the programs of old versions can be let go.
    pub fn begin_version(&mut self) {
        self.programs.begin_version();
    }

    /// Takes back the latest plan, none of which was carried out.
    pub fn undo(&mut self) {
        self.textures = self.before.clone();
    }

    /// Trusts only the textures of answers that are still alive, so that the next plan makes all else again. This is
    /// for a plan that was cut short.
    pub fn forget_contents(&mut self) {
        self.textures.forget_unpinned();
    }

    fn schedule(&mut self, requests: &[Request]) -> Result<(Plan, Vec<Drawn>)> {
        let merged = Merged::new(requests, self.optimise, self.capabilities.max_size);
        let mut plan = Plan::default();
        let (to_make, mut readers, retained) = self.find_work(&merged);

        for &index in &to_make {
            let item = &merged.items[index];
            let shape = item.shape();
            self.check_size(&item.image, shape.size)?;
            let target = self.textures.claim(shape, item.content, &mut plan.steps)?;
            if let Some(under) = item.image.under() {
                let from = self.textures.read(merged.item_of(under).content, false, &mut plan.steps);
                plan.steps.push(Step::Copy { from, to: target });
            }
            match item.image.recipe() {
                Recipe::Data(load) => {
                    plan.steps.push(Step::Upload { label: item.image.label(), texture: target, bytes: load()? });
                }
                Recipe::Mesh(pass) => self.draw_mesh(&merged, (&item.image, pass), target, &mut plan.steps)?,
                Recipe::Faces(calls) => self.draw_faces(&merged, index, calls, target, &mut plan.steps),
                _ => self.draw(&merged, index, target, &mut plan.steps),
            }
            for input in merged.textures_read_by(index) {
                readers[input] -= 1;
                if readers[input] == 0 && !retained[input] {
                    self.textures.release(merged.items[input].content);
                }
            }
        }

        let answers = requests.iter().filter(|request| !request.unseen).map(|request| {
            let content = merged.item_of(&request.image).content;
            let (texture, shape, pin) = self.textures.pin(content);
            Drawn { texture, shape, image: Image::held(&request.image, content, pin) }
        });
        let answers = answers.collect();
        self.textures.delete_idle(&mut plan.steps);
        self.programs.forget_idle(&mut plan.steps);
        self.steady = merged.items.iter().map(|item| item.content).collect();
        Ok((plan, answers))
    }

    /// The items to draw or upload, in order; how many of those read each item; and which must outlive the plan.
    fn find_work(&mut self, merged: &Merged) -> (Vec<usize>, Vec<u32>, Vec<bool>) {
        self.textures.begin();
        let mut readers = vec![0; merged.items.len()];
        let mut retained: Vec<bool> = merged.items.iter().map(|item| item.requested || !self.optimise).collect();
        let mut to_make = Vec::new();
        for (index, item) in merged.items.iter().enumerate().rev() {
            let is_drawn = !matches!(item.image.recipe(), Recipe::Data(_) | Recipe::Held { .. });
            let is_needed = item.answered || readers[index] > 0;
            // Uploads stay while anything might read them, as making one again would stall a frame.
            let may_be_held = !is_drawn || is_needed && self.optimise && !item.afresh;
            let is_held = may_be_held && self.textures.reserve(item.content);
            retained[index] |= is_held || !is_drawn;
            if is_needed && !is_held {
                to_make.push(index);
                for input in merged.textures_read_by(index) {
                    readers[input] += 1;
                    // Of a subtree that has stopped changing, only the top is worth keeping.
                    let is_steady = self.steady.contains(&merged.items[input].content);
                    retained[input] |= is_steady && (item.afresh || !self.steady.contains(&item.content));
                }
            }
        }
        to_make.reverse();
        (to_make, readers, retained)
    }

    fn draw(&mut self, merged: &Merged, index: usize, target: TextureId, steps: &mut Vec<Step>) {
        let pass = codegen::generate(merged, index, &mut self.programs);
        let draw = self.bind(merged, index, pass, target, steps);
        steps.push(Step::Draw(draw));
    }

    /// Gives a pass its textures, and adds the steps that make them ready.
    fn bind(
        &mut self,
        merged: &Merged,
        index: usize,
        pass: codegen::Pass,
        target: TextureId,
        steps: &mut Vec<Step>,
    ) -> Draw {
        let item = &merged.items[index];
        let bind = |(name, input, sampling): codegen::Input| {
            let texture = self.textures.read(merged.item_of(&input).content, sampling.filter == Filter::Mipmap, steps);
            TextureBinding { name, texture, sampling }
        };
        let textures = pass.inputs.into_iter().map(bind).collect();
        let held = item.tile.unwrap_or(Rect { origin: UVec2::ZERO, size: item.image.size() });
        let region = item.region.unwrap_or(held);
        let leaves_gaps = item.image.usage().discards || matches!(item.image.recipe(), Recipe::Program(_));
        Draw {
            labels: pass.labels,
            program: pass.program,
            target,
            face: 0,
            region: Rect { origin: region.origin - held.origin, ..region },
            clear: leaves_gaps && item.image.under().is_none(),
            heavy: item.cost > HEAVY_COST,
            uniforms: pass.uniforms,
            textures,
        }
    }

    fn check_size(&self, image: &Image, size: UVec2) -> Result<()> {
        let limit = self.capabilities.max_size;
        if size.max_element() <= limit {
            return Ok(());
        }
        let message = format!(
            "`{}` is {}x{}, and this device's textures are limited to {limit} pixels a side",
            image.label(),
            size.x,
            size.y
        );
        Err(Diagnostic::error(message).hint(
            "a larger still is drawn in tiles, but only if nothing in it needs a whole picture of that size: \
             a blur, feedback, supersampling, a vertex shader or a shader's input does",
        ))
    }
}

/// Stands for the pixels of a pass, which depend on how its inputs were merged as well as on what they are.
fn content_of(image: &Image, part: Option<Rect>, inputs: &[(u64, bool)]) -> u64 {
    match image.recipe() {
        Recipe::Held { content, .. } => *content,
        _ => key_of((image, part, inputs)),
    }
}
