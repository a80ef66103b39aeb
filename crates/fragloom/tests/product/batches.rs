//! Many pictures in one run, and sizes that keep their proportions.

use image::{Rgb, RgbImage};

use crate::footage::{COPY, GREYS};
use crate::support::Folder;

fn album() -> Folder {
    let folder = Folder::with(&[("copy.glsl", COPY), ("photos/notes.txt", ""), ("photos/._a.png", "")]);
    for (name, width, red) in [("a.png", 30, 10), ("b.bmp", 12, 20), ("c.png", 6, 30)] {
        RgbImage::from_pixel(width, 6, Rgb([red, 0, 0])).save(folder.path("photos").join(name)).unwrap();
    }
    folder
}

#[test]
fn a_folder_a_pattern_and_a_list_give_each_picture_its_own_file() {
    let folder = album();
    let said = folder.exits(0, "render copy.glsl -i photos -o out/").1;
    assert!(said.contains("notes.txt is left out") && said.contains("wrote 3 pictures to out/"), "{said}");
    let pictures = folder.names_in("out").into_iter().map(|name| (folder.picture(&format!("out/{name}")), name));
    let pictures =
        Vec::from_iter(pictures.map(|(picture, name)| format!("{name} {} {}", picture.width(), picture[(0, 0)][0])));
    assert_eq!(pictures, ["a.png 30 10", "b.bmp 12 20", "c.png 6 30"]);

    folder.write("scenes/half.fl", "!window size=input_size/2 << !media filename=input");
    folder.run("render scenes/half.fl -i photos/*.png -o half/%s-small.webp");
    assert_eq!(folder.names_in("half"), ["a-small.webp", "c-small.webp"]);
    assert_eq!(folder.picture("half/a-small.webp").dimensions(), (15, 3));
    folder.run("render copy.glsl -i photos/a.png photos/b.bmp --size x3 -o two/%s.gif");
    assert_eq!(["a", "b"].map(|name| folder.picture(&format!("two/{name}.gif")).width()), [15, 6]);
}

#[test]
fn no_picture_takes_the_place_of_another() {
    let folder = album();
    folder.write("photos/a.tiff", "");
    let cases = [
        ("photos", "it is also an input"),
        ("out/%s.jpg", "both photos/a.png and photos/a.tiff"),
        ("one.png", "a name of its own"),
    ];
    for (output, cause) in cases {
        assert!(folder.error(&format!("render copy.glsl -i photos -o {output}")).contains(cause), "{output}");
    }
    assert_eq!(folder.names_in(""), ["copy.glsl", "photos"]);
}

#[test]
fn a_bad_picture_costs_no_other() {
    let folder = album();
    folder.write("photos/b.bmp", "BM");
    let said = folder.error("render copy.glsl -i photos -o out/");
    assert!(
        said.contains("cannot read the picture photos/b.bmp") && said.contains("2 of the 3 pictures are written"),
        "{said}"
    );
    assert_eq!(folder.names_in("out"), ["a.png", "c.png"]);
}

#[test]
fn a_side_that_is_left_out_follows_and_is_even_for_what_moves() {
    let folder = Folder::with(&[("copy.glsl", COPY), ("wide.fl", "!window size=300;100 << !noise")]);
    folder.ffmpeg(&format!("{GREYS} clip.mp4 -frames:v 1 still.png"));
    let cases = [
        ("copy.glsl -i still.png --size 10x", (10, 5)),
        ("copy.glsl -i clip.mp4 --size 10x", (10, 6)),
        ("wide.fl --size x10", (30, 10)),
    ];
    for (arguments, size) in cases {
        assert_eq!(folder.render(arguments).dimensions(), size, "{arguments}");
    }
    folder.exits(2, "render copy.glsl --size x -o a.png");
}
