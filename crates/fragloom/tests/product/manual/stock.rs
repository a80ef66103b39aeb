//! The files that the manual takes its reader to have.

use std::path::Path;

use walkdir::WalkDir;

use super::repository;
use crate::footage::{GREYS, TONE};
use crate::support::Folder;

/// Each line gives names, and after a colon, the text of each of those files.
const TEXTS: &str = include_str!("stock.txt");
/// The pages that quote examples as if from within their folder.
const QUOTED: [(&str, &str); 3] = [
    ("docs/canvas.md", "examples/canvas"),
    ("docs/canvas3d.md", "examples/meshes"),
    ("docs/composition.md", "examples/composition"),
];

pub fn folder() -> Folder {
    let folder = Folder::with(&[]);
    copy(&repository().join("examples"), &folder.path("examples"));
    for (names, text) in TEXTS.lines().map(|line| line.split_once(": ").unwrap()) {
        names.split(' ').for_each(|name| folder.write(name, text.replace("\\n", "\n")));
    }
    std::fs::create_dir(folder.path("photos")).unwrap();
    for name in ["photo.png", "sprite.png", "hero.png", "photos/pier.png"] {
        image::RgbaImage::from_pixel(16, 16, image::Rgba([200, 100, 0, 255])).save(folder.path(name)).unwrap();
    }
    folder.ffmpeg(&format!("{GREYS} {TONE} -t 0.2 clip.mp4 -t 0.2 song.mp3"));
    for name in ["next.mp4", "actor.mp4"] {
        folder.write(name, folder.bytes("clip.mp4"));
    }
    folder.run("render water.glsl --size 256x256 -o golden.png");
    folder
}

/// A page's own copy of the stock.
pub fn copy_for(page: &str, stock: &Folder) -> Folder {
    let folder = Folder::with(&[]);
    copy(&stock.path(""), &folder.path(""));
    if let Some((_, examples)) = QUOTED.iter().find(|(name, _)| *name == page) {
        copy(&stock.path(examples), &folder.path(""));
    }
    folder
}

fn copy(from: &Path, to: &Path) {
    for entry in WalkDir::new(from).into_iter().map(Result::unwrap) {
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            std::fs::create_dir_all(target).unwrap();
        } else {
            std::fs::copy(entry.path(), target).unwrap();
        }
    }
}
