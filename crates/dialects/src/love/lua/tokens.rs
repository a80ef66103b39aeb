//! Cuts Lua into tokens.

use fragloom_base::{Diagnostic, Location, Result};

#[derive(Clone, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    Number(f64),
    Mark(&'a str),
    /// The inside of a string that has no escapes.
    Text(Location),
}

pub fn tokens(file: &Location) -> Result<Vec<Token<'_>>> {
    let (text, mut tokens, mut offset) = (file.text(), Vec::new(), 0);
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        let place =
            |from: usize, to: usize| file.source.at(file.range.start + offset + from..file.range.start + offset + to);
        let dashes = if rest.starts_with("--") { 2 } else { 0 };
        offset += if let Some(level) = long_bracket_level(&rest[dashes..]) {
            let (start, closer) = (dashes + level + 2, format!("]{}]", "=".repeat(level)));
            let unclosed = || Diagnostic::error(format!("this bracket has no `{closer}`")).at(place(dashes, start));
            let end = start + rest[start..].find(&closer).ok_or_else(unclosed)?;
            tokens.extend((dashes == 0).then(|| Token::Text(place(start, end))));
            end + closer.len()
        } else if dashes > 0 {
            rest.find('\n').unwrap_or(rest.len())
        } else if matches!(first, '"' | '\'') {
            let mut escaped = false;
            let closes = |character| {
                let is_end = !escaped && (character == first || character == '\n');
                escaped = !escaped && character == '\\';
                is_end
            };
            let end = rest[1..].find(closes).map_or(rest.len(), |inner| inner + 1);
            tokens.push(if rest[..end].contains('\\') { Token::Mark("\"") } else { Token::Text(place(1, end)) });
            rest.len().min(end + 1)
        } else if let Some((number, length)) = number(rest) {
            tokens.push(Token::Number(number));
            length
        } else if let word @ 1.. = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
        {
            tokens.push(Token::Word(&rest[..word]));
            word
        } else {
            let length = if rest.starts_with("..") || rest.starts_with("==") { 2 } else { first.len_utf8() };
            tokens.extend((!first.is_whitespace()).then(|| Token::Mark(&rest[..length])));
            length
        };
    }
    Ok(tokens)
}

/// The number of `=` in the `[==[` that the text starts with.
fn long_bracket_level(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('[')?;
    let after = inside.trim_start_matches('=');
    after.starts_with('[').then_some(inside.len() - after.len())
}

/// The decimal number that the text starts with, and its length.
fn number(text: &str) -> Option<(f64, usize)> {
    text.strip_prefix('.').unwrap_or(text).starts_with(|first: char| first.is_ascii_digit()).then_some(())?;
    let is_part = |(at, letter): &(usize, char)| {
        letter.is_ascii_alphanumeric()
            || *letter == '.'
            || matches!(letter, '+' | '-') && text[..*at].ends_with(['e', 'E'])
    };
    let length = text.char_indices().take_while(is_part).count();
    Some((text[..length].parse().ok()?, length))
}
