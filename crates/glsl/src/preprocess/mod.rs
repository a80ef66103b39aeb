//! The preprocessor: files are read a line at a time, and macros are expanded in what is left.

mod directives;
mod macros;

use std::rc::Rc;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Files, Location, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{Header, Version};
use crate::lex::{MAX_TOKENS, lex, too_many_tokens};
use crate::token::{Kind, Place, Symbol, Tables, Token, Tokens};
use macros::{Macro, Stream};

/// The most tokens that are read and copied on the way to the result.
const MAX_STEPS: usize = 20_000_000;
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
}

impl<'a> Options<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, version: Version { number: 330, es: false }, defines: &[], resolver: None }
    }
}

/// Preprocesses several texts as one shader.
pub fn preprocess(parts: &[Location], options: &Options) -> Result<Tokens> {
    let mut preprocessor = Preprocessor {
        options,
        tables: Tables::default(),
        header: Header::default(),
        macros: FxHashMap::default(),
        open_files: Vec::new(),
        included_once: FxHashSet::default(),
        steps: 0,
    };
    preprocessor.set_version(options.version)?;
    for definition in options.defines {
        preprocessor.predefine(definition)?;
    }
    preprocessor.open(parts, 0)?;
    let list = preprocessor.expand(Stream::of_files(), 0)?;
    Ok(Tokens { tables: preprocessor.tables, list, header: preprocessor.header })
}

struct Preprocessor<'a> {
    options: &'a Options<'a>,
    tables: Tables,
    header: Header,
    macros: FxHashMap<Symbol, Rc<Macro>>,
    /// The last is being read.
    open_files: Vec<OpenFile>,
    /// The sources that said `#pragma once`.
    included_once: FxHashSet<u16>,
    steps: usize,
}

struct OpenFile {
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
        self.conditions.last().is_none_or(|condition| condition.active)
    }
}

impl Preprocessor<'_> {
    /// Makes `parts` the next texts to be read.
    fn open(&mut self, parts: &[Location], depth: usize) -> Result<()> {
        if depth > MAX_INCLUDE_DEPTH {
            let message = format!("includes are nested deeper than the limit of {MAX_INCLUDE_DEPTH}");
            return Err(Diagnostic::error(message).hint("does a file include itself?"));
        }
        for part in parts.iter().rev() {
            let sources = &mut self.tables.sources;
            let index = sources.iter().position(|known| Arc::ptr_eq(known, &part.source)).unwrap_or_else(|| {
                sources.push(Arc::clone(&part.source));
                sources.len() - 1
            });
            let source = u16::try_from(index)
                .map_err(|_| Diagnostic::error(format!("more files are included than the limit of {}", u16::MAX)))?;
            if self.included_once.contains(&source) {
                continue;
            }
            let origin = Place { source: Some(source), start: part.range.start as u32, end: part.range.end as u32 };
            self.spend(part.range.len() / 2 + 100, None)?;
            let tokens = lex(part.text(), origin, &mut self.tables)?;
            self.open_files.push(OpenFile { tokens, next: 0, depth, conditions: Vec::new() });
        }
        Ok(())
    }

    /// The next token outside directives and skipped branches.
    fn read(&mut self) -> Result<Option<Token>> {
        while let Some(file) = self.open_files.last_mut() {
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
