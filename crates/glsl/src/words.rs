//! The words and operators of GLSL, up to 4.60.

use std::fmt;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// How tightly each kind of expression binds. Binary operators lie between `CONDITIONAL` and `PREFIX`.
pub(crate) mod level {
    pub const SEQUENCE: u8 = 0;
    pub const ASSIGNMENT: u8 = 1;
    pub const CONDITIONAL: u8 = 2;
    pub const PREFIX: u8 = 14;
    pub const POSTFIX: u8 = 15;
}

/// A binary operator's own text, and its level.
pub(crate) fn binary_operator(text: &str) -> Option<(&'static str, u8)> {
    macro_rules! levels {
        ($($level:expr => $($operator:literal)+,)+) => {
            match text {
                $($($operator => Some(($operator, $level)),)+)+
                _ => None,
            }
        };
    }
    levels! {
        level::ASSIGNMENT => "=" "+=" "-=" "*=" "/=" "%=" "<<=" ">>=" "&=" "^=" "|=",
        3 => "||", 4 => "^^", 5 => "&&", 6 => "|", 7 => "^", 8 => "&", 9 => "==" "!=",
        10 => "<" ">" "<=" ">=", 11 => "<<" ">>", 12 => "+" "-", 13 => "*" "/" "%",
    }
}

pub(crate) fn is_assignment(operator: &str) -> bool {
    matches!(binary_operator(operator), Some((_, level::ASSIGNMENT)))
}

/// A qualifier in every version.
pub(crate) fn is_qualifier(word: &str) -> bool {
    matches!(word, "const" | "in" | "out" | "inout" | "uniform" | "invariant") || is_precision(word)
}

pub fn is_precision(word: &str) -> bool {
    matches!(word, "lowp" | "mediump" | "highp")
}

/// A qualifier that some version leaves free as a name.
pub(crate) fn is_sometimes_qualifier(word: &str) -> bool {
    matches!(word, "attribute" | "varying" | "buffer" | "shared" | "centroid" | "sample" | "patch" | "subroutine")
        || matches!(word, "flat" | "smooth" | "noperspective" | "precise")
        || matches!(word, "coherent" | "volatile" | "restrict" | "readonly" | "writeonly")
}

/// A word that is a name in no version.
pub(crate) fn is_keyword(word: &str) -> bool {
    matches!(word, "if" | "else" | "for" | "while" | "do" | "return" | "break" | "continue" | "discard")
        || matches!(word, "struct" | "true" | "false" | "precision")
        || is_qualifier(word)
}

/// A scalar, vector or matrix type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// `float`, `double`, `int`, `uint` or `bool`.
    pub scalar: &'static str,
    pub columns: u8,
    pub rows: u8,
}

/// As GLSL spells it.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = if self.scalar == "float" { "" } else { &self.scalar[..1] };
        match (self.columns, self.rows) {
            (1, 1) => f.write_str(self.scalar),
            (1, rows) => write!(f, "{letter}vec{rows}"),
            (columns, rows) if columns == rows => write!(f, "{letter}mat{rows}"),
            (columns, rows) => write!(f, "{letter}mat{columns}x{rows}"),
        }
    }
}

impl Shape {
    pub fn of(name: &str) -> Option<Self> {
        const SCALARS: [(&str, &str); 5] = [("", "float"), ("d", "double"), ("i", "int"), ("u", "uint"), ("b", "bool")];
        SCALARS.into_iter().find_map(|(letter, scalar)| {
            let (columns, rows) = match name.strip_prefix(letter)?.as_bytes() {
                _ if name == scalar => (b'1', b'1'),
                [b'v', b'e', b'c', rows @ b'2'..=b'4'] => (b'1', *rows),
                _ if !matches!(scalar, "float" | "double") => return None,
                [b'm', b'a', b't', size @ b'2'..=b'4'] => (*size, *size),
                [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => (*columns, *rows),
                _ => return None,
            };
            Some(Self { scalar, columns: columns - b'0', rows: rows - b'0' })
        })
    }

    pub fn components(self) -> usize {
        usize::from(self.columns * self.rows)
    }
}

/// A sampler, an image or an atomic counter.
pub fn is_opaque_type(name: &str) -> bool {
    let unsigned = |rest| ["sampler", "image"].into_iter().find_map(|kind| str::strip_prefix(rest, kind));
    let dimensions = unsigned(name).or_else(|| unsigned(name.strip_prefix(['i', 'u'])?));
    name == "atomic_uint"
        || dimensions.is_some_and(|rest| {
            let rest = rest.trim_end_matches("Shadow").trim_end_matches("Array");
            matches!(rest, "1D" | "2D" | "3D" | "Cube" | "2DRect" | "3DRect" | "Buffer" | "2DMS" | "ExternalOES")
        })
}

/// Whether any version keeps the word from being a name.
pub fn is_reserved(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| include_str!("reserved.txt").split_whitespace().collect());
    WORDS.contains(word) || is_sometimes_qualifier(word) || is_opaque_type(word) || Shape::of(word).is_some()
}

/// Whether any version has a function of this name.
pub fn is_built_in_function(name: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| built_in_functions().collect());
    NAMES.contains(name)
}

pub fn built_in_functions() -> impl Iterator<Item = &'static str> {
    include_str!("functions.txt").split_whitespace()
}
