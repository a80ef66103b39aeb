//! Adding up sounds whose positions and volumes are given frame by frame.

use std::sync::Arc;

use fragloom_base::Result;

use super::SAMPLE_RATE;
use super::samples::Samples;
use crate::Clip;

/// A sound that moves faster than this many times its own speed, or backwards, has jumped.
const FASTEST: f64 = 4.0;
/// Each holds a temporary file, and a long show may go through any number.
const KEPT_CLIPS: usize = 256;

/// A sound as one frame has it.
#[derive(Clone)]
pub struct Voice {
    /// The same from frame to frame.
    pub identity: u64,
    pub clip: Arc<Clip>,
    /// Seconds from its start.
    pub position: f64,
    pub volume: f64,
}

#[derive(Default)]
pub struct Mixer {
    /// The one that was used last comes first.
    decoded: Vec<(Arc<Clip>, Samples)>,
}

impl Mixer {
    /// The `count` samples from a frame to the `next`, which is `seconds` later. Positions and volumes glide between them.
    pub fn mix(&mut self, [frame, next]: [&[Voice]; 2], seconds: f64, count: usize) -> Result<Vec<[f32; 2]>> {
        let mut sum = vec![[0.0; 2]; count];
        for voice in frame.iter().filter(|voice| voice.clip.has_sound()) {
            let later =
                next.iter().find(|later| later.identity == voice.identity && later.clip.name() == voice.clip.name());
            let (moved, last_volume) =
                later.map_or((seconds, voice.volume), |it| (it.position - voice.position, it.volume));
            // A picture that is held makes no sound.
            if moved == 0.0 || voice.volume == 0.0 && last_volume == 0.0 {
                continue;
            }
            let moved = if (0.0..=FASTEST * seconds).contains(&moved) { moved } else { seconds };
            let [start, length] =
                [voice.position + voice.clip.lead_in, moved].map(|time| time * f64::from(SAMPLE_RATE));
            // At its own speed it keeps to whole samples, as a glide between two would dull it.
            let (start, length) =
                if (length - count as f64).abs() < 1.0 { (start.round(), count as f64) } else { (start, length) };
            let mut samples = vec![0.0; 2 * (length as usize + 3)];
            self.samples_of(&voice.clip)?.read(2 * start as i64, &mut samples, false)?;
            for (index, sum) in sum.iter_mut().enumerate() {
                let share = index as f64 / count as f64;
                let (place, volume) =
                    (start.fract() + share * length, voice.volume + share * (last_volume - voice.volume));
                for (sum, pair) in sum.iter_mut().zip([0, 1].map(|channel| &samples[2 * place as usize + channel..])) {
                    *sum += volume as f32 * (pair[0] + place.fract() as f32 * (pair[2] - pair[0]));
                }
            }
        }
        Ok(sum)
    }

    fn samples_of(&mut self, clip: &Arc<Clip>) -> Result<&Samples> {
        // A file that a live run has seen change is another clip of the same name.
        let is_it = |(known, _): &(Arc<Clip>, _)| known.name() == clip.name() && known.duration() == clip.duration();
        let latest = match self.decoded.iter().position(is_it) {
            Some(index) => self.decoded.remove(index),
            None => (Arc::clone(clip), Samples::of(clip, 2)?),
        };
        self.decoded.truncate(KEPT_CLIPS - 1);
        self.decoded.insert(0, latest);
        Ok(&self.decoded[0].1)
    }
}
