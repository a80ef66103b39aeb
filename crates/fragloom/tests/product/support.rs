//! What the topics share.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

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
