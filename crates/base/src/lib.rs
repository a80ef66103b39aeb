//! What every part of fragloom shares: sources, diagnostics, file access, and a frame's moment.

mod diagnostic;
mod diagnostic_data;
mod diagnostic_line;
mod errors;
mod expansion;
mod files;
mod key;
mod moment;
pub mod output;
mod path_text;
mod pattern;
mod pixels;
mod seen;
mod source;
pub mod stack;

pub use diagnostic::{Diagnostic, Label, Result, Severity, nearest};
pub use errors::Errors;
pub use expansion::{Expansion, Piece};
pub use files::{Files, Libraries, tidy};
pub use key::key_of;
pub use moment::{Keyboard, Moment};
pub use path_text::{path_as_text, path_from_text};
pub use pixels::Pixels;
pub use seen::Seen;
pub use source::{Location, Source};
pub use stack::deeper;
