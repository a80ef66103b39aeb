//! Frames of more than 8 bits: HDR's curves, and planes of YUV.

use glam::{Affine3A, Mat3, UVec2, Vec3, Vec3A};
use half::f16;

use super::settings::Settings;
use crate::clip::planar;
use crate::colour::{BT601_LUMA, BT709_LUMA, BT2020_LUMA};
use crate::{Hdr, Primaries, Yuv};

/// Makes planes here, as ffmpeg's own conversion from 16 bits of RGB is 0.4% too bright.
pub(super) struct DeepYuv {
    pub pixel_format: String,
    block: UVec2,
    /// From RGB of 16 bits to samples. It adds the half that rounds them.
    to_samples: Affine3A,
    /// The sample for an alpha of 1, if there is a plane for that.
    full_alpha: Option<f32>,
}

impl DeepYuv {
    pub fn of(settings: &Settings) -> Option<Self> {
        let pixel_format = settings.pixel_format.clone()?;
        let (block, bits) = planar(&pixel_format).filter(|(_, bits)| *bits > 8)?;
        let usual = if settings.is_bt601 { BT601_LUMA } else { BT709_LUMA };
        let Yuv { matrix, offset, .. } = Yuv::new(block, bits, settings.hdr.map_or(usual, |_| BT2020_LUMA), false);
        let (scale, start) = (matrix.inverse() / 65535.0, 0.5 - matrix.inverse() * offset);
        let to_samples = Affine3A::from_mat3_translation(scale.as_mat3(), start.as_vec3());
        let full_alpha = pixel_format.starts_with("yuva").then(|| ((1 << bits) - 1) as f32);
        Some(Self { pixel_format, block, to_samples, full_alpha })
    }

    /// From whole blocks of RGBA in 16 bits. Chroma is each block's mean.
    pub fn planes(&self, rgba: &[u8], width: usize) -> Vec<u8> {
        let (pixels, [across, down]) = (rgba.as_chunks::<8>().0, self.block.to_array().map(|side| side as usize));
        let values = |pixel: &[u8; 8]| bytemuck::cast::<_, [u16; 4]>(*pixel).map(f32::from);
        let colour = |pixel: &[u8; 8]| Vec3A::from_slice(&values(pixel));
        let sample = |value: f32| (value as u16).to_le_bytes();
        let mut planes =
            Vec::from_iter(pixels.iter().map(|it| sample(self.to_samples.transform_point3a(colour(it)).x)));
        let mut second_chroma = Vec::with_capacity(pixels.len() / (across * down));
        for rows in pixels.chunks_exact(width * down) {
            for left in (0..width).step_by(across) {
                let corners = [0, across - 1, width * (down - 1), width * (down - 1) + across - 1];
                let mean = corners.into_iter().map(|corner| colour(&rows[left + corner])).sum::<Vec3A>() / 4.0;
                let samples = self.to_samples.transform_point3a(mean);
                planes.push(sample(samples.y));
                second_chroma.push(sample(samples.z));
            }
        }
        planes.append(&mut second_chroma);
        if let Some(full) = self.full_alpha {
            planes.extend(pixels.iter().map(|pixel| sample(values(pixel)[3] / 65535.0 * full + 0.5)));
        }
        planes.into_flattened()
    }
}

/// From linear light to RGBA of 16 bits.
pub(super) struct HdrEncoder {
    to_bt2020: Mat3,
    /// For each half float.
    signals: Vec<u16>,
}

impl HdrEncoder {
    pub fn new(curve: Hdr) -> Self {
        let signal = |bits| (curve.signal(f16::from_bits(bits).into()) * 65535.0).round() as u16;
        let to_bt709 = Primaries::BT2020.to_bt709().expect("they differ");
        Self { to_bt2020: to_bt709.inverse().as_mat3(), signals: (0..=u16::MAX).map(signal).collect() }
    }

    pub fn encode(&self, linear: &[f32]) -> Vec<u8> {
        let pixel = |&[red, green, blue, alpha]: &[f32; 4]| {
            let light = (self.to_bt2020 * Vec3::new(red, green, blue)).to_array();
            let [red, green, blue] = light.map(|light| self.signals[usize::from(f16::from_f32(light).to_bits())]);
            bytemuck::cast::<_, [u8; 8]>([red, green, blue, (alpha * 65535.0).round() as u16])
        };
        linear.as_chunks().0.iter().map(pixel).collect::<Vec<_>>().into_flattened()
    }
}
