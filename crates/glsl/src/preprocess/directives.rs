//! The lines that start with `#`.

use fragloom_base::{Diagnostic, Result};

use super::Preprocessor;
use super::files::{Condition, OpenFile};
use super::macros::Stream;
use crate::ast::{Extension, Version};
use crate::parse::parse_expression;
use crate::token::{Kind, Place, Token};

const DIRECTIVES: [&str; 15] = [
    "define",
    "undef",
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "else",
    "endif",
    "include",
    "version",
    "extension",
    "pragma",
    "error",
    "line",
    "section",
];
/// The names that may follow `#section`, in the order of the pipeline.
pub const SECTIONS: [&str; 6] = [
    "VERTEX_SHADER",
    "TESS_CONTROL_SHADER",
    "TESS_EVALUATION_SHADER",
    "GEOMETRY_SHADER",
    "FRAGMENT_SHADER",
    "COMPUTE_SHADER",
];
const VERSIONS: [u32; 17] = [100, 110, 120, 130, 140, 150, 300, 310, 320, 330, 400, 410, 420, 430, 440, 450, 460];

impl Preprocessor<'_> {
    /// Obeys the tokens after a `#`. Only `#section` leaves a token behind.
    pub(super) fn directive(&mut self, line: &[Token]) -> Result<Option<Token>> {
        let Some((&word, rest)) = line.split_first() else { return Ok(None) };
        let name = self.tables.ident(word).name;
        match &*name {
            "if" | "ifdef" | "ifndef" => {
                let reached = self.file().is_active();
                let active = reached && self.holds(word, rest)?;
                let condition = Condition { opening: word, active, settled: active || !reached, has_else: false };
                self.file().conditions.push(condition);
            }
            "elif" | "else" | "endif" => self.next_branch(word, rest)?,
            "section" if self.file().conditions_hold() => return self.section(word, rest).map(Some),
            _ if !self.file().is_active() => {}
            "define" => self.define(self.name_after(word, rest)?, &rest[1..])?,
            "undef" => drop(self.macros.remove(&self.name_after(word, rest)?.text)),
            "include" => self.include(rest).map_err(|error| error.at(self.tables.location(extent(line))))?,
            "version" => self.version(word, rest)?,
            "extension" => self.extension(word, rest)?,
            "pragma" => match self.words(rest).as_str() {
                "once" => self.file().text.is_spent.set(true),
                pragma => self.header.pragmas.push(pragma.to_owned()),
            },
            "error" => return Err(self.tables.error(word, format!("#error {}", self.words(rest)))),
            "line" => self.line(rest)?,
            own if self.options.own_directives.iter().any(|start| own.starts_with(start)) => {
                self.header.own_lines.extend(self.tables.location(extent(line)));
            }
            _ => {
                return Err(self
                    .tables
                    .error(word, format!("`#{name}` is not a directive"))
                    .suggest(&name, DIRECTIVES));
            }
        }
        Ok(None)
    }

    fn section(&mut self, word: Token, rest: &[Token]) -> Result<Token> {
        let token = self.name_after(word, rest)?;
        let name = self.tables.text(token).to_ascii_uppercase();
        if !SECTIONS.contains(&name.as_str()) {
            let error = self.tables.error(token, format!("`{}` is not a section", self.tables.text(token)));
            return Err(error.hint(format!("the sections are {}", SECTIONS.join(", "))));
        }
        self.file().in_other_section = name != self.options.section;
        Ok(Token { kind: Kind::Section, text: self.tables.symbol(&name), ..token })
    }

    fn file(&mut self) -> &mut OpenFile {
        self.open_files.last_mut().expect("a directive comes from an open file")
    }

    fn words(&self, tokens: &[Token]) -> String {
        tokens.iter().map(|&token| self.tables.text(token)).collect::<Vec<_>>().join(" ")
    }

    fn name_after(&self, word: Token, rest: &[Token]) -> Result<Token> {
        let name = rest.first().copied().filter(|token| token.kind == Kind::Word);
        name.ok_or_else(|| self.tables.error(word, format!("expected a name after `{}`", self.tables.text(word))))
    }

    fn next_branch(&mut self, word: Token, rest: &[Token]) -> Result<()> {
        let name = self.tables.ident(word).name;
        let Some(mut condition) = self.file().conditions.pop() else {
            return Err(self.tables.error(word, format!("this `#{name}` has no `#if`")));
        };
        if &*name == "endif" {
            return Ok(());
        }
        if condition.has_else {
            return Err(self.tables.error(word, format!("this `#{name}` comes after the `#else`")));
        }
        condition.has_else = &*name == "else";
        condition.active = !condition.settled && (condition.has_else || self.holds(word, rest)?);
        condition.settled |= condition.active;
        self.file().conditions.push(condition);
        Ok(())
    }

    fn holds(&mut self, word: Token, rest: &[Token]) -> Result<bool> {
        if let name @ ("ifdef" | "ifndef") = self.tables.text(word) {
            return Ok(self.is_defined(self.name_after(word, rest)?) == (name == "ifdef"));
        }
        let mut tokens = self.expand(Stream::of_condition(rest), 0)?;
        if tokens.is_empty() {
            return Err(self.tables.error(word, format!("expected a condition after `{}`", self.tables.text(word))));
        }
        for token in tokens.iter_mut().filter(|token| token.kind == Kind::Word) {
            *token = self.number(usize::from(self.tables.text(*token) == "true"), token.place);
        }
        let value = parse_expression(&tokens, &self.tables)?.number();
        let no_value = || Diagnostic::error("this condition has no value").at(self.tables.location(extent(rest)));
        Ok(value.ok_or_else(no_value)? != 0.0)
    }

    fn include(&mut self, rest: &[Token]) -> Result<()> {
        let expected = || Diagnostic::error("expected a file name in quotes after `#include`");
        let argument = self.tables.location(extent(rest)).ok_or_else(expected)?;
        let bracketed = argument.text().strip_prefix('<').and_then(|name| name.strip_suffix('>'));
        let name = match rest {
            [quoted] if quoted.kind == Kind::Quoted => Some(self.tables.text(*quoted).trim_matches('"')),
            _ => bracketed,
        };
        let parts = match (name, self.options.resolver) {
            (Some(name), _) => {
                vec![self.options.files.included(argument.source.folder(), name.as_ref(), bracketed.is_some())?.whole()]
            }
            (None, Some(resolver)) => resolver(&argument)?,
            (None, None) => return Err(expected()),
        };

        let depth = self.file().depth + 1;
        self.open(&parts, depth)
    }

    /// Numbers the next line, for `__LINE__` alone: messages give the lines that an editor shows.
    fn line(&mut self, rest: &[Token]) -> Result<()> {
        let tokens = self.expand(Stream::of_condition(rest), 0)?;
        if let Some(number) = tokens.first().and_then(|&token| self.tables.text(token).parse::<u32>().ok()) {
            let file = self.file();
            let (end, source) = (extent(rest).end as usize, &file.text.whole.source.text);
            let next_line = source[end..].find('\n').map_or(source.len(), |length| end + length + 1);
            file.known_line = (next_line as u32, number as usize);
        }
        Ok(())
    }

    fn version(&mut self, word: Token, rest: &[Token]) -> Result<()> {
        let number = rest.first().and_then(|&token| self.tables.text(token).parse().ok());
        let Some(number) = number.filter(|number| VERSIONS.contains(number)) else {
            return Err(self.tables.error(word, format!("`{}` is not a version of GLSL", self.words(rest))));
        };
        let version = Version { number, es: matches!(number, 100 | 300 | 310 | 320) };
        // Each of several joined texts may have its own; the newest covers them all.
        if self.header.version.is_none_or(|known| known.number < number) {
            self.header.version = Some(version);
            self.set_version(version)?;
        }
        Ok(())
    }

    fn extension(&mut self, word: Token, rest: &[Token]) -> Result<()> {
        let texts: Vec<&str> = rest.iter().map(|&token| self.tables.text(token)).collect();
        let [_, ":", "require" | "enable" | "warn" | "disable"] = texts[..] else {
            return Err(self.tables.error(word, "expected `#extension NAME : require`, `enable`, `warn` or `disable`"));
        };
        let name = self.tables.ident(self.name_after(word, rest)?);
        let extension = Extension { name, behaviour: self.tables.ident(rest[2]).name };
        if &*extension.behaviour == "require" {
            self.predefine(&format!("{} 1", extension.name.name))?;
        }
        self.header.extensions.push(extension);
        Ok(())
    }
}

/// The place of some tokens of one line.
fn extent(tokens: &[Token]) -> Place {
    let ends = tokens.first().zip(tokens.last());
    ends.map_or_else(Place::default, |(first, last)| Place { end: last.place.end, ..first.place })
}
