//! Bringing HDR video within sRGB, by the curves of BT.2100. Many builds of ffmpeg cannot.

use crate::encode_srgb;

/// The nits of HDR that count as white, from BT.2408.
const REFERENCE_WHITE: f32 = 203.0;
/// Light up to this level is kept as it is, and the rest is pressed into what is left.
const KNEE: f32 = 0.6;
const BT2020_TO_BT709: [[f32; 3]; 3] =
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]];

pub(super) struct ToneMap {
    light_of_signal: Vec<f32>,
    srgb_of_light: Vec<u16>,
}

impl ToneMap {
    /// For ffmpeg's name of a transfer function, if that is an HDR one.
    pub fn of(transfer: &str) -> Option<Self> {
        let nits = match transfer {
            "smpte2084" => perceptual_quantizer,
            "arib-std-b67" => hybrid_log_gamma,
            _ => return None,
        };
        let levels = || (0..=u16::MAX).map(|level| f32::from(level) / 65535.0);
        Some(Self {
            light_of_signal: levels().map(|signal| nits(signal) / REFERENCE_WHITE).collect(),
            srgb_of_light: levels().map(|light| (encode_srgb(light) * 65535.0).round() as u16).collect(),
        })
    }

    pub fn apply(&self, rgba: &mut [u16]) {
        for [colour @ .., _alpha] in rgba.as_chunks_mut::<4>().0 {
            let [red, green, blue] = colour.map(|signal| self.light_of_signal[usize::from(signal)]);
            let light = BT2020_TO_BT709.map(|row| row[0] * red + row[1] * green + row[2] * blue);
            // One gain for all three channels keeps the hue.
            let peak = light[0].max(light[1]).max(light[2]);
            let (over, room) = (peak - KNEE, 1.0 - KNEE);
            let gain = if over > 0.0 { (KNEE + room * over / (over + room)) / peak } else { 1.0 };
            *colour = light.map(|light| self.srgb_of_light[usize::from((light * gain * 65535.0) as u16)]);
        }
    }
}

impl std::fmt::Debug for ToneMap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ToneMap").finish_non_exhaustive()
    }
}

fn perceptual_quantizer(signal: f32) -> f32 {
    let power = signal.powf(1.0 / 78.84375);
    10_000.0 * ((power - 0.835_937_5).max(0.0) / (18.851_563 - 18.6875 * power)).powf(1.0 / 0.159_301_76)
}

/// On a display of 1000 nits, with the system gamma taken a channel at a time.
fn hybrid_log_gamma(signal: f32) -> f32 {
    let curved = || (((signal - 0.559_910_7) / 0.178_832_77).exp() + 0.284_668_92) / 12.0;
    1000.0 * if signal <= 0.5 { signal * signal / 3.0 } else { curved() }.powf(1.2)
}
