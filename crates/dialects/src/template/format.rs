//! Values as text: `str`, `repr`, `format` and `%`.

use fragloom_base::{Diagnostic, Result};

use super::heap::Heap;
use super::machine::Arguments;
use super::object::{Object, fail, inside};
use super::syntax::Shape;
use super::{operators, vector};

const MAX_PRECISION: usize = 1000;

pub fn str(heap: &Heap, object: &Object) -> Result<String> {
    match object {
        Object::Text(text) => object.pay_for_reading(heap).map(|()| text.to_string()),
        Object::Vector(items) => paid(heap, vector::spell(items, false)),
        _ => repr(heap, object),
    }
}

pub fn repr(heap: &Heap, object: &Object) -> Result<String> {
    repr_at(heap, object, 0)
}

fn paid(heap: &Heap, text: String) -> Result<String> {
    heap.spend_on_text(text.len()).map(|()| text)
}

fn repr_at(heap: &Heap, object: &Object, depth: usize) -> Result<String> {
    let inner = |item: &Object| repr_at(heap, item, inside(depth)?);
    let listed = || Ok::<_, Diagnostic>(object.items(heap)?.iter().map(inner).collect::<Result<Vec<_>>>()?.join(", "));
    let text = match object {
        Object::None => "None".into(),
        Object::Bool(truth) => if *truth { "True" } else { "False" }.into(),
        Object::Int(number) => number.to_string(),
        Object::Float(number) => Spec::default().float(*number)?,
        Object::Text(text) => quoted(text),
        Object::Vector(items) => vector::spell(items, true),
        Object::Sequence(Shape::List, _) => format!("[{}]", listed()?),
        Object::Sequence(Shape::Tuple, _) => format!("({}{})", listed()?, if object.length()? == 1 { "," } else { "" }),
        Object::Table(Shape::Set, _) if object.is_true() => format!("{{{}}}", listed()?),
        Object::Table(Shape::Set, _) => "set()".into(),
        Object::Table(_, dict) => {
            heap.spend(object.length()?)?;
            let entry = |(key, value): &(Object, Object)| Ok(format!("{}: {}", inner(key)?, inner(value)?));
            format!("{{{}}}", dict.borrow().entries.iter().map(entry).collect::<Result<Vec<_>>>()?.join(", "))
        }
        _ => return Err(object.is_not("something that can be printed")),
    };
    paid(heap, text)
}

pub fn quoted(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let escaped = |c: char| match c {
        '\n' | '\r' | '\t' | '\\' => c.escape_default().to_string(),
        _ if c == quote => format!("\\{c}"),
        _ if c.is_control() || c == '\u{a0}' => format!("\\x{:02x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("{quote}{}{quote}", text.chars().map(escaped).collect::<String>())
}

/// How Flitter prints a number.
pub fn nine_digits(number: f64) -> String {
    Spec { kind: Some('g'), precision: Some(9), ..Spec::default() }.float(number).unwrap_or_default()
}

/// One field of an f-string or of `str.format`.
pub fn field(heap: &Heap, value: &Object, conversion: Option<char>, spec: &str) -> Result<String> {
    let converted = match conversion {
        Some('r') => heap.text(&repr(heap, value)?)?,
        Some(_) => heap.text(&str(heap, value)?)?,
        None => value.clone(),
    };
    if spec.is_empty() {
        return str(heap, &converted);
    }
    match Spec::parse(spec)? {
        Spec { precision: Some(_), kind: None | Some('b' | 'd' | 'o' | 'x' | 'X'), .. }
            if converted.as_int().is_some() =>
        {
            fail("a whole number's format cannot have a precision")
        }
        spec => spec.apply(heap, &converted),
    }
}

/// `pattern.format(...)`.
pub fn braces(heap: &Heap, pattern: &str, arguments: &Arguments, next: &mut usize, depth: usize) -> Result<String> {
    let (mut text, mut rest) = (String::new(), pattern);
    while let Some(start) = rest.find(['{', '}']) {
        heap.spend(1)?;
        text += &rest[..start];
        rest = &rest[start..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            text += &rest[..1];
            rest = &rest[2..];
            continue;
        }
        let mut open = 0;
        let closes = |c| {
            open += i32::from(c == '{') - i32::from(c == '}');
            open <= 0
        };
        let Some(end) = rest.find(closes).filter(|end| *end > 0) else {
            return fail("the format has an unmatched brace");
        };
        let (name, spec) = rest[1..end].split_once(':').unwrap_or((&rest[1..end], ""));
        let (name, conversion) = name.split_once('!').unwrap_or((name, ""));
        let value = named_field(heap, name, arguments, next)?;
        let spec = braces(heap, spec, arguments, next, inside(depth)?)?;
        text += &field(heap, &value, conversion.chars().next(), &spec)?;
        rest = &rest[end + 1..];
    }
    Ok(text + rest)
}

fn named_field(heap: &Heap, path: &str, arguments: &Arguments, next: &mut usize) -> Result<Object> {
    let mut parts = path.split('[');
    let name = parts.next().unwrap_or_default();
    let position = if name.is_empty() { Some(std::mem::replace(next, *next + 1)) } else { name.parse().ok() };
    let Some(value) = arguments.get(position.unwrap_or(usize::MAX), name) else {
        return fail(format!("the format has no argument for `{{{name}}}`"));
    };
    parts.map(|part| part.trim_end_matches(']')).try_fold(value.clone(), |whole, key| {
        operators::index(heap, &whole, &key.parse().map_or_else(|_| heap.text(key), |index| Ok(Object::Int(index)))?)
    })
}

/// `pattern % values`.
pub fn percent(heap: &Heap, pattern: &str, values: &Object) -> Result<String> {
    heap.spend_on_text(pattern.len())?;
    let is_tuple = matches!(values, Object::Sequence(Shape::Tuple, _));
    let mut unused = if is_tuple { values.items(heap)? } else { vec![values.clone()] }.into_iter();
    let (mut text, mut rest) = (String::new(), Cursor(pattern));
    while let Some((before, after)) = rest.0.split_once('%') {
        heap.spend(1)?;
        text += before;
        rest.0 = after;
        if rest.one_of("%").is_some() {
            text.push('%');
            continue;
        }
        let value = match rest.0.strip_prefix('(').and_then(|keyed| keyed.split_once(')')) {
            Some((key, after)) => {
                rest.0 = after;
                operators::index(heap, values, &heap.text(key)?)?
            }
            None => unused.next().ok_or_else(|| Diagnostic::error("the format has more fields than values"))?,
        };
        let (spec, value) = Spec::parse_percent(heap, &mut rest, &value)?;
        text += &spec.apply(heap, &value)?;
    }
    if unused.next().is_some() && !matches!(values, Object::Table(Shape::Dict, _)) {
        return fail("the format has fewer fields than values");
    }
    Ok(text + rest.0)
}

struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn one_of(&mut self, choices: &str) -> Option<char> {
        self.0.chars().next().filter(|c| choices.contains(*c)).inspect(|c| self.0 = &self.0[c.len_utf8()..])
    }

    fn number(&mut self) -> Option<usize> {
        let (digits, rest) = self.0.split_at(self.0.bytes().take_while(u8::is_ascii_digit).count());
        self.0 = rest;
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
    }

    fn precision(&mut self) -> Option<usize> {
        self.one_of(".").map(|_| self.number().unwrap_or(0))
    }
}

#[derive(Default)]
struct Spec {
    fill: Option<char>,
    align: Option<char>,
    sign: Option<char>,
    alternate: bool,
    zeros: bool,
    width: usize,
    grouping: Option<char>,
    precision: Option<usize>,
    kind: Option<char>,
}

impl Spec {
    fn parse(text: &str) -> Result<Self> {
        let mut characters = text.chars();
        let fill = characters.next().filter(|_| characters.as_str().starts_with(['<', '>', '^', '=']));
        let mut rest = Cursor(if fill.is_some() { characters.as_str() } else { text });
        let spec = Self {
            fill,
            align: rest.one_of("<>^="),
            sign: rest.one_of("+- "),
            alternate: rest.one_of("#").is_some(),
            zeros: rest.one_of("0").is_some(),
            width: rest.number().unwrap_or(0),
            grouping: rest.one_of(",_"),
            precision: rest.precision(),
            kind: rest.one_of("bdoxXeEfFgGs%"),
        };
        if rest.0.is_empty() { Ok(spec) } else { fail(format!("`{text}` is not a format")) }
    }

    /// The format after a `%`, and the value as that format converts it.
    fn parse_percent(heap: &Heap, rest: &mut Cursor, value: &Object) -> Result<(Self, Object)> {
        let flags: String = std::iter::from_fn(|| rest.one_of("-+ #0")).collect();
        let (width, precision) = (rest.number().unwrap_or(0), rest.precision());
        let (kind, value) = match rest.one_of("sridxXoeEfFgG") {
            Some(kind @ ('s' | 'r')) => ('s', heap.text(&field(heap, value, Some(kind), "")?)?),
            Some('i' | 'd') => ('d', Object::Int(value.whole_part()?)),
            Some(kind @ ('x' | 'X' | 'o')) => (kind, Object::Int(value.int()?)),
            Some(kind) => (kind, Object::Float(value.float()?)),
            None => return fail("a `%` in the format has no known conversion"),
        };
        let zeros = flags.contains('0') && !flags.contains('-') && kind != 's';
        let align = if flags.contains('-') { Some('<') } else { (!zeros).then_some('>') };
        let sign = "+ ".chars().find(|sign| flags.contains(*sign));
        let alternate = flags.contains('#');
        Ok((Self { align, sign, alternate, zeros, width, precision, kind: Some(kind), ..Self::default() }, value))
    }

    fn apply(&self, heap: &Heap, value: &Object) -> Result<String> {
        let text = match (value, self.kind) {
            (Object::Text(text), None | Some('s')) => {
                value.pay_for_reading(heap)?;
                let kept: String = text.chars().take(self.precision.unwrap_or(usize::MAX)).collect();
                return self.pad(heap, "", &kept, '<');
            }
            (Object::Int(_) | Object::Bool(_), None | Some('b' | 'd' | 'o' | 'x' | 'X')) => self.integer(value.int()?),
            (
                Object::Int(_) | Object::Bool(_) | Object::Float(_),
                None | Some('e' | 'f' | 'g' | 'E' | 'F' | 'G' | '%'),
            ) => self.float(value.float()?)?,
            (Object::Vector(_), _) => {
                return Err(value.is_not("a number").hint("convert it with `float()` or `int()`"));
            }
            _ => return Err(value.is_not("a value that this format suits")),
        };
        let sign = if text.starts_with('-') { Some('-') } else { self.sign.filter(|sign| *sign != '-') };
        let base = self.kind.filter(|kind| self.alternate && "boxX".contains(*kind)).map(|kind| format!("0{kind}"));
        let prefix = String::from_iter(sign) + &base.unwrap_or_default();
        heap.spend_on_text(self.width)?;
        let digits = self.grouped(text.trim_start_matches('-'), self.width.saturating_sub(prefix.len()));
        self.pad(heap, &prefix, &digits, if self.zeros { '=' } else { '>' })
    }

    /// Zeros that fill `width` are grouped too.
    fn grouped(&self, digits: &str, width: usize) -> String {
        let Some(separator) = self.grouping else { return digits.to_owned() };
        let (size, radix) = if self.kind.is_some_and(|kind| "boxX".contains(kind)) { (4, 16) } else { (3, 10) };
        let (whole, rest) = digits.split_at(digits.find(|c: char| !c.is_digit(radix)).unwrap_or(digits.len()));
        let fills =
            self.fill.map_or(self.zeros, |fill| fill == '0') && self.align.map_or(self.zeros, |align| align == '=');
        let (mut given, mut backwards) = (whole.chars().rev().peekable(), Vec::new());
        while given.peek().is_some() || (fills && backwards.len() + rest.len() < width) {
            backwards.extend((backwards.len() % (size + 1) == size).then_some(separator));
            backwards.push(given.next().unwrap_or('0'));
        }
        backwards.into_iter().rev().chain(rest.chars()).collect()
    }

    fn pad(&self, heap: &Heap, prefix: &str, body: &str, usual_alignment: char) -> Result<String> {
        let missing = self.width.saturating_sub(prefix.len() + body.chars().count());
        heap.spend_on_text(missing.saturating_add(body.len()))?;
        let fill = |count| self.fill.unwrap_or(if self.zeros { '0' } else { ' ' }).to_string().repeat(count);
        Ok(match self.align.unwrap_or(usual_alignment) {
            '<' => format!("{prefix}{body}{}", fill(missing)),
            '>' => format!("{}{prefix}{body}", fill(missing)),
            '=' => format!("{prefix}{}{body}", fill(missing)),
            _ => format!("{}{prefix}{body}{}", fill(missing / 2), fill(missing.div_ceil(2))),
        })
    }

    fn integer(&self, number: i128) -> String {
        let size = number.unsigned_abs();
        let digits = match self.kind {
            Some('b') => format!("{size:b}"),
            Some('o') => format!("{size:o}"),
            Some('x') => format!("{size:x}"),
            Some('X') => format!("{size:X}"),
            _ => size.to_string(),
        };
        format!("{}{digits:0>1$}", if number < 0 { "-" } else { "" }, self.precision.unwrap_or(0).min(MAX_PRECISION))
    }

    fn float(&self, number: f64) -> Result<String> {
        let precision = self.precision.unwrap_or(6);
        if precision > MAX_PRECISION {
            return fail(format!("this precision is past the limit of {MAX_PRECISION} digits"));
        }
        let mut text = match self.kind.map(|kind| kind.to_ascii_lowercase()) {
            _ if !number.is_finite() => number.to_string().to_lowercase(),
            Some('f') => format!("{number:.precision$}"),
            Some('%') => format!("{:.precision$}%", number * 100.0),
            Some('e') => with_exponent(split_exponent(&format!("{number:.precision$e}"))),
            None if self.precision.is_none() => match split_exponent(&format!("{number:e}")) {
                (_, -4..16) => with_point(number.to_string()),
                parts => with_exponent(parts),
            },
            _ => self.general(number, precision.max(1)),
        };
        if self.alternate && number.is_finite() && !text.contains('.') {
            text.insert(text.find(['e', '%']).unwrap_or(text.len()), '.');
        }
        Ok(if self.kind.is_some_and(|kind| kind.is_ascii_uppercase()) { text.to_uppercase() } else { text })
    }

    /// So many significant digits, with an exponent only where the number needs one.
    fn general(&self, number: f64, digits: usize) -> String {
        let trimmed = |text: &str| match text.contains('.') && !self.alternate {
            true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
            false => text.to_owned(),
        };
        let scientific = format!("{number:.*e}", digits - 1);
        let (mantissa, exponent) = split_exponent(&scientific);
        if exponent < -4 || exponent >= digits as i32 - i32::from(self.kind.is_none()) {
            return with_exponent((&trimmed(mantissa), exponent));
        }
        let fixed = trimmed(&format!("{number:.*}", (digits as i32 - 1 - exponent) as usize));
        if self.kind.is_none() { with_point(fixed) } else { fixed }
    }
}

fn split_exponent(scientific: &str) -> (&str, i32) {
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((scientific, ""));
    (mantissa, exponent.parse().unwrap_or(0))
}

fn with_exponent((mantissa, exponent): (&str, i32)) -> String {
    format!("{mantissa}e{exponent:+03}")
}

fn with_point(digits: String) -> String {
    if digits.contains('.') { digits } else { digits + ".0" }
}
