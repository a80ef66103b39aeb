//! A scene's sounds, mixed as its frames had them.

use std::sync::Arc;

use fragloom_base::Result;
use fragloom_base::output::PendingFile;
use fragloom_media::{Clip, Mixer, Voice, WavWriter, sample_at};

use super::Exporter;

/// A sound within this many seconds of the clock plays with it.
const IN_STEP: f64 = 1e-4;

pub(super) enum Heard {
    Nothing,
    /// It plays with the clock at its own volume, so it can be carried over as it is.
    OneClip(Arc<Clip>),
    Mix,
}

impl Exporter<'_> {
    /// Notes what the latest frame has to be heard.
    pub(super) fn listen(&mut self) {
        self.heard.extend(self.session.latest().filter(|_| self.schedule.mixes).map(|frame| frame.voices.clone()));
    }

    pub(super) fn what_was_heard(&self) -> Heard {
        let is_audible = |voice: &&Voice| voice.volume != 0.0;
        let Some(Voice { clip, .. }) = self.heard.iter().flatten().find(is_audible) else { return Heard::Nothing };
        let has_only_it = |(voices, frame): (&Vec<Voice>, u64)| {
            let due = self.schedule.clock.at(frame).time % clip.duration();
            let is_it =
                |it: &Voice| it.clip.name() == clip.name() && it.volume == 1.0 && (it.position - due).abs() < IN_STEP;
            matches!(Vec::from_iter(voices.iter().filter(is_audible))[..], [only] if is_it(only))
        };
        let is_plain = self.heard.iter().zip(self.schedule.frames.start..).all(has_only_it);
        if is_plain { Heard::OneClip(Arc::clone(clip)) } else { Heard::Mix }
    }

    /// Writes a WAV file from the first frame on, over a sound that starts there too. Gives its seconds.
    pub(super) fn mix(&self, file: &PendingFile, under: Option<&Arc<Clip>>) -> Result<f64> {
        let (rate, count) = (self.schedule.rate, self.heard.len() as u64);
        let start_of = |index: u64| sample_at(rate.time_of(index)) as usize;
        let voices_at = |index: u64| {
            let under = under.map(|clip| Voice {
                identity: 0,
                clip: Arc::clone(clip),
                position: rate.time_of(index),
                volume: 1.0,
            });
            Vec::from_iter(self.heard.get(index as usize).into_iter().flatten().cloned().chain(under))
        };
        let (mut writer, mut mixer) = (WavWriter::create(file, rate.time_of(count))?, Mixer::default());
        for index in 0..count {
            let [now, next] = [index, index + 1].map(voices_at);
            writer.write(mixer.mix([&now, &next], rate.time_of(1), start_of(index + 1) - start_of(index))?)?;
        }
        Ok(rate.time_of(count))
    }
}
