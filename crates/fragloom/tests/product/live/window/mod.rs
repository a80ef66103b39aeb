//! Real windows under Xvfb.

mod input;
mod performing;
mod reloading;
mod shapes;
mod soak;
mod sources;
mod stage;

use crate::support::Folder;
use stage::{Colour, Stage};

const RED: Colour = [255, 0, 0];
const GREEN: Colour = [0, 255, 0];
const BLUE: Colour = [0, 0, 255];
const BLACK: Colour = [0; 3];
const ERROR_PAPER: Colour = [96, 16, 24];
const BROKEN: &str = "void mainImage(out vec4 c, vec2 p) { c = mistake; }";

/// A shader whose red, green and blue are `colour`, from 0 to 255.
fn shader(colour: &str) -> String {
    format!("void mainImage(out vec4 c, vec2 p) {{ c = vec4(vec3({colour}) / 255., 1); }}\n")
}

/// A project whose buffer reads itself as `old` and the keyboard as `iChannel1`, and whose Image reads it as `now`.
fn project(buffer: &str, image: &str) -> [(&'static str, String); 3] {
    let manifest = "[buffer_a]\nfile = 'buffer.glsl'\niChannel0 = { type = 'buffer_a' }\n\
                    iChannel1 = { type = 'keyboard' }\n\
                    [image]\nfile = 'image.glsl'\niChannel0 = { type = 'buffer_a' }\n";
    let texel = "texelFetch(iChannel0, ivec2(p), 0)";
    [
        ("shadertoy.toml", manifest.to_owned()),
        ("buffer.glsl", format!("#define old {texel}\nvoid mainImage(out vec4 c, vec2 p) {{ c = old; {buffer} }}")),
        ("image.glsl", format!("#define now {texel}\n{}", shader(image))),
    ]
}

impl Stage {
    /// Waits for the top left corner, which no error covers.
    #[track_caller]
    fn shows(&self, colour: Colour) {
        self.shows_at([2, 2], colour);
    }

    /// Waits for the error's panel, in a window 64 pixels high.
    #[track_caller]
    fn shows_error(&self) {
        self.shows_at([1, 62], ERROR_PAPER);
    }
}
