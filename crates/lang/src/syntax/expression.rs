//! Expressions within a line, from the loosest binding to the tightest.

use std::rc::Rc;

use fragloom_base::Result;
use rustc_hash::FxHashSet;

use super::lexer::Class;
use super::parser::Parser;
use super::{Call, Decorate, Expr, Function, Kind, Loop, Name, Span, Statement, keyword, string};
use crate::builtins::primitives;
use crate::value::{Operator, Vector};

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Or,
    And,
    Not,
    Comparison,
    Range,
    Sum,
    Product,
    Sign,
    Power,
    Call,
}

enum Infix {
    Binary(Operator),
    ShortCircuit(bool),
    Range,
}

/// An operator, its level and the level of its right side.
fn infix(text: &str) -> Option<(Infix, Level, Level)> {
    let comparison = |operator| (Infix::Binary(operator), Level::Comparison, Level::Range);
    let sum = |operator| (Infix::Binary(operator), Level::Sum, Level::Product);
    let product = |operator| (Infix::Binary(operator), Level::Product, Level::Sign);
    Some(match text {
        "or" => (Infix::ShortCircuit(true), Level::Or, Level::And),
        "xor" => (Infix::Binary(Operator::Xor), Level::Or, Level::And),
        "and" => (Infix::ShortCircuit(false), Level::And, Level::Not),
        "==" => comparison(Operator::Equal),
        "!=" => comparison(Operator::NotEqual),
        "<" => comparison(Operator::Less),
        ">" => comparison(Operator::Greater),
        "<=" => comparison(Operator::LessOrEqual),
        ">=" => comparison(Operator::GreaterOrEqual),
        "in" => comparison(Operator::In),
        ".." => (Infix::Range, Level::Range, Level::Sum),
        "+" => sum(Operator::Add),
        "-" => sum(Operator::Subtract),
        "*" => product(Operator::Multiply),
        "/" => product(Operator::Divide),
        "//" => product(Operator::FloorDivide),
        "%" => product(Operator::Modulo),
        "**" => (Infix::Binary(Operator::Power), Level::Power, Level::Call),
        _ => return None,
    })
}

fn null(at: usize) -> Expr {
    Expr { kind: Kind::Literal(Vector::NULL), span: at..at }
}

impl Parser<'_> {
    fn inline_append(&mut self) -> Result<Expr> {
        self.nested(|parser| parser.node(|parser| parser.eat("<<").then(|| parser.inline_append()).transpose()))
    }

    /// An expression, with any tags, attributes and children after it.
    pub fn node(&mut self, children: impl FnOnce(&mut Self) -> Result<Option<Expr>>) -> Result<Expr> {
        let base = self.composition()?;
        let (mut tags, mut attributes) = (Vec::new(), self.attributes()?);
        while self.class(0) == Class::Tag {
            tags.push(self.take_name(1).text);
            attributes.append(&mut self.attributes()?);
        }
        let children = children(self)?;
        if tags.is_empty() && attributes.is_empty() && children.is_none() {
            return Ok(base);
        }
        let (span, (attributes, value_spans)) = (base.span.clone(), attributes.into_iter().unzip());
        Ok(Expr { kind: Kind::Decorate(Box::new(Decorate { base, tags, attributes, value_spans, children })), span })
    }

    /// Each comes with the whole span of its value.
    pub fn attributes(&mut self) -> Result<Vec<((Name, Expr), Span)>> {
        let mut attributes = Vec::new();
        while self.class(0) == Class::Word {
            let name = self.name()?;
            self.expect("=").map_err(|error| {
                let error = error.label(self.source.at(name.span.clone()), "this is read as the name of an attribute");
                error.suggest(&name.text, keyword::meant_infix(&name.text))
            })?;
            let start = self.start();
            attributes.push(((name, self.composition()?), self.span_from(start)));
        }
        Ok(attributes)
    }

    pub fn composition(&mut self) -> Result<Expr> {
        let first = self.anonymous()?;
        self.compose_with(first)
    }

    pub fn compose_with(&mut self, first: Expr) -> Result<Expr> {
        if self.text(0) != ";" {
            return Ok(first);
        }
        let start = first.span.start;
        let mut parts = vec![Statement::Emit(first)];
        while self.eat(";") {
            parts.push(Statement::Emit(self.anonymous()?));
        }
        Ok(self.finish(start, Kind::Block(parts)))
    }

    pub fn anonymous(&mut self) -> Result<Expr> {
        let start = self.start();
        if self.text(1) == "(" && self.eat("func") {
            return self.function(start, None, Self::anonymous);
        }
        self.chain(Self::comprehension)
    }

    /// Parameters in brackets, and a body.
    pub fn function(
        &mut self,
        start: usize,
        name: Option<Name>,
        body: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        self.expect("(")?;
        let mut parameters = Vec::new();
        self.list(|parser| {
            let name = parser.name()?;
            parameters.push((name, parser.eat("=").then(|| parser.inline_append()).transpose()?));
            Ok(())
        })?;
        let span = start..self.start();
        let (first_mention, loads) = (self.mentions.len(), self.loads);
        let body = self.nested(body)?;
        let distinct: FxHashSet<_> = self.mentions.drain(first_mention..).collect();
        self.mentions.extend(distinct);
        let mentions = (self.loads == loads).then(|| self.mentions[first_mention..].to_vec());
        Ok(Expr { kind: Kind::Function(Rc::new(Function { name, parameters, body, mentions })), span })
    }

    /// Items with commas between them, and a closing bracket.
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while !self.eat(")") {
            item(self)?;
            if !self.eat(",") && self.text(0) != ")" {
                return Err(self.expected("`,` or `)`"));
            }
        }
        Ok(())
    }

    fn comprehension(&mut self) -> Result<Expr> {
        let start = self.start();
        let mut body = self.conditional()?;
        loop {
            let kind = if self.eat("for") {
                let names = self.name_list()?;
                self.expect("in")?;
                Kind::For(Box::new(Loop { names, source: self.conditional()?, body, loads_code: false }))
            } else if self.eat("where") {
                let mut statements = Vec::new();
                while statements.is_empty() || self.at_binding() || self.at_unpacking() {
                    let names = self.name_list()?;
                    self.expect("=")?;
                    statements.push(Statement::Let { names, value: self.conditional()?, stable: false });
                }
                statements.push(Statement::Emit(body));
                Kind::Block(statements)
            } else {
                return Ok(body);
            };
            self.link()?;
            body = self.finish(start, kind);
        }
    }

    fn at_unpacking(&self) -> bool {
        self.class(0) == Class::Word && self.text(1) == ";"
    }

    fn conditional(&mut self) -> Result<Expr> {
        let start = self.start();
        let value = self.operation(Level::Or)?;
        if !self.eat("if") {
            return Ok(value);
        }
        let test = self.operation(Level::Or)?;
        let otherwise = self.eat("else").then(|| self.nested(Self::conditional).map(Box::new)).transpose()?;
        Ok(self.finish(start, Kind::If(vec![[test, value]], otherwise)))
    }

    /// An expression whose operators all bind at least as tightly as `loosest`.
    fn operation(&mut self, loosest: Level) -> Result<Expr> {
        self.chain(|parser| {
            let start = parser.start();
            let open_range = parser.text(0) == ".." && loosest <= Level::Range;
            let mut left = if open_range { null(start) } else { parser.operand(loosest)? };
            let mut previous = Level::Call;
            while let Some((infix, level, right)) = infix(parser.text(0)).filter(|_| !parser.at_binding()) {
                let chains = !matches!(level, Level::Comparison | Level::Range);
                if level < loosest || level > previous || (level == previous && !chains) {
                    break;
                }
                parser.advance();
                let sides = [left, parser.operation(right)?];
                let kind = match infix {
                    Infix::Binary(operator) => Kind::Binary(operator, Box::new(sides)),
                    Infix::ShortCircuit(decisive) => Kind::ShortCircuit(decisive, Box::new(sides)),
                    Infix::Range => {
                        let step = if parser.eat("|") { parser.operation(Level::Sum)? } else { null(start) };
                        Kind::Primitive(&primitives::RANGE, sides.into_iter().chain([step]).collect())
                    }
                };
                parser.link()?;
                (left, previous) = (parser.finish(start, kind), level);
            }
            Ok(left)
        })
    }

    fn operand(&mut self, loosest: Level) -> Result<Expr> {
        let start = self.start();
        let (primitive, level) = match self.text(0) {
            "not" if loosest <= Level::Not => (&primitives::NOT, Level::Not),
            "-" => (&primitives::NEGATE, Level::Sign),
            "+" => (&primitives::IDENTITY, Level::Sign),
            _ => return self.calls(),
        };
        self.advance();
        let operand = self.nested(|parser| parser.operation(level))?;
        Ok(self.finish(start, Kind::Primitive(primitive, vec![operand])))
    }

    fn calls(&mut self) -> Result<Expr> {
        let start = self.start();
        let mut value = self.atom()?;
        loop {
            let kind = if self.eat("(") {
                Kind::Call(Box::new(self.arguments(value)?))
            } else if self.eat("[") {
                let index = self.inline_append()?;
                self.expect("]")?;
                Kind::Binary(Operator::Index, Box::new([value, index]))
            } else {
                return Ok(value);
            };
            self.link()?;
            value = self.finish(start, kind);
        }
    }

    fn arguments(&mut self, callee: Expr) -> Result<Call> {
        let (mut positional, mut named) = (Vec::new(), Vec::new());
        self.list(|parser| {
            if parser.at_binding() {
                let name = parser.name()?;
                parser.advance();
                named.push((name, parser.inline_append()?));
            } else if named.is_empty() {
                positional.push(parser.inline_append()?);
            } else {
                return Err(parser.expected("`name=`").hint("named arguments come after all the others"));
            }
            Ok(())
        })?;
        Ok(Call { callee, positional, named })
    }

    pub fn atom(&mut self) -> Result<Expr> {
        let start = self.start();
        let kind = match self.class(0) {
            Class::Word => {
                let name = self.take_name(0);
                self.mentions.push(name.text.clone());
                Kind::Name(name)
            }
            Class::Node => Kind::Node(self.take_name(1)),
            Class::Symbol => Kind::Literal(Vector::symbol(&self.take_name(1).text)),
            Class::String => Kind::Literal(string::value(&self.source.at(self.advance()))?),
            Class::Number(number) => {
                self.advance();
                Kind::Literal(number.into())
            }
            _ if self.eat("$") => Kind::Lookup(Box::new(self.nested(Self::atom)?)),
            _ if self.eat("(") => {
                let inner = self.inline_append()?;
                return self.expect(")").map(|()| inner);
            }
            _ => return Err(self.expected("an expression")),
        };
        Ok(self.finish(start, kind))
    }
}
