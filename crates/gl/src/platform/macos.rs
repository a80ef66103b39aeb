//! macOS: CGL. The hidden context is not glutin's, which needs the main thread to be running an event loop.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use fragloom_base::Result;

use super::{lost, no_driver};
use crate::Gpu;

pub const DRIVER_HINTS: &[&str] = &[];
const FRAMEWORK: &str = "/System/Library/Frameworks/OpenGL.framework/OpenGL";
/// `kCGLOGLPVersion_3_2_Core`, which gives the latest core profile that the device has.
const CORE_PROFILE: cgl::CGLPixelFormatAttribute = 0x3200;

pub struct Hidden {
    context: cgl::CGLContextObj,
    library: libloading::Library,
}

impl crate::Context for Hidden {
    fn make_current(&self) -> Result<()> {
        match unsafe { cgl::CGLSetCurrentContext(self.context) } {
            cgl::kCGLNoError => Ok(()),
            code => Err(lost(format!("CGL error {code}"))),
        }
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        unsafe { cgl::CGLDestroyContext(self.context) };
    }
}

/// The one device that the system picks.
pub fn hidden_contexts() -> Result<impl Iterator<Item = (Hidden, Gpu)>> {
    let library = unsafe { libloading::Library::new(FRAMEWORK) }.map_err(no_driver)?;
    let attributes = [cgl::kCGLPFAOpenGLProfile, CORE_PROFILE, cgl::kCGLPFAAllowOfflineRenderers, 0];
    let (mut format, mut screens, mut context) = (null_mut(), 0, null_mut());
    unsafe {
        cgl::CGLChoosePixelFormat(attributes.as_ptr(), &mut format, &mut screens);
        if !format.is_null() {
            cgl::CGLCreateContext(format, null_mut(), &mut context);
            cgl::CGLDestroyPixelFormat(format);
        }
    }
    if context.is_null() {
        return Err(no_driver("CGL has no core profile context"));
    }
    let hidden = Hidden { context, library };
    crate::Context::make_current(&hidden)?;
    let find = |name: &std::ffi::CStr| {
        unsafe { hidden.library.get::<*const c_void>(name.to_bytes_with_nul()) }.map_or(null(), |symbol| *symbol)
    };
    let gpu = unsafe { Gpu::load(&find) }?;
    Ok(std::iter::once((hidden, gpu)))
}

#[cfg(feature = "window")]
pub fn window_api(_: Option<raw_window_handle::RawWindowHandle>) -> glutin::display::DisplayApiPreference {
    glutin::display::DisplayApiPreference::Cgl
}

/// The system keeps the cache, and offers no way to wait for it.
pub fn wait_for_shader_cache(_limit: std::time::Duration) {}

pub use hidden_contexts as hardware_contexts;

/// Only the system's OpenGL can tell.
pub fn may_have_gpu() -> bool {
    true
}
