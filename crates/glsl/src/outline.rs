//! What a shader defines and mentions, found without parsing it, so that a syntax error does not hide it.

use rustc_hash::FxHashSet;

use crate::Tokens;
use crate::token::Kind;
use crate::words::is_keyword;

#[derive(Debug, Default)]
pub struct Outline<'a> {
    /// Each function with a body, however often it is included: its name, and the tokens of its parameters.
    pub functions: Vec<(&'a str, Vec<&'a str>)>,
    /// The tokens of each declaration outside all functions, up to its `;` or `{`.
    pub globals: Vec<Vec<&'a str>>,
    /// Every word.
    pub words: FxHashSet<&'a str>,
    pub has_sections: bool,
    pub has_method_qualifiers: bool,
}

impl Outline<'_> {
    pub fn defines(&self, function: &str) -> bool {
        self.functions.iter().any(|(name, _)| *name == function)
    }

    /// Whether a global declaration holds all these words.
    pub fn declares(&self, words: &[&str]) -> bool {
        self.globals.iter().any(|global| words.iter().all(|word| global.contains(word)))
    }
}

impl Tokens {
    /// The name of each `#section` that was met, read or not.
    pub fn sections(&self) -> impl Iterator<Item = &str> {
        self.list.iter().filter(|token| token.kind == Kind::Section).map(|&token| self.tables.text(token))
    }

    pub fn outline(&self) -> Outline<'_> {
        let mut outline = Outline::default();
        let (mut depth, mut current, mut heads) = (0usize, Vec::new(), FxHashSet::default());
        for &token in &self.list {
            let text = self.tables.text(token);
            if token.kind == Kind::Word {
                outline.words.insert(text);
            }
            match text {
                _ if token.kind == Kind::Section => outline.has_sections = true,
                "{" => {
                    depth += 1;
                    // A function's head is recognised at any depth, in case a `}` is missing before it.
                    if let Some((name, parameters)) = function_head(&current) {
                        outline.has_method_qualifiers |= current.contains(&"@");
                        if !self.has_repeats || heads.insert((token.place, current.clone())) {
                            outline.functions.push((name, parameters.to_vec()));
                        }
                    } else if depth == 1 {
                        outline.globals.push(current.clone());
                    }
                    current.clear();
                }
                ";" if depth == 0 => outline.globals.push(std::mem::take(&mut current)),
                ";" | "}" => {
                    depth = depth.saturating_sub(usize::from(text == "}"));
                    current.clear();
                }
                _ => current.push(text),
            }
        }
        outline
    }
}

/// The name and parameters, where the tokens end in `type name(...)` or `type name@method(...)`.
fn function_head<'t, 'a>(tokens: &'t [&'a str]) -> Option<(&'a str, &'t [&'a str])> {
    let inside = tokens.strip_suffix(&[")"])?;
    let open = inside.iter().rposition(|text| *text == "(")?;
    let is_name =
        |text: &str| text.starts_with(|first: char| first.is_alphabetic() || first == '_') && !is_keyword(text);
    match inside[..open] {
        [.., ty, name, "@", _] | [.., ty, name] if is_name(name) && (is_name(ty) || ty == "]") => {
            Some((name, &inside[open + 1..]))
        }
        _ => None,
    }
}
