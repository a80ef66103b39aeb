//! A user's changes to the way that a picture is sampled.

use std::str::FromStr;

use fragloom_base::Diagnostic;
use fragloom_plan::{Filter, Wrap};

use crate::{Conventions, Meaning, Origin, Uniform};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    Filter(Filter),
    Wrap(Wrap),
    Origin(Origin),
}

const WORDS: [(&str, Change); 9] = [
    ("nearest", Change::Filter(Filter::Nearest)),
    ("linear", Change::Filter(Filter::Linear)),
    ("mipmap", Change::Filter(Filter::Mipmap)),
    ("clamp", Change::Wrap(Wrap::Clamp)),
    ("repeat", Change::Wrap(Wrap::Repeat)),
    ("mirror", Change::Wrap(Wrap::Mirror)),
    ("border", Change::Wrap(Wrap::Border)),
    ("flip", Change::Origin(Origin::BottomLeft)),
    ("noflip", Change::Origin(Origin::TopLeft)),
];

/// Such as `0=nearest,clamp,noflip`, or `mask=repeat`.
#[derive(Clone, Debug, PartialEq)]
pub struct SamplerSetting {
    /// An input's number, or a sampler's name.
    pub target: String,
    changes: Vec<Change>,
}

impl SamplerSetting {
    pub fn is_for(&self, sampler: &Uniform) -> bool {
        sampler.name == self.target || self.target.parse().is_ok_and(|input| sampler.meaning == Meaning::Input(input))
    }

    pub fn apply(&self, conventions: &mut Conventions) {
        for change in &self.changes {
            match *change {
                Change::Filter(filter) => conventions.sampling.filter = filter,
                Change::Wrap(wrap) => conventions.sampling.wrap = [wrap; 2],
                Change::Origin(origin) => conventions.origin = origin,
            }
        }
    }
}

impl FromStr for SamplerSetting {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let Some((target, words)) = text.split_once('=') else {
            return Err(Diagnostic::error(format!("expected a setting such as `0=nearest,clamp`, found `{text}`")));
        };
        let change = |word: &str| {
            let known = WORDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(word.trim()));
            known.map(|(_, change)| *change).ok_or_else(|| {
                let words = WORDS.map(|(word, _)| word).join(", ");
                Diagnostic::error(format!("`{word}` is not a way to sample; the ways are {words}"))
            })
        };
        Ok(Self { target: target.trim().to_owned(), changes: words.split(',').map(change).collect::<Result<_, _>>()? })
    }
}
