//! Walks a frame's node tree, and carries over to the next frame what feedback and references need.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Errors, Files, Moment, Result, Severity, key_of};
use fragloom_dialects::trial::Classes;
use fragloom_graph::Image;
use fragloom_lang::{Node, State, Vector};
use fragloom_media::{Clip, Credit, OutputOptions, Voice};
use glam::UVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Compiled, Context, Feeds, Memory, NodeKind, Part, Shaded, Shader, SoundShader, Tree};

/// The most nodes that a frame may have, where a shader counts once for each of its passes.
const MAX_PASSES: usize = 65_536;

/// What a tree is built under.
pub struct Settings<'a> {
    /// The kinds of node that it may have.
    pub kinds: &'static [&'static NodeKind],
    pub files: &'a Files,
    /// The shader classes, pools and assets that are known outside the tree's own files.
    pub classes: &'a Classes,
    /// Where relative file names start from.
    pub folder: &'a Path,
    /// The folder of the user's copies of Shadertoy's media.
    pub media: Option<&'a Path>,
    pub moment: &'a Moment,
    /// What the scene read to make the tree.
    pub state: Option<&'a State>,
    /// Whether frames keep to the wall's clock, so that work which would make them late is better left undone.
    pub is_live: bool,
    /// For the tree of a lone shader file, what `-D` sets. The window's child is then that file, and its children are
    /// the files that `-i` named.
    pub lone_defines: Option<&'a [(String, Vector)]>,
    /// The size to draw the first `!window` at. All that the tree measures in pixels is scaled with it.
    pub size: Option<UVec2>,
    /// Without it, filters use their plain formulas.
    pub optimise: bool,
    /// Keep every node that has an `id`, because the scene may `sample()` it.
    pub keep_named: bool,
    /// Whether [`Frame::trees`] is wanted.
    pub keeps_trees: bool,
    pub export: ExportSettings,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ExportSettings {
    /// Above 1, each user's shader is run this many times across and down each pixel.
    pub supersample: u32,
    /// Whether [`Frame::sound`] is wanted.
    pub listening: bool,
    /// A mistake in `mainSound` is only a warning, so that it does not cost a run its picture.
    pub may_be_mute: bool,
    /// Video keeps light and colours that are beyond sRGB's.
    pub hdr: bool,
    /// Textures hold 32 bits a channel unless the scene says otherwise, since half floats would lose some of 16.
    pub deep: bool,
}

/// What is known of a picture's file besides its pixels.
pub struct Still {
    pub path: PathBuf,
    pub credit: Arc<Credit>,
    /// Of each value.
    pub bits: u32,
    pub(crate) glows: bool,
}

/// A `!window` or an `!offscreen`.
pub struct Window {
    pub node: Node,
    pub image: Image,
}

/// A `!record` that has a file to write.
pub struct Record {
    pub node: Node,
    pub path: PathBuf,
    pub image: Image,
    pub options: OutputOptions,
    /// The most seconds that a video may last.
    pub limit: Option<f64>,
}

type StateStep = Box<dyn Fn(&mut State)>;
type Primer = Box<dyn Fn(&mut State) -> Result<()>>;

#[derive(Default)]
pub struct Frame {
    pub windows: Vec<Window>,
    pub records: Vec<Record>,
    /// What nodes do to state once the frame is drawn.
    pub(crate) state_steps: Vec<StateStep>,
    pub(crate) primers: Vec<Primer>,
    /// See [`Self::notes`].
    notes: Vec<Box<dyn Any>>,
    /// The videos and sounds that play with the clock.
    pub clips: Vec<Arc<Clip>>,
    /// Every video and sound that it reads, so that their flaws can be told of.
    pub opened: Vec<Arc<Clip>>,
    /// What is heard of them.
    pub voices: Vec<Voice>,
    /// The picture files that it reads.
    pub stills: Vec<Rc<Still>>,
    /// The first `mainSound` in the tree.
    pub sound: Option<SoundShader>,
    /// Every user's effect in the tree, drawn or not.
    pub effects: Vec<Arc<Compiled>>,
    /// The shaders that were compiled for this frame, sound or not, but for those of projects.
    pub trees: Vec<Tree>,
    pub reads_keyboard: bool,
    /// The top-level nodes that it was built from.
    pub nodes: Vec<Node>,
    /// Every node that has a picture, children first, and the buffers of projects.
    pub parts: Vec<Part>,
    /// The groups and models of canvases that are drawn with a user's shader.
    pub shaded: Vec<Shaded>,
    /// Errors, and the warnings that no earlier frame gave.
    pub diagnostics: Vec<Diagnostic>,
    /// The errors, until the frame has been built.
    errors: Errors,
    /// The images that the next frame will read, by slot.
    pub(crate) kept: Vec<(u64, Image)>,
    pub(crate) named: FxHashMap<String, Image>,
    /// The ids that were read before their node was built, each with its reader.
    pub(crate) read_early: FxHashMap<String, Node>,
    passes: usize,
}

impl Frame {
    /// The shaders of every effect, and of the sound.
    pub fn shaders(&self) -> impl Iterator<Item = &Arc<Shader>> {
        self.effects.iter().flat_map(|compiled| &compiled.shaders).chain(self.sound.iter().map(|sound| &sound.0.shader))
    }

    /// What nodes leave for the program that runs them, by its type, which the walk of the tree need not know.
    pub(crate) fn notes<T: Any + Default>(&mut self) -> &mut T {
        if self.noted::<T>().is_none() {
            self.notes.push(Box::new(T::default()));
        }
        self.notes.iter_mut().find_map(|notes| notes.downcast_mut()).expect("it is there now")
    }

    pub fn noted<T: Any>(&self) -> Option<&T> {
        self.notes.iter().find_map(|notes| notes.downcast_ref())
    }

    pub(crate) fn add_passes(&mut self, count: usize) -> Result<()> {
        self.passes += count;
        if !self.is_overfull() {
            return Ok(());
        }
        let error = Diagnostic::error(format!("this frame has more than the limit of {MAX_PASSES} nodes and passes"));
        Err(error.hint("the shapes of a `!canvas` and the models of a `!canvas3d` do not count"))
    }

    pub(crate) fn is_overfull(&self) -> bool {
        self.passes > MAX_PASSES
    }

    /// A loop makes the same mistakes many times, and each is told once. Those that have no place are put at `node`.
    pub(crate) fn add_error(&mut self, error: Diagnostic, node: &Node) {
        self.errors.extend(error.into_all().map(|error| error.at(node.location())));
    }

    /// Whether the next frame depends on this one, through feedback or state.
    pub fn carries_over(&self) -> bool {
        !self.kept.is_empty() || !self.state_steps.is_empty()
    }

    /// The images that must be drawn whatever else is wanted, and handed to [`Builder::commit`] in this order.
    pub fn kept(&self) -> impl Iterator<Item = &Image> {
        self.kept.iter().map(|(_, image)| image)
    }
}

#[derive(Default)]
pub struct Builder {
    pub(crate) memory: Memory,
    /// The previous frame's images by slot.
    pub(crate) previous: FxHashMap<u64, Image>,
    pub(crate) warned: FxHashSet<u64>,
    /// Values from a controller, for the uniforms that their nodes do not set.
    pub uniforms: FxHashMap<String, Vector>,
    /// Whether a controller may set any uniform at any time, so that one with no value yet is no mistake.
    pub has_controller: bool,
    /// Whether a lone shader is only being checked, so that it is no mistake to give it no input.
    pub is_checking: bool,
    pub feeds: Feeds,
    /// How far each corner of a `!warp` has been moved, by the name of its node.
    pub dragged: BTreeMap<String, [[f64; 2]; 4]>,
    /// Pictures from the caller, which nodes read by `id`, or in place of the files of these names.
    pub inputs: FxHashMap<String, Image>,
}

impl Builder {
    pub fn build(&mut self, nodes: &[Node], settings: &Settings<'_>) -> Frame {
        let mut frame = Frame { nodes: nodes.to_vec(), errors: Errors::unlimited(), ..Frame::default() };
        Context::build_top_level(self, &mut frame, settings, nodes);
        frame.diagnostics.extend(std::mem::take(&mut frame.errors));

        for (id, reader) in frame.read_early.iter().filter(|(id, _)| !frame.named.contains_key(*id)) {
            if self.warned.insert(named_slot(id)) {
                let warning = Diagnostic::warning(format!("no node has the id `{id}`")).at(reader.location());
                frame.diagnostics.push(warning.suggest(id, frame.named.keys().map(String::as_str)));
            }
        }
        let must_be_drawn = |(id, image): &(&String, &Image)| {
            settings.keep_named || image.recalls() || frame.read_early.contains_key(*id)
        };
        let named = frame.named.iter().filter(must_be_drawn).map(|(id, image)| (named_slot(id), image.clone()));
        frame.kept.extend(named);
        self.memory.end_frame();
        frame
    }

    /// Has these top-level nodes set the state that their own frame reads. The scene is then evaluated again and built,
    /// which finds their errors. Their warnings are given only here.
    pub fn prime(&mut self, nodes: &[Node], settings: &Settings<'_>, state: &mut State) -> Result<Vec<Diagnostic>> {
        let mut frame = Frame::default();
        Context::build_top_level(self, &mut frame, settings, nodes);
        frame.primers.iter().try_for_each(|step| step(state))?;
        frame.diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Warning);
        Ok(frame.diagnostics)
    }

    /// Makes `frame` the previous one, once its kept images are `drawn`, and has its nodes step `state`.
    pub fn commit(&mut self, frame: &Frame, drawn: impl Iterator<Item = Image>, state: &mut State) {
        // A named image that nothing read stays a description: if the next frame wants it after all, it is drawn then.
        self.previous = frame.named.iter().map(|(id, image)| (named_slot(id), image.clone())).collect();
        self.previous.extend(frame.kept.iter().map(|(slot, _)| *slot).zip(drawn));
        frame.state_steps.iter().for_each(|step| step(state));
    }

    /// The previous frame of the node with this `id`.
    pub fn named(&self, id: &str) -> Option<&Image> {
        self.previous.get(&named_slot(id))
    }

    /// Drops what was read from files, but for what is keyed by their stamps, and keeps feedback.
    pub fn forget_files(&mut self) {
        self.memory.forget_files();
        self.warned.clear();
    }

    /// Drops feedback, as at frame 0.
    pub fn restart(&mut self) {
        self.previous.clear();
    }
}

fn named_slot(id: &str) -> u64 {
    key_of(("id", id))
}
