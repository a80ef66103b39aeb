//! The parser's place among the tokens.

use std::sync::Arc;

use fragloom_base::{Diagnostic, Errors, Result, Source, deeper};
use rustc_hash::FxHashSet;

use super::layout::{TAB_WIDTH, tokenize};
use super::lexer::{Class, Token, Tokens};
use super::{Expr, Kind, Name, Span};

/// How deep brackets, blocks and chains of operators may go, together.
const MAX_NESTING: usize = 500;

pub(super) struct Parser<'a> {
    pub source: &'a Arc<Source>,
    tokens: Vec<Token>,
    /// What the lexer found wrong with each line that it marked as broken.
    faults: Vec<Diagnostic>,
    pub errors: &'a mut Errors,
    pub broken_lines: usize,
    pub position: usize,
    pub depth: usize,
    /// The greatest depth in the chain that is being parsed.
    deepest: usize,
    names: FxHashSet<Arc<str>>,
    /// Whether a name is bound before the file starts.
    is_inherited: &'a dyn Fn(&str) -> bool,
    /// Each name used as a value so far.
    pub mentions: Vec<Arc<str>>,
    /// How many imports and includes there have been so far.
    pub loads: usize,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Arc<Source>, is_inherited: &'a dyn Fn(&str) -> bool, errors: &'a mut Errors) -> Self {
        let Tokens { list: tokens, faults } = tokenize(source);
        let (broken_lines, position, depth, deepest, names, mentions, loads) = Default::default();
        Self {
            source,
            tokens,
            faults,
            errors,
            broken_lines,
            position,
            depth,
            deepest,
            names,
            is_inherited,
            mentions,
            loads,
        }
    }

    fn token(&self, ahead: usize) -> &Token {
        &self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    pub fn class(&self, ahead: usize) -> Class {
        self.token(ahead).class
    }

    pub fn text(&self, ahead: usize) -> &'a str {
        &self.source.text[self.token(ahead).span.clone()]
    }

    pub fn span(&self, ahead: usize) -> Span {
        self.token(ahead).span.clone()
    }

    pub fn start(&self) -> usize {
        self.token(0).span.start
    }

    pub fn advance(&mut self) -> Span {
        let span = self.span(0);
        self.position += 1;
        span
    }

    /// Whether the next token is a name that is being given a value, and so is no keyword.
    pub fn at_binding(&self) -> bool {
        self.class(0) == Class::Word && self.text(1) == "="
    }

    /// Takes a keyword or a punctuation mark, if it is next.
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.text(0) == text && !self.at_binding();
        self.position += usize::from(found);
        found
    }

    pub fn eat_class(&mut self, class: Class) -> bool {
        let found = self.class(0) == class;
        self.position += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &'static str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.suggest_keyword(self.expected(&format!("`{text}`")), text)) }
    }

    pub fn expected(&self, wanted: &str) -> Diagnostic {
        let found = match self.class(0) {
            Class::Broken(index) => return self.faults[index].clone(),
            Class::Misindent => {
                let error = Diagnostic::error("this line is not indented like any block above it");
                let hint = format!("a tab counts as {TAB_WIDTH} spaces; indent with one or the other");
                return error.at(self.source.at(self.span(0))).hint(hint);
            }
            Class::Newline => "the end of the line".into(),
            Class::Indent => "an indented line".into(),
            Class::Dedent => "the end of the block".into(),
            Class::End => "the end of the file".into(),
            Class::String => "a string".into(),
            _ => format!("`{}`", self.text(0)),
        };
        let error = Diagnostic::error(format!("expected {wanted}, found {found}"));
        let error = error.at(self.source.at(self.span(0)));
        match self.text(0) {
            "," | "[" => error.hint("a vector is written with semicolons, as in `1;2;3`"),
            "=" => error.hint("`let name=value` binds a name, and `==` compares"),
            "<" | ">" | "<=" | ">=" | "==" | "!=" => error.hint("a comparison has two sides; join several with `and`"),
            "//" => error.hint("a comment starts with `--`"),
            "else" | "elif" => error.hint("it must follow an `if` block at the same indentation"),
            _ => error,
        }
    }

    /// Whether a word is bound outside the file, or has been met in it before.
    pub fn may_be_bound(&self, word: &str) -> bool {
        self.names.contains(word) || (self.is_inherited)(word)
    }

    /// Takes the next token as a name, without the `sigil` bytes before it.
    pub fn take_name(&mut self, sigil: usize) -> Name {
        let text = &self.text(0)[sigil..];
        let text = self.names.get(text).cloned().unwrap_or_else(|| text.into());
        self.names.insert(Arc::clone(&text));
        Name { text, span: self.advance() }
    }

    pub fn name(&mut self) -> Result<Name> {
        if self.class(0) == Class::Word { Ok(self.take_name(0)) } else { Err(self.expected("a name")) }
    }

    pub fn name_list(&mut self) -> Result<Vec<Name>> {
        let mut names = vec![self.name()?];
        while self.eat(";") {
            names.push(self.name()?);
        }
        Ok(names)
    }

    /// An expression from `start` to the last token taken.
    pub fn finish(&self, start: usize, kind: Kind) -> Expr {
        Expr { kind, span: self.span_from(start) }
    }

    pub fn span_from(&self, start: usize) -> Span {
        let taken = &self.tokens[..self.position.min(self.tokens.len())];
        let end = taken.iter().rfind(|token| !token.span.is_empty()).map_or(start, |token| token.span.end);
        start..end.max(start)
    }

    /// Parses something one level further in.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        self.reach(self.depth)?;
        let parsed = deeper(|| parse(self));
        self.depth -= 1;
        parsed
    }

    /// Parses something like `a+b+c`, where each [`Self::link`] pushes all that came before one level further in.
    pub fn chain(&mut self, parse: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let outside = std::mem::replace(&mut self.deepest, self.depth);
        let parsed = parse(self);
        self.deepest = self.deepest.max(outside);
        parsed
    }

    pub fn link(&mut self) -> Result<()> {
        self.reach(self.deepest + 1)
    }

    fn reach(&mut self, depth: usize) -> Result<()> {
        self.deepest = self.deepest.max(depth);
        if depth <= MAX_NESTING {
            return Ok(());
        }
        let error = Diagnostic::error(format!("this is nested deeper than the limit of {MAX_NESTING} levels"));
        Err(error.at(self.source.at(self.span(0))).hint("name some of its parts with `let`"))
    }
}
