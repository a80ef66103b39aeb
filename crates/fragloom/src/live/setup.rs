//! The file that keeps what was set up by hand for a show: learnt controls, and corners that were dragged.

use std::collections::BTreeMap;
use std::path::Path;

use fragloom_base::output::{PendingFile, unwritable};
use fragloom_base::{Diagnostic, Files, Result};
use serde::{Deserialize, Serialize};

const VERSION: u64 = 1;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    fragloom_setup: u64,
    /// The address that moves each parameter.
    #[serde(default)]
    pub controls: BTreeMap<String, String>,
    /// How far the corners of each `!warp` are from where its scene puts them.
    #[serde(default)]
    pub corners: BTreeMap<String, [[f64; 2]; 4]>,
}

#[derive(Deserialize)]
struct Header {
    fragloom_setup: u64,
}

impl Default for Setup {
    fn default() -> Self {
        Self { fragloom_setup: VERSION, controls: BTreeMap::new(), corners: BTreeMap::new() }
    }
}

impl Setup {
    /// A file that is not understood is an error, so that it is never written over.
    pub fn read(path: &Path) -> Result<Self> {
        if path.try_exists().is_ok_and(|exists| !exists) {
            return Ok(Self::default());
        }
        let (source, name) = (Files::default().source(path)?, path.display());
        if source.text.trim().is_empty() {
            return Ok(Self::default());
        }
        let untouched = "it has been left as it is: move it away, or give `--setup` another name";
        let damaged =
            |cause| Diagnostic::error(format!("{name} is damaged, or is not a setup file: {cause}")).hint(untouched);
        match serde_json::from_str::<Header>(&source.text).map_err(damaged)?.fragloom_setup {
            VERSION => serde_json::from_str(&source.text).map_err(damaged),
            other => Err(Diagnostic::error(format!(
                "{name} is a setup file of version {other}, and this fragloom reads {VERSION}"
            ))
            .hint(untouched)),
        }
    }

    /// It changes the file as it is now, which an editor or another run may have written since this one began.
    pub fn change(path: &Path, change: impl FnOnce(&mut Self)) -> Result<()> {
        let mut setup = Self::read(path)?;
        change(&mut setup);
        let text = serde_json::to_string_pretty(&setup).map_err(|cause| unwritable(path, cause))?;
        PendingFile::write(path, (text + "\n").as_bytes())
    }
}
