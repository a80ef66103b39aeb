//! A colour look-up table.

use std::rc::Rc;

use fragloom_base::Result;
use fragloom_graph::{
    BORDERED, COLOUR, Expr, Image, Library, NEAREST, decode_in_range, encode_in_range, library, premultiply,
    unpremultiply,
};
use fragloom_media::{Lut, Table};
use fragloom_plan::{Format, TextureKind, TextureShape};
use glam::{UVec2, Vec3};

use crate::build::common::{COMPOSITING, PICTURE};
use crate::build::{Attribute, Context, Kind, NodeKind};

static GLSL: Library = library!("lut.glsl", COLOUR);

/// Curves can be longer than a texture is wide, so they are folded into rows of this many entries.
const CURVE_ROW: usize = 1024;

const FILENAME: Attribute = Attribute::new("filename", Kind::Text, "A `.cube` file or a Hald picture");
const SPACE: Attribute = Attribute::new(
    "space",
    Kind::Choice(&["srgb", "linear"]),
    "What the table takes and gives: encoded values, or light",
);
const AMOUNT: Attribute = Attribute::numbers("amount", &[1.0], "How far each colour moves to the table's");

pub static NODE: NodeKind = NodeKind::child(
    "lut",
    "Changes each colour as a look-up table says.",
    &[&[FILENAME, SPACE, AMOUNT], PICTURE, COMPOSITING],
    build,
);

/// A function that looks a colour up, and all its arguments but the colour.
type Lookup = (&'static str, Vec<Expr>);

#[derive(Default)]
struct Lookups {
    steps: Vec<Lookup>,
    /// Whether they take and give only values from 0 to 1, as most do.
    is_in_range: bool,
}

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    let (lookups, sampling) =
        (lookups(cx).map_err(|error| error.at(cx.location(FILENAME.name)))?, cx.sampling(BORDERED));
    let look_up = |cx: &Context<'_>, colour: Expr| {
        let call = |colour, (function, rest): &Lookup| GLSL.call(function, [&[colour][..], rest].concat());
        let looked_up = lookups.steps.iter().fold(colour.clone(), call);
        if cx.has(&AMOUNT) { GLSL.call("lut_mix", [colour, looked_up, cx.number(&AMOUNT).into()]) } else { looked_up }
    };
    Ok(Some(cx.filter(sampling, |cx, input| {
        let (input, format) = (input.resampled(cx.size, cx.format, sampling), cx.format.working());
        let image = match cx.choice(&SPACE) {
            "linear" => input.map("lut", format, |colour| premultiply(look_up(cx, unpremultiply(colour)))),
            _ if lookups.is_in_range && cx.settings.optimise && !cx.settings.export.deep && !cx.has(&AMOUNT) => {
                let encode = || input.map("encode", format, |colour| encode_in_range(unpremultiply(colour)));
                let encoded = input.known_encoded().cloned().unwrap_or_else(encode);
                let result = encoded.map("lut", format, |colour| look_up(cx, colour)).opaque_if(input.is_opaque());
                result.map("decode", format, |colour| premultiply(decode_in_range(colour))).with_encoded(result)
            }
            _ => {
                input.encoded().map("lut", format, |colour| look_up(cx, colour)).opaque_if(input.is_opaque()).decoded()
            }
        };
        Expr::Pixel(image.opaque_if(input.is_opaque()))
    })))
}

fn lookups(cx: &mut Context<'_>) -> Result<Rc<Lookups>> {
    let Some(name) = cx.text(&FILENAME) else { return Ok(Rc::default()) };
    let (path, files) = (cx.path(&name), cx.settings.files);
    cx.memory().remember_lasting((&path, files.stamp(&path)), || {
        let Lut { curves: of_curves, cube: of_cube } = Lut::read(files, &path)?;
        let mut values = of_curves.iter().chain(&of_cube).flat_map(|table| table.domain.iter().chain(&table.entries));
        let is_in_range = values.all(|value| value.min_element() >= 0.0 && value.max_element() <= 1.0);
        Ok(Lookups { steps: of_curves.iter().map(curves).chain(of_cube.iter().map(cube)).collect(), is_in_range })
    })
}

fn curves(table: &Table) -> Lookup {
    let mut texels = Vec::from_iter(table.entries.iter().map(|entry| entry.extend(1.0).to_array()));
    texels.resize(table.side.next_multiple_of(CURVE_ROW), [0.0; 4]);
    let shape = TextureShape::flat(UVec2::new(CURVE_ROW as u32, (texels.len() / CURVE_ROW) as u32), Format::Rgba32F);
    ("lut_curves", arguments(table, shape, bytemuck::cast_slice(&texels)))
}

/// Its entries are held as 16 bits across their own range, which halves the memory that a look-up reads.
fn cube(table: &Table) -> Lookup {
    let (entries, side) = (table.entries.iter().copied(), table.side as u32);
    let (low, high) = (entries.clone().fold(Vec3::ZERO, Vec3::min), entries.clone().fold(Vec3::ONE, Vec3::max));
    let stored = |entry: Vec3| ((entry - low) / (high - low) * 65535.0).round().as_u16vec3().extend(0).to_array();
    let shape =
        TextureShape { kind: TextureKind::Volume, size: UVec2::splat(side), depth: side, format: Format::Rgba16 };
    let mut arguments = arguments(table, shape, bytemuck::cast_slice(&Vec::from_iter(entries.map(stored))));
    arguments.extend([high - low, low].map(|numbers| Expr::from(numbers.as_dvec3())));
    ("lut_cube", arguments)
}

/// The texture, the place of its last entry, and the scale and the offset from a colour to a place.
fn arguments(&Table { side, domain: [low, high], .. }: &Table, shape: TextureShape, bytes: &[u8]) -> Vec<Expr> {
    let last = (side - 1) as f64;
    let scale = last / (high - low).as_dvec3();
    let texture = Image::bytes("lut", shape, bytes.to_vec()).sampler(NEAREST);
    vec![texture, last.into(), scale.into(), (-scale * low.as_dvec3()).into()]
}
