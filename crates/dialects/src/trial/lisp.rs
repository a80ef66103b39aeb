//! Reads Common Lisp as data. Nothing is evaluated.

use std::ops::Range;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Location, Result, Source};

const MAX_NESTING: usize = 200;

#[derive(Debug)]
pub struct Form {
    pub datum: Datum,
    pub at: Location,
}

#[derive(Debug)]
pub enum Datum {
    /// In lower case, without its package. A keyword keeps its colon.
    Symbol(String),
    Integer(i64),
    Float(f64),
    /// A string or a pathname.
    Text(String),
    List(Vec<Form>),
    /// `#(...)`
    Vector(Vec<Form>),
    /// What only Lisp can give a meaning to, such as `#.(...)` or a backquote.
    Opaque,
}

impl Form {
    pub fn symbol(&self) -> Option<&str> {
        if let Datum::Symbol(name) = &self.datum { Some(name) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Datum::Text(text) = &self.datum { Some(text) } else { None }
    }

    pub fn list(&self) -> Option<&[Form]> {
        match &self.datum {
            Datum::List(items) => Some(items),
            _ => (self.symbol() == Some("nil")).then_some(&[]),
        }
    }

    /// The head and the rest of a list that starts with a symbol.
    pub fn call(&self) -> Option<(&str, &[Form])> {
        let (head, rest) = self.list()?.split_first()?;
        Some((head.symbol()?, rest))
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::error(format!("expected {what}")).at(self.at.clone())
    }
}

/// A name as a symbol's is kept: Lisp ignores case, and packages do not matter here.
pub fn canonical(name: &str) -> String {
    name.rsplit(':').next().unwrap_or(name).to_lowercase()
}

/// Every form of `text`. A quoted form is read as the form itself.
pub fn read(text: &Location) -> Result<Vec<Form>> {
    let mut reader = Reader { rest: text.clone() };
    let forms = reader.forms(0)?;
    if reader.rest.range.is_empty() {
        Ok(forms)
    } else {
        Err(reader.fault(reader.position(), "this `)` closes nothing"))
    }
}

struct Reader {
    rest: Location,
}

impl Reader {
    fn position(&self) -> usize {
        self.rest.range.start
    }

    fn fault(&self, position: usize, message: &str) -> Diagnostic {
        let length = self.rest.source.text[position..].chars().next().map_or(0, char::len_utf8);
        Diagnostic::error(message).at(self.rest.source.at(position..position + length))
    }

    fn peek(&self) -> Option<char> {
        self.rest.text().chars().next()
    }

    fn next(&mut self) -> Option<char> {
        self.peek().inspect(|c| self.rest.range.start += c.len_utf8())
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest.text().starts_with(text);
        self.rest.range.start += if found { text.len() } else { 0 };
        found
    }

    fn skip_blanks(&mut self) -> Result<()> {
        loop {
            let start = self.position();
            if self.eat(";") {
                while self.next().is_some_and(|c| c != '\n') {}
            } else if self.eat("#|") {
                let mut open = 1;
                while open > 0 {
                    if self.eat("#|") {
                        open += 1;
                    } else if self.eat("|#") {
                        open -= 1;
                    } else if self.next().is_none() {
                        return Err(self.fault(start, "this comment has no closing `|#`"));
                    }
                }
            } else if self.peek().is_some_and(char::is_whitespace) {
                self.next();
            } else {
                return Ok(());
            }
        }
    }

    /// The forms up to a `)` or the end.
    fn forms(&mut self, depth: usize) -> Result<Vec<Form>> {
        let mut forms = Vec::new();
        while self.skip_blanks().map(|()| self.peek().is_some_and(|c| c != ')'))? {
            forms.extend(self.form(depth)?);
        }
        Ok(forms)
    }

    /// The form after a prefix such as `'`.
    fn operand(&mut self, prefix: usize, depth: usize) -> Result<Form> {
        while self.skip_blanks().map(|()| self.peek().is_some_and(|c| c != ')'))? {
            if let Some(form) = self.form(depth + 1)? {
                return Ok(form);
            }
        }
        Err(self.fault(prefix, "a form must follow this"))
    }

    /// `None` for a form that a feature test leaves out.
    fn form(&mut self, depth: usize) -> Result<Option<Form>> {
        let start = self.position();
        if depth > MAX_NESTING {
            return Err(self.fault(start, &format!("the forms nest deeper than the limit of {MAX_NESTING}")));
        }
        let datum = if self.eat("#+") || self.eat("#-") {
            let wanted = self.rest.source.text[start..].starts_with("#+");
            let kept = has_feature(&self.operand(start, depth)?) == wanted;
            return self.operand(start, depth).map(|form| kept.then_some(form));
        } else if self.eat("'") || self.eat("#p") || self.eat("#P") {
            return self.operand(start, depth).map(Some);
        } else if self.eat("(") {
            self.list(start, depth).map(Datum::List)
        } else if self.eat("#(") {
            self.list(start, depth).map(Datum::Vector)
        } else if ["`", ",@", ",", "#'", "#."].iter().any(|prefix| self.eat(prefix)) {
            self.operand(start, depth).map(|_| Datum::Opaque)
        } else if self.eat("\"") {
            self.delimited(start, '"').map(Datum::Text)
        } else {
            self.atom(start)
        };
        datum.map(|datum| Some(Form { datum, at: self.rest.source.at(start..self.position()) }))
    }

    fn list(&mut self, start: usize, depth: usize) -> Result<Vec<Form>> {
        let forms = self.forms(depth + 1)?;
        if self.eat(")") { Ok(forms) } else { Err(self.fault(start, "this list has no closing `)`")) }
    }

    fn delimited(&mut self, start: usize, closing: char) -> Result<String> {
        let mut text = String::new();
        loop {
            match self.next() {
                Some('\\') => text.extend(self.next()),
                Some(c) if c == closing => return Ok(text),
                Some(c) => text.push(c),
                None => return Err(self.fault(start, &format!("this has no closing `{closing}`"))),
            }
        }
    }

    fn atom(&mut self, start: usize) -> Result<Datum> {
        let mut token = String::new();
        while let Some(c) = self.peek().filter(|c| !c.is_whitespace() && !"()\"';`,".contains(*c)) {
            self.next();
            match c {
                '\\' => token.extend(self.next()),
                '|' => token += &self.delimited(start, '|')?,
                _ => token.push(c),
            }
        }
        let token = token.to_lowercase();
        Ok(number(&token).unwrap_or_else(|| match token.as_bytes() {
            [b':', ..] => Datum::Symbol(token.clone()),
            [b'#', second, ..] if *second != b':' => Datum::Opaque,
            _ => Datum::Symbol(canonical(&token)),
        }))
    }
}

/// No feature is present, so that `#+nil` and `#+(or)` leave a form out and `#-sbcl` keeps one.
pub fn has_feature(test: &Form) -> bool {
    match test.call().map(|(head, tests)| (head.trim_start_matches(':'), tests)) {
        Some(("not", tests)) => !tests.iter().any(has_feature),
        Some(("or", tests)) => tests.iter().any(has_feature),
        Some(("and", tests)) => tests.iter().all(has_feature),
        _ => false,
    }
}

fn number(token: &str) -> Option<Datum> {
    let radix = [("#x", 16), ("#o", 8), ("#b", 2)].into_iter().find(|(prefix, _)| token.starts_with(prefix));
    if let Some((prefix, radix)) = radix {
        return i64::from_str_radix(&token[prefix.len()..], radix).ok().map(Datum::Integer);
    }
    if let Ok(integer) = token.strip_suffix('.').unwrap_or(token).parse() {
        return Some(Datum::Integer(integer));
    }
    let float = match token.split_once('/') {
        Some((over, under)) => over.parse::<i64>().ok()? as f64 / under.parse::<u64>().ok()? as f64,
        None => token.replace(['f', 'd', 's', 'l'], "e").parse().ok()?,
    };
    float.is_finite().then_some(Datum::Float(float))
}

/// A copy of a file in which the given strings have lost their escapes, so that each reads as the GLSL it holds.
///
/// A space makes up for each backslash, where it changes nothing: so every place keeps its line and its offset.
pub fn without_escapes(source: &Arc<Source>, strings: &[Range<usize>]) -> Arc<Source> {
    let (mut text, mut copied) = (String::new(), 0);
    for string in strings.iter().filter(|string| source.text[(*string).clone()].contains('\\')) {
        text += &source.text[copied..string.start];
        let (mut characters, mut owed, mut quoted) = (source.text[string.clone()].chars(), 0, false);
        while let Some(mut c) = characters.next() {
            if c == '\\' {
                (c, owed) = (characters.next().unwrap_or(c), owed + 1);
            }
            quoted = c != '\n' && quoted != (c == '"');
            if c == '\\' || (c.is_whitespace() && !quoted) {
                text += &" ".repeat(std::mem::take(&mut owed));
            }
            text.push(c);
        }
        text += &" ".repeat(owed);
        copied = string.end;
    }
    if copied == 0 {
        return Arc::clone(source);
    }
    Arc::new(Source { name: source.name.clone(), path: source.path.clone(), text: text + &source.text[copied..] })
}
