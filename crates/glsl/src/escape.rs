//! Moves the author's names out of the way of every version of GLSL, and of fragloom's own.

use std::borrow::Cow;

use crate::ast::Ident;
use crate::builtins;
use crate::words::is_reserved;
use crate::{NameKind, Occurrence, Scope};

const SUFFIX: &str = "_fl";
/// Stands for an underscore in an escaped name, as GLSL reserves names with two in a row.
const UNDERSCORE: &str = "U_U";

/// The name that the driver sees for one of the author's.
pub fn escaped(name: &str) -> Cow<'_, str> {
    let has_kept_shape = || {
        name.ends_with(SUFFIX) || name.contains("__") || ["_", "fl_", "GL_"].iter().any(|start| name.starts_with(start))
    };
    if name.len() > 2 && (is_reserved(name) || builtins::is_function(name)) || name.contains('_') && has_kept_shape() {
        (name.replace('_', UNDERSCORE) + SUFFIX).into()
    } else {
        name.into()
    }
}

/// Puts the author's names back into text about printed GLSL, such as a driver's message.
pub fn authors_words(text: &str) -> String {
    let is_boundary = |character: char| !character.is_ascii_alphanumeric() && character != '_';
    let restore = |piece: &str| {
        let (word, after) = piece.split_at(piece.trim_end_matches(is_boundary).len());
        word.strip_suffix(SUFFIX).map_or_else(|| word.to_owned(), |name| name.replace(UNDERSCORE, "_")) + after
    };
    text.split_inclusive(is_boundary).map(restore).collect()
}

/// For [`crate::visit_names`]: escapes a name if it is the author's.
pub fn escape(ident: &mut Ident, occurrence: Occurrence) {
    let is_authors = occurrence.scope != Scope::Free || occurrence.kind == NameKind::Variable;
    if is_authors && let Cow::Owned(name) = escaped(&ident.name) {
        ident.name = name.into();
    }
}
