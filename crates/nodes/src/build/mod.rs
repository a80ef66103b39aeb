//! What every node is written with, and the walk of the tree. Nothing here imports a node.

mod attribute;
mod builder;
pub mod common;
mod context;
mod feeds;
mod inside;
mod kind;
mod memory;
mod picture;
mod shader;

pub use attribute::{Attribute, Kind, Unit};
pub use builder::{Builder, ExportSettings, Frame, Record, Settings, Still, Window};
pub use context::{COMPOSITES, Context, ROUNDING, blend, completed_size};
pub use feeds::Feeds;
pub use fragloom_lang::State;
pub use inside::{Part, Shaded, Tree, Variable};
pub use kind::{Extra, NodeKind, Place, find, part};
pub use memory::Memory;
pub use picture::{Contents, SOUND, SPECTRUM, Texels, between_bars, centred, depth_of, from_picture};
pub use shader::{BoundShader, Compiled, Shader, SoundShader};
