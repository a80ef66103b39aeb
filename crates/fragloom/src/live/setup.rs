//! The file that keeps what was set up by hand for a show: learnt controls, and corners that were dragged.

use std::collections::BTreeMap;
use std::path::Path;

use fragloom_base::Result;
use serde::{Deserialize, Serialize};

use super::stored;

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

impl Default for Setup {
    fn default() -> Self {
        Self { fragloom_setup: VERSION, controls: BTreeMap::new(), corners: BTreeMap::new() }
    }
}

impl Setup {
    pub fn read(path: &Path) -> Result<Self> {
        stored::read(path, "setup", VERSION).map(Option::unwrap_or_default)
    }

    /// It changes the file as it is now, which an editor or another run may have written since this one began.
    pub fn change(path: &Path, change: impl FnOnce(&mut Self)) -> Result<()> {
        let mut setup = Self::read(path)?;
        change(&mut setup);
        stored::write(path, &setup)
    }
}
