//! A place in a file, and what the text round it shows without being parsed.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fragloom_base::{Location, Source, tidy};

use super::{Editor, Hover};

/// Takes the place of a word that is being typed, so that the word can be found in a syntax tree.
pub const MARKER: &str = "theWordBeingTyped";
/// The most characters that are shown of a line, on each side of a name.
const MAX_LINE_SIDE: usize = 120;

pub struct Cursor<'a> {
    pub editor: &'a Editor,
    pub path: &'a Path,
    pub source: Arc<Source>,
    /// The word that it touches, which may be empty.
    pub range: Range<usize>,
}

pub fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl<'a> Cursor<'a> {
    pub fn new(editor: &'a Editor, path: &'a Path, offset: usize) -> Option<Self> {
        let source = editor.files.afresh().source(path).ok()?;
        let (before, after) = source.text.split_at_checked(offset)?;
        let end = source.text.len() - after.trim_start_matches(is_in_word).len();
        Some(Self { editor, path, range: before.trim_end_matches(is_in_word).len()..end, source })
    }

    pub fn word(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// The text before the word.
    pub fn before(&self) -> &str {
        &self.source.text[..self.range.start]
    }

    /// The same, from the start of its line.
    pub fn line_before(&self) -> &str {
        self.before().rsplit('\n').next().unwrap_or_default()
    }

    pub fn hover(&self, code: impl Into<String>, meaning: impl Into<String>) -> Hover {
        Hover { range: self.range.clone(), code: code.into(), meaning: meaning.into() }
    }

    /// The files, with the marker and then `ending` in place of the word.
    pub fn marked(&self, ending: &str) -> Editor {
        let after = &self.source.text[self.range.end..];
        self.editor.with_text(self.path, [self.before(), MARKER, ending, after].concat())
    }

    /// The file whose name is in the quotes round the cursor, if there is such a file.
    pub fn named_file(&self) -> Option<PathBuf> {
        let after = self.source.text[self.range.start..].lines().next()?;
        ['"', '\''].into_iter().find_map(|quote| {
            let name = [self.line_before().rsplit_once(quote)?.1, after.split_once(quote)?.0].concat();
            let path = tidy(&self.source.folder().join(&name));
            let files = self.editor.files.afresh();
            let in_library = || files.included(self.source.folder(), name.as_ref(), false).ok()?.path.clone();
            (files.exists(&path) && !path.is_dir()).then_some(path).or_else(in_library)
        })
    }
}

/// What would close the brackets that `text` leaves open.
pub fn closing_brackets(text: &str) -> String {
    let mut open = Vec::new();
    for letter in text.chars() {
        match letter {
            '(' => open.push(')'),
            '[' => open.push(']'),
            ')' | ']' => drop(open.pop()),
            _ => {}
        }
    }
    open.into_iter().rev().collect()
}

/// The line that a name is on.
pub fn line_of(Location { source, range }: &Location) -> &str {
    fn reach(letters: impl Iterator<Item = char>) -> usize {
        letters.take(MAX_LINE_SIDE).take_while(|letter| *letter != '\n').map(char::len_utf8).sum()
    }
    let (before, after) = (source.text[..range.start].chars().rev(), source.text[range.end..].chars());
    source.text[range.start - reach(before)..range.end + reach(after)].trim()
}
