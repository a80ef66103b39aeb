//! The mesh of a `!model`, from a file or from numbers.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fragloom_base::{Result, key_of};
use fragloom_lang::Vector;
use fragloom_model::{Form, Mesh, Shape, Vertex, read_model_with};
use glam::{DVec2, DVec3};

use crate::build::{Attribute, Context, Kind};

pub const FILENAME: Attribute = Attribute::new("filename", Kind::Text, "An OBJ, glTF or STL file");
pub const VERTICES: Attribute = Attribute::new("vertices", Kind::List, "In place of a file, x, y and z of each vertex");
pub const FACES: Attribute =
    Attribute::new("faces", Kind::List, "Three vertices to a face, from 0, anticlockwise; by default the convex hull");
pub const UV: Attribute = Attribute::new("uv", Kind::List, "The u and v of each vertex");
pub const REPAIR: Attribute = Attribute::flag("repair", "Drop empty and repeated faces, and turn the rest outwards");

struct FileHash(u64);

struct Loaded {
    shape: Arc<Shape>,
    /// The files that it is from, each with the hash of its bytes.
    files: Vec<(PathBuf, u64)>,
}

impl Loaded {
    /// A mesh outlives a reload, after which each of its files is compared once.
    fn is_current(&self, cx: &mut Context<'_>) -> bool {
        self.files.iter().all(|(path, hash)| {
            let files = cx.settings.files;
            let now = cx.memory().remember(path, || Ok(FileHash(key_of(files.bytes(path)?))));
            now.is_ok_and(|now| now.0 == *hash)
        })
    }
}

pub fn read(cx: &mut Context<'_>) -> Result<Option<Arc<Shape>>> {
    let (path, repair) = (cx.text(&FILENAME).map(|name| cx.path(&name)), cx.flag(&REPAIR));
    let lists = [&VERTICES, &FACES, &UV].map(|list| cx.value(list).filter(|_| cx.has(list)));
    if path.is_none() && lists[0].is_none() {
        return Ok(None);
    }
    let key = key_of((&path, lists, repair));
    if let Some(loaded) = cx.memory().recall::<Loaded>(key).filter(|loaded| loaded.is_current(cx)) {
        return Ok(Some(Arc::clone(&loaded.shape)));
    }
    let mut files = Vec::new();
    let mesh = match &path {
        Some(path) => from_file(cx, path, &mut files)?,
        None => from_numbers(cx, lists.map(|list| list.and_then(Vector::plain_numbers)))?,
    };
    let mesh = Arc::new(if repair { mesh.repaired() } else { mesh });
    let shape = Shape::new(Form::Mesh(key_of((key, &files)), mesh), cx.node.location())?;
    Ok(Some(Arc::clone(&cx.memory().store_lasting(key, Loaded { shape, files }).shape)))
}

/// Adds each file that it reads to `files`.
fn from_file(cx: &mut Context<'_>, path: &Path, files: &mut Vec<(PathBuf, u64)>) -> Result<Mesh> {
    let mut read = |path: &Path| {
        let bytes = cx.settings.files.bytes(path)?;
        files.push((path.to_owned(), cx.memory().store(path, FileHash(key_of(&bytes))).0));
        Ok(bytes)
    };
    read_model_with(path, &mut read).map_err(|error| error.at(cx.location(FILENAME.name)))
}

fn from_numbers(cx: &Context<'_>, [positions, faces, uvs]: [Option<&[f64]>; 3]) -> Result<Mesh> {
    let (positions, []) = positions.unwrap_or_default().as_chunks::<3>() else {
        return Err(cx.fault(&VERTICES, "`vertices` needs three numbers for each vertex"));
    };
    if uvs.is_some_and(|uvs| uvs.len() != 2 * positions.len()) {
        return Err(cx.fault(&UV, format!("`uv` needs two numbers for each of the {} vertices", positions.len())));
    }
    if faces.is_some_and(|faces| faces.iter().any(|&index| index < 0.0)) {
        return Err(cx.fault(&FACES, "`faces` names a vertex before the first, which is 0"));
    }
    let vertex = |(index, &position): (usize, &[f64; 3])| Vertex {
        position: position.into(),
        normal: DVec3::ZERO,
        uv: uvs.map_or(DVec2::ZERO, |uvs| DVec2::from_slice(&uvs[2 * index..])),
    };
    let indices: Vec<_> = faces.into_iter().flatten().map(|&index| index as u32).collect();
    let mesh = Mesh::new(positions.iter().enumerate().map(vertex).collect(), &indices);
    let (mesh, blamed) = if faces.is_some() { (mesh, FACES) } else { (mesh.and_then(Mesh::with_hull), VERTICES) };
    mesh.map(Mesh::with_mean_normals).map_err(|error| error.at(cx.location(blamed.name)))
}
