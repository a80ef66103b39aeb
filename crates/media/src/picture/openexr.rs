//! The picture in an OpenEXR file, which may be grey or one layer of many.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::meta::header::Header;
use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Vec2};
use glam::Vec3;

use super::read::Cause;
use super::{Credit, Photo, Picture, Pixels};
use crate::Primaries;

/// What renderers name the layer that holds the finished picture, in lower case.
const FINISHED: [&str; 4] = ["combined", "composite", "beauty", "rgba"];

pub fn decode(bytes: &[u8]) -> Result<Photo, Cause> {
    let headers = MetaData::read_from_buffered(Cursor::new(bytes), false)?.headers;
    let choices = headers.iter().filter_map(|header| Some((header, channels(header)?)));
    let (header, (_, [red, green, blue, alpha])) =
        choices.min_by_key(|(_, (rank, _))| *rank).ok_or("it has no channels")?;
    let (window, origin) = (header.shared_attributes.display_window, header.own_attributes.layer_position);
    let [width, height] = [window.size.0, window.size.1].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    Picture::check_size(width, height)?;

    let is_grey = header.channels.list.iter().all(|channel| channel.name != *green.as_str());
    let points = header.shared_attributes.chromaticities.map(|it| [it.red, it.green, it.blue, it.white]);
    let matrix = points.and_then(|points| Primaries(points.map(|Vec2(x, y)| [x.into(), y.into()])).to_bt709());
    let matrix = matrix.map(|matrix| matrix.as_mat3());
    let put =
        move |pixels: &mut Vec<[f32; 4]>, Vec2(x, y): Vec2<usize>, (red, green, blue, alpha): (f32, f32, f32, f32)| {
            let colour = if is_grey { Vec3::splat(red) } else { Vec3::new(red, green, blue) };
            let within = |at: usize, from: i32, start: i32, side: u32| {
                usize::try_from(at as i64 + i64::from(from) - i64::from(start)).ok().filter(|at| *at < side as usize)
            };
            if let Some((x, y)) =
                within(x, origin.0, window.position.0, width).zip(within(y, origin.1, window.position.1, height))
            {
                pixels[y * width as usize + x] = matrix.map_or(colour, |matrix| matrix * colour).extend(alpha).into();
            }
        };
    let has_alpha = header.channels.list.iter().any(|channel| channel.name == *alpha.as_str());
    let empty = [0.0, 0.0, 0.0, f32::from(!has_alpha)];
    let channels = exr::prelude::read().no_deep_data().largest_resolution_level().specific_channels();
    let image = (channels.required(&*red).optional(&*green, 0.0).optional(&*blue, 0.0).optional(&*alpha, 1.0))
        .collect_pixels(|_, _| vec![empty; width as usize * height as usize], put)
        .first_valid_layer()
        .all_attributes()
        .from_buffered(Cursor::new(bytes))?;
    let mut picture =
        Picture { width, height, pixels: Pixels::F32(image.layer_data.channel_data.pixels.into_flattened()) };
    picture.make_straight();
    Ok(Photo { picture, credit: Credit::default(), glows: true, profile: None })
}

/// The names of its best red or grey channel, and of the green, blue and alpha that would go with that. Of two, that with
/// the lower rank is the better.
fn channels(header: &Header) -> Option<(u8, [String; 4])> {
    let rank = |name: String| {
        let (layer, own) = name.split_at(name.rfind('.').map_or(0, |dot| dot + 1));
        let is_finished = FINISHED.iter().any(|known| layer.to_lowercase().contains(known));
        let of_layer = if layer.is_empty() { 0 } else { 2 - u8::from(is_finished) };
        let (rank, others) = match own {
            "R" => (of_layer, ["G", "B", "A"]),
            "r" => (of_layer, ["g", "b", "a"]),
            "red" => (of_layer, ["green", "blue", "alpha"]),
            // No channel has these names, so it is grey.
            _ => (if own == "Y" { 3 } else { 6 } + of_layer, ["?G", "?B", if own == "A" { "?A" } else { "A" }]),
        };
        let [green, blue, alpha] = others.map(|other| format!("{layer}{other}"));
        (rank, [name.clone(), green, blue, alpha])
    };
    let names = header.channels.list.iter().map(|channel| channel.name.to_string());
    // The reader takes names only in Latin-1, and none twice.
    names.filter(|name| name.is_ascii() && !name.contains('?')).map(rank).min_by_key(|(rank, _)| *rank)
}
