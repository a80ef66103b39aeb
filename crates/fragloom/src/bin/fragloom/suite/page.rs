//! The report of a suite: one page, which holds its pictures.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use fragloom::{Diagnostic, Picture, Result};
use html_escape::encode_text;

const HEAD: &str = r#"<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<style>
:root { color-scheme: light dark; font-family: system-ui, sans-serif }
h2 { font: bold 1rem monospace; margin-top: 2rem }
pre { white-space: pre-wrap }
figure { display: inline-block; width: min(100%, 26rem); margin: 0 1rem 1rem 0 }
img { width: 100%; image-rendering: pixelated; background: repeating-conic-gradient(#999 0 25%, #ccc 0 50%) 0 0 / 1rem 1rem }
</style>"#;

pub struct Failure {
    /// The case, as the suite has it.
    pub line: String,
    pub error: Diagnostic,
    /// Each with its caption.
    pub pictures: Vec<(&'static str, Picture)>,
}

pub fn of(suite: &Path, cases: usize, failures: &[Failure]) -> Result<String> {
    let title = format!("{}: {} of {cases} cases failed", suite.display(), failures.len());
    let mut page = format!("{HEAD}\n<title>{0}</title><h1>{0}</h1>\n", encode_text(&title));
    for Failure { line, error, pictures } in failures {
        let cause = if pictures.is_empty() { error.report(false) } else { error.message.clone() };
        page += &format!("<h2>{}</h2><pre>{}</pre>\n", encode_text(line), encode_text(&cause));
        for (caption, picture) in pictures {
            let source = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(picture.to_png()?));
            page += &format!(
                "<figure><figcaption>{caption}</figcaption><img alt=\"{caption}\" src=\"{source}\"></figure>\n"
            );
        }
    }
    Ok(page)
}
