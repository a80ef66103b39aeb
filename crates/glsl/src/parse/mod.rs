//! A recursive-descent parser for every version at once.

mod declarations;
mod expressions;
mod recovery;
mod statements;

use fragloom_base::{Diagnostic, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{Expr, Function, Ident, Item, Stmt, Type, Unit};
use crate::lex::lex;
use crate::token::{Kind, Place, Symbol, Tables, Token, Tokens};
use crate::words::is_keyword;

/// How deep brackets, blocks and structs may lie in each other. Browsers stop at about the same.
const MAX_NESTING: usize = 256;
/// The longest chain of operators or of `else if`. Everything that walks a tree recurses this deep.
const MAX_CHAIN: usize = 1000;

impl Tokens {
    /// A global declaration or a function that a second `#include` brings again, token for token, is left out.
    pub fn parse(&self) -> Result<Unit> {
        self.parse_past_mistakes().and_then(without_mistakes)
    }

    /// As [`Self::parse`], but syntax errors are left in the unit where that can be done, so that the rest can be checked.
    pub fn parse_past_mistakes(&self) -> Result<Unit> {
        self.unit(|parser| parser.items(self.has_repeats))
    }

    /// Parses the text as the inside of `main`, past any mistakes.
    pub fn parse_as_main(&self) -> Result<Unit> {
        self.unit(|parser| {
            let (returns, name) = (Type::named(Ident::new("void")), Ident::new("main"));
            let (body, (qualifiers, method, parameters)) = (Some(parser.statements_to_end()?), Default::default());
            Ok(vec![Item::Function(Function { qualifiers, returns, name, method, parameters, body })])
        })
    }

    pub fn parse_as_expression(&self) -> Result<Expr> {
        parse_expression(&self.list, &self.tables)
    }

    fn unit(&self, rule: impl FnOnce(&mut Parser) -> Parsed<Vec<Item>>) -> Result<Unit> {
        let mut parser = Parser::new(&self.list, &self.tables);
        match rule(&mut parser) {
            Ok(items) => Ok(Unit { header: self.header.clone(), items, mistakes: parser.mistakes }),
            Err(last) => Err(Diagnostic::join(parser.mistakes.into_iter().chain([*last])).expect("it has one")),
        }
    }
}

fn without_mistakes(mut unit: Unit) -> Result<Unit> {
    Diagnostic::join(unit.mistakes.drain(..)).map_or(Ok(unit), Err)
}

/// Parses fragloom's own code, which has no directives and no place in the author's text.
///
/// # Panics
/// If the code has a syntax error.
pub fn generated_items(code: &str) -> Vec<Item> {
    generated(code, Tokens::parse).items
}

/// As [`generated_items`], for the inside of a function.
pub fn generated_statements(code: &str) -> Vec<Stmt> {
    match generated(code, |tokens| tokens.parse_as_main().and_then(without_mistakes)).items.pop() {
        Some(Item::Function(Function { body: Some(body), .. })) => body,
        _ => unreachable!("it is one function"),
    }
}

/// As [`generated_items`], for an expression.
pub fn generated_expression(code: &str) -> Expr {
    generated(code, Tokens::parse_as_expression)
}

fn generated<T>(code: &str, parse: fn(&Tokens) -> Result<T>) -> T {
    let mut tables = Tables::default();
    lex(code, Place::default(), &mut tables)
        .and_then(|list| parse(&Tokens { tables, list, ..Tokens::default() }))
        .unwrap_or_else(|error| panic!("{error} in generated code: {code}"))
}

pub(crate) fn parse_expression(tokens: &[Token], tables: &Tables) -> Result<Expr> {
    let mut parser = Parser::new(tokens, tables);
    let expr = parser.expression().map_err(|error| *error)?;
    if parser.at_end() { Ok(expr) } else { Err(*parser.expected("an operator")) }
}

/// A boxed error keeps the frames of the recursion small.
type Parsed<T> = Result<T, Box<Diagnostic>>;

struct Parser<'a> {
    tokens: &'a [Token],
    tables: &'a Tables,
    next: usize,
    /// The position of the `]` for that of each `[`.
    closers: FxHashMap<usize, usize>,
    struct_names: FxHashSet<Symbol>,
    mistakes: Vec<Diagnostic>,
    /// With a brace too many or too few, there is no telling where a faulty statement ends.
    has_paired_braces: bool,
    /// Whether it has met an error that it does not go on past.
    has_stopped: bool,
    nesting: usize,
    /// The height of the tallest expression finished since this was last reset.
    height: usize,
}

impl<'a> Parser<'a> {
    fn new(tokens: &'a [Token], tables: &'a Tables) -> Self {
        let (mut closers, mut open) = (FxHashMap::default(), Vec::new());
        let mut open_braces = Some(0usize);
        for (position, &token) in tokens.iter().enumerate() {
            match tables.text(token) {
                "[" => open.push(position),
                "]" => closers.extend(open.pop().map(|opener| (opener, position))),
                "{" => open_braces = open_braces.map(|count| count + 1),
                "}" => open_braces = open_braces.and_then(|count| count.checked_sub(1)),
                _ => {}
            }
        }
        let (has_paired_braces, (next, struct_names, mistakes, has_stopped, nesting, height)) =
            (open_braces == Some(0), Default::default());
        Self { tokens, tables, next, closers, struct_names, mistakes, has_paired_braces, has_stopped, nesting, height }
    }

    fn token(&self, ahead: usize) -> Token {
        let end = || Token::new(Kind::End, 0, self.tokens.last().map(|last| last.place).unwrap_or_default());
        self.tokens.get(self.next + ahead).copied().unwrap_or_else(end)
    }

    fn text(&self, ahead: usize) -> &'a str {
        match self.tokens.get(self.next + ahead) {
            Some(&token) if token.kind != Kind::Section => self.tables.text(token),
            _ => "",
        }
    }

    fn is_word(&self, ahead: usize) -> bool {
        self.token(ahead).kind == Kind::Word
    }

    fn is_name(&self, ahead: usize) -> bool {
        self.is_word(ahead) && !is_keyword(self.text(ahead))
    }

    fn at_end(&self) -> bool {
        self.next >= self.tokens.len()
    }

    /// How far ahead the first token lies that is not part of a `[...]` at `ahead`.
    fn past_brackets(&self, mut ahead: usize) -> usize {
        while let Some(closer) = self.closers.get(&(self.next + ahead)) {
            ahead = closer + 1 - self.next;
        }
        ahead
    }

    fn advance(&mut self) -> Ident {
        self.next += 1;
        self.tables.ident(self.tokens[self.next - 1])
    }

    fn take(&mut self, text: &str) -> bool {
        let found = self.text(0) == text;
        self.next += usize::from(found);
        found
    }

    fn require(&mut self, text: &str) -> Parsed<()> {
        if self.take(text) { Ok(()) } else { Err(self.missing(text)) }
    }

    fn name(&mut self) -> Parsed<Ident> {
        if self.is_name(0) { Ok(self.advance()) } else { Err(self.expected("a name")) }
    }

    /// Items with commas between them, up to and including `closer`.
    fn list<T>(&mut self, closer: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(closer) {
            if !items.is_empty() && !self.take(",") {
                return Err(self.missing(closer));
            }
            // Braces allow a last comma.
            if closer != "}" || self.text(0) != "}" {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    fn enter(&mut self) -> Parsed<()> {
        self.nesting += 1;
        if self.nesting <= MAX_NESTING {
            return Ok(());
        }
        self.has_stopped = true;
        Err(self.error(format!("the code is nested deeper than the limit of {MAX_NESTING}")))
    }

    fn check_chain(&mut self, length: usize) -> Parsed<()> {
        if length <= MAX_CHAIN {
            return Ok(());
        }
        self.has_stopped = true;
        Err(self.error(format!("this chain of operators or branches is longer than the limit of {MAX_CHAIN}")))
    }

    fn error(&self, message: String) -> Box<Diagnostic> {
        Box::new(self.tables.error(self.token(0), message))
    }

    fn expected(&self, what: &str) -> Box<Diagnostic> {
        let found = match self.token(0).kind {
            Kind::End => "the end of the text".to_owned(),
            Kind::Section => "`#section`".to_owned(),
            _ => format!("`{}`", self.text(0)),
        };
        let error = self.error(format!("expected {what}, found {found}"));
        match self.text(0).chars().find(|character| !character.is_ascii()) {
            Some(odd) => Box::new(error.hint(format!("U+{:04X} may only stand in a comment", u32::from(odd)))),
            None => error,
        }
    }

    /// A mark that is missing at the end of a line is reported on that line, not the next.
    fn missing(&self, mark: &str) -> Box<Diagnostic> {
        let mut error = self.expected(&format!("`{mark}`"));
        let before = self.next.checked_sub(1).and_then(|last| self.tables.location(self.tokens[last].place));
        if let (Some(before), Some(found)) = (before, error.labels.first_mut())
            && self.text(0).is_ascii()
            && (before.source != found.location.source
                || before.line_and_column().0 != found.location.line_and_column().0)
        {
            found.location = before;
            found.text = format!("a `{mark}` should follow this");
        }
        error
    }
}
