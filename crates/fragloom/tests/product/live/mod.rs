//! Live runs. Those with windows have an X server to themselves, and are judged by its pixels.

mod endless;
mod offscreen;
pub mod running;
#[cfg(target_os = "linux")]
pub mod show;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;
