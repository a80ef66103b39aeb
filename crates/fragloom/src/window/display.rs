//! How pictures reach windows: through OpenGL, or where that would only be software, straight from memory.

use std::rc::Rc;

use fragloom_base::Result;
use fragloom_gl::{Gpu, Screen, X11Connection};
use fragloom_graph::Drawn;
use fragloom_plan::Rect;
use glam::UVec2;
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::HasDisplayHandle;
use winit::window::Window;

use super::view::{View, hidden_window};
use super::{no_display, overlay, software};
use crate::{Engine, EngineOptions};

pub struct Display {
    /// The engine of the windows' device, if the player's is on another, from which pictures are copied.
    shower: Option<Engine>,
    route: Route,
    x11_connection: Option<X11Connection>,
}

enum Route {
    OpenGl(Rc<Screen>),
    Software(software::Screen),
}

/// A window as a place to draw.
pub enum Pane {
    OpenGl(fragloom_gl::Pane),
    Software(software::Pane),
}

impl Display {
    /// With its first view, and the engine that is to draw the pictures.
    pub fn open(event_loop: &ActiveEventLoop, options: &EngineOptions) -> Result<(Self, View, Engine)> {
        let x11_connection = X11Connection::guard(event_loop.display_handle().map_err(no_display)?.as_raw());
        let Some((screen, window, gpu)) = open_screen(event_loop, options)? else {
            let route = Route::Software(software::Screen::open(event_loop)?);
            let display = Self { shower: None, route, x11_connection };
            let view = display.add_view(event_loop)?;
            return Ok((display, view, Engine::new(options)?));
        };
        let is_wanted = options.named_device().is_none_or(|name| !options.allows_native() && gpu.is_called(&name));
        let own = Engine::on(Box::new(gpu.owning(Rc::clone(&screen))), options);
        let (engine, shower) = if is_wanted { (own, None) } else { (Engine::new(options)?, Some(own)) };
        let view = View::new(window, Pane::OpenGl(screen.first_pane()));
        Ok((Self { shower, route: Route::OpenGl(screen), x11_connection }, view, engine))
    }

    pub fn add_view(&self, event_loop: &ActiveEventLoop) -> Result<View> {
        let x11_visual = if let Route::OpenGl(screen) = &self.route { screen.x11_visual() } else { None };
        let window = hidden_window(event_loop, x11_visual)?;
        let pane = match &self.route {
            Route::OpenGl(screen) => Pane::OpenGl(screen.add_pane(window.clone())?),
            Route::Software(screen) => Pane::Software(screen.add_pane(window.clone())?),
        };
        Ok(View::new(window, pane))
    }

    /// Whether the X server has gone. Other systems end the event loop instead.
    pub fn is_lost(&self) -> bool {
        self.x11_connection.as_ref().is_some_and(X11Connection::is_lost)
    }

    /// The engine that windows are shown from, and the player's picture in it.
    pub fn take_over<'a>(
        &'a mut self,
        players: &'a mut Engine,
        picture: Option<Drawn>,
    ) -> Result<(&'a mut Engine, Option<Drawn>)> {
        let Some(shower) = &mut self.shower else { return Ok((players, picture)) };
        let pixels = picture.map(|picture| players.renderer.read(&picture)).transpose()?;
        let copy = pixels.map(|it| overlay::upload(shower, [it.width, it.height].into(), &it.to_u8())).transpose()?;
        Ok((shower, copy))
    }
}

/// A context, with its first window.
type Opened = (Rc<Screen>, Rc<Window>, Gpu);

/// None if the native device may be used, and the windows have no GPU.
fn open_screen(event_loop: &ActiveEventLoop, options: &EngineOptions) -> Result<Option<Opened>> {
    let open = || Screen::open(event_loop, |visual| hidden_window(event_loop, visual));
    if !options.allows_native() {
        return open().map(Some);
    }
    let Some(Ok((screen, window, gpu))) = fragloom_gl::may_have_gpu().then(open) else { return Ok(None) };
    if gpu.is_software() {
        // Its objects must go while their context is there.
        drop(gpu);
        return Ok(None);
    }
    Ok(Some((screen, window, gpu)))
}

impl Pane {
    /// Fills a window of `size` with black, and stretches each finished picture over its part, in order.
    pub fn show(&mut self, engine: &mut Engine, size: UVec2, layers: &[(Drawn, Rect)], vsync: bool) -> Result<()> {
        match self {
            Self::OpenGl(pane) => {
                let layers: Vec<_> = layers.iter().map(|(drawn, place)| (drawn.texture, *place)).collect();
                pane.show(engine.renderer.opengl()?, size, &layers, vsync)
            }
            Self::Software(pane) => pane.show(engine.renderer.current()?, size, layers),
        }
    }
}
