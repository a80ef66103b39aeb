//! AVIF and HEIC. ffmpeg decodes their tiles, but before version 8 it reads too little of the file to put them together.

mod items;

use std::io::Write;

use image::{DynamicImage, ImageBuffer};

use super::read::Cause;
use super::{Credit, Photo, Picture, Pixels, Profile};
use crate::Space;
use crate::boxes::Bytes;
use crate::ffmpeg::Call;
use items::Items;

const BRANDS: [&[u8]; 5] = [b"mif1", b"avif", b"avis", b"heic", b"heix"];
const ALPHA: [&[u8]; 2] = [b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha\0", b"urn:mpeg:hevc:2015:auxid:1\0"];
const DAMAGED: &str = "it is cut short, or is not a whole AVIF or HEIC";
const START_CODE: [u8; 4] = [0, 0, 0, 1];
const TEMPORAL_DELIMITER: [u8; 2] = [0x12, 0];

/// The tiles of one picture, row by row. Those at the edges may reach beyond it.
struct Grid {
    tiles: Vec<usize>,
    shape: [u32; 2],
    tile_size: [u32; 2],
    size: [u32; 2],
}

pub fn begins(bytes: &[u8]) -> bool {
    let first = Bytes(bytes).boxes().next().filter(|(kind, _)| *kind == b"ftyp");
    first.is_some_and(|(_, brands)| brands.0.chunks(4).any(|brand| BRANDS.contains(&brand)))
}

pub fn decode(bytes: &[u8], context: &str) -> Result<Photo, Cause> {
    let items = Items::of(bytes).ok_or(DAMAGED)?;
    let primary = items.primary().ok_or(DAMAGED)?;
    let about = |kind| items.references(kind).filter(|(_, to)| to.contains(&primary)).map(|(from, _)| from);
    let mut image = picture(&items, primary, context)?;

    let is_alpha = |item: &usize| {
        items
            .property(*item, "auxC")
            .and_then(|it| it.after(4))
            .is_some_and(|it| ALPHA.iter().any(|urn| it.0.starts_with(urn)))
    };
    if let Some(alpha) = about("auxl").find(is_alpha) {
        let alpha = picture(&items, alpha, context)?.into_rgba16();
        let mut whole = image.to_rgba16();
        (alpha.dimensions() == whole.dimensions()).then_some(()).ok_or("its alpha is of another size")?;
        whole.pixels_mut().zip(alpha.pixels()).for_each(|(pixel, alpha)| pixel[3] = alpha[1]);
        image = if image.as_rgba8().is_some() { DynamicImage::from(whole).into_rgba8().into() } else { whole.into() };
    }
    let mut photo = Photo::of(items.properties(primary).into_iter().fold(image, transformed));
    if items.references("prem").any(|(from, _)| from == primary) {
        photo.picture.make_straight();
    }

    let described =
        |kind: &[u8]| about("cdsc").find(|item| items.kind(*item) == Some(kind)).and_then(|item| items.data(item));
    // EXIF starts with the number of bytes before its header.
    let exif = described(b"Exif").and_then(|data| Some(data.get(Bytes(&data).number(4)? + 4..)?.to_vec()));
    let icc = colour(&items, primary, &[b"prof", b"rICC"]).map(|icc| Profile::Icc(icc.0.to_vec()));
    let codes =
        || colour(&items, primary, &[b"nclx"]).and_then(|mut it| Some(Space::of_codes(it.number(2)?, it.number(2)?)));
    Ok(Photo {
        credit: Credit::new(exif, described(b"mime")),
        profile: icc.or_else(|| codes().map(Profile::Tagged)),
        ..photo
    })
}

/// A `colr` property of one of these types, which the item or else its first tile has.
fn colour<'a>(items: &Items<'a>, item: usize, types: &[&[u8; 4]]) -> Option<Bytes<'a>> {
    let owners = [item].into_iter().chain(Grid::of(items, item).map(|grid| grid.tiles[0]));
    let mut all = owners.flat_map(|owner| items.properties(owner)).filter(|(kind, _)| *kind == b"colr");
    all.find(|(_, contents)| types.iter().any(|kind| contents.0.starts_with(*kind)))?.1.after(4)
}

fn transformed(image: DynamicImage, (kind, contents): (&[u8], Bytes)) -> DynamicImage {
    match (kind, contents.0.first().map(|first| first & 3)) {
        (b"irot", Some(1)) => image.rotate270(),
        (b"irot", Some(2)) => image.rotate180(),
        (b"irot", Some(3)) => image.rotate90(),
        (b"imir", Some(0)) => image.flipv(),
        (b"imir", Some(1)) => image.fliph(),
        (b"clap", _) => match contents.aperture([image.width(), image.height()]) {
            Some([left, top, width, height]) => image.crop_imm(left, top, width, height),
            None => image,
        },
        _ => image,
    }
}

fn picture(items: &Items, item: usize, context: &str) -> Result<DynamicImage, Cause> {
    let grid = Grid::of(items, item).ok_or(DAMAGED)?;
    let Grid { shape: [columns, rows], tile_size: [tile_width, tile_height], size: [width, height], .. } = grid;
    Picture::check_size(columns.saturating_mul(tile_width), rows.saturating_mul(tile_height))?;
    Picture::check_size(width, height)?;
    let (format, is_deep) = match items.kind(grid.tiles[0]).ok_or(DAMAGED)? {
        b"hvc1" => ("hevc", items.property(grid.tiles[0], "hvcC").and_then(|it| it.0.get(17)).ok_or(DAMAGED)? & 7 > 0),
        b"av01" => ("obu", items.property(grid.tiles[0], "av1C").and_then(|it| it.0.get(2)).ok_or(DAMAGED)? & 0x40 > 0),
        other => return Err(format!("it is coded as `{}`, and not as HEVC or AV1", other.escape_ascii()).into()),
    };
    let mut file = tempfile::NamedTempFile::new()?;
    grid.tiles.iter().try_for_each(|tile| Ok::<_, Cause>(file.write_all(&bitstream(items, *tile).ok_or(DAMAGED)?)?))?;

    let coding = colour(items, item, &[b"nclx"]).and_then(coding).unwrap_or_default();
    let scale = format!("scale={tile_width}:{tile_height}:flags=bicubic+accurate_rnd+full_chroma_int{coding}");
    // `tile` garbles 16-bit pixels unless they are in planes.
    let [planar, packed] = if is_deep { ["gbrp16", "rgba64"] } else { ["gbrp", "rgba"] };
    let filters = format!("{scale},format={planar},tile={columns}x{rows},crop={width}:{height}:0:0,format={packed}");
    let call =
        Call::ffmpeg(context.to_owned()).args(["-xerror", "-noautorotate", "-f", format, "-i"]).file(file.path());
    let bytes = call.args(["-vf", &filters, "-frames:v", "1", "-f", "rawvideo", "pipe:1"]).output()?;
    let image = match if is_deep { Pixels::U16(bytemuck::pod_collect_to_vec(&bytes)) } else { Pixels::U8(bytes) } {
        Pixels::U8(values) => ImageBuffer::from_raw(width, height, values).map(DynamicImage::ImageRgba8),
        Pixels::U16(values) => ImageBuffer::from_raw(width, height, values).map(DynamicImage::ImageRgba16),
        Pixels::F32(_) => None,
    };
    Ok(image.ok_or(DAMAGED)?)
}

/// What `nclx` says of the matrix and the range, for ffmpeg's scaler. It overrules the tiles' own tags.
fn coding(nclx: Bytes) -> Option<String> {
    let mut rest = nclx.after(4)?;
    let matrix = match rest.number(2)? {
        1 => "bt709",
        5 | 6 => "bt601",
        9 => "bt2020",
        _ => "auto",
    };
    Some(format!(":in_color_matrix={matrix}:in_range={}", if rest.number(1)? & 0x80 > 0 { "pc" } else { "tv" }))
}

/// A tile as one frame of a bare stream.
fn bitstream(items: &Items, tile: usize) -> Option<Vec<u8>> {
    let data = items.data(tile)?;
    let Some(settings) = items.property(tile, "hvcC") else { return Some([&TEMPORAL_DELIMITER[..], &data].concat()) };
    let (mut settings, mut units) = (settings.after(21)?, Vec::new());
    let length_bytes = (settings.number(1)? & 3) + 1;
    for _ in 0..settings.number(1)? {
        for _ in 0..settings.take(1).and_then(|_| settings.number(2))? {
            units.push(settings.number(2).and_then(|length| settings.take(length))?);
        }
    }
    let mut slices = Bytes(&data);
    while !slices.0.is_empty() {
        units.push(slices.number(length_bytes).and_then(|length| slices.take(length))?);
    }
    Some(units.into_iter().flat_map(|unit| [&START_CODE[..], unit]).collect::<Vec<_>>().concat())
}

impl Grid {
    /// A picture in one piece is a grid of one.
    fn of(items: &Items, item: usize) -> Option<Self> {
        let size_of = |item| {
            let mut rest = items.property(item, "ispe")?.after(4)?;
            Some([rest.number(4)? as u32, rest.number(4)? as u32])
        };
        let size = size_of(item)?;
        if items.kind(item)? != b"grid" {
            return Some(Self { tiles: vec![item], shape: [1; 2], tile_size: size, size });
        }
        let (layout, (_, tiles)) = (items.data(item)?, items.references("dimg").find(|(from, _)| *from == item)?);
        let shape = [layout.get(3)?, layout.get(2)?].map(|last| u32::from(*last) + 1);
        (tiles.len() as u32 == shape[0] * shape[1]).then_some(Self {
            tile_size: size_of(*tiles.first()?)?,
            tiles,
            shape,
            size,
        })
    }
}
