//! Playing a clip's sound aloud, through ffplay.

use std::io;
use std::thread::{self, JoinHandle};
use std::time::SystemTime;

use fragloom_base::{Diagnostic, Result};

use crate::Clip;
use crate::ffmpeg::{Call, Process};

/// A sound that loops until this is dropped.
pub struct Speaker {
    player: Process,
    _decoder: Process,
    /// The sound goes through this process, so that it cannot play on after a crash.
    pump: JoinHandle<()>,
}

impl Speaker {
    /// Plays on from where a loop that began `time` seconds ago has got to.
    pub fn play(clip: &Clip, time: f64) -> Result<Self> {
        let context = format!("cannot play {} aloud", clip.name().display());
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let position = time.max(0.0) % clip.duration().max(f64::MIN_POSITIVE);
        let (decoder, mut samples) = Call::ffmpeg(context.clone())
            .args(["-stream_loop", "-1", "-ss", &format!("{position:.6}")])
            .input(&clip.location)
            .args(["-map", &format!("0:{}", clip.sound_index()), "-ac", "2", "-f", "wav", "pipe:1"])
            .read(|_| false)?;
        // What was due while the two programs were starting is left out.
        let in_step = format!("aselect='gte(t,time(0)-{now:.6})'");
        let (player, mut pipe) = Call::ffplay(context)
            .args("-nodisp -autoexit -probesize 32 -f wav -ignore_length 1 -i pipe:0 -af".split(' '))
            .args([in_step])
            .feed()?;
        let pump = thread::spawn(move || drop(io::copy(&mut samples, &mut pipe)));
        Ok(Self { player, _decoder: decoder, pump })
    }

    pub fn has_stopped(&self) -> bool {
        self.pump.is_finished()
    }

    /// Why it has stopped.
    pub fn failure(mut self) -> Diagnostic {
        self.player.finish().map_or_else(|failure| failure, |lines| self.player.error("has stopped", &lines))
    }
}
