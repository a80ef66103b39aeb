//! Putting sound under a finished picture, whose exact length is then known.

use std::sync::Arc;

use fragloom_base::Result;
use fragloom_base::output::{Naming, PendingFile};

use super::{Container, writing};
use crate::Clip;
use crate::ffmpeg::Call;

/// Fills gaps and a late start with silence.
const KEEP_TIME: &str = "aresample=async=1:first_pts=0";
const UNCOMPRESSED: [&str; 4] = ["-c:a", "pcm_s24le", "-f", "w64"];

/// The sound of a clip, from `start` seconds on. It loops when the clip does.
#[derive(Clone, Debug)]
pub struct Soundtrack {
    pub clip: Arc<Clip>,
    pub start: f64,
}

impl Soundtrack {
    /// Writes `silent` with this sound to `whole`.
    pub(super) fn add(
        &self,
        silent: &PendingFile,
        whole: &PendingFile,
        seconds: f64,
        container: Container,
    ) -> Result<()> {
        let (codec, encoder) = (self.clip.sound_codec.as_deref(), container.sound_encoder().unwrap_or_default());
        let (name, spare) = (whole.place().name(), || PendingFile::create(whole.place().clone(), Naming::Part));
        let (period, lead_in) = (self.clip.duration(), self.clip.lead_in);
        let start = self.start % period;
        let call = Call::ffmpeg(writing(name)).input(silent.scratch());
        // The last frame can outlast the sound a little without the sound beginning again.
        let one_turn = (start + seconds > period + 0.05).then(spare).transpose()?;
        let call = if let Some(one_turn) = &one_turn {
            Call::ffmpeg(writing(name))
                .input(&self.clip.location)
                .args(["-map", "0:a:0", "-af", &cut(lead_in, period)])
                .args(UNCOMPRESSED)
                .file(one_turn.scratch())
                .run()?;
            call.args(["-stream_loop", "-1"])
                .input(one_turn.scratch())
                .args(["-af", &cut(start, seconds)])
                .args(encoder)
        } else if start + lead_in < 0.001 && codec.is_some_and(|codec| container.plays(codec)) {
            call.input(&self.clip.location).args(["-c:a", "copy"])
        } else {
            call.input(&self.clip.location).args(["-af", &cut(lead_in + start, seconds)]).args(encoder)
        };
        call.args(["-map", "0:v:0", "-map", "1:a:0", "-map_chapters", "-1"])
            .args(["-c:v", "copy", "-t", &format!("{seconds:.6}")])
            .args(container.muxer())
            .file(whole.scratch())
            .run()
    }
}

/// Writes `length` seconds of sound, in which the first clip's fades into the second's for `overlap` at equal power.
/// Each clip comes with the time at which it starts, and at least one has a sound.
pub fn cross_fade(clips: [Option<(&Arc<Clip>, f64)>; 2], overlap: f64, length: f64, file: &PendingFile) -> Result<()> {
    let heard = clips.into_iter().zip(["out", "in"]).filter_map(|(clip, way)| Some((clip?, way)));
    let (mut call, mut graph, mut labels) = (Call::ffmpeg(writing(file.place().name())), String::new(), Vec::new());
    for (input, ((clip, start), way)) in heard.filter(|((clip, _), _)| clip.has_sound()).enumerate() {
        let (own, from) =
            (cut(clip.lead_in, clip.duration()), if way == "out" { clip.duration() - overlap } else { 0.0 });
        let fade = format!("afade=t={way}:st={from:.6}:d={overlap:.6}:curve=qsin");
        graph += &format!("[{input}:a:0]{own},{fade},adelay={:.3}:all=1[faded{input}];", 1000.0 * start);
        labels.push(format!("[faded{input}]"));
        call = call.input(&clip.location);
    }
    graph += &format!("{}amix=inputs={}:normalize=0,{}", labels.concat(), labels.len(), cut(0.0, length));
    call.args(["-filter_complex", &graph]).args(UNCOMPRESSED).file(file.scratch()).run()
}

fn cut(from: f64, length: f64) -> String {
    format!("{KEEP_TIME},apad,atrim=start={from:.6}:duration={length:.6},asetpts=PTS-STARTPTS")
}
