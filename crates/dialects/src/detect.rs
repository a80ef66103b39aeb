//! Tells a shader's dialect from what it defines once it is preprocessed.

use std::cell::Cell;
use std::path::Path;

use fragloom_base::{Files, Location, Result, nearest};
use fragloom_glsl::{Options, Outline, Tokens, preprocess};

use crate::{Dialect, vscode};

/// What each dialect judges a text by.
pub(crate) struct Clues<'a> {
    pub text: &'a Location,
    pub tokens: &'a Tokens,
    pub outline: Outline<'a>,
    pub has_main: bool,
    /// Whether it includes from a pool, an asset or a class.
    pub has_lisp_include: bool,
}

impl Clues<'_> {
    pub fn mentions(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.outline.words.contains(word))
    }
}

/// The confidence that goes with the strongest sign that is there.
pub(crate) fn strongest<const N: usize>(signs: [(u8, bool); N]) -> u8 {
    signs.into_iter().filter(|(_, is_there)| *is_there).map(|(confidence, _)| confidence).max().unwrap_or(0)
}

pub(crate) fn has_extension(text: &Location, extension: &str) -> bool {
    Path::new(&text.source.name).extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// The dialect of a shader. A syntax error does not hide it, so the error is reported in the author's own terms.
pub(crate) fn detect(text: &Location, options: Options) -> Result<Dialect> {
    let is_hosted = |dialect: &Dialect| dialect.rules().host_language.is_some_and(|own| has_extension(text, own));
    if let Some(dialect) = Dialect::ALL.into_iter().find(is_hosted) {
        return Ok(dialect);
    }
    let has_lisp_include = Cell::new(false);
    let resolver = |argument: &Location| {
        has_lisp_include.set(has_lisp_include.get() || !argument.text().starts_with(['<', '"']));
        options.resolver.map_or(Ok(Vec::new()), |resolve| resolve(argument))
    };
    let options = Options { own_directives: vscode::DIRECTIVES, ..options };
    // LÖVE's entry points may each be behind the macro of their stage.
    for stage in ["PIXEL 1", "VERTEX 1"] {
        let options = Options { defines: &[stage, "HW_PERFORMANCE 1"], resolver: Some(&resolver), ..options };
        let tokens = preprocess(std::slice::from_ref(text), &options);
        if has_lisp_include.get() && tokens.is_err() {
            return Ok(Dialect::Trial);
        }
        let (tokens, has_lisp_include) = (&tokens?, has_lisp_include.get());
        let outline = tokens.outline();
        let clues = Clues { text, tokens, has_main: outline.defines("main"), outline, has_lisp_include };
        let judged = Dialect::ALL.map(|dialect| ((dialect.rules().confidence)(&clues), dialect));
        if let Some((1.., dialect)) = judged.into_iter().max_by_key(|(confidence, _)| *confidence) {
            return Ok(dialect);
        }
    }
    Ok(Dialect::Flitter)
}

/// Each entry point, with the types among its parameters that tell it from a helper with a like name.
const ENTRY_POINTS: [(&str, &[&str]); 10] = [
    ("main", &[]),
    ("mainImage", &[]),
    ("mainSound", &[]),
    ("mainCubemap", &[]),
    ("post_process", &["sampler2D"]),
    ("effect", &["Image"]),
    ("effects", &["Image"]),
    ("position", &["mat4", "vec4"]),
    ("pixelmain", &[]),
    ("vertexmain", &[]),
];

impl Dialect {
    /// Whether a file is GLSL that can only be included: it has no entry point, not even a misspelt or broken one.
    pub fn is_library(files: &Files, path: &Path) -> bool {
        let files = files.afresh();
        let Ok(text) = files.source(path).map(|source| source.whole()) else { return false };
        let defines = &["PIXEL 1", "VERTEX 1", "HW_PERFORMANCE 1"];
        let options = Options { defines, own_directives: vscode::DIRECTIVES, ..Options::new(&files) };
        let is_glsl = ["glsl", "frag", "fs", "fsh"].iter().any(|extension| has_extension(&text, extension));
        let Some(Ok(tokens)) = is_glsl.then(|| preprocess(&[text], &options)) else { return false };
        let outline = tokens.outline();
        let has_entry_point = |&(entry, types): &(&str, &[&str])| {
            let is_meant = |(name, parameters): &(&str, Vec<&str>)| {
                // Helpers such as `map` and `gain` are spelt much like `main`, but take parameters.
                let fits = types.iter().all(|ty| parameters.contains(ty)) && (entry != "main" || parameters.len() < 2);
                fits && nearest(entry, [*name]).is_some() || *name == entry && entry != "position"
            };
            // A function whose head has a syntax error is outlined as a declaration.
            outline.functions.iter().any(is_meant) || outline.declares(&[&[entry], types].concat())
        };
        // A template's `<%include>` may bring one, and Trial's sections are checked without one.
        let is_opaque = outline.has_sections || outline.words.contains("include") || tokens.has_macro("mainImage");
        // Statements with no function round them are the inside of `main`.
        !is_opaque
            && !outline.words.contains("getFromColor")
            && !ENTRY_POINTS.iter().any(has_entry_point)
            && (!outline.functions.is_empty() || tokens.parse().is_ok())
    }
}
