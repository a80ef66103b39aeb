//! What a document learns of its inputs before any frame is built.

use std::io::Read;
use std::path::{Path, PathBuf};

use fragloom_base::{Files, Result, path_as_text};
use fragloom_lang::Vector;
use fragloom_media::{Clip, Photo, RawFrames, is_clip};
use fragloom_nodes::Feeds;

use crate::Options;

/// What a scene calls its inputs' names, and the size of the first.
pub const INPUT: &str = "input";
const INPUT_SIZE: &str = "input_size";

/// The inputs, as far as a document is shaped by them.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    /// Of the first that has a picture.
    pub size: [u32; 2],
    pub moves: bool,
    /// So many of the first are pictures from the caller, and no files.
    pub in_memory: usize,
}

impl Shape {
    pub const USUAL: Self = Self { size: [1280, 720], moves: true, in_memory: 0 };
}

impl Options {
    /// Makes `-` among the inputs the clip that `pipe` gives: any stream that ffmpeg reads, or `raw` frames. It waits
    /// for the stream's header. Such a clip plays once, and only forwards.
    pub fn read_pipe(&self, pipe: impl Read + Send + 'static, raw: Option<&RawFrames>) -> Result<()> {
        Clip::open_pipe(&self.files, pipe, raw)
    }

    /// Of the first input that has a picture.
    pub fn input_size(&self) -> Result<Option<[u32; 2]>> {
        Ok(self.first_shape()?.map(|shape| shape.size))
    }

    /// That of the first input that has a picture, or else the usual one.
    pub(crate) fn shape(&self) -> Result<Shape> {
        Ok(self.first_shape()?.unwrap_or(Shape::USUAL))
    }

    fn first_shape(&self) -> Result<Option<Shape>> {
        self.inputs.iter().find_map(|input| shape_of(&self.files, input).transpose()).transpose()
    }

    /// For a check, in which it is no mistake that a scene's inputs are still to come.
    pub(crate) fn awaiting_inputs(&self) -> Self {
        let unset = [INPUT, INPUT_SIZE].map(|name| (name.to_owned(), Vector::default()));
        Self { run: unset.into_iter().chain(self.run.clone()).collect(), ..self.clone() }
    }

    /// The names by which a scene reads its inputs.
    pub(crate) fn input_names(&self, Shape { size, in_memory, .. }: Shape, folder: &Path) -> [(String, Vector); 2] {
        // A scene's file names start from its own folder.
        let name_of = |(index, input): (usize, &PathBuf)| match input.to_str() {
            Some(name @ (Clip::PIPE | Feeds::CAMERA | Feeds::MICROPHONE)) => name.to_owned(),
            _ if index < in_memory || folder.as_os_str().is_empty() => path_as_text(input),
            _ => path_as_text(&std::path::absolute(input).unwrap_or_else(|_| input.clone())),
        };
        let names =
            self.inputs.iter().enumerate().map(name_of).fold(Vector::default(), |all, one| all.concat(&one.into()));
        [(INPUT.to_owned(), names), (INPUT_SIZE.to_owned(), size.map(f64::from).into())]
    }
}

/// None for a sound or a device. What is decoded to find it is left for the first frame.
fn shape_of(files: &Files, input: &Path) -> Result<Option<Shape>> {
    if [Feeds::CAMERA, Feeds::MICROPHONE].iter().any(|name| input.as_os_str() == *name) {
        return Ok(None);
    }
    if !is_clip(files, input) {
        return Photo::size_of(files, input).map(|size| Some(Shape { size, moves: false, in_memory: 0 }));
    }
    Ok(Clip::size_of(files, input)?.map(|size| Shape { size: size.into(), ..Shape::USUAL }))
}
