//! The preprocessor: files are read a line at a time, and macros are expanded in what is left.

mod directives;
mod macros;

use std::path::{Component, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Files, Location, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{Header, Version};
use crate::lex::{MAX_TOKENS, lex, too_many_tokens};
use crate::token::{Kind, Place, Symbol, Tables, Token, Tokens};
pub use directives::SECTIONS;
use macros::{Macro, Stream};

/// The most tokens that are read and copied on the way to the result.
const MAX_STEPS: usize = 10_000_000;
const MAX_INCLUDE_DEPTH: usize = 64;

/// Gives the texts that an `#include` stands for, from the place of everything after that word.
pub type Resolver<'a> = &'a dyn Fn(&Location) -> Result<Vec<Location>>;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub files: &'a Files,
    /// Decides `__VERSION__` and `GL_ES`, where the shader has no `#version`.
    pub version: Version,
    /// Macros, each as it would follow `#define`.
    pub defines: &'a [&'a str],
    /// Handles each `#include` that is not of the form `"file"`.
    pub resolver: Option<Resolver<'a>>,
    /// The `#section` to read. What stands before a file's first section is always read.
    pub section: &'a str,
}

impl<'a> Options<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self {
            files,
            version: Version { number: 330, es: false },
            defines: &[],
            resolver: None,
            section: "FRAGMENT_SHADER",
        }
    }
}

/// Preprocesses several texts as one shader. Each text is read once, however often it is included.
pub fn preprocess(parts: &[Location], options: &Options) -> Result<Tokens> {
    let mut preprocessor = Preprocessor {
        options,
        tables: Tables::default(),
        header: Header::default(),
        macros: FxHashMap::default(),
        open_files: Vec::new(),
        begun: FxHashSet::default(),
        steps: 0,
    };
    preprocessor.set_version(options.version)?;
    for definition in options.defines {
        preprocessor.predefine(definition)?;
    }
    preprocessor.open(parts, 0)?;
    let list = preprocessor.expand(Stream::of_files(), 0)?;
    Ok(Tokens {
        tables: preprocessor.tables,
        list,
        header: preprocessor.header,
        macros: preprocessor.macros.into_keys().collect(),
    })
}

struct Preprocessor<'a> {
    options: &'a Options<'a>,
    tables: Tables,
    header: Header,
    macros: FxHashMap<Symbol, Rc<Macro>>,
    /// The last is being read.
    open_files: Vec<OpenFile>,
    begun: FxHashSet<Rc<Identity>>,
    steps: usize,
}

/// What makes two texts the same, however their paths are spelt: the file, the offset in it, and the text.
type Identity = (PathBuf, usize, String);

struct OpenFile {
    text: Location,
    identity: Rc<Identity>,
    /// Lets a file that is being read be included again, to no effect: it has an include guard or `#pragma once`.
    guarded: bool,
    in_other_section: bool,
    tokens: Vec<Token>,
    next: usize,
    depth: usize,
    conditions: Vec<Condition>,
}

/// An `#if` that has not ended yet.
struct Condition {
    opening: Token,
    active: bool,
    /// No later branch can be taken.
    settled: bool,
    has_else: bool,
}

impl OpenFile {
    fn is_active(&self) -> bool {
        !self.in_other_section && self.conditions_hold()
    }

    fn conditions_hold(&self) -> bool {
        self.conditions.last().is_none_or(|condition| condition.active)
    }
}

impl Preprocessor<'_> {
    /// Makes `parts` the next texts to be read.
    fn open(&mut self, parts: &[Location], depth: usize) -> Result<()> {
        if depth > MAX_INCLUDE_DEPTH {
            let message = format!("includes are nested deeper than the limit of {MAX_INCLUDE_DEPTH}");
            return Err(Diagnostic::error(message));
        }
        for part in parts.iter().rev() {
            self.spend(part.range.len() / 32 + 100, None)?;
            let identity = Rc::new(self.identity(part));
            if self.begun.contains(&identity) {
                self.refuse_cycle(&identity)?;
                continue;
            }
            let sources = &mut self.tables.sources;
            let index = sources.iter().position(|known| Arc::ptr_eq(known, &part.source)).unwrap_or_else(|| {
                sources.push(Arc::clone(&part.source));
                sources.len() - 1
            });
            let source = u16::try_from(index)
                .map_err(|_| Diagnostic::error(format!("more files are included than the limit of {}", u16::MAX)))?;
            let origin = Place { source: Some(source), start: part.range.start as u32, end: part.range.end as u32 };
            self.spend(part.range.len() / 2 + 100, None)?;
            let tokens = lex(part.text(), origin, &mut self.tables)?;
            let guarded = tokens.iter().take(2).map(|&token| self.tables.text(token)).eq(["#", "ifndef"]);
            let (text, conditions) = (part.clone(), Vec::new());
            let file =
                OpenFile { text, identity, guarded, in_other_section: false, tokens, next: 0, depth, conditions };
            self.open_files.push(file);
        }
        Ok(())
    }

    fn identity(&self, text: &Location) -> Identity {
        let written = |path: &PathBuf| {
            path.components().fold(PathBuf::new(), |mut tidy, part| {
                if part != Component::CurDir && !(part == Component::ParentDir && tidy.pop()) {
                    tidy.push(part);
                }
                tidy
            })
        };
        let file =
            text.source.path.as_ref().map(|path| self.options.files.locate(path).unwrap_or_else(|_| written(path)));
        (file.unwrap_or_else(|| text.source.name.as_str().into()), text.range.start, text.text().to_owned())
    }

    fn refuse_cycle(&self, identity: &Rc<Identity>) -> Result<()> {
        let being_read = self.open_files.iter().filter(|file| file.next > 0);
        let chain: Vec<&OpenFile> = being_read.skip_while(|file| file.identity != *identity).collect();
        let Some(first) = chain.first().filter(|first| !first.guarded) else { return Ok(()) };
        let names: Vec<&str> = chain.iter().chain([first]).map(|file| file.text.source.name.as_str()).collect();
        let error = Diagnostic::error(format!("these includes form a cycle: {}", names.join(" -> ")));
        Err(chain.iter().rev().fold(error, |error, file| {
            error.label(self.tables.location(file.tokens[file.next - 1].place), "included here")
        }))
    }

    /// The next token outside directives and skipped branches.
    fn read(&mut self) -> Result<Option<Token>> {
        while let Some(file) = self.open_files.last_mut() {
            // A text that waited its turn may have been included in the meantime.
            if file.next == 0 && !self.begun.insert(Rc::clone(&file.identity)) {
                file.tokens.clear();
            }
            let Some(&token) = file.tokens.get(file.next) else {
                if let Some(condition) = file.conditions.last() {
                    let message = format!("this `#{}` has no `#endif`", self.tables.text(condition.opening));
                    return Err(self.tables.error(condition.opening, message));
                }
                self.open_files.pop();
                continue;
            };
            file.next += 1;
            if token.starts_line && self.tables.text(token) == "#" {
                let rest = file.tokens[file.next..].iter().take_while(|token| !token.starts_line);
                let line: Vec<Token> = rest.copied().collect();
                file.next += line.len();
                if let Some(section) = self.directive(&line)? {
                    return Ok(Some(section));
                }
            } else if file.is_active() {
                return Ok(Some(token));
            }
        }
        Ok(None)
    }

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
