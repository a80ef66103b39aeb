//! Colour models, converted to linear sRGB.

use std::sync::LazyLock;

use glam::{DMat3, DVec3};

use super::maths::{fract, mix};
use super::{exactly, expand};
use crate::Vector;
use crate::budget::Fallible;
use crate::eval::Machine;
use crate::number::{cos_turns, sin_turns};

fn from_rows(rows: [[f64; 3]; 3]) -> DMat3 {
    DMat3::from_cols_array_2d(&rows).transpose()
}

/// Like `clamp`, but `nan` becomes zero.
fn unit(x: f64) -> f64 {
    if x > 0.0 { x.min(1.0) } else { 0.0 }
}

#[inline]
fn from_hsl(hue: f64, saturation: f64, lightness: f64) -> Vector {
    let high =
        if lightness <= 0.5 { lightness * (saturation + 1.0) } else { lightness + saturation - lightness * saturation };
    let low = lightness * 2.0 - high;
    // Each channel is full within a sixth of a turn of its own hue, and gone at two sixths.
    let sixths = fract(hue) * 6.0;
    let nearness = [(sixths - 3.0).abs() - 1.0, 2.0 - (sixths - 2.0).abs(), 2.0 - (sixths - 4.0).abs()];
    Vector::from_fn(3, |channel| mix(unit(nearness[channel]), low, high))
}

pub(super) fn hsl(arguments: &[Vector]) -> Option<Vector> {
    exactly(&arguments[0]).map(|[hue, saturation, lightness]| from_hsl(hue, unit(saturation), unit(lightness)))
}

pub(super) fn hsv(arguments: &[Vector]) -> Option<Vector> {
    let colour = arguments[0].numbers().filter(|colour| colour.len() <= 3)?;
    let [saturation, value] = [1, 2].map(|index| colour.get(index).map_or(1.0, |&x| unit(x)));
    let lightness = value * (1.0 - saturation / 2.0);
    let room = lightness.min(1.0 - lightness);
    Some(from_hsl(colour[0], if room == 0.0 { 0.0 } else { (value - lightness) / room }, lightness))
}

/// The inverses of the two matrices that define Oklab, the second followed by XYZ to sRGB.
static FROM_OKLAB: LazyLock<[DMat3; 2]> = LazyLock::new(|| {
    let to_cones = from_rows([
        [0.8189330101, 0.3618667424, -0.1288597137],
        [0.0329845436, 0.9293118715, 0.0361456387],
        [0.0482003018, 0.2643662691, 0.6338517070],
    ]);
    let to_lab = from_rows([
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ]);
    let to_rgb = from_rows([[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]]);
    [to_lab.inverse(), to_rgb * to_cones.inverse()]
});

fn from_oklab(lab: [f64; 3]) -> Vector {
    let roots = FROM_OKLAB[0] * DVec3::from_array(lab);
    (FROM_OKLAB[1] * (roots * roots * roots)).to_array().into()
}

pub(super) fn oklab(arguments: &[Vector]) -> Option<Vector> {
    exactly(&arguments[0]).map(from_oklab)
}

pub(super) fn oklch(arguments: &[Vector]) -> Option<Vector> {
    exactly(&arguments[0]).map(|[l, chroma, hue]| from_oklab([l, chroma * cos_turns(hue), chroma * sin_turns(hue)]))
}

/// The chromaticity of a black body, by the cubic splines of Kim et al.
fn planckian_locus(kelvin: f64) -> [f64; 2] {
    let cubic = |coefficients: [f64; 4], x: f64| coefficients.into_iter().fold(0.0, |sum, term| sum * x + term);
    let kelvin = kelvin.clamp(1667.0, 25000.0);
    let x = match kelvin {
        ..4000.0 => cubic([-0.2661239, -0.2343589, 0.8776956, 0.179910], 1000.0 / kelvin),
        _ => cubic([-3.0258469, 2.1070379, 0.2226347, 0.240390], 1000.0 / kelvin),
    };
    let y = match kelvin {
        ..2222.0 => cubic([-1.1063814, -1.34811020, 2.18555832, -0.20219683], x),
        ..4000.0 => cubic([-0.9549476, -1.37418593, 2.09137015, -0.16748867], x),
        _ => cubic([3.0817580, -5.87338670, 3.75112997, -0.37001483], x),
    };
    [x, y]
}

pub(super) fn colortemp(machine: &mut Machine<'_>, arguments: &[Vector]) -> Fallible {
    const WHITE_KELVIN: f64 = 6503.5;
    let normalize = arguments.get(1).is_some_and(Vector::is_true);
    let to_rgb = from_rows([
        [3.2406255, -1.537208, -0.4986286],
        [-0.9689307, 1.8757561, 0.0415175],
        [0.0557101, -0.2040211, 1.0569959],
    ]);
    expand(machine, &arguments[0], |kelvin| {
        let [x, y] = planckian_locus(kelvin);
        let luminance = if normalize { 1.0 } else { (kelvin.max(0.0) / WHITE_KELVIN).powi(4) };
        (to_rgb * (DVec3::new(x, y, 1.0 - x - y) * (luminance / y))).max(DVec3::ZERO).to_array()
    })
}
