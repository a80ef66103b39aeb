//! What the topics share.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use fragloom::{Depth, Document, Encoding, Engine, EngineOptions, Files, Options, Picture};
use image::RgbaImage;

/// A scratch folder that the command runs in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// `fragloom` with these arguments, which are split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fragloom"));
        command.args(line.split_whitespace()).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    /// Runs a command on the default device, where EGL can find no driver.
    #[cfg(target_os = "linux")]
    pub fn without_driver(&self, line: &str) -> Output {
        let mut command = self.command(line);
        command.env("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json").env_remove("FRAGLOOM_DEVICE").output().unwrap()
    }

    /// Runs a command from a shell, after `setup`.
    #[cfg(unix)]
    pub fn in_shell(&self, setup: &str, line: &str) -> Output {
        let script = format!("{setup}; exec \"$0\" {line}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_fragloom")]).current_dir(self.path("")).output().unwrap()
    }

    /// Runs a command that must exit with `status`, and gives its standard output and error.
    pub fn exits(&self, status: i32, line: &str) -> (String, String) {
        let Output { status: actual, stdout, stderr } = self.command(line).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert_eq!(actual.code(), Some(status), "fragloom {line}\n{stderr}");
        (stdout, stderr)
    }

    /// What a command that must succeed prints on standard output.
    pub fn run(&self, line: &str) -> String {
        self.exits(0, line).0
    }

    /// What a command that must fail prints on standard error.
    pub fn error(&self, line: &str) -> String {
        self.exits(1, line).1
    }

    /// The picture from `render`, given the file and any options.
    pub fn render(&self, arguments: &str) -> RgbaImage {
        self.run(&format!("render {arguments} -o rendered.png"));
        self.picture("rendered.png")
    }

    pub fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().to_rgba8()
    }
}

/// A scene that is drawn through the library, frame by frame at 4 frames a second.
pub struct Show {
    pub engine: Engine,
    document: Document,
    frame: u64,
}

impl Show {
    pub fn new(scene: &str, plain: bool) -> Self {
        Self::with(scene, &EngineOptions { plain, ..EngineOptions::default() })
    }

    pub fn with(scene: &str, engine: &EngineOptions) -> Self {
        let options = Options { files: Files::default().with_file("scene.fl", scene), ..Options::default() };
        let document = Document::open(Path::new("scene.fl"), &options).unwrap();
        Self { engine: Engine::new(engine).unwrap(), document, frame: 0 }
    }

    pub fn next(&mut self, encoding: Encoding) -> Picture {
        let moment = self.document.clock(Some(4.0)).at(self.frame);
        self.frame += 1;
        self.engine.picture(&mut self.document, &moment, encoding).unwrap()
    }

    /// The next frame in linear light with straight alpha, top row first.
    pub fn linear(&mut self) -> Vec<[f32; 4]> {
        let picture = self.next(Encoding { depth: Depth::F32, alpha: true });
        picture.to_linear().as_chunks().0.to_vec()
    }
}

/// A `!shader` node whose `main` is `body`, with `coord`, `color`, `time`, `size` and `texture0` declared.
pub fn shader_node(body: &str) -> String {
    format!(
        "!shader fragment='#version 330\\nin vec2 coord; out vec4 color; uniform float time; uniform vec2 size; \
         uniform sampler2D texture0, last; void main() {{ {body} }}'"
    )
}

/// The peak signal-to-noise ratio of two runs of bytes, in dB.
pub fn decibels(a: &[u8], b: &[u8]) -> f64 {
    assert_eq!(a.len(), b.len());
    let squares = a.iter().zip(b).map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2));
    10.0 * (255.0 * 255.0 * a.len() as f64 / squares.sum::<f64>()).log10()
}
