//! Diagnostics and file stamps in a form that can be sent to another process.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Label, Seen, Severity, Source};
use serde::{Deserialize, Serialize};

/// A [`Diagnostic`], with the text that it points into.
#[derive(Debug, Serialize, Deserialize)]
pub struct SentDiagnostic {
    is_error: bool,
    message: String,
    labels: Vec<SentLabel>,
    hints: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
struct SentLabel {
    name: String,
    path: Option<SentPath>,
    source: String,
    range: Range<usize>,
    text: String,
}

/// A [`Seen`].
#[derive(Debug, Serialize, Deserialize)]
pub struct SentSeen(SentPath, bool, Option<u64>);

/// A path is sent as the system's own string, as it need not be UTF-8.
pub type SentPath = std::ffi::OsString;

impl From<Diagnostic> for SentDiagnostic {
    fn from(Diagnostic { severity, message, labels, hints }: Diagnostic) -> Self {
        let label = |Label { location, text }| {
            let Source { name, path, text: source } = &*location.source;
            let path = path.clone().map(PathBuf::into_os_string);
            SentLabel { name: name.clone(), path, source: source.clone(), range: location.range, text }
        };
        Self { is_error: severity == Severity::Error, message, labels: labels.into_iter().map(label).collect(), hints }
    }
}

impl From<SentDiagnostic> for Diagnostic {
    fn from(SentDiagnostic { is_error, message, labels, hints }: SentDiagnostic) -> Self {
        let label = |SentLabel { name, path, source, range, text }| {
            let source = Arc::new(Source { name, path: path.map(PathBuf::from), text: source });
            Label { location: source.at(range), text }
        };
        let severity = if is_error { Severity::Error } else { Severity::Warning };
        Self { severity, message, labels: labels.into_iter().map(label).collect(), hints }
    }
}

impl From<Seen> for SentSeen {
    fn from(Seen { path, is_pattern, stamp }: Seen) -> Self {
        Self(path.into(), is_pattern, stamp)
    }
}

impl From<SentSeen> for Seen {
    fn from(SentSeen(path, is_pattern, stamp): SentSeen) -> Self {
        Self { path: path.into(), is_pattern, stamp }
    }
}
