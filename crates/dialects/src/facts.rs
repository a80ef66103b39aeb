//! The quantities that the engine knows, and that dialects give their own names to.

/// Everything known about one draw.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    /// The target's size in pixels.
    pub size: [f64; 2],
    /// Width, height and depth of each input; zeros where none is bound.
    pub input_sizes: Vec<[f64; 3]>,
    /// The position in seconds of each input that is a video or a sound.
    pub input_times: Vec<f64>,
    pub time: f64,
    /// Seconds since the previous frame.
    pub time_delta: f64,
    pub frame: u64,
    pub fps: f64,
    pub beat: f64,
    /// Beats since the previous frame.
    pub beat_delta: f64,
    pub tempo: f64,
    pub quantum: f64,
    pub performance: f64,
    /// Local year, month from 0, day from 1, and seconds since midnight.
    pub date: [f64; 4],
    /// Shadertoy's `iMouse`, in the target's pixels.
    pub mouse: [f64; 4],
    /// Where the pointer is, pressed or not, in the target's pixels from the bottom left.
    pub pointer: [f64; 2],
    pub pass: u32,
    pub passes: u32,
    pub downsample: u32,
}

/// A quantity that a standard uniform stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    Size,
    Time,
    Fps,
    Beat,
    BeatDelta,
    Tempo,
    Quantum,
    Performance,
    Pass,
    Passes,
    Downsample,
}

impl Facts {
    /// The numbers for a uniform that stands for `fact`.
    pub fn value(&self, fact: Fact) -> Vec<f64> {
        match fact {
            Fact::Size => self.size.to_vec(),
            Fact::Time => vec![self.time],
            Fact::Fps => vec![self.fps],
            Fact::Beat => vec![self.beat],
            Fact::BeatDelta => vec![self.beat_delta],
            Fact::Tempo => vec![self.tempo],
            Fact::Quantum => vec![self.quantum],
            Fact::Performance => vec![self.performance],
            Fact::Pass => vec![self.pass.into()],
            Fact::Passes => vec![self.passes.into()],
            Fact::Downsample => vec![self.downsample.into()],
        }
    }
}
