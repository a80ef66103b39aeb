use std::fs;
use std::path::Path;

use fragloom_base::Files;
use fragloom_media::{Picture, PictureOptions, Pixels, read_picture, read_picture_raw, write_picture};
use image::codecs::{jpeg::JpegEncoder, png::PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use moxcms::ColorProfile;

use crate::studio::Studio;

const WITH_ALPHA: PictureOptions = PictureOptions { alpha: true, quality: None };

fn pattern(width: u32, height: u32) -> Picture {
    let values = (0..width * height * 4).map(|index| (index * 37 % 200 + 50) as u8).collect();
    Picture { width, height, pixels: Pixels::U8(values) }
}

fn decode(bytes: &[u8]) -> fragloom_base::Result<Picture> {
    read_picture(&Files::default().with_file("a.dat", bytes), Path::new("a.dat"))
}

fn encode(picture: &Picture, extension: &str, options: &PictureOptions) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new folder").join(format!("é.{extension}"));
    write_picture(&path, picture, options).unwrap();
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    fs::read(path).unwrap()
}

#[test]
fn lossless_formats_keep_every_value() {
    for extension in ["PNG", "webp", "bmp", "tif", "exr"] {
        let read = decode(&encode(&pattern(5, 3), extension, &WITH_ALPHA)).unwrap();
        assert_eq!(read.to_u8(), pattern(5, 3).to_u8(), "{extension}");
    }
    let deep = Picture { width: 1, height: 1, pixels: Pixels::U16(vec![1, 258, 65534, 65535]) };
    let bright = Picture { width: 1, height: 1, pixels: Pixels::F32(vec![8.0, 0.5, 2.0, 1.0]) };
    for (picture, extension) in [(&deep, "png"), (&deep, "tiff"), (&bright, "exr"), (&bright, "hdr")] {
        assert_eq!(&decode(&encode(picture, extension, &PictureOptions::default())).unwrap(), picture, "{extension}");
    }
}

#[test]
fn a_grey_picture_of_odd_width_is_not_sheared() {
    let greys: Vec<u8> = (0..15).map(|index| index * 17).collect();
    let mut file = Vec::new();
    PngEncoder::new(&mut file).write_image(&greys, 5, 3, ExtendedColorType::L8).unwrap();
    let again = decode(&encode(&decode(&file).unwrap(), "png", &PictureOptions::default())).unwrap();
    assert_eq!(again.to_u8(), greys.iter().flat_map(|&grey| [grey, grey, grey, 255]).collect::<Vec<_>>());
}

#[test]
fn exif_orientation_6_turns_clockwise() {
    let white_on_the_left: Vec<u8> = (0..40 * 20).map(|index| if index % 40 < 16 { 255 } else { 0 }).collect();
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new(&mut file);
    encoder.set_exif_metadata(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".to_vec()).unwrap();
    encoder.write_image(&white_on_the_left, 40, 20, ExtendedColorType::L8).unwrap();
    let picture = decode(&file).unwrap();
    assert_eq!((picture.width, picture.height), (20, 40));
    let values = picture.to_u8();
    assert!(values[19 * 4] > 250 && values[39 * 20 * 4] < 5);
}

#[test]
fn a_colour_profile_is_applied_unless_the_picture_is_data() {
    let cases: [(_, &[u8], _, [u8; 3]); 2] = [
        (ColorProfile::new_display_p3(), &[200, 100, 50], ExtendedColorType::Rgb8, [215, 93, 31]),
        (ColorProfile::new_gray_with_gamma(1.0), &[128], ExtendedColorType::L8, [188; 3]),
    ];
    for (profile, values, colour, expected) in cases {
        let mut file = Vec::new();
        let mut encoder = PngEncoder::new(&mut file);
        encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
        encoder.write_image(values, 1, 1, colour).unwrap();
        let converted = decode(&file).unwrap().to_u8();
        assert!(converted.iter().zip(expected).all(|(got, wanted)| got.abs_diff(wanted) <= 2), "{converted:?}");
        let raw = read_picture_raw(&Files::default().with_file("a.png", file), Path::new("a.png")).unwrap();
        assert_eq!(raw.to_u8()[0], values[0]);
    }
}

#[test]
fn an_srgb_profile_changes_nothing() {
    let (picture, mut file) = (pattern(64, 64), Vec::new());
    let mut encoder = PngEncoder::new(&mut file);
    encoder.set_icc_profile(ColorProfile::new_srgb().encode().unwrap()).unwrap();
    encoder.write_image(picture.pixels.bytes(), 64, 64, ExtendedColorType::Rgba8).unwrap();
    assert!(decode(&file).unwrap() == picture);
}

#[test]
fn palette_and_grey_pictures_are_read_in_every_format_that_has_them() {
    let studio = Studio::new();
    for (format, name) in [("pal8", "a.png"), ("pal8", "a.bmp"), ("pal8", "a.tif"), ("ya8", "b.tif"), ("ya8", "b.png")]
    {
        studio.ffmpeg(&format!("-f lavfi -i testsrc=s=33x17 -frames:v 1 -pix_fmt {format} {name}"));
        let picture = read_picture(&Files::default(), &studio.path(name)).unwrap();
        assert!(picture.to_u8() == studio.ffmpeg(&format!("-i {name} -pix_fmt rgba -f rawvideo -")), "{name}");
    }
}

#[test]
fn a_file_cut_short_is_an_error() {
    for extension in ["png", "jpg", "webp", "gif", "bmp", "tiff", "exr", "hdr"] {
        let file = encode(&pattern(64, 64), extension, &PictureOptions::default());
        assert!(decode(&file).unwrap().is_opaque());
        for length in [0, 3, 20, file.len() * 2 / 3] {
            let error = decode(&file[..length]).err().unwrap_or_else(|| panic!("{extension} cut at {length}"));
            assert!(error.message.starts_with("cannot read the picture a.dat: "));
        }
    }
}

#[test]
fn a_huge_size_in_the_header_is_refused() {
    let mut file = encode(&pattern(2, 2), "bmp", &PictureOptions::default());
    file[18..26].copy_from_slice(bytemuck::cast_slice(&[60000u32.to_le(); 2]));
    insta::assert_snapshot!(decode(&file).unwrap_err(), @"error: cannot read the picture a.dat: it is 60000x60000, and the limit is 268435456 pixels (16384x16384)");
}

#[test]
fn resizing_counts_every_pixel_and_leaves_no_fringe() {
    let row =
        |values: &[[u8; 4]]| Picture { width: values.len() as u32, height: 1, pixels: Pixels::U8(values.concat()) };
    let (white, black, clear) = ([255; 4], [0, 0, 0, 255], [0; 4]);
    assert_eq!(row(&[white, clear]).resized(4, 1), row(&[white, [255, 255, 255, 191], [255, 255, 255, 64], clear]));
    assert_eq!(row(&[white, black, black, black]).resized(1, 1), row(&[[53, 53, 53, 255]]));
}
