//! What a live run may open besides its windows.

use std::path::PathBuf;

use super::Address;

/// By default, nothing. A scene can use only what is named here.
#[derive(Clone, Default)]
pub struct Equipment {
    /// Parts of the names of the MIDI ports to play from. An empty one names every port.
    pub midi: Vec<String>,
    /// The same, for the ports whose clock is followed.
    pub midi_clock: Option<String>,
    /// The hosts, each with its port, that `!osc` may send to.
    pub osc_targets: Vec<String>,
    /// Parameters that get the next controls to move, in order.
    pub learn: Vec<String>,
    /// The file that keeps learnt controls and dragged corners.
    pub setup: Option<PathBuf>,
    /// Where the first window's picture is sent.
    pub outputs: Vec<Address>,
    /// The most for a second of video over a network. By default it follows the size and the rate.
    pub kilobits: Option<u32>,
    /// Recordings and outputs get no sound.
    pub no_sound: bool,
}
