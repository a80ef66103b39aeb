//! Defines and expands macros, by the rules of C.

use std::cell::Cell;
use std::rc::Rc;

use fragloom_base::Result;
use rustc_hash::FxHashMap;

use super::Preprocessor;
use crate::lex::{MAX_TOKENS, lex};
use crate::token::{Kind, Place, Token};

/// How deep macro calls may lie in each other's arguments.
const MAX_ARGUMENT_DEPTH: usize = 200;

pub(super) struct Macro {
    /// None for a macro that takes no parentheses.
    parameters: Option<usize>,
    body: Vec<Piece>,
    expanding: Cell<bool>,
}

#[derive(Clone, Copy)]
enum Piece {
    Token(Token),
    Parameter(usize),
    Paste,
}

/// Tokens that wait to be expanded.
pub(super) struct Stream {
    /// The last comes first.
    waiting: Vec<Token>,
    then_files: bool,
    is_condition: bool,
}

impl Stream {
    fn of(tokens: &[Token]) -> Self {
        Self { waiting: tokens.iter().rev().copied().collect(), then_files: false, is_condition: false }
    }

    pub fn of_files() -> Self {
        Self { then_files: true, ..Self::of(&[]) }
    }

    pub fn of_condition(tokens: &[Token]) -> Self {
        Self { is_condition: true, ..Self::of(tokens) }
    }
}

impl Preprocessor<'_> {
    pub(super) fn is_defined(&self, name: Token) -> bool {
        self.macros.contains_key(&name.text) || self.tables.text(name) == "__LINE__"
    }

    pub(super) fn define(&mut self, name: Token, mut rest: &[Token]) -> Result<()> {
        let is = |token: &Token, text| self.tables.text(*token) == text;
        let mut parameters = None;
        if rest.first().is_some_and(|open| is(open, "(") && !open.follows_space) {
            let malformed = || self.tables.error(name, "expected the macro's parameters as `(a, b)`");
            let close = rest.iter().position(|token| is(token, ")")).ok_or_else(malformed)?;
            let names = parameters.insert(FxHashMap::default());
            for (index, parameter) in rest[1..close].split(|token| is(token, ",")).enumerate() {
                match parameter {
                    [] if close == 1 => {}
                    [word] if word.kind == Kind::Word && names.insert(word.text, index).is_none() => {}
                    _ => return Err(malformed()),
                }
            }
            rest = &rest[close + 1..];
        }
        let piece = |token: &Token| match parameters.as_ref().and_then(|names| names.get(&token.text)) {
            Some(&index) => Piece::Parameter(index),
            None if is(token, "##") => Piece::Paste,
            None => Piece::Token(*token),
        };
        let body = rest.iter().map(piece).collect();
        let parameters = parameters.map(|names| names.len());
        self.macros.insert(name.text, Rc::new(Macro { parameters, body, expanding: Cell::new(false) }));
        Ok(())
    }

    pub(super) fn expand(&mut self, mut stream: Stream, depth: usize) -> Result<Vec<Token>> {
        let mut output = Vec::new();
        while let Some(mut token) = self.next(&mut stream)? {
            if token.kind == Kind::Word && !token.frozen {
                if let Some(definition) = self.macros.get(&token.text).map(Rc::clone) {
                    if self.replace(token, &definition, &mut stream, depth)? {
                        continue;
                    }
                } else if stream.is_condition && self.tables.text(token) == "defined" {
                    token = self.defined(token, &mut stream)?;
                } else if self.tables.text(token) == "__LINE__" {
                    let line = self.line_of(token)?;
                    token = self.number(line, token.place);
                }
            }
            self.emit(&mut output, token)?;
            if stream.then_files && stream.waiting.is_empty() {
                self.copy_plain_tokens(&mut output);
            }
        }
        Ok(output)
    }

    /// Most tokens need nothing done to them, and are moved in runs.
    fn copy_plain_tokens(&mut self, output: &mut Vec<Token>) {
        let Some(file) = self.open_files.last_mut().filter(|file| file.next > 0 && file.is_active()) else { return };
        let is_plain = |token: &&Token| match token.kind {
            Kind::Word => !self.macros.contains_key(&token.text) && self.tables.text(**token) != "__LINE__",
            _ => !token.starts_line || self.tables.text(**token) != "#",
        };
        let rest = &file.text.tokens[file.next..];
        let run = rest.iter().take(MAX_TOKENS - output.len()).take_while(is_plain).count();
        output.extend_from_slice(&rest[..run]);
        file.next += run;
    }

    /// The next token as it stands.
    fn next(&mut self, stream: &mut Stream) -> Result<Option<Token>> {
        while let Some(mut token) = stream.waiting.pop() {
            match (token.kind, self.macros.get(&token.text)) {
                (Kind::EndOfMacro, definition) => definition.into_iter().for_each(|known| known.expanding.set(false)),
                (_, definition) => {
                    token.frozen |= definition.is_some_and(|known| known.expanding.get());
                    return Ok(Some(token));
                }
            }
        }
        if stream.then_files { self.read() } else { Ok(None) }
    }

    /// Takes the next token if it is `mark`.
    fn take(&mut self, stream: &mut Stream, mark: &str) -> Result<bool> {
        let next = self.next(stream)?;
        let found = next.is_some_and(|token| self.tables.text(token) == mark);
        stream.waiting.extend(next.filter(|_| !found));
        Ok(found)
    }

    fn defined(&mut self, word: Token, stream: &mut Stream) -> Result<Token> {
        let bracketed = self.take(stream, "(")?;
        match self.next(stream)? {
            Some(name) if name.kind == Kind::Word && (!bracketed || self.take(stream, ")")?) => {
                Ok(self.number(self.is_defined(name).into(), word.place))
            }
            _ => Err(self.tables.error(word, "expected `defined(NAME)`")),
        }
    }

    /// Puts a macro's body at the front of the stream. False where it needs arguments and has none.
    fn replace(&mut self, name: Token, definition: &Macro, stream: &mut Stream, depth: usize) -> Result<bool> {
        let arguments = match definition.parameters {
            Some(_) if !self.take(stream, "(")? => return Ok(false),
            Some(count) => self.arguments(name, count, stream)?,
            None => Vec::new(),
        };
        if depth > MAX_ARGUMENT_DEPTH {
            let message = format!("macro calls are nested deeper than the limit of {MAX_ARGUMENT_DEPTH}");
            return Err(self.tables.error(name, message));
        }
        let is_pasted = |at: usize| {
            [at.wrapping_sub(1), at + 1].iter().any(|&beside| matches!(definition.body.get(beside), Some(Piece::Paste)))
        };
        let mut expanded = vec![None; arguments.len()];
        for (at, piece) in definition.body.iter().enumerate() {
            if let Piece::Parameter(index) = *piece
                && !is_pasted(at)
                && expanded[index].is_none()
            {
                let argument = Stream { is_condition: stream.is_condition, ..Stream::of(&arguments[index]) };
                expanded[index] = Some(self.expand(argument, depth + 1)?);
            }
        }
        let argument =
            |at, index: usize| expanded[index].as_ref().filter(|_| !is_pasted(at)).unwrap_or(&arguments[index]);
        let body = self.substitute(name, definition, &argument)?;
        // A directive among the arguments may have replaced the definition.
        self.macros.get(&name.text).into_iter().for_each(|current| current.expanding.set(true));
        stream.waiting.push(Token { kind: Kind::EndOfMacro, ..name });
        stream.waiting.extend(body.into_iter().rev());
        Ok(true)
    }

    /// A macro's body, placed where it is used. `argument` gives the tokens for a piece's position and parameter.
    fn substitute<'t>(
        &mut self,
        name: Token,
        definition: &Macro,
        argument: &dyn Fn(usize, usize) -> &'t Vec<Token>,
    ) -> Result<Vec<Token>> {
        let mut body: Vec<Token> = Vec::with_capacity(definition.body.len());
        let (mut pasting, mut has_left_side) = (false, false);
        for (at, piece) in definition.body.iter().enumerate() {
            let mut tokens = match *piece {
                Piece::Token(token) => &[Token { place: name.place, ..token }][..],
                Piece::Parameter(index) => argument(at, index),
                Piece::Paste => {
                    pasting = has_left_side;
                    continue;
                }
            };
            self.spend(tokens.len() + 1, Some(name))?;
            has_left_side = pasting || !tokens.is_empty();
            if std::mem::take(&mut pasting)
                && let Some((&right, rest)) = tokens.split_first()
                && let Some(left) = body.pop()
            {
                let joined = [self.tables.text(left), self.tables.text(right)].concat();
                self.spend(joined.len(), Some(name))?;
                let pasted = lex(&joined, Place::default(), &mut self.tables)
                    .map_err(|error| error.at(self.tables.location(name.place)))?;
                body.extend(pasted.into_iter().map(|token| Token { place: name.place, ..token }));
                tokens = rest;
            }
            body.extend_from_slice(tokens);
        }
        Ok(body)
    }

    /// Reads up to the `)` of a call.
    fn arguments(&mut self, name: Token, count: usize, stream: &mut Stream) -> Result<Vec<Vec<Token>>> {
        let (mut arguments, mut current, mut open) = (Vec::new(), Vec::new(), 0usize);
        loop {
            let Some(token) = self.next(stream)? else {
                return Err(self.tables.error(name, format!("this call of `{}` has no `)`", self.tables.text(name))));
            };
            self.spend(2, Some(name))?;
            match self.tables.text(token) {
                ")" if open == 0 => break,
                "," if open == 0 => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => open += 1,
                ")" => open -= 1,
                _ => {}
            }
            current.push(token);
        }
        if count > 0 || !arguments.is_empty() || !current.is_empty() {
            arguments.push(current);
        }
        if arguments.len() != count {
            let (text, plural, given) = (self.tables.text(name), if count == 1 { "" } else { "s" }, arguments.len());
            return Err(self
                .tables
                .error(name, format!("the macro `{text}` takes {count} argument{plural}, not {given}")));
        }
        Ok(arguments)
    }
}
