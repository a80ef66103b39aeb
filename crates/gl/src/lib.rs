//! The OpenGL back end of fragloom. It carries out plans, and makes every call of OpenGL.
//!
//! Every call of OpenGL is sound for the same two reasons, which are not repeated at each: a [`Gpu`] is used only while
//! its context is current, and every slice that is handed over has the length that its call's other arguments imply.
#![allow(unsafe_code)]

mod compute;
mod direct;
mod draw;
mod driver_log;
mod gpu;
mod guest;
mod headless;
mod loop_cap;
mod mesh;
mod pace;
mod platform;
mod program;
mod readback;
mod sampler;
#[cfg(feature = "window")]
mod screen;
mod state;
mod storage;
mod texture;
mod uniform;
mod version;

pub use glow;
pub use gpu::{Context, Gpu};
pub use guest::{Borrowed, HostTexture};
pub use headless::{Device, devices, open, open_hardware};
#[cfg(feature = "window")]
pub use platform::x11::Connection as X11Connection;
pub use platform::{may_have_gpu, wait_for_shader_cache};
#[cfg(feature = "window")]
pub use screen::{Pane, Screen};
