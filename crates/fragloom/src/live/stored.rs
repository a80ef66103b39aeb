//! The JSON files that a show keeps. Each says what it is, and its version, as in `"fragloom_state": 1`.

use std::collections::BTreeMap;
use std::path::Path;

use fragloom_base::output::{PendingFile, unwritable};
use fragloom_base::{Diagnostic, Files, Result};
use serde::Serialize;
use serde::de::{DeserializeOwned, Error};
use serde_json::Value;

/// Gives nothing for a file that is missing or empty. One that is not understood is an error, so that it is never
/// written over. `kind` is also the name of the option that names it.
pub fn read<T: DeserializeOwned>(path: &Path, kind: &str, version: u64) -> Result<Option<T>> {
    if path.try_exists().is_ok_and(|exists| !exists) {
        return Ok(None);
    }
    let (source, name) = (Files::default().source(path)?, path.display());
    if source.text.trim().is_empty() {
        return Ok(None);
    }
    let refused = |message: String| {
        Diagnostic::error(message)
            .hint(format!("it has been left as it is: move it away, or give `--{kind}` another name"))
    };
    let damaged = |cause: serde_json::Error| refused(format!("{name} is damaged, or is not a {kind} file: {cause}"));
    let (fields, key) = (serde_json::from_str::<BTreeMap<String, Value>>(&source.text), format!("fragloom_{kind}"));
    match fields.map_err(damaged)?.get(&key).and_then(Value::as_u64) {
        None => Err(damaged(Error::custom(format!("missing field `{key}`")))),
        Some(own) if own == version => serde_json::from_str(&source.text).map_err(damaged),
        Some(other) => {
            Err(refused(format!("{name} is a {kind} file of version {other}, and this fragloom reads {version}")))
        }
    }
}

pub fn write(path: &Path, contents: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(contents).map_err(|cause| unwritable(path, cause))?;
    PendingFile::write(path, (text + "\n").as_bytes())
}
