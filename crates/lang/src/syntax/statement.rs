//! Lines and indented blocks.

use std::sync::Arc;

use fragloom_base::{Diagnostic, Errors, Result, Source};

use super::lexer::Class;
use super::parser::Parser;
use super::{Call, Expr, File, Kind, Loop, Statement};

/// Adds the file's syntax errors to `errors`. Each line that has one becomes a [`Statement::Broken`].
pub(crate) fn parse(source: &Arc<Source>, is_inherited: &dyn Fn(&str) -> bool, errors: &mut Errors) -> File {
    let (mut pragmas, mut body) = (Vec::new(), Vec::new());
    let mut has_begun = false;
    Parser::new(source, is_inherited, errors).lines(Class::End, &mut body, |parser, body| {
        if !has_begun && parser.eat_directive("pragma") {
            let pragma = (parser.name()?, parser.atom()?);
            return parser.end_of_line().map(|()| pragmas.push(pragma));
        }
        // A broken line may have been meant as a pragma.
        parser.statement(body).map(|()| has_begun = true)
    });
    File { pragmas, body }
}

impl Parser<'_> {
    fn eat_directive(&mut self, name: &str) -> bool {
        self.text(1) == name && self.eat("%") && self.eat_class(Class::Word)
    }

    fn end_of_line(&mut self) -> Result<()> {
        if self.eat_class(Class::Newline) { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    fn statement(&mut self, statements: &mut Vec<Statement>) -> Result<()> {
        self.refuse_misspelt_keyword(matches!(
            statements.last(),
            Some(Statement::Emit(Expr { kind: Kind::If(..), .. }))
        ))?;
        if self.eat("let") {
            self.let_statement(statements)?;
        } else if self.eat("import") {
            let names = self.name_list()?;
            self.expect("from")?;
            statements.push(Statement::Import { names, file: self.file_name()? });
        } else if self.class(1) == Class::Word && self.text(2) == "(" && self.eat("func") {
            let name = self.name()?;
            let value = self.function(name.span.start, Some(name.clone()), Self::block)?;
            statements.push(Statement::Let { names: vec![name], value, stable: false });
        } else {
            statements.push(Statement::Emit(self.line()?));
        }
        Ok(())
    }

    /// The end of a line, and the indented lines after it.
    fn block(&mut self) -> Result<Expr> {
        let start = self.start();
        let missing = || Diagnostic::error("this line needs an indented block after it");
        self.optional_block()?.ok_or_else(|| missing().at(self.source.at(start..start)))
    }

    fn optional_block(&mut self) -> Result<Option<Expr>> {
        self.end_of_line()?;
        if !self.eat_class(Class::Indent) {
            return Ok(None);
        }
        let (start, mut statements) = (self.start(), Vec::new());
        self.nested(|parser| {
            parser.lines(Class::Dedent, &mut statements, Self::statement);
            Ok(())
        })?;
        Ok(Some(self.finish(start, Kind::Block(statements))))
    }

    fn file_name(&mut self) -> Result<Expr> {
        self.loads += 1;
        let name = self.composition()?;
        self.end_of_line().map(|()| name)
    }

    fn let_statement(&mut self, statements: &mut Vec<Statement>) -> Result<()> {
        let stable = self.class(1) == Class::Word && self.eat("stable");
        self.bindings(statements, stable)?;
        if self.eat_class(Class::Indent) {
            self.lines(Class::Dedent, statements, |parser, statements| parser.bindings(statements, stable));
        }
        Ok(())
    }

    /// One line of a `let`.
    fn bindings(&mut self, statements: &mut Vec<Statement>, stable: bool) -> Result<()> {
        loop {
            let names = self.name_list()?;
            self.expect("=")?;
            let is_sequence = self.class(0) == Class::Newline && self.class(1) == Class::Indent;
            let value = if is_sequence { self.block()? } else { self.composition()? };
            statements.push(Statement::Let { names, value, stable });
            if is_sequence {
                return Ok(());
            }
            if self.class(0) != Class::Word {
                return self.end_of_line();
            }
        }
    }

    /// An expression that starts a line, with any block that belongs to it.
    fn line(&mut self) -> Result<Expr> {
        let start = self.start();
        if self.eat("for") {
            self.loops(start)
        } else if self.eat("if") {
            self.conditions(start)
        } else if self.eat("@") {
            let callee = self.atom()?;
            let named = self.attributes()?.into_iter().map(|(argument, _)| argument).collect();
            let span = self.span_from(start);
            let positional = self.optional_block()?.into_iter().collect();
            Ok(Expr { kind: Kind::Call(Box::new(Call { callee, positional, named })), span })
        } else if self.eat_directive("include") {
            let file = Box::new(self.file_name()?);
            Ok(self.finish(start, Kind::Include(file)))
        } else if self.eat_directive("pragma") {
            let error = Diagnostic::error("a pragma must come before everything else in the file");
            Err(error.at(self.source.at(start..start + "%pragma".len())))
        } else if matches!(self.text(0), "else" | "elif") {
            Err(self.expected("an expression"))
        } else {
            self.node_line(start)
        }
    }

    fn node_line(&mut self, start: usize) -> Result<Expr> {
        let mut has_block = false;
        if self.text(1) == "(" && self.eat("func") {
            let function = self.function(start, None, |parser| {
                has_block = parser.class(0) == Class::Newline;
                if has_block { parser.block() } else { parser.anonymous() }
            })?;
            let function = if has_block { return Ok(function) } else { self.compose_with(function)? };
            return self.end_of_line().map(|()| function);
        }
        self.node(|parser| {
            if !parser.eat("<<") {
                return parser.optional_block();
            }
            parser.eat_class(Class::Newline);
            parser.nested(Self::line).map(Some)
        })
    }

    fn loops(&mut self, start: usize) -> Result<Expr> {
        let names = self.name_list()?;
        self.expect("in")?;
        let source = self.composition()?;
        let (span, loads) = (start..source.span.end, self.loads);
        let body = if self.eat(",") { self.nested(|parser| parser.loops(start))? } else { self.block()? };
        Ok(Expr { kind: Kind::For(Box::new(Loop { names, source, body, loads_code: self.loads > loads })), span })
    }

    fn conditions(&mut self, start: usize) -> Result<Expr> {
        let mut branches = vec![[self.composition()?, self.block()?]];
        while self.eat("elif") {
            branches.push([self.composition()?, self.block()?]);
        }
        if self.text(0) == "else" && self.text(1) == "if" {
            let error = Diagnostic::error("`else` takes no test").at(self.source.at(self.start()..self.span(1).end));
            return Err(error.hint("did you mean `elif`?"));
        }
        let otherwise = if self.eat("else") { Some(Box::new(self.block()?)) } else { None };
        Ok(self.finish(start, Kind::If(branches, otherwise)))
    }
}
