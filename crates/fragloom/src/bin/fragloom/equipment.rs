//! The options of `fragloom run` for MIDI, tempo and live output.

use std::path::{Path, PathBuf};

use clap::Args;
use fragloom::live::{Address, Equipment};

#[derive(Args)]
#[command(next_help_heading = "Performing")]
pub struct EquipmentArguments {
    /// Play from every MIDI port, or from those with this in their name, as in --midi=x-touch. `devices --midi` lists them
    #[arg(long, value_name = "PORT", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    midi: Vec<String>,
    /// Follow the tempo of MIDI clock, from any port or from one with this in its name
    #[arg(long, value_name = "PORT", num_args = 0..=1, require_equals = true, default_missing_value = "", conflicts_with = "lockstep")]
    midi_clock: Option<String>,
    /// Let a scene's `!osc` send to this address
    #[arg(long, value_name = "HOST:PORT")]
    osc_to: Vec<String>,
    /// Tie the next knobs that move to these parameters, as in --learn gain,tint.x
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    learn: Vec<String>,
    /// Keep learnt knobs and dragged corners in this file [default: NAME.setup.json, beside the first file]
    #[arg(long, value_name = "FILE")]
    setup: Option<PathBuf>,
    /// Send the picture and its sound to `-`, a virtual camera such as /dev/video9, or an rtmp, srt or udp address
    #[arg(long, value_name = "WHERE", conflicts_with = "lockstep")]
    send: Vec<Address>,
    /// The most kilobits a second of video that is sent over a network [default: by size and rate, 6000 for 1080p60]
    #[arg(long, value_name = "N", requires = "send", value_parser = clap::value_parser!(u32).range(50..=500_000))]
    bitrate: Option<u32>,
    /// Leave the sound out of recordings, and of what is sent
    #[arg(long)]
    no_sound: bool,
}

impl EquipmentArguments {
    /// A stepped run gives the same frames as an export, so it reads no setup file unless one is named.
    pub fn equipment(&self, first_page: &Path, is_stepped: bool) -> Equipment {
        Equipment {
            midi: self.midi.clone(),
            midi_clock: self.midi_clock.clone(),
            osc_targets: self.osc_to.clone(),
            learn: self.learn.clone(),
            setup: self.setup.clone().or((!is_stepped).then(|| usual_setup(first_page))),
            outputs: self.send.clone(),
            kilobits: self.bitrate,
            no_sound: self.no_sound,
        }
    }

    pub fn learns_from_nothing(&self, has_osc: bool) -> bool {
        !self.learn.is_empty() && self.midi.is_empty() && !has_osc
    }

    pub fn standard_outputs(&self) -> usize {
        self.send.iter().filter(|address| address.is_standard_output()).count()
    }
}

fn usual_setup(page: &Path) -> PathBuf {
    if page.is_dir() { page.join("shadertoy.setup.json") } else { page.with_extension("setup.json") }
}
