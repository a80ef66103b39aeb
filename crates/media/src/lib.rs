//! Pictures, video and sound in and out of fragloom.

mod pending;
mod picture;
pub mod stand_in;
mod volume;

pub use pending::PendingFile;
pub use picture::{
    Picture, PictureFormat, PictureOptions, Pixels, decode_srgb, encode_srgb, read_picture, read_picture_raw,
    write_picture,
};
pub use volume::{Volume, read_volume};
