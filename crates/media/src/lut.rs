//! Colour lookup tables: `.cube` files, as Adobe and Resolve write them, and Hald pictures.

use std::path::Path;

use fragloom_base::{Diagnostic, Files, Location, Result};
use glam::Vec3;

use crate::clip::has_extension;
use crate::{Pixels, read_picture_raw};

/// The limits of Adobe's specification.
const MAX_CURVE: usize = 65_536;
const MAX_SIDE: usize = 256;

/// A colour goes through the curves, and then through the cube.
#[derive(Debug, Default)]
pub struct Lut {
    pub curves: Option<Table>,
    /// Red changes fastest, and blue slowest.
    pub cube: Option<Table>,
}

#[derive(Debug)]
pub struct Table {
    /// The entries along each axis.
    pub side: usize,
    /// The colours that the first entry and the last stand for.
    pub domain: [Vec3; 2],
    pub entries: Vec<Vec3>,
}

impl Lut {
    pub fn is_cube_file(path: &Path) -> bool {
        has_extension(path, "cube")
    }

    pub fn read(files: &Files, path: &Path) -> Result<Self> {
        if Self::is_cube_file(path) { parse(&files.source(path)?.whole()) } else { hald(files, path) }
    }
}

fn hald(files: &Files, path: &Path) -> Result<Lut> {
    let picture = read_picture_raw(files, path)?;
    let (width, height) = (picture.width as usize, picture.height as usize);
    let Some(level) = (2..=MAX_SIDE.isqrt()).find(|level| [width, height] == [level.pow(3); 2]) else {
        let error = Diagnostic::error(format!("{} is {width}x{height}, so it is not a Hald picture", path.display()));
        return Err(error.hint("one is square, and its side is a cube of up to 16, such as 512 or 1728"));
    };
    let values = if let Pixels::F32(values) = picture.pixels { values } else { picture.encoded() };
    let entries = values.chunks(4).map(Vec3::from_slice).collect();
    Ok(Lut { curves: None, cube: Some(Table { side: level * level, domain: [Vec3::ZERO, Vec3::ONE], entries }) })
}

fn parse(file: &Location) -> Result<Lut> {
    // Each has the curves' first, and then the cube's.
    let (mut sides, mut domains, mut entries) = ([0; 2], [[Vec3::ZERO, Vec3::ONE]; 2], Vec::new());
    let mut start = file.range.start;
    for line in file.text().split_inclusive('\n') {
        let place = start..start + line.trim_end().len();
        start += line.len();
        let error = |message: &str| Diagnostic::error(message).at(file.source.at(place.clone()));
        let mut words = line.split('#').next().unwrap_or_default().split_whitespace().peekable();
        let Some(first) = words.peek().copied() else { continue };
        let keyword = words.next_if(|_| first.parse::<f32>().is_err() && first.starts_with(char::is_alphabetic));
        let numbers: Option<Vec<f32>> = words.map(|word| word.parse().ok().filter(|it: &f32| it.is_finite())).collect();
        let table = usize::from(first.contains("3D"));
        match (keyword, numbers.as_deref()) {
            (None, Some(&[red, green, blue])) => entries.push(Vec3::new(red, green, blue)),
            (None, _) => return Err(error("expected three numbers, with `.` before their decimals")),
            (Some("LUT_1D_SIZE" | "LUT_3D_SIZE"), size) => {
                let most = [MAX_CURVE, MAX_SIDE][table];
                let side =
                    size.and_then(|size| size.first()).filter(|side| side.fract() == 0.0).map(|side| *side as usize);
                let wrong = || error(&format!("expected a size from 2 to the limit of {most}"));
                sides[table] = side.filter(|side| (2..=most).contains(side)).ok_or_else(wrong)?;
            }
            (Some("LUT_1D_INPUT_RANGE" | "LUT_3D_INPUT_RANGE"), Some(&[low, high])) => {
                domains[table] = [low, high].map(Vec3::splat)
            }
            (Some(end @ ("DOMAIN_MIN" | "DOMAIN_MAX")), Some(&[red, green, blue])) => {
                domains
                    .iter_mut()
                    .for_each(|domain| domain[usize::from(end == "DOMAIN_MAX")] = Vec3::new(red, green, blue));
            }
            (Some("LUT_1D_INPUT_RANGE" | "LUT_3D_INPUT_RANGE"), _) => return Err(error("expected two numbers")),
            (Some("DOMAIN_MIN" | "DOMAIN_MAX"), _) => return Err(error("expected three numbers")),
            // A title, or a word that only its own program knows.
            (Some(_), _) if entries.is_empty() || first == "TITLE" => {}
            (Some(_), _) => return Err(error("expected three numbers")),
        }
    }
    let (name, wanted) = (&file.source.name, sides[0] + sides[1].pow(3));
    let fault = match () {
        () if wanted == 0 => Some("has no `LUT_3D_SIZE` or `LUT_1D_SIZE`".to_owned()),
        () if entries.len() != wanted => Some(format!("has {} entries, and its size needs {wanted}", entries.len())),
        () => domains.iter().any(|[low, high]| low.cmpge(*high).any()).then(|| "has a domain that is empty".to_owned()),
    };
    if let Some(fault) = fault {
        return Err(Diagnostic::error(format!("{name} {fault}")));
    }
    let of_cube = entries.split_off(sides[0]);
    let table = |index: usize, entries| {
        (sides[index] > 0).then_some(Table { side: sides[index], domain: domains[index], entries })
    };
    Ok(Lut { curves: table(0, entries), cube: table(1, of_cube) })
}
