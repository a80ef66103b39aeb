//! Windows: WGL, which needs a window even for a context that never draws in one.

use std::num::{NonZeroIsize, NonZeroU32};
use std::ptr::{null, null_mut};

use fragloom_base::Result;
use glutin::api::wgl::context::PossiblyCurrentContext;
use glutin::api::wgl::display::Display;
use glutin::api::wgl::surface::Surface;
use glutin::config::ConfigTemplateBuilder;
use glutin::prelude::*;
use glutin::surface::{SurfaceAttributesBuilder, WindowSurface};
use raw_window_handle::{RawWindowHandle, Win32WindowHandle, WindowsDisplayHandle};
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CS_OWNDC, CreateWindowExW, DefWindowProcW, DestroyWindow, RegisterClassW, WNDCLASSW, WS_POPUP,
};

use super::{create_context, lost, no_driver};
use crate::Gpu;

pub const DRIVER_HINTS: &[&str] = &["install the driver from the maker of the GPU, or Mesa's `opengl32.dll`"];

/// The window is dropped last.
pub struct Hidden {
    context: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    _window: Window,
}

/// It is never shown.
struct Window(HWND);

impl crate::Context for Hidden {
    fn make_current(&self) -> Result<()> {
        if self.context.is_current() { Ok(()) } else { self.context.make_current(&self.surface).map_err(lost) }
    }
}

impl Window {
    fn new() -> Result<(Self, RawWindowHandle)> {
        let name = windows_sys::w!("fragloom hidden");
        let instance = unsafe { GetModuleHandleW(null()) };
        let class = WNDCLASSW {
            style: CS_OWNDC,
            lpfnWndProc: Some(DefWindowProcW),
            hInstance: instance,
            lpszClassName: name,
            ..WNDCLASSW::default()
        };
        let window = unsafe {
            // This fails, harmlessly, when the class is there from an earlier window.
            RegisterClassW(&class);
            CreateWindowExW(0, name, name, WS_POPUP, 0, 0, 1, 1, null_mut(), null_mut(), instance, null())
        };
        let number = NonZeroIsize::new(window as isize).ok_or_else(|| no_driver(std::io::Error::last_os_error()))?;
        let mut handle = Win32WindowHandle::new(number);
        handle.hinstance = NonZeroIsize::new(instance as isize);
        Ok((Self(window), handle.into()))
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        unsafe { DestroyWindow(self.0) };
    }
}

/// The one device that the system picks.
pub fn hidden_contexts() -> Result<impl Iterator<Item = (Hidden, Gpu)>> {
    let (window, handle) = Window::new()?;
    let display = unsafe { Display::new(WindowsDisplayHandle::new().into(), Some(handle)) }.map_err(no_driver)?;
    let template = ConfigTemplateBuilder::new().compatible_with_native_window(handle).build();
    let config = unsafe { display.find_configs(template) }.map_err(no_driver)?.next();
    let config = config.ok_or_else(|| no_driver("WGL has no pixel format"))?;
    let context = create_context(&display, &config, Some(handle)).map_err(no_driver)?;
    let attributes = SurfaceAttributesBuilder::<WindowSurface>::new().build(handle, NonZeroU32::MIN, NonZeroU32::MIN);
    let surface = unsafe { display.create_window_surface(&config, &attributes) }.map_err(no_driver)?;
    let context = context.make_current(&surface).map_err(no_driver)?;
    let gpu = unsafe { Gpu::load(&|name| display.get_proc_address(name)) }?;
    Ok(std::iter::once((Hidden { context, surface, _window: window }, gpu)))
}

#[cfg(feature = "window")]
pub fn window_api(window: Option<RawWindowHandle>) -> glutin::display::DisplayApiPreference {
    glutin::display::DisplayApiPreference::Wgl(window)
}

/// The drivers keep their caches, and offer no way to wait for them.
pub fn wait_for_shader_cache(_limit: std::time::Duration) {}

pub use hidden_contexts as hardware_contexts;

/// Only the system's OpenGL can tell.
pub fn may_have_gpu() -> bool {
    true
}
