//! Completion and hover for the page's editor, from the code that the language server uses.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::PoisonError;

use fragloom::editor::{Completion, CompletionKind, Completions, Hover};
use fragloom::{Diagnostic, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Server, built_in};
use crate::adviser::Question;

/// A place in one of the page's files.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Cursor {
    /// The text of each file that the page has.
    files: BTreeMap<String, String>,
    file: String,
    /// In bytes of UTF-8.
    offset: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Offer {
    name: String,
    /// What is written in place of the word.
    text: String,
    #[cfg_attr(test, ts(type = "string"))]
    kind: CompletionKind,
    detail: String,
    meaning: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Tip {
    code: String,
    meaning: String,
}

pub fn completions(server: &Server, cursor: Cursor) -> Result<Vec<Offer>> {
    let Completions { items, .. } = ask(server, cursor, Question::Completions)?;
    let offer = |item: Completion| {
        let (text, Completion { name, kind, detail, meaning }) = (item.text(), item);
        Offer { name, text, kind, detail, meaning }
    };
    Ok(items.into_iter().map(offer).collect())
}

pub fn hover(server: &Server, cursor: Cursor) -> Result<Option<Tip>> {
    let hover: Option<Hover> = ask(server, cursor, Question::Hover)?;
    Ok(hover.map(|Hover { code, meaning, .. }| Tip { code, meaning }))
}

fn ask<Answer: DeserializeOwned>(server: &Server, cursor: Cursor, question: fn(usize) -> Question) -> Result<Answer> {
    let texts = built_in::shaders().chain(cursor.files).map(|(name, text)| (name.into(), text)).collect();
    let mut adviser = server.adviser.lock().unwrap_or_else(PoisonError::into_inner);
    let answer = adviser.ask(&texts, Path::new(&cursor.file), question(cursor.offset), || false);
    answer.map_err(|lost| Diagnostic::error(format!("there is no answer, as {lost}")))
}
