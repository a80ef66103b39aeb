//! One window, kept as its node describes it.

use std::rc::Rc;
use std::time::{Duration, Instant};

use fragloom_base::Result;
use fragloom_graph::Drawn;
use fragloom_lang::{Node, Vector};
use fragloom_nodes::Attribute;
use fragloom_nodes::common::SIZE;
use fragloom_nodes::window::{CURSOR, FULLSCREEN, RESIZABLE, SCREEN, TITLE, VSYNC};
use fragloom_plan::Rect;
use glam::{DVec2, UVec2};
use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize};
use winit::event_loop::ActiveEventLoop;
use winit::monitor::MonitorHandle;
use winit::window::{Fullscreen, Window, WindowId};

use super::display::Pane;
use super::{WindowOptions, no_display};
use crate::Engine;

/// A window opens no larger than this part of its screen.
const MOST_OF_SCREEN: f64 = 0.95;
/// How long a window that is to open full-screen is given to get there.
const FILLING_TIME: Duration = Duration::from_millis(500);

pub struct View {
    pane: Pane,
    window: Rc<Window>,
    /// What its node last asked for. Only a change is acted on, so the user can move and resize it meanwhile.
    asked: Option<Wishes>,
    size: UVec2,
    /// When it opened, if it has yet to fill the screen that it was to open on.
    filling_since: Option<Instant>,
    is_fullscreen: bool,
    is_occluded: bool,
    /// The proportions of a picture that keeps them, between black bars.
    proportions: Option<UVec2>,
    /// Stands for the pixels of the latest picture that it was asked to show.
    pub content: Option<u64>,
    /// The corners that it has marked.
    pub corners: Vec<([f64; 2], bool)>,
}

#[derive(Clone, PartialEq)]
struct Wishes {
    title: String,
    size: DVec2,
    screen: Option<usize>,
    fullscreen: bool,
    cursor: Option<bool>,
    resizable: bool,
    vsync: bool,
}

#[cfg_attr(any(target_os = "macos", windows), expect(unused_variables))]
pub fn hidden_window(event_loop: &ActiveEventLoop, x11_visual: Option<u32>) -> Result<Rc<Window>> {
    let attributes = Window::default_attributes().with_title("fragloom").with_visible(false);
    #[cfg(not(any(target_os = "macos", windows)))]
    let attributes =
        x11_visual.into_iter().fold(attributes, winit::platform::x11::WindowAttributesExtX11::with_x11_visual);
    event_loop.create_window(attributes).map(Rc::new).map_err(no_display)
}

impl View {
    pub fn new(window: Rc<Window>, pane: Pane) -> Self {
        let (size, is_fullscreen, is_occluded) = (UVec2::ZERO, false, false);
        Self {
            pane,
            window,
            asked: None,
            size,
            filling_since: None,
            is_fullscreen,
            is_occluded,
            proportions: None,
            content: None,
            corners: Vec::new(),
        }
    }

    /// `picture` is the size of a picture that does not follow the window's.
    pub fn follow(&mut self, node: &Node, picture: Option<[u32; 2]>, defaults: &WindowOptions, status: &str) {
        let number =
            |attribute: &Attribute| node.get(attribute.name).and_then(Vector::numbers).map(|numbers| numbers[0]);
        let flag = |attribute| number(attribute).map(|number| number != 0.0);
        let title = node.get(TITLE.name).map_or("fragloom".to_owned(), Vector::to_text).replace(char::is_control, " ");
        let own_size = node.get(SIZE.name).and_then(Vector::numbers).and_then(|size| <[f64; 2]>::try_from(size).ok());
        let wishes = Wishes {
            title: if status.is_empty() { title } else { format!("{title} ({status})") },
            size: picture.map(|size| size.map(f64::from)).or(own_size).map_or(DVec2::ONE, DVec2::from),
            screen: number(&SCREEN).map(|screen| screen as usize).or(defaults.screen),
            fullscreen: flag(&FULLSCREEN).unwrap_or(defaults.fullscreen),
            cursor: flag(&CURSOR),
            resizable: flag(&RESIZABLE).unwrap_or(true),
            vsync: flag(&VSYNC).unwrap_or(defaults.vsync),
        };
        self.proportions = picture.map(UVec2::from);
        let before = self.asked.replace(wishes.clone());
        let differs = |differ: fn(&Wishes, &Wishes) -> bool| before.as_ref().is_none_or(|old| differ(old, &wishes));
        if differs(|old, new| old.title != new.title) {
            self.window.set_title(&wishes.title);
        }
        if differs(|old, new| old.size != new.size) && !self.is_fullscreen {
            self.ask_for_size(wishes.size);
        }
        if differs(|old, new| old.resizable != new.resizable) {
            self.window.set_resizable(wishes.resizable);
        }
        if differs(|old, new| old.screen != new.screen) && wishes.screen.is_some() {
            self.move_to_screen();
        }
        if before.is_none() {
            self.window.set_visible(true);
            self.filling_since = wishes.fullscreen.then(Instant::now);
            self.redraw();
        }
        if differs(|old, new| old.fullscreen != new.fullscreen) {
            self.set_fullscreen(wishes.fullscreen);
        }
        if differs(|old, new| old.cursor != new.cursor) {
            self.show_cursor();
        }
    }

    pub fn id(&self) -> WindowId {
        self.window.id()
    }

    /// In pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Pixels to a point.
    pub fn density(&self) -> f64 {
        self.window.scale_factor()
    }

    pub fn is_fullscreen(&self) -> bool {
        self.is_fullscreen
    }

    /// Whether it has the size that it opens at. Shaders lay out their buffers on the first frame, which waits for this.
    pub fn has_settled(&mut self) -> bool {
        let fills = |monitor: MonitorHandle| monitor.size() == PhysicalSize::new(self.size.x, self.size.y);
        let is_filling = |since: &Instant| since.elapsed() < FILLING_TIME && !self.monitor().is_some_and(fills);
        self.filling_since = self.filling_since.filter(is_filling);
        self.asked.is_some() && self.filling_since.is_none()
    }

    pub fn is_seen(&self) -> bool {
        self.asked.is_some() && !self.is_occluded && self.size.min_element() > 0
    }

    pub fn resized(&mut self, size: PhysicalSize<u32>) {
        // What was said of a window while it was hidden is out of date.
        let size = if size.width == 0 || size.height == 0 { size } else { self.window.inner_size() };
        self.size = UVec2::new(size.width, size.height);
        // The desktop has its own ways in and out of full screen.
        self.is_fullscreen = self.window.fullscreen().is_some();
        self.show_cursor();
        self.redraw();
    }

    pub fn set_occluded(&mut self, is_occluded: bool) {
        self.is_occluded = is_occluded;
        self.redraw();
    }

    pub fn toggle_fullscreen(&mut self) {
        self.set_fullscreen(!self.is_fullscreen);
    }

    pub fn set_fullscreen(&mut self, fullscreen: bool) {
        if std::mem::replace(&mut self.is_fullscreen, fullscreen) != fullscreen {
            self.window.set_fullscreen(fullscreen.then(|| Fullscreen::Borderless(self.monitor())));
            self.show_cursor();
            self.redraw();
        }
    }

    pub fn hide(&self) {
        self.window.set_visible(false);
    }

    pub fn redraw(&self) {
        self.window.request_redraw();
    }

    /// A place in the window, from 0 to 1 across the picture.
    pub fn within_picture(&self, place: PhysicalPosition<f64>) -> [f64; 2] {
        let Rect { origin, size } = self.picture_place();
        let top_left = origin.with_y(self.size.y.saturating_sub(origin.y + size.y));
        ((DVec2::new(place.x, place.y) - top_left.as_dvec2()) / size.as_dvec2()).into()
    }

    pub fn show(&mut self, engine: &mut Engine, picture: Option<Drawn>, captions: Vec<(Drawn, Rect)>) -> Result<()> {
        let picture = picture.map(|picture| (picture, self.picture_place()));
        let layers: Vec<_> = picture.into_iter().chain(captions).collect();
        // On Wayland, this holds back the next redraw until the compositor wants one.
        self.window.pre_present_notify();
        self.pane.show(engine, self.size, &layers, self.asked.as_ref().is_some_and(|asked| asked.vsync))
    }

    pub fn picture_place(&self) -> Rect {
        let window = self.size.max(UVec2::ONE);
        let fitted = |picture: UVec2| {
            let zoom = (window.as_dvec2() / picture.as_dvec2()).min_element();
            (picture.as_dvec2() * zoom).round().as_uvec2().clamp(UVec2::ONE, window)
        };
        let size = self.proportions.map_or(window, fitted);
        Rect { origin: (window - size) / 2, size }
    }

    /// The screen that was asked for, or the last if there are too few.
    fn monitor(&self) -> Option<MonitorHandle> {
        let Some(wanted) = self.asked.as_ref().and_then(|asked| asked.screen) else {
            return self.window.current_monitor();
        };
        let (mut monitors, primary) = (Vec::from_iter(self.window.available_monitors()), self.window.primary_monitor());
        monitors.sort_by_key(|monitor| Some(monitor) != primary.as_ref());
        monitors.into_iter().take(wanted.saturating_add(1)).next_back()
    }

    fn ask_for_size(&mut self, points: DVec2) {
        let room = self.monitor().map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
        let room = room.map(|room| DVec2::new(room.width, room.height)).filter(|room| room.min_element() > 1.0);
        let zoom = room.map_or(1.0, |room| (room * MOST_OF_SCREEN / points).min_element().min(1.0));
        let points = (points * zoom).round().max(DVec2::ONE);
        let asked = LogicalSize::new(points.x, points.y);
        let given = self.window.request_inner_size(asked);
        // A first picture should have the size that its window is about to have.
        if let Some(size) = given.or((self.size == UVec2::ZERO).then(|| asked.to_physical(self.density()))) {
            self.size = UVec2::new(size.width, size.height);
            self.redraw();
        }
    }

    fn move_to_screen(&self) {
        let Some(monitor) = self.monitor() else { return };
        if self.is_fullscreen {
            return self.window.set_fullscreen(Some(Fullscreen::Borderless(Some(monitor))));
        }
        let (corner, room) = (monitor.position(), monitor.size());
        let margin = (UVec2::new(room.width, room.height).saturating_sub(self.size) / 2).as_ivec2();
        self.window.set_outer_position(PhysicalPosition::new(corner.x + margin.x, corner.y + margin.y));
    }

    fn show_cursor(&self) {
        self.window
            .set_cursor_visible(self.asked.as_ref().and_then(|asked| asked.cursor).unwrap_or(!self.is_fullscreen));
    }
}
