//! A screen-space shader engine for Flitter, Shadertoy, LÖVE, WebGL and Trial shaders.
//!
//! A [`Document`] is a scene, a lone shader or a tree built in Rust. An [`Engine`] draws it at a [`Moment`],
//! and a [`Session`] plays it from frame to frame.
//!
//! ```
//! use fragloom::{Document, Encoding, Engine, EngineOptions, Node, Options};
//!
//! let noise = Node::new("noise").with("scale", 0.02).with("components", 3.0);
//! let blur = Node::new("blur").with("radius", 8.0).with_child(noise);
//! let window = Node::new("window").with("size", [320.0, 180.0]).with_child(blur);
//! let mut document = Document::from_nodes(vec![window], &Options::default());
//!
//! let mut engine = Engine::new(&EngineOptions::default())?;
//! let moment = document.clock(None).at(0);
//! let picture = engine.picture(&mut document, &moment, Encoding::default())?;
//! assert_eq!((picture.width, picture.height), (320, 180));
//! # Ok::<(), fragloom::Diagnostic>(())
//! ```

mod clock;
mod document;
pub mod editor;
mod engine;
mod export;
mod filter;
mod inputs;
pub mod inside;
mod join;
pub mod live;
mod lone;
mod on_mesh;
mod output;
mod session;
pub mod trial;
#[cfg(feature = "window")]
pub mod window;

pub use clock::Clock;
pub use document::{Document, Edit, Options};
pub use engine::{
    Cost, Ending, Engine, EngineOptions, Explanation, Extent, Guest, Look, Message, NATIVE, Output, Profile, Subject,
    Surface, Wanted, has_native_device,
};
pub use export::{
    Batch, Difference, Export, Exported, MAX_SUPERSAMPLE, OnProgress, Progress, Schedule, Shutter, Sound, Span, Stage,
    Take, date_of_sequence,
};
pub use filter::Filter;
pub use fragloom_base::output::{
    Lock, Overwrite, PendingFile, keep_unfinished, real_path, recover_unfinished, write_together,
};
pub use fragloom_base::{
    Diagnostic, Files, Keyboard, Libraries, Location, Moment, Result, Seen, Severity, Source, deeper, tidy,
};
pub use fragloom_dialects::shadertoy::project::Project;
pub use fragloom_dialects::{Dialect, SamplerSetting};
pub use fragloom_gl::{Device, HostTexture, devices, glow};
pub use fragloom_graph::{Depth, Encoding};
pub use fragloom_lang::{Attribute as NodeAttribute, Node, Vector, parse_time};
pub use fragloom_media::{
    Hdr, Picture, PictureFormat, PictureOptions, Pixels, Rate, RawFrames, read_picture, write_picture,
};
pub use fragloom_native::Form;
pub use fragloom_nodes::{Feeds, Texels};
pub use fragloom_plan::waits::{DeviceWaits, Wait};
pub use session::{Pace, Session, Transport};

// A date in a `Clock`, a `Moment` or a `Take` is one of this crate's.
pub use jiff;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
mod manual {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/composition.md")]
mod composition {}
