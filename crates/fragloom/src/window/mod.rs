//! A [`Player`] on screen.

mod alarm;
mod display;
mod keys;
mod overlay;
mod software;
mod stretch;
mod view;

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use fragloom_base::{Diagnostic, Result};
use fragloom_lang::Node;
use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event::{KeyEvent, MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::ModifiersState;
use winit::window::WindowId;

use crate::live::{Event, Player, Settings};
use crate::{EngineOptions, Message};
use alarm::Alarm;
use display::Display;
use keys::Shortcut;
use overlay::Captions;
use view::View;

/// The most windows that a scene can have open.
const MAX_WINDOWS: usize = 16;

/// What a window is like unless its node says otherwise.
#[derive(Clone, Copy, Debug, Default)]
pub struct WindowOptions {
    /// From 0.
    pub screen: Option<usize>,
    pub fullscreen: bool,
    pub vsync: bool,
}

/// Plays in windows until one is closed. It must be called on the main thread, and only once.
pub fn play(
    settings: Settings,
    defaults: WindowOptions,
    engine: &EngineOptions,
    on_message: fn(Message<'_>),
) -> Result<()> {
    let event_loop = EventLoop::new().map_err(no_display)?;
    let proxy = Arc::new(Mutex::new(event_loop.create_proxy()));
    let start = |event_loop: &ActiveEventLoop| {
        let (display, view, mut engine) = Display::open(event_loop, engine)?;
        engine.on_message(on_message);
        let title = settings.pages[0].display().to_string();
        let wake = move || drop(proxy.lock().map(|proxy| proxy.send_event(())));
        Ok(Show {
            views: vec![view],
            alarm: cfg!(windows).then(|| Alarm::new(wake.clone())),
            player: Player::new(engine, settings, true, wake)?,
            waiting_room: Node::new("window").with("size", [960.0, 540.0]).with("title", title),
            captions: Captions::default(),
            modifiers: ModifiersState::empty(),
            is_crowded: false,
            is_closed: false,
            display,
            defaults,
        })
    };
    let mut application = Application { start: Some(start), show: None, outcome: Ok(()) };
    // winit panics if it is the first to find that the display has gone, and the run must still finish its files.
    let ended = panic::catch_unwind(AssertUnwindSafe(|| event_loop.run_app(&mut application)));
    application.finish();
    match ended {
        Ok(Ok(())) => application.outcome,
        Ok(Err(EventLoopError::ExitFailure(_))) => Err(display_lost()),
        Ok(Err(cause)) => Err(no_display(cause)),
        Err(_) if application.outcome == Err(display_lost()) => application.outcome,
        Err(cause) => panic::resume_unwind(cause),
    }
}

fn display_lost() -> Diagnostic {
    Diagnostic::error("the connection to the display was lost")
}

fn no_display(cause: impl std::fmt::Display) -> Diagnostic {
    // winit starts the text of a system's error with a place in its own source.
    let cause = cause.to_string();
    let cause = cause.strip_prefix("os error at ").and_then(|rest| rest.split_once(": ")).map_or(&*cause, |(_, it)| it);
    Diagnostic::error(format!("cannot open a window: {cause}"))
        .hint("without a display, add `--offscreen` or use `render`")
}

struct Application<F> {
    start: Option<F>,
    show: Option<Show>,
    outcome: Result<()>,
}

struct Show {
    /// There is always a first, though it stays hidden until it has something to show.
    views: Vec<View>,
    alarm: Option<Alarm>,
    player: Player,
    display: Display,
    defaults: WindowOptions,
    /// The window for an error that comes before any picture.
    waiting_room: Node,
    captions: Captions,
    modifiers: ModifiersState,
    is_crowded: bool,
    is_closed: bool,
}

impl<F> Application<F> {
    fn attempt(&mut self, event_loop: &ActiveEventLoop, work: impl FnOnce(&mut Show) -> Result<()>) {
        let Some(show) = self.show.as_mut().filter(|_| !event_loop.exiting()) else { return };
        self.outcome = if show.display.is_lost() { Err(display_lost()) } else { work(show) };
        if self.outcome.is_err() || show.is_closed || show.player.is_over() {
            event_loop.exit();
        }
    }

    fn finish(&mut self) {
        let Some(Show { views, player, display, .. }) = self.show.take() else { return };
        if display.is_lost() {
            // Whatever else went wrong came of this. Windows cannot be closed without their display.
            self.outcome = Err(display_lost());
            std::mem::forget((views, display));
        } else {
            views.iter().for_each(View::hide);
        }
        self.outcome = player.end_with(std::mem::replace(&mut self.outcome, Ok(())));
    }
}

impl<F: FnOnce(&ActiveEventLoop) -> Result<Show>> ApplicationHandler for Application<F> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.start.take().map(|start| start(event_loop)) {
            Some(Ok(show)) => self.show = Some(show),
            Some(Err(error)) => {
                self.outcome = Err(error);
                event_loop.exit();
            }
            None => {}
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        self.attempt(event_loop, |show| show.take_event(id, event));
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        if self.show.as_ref().and_then(|show| show.alarm.as_ref()).is_some_and(Alarm::is_ringing) {
            self.about_to_wait(event_loop);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.attempt(event_loop, |show| show.update(event_loop));
    }

    // The context must go before the connection to the display does, and on macOS the loop may never return.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.finish();
    }
}

impl Show {
    fn update(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        self.player.update()?;
        let is_crowded = self.player.windows().len() > MAX_WINDOWS;
        if !std::mem::replace(&mut self.is_crowded, is_crowded) && is_crowded {
            let message = format!("the limit is {MAX_WINDOWS} windows, so the rest are not opened");
            self.player.problem(&Diagnostic::warning(message).at(self.player.windows()[MAX_WINDOWS].location()));
        }
        let is_waiting = self.player.windows().is_empty() && self.player.error().is_some();
        let nodes = if is_waiting { std::slice::from_ref(&self.waiting_room) } else { self.player.windows() };
        let nodes = &nodes[..nodes.len().min(MAX_WINDOWS)];
        self.views.truncate(nodes.len().max(1));
        while self.views.len() < nodes.len() {
            self.views.push(self.display.add_view(event_loop)?);
        }
        let status = overlay::status(&self.player);
        for (index, (view, node)) in self.views.iter_mut().zip(nodes).enumerate() {
            let picture = self.player.surfaces().get(index).filter(|_| !self.player.fills_window());
            view.follow(node, picture.map(|picture| picture.size()), &self.defaults, &status);
        }
        if self.views[0].has_settled() {
            self.player.resize(self.views[0].size().into());
        }
        let is_recaptioned = self.captions.follow(&self.player);
        for (index, view) in self.views.iter_mut().enumerate() {
            let content = self.player.surfaces().get(index).map(|surface| surface.content());
            let corners = self.player.corners(index);
            let is_remarked = std::mem::replace(&mut view.corners, corners) != view.corners;
            if std::mem::replace(&mut view.content, content) != content || is_remarked || is_recaptioned && index == 0 {
                view.redraw();
            }
        }
        let due = self.player.due();
        event_loop.set_control_flow(ControlFlow::WaitUntil(due));
        self.alarm.iter_mut().for_each(|alarm| alarm.set(due));
        Ok(())
    }

    fn take_event(&mut self, id: WindowId, event: WindowEvent) -> Result<()> {
        let Some(index) = self.views.iter().position(|view| view.id() == id) else { return Ok(()) };
        let input = match event {
            WindowEvent::RedrawRequested => return self.show(index),
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                return self.take_key(index, &event, is_synthetic);
            }
            WindowEvent::CursorMoved { position, .. } => Event::Pointer(self.views[index].within_picture(position)),
            WindowEvent::CursorLeft { .. } => Event::PointerLeft,
            WindowEvent::MouseInput { state, button, .. } => Event::Button(number_of(button), state.is_pressed()),
            WindowEvent::Focused(false) => Event::Unfocused,
            other => {
                match other {
                    WindowEvent::CloseRequested | WindowEvent::Destroyed => self.is_closed = true,
                    WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
                    WindowEvent::Resized(size) => self.views[index].resized(size),
                    WindowEvent::Occluded(is_occluded) => self.views[index].set_occluded(is_occluded),
                    _ => {}
                }
                return Ok(());
            }
        };
        self.player.input(index, input);
        Ok(())
    }

    /// A synthetic event tells of a key that was down already when the window got the focus.
    fn take_key(&mut self, index: usize, event: &KeyEvent, is_synthetic: bool) -> Result<()> {
        let Some(key) = keys::key_of(event) else { return Ok(()) };
        let shortcut = keys::shortcut(event, key, self.modifiers, self.player.reads_key(index, key));
        match shortcut.filter(|_| event.state.is_pressed()) {
            Some(shortcut) if is_synthetic || event.repeat && !shortcut.repeats() => {}
            Some(Shortcut::Play(action)) => self.player.act(action)?,
            Some(Shortcut::Fullscreen) => self.views[index].toggle_fullscreen(),
            Some(Shortcut::LeaveFullscreen) => self.views[index].set_fullscreen(false),
            Some(Shortcut::Quit) => self.is_closed = true,
            None if event.repeat => {}
            None => self.player.input(index, Event::Key(key, event.state.is_pressed())),
        }
        Ok(())
    }

    fn show(&mut self, index: usize) -> Result<()> {
        let view = &mut self.views[index];
        if !view.is_seen() {
            return Ok(());
        }
        let picture = self.player.surfaces().get(index).map(|surface| surface.drawn.clone());
        let (engine, picture) = self.display.take_over(&mut self.player.session.engine, picture)?;
        let mut captions = match index == 0 && !view.is_fullscreen() {
            true => self.captions.layers(engine, view.size(), view.density())?,
            false => Vec::new(),
        };
        captions.extend(overlay::marks(engine, &view.corners, view.picture_place(), view.density())?);
        view.show(engine, picture, captions)
    }
}

/// GLFW's number, which `!pointer` goes by.
fn number_of(button: MouseButton) -> u16 {
    match button {
        MouseButton::Left => 0,
        MouseButton::Right => 1,
        MouseButton::Middle => 2,
        MouseButton::Back => 3,
        MouseButton::Forward => 4,
        MouseButton::Other(number) => number.max(5),
    }
}
