//! Changes to the picture of each shape before it is blended: blur, shadow and the rest.

use fragloom_base::Result;
use fragloom_dialects::{Filter as Interpolation, Sampling};
use glam::{DVec2, DVec3, DVec4};
use kurbo::Affine;

use super::blend::{self, Mode};
use super::{Paint, Space, colour, premultiplied};
use crate::colour::{COLOUR, LUMINANCE, affine};
use crate::context::{self, Context};
use crate::expr::{Expr, Library, library};
use crate::image::{BORDERED, CLAMPED, Image};
use crate::nodes::canvas::attributes::*;
use crate::nodes::canvas::parts::{Part, nested};
use crate::nodes::gaussian::Gaussian;

static GLSL: Library = library!("filter.glsl", COLOUR);

/// In pixels. These are Skia's: a larger value acts as the limit does.
const WIDEST_DEVIATION: f64 = 532.0;
const WIDEST_EXTREME: f64 = 256.0;
const DEVIATIONS_OF_REACH: f64 = 3.0;

enum Step {
    Source,
    Paint(Paint),
    Blur(DVec2),
    Shadow {
        deviation: DVec2,
        offset: DVec2,
        colour: DVec4,
        alone: bool,
    },
    Offset(DVec2),
    /// The greatest value nearby, or with a `sign` of -1, the least.
    Extreme {
        radius: DVec2,
        sign: f64,
    },
    /// The weights of each channel of the result, and then what is added.
    Matrix([DVec4; 5]),
    Arithmetic(DVec4),
    Blend(Mode),
}

pub struct Filter {
    step: Step,
    /// The shape itself stands in for any that is missing.
    inputs: Vec<Filter>,
}

/// What a filter is run on.
pub struct Subject<'a> {
    pub shape: Image,
    pub transform: Affine,
    pub fast: bool,
    /// Gives a picture like `shape` that is all in one paint.
    pub flood: &'a mut dyn FnMut(&Paint) -> Result<Image>,
}

pub fn is_filter(part: Part) -> bool {
    use Part::*;
    matches!(part, Source | Paint | Blur | Shadow | Offset | Dilate | Erode | ColorMatrix | Blend)
}

/// The filter that the node stands for. `None` if it lacks something that it needs.
pub fn read(cx: &mut Context<'_>, part: Part, paint: &Paint, space: Space, depth: usize) -> Result<Option<Filter>> {
    let (most, wanted) = match part {
        Part::Source | Part::Paint => (0, "no children here"),
        Part::Blend => (2, "two paints or two filters"),
        _ => (1, "one filter"),
    };
    let mut inputs = Vec::new();
    for (index, child) in cx.node.children().iter().enumerate() {
        let kind = Part::of(child)?;
        if index >= most || !is_filter(kind) || super::source::is_source(child) {
            return Err(kind.misplaced(child, part, wanted));
        }
        inputs.extend(cx.within(child, kind.kind(), |cx| read(cx, kind, paint, space, nested(depth)?))?);
    }
    let step = read_step(cx, part, paint, space).filter(|_| part != Part::Blend || inputs.len() == 2);
    Ok(step.map(|step| Filter { step, inputs }))
}

fn read_step(cx: &mut Context<'_>, part: Part, paint: &Paint, space: Space) -> Option<Step> {
    let radius = cx.given(&REACH).map(|radius| DVec2::from(radius).max(DVec2::ZERO));
    Some(match part {
        Part::Source => Step::Source,
        Part::Paint => Step::Paint(Paint { filter: None, ..paint.changed(cx, &|_| true) }),
        Part::Blur => Step::Blur(radius?),
        Part::Shadow => {
            let colour = premultiplied(space.converted(colour(cx).unwrap_or(paint.colour())));
            Step::Shadow { deviation: radius?, offset: cx.pair(&OFFSET), colour, alone: cx.flag(&SHADOW_ONLY) }
        }
        Part::Offset => Step::Offset(cx.pair(&OFFSET)),
        Part::Dilate => Step::Extreme { radius: radius?, sign: 1.0 },
        Part::Erode => Step::Extreme { radius: radius?, sign: -1.0 },
        Part::ColorMatrix => Step::Matrix(read_matrix(cx)),
        _ => match (cx.given(&COEFFICIENTS), cx.given(&RATIO)) {
            (Some(weights), _) => Step::Arithmetic(weights.into()),
            // In Flitter a ratio of filters runs the other way from one of paints.
            (None, Some([ratio])) => Step::Arithmetic(DVec4::new(0.0, 1.0 - ratio, ratio, 0.0)),
            (None, None) => Step::Blend(Mode::named(cx.choice(&MODE))),
        },
    })
}

fn read_matrix(cx: &Context<'_>) -> [DVec4; 5] {
    let of_rows = |rows: [[f64; 5]; 4]| {
        let [red, green, blue, alpha] = rows.map(|row| DVec4::from_slice(&row));
        [red, green, blue, alpha, rows.map(|row| row[4]).into()]
    };
    if let Some(numbers) = cx.given::<20>(&COLOUR_MATRIX) {
        return of_rows(std::array::from_fn(|row| std::array::from_fn(|column| numbers[5 * row + column])));
    }
    if ROWS.iter().any(|row| cx.has(row)) {
        return of_rows(ROWS.map(|row| cx.numbers(&row)));
    }
    let (gain, grey, lift) = if cx.has(&GAIN) || cx.has(&LIFT) {
        (cx.numbers(&GAIN).into(), DVec3::ZERO, cx.numbers(&LIFT).into())
    } else {
        let (contrast, saturation) = (cx.number(&CONTRAST), cx.number(&SATURATION));
        let grey = LUMINANCE * contrast * (1.0 - saturation);
        (DVec3::splat(contrast * saturation), grey, DVec3::splat(cx.number(&BRIGHTNESS) + (1.0 - contrast) / 2.0))
    };
    let [red, green, blue] = DVec3::AXES.map(|axis| (axis * gain + grey).extend(0.0));
    [red, green, blue, DVec4::W, lift.extend(0.0)]
}

/// An ellipse's half width and half height on the canvas, up to `most`.
fn spread(radii: DVec2, transform: Affine, most: f64) -> DVec2 {
    let [a, b, c, d, ..] = transform.as_coeffs();
    DVec2::new((a * radii.x).hypot(c * radii.y), (b * radii.x).hypot(d * radii.y)).min(DVec2::splat(most))
}

fn shift(offset: DVec2, transform: Affine) -> DVec2 {
    let [a, b, c, d, ..] = transform.as_coeffs();
    DVec2::new(a * offset.x + c * offset.y, b * offset.x + d * offset.y)
}

impl Filter {
    /// How many pixels away a pixel of the shape can matter.
    pub fn reach(&self, transform: Affine) -> DVec2 {
        let blur = |deviation| (DEVIATIONS_OF_REACH * spread(deviation, transform, WIDEST_DEVIATION)).ceil();
        let own = match self.step {
            Step::Blur(deviation) => blur(deviation),
            Step::Shadow { deviation, offset, .. } => blur(deviation) + shift(offset, transform).abs().ceil(),
            Step::Offset(offset) => shift(offset, transform).abs().ceil(),
            Step::Extreme { radius, .. } => spread(radius, transform, WIDEST_EXTREME).round(),
            _ => DVec2::ZERO,
        };
        own + self.inputs.iter().map(|input| input.reach(transform)).fold(DVec2::ZERO, DVec2::max)
    }

    pub fn steps(&self) -> usize {
        1 + self.inputs.iter().map(Filter::steps).sum::<usize>()
    }

    /// Whether it gives colour where there is no shape.
    pub fn floods(&self) -> bool {
        match self.step {
            Step::Paint(_) => true,
            Step::Matrix([.., constant]) | Step::Arithmetic(constant) if constant.w > 0.0 => true,
            _ => self.inputs.iter().any(Filter::floods),
        }
    }

    pub fn apply(&self, subject: &mut Subject<'_>) -> Result<Image> {
        let mut inputs = [subject.shape.clone(), subject.shape.clone()];
        for (image, filter) in inputs.iter_mut().zip(&self.inputs) {
            *image = fragloom_base::deeper(|| filter.apply(subject))?;
        }
        let ([input, other], transform) = (inputs, subject.transform);
        let (size, format) = (input.size(), subject.shape.format().working());
        let image = |label, colour| Image::formula(label, size, format, colour);
        let blurred = |deviation| {
            let sigma =
                spread(deviation, transform, WIDEST_DEVIATION).map(|sigma| if sigma < 0.1 { 0.0 } else { sigma });
            let radius = (DEVIATIONS_OF_REACH * sigma).ceil();
            image(
                "blur",
                Gaussian { radius, sigma, outside: BORDERED, enlarge: CLAMPED, fast: subject.fast }.apply(&input, size),
            )
        };
        let moved = |image: &Image, offset| {
            let by = shift(offset, transform) * DVec2::new(-1.0, 1.0) / size.as_dvec2();
            image.sample(affine(Expr::Coord, DVec2::ONE, by), BORDERED)
        };
        let (under, over) = (Expr::Pixel(input.clone()), Expr::Pixel(other));
        Ok(match self.step {
            Step::Source => input,
            Step::Paint(ref paint) => (subject.flood)(paint)?,
            Step::Blur(deviation) => blurred(deviation),
            Step::Shadow { deviation, offset, colour, alone } => {
                let shadow = GLSL.call("filter_shadow", 4, [moved(&blurred(deviation), offset), colour.into()]);
                image("shadow", if alone { shadow } else { context::blend("over", shadow, under) })
            }
            Step::Offset(offset) => image("offset", moved(&input, offset)),
            Step::Extreme { radius, sign } => {
                let radius = spread(radius, transform, WIDEST_EXTREME).round();
                (0..2).fold(input, |input, axis| {
                    let reach = (DVec2::AXES[axis] / size.as_dvec2()).extend(radius[axis]).extend(sign);
                    let sampler = input.sampler(Sampling { filter: Interpolation::Nearest, ..BORDERED });
                    let cost = 45 * (2 * radius[axis] as u32 + 1);
                    image("extreme", GLSL.call("filter_extreme", cost, [sampler, Expr::Coord, reach.into()]))
                })
            }
            Step::Matrix(rows) => {
                let arguments: Vec<_> = [under].into_iter().chain(rows.map(Expr::from)).collect();
                image("color_matrix", GLSL.call("filter_matrix", 40, arguments))
            }
            Step::Arithmetic(weights) => {
                image("blend", GLSL.call("filter_arithmetic", 30, [under, over, weights.into()]))
            }
            Step::Blend(mode) => {
                image("blend", blend::GLSL.call("mode_blend", 60, [Expr::literal(mode.0), under, over]))
            }
        })
    }
}
