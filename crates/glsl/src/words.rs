//! The words and operators of GLSL, up to 4.60.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::types::Type;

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

pub fn is_assignment(operator: &str) -> bool {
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

pub(crate) const STATEMENT_KEYWORDS: [&str; 11] =
    ["if", "else", "for", "while", "return", "break", "continue", "discard", "switch", "case", "default"];

/// Whether any version keeps the word from being a name.
pub fn is_reserved(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| include_str!("reserved.txt").split_whitespace().collect());
    WORDS.contains(word) || is_sometimes_qualifier(word) || Type::built_in(word).is_some()
}
