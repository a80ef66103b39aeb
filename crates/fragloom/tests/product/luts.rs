//! Look-up tables.

use image::{Rgb, RgbImage};

use crate::footage::assert_close;
use crate::support::Folder;

/// Far from linear, so that other interpolations would differ.
fn look([red, green, blue]: [f32; 3]) -> [f32; 3] {
    [green * blue, red * red, (red - blue).abs()]
}

fn entries(side: u32) -> impl Iterator<Item = [f32; 3]> {
    (0..side.pow(3))
        .map(move |index| look([0, 1, 2].map(|axis| (index / side.pow(axis) % side) as f32 / (side - 1) as f32)))
}

fn with_colours() -> Folder {
    let (folder, mut random) = (Folder::with(&[]), fastrand::Rng::with_seed(19));
    RgbImage::from_fn(32, 16, |x, _| Rgb(if x < 2 { [255 * x as u8; 3] } else { [(); 3].map(|()| random.u8(..)) }))
        .save(folder.path("in.png"))
        .unwrap();
    folder
}

#[test]
fn a_cube_and_a_hald_picture_are_interpolated_by_tetrahedra() {
    let folder = with_colours();
    let lines = String::from_iter(entries(4).map(|[red, green, blue]| format!("{red} {green} {blue}\n")));
    folder.write("look.cube", format!("TITLE \"A look\"\n# A comment\nLUT_3D_SIZE 4\n\n{lines}"));
    let hald = entries(4).flatten().map(|value| (value * 65535.0).round() as u16).collect();
    image::ImageBuffer::<Rgb<u16>, Vec<_>>::from_raw(8, 8, hald).unwrap().save(folder.path("hald.png")).unwrap();
    folder.write("hald.fl", "!window size=32;16 << !lut filename='hald.png' << !image filename='in.png'");
    let wanted = folder.ffmpeg("-i in.png -vf lut3d=look.cube:interp=tetrahedral -pix_fmt rgba -f rawvideo -");
    for arguments in ["look.cube -i in.png", "look.cube -i in.png --plain", "hald.fl"] {
        assert_close(&folder.render(arguments), &wanted, 1);
    }
}

#[test]
fn a_table_between_filters_gives_the_plain_picture() {
    let folder = with_colours();
    folder.write("turn.cube", "LUT_1D_SIZE 2\n0 1 0.2\n1 0 0.9\n");
    folder.ffmpeg("-i in.png -pix_fmt yuv444p in.y4m");
    folder.write("a.fl", "!window size=32;16 << !adjust exposure=0 << !lut filename='turn.cube' << !adjust exposure=0.5 << !media filename=input");
    let light = |options: &str| {
        folder.run(&format!("render a.fl -i in.y4m --depth 16 {options} -o out.png"));
        image::open(folder.path("out.png")).unwrap().into_rgb16().into_raw()
    };
    // The plain path rounds the clip to 8 bits, and the exposure magnifies that.
    assert!(light("").iter().zip(light("--plain")).all(|(fast, plain)| fast.abs_diff(plain) < 257));
}

#[test]
fn curves_domains_amounts_and_spaces_are_followed() {
    let folder = Folder::with(&[
        ("curve.cube", "LUT_1D_SIZE 3\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 2 2 2\n0 1 0\n0.5 0 2\n1 0 0\n"),
        ("grey.glsl", "uniform float level; void mainImage(out vec4 o, vec2 p) { o = vec4(level); }"),
    ]);
    let colour = |attributes: &str| {
        folder.write(
            "a.fl",
            format!(
                "!window size=2 << !lut filename='curve.cube' {attributes} << !shader filename='grey.glsl' level=0.4"
            ),
        );
        folder.render("a.fl")[(0, 0)].0
    };
    assert_close(&colour(""), &[51, 153, 204, 255], 1);
    assert_close(&colour("amount=0.5"), &[77, 128, 153, 255], 1);
    assert_close(&colour("space=:linear"), &[73, 239, 141, 255], 1);
    assert_close(&folder.render("grey.glsl -D level=0.4 --then curve.cube --size 2x2")[(0, 0)].0, &colour(""), 0);
    assert!(folder.error("render grey.glsl -D levle=1 --then curve.cube -o a.png").contains("no uniform `levle`"));
}

#[test]
fn a_bad_table_is_named_with_its_line() {
    let folder = with_colours();
    let cases = [
        ("LUT_1D_SIZE 2\n0 0 0\n0,5 1 1\n", "bad.cube:3"),
        ("LUT_3D_SIZE 2\n0 0 0\n", "has 1 entries, and its size needs 8"),
        ("LUT_3D_SIZE 9999\n", "the limit of 256"),
    ];
    for (text, cause) in cases {
        folder.write("bad.cube", text);
        assert!(folder.error("render bad.cube -i in.png -o a.png").contains(cause), "{text}");
    }
    folder.write("a.fl", "!window << !lut filename='in.png'");
    assert!(folder.error("check a.fl").contains("is not a Hald picture"));
}
