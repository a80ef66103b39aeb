//! The pictures that come with the playground. Any folder seems to have them in `built-in/`, each as a PNG and as the
//! shader that draws it. A save writes those that are used, so that other commands find them.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use fragloom::{Document, Encoding, Engine, EngineOptions, Files, Look, Options, Result, Take};
use serde::{Deserialize, Serialize};

const FOLDER: &str = "built-in";

static SET: LazyLock<Set> = LazyLock::new(|| toml::from_str(include_str!("built_in.toml")).expect("it is tested"));

#[derive(Deserialize)]
struct Set {
    common: String,
    picture: Vec<Picture>,
}

#[derive(Deserialize)]
struct Picture {
    name: String,
    group: String,
    size: [u32; 2],
    code: String,
    #[serde(skip)]
    png: OnceLock<Option<Vec<u8>>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct BuiltIn {
    name: &'static str,
    group: &'static str,
    file: String,
}

pub fn list() -> Vec<BuiltIn> {
    let describe =
        |Picture { name, group, .. }: &'static Picture| BuiltIn { name, group, file: format!("{FOLDER}/{name}.png") };
    SET.picture.iter().map(describe).collect()
}

/// The name and the text of each one's shader.
pub fn shaders() -> impl Iterator<Item = (String, String)> {
    SET.picture.iter().map(|picture| (format!("{FOLDER}/{}.glsl", picture.name), picture.shader()))
}

/// What the file at this path holds, if it is one of these.
pub fn contents(path: &Path) -> Option<Vec<u8>> {
    let stem = path.file_stem().filter(|_| path.parent().is_some_and(|folder| folder.ends_with(FOLDER)))?;
    let picture = SET.picture.iter().find(|picture| stem == picture.name.as_str())?;
    // The caller may be in the middle of a frame, and a thread has one OpenGL context at a time.
    let draw = || std::thread::spawn(|| picture.draw().ok()).join().ok().flatten();
    match path.extension()?.to_str()? {
        "glsl" => Some(picture.shader().into()),
        "png" => picture.png.get_or_init(draw).clone(),
        _ => None,
    }
}

impl Picture {
    fn shader(&self) -> String {
        format!("{}{}", SET.common, self.code)
    }

    fn draw(&self) -> Result<Vec<u8>> {
        let (path, encoding) = (Path::new("picture.glsl"), Encoding { alpha: true, ..Encoding::default() });
        let files = Files::default().with_file(path, self.shader());
        let options = Options { files, size: Some(self.size), alpha: true, ..Options::default() };
        let device = fragloom::has_native_device().then(|| fragloom::NATIVE.to_owned());
        let mut engine = Engine::new(&EngineOptions { device, ..EngineOptions::default() })?;
        let (mut document, look) = (Document::open(path, &options)?, Look::Encoded(encoding));
        let picture = engine.still(&mut document, Take::default(), look, &mut |_| ControlFlow::Continue(()))?;
        picture.expect("nothing stops it").to_png()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_is_a_png_of_its_size_in_any_folder() {
        for (listed, picture) in list().iter().zip(&SET.picture) {
            let png = image::load_from_memory(&contents(&Path::new("a/b").join(&listed.file)).unwrap()).unwrap();
            assert_eq!([png.width(), png.height()], picture.size);
        }
        assert_eq!(["fox.png", "built-in/fox.jpg"].map(|name| contents(name.as_ref())), [None, None]);
    }
}
