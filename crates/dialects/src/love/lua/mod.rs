//! Finds the shaders in a Lua file, without running it.

mod sends;
mod tokens;

use fragloom_base::{Diagnostic, Location, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Texts;
use crate::Request;
pub(super) use sends::Sent;
use tokens::{Token, tokens};

/// The most strings that are joined into one. A string joined to itself doubles with each line.
const MAX_PIECES: usize = 256;

pub(crate) fn is_lua(text: &Location) -> bool {
    crate::detect::has_extension(text, "lua")
}

/// How many shaders there are to pick from: none, unless the text is a `.lua` file.
pub fn shaders_in_lua(text: &Location) -> usize {
    if is_lua(text) { tokens(text).map_or(0, |tokens| find_shaders(&tokens).len()) } else { 0 }
}

#[derive(Default)]
pub(super) struct Picked {
    pub texts: Texts,
    pub sent: Vec<Sent>,
    /// There were several shaders, and the request did not say which.
    pub warning: Option<Diagnostic>,
}

pub(super) fn pick(request: &Request) -> Result<Picked> {
    let (file, tokens) = (&request.fragment.source.name, tokens(&request.fragment)?);
    let mut shaders = find_shaders(&tokens);
    let is_alone = shaders.len() == 1;
    let picked = |Shader { name, texts }, warning| Picked {
        texts,
        sent: sends::constants(&tokens, |receiver| is_alone || name == Some(receiver)),
        warning,
    };
    let describe = |(index, shader): (usize, &Shader)| match shader.name {
        Some(name) => format!("{} (`{name}`)", index + 1),
        None => (index + 1).to_string(),
    };
    let choices =
        format!("`--shader` picks one: {}", shaders.iter().enumerate().map(describe).collect::<Vec<_>>().join(", "));
    if shaders.is_empty() {
        let error = Diagnostic::error(format!("{file} has no whole shader in a string"));
        return Err(error.hint("the Lua is not run, so save a shader that it builds or loads as a file of its own"));
    }
    let Some(wanted) = request.shader else {
        let warning = (shaders.len() > 1).then(|| {
            Diagnostic::warning(format!("{file} has {} shaders; this is the first", shaders.len())).hint(choices)
        });
        return Ok(picked(shaders.swap_remove(0), warning));
    };
    let is_wanted = |(index, shader): &(usize, Shader)| shader.name == Some(wanted) || wanted.parse() == Ok(index + 1);
    let found = shaders.into_iter().enumerate().find(is_wanted).map(|(_, shader)| picked(shader, None));
    found.ok_or_else(|| Diagnostic::error(format!("{file} has no shader `{wanted}`")).hint(choices))
}

struct Shader<'a> {
    /// The variable or field that it is assigned to.
    name: Option<&'a str>,
    texts: Texts,
}

/// The arguments of each `newShader` that are plain strings, then the other strings that hold a whole shader.
fn find_shaders<'a>(tokens: &[Token<'a>]) -> Vec<Shader<'a>> {
    let mut reader = Reader { tokens, next: 0, variables: FxHashMap::default() };
    let (mut shaders, mut loose) = (Vec::new(), Vec::new());
    while let Some(token) = tokens.get(reader.next) {
        let start = reader.next;
        let name = || assigned_name(&tokens[start.saturating_sub(16)..start]);
        if *token == Token::Word("newShader") {
            reader.next += 1;
            let texts = reader.arguments().filter(|texts| texts.iter().flatten().any(has_entry_point));
            shaders.extend(texts.map(|texts| Shader { name: name(), texts }));
            continue;
        }
        let is_table = matches!(tokens[start..], [Token::Word(_), Token::Mark("."), ..]);
        let text = if is_table { None } else { reader.string() };
        reader.next = reader.next.max(start + 1);
        if let Some(text) = text {
            reader.variables.extend(name().map(|name| (name, text.clone())));
            loose.push(Shader { name: name(), texts: vec![text] });
        }
    }
    let mut used: FxHashSet<usize> =
        shaders.iter().flat_map(|shader| shader.texts.iter().flatten()).map(|piece| piece.range.start).collect();
    let is_whole = |text: &[Location]| {
        let count = |brace| text.iter().map(|piece| piece.text().matches(brace).count()).sum::<usize>();
        count('{') == count('}')
    };
    loose.retain(|shader| {
        shader.texts[0].iter().any(|piece| used.insert(piece.range.start) && has_entry_point(piece))
            && is_whole(&shader.texts[0])
    });
    shaders.append(&mut loose);
    shaders.sort_by_key(|shader| shader.texts.iter().flatten().map(|piece| piece.range.start).max());
    shaders
}

fn has_entry_point(piece: &Location) -> bool {
    let text = piece.text();
    ["effect", "effects", "position", "pixelmain", "vertexmain"].iter().flat_map(|name| text.match_indices(name)).any(
        |(at, name)| {
            let result = text[..at].trim_end();
            (result.ends_with("vec4") || result.ends_with("void"))
                && text[at + name.len()..].trim_start().starts_with('(')
        },
    )
}

/// The name in `name = love.graphics.` or `name =`, where the tokens end so.
fn assigned_name<'a>(mut before: &[Token<'a>]) -> Option<&'a str> {
    while let [rest @ .., Token::Word(_), Token::Mark(".")] = before {
        before = rest;
    }
    match before {
        [.., Token::Word(name), Token::Mark("=")] => Some(name),
        _ => None,
    }
}

struct Reader<'t, 'a> {
    tokens: &'t [Token<'a>],
    next: usize,
    /// The strings assigned so far, by the last part of their names.
    variables: FxHashMap<&'a str, Vec<Location>>,
}

impl Reader<'_, '_> {
    fn take(&mut self, mark: &str) -> bool {
        let found = self.tokens.get(self.next) == Some(&Token::Mark(mark));
        self.next += usize::from(found);
        found
    }

    fn arguments(&mut self) -> Option<Texts> {
        let bracketed = self.take("(");
        let mut texts = vec![self.string()?];
        if bracketed && self.take(",") {
            texts.extend(self.string());
        }
        (!bracketed || self.take(")")).then_some(texts)
    }

    /// Strings and known variables, joined by `..`.
    fn string(&mut self) -> Option<Vec<Location>> {
        let mut pieces = Vec::new();
        loop {
            while let [Token::Word(_), Token::Mark("."), ..] = self.tokens[self.next..] {
                self.next += 2;
            }
            match self.tokens.get(self.next)? {
                Token::Text(text) => pieces.push(text.clone()),
                Token::Word(name) => pieces.extend_from_slice(self.variables.get(name)?),
                Token::Mark(_) | Token::Number(_) => return None,
            }
            self.next += 1;
            if pieces.len() > MAX_PIECES || !self.take("..") {
                return (pieces.len() <= MAX_PIECES).then_some(pieces);
            }
        }
    }
}
