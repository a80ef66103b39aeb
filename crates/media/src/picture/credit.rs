//! Who made a photograph, how, and at what size it prints. Only what stays true of a filtered picture is kept.

use std::io::Cursor;

use exif::experimental::Writer;
use exif::{Context, Field, In, Rational, Tag, Value};

use super::PictureFormat;

/// Of a picture's own tags, those that are not about how its pixels are stored.
const OF_THE_WORK: [Tag; 7] =
    [Tag::ImageDescription, Tag::Make, Tag::Model, Tag::Software, Tag::DateTime, Tag::Artist, Tag::Copyright];
/// Windows's rating, title, comment, author, keywords and subject.
const OF_WINDOWS: [u16; 6] = [0x4746, 0x9c9b, 0x9c9c, 0x9c9d, 0x9c9e, 0x9c9f];
/// Of the camera's tags, those that no longer hold. A maker's note may also have the unfiltered picture in it.
const STALE: [Tag; 5] = [Tag::MakerNote, Tag::PixelXDimension, Tag::PixelYDimension, Tag::ColorSpace, Tag::Gamma];
/// PNG's keywords for what EXIF has too.
const KEYWORDS: [(&str, Tag); 3] =
    [("Author", Tag::Artist), ("Copyright", Tag::Copyright), ("Description", Tag::ImageDescription)];
/// XMP with one of these holds the unfiltered picture, or tells of data that follows it in the file.
const XMP_OF_PIXELS: [&str; 6] =
    ["xmpGImg:image", "xapGImg:image", "GImage:Data", "GDepth:Data", "Container:Directory", "MicroVideo"];
pub(super) const XMP_KEYWORD: &str = "XML:com.adobe.xmp";
pub(super) const INCHES_A_METRE: f64 = 1.0 / 0.0254;
/// What one segment of a JPEG holds, besides its name.
const MAX_JPEG_SEGMENT: usize = 65_500;

#[derive(Clone, Debug, Default)]
pub struct Credit {
    fields: Vec<Field>,
    pub(super) xmp: Option<String>,
    /// A Photoshop resource.
    pub(super) iptc: Option<Vec<u8>>,
    /// A PNG's, each after its keyword.
    pub(super) texts: Vec<(String, String)>,
    pub(super) dots_an_inch: Option<[f64; 2]>,
    has_dropped_xmp: bool,
}

impl Credit {
    pub(super) fn new(exif: Option<Vec<u8>>, xmp: Option<Vec<u8>>) -> Self {
        let read = |bytes: Vec<u8>| {
            let bytes = bytes.strip_prefix(b"Exif\0\0").map(<[u8]>::to_vec).unwrap_or(bytes);
            let exif = exif::Reader::new().continue_on_error(true).read_raw(bytes);
            exif.or_else(|error| error.distill_partial_result(drop)).ok()
        };
        let (exif, xmp) = (exif.and_then(read), xmp.and_then(|bytes| String::from_utf8(bytes).ok()));
        let has_dropped_xmp = xmp.as_ref().is_some_and(|xmp| XMP_OF_PIXELS.iter().any(|sign| xmp.contains(sign)));
        Self {
            fields: exif.iter().flat_map(exif::Exif::fields).filter(|field| holds_on(field)).cloned().collect(),
            xmp: xmp.filter(|_| !has_dropped_xmp).map(upright),
            dots_an_inch: exif.as_ref().and_then(resolution),
            has_dropped_xmp,
            ..Self::default()
        }
    }

    pub(super) fn add_from_png(&mut self, info: &png::Info) {
        let plain = info.uncompressed_latin1_text.iter().map(|chunk| (&chunk.keyword, Some(chunk.text.clone())));
        let packed = info.compressed_latin1_text.iter().map(|chunk| (&chunk.keyword, chunk.get_text().ok()));
        let wide = info.utf8_text.iter().map(|chunk| (&chunk.keyword, chunk.get_text().ok()));
        // ImageMagick keeps whole profiles, thumbnails and all, as text.
        let texts =
            plain.chain(packed).chain(wide).filter(|(key, _)| *key != XMP_KEYWORD && !key.starts_with("Raw profile"));
        self.texts = texts.filter_map(|(keyword, text)| Some((keyword.clone(), text?))).collect();
        for (keyword, tag) in KEYWORDS {
            let text = self
                .texts
                .iter()
                .find(|(own, _)| own == keyword)
                .filter(|_| self.fields.iter().all(|it| it.tag != tag));
            self.fields.extend(text.map(|(_, text)| field(tag, Value::Ascii(vec![text.clone().into_bytes()]))));
        }
        let dots = info.pixel_dims.filter(|dots| dots.unit == png::Unit::Meter);
        self.dots_an_inch =
            dots.map(|it| [it.xppu, it.yppu].map(|dots| f64::from(dots) / INCHES_A_METRE)).or(self.dots_an_inch);
    }

    /// With the resolution.
    pub(super) fn fields(&self) -> Vec<Field> {
        let rational = |dots: f64| Value::Rational(vec![Rational { num: (dots * 10.0).round() as u32, denom: 10 }]);
        let resolution = self.dots_an_inch.into_iter().flat_map(|[x, y]| {
            [
                (Tag::XResolution, rational(x)),
                (Tag::YResolution, rational(y)),
                (Tag::ResolutionUnit, Value::Short(vec![2])),
            ]
        });
        self.fields.iter().cloned().chain(resolution.map(|(tag, value)| field(tag, value))).collect()
    }

    /// None if it has nothing but a resolution to say.
    pub(super) fn exif(&self) -> Option<Vec<u8>> {
        (!self.fields.is_empty()).then(|| written(&self.fields(), &[]).ok())?
    }

    /// Those parts that one segment can hold.
    pub(super) fn for_jpeg(&self) -> [Option<Vec<u8>>; 3] {
        let parts = [self.exif(), self.xmp.clone().map(String::into_bytes), self.iptc.clone()];
        parts.map(|part| part.filter(|bytes| bytes.len() <= MAX_JPEG_SEGMENT))
    }

    /// The names of what a file of this format is written without.
    pub fn left_out_of(&self, format: PictureFormat) -> Vec<&'static str> {
        use image::ImageFormat::{Jpeg, Png, Tiff, WebP};
        let [exif, xmp, iptc] = match format.0 {
            Jpeg => self.for_jpeg().map(|part| part.is_some()),
            Png | Tiff | WebP => [true, true, false],
            _ => [false; 3],
        };
        let is_shared = |keyword: &str| KEYWORDS.iter().any(|(own, _)| *own == keyword) || keyword.starts_with("date:");
        let parts = [
            ("EXIF", !self.fields.is_empty() && !exif),
            ("XMP", self.has_dropped_xmp || self.xmp.is_some() && !xmp),
            ("IPTC", self.iptc.is_some() && !iptc),
            ("text", format.0 != Png && self.texts.iter().any(|(keyword, _)| !is_shared(keyword))),
        ];
        parts.into_iter().filter(|(_, is_lost)| *is_lost).map(|(name, _)| name).collect()
    }
}

pub(super) fn field(tag: Tag, value: Value) -> Field {
    Field { tag, ifd_num: In::PRIMARY, value }
}

/// As a TIFF file, in this machine's byte order. With no strips of pixels, that is EXIF.
pub(super) fn written(fields: &[Field], strips: &[&[u8]]) -> Result<Vec<u8>, exif::Error> {
    let (mut writer, mut file) = (Writer::new(), Cursor::new(Vec::new()));
    fields.iter().for_each(|field| writer.push_field(field));
    if !strips.is_empty() {
        writer.set_strips(strips, In::PRIMARY);
    }
    writer.write(&mut file, cfg!(target_endian = "little")).map(|()| file.into_inner())
}

/// The thumbnail's fields are left behind with it.
fn holds_on(field: &Field) -> bool {
    let is_kept = match field.tag.context() {
        Context::Tiff => OF_THE_WORK.contains(&field.tag) || OF_WINDOWS.contains(&field.tag.number()),
        Context::Exif => !STALE.contains(&field.tag),
        other => other == Context::Gps,
    };
    is_kept && field.ifd_num == In::PRIMARY && !matches!(field.value, Value::Unknown(..))
}

fn resolution(exif: &exif::Exif) -> Option<[f64; 2]> {
    let value = |tag| exif.get_field(tag, In::PRIMARY).map(|field| &field.value);
    let scale = match value(Tag::ResolutionUnit).and_then(|unit| unit.get_uint(0)) {
        None | Some(2) => 1.0,
        Some(3) => 2.54,
        Some(_) => return None,
    };
    let dots = |tag| if let Value::Rational(dots) = value(tag)? { Some(dots.first()?.to_f64() * scale) } else { None };
    Some([dots(Tag::XResolution)?, dots(Tag::YResolution)?]).filter(|dots| dots.iter().all(|it| it.is_normal()))
}

/// The pixels have been turned already.
fn upright(xmp: String) -> String {
    let starts = ["tiff:Orientation=\"", "tiff:Orientation='", "<tiff:Orientation>"];
    let turns = starts.into_iter().flat_map(|start| (2..=8).map(move |turn| (start, turn)));
    turns.fold(xmp, |xmp, (start, turn)| xmp.replace(&format!("{start}{turn}"), &format!("{start}1")))
}
