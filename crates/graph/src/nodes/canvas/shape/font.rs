//! The machine's fonts, and text as an outline. Nothing is read until some text is drawn or measured.

use std::sync::{LazyLock, Mutex, PoisonError};

use fontdb::{Database, Family, ID, Query, Stretch, Style, Weight};
use fragloom_base::{Diagnostic, Result};
use kurbo::{Affine, BezPath, Point, Rect};
use rustc_hash::FxHashMap;
use ttf_parser::{Face, GlyphId, OutlineBuilder};

/// At these sizes Flitter fits glyphs to pixels: advances and places are whole numbers.
const FITTED_SIZES: std::ops::RangeInclusive<f64> = 6.0..=256.0;
const MAX_CHARACTERS: usize = 100_000;
/// The lean that stands in for an italic face.
const SLANT: f64 = 0.2;

/// Always there, as it is embedded.
const FALLBACK: &str = "DejaVu Sans";
const SERIF: &str = "DejaVu Serif";
const MONOSPACE: &str = "DejaVu Sans Mono";
/// What stands in for a family that is not installed: first those with the same widths, then one of the same kind.
const STAND_INS: [(&str, &[&str]); 9] = [
    ("Helvetica", &["Nimbus Sans", "TeX Gyre Heros", FALLBACK]),
    ("Arial", &["Liberation Sans", "Arimo", FALLBACK]),
    ("Times", &["Nimbus Roman", "TeX Gyre Termes", SERIF]),
    ("Times New Roman", &["Liberation Serif", "Tinos", SERIF]),
    ("Courier", &["Nimbus Mono PS", "TeX Gyre Cursor", MONOSPACE]),
    ("Courier New", &["Liberation Mono", "Cousine", MONOSPACE]),
    ("sans-serif", &[FALLBACK]),
    ("serif", &[SERIF, "Times New Roman", "Times", "Liberation Serif", "Noto Serif"]),
    ("monospace", &[MONOSPACE]),
];

static SYSTEM: LazyLock<Library> = LazyLock::new(|| {
    let mut database = Database::new();
    database.load_system_fonts();
    Library::new(database)
});

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FontStyle {
    pub family: String,
    pub weight: Weight,
    pub width: Stretch,
    pub slant: Style,
}

impl Default for FontStyle {
    fn default() -> Self {
        Self { family: "Helvetica".into(), weight: Weight::NORMAL, width: Stretch::Normal, slant: Style::Normal }
    }
}

struct Library {
    database: Database,
    /// Each face is read once, and stays for as long as the program runs.
    faces: Mutex<FxHashMap<ID, Option<&'static Face<'static>>>>,
}

#[derive(Clone, Copy)]
pub struct Typeface {
    face: &'static Face<'static>,
    leans: bool,
    /// Neither the family nor one like it is installed.
    pub is_substitute: bool,
}

impl Library {
    fn new(mut database: Database) -> Self {
        let embedded = [
            (FALLBACK, dejavu::sans::regular()),
            (FALLBACK, dejavu::sans::bold()),
            (MONOSPACE, dejavu::sans_mono::regular()),
        ];
        let is_installed = |family| database.faces().flat_map(|face| &face.families).any(|(name, _)| name == family);
        let missing: Vec<_> = embedded.into_iter().filter(|(family, _)| !is_installed(*family)).collect();
        for (_, bytes) in missing {
            database.load_font_source(fontdb::Source::Binary(std::sync::Arc::new(bytes)));
        }
        Self { database, faces: Mutex::default() }
    }

    fn find(&self, style: &FontStyle) -> Typeface {
        let stand_ins = STAND_INS.iter().filter(|(name, _)| name.eq_ignore_ascii_case(&style.family));
        let mut wanted = [style.family.as_str()].into_iter().chain(stand_ins.flat_map(|(_, names)| *names).copied());
        let found = wanted.find_map(|family| self.face(family, style));
        let face = found.or_else(|| self.face(FALLBACK, style)).unwrap_or_else(|| {
            static LAST_RESORT: LazyLock<Face<'static>> =
                LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("the embedded font is valid"));
            &LAST_RESORT
        });
        let leans = style.slant != Style::Normal && !face.is_italic() && !face.is_oblique();
        Typeface { face, leans, is_substitute: found.is_none() }
    }

    fn face(&self, family: &str, style: &FontStyle) -> Option<&'static Face<'static>> {
        let mut names = self.database.faces().flat_map(|face| &face.families);
        let (name, _) = names.find(|(name, _)| name.eq_ignore_ascii_case(family))?;
        let query =
            Query { families: &[Family::Name(name)], weight: style.weight, stretch: style.width, style: style.slant };
        let id = self.database.query(&query)?;
        let read = || {
            let (bytes, index) = self.database.with_face_data(id, |bytes, index| (bytes.to_vec(), index))?;
            Some(&*Box::leak(Box::new(Face::parse(bytes.leak(), index).ok()?)))
        };
        *self.faces.lock().unwrap_or_else(PoisonError::into_inner).entry(id).or_insert_with(read)
    }
}

impl Typeface {
    pub fn find(style: &FontStyle) -> Self {
        SYSTEM.find(style)
    }

    /// Each glyph of `text`, and how far it moves the pen.
    fn glyphs(self, text: &str, size: f64) -> impl Iterator<Item = (GlyphId, f64)> {
        text.chars().map(move |character| {
            let glyph = self.face.glyph_index(character).unwrap_or_default();
            let advance = f64::from(self.face.glyph_hor_advance(glyph).unwrap_or(0)) * self.unit(size);
            (glyph, if FITTED_SIZES.contains(&size) { advance.round() } else { advance })
        })
    }

    fn unit(self, size: f64) -> f64 {
        size / f64::from(self.face.units_per_em())
    }

    pub fn width(self, text: &str, size: f64) -> f64 {
        self.glyphs(text, size).fold(0.0, |width, (_, advance)| width + advance)
    }

    /// The text's outline, with the start of its baseline at `point`, or if `centred`, the middle of its ink.
    ///
    /// `transform` is what it will be drawn with. Where that keeps it level, the baseline lies between two rows.
    pub fn outline(self, text: &str, size: f64, point: Point, centred: bool, transform: Affine) -> Result<BezPath> {
        if text.chars().count() > MAX_CHARACTERS {
            return Err(Diagnostic::error(format!(
                "this text is longer than the limit of {MAX_CHARACTERS} characters"
            )));
        }
        let (unit, lean) = (self.unit(size), if self.leans { SLANT } else { 0.0 });
        let mut pen = Pen { path: BezPath::new(), transform: Affine::new([unit, 0.0, lean * unit, -unit, 0.0, 0.0]) };
        for (glyph, advance) in self.glyphs(text, size) {
            self.face.outline_glyph(glyph, &mut pen);
            pen.transform = pen.transform.then_translate((advance, 0.0).into());
        }
        let ink: Rect = pen.path.control_box();
        let ink = if FITTED_SIZES.contains(&size) { ink.expand() } else { ink };
        let mut origin = if centred { point - ink.center().to_vec2() } else { point };
        let [_, skew_y, skew_x, scale, ..] = transform.as_coeffs();
        if (skew_x, skew_y) == (0.0, 0.0) && transform.determinant() != 0.0 && size * scale.abs() <= *FITTED_SIZES.end()
        {
            origin = transform.inverse() * (transform * origin + (0.5, 0.5)).floor();
        }
        pen.path.apply_affine(Affine::translate(origin.to_vec2()));
        Ok(pen.path)
    }
}

struct Pen {
    path: BezPath,
    transform: Affine,
}

impl Pen {
    fn place(&self, x: f32, y: f32) -> Point {
        self.transform * Point::new(x.into(), y.into())
    }
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.place(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.place(x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.place(x1, y1), self.place(x, y));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.curve_to(self.place(x1, y1), self.place(x2, y2), self.place(x, y));
    }

    fn close(&mut self) {
        self.path.close_path();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_machine_without_fonts_has_text_of_the_widths_that_flitter_measures() {
        let library = Library::new(Database::new());
        let plain = library.find(&FontStyle::default());
        assert!(!plain.is_substitute);
        assert_eq!([10.0, 20.0, 100.0].map(|size| plain.width("Hello AVA", size)), [50.0, 99.0, 490.0]);
        assert!((plain.width("Hello AVA", 300.0) - 1471.4355).abs() < 1e-3);

        let named = |family: &str| library.find(&FontStyle { family: family.into(), ..FontStyle::default() });
        assert_eq!(named("courier").width("iiii", 20.0), named("Monospace").width("WWWW", 20.0));
        assert!(named("No Such Font").is_substitute);
        assert!(library.find(&FontStyle { weight: Weight::BOLD, ..FontStyle::default() }).face.is_bold());
    }
}
