//! `fragloom devices`.

use fragloom::live::Midi;
use fragloom::{Device, Diagnostic, NATIVE, Result, Severity, has_native_device};

use crate::report;

/// The default comes first. Only OpenGL's devices have numbers, so that each means the same on any CPU.
pub fn list() -> Result<()> {
    let opengl = match fragloom::devices() {
        Err(missing) if has_native_device() => {
            let warning = Diagnostic { severity: Severity::Warning, ..missing };
            report::diagnostic(&warning.hint("without one, canvases, meshes and vertex shaders cannot be drawn"));
            Vec::new()
        }
        listed => listed?,
    };
    let describe = |Device { index, name, version, is_software }: &Device| {
        format!("{index}: {name}, {}, OpenGL {version}", if *is_software { "software" } else { "hardware" })
    };
    let mut lines: Vec<_> = opengl.iter().map(describe).collect();
    if has_native_device() {
        let gpus = opengl.iter().take_while(|device| !device.is_software).count();
        lines.insert(gpus, format!("{NATIVE}: this CPU, software, with no driver"));
    }
    lines.iter().try_for_each(report::output)
}

pub fn list_midi() -> Result<()> {
    let ports = Midi::ports();
    ports.is_empty().then(|| report::note("there is no MIDI port"));
    ports.iter().try_for_each(report::output)
}
