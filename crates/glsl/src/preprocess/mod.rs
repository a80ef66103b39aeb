//! The preprocessor: files are read a line at a time, and macros are expanded in what is left.

mod directives;
mod files;
mod macros;

use std::rc::Rc;

use fragloom_base::{Diagnostic, Files, Location, Result};
use rustc_hash::FxHashMap;

use crate::ast::{Header, Version};
use crate::lex::{MAX_TOKENS, lex, too_many_tokens};
use crate::token::{Kind, Place, Symbol, Tables, Token, Tokens};
pub use directives::SECTIONS;
use files::{Identity, OpenFile, Text};
use macros::{Macro, Stream};

/// The most tokens that are read and copied on the way to the result.
const MAX_STEPS: usize = 10_000_000;

/// Gives the texts that an `#include` stands for, from the place of everything after that word.
pub type Resolver<'a> = &'a dyn Fn(&Location) -> Result<Vec<Location>>;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub files: &'a Files,
    /// Decides `__VERSION__` and `GL_ES`, where the shader has no `#version`.
    pub version: Version,
    /// Macros, each as it would follow `#define`.
    pub defines: &'a [&'a str],
    /// Handles each `#include` that is of neither of the forms `"file"` and `<file>`.
    pub resolver: Option<Resolver<'a>>,
    /// How the names start of the directives that the dialect reads for itself.
    pub own_directives: &'a [&'a str],
    /// The `#section` to read. What stands before a file's first section is always read.
    pub section: &'a str,
    /// The lines that the shader's own program puts before it, which `__LINE__` counts.
    pub header_lines: usize,
}

impl<'a> Options<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self {
            files,
            version: Version { number: 330, es: false },
            defines: &[],
            resolver: None,
            own_directives: &[],
            section: "FRAGMENT_SHADER",
            header_lines: 0,
        }
    }
}

/// Preprocesses several texts as one shader. A text is read each time that it is included, as in C.
pub fn preprocess(parts: &[Location], options: &Options) -> Result<Tokens> {
    let mut preprocessor = Preprocessor {
        options,
        tables: Tables::default(),
        header: Header::default(),
        macros: FxHashMap::default(),
        open_files: Vec::new(),
        texts: FxHashMap::default(),
        has_repeats: false,
        steps: 0,
    };
    preprocessor.set_version(options.version)?;
    for definition in options.defines.iter().copied().chain(options.files.libraries().macros.iter().map(String::as_str))
    {
        preprocessor.predefine(definition)?;
    }
    preprocessor.open(parts, 0)?;
    let list = preprocessor.expand(Stream::of_files(), 0)?;
    Ok(Tokens {
        tables: preprocessor.tables,
        list,
        header: preprocessor.header,
        macros: preprocessor.macros.into_keys().collect(),
        has_repeats: preprocessor.has_repeats,
    })
}

struct Preprocessor<'a> {
    options: &'a Options<'a>,
    tables: Tables,
    header: Header,
    macros: FxHashMap<Symbol, Rc<Macro>>,
    /// The last is being read.
    open_files: Vec<OpenFile>,
    texts: FxHashMap<Identity, Rc<Text>>,
    has_repeats: bool,
    steps: usize,
}

impl Preprocessor<'_> {
    fn spend(&mut self, steps: usize, at: Option<Token>) -> Result<()> {
        self.steps += steps;
        if self.steps <= MAX_STEPS {
            return Ok(());
        }
        let message = format!("macros and includes take more than the limit of {MAX_STEPS} steps to expand");
        Err(Diagnostic::error(message).at(at.and_then(|token| self.tables.location(token.place))))
    }

    fn emit(&self, output: &mut Vec<Token>, token: Token) -> Result<()> {
        if output.len() == MAX_TOKENS {
            return Err(too_many_tokens().at(self.tables.location(token.place)));
        }
        output.push(token);
        Ok(())
    }

    fn number(&mut self, value: usize, place: Place) -> Token {
        Token::new(Kind::Number, self.tables.symbol(&value.to_string()), place)
    }

    fn predefine(&mut self, definition: &str) -> Result<()> {
        let tokens = lex(definition, Place::default(), &mut self.tables)?;
        tokens.split_first().map_or(Ok(()), |(&name, rest)| self.define(name, rest))
    }

    fn set_version(&mut self, version: Version) -> Result<()> {
        self.predefine(&format!("__VERSION__ {}", version.number))?;
        self.predefine("__FILE__ 0")?;
        self.predefine("GL_FRAGMENT_PRECISION_HIGH 1")?;
        let (defined, undefined) = if version.es { ("GL_ES", "GL_core_profile") } else { ("GL_core_profile", "GL_ES") };
        self.macros.remove(&self.tables.symbol(undefined));
        self.predefine(&format!("{defined} 1"))
    }
}
