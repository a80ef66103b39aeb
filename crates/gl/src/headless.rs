//! An OpenGL context with no display, through EGL's list of devices.

use fragloom_base::{Diagnostic, Result};
use glutin::api::egl::context::PossiblyCurrentContext;
use glutin::api::egl::device::Device as EglDevice;
use glutin::api::egl::display::Display;
use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Robustness, Version};
use glutin::prelude::*;

use crate::Gpu;

/// A renderer on this machine.
#[derive(Clone, Debug)]
pub struct Device {
    /// Its place in [`devices`].
    pub index: usize,
    pub name: String,
    pub version: String,
    pub is_software: bool,
}

pub struct Headless {
    context: PossiblyCurrentContext,
}

/// The devices that can run OpenGL 3.3, hardware first.
pub fn devices() -> Result<Vec<Device>> {
    let describe = |(index, (_context, gpu)): (usize, (Headless, Gpu))| Device {
        index,
        name: gpu.renderer(),
        version: gpu.version(),
        is_software: gpu.is_software(),
    };
    let devices: Vec<_> = usable()?.enumerate().map(describe).collect();
    if devices.is_empty() { Err(no_driver("EGL has no device that can run OpenGL 3.3")) } else { Ok(devices) }
}

impl Headless {
    /// Opens a device by its index or a part of its name, or by default the first, and makes it current.
    pub fn open(wanted: Option<&str>) -> Result<(Self, Gpu)> {
        let is_wanted = |(index, (_, gpu)): &(usize, (Self, Gpu))| match wanted.map(|name| (name, name.parse())) {
            None => true,
            Some((_, Ok::<usize, _>(number))) => number == *index,
            Some((name, Err(_))) => gpu.renderer().to_lowercase().contains(&name.to_lowercase()),
        };
        if let Some((_, opened)) = usable()?.enumerate().find(is_wanted) {
            return Ok(opened);
        }
        let known: Vec<_> = devices()?.iter().map(|device| format!("{}: {}", device.index, device.name)).collect();
        let error = Diagnostic::error(format!("there is no device `{}`", wanted.unwrap_or_default()));
        Err(error.hint(format!("the devices are {}", known.join("; "))))
    }

    /// Takes this thread back from any other context.
    pub fn make_current(&self) -> Result<()> {
        if self.context.is_current() {
            return Ok(());
        }
        let lost = |cause| Diagnostic::error(format!("the OpenGL context was lost: {cause}"));
        self.context.make_current_surfaceless().map_err(lost)
    }
}

/// Opens each device in turn, and only as far as the caller looks.
fn usable() -> Result<impl Iterator<Item = (Headless, Gpu)>> {
    let mut devices: Vec<_> = EglDevice::query_devices().map_err(no_driver)?.collect();
    devices.sort_by_key(|device| device.extensions().contains("EGL_MESA_device_software"));
    Ok(devices.into_iter().filter_map(|device| open(&device)))
}

fn open(device: &EglDevice) -> Option<(Headless, Gpu)> {
    let display = unsafe { Display::with_device(device, None) }.ok()?;
    let template = ConfigTemplateBuilder::new().with_api(Api::OPENGL).with_surface_type(ConfigSurfaceTypes::empty());
    let config = unsafe { display.find_configs(template.build()) }.ok()?.next()?;
    // Without robustness a driver need not report a reset, and goes on to give blank pictures.
    let context = [Robustness::RobustLoseContextOnReset, Robustness::NotRobust].into_iter().find_map(|robustness| {
        let attributes = ContextAttributesBuilder::new()
            .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
            .with_profile(GlProfile::Core)
            .with_robustness(robustness);
        unsafe { display.create_context(&config, &attributes.build(None)) }.ok()
    })?;
    let context = context.make_current_surfaceless().ok()?;
    let gpu = unsafe { Gpu::load(&|name| display.get_proc_address(name)) }.ok()?;
    Some((Headless { context }, gpu))
}

fn no_driver(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("no OpenGL driver was found: {cause}"))
        .hint("on Debian or Ubuntu, install `libegl1`, `libegl-mesa0` and `libgl1-mesa-dri`")
        .hint("on Fedora, install `mesa-libEGL` and `mesa-dri-drivers`; on Arch, `mesa`")
}
