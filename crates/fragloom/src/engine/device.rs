//! Which device an engine draws on.

use fragloom_base::{Diagnostic, Result};
use fragloom_native::Native;
use fragloom_plan::Backend;

use super::EngineOptions;
use super::mixed::Mixed;
use super::no_device::NoDevice;

/// The name of the device that compiles shaders for the CPU, and needs no driver.
pub const NATIVE: &str = Native::NAME;
const VARIABLE: &str = "FRAGLOOM_DEVICE";

/// Whether this CPU can be the [`NATIVE`] device: x86-64 with AVX2, FMA and F16C.
pub fn has_native_device() -> bool {
    Native::is_available()
}

impl EngineOptions {
    /// The device that is named here, or else in the environment.
    pub(crate) fn named_device(&self) -> Option<String> {
        self.device.clone().or_else(|| std::env::var(VARIABLE).ok().filter(|name| !name.is_empty()))
    }

    /// Whether the native device is named, or would be the default if there were no GPU.
    pub(crate) fn allows_native(&self) -> bool {
        self.named_device().map_or_else(has_native_device, |name| name.eq_ignore_ascii_case(NATIVE))
    }

    pub(super) fn open_device(&self) -> Result<Box<dyn Backend>> {
        let named = self.named_device();
        if named.as_deref() == Some(NoDevice::NAME) {
            return Ok(Box::new(NoDevice));
        }
        if !self.allows_native() {
            return Ok(Box::new(fragloom_gl::open(named.as_deref()).map_err(offer_native)?));
        }
        Ok(match named.is_none().then(fragloom_gl::open_hardware).flatten() {
            Some(gpu) => Box::new(gpu),
            None => Box::new(Mixed::new()?),
        })
    }
}

fn offer_native(error: Diagnostic) -> Diagnostic {
    if has_native_device() {
        error.hint(format!("the device `{NATIVE}` is the CPU, and needs no driver"))
    } else {
        error
    }
}
