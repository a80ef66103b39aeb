//! A batch job: gives every picture on the command line the same look, and writes each as `NAME.graded.png`.

use std::path::{Path, PathBuf};

use fragloom::{Document, Encoding, Engine, EngineOptions, Files, Node, Options, PictureOptions, Result};

fn main() -> Result<()> {
    grade_all(std::env::args_os().skip(1).map(PathBuf::from))
}

fn grade_all(mut paths: impl Iterator<Item = PathBuf>) -> Result<()> {
    // One engine serves every picture, so the shaders are compiled once.
    let mut engine = Engine::new(&EngineOptions::default())?;
    paths.try_for_each(|path| grade(&mut engine, &path))
}

fn grade(engine: &mut Engine, path: &Path) -> Result<()> {
    let picture = fragloom::read_picture(&Files::default(), path)?;
    let size = [picture.width, picture.height].map(f64::from);
    engine.set_input("photo", picture);

    let photo = Node::new("reference").with("id", "photo");
    let glowing = Node::new("bloom").with("radius", size[1] / 30.0).with("exposure", -0.3).with_child(photo);
    let framed = Node::new("vignette").with("inset", 0.15).with("fade", "quad").with_child(glowing);
    let window = Node::new("window").with("size", size).with_child(framed);

    let mut document = Document::from_nodes(vec![window], &Options::default());
    let moment = document.clock(None).at(0);
    let graded = engine.picture(&mut document, &moment, Encoding::default())?;
    fragloom::write_picture(&path.with_extension("graded.png"), &graded, &PictureOptions::default())
}

#[test]
fn each_picture_keeps_its_middle_and_gets_dark_corners() {
    let folder = tempfile::tempdir().unwrap();
    let pictures = [("a", [200, 0, 0]), ("b", [0, 0, 200])]
        .map(|(name, colour)| (folder.path().join(format!("{name}.png")), image::Rgb(colour)));
    pictures.iter().for_each(|(path, colour)| image::RgbImage::from_pixel(90, 60, *colour).save(path).unwrap());
    grade_all(pictures.iter().map(|(path, _)| path.clone())).unwrap();
    for (path, colour) in pictures {
        let graded = image::open(path.with_extension("graded.png")).unwrap().to_rgb8();
        assert!(graded[(45, 30)].0.iter().zip(colour.0).all(|(got, given)| got.abs_diff(given) <= 1));
        assert_eq!(graded[(0, 0)].0, [0; 3]);
    }
}
