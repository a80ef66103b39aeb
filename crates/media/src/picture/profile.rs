//! Bringing a picture of whole numbers from its own colours to sRGB.

use moxcms::{
    Chromaticity, CmsError, ColorPrimaries, ColorProfile, DataColorSpace, Layout, TransformExecutor, TransformOptions,
    XyY, curve_from_gamma,
};

use super::{Picture, Pixels};
use crate::{Hdr, Primaries, Space, Transfer};

/// A profile that moves no colour by more steps than this is sRGB.
const SRGB_TOLERANCE: u8 = 2;
/// The powers that programs write in a PNG for sRGB, and for BT.709.
const USUAL_POWERS: std::ops::Range<f64> = 1.95..2.25;

#[derive(Clone)]
pub(crate) enum Profile {
    Icc(Vec<u8>),
    Tagged(Space),
}

impl Profile {
    /// By the order of precedence in PNG's third edition.
    pub fn of_png(info: &png::Info) -> Option<Self> {
        let of_codes = |codes: png::CodingIndependentCodePoints| {
            Self::Tagged(Space::of_codes(codes.color_primaries.into(), codes.transfer_function.into()))
        };
        let icc = || info.icc_profile.as_deref().map(|icc| Self::Icc(icc.to_owned()));
        let power = info.gama_chunk.map(|gamma| 1.0 / f64::from(gamma.into_value()));
        let transfer =
            power.filter(|it| it.is_finite() && !USUAL_POWERS.contains(it)).map_or(Transfer::Srgb, Transfer::Power);
        let points = info.chrm_chunk.map(|it| [it.red, it.green, it.blue, it.white]);
        let primaries = points.map(|points| Primaries(points.map(|(x, y)| [x, y].map(|it| it.into_value().into()))));
        let primaries = primaries.filter(|own| own.to_bt709().is_some()).unwrap_or(Primaries::BT709);
        let by_hand = info.srgb.is_none().then_some(Self::Tagged(Space { primaries, transfer }));
        info.coding_independent_code_points.map(of_codes).or_else(icc).or(by_hand)
    }

    /// As in a browser, a profile that cannot be used leaves the values as they are.
    pub fn convert_to_srgb(&self, picture: &mut Picture) {
        let profile = match self {
            Self::Icc(bytes) => ColorProfile::new_from_slice(bytes).ok(),
            Self::Tagged(space) => (*space != Space::SRGB).then(|| profile_of(space)),
        };
        profile.inspect(|profile| drop(convert(picture, profile)));
    }
}

fn profile_of(Space { primaries, transfer }: &Space) -> ColorProfile {
    let curve = match *transfer {
        Transfer::Power(power) => Some(curve_from_gamma(power as f32)),
        Transfer::Hdr(Hdr::Pq) => ColorProfile::new_bt2020_pq().red_trc,
        Transfer::Hdr(Hdr::Hlg) => ColorProfile::new_bt2020_hlg().red_trc,
        Transfer::Srgb | Transfer::Logarithm(_) => ColorProfile::new_srgb().red_trc,
    };
    let mut profile = ColorProfile::new_srgb();
    (profile.red_trc, profile.green_trc, profile.blue_trc) = (curve.clone(), curve.clone(), curve);
    let ([red, green, blue, _], [x, y]) =
        (primaries.0.map(|[x, y]| Chromaticity::new(x as f32, y as f32)), primaries.0[3]);
    profile.update_rgb_colorimetry(XyY { x, y, yb: 1.0 }, ColorPrimaries { red, green, blue });
    profile
}

fn convert(picture: &mut Picture, profile: &ColorProfile) -> Result<(), CmsError> {
    let srgb = ColorProfile::new_srgb();
    let layout = match profile.color_space {
        DataColorSpace::Rgb => Layout::Rgba,
        DataColorSpace::Gray => Layout::GrayAlpha,
        _ => return Ok(()),
    };
    let options = TransformOptions::default();
    // Most profiles are one of the many spellings of sRGB, and converting those would only add rounding.
    let levels =
        (0..=u8::MAX).flat_map(|level| [[level, level, level, 255], [level, 0, 128, 255], [128, level, 0, 255]]);
    let chart: Vec<u8> = levels.step_by(if layout == Layout::Rgba { 1 } else { 3 }).flatten().collect();
    let (narrow, mut converted) = (profile.create_transform_8bit(layout, &srgb, Layout::Rgba, options)?, chart.clone());
    transform(&mut converted, chart.len(), layout, &*narrow)?;
    if chart.iter().zip(converted).all(|(before, after)| before.abs_diff(after) <= SRGB_TOLERANCE) {
        return Ok(());
    }
    let row = picture.width as usize * 4;
    match &mut picture.pixels {
        Pixels::U8(values) => transform(values, row, layout, &*narrow),
        Pixels::U16(values) => {
            transform(values, row, layout, &*profile.create_transform_16bit(layout, &srgb, Layout::Rgba, options)?)
        }
        Pixels::F32(_) => Ok(()),
    }
}

fn transform<T: Copy + Default>(
    values: &mut [T],
    row: usize,
    layout: Layout,
    transform: &dyn TransformExecutor<T>,
) -> Result<(), CmsError> {
    values.chunks_mut(row).try_for_each(|row| {
        let before = match layout {
            Layout::GrayAlpha => row.chunks(4).flat_map(|pixel| [pixel[0], pixel[3]]).collect(),
            _ => row.to_vec(),
        };
        transform.transform(&before, row)
    })
}
