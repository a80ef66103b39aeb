//! What the page wants drawn, as a document.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::OnceLock;

use fragloom::{Document, Files, Node, Options, Result, Vector, deeper};
use serde::{Deserialize, Serialize};

/// A scene has a size of its own.
const LONE_SIZE: [u32; 2] = [640, 360];

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Sketch {
    entry: String,
    /// Texts that stand in for files of the folder, or that it does not have.
    files: BTreeMap<String, String>,
    /// A lone shader's.
    inputs: Vec<Input>,
    size: Option<[u32; 2]>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
struct Input {
    file: String,
    /// With a size, the file is a shader that draws the picture.
    size: Option<[f64; 2]>,
}

/// What the controls set: for a node's key, the values of some attributes.
pub type Tunings = BTreeMap<String, BTreeMap<String, Setting>>;

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Setting {
    Numbers(Vec<f64>),
    Choice(String),
}

/// Names nodes by kind and number, parents first, so that a key outlasts most edits.
#[derive(Default)]
pub struct Keys(HashMap<String, usize>);

impl Keys {
    pub fn next(&mut self, node: &Node) -> String {
        let count = self.0.entry(node.kind().to_owned()).or_default();
        *count += 1;
        format!("{}#{count}", node.kind())
    }
}

/// Those that the server was started with.
pub static LIBRARIES: OnceLock<fragloom::Libraries> = OnceLock::new();

impl Sketch {
    pub fn files(&self) -> Result<Files> {
        let files =
            Files::default().confined_to(Path::new("."))?.with_libraries(LIBRARIES.get().cloned().unwrap_or_default());
        Ok(self.files.iter().fold(files, |files, (name, text)| files.with_file(name, text.as_str())))
    }

    pub fn open(&self, files: &Files, tunings: &Tunings) -> Result<Document> {
        let size = self.size.or((!self.is_scene()).then_some(LONE_SIZE));
        let mut document =
            Document::open(Path::new(&self.entry), &Options { files: files.clone(), size, ..Options::default() })?;
        self.tune(&mut document, tunings);
        Ok(document)
    }

    pub fn tune(&self, document: &mut Document, tunings: &Tunings) {
        let inputs: Vec<_> = self.inputs.iter().filter(|_| !self.is_scene()).map(Input::node).collect();
        let tunings = tunings.clone();
        document.edit_with(Box::new(move |nodes| {
            let with_inputs = |window: &Node| {
                let shaders = window.children().iter().map(|shader| shader.clone().with_children(inputs.clone()));
                window.clone().with_children(shaders.collect())
            };
            let nodes: Vec<_> =
                if inputs.is_empty() { nodes.to_vec() } else { nodes.iter().map(with_inputs).collect() };
            if tunings.is_empty() { nodes } else { tuned(&nodes, &tunings, &mut Keys::default()) }
        }));
    }

    fn is_scene(&self) -> bool {
        Document::is_scene(Path::new(&self.entry))
    }
}

impl Input {
    fn node(&self) -> Node {
        let node = self.size.map_or_else(|| Node::new("media"), |size| Node::new("shader").with("size", size));
        node.with("filename", self.file.as_str())
    }
}

fn tuned(nodes: &[Node], tunings: &Tunings, keys: &mut Keys) -> Vec<Node> {
    let tune = |node: &Node| {
        let settings = tunings.get(&keys.next(node)).into_iter().flatten();
        let node = node.clone().with_children(deeper(|| tuned(node.children(), tunings, keys)));
        settings.fold(node, |node, (name, setting)| match setting {
            Setting::Numbers(numbers) => node.with(name, &numbers[..]),
            Setting::Choice(option) => node.with(name, Vector::symbol(option)),
        })
    };
    nodes.iter().map(tune).collect()
}
