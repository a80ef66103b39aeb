//! The texts that are being read: the shader's own, and those that it includes.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Location, Result, tidy};

use super::Preprocessor;
use crate::lex::lex;
use crate::token::{Place, Token};

const MAX_INCLUDE_DEPTH: usize = 64;
/// What finding a text costs, beside its length.
const STEPS_PER_TEXT: usize = 100;

/// What makes two texts the same, however their paths are spelt: the file, the offset in it, and the text.
pub(super) type Identity = (PathBuf, usize, String);

/// A text is cut into tokens once, so that they have the same places each time that it is read.
pub(super) struct Text {
    pub whole: Location,
    place: Place,
    pub tokens: Vec<Token>,
    /// Its `#pragma once` has been met.
    pub is_spent: Cell<bool>,
}

pub(super) struct OpenFile {
    pub text: Rc<Text>,
    pub next: usize,
    pub depth: usize,
    pub in_other_section: bool,
    pub conditions: Vec<Condition>,
    /// An offset in the source, and what `__LINE__` is on its line.
    pub known_line: (u32, usize),
}

/// An `#if` that has not ended yet.
pub(super) struct Condition {
    pub opening: Token,
    pub active: bool,
    /// No later branch can be taken.
    pub settled: bool,
    pub has_else: bool,
}

impl OpenFile {
    pub fn is_active(&self) -> bool {
        !self.in_other_section && self.conditions_hold()
    }

    pub fn conditions_hold(&self) -> bool {
        self.conditions.last().is_none_or(|condition| condition.active)
    }
}

impl Preprocessor<'_> {
    /// Makes `parts` the next texts to be read. Their lines are counted as if they were joined.
    pub(super) fn open(&mut self, parts: &[Location], depth: usize) -> Result<()> {
        let (mut files, mut line) = (Vec::new(), 1 + if depth == 0 { self.options.header_lines } else { 0 });
        for part in parts {
            let text = self.text(part)?;
            if !text.is_spent.get() {
                self.refuse_cycle(&text, depth > MAX_INCLUDE_DEPTH)?;
                self.spend(text.tokens.len(), None)?;
                let known_line = (text.place.start, line);
                files.push(OpenFile {
                    text,
                    next: 0,
                    depth,
                    in_other_section: false,
                    conditions: Vec::new(),
                    known_line,
                });
            }
            line += part.text().matches('\n').count() + 1;
        }
        if depth > MAX_INCLUDE_DEPTH {
            let message = format!("includes are nested deeper than the limit of {MAX_INCLUDE_DEPTH}");
            return Err(Diagnostic::error(message));
        }
        self.open_files.extend(files.into_iter().rev());
        Ok(())
    }

    fn text(&mut self, part: &Location) -> Result<Rc<Text>> {
        self.spend(part.range.len() / 32 + STEPS_PER_TEXT, None)?;
        let file = part.source.path.as_ref().map(|path| self.options.files.locate(path).unwrap_or_else(|_| tidy(path)));
        let identity = (file.unwrap_or_else(|| part.source.name.as_str().into()), part.range.start, part.text().into());
        if let Some(known) = self.texts.get(&identity) {
            self.has_repeats = true;
            return Ok(Rc::clone(known));
        }
        self.spend(part.range.len() / 4 + self.tables.sources.len(), None)?;
        let sources = &mut self.tables.sources;
        let index = sources.iter().position(|known| Arc::ptr_eq(known, &part.source)).unwrap_or_else(|| {
            sources.push(Arc::clone(&part.source));
            sources.len() - 1
        });
        let source = u16::try_from(index).expect("each source costs a step for each before it, so there are few");
        let place = Place { source: Some(source), start: part.range.start as u32, end: part.range.end as u32 };
        let tokens = lex(part.text(), place, &mut self.tables)?;
        let text = Rc::new(Text { whole: part.clone(), place, tokens, is_spent: Cell::new(false) });
        self.texts.insert(identity, Rc::clone(&text));
        Ok(text)
    }

    /// A cycle that passes through an `#if`, such as an include guard, may end. It is followed as deep as is allowed.
    fn refuse_cycle(&mut self, text: &Rc<Text>, is_too_deep: bool) -> Result<()> {
        self.spend(self.open_files.len(), None)?;
        let being_read: Vec<&OpenFile> = self.open_files.iter().filter(|file| file.next > 0).collect();
        let Some(start) = being_read.iter().rposition(|file| Rc::ptr_eq(&file.text, text)) else { return Ok(()) };
        let chain = &being_read[start..];
        if !is_too_deep && chain.iter().any(|file| !file.conditions.is_empty()) {
            return Ok(());
        }
        let texts = chain.iter().map(|file| &file.text).chain([text]);
        let names: Vec<&str> = texts.map(|text| text.whole.source.name.as_str()).collect();
        let error = Diagnostic::error(format!("these includes form a cycle: {}", names.join(" -> ")));
        Err(chain.iter().rev().fold(error, |error, file| {
            error.label(self.tables.location(file.text.tokens[file.next - 1].place), "included here")
        }))
    }

    /// The next token outside directives and skipped branches.
    pub(super) fn read(&mut self) -> Result<Option<Token>> {
        while let Some(file) = self.open_files.last_mut() {
            // A text that waited its turn may have been included in the meantime.
            let is_wanted = file.next > 0 || !file.text.is_spent.get();
            let Some(&token) = file.text.tokens.get(file.next).filter(|_| is_wanted) else {
                if let Some(condition) = file.conditions.last() {
                    let message = format!("this `#{}` has no `#endif`", self.tables.text(condition.opening));
                    return Err(self.tables.error(condition.opening, message));
                }
                self.open_files.pop();
                continue;
            };
            file.next += 1;
            if token.starts_line && self.tables.text(token) == "#" {
                let rest = file.text.tokens[file.next..].iter().take_while(|token| !token.starts_line);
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

    /// What `__LINE__` stands for at `token`.
    pub(super) fn line_of(&mut self, token: Token) -> Result<usize> {
        let Some(place) = self.tables.location(token.place) else { return Ok(0) };
        let file = self.open_files.last().filter(|file| file.text.place.source == token.place.source);
        let known = file.map(|file| file.known_line).filter(|(offset, _)| *offset <= token.place.start);
        let (offset, line) = known.unwrap_or((0, 1));
        let between = &place.source.text[offset as usize..place.range.start];
        self.spend(between.len() / 64, Some(token))?;
        Ok(line + between.matches('\n').count())
    }
}
