//! `fragloom devices`.

use fragloom::{Device, Result};

use crate::report;

pub fn list() -> Result<()> {
    fragloom::devices()?.into_iter().try_for_each(|Device { index, name, version, is_software }| {
        let kind = if is_software { "software" } else { "hardware" };
        report::output(format_args!("{index}: {name}, {kind}, OpenGL {version}"))
    })
}
