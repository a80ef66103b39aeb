//! What every dialect ends in: passes that draw into targets, what they read, and the parameters that users set.

mod media;
mod size;

use std::path::PathBuf;
use std::sync::Arc;

use fragloom_base::Result;
use fragloom_plan::{Format, Sampling, TextureKind};
use rustc_hash::FxHashSet;

pub use media::{Media, MediaKind};
pub use size::{SizeFormula, SizeRule};

use crate::{Meaning, Program, Uniform};

#[derive(Clone)]
pub struct Effect {
    pub targets: Vec<Target>,
    /// In the order that they are drawn. The last draws the picture.
    pub passes: Vec<Pass>,
    /// The folder of an effect that lists its own passes, as a project does. It counts frames from its own start.
    pub project: Option<PathBuf>,
    /// Compiles the pass that makes its sound, if it has one. That waits until a sound is wanted, so that a mistake in
    /// it never costs the picture.
    pub sound: Arc<dyn Fn() -> Result<Option<Pass>> + Send + Sync>,
}

/// A texture that passes draw. Until one has run on a frame, it holds the previous frame's picture.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    /// One with a name can be looked at in an editor.
    pub name: Option<String>,
    pub kind: TextureKind,
    pub size: SizeRule,
    /// None for the node's own.
    pub format: Option<Format>,
    pub past: Past,
    /// Whether the next frame needs it. [`Effect::new`] works out this and the next.
    pub persists: bool,
    /// Whether a sampler reads it.
    pub is_sampled: bool,
}

/// How a target is read before it has been drawn on a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Past {
    /// It is unbound at first, and then has the size that it was drawn at.
    #[default]
    AsDrawn,
    /// It starts as zeros. When its size changes, its pixels stay unscaled at the bottom left.
    Anchored,
    /// It starts as zeros, and is stretched to a new size.
    Stretched,
}

#[derive(Clone)]
pub struct Pass {
    pub program: Arc<Program>,
    /// An index of [`Effect::targets`]. A sound's pass has none, and ignores it.
    pub target: usize,
    /// What its samplers read, by their meaning.
    pub inputs: Vec<(Meaning, Input)>,
    pub discarded: Discarded,
    /// Whether the node's attributes may replace its inputs, or change how they are sampled.
    pub takes_settings: bool,
    /// Whether the picture depends on it. [`Effect::new`] works that out.
    pub is_needed: bool,
}

/// What a pixel shows where the shader discards it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Discarded {
    Transparent,
    /// What this target holds.
    Target(usize),
    /// What the pass drew two frames ago, as if it drew on two textures in turn.
    Older,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub source: InputSource,
    /// None for the dialect's usual way.
    pub sampling: Option<Sampling>,
    /// Whether a picture's top row is at v = 0, the other way up from the dialect's usual.
    pub is_upside_down: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InputSource {
    /// The node's nth child.
    Child(usize),
    /// The nth of its children that is not a sound.
    Picture(usize),
    /// The amplitudes of the first child that is a sound, in one row.
    Spectrum,
    Target(usize),
    Keyboard,
    Media(Media),
    /// A picture, which is read as an input is.
    File(PathBuf),
    /// The pictures of a cubemap, from +X to -Z.
    Faces(Box<[PathBuf; 6]>),
}

impl From<InputSource> for Input {
    fn from(source: InputSource) -> Self {
        Self { source, sampling: None, is_upside_down: false }
    }
}

impl Pass {
    /// A pass that reads the node's first `children`.
    pub fn new(program: Program, children: usize) -> Self {
        let inputs = (0..children).map(|index| (Meaning::Input(index), InputSource::Child(index).into())).collect();
        let (program, discarded) = (Arc::new(program), Discarded::Transparent);
        Self { program, target: 0, inputs, discarded, takes_settings: true, is_needed: false }
    }

    /// Each target whose pixels it needs, and whether a sampler reads them.
    fn targets_read(&self) -> Vec<(usize, bool)> {
        let sampled = self.inputs.iter().filter_map(|(meaning, input)| match input.source {
            InputSource::Target(target) if self.program.uses(meaning) => Some((target, true)),
            _ => None,
        });
        let under = match self.discarded {
            Discarded::Transparent => None,
            Discarded::Target(target) => Some((target, false)),
            Discarded::Older => Some((self.target, false)),
        };
        sampled.chain(under.filter(|_| self.program.linked.discards)).collect()
    }
}

impl Effect {
    /// Finds the passes that the picture depends on, and the targets that are carried over to the next frame.
    pub fn new(mut targets: Vec<Target>, mut passes: Vec<Pass>) -> Self {
        let mut writers = vec![Vec::new(); targets.len()];
        passes.iter().enumerate().for_each(|(index, pass)| writers[pass.target].push(index));
        let mut open = vec![passes.len() - 1];
        while let Some(reader) = open.pop() {
            if std::mem::replace(&mut passes[reader].is_needed, true) {
                continue;
            }
            for (target, is_sampled) in passes[reader].targets_read() {
                targets[target].is_sampled |= is_sampled;
                let earlier = writers[target].iter().rfind(|writer| **writer < reader);
                targets[target].persists |= earlier.is_none() && !writers[target].is_empty();
                open.extend(earlier.or(writers[target].last()));
            }
        }
        Self { targets, passes, project: None, sound: Arc::new(|| Ok(None)) }
    }

    /// One shader over the node's `children`. It can read its own previous frame.
    pub fn single(program: Program, children: usize, discarded: Discarded) -> Self {
        let mut pass = Pass { discarded, ..Pass::new(program, children) };
        pass.inputs.push((Meaning::Last, InputSource::Target(0).into()));
        Self::new(vec![Target::default()], vec![pass])
    }

    /// Flitter's `passes`: runs a [`Self::single`] shader at each of these sizes in turn. Each run reads the one before
    /// where it would have read its previous frame.
    pub fn repeated(&self, sizes: &[SizeRule]) -> Self {
        let run = |target: usize| {
            let before = (target + sizes.len() - 1) % sizes.len();
            let mut pass = Pass { target, is_needed: false, ..self.picture().clone() };
            for (_, input) in pass.inputs.iter_mut().filter(|(meaning, _)| *meaning == Meaning::Last) {
                input.source = InputSource::Target(before);
            }
            pass.inputs.extend((target > 0).then(|| (Meaning::First, InputSource::Target(0).into())));
            if let Discarded::Target(under) = &mut pass.discarded {
                *under = before;
            }
            pass
        };
        let targets = sizes.iter().map(|size| Target { size: size.clone(), ..Target::default() }).collect();
        Self { sound: Arc::clone(&self.sound), ..Self::new(targets, (0..sizes.len()).map(run).collect()) }
    }

    /// Leaves the picture in its node's format, unless a sampler reads it.
    pub(crate) fn with_plain_picture(mut self) -> Self {
        let picture = self.picture().target;
        let picture = &mut self.targets[picture];
        picture.format = picture.format.filter(|_| picture.is_sampled);
        self
    }

    /// The pass that draws the picture.
    pub fn picture(&self) -> &Pass {
        self.passes.last().expect("an effect has a pass")
    }

    /// The uniforms of all its passes, each name once.
    pub fn uniforms(&self) -> impl Iterator<Item = &Uniform> {
        let mut seen = FxHashSet::default();
        self.passes.iter().flat_map(|pass| &pass.program.uniforms).filter(move |uniform| seen.insert(&uniform.name))
    }

    /// The uniforms that are the user's to set, and that the effect uses.
    pub fn parameters(&self) -> impl Iterator<Item = &Uniform> {
        let mut seen = FxHashSet::default();
        let all = self.passes.iter().flat_map(|pass| &pass.program.uniforms);
        all.filter(move |one| one.used && matches!(one.meaning, Meaning::Custom { .. }) && seen.insert(&one.name))
    }
}
