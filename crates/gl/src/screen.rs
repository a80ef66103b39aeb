//! One context that draws in any number of windows.

use std::cell::{Cell, RefCell};
use std::num::NonZeroU32;
use std::rc::{Rc, Weak};

use fragloom_base::{Diagnostic, Result};
use fragloom_plan::waits::waiting;
use fragloom_plan::{Backend, Rect, TextureId};
use glam::UVec2;
use glow::HasContext;
use glutin::config::{Api, ColorBufferType, Config, ConfigTemplateBuilder};
use glutin::context::PossiblyCurrentContext;
use glutin::display::{Display, GetGlDisplay};
use glutin::prelude::*;
use glutin::surface::{Surface, SurfaceAttributesBuilder, SwapInterval, WindowSurface};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawWindowHandle};

use crate::gpu::check;
use crate::platform::{create_context, lost, make_first_current, no_driver, window_api, x11};
use crate::{Context, Gpu};

/// The context, and the first window, in which it rests.
pub struct Screen {
    context: PossiblyCurrentContext,
    config: Config,
    x11_visual: Option<u32>,
    home: Rc<Target>,
    /// The window that the context was last made current in. With WGL, glutin cannot tell.
    entered: RefCell<Weak<Target>>,
    /// How many windows it has besides the first.
    later_panes: Cell<usize>,
}

/// A window as a place to draw.
pub struct Pane {
    screen: Rc<Screen>,
    target: Rc<Target>,
}

struct Target {
    surface: Surface<WindowSurface>,
    size: Cell<UVec2>,
    vsync: Cell<Option<bool>>,
    /// On Wayland nothing tears, and a swap that waits for the refresh never returns while the window is hidden.
    may_wait: bool,
    /// It must outlive the surface.
    _window: Rc<dyn HasWindowHandle>,
}

impl Screen {
    /// Makes a context and its first window, and makes it current. `new_window` is given [`Self::x11_visual`].
    pub fn open<W: HasWindowHandle + 'static>(
        display: &impl HasDisplayHandle,
        new_window: impl Fn(Option<u32>) -> Result<Rc<W>>,
    ) -> Result<(Rc<Self>, Rc<W>, Gpu)> {
        let display = display.display_handle().map_err(refused)?.as_raw();
        // WGL can list pixel formats only for a window, while X11 must make a window to suit its pixel format.
        let early = cfg!(windows).then(|| new_window(None)).transpose()?;
        let early_handle = early.as_deref().map(|window| handle_of(window)).transpose()?;
        let display = unsafe { Display::new(display, window_api(early_handle)) }.map_err(no_driver)?;
        let config = plainest_config(&display, early_handle)?;
        let x11_visual = x11::visual(&config).map(|visual| visual.id);
        let window = early.map_or_else(|| new_window(x11_visual), Ok)?;

        let context = create_context(&display, &config, Some(handle_of(&*window)?)).map_err(no_driver)?;
        let home = Target::new(&config, window.clone())?;
        let context = make_first_current(context, &home.surface).map_err(refused)?;
        let gpu = unsafe { Gpu::load(&|name| display.get_proc_address(name)) }?;
        Ok((
            Rc::new(Self { context, config, x11_visual, home, entered: RefCell::default(), later_panes: Cell::new(0) }),
            window,
            gpu,
        ))
    }

    /// The visual that each of its windows must have, on X11.
    pub fn x11_visual(&self) -> Option<u32> {
        self.x11_visual
    }

    /// The window that it was opened with.
    pub fn first_pane(self: &Rc<Self>) -> Pane {
        Pane { screen: Rc::clone(self), target: Rc::clone(&self.home) }
    }

    pub fn add_pane(self: &Rc<Self>, window: Rc<dyn HasWindowHandle>) -> Result<Pane> {
        let target = Target::new(&self.config, window)?;
        self.later_panes.update(|count| count + 1);
        Ok(Pane { screen: Rc::clone(self), target })
    }

    fn enter(&self, target: &Rc<Target>) -> Result<()> {
        if !(self.context.is_current() && self.entered.borrow().as_ptr() == Rc::as_ptr(target)) {
            self.context.make_current(&target.surface).map_err(lost)?;
            self.entered.replace(Rc::downgrade(target));
        }
        Ok(())
    }
}

impl Context for Rc<Screen> {
    fn make_current(&self) -> Result<()> {
        if self.context.is_current() { Ok(()) } else { self.enter(&self.home) }
    }
}

impl Target {
    fn new(config: &Config, window: Rc<dyn HasWindowHandle>) -> Result<Rc<Self>> {
        let handle = handle_of(&*window)?;
        let attributes = SurfaceAttributesBuilder::<WindowSurface>::new().with_srgb(Some(false));
        let attributes = attributes.build(handle, NonZeroU32::MIN, NonZeroU32::MIN);
        let surface = unsafe { config.display().create_window_surface(config, &attributes) }.map_err(refused)?;
        let may_wait = !matches!(handle, RawWindowHandle::Wayland(_));
        Ok(Rc::new(Self { surface, size: UVec2::ONE.into(), vsync: None.into(), may_wait, _window: window }))
    }
}

impl Pane {
    /// Fills a window of `size` with black, and stretches each finished texture over its part, in order.
    pub fn show(&self, gpu: &mut Gpu, size: UVec2, layers: &[(TextureId, Rect)], vsync: bool) -> Result<()> {
        let (context, target) = (&self.screen.context, &self.target);
        let (Some(width), Some(height)) = (NonZeroU32::new(size.x), NonZeroU32::new(size.y)) else { return Ok(()) };
        let is_resized = target.size.replace(size) != size;
        if is_resized {
            target.surface.resize(context, width, height);
        }
        self.screen.enter(target)?;
        if is_resized || self.screen.later_panes.get() > 0 {
            gpu.offer_window(None);
        }
        if target.vsync.replace(Some(vsync)) != Some(vsync) {
            let wait = vsync && target.may_wait;
            let interval = if wait { SwapInterval::Wait(NonZeroU32::MIN) } else { SwapInterval::DontWait };
            // A driver that gives no choice still shows the picture.
            target.surface.set_swap_interval(context, interval).ok();
        }
        // The system can resize a window at any time, and tells of it later. What was not covered would flash black.
        let true_size = || target.surface.width().zip(target.surface.height()).map_or(size, UVec2::from);
        // Some drivers give the back buffer a new size only in a swap.
        for _ in 0..=u8::from(is_resized) {
            let before = true_size();
            waiting(|| gpu.copy_to_window(size, before, layers))?;
            // A software driver would wait in the swap, where a wait for the display looks the same.
            if gpu.is_software() {
                gpu.finish()?;
            }
            let after = true_size();
            if after != before {
                gpu.copy_to_window(size, after, layers)?;
            }
            target.surface.swap_buffers(context).map_err(lost)?;
            // With a second window, the context may be in either when the next frame is drawn.
            let is_alone = self.screen.later_panes.get() == 0;
            gpu.offer_window((is_alone && after == size && fills(size, layers)).then_some(size));
        }
        Ok(())
    }
}

impl Drop for Pane {
    fn drop(&mut self) {
        self.screen.enter(&self.screen.home).ok();
        self.screen.later_panes.update(|count| count - usize::from(!Rc::ptr_eq(&self.target, &self.screen.home)));
    }
}

impl Gpu {
    /// The layers were laid out for a window of `size`.
    fn copy_to_window(&mut self, size: UVec2, true_size: UVec2, layers: &[(TextureId, Rect)]) -> Result<()> {
        let is_drawn = true_size == size && fills(size, layers) && self.is_in_window(layers[0].0, size);
        let to_copy = &layers[usize::from(is_drawn)..];
        to_copy.iter().try_for_each(|(texture, _)| self.settle(*texture))?;
        let (gl, zoom) = (&*self.gl, true_size.as_dvec2() / size.as_dvec2());
        unsafe {
            // Finished pixels are encoded already, and pass through as they are.
            gl.disable(glow::FRAMEBUFFER_SRGB);
            gl.disable(glow::SCISSOR_TEST);
            if !fills(size, layers) {
                gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, None);
                gl.clear_color(0.0, 0.0, 0.0, 1.0);
                gl.clear(glow::COLOR_BUFFER_BIT);
            }
            for (id, Rect { origin, size }) in to_copy {
                let texture = self.textures.get_mut(id).expect("a texture that is shown is pinned");
                texture.bind_as_target(gl, 0)?;
                gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, None);
                let [low, high] = [*origin, origin + size].map(|corner| (corner.as_dvec2() * zoom).round().as_ivec2());
                let (from, colour) = (texture.shape.size.as_ivec2(), glow::COLOR_BUFFER_BIT);
                let filter = if from == high - low { glow::NEAREST } else { glow::LINEAR };
                gl.blit_framebuffer(0, 0, from.x, from.y, low.x, low.y, high.x, high.y, colour, filter);
            }
        }
        check(gl)
    }
}

fn fills(window: UVec2, layers: &[(TextureId, Rect)]) -> bool {
    layers.first().is_some_and(|(_, place)| place.size == window)
}

fn plainest_config(display: &Display, window: Option<RawWindowHandle>) -> Result<Config> {
    let template =
        ConfigTemplateBuilder::new().with_api(Api::OPENGL).with_alpha_size(0).with_depth_size(0).with_stencil_size(0);
    let template = window.into_iter().fold(template, ConfigTemplateBuilder::compatible_with_native_window);
    let frills = |config: &Config| {
        let is_8_bit = matches!(config.color_buffer_type(), Some(ColorBufferType::Rgb { r_size: 8, .. }));
        let is_opaque = x11::visual(config).is_some_and(|visual| !visual.has_alpha);
        let sizes = (config.num_samples(), config.alpha_size(), config.depth_size());
        (!config.hardware_accelerated(), !is_opaque, !is_8_bit, sizes)
    };
    let config = unsafe { display.find_configs(template.build()) }.map_err(no_driver)?.min_by_key(frills);
    config.ok_or_else(|| no_driver("there is no pixel format for a window"))
}

fn handle_of(window: &dyn HasWindowHandle) -> Result<RawWindowHandle> {
    window.window_handle().map(|handle| handle.as_raw()).map_err(refused)
}

fn refused(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot draw in the window: {cause}"))
}
