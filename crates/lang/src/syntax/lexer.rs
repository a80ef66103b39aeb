//! Tokens, with indentation made explicit. No word is reserved, so keywords are left to the parser.

use std::sync::Arc;

use fragloom_base::{Diagnostic, Result, Source};

use super::{Span, string};
use crate::number::{MULTIPLIERS, parse_number, parse_time};

const TAB_WIDTH: usize = 8;
const MAX_NAME_BYTES: usize = 256;
/// Longer ones come first.
const PUNCTUATION: [&str; 26] = [
    "**", "//", "..", "<<", "<=", ">=", "==", "!=", "(", ")", "[", "]", ",", ";", "=", "<", ">", "+", "-", "*", "/",
    "%", "|", "$", "@", "\\\n",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Word,
    Node,
    Tag,
    Symbol,
    Number(f64),
    String,
    Punctuation,
    Newline,
    Indent,
    Dedent,
    End,
}

pub(super) struct Token {
    pub class: Class,
    pub span: Span,
}

struct Lexer<'a> {
    source: &'a Arc<Source>,
    position: usize,
    tokens: Vec<Token>,
    /// The indentation of each open block.
    levels: Vec<usize>,
    /// The position of each open bracket. Lines and indentation mean nothing inside one.
    brackets: Vec<usize>,
}

pub(super) fn tokenize(source: &Arc<Source>) -> Result<Vec<Token>> {
    let mut lexer = Lexer { source, position: 0, tokens: Vec::new(), levels: Vec::new(), brackets: Vec::new() };
    if source.text.starts_with("#!") {
        lexer.skip(|c| !is_line_end(c));
    }
    while lexer.position < source.text.len() {
        lexer.line()?;
    }
    if let Some(&open) = lexer.brackets.last() {
        return Err(Diagnostic::error("this bracket is never closed").at(source.at(open..open + 1)));
    }
    let end = source.text.trim_end().len();
    let closing = std::iter::repeat_n(Class::Dedent, lexer.levels.len().saturating_sub(1)).chain([Class::End]);
    lexer.tokens.extend(closing.map(|class| Token { class, span: end..end }));
    Ok(lexer.tokens)
}

fn is_line_end(c: char) -> bool {
    c == '\n' || c == '\r'
}

/// Characters that come unseen with pasted text, and take no room.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{feff}')
}

fn is_blank(c: char) -> bool {
    (c.is_whitespace() && !is_line_end(c)) || is_invisible(c)
}

/// The length of the name that starts `text`, or zero.
fn name_length(text: &str) -> usize {
    if !text.starts_with(|c: char| c == '_' || c.is_alphabetic()) {
        return 0;
    }
    let is_accent = |c| matches!(c, '\u{300}'..='\u{36f}');
    let rest = text.trim_start_matches(|c: char| c == '_' || c.is_alphanumeric() || is_accent(c));
    text.len() - rest.trim_start_matches('\'').len()
}

/// What follows the digits that start `text`, if any do.
fn after_digits(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(|c: char| c.is_ascii_digit())?;
    Some(rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_'))
}

/// The length of the number or time code that starts `text`, or zero.
fn number_length(text: &str) -> usize {
    let mut rest = after_digits(text).unwrap_or(text);
    while let Some(after) = rest.strip_prefix(':').and_then(after_digits) {
        rest = after;
    }
    rest = rest.strip_prefix('.').and_then(after_digits).unwrap_or(rest);
    if rest.len() == text.len() {
        return 0;
    }
    let exponent = rest.strip_prefix(['e', 'E']).map(|rest| rest.strip_prefix(['-', '+']).unwrap_or(rest));
    rest = exponent.and_then(after_digits).unwrap_or(rest);
    rest = MULTIPLIERS.iter().find_map(|(suffix, _)| rest.strip_prefix(suffix)).unwrap_or(rest);
    text.len() - rest.len()
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.source.text[self.position..]
    }

    fn skip(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.len() - rest.trim_start_matches(wanted).len();
        self.position += length;
        &rest[..length]
    }

    fn push(&mut self, class: Class, length: usize) {
        self.tokens.push(Token { class, span: self.position..self.position + length });
        self.position += length;
    }

    fn error(&self, message: impl Into<String>, length: usize) -> Diagnostic {
        Diagnostic::error(message).at(self.source.at(self.position..self.position + length))
    }

    fn at_line_end(&self) -> bool {
        self.rest().starts_with("--") || self.rest().chars().next().is_none_or(is_line_end)
    }

    fn line(&mut self) -> Result<()> {
        let margin = self.skip(is_blank);
        if !self.at_line_end() {
            if self.brackets.is_empty() {
                self.indent(margin)?;
            }
            while !self.at_line_end() {
                self.token()?;
                self.skip(is_blank);
            }
            if self.brackets.is_empty() {
                self.push(Class::Newline, 0);
            }
        }
        self.skip(|c| !is_line_end(c));
        self.skip(is_line_end);
        Ok(())
    }

    fn indent(&mut self, margin: &str) -> Result<()> {
        let width = margin.chars().map(|c| if c == '\t' { TAB_WIDTH } else { usize::from(!is_invisible(c)) }).sum();
        match self.levels.last() {
            Some(&level) if width > level => self.push(Class::Indent, 0),
            _ => {
                while self.levels.len() > 1 && self.levels.last() > Some(&width) {
                    self.levels.pop();
                    self.push(Class::Dedent, 0);
                }
                if self.levels.pop().is_some_and(|level| level < width) {
                    let hint = format!("a tab counts as {TAB_WIDTH} spaces; indent with one or the other");
                    return Err(self.error("this line is not indented like any block above it", 0).hint(hint));
                }
            }
        }
        self.levels.push(width);
        Ok(())
    }

    fn token(&mut self) -> Result<()> {
        let rest = self.rest();
        for (sigil, class) in [("", Class::Word), ("!", Class::Node), ("#", Class::Tag), (":", Class::Symbol)] {
            if let Some(length @ 1..) = rest.strip_prefix(sigil).map(name_length) {
                if length > MAX_NAME_BYTES {
                    return Err(self.error(
                        format!("this name is longer than the limit of {MAX_NAME_BYTES} bytes"),
                        sigil.len() + length,
                    ));
                }
                self.push(class, sigil.len() + length);
                return Ok(());
            }
        }
        if let length @ 1.. = number_length(rest) {
            let number = self.number(&rest[..length])?;
            self.push(Class::Number(number), length);
        } else if rest.starts_with(['\'', '"']) {
            let unclosed = || self.error("this string is never closed", 1).hint("three quotes let a string span lines");
            let length = string::length(rest).ok_or_else(unclosed)?;
            self.push(Class::String, length);
        } else {
            match *PUNCTUATION.iter().find(|mark| rest.starts_with(**mark)).ok_or_else(|| self.stray_character())? {
                "\\\n" => self.position += 2,
                mark => {
                    match mark {
                        "(" | "[" => self.brackets.push(self.position),
                        ")" | "]" => drop(self.brackets.pop()),
                        _ => {}
                    }
                    self.push(Class::Punctuation, mark.len());
                }
            }
        }
        Ok(())
    }

    fn number(&self, text: &str) -> Result<f64> {
        let below_sixty = |part: &str| part.parse::<f64>().is_ok_and(|part| part < 60.0);
        let time = || parse_time(text).filter(|_| text.rsplit(':').take(2).all(below_sixty));
        parse_number(text).or_else(time).ok_or_else(|| {
            self.error(format!("`{text}` is not a time code"), text.len())
                .hint("write minutes:seconds or hours:minutes:seconds, with minutes and seconds below 60")
        })
    }

    fn stray_character(&self) -> Diagnostic {
        let c = self.rest().chars().next().unwrap_or_default();
        let error = self.error(format!("unexpected character `{}`", c.escape_debug()), c.len_utf8());
        error.hint(match c {
            '\0' | '\u{fffd}' => "save the file as UTF-8",
            '“' | '”' | '‘' | '’' => "strings take straight quotes",
            '#' | '–' | '—' => "a comment starts with `--`",
            ':' => "a block starts with an indented line, and needs no colon",
            '!' => "a node is written `!kind`, and negation is `not`",
            '^' => "a power is written `**`",
            '&' => "write `and`",
            '.' => "a decimal point needs a digit after it",
            '{' | '}' => "blocks are made by indentation",
            _ => "outside strings and comments, a scene has only names, numbers and operators",
        })
    }
}
