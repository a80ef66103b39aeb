//! An OpenGL context with no display.

use fragloom_base::{Diagnostic, Result};
use fragloom_plan::Backend;

use crate::Gpu;
use crate::platform::{hardware_contexts, hidden_contexts, may_have_gpu, no_driver};

/// A renderer on this machine.
#[derive(Clone, Debug)]
pub struct Device {
    /// Its place in [`devices`].
    pub index: usize,
    pub name: String,
    pub version: String,
    pub is_software: bool,
}

/// The devices that can run OpenGL 3.3, hardware first.
pub fn devices() -> Result<Vec<Device>> {
    let describe = |(index, gpu): (usize, Gpu)| Device {
        index,
        name: gpu.name(),
        version: gpu.version(),
        is_software: gpu.is_software(),
    };
    let devices: Vec<_> = usable()?.enumerate().map(describe).collect();
    if devices.is_empty() { Err(no_driver("no device can run OpenGL 3.3")) } else { Ok(devices) }
}

/// Opens a device by its index or a part of its name, or by default the first, and makes it current.
pub fn open(wanted: Option<&str>) -> Result<Gpu> {
    let is_wanted = |(index, gpu): &(usize, Gpu)| match wanted.map(|name| (name, name.parse())) {
        None => true,
        Some((_, Ok::<usize, _>(number))) => number == *index,
        Some((name, Err(_))) => gpu.is_called(name),
    };
    if let Some((_, opened)) = usable()?.enumerate().find(is_wanted) {
        return Ok(opened);
    }
    let known: Vec<_> = devices()?.iter().map(|device| format!("{}: {}", device.index, device.name)).collect();
    let error = Diagnostic::error(format!("there is no device `{}`", wanted.unwrap_or_default()));
    Err(error.hint(format!("the devices are {}", known.join("; "))))
}

/// Opens the first GPU, if there is one. Where there is surely none, no driver is loaded.
pub fn open_hardware() -> Option<Gpu> {
    let mut opened = may_have_gpu().then(hardware_contexts)?.ok()?.map(|(context, gpu)| gpu.owning(context));
    opened.find(|gpu| !gpu.is_software())
}

fn usable() -> Result<impl Iterator<Item = Gpu>> {
    Ok(hidden_contexts()?.map(|(context, gpu)| gpu.owning(context)))
}
