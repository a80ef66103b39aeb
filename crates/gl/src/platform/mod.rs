//! All that differs between operating systems: how a context without a window is made, and which API windows use.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "macos", windows)), path = "unix.rs")]
mod system;
#[cfg(all(feature = "window", not(any(target_os = "macos", windows))))]
pub mod x11;

/// What stands in for X11 on systems that lack it.
#[cfg(all(feature = "window", any(target_os = "macos", windows)))]
pub mod x11 {
    pub fn visual(_: &glutin::config::Config) -> Option<super::Visual> {
        None
    }

    pub enum Connection {}

    impl Connection {
        pub fn guard(_: raw_window_handle::RawDisplayHandle) -> Option<Self> {
            None
        }

        pub fn is_lost(&self) -> bool {
            match *self {}
        }
    }
}

#[cfg(feature = "window")]
pub use system::window_api;
pub use system::{hardware_contexts, hidden_contexts, may_have_gpu, wait_for_shader_cache};

use fragloom_base::Diagnostic;

/// The kind of X11 window that a pixel format can draw in.
#[cfg(feature = "window")]
pub struct Visual {
    pub id: u32,
    /// Whether the desktop would show through it.
    pub has_alpha: bool,
}

/// The newest core context that the driver has, down to OpenGL 3.3. NVIDIA gives no more than is asked for.
#[cfg(any(feature = "window", not(target_os = "macos")))]
pub fn create_context<D: glutin::display::GlDisplay>(
    display: &D,
    config: &D::Config,
    window: Option<raw_window_handle::RawWindowHandle>,
) -> glutin::error::Result<D::NotCurrentContext> {
    use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Robustness, Version};
    let create = |(major, minor), robustness| {
        let attributes = ContextAttributesBuilder::new()
            .with_context_api(ContextApi::OpenGl(Some(Version::new(major, minor))))
            .with_profile(GlProfile::Core)
            .with_robustness(robustness);
        unsafe { display.create_context(config, &attributes.build(window)) }
    };
    // Without robustness a driver need not report a reset, and goes on to give blank pictures.
    let either = |version| {
        create(version, Robustness::RobustLoseContextOnReset).or_else(|_| create(version, Robustness::NotRobust))
    };
    (0..=6).rev().find_map(|minor| either((4, minor)).ok()).map_or_else(|| either((3, 3)), Ok)
}

/// Makes a context current before the size of its window is known.
#[cfg(feature = "window")]
pub fn make_first_current(
    context: glutin::context::NotCurrentContext,
    surface: &glutin::surface::Surface<glutin::surface::WindowSurface>,
) -> glutin::error::Result<glutin::context::PossiblyCurrentContext> {
    use glutin::context::NotCurrentGlContext;
    match context {
        // On Wayland a surface takes a buffer as it is made current, and the window would open at that buffer's size.
        #[cfg(not(any(target_os = "macos", windows)))]
        glutin::context::NotCurrentContext::Egl(context) if system::needs_no_surface(&context) => {
            context.make_current_surfaceless().map(glutin::context::PossiblyCurrentContext::Egl)
        }
        context => context.make_current(surface),
    }
}

pub fn no_driver(cause: impl std::fmt::Display) -> Diagnostic {
    let error = Diagnostic::error(format!("no OpenGL driver was found: {cause}"));
    system::DRIVER_HINTS.iter().copied().fold(error, Diagnostic::hint)
}

pub fn lost(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("the OpenGL context was lost: {cause}"))
}
