//! What the page is told as it opens: where it is, and the names that its editor colours.

use fragloom::editor::{glsl_keywords, glsl_types, scene_keywords, scene_values};
use fragloom::{Dialect, Look};
use serde::Serialize;

use super::Server;
use super::built_in::{self, BuiltIn};

/// As many as a shader can sample.
const NAMED_INPUTS: usize = 16;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct About {
    folder: String,
    first: Option<String>,
    pictures: Vec<BuiltIn>,
    /// The longest side of a picture that the page can show.
    max_side: u32,
    dialects: Vec<DialectHelp>,
    glsl_keywords: Vec<&'static str>,
    glsl_types: Vec<&'static str>,
    scene_keywords: Vec<&'static str>,
    scene_values: Vec<&'static str>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct DialectHelp {
    name: &'static str,
    /// How its files' names end.
    endings: Vec<&'static str>,
    /// The names that it gives to shaders.
    words: Vec<&'static str>,
    /// What its shaders call each input.
    inputs: Vec<String>,
}

pub fn about(server: &Server) -> About {
    About {
        folder: server.folder.root().to_string_lossy().into_owned(),
        first: server.first.clone(),
        pictures: built_in::list(),
        max_side: Look::MAX_PREVIEW_SIDE,
        dialects: Dialect::ALL.map(dialect_help).into(),
        glsl_keywords: glsl_keywords().collect(),
        glsl_types: glsl_types().collect(),
        scene_keywords: scene_keywords().collect(),
        scene_values: scene_values().collect(),
    }
}

fn dialect_help(dialect: Dialect) -> DialectHelp {
    let rules = dialect.rules();
    let (endings, inputs) = (rules.files.iter().map(|(ending, _)| *ending), (0..NAMED_INPUTS).map(rules.input_name));
    let words = rules.words.iter().map(|(word, _)| *word).collect();
    DialectHelp { name: rules.name, endings: endings.collect(), words, inputs: inputs.collect() }
}
