//! Values as text: as `debug()` shows them, and as strings.

use std::fmt::{self, Debug, Display, Formatter, Write};

use fragloom_base::deeper;

use super::{Attribute, Item, Node, Vector};
use crate::number::write_number;

impl Vector {
    /// Every element as text, joined into one string.
    pub fn to_text(&self) -> String {
        let mut text = String::new();
        self.write_text(&mut text).expect("a string takes any text");
        text
    }

    pub(crate) fn write_text(&self, out: &mut impl Write) -> fmt::Result {
        self.items().try_for_each(|item| match item {
            Item::Number(number) => write_number(out, number),
            Item::Symbol(text) | Item::Text(text) | Item::Function(text) => out.write_str(text),
            Item::Node(node) => out.write_str(node.kind()),
        })
    }
}

impl Display for Vector {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("null");
        }
        self.items().enumerate().try_for_each(|(index, item)| {
            f.write_str(if index == 0 { "" } else { ";" })?;
            match item {
                Item::Number(0.0) if self.numbers().is_some() => f.write_char('0'),
                Item::Number(number) => write_number(f, number),
                Item::Symbol(name) => write!(f, ":{name}"),
                Item::Text(text) => write_quoted(f, text),
                Item::Node(node) => write!(f, "({node})"),
                Item::Function(name) => write!(f, "(<Function: {name}>)"),
            }
        })
    }
}

/// Quotes as Python does.
fn write_quoted(f: &mut Formatter<'_>, text: &str) -> fmt::Result {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    // After a first character, Rust leaves combining marks alone, and escapes just what Python calls unprintable.
    let printable = |c: char| format!(" {c}").escape_debug().nth(1) != Some('\\');
    f.write_char(quote)?;
    for c in text.chars() {
        match c {
            '\n' | '\r' | '\t' | '\\' => write!(f, "{}", c.escape_default()),
            _ if c == quote => write!(f, "\\{c}"),
            ' '..='~' => f.write_char(c),
            _ if printable(c) => f.write_char(c),
            '\0'..='\u{ff}' => write!(f, "\\x{:02x}", u32::from(c)),
            '\u{100}'..='\u{ffff}' => write!(f, "\\u{:04x}", u32::from(c)),
            _ => write!(f, "\\U{:08x}", u32::from(c)),
        }?;
    }
    f.write_char(quote)
}

fn write_tree(f: &mut Formatter<'_>, node: &Node, indent: usize) -> fmt::Result {
    write!(f, "{}!{}", " ".repeat(indent), node.kind())?;
    node.tags().try_for_each(|tag| write!(f, " #{tag}"))?;
    deeper(|| {
        node.attributes().iter().try_for_each(|attribute| write!(f, " {attribute:?}"))?;
        node.children().iter().try_for_each(|child| f.write_char('\n').and_then(|()| write_tree(f, child, indent + 1)))
    })
}

impl Display for Node {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_tree(f, self, 0)
    }
}

impl Debug for Node {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Debug for Vector {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Debug for Attribute {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name(), self.value())
    }
}
