//! ffmpeg's filters for cutting and fading sound.

use std::sync::Arc;

use fragloom_base::Result;
use fragloom_base::output::PendingFile;

use super::writing;
use crate::Clip;
use crate::ffmpeg::Call;

/// Fills gaps and a late start with silence.
const KEEP_TIME: &str = "aresample=async=1:first_pts=0";

/// Writes `length` seconds of sound, in which the first clip's fades into the second's for `overlap` at equal power.
/// Each clip comes with the time at which it starts, and at least one has a sound.
pub fn cross_fade(clips: [Option<(&Arc<Clip>, f64)>; 2], overlap: f64, length: f64, file: &PendingFile) -> Result<()> {
    let heard = clips.into_iter().zip(["out", "in"]).filter_map(|(clip, way)| Some((clip?, way)));
    let (mut call, mut graph, mut labels) = (Call::ffmpeg(writing(file.place().name())), String::new(), Vec::new());
    for (input, ((clip, start), way)) in heard.filter(|((clip, _), _)| clip.has_sound()).enumerate() {
        let (own, from) =
            (cut(clip.lead_in, clip.duration()), if way == "out" { clip.duration() - overlap } else { 0.0 });
        let fade = format!("afade=t={way}:st={from:.6}:d={overlap:.6}:curve=qsin");
        graph +=
            &format!("[{input}:{}]{own},{fade},adelay={:.3}:all=1[faded{input}];", clip.sound_index(), 1000.0 * start);
        labels.push(format!("[faded{input}]"));
        call = call.input(&clip.location);
    }
    graph += &format!("{}amix=inputs={}:normalize=0,{}", labels.concat(), labels.len(), cut(0.0, length));
    call.args(["-filter_complex", &graph]).args(["-c:a", "pcm_s24le", "-f", "w64"]).file(file.scratch()).run()
}

pub(super) fn cut(from: f64, length: f64) -> String {
    format!("{KEEP_TIME},apad,atrim=start={from:.6}:duration={length:.6},asetpts=PTS-STARTPTS")
}

/// Takes the first `overlap` seconds from what `filters` give, and fades them in over the end of the `length` that is left.
pub(super) fn looped(filters: String, length: f64, overlap: f64) -> String {
    if overlap == 0.0 {
        return filters;
    }
    let (fade, from) = (format!("d={overlap:.6}:curve=qsin"), length - overlap);
    format!(
        "{filters},asplit[whole][again];\
         [whole]atrim=start={overlap:.6},asetpts=PTS-STARTPTS,afade=t=out:st={from:.6}:{fade}[body];\
         [again]atrim=end={overlap:.6},afade=t=in:{fade},adelay={:.3}:all=1[head];[body][head]amix=normalize=0",
        1000.0 * from
    )
}
