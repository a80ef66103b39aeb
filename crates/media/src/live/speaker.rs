//! Playing sound aloud, through ffplay.

use std::io::{self, Write};
use std::iter;
use std::process::ChildStdin;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::SystemTime;

use fragloom_base::{Diagnostic, Result};

use crate::Clip;
use crate::ffmpeg::{Call, Process};
use crate::sound::{au_header, pcm};

/// A sound that plays until this is dropped.
pub struct Speaker {
    player: Process,
    _decoder: Option<Process>,
    /// The sound goes through this process, so that it cannot play on after a crash.
    pump: JoinHandle<()>,
}

impl Speaker {
    /// Plays on from where a loop that began `time` seconds ago has got to.
    pub fn play(clip: &Clip, time: f64) -> Result<Self> {
        let (context, now) = (format!("cannot play {} aloud", clip.name().display()), SystemTime::now());
        let position = time.max(0.0) % clip.duration().max(f64::MIN_POSITIVE);
        let (decoder, mut samples) = Call::ffmpeg(context.clone())
            .args(["-stream_loop", "-1", "-ss", &format!("{position:.6}")])
            .input(&clip.location)
            .args(["-map", &format!("0:{}", clip.sound_index()), "-ac", "2", "-f", "wav", "pipe:1"])
            .read(|_| false)?;
        let (player, mut pipe) = player(context, "wav -ignore_length 1", now)?;
        let pump = thread::spawn(move || drop(io::copy(&mut samples, &mut pipe)));
        Ok(Self { player, _decoder: Some(decoder), pump })
    }

    /// Plays the samples that it is sent, of which the first was due at `start`.
    pub fn of_samples(start: SystemTime) -> Result<(Self, Sender<Vec<[f32; 2]>>)> {
        let (player, mut pipe) = player("cannot play `mainSound` aloud".to_owned(), "au", start)?;
        let (blocks, queued) = mpsc::channel::<Vec<_>>();
        let mut stream = iter::once(au_header()).chain(queued.into_iter().map(|block| pcm(&block)));
        let pump = thread::spawn(move || drop(stream.try_for_each(|bytes| pipe.write_all(&bytes))));
        Ok((Self { player, _decoder: None, pump }, blocks))
    }

    pub fn has_stopped(&self) -> bool {
        self.pump.is_finished()
    }

    /// Why it has stopped.
    pub fn failure(mut self) -> Diagnostic {
        self.player.finish().map_or_else(|failure| failure, |lines| self.player.error("has stopped", &lines))
    }
}

/// What was due between `start` and the moment that the player is ready is left out.
fn player(context: String, format: &str, start: SystemTime) -> Result<(Process, ChildStdin)> {
    let start = start.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs_f64();
    let words =
        format!("-nodisp -autoexit -probesize 32 -f {format} -i pipe:0 -af aselect='gte(t,time(0)-{start:.6})'");
    Call::ffplay(context).args(words.split(' ')).feed()
}
