//! The table of dialects. Nothing else lists them.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use fragloom_base::{Diagnostic, Files, Result};
use fragloom_glsl::Options;
use fragloom_glsl::ast::Item;

use crate::detect::Clues;
use crate::{Conventions, Effect, Request};

macro_rules! dialects {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Dialect { $($variant),* }

        impl Dialect {
            pub const ALL: [Self; [$(Self::$variant),*].len()] = [$(Self::$variant),*];
            /// What a node's `dialect` can be.
            pub const CHOICES: &[&str] = &["detect", $(crate::$module::RULES.name),*];

            pub fn rules(self) -> &'static Rules {
                match self { $(Self::$variant => &crate::$module::RULES),* }
            }
        }
    };
}

// A dialect is a module with `RULES`, and a row here.
dialects! {
    Flitter => flitter,
    Shadertoy => shadertoy,
    Love => love,
    WebGl => webgl,
    Trial => trial,
    Isf => isf,
    Transition => transition,
    GlslViewer => glslviewer,
    VsCode => vscode,
    Bonzomatic => bonzomatic,
}

/// All that the rest of fragloom knows of a dialect.
pub struct Rules {
    /// What `--dialect` calls it.
    pub name: &'static str,
    /// What people call it.
    pub title: &'static str,
    /// How its files' names end, where `/` is the start of a name, each with
    /// the words that such a file must have if it is to hold a shader.
    pub files: &'static [(&'static str, &'static [&'static str])],
    /// The extension of files that hold its shaders inside another language. They need no detection.
    pub(crate) host_language: Option<&'static str>,
    /// How sure it is, from 0 to 100, that a text is its own. The surest dialect is taken.
    pub(crate) confidence: fn(&Clues<'_>) -> u8,
    pub(crate) compile: fn(&Request<'_>, Options<'_>) -> Result<Effect>,
    /// The rewrites that need types. Each stage goes through them once it has been checked.
    pub(crate) rewrite_checked: fn(&mut Vec<Item>) -> Result<()>,
    pub(crate) open_project: OpenProject,
    pub conventions: Conventions,
    /// The extension and the text of the file that `fragloom new` writes.
    pub starter: (&'static str, &'static str),
    /// The names that it gives to shaders, with a few words on each, for completion.
    pub words: &'static [(&'static str, &'static str)],
    /// Its own words for types, each with GLSL's. Messages use the first.
    pub spellings: &'static [(&'static str, &'static str)],
    /// What its shaders call the nth input.
    pub input_name: fn(usize) -> String,
}

/// Takes the arguments of [`Effect::open_project`].
type OpenProject = fn(&Files, &Path, Option<&str>, usize) -> Option<Result<Effect>>;

impl Dialect {
    pub fn name(self) -> &'static str {
        self.rules().name
    }

    /// Whether a file has a shader of some dialect. A game's folder has other Lua, Lisp, JSON and TOML files too.
    pub fn finds_shader_in(files: &Files, path: &Path) -> bool {
        let name = format!("/{}", path.file_name().unwrap_or_default().to_string_lossy().to_lowercase());
        let mentions = |word: &&str| files.afresh().source(path).is_ok_and(|source| source.text.contains(word));
        let mut known = Self::ALL.into_iter().flat_map(|dialect| dialect.rules().files);
        known.any(|(ending, words)| name.ends_with(ending) && words.iter().all(mentions))
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Dialect {
    type Err = Diagnostic;

    fn from_str(name: &str) -> Result<Self, Diagnostic> {
        let wanted = name.to_lowercase().replace('ö', "o");
        Self::ALL.into_iter().find(|dialect| dialect.name() == wanted).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            Diagnostic::error(format!("`{name}` is not a dialect")).hint(format!("the dialects are {known}"))
        })
    }
}
