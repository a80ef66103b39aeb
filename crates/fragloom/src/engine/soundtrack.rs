//! The sound of a run as it goes: for recordings, live output and loudspeakers.

use fragloom_base::{Diagnostic, Result, Severity};
use fragloom_media::{Passage, Voice, sample_at};
use fragloom_nodes::{Frame, SoundShader};

use super::Engine;
use super::records::IDLE_SECONDS;
use super::renderer::Renderer;
use crate::Moment;

/// `mainSound` counts its samples in an `int`.
pub const MAX_SAMPLE: u64 = i32::MAX as u64 - SoundShader::BLOCK;
/// Loudspeakers are a block ahead of a recording.
const KEPT_BLOCKS: usize = 3;

type Samples = Vec<[f32; 2]>;

#[derive(Default)]
pub struct Soundtrack {
    /// Whether recordings and live output are silent.
    pub is_left_out: bool,
    /// Whether anything besides a recording takes [`Self::latest`].
    pub is_wanted: bool,
    /// Gives the next so many samples.
    pub microphone: Option<Box<dyn FnMut(usize) -> Vec<f32>>>,
    /// From the frame before to the latest one.
    pub latest: Passage,
    /// The time and the clips of the latest frame.
    before: Option<(f64, Vec<Voice>)>,
    /// Seconds since the first frame. They run on evenly through a restart or a change of page.
    elapsed: f64,
    /// Blocks of `mainSound`, by the shader's id and the block's number.
    blocks: Vec<((u64, u64), Samples)>,
    /// The id of a `mainSound` that could not be drawn.
    failed: Option<u64>,
}

impl Renderer {
    /// [`SoundShader::BLOCK`] samples.
    pub fn sound_block(&mut self, shader: &SoundShader, first_sample: u64) -> Result<Samples> {
        let block = shader.block(first_sample);
        let (width, texels) = (block.size().x as usize, self.floats(block.into())?);
        Ok(texels.rchunks(width).flatten().map(|&[left, right, ..]| [left, right]).collect())
    }
}

impl Engine {
    /// Moves the soundtrack on to this frame.
    pub(super) fn listen(&mut self, frame: &Frame, moment: &Moment) {
        let is_heard = !self.soundtrack.is_left_out && (self.soundtrack.is_wanted || self.records.has_sound());
        let playable = frame.voices.iter().filter(|voice| !voice.clip.is_stream() && !self.soundtrack.is_left_out);
        let voices = Vec::from_iter(playable.cloned());
        let (then, earlier) =
            self.soundtrack.before.replace((moment.time, voices.clone())).unwrap_or((moment.time, Vec::new()));
        let step = moment.time - then;
        let seconds = if (0.0..=IDLE_SECONDS).contains(&step) { step } else { 1.0 / moment.fps };
        let first = sample_at(self.soundtrack.elapsed);
        self.soundtrack.elapsed += seconds.min(IDLE_SECONDS);
        let count = (sample_at(self.soundtrack.elapsed) - first) as usize;

        let shader = frame.sound.as_ref().filter(|_| is_heard);
        let mut made = shader.map(|shader| self.synthesise(shader, sample_at(then), count)).unwrap_or_default();
        if let Some(microphone) = self.soundtrack.microphone.as_mut().filter(|_| is_heard) {
            made.resize(count, [0.0; 2]);
            made.iter_mut().zip(microphone(count)).for_each(|(pair, heard)| *pair = pair.map(|own| own + heard));
        }
        self.soundtrack.latest = Passage { voices: [earlier, voices], seconds, count, made };
    }

    /// Samples of `mainSound`. One that cannot be drawn gives a warning, and then silence, so that the picture goes on.
    pub(crate) fn synthesise(&mut self, shader: &SoundShader, first: u64, count: usize) -> Samples {
        let mut samples = Vec::with_capacity(count);
        while samples.len() < count && self.soundtrack.failed != Some(shader.id()) {
            let next = first.saturating_add(samples.len() as u64);
            if next > MAX_SAMPLE {
                break;
            }
            match self.block(shader, next / SoundShader::BLOCK) {
                Ok(block) => {
                    samples.extend(block[(next % SoundShader::BLOCK) as usize..].iter().take(count - samples.len()))
                }
                Err(error) => {
                    self.soundtrack.failed = Some(shader.id());
                    self.warn(&Diagnostic { severity: Severity::Warning, ..error }.hint("`mainSound` is left out"));
                }
            }
        }
        samples.resize(count, [0.0; 2]);
        samples
    }

    fn block(&mut self, shader: &SoundShader, number: u64) -> Result<&Samples> {
        let (blocks, key) = (&mut self.soundtrack.blocks, (shader.id(), number));
        if blocks.iter().all(|(known, _)| *known != key) {
            // The sandbox has tried it already, and it is no pass of the frame.
            let manner = std::mem::take(&mut self.renderer.manner);
            let block = self.renderer.sound_block(shader, number * SoundShader::BLOCK);
            self.renderer.manner = manner;
            blocks.truncate(KEPT_BLOCKS - 1);
            blocks.insert(0, (key, block?));
        }
        Ok(&blocks.iter().find(|(known, _)| *known == key).expect("it is there now").1)
    }
}
