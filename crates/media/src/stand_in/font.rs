//! The font atlas: 16 by 16 cells, each with a glyph's coverage, its signed distance and that distance's gradient.

use glam::{Vec2, vec2};
use ttf_parser::{Face, OutlineBuilder};

use super::grid;

const CELL: usize = 64;
/// Measured on the site's atlas, in pixels, since shaders crop and space letters by them.
const BASELINE: f32 = 49.6;
const PIXELS_PER_EM: f32 = 50.0;
const EXTRA_WEIGHT: f32 = 0.5;
const SYMBOL_BOX: Vec2 = vec2(50.0, 40.0);
const LINES_PER_CURVE: usize = 4;

/// Cells 0 to 31, with spaces between. Those that the font lacks are put together from several glyphs.
const SYMBOLS: &str = "❙◀◀ ◀◀ ◀ ● ■ ▶ ▮▮ ▶▶ ▶▶❙ ♩ ♪ ♫ ♬ ♭ ♮ ♯ ← ↑ → ↓ ↔ ↕ ↖ ↗ ↘ ↙ ↺ ↻ ★ ☻ ▶▪ ((▶";
/// Cells 128 to 159.
const GREEK_AND_MATHS: &str = "αβγδεθλμξπρστφψωΓΔΘΛΠΣΦΨΩ∞ƒ∘∫∂∇√";

type Line = [Vec2; 2];

pub(super) fn atlas(size: usize) -> Vec<u8> {
    let face = Face::parse(dejavu::sans_mono::regular(), 0).expect("the embedded font is valid");
    let cells: Vec<_> = (0..=u8::MAX).map(|code| draw(&outline(&face, code))).collect();
    grid(size, size, |x, y| cells[y / CELL * 16 + x / CELL][y % CELL * CELL + x % CELL]).into_flattened()
}

/// In the cell's pixels, from its top left.
fn outline(face: &Face, code: u8) -> Vec<Line> {
    let text = match code {
        0..32 => SYMBOLS.split(' ').skip(usize::from(code)).take(1).collect(),
        127 | 173 => String::new(),
        128..160 => GREEK_AND_MATHS.chars().skip(usize::from(code - 128)).take(1).collect(),
        _ => char::from(code).to_string(),
    };
    let mut pen = Pen::default();
    for glyph in text.chars().filter_map(|character| face.glyph_index(character)) {
        face.outline_glyph(glyph, &mut pen);
        pen.advance += f32::from(face.glyph_hor_advance(glyph).unwrap_or(0));
    }
    let middle = Vec2::splat(CELL as f32 / 2.0);
    let (anchor, scale, place) = if code < 32 {
        let points = || pen.lines.iter().map(|[start, _]| *start);
        let (low, high) = (points().fold(Vec2::MAX, Vec2::min), points().fold(Vec2::MIN, Vec2::max));
        let fit = SYMBOL_BOX / (high - low);
        let scale = if text.chars().count() > 1 { fit } else { Vec2::splat(fit.min_element()) };
        ((low + high) / 2.0, scale, middle)
    } else {
        let scale = Vec2::splat(PIXELS_PER_EM / f32::from(face.units_per_em()));
        (vec2(pen.advance / 2.0, 0.0), scale, middle.with_y(BASELINE))
    };
    pen.lines.iter().map(|line| line.map(|point| (point - anchor) * scale + place)).collect()
}

/// Collects outlines as straight lines, with y running down.
#[derive(Default)]
struct Pen {
    lines: Vec<Line>,
    start: Vec2,
    position: Vec2,
    advance: f32,
}

impl Pen {
    fn point(&self, x: f32, y: f32) -> Vec2 {
        vec2(x + self.advance, -y)
    }

    fn draw_to(&mut self, end: Vec2) {
        if end != self.position {
            self.lines.push([self.position, end]);
        }
        self.position = end;
    }

    fn bezier<const N: usize>(&mut self, controls: [Vec2; N]) {
        for step in 1..=LINES_PER_CURVE {
            let mut points = controls;
            for index in (1..N).rev().flat_map(|count| 0..count) {
                points[index] = points[index].lerp(points[index + 1], step as f32 / LINES_PER_CURVE as f32);
            }
            self.draw_to(points[0]);
        }
    }
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.start = self.point(x, y);
        self.position = self.start;
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.draw_to(self.point(x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.bezier([self.position, self.point(x1, y1), self.point(x, y)]);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.bezier([self.position, self.point(x1, y1), self.point(x2, y2), self.point(x, y)]);
    }

    fn close(&mut self) {
        self.draw_to(self.start);
    }
}

fn draw(lines: &[Line]) -> Vec<[u8; 4]> {
    if lines.is_empty() {
        return vec![[0, 127, 127, 255]; CELL * CELL];
    }
    let (nearest, crossings) = (Nearest::to(lines), Vec::from_iter((0..CELL).map(|y| crossings(lines, y))));
    grid(CELL, CELL, |x, y| {
        let winding: i32 = crossings[y].iter().filter(|(at, _)| *at < x as f32 + 0.5).map(|(_, turn)| turn).sum();
        let sign = if winding == 0 { 1.0 } else { -1.0 };
        let away = nearest.pixels[y * CELL + x].1;
        let (distance, gradient) = (away.length() * sign - EXTRA_WEIGHT, away.normalize_or_zero() * sign);
        [0.5 - distance, 0.5 + gradient.x / 2.0, 0.5 + gradient.y / 2.0, 0.5 + distance / CELL as f32]
            .map(|value| (value * 255.0 + 0.49) as u8)
    })
}

/// Where the outline crosses the middle of a row, and which way.
fn crossings(lines: &[Line], row: usize) -> Vec<(f32, i32)> {
    let y = row as f32 + 0.5;
    let crossing =
        |[from, to]: &Line| (from.lerp(*to, (y - from.y) / (to.y - from.y)).x, if to.y > y { 1 } else { -1 });
    lines.iter().filter(|[from, to]| (from.y > y) != (to.y > y)).map(crossing).collect()
}

/// For each pixel, the nearest line and the vector from it.
struct Nearest<'a> {
    lines: &'a [Line],
    pixels: Vec<(usize, Vec2)>,
}

impl<'a> Nearest<'a> {
    /// Marks the pixels under each line, then lets neighbours pass lines on in a sweep down and a sweep up. That is
    /// many times faster than trying every line at every pixel.
    fn to(lines: &'a [Line]) -> Self {
        let mut nearest = Self { lines, pixels: vec![(usize::MAX, Vec2::splat(1e6)); CELL * CELL] };
        for (line, [from, to]) in lines.iter().enumerate() {
            let range = |low: f32, high: f32| (low - 1.0) as usize..((high + 2.0) as usize).min(CELL);
            let (low, high) = (from.min(*to), from.max(*to));
            for y in range(low.y, high.y) {
                range(low.x, high.x).for_each(|x| nearest.offer(x, y, line));
            }
        }
        for (y, before) in (1..CELL).map(|y| (y, y - 1)).chain((1..CELL).rev().map(|y| (y - 1, y))) {
            for x in 1..CELL {
                nearest.pass_on([x, before], x, y);
                nearest.pass_on([x - 1, y], x, y);
            }
            nearest.pass_on([0, before], 0, y);
            (1..CELL).rev().for_each(|x| nearest.pass_on([x, y], x - 1, y));
        }
        nearest
    }

    fn pass_on(&mut self, from: [usize; 2], x: usize, y: usize) {
        let line = self.pixels[from[1] * CELL + from[0]].0;
        if line != self.pixels[y * CELL + x].0 && line != usize::MAX {
            self.offer(x, y, line);
        }
    }

    fn offer(&mut self, x: usize, y: usize, line: usize) {
        let [from, to] = self.lines[line];
        let (point, along) = (vec2(x as f32 + 0.5, y as f32 + 0.5) - from, to - from);
        let away = point - along * (point.dot(along) / along.length_squared()).clamp(0.0, 1.0);
        let pixel = &mut self.pixels[y * CELL + x];
        if away.length_squared() < pixel.1.length_squared() {
            *pixel = (line, away);
        }
    }
}
