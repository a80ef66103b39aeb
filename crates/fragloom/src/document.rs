//! Where a frame's node tree comes from.

use std::path::{Path, PathBuf};

use fragloom_base::{Diagnostic, Files, Libraries, Result, Severity};
use fragloom_dialects::Dialect;
use fragloom_dialects::shadertoy::project::Project;
use fragloom_dialects::trial::Classes;
use fragloom_lang::{Host, Node, Scene, Vector};
use fragloom_nodes::Settings;
use glam::UVec2;

use crate::inputs::{INPUT, Shape};
use crate::join::Join;
use crate::{Clock, Moment, lone};

const DEFAULT_FPS: f64 = 60.0;

/// How a file is opened.
#[derive(Clone, Default)]
pub struct Options {
    pub files: Files,
    /// They are added to those of `files`.
    pub libraries: Libraries,
    /// A scene's names, or a lone shader's uniforms.
    pub defines: Vec<(String, Vector)>,
    /// The size of the picture. All that a scene measures in pixels is scaled with it. A side of 0 keeps the proportions.
    pub size: Option<[u32; 2]>,
    /// A lone shader's inputs, in order. A scene reads their names as `input`.
    pub inputs: Vec<PathBuf>,
    /// Makes a lone shader the transition between its two inputs, for this many seconds.
    pub join: Option<f64>,
    /// More shaders, each of which takes the picture of the one before.
    pub then: Vec<PathBuf>,
    /// Changes to a lone shader's samplers, such as `0=nearest,clamp,noflip`.
    pub samplers: Vec<String>,
    /// A lone LÖVE shader's draw colour.
    pub draw_colour: Option<[f64; 4]>,
    /// Where the document's clock holds the pointer down, in pixels from the bottom left.
    pub held_pointer: Option<[f64; 2]>,
    /// Overrules the detection of a lone shader's dialect.
    pub dialect: Option<Dialect>,
    /// Picks one of several shaders in a file, by name or by number from 1.
    pub shader: Option<String>,
    /// Trial's classes, pools and assets, for every shader of the document.
    pub classes: Classes,
    /// `.lisp` files, `.asd` systems and folders, whose definitions are added to `classes` when a file is opened.
    pub class_files: Vec<PathBuf>,
    /// One of a `.lisp` file's classes, or the class that a lone GLSL file extends.
    pub class: Option<String>,
    /// The Trial pass that adds its fragments to a lone shader or class.
    pub pass: Option<String>,
    /// A model file or a primitive's name, to show a lone Trial class on. One that needs a mesh gets a sphere.
    pub mesh: Option<PathBuf>,
    /// The folder of the user's copies of Shadertoy's media.
    pub media: Option<PathBuf>,
    /// Keeps the alpha that a lone shader's own program would drop.
    pub alpha: bool,
    /// Values of the names by which a scene learns how it is run, such as `realtime` and `run_time`.
    pub run: Vec<(String, Vector)>,
    /// Folders that a scene's `!record` nodes may write beneath, besides its own and the working folder.
    pub writable: Vec<PathBuf>,
}

impl Options {
    pub(crate) fn with_libraries_added(&self) -> Self {
        let files = self.files.clone().with_libraries(self.libraries.clone());
        Self { files, libraries: Libraries::default(), ..self.clone() }
    }

    pub(crate) fn loaded_classes(&self) -> Result<Classes> {
        let mut classes = self.classes.clone();
        self.class_files.iter().try_for_each(|path| classes.read_path(path, &self.files))?;
        Ok(classes)
    }
}

/// A scene, a lone shader, or a tree built in Rust.
pub struct Document {
    tree: Tree,
    /// The file that it was opened from, if any, and how.
    pub(crate) path: Option<PathBuf>,
    pub(crate) options: Options,
    /// Where relative file names start from.
    pub(crate) folder: PathBuf,
    pub(crate) size: Option<UVec2>,
    /// Whether its frames are to have the syntax trees of their shaders.
    pub(crate) keeps_trees: bool,
    edit: Option<Edit>,
    /// A warning for each define that a scene never reads, until the first frame passes them on.
    unread_defines: Vec<Diagnostic>,
}

/// Gives the nodes that are drawn, from those that a document has.
pub type Edit = Box<dyn Fn(&[Node]) -> Vec<Node> + Send>;

enum Tree {
    Scene(Box<Scene>),
    Fixed(Vec<Node>),
    /// The window of a lone shader, which takes a new size as its own: it has nothing to scale.
    Lone {
        window: Node,
        defines: Vec<(String, Vector)>,
        join: Option<Join>,
    },
}

impl Document {
    pub fn is_scene(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("fl"))
    }

    /// A file whose name ends in `.fl` is a scene, and any other is a shader.
    pub fn open(path: &Path, options: &Options) -> Result<Self> {
        Self::open_over(path, options, None)
    }

    /// The shape is `given` where the first inputs are in memory.
    pub(crate) fn open_over(path: &Path, options: &Options, given: Option<Shape>) -> Result<Self> {
        Ok(Self { path: Some(path.to_owned()), ..Self::load(path, options, given)? })
    }

    fn load(path: &Path, options: &Options, given: Option<Shape>) -> Result<Self> {
        check_is_text(path, &options.files)?;
        let options = &Options { classes: options.loaded_classes()?, ..options.with_libraries_added() };
        let shape = || given.map_or_else(|| options.shape(), Ok);
        if !Self::is_scene(path) {
            let (join, size) = (Join::of(options)?, lone::size(options, shape)?);
            let tree = Tree::Lone { window: lone::window(path, options, size)?, defines: lone::defines(options), join };
            return Ok(Self { tree, size: options.size.map(|_| size.into()), ..Self::from_nodes(Vec::new(), options) });
        }
        let for_lone_shaders = [
            ("--join", options.join.is_some()),
            ("--then", !options.then.is_empty()),
            ("--sampler", !options.samplers.is_empty()),
            ("--color", options.draw_colour.is_some()),
            ("--dialect", options.dialect.is_some()),
            ("--shader", options.shader.is_some()),
            ("--class", options.class.is_some()),
            ("--pass", options.pass.is_some()),
            ("--mesh", options.mesh.is_some()),
        ];
        if let Some((option, _)) = for_lone_shaders.iter().find(|(_, given)| *given) {
            let error =
                Diagnostic::error(format!("{} is a scene, and only a lone shader takes `{option}`", path.display()));
            return Err(error.hint("in a scene, a node's attributes say this"));
        }
        let flags = ["realtime", "screen", "fullscreen", "vsync", "offscreen", "opengl_es"];
        let defaults =
            flags.map(|name| (name, Vector::from(false))).into_iter().chain([("run_time", Vector::default())]);
        let defaults = defaults.filter(|(name, _)| options.run.iter().all(|(given, _)| given != name));
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        let shape = (!options.inputs.is_empty()).then(shape).transpose()?;
        let of_inputs = shape.map(|shape| options.input_names(shape, &folder));
        let names = defaults
            .map(|(name, value)| (name.to_owned(), value))
            .chain(options.run.clone())
            .chain(of_inputs.into_iter().flatten())
            .chain(options.defines.clone());
        let scene = Scene::load(path, &options.files, &names.collect::<Vec<_>>())?;
        if !options.inputs.is_empty() && given.is_none() && !scene.reads(INPUT) {
            let error = Diagnostic::error(format!("{} is a scene that never reads `{INPUT}`", path.display()));
            return Err(error.hint("`!media filename=input` shows what `-i` names"));
        }
        let unread = options.defines.iter().filter(|(name, _)| !scene.reads(name));
        let unread_defines = unread.map(|(name, _)| unread_define(path, name, &options.files)).collect();
        Ok(Self { tree: Tree::Scene(Box::new(scene)), folder, unread_defines, ..Self::from_nodes(Vec::new(), options) })
    }

    /// Top-level nodes, such as a `window`. File names in them start from the working folder.
    pub fn from_nodes(nodes: Vec<Node>, options: &Options) -> Self {
        let size = options.size.map(UVec2::from);
        Self {
            tree: Tree::Fixed(nodes),
            path: None,
            options: options.with_libraries_added(),
            folder: PathBuf::new(),
            size,
            keeps_trees: false,
            edit: None,
            unread_defines: Vec::new(),
        }
    }

    /// Changes the nodes of every frame from now on, as a slider does.
    pub fn edit_with(&mut self, edit: Edit) {
        self.edit = Some(edit);
    }

    /// Gives a lone shader these defines in place of its own, and says whether it is one.
    pub(crate) fn redefine(&mut self, options: &Options) -> bool {
        let Tree::Lone { defines, .. } = &mut self.tree else { return false };
        *defines = lone::defines(options);
        true
    }

    /// The frame rate that a scene asks for with `%pragma fps`.
    pub fn fps(&self) -> Option<f64> {
        self.scene().and_then(|scene| scene.pragmas().fps)
    }

    /// A clock with the scene's tempo and quantum, which starts now. Its rate is `fps`, else the scene's, else 60.
    pub fn clock(&self, fps: Option<f64>) -> Clock {
        let pragmas = self.scene().map(Scene::pragmas).unwrap_or_default();
        Clock {
            fps: fps.or(pragmas.fps).unwrap_or(DEFAULT_FPS),
            tempo: pragmas.tempo.unwrap_or(120.0),
            quantum: pragmas.quantum.unwrap_or(4.0),
            held_pointer: self.options.held_pointer,
            start: jiff::Zoned::now(),
        }
    }

    /// Whether every frame has the same nodes.
    pub(crate) fn is_static(&self) -> bool {
        self.scene().is_none_or(Scene::is_static) && self.join().is_none()
    }

    pub(crate) fn is_lone(&self) -> bool {
        matches!(self.tree, Tree::Lone { .. })
    }

    pub(crate) fn join(&self) -> Option<&Join> {
        if let Tree::Lone { join, .. } = &self.tree { join.as_ref() } else { None }
    }

    /// The top-level nodes of anything but a scene.
    pub(crate) fn fixed_nodes(&self) -> &[Node] {
        match &self.tree {
            Tree::Scene(_) => &[],
            Tree::Fixed(nodes) => nodes,
            Tree::Lone { window, .. } => std::slice::from_ref(window),
        }
    }

    /// The window of a file that is not a scene.
    pub(crate) fn lone_window(&self) -> Option<&Node> {
        self.fixed_nodes().first()
    }

    /// The size that such a file was opened at.
    pub(crate) fn lone_size(&self) -> Option<[u32; 2]> {
        let size: [f64; 2] = self.lone_window()?.get("size")?.numbers()?.try_into().ok()?;
        Some(size.map(|side| side as u32))
    }

    /// A run only warns of these, as its pages share their defines, and Flitter takes any. An export would be wrong.
    pub(crate) fn refuse_unread_defines(&self) -> Result<()> {
        let refused = |warning: &Diagnostic| Err(Diagnostic { severity: Severity::Error, ..warning.clone() });
        self.unread_defines.first().map_or(Ok(()), refused)
    }

    pub(crate) fn scene(&self) -> Option<&Scene> {
        if let Tree::Scene(scene) = &self.tree { Some(scene) } else { None }
    }

    /// What its nodes are built under.
    pub(crate) fn settings<'a>(&'a self, moment: &'a Moment) -> Settings<'a> {
        Settings {
            folder: &self.folder,
            media: self.options.media.as_deref(),
            size: self.size,
            lone_defines: if let Tree::Lone { defines, .. } = &self.tree { Some(defines) } else { None },
            keep_named: self.scene().is_some_and(Scene::samples),
            keeps_trees: self.keeps_trees,
            ..Settings::new(&self.options.files, &self.options.classes, moment)
        }
    }

    pub(crate) fn nodes(&mut self, moment: &Moment, host: &mut dyn Host) -> Result<Vec<Node>> {
        self.unread_defines.drain(..).for_each(|warning| host.warn(warning));
        let nodes = match &mut self.tree {
            Tree::Scene(scene) => scene.evaluate(moment, host)?,
            Tree::Fixed(nodes) => nodes.clone(),
            Tree::Lone { window, join, .. } => {
                let window =
                    join.as_ref().map_or_else(|| window.clone(), |join| join.paced(moment.fps).at(window, moment.time));
                let resized = |window: Node, size: &UVec2| window.with("size", size.as_dvec2().to_array());
                vec![self.size.iter().fold(window, resized)]
            }
        };
        Ok(if let Some(edit) = &self.edit { edit(&nodes) } else { nodes })
    }
}

fn unread_define(scene: &Path, name: &str, files: &Files) -> Diagnostic {
    let sources = files.sources();
    let is_gap = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let words = || sources.iter().flat_map(|source| source.text.split(is_gap));
    let warning = Diagnostic::warning(format!("{} never reads the defined name `{name}`", scene.display()));
    if words().any(|word| word == name) {
        warning.hint(format!("a define sets no attribute, and a `let` hides it; write `let {name}={name} or DEFAULT`"))
    } else {
        warning.suggest(name, words())
    }
}

/// Names the mistake of giving a folder or a picture in the place of a scene or a shader.
fn check_is_text(path: &Path, files: &Files) -> Result<()> {
    let name = path.display();
    if path.is_dir() && !Project::is_at(path) {
        let error = Diagnostic::error(format!("{name} is a folder, and has no shadertoy.toml"));
        return Err(error.hint("name a scene or a shader in it"));
    }
    // Pictures, videos and UTF-16 with no byte order mark all have a zero in their first few bytes.
    if !path.is_dir() && files.entry(path).is_ok_and(|source| source.text.chars().take(64).any(|it| it == '\0')) {
        return Err(Diagnostic::error(format!("{name} is not a scene or a shader: it is not UTF-8 text"))
            .hint("save text as UTF-8; a picture or a video is a shader's input, as in `effect.glsl -i photo.png`"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Engine;

    #[test]
    fn a_lone_shader_that_is_resized_is_as_if_opened_at_that_size() {
        let files = Files::default().with_file("a.glsl", "#section FRAGMENT_SHADER\nvoid main() { color = vec4(1); }");
        let options =
            Options { files, mesh: Some("sphere".into()), class: Some("vertex-entity".into()), ..Options::default() };
        let pictures = [[64, 16], [16, 48]].map(|size| {
            let mut document =
                Document::open(Path::new("a.glsl"), &Options { size: Some(size), ..options.clone() }).unwrap();
            document.size = Some(UVec2::new(16, 48));
            let (mut engine, moment) = (Engine::new(&Default::default()).unwrap(), document.clock(None).at(0));
            engine.picture(&mut document, &moment, Default::default()).unwrap().to_u8()
        });
        assert!(pictures[0] == pictures[1] && pictures[0].chunks(4).any(|pixel| pixel[0] == 255));
    }
}
