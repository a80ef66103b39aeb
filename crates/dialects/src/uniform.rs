//! A program's uniforms: their types, and where their values come from.

use std::fmt;

use fragloom_base::Location;
use fragloom_plan::{Scalar, UniformType};

use crate::{DefaultPlace, Fact};

/// A uniform that the author declared, or a standard one that the shader uses.
#[derive(Clone, Debug, PartialEq)]
pub struct Uniform {
    /// The author's name for it. A field of a struct has its full name, such as `lights[1].colour`.
    pub name: String,
    /// Its name in the printed GLSL, after the prefix of an embedded program.
    pub glsl_name: String,
    pub ty: UniformType,
    /// The length, if it is an array.
    pub length: Option<usize>,
    pub meaning: Meaning,
    /// Whether any code that can run names it. An unused uniform needs no value, and does not make a picture change.
    pub used: bool,
    /// Whether its value can matter. A field of a struct, or LÖVE's drawn image, may be only passed along.
    pub is_read: bool,
    pub location: Option<Location>,
    pub annotation: Annotation,
}

/// What an author says of a parameter, for a control to be made from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotation {
    pub label: String,
    pub range: Option<[f64; 2]>,
    pub choices: Vec<Choice>,
    pub is_colour: bool,
    pub default: Option<DefaultPlace>,
}

/// A value that has a name.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub name: String,
    pub value: f64,
}

impl Annotation {
    /// A comment that starts further along the line than this many characters is not read, and a longer one is cut.
    const LINE_LIMIT: usize = 500;

    /// The choice of this name. Case does not count, and `_` may stand for a space, which a symbol cannot hold.
    pub fn choice(&self, name: &str) -> Option<&Choice> {
        let plain = |name: &str| name.to_lowercase().replace(' ', "_");
        self.choices.iter().find(|choice| plain(&choice.name) == plain(name))
    }

    pub fn choice_names(&self) -> Vec<String> {
        self.choices.iter().map(|choice| choice.name.clone()).collect()
    }

    /// From the comment that ends the line of a declaration, such as `// Zoom: 0.5..4` or `// Edge: soft | hard`.
    pub(crate) fn after(name: &Location, ty: UniformType, length: Option<usize>) -> Self {
        let rest = name.source.text[name.range.end..].chars().take(Self::LINE_LIMIT);
        let line: String = rest.take_while(|letter| *letter != '\n').collect();
        let label = line.split_once("//").map_or("", |(_, comment)| comment.trim());
        let range = label.split_whitespace().find_map(|word| {
            let (low, high) = word.trim_end_matches([',', ':', ';']).split_once("..")?;
            Some([low.parse().ok()?, high.parse().ok()?])
                .filter(|[low, high]: &[f64; 2]| low < high && (high - low).is_finite())
        });
        let names = Vec::from_iter(label.rsplit(':').next().unwrap_or_default().split('|').map(str::trim));
        let is_word = |name: &&str| name.starts_with(char::is_alphabetic) && !name.contains(char::is_whitespace);
        let is_whole = matches!(ty, UniformType::Numbers { scalar: Scalar::Int | Scalar::Uint, rows: 1, .. });
        let are_choices = is_whole && length.is_none() && names.len() > 1 && names.iter().all(is_word);
        let choice = |(value, name): (u32, &str)| Choice { name: name.to_owned(), value: value.into() };
        let choices = (0..).zip(names).filter(|_| are_choices).map(choice).collect();
        let default = Some(DefaultPlace::of_declarator(name));
        Self { label: label.to_owned(), range, choices, is_colour: false, default }
    }
}

impl Uniform {
    /// The numbers that a parameter has until it is set, where they are not zeros.
    pub fn initial(&self) -> Option<&[f64]> {
        if let Meaning::Custom { initial } = &self.meaning { initial.as_deref() } else { None }
    }

    /// How many numbers it holds; none, for a sampler.
    pub fn count(&self) -> usize {
        match self.ty {
            UniformType::Numbers { columns, rows, .. } => usize::from(columns * rows) * self.length.unwrap_or(1),
            UniformType::Sampler(_) => 0,
        }
    }
}

/// As it would be declared: `vec3 tints[2]`.
impl fmt::Display for Uniform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)?;
        self.length.map_or(Ok(()), |length| write!(f, "[{length}]"))
    }
}

/// Where a uniform's value comes from. An attribute or a `-D` of the same name overrules a fact.
#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    /// The user sets it. Otherwise it has these numbers, or zeros where there are none.
    Custom { initial: Option<Vec<f64>> },
    /// The engine sets it.
    Fact(Fact),
    /// A sampler of the node's nth input.
    Input(usize),
    /// A sampler of the previous pass, or in the first pass, of the previous frame.
    Last,
    /// A sampler of the first pass.
    First,
    /// A sampler of something that the effect draws or reads for itself. The number tells them apart.
    Own(usize),
}
