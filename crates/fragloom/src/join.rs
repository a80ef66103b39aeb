//! Two inputs that play one after the other, with a lone shader as the transition between them.

use std::path::Path;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Result, path_as_text};
use fragloom_dialects::PROGRESS;
use fragloom_lang::{Node, Vector};
use fragloom_media::{Clip, is_clip};
use fragloom_nodes::shader::ALIAS;

use crate::Options;

#[derive(Clone)]
pub struct Join {
    parts: [Part; 2],
    /// How long the transition lasts.
    pub seconds: f64,
}

#[derive(Clone)]
struct Part {
    name: Vector,
    /// None for a picture, which lasts as long as the transition.
    clip: Option<Arc<Clip>>,
    start: f64,
    length: f64,
}

impl Join {
    pub fn of(options: &Options) -> Result<Option<Self>> {
        let Some(seconds) = options.join else { return Ok(None) };
        if seconds.is_nan() || seconds <= 0.0 {
            return Err(Diagnostic::error("a transition must last for some time"));
        }
        let [first, second] = &options.inputs[..] else {
            let error = Diagnostic::error(format!("`--join` needs two inputs, and has {}", options.inputs.len()));
            return Err(error.hint("give each with `-i FILE`, and any other picture by name, with `-D NAME=FILE`"));
        };
        let (first, second) = (Part::open(first, seconds, options)?, Part::open(second, seconds, options)?);
        Ok(Some(Self { parts: [first, second], seconds }))
    }

    /// With its parts placed for a run at this rate, which a sequence's length follows.
    pub fn paced(&self, fps: f64) -> Self {
        let paced =
            |part: Part| Part { length: part.clip.as_ref().map_or(part.length, |clip| clip.duration_at(fps)), ..part };
        let [first, second] = self.parts.clone().map(paced);
        let second = Part { start: (first.length - self.seconds).max(0.0), ..second };
        Self { parts: [first, second], ..*self }
    }

    pub fn length(&self) -> f64 {
        self.parts[1].start + self.parts[1].length
    }

    /// Each video, with the time at which it starts.
    pub fn clips(&self) -> [Option<(&Arc<Clip>, f64)>; 2] {
        self.parts.each_ref().map(|part| Some((part.clip.as_ref()?, part.start)))
    }

    /// Gives the inputs to the transition, which is the innermost node beneath `outer`.
    pub fn at(&self, outer: &Node, time: f64) -> Node {
        let inner = &outer.children()[0];
        if !inner.children().is_empty() {
            return outer.clone().with_children(vec![self.at(inner, time)]);
        }
        let progress = (time - self.parts[1].start) / self.seconds;
        // Not every transition leaves its ends untouched. It is still built, so that its errors come at once.
        let alone = (progress <= 0.0 || progress >= 1.0).then(|| self.parts[usize::from(progress > 0.0)].at(time));
        let transition = inner.clone().with(&format!("{ALIAS}{PROGRESS}"), progress.clamp(0.0, 1.0));
        let transition = transition.with("hidden", alone.is_some());
        let inputs = self.parts.iter().map(|part| part.at(time)).collect();
        outer.clone().with_children([transition.with_children(inputs)].into_iter().chain(alone).collect())
    }
}

impl Part {
    fn open(path: &Path, transition: f64, Options { files, .. }: &Options) -> Result<Self> {
        let clip = is_clip(files, path).then(|| Clip::take(files, path, None)).transpose()?;
        let (length, name) = (clip.as_ref().map_or(transition, |clip| clip.duration()), path.display());
        if clip.as_ref().is_some_and(|clip| clip.is_stream()) {
            return Err(Diagnostic::error("`--join` needs the length of each input, and a pipe has none"));
        }
        if clip.as_ref().is_some_and(|clip| clip.video().is_none()) {
            return Err(Diagnostic::error(format!("{name} has no picture to join")).hint("`--sound` adds a soundtrack"));
        }
        if length < transition && !clip.as_ref().is_some_and(|clip| clip.is_sequence()) {
            return Err(Diagnostic::error(format!("{name} lasts {length:.3} s, which is less than the transition")));
        }
        Ok(Self { name: path_as_text(path).into(), clip, start: 0.0, length })
    }

    fn at(&self, time: f64) -> Node {
        let node = if self.clip.is_some() {
            Node::new("video").with("position", time - self.start)
        } else {
            Node::new("image")
        };
        node.with("filename", self.name.clone()).with("aspect", "fill")
    }
}
