//! What a file's colour tags mean. The codes and their constants are those of ITU-T H.273.

use glam::{DMat3, DVec2, DVec3};

/// The nits of HDR that count as white, from BT.2408.
pub const REFERENCE_WHITE: f64 = 203.0;

/// ffmpeg's names, each at the place of its code.
const PRIMARIES: &str =
    "- bt709 - - bt470m bt470bg smpte170m smpte240m film bt2020 smpte428 smpte431 smpte432 - - - - - - - - - ebu3213";
const TRANSFERS: &str = "- bt709 - - bt470m bt470bg - - linear log100 log316 - - - - - smpte2084 smpte428 arib-std-b67";

/// The shares of red and of blue in luma.
pub(crate) const BT601_LUMA: [f64; 2] = [0.299, 0.114];
pub(crate) const BT709_LUMA: [f64; 2] = [0.2126, 0.0722];
pub(crate) const BT2020_LUMA: [f64; 2] = [0.2627, 0.0593];

const D65: [f64; 2] = [0.3127, 0.3290];
const ILLUMINANT_C: [f64; 2] = [0.310, 0.316];
/// From XYZ to the cone responses in which one white is adapted to another.
const BRADFORD: [f64; 9] = [0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    pub primaries: Primaries,
    pub transfer: Transfer,
}

/// The x and y of red, green, blue and white.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Primaries(pub [[f64; 2]; 4]);

/// How a signal stands for light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transfer {
    /// Also BT.709 and its kin, which computers show on the same curve.
    Srgb,
    Power(f64),
    /// Over this many powers of ten.
    Logarithm(f64),
    Hdr(Hdr),
}

/// The curves of BT.2100.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hdr {
    Pq,
    Hlg,
}

impl Space {
    pub const SRGB: Self = Self { primaries: Primaries::BT709, transfer: Transfer::Srgb };

    pub(crate) fn of_codes(primaries: usize, transfer: usize) -> Self {
        let transfer = match transfer {
            4 => Transfer::Power(2.2),
            5 => Transfer::Power(2.8),
            8 => Transfer::Power(1.0),
            9 => Transfer::Logarithm(2.0),
            10 => Transfer::Logarithm(2.5),
            16 => Transfer::Hdr(Hdr::Pq),
            17 => Transfer::Power(2.6),
            18 => Transfer::Hdr(Hdr::Hlg),
            _ => Transfer::Srgb,
        };
        let primaries = match primaries {
            1 => Primaries::BT709,
            4 => Primaries([[0.67, 0.33], [0.21, 0.71], [0.14, 0.08], ILLUMINANT_C]),
            5 => Primaries([[0.64, 0.33], [0.29, 0.60], [0.15, 0.06], D65]),
            6 | 7 => Primaries([[0.630, 0.340], [0.310, 0.595], [0.155, 0.070], D65]),
            8 => Primaries([[0.681, 0.319], [0.243, 0.692], [0.145, 0.049], ILLUMINANT_C]),
            9 => Primaries::BT2020,
            10 => Primaries([[1.0, 0.0], [0.0, 1.0], [0.0, 0.0], [1.0 / 3.0; 2]]),
            11 => Primaries([[0.680, 0.320], [0.265, 0.690], [0.150, 0.060], [0.314, 0.351]]),
            12 => Primaries([[0.680, 0.320], [0.265, 0.690], [0.150, 0.060], D65]),
            22 => Primaries([[0.630, 0.340], [0.295, 0.605], [0.155, 0.077], D65]),
            _ if matches!(transfer, Transfer::Hdr(_)) => Primaries::BT2020,
            _ => Primaries::BT709,
        };
        Self { primaries, transfer }
    }

    pub(crate) fn of_names(primaries: &str, transfer: &str) -> Self {
        let code = |names: &str, name| names.split(' ').position(|known| known == name).unwrap_or(0);
        Self::of_codes(code(PRIMARIES, primaries), code(TRANSFERS, transfer))
    }

    pub fn is_hdr(&self) -> bool {
        matches!(self.transfer, Transfer::Hdr(_))
    }
}

impl Primaries {
    pub const BT709: Self = Self([[0.64, 0.33], [0.30, 0.60], [0.15, 0.06], D65]);
    pub const BT2020: Self = Self([[0.708, 0.292], [0.170, 0.797], [0.131, 0.046], D65]);

    /// For linear light. White stays white. None if they are BT.709's already, or span no space.
    pub fn to_bt709(self) -> Option<DMat3> {
        let matrix = Self::BT709.to_cones().inverse() * self.to_cones();
        (matrix.is_finite() && !matrix.abs_diff_eq(DMat3::IDENTITY, 1e-3)).then_some(matrix)
    }

    /// To cone responses, of which its white has 1 in each.
    fn to_cones(self) -> DMat3 {
        let [red, green, blue, white] = self.0.map(|xy| DVec2::from(xy).extend(1.0 - xy[0] - xy[1]));
        let (colours, cones) = (DMat3::from_cols(red, green, blue), DMat3::from_cols_array(&BRADFORD));
        let to_xyz = colours * DMat3::from_diagonal(colours.inverse() * white);
        DMat3::from_diagonal(DVec3::ONE / (cones * white)) * cones * to_xyz
    }
}

impl Hdr {
    /// ffmpeg's.
    pub(crate) fn name(self) -> &'static str {
        if self == Self::Pq { "smpte2084" } else { "arib-std-b67" }
    }

    /// From 0 to 1, for light in which reference white is 1. HLG is for a display of 1000 nits, with the system gamma
    /// taken a channel at a time.
    pub(crate) fn signal(self, light: f64) -> f64 {
        let nits = light.max(0.0) * REFERENCE_WHITE;
        if self == Self::Pq {
            let power = (nits / 10_000.0).min(1.0).powf(0.159_301_757_812_5);
            return ((0.835_937_5 + 18.851_562_5 * power) / (1.0 + 18.6875 * power)).powf(78.843_75);
        }
        let scene = (nits / 1000.0).min(1.0).powf(1.0 / 1.2);
        if scene <= 1.0 / 12.0 {
            (3.0 * scene).sqrt()
        } else {
            0.178_832_77 * (12.0 * scene - 0.284_668_92).ln() + 0.559_910_73
        }
    }
}

/// Whether players take video of this size for BT.709, and not BT.601, when it has no tag.
pub(crate) fn is_high_definition([width, height]: [u32; 2]) -> bool {
    width >= 1280 || height > 576
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matrices_and_curves_have_their_published_values() {
        // BT.2407, and BT.2408's signal levels for reference white.
        let wide = Primaries::BT2020.to_bt709().unwrap();
        assert!(wide.row(0).abs_diff_eq(DVec3::new(1.6605, -0.5876, -0.0728), 1e-4), "{wide}");
        assert_eq!([Hdr::Pq, Hdr::Hlg].map(|curve| (100.0 * curve.signal(1.0)).round()), [58.0, 75.0]);
        let cinema = Space::of_names("smpte431", "smpte428");
        assert!((cinema.primaries.to_bt709().unwrap() * DVec3::ONE).abs_diff_eq(DVec3::ONE, 1e-9));
        assert_eq!((cinema.transfer, Primaries([[0.0; 2]; 4]).to_bt709()), (Transfer::Power(2.6), None));
        assert_eq!(Space::of_names("ebu3213", "arib-std-b67"), Space::of_codes(22, 18));
    }
}
