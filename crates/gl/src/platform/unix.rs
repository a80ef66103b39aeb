//! Linux and the BSDs: EGL, with its list of devices, on X11, on Wayland or with no display.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use fragloom_base::Result;
use glutin::api::egl::context::PossiblyCurrentContext;
use glutin::api::egl::device::Device;
use glutin::api::egl::display::Display;
use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::prelude::*;

use super::{create_context, lost, no_driver};
use crate::Gpu;

pub const DRIVER_HINTS: &[&str] = &[
    "on Debian or Ubuntu, install `libegl1`, `libegl-mesa0` and `libgl1-mesa-dri`",
    "on Fedora, install `mesa-libEGL` and `mesa-dri-drivers`; on Arch, `mesa`",
];

/// Mesa reaches this GPU through what EGL calls its software device.
const WSL_GPU: &str = "dev/dxg";
/// NVIDIA's driver needs no render node, and may make its own node only when it is first used.
const NVIDIA_GPU: [&str; 2] = ["dev/nvidiactl", "proc/driver/nvidia/gpus"];

pub struct Hidden(PossiblyCurrentContext);

impl crate::Context for Hidden {
    fn make_current(&self) -> Result<()> {
        if self.0.is_current() { Ok(()) } else { self.0.make_current_surfaceless().map_err(lost) }
    }
}

/// Opens each device in turn, hardware first, and only as far as the caller looks.
pub fn hidden_contexts() -> Result<impl Iterator<Item = (Hidden, Gpu)>> {
    let mut devices: Vec<_> = Device::query_devices().map_err(no_driver)?.collect();
    devices.sort_by_key(is_software);
    Ok(devices.into_iter().filter_map(|device| open(&device)))
}

/// As [`hidden_contexts`], without the cost of starting llvmpipe.
pub fn hardware_contexts() -> Result<impl Iterator<Item = (Hidden, Gpu)>> {
    let is_wsl = Path::new("/").join(WSL_GPU).exists();
    let devices = Device::query_devices().map_err(no_driver)?;
    Ok(devices.filter(move |device| is_wsl || !is_software(device)).filter_map(|device| open(&device)))
}

fn is_software(device: &Device) -> bool {
    device.extensions().contains("EGL_MESA_device_software")
}

/// False if there is surely no GPU that this process can reach. It loads no driver.
pub fn may_have_gpu() -> bool {
    !cfg!(target_os = "linux") || has_gpu_files(Path::new("/"))
}

fn has_gpu_files(root: &Path) -> bool {
    // A server's display chip has a `card` here, but only what can draw has a render node.
    let mut nodes = fs::read_dir(root.join("dev/dri")).into_iter().flatten().flatten();
    nodes.any(|node| node.file_name().as_encoded_bytes().starts_with(b"renderD"))
        || [WSL_GPU].iter().chain(&NVIDIA_GPU).any(|file| root.join(file).exists())
}

fn open(device: &Device) -> Option<(Hidden, Gpu)> {
    let display = unsafe { Display::with_device(device, None) }.ok()?;
    let template = ConfigTemplateBuilder::new().with_api(Api::OPENGL).with_surface_type(ConfigSurfaceTypes::empty());
    let config = unsafe { display.find_configs(template.build()) }.ok()?.next()?;
    let context = create_context(&display, &config, None).ok()?.make_current_surfaceless().ok()?;
    let gpu = unsafe { Gpu::load(&|name| display.get_proc_address(name)) }.ok()?;
    Some((Hidden(context), gpu))
}

#[cfg(feature = "window")]
pub fn window_api(_: Option<raw_window_handle::RawWindowHandle>) -> glutin::display::DisplayApiPreference {
    glutin::display::DisplayApiPreference::Egl
}

#[cfg(feature = "window")]
pub fn needs_no_surface(context: &glutin::api::egl::context::NotCurrentContext) -> bool {
    use glutin::display::{GetDisplayExtensions, GetGlDisplay};
    context.display().extensions().contains("EGL_KHR_surfaceless_context")
}

/// Waits, up to `limit`, until what this process has compiled is in the driver's cache, where another can find it.
///
/// Mesa writes its cache on threads of the lowest priority, named `disk$N`, and has no call that waits for them.
pub fn wait_for_shader_cache(limit: Duration) {
    let is_writing = |task: fs::DirEntry| {
        let status = fs::read_to_string(task.path().join("stat")).unwrap_or_default();
        status.rsplit_once(") ").is_some_and(|(name, state)| name.contains("disk$") && !state.starts_with('S'))
    };
    let began = Instant::now();
    while began.elapsed() < limit && fs::read_dir("/proc/self/task").into_iter().flatten().flatten().any(is_writing) {
        thread::sleep(Duration::from_millis(1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_is_looked_for_only_where_a_file_tells_of_one() {
        let tells = |file: &&str| {
            let root = tempfile::tempdir().unwrap();
            fs::create_dir_all(root.path().join(file)).unwrap();
            has_gpu_files(root.path())
        };
        assert!(["dev/dri/renderD129", "dev/dxg", "dev/nvidiactl", "proc/driver/nvidia/gpus"].iter().all(tells));
        assert!(!["dev/null", "dev/dri/card0", "dev/dri/by-path"].iter().any(tells));
    }
}
